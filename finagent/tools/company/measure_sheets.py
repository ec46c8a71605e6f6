"""Measures as sheets: those asked for, as the formulas of the table of measures, over a sheet of fetched figures."""

import re
from collections.abc import Sequence
from datetime import date

from pydantic import TypeAdapter

from finagent.finance.measures import MEASURES, Formula, Term
from finagent.finance.measures.table import in_words
from finagent.tools.call import Call
from finagent.tools.company.reporting import NOT_MEANINGFUL
from finagent.tools.company.steps import CompanySteps, Step
from finagent.tools.sheets import Cell, Sheet, formula, total

_UNITS = {"percent": "%", "multiple": "x", "count": "count", "days": ""}
_LENGTHS = {"days": "Days in the period", "years": "Years in the range"}


def measure_sheets(call: Call) -> list[Sheet]:
    companies = [_Company(each) for each in TypeAdapter(list[CompanySteps]).validate_python(call.working or [])]
    if not companies:
        return []
    is_comps = len(companies) > 1 and all(len(each.periods) == 1 for each in companies)
    name = "Comps" if is_comps else f"{companies[0].worked.ticker} measures" if len(companies) == 1 else "Measures"
    asked = Sheet(name, frozen_rows=int(is_comps or len(companies) == 1))
    figures = Sheet(f"{name} figures", "Fetched figures and working")
    if is_comps:
        _comps(asked, companies, call.data.get("medians", {}))
    for company in companies:
        if not is_comps:
            company.add_by_period(asked)
        company.add_figures(figures)
    return [asked, figures]


class _Company:
    def __init__(self, worked: CompanySteps) -> None:
        self.worked = worked
        self.periods = list(dict.fromkeys(period for period, _ in worked.asked))
        self._cells: list[Cell] = []
        for step in worked.steps:
            self._cells.append(_cell(step, [self._cells[at] for at in step.inputs]))
        self._shown: set[int] = set()

    def asked_for(self, period: str) -> dict[str, Cell]:
        return {self.worked.steps[at].key: self._show(at, period) for name, at in self.worked.asked if name == period}

    def end_of(self, period: str) -> date | None:
        return next((step.end for step in self.worked.steps if step.period == period), None)

    def add_by_period(self, sheet: Sheet) -> None:
        periods = self.periods[::-1]
        columns = [self.asked_for(period) for period in periods]
        sheet.heading(self.worked.label, *periods)
        sheet.add("Ended", *map(self.end_of, periods))
        for key in columns[-1]:
            sheet.add(MEASURES[key].label, *(column.get(key) for column in columns), self._explained(key))

    def add_figures(self, sheet: Sheet) -> None:
        """All that is not among the figures asked for: what was fetched, and then what was worked out from it."""
        rest = [(step, self._cells[at]) for at, step in enumerate(self.worked.steps) if at not in self._shown]
        periods = sorted({(step.end, step.period) for step, _ in rest}, key=lambda each: (each[0] or date.min, each[1]))
        rows: dict[str, dict[tuple[date | None, str], Cell]] = {}
        for step, cell in sorted(rest, key=lambda pair: (bool(pair[1].formula), _order(pair[0]))):
            label = _label(step)
            # A market figure can stand twice in a period: at its end, and today.
            while (step.end, step.period) in rows.setdefault(label, {}):
                label += " (other)"
            rows[label][step.end, step.period] = cell
        sheet.heading(self.worked.label, *(name for _, name in periods))
        sheet.add("Ended", *(end for end, _ in periods))
        for label, cells in rows.items():
            sheet.add(label, *map(cells.get, periods))
        filed = {step.link: step.filing for step, _ in rest if step.link}
        for link, filing in filed.items():
            sheet.add(Cell(filing, link=link))

    def _show(self, at: int, period: str) -> Cell:
        """A formula stands where it was asked for. A fetched figure stays with the others, and is repeated."""
        step, cell = self.worked.steps[at], self._cells[at]
        if at in self._shown or (step.value is not None and not cell.formula):
            cell = formula("{figure}", cell.value, cell.unit, figure=cell)
        else:
            self._shown.add(at)
        if step.period != period and step.value is not None:
            cell.comment = f"For {step.period}, as the source lacks it for {period}."
        return cell

    def _explained(self, key: str) -> Cell:
        texts = {step.formula for step in self.worked.steps if step.key == key and step.formula}
        words = in_words(Formula(texts.pop())).removesuffix(" × 100") if len(texts) == 1 else ""
        return Cell(words, style="note")


def _comps(sheet: Sheet, companies: Sequence[_Company], medians: dict[str, float]) -> None:
    rows = [each.asked_for(each.periods[0]) for each in companies]
    sheet.heading("Company", "Period", "Ended", *(MEASURES[key].label for key in rows[0]))
    for company, row in zip(companies, rows, strict=True):
        sheet.add(company.worked.label, company.periods[0], company.end_of(company.periods[0]), *row.values())
    if medians:
        counted = [row for company, row in zip(companies, rows, strict=True) if company.worked.in_median]
        cells = [
            formula("MEDIAN({all})", medians[key], cell.unit, all=(cell, counted[-1][key]))
            if key in medians
            else Cell()
            for key, cell in counted[0].items()
        ]
        label = Cell("Median" if len(counted) == len(rows) else "Peer median")
        sheet.add(*map(total, [label, Cell(), Cell(), *cells]))


def _label(step: Step) -> str:
    if step.key in _LENGTHS:
        return _LENGTHS[step.key]
    label = MEASURES[step.key].label
    return f"{label}, average" if step.inputs and not step.formula else label


def _order(step: Step) -> int:
    return list(MEASURES).index(step.key) if step.key in MEASURES else len(MEASURES)


def _cell(step: Step, inputs: Sequence[Cell]) -> Cell:
    measure = MEASURES.get(step.key)
    unit = _UNITS.get(measure.unit, step.currency or "amount") if measure else ""
    if step.value is None:
        return Cell(NOT_MEANINGFUL if step.is_meaningless else "unknown", unit or "x", comment=step.reason)
    if not inputs:
        return Cell(step.value, unit, "fetched", comment=". ".join(filter(None, [step.origin, step.filing])))
    uses = {f"term{at}": cell for at, cell in enumerate(inputs)}
    text = _written(step, inputs) if step.formula else "AVERAGE({term0},{term1})"
    return formula(text, step.value, unit, **uses)


def _written(step: Step, inputs: Sequence[Cell]) -> str:
    """The measure's own formula. Like the tool, it gives no figure where that would have no meaning."""
    whole, measure = Formula(step.formula), MEASURES[step.key]

    def cell_of(term: Term) -> str:
        at = whole.terms.index(term)
        # The table counts in percent, and a spreadsheet in fractions.
        return f"({{term{at}}}*100)" if inputs[at].unit == "%" else f"{{term{at}}}"

    def written(part: Formula) -> str:
        text = part.written(cell_of).replace(" ", "")
        return re.sub(r"(?<=[-+(])\((\{\w+\})\*100\)/100(?!\d)", r"\1", text)

    text = written(whole.as_fraction() if measure.unit == "percent" else whole)
    # Nested, so that nothing is divided before its divisor has been tested.
    for part in reversed([*whole.must_be_positive(), *([whole] if measure.positive else [])]):
        text = f'IF({written(part)}>0,{text},"{NOT_MEANINGFUL}")'
    may_be_text = any(NOT_MEANINGFUL in cell.formula for cell in inputs)
    return f'IFERROR({text},"{NOT_MEANINGFUL}")' if may_be_text else text
