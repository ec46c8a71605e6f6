"""Sheets as an .xlsx file. Numbers and days are values to compute with, and text is never a formula."""

import io
import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from itertools import groupby
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname, xl_rowcol_to_cell

from finagent.language.text import printable
from finagent.tools.sheets import Cell, Sheet, Span, Style

NARROWEST, WIDEST = 11, 70
PROSE_WIDTH = 110
LINE_HEIGHT, TALLEST = 15, 409
LONGEST_NAME = 31
_LINK = re.compile(r"https?://[!-~]{1,2000}")
# XML has no way to hold these.
_NOT_CHARACTERS = dict.fromkeys((0xFFFE, 0xFFFF))
# Blue for what was typed or fetched and black for formulas, as financial models have it.
_STYLES: dict[Style, dict[str, Any]] = {
    "plain": {},
    "title": {"bold": True, "font_size": 14},
    "heading": {"bold": True, "bg_color": "#1F3864", "font_color": "#FFFFFF", "text_wrap": True, "valign": "bottom"},
    "caption": {"bold": True, "font_size": 12},
    "total": {"bold": True, "top": 1},
    "assumption": {"font_color": "#0000FF", "bg_color": "#FFF9DB", "border": 1, "border_color": "#D9D9D9"},
    "fetched": {"font_color": "#0000FF"},
    "note": {"font_color": "#666666", "italic": True},
    "warning": {"font_color": "#C00000", "bold": True},
    "prose": {"text_wrap": True},
}
_FORMATS = {
    "%": "0.00%",
    "x": '#,##0.00"x"',
    "integer": "0",
    "count": "#,##0",
    "factor": "0.0000",
    "as typed": "General",
}
# These run on into the empty cells beside them, so they do not widen their column.
_RUNS_ON = ("title", "caption", "note", "warning")


def as_xlsx(sheets: Sequence[Sheet]) -> bytes:
    saved = io.BytesIO()
    with Workbook(saved, {"in_memory": True}) as book:
        writer = _Writer(book, sheets)
        for sheet in sheets:
            writer.write(sheet)
    return saved.getvalue()


def sheet_name(wanted: str, taken: Sequence[str]) -> str:
    """A name that a spreadsheet allows, and that no other sheet has."""
    plain = " ".join(re.sub(r"[^\w &,.()%-]", " ", wanted).split()) or "Data"
    # Excel keeps this name for itself.
    used = {"history", *(name.lower() for name in taken)}
    name, count = plain[:LONGEST_NAME].strip(), 1
    while name.lower() in used:
        count += 1
        name = f"{plain[: LONGEST_NAME - len(str(count)) - 1].strip()} {count}"
    return name


class _Writer:
    def __init__(self, book: Any, sheets: Sequence[Sheet]) -> None:
        self._book = book
        self._formats: dict[str, Any] = {}
        self._places = {
            cell: (sheet.name, line, column)
            for sheet in sheets
            for line, row in enumerate(sheet.rows)
            for column, cell in enumerate(row)
        }

    def write(self, sheet: Sheet) -> None:
        page = self._book.add_worksheet(sheet.name)
        widths = _widths(sheet)
        for column, width in widths.items():
            page.set_column(column, column, width)
        for line, (row, of_figures) in enumerate(zip(sheet.rows, _columns_of_figures(sheet), strict=True)):
            for column, cell in enumerate(row):
                self._cell(page, line, column, cell, _alignment(cell, column, of_figures))
            # A viewer that does not lay out the page would show only the first line of wrapped text.
            if (lines := max((_lines(cell, widths[at]) for at, cell in enumerate(row)), default=1)) > 1:
                page.set_row(line, min(lines * LINE_HEIGHT, TALLEST))
        if sheet.frozen_rows:
            page.freeze_panes(sheet.frozen_rows, 1)
            page.repeat_rows(sheet.frozen_rows - 1)
        if sheet.is_list:
            page.autofilter(sheet.frozen_rows - 1, 0, len(sheet.rows) - 1, len(sheet.rows[sheet.frozen_rows - 1]) - 1)
        page.hide_gridlines(1 if sheet.is_list else 2)
        page.set_landscape()
        page.fit_to_pages(1, 0)

    def _cell(self, page: Any, line: int, column: int, cell: Cell, alignment: dict[str, Any]) -> None:
        value, look = _stored(cell), self._format(cell, alignment)
        if cell.formula:
            addresses = {
                name: self._address(cell.uses[name], page.name) for name in re.findall(r"{(\w+)}", cell.formula)
            }
            page.write_formula(
                line, column, "=" + cell.formula.format_map(addresses), look, "" if value is None else value
            )
        elif value is None or value == "":
            page.write_blank(line, column, None, look)
        elif isinstance(value, date):
            page.write_datetime(line, column, value, look)
        elif not isinstance(value, str):
            page.write_number(line, column, value, look)
        elif _LINK.fullmatch(cell.link):
            page.write_url(line, column, cell.link, look, value)
        else:
            page.write_string(line, column, value, look)
        if cell.comment:
            page.write_comment(line, column, _text(cell.comment), {"x_scale": 2.5})
        if cell.limits:
            kind = "integer" if cell.unit == "integer" else "decimal"
            rule = {"validate": kind, "criteria": "between", "minimum": cell.limits[0], "maximum": cell.limits[1]}
            told = f"This sheet has room for {cell.limits[0]:g} to {cell.limits[1]:g}."
            page.data_validation(line, column, line, column, rule | {"error_message": told})

    def _address(self, used: Cell | Span, here: str) -> str:
        if isinstance(used, tuple):
            (name, *first), (_, *last) = self._places[used[0]], self._places[used[1]]
            address = f"{xl_rowcol_to_cell(*first, True, True)}:{xl_rowcol_to_cell(*last, True, True)}"
        else:
            name, *place = self._places[used]
            # So that a formula can be filled down or across, and still find the assumption.
            is_fixed = used.style == "assumption"
            address = xl_rowcol_to_cell(*place, is_fixed, is_fixed)
        return address if name == here else f"{quote_sheetname(name)}!{address}"

    def _format(self, cell: Cell, alignment: dict[str, Any]) -> Any:
        look = {"valign": "top", "num_format": _number_format(cell), **alignment}
        if isinstance(cell.value, str) and not cell.formula:
            # Text stays text even when its cell is edited.
            look["quote_prefix"] = cell.value.startswith(("=", "+", "-", "@"))
            look["text_wrap"] = _wraps(cell)
        if _LINK.fullmatch(cell.link):
            look |= {"font_color": "#0563C1", "underline": 1}
        look |= _STYLES[cell.style]
        if (key := repr(look)) not in self._formats:
            self._formats[key] = self._book.add_format(look)
        return self._formats[key]


def _stored(cell: Cell) -> Any:
    value = cell.value
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, datetime):
        # A cell has no time zone, so its format names it.
        return value.replace(tzinfo=None)
    return value / 100 if cell.unit == "%" and isinstance(value, int | float) else value


def _text(text: str) -> str:
    text = printable(text).translate(_NOT_CHARACTERS)
    # XlsxWriter takes text between these tags for its own XML, and would not escape it.
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _number_format(cell: Cell) -> str:
    if isinstance(cell.value, datetime):
        offset = f"{cell.value:%z}"
        zone = "" if not offset else '" UTC"' if offset == "+0000" else f'" UTC{offset[:3]}:{offset[3:5]}"'
        return f"yyyy-mm-dd hh:mm{zone}"
    if isinstance(cell.value, date):
        return "yyyy-mm-dd"
    if not _is_figure(cell):
        return "General"
    if cell.unit in _FORMATS:
        return _FORMATS[cell.unit]
    size = abs(cell.value) if isinstance(cell.value, int | float) else 0
    is_currency = re.fullmatch("[A-Z]{3}", cell.unit)
    # Below 1, a small coin or an option's gamma keeps four significant digits.
    decimals = 0 if size >= 1e7 else min(14, 3 - math.floor(math.log10(size))) if 0 < size < 1 else 2
    digits = "#,##0" + (".00" + "#" * (decimals - 2) if decimals else "")
    return f'{digits}" {cell.unit}"' if is_currency else "#,##0.00" if cell.unit == "amount" and decimals else digits


def _is_figure(cell: Cell) -> bool:
    return isinstance(cell.value, int | float | date) or bool(cell.formula or cell.unit)


def _columns_of_figures(sheet: Sheet) -> Iterator[set[int]]:
    """For each row, the columns in which its table has more figures than text. An empty row ends a table."""
    for _, group in groupby(sheet.rows, key=bool):
        rows, lead = list(group), Counter[int]()
        for column, cell in (pair for row in rows for pair in enumerate(row)):
            if _is_figure(cell):
                lead[column] += 1
            elif cell.value and cell.style != "heading":
                lead[column] -= 1
        yield from [{column for column, count in lead.items() if count > 0}] * len(rows)


def _alignment(cell: Cell, column: int, of_figures: set[int]) -> dict[str, Any]:
    if column == 0:
        return {"align": "left"}
    if column in of_figures and cell.style != "note" and not _wraps(cell):
        return {"align": "right"}
    # The indent keeps text clear of a figure to its left.
    return {"align": "left", "indent": 1}


def _wraps(cell: Cell) -> bool:
    text = str(cell.value)
    return cell.style not in _RUNS_ON and not _LINK.fullmatch(cell.link) and (len(text) > WIDEST or "\n" in text)


def _lines(cell: Cell, width: float) -> int:
    if not isinstance(cell.value, str) or not (cell.style in ("heading", "prose") or _wraps(cell)):
        return 1
    return sum(len(textwrap.wrap(line, int(width) - 2)) or 1 for line in cell.value.splitlines())


def _widths(sheet: Sheet) -> dict[int, float]:
    widths: dict[int, float] = defaultdict(lambda: NARROWEST)
    for row in sheet.rows:
        for column, cell in enumerate(row):
            widths[column] = max(widths[column], _width(cell, sheet.is_list))
    # A note in the last column has nothing to run on into, and a printed page would cut it off.
    last = max(widths, default=0)
    notes = [str(row[last].value or "") for row in sheet.rows if 0 < last < len(row) and row[last].style == "note"]
    widths[last] = max([widths[last], *(min(WIDEST, len(note)) for note in notes)])
    return widths


def _width(cell: Cell, has_filter: bool) -> float:
    """A number or a day that does not fit is shown as ####, so there is room to spare."""
    value = cell.value
    if cell.style == "prose":
        return PROSE_WIDTH
    if value is None or cell.style in _RUNS_ON:
        return 0
    if isinstance(value, date):
        return len(_number_format(cell)) + 2
    if not isinstance(value, str):
        small = _number_format(cell).partition(".")[2].count("#")
        return len(f"{value:,.0f}") + len(cell.unit if cell.unit.isupper() else "") + small + 6
    if cell.style == "heading":
        longest_word = max(map(len, value.split()), default=0)
        return min(WIDEST, max(longest_word, len(value) / 2 + 2) + (5 if has_filter else 3))
    return min(WIDEST, len(value) + 3)
