"""What the economy's sources return. Rates are in percent, and money is in whole units."""

from datetime import date
from typing import Literal

from finagent.fetching.records import Record, Value

Indicator = Literal[
    "inflation",
    "core_inflation",
    "monthly_inflation",
    "unemployment",
    "jobs",
    "wage_growth",
    "gdp",
    "gdp_per_capita",
    "gdp_growth",
    "policy_rate",
    "sofr",
    "mortgage_rate",
    "bond_yield",
]
Frequency = Literal["daily", "weekly", "monthly", "quarterly", "annual"]

PUBLISHERS = {
    "bis": "Bank for International Settlements",
    "bls": "US Bureau of Labor Statistics",
    "fiscaldata": "US Treasury Fiscal Data",
    "freddiemac": "Freddie Mac",
    "nyfed": "Federal Reserve Bank of New York",
    "oecd": "OECD",
    "treasury": "US Treasury",
    "worldbank": "World Bank",
}
"""By the `source` of their records."""


class Observation(Value):
    period: str
    """`2026`, `2026-Q2`, `2026-07` or `2026-07-31`."""
    frequency: Frequency
    start: date
    end: date
    value: float
    also: dict[str, float] = {}
    """Rates published with it: `target_low`, `target_high`, `effective_rate` or `fifteen_year`."""

    @property
    def label(self) -> str:
        """The period as people name it: July 2026, not its first day."""
        if self.frequency == "monthly":
            return f"{self.start:%B %Y}"
        return " ".join(reversed(self.period.split("-"))) if self.frequency == "quarterly" else self.period


class Series(Record):
    indicator: str
    country: str
    measure: str
    publisher: str
    unit: str
    """`%`, `USD`, `jobs` or `index`."""
    observations: tuple[Observation, ...]
    """Oldest first, never empty. Of a policy rate, only the first day, each change and the last day."""
    old: bool = False
    """True when a later figure should have been published."""

    @property
    def latest(self) -> Observation:
        return self.observations[-1]


class PastSum(Record):
    """An amount of one time in the money of another."""

    country: str
    measure: str
    publisher: str
    currency: str | None
    amount: float
    value: float
    from_period: str
    to_period: str
    from_index: float
    to_index: float
    inflation_pct: float
    annual_inflation_pct: float | None
    """None for less than a year."""


class Curve(Record):
    """One day's par yields."""

    day: date
    real: bool
    yields_pct: dict[float, float]
    """By months to maturity, shortest first."""
    previous_pct: dict[float, float] = {}
    """The same for the trading day before, when that is in the same year."""
    old: bool = False


class Security(Record):
    """A Treasury's terms and its latest auction."""

    cusip: str
    kind: Literal["bill", "note", "bond", "TIPS", "floating rate note"]
    coupon_pct: float | None
    first_issued: date
    maturity: date
    auction_date: date | None = None
    auction_price: float | None = None
    auction_yield_pct: float | None = None
    auction_discount_rate_pct: float | None = None


class Estimate(Record):
    """A Treasury valued on a day's curve, for 100 of face value."""

    day: date
    yield_pct: float
    clean_price: float
    accrued_interest: float = 0
    modified_duration: float | None = None
