"""Brings any tool's text into lines that read alone, and finds the instruments that lines name."""

import ast
import csv
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, product
from typing import Any

from finagent.figures.naming import MEASURES, tags
from finagent.figures.numbers import CURRENCIES, Keys
from finagent.market import symbols

_NAME_KEY = r"(?:\w+ )?(?:name|symbol|ticker|company|issuer|fund|bank|stock|listing|holding)"
_LISTED = re.compile(r"(?m)^(?:[^|:\n(]{0,30} for )?([^|:\n]{1,80}?) \(([\w.^=&-]+)(:\w+)?\)")
_FIRM = re.compile(r"\b(?!Rival|The)((?:[A-Z]\w+ ){1,3})(?:plc|Ltd|Inc|Group|Corp)\b")
_KEYED = re.compile(rf"\b(?i:{_NAME_KEY}): ([A-Z][^|;\n]{{0,60}})")
_COLUMN = re.compile(rf"^\|? ?{_NAME_KEY} \|.*\n((?:.*\|.*\n?)+)", re.IGNORECASE | re.MULTILINE)
_ROW_NAMES = re.compile(r"(?m)^\|? ?([A-Z][^|(\n]*?) \|(?: ([A-Z][^|\d\n]*?) \|)?")
_TICKER = r"[A-Z\d][A-Z\d.:&-]*(?![a-z])"
# A table with a column for each company.
_ACROSS = re.compile(rf"(?m)^Company((?: \| {_TICKER}){{2,}})(?: \| Median)?$")
_LOWER_CASE = re.compile(r"\b(?:gold|silver|copper|crude|bitcoin|ethereum)\b")
_PHRASE = re.compile(
    r"(?<![\w&])(?=((?:[a-z]{0,2}[A-Z]|\d+[A-Z.])[\w&.-]{0,30}(?:'s(?= [A-Z]))?(?: [\w&][\w&.-]{0,30}){0,5}))"
)


def plain(text: str) -> str:
    """JSON as one line a value, and CSV as a table. Other text is left as it is."""
    for parse in (json.loads, ast.literal_eval) if text.lstrip().startswith(("{", "[")) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return "\n\n".join(_leaves(parse(text.strip()), "", {}))
    lines = text.splitlines()
    # A caption may stand above the header.
    for (top, header), mark in product(enumerate(lines[:-1][:3]), ",\t;"):
        if re.fullmatch(rf"[^{mark}|]*(?:{mark}[^ \d{mark}][^{mark}]*)+", header):
            with suppress(csv.Error):
                return "\n".join([*lines[:top], *map(" | ".join, csv.reader(lines[top:], delimiter=mark))])
    # In a filing's table a dash is nil.
    return "\n".join(re.sub(r"(?<=\| )[—–](?= \|)", "0", line) if line.startswith(">") else line for line in lines)


def _leaves(value: Any, path: str, about: dict[str, str]) -> Iterator[str]:
    if isinstance(value, dict):
        items = {re.sub(r"_|(?<=[a-z])(?=[A-Z0-9])", " ", str(key)): item for key, item in value.items()}
        kept = rf"{_NAME_KEY}|.*currency|units?|(?:\w+ )?year|quarter|month|period|date|day|time(?:stamp)?"
        scalars = ((k, v) for k, v in items.items() if isinstance(v, str) or v in range(2000, 2100))
        about = about | {key: str(item)[:80] for key, item in scalars if re.fullmatch(kept, key, re.I)}
        for key, item in items.items():
            yield from _leaves(item, f"{path} {key}"[-120:], about)
    elif isinstance(value, list | tuple):
        words = [item[:80] for item in value if isinstance(item, str)]
        for item in value:
            yield from _leaves(item, path, about | {"name": words[0]} if 0 < len(words) < len(value) else about)
    else:
        yield "".join(f"{key}: {text}; " for key, text in about.items()) + f"{path}: {value}"


class Names:
    """A name stands for a set of keys, and two names are one instrument when their sets meet."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.known: dict[str, Keys] = {}
        for text in (text.replace("’", "'") for text in texts):
            listed = _LISTED.findall(text)
            groups = [[n, t] for n, t, at in listed if at or symbols.with_ticker(t) or (n.istitle() and _is_symbol(t))]
            groups += ([ticker] for ticker in re.findall(r"(?m)(?:^|\| )([A-Z][\w.]*):[A-Z]{3}", text))
            groups += map(_KEYED.findall, text.splitlines())
            across = _ACROSS.search(text)
            groups += ([ticker] for ticker in re.findall(_TICKER, across[1] if across else ""))
            rows = _ROW_NAMES.findall("" if across else "".join(_COLUMN.findall(text)))
            groups += ([first, second] if second and first.isupper() else [first] for first, second in rows)
            for group in list(filter(None, groups)) or [[name.strip()] for name in _FIRM.findall(text)]:
                keys = frozenset(group).union(*(_listed(name.strip(), sure=True) for name in group))
                firsts = (name.split()[0].rstrip(",") for name in group if " " in name.strip())
                short = (w for w in firsts if _listed(w, True) & keys or (len(w) > 3 and not symbols.is_ordinary(w)))
                pairs = (" ".join(name.split()[:2]) for name in group if len(name.split()) > 2 and name.istitle())
                for name in (*group, *short, *pairs):
                    self.known[name.rstrip(". ")] = self.known.get(name.rstrip(". "), _listed(name)) | keys

    def find(self, line: str) -> Iterator[tuple[int, int, Keys]]:
        end = 0
        line = _LOWER_CASE.sub(lambda word: word[0].title() if word[0].title() in self.known else word[0], line)
        for match in _PHRASE.finditer(line.replace("Google Finance", "google finance")):
            words = match[1].split(" ") if match.start() >= end else []
            phrases: Iterator[str] = (" ".join(words[:size]).rstrip(".-") for size in range(len(words), 0, -1))
            phrases = chain(phrases, (word.removesuffix("'s") for word in words[:1]))
            if name := next((name for name in phrases if self._keys(name)), None):
                end = match.start() + len(name)
                yield match.start(), end, self._keys(name)

    def _keys(self, name: str) -> Keys:
        """A plain word such as "Ether" is a name when a tool has named the same instrument."""
        shown = _listed(name, True) if len(name) > 3 and name.istitle() else Keys()
        return (
            self.known.get(name)
            or _listed(name)
            or next((keys for keys in self.known.values() if keys & shown), Keys())
        )


def _is_symbol(text: str) -> bool:
    return (
        len(text) > 2 and text.isupper() and text[0].isalpha() and text not in CURRENCIES and not tags(text) & MEASURES
    )


@lru_cache(maxsize=10_000)
def _listed(name: str, sure: bool = False) -> Keys:
    # "Target" and "Block" are companies only where a tool has named them, and Nasdaq and TSX are mostly exchanges.
    if not sure and (len(name) < 3 or name.upper() in ("NASDAQ", "TSX") or symbols.is_ordinary(name)):
        return frozenset()
    found = symbols.named(name) or (symbols.with_ticker(name.partition(".")[0]) if name.isupper() else [])
    return frozenset(listing.name for listing in found if listing.kind != "currency")
