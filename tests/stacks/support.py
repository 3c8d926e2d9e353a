from datetime import date

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.fits import Knowledge
from upgrader.catalog.releases import Origin, choosable
from upgrader.catalog.stack import Fit, Stack, Use
from upgrader.plan.solve import solve
from upgrader.rulebook.compatibility import parse_compatibility
from upgrader.rulebook.located import read_yaml

IMAGE = "nvidia/cuda:12.4.1-devel"
TODAY = date(2027, 1, 4)


def stack(*uses, name="job", text=""):
    """Each use is `toolkit version[ kind]`, or a Use."""

    def use(words):
        toolkit, version, kind = [*words.split(" ", 2), ""][:3]
        return Use(toolkit, version, f"{name}: {words}", kind, artifact=IMAGE)

    return Stack(name, tuple(use(each) if isinstance(each, str) else each for each in uses), text)


def knowledge(answers=None, **own):
    """`own` holds the YAML of each toolkit's own file."""
    parsed = {
        name: parse_compatibility(name, read_yaml(text.encode(), f"{name}.yml").mapping())
        for name, text in own.items()
    }
    return Knowledge(Catalog(answers or {}, TODAY), parsed)


def solved(stacks, targets, carry=(), known=None):
    known = known or knowledge()
    names = {use.toolkit for each in stacks for use in each.uses}
    candidates = {name: choosable(known.catalog, Origin(name), retired=True) for name in names}
    return solve(stacks, targets, names if carry is True else carry, candidates, known)


def moved(solution):
    return {move.use.toolkit: move.to for move in solution.moves}


def lines(solution):
    moves = (f"{m.use.toolkit} {m.use.version} → {m.to}: {m.reason}" for m in solution.moves)
    return list(dict.fromkeys(moves))


def misfits(known, stacks):
    """What does not work as it is written."""
    found = (known.misfit(p, p.own.version, p.other.version) for p in known.pairs(stacks))
    return [misfit for misfit in found if misfit and misfit.fit is Fit.NO]


def newest_patch(toolkit, series):
    """From the bundled data, so that a refresh of it fails no test."""
    return Catalog().releases(toolkit)[series]["latest"]
