"""What each figure in a report's tables rests on: its formula and inputs where the data has them, and its source."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from finagent.figures.figure import Figure
from finagent.render.view import Cells
from finagent.research.findings.company import segment_amount
from finagent.research.findings.rows import Rows
from finagent.research.findings.summary import sourced, worked
from finagent.tools import formats
from finagent.tools.call import Call
from finagent.tools.cards import Card, Table

_VOLATILITY = "the standard deviation of daily returns, annualised"
_DRAWDOWN = "the deepest fall from a peak"
_BETA = "the covariance of daily returns with the benchmark's / the variance of the benchmark's"
FORMULAS: Mapping[str, Mapping[str, str]] = {
    "get_segments": {"Share": "revenue / total revenue × 100", "Growth": "(revenue / the year before - 1) × 100"},
    "get_insider_trades": {"Average price": "value / shares"},
    "analyze_performance": {
        "Return": "(last value / first value - 1) × 100",
        "Annual": "the yearly rate that compounds to the return",
        "Volatility": _VOLATILITY,
        "Max drawdown": _DRAWDOWN,
        "Sharpe": "(the mean daily return, annualised - the risk-free rate) / volatility",
        "Beta": _BETA,
    },
    "get_portfolio": {
        "Value": "quantity × price, at today's exchange rate",
        "Day": "quantity × the change since the previous close",
        "Gain": "value - cost",
        "Gain %": "gain / cost × 100",
        "Weight": "value / the portfolio's value × 100",
    },
    "analyze_portfolio performance": {
        "Time-weighted": "the daily returns, linked",
        "Money-weighted": "the internal rate of return of the flows, over the whole period",
        "Gain": "end value - all that was paid in + all that was taken out",
        "Gain with income": "end value - all that was paid in + all that was taken out, with income",
        "Points of return": "its part of the time-weighted return",
    },
    "analyze_portfolio risk": {
        "Of the risk": "its part of the portfolio's variance",
        "Volatility": _VOLATILITY,
        "Drawdown": _DRAWDOWN,
        "Beta": _BETA,
    },
    "analyze_portfolio income": {
        "Expected": "today's shares × the last twelve months' dividends",
        "Yield": "expected / value × 100",
    },
}
"""By tool, with its view, and by column, for the tables whose cards do not give their own."""

_AMOUNT = re.compile(r"[-+]?\d[\d,.]*[%TBMx]?(?: \w+)?")
_CURRENCY = re.compile(r" \([A-Z]{3}\)$")


class _Known(NamedTuple):
    """What the data has on the cell under these two headings."""

    row: str
    column: str
    figure: Figure | None = None
    inputs: Sequence[Figure] = ()
    """Of the column's formula, if the data has no whole `figure`."""


def with_formulas(call: Call, card: Card) -> Card:
    """The formulas are a note too, for paper and Markdown."""
    formulas, columns = _formulas(call), card.table.columns if card.table else ()
    note = "; ".join(f"{name} = {formulas[name]}" for name in map(_name, columns) if name in formulas)
    return card.model_copy(update={"notes": [*card.notes, f"{note}."]}) if note else card


def cells_of(call: Call, card: Card) -> Cells:
    if (table := card.table) is None:
        return {}
    known = _by_headings(list(_READERS[call.tool](call, table))) if call.tool in _READERS else {}
    names = Counter(row[0] for row in table.rows)
    cells = {}
    for down, row in enumerate(table.rows):
        for across, (column, text) in enumerate(zip(table.columns, row, strict=False)):
            if across and _AMOUNT.fullmatch(text):
                # Under a heading that stands twice, a cell could get the other one's working.
                is_plain = names[row[0]] == 1 and table.columns.count(column) == 1
                found = known.get(frozenset([_name(row[0]), _name(column)])) if is_plain else None
                cells[down, across] = _figure(call, text, found or _Known(row[0], column))
    return cells


def _figure(call: Call, text: str, known: _Known) -> Figure:
    if known.figure:
        return known.figure
    if formula := _formulas(call).get(_name(known.column)):
        return worked(text, formula, *(known.inputs or [sourced("The data", known.row, call)]))
    return sourced(text, f"{known.column}, {known.row}", call)


def _formulas(call: Call) -> Mapping[str, str]:
    view = call.data.get("view", "") if isinstance(call.data, Mapping) else ""
    return FORMULAS.get(f"{call.tool} {view}".strip(), {})


def _name(heading: str) -> str:
    return _CURRENCY.sub("", heading)


def _by_headings(found: Sequence[_Known]) -> dict[frozenset[str], _Known]:
    """A table may be either way round."""
    keys = [frozenset([_name(each.row), each.column]) for each in found]
    times = Counter(keys)
    return {key: each for key, each in zip(keys, found, strict=True) if times[key] == 1}


def _metrics(call: Call, _: Table) -> Iterator[_Known]:
    for heading, label, figure in Rows(call).tabled():
        yield _Known(heading, label, figure)


def _segments(call: Call, table: Table) -> Iterator[_Known]:
    for row in (row for row in call.data["rows"] if row["breakdown"].title() == table.columns[0]):
        name = f"{row['name']} (subtotal)" if row["subtotal"] else row["name"]
        amounts = {
            column: segment_amount(call, value, what)
            for column, value, what in (
                ("Revenue", row["revenue"], f"Revenue of {row['name']}"),
                ("Year before", row["prior_revenue"], f"Revenue of {row['name']} the year before"),
                ("Operating income", row["operating_income"], f"Operating income of {row['name']}"),
            )
        }
        total = segment_amount(call, call.data["revenue"], "Total revenue")
        yield from (_Known(name, column, figure) for column, figure in amounts.items())
        yield _Known(name, "Share", inputs=[amounts["Revenue"], total])
        yield _Known(name, "Growth", inputs=[amounts["Revenue"], amounts["Year before"]])


def _holdings(call: Call, table: Table) -> Iterator[_Known]:
    currency, formulas = call.data["currency"], _formulas(call)
    total = sourced(formats.price(call.data["value"], currency), "The sum of the holdings' values", call)
    # The table lists the first of the holdings, in their order.
    for (name, *_), row in zip(table.rows, call.data["holdings"], strict=False):
        quantity = _own(formats.exact(row["quantity"]), f"The quantity of {row['symbol']}")
        price = sourced(formats.price(row["price"], row["price_currency"]), f"The price of {row['symbol']}", call)
        cost = _own(formats.price(row["cost"], currency), "The cost of the lots that are held")
        value = worked(formats.price(row["value"], currency), formulas["Value"], quantity, price)
        gain = worked(formats.price(row["unrealised_gain"], currency), formulas["Gain"], value, cost)
        figures = {"Quantity": quantity, "Value": value, "Gain": gain}
        yield from (_Known(name, column, figure) for column, figure in figures.items())
        yield _Known(name, "Gain %", inputs=[gain, cost])
        yield _Known(name, "Weight", inputs=[value, total])


def _own(text: str, what: str) -> Figure:
    return Figure(text=text, status="sourced", origin=f"{what}, from your records.")


_READERS: Mapping[str, Callable[[Call, Table], Iterator[_Known]]] = {
    "get_metrics": _metrics,
    "get_segments": _segments,
    "get_portfolio": _holdings,
}
