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
# Flows that change sign several times can have several rates, and a solver finds the one nearest its start.
_GUESSES = (0.1, -0.99, -0.9, -0.7, -0.5, -0.25, -0.1, 0.0, 0.05, 0.15, 0.2, 0.3, 0.5, 0.75, 1.0, 2.0, 4.0, 10.0, 100.0)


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
    signs = [amount > 0 for amount in amounts if amount]
    changes = sum(before != after for before, after in pairwise(signs))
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
    return next(iter(_rates_pct(amounts, days, 1)), None)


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


def _rates_pct(amounts: Sequence[float], days: Sequence[date] | None, most: int) -> tuple[float, ...]:
    # The solver's tolerance is absolute, so it is given flows of about one.
    largest = max(map(abs, amounts)) or 1
    amounts = [amount / largest for amount in amounts]
    sizes = [abs(amount) for amount in amounts]
    found: list[float] = []
    for guess in _GUESSES:
        if len(found) == most:
            break
        if days:
            rate = pyxirr.xirr(days, amounts, guess=guess, silent=True)
        else:
            rate = pyxirr.irr(amounts, guess=guess, silent=True)
        if rate is None or not -1 < rate < checks.MAX_AMOUNT:
            continue
        is_root = abs(_present_value(rate, amounts, days)) < 1e-6 * _present_value(rate, sizes, days) < math.inf
        if is_root and not any(math.isclose(rate, other, rel_tol=1e-4, abs_tol=1e-4) for other in found):
            found.append(rate)
    return tuple(sorted(rate * 100 for rate in found))
