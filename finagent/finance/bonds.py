"""Fixed-coupon bonds and Treasury bills. Prices are per 100 of face value unless one is given."""

import math
from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, pairwise
from typing import Literal

from dateutil.relativedelta import relativedelta

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.solving import bisect

DayCount = Literal["actual/actual", "30/360", "30e/360", "actual/360", "actual/365"]

PAR = 100
FREQUENCIES = (1, 2, 4, 12)
MIN_YIELD_PCT = -50
MAX_BILL_DAYS = 366
_DAYS_IN_YEAR = {"actual/360": 360, "actual/365": 365}


@dataclass(frozen=True)
class Bond:
    """The payments that a buyer has still to receive."""

    coupon_pct: float
    frequency: int
    payments: tuple[tuple[float, float], ...]
    """(years from settlement, amount), the last with the face value."""
    accrued_interest: float
    next_coupon: date | None = None

    @property
    def years(self) -> float:
        return self.payments[-1][0]


@dataclass(frozen=True)
class BondValue:
    face_value: float
    yield_pct: float
    clean_price: float
    accrued_interest: float
    dirty_price: float
    current_yield_pct: float
    macaulay_duration: float
    modified_duration: float
    convexity: float
    dv01: float
    """What the price loses when the yield rises by a basis point."""


@dataclass(frozen=True)
class RateMove:
    change_bp: float
    yield_pct: float
    clean_price: float
    change_pct: float
    """Of the dirty price, which is what a holder owns."""


@dataclass(frozen=True)
class Bill:
    days: int
    price: float
    discount_rate_pct: float
    investment_rate_pct: float
    """The yield that compares with a note's, also called bond-equivalent."""


def bond_of_years(coupon_pct: float, years: float, frequency: int = 2) -> Bond:
    """Years that are not a whole number of periods leave the first period partly gone."""
    _check_terms(coupon_pct, frequency)
    checks.duration(years)
    # Rounding keeps 0.0833333 years from counting as slightly more than a month.
    periods = round(years * frequency, 5)
    checks.positive("time to maturity", periods)
    count = math.ceil(periods)
    return _bond(coupon_pct, frequency, [1 / frequency] * count, (count - periods) / frequency)


def bond_of_dates(
    coupon_pct: float, settlement: date, maturity: date, frequency: int = 2, day_count: DayCount = "actual/actual"
) -> Bond:
    """Coupons fall at even steps back from maturity, and at month ends if maturity is one."""
    _check_terms(coupon_pct, frequency)
    _check_dates(settlement, maturity)
    days = _coupon_days(settlement, maturity, frequency)
    last, following = days[:2]
    lengths = [1 / frequency] * (len(days) - 1)
    if day_count == "actual/actual":
        gone = (settlement - last).days / (following - last).days / frequency
    elif day_count in _DAYS_IN_YEAR:
        lengths = [(end - start).days / _DAYS_IN_YEAR[day_count] for start, end in pairwise(days)]
        gone = (settlement - last).days / _DAYS_IN_YEAR[day_count]
    else:
        gone = min(_days_360(last, settlement, european=day_count == "30e/360") / 360, lengths[0])
    bond = _bond(coupon_pct, frequency, lengths, gone, following)
    if bond.years <= 0:
        raise InputError(f"By the {day_count} count no time is left before maturity. Use actual/actual.")
    return bond


def at_yield(bond: Bond, yield_pct: float, face_value: float = PAR) -> BondValue:
    rate = checks.rate("yield", yield_pct)
    if yield_pct < MIN_YIELD_PCT:
        raise InputError(f"The yield must be at least {MIN_YIELD_PCT}%, but is {yield_pct:g}%. Give it in percent.")
    values = _present_values(bond, rate)
    dirty = checks.result(sum(value for _, value in values))
    clean = dirty - bond.accrued_interest
    if clean < checks.MIN_AMOUNT:
        raise InputError(f"At a yield of {yield_pct:g}% the bond is worth nothing. Check the yield.")
    growth = 1 + rate / bond.frequency
    macaulay = sum(years * value for years, value in values) / dirty
    curvature = sum(years * (years + 1 / bond.frequency) * value for years, value in values)
    scale = face_value / PAR
    return BondValue(
        face_value=face_value,
        yield_pct=yield_pct,
        clean_price=clean * scale,
        accrued_interest=bond.accrued_interest * scale,
        dirty_price=dirty * scale,
        current_yield_pct=bond.coupon_pct / clean * PAR,
        macaulay_duration=macaulay,
        modified_duration=macaulay / growth,
        convexity=curvature / dirty / growth**2,
        dv01=macaulay / growth * dirty * scale / 10_000,
    )


def at_price(bond: Bond, clean_price: float, face_value: float = PAR) -> BondValue:
    checks.positive("price", clean_price)
    rate = bisect(
        lambda rate: sum(value for _, value in _present_values(bond, rate)),
        clean_price / face_value * PAR + bond.accrued_interest,
        MIN_YIELD_PCT / 100,
        checks.MAX_RATE_PCT / 100,
    )
    if rate is None:
        raise InputError(
            f"No yield from {MIN_YIELD_PCT}% to {checks.MAX_RATE_PCT:,}% gives a price of {clean_price:g} "
            f"for a face value of {face_value:g}. Check both."
        )
    return at_yield(bond, rate * 100, face_value)


def rate_move(bond: Bond, value: BondValue, change_bp: float) -> RateMove:
    """The bond priced again in full at the new yield, rather than estimated from its duration."""
    moved = at_yield(bond, value.yield_pct + change_bp / 100, value.face_value)
    return RateMove(change_bp, moved.yield_pct, moved.clean_price, (moved.dirty_price / value.dirty_price - 1) * 100)


def bill_at_discount(settlement: date, maturity: date, discount_rate_pct: float) -> Bill:
    discount = checks.rate("discount rate", discount_rate_pct)
    price = PAR * (1 - discount * _bill_days(settlement, maturity) / 360)
    if price <= 0:
        raise InputError(f"At a discount rate of {discount_rate_pct:g}% the bill is worth nothing. Check the rate.")
    return bill_at_price(settlement, maturity, price)


def bill_at_yield(settlement: date, maturity: date, investment_rate_pct: float) -> Bill:
    rate = checks.rate("yield", investment_rate_pct)
    years = _bill_days(settlement, maturity) / _year_from(settlement)
    growth = 1 + rate * years if years <= 0.5 else (1 + rate / 2) * (1 + rate * (years - 0.5))
    return bill_at_price(settlement, maturity, PAR / growth)


def bill_at_price(settlement: date, maturity: date, price: float) -> Bill:
    """By the US Treasury's formulas (31 CFR 356, appendix B): simple interest, compounded once after half a year."""
    checks.positive("price", price)
    days = _bill_days(settlement, maturity)
    years, gain = days / _year_from(settlement), PAR / price - 1
    rate = gain / years
    if years > 0.5:
        # The root of (1 + rate / 2)(1 + rate (years - 1/2)) = 1 + gain, in the form that is stable near half a year.
        rate = 2 * gain / (years + math.sqrt(years**2 + (2 * years - 1) * gain))
    return Bill(days, price, (PAR - price) * 360 / days, rate * 100)


def _bond(coupon_pct: float, frequency: int, lengths: list[float], gone: float, following: date | None = None) -> Bond:
    """`lengths` are the coupon periods left, and `gone` is the part of the first that has passed, all in years."""
    amounts = [coupon_pct * length for length in lengths]
    amounts[-1] += PAR
    times = (end - gone for end in accumulate(lengths))
    payments = tuple(zip(times, amounts, strict=True))
    return Bond(coupon_pct, frequency, payments, coupon_pct * gone, following if coupon_pct else None)


def _present_values(bond: Bond, rate: float) -> list[tuple[float, float]]:
    force = bond.frequency * math.log1p(rate / bond.frequency)
    return [(years, amount * math.exp(-force * years)) for years, amount in bond.payments]


def _coupon_days(settlement: date, maturity: date, frequency: int) -> list[date]:
    """From the last coupon on or before settlement to maturity."""
    day_of_month = 31 if _is_month_end(maturity) else maturity.day
    days = [maturity]
    while days[-1] > settlement:
        days.append(maturity + relativedelta(months=-len(days) * 12 // frequency, day=day_of_month))
    return days[::-1]


def _days_360(start: date, end: date, *, european: bool) -> int:
    first, last = min(start.day, 30), end.day
    if not european and start.month == 2 and _is_month_end(start):
        first = 30
        if end == start:
            last = 30
    if european or first == 30:
        last = min(last, 30)
    return (end.year - start.year) * 360 + (end.month - start.month) * 30 + last - first


def _is_month_end(day: date) -> bool:
    return day.day == monthrange(day.year, day.month)[1]


def _year_from(day: date) -> int:
    return (day + relativedelta(years=1) - day).days


def _bill_days(settlement: date, maturity: date) -> int:
    _check_dates(settlement, maturity)
    days = (maturity - settlement).days
    if days > MAX_BILL_DAYS:
        raise InputError(
            f"A bill runs a year at most, not {days:,} days. Give a price or a yield, not a discount rate."
        )
    return days


def _check_terms(coupon_pct: float, frequency: int) -> None:
    checks.not_negative("coupon", coupon_pct)
    if coupon_pct > PAR:
        raise InputError(f"The coupon is {coupon_pct:g}% a year. Give it in percent of the face value, not in money.")
    if frequency not in FREQUENCIES:
        raise InputError(f"A bond pays 1, 2, 4 or 12 coupons a year, not {frequency}. Check the frequency.")


def _check_dates(settlement: date, maturity: date) -> None:
    if maturity <= settlement:
        raise InputError(f"Maturity ({maturity}) must come after settlement ({settlement}). Check the dates.")
    if settlement.year < 1800 or maturity.year > 2400:
        raise InputError("Settlement and maturity must fall from 1800 to 2400. Check the dates.")
    checks.duration((maturity - settlement).days / 365.25)
