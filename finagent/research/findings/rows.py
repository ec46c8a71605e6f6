"""The rows of `get_metrics` as figures."""

from typing import Any

from finagent.figures.figure import Figure
from finagent.finance.measures import MEASURES, Formula, in_words
from finagent.finance.measures.formula import Term
from finagent.finance.measures.table import term_in_words
from finagent.research.findings.summary import named, sourced, worked
from finagent.tools import formats
from finagent.tools.call import Call
from finagent.tools.company.reporting import shown

Row = dict[str, Any]


class Rows:
    """Its subject is the first company that was asked for. If that one was left out, nothing is known of it."""

    def __init__(self, call: Call) -> None:
        self._call = call
        rows: list[Row] = call.data["rows"]
        is_left_out = call.arguments["tickers"][0] in call.data["left_out"]
        self._own = [row for row in rows if row["symbol"] == rows[0]["symbol"] and not is_left_out]
        self._others = [row for row in rows if row["symbol"] != rows[0]["symbol"] and row["value"] is not None]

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

    def source(self, what: str) -> Figure:
        return sourced(what, self._call.spelt, self._call)

    def figure(self, row: Row, *, unsigned: bool = False) -> Figure:
        """`unsigned` is for a sentence that gives the direction in words."""
        text = written(abs(row["value"]) if unsigned else row["value"], row["unit"])
        whose = f"{row['symbol'].partition(':')[0]}, {period(row)}"
        filing = f", {row['form']} filed {row['filed']}" if row.get("form") and row.get("filed") else ""
        label, link = MEASURES[row["metric"]].label, row.get("link", "")
        if not row.get("inputs"):
            details = "".join(f", {row[name]}" for name in ("tag", "derived") if isinstance(row.get(name), str))
            return sourced(text, f"{label} of {whose}{filing}{details}", self._call, link)
        formula, inputs = Formula(row["formula"]), []
        for term in formula.terms:
            value = row["inputs"].get(f"{term.at}({term.key})" if term.at else term.key)
            if value is not None:
                inputs.append(sourced(_input(term, value), f"{term_in_words(term)}, for {whose}", self._call, link))
        return worked(text, f"{in_words(formula)} ({whose})", *inputs)


def written(value: float, unit: str | None) -> str:
    if unit == "%":
        return formats.percent(value)
    if unit == "x":
        return f"{formats.number(value)}x"
    if unit and unit.endswith("/share"):
        return formats.price(value, unit.removesuffix("/share"))
    return formats.compact(value, unit) if abs(value) >= 1e4 else formats.price(value, unit)


def period(row: Row) -> str:
    return f"the twelve months to {row['end']}" if row["period"] == "TTM" else named(row["period"])


def label(row: Row) -> str:
    """As it stands inside a sentence."""
    return term_in_words(Term(row["metric"]))


def _input(term: Term, value: float) -> str:
    if abs(value) >= 1e9:
        return f"{formats.number(value / 1e6, 0)}M"
    return shown(value, MEASURES[term.key]) if term.key in MEASURES else f"{value:g}"
