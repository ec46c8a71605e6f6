"""A company's DCF as sheets: the valuation, and the company's own figures and cost of capital that feed it."""

from collections.abc import Mapping
from typing import Any

from finagent.finance.valuation import CREDIT_SPREAD_PCT
from finagent.tools.calculators.dcf_sheet import valuation_sheet
from finagent.tools.call import Call
from finagent.tools.sheets import Cell, Sheet, assumption, formula, total


def valuation_sheets(call: Call) -> list[Sheet]:
    data, base = call.data, call.data["base"]
    money, ticker = data["currency"] or "amount", data["listing"]["symbol"].partition(":")[0]
    inputs = Sheet(f"{ticker} DCF inputs")

    def fetched(label: str, value: float) -> Cell:
        return inputs.line(label, Cell(value, money, "fetched"))

    inputs.heading("Cash flow", " to ".join(filter(None, [base["period"], base["end"]])))
    reported = fetched("Reported free cash flow", base["reported_free_cash_flow"])
    interest = fetched("Interest added back", base["interest_after_tax"] / (1 - base["tax_rate_pct"] / 100))
    tax = inputs.line("Tax rate", assumption(base["tax_rate_pct"], "%"))
    flow = formula(
        "{flow}+{interest}*(1-{tax})", data["free_cash_flow"], money, flow=reported, interest=interest, tax=tax
    )
    inputs.line("Free cash flow before interest", total(flow))
    if base["stock_compensation"] is not None:
        fetched("Stock pay, which is not deducted", base["stock_compensation"])
    inputs.heading("Claims before the shares", None)
    debt, minority = (
        fetched("Debt less cash", base["net_debt"]),
        fetched("Minority interest", base["minority_interest"]),
    )
    claims = formula("{debt}+{minority}", data["net_debt"], money, debt=debt, minority=minority)
    worked_out = {"free_cash_flow": flow, "net_debt": inputs.line("Net debt with minority interest", total(claims))}
    if data["cost_of_capital"]:
        worked_out["discount_rate_pct"] = _cost_of_capital(inputs, data["cost_of_capital"], tax)
    # The same cell cannot stand on two sheets.
    repeated = {key: formula("{cell}", cell.value, cell.unit, cell=cell) for key, cell in worked_out.items()}
    return [valuation_sheet(f"{ticker} DCF", data, money, repeated), inputs]


def _cost_of_capital(sheet: Sheet, capital: Mapping[str, Any], tax: Cell) -> Cell:
    sheet.heading("Cost of capital", None)
    known = {
        "tax": tax,
        "risk_free": sheet.line("Risk-free rate", assumption(capital["risk_free_pct"], "%")),
        "beta": sheet.line("Beta", assumption(capital["beta"])),
        "premium": sheet.line("Equity premium", assumption(capital["equity_premium_pct"], "%")),
        "spread": sheet.line("Credit spread", assumption(CREDIT_SPREAD_PCT, "%")),
        "share": sheet.line("Debt's share of capital", assumption(capital["debt_share_pct"], "%")),
    }
    for label, key, text, unit in (
        ("Adjusted beta", "adjusted_beta", "(2*MAX({beta},0)+1)/3", ""),
        ("Cost of equity", "cost_of_equity_pct", "{risk_free}+{adjusted_beta}*{premium}", "%"),
        ("Cost of debt after tax", "cost_of_debt_pct", "({risk_free}+{spread})*(1-{tax})", "%"),
    ):
        known[key] = sheet.line(label, formula(text, capital[key], unit, **known))
    weighted = "ROUND({cost_of_equity_pct}*(1-{share})+{cost_of_debt_pct}*{share},3)"
    return sheet.line("WACC", total(formula(weighted, capital["wacc_pct"], "%", **known)))
