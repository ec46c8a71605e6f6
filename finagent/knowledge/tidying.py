"""Takes out of a document's text what cannot be seen, and what a terminal would act on."""

import re
import unicodedata

from finagent.language.text import printable

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
# NFKC would undo the ligatures of a PDF too, but it also turns 3½ into 31⁄2.
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def tidy(text: str) -> str:
    """Plain line ends and spaces, and nothing that a terminal would act on."""
    lines = (" ".join(line.split()) for line in plain_lines(text))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def plain_lines(text: str) -> list[str]:
    """The lines with their indents, less colour codes and characters that cannot be seen."""
    text = re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", text).replace("\xa0", " ").translate(_INVISIBLE | _LIGATURES)
    return [printable(line) for line in unicodedata.normalize("NFC", text).splitlines()]
