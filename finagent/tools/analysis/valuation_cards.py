"""The cards of `value_company`: the value with all that it rests on, and how it moves with the rates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from finagent.filings.company_books import CompanyBooks
from finagent.finance import valuation
from finagent.finance.measures.working import Working
from finagent.finance.valuation import Assumptions, CostOfCapital
from finagent.tools import formats
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.company.reporting import NOT_MEANINGFUL

# Stock pay is no cash outflow, yet it dilutes. From this share of the cash flow on, that changes the picture.
HEAVY_STOCK_PAY = 0.2


class Price(NamedTuple):
    value: float
    market_cap: float


@dataclass(frozen=True)
class Base:
    """The company's own figures that the DCF starts from."""

    period: str
    end: date | None
    reported_free_cash_flow: float
    interest_after_tax: float
    tax_rate_pct: float
    stock_compensation: float | None
    net_debt: float
    minority_interest: float
    workings: Sequence[Working]

    @property
    def cash_flow(self) -> float:
        return self.reported_free_cash_flow + self.interest_after_tax


def valuation_cards(
    company: CompanyBooks,
    base: Base,
    assumptions: Assumptions,
    why: Mapping[str, str],
    capital: CostOfCapital | None,
    price: Price | None,
    implied_growth_pct: float | None,
    notes: Sequence[str],
) -> list[Card]:
    """`why` explains each assumption that the user did not give."""
    currency, value = company.books.currency, assumptions.value()

    def money(amount: float | None) -> str:
        return formats.compact(amount, currency) if amount else formats.UNKNOWN

    def stated(name: str, text: str = "") -> str:
        text = text or f"{formats.exact(getattr(assumptions, name))}%"
        return f"{text} ({why[name]})" if name in why else text

    headline = f"equity value {money(value.equity_value)}"
    if value.value_per_share:
        headline = f"{formats.price(value.value_per_share, currency)} a share"
    if value.value_per_share and price:
        gap = (value.value_per_share / price.value - 1) * 100
        side = "above" if gap >= 0 else "below"
        headline += f", {formats.percent(abs(gap))} {side} the price of {formats.price(price.value, currency)}"
    facts = {
        f"Free cash flow, {base.period}" + (f" to {base.end}" if base.end else ""): money(base.reported_free_cash_flow),
        "Interest after tax, added back": money(base.interest_after_tax),
        "Growth": stated("growth_rate_pct"),
        "Forecast": stated("years", counted(assumptions.years, "year")),
        "Terminal growth": stated("terminal_growth_pct"),
        "Discount rate": stated("discount_rate_pct"),
        "Enterprise value": money(value.enterprise_value),
        "Of which terminal value": formats.percent(value.terminal_share_pct),
        "Net debt": formats.compact(base.net_debt, currency),
        "Minority interest": money(base.minority_interest),
        "Equity value": money(value.equity_value),
        "Shares": formats.compact(assumptions.shares),
        "Growth that the price implies": formats.percent(implied_growth_pct),
    }
    own = [_capital_note(capital)] if capital else []
    if value.equity_value <= 0:
        own.append("Net debt exceeds the value of the business, which leaves nothing for the shares.")
    if (base.stock_compensation or 0) > base.cash_flow * HEAVY_STOCK_PAY:
        own.append(f"Stock compensation of {money(base.stock_compensation)} is not deducted from the cash flow.")
    caveat = "A model's result, not a forecast of the price. It grows one year's cash flow, which may not be typical."
    main = Card(title=f"{company.listing.label} DCF", headline=headline, facts=facts, notes=own)
    return [main, _sensitivity_card(assumptions, currency, [caveat, *notes])]


def _capital_note(capital: CostOfCapital) -> str:
    percent = formats.percent
    return (
        f"WACC: equity costs {percent(capital.cost_of_equity_pct)} (risk-free {percent(capital.risk_free_pct)} + "
        f"adjusted beta {formats.number(capital.adjusted_beta)} × an assumed premium of "
        f"{percent(capital.equity_premium_pct)}). Debt costs an assumed {percent(capital.cost_of_debt_pct)} after "
        f"tax, and is {percent(capital.debt_share_pct)} of capital."
    )


def _sensitivity_card(assumptions: Assumptions, currency: str | None, notes: Sequence[str]) -> Card:
    grid, shares = valuation.sensitivity(assumptions), assumptions.shares

    def cell(equity: float | None) -> str:
        if equity is None or equity <= 0:
            return NOT_MEANINGFUL
        return formats.price(equity / shares) if shares else formats.compact(equity)

    rows = [
        [f"{formats.exact(rate)}%", *map(cell, values)]
        for rate, values in zip(grid.discount_rates_pct, grid.equity_values, strict=True)
    ]
    columns = ["Discount rate", *(f"{formats.exact(growth)}%" for growth in grid.terminal_growth_pct)]
    what = ("Value a share" if shares else "Equity value") + (f" in {currency}" if currency else "")
    return Card(
        title=f"{what}, by discount rate and terminal growth", table=Table(columns=columns, rows=rows), notes=notes
    )
