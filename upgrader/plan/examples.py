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

_FENCED = re.compile(r"(?ms)^[ \t]*```.*?^[ \t]*```")


def check_examples(proposal: Proposal) -> Iterator[Outcome]:
    """Half an edit would install 12.8.0 into a folder that is named for 12.9."""
    request = proposal.request
    docs = (m for m in proposal.moving() if m.role is Role.DOCS)
    blocks = grouped(docs, lambda m: (request.document(m), _block_of(request.document(m), m)))
    for (document, span), mentions in blocks.items():
        if span and any(_stays_in(proposal, document, span, m) for m in mentions):
            yield from (keep(m, "another part of its example cannot change") for m in mentions)


def _stays_in(proposal: Proposal, document: Document, span: Span, mention: Mention) -> bool:
    """A whole release of the same series stays, on a line that names the toolkit."""
    series = versions.series(mention.version)
    if "." not in series or versions.compare(proposal.version_after(mention), series) == 0:
        return False
    names, after = (
        proposal.request.toolkit(mention.toolkit).names,
        proposal.text_after(document, *span),
    )
    staying = (
        s for s in sites(document, *span) if s.text.startswith(f"{series}.") and s.text in after
    )
    return any(name in document.line_at(site.start).lower() for site in staying for name in names)


def _block_of(document: Document, mention: Mention) -> Span | None:
    return next((span for span in _blocks(document) if span[0] <= mention.start < span[1]), None)


@cached_on_first_argument
def _blocks(document: Document) -> list[Span]:
    return [found.span() for found in _FENCED.finditer(document.text)]
