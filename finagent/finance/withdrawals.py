"""Living off a pot. Each withdrawal falls at the end of its period, and rises with inflation once a year."""

from dataclasses import dataclass

from finagent.finance import checks
from finagent.finance.rates import growth_factor
from finagent.finance.time_value import whole_payments


@dataclass(frozen=True)
class Terms:
    annual_rate_pct: float
    """Compounded as often as money is withdrawn."""
    inflation_pct: float
    per_year: int

    def __post_init__(self) -> None:
        checks.rate("annual rate", self.annual_rate_pct)
        checks.rate("inflation rate", self.inflation_pct)

    @property
    def period_rate(self) -> float:
        return self.annual_rate_pct / 100 / self.per_year

    def rise(self, earlier: int) -> float:
        """The withdrawal that follows `earlier` others, as a multiple of the first."""
        return growth_factor(self.inflation_pct / 100, earlier // self.per_year)


@dataclass(frozen=True)
class Drawn:
    withdrawals: int
    """Those that were paid in full."""
    total_withdrawn: float
    last_withdrawal: float
    left: float
    balances: tuple[float, ...]
    """At each year end."""


def pot_per_unit(terms: Terms, years: float) -> float:
    """The pot that a first withdrawal of 1 uses up in `years`."""
    checks.duration(years)
    pot = 0.0
    for earlier in reversed(range(whole_payments(years, terms.per_year))):
        pot = (pot + terms.rise(earlier)) / (1 + terms.period_rate)
    return checks.result(pot)


def draw(pot: float, withdrawal: float, terms: Terms, years: float = checks.MAX_YEARS) -> Drawn:
    """Withdraw until the pot cannot pay in full, or for `years`."""
    checks.positive("pot", pot)
    checks.positive("withdrawal", withdrawal)
    checks.duration(years)
    paid: list[float] = []
    balances = []
    for earlier in range(whole_payments(years, terms.per_year)):
        grown, due = pot * (1 + terms.period_rate), withdrawal * terms.rise(earlier)
        # The allowance keeps a float's last digits from costing a withdrawal.
        if grown < due * (1 - 1e-7):
            break
        pot = max(grown - due, 0)
        paid.append(due)
        if len(paid) % terms.per_year == 0:
            balances.append(pot)
    return Drawn(len(paid), sum(paid), paid[-1] if paid else 0, pot, tuple(balances))
