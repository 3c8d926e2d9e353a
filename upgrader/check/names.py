"""From a number to the name by which a rule would call its owner."""

import re

from upgrader.index.claims import Basis, claims_in_word
from upgrader.index.owners import owner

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
