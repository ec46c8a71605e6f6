"""Small helpers for text that comes from outside or from word lists."""

import re

# C0 and C1 controls (but not tab and newline), bidirectional overrides and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` without the characters that could drive a terminal or reorder what it shows."""
    return _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def phrases(text: str) -> list[str]:
    """The items of a list written with commas."""
    return [phrase for part in text.split(",") if (phrase := " ".join(part.split()))]


def inert(text: str) -> str:
    """Text that no spreadsheet runs as a formula, even one that starts a new cell at each semicolon."""
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(tuple("=+-@'")) else part for part in text.split(";"))
