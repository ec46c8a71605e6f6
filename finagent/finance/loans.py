"""A fixed-rate loan, payment by payment. Interest is a twelfth of the rate on the balance, charged at month end."""

from collections.abc import Sequence
from dataclasses import dataclass

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.rates import annuity_factor, growth_factor


@dataclass(frozen=True)
class Instalment:
    month: int
    """Of the last payment that it covers, from 1."""
    paid: float
    interest: float
    principal: float
    balance: float


@dataclass(frozen=True)
class Loan:
    months: int
    """Until it is paid off, which extra payments bring forward."""
    monthly_payment: float
    """Without any extra payment."""
    total_paid: float
    total_interest: float
    schedule: tuple[Instalment, ...]


def loan_payment(
    principal: float,
    annual_rate_pct: float,
    years: float,
    extra_monthly: float = 0,
    lump_sum: float = 0,
    lump_sum_month: int = 1,
) -> Loan:
    """Extra payments shorten the loan, and leave the regular payment as it is."""
    checks.positive("amount borrowed", principal)
    checks.not_negative("annual rate", annual_rate_pct)
    checks.not_negative("extra monthly payment", extra_monthly)
    checks.not_negative("lump sum", lump_sum)
    rate, term = checks.rate("annual rate", annual_rate_pct) / 12, checks.whole_months(years)
    payment = principal / -annuity_factor(rate, -term)
    schedule: list[Instalment] = []
    owed = principal
    for month in range(1, term + 1):
        # From the formula each month: subtracting payment after payment lets rounding errors compound.
        balance = payment * -annuity_factor(rate, month - term) - extra_monthly * annuity_factor(rate, month)
        if month >= lump_sum_month:
            balance -= lump_sum * growth_factor(rate, month - lump_sum_month)
        balance = balance if balance > principal * 1e-12 else 0.0
        interest, repaid = owed * rate, owed - balance
        schedule.append(Instalment(month, interest + repaid, interest, repaid, balance))
        if not (owed := balance):
            break
    if lump_sum and lump_sum_month > len(schedule):
        raise InputError(f"The loan is paid off after {len(schedule)} payments, before the lump sum. Check its time.")
    whole = combined(schedule)
    return Loan(len(schedule), payment, whole.paid, whole.interest, tuple(schedule))


def combined(instalments: Sequence[Instalment]) -> Instalment:
    """Consecutive instalments as one."""
    interest, principal = sum(each.interest for each in instalments), sum(each.principal for each in instalments)
    return Instalment(instalments[-1].month, interest + principal, interest, principal, instalments[-1].balance)


def by_year(schedule: Sequence[Instalment]) -> list[Instalment]:
    return [combined(schedule[first : first + 12]) for first in range(0, len(schedule), 12)]
