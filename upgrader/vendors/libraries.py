"""cuDNN, NCCL and TensorRT: how their packages are named and numbered."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.index.model import Mention
from upgrader.plan.model import Edit
from upgrader.plan.proposal import ALSO_ANSWER, Change, Outcome, Proposal, ask
from upgrader.plan.write import rewrite
from upgrader.syntax.lines import REFERENCE
from upgrader.vendors import LIBRARIES as LIBRARIES
from upgrader.vendors.edits import cuda_at, extended, release_of, unnamed

_PACKAGE_TAIL = re.compile(r"(-(?:dev|devel|samples|static|headers))?")
_SUFFIX = re.compile(rf"(?<=-1)[+.](?:cuda)?(?:\d+\.\d+|{REFERENCE.pattern})|(?<=\*)\+cuda\d+\.\d+")
_LATER_REVISION = re.compile(r"-[2-9](?=[+.]cuda)")
WORD = re.compile(r"(?:\$\{\{[^}\n]*\}\}|[^\s\"';])*")


def name_tensorrt(proposal: Proposal) -> Iterator[Outcome]:
    """apt has four numbers from 8.6, and wheels from 10.8."""
    for mention in unnamed(proposal, "tensorrt"):
        first_with_four = {"package version": "8.6", "wheel": "10.8"}.get(mention.kind)
        release, change = release_of(proposal, mention), proposal.changes[mention]
        if first_with_four is None or len(versions.parts(release)) < 3:
            continue
        old, new = (
            3 + (versions.compare(v, first_with_four) >= 0) for v in (mention.version, release)
        )
        # A bound is no name, and its change may hold an edit of the ceiling too.
        if len(versions.parts(mention.version)) == old and not mention.operator:
            text = versions.cut(release, new)
            yield rewrite(proposal.request, mention, text, change.reason, change.to)


def name_revisions(proposal: Proposal) -> Iterator[Outcome]:
    """The `-2` of `2.3.5-2+cuda9.0` counts rebuilds of the old release."""
    for mention in unnamed(proposal, *LIBRARIES):
        if revision := _LATER_REVISION.match(proposal.request.document(mention).text, mention.end):
            yield extended(proposal, mention, Edit(mention.path, *revision.span(), "-1"))


def name_cudnn_9(proposal: Proposal) -> Iterator[Outcome]:
    """From 9 the CUDA major is in the name, not in a suffix."""
    for mention in unnamed(proposal, "cudnn"):
        if versions.crosses(mention.version, "9", proposal.version_after(mention)):
            yield from _name_cudnn_9(proposal, mention)


def _name_cudnn_9(proposal: Proposal, mention: Mention) -> Iterator[Outcome]:
    document, edits = proposal.request.document(mention), []
    if mention.kind == "package" and mention.is_spelled:
        cuda = cuda_at(proposal, mention) or cuda_at(proposal, mention, suffixes=True)
        if cuda is None:
            question = "cuDNN 9 packages are named for a CUDA major. Which is it here?"
            yield ask(mention, "cudnn-package", question, ALSO_ANSWER)
            return
        tail = _PACKAGE_TAIL.match(document.text, mention.end)
        end = tail.end() if tail else mention.end
        edits.append(Edit(mention.path, end, end, f"-cuda-{versions.major(cuda)}"))
    word = WORD.match(document.text, mention.end)
    if suffix := _SUFFIX.search(document.text, mention.end, word.end()) if word else None:
        edits.append(Edit(mention.path, *suffix.span(), ""))
        for lost in proposal.request.index.within("cuda", document, *suffix.span()):
            yield Change(lost, (), "cuDNN 9 packages have no build suffix", follows=(mention,))
    yield extended(proposal, mention, *edits)
