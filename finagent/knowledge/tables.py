"""The cells of an HTML table as lines of text, with each figure in the column of its headings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SIGN = re.compile(r"[A-Z]{0,3}[$€£¥₹]")
_CLOSING = (")", "%", ")%", "%)")
_FIGURE = re.compile(r"(?:[A-Z]{0,3}[$€£¥₹])? ?[-(+ ]*(?:[\d.][\d,.]*|[—–-])[ )%]*")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Cell(NamedTuple):
    text: str
    wide: int
    high: int


class _Placed(NamedTuple):
    text: str
    start: int
    end: int
    """The first column of the grid that it does not cover."""


def table_lines(cells: Sequence[Sequence[Cell]]) -> list[str]:
    rows = [row for row in _placed(cells) if row]
    starts = {cell.start for row in rows for cell in row}
    if len(starts) * len(rows) > 20 * sum(map(len, cells)):  # too ragged to line up
        return [" | ".join(cell.text for cell in row) for row in rows]
    columns = _columns(rows)
    first_figures = next((number for number, row in enumerate(rows) if any(map(_is_figure, row))), 0)
    lines = []
    for number, row in enumerate(rows):
        texts = [""] * len(columns)
        for cell in row:
            covered = [at for at, (start, end) in enumerate(columns) if start < cell.end and cell.start < end]
            # "Three months ended" stands over two years, and must be read with the figures of both.
            is_shared_heading = number < first_figures and covered[0] > 0
            for at in covered if is_shared_heading else covered[:1]:
                texts[at] = f"{texts[at]} {cell.text}".lstrip()
        lines.append(f"| {' | '.join(texts)} |")
    return lines


def _is_figure(cell: _Placed) -> bool:
    return bool(_FIGURE.fullmatch(cell.text)) and not _YEAR.fullmatch(cell.text)


def _columns(rows: Sequence[Sequence[_Placed]]) -> list[tuple[int, int]]:
    """The stretches of the grid that a reader sees as columns: the fewest such that each cell covers one.

    Filings lay a column out as three or four of the grid's, and start its heading and its figures in different ones.
    """
    columns: list[tuple[int, int]] = []
    for start, end in sorted({(cell.start, cell.end) for row in rows for cell in row}, key=lambda span: span[::-1]):
        if columns and start < columns[-1][1]:
            columns[-1] = (max(start, columns[-1][0]), columns[-1][1])
        else:
            columns.append((start, end))
    return columns


def _placed(rows: Sequence[Sequence[Cell]]) -> Iterator[list[_Placed]]:
    """The cells of each row that have text. A cell that spans rows stands in each of them."""
    hanging: dict[int, Cell] = {}
    for cells in rows:
        above = {column: cell._replace(high=cell.high - 1) for column, cell in hanging.items() if cell.high > 1}
        hanging, column = dict(above), 0
        for cell in cells:
            while column in above:
                column += above[column].wide
            hanging[column] = cell
            column += cell.wide
        row: list[_Placed] = []
        for column, (text, wide, _) in sorted(hanging.items()):
            # Filings give the currency sign and the closing bracket of a figure cells of their own.
            if row and text in _CLOSING:
                row[-1] = row[-1]._replace(text=row[-1].text + text)
            elif row and _SIGN.fullmatch(row[-1].text) and _FIGURE.match(text):
                row[-1] = _Placed(row[-1].text + text, row[-1].start, column + wide)
            elif text:
                row.append(_Placed(text, column, column + wide))
        yield row
