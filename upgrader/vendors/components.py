"""From CUDA 11 each part of the toolkit has a version of its own: 12.4.1 has cuBLAS 12.4.5.8."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.index.artifacts import word_at
from upgrader.index.model import Mention, Role
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Objection, Outcome, Proposal, ask
from upgrader.plan.renaming import release_of
from upgrader.vendors.edits import extended, unnamed, written

_PACKAGE = re.compile(r"(?:cuda-|lib)([a-z\d-]+?)(?:-dev|-devel)?-")
_PIN = re.compile(r"[=_-](\d+(?:\.\d+){2,3})")
_BUILD_NUMBER = re.compile(r"-\d{2,3}\b|=\d")
_BEFORE_PIN = re.compile(r"cuda-([a-z][^\s=]*)=\S*$")
_MOST_UPDATES = 9
# These have the toolkit's own version.
_METAPACKAGES = (
    *("command-line-tools", "libraries", "minimal-build"),
    *("toolkit", "compiler", "runtime"),
)


def name_components(proposal: Proposal) -> Iterator[Outcome]:
    for mention in (m for m in unnamed(proposal, "cuda") if m.role is not Role.BUILD):
        numbers = versions.numbers(mention.version)
        if numbers[0] >= 11 and len(numbers) > 2 and numbers[2] > _MOST_UPDATES:
            yield from _name_component(proposal, mention)
        elif mention.kind == "package" and mention.is_spelled:
            yield from _name_pin(proposal, mention)
        elif not mention.is_spelled and _pins_a_part(proposal, mention):
            yield _question(proposal, mention)


def _name_component(proposal: Proposal, mention: Mention) -> Iterator[Outcome]:
    """12.4.99 is no release of CUDA, but the version of one of its parts."""
    known = (_version_of(proposal, mention, w) for w in re.split(r"[\W_]", mention.name.lower()))
    if version := next(filter(None, known), None):
        reason = f"its version in CUDA {release_of(proposal, mention)}"
        yield from written(proposal, mention, version, reason)
    else:
        yield _question(proposal, mention)


def _name_pin(proposal: Proposal, mention: Mention) -> Iterator[Outcome]:
    """What follows a package's name, as in `cuda-cudart-11-8=11.8.89-1`."""
    document = proposal.request.document(mention)
    package = _PACKAGE.fullmatch(document.text, document.word_at(mention.start)[0], mention.start)
    if package and (pin := _PIN.match(document.text, mention.end)):
        if version := _version_of(proposal, mention, package[1]):
            yield extended(proposal, mention, Edit(mention.path, *pin.span(1), version))
        else:
            yield _question(proposal, mention)
    elif package and document.text.startswith(("=$", "-$"), mention.end):
        variable = word_at(document, mention.end + 1)._replace(start=mention.end + 1)
        sources = proposal.request.index.variables.sources(variable)
        if not any(proposal.moving_within(*piece) for piece in sources):
            yield _question(proposal, mention)


def _pins_a_part(proposal: Proposal, variable: Mention) -> bool:
    """Until CUDA 11, `cuda-cudart-10-2=$CUDA_VERSION-1` could use the toolkit's own version."""
    if _BUILD_NUMBER.match(proposal.request.document(variable).text, variable.end):
        return True
    has_patch = len(versions.parts(variable.version)) > 2
    if not has_patch or versions.major(proposal.version_after(variable)) < 11:
        return False
    pins = (_BEFORE_PIN.search(flow.before) for flow in proposal.request.index.flows(variable))
    return any(pin and not pin[1].startswith(_METAPACKAGES) for pin in pins)


def _version_of(proposal: Proposal, mention: Mention, part: str) -> str | None:
    release = release_of(proposal, mention)
    known = proposal.request.catalog.releases("cuda").get(release, {}).get("components", {})
    version = release if part in _METAPACKAGES else known.get(part) or known.get(f"lib{part}")
    return version if version and len(versions.parts(version)) >= 3 else None


def _question(proposal: Proposal, mention: Mention) -> Objection:
    release = release_of(proposal, mention)
    question = f"Each part of CUDA has a version of its own. What is this one's in {release}?"
    return ask(mention, "component-version", question, ALSO_ANSWER)
