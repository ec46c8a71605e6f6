"""Brings any tool's text into lines that read alone, and finds the instruments that lines name."""

import ast
import csv
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from finagent.market import symbols

_NAME_KEY = r"(?:\w+ )?(?:name|symbol|ticker|company|issuer|fund|listing|holding)"
_LISTED = re.compile(r"^([^|:\n]{1,80}?) \((([\w.^=&-]+)(?::\w+)?)\)", re.MULTILINE)
_KEYED = re.compile(rf"\b{_NAME_KEY}: ([^\W\d][^|;\n]{{1,60}})", re.IGNORECASE)
_PHRASE = re.compile(r"(?<![\w&])(?=((?:[A-Z]|[a-z]{1,2}[A-Z]|\d+[A-Z.])[\w&.-]*(?: [\w&][\w&.-]*){0,5}))")
_JARGON = re.compile(r"[A-Z]{1,2}|EPS|RO[AEI]|[SE]MA|RSI|MACD|IRR|NPV|DCF|FCF|ETF|YTD|TTM|USD|UTC|Nasdaq Inc|NASDAQ")


def plain(text: str) -> str:
    """JSON as one line a value, and CSV as a table. Other text is left as it is."""
    if text.lstrip().startswith(("{", "[")):
        for parse in (json.loads, ast.literal_eval):
            try:
                return "\n\n".join(_leaves(parse(text.strip()), "", {}))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    lines = text.splitlines()
    for mark in ",\t;":
        if len(lines) > 1 and re.fullmatch(rf"[^{mark}|]*(?:{mark}[^ \d{mark}][^{mark}]*)+", lines[0]):
            return "\n".join(" | ".join(row) for row in csv.reader((line[:9999] for line in lines), delimiter=mark))
    return text


def _leaves(value: Any, path: str, about: dict[str, str]) -> Iterator[str]:
    if isinstance(value, dict):
        items = {re.sub(r"_|(?<=[a-z])(?=[A-Z0-9])", " ", str(key)): item for key, item in value.items()}
        kept = rf"{_NAME_KEY}|.*currency|units?|date|day|time(?:stamp)?"
        about = about | {k: v[:80] for k, v in items.items() if isinstance(v, str) and re.fullmatch(kept, k, re.I)}
        for key, item in items.items():
            yield from _leaves(item, f"{path} {key}"[-120:], about)
    elif isinstance(value, list | tuple):
        names = [item for item in value if isinstance(item, str)] if len(value) < 12 else []
        for item in value:
            yield from _leaves(item, path, about | ({"name": names[0][:80]} if names else {}))
    else:
        yield "".join(f"{key}: {text}; " for key, text in about.items()) + f"{path}: {value}"


class Names:
    """A name stands for a set of keys, and two names are one instrument when their sets meet."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.known: dict[str, frozenset[str]] = {}
        for text in texts:
            for name, symbol, ticker in set(_LISTED.findall(text)):
                if ":" in symbol or symbols.with_ticker(ticker) or symbols.named(name):
                    self._learn(name, ticker)
            for line in text.splitlines():
                self._learn(*(name.strip() for name in _KEYED.findall(line) if name[0].isupper()))
            for rows in re.findall(rf"^\|? ?{_NAME_KEY} \|.*\n((?:.*\|.*\n?)+)", text, re.IGNORECASE | re.MULTILINE):
                for name in re.findall(r"^\|? ?([A-Z][^|(\n]*?) \|", rows, re.MULTILINE):
                    self._learn(name)

    def _learn(self, *spellings: str) -> None:
        keys = frozenset(spellings).union(*map(_listed, spellings))
        short = [name.split()[0].rstrip(",") for name in spellings if " " in name]
        for name in (*spellings, *(word for word in short if len(word) > 3 and not symbols.is_ordinary(word))):
            self.known[name.rstrip(".")] = self.known.get(name.rstrip("."), _listed(name)) | keys

    def find(self, line: str) -> Iterator[tuple[int, int, frozenset[str]]]:
        end = 0
        for match in _PHRASE.finditer(line):
            words = match[1].split(" ") if match.start() >= end else []
            for size in range(len(words), 0, -1):
                name = " ".join(words[:size]).rstrip(".-")
                if keys := self.known.get(name) or _listed(name):
                    end = match.start() + len(name)
                    yield match.start(), end, keys
                    break


def _listed(name: str) -> frozenset[str]:
    if _JARGON.fullmatch(name):
        return frozenset()
    found = symbols.named(name) or (symbols.with_ticker(name.partition(".")[0]) if name.isupper() else [])
    # "Target" and "Block" count only where a tool has named them, but these are never plain words here.
    if symbols.is_ordinary(name) and name not in ("Apple", "Amazon", "Alphabet", "Meta", "Tesla", "Visa", "Ford"):
        return frozenset()
    return frozenset(listing.name for listing in found if listing.kind != "currency")
