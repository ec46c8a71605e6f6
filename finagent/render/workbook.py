"""Rows of data as an .xlsx workbook. Numbers and days are values to compute with, and text is never a formula."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from finagent.language.text import printable
from finagent.render.tables import Row, as_lines

WIDEST_COLUMN = 60
# XML has no way to hold these.
_NOT_CHARACTERS = dict.fromkeys((0xFFFE, 0xFFFF))


def as_workbook(rows: Sequence[Row]) -> bytes:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Data", "A2"
    for column, values in enumerate(zip(*as_lines(rows), strict=True), 1):
        for line, value in enumerate(values, 1):
            cell = sheet.cell(line, column, _value(value))
            if isinstance(cell.value, str):
                # openpyxl takes text that starts with = for a formula.
                cell.data_type = "s"
        sheet.cell(1, column).font = Font(bold=True)
        # A number or a day that does not fit is shown as ####.
        width = min(WIDEST_COLUMN, max(len(str(value)) for value in values) + 2)
        sheet.column_dimensions[get_column_letter(column)].width = width
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _value(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = printable(str(value)).translate(_NOT_CHARACTERS)
    # A spreadsheet's calendar starts in 1900.
    if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    return text
