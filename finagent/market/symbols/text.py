"""Reading the data files, and reducing names to the keys they are looked up by."""

import re
import unicodedata
from collections.abc import Iterator
from importlib.resources import files

_LEGAL = re.compile(
    r"(?: (?:and )?(?:inc|incorporated|corp|corporation|co|company|companies|plc|ltd|limited|llc|lp"
    r"|sa|se|ag|nv|ab|asa|oyj|spa|kgaa))+$"
)
_JOINED = re.compile(r"['’`]|(?<=\b\w)\.(?=\w\b)")
_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s?$", re.IGNORECASE)


def rows(name: str) -> Iterator[tuple[str, list[str]]]:
    """Each line of a data file as its `[section]` and its `|`-separated fields."""
    section = ""
    for line in (files("finagent.market") / "data" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            yield section, [field.strip() for field in line.split("|")]


def key(text: str) -> str:
    """Lower-case words without accents, punctuation or a leading "the": `The L'Oréal S.A.` is `loreal sa`."""
    text = text.casefold()
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(_WORD.findall(_JOINED.sub("", text).replace("&", " and "))).removeprefix("the ")


def without_legal_form(name_key: str) -> str:
    return _LEGAL.sub("", name_key)


def without_possessive(text: str) -> str:
    return _POSSESSIVE.sub("", text)
