"""A filed document as passages, each with its section, its page and the headings over it."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from finagent.filings.sections import Section
from finagent.filings.text import Text
from finagent.knowledge.chunking import chunks
from finagent.knowledge.rows import has_figures

LONGEST_HEADING = 100
MOST_HEADINGS = 3
SHORTEST_BODY = 100
# A line that opens more pages than this is a running header, and the heading of the page before still holds.
MOST_PAGES_OPENED = 4

_OPENING_YEAR = re.compile(r"^(?:19|20)\d\d (?=[A-Z][a-z])")


class Piece(NamedTuple):
    link: str
    text: str
    headings: tuple[str, ...]
    section: str | None
    sheet: int
    page: str | None


def pieces(
    link: str, text: Text, sections: Sequence[Section], within: Sequence[range] | None = None
) -> Iterator[Piece]:
    """Those of the whole text, or of the lines `within`. None crosses a section, a page or a heading."""
    labels: dict[int, str] = {}
    for section in reversed(sections):
        labels |= {at: section.label for span in section.spans for at in span}
    wanted = range(len(text.lines)) if within is None else [at for span in within for at in span]
    running = _running_headers(text)
    for label, in_section in groupby(wanted, key=labels.get):
        headings: tuple[str, ...] = ()
        for sheet, numbers in groupby(in_section, key=text.sheets.__getitem__):
            for own, body in _blocks([text.lines[at] for at in numbers], running):
                headings = own or headings
                if any(map(str.isalpha, body)):
                    yield from (Piece(link, part, headings, label, sheet, text.numbers[sheet]) for part in chunks(body))


def _running_headers(text: Text) -> set[str]:
    sheets = groupby((at for at, line in enumerate(text.lines) if line), key=text.sheets.__getitem__)
    opened = Counter(text.lines[next(numbers)] for _, numbers in sheets)
    return {line for line, pages in opened.items() if pages > MOST_PAGES_OPENED}


def _blocks(lines: Sequence[str], running: Collection[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    """A page cut at its headings: each run of them, and the text from there to the next."""
    start, body = 0, 0
    headings: list[str] = []
    before = ""
    for at, line in enumerate(lines):
        if line in running and not body:
            continue
        # In a table without bars, as from plain text, a row with no figures looks like a heading.
        in_table = "|" not in before and has_figures(before)
        if _is_heading(line) and not (at and lines[at - 1] and body) and not in_table:
            if body >= SHORTEST_BODY:
                yield tuple(headings[:MOST_HEADINGS]), "\n".join(lines[start:at]).strip()
                start, body, headings = at, 0, []
            headings.append(line.strip("| "))
        elif not line.startswith("("):  # "(In millions)" belongs to a title
            body += len(line)
        before = line or before
    yield tuple(headings[:MOST_HEADINGS]), "\n".join(lines[start:]).strip()


def _is_heading(line: str) -> bool:
    """Filings make headings by style alone, so one is known by its shape."""
    words = _OPENING_YEAR.sub("", line.strip("| "))
    is_short = 0 < len(words) <= LONGEST_HEADING and line.count("|") <= 2
    return is_short and words[0].isupper() and not words.endswith((".", ",", ";", ":")) and not has_figures(line)
