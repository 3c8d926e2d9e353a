"""An example in the docs changes whole or not at all."""

import re
from collections.abc import Iterator

from upgrader import versions
from upgrader.caching import cached_on_first_argument
from upgrader.grouping import grouped
from upgrader.index.model import Mention, Role
from upgrader.index.sites import sites
from upgrader.plan.proposal import Outcome, Proposal, keep
from upgrader.syntax.document import Document
from upgrader.syntax.model import Span

_QUOTES_OUTPUT = re.compile(r"\b(?:output|error|traceback)\b.*:$")
_RELEASE = re.compile(r"^v?\d+\.\d+\.\d+-|(?<!\d)20\d{6}-")  # a full version, or a day
_FENCED = re.compile(r"(?ms)^[ \t\xef\xbb\xbf]*```.*?^[ \t]*```")


def check_examples(proposal: Proposal) -> Iterator[Outcome]:
    """Half an edit would install 12.8.0 into a folder that is named for 12.9."""
    request = proposal.request
    docs = [mention for mention in proposal.moving() if mention.role is Role.DOCS]
    published = "it names one published release, whose variants are fixed"
    yield from (keep(mention, published) for mention in docs if _is_published(proposal, mention))
    blocks = grouped(docs, lambda m: (request.document(m), _block_of(request.document(m), m)))
    for (document, span), mentions in blocks.items():
        reasons = (_why_it_stays(proposal, document, span, m) for m in mentions if span)
        if reason := next(filter(None, reasons), ""):
            yield from (keep(mention, reason) for mention in mentions)


def _is_published(proposal: Proposal, mention: Mention) -> bool:
    """As `app:0.19.0-cu130`, unless that release moves too or the build files have it."""
    document = proposal.request.document(mention)
    word, start = document.word_up_to(mention.start, mention.start), mention.start
    release = _RELEASE.search(word)
    if release is None or release[0] not in proposal.text_after(document, start - len(word), start):
        return False
    return not proposal.request.project.holding([release[0].strip("v-")])


def _why_it_stays(proposal: Proposal, document: Document, block: Span, mention: Mention) -> str:
    introduction = document.lowered[: block[0]].rstrip().rpartition("\n")[2]
    if _QUOTES_OUTPUT.search(introduction):
        return "it quotes what a program printed"
    old, new = versions.series(mention.version), versions.series(proposal.version_after(mention))
    if "." not in old or old == new:
        return ""
    names = proposal.request.toolkit(mention.toolkit).names
    after = proposal.text_after(document, *block)
    for site in sites(document, *block):
        if any(name in document.line_at(site.start).lower() for name in names):
            if site.text.startswith(f"{old}.") and site.text in after:
                return "another part of its example cannot change"
            if versions.series(site.text) == new:
                return "its example offers the new version too"
    return ""


def _block_of(document: Document, mention: Mention) -> Span | None:
    return next((span for span in _blocks(document) if span[0] <= mention.start < span[1]), None)


@cached_on_first_argument
def _blocks(document: Document) -> list[Span]:
    return [found.span() for found in _FENCED.finditer(document.text)]
