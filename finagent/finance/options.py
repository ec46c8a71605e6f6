"""European options by Black-Scholes-Merton. Rates compound continuously, and a year has 365 days."""

import math
from dataclasses import dataclass
from typing import Literal

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.solving import bisect

OptionKind = Literal["call", "put"]

DAYS_IN_YEAR = 365
MIN_VOLATILITY_PCT = 0.01
MAX_VOLATILITY_PCT = 1000
MAX_RATE_PCT = 100


@dataclass(frozen=True)
class Option:
    kind: OptionKind
    spot: float
    strike: float
    days: float
    rate_pct: float
    dividend_yield_pct: float = 0

    def __post_init__(self) -> None:
        checks.positive("price of the underlying", self.spot)
        checks.positive("strike", self.strike)
        checks.positive("number of days to expiry", self.days)
        checks.duration(self.years)
        for name, pct in (("interest rate", self.rate_pct), ("dividend yield", self.dividend_yield_pct)):
            if not abs(pct) <= MAX_RATE_PCT:
                raise InputError(f"The {name} must be within {MAX_RATE_PCT}% of zero, but is {pct:g}%. Check it.")

    @property
    def years(self) -> float:
        return self.days / DAYS_IN_YEAR

    @property
    def sign(self) -> int:
        return 1 if self.kind == "call" else -1

    @property
    def spot_less_dividends(self) -> float:
        return self.spot * math.exp(-self.dividend_yield_pct / 100 * self.years)

    @property
    def discounted_strike(self) -> float:
        return self.strike * math.exp(-self.rate_pct / 100 * self.years)

    @property
    def intrinsic_value(self) -> float:
        return max(self.sign * (self.spot - self.strike), 0)

    @property
    def price_limits(self) -> tuple[float, float]:
        """A price outside these would be a profit without risk."""
        lowest = max(self.sign * (self.spot_less_dividends - self.discounted_strike), 0)
        return lowest, self.spot_less_dividends if self.kind == "call" else self.discounted_strike


@dataclass(frozen=True)
class OptionValue:
    """For one share, in the units that traders quote."""

    price: float
    volatility_pct: float
    delta: float
    gamma: float
    vega: float
    """For a point of volatility."""
    theta: float
    """For a calendar day."""
    rho: float
    """For a point of interest."""


def at_volatility(option: Option, volatility_pct: float) -> OptionValue:
    if not MIN_VOLATILITY_PCT <= volatility_pct <= MAX_VOLATILITY_PCT:
        raise InputError(
            f"The volatility must be from {MIN_VOLATILITY_PCT}% to {MAX_VOLATILITY_PCT:,}%, but is "
            f"{volatility_pct:g}%. Give it in percent a year."
        )
    spread = _spread(option, volatility_pct)
    d1, shares, cash = _replica(option, spread)
    density = option.spot_less_dividends * math.exp(-d1 * d1 / 2) / math.sqrt(2 * math.pi)
    carry = (option.dividend_yield_pct * shares - option.rate_pct * cash) / 100
    return OptionValue(
        price=checks.result(max(shares - cash, 0)),
        volatility_pct=volatility_pct,
        delta=shares / option.spot,
        gamma=density / (option.spot**2 * spread),
        vega=density * math.sqrt(option.years) / 100,
        theta=(carry - density * spread / (2 * option.years)) / DAYS_IN_YEAR,
        rho=cash * option.years / 100,
    )


def at_price(option: Option, price: float) -> OptionValue:
    """The option at the volatility that its price implies."""
    checks.positive("option's price", price)
    lowest, highest = option.price_limits
    if not lowest < price < highest:
        raise InputError(
            f"No volatility gives this {option.kind} a price of {price:g}: it must be above {lowest:,.4f} and below "
            f"{highest:,.4f}. Check the figures, and give the price for one share."
        )

    def priced(volatility_pct: float) -> float:
        _, shares, cash = _replica(option, _spread(option, volatility_pct))
        return shares - cash

    implied = bisect(priced, price, MIN_VOLATILITY_PCT, MAX_VOLATILITY_PCT)
    if implied is None:
        raise InputError(
            f"A price of {price:g} implies a volatility outside {MIN_VOLATILITY_PCT}% to {MAX_VOLATILITY_PCT:,}%. "
            "Check the price and the days to expiry."
        )
    return at_volatility(option, implied)


def _spread(option: Option, volatility_pct: float) -> float:
    """The standard deviation of the log price at expiry."""
    return volatility_pct / 100 * math.sqrt(option.years)


def _replica(option: Option, spread: float) -> tuple[float, float, float]:
    """d1, and the value of the shares held and of the cash borrowed that together copy the option."""
    d1 = math.log(option.spot_less_dividends / option.discounted_strike) / spread + spread / 2
    shares = option.sign * option.spot_less_dividends * _normal(option.sign * d1)
    cash = option.sign * option.discounted_strike * _normal(option.sign * (d1 - spread))
    return d1, shares, cash


def _normal(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2
