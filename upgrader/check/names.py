"""From a number to the name by which a rule would call its owner."""

import re
from functools import cache
from itertools import dropwhile

from upgrader.index.claims import Basis, Claim, claims_in_word, claims_on
from upgrader.index.flows import flows_from, surroundings
from upgrader.index.index import Index
from upgrader.index.owners import owner
from upgrader.index.sites import Site
from upgrader.index.words import is_generic
from upgrader.syntax.document import Document

_BETWEEN_WORDS = re.compile(r"[^a-zA-Z\d+]+|(?<=[a-z])(?=[A-Z])")
_NOT_OF_THE_NAME = re.compile(r"^-*D(?=[A-Z]{2,}_)(?<=-D)|(?i:version)$|\.(?:git|sh|txt|ya?ml)$")
_MOST_WORDS = 6  # more make a sentence
_TAG = re.compile(r":v?(?=\d{1,4}(?![\d/a-z]))")
_PULLS = re.compile(r"\bfrom\b|image|container|docker")


def image_toolkits(lowered: str) -> set[str]:
    """Such as `image:nginx`. Those that a toolkit file describes too are among them."""
    befores = {
        lowered[lowered.rfind("\n", 0, t.start()) + 1 : t.end()] for t in _TAG.finditer(lowered)
    }
    claims = (
        owner(claims_in_word(before[-300:], "")) for before in befores if _PULLS.search(before)
    )
    paths = (c.path for c in claims if c and c.basis is Basis.IMAGE and "$" not in c.path)
    return {f"image:{path.removeprefix('docker.io/').removeprefix('library/')}" for path in paths}


def claim_at(index: Index, document: Document, site: Site) -> Claim | None:
    """The number's own name if that is firm, else that of what its variable is used in."""
    around = surroundings(index.variables, document, site.start, site.end)
    own = owner(claims_on(document, site.start, *around))
    if own and own.is_firm:
        return own
    flows = flows_from(index.variables, document, site.start, site.end)
    used = (owner(claims_in_word(flow.before, flow.after)) for flow in flows)
    return next(filter(None, used), own)


def toolkit_for(index: Index, claim: Claim) -> str:
    """Empty if the claim gives no name."""
    if not (claim.is_firm or claim.basis in (Basis.KEY, Basis.CALL, Basis.FOLDER)):
        return ""
    if claim.basis is Basis.IMAGE and "$" not in claim.path:
        return f"image:{claim.path.lower().removeprefix('docker.io/').removeprefix('library/')}"
    name = claim.name.lower() if claim.is_artifact else product_name(claim.name)
    return index.project.rulebook.canonical(name) if name else ""


@cache
def product_name(text: str) -> str:
    """`DEFAULT_RUFF_VERSION` and `ruff-pre-commit` both give `ruff`."""
    words = _BETWEEN_WORDS.split(_NOT_OF_THE_NAME.sub("", text))
    words = list(dropwhile(is_generic, reversed(list(dropwhile(is_generic, words)))))
    return "-".join(reversed(words)).lower() if len(words) <= _MOST_WORDS else ""
