"""Where each item of a periodic report stands in its text.

Most reports head each item "Item 1A. Risk Factors". Some only list the items in an index, with page numbers, and some
give an item as one sentence that points to other pages, or to the annual report that is filed as an exhibit.
"""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from finagent.filings.items import ITEMS, Item, SectionName
from finagent.filings.text import Text

LONGEST_HEADING = 220
LONGEST_POINTER = 2000
# A title with less under it is a line of a table of contents.
SHORTEST_UNDER_TITLE = 1500
CONTENTS_LINES = 80

_HEADING = re.compile(
    r"(?:part ?[iv]+\W*)?items? ?(\d{1,2}) ?\.?\(?([a-k](?![a-z]))?\)?\W*(?:(?:and|&) \d+[a-c]?\W+)?(.*)", re.IGNORECASE
)
_PAGE = r"(?:[A-Z]-)?\d{1,3}\b"
_RANGE = rf"({_PAGE})(?: ?(?:[-–—]|through|to) ?({_PAGE}))?"
_CITED_PAGES = re.compile(rf"\b[Pp]ages? ((?:{_RANGE}(?:,? and |, )?)+)")
_LAST_CELL_PAGES = re.compile(rf"[| ](?:[Pp]ages? )?((?:{_RANGE}(?:, ?)?)+)(?: ?\^?\(\w\))?[| ]*$")
_POINTS = re.compile(
    r"refer|\bsee\b|(?:included|set forth|appears?|contained|found|listed|submitted|begin\w*) (?:in|on|under|as|at)\b",
    re.IGNORECASE,
)
# After page numbers in a 10-Q: "of the 2022 Form 10-K".
_OF_ANNUAL = re.compile(r" ?(?:of|in) (?!this )(?:(?!10-Q|[Pp]ages? ).){0,60}?(?:10-K|[Aa]nnual [Rr]eport)")
_TO_EXHIBIT = re.compile(r"annual report to|exhibit 13|\d{4} annual report(?! on)", re.IGNORECASE)
_NOTES = re.compile(r"\W*notes to .*statements", re.IGNORECASE)
# As they read without spaces or punctuation, where a report gives a section no item number.
_TITLES: dict[SectionName | None, str] = {
    "business": r"(?:our|descriptionof(?:the)?)?business(?:summary)?",
    "risk_factors": r"riskfactors",
    "cybersecurity": r"cybersecurity",
    "properties": r"properties",
    "legal_proceedings": r"legalproceedings",
    "mdna": r"managements?discussion(?:andanalysis(?:of\w*(?:operations|condition))?(?:mda)?)?|financialreview",
    "market_risk": r"quantitativeandqualitativedisclosures?aboutmarketrisks?",
    "financial_statements": r"reportsofindependent\w*|reportofindependentregistered\w*|indexto\w*financialstatements",
    "controls": r"(?:disclosure)?controlsandprocedures|managements(?:annual)?reportoninternalcontrol\w*",
    None: r"signatures?|exhibitindex|indextoexhibits|unresolvedstaffcomments|formkcrossreferenceindex",
}
# The other titles also head a paragraph of a note or of a discussion.
_CHAPTERS = ("risk_factors", "mdna", "financial_statements", "other")
_ANY_TITLE = re.compile("|".join(f"(?P<{name or 'other'}>{pattern})" for name, pattern in _TITLES.items()))


class Section(NamedTuple):
    label: str
    name: SectionName | None
    spans: Sequence[range]
    """Of lines."""
    points_to: Literal["exhibit", "elsewhere"] | None = None
    """Set if the lines only refer to the annual report to shareholders, or to a place that was not found."""


class _Heading(NamedTuple):
    line: int
    order: int
    """Of its item in the form."""
    lists_pages: bool


def find_sections(text: Text, form: str) -> list[Section]:
    """The items that can be found. Where they overlap, a line belongs to the first that has it."""
    items = ITEMS.get(form.partition("/")[0], ())
    headings = list(_headings(text.lines, items))
    real = _in_order(_outside_contents(headings, text), text)
    lines = [each.line for each in real]
    ends = [*lines[1:], len(text.lines)]
    spans = {items[each.order]: range(each.line, end) for each, end in zip(real, ends, strict=False)}
    listed = _listed_pages(text, headings, items)
    found = [
        _section(text, item, spans.get(item), listed.get(item, ""), lines, is_quarterly=form.startswith("10-Q"))
        or _by_contents(text, item, headings, items)
        for item in items
    ]
    # The last items run on over whatever is printed after the signatures, such as the financial statements.
    return sorted(filter(None, found), key=lambda each: (each.name is None, sum(map(len, each.spans))))


def under_title(text: Text, name: SectionName, headings: Collection[int] = ()) -> list[range]:
    """The longest stretch from this section's title to the title of another, or to one of the items' `headings`."""
    titles = [
        (at, found.lastgroup)
        for at, line in enumerate(text.lines)
        if 0 < len(line) < LONGEST_HEADING
        and (found := _ANY_TITLE.fullmatch(_letters(line)))
        and not _LAST_CELL_PAGES.search(line)
        and (found.lastgroup in _CHAPTERS or name == "business")
    ]
    titles = sorted([*titles, *((at, "other") for at in headings)], key=lambda title: title[0])
    starts = [next(run) for _, run in groupby(titles, key=lambda title: title[1])]
    stretches = pairwise([*starts, (len(text.lines), None)])
    longest = max((range(at, end) for (at, title), (end, _) in stretches if title == name), key=text.size, default=None)
    if not longest or text.size(longest) < SHORTEST_UNDER_TITLE:
        return []
    # An auditor also reports on a schedule, and on a quarter at its end. Only the statements have notes.
    has_notes = any(_NOTES.match(text.lines[at]) for at in longest)
    return [longest] if has_notes or name != "financial_statements" else []


def _section(
    text: Text, item: Item, own: range | None, listed_pages: str, heading_lines: Collection[int], *, is_quarterly: bool
) -> Section | None:
    short = " ".join(text.lines[at] for at in own) if own and text.size(own) < LONGEST_POINTER else ""
    # Statements that short are only a list of those on other pages.
    is_pointer = _POINTS.search(short) or (short and item.name == "financial_statements")
    if not item.name or (own and not is_pointer):
        return Section(item.label, item.name, [own]) if own else None
    if own and _TO_EXHIBIT.search(short):
        return Section(item.label, item.name, [own], "exhibit")
    here = [each for each in _CITED_PAGES.finditer(short) if not (is_quarterly and _OF_ANNUAL.match(short, each.end()))]
    cited = ", ".join(each[1] for each in here) or listed_pages
    # "Beginning on page F-1" does not say where the statements end.
    only_start = item.name in _CHAPTERS and bool(re.fullmatch(_PAGE, cited.strip(", ")))
    spans = [] if only_start else _on_pages(text, cited)
    if not spans and (item.name in _CHAPTERS or (item.name == "business" and not own)):
        spans = under_title(text, item.name, heading_lines)
    if spans:
        return Section(item.label, item.name, spans)
    return Section(item.label, item.name, [own], "elsewhere") if own else None


def _outside_contents(headings: Sequence[_Heading], text: Text) -> list[_Heading]:
    """Some rows of a table of contents have no page number: they say "None", or have their pages on the rows below."""
    rows = [each.line for each in headings if each.lists_pages]

    def is_among_rows(line: int) -> bool:
        near = [row for row in rows if abs(row - line) < CONTENTS_LINES and text.sheets[row] == text.sheets[line]]
        # Without page breaks, the first real heading may follow the contents closely.
        return len(near) > 2 and (line < near[-1] or all(text.lines[near[-1] : line]))

    return [each for each in headings if not each.lists_pages and not is_among_rows(each.line)]


def _headings(lines: Sequence[str], items: Sequence[Item]) -> Iterator[_Heading]:
    for at, line in enumerate(lines):
        if not (found := _HEADING.fullmatch(" ".join(line[: 4 * LONGEST_HEADING].replace("|", " ").split()))):
            continue
        title = found[3] or next((later.strip("| ") for later in lines[at + 1 : at + 4] if later), "")
        # A sentence may start with "Item 7 of this report", and a heading may run on into its first sentence.
        if not title[:1].isupper() and not title.startswith("["):
            continue
        number = f"{int(found[1])}{found[2] or ''}".upper()
        for order, item in enumerate(items):
            if item.number == number and item.cue in _letters(title[:100]):
                yield _Heading(at, order, len(line) < LONGEST_HEADING and bool(_LAST_CELL_PAGES.search(f" {title}")))
                break


def _in_order(headings: Sequence[_Heading], text: Text) -> list[_Heading]:
    """The headings that follow the form's order and have most text under them.

    That passes over a table of contents, a cross-reference, and a heading that each page repeats.
    """
    firsts = [next(run) for _, run in groupby(headings, key=lambda each: each.order)]
    bounds = pairwise([*(each.line for each in firsts), len(text.lines)])
    chains: list[tuple[float, list[_Heading]]] = []
    for heading, (start, end) in zip(firsts, bounds, strict=True):
        earlier = [(weight, chain) for weight, chain in chains if chain[-1].order < heading.order]
        weight, chain = max(earlier, default=(0, []))
        chains.append((weight + math.log1p(text.size(range(start + 1, end))), [*chain, heading]))
    return max(chains, default=(0, []))[1]


def _listed_pages(text: Text, headings: Sequence[_Heading], items: Sequence[Item]) -> dict[Item, str]:
    """The pages that an index gives for each item, on its row and on those below it."""
    listed = {}
    starts = {each.line for each in headings}
    for heading in headings:
        rows = [text.lines[heading.line]]
        for at in range(heading.line + 1, len(text.lines)):
            if at in starts or not text.lines[at].startswith("|"):
                break
            rows.append(text.lines[at])
        pages = ", ".join(found[1] for row in rows if (found := _LAST_CELL_PAGES.search(row)))
        # A table of contents gives only where an item starts.
        if any(last for _, last in re.findall(_RANGE, pages)) or (pages and re.search(r"\bPages? ", " ".join(rows))):
            listed[items[heading.order]] = pages
    return listed


def _by_contents(text: Text, item: Item, headings: Sequence[_Heading], items: Sequence[Item]) -> Section | None:
    """A chapter with no heading of its own runs from its first page in the contents up to the next item's."""
    if item.name not in _CHAPTERS:
        return None
    pages: dict[Item, list[int]] = {}
    for heading, following in pairwise(headings):
        if text.sheets[heading.line] == text.sheets[following.line] and items[heading.order] not in pages:
            cells = (_LAST_CELL_PAGES.search(row) for row in text.lines[heading.line : following.line])
            pages[items[heading.order]] = [int(cell[1]) for cell in cells if cell and cell[1].isdigit()]
    if not (own := pages.pop(item, [])):
        return None
    later = [min(each) for each in pages.values() if each and min(each) > max(own)]
    is_shared = any(min(own) <= page <= max(own) for each in pages.values() for page in each)
    spans = _on_pages(text, f"{min(own)}-{min(later) - 1}") if later and not is_shared else []
    return Section(item.label, item.name, spans) if spans else None


def _on_pages(text: Text, cited: str) -> list[range]:
    sheet_of = {number: sheet for sheet, number in reversed(list(enumerate(text.numbers))) if number}
    sheets: set[int] = set()
    for first, last in re.findall(_RANGE, cited):
        if first in sheet_of and (last or first) in sheet_of:
            sheets.update(range(sheet_of[first], sheet_of[last or first] + 1))
    runs = groupby(range(len(text.lines)), key=lambda at: text.sheets[at] in sheets)
    return [range(lines[0], lines[-1] + 1) for is_cited, run in runs if is_cited and (lines := list(run))]


def _letters(line: str) -> str:
    return re.sub(r"[^a-z]", "", line.lower())
