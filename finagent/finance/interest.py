"""Growth and savings goals. Interest compounds monthly at a twelfth of the rate; payments fall at month end."""

from dataclasses import dataclass

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.rates import annuity_factor, growth_factor


@dataclass(frozen=True)
class Growth:
    months: int
    final_value: float
    total_contributed: float
    """The principal and every monthly contribution."""
    interest_earned: float
    effective_annual_rate_pct: float
    real_value: float | None
    """The final value in today's money, when inflation is given."""
    balances: tuple[tuple[int, float], ...]
    """(month, balance) at each year end and at the last month."""


@dataclass(frozen=True)
class SavingsPlan:
    months: int
    monthly_contribution: float
    total_contributed: float
    interest_earned: float
    final_value: float


def compound_growth(
    principal: float,
    annual_rate_pct: float,
    years: float,
    monthly_contribution: float = 0,
    inflation_pct: float | None = None,
) -> Growth:
    checks.not_negative("starting amount", principal)
    checks.not_negative("monthly contribution", monthly_contribution)
    rate, months = _monthly(annual_rate_pct), checks.whole_months(years)
    if not principal and not monthly_contribution:
        raise InputError("There is nothing to grow. Give a starting amount, a monthly contribution or both.")
    final = checks.result(_balance(principal, monthly_contribution, rate, months))
    real = None
    if inflation_pct is not None:
        inflation = checks.rate("inflation rate", inflation_pct)
        real = checks.result(final * growth_factor(inflation, -months / 12))
    paid = principal + monthly_contribution * months
    return Growth(
        months=months,
        final_value=final,
        total_contributed=paid,
        interest_earned=final - paid,
        effective_annual_rate_pct=(growth_factor(rate, 12) - 1) * 100,
        real_value=real,
        balances=tuple(
            (month, _balance(principal, monthly_contribution, rate, month))
            for month in (*range(12, months, 12), months)
        ),
    )


def monthly_needed(target: float, annual_rate_pct: float, years: float, current_savings: float = 0) -> SavingsPlan:
    """The monthly amount that reaches `target` in time: zero when the savings get there by themselves."""
    checks.positive("target", target)
    checks.not_negative("amount already saved", current_savings)
    rate, months = _monthly(annual_rate_pct), checks.whole_months(years)
    checks.result(annuity_factor(rate, months))
    shortfall = target - current_savings * growth_factor(rate, months)
    return _plan(current_savings, max(shortfall, 0) / annuity_factor(rate, months), rate, months)


def time_needed(
    target: float, annual_rate_pct: float, monthly_contribution: float, current_savings: float = 0
) -> SavingsPlan:
    """The first month end at which the balance has reached `target`."""
    checks.positive("target", target)
    checks.not_negative("amount already saved", current_savings)
    checks.not_negative("monthly contribution", monthly_contribution)
    rate = _monthly(annual_rate_pct)
    for months in range(checks.MAX_YEARS * 12 + 1):
        # The allowance keeps a float's last digit from costing a month.
        if _balance(current_savings, monthly_contribution, rate, months) >= target * (1 - 1e-12):
            return _plan(current_savings, monthly_contribution, rate, months)
    raise InputError(
        f"At this rate the target is not reached within {checks.MAX_YEARS} years. "
        "Give a larger monthly contribution, or a number of years to find the monthly amount needed."
    )


def _plan(savings: float, monthly: float, rate: float, months: int) -> SavingsPlan:
    final, paid = checks.result(_balance(savings, monthly, rate, months)), savings + monthly * months
    return SavingsPlan(months, monthly, paid, final - paid, final)


def _monthly(annual_rate_pct: float) -> float:
    return checks.rate("annual rate", annual_rate_pct) / 12


def _balance(principal: float, monthly: float, rate: float, months: int) -> float:
    return principal * growth_factor(rate, months) + monthly * annuity_factor(rate, months)
