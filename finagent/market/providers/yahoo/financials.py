"""Financial statements, from the fundamentals time series."""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from finagent.fetching.fetcher import Provenance
from finagent.market.providers.yahoo.fields import Json, currency_code, number
from finagent.market.records import Frequency, Listing, Period, Statement, StatementName
from finagent.market.statements import LINES

# Yahoo's names for each of our lines, best first.
SOURCES = {
    "revenue": ("TotalRevenue", "OperatingRevenue"),
    "gross_profit": ("GrossProfit",),
    "operating_expense": ("OperatingExpense",),
    "operating_income": ("OperatingIncome",),
    "ebitda": ("EBITDA",),
    "net_income": ("NetIncome", "NetIncomeCommonStockholders"),
    "eps": ("DilutedEPS", "BasicEPS"),
    "cash": ("CashCashEquivalentsAndShortTermInvestments", "CashAndCashEquivalents"),
    "current_assets": ("CurrentAssets",),
    "total_assets": ("TotalAssets",),
    "current_liabilities": ("CurrentLiabilities",),
    "total_debt": ("TotalDebt",),
    "total_liabilities": ("TotalLiabilitiesNetMinorityInterest",),
    "total_equity": ("TotalEquityGrossMinorityInterest", "StockholdersEquity"),
    "shares_outstanding": ("OrdinarySharesNumber",),
    "operating_cash_flow": ("OperatingCashFlow",),
    "investing_cash_flow": ("InvestingCashFlow",),
    "financing_cash_flow": ("FinancingCashFlow",),
    "capital_expenditure": ("CapitalExpenditure",),
    "free_cash_flow": ("FreeCashFlow",),
    "net_change_in_cash": ("ChangesInCash",),
    "average_shares": ("DilutedAverageShares",),
}
SERIES = tuple(name for names in SOURCES.values() for name in names)
"""Few enough that one request brings all three statements."""


class Figure(NamedTuple):
    value: float
    currency: str | None


def parse_statement(
    series: dict[str, list[Json]], listing: Listing, name: StatementName, frequency: Frequency, provenance: Provenance
) -> Statement | None:
    lines = LINES[name]
    money = [key for key, line in lines.items() if line.unit == "money"]
    figures = _by_period(series)
    ends = sorted((end for end in figures if figures[end].keys() & money), reverse=True)
    if not ends:
        return None
    codes = Counter(figures[ends[0]][key].currency for key in money if key in figures[ends[0]])
    currency = next((code for code, _ in codes.most_common() if code), None)
    periods, left_out = [], False
    for end in ends:
        found = figures[end]
        values: dict[str, float | None] = dict.fromkeys(lines)
        for key in found.keys() & lines.keys():
            if lines[key].unit == "count" or found[key].currency in (currency, None) or _is_mislabelled(key, found):
                values[key] = found[key].value
            else:
                left_out = True
        revenue, profit = values.get("revenue"), values.get("net_income")
        if revenue and revenue > 0 and profit is not None:
            values["net_margin_pct"] = round(profit / revenue * 100, 4)
        if any(values[key] is not None for key in money):
            periods.append(Period(label=f"{end:%b %Y}", end=end, values=values))
    return Statement(
        **provenance,
        as_of=provenance["fetched_at"],
        notes=(f"Figures that Yahoo Finance gives in another currency than {currency} are left out.",) * left_out,
        listing=listing,
        statement=name,
        frequency=frequency,
        currency=currency,
        periods=tuple(periods),
    )


def _by_period(series: dict[str, list[Json]]) -> dict[date, dict[str, Figure]]:
    figures: dict[date, dict[str, Figure]] = defaultdict(dict)
    for key, names in SOURCES.items():
        for point in (point for name in names for point in series.get(name, [])):
            value = number(point.get("reportedValue") or point.get("restatedValue"))
            if value is not None:
                with suppress(ValueError):
                    end = date.fromisoformat(str(point.get("asOfDate")))
                    figures[end].setdefault(key, Figure(value, currency_code(point.get("currencyCode"))))
    return figures


def _is_mislabelled(key: str, found: dict[str, Figure]) -> bool:
    """Yahoo tags an ADR's EPS with the quote's currency, although it is in the statement's. Net income tells."""
    if key != "eps" or "net_income" not in found or "average_shares" not in found:
        return False
    return math.isclose(found["eps"].value * found["average_shares"].value, found["net_income"].value, rel_tol=0.1)
