"""Discounting: the rate of return and present value of cash flows, and the value of a business."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

import pyxirr

from finagent.errors import InputError
from finagent.finance import checks

MAX_FLOWS = 1000
MAX_FORECAST_YEARS = 50
# Logs of 1 + rate, from about -99.99% to 2,000,000%, and closest together near zero, where most rates are.
_SCAN = [math.sinh(step / 100) for step in range(-300, 301)]


@dataclass(frozen=True)
class Appraisal:
    rates_pct: tuple[float, ...]
    """Every rate found at which the flows are worth zero, lowest first: a year's when dated, else a period's."""
    sign_changes: int
    npv: float | None
    paid_in: float
    received: float


@dataclass(frozen=True)
class Valuation:
    forecast: tuple[float, ...]
    forecast_present_value: float
    terminal_value: float
    terminal_present_value: float
    terminal_share_pct: float
    enterprise_value: float
    equity_value: float
    value_per_share: float | None
    """None without a share count, or when debt exceeds the enterprise value."""


def appraise(
    flows: Sequence[float], dates: Sequence[date] | None = None, discount_rate_pct: float | None = None
) -> Appraisal:
    """IRR and NPV. The first flow is not discounted; dated flows count actual days over 365."""
    if not 2 <= len(flows) <= MAX_FLOWS:
        raise InputError(f"Give from 2 to {MAX_FLOWS:,} cash flows, not {len(flows):,}, with money paid in negative.")
    for flow in flows:
        checks.signed("cash flow", flow)
    days, amounts = _by_day(flows, dates) if dates else (None, list(flows))
    changes = _sign_changes(amounts)
    npv = None
    if discount_rate_pct is not None:
        npv = checks.result(_present_value(checks.rate("discount rate", discount_rate_pct), amounts, days))
    elif not changes:
        raise InputError(
            "An IRR needs money both paid in (negative) and received (positive). "
            "Make the investment negative, or give a discount rate for the present value alone."
        )
    return Appraisal(
        rates_pct=_rates_pct(amounts, days, changes),
        sign_changes=changes,
        npv=npv,
        paid_in=-sum(flow for flow in flows if flow < 0),
        received=sum(flow for flow in flows if flow > 0),
    )


def money_weighted_pct(flows: Sequence[float], dates: Sequence[date]) -> float | None:
    """The yearly rate of purchases followed by one final value."""
    days, amounts = _by_day(flows, dates)
    return next(iter(_rates_pct(amounts, days, _sign_changes(amounts))), None)


def one_rate_pct(flows: Sequence[float], dates: Sequence[date]) -> float | None:
    """The yearly rate that the solver finds first. For thousands of flows, a search for others takes seconds."""
    days, amounts = _by_day(flows, dates)
    return next(iter(_rates_pct(amounts, days, min(_sign_changes(amounts), 1))), None)


def discounted_cash_flow(
    free_cash_flow: float,
    growth_rate_pct: float,
    discount_rate_pct: float,
    terminal_growth_pct: float,
    years: int,
    net_debt: float = 0,
    shares: float | None = None,
) -> Valuation:
    """`free_cash_flow` is last year's. Flows fall at year end, and the terminal value is Gordon's."""
    checks.positive("free cash flow", free_cash_flow)
    checks.signed("net debt", net_debt)
    if shares is not None:
        checks.positive("number of shares", shares)
    growth = checks.rate("growth rate", growth_rate_pct)
    discount = checks.rate("discount rate", discount_rate_pct)
    terminal_growth = checks.rate("terminal growth rate", terminal_growth_pct)
    checks.positive("discount rate", discount_rate_pct)
    if not 1 <= years <= MAX_FORECAST_YEARS:
        raise InputError(f"The forecast must be from 1 to {MAX_FORECAST_YEARS} years long, not {years:,}.")
    if discount <= terminal_growth:
        raise InputError(
            f"The discount rate ({discount_rate_pct:g}%) must be above the terminal growth rate "
            f"({terminal_growth_pct:g}%), or the value is infinite. Raise the one or lower the other."
        )
    forecast = tuple(free_cash_flow * (1 + growth) ** year for year in range(1, years + 1))
    explicit = _present_value(discount, [0, *forecast], None)
    terminal = forecast[-1] * (1 + terminal_growth) / (discount - terminal_growth)
    terminal_now = terminal / (1 + discount) ** years
    enterprise = checks.result(explicit + terminal_now)
    equity = enterprise - net_debt
    return Valuation(
        forecast=forecast,
        forecast_present_value=explicit,
        terminal_value=terminal,
        terminal_present_value=terminal_now,
        terminal_share_pct=terminal_now / enterprise * 100,
        enterprise_value=enterprise,
        equity_value=equity,
        value_per_share=equity / shares if shares and equity > 0 else None,
    )


def _by_day(flows: Sequence[float], dates: Sequence[date]) -> tuple[list[date], list[float]]:
    if len(dates) != len(flows):
        raise InputError(f"There are {len(flows)} cash flows but {len(dates)} dates. Give one date for each flow.")
    totals: dict[date, float] = {}
    for day, flow in sorted(zip(dates, flows, strict=True)):
        totals[day] = totals.get(day, 0) + flow
    if not 0 < (max(dates) - min(dates)).days <= checks.MAX_YEARS * 365.25:
        raise InputError(f"The dates must span from one day to {checks.MAX_YEARS} years. Check them.")
    return list(totals), list(totals.values())


def _sign_changes(amounts: Sequence[float]) -> int:
    return sum(before != after for before, after in pairwise(amount > 0 for amount in amounts if amount))


def _present_value(rate: float, amounts: Sequence[float], days: Sequence[date] | None) -> float:
    if days:
        # pyxirr.xnpv refuses flows that are all of one sign, though their value is well defined.
        try:
            years = ((day - days[0]).days / 365 for day in days)
            return float(sum(amount * (1 + rate) ** -year for amount, year in zip(amounts, years, strict=True)))
        except OverflowError:
            return math.inf
    value = pyxirr.npv(rate, amounts)
    return math.inf if value is None else value


def _rates_pct(amounts: Sequence[float], days: Sequence[date] | None, sign_changes: int) -> tuple[float, ...]:
    if not sign_changes:
        return ()
    # The solver's tolerance is absolute, so it is given flows of about one.
    largest = max(map(abs, amounts))
    amounts = [amount / largest for amount in amounts]
    rate = pyxirr.xirr(days, amounts, silent=True) if days else pyxirr.irr(amounts, silent=True)
    solved = []
    if rate is not None and -1 < rate < checks.MAX_AMOUNT:
        size = _present_value(rate, [abs(amount) for amount in amounts], days)
        solved = [rate * 100] if abs(_present_value(rate, amounts, days)) < 1e-8 * size < math.inf else []
    if solved and sign_changes == 1:
        return tuple(solved)
    # pyxirr gives one rate however many there are, whatever its first guess.
    scanned = _scan(amounts, [(day - days[0]).days / 365 for day in days] if days else range(len(amounts)))
    missed = [pct for pct in solved if not any(math.isclose(pct, other, abs_tol=0.01) for other in scanned)]
    return tuple(sorted(scanned + missed))


def _scan(amounts: Sequence[float], times: Sequence[float]) -> list[float]:
    """Each rate, in percent, at which the present value changes sign."""
    flows = [(amount, time) for amount, time in zip(amounts, times, strict=True) if amount]

    def is_positive(log_rate: float) -> bool:
        # Valued at the end that keeps every factor at or below one: the sign is the same, and nothing overflows.
        origin = flows[0 if log_rate > 0 else -1][1]
        return sum(amount * math.exp(log_rate * (origin - time)) for amount, time in flows) > 0

    rates = []
    for (low, low_sign), (high, high_sign) in pairwise((point, is_positive(point)) for point in _SCAN):
        if low_sign != high_sign:
            for _ in range(50):
                middle = (low + high) / 2
                low, high = (middle, high) if is_positive(middle) == low_sign else (low, middle)
            rates.append(math.expm1(low) * 100)
    return rates
