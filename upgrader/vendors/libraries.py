"""cuDNN, NCCL and TensorRT: how their packages are named and numbered."""

import re

from upgrader import versions
from upgrader.index.evidence import version_evidence
from upgrader.index.flow import REFERENCE
from upgrader.index.model import Mention, Role
from upgrader.plan.draft import Draft
from upgrader.plan.model import Edit
from upgrader.plan.verdicts.pins import ALSO_ANSWER, write

LIBRARIES = ("cudnn", "nccl", "tensorrt")

_PACKAGE_TAIL = re.compile(r"(-(?:dev|devel|samples|static|headers))?")
_SUFFIX = re.compile(rf"(?<=-1)[+.](?:cuda)?(?:\d+\.\d+|{REFERENCE.pattern})|(?<=\*)\+cuda\d+\.\d+")
_LATER_REVISION = re.compile(r"-[2-9](?=[+.]cuda)")
WORD = re.compile(r"(?:\$\{\{[^}\n]*\}\}|[^\s\"';]){0,200}")


def cuda_at(draft: Draft, mention: Mention, *, suffixes: bool = False) -> str | None:
    """The one CUDA series that holds at a place after the upgrade."""

    def usable(other: Mention) -> bool:
        return suffixes or (other.role is not Role.BUILD and "." in other.version)

    evidence = version_evidence(draft.index, "cuda", mention, usable)
    found = {versions.series(draft.version_after(m)) for m in evidence.mentions} if evidence else ()
    return versions.newest(found) if len({versions.major(v) for v in found}) == 1 else None


def name_libraries(draft: Draft) -> set[Mention]:
    """Gives the build suffixes that the new names no longer have."""
    for mention in draft.changes("tensorrt"):
        _use_tensorrt_precision(draft, mention)
    for mention in (m for library in LIBRARIES for m in draft.changes(library)):
        _use_first_revision(draft, mention)
    return {each for m in draft.changes("cudnn") for each in _use_cudnn_9_names(draft, m)}


def _use_tensorrt_precision(draft: Draft, mention: Mention) -> None:
    """apt has four numbers from 8.6, and wheels from 10.8."""
    first_with_four = {"package version": "8.6", "wheel": "10.8"}.get(mention.kind)
    release = draft.release("tensorrt")
    if first_with_four is None or len(versions.parts(release)) < 3:
        return

    def published(version: str) -> int:
        return 4 if versions.compare(version, first_with_four) >= 0 else 3

    if len(versions.parts(mention.version)) == published(mention.version):
        text = versions.cut(release, published(release))
        write(draft, mention, text, draft.decisions[mention].reason)


def _use_first_revision(draft: Draft, mention: Mention) -> None:
    """The `-2` of `2.3.5-2+cuda9.0` counts rebuilds of the old release."""
    if revision := _LATER_REVISION.match(draft.document(mention).text, mention.end):
        draft.extend(mention, Edit(mention.path, *revision.span(), "-1"))


def _use_cudnn_9_names(draft: Draft, mention: Mention) -> list[Mention]:
    """From 9 the CUDA major is in the name, not in a suffix. Gives the suffixes that go."""
    if not versions.crosses(mention.version, "9", draft.version_after(mention)):
        return []
    document = draft.document(mention)
    if mention.kind == "package" and mention.is_spelled:
        if (cuda := cuda_at(draft, mention) or cuda_at(draft, mention, suffixes=True)) is None:
            question = "cuDNN 9 packages are named for a CUDA major. Which is it here?"
            draft.ask(mention, "cudnn-package", question, ALSO_ANSWER)
            return []
        tail = _PACKAGE_TAIL.match(document.text, mention.end)
        end = tail.end() if tail else mention.end
        draft.extend(mention, Edit(mention.path, end, end, f"-cuda-{versions.major(cuda)}"))
    word = WORD.match(document.text, mention.end)
    suffix = _SUFFIX.search(document.text, mention.end, word.end()) if word else None
    if suffix:
        draft.extend(mention, Edit(mention.path, *suffix.span(), ""))
    lost = draft.index.within("cuda", document, *suffix.span()) if suffix else []
    for each in lost:
        draft.change(each, "cuDNN 9 packages have no build suffix")
    return lost
