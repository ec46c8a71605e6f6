"""A section as overlapping passages that are short enough to embed."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langchain_text_splitters import TextSplitter

# Together these stay near the 256 tokens that MiniLM reads.
SIZE = 750
OVERLAP = 200
_LONGEST_HEADER = 400
_TABLE = re.compile(r"(?:^[^|\n]*+\|.*+\n?){2,}", re.MULTILINE)


def chunks(text: str) -> Iterator[str]:
    if len(text) <= SIZE + OVERLAP:
        yield text
        return
    tables = list(_TABLE.finditer(text))[::-1]
    start = end = 0
    for piece in _splitter().split_text(text):
        end += len(piece)
        if end - start < OVERLAP and end < len(text):  # too little to stand alone
            continue
        begin = _overlap_from(text, start)
        while tables and tables[-1].end() <= begin:
            tables.pop()
        header = ""
        if tables and tables[-1].start() < begin:
            # Figures cut off from their column headings would be given to the wrong year.
            begin = max(text.rfind("\n", 0, begin) + 1, begin - OVERLAP)
            header = _header(text[tables[-1].start() : min(begin, tables[-1].start() + _LONGEST_HEADER)])
        yield header + text[begin:end].strip()
        start = end


def _overlap_from(text: str, start: int) -> int:
    """Where a passage begins: shortly before `start`, at a sentence or else a line or a word."""
    earliest = max(start - OVERLAP, 0)
    before = text[earliest:start].rstrip()
    for boundary in (r"[.!?。]\s+(?=[A-Z])|\n\n", r"\n", r"(?<![\d,.]) "):
        if found := re.search(boundary, before):
            return earliest + found.end()
    return earliest


def _header(table: str) -> str:
    """The first row of a table, and the rows below it that have no label: more headings, as a rule."""
    found = re.match(r".*\n(?:\| +\|.*\n)*", table)
    return found[0] if found else ""


@cache
def _splitter() -> "TextSplitter":
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    # Its own overlap is made of whole paragraphs, and so is mostly empty. Without it the pieces add up to the text.
    return RecursiveCharacterTextSplitter(
        separators=[r"\n\n", r"(?<=\|)\n", r"(?<=[a-z%)][.!?])\s|。", r"\n", " ", ""],
        is_separator_regex=True,
        keep_separator="end",
        strip_whitespace=False,
        chunk_size=SIZE,
        chunk_overlap=0,
    )
