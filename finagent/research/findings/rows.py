"""The rows of `get_metrics` as figures."""

from collections.abc import Iterator
from statistics import median
from typing import Any

from pydantic import TypeAdapter

from finagent.figures.figure import Figure
from finagent.finance.measures import MEASURES, Formula, in_words
from finagent.finance.measures.formula import Term
from finagent.finance.measures.table import term_in_words
from finagent.research.findings.summary import named, sourced, worked
from finagent.tools import formats
from finagent.tools.call import Call
from finagent.tools.company.reporting import shown
from finagent.tools.company.steps import CompanySteps, Step

Row = dict[str, Any]
_COMPANIES = TypeAdapter(list[CompanySteps])


class Rows:
    """Its subject is the first company that was asked for. If that one was left out, nothing is known of it."""

    def __init__(self, call: Call) -> None:
        self._call = call
        rows: list[Row] = call.data["rows"]
        is_left_out = call.arguments["tickers"][0] in call.data["left_out"]
        self._own = [row for row in rows if row["symbol"] == rows[0]["symbol"] and not is_left_out]
        self._others = [row for row in rows if row["symbol"] != rows[0]["symbol"] and row["value"] is not None]
        self._companies = _COMPANIES.validate_python(call.working or [])
        # The working lists the figures in the order of the rows.
        steps = [(company, company.steps[at]) for company in self._companies for _, at in company.asked]
        self._steps = dict(zip(map(_identity, rows), steps, strict=bool(steps)))

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(row["metric"] for row in self._own))

    def known(self, key: str) -> list[Row]:
        """Newest first."""
        return [row for row in self._own if row["metric"] == key and row["value"] is not None]

    def latest(self, key: str) -> Row | None:
        """An older period never stands in for the latest."""
        row = next((row for row in self._own if row["metric"] == key), None)
        return row if row and row["value"] is not None else None

    def of_peers(self, key: str) -> list[Row]:
        return [row for row in self._others if row["metric"] == key]

    def figure(self, row: Row, *, unsigned: bool = False) -> Figure:
        """`unsigned` is for a sentence that gives the direction in words."""
        text = written(abs(row["value"]) if unsigned else row["value"], row["unit"])
        if found := self._steps.get(_identity(row)):
            return self._worked(*found).model_copy(update={"text": text})
        return sourced(text, f"{MEASURES[row['metric']].label} of {_ticker(row)}, {period(row)}", self._call)

    def median(self, among: list[Row]) -> Figure:
        text = written(median(row["value"] for row in among), among[0]["unit"])
        name = period if among[0]["symbol"] == among[-1]["symbol"] else _ticker
        # The working of each would fill pages, and the section's table has them all.
        values = ", ".join(f"{written(row['value'], row['unit'])} ({name(row)})" for row in among)
        source = sourced(f"{MEASURES[among[0]['metric']].label} of each", "as in the table", self._call)
        return worked(text, f"the median of {values}", source)

    def tabled(self) -> Iterator[tuple[str, str, Figure]]:
        """Each figure with its two headings in the card's table: the period or the company, and the measure."""
        for company in self._companies:
            for name, at in company.asked:
                if (step := company.steps[at]).value is not None:
                    heading = name if len(self._companies) == 1 else company.ticker
                    yield heading, MEASURES[step.key].label, self._worked(company, step)
        left_out = {company.ticker for company in self._companies if not company.in_median}
        for key in self._call.data["medians"]:
            rows = (row for row in self._call.data["rows"] if row["metric"] == key and row["value"] is not None)
            among = [row for row in rows if self._steps and self._steps[_identity(row)][0].ticker not in left_out]
            if among:
                yield "Peer median" if left_out else "Median", MEASURES[key].label, self.median(among)

    def _worked(self, company: CompanySteps, step: Step, term: Term | None = None) -> Figure:
        """Down to the lines of the filings. `term` is what it stands for in another's formula."""
        text, whose = _in_full(step), f"{company.ticker}, {_when(step)}"
        inputs = [company.steps[at] for at in step.inputs]
        if not inputs:
            what = [f"{term_in_words(term or Term(step.key))} ({whose})", step.filing, step.origin]
            where = ", ".join(filter(None, what))
            if step.filing:
                # The call's source would name the provider of its prices too.
                return Figure(text=text, status="sourced", origin=f"{where}. {step.link}")
            return sourced(text, where, self._call)
        formula = Formula(step.formula)
        terms = formula.terms or [Term(each.key) for each in inputs]
        parts = (self._worked(company, each, its) for each, its in zip(inputs, terms, strict=True))
        how = in_words(formula) if step.formula else "the mean of the opening and the closing figure"
        return worked(text, f"{how} ({f'{term_in_words(term)}; ' if term else ''}{whose})", *parts)


def written(value: float, unit: str | None) -> str:
    if unit == "%":
        return formats.percent(value)
    if unit == "x":
        return f"{formats.number(value)}x"
    if unit and unit.endswith("/share"):
        return formats.price(value, unit.removesuffix("/share"))
    return formats.compact(value, unit) if abs(value) >= 1e4 else formats.price(value, unit)


def period(row: Row) -> str:
    if row["period"] == "TTM":
        return f"the twelve months to {row['end']}"
    # A quarter whose number is unknown is named by its last month, and must not be read as that month.
    return named(row["period"]) if "FY" in row["period"] else f"the {named(row['period'])} quarter"


def label(row: Row) -> str:
    """As it stands inside a sentence."""
    return term_in_words(Term(row["metric"]))


def _identity(row: Row) -> tuple[str, ...]:
    return row["symbol"], row["metric"], row["period"], row["end"]


def _ticker(row: Row) -> str:
    return str(row["symbol"]).partition(":")[0]


def _when(step: Step) -> str:
    if step.period != "TTM":
        return step.period
    kind = MEASURES[step.key].kind if step.key in MEASURES else None
    return {"market": "now", "balance": f"at {step.end}"}.get(kind or "", f"the twelve months to {step.end}")


def _in_full(step: Step) -> str:
    """In millions, as filings print them."""
    if step.key not in MEASURES or step.value is None:
        return f"{step.value:g}"
    measure = MEASURES[step.key]
    is_large = measure.unit in ("money", "count") and abs(step.value) >= 1e9
    text = f"{formats.number(step.value / 1e6, 0)}M" if is_large else shown(step.value, measure)
    return f"{text} {formats.unit(step.currency)}" if step.currency else text
