"""The time value of money: one equation between a sum now, level payments, a sum later, a rate and a time."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.rates import Compounding, annuity_factor, growth_factor, rate_per_period
from finagent.finance.solving import bisect

Unknown = Literal["present_value", "future_value", "payment", "annual_rate_pct", "years"]

LOWEST_RATE_PCT = -99.99
# Four months given as 0.333 years are still four payments.
_NEARLY_WHOLE = 0.05


@dataclass(frozen=True)
class TimeValue:
    """An account that starts at `present_value`, earns the rate, takes the payments and ends at `future_value`."""

    present_value: float
    future_value: float
    payment: float
    """Positive when it is paid in. Negative when it is taken out, as a loan's is taken off the debt."""
    annual_rate_pct: float
    years: float
    compounding: Compounding | int
    """A number is times a year."""
    payments_per_year: int = 1
    payments_at_start: bool = False

    @property
    def payments(self) -> float:
        return self.years * self.payments_per_year

    @property
    def interest(self) -> float:
        return self.future_value - self.present_value - self.payment * self.payments

    def lump_factor(self) -> float:
        """What 1 at the start has become at the end."""
        if self.compounding == "simple":
            return 1 + self.annual_rate_pct / 100 * self.years
        return growth_factor(self._period_rate(), self.payments)

    def payment_factor(self) -> float:
        """What payments of 1 have become at the end."""
        count = self.payments
        if self.compounding == "simple":
            periods_earning = count * (count + 1 if self.payments_at_start else count - 1) / 2
            return count + self.annual_rate_pct / 100 / self.payments_per_year * periods_earning
        rate = self._period_rate()
        return annuity_factor(rate, count) * (1 + rate if self.payments_at_start else 1)

    def balance(self) -> float:
        return self.present_value * self.lump_factor() + self.payment * self.payment_factor()

    def _period_rate(self) -> float:
        return rate_per_period(self.annual_rate_pct / 100, self.compounding, self.payments_per_year)


def solve(given: TimeValue, unknown: Unknown) -> TimeValue:
    """`given` with the value of `unknown` that balances it. Its own value there is ignored."""
    if unknown != "annual_rate_pct":
        checks.rate("annual rate", given.annual_rate_pct)
    if unknown != "years":
        checks.duration(given.years)
        if given.payment or unknown == "payment":
            given = replace(given, years=whole_payments(given.years, given.payments_per_year) / given.payments_per_year)
        if unknown != "annual_rate_pct" and not checks.result(given.lump_factor()) > checks.MIN_AMOUNT:
            raise InputError("At this negative rate nothing is left before the end. Check the rate and the years.")
    found: dict[str, float] = {unknown: checks.result(_SOLVERS[unknown](given))}
    solved = replace(given, **found)  # type: ignore[arg-type]
    if solved.compounding == "simple" and solved.payment < 0:
        raise InputError(
            "Simple interest has no one meaning when payments reduce the balance. "
            "For a loan repaid in instalments, compound it as often as it is paid."
        )
    return solved


def whole_payments(years: float, per_year: int) -> int:
    count = round(years * per_year)
    if count < 1 or abs(years * per_year - count) > _NEARLY_WHOLE:
        raise InputError(
            f"{years:g} years at {per_year} a year is {years * per_year:g} payments. "
            "Give a time that holds a whole number of them."
        )
    return count


def _future_value(given: TimeValue) -> float:
    balance = given.balance()
    # Payments rounded to the cent leave a loan a little short of zero, or a little past it.
    if balance < -0.005 * given.payment_factor():
        raise InputError("The payments use up the money before the end. Leave out years to find how long it lasts.")
    return max(balance, 0)


def _present_value(given: TimeValue) -> float:
    value = (given.future_value - given.payment * given.payment_factor()) / given.lump_factor()
    if value < 0:
        raise InputError("The payments alone come to more than the future value, so nothing is needed at the start.")
    return value


def _payment(given: TimeValue) -> float:
    return (given.future_value - given.present_value * given.lump_factor()) / given.payment_factor()


def _rate(given: TimeValue) -> float:
    # The cash flows change sign once, so at most one rate fits.
    found = bisect(
        lambda pct: replace(given, annual_rate_pct=pct).balance(),
        given.future_value,
        LOWEST_RATE_PCT,
        checks.MAX_RATE_PCT,
    )
    if found is None:
        raise InputError(f"No rate from -100% to {checks.MAX_RATE_PCT:,}% a year fits these amounts. Check them.")
    return found


def _years(given: TimeValue) -> float:
    if math.isclose(given.present_value, given.future_value):
        raise InputError("The present and future values are the same, so no time is needed. Check them.")
    found = bisect(lambda years: replace(given, years=years).balance(), given.future_value, 0, checks.MAX_YEARS)
    if found is None:
        hint = "The payment may not cover the interest." if given.payment < 0 else "Check the rate and the amounts."
        raise InputError(f"The balance does not get to {given.future_value:,.2f} in {checks.MAX_YEARS} years. {hint}")
    return found


_SOLVERS = {
    "future_value": _future_value,
    "present_value": _present_value,
    "payment": _payment,
    "annual_rate_pct": _rate,
    "years": _years,
}
