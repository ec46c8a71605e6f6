"""A filed document as lines of text, with its printed page numbers and without what every page repeats."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape

from finagent.knowledge.html import HEADING, PAGE_BREAK, page_text
from finagent.knowledge.tidying import tidy

EDGE_LINES = 3
_LONGEST_EDGE = 120
# The number alone, or set off at either end of a footer: "- 12 -", "F-3", "Apple Inc. | 2025 Form 10-K | 12".
_NUMBER = r"((?:[A-Z]-)?\d{1,3})"
_PAGE_NUMBER = re.compile(rf"(?:.*[| ])?{_NUMBER}[-–—|. ]*|[| ]*{_NUMBER} .*")
_MARKUP = re.compile(rb"<(?:html|body|div|p|font)[\s>]", re.IGNORECASE)


@dataclass(frozen=True)
class Text:
    lines: Sequence[str]
    """An empty one ends a paragraph."""
    sheets: Sequence[int]
    """For each line, how many page breaks come before it."""
    numbers: Sequence[str | None]
    """For each sheet, the page number that is printed on it."""

    def size(self, lines: range) -> int:
        return sum(len(self.lines[at]) for at in lines)


@lru_cache(maxsize=8)
def parse_text(body: bytes) -> Text:
    # The SEC takes only ASCII, with entities for the rest.
    source = body.decode(errors="replace")
    marked = page_text(source if _MARKUP.search(body) else f"<pre>{escape(source)}")
    return from_pages(re.sub(r"\^(?=[®™])", "", marked.replace(HEADING, "")).split(PAGE_BREAK))


def from_pages(pages: Sequence[str]) -> Text:
    sheets = [[_unboxed(line) for line in tidy(page).split("\n")] for page in pages]
    edges = [list(_edges(sheet)) for sheet in sheets]
    numbered = _page_numbers(sheets, edges)
    shapes = Counter(shape for sheet, edge in zip(sheets, edges, strict=True) for shape in {sheet[at] for at in edge})
    lines: list[str] = []
    sheet_of: list[int] = []
    for number, (sheet, edge) in enumerate(zip(sheets, edges, strict=True)):
        dropped = {at for at in edge if shapes[sheet[at]] > max(4, len(sheets) / 2)}
        if number in numbered:
            dropped.add(numbered[number][0])
        kept = [line for at, line in enumerate(sheet) if at not in dropped]
        lines += [*kept, ""]
        sheet_of += [number] * (len(kept) + 1)
    return Text(lines, sheet_of, [numbered[at][1] if at in numbered else None for at in range(len(sheets))])


def _unboxed(line: str) -> str:
    """Filings set bullets and footnotes in tables. They are prose all the same."""
    return re.sub(r"^\| (?:\| )*([•·▪●◦■o§]|\^?\(?\w\)) \| ([^|]{12,}?)(?: \|)+$", r"\1 \2", line)


def _edges(sheet: Sequence[str]) -> Iterator[int]:
    """Where a footer or a header may stand, from the foot up."""
    filled = [at for at, line in enumerate(sheet) if line]
    for at in dict.fromkeys([*filled[: -EDGE_LINES - 1 : -1], *filled[:EDGE_LINES]]):
        if len(sheet[at]) <= _LONGEST_EDGE:
            yield at


def _page_numbers(sheets: Sequence[Sequence[str]], edges: Sequence[Sequence[int]]) -> dict[int, tuple[int, str]]:
    """By sheet: the line with its page number, and the number. A figure is one only if a neighbour's follows on."""
    found: list[dict[tuple[str, int], tuple[int, str]]] = [{} for _ in sheets]
    for number, (sheet, edge) in enumerate(zip(sheets, edges, strict=True)):
        for at in edge:
            if match := _PAGE_NUMBER.fullmatch(sheet[at]):
                printed = match[1] or match[2]
                series, _, digits = printed.rpartition("-")
                found[number].setdefault((series, int(digits) - number), (at, printed))
    runs = Counter(run for candidates in found for run in candidates)
    best = {number: max(candidates, key=runs.__getitem__) for number, candidates in enumerate(found) if candidates}
    return {number: found[number][run] for number, run in best.items() if runs[run] > 2}
