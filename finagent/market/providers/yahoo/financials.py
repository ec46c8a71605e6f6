"""Financial statements, from the fundamentals time series."""

import math
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from finagent.fetching.fetcher import Provenance
from finagent.finance.measures import STATEMENTS
from finagent.market.providers.yahoo.fields import Json, currency_code, number
from finagent.market.records import Frequency, Listing, Period, Statement, StatementName

# Yahoo's names for each of our lines, best first.
SOURCES = {
    "revenue": ("TotalRevenue", "OperatingRevenue"),
    "net_interest_income": ("NetInterestIncome",),
    "cost_of_revenue": ("CostOfRevenue",),
    "gross_profit": ("GrossProfit",),
    "research_and_development": ("ResearchAndDevelopment",),
    "selling_general_administrative": ("SellingGeneralAndAdministration",),
    "operating_expense": ("OperatingExpense",),
    "operating_income": ("OperatingIncome",),
    "ebitda": ("EBITDA",),
    "interest_expense": ("InterestExpense",),
    "pretax_income": ("PretaxIncome",),
    "income_tax": ("TaxProvision",),
    "net_income": ("NetIncome", "NetIncomeCommonStockholders"),
    "eps": ("DilutedEPS", "BasicEPS"),
    "basic_eps": ("BasicEPS",),
    "diluted_shares": ("DilutedAverageShares",),
    "cash_and_equivalents": ("CashAndCashEquivalents",),
    "cash": ("CashCashEquivalentsAndShortTermInvestments", "CashAndCashEquivalents"),
    "receivables": ("AccountsReceivable",),
    "inventory": ("Inventory",),
    "current_assets": ("CurrentAssets",),
    "property_plant_equipment": ("NetPPE",),
    "goodwill": ("Goodwill",),
    "intangible_assets": ("OtherIntangibleAssets",),
    "total_assets": ("TotalAssets",),
    "payables": ("AccountsPayable",),
    "deferred_revenue": ("CurrentDeferredRevenue",),
    "current_liabilities": ("CurrentLiabilities",),
    "long_term_debt": ("LongTermDebt",),
    "total_debt": ("TotalDebt",),
    "total_liabilities": ("TotalLiabilitiesNetMinorityInterest",),
    "retained_earnings": ("RetainedEarnings",),
    "shareholders_equity": ("StockholdersEquity",),
    "total_equity": ("TotalEquityGrossMinorityInterest", "StockholdersEquity"),
    "shares_outstanding": ("OrdinarySharesNumber",),
    "depreciation": ("DepreciationAndAmortization",),
    "stock_compensation": ("StockBasedCompensation",),
    "operating_cash_flow": ("OperatingCashFlow",),
    "investing_cash_flow": ("InvestingCashFlow",),
    "financing_cash_flow": ("FinancingCashFlow",),
    "capital_expenditure": ("CapitalExpenditure",),
    "free_cash_flow": ("FreeCashFlow",),
    "acquisitions": ("PurchaseOfBusiness",),
    "buybacks": ("RepurchaseOfCapitalStock",),
    "dividends_paid": ("CashDividendsPaid",),
    "net_change_in_cash": ("ChangesInCash",),
}
SERIES = tuple(dict.fromkeys(name for names in SOURCES.values() for name in names))
"""Few enough that one request brings all three statements."""
# A minor line can linger for years after the others. A period with none of these is no statement.
MAIN_LINES = {"revenue", "net_income", "total_assets", "total_equity", "operating_cash_flow", "free_cash_flow"}


class Figure(NamedTuple):
    value: float
    currency: str | None


def parse_statement(
    series: dict[str, list[Json]], listing: Listing, name: StatementName, frequency: Frequency, provenance: Provenance
) -> Statement | None:
    lines = STATEMENTS[name]
    money = [key for key, line in lines.items() if line.unit == "money"]
    figures = _by_period(series)
    ends = sorted((end for end in figures if figures[end].keys() & money & MAIN_LINES), reverse=True)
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
        if "gross_profit" in found or "operating_income" in found:
            # Yahoo gives every company one. Only a bank or an insurer has it without these lines.
            values.pop("net_interest_income", None)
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
    if key not in ("eps", "basic_eps") or "net_income" not in found or "diluted_shares" not in found:
        return False
    return math.isclose(found[key].value * found["diluted_shares"].value, found["net_income"].value, rel_tol=0.1)
