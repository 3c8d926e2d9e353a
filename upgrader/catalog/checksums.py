"""The checksum of a new download, computed once the old one has been confirmed."""

import base64
import re
from typing import NamedTuple

from upgrader.catalog.catalog import Catalog
from upgrader.catalog.queries import Query, Source

DIGEST_BYTES = {"md5": 16, "sha1": 20, "sha256": 32, "sha384": 48, "sha512": 64}


class Computed(NamedTuple):
    confirmed: bool  # the old address serves a file with the old checksum
    checksum: str  # written like the old one; empty unless that was confirmed


def new_checksum(
    catalog: Catalog, old_url: str, old_checksum: str, algorithm: str, new_url: str
) -> Computed | None:
    """None until both files were fetched, or if `old_checksum` is none of that algorithm.

    The checksum is in hex of either case, or in base64 as after the dash of `sha256-…`.
    """
    size = DIGEST_BYTES.get(algorithm := algorithm.lower(), 0)
    if is_hex := bool(re.fullmatch(f"[0-9a-fA-F]{{{size * 2}}}", old_checksum)):
        old = bytes.fromhex(old_checksum)
    elif re.fullmatch(r"(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?", old_checksum):
        old = base64.b64decode(old_checksum)
    else:
        return None
    if not size or len(old) != size:
        return None
    query = Query(Source.CHECKSUM, new_url, f"{algorithm} {old.hex()} {old_url}")
    if (answer := catalog.live(query, needed=True)) is None:
        return None
    digest: str = answer["digest"]
    if not is_hex:
        digest = base64.b64encode(bytes.fromhex(digest)).decode()
    return Computed(
        answer["confirmed"], digest.upper() if is_hex and old_checksum.isupper() else digest
    )
