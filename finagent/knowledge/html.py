"""A web page as the text that a browser would show, with headings marked and tables in rows."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement, PreformattedString

from finagent.language.text import phrases

HEADING = "\ue000"
"""Starts the line of a heading, once for each level. A character for private use, as text may start with #."""

_UNSEEN = frozenset(phrases("script, style, template, noscript, svg, nav, select, ix:header"))
_LINES = frozenset(phrases("br, li, dt, dd, tr, caption, figcaption"))
_BLOCKS = frozenset(
    phrases("""address, article, aside, blockquote, body, center, details, div, dl, figure, footer, form, header, hr,
        main, ol, p, pre, section, summary, table, title, ul""")
)
# A footnote's mark must not join the figure before it, and a figure that is struck out must not pass as current.
_AROUND = {"sup": ("^", ""), **dict.fromkeys(("del", "s", "strike"), ("~~", "~~"))}
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_SIGNS = frozenset("$€£¥₹")
_LONGEST_CELL = 600


@dataclass
class _Table:
    start: int
    rows: list[list[tuple[int, int, int]]] = field(default_factory=list)
    """Where each cell starts among the parts of the text, and how many columns and rows it spans."""


def page_text(source: str) -> str:
    with warnings.catch_warnings(action="ignore"):  # about XHTML, and text that looks like a file name
        soup = BeautifulSoup(_prepared(source), "html.parser")
    parts: list[str] = []
    tables: list[_Table] = []
    headings: list[int] = []
    preformatted = 0
    for node, opens in _walk(soup):
        if not isinstance(node, Tag):
            parts.append(str(node) if preformatted else re.sub(r"\s+", " ", str(node)))
        elif re.fullmatch("h[1-6]", node.name) and opens:
            headings.append(len(parts))
        elif re.fullmatch("h[1-6]", node.name):
            start = headings.pop()
            title = " ".join("".join(parts[start : start + 50]).replace(HEADING, "").split())
            # What is this long is a heading that was never closed.
            if 0 < len(title) < 300 and len(parts) <= start + 50:
                parts[start:] = [f"\n\n{HEADING * int(node.name[1])}{title}\n\n"]
        elif node.name == "table" and opens:
            tables.append(_Table(len(parts)))
        elif node.name == "table":
            table = tables.pop()
            parts[table.start :] = [f"\n\n{_table_text(table, parts)}\n\n"]
        elif node.name in ("tr", "td", "th") and opens and tables:
            if node.name == "tr" or not tables[-1].rows:
                tables[-1].rows.append([])
            if node.name != "tr":
                tables[-1].rows[-1].append((len(parts), _span(node, "colspan"), _span(node, "rowspan")))
        elif node.name in _AROUND:
            parts.append(_AROUND[node.name][not opens])
        elif node.name in _BLOCKS:
            preformatted += (1 if opens else -1) * (node.name == "pre")
            parts.append("\n\n")
        elif node.name in (*_LINES, "td", "th") and opens:
            parts.append("\n")
    return "".join(parts)


def _prepared(source: str) -> str:
    """The parser takes quadratic time over empty tags that lack their slash, and over tags that never end."""
    body, end, rest = source.replace(HEADING, "").rpartition(">")
    return re.sub(r"(?i)<((?:br|hr|img|col|input|wbr)\b[^<>]*+)(?<!/)>", r"<\1 />", body + end) + rest.replace(
        "<", "&lt;"
    )


def _walk(root: Tag) -> Iterator[tuple[PageElement, bool]]:
    """Each visible text, and each visible tag as it opens and as it closes. Tags left open nest too deep to recurse."""
    stack: list[tuple[PageElement, bool]] = [(root, True)]
    while stack:
        node, opens = stack.pop()
        if isinstance(node, Tag) and opens:
            if node.name in _UNSEEN or node.has_attr("hidden") or _HIDDEN.search(str(node.get("style"))):
                continue
            stack += [(node, False), *((child, True) for child in reversed(node.contents))]
        elif isinstance(node, PreformattedString):  # a comment or a declaration
            continue
        yield node, opens


def _table_text(table: _Table, parts: list[str]) -> str:
    starts = [start for row in table.rows for start, *_ in row] + [len(parts)]
    texts = ["".join(parts[start:end]) for start, end in pairwise(starts)]
    caption = "".join(parts[table.start : starts[0]])
    if any(len(text) > _LONGEST_CELL or HEADING in text for text in texts):  # a table that lays out the page
        return "\n\n".join([caption, *texts])
    cells = (" ".join(text.split()) for text in texts)
    rows = [row for row in _grid([(next(cells), wide, high) for _, wide, high in row] for row in table.rows) if row]
    columns = sorted({column for row in rows for column in row})
    if len(columns) * len(rows) > 20 * len(texts):  # too ragged to line up
        return "\n".join([caption, *(" | ".join(row.values()) for row in rows)])
    return "\n".join([caption, *(f"| {' | '.join(row.get(column, '') for column in columns)} |" for row in rows)])


def _span(cell: Tag, attribute: str) -> int:
    found = re.match(r"[1-9]\d?", str(cell.get(attribute)))
    return int(found[0]) if found else 1


def _grid(rows: Iterable[list[tuple[str, int, int]]]) -> Iterator[dict[int, str]]:
    """Each row's text by column. A cell that spans rows stands in each of them."""
    hanging: dict[int, tuple[str, int, int]] = {}
    for cells in rows:
        above = {column: (text, wide, high - 1) for column, (text, wide, high) in hanging.items() if high > 1}
        hanging, column = dict(above), 0
        for cell in cells:
            while column in above:
                column += above[column][1]
            hanging[column] = cell
            column += cell[1]
        row: dict[int, str] = {}
        last = -1
        for column, (text, *_) in sorted(hanging.items()):
            # Filings give the currency sign and the closing bracket of a figure cells of their own.
            if row and (text in (")", "%", ")%", "%)") or (row[last] in _SIGNS and re.match(r"[-(\d—–]", text))):
                row[last] += text
            elif text:
                row[last := column] = text
        yield row
