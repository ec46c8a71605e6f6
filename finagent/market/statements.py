"""The statement lines that every provider maps its own labels to."""

from typing import Literal, NamedTuple

from finagent.market.records import StatementName


class Line(NamedTuple):
    label: str
    unit: Literal["money", "per share", "percent", "count"] = "money"


LINES: dict[StatementName, dict[str, Line]] = {
    "income_statement": {
        "revenue": Line("Revenue"),
        "gross_profit": Line("Gross profit"),
        "operating_expense": Line("Operating expense"),
        "operating_income": Line("Operating income"),
        "ebitda": Line("EBITDA"),
        "net_income": Line("Net income"),
        "net_margin_pct": Line("Net margin", "percent"),
        "eps": Line("EPS", "per share"),
    },
    "balance_sheet": {
        "cash": Line("Cash and short-term investments"),
        "current_assets": Line("Current assets"),
        "total_assets": Line("Total assets"),
        "current_liabilities": Line("Current liabilities"),
        "total_debt": Line("Total debt"),
        "total_liabilities": Line("Total liabilities"),
        "total_equity": Line("Total equity"),
        "shares_outstanding": Line("Shares outstanding", "count"),
    },
    "cash_flow": {
        "operating_cash_flow": Line("Cash from operations"),
        "investing_cash_flow": Line("Cash from investing"),
        "financing_cash_flow": Line("Cash from financing"),
        "capital_expenditure": Line("Capital expenditure"),
        "free_cash_flow": Line("Free cash flow"),
        "net_change_in_cash": Line("Net change in cash"),
    },
}
