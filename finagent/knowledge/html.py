"""A web page as the text that a browser would show, with headings and page breaks marked and tables in rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from lxml import etree

from finagent.knowledge.tables import Cell, table_lines
from finagent.language.text import phrases

# Characters for private use, as text may start with any other.
HEADING = "\ue000"
"""Starts the line of a heading, once for each level."""
PAGE_BREAK = "\ue001"
"""Stands on a line of its own where a printed page ends."""

_UNSEEN = frozenset(phrases("script, style, template, noscript, svg, nav, select, ix:header"))
_LINES = frozenset(phrases("br, li, dt, dd, tr, td, th, caption, figcaption"))
_BLOCKS = frozenset(
    phrases("""address, article, aside, blockquote, body, center, details, div, dl, figure, footer, form, header, hr,
        main, ol, p, pre, section, summary, table, title, ul""")
)
_HEADINGS = frozenset(f"h{level}" for level in range(1, 7))
# A footnote's mark must not join the figure before it, and a figure that is struck out must not pass as current.
_AROUND = {"sup": ("^", ""), **dict.fromkeys(("del", "s", "strike"), ("~~", "~~"))}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_RAISED = re.compile(r"vertical-align\s*:\s*super|position\s*:\s*relative\s*;\s*top\s*:\s*-")
_BREAK = re.compile(r"break-(before|after)\s*:\s*(?:always|page)")
_SPACE = re.compile(r"\s+")
_LONGEST_CELL = 600


@dataclass
class _Table:
    start: int
    rows: list[list[tuple[int, int, int]]] = field(default_factory=list)
    """Where each cell starts among the parts of the text, and how many columns and rows it spans."""


def page_text(source: str) -> str:
    # The parser's events build no tree, so tags that are never closed cannot nest too deep for it.
    parser = etree.HTMLParser(target=_Writer(), huge_tree=True, encoding="utf-8")
    parser.feed(source.replace(HEADING, "").replace(PAGE_BREAK, "").encode(errors="replace") or b" ")
    return str(parser.close())


class _Writer:
    """Takes the parser's events. The parser closes each tag that it opens."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._tables: list[_Table] = []
        self._open: list[tuple[int, bool]] = []
        """For each open tag: where it starts among the parts, and whether a page ends after it."""
        self._hidden = 0
        self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        style = attributes.get("style", "").lower()
        if self._hidden or tag in _UNSEEN or "hidden" in attributes or _HIDDEN.search(style):
            self._hidden += 1
            return
        page_break = _BREAK.search(style) if "break-" in style and not self._tables else None
        if page_break and page_break[1] == "before":
            self._parts.append(f"\n\n{PAGE_BREAK}\n\n")
        self._open.append((len(self._parts), bool(page_break and page_break[1] == "after")))
        if tag == "table":
            self._tables.append(_Table(len(self._parts)))
        elif tag in ("tr", "td", "th") and self._tables:
            rows = self._tables[-1].rows
            if tag == "tr" or not rows:
                rows.append([])
            if tag != "tr":
                rows[-1].append((len(self._parts), _span(attributes, "colspan"), _span(attributes, "rowspan")))
        elif tag in _AROUND:
            self._parts.append(_AROUND[tag][0])
        elif tag in ("span", "font") and _RAISED.search(style):
            self._parts.append(_AROUND["sup"][0])
        elif tag in _BLOCKS:
            self._preformatted += tag == "pre"
            self._parts.append("\n\n")
        elif tag in _LINES:
            self._parts.append("\n")

    def end(self, tag: str) -> None:
        if self._hidden:
            self._hidden -= 1
            return
        parts = self._parts
        start, ends_page = self._open.pop()
        if tag in _HEADINGS:
            title = " ".join("".join(parts[start : start + 50]).replace(HEADING, "").split())
            # What is this long is a heading that was never closed.
            if 0 < len(title) < 300 and len(parts) <= start + 50:
                parts[start:] = [f"\n\n{HEADING * int(tag[1])}{title}\n\n"]
        elif tag == "table":
            parts[start:] = [f"\n\n{_table_text(self._tables.pop(), parts)}\n\n"]
        elif tag in _AROUND:
            parts.append(_AROUND[tag][1])
        elif tag in _BLOCKS:
            self._preformatted -= tag == "pre"
            parts.append("\n\n")
        if ends_page:
            parts.append(f"\n\n{PAGE_BREAK}\n\n")

    def data(self, text: str) -> None:
        if not self._hidden:
            self._parts.append(text if self._preformatted else _SPACE.sub(" ", text))

    def close(self) -> str:
        return "".join(self._parts)


def _table_text(table: _Table, parts: list[str]) -> str:
    starts = [start for row in table.rows for start, *_ in row] + [len(parts)]
    texts = ["".join(parts[start:end]) for start, end in pairwise(starts)]
    caption = "".join(parts[table.start : starts[0]])
    if any(len(text) > _LONGEST_CELL or HEADING in text for text in texts):  # a table that lays out the page
        return "\n\n".join([caption, *texts])
    cells = (" ".join(text.replace("\u200b", "").split()) for text in texts)
    rows = [[Cell(next(cells), wide, high) for _, wide, high in row] for row in table.rows]
    return "\n".join([caption, *table_lines(rows)])


def _span(attributes: Mapping[str, str], name: str) -> int:
    found = re.match(r"[1-9]\d?", attributes[name]) if name in attributes else None
    return int(found[0]) if found else 1
