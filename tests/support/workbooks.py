"""Workbooks of real calls on the sample market, and ways to find their cells."""

import io
from functools import cache

from openpyxl import load_workbook

from finagent.render.book import as_workbook
from finagent.render.part import Part
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.call import Call
from finagent.tools.context import Sources


@cache
def _sample():
    return Sources(Settings(market={"providers": ["sample"]}))


def call(tool, sources=None, **arguments):
    made = Call.of(tool, arguments, *builtin_specs()[tool].run(arguments, sources or _sample()))
    assert made.ok, made.error
    return made


def outside(data, tool="own_tool"):
    return Call(tool=tool, arguments={}, ok=True, data=data)


def saved(*calls, question="A question"):
    return io.BytesIO(as_workbook(question, [Part(question, calls)]))


def workbook(*calls, question="A question", formulas=False):
    """With the stored value of each formula, or else with the formulas and no values."""
    return load_workbook(saved(*calls, question=question), data_only=not formulas)


def row(sheet, label):
    """The cells to the right of the first `label`."""
    return next(cells[1:] for cells in sheet.iter_rows() if cells[0].value == label)


def beside(sheet, label):
    return row(sheet, label)[0]


def under(sheet, heading):
    """The cells below `heading`."""
    found = next(cell for cells in sheet.iter_rows() for cell in cells if cell.value == heading)
    return [cells[0] for cells in sheet.iter_rows(min_row=found.row + 1, min_col=found.column, max_col=found.column)]
