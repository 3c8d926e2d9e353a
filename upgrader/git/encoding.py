"""UTF-16 with a BOM, which is how Windows PowerShell saves scripts and `pip freeze > file`."""

import codecs
from contextlib import suppress

_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def as_utf8(data: bytes) -> bytes:
    """UTF-16 becomes UTF-8, still with a BOM. Any other file, or a damaged one, stays as it is."""
    if (codec := _CODECS.get(data[:2])) and not data.startswith(codecs.BOM_UTF32_LE):
        with suppress(UnicodeDecodeError):
            return data.decode(codec).encode()
    return data


def encoded_like(original: bytes, edited: bytes) -> bytes:
    """Undo `as_utf8(original)` on its edited result."""
    if as_utf8(original) == original:
        return edited
    return edited.decode().encode(_CODECS[original[:2]])
