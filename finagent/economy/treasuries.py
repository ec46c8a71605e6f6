"""The yield curve of a day, and a Treasury valued on it."""

import re
from datetime import date
from itertools import pairwise

from finagent.economy.periods import midnight
from finagent.economy.publishers import Publishers
from finagent.economy.records import PUBLISHERS, Curve, Estimate, Security
from finagent.errors import InputError, NoData
from finagent.fetching.outages import reading_reply
from finagent.fetching.records import Record
from finagent.finance import bonds
from finagent.market.spans import today

FIRST_NOMINAL_YEAR = 1990
FIRST_REAL_YEAR = 2003
# Longer than any weekend with its holidays.
LONGEST_CLOSURE_DAYS = 6
ONLY_TREASURIES = (
    "Corporate, municipal and foreign bonds have no free prices, so finagent looks up US Treasuries only, by CUSIP. "
    "With a price or a yield from your broker, calculate_bond works out the rest."
)


def find_curve(publishers: Publishers, day: date | None, real: bool) -> Curve:
    """The curve of `day`, or of the last trading day before it."""
    asked, first_year = day or today(), FIRST_REAL_YEAR if real else FIRST_NOMINAL_YEAR
    name = "real yields" if real else "yields"
    if asked > today():
        raise InputError(f"{asked} is in the future, so it has no yields. Give a date up to {today()}.")
    if asked.year < first_year:
        raise NoData(f"The Treasury's daily {name} begin in {first_year}. Give a later date.")
    years = [asked.year]
    if asked.month == 1 and asked.day <= LONGEST_CLOSURE_DAYS and asked.year > first_year:
        years.append(asked.year - 1)
    for year in years:
        try:
            reply = publishers.yields(year, real)
        except NoData:
            continue
        if days := sorted(each for each in reply.data if each <= asked):
            old = (asked - days[-1]).days > LONGEST_CLOSURE_DAYS
            caveats = [f"These {name} are old: the latest that the Treasury gave are for {days[-1]}."] if old else []
            if day and days[-1] != day and not old:
                caveats = [f"No yields were published for {day}, so these are of the trading day before."]
            return Curve(
                day=days[-1],
                real=real,
                yields_pct=reply.data[days[-1]],
                previous_pct=reply.data[days[-2]] if len(days) > 1 else {},
                old=old,
                as_of=midnight(days[-1]),
                notes=(*caveats, *reply.notes),
                **reply.provenance,
            )
    raise NoData(f"The Treasury has no {name} for {asked}. Try another date.")


def find_security(publishers: Publishers, text: str) -> Security:
    cusip = _treasury_cusip(text)
    reply = publishers.security(cusip)
    if not reply.data:
        raise NoData(f"The Treasury lists no auction of {cusip}. Check the CUSIP: stripped coupons are not auctioned.")
    with reading_reply(PUBLISHERS["fiscaldata"]):
        return Security(cusip=cusip, **reply.data, as_of=reply.fetched_at, notes=reply.notes, **reply.provenance)


def _check_can_be_valued(security: Security) -> None:
    if security.maturity <= today():
        raise NoData(f"It matured on {security.maturity}.")
    if security.kind == "floating rate note":
        raise NoData("Its coupon floats, so the curve cannot value it.")
    if security.kind != "bill" and security.coupon_pct is None:
        raise NoData("Its coupon is not set until it is auctioned.")


def estimate(publishers: Publishers, security: Security) -> Estimate:
    """At the curve's yield for the time left, read on a straight line between the maturities on either side."""
    _check_can_be_valued(security)
    curve = find_curve(publishers, None, real=security.kind == "TIPS")
    day = max(curve.day, security.first_issued)
    months = (security.maturity - day).days / 365.25 * 12
    if curve.real and months < min(curve.yields_pct) - 1:
        raise NoData("The curve of real yields does not reach a maturity this short.")
    yield_pct = _yield_at(curve, months)
    known = curve.model_dump(include=set(Record.model_fields)) | {"day": day, "yield_pct": yield_pct}
    if security.kind == "bill":
        return Estimate(**known, clean_price=bonds.bill_at_yield(day, security.maturity, yield_pct).price)
    value = bonds.at_yield(bonds.bond_of_dates(security.coupon_pct or 0, day, security.maturity), yield_pct)
    return Estimate(
        **known,
        clean_price=value.clean_price,
        accrued_interest=value.accrued_interest,
        modified_duration=value.modified_duration,
    )


def _yield_at(curve: Curve, months: float) -> float:
    points = list(curve.yields_pct.items())
    for (shorter, low), (longer, high) in pairwise(points):
        if shorter <= months <= longer:
            return low + (high - low) * (months - shorter) / (longer - shorter)
    return points[0 if months < points[0][0] else -1][1]


def _treasury_cusip(text: str) -> str:
    # A US ISIN holds the CUSIP between its country and its own check digit.
    match = re.fullmatch(r"(?:US)?(912[0-9A-Z]{5}[0-9])[0-9]?", text.strip().upper())
    if not match:
        raise NoData(
            f"{text[:40]!r} is not a Treasury's CUSIP, which is 912 and six more characters. {ONLY_TREASURIES}"
        )
    cusip = match[1]
    values = (int(character, 36) * (1 + place % 2) for place, character in enumerate(cusip[:8]))
    if -sum(value // 10 + value % 10 for value in values) % 10 != int(cusip[8]):
        raise InputError(f"{cusip} is not a valid CUSIP: its last digit does not fit the others. Check for a typo.")
    return cusip
