"""A DCF as a sheet of live formulas, with its grid. It has a row for every year that a forecast may have."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from finagent.finance import valuation
from finagent.finance.cashflows import MAX_FORECAST_YEARS
from finagent.tools.call import Call
from finagent.tools.sheets import Cell, Sheet, Span, assumption, formula, total

_NO_VALUE = "n/m"
# Rounded, or rates that are equal could differ in their last binary digit and give an enormous value.
_IS_FINITE = "ROUND({rate}-MAX({terminal},0),10)>0"
_TERMINAL_VALUE = "INDEX({flows},{years})*(1+{terminal})/({rate}-{terminal})"

Cells = dict[str, Cell]


def dcf_sheet(call: Call) -> list[Sheet]:
    return [valuation_sheet("DCF", call.data, "amount", {})]


def valuation_sheet(name: str, data: Mapping[str, Any], money: str, worked_out: Mapping[str, Cell]) -> Sheet:
    """`worked_out` has cells for the assumptions that follow from others, by their keys in `data`."""
    sheet = Sheet(name)
    given = valuation.Assumptions(**{each.name: data[each.name] for each in fields(valuation.Assumptions)})
    cells = _assumptions(sheet, data, money, worked_out)
    forecast = _forecast(given, cells, money)
    flows = (forecast[0][1], forecast[-1][1])
    _value(sheet, data, money, cells, flows, (forecast[0][3], forecast[-1][3]))
    _grid(sheet, given, money, cells, flows)
    sheet.heading("Year", "Free cash flow", "Discount factor", "Present value")
    sheet.rows += forecast
    return sheet


def _assumptions(sheet: Sheet, data: Mapping[str, Any], money: str, worked_out: Mapping[str, Cell]) -> Cells:
    def line(label: str, key: str, unit: str, limits: tuple[float, float] | None = None) -> Cell:
        if key in worked_out:
            return sheet.line(label, worked_out[key], "From the inputs sheet. Type over it to use your own.")
        note = "Assumed by finagent" if key in data["assumed"] else ""
        return sheet.line(label, assumption(data[key], unit, limits), note)

    sheet.heading("Assumptions", None)
    cells = {
        "flow": line("Last year's free cash flow", "free_cash_flow", money),
        "growth": line("Growth rate", "growth_rate_pct", "%"),
        "years": line("Years of growth", "years", "integer", (1, MAX_FORECAST_YEARS)),
        "terminal": line("Terminal growth", "terminal_growth_pct", "%"),
        "rate": line("Discount rate", "discount_rate_pct", "%"),
        "debt": line("Net debt", "net_debt", money),
        "shares": line("Shares", "shares", "count"),
    }
    if data.get("price"):
        cells["price"] = line("Share price", "price", money)
    return cells


def _forecast(given: valuation.Assumptions, cells: Cells, money: str) -> list[list[Cell]]:
    projected = {each.year: vars(each) for each in valuation.projection(given)}
    rows = []
    for number in range(1, MAX_FORECAST_YEARS + 1):
        known = projected.get(number, {})
        year = formula(f'IF({number}<={{years}},{number},"")', known.get("year"), "integer", **cells)
        grown = 'IF({year}="","",{flow}*(1+{growth})^{year})'
        flow = formula(grown, known.get("free_cash_flow"), money, year=year, **cells)
        factor = formula(
            'IF({year}="","",1/(1+{rate})^{year})', known.get("discount_factor"), "factor", year=year, **cells
        )
        now = formula('IF({flow}="","",{flow}*{factor})', known.get("present_value"), money, flow=flow, factor=factor)
        rows.append([year, flow, factor, now])
    return rows


def _value(sheet: Sheet, data: Mapping[str, Any], money: str, cells: Cells, flows: Span, present: Span) -> None:
    known: dict[str, Cell | Span] = {**cells, "flows": flows, "present": present}

    def line(label: str, key: str, text: str, unit: str = money) -> Cell:
        known[key] = cell = formula(text, _NO_VALUE if data[key] is None else data[key], unit, **known)
        return sheet.line(label, total(cell) if key in ("equity_value", "value_per_share") else cell)

    sheet.heading("Value", None)
    line(
        "Present value of the forecast",
        "forecast_present_value",
        f"IF({{years}}<={MAX_FORECAST_YEARS},SUM({{present}}),NA())",
    )
    line("Terminal value", "terminal_value", f"IF({_IS_FINITE},{_TERMINAL_VALUE},NA())")
    line("Present value of the terminal value", "terminal_present_value", "{terminal_value}/(1+{rate})^{years}")
    line("Enterprise value", "enterprise_value", "{forecast_present_value}+{terminal_present_value}")
    line("Of which terminal value", "terminal_share_pct", "{terminal_present_value}/{enterprise_value}", "%")
    line("Equity value", "equity_value", "{enterprise_value}-{debt}")
    line("Value per share", "value_per_share", 'IF(AND({shares}>0,{equity_value}>0),{equity_value}/{shares},"n/m")')
    if "price" in cells:
        line("Against the price", "upside_pct", 'IF({equity_value}>0,{value_per_share}/{price}-1,"n/m")', "%")
    if data.get("implied_growth_pct") is not None:
        fixed = "At finagent's assumptions. It is not a formula: use Goal Seek after a change."
        sheet.line("Growth that the price implies", Cell(data["implied_growth_pct"], "%"), fixed)
    sheet.note("Flows fall at year end. There is no value unless the discount rate is above the terminal growth.")


def _grid(sheet: Sheet, given: valuation.Assumptions, money: str, cells: Cells, flows: Span) -> None:
    def stepped(name: str, step: float, value: float) -> Cell:
        return Cell(value, "%", "heading", f"{{{name}}}{step / 100:+g}" if step else f"{{{name}}}", cells)

    grid = valuation.sensitivity(given)
    equity = f"NPV({{rate}},{{flows}})+{_TERMINAL_VALUE}/(1+{{rate}})^{{years}}-{{debt}}"
    text = f'IF({_IS_FINITE},{f"MAX({equity},0)/{{shares}}" if given.shares else equity},"n/m")'
    terminals = [
        stepped("terminal", *each) for each in zip(valuation.TERMINAL_STEPS, grid.terminal_growth_pct, strict=True)
    ]
    sheet.add()
    what = "Value per share" if given.shares else "Equity value"
    sheet.add(Cell(f"{what}, by discount rate (down) and terminal growth (across)", style="heading"), *terminals)
    for step, discount, values in zip(
        valuation.DISCOUNT_STEPS, grid.discount_rates_pct, grid.equity_values, strict=True
    ):
        row = [stepped("rate", step, discount)]
        for terminal, value in zip(terminals, values, strict=True):
            shown = _NO_VALUE if value is None else max(value, 0) / given.shares if given.shares else value
            row.append(formula(text, shown, money, flows=flows, **cells | {"rate": row[0], "terminal": terminal}))
        sheet.add(*row)
