"""Answers as a workbook: what was written, a sheet or two for each result, and the sources."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from finagent.language.text import one_line
from finagent.render import links
from finagent.render.part import Part
from finagent.render.references import point_at_fetched
from finagent.render.sheets import in_words, sheets_of
from finagent.render.tables import time_in
from finagent.render.workbook import LONGEST_NAME, as_xlsx, sheet_name
from finagent.tools.builtin import builtin_specs
from finagent.tools.call import Call
from finagent.tools.cards import OUT_OF_DATE
from finagent.tools.sheets import Cell, Sheet

ANSWERS, SOURCES = "Answers", "Sources"
_KEY = "Blue on yellow is an assumption to change. Blue is a fetched figure that formulas may use."
_MARKDOWN_RULE = "|-: "
_FILING = re.compile(r"https://www\.sec\.gov/\S+")


def as_workbook(title: str, parts: Sequence[Part]) -> bytes:
    sheets: list[Sheet] = []
    fetched: list[Sheet] = []
    listed: list[tuple[Call, list[Sheet]]] = []
    for at, part in enumerate(parts):
        for call in _results(part.calls):
            if any(_is_same(call, other) for other, _ in listed):
                continue
            made = _laid_out(call)
            for sheet in made:
                sheet.name = sheet_name(sheet.name, [ANSWERS, SOURCES, *(each.name for each in sheets)])
                sheets.append(sheet)
            if call.source == "calculation":
                point_at_fetched(made, fetched, " ".join(each.heading for each in parts[: at + 1]))
            else:
                fetched += made
            listed.append((call, made))
    for call, made in listed:
        for sheet in made:
            _add_title(sheet, call)
    written = [_answers(title, parts)] if any(part.text for part in parts) else []
    return as_xlsx([*written, *sheets, _sources(title, parts, listed)])


def _results(calls: Sequence[Call]) -> Iterator[Call]:
    """An agent that served as a tool stands for the calls that it made."""
    for call in calls:
        yield from [call] if call.inner is None else _results(call.inner)


def _is_same(call: Call, other: Call) -> bool:
    return (call.tool, call.arguments, call.data) == (other.tool, other.arguments, other.data)


def _laid_out(call: Call) -> list[Sheet]:
    if not call.ok:
        return []
    # A tool from elsewhere may have the name of one that was switched off. It has no cards.
    spec = builtin_specs().get(call.tool) if call.cards else None
    declared = spec.sheets(call) if spec and spec.sheets else []
    return declared or sheets_of(call.data, _name(call))


def _name(call: Call) -> str:
    """`AAPL price history`, or else the title of its card if that is short enough."""
    words = in_words((re.sub("^(get|calculate|list)_(stock_|company_)?", "", call.tool),))
    listing = call.data.get("listing") if isinstance(call.data, dict) else None
    symbol = listing.get("symbol") if isinstance(listing, dict) else None
    if symbol:
        return f"{str(symbol).partition(':')[0]} {words.lower()}"
    title = call.cards[0]["title"] if call.cards else ""
    return title if 0 < len(title) <= LONGEST_NAME else words


def _add_title(sheet: Sheet, call: Call) -> None:
    """With the source, since a sheet may be copied or printed alone."""
    title = sheet.title or (call.cards[0]["title"] if call.cards else sheet.name)
    head = [[Cell(title, style="title")]]
    if call.source != "calculation" and call.origin:
        is_doubtful = "sample" in (call.source or "").split("+") or call.origin.endswith(OUT_OF_DATE)
        head.append([Cell(f"Source: {call.origin}", style="warning" if is_doubtful else "note")])
    if _notes(call):
        head.append([Cell(f"The {SOURCES} sheet has notes on these figures.", style="note")])
    sheet.rows[:0] = [*head, []]
    if sheet.frozen_rows:
        sheet.frozen_rows += len(head) + 1


def _notes(call: Call) -> list[str]:
    return list(dict.fromkeys(note for card in call.cards for note in card.get("notes", ())))


def _opening(name: str, title: str, parts: Sequence[Part]) -> Sheet:
    sheet = Sheet(name, rows=[[Cell(one_line(title), style="title")]])
    for notice in dict.fromkeys(notice for part in parts for notice in part.notices):
        sheet.add(Cell(notice, style="warning"))
    return sheet


def _answers(title: str, parts: Sequence[Part]) -> Sheet:
    sheet = _opening(ANSWERS, title, parts)
    sheet.note("This text stays as it was written when an assumption is changed.")
    for part in (part for part in parts if part.text):
        sheet.heading(part.heading)
        for line in (line for line in part.text.splitlines() if line.strip(_MARKDOWN_RULE)):
            sheet.add(Cell(re.sub(r"^#+ |\*\*", "", line), style="prose"))
    return sheet


def _sources(title: str, parts: Sequence[Part], listed: Sequence[tuple[Call, Sequence[Sheet]]]) -> Sheet:
    sheet = _opening(SOURCES, title, parts)
    sheet.note(f"Written by finagent on {datetime.now(UTC):%Y-%m-%d at %H:%M} UTC.")
    if any(cell.formula for _, made in listed for each in made for row in each.rows for cell in row):
        sheet.note(_KEY)
    for call, made in listed:
        sheet.heading(made[0].name if made else "No data", call.spelt)
        if not call.ok:
            sheet.add("Failed", call.error)
            continue
        sheet.add("Source", "Worked out by finagent" if call.source == "calculation" else call.origin or call.tool)
        if time := time_in(call.as_of):
            sheet.add("As of", time)
        notes = _notes(call)
        for note in notes:
            sheet.add("Note", Cell(note, link=next(iter(_FILING.findall(note)), "")))
        cited = [*links.in_fields(call.data), *(cell.link for each in made for row in each.rows for cell in row)]
        for link in dict.fromkeys(filter(_FILING.fullmatch, cited)):
            if not any(link in note for note in notes):
                sheet.add("Filing", Cell(link, link=link))
    return sheet
