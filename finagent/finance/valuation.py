"""What surrounds a company's DCF: its cost of capital, how the value moves with the rates, and what a price implies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from finagent.finance.cashflows import Valuation, discounted_cash_flow

EQUITY_PREMIUM_PCT = 5.0
CREDIT_SPREAD_PCT = 1.5
DISCOUNT_STEPS = (-2, -1, 0, 1, 2)
TERMINAL_STEPS = (-1, -0.5, 0, 0.5, 1)
IMPLIED_GROWTH_PCT = (-50.0, 200.0)
"""The range that is searched."""


@dataclass(frozen=True)
class CostOfCapital:
    risk_free_pct: float
    beta: float
    adjusted_beta: float
    equity_premium_pct: float
    cost_of_equity_pct: float
    cost_of_debt_pct: float
    """After tax."""
    debt_share_pct: float
    wacc_pct: float


def cost_of_capital(risk_free_pct: float, beta: float, tax_rate_pct: float, debt_share_pct: float) -> CostOfCapital:
    # Blume's adjustment: a beta measured on the past tends to move a third of the way to 1.
    adjusted = (2 * max(beta, 0) + 1) / 3
    equity = risk_free_pct + adjusted * EQUITY_PREMIUM_PCT
    debt = (risk_free_pct + CREDIT_SPREAD_PCT) * (1 - tax_rate_pct / 100)
    wacc = (equity * (100 - debt_share_pct) + debt * debt_share_pct) / 100
    return CostOfCapital(
        risk_free_pct, beta, adjusted, EQUITY_PREMIUM_PCT, equity, debt, debt_share_pct, round(wacc, 1)
    )


@dataclass(frozen=True)
class Assumptions:
    free_cash_flow: float
    growth_rate_pct: float
    discount_rate_pct: float
    terminal_growth_pct: float
    years: int
    net_debt: float
    shares: float | None

    def value(self) -> Valuation:
        return discounted_cash_flow(**vars(self))


@dataclass(frozen=True)
class ProjectedYear:
    year: int
    free_cash_flow: float
    discount_factor: float
    present_value: float


@dataclass(frozen=True)
class Sensitivity:
    discount_rates_pct: Sequence[float]
    terminal_growth_pct: Sequence[float]
    equity_values: Sequence[Sequence[float | None]]
    """A row for each discount rate. None where it is not above the terminal growth."""


def projection(assumptions: Assumptions) -> list[ProjectedYear]:
    factors = ((1 + assumptions.discount_rate_pct / 100) ** -year for year in range(1, assumptions.years + 1))
    flows = zip(assumptions.value().forecast, factors, strict=True)
    return [ProjectedYear(year, flow, factor, flow * factor) for year, (flow, factor) in enumerate(flows, 1)]


def sensitivity(assumptions: Assumptions) -> Sensitivity:
    discounts = [round(assumptions.discount_rate_pct + step, 6) for step in DISCOUNT_STEPS]
    terminals = [round(assumptions.terminal_growth_pct + step, 6) for step in TERMINAL_STEPS]

    def equity(discount: float, terminal: float) -> float | None:
        if discount <= max(terminal, 0) or terminal <= -100:
            return None
        return replace(assumptions, discount_rate_pct=discount, terminal_growth_pct=terminal).value().equity_value

    return Sensitivity(discounts, terminals, [[equity(rate, growth) for growth in terminals] for rate in discounts])


def implied_growth_pct(assumptions: Assumptions, market_cap: float) -> float | None:
    """The growth over the forecast at which the equity is worth its price, with all else the same."""
    discount, terminal = assumptions.discount_rate_pct / 100, assumptions.terminal_growth_pct / 100

    def is_too_low(growth_pct: float) -> bool:
        # Worked out here, as the top of the range would pass the limit that a DCF sets on its result.
        step = (1 + growth_pct / 100) / (1 + discount)
        multiple = sum(step**year for year in range(1, assumptions.years + 1))
        multiple += step**assumptions.years * (1 + terminal) / (discount - terminal)
        return assumptions.free_cash_flow * multiple - assumptions.net_debt < market_cap

    low, high = IMPLIED_GROWTH_PCT
    if not is_too_low(low) or is_too_low(high):
        return None
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if is_too_low(middle) else (low, middle)
    return low
