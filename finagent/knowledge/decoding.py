"""The bytes of a text file as text."""

import codecs
import re
import unicodedata
from contextlib import suppress

from finagent.errors import InputError
from finagent.language.text import printable

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
# NFKC would undo the ligatures of a PDF too, but it also turns 3½ into 31⁄2.
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def decode(raw: bytes, declared: str | None = None) -> tuple[str, str]:
    """The text, and the name of its encoding if that had to be guessed."""
    if marked := next((name for mark, name in _MARKS.items() if raw.startswith(mark)), None):
        return raw.decode(marked, errors="replace"), ""
    # A stray zero is damage. One byte in 256 of a compressed file is zero.
    if raw.rstrip(b"\0").count(0) > 1 + len(raw) // 1000:
        return _wide(raw), ""
    lenient = raw.decode(errors="replace")
    # A few bad bytes among many good accents are damage, and no sign of another encoding.
    if lenient.count("\ufffd") * 4 <= len(lenient) - len(lenient.encode("ascii", errors="ignore")):
        return lenient, ""
    with suppress(LookupError, ValueError):
        if declared:
            # Browsers read Latin-1 as Windows-1252, and pages count on it for the euro sign.
            return raw.decode("cp1252" if codecs.lookup(declared).name == "iso8859-1" else declared), ""
    with suppress(UnicodeDecodeError):
        western = raw.decode("cp1252")
        # Detectors take a lone £ for Ł. Other scripts show themselves by whole words outside ASCII.
        if sum(map(len, re.findall(r"[^\x00-\x7f\xa0]{3,}", western))) * 20 < len(western):
            return western, "Windows-1252"
    from charset_normalizer import from_bytes

    if best := from_bytes(raw).best():
        return str(best), best.encoding
    raise InputError("its encoding is unknown. Save it as UTF-8")


def tidy(text: str) -> str:
    """Plain line ends and spaces, and nothing that a terminal would act on."""
    lines = (" ".join(line.split()) for line in plain_lines(text))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def plain_lines(text: str) -> list[str]:
    """The lines with their indents, less colour codes and characters that cannot be seen."""
    text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", text).replace("\xa0", " ").translate(_INVISIBLE | _LIGATURES)
    return [printable(line) for line in unicodedata.normalize("NFC", text).splitlines()]


def _wide(raw: bytes) -> str:
    """UTF-16 without its mark, in which every other byte of Latin text is zero."""
    even, odd = raw[::2].count(0), raw[1::2].count(0)
    if max(even, odd) * 4 < len(raw) or min(even, odd) * 20 > len(raw):
        raise InputError("it is not text. Save it as UTF-8 text")
    return raw.decode("utf-16-be" if even > odd else "utf-16-le", errors="replace")
