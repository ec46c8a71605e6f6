"""Reading a file of bounded size, turning bytes into text, and writing a file whole or not at all."""

import codecs
import os
import secrets
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from finagent.errors import FinagentError

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# The likeliest first. Left to itself, the library takes a lone £ in a Windows file for a letter of another script.
_CODE_PAGES = ("cp1252", "cp1251", "cp932", "gb18030", "cp949", "big5")
_WIDE = ("utf_32", "utf_16", "utf_16_le", "utf_16_be")


class Decoded(NamedTuple):
    text: str
    guess: str
    """The code page that was assumed. Empty for Unicode, and for a declared encoding."""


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


def decode(raw: bytes, declared: str | None = None) -> Decoded | None:
    """None if the bytes are not text. `declared` is the encoding that they claim to have, as a web page does."""
    from charset_normalizer import from_bytes
    from charset_normalizer.utils import iana_name

    claimed = iana_name(declared, strict=False) if declared else ""
    # Browsers read Latin-1 as Windows-1252, and pages count on it for the euro sign.
    claimed = "cp1252" if claimed == "latin_1" else claimed
    # UTF-16 can be valid UTF-8 too, and any even number of bytes can be valid UTF-16. Its zeros tell them apart.
    is_wide = b"\0" in raw or raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    certain = [] if is_wide else ["utf_8", claimed] if claimed else ["utf_8"]
    order = [*certain, "utf_8", *(_WIDE if is_wide else ()), *_CODE_PAGES]

    def encoding_of(match: "CharsetMatch") -> str:
        return min(match.could_be_from_charset, key=order.index)

    def doubt(match: "CharsetMatch") -> tuple[float, int]:
        encoding = encoding_of(match)
        return -1 if encoding in certain else round(match.chaos, 1), order.index(encoding)

    matches = from_bytes(raw, cp_isolation=order, threshold=float("inf"), preemptive_behaviour=False)
    if (best := min(matches, key=doubt, default=None)) is None:
        return None
    encoding = encoding_of(best)
    return Decoded(str(best), encoding if encoding in _CODE_PAGES and encoding != claimed else "")


def write_whole(path: Path, content: bytes, *, private: bool = False) -> None:
    """Replace a file's content, or raise `OSError` and leave it as it was.

    A `private` file is part of the state: its folder is made, and only its owner may read it.
    """
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/stdout, has nothing to lose and must not be replaced.
        path.write_bytes(content)
        return
    target = Path(os.path.realpath(path))
    if private:
        target.parent.mkdir(parents=True, exist_ok=True)
    if is_old := target.exists():
        # Renaming would get round a file's own protection against writing.
        target.open("ab").close()
    draft = target.with_name(f".finagent-{secrets.token_hex(4)}.tmp")
    try:
        draft.touch(mode=0o600 if private or is_old else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if is_old and not private:
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
