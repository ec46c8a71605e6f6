"""The return on a holding and its cost, from prices that the user gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from finagent.errors import InputError
from finagent.finance import checks

MIN_YEARS_TO_ANNUALISE = 0.08
"""A month. The pace of a few days, kept up for a year, is a meaningless figure."""


@dataclass(frozen=True)
class HoldingReturn:
    """Amounts are for one share when no amount was invested."""

    shares: float
    cost: float
    current_value: float
    dividends: float
    gain: float
    price_return_pct: float
    total_return_pct: float
    annual_return_pct: float | None


def investment_return(
    buy_price: float,
    current_price: float,
    amount_invested: float | None = None,
    years_held: float | None = None,
    dividends_per_share: float = 0,
) -> HoldingReturn:
    """`dividends_per_share` is the total over the whole holding, taken as cash."""
    checks.positive("buy price", buy_price)
    checks.positive("current price", current_price)
    checks.not_negative("dividend per share", dividends_per_share)
    cost = buy_price if amount_invested is None else amount_invested
    checks.positive("amount invested", cost)
    shares = cost / buy_price
    multiple = checks.result((current_price + dividends_per_share) / buy_price)
    annual = None
    if years_held is not None:
        checks.duration(years_held)
        if years_held >= MIN_YEARS_TO_ANNUALISE:
            annual = checks.result((multiple ** (1 / years_held) - 1) * 100)
    return HoldingReturn(
        shares=shares,
        cost=cost,
        current_value=checks.result(shares * current_price),
        dividends=shares * dividends_per_share,
        gain=shares * (current_price + dividends_per_share - buy_price),
        price_return_pct=(current_price - buy_price) / buy_price * 100,
        total_return_pct=(current_price + dividends_per_share - buy_price) / buy_price * 100,
        annual_return_pct=annual,
    )


@dataclass(frozen=True)
class Position:
    quantity: float
    cost: float
    average_cost: float


def average_cost(quantities: Sequence[float], prices: Sequence[float], fees: float = 0) -> Position:
    """Of purchases only: what a sale does to the cost depends on the tax rules."""
    if len(quantities) != len(prices):
        raise InputError(f"There are {len(quantities)} quantities but {len(prices)} prices. Give a price for each.")
    for quantity, price in zip(quantities, prices, strict=True):
        checks.positive("quantity bought", quantity)
        checks.not_negative("price", price)
    checks.not_negative("fees", fees)
    cost = checks.result(fees + sum(quantity * price for quantity, price in zip(quantities, prices, strict=True)))
    return Position(sum(quantities), cost, cost / sum(quantities))


def break_even_pct(cost: float, price: float) -> float:
    """The change that takes `price` back to `cost`."""
    checks.not_negative("buy price", cost)
    checks.positive("current price", price)
    return checks.result((cost / price - 1) * 100)
