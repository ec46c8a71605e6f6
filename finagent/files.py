"""Reads a text file that must have a bounded size."""

import codecs
from pathlib import Path

from finagent.errors import FinagentError


def read_bounded(path: Path, limit: int, refusal: type[FinagentError], too_large: str) -> bytes:
    """`too_large` ends the message for a file past the limit. An endless one, such as a pipe, is not read through."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise refusal(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    if len(raw) > limit:
        raise refusal(f"{path} is larger than {limit // 1_000_000} MB{too_large}")
    return raw


def as_unicode(raw: bytes) -> str:
    """UTF-16 if it has that mark, as from PowerShell, or else UTF-8. Raises `UnicodeDecodeError`."""
    return raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
