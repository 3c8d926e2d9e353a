"""Choose the releases for all of a rule's toolkits together, and say why. See docs/stacks.md."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from upgrader import versions
from upgrader.catalog.fits import Knowledge
from upgrader.catalog.releases import Candidate
from upgrader.catalog.stack import Fit, Stack, Use
from upgrader.plan import backtrack
from upgrader.plan.backtrack import Found, Values, smallest
from upgrader.plan.preference import STAY
from upgrader.plan.problem import Demand, Problem
from upgrader.plan.solution import Conflict, Move, Solution

# Each demand that is left out of a conflict costs a search, so a larger one is told whole.
_MOST_TO_NARROW = 200


def solve(
    stacks: Sequence[Stack],
    targets: Mapping[str, str],
    carry: Collection[str],
    candidates: Mapping[str, Sequence[Candidate]],
    knowledge: Knowledge,
) -> Solution:
    """A target is a version, a series, a range, `latest`, `lts`, `minor` or `patch`.

    `carry` names the toolkits that may move too. `candidates` include the retired releases.
    """
    problem = Problem(knowledge)
    problem.add_targets(stacks, targets, candidates)
    problem.add_followers(stacks, targets)
    problem.add_carried(stacks, set(carry) - targets.keys(), candidates)
    problem.add_demands(stacks)
    return _solution(problem, problem.best_values())


def _solution(problem: Problem, values: Values) -> Solution:
    targets = {name: values[name] for name in problem.targets}
    uses = sorted({*problem.variable, *problem.leaders}, key=lambda use: (use.toolkit, use.site))
    moves = [_move(problem, u, values) for u in uses if problem.after(u, values) != u.version]
    misfits = filter(None, (problem.misfit(demand, values) for demand in problem.demands))
    chosen = sorted((n for n in targets if targets[n]), key=lambda n: versions.order(targets[n]))
    conflicts = tuple(filter(None, (_conflict(problem, b, targets) for b in problem.blocks())))
    notes = [_held_back(problem, name, targets) for name in sorted(targets)]
    notes += [conflict.sentence for conflict in conflicts if not conflict.is_certain]
    notes += [_gave_up(problem.cut_short)] if problem.cut_short else []
    return Solution(
        releases={name.rpartition(" ")[0]: targets[name] for name in chosen},
        by_site={u.site: targets[n] for u, n in problem.variable.items() if targets.get(n)},
        moves=tuple(sorted(moves, key=lambda move: move.cause != "target")),
        conflicts=conflicts,
        unknown=tuple(misfit for misfit in misfits if misfit.fit is Fit.UNKNOWN),
        held_back=tuple(filter(None, notes)),
    )


def _move(problem: Problem, use: Use, values: Values) -> Move:
    to = problem.after(use, values)
    if use in problem.leaders:
        leader = problem.leaders[use][0]
        reason = f"it goes with {leader.toolkit} {problem.after(leader, values)}"
        return Move(use, to, "follower", f"{reason}.", (leader,))
    if (name := problem.variable[use]) in problem.targets:
        return Move(use, to, "target", "the rule asks for it.")
    targets, stayed = {name: values[name] for name in problem.targets}, {**values, name: STAY}
    own = (demand for demand in problem.demands if name in demand.variables)
    unmet = (
        problem.misfit(d, stayed) for d in own if not problem.allows(d, targets, stayed, sure=True)
    )
    # There is one, or staying would have come first.
    why = min(filter(None, unmet), key=lambda misfit: misfit.fit is not Fit.NO)
    causes = tuple(each for each in why.uses if each.toolkit != use.toolkit)
    before = problem.carried[name][: problem.carried[name].index(values[name])]
    skips_retired = not problem.last_resorts[name].isdisjoint(before)
    which = "supported " * (skips_retired and values[name] not in problem.last_resorts[name])
    return Move(use, to, "carried", f"the first {which}series that fits. {why.sentence}", causes)


def _conflict(problem: Problem, block: list[Demand], targets: Values) -> Conflict | None:
    if (found := problem.carry(block, targets)).values is not None:
        return None
    if len(block) <= _MOST_TO_NARROW and not found.is_cut_short:
        block = smallest(block, lambda rest: problem.carry(rest, targets) == Found(None))
    misfits = tuple(filter(None, (problem.failure(demand, targets) for demand in block)))
    if found.is_cut_short:
        names = (name for demand in block for name in demand.variables & problem.carried.keys())
        return Conflict(misfits, _gave_up(names), is_certain=False)
    sentences = list(dict.fromkeys(misfit.sentence for misfit in misfits))
    uses = {use for demand in block for use in demand.uses}
    free = {u.toolkit for u in uses if problem.variable.get(problem.root(u)) in problem.carried}
    fixed = {f"{u.toolkit} {problem.after(u, targets)}" for u in uses if u.toolkit not in free}
    if free:
        together = f" with {' and '.join(sorted(fixed))}" if fixed else ""
        sentences.append(f"No newer {' or '.join(sorted(free))} is known to work{together}.")
    return Conflict(misfits, " ".join(sentences))


def _held_back(problem: Problem, name: str, targets: Values) -> str | None:
    domain = problem.targets[name]
    if targets[name] == domain[0]:
        return None
    nearest = domain[domain.index(targets[name]) - 1]
    newer = {**targets, name: nearest}
    for block in (b for b in problem.blocks() if problem.cost(b, newer) > problem.cost(b, targets)):
        moved = {**newer, **(problem.carry(block, newer).values or {})}
        doubts = (problem.misfit(d, moved) for d in block if problem.failure(d, newer))
        reason = _conflict(problem, block, newer) or next(filter(None, doubts), None)
        if reason:
            return f"{name.rpartition(' ')[0]} {nearest} is held back: {reason.sentence}"
    return None


def _gave_up(variables: Iterable[str]) -> str:
    names = " and ".join(sorted({name.partition(" ")[0] for name in variables}))
    return (
        f"The search for releases of {names} stopped at its limit of {backtrack.MAX_STEPS:,} "
        "tries, and may have missed some that fit. Give some of their versions in the rule."
    )
