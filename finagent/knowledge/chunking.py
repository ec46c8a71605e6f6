"""A section as overlapping passages that are short enough to embed."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from finagent.knowledge.rows import header_above

if TYPE_CHECKING:
    from langchain_text_splitters import TextSplitter

# Together these stay near the 256 tokens that MiniLM reads.
SIZE = 750
OVERLAP = 200
LONGEST_TABLE = 20_000


def chunks(text: str) -> Iterator[str]:
    if len(text) <= SIZE + OVERLAP:
        yield text
        return
    start = end = 0
    for piece in _splitter().split_text(text):
        end += len(piece)
        if end - start < OVERLAP and end < len(text):  # too little to stand alone
            continue
        begin = _overlap_from(text, start)
        line_start = text.rfind("\n", 0, begin) + 1
        # Figures cut off from their column headings would be given to the wrong year.
        header = header_above(text[max(line_start - LONGEST_TABLE, 0) : line_start], text[line_start:end])
        if header:
            begin = max(line_start, begin - OVERLAP)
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
