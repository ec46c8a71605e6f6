"""From a file, however it was saved, to sheets of text cells."""

import csv
import html
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from finagent.errors import InputError
from finagent.files import decode
from finagent.language.text import one_line
from finagent.portfolio.reading.brokers import ofx
from finagent.portfolio.reading.layouts import all_column_names, name_key

MAX_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 500_000
MAX_COLUMNS = 250
MAX_CELL = 2000

_SEPARATORS = ",;\t|"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "a compressed archive",
    b"SQLite format": "a database",
}
_EMPTY = re.compile(r":?[-–—]+:?|n/?a|not available|null|none|no description", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad"))
_SAVE_AS = "Save it as .xlsx or CSV."


class Row(NamedTuple):
    line: int
    cells: list[str]


class Sheet(NamedTuple):
    name: str
    """Empty for a text file."""
    rows: list[Row]
    """Without the empty ones."""


def read_sheets(path: Path) -> list[Sheet]:
    try:
        if path.is_dir():
            raise InputError("It is a folder. Name the CSV or .xlsx files in it.")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"It cannot be read ({error.strerror}). Check the path.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"It is larger than the limit of {MAX_BYTES // 10**6} MB. Export shorter periods.")
    for start, kind in _OTHER_FORMATS.items():
        if data.startswith(start):
            raise InputError(f"It is {kind}. {_SAVE_AS}")
    sheets = _workbook(data) if data.startswith(b"PK\x03\x04") else _text_sheets(_decoded(data))
    if not any(sheet.rows for sheet in sheets):
        raise InputError("It is empty. Download or save it again.")
    return [Sheet(sheet.name, _unpacked(sheet.rows)) for sheet in sheets if sheet.rows]


def _decoded(data: bytes) -> str:
    decoded = decode(data)
    if decoded is None or len(re.findall(r"[\x01-\x08\x0e-\x19]", decoded.text[:2000])) > 20:
        raise InputError(f"It is not a text file or a workbook. {_SAVE_AS}")
    return decoded.text


def _text_sheets(text: str) -> list[Sheet]:
    if not ofx.is_ofx(text):
        return [Sheet("", _parsed(text))]
    return [
        Sheet(name, [Row(line, [_clean(cell) for cell in cells]) for line, cells in enumerate(rows)])
        for name, rows in ofx.tables_in(text).items()
    ]


def _parsed(text: str) -> list[Row]:
    _check_rows(max(text.count("\n"), text.count("\r") - text.count("\r\n")))
    if re.match(r'\s*(<[?!a-zA-Z]|[\[{]\s*["{])', text):
        raise InputError(f"It holds HTML, XML or JSON, and not a table. {_SAVE_AS}")
    head = text[:50_000]

    def fit(separator: str) -> tuple[int, int]:
        known = all_column_names()
        rows = islice(_records(head, separator), 100)
        return max((sum(name_key(cell) in known for cell in cells) for _, _, cells in rows), default=0), head.count(
            separator
        )

    separator = max(_SEPARATORS, key=fit)
    rows = []
    for first, last, cells in _records(text, separator):
        if last > first and any(
            part.count(separator) >= 2 and _is_row(part, separator) for part in _later_lines(cells)
        ):
            raise InputError(f"A quotation mark on line {first} is not closed, and swallows the next rows. Close it.")
        if any(cleaned := [_clean(cell) for cell in cells[:MAX_COLUMNS]]):
            rows.append(Row(first, cleaned))
    return rows


def _records(text: str, separator: str) -> Iterator[tuple[int, int, list[str]]]:
    reader = csv.reader(io.StringIO(text.replace("\0", ""), newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, reader.line_num, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(f"Line {line} has a cell without an end. Check its quotation marks.") from None


def _later_lines(cells: list[str]) -> Iterator[str]:
    return (line for cell in cells for line in cell.splitlines()[1:])


def _is_row(line: str, separator: str) -> bool:
    """Prose has commas too, but no bare number between two of them."""
    return any(re.fullmatch(r"-?[\d.,]+", part) for part in line.split(separator)[1:])


def _unpacked(rows: list[Row]) -> list[Row]:
    """A spreadsheet that expects another separator puts each whole line in the first column, and saves it so."""
    if sum(not any(row.cells[1:]) for row in rows) < len(rows) or not any(x in rows[-1].cells[0] for x in ",;"):
        return rows
    return [Row(rows[row.line - 1].line, row.cells) for row in _parsed("\n".join(row.cells[0] for row in rows))]


def _clean(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFKC", _COLOUR.sub("", cell)).translate(_INVISIBLE)
        cell = one_line(" ".join(cell.split()))
    cell = cell.strip()[:MAX_CELL]
    if not cell or cell[0].isdigit():
        return cell
    if cell.startswith('="') and cell.endswith('"'):
        # How exports keep a spreadsheet from reading an id as a number.
        cell = cell[2:-1]
    cell = html.unescape(cell) if "&" in cell and ";" in cell else cell
    # NA is also the National Bank of Canada's ticker.
    return "" if cell != "NA" and _EMPTY.fullmatch(cell) else cell


def _workbook(data: bytes) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(item.file_size for item in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"It unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB. Save it as CSV.")
        sheets: list[Sheet] = []
        with warnings.catch_warnings(action="ignore"):
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    continue
                # Some programs record a wrong size, which would cut the rows short.
                sheet.reset_dimensions()
                sheets.append(Sheet(one_line(sheet.title), rows := []))
                for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                    if any(cells := [_cell_text(value) for value in values[:MAX_COLUMNS]]):
                        rows.append(Row(line, cells))
                        _check_rows(len(rows))
        return sheets
    except InputError:
        raise
    except Exception:
        # openpyxl passes on whatever its zip and XML readers raise.
        raise InputError(f"It is not an .xlsx workbook, or it is damaged. {_SAVE_AS}") from None


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        # With an exponent, 1.234 cannot be taken for a thousand. Spreadsheets keep 15 digits.
        text = f"{value:.15g}"
        return f"{text}E0" if "." in text and "e" not in text else text
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    return "" if value is None else _clean(str(value))


def _check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"It has more than the limit of {MAX_ROWS:,} rows. Export shorter periods.")
