"""A made-up economy for demos and tests. It needs no network, is never cached and never stands in for real data."""

import math
import zlib
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any

from finagent.economy import periods
from finagent.economy.publishers import Publishers
from finagent.economy.records import Observation
from finagent.economy.table import Query, Row
from finagent.fetching.fetcher import Provenance, Reply
from finagent.market.spans import today

FIRST_YEAR = 1950
# The level around which each indicator swings, and how far.
_SWINGS = {
    "inflation": (2.8, 1.4),
    "core_inflation": (2.6, 0.8),
    "monthly_inflation": (0.22, 0.15),
    "unemployment": (4.8, 1.1),
    "jobs": (140_000, 110_000),
    "wage_growth": (3.6, 0.7),
    "gdp_growth": (1.8, 1.2),
    "policy_rate": (3.25, 1.5),
    "sofr": (3.3, 1.5),
    "mortgage_rate": (6.0, 1.0),
    "bond_yield": (3.8, 0.9),
}
# The level in 2025 of what grows steadily, and its yearly growth.
_TRENDS = {"price_index": (300, 0.028), "gdp": (4e12, 0.045), "gdp_per_capita": (50_000, 0.035)}
_NOMINAL_MONTHS = (1, 2, 3, 6, 12, 24, 36, 60, 84, 120, 240, 360)
_REAL_MONTHS = (60, 84, 120, 240, 360)


class SamplePublishers(Publishers):
    def title(self, row: Row) -> str:
        return "Sample economy"

    def observations(self, row: Row, query: Query) -> Reply:
        phase = zlib.crc32(query.country.code.encode()) % 100
        if row.indicator in ("policy_rate", "sofr") and query.country.code == "US":
            phase = 0  # in step with the short end of the yield curve
        years = range(max(min(query.years), FIRST_YEAR), max(query.years) + 1)
        found = [_valued(row, blank, phase) for year in years for blank in _published(row, year)]
        if row.indicator == "policy_rate" and query.country.code == "US":
            found = periods.TRANSFORMS["target_range"]([_with(each, each.value + 0.125) for each in found])
        return _reply(found)

    def yields(self, year: int, real: bool) -> Reply:
        maturities = _REAL_MONTHS if real else _NOMINAL_MONTHS
        return _reply({day: {months: _yield(day, months, real) for months in maturities} for day in _weekdays(year)})

    def security(self, cusip: str) -> Reply:
        seed = zlib.crc32(cusip.encode())
        issued, coupon = date(today().year - 1, 2, 15), 3 + seed % 16 / 8
        terms = {"kind": "note", "coupon_pct": coupon, "maturity": issued.replace(year=issued.year + 10)}
        auction = {"auction_date": issued - timedelta(days=5), "auction_price": 100, "auction_yield_pct": coupon}
        return _reply(terms | auction | {"first_issued": issued})


def _published(row: Row, year: int) -> Iterator[Observation]:
    """The periods of a year whose figures would be out by now."""
    if row.indicator in ("policy_rate", "sofr"):
        yield from (periods.on_day(day, 0) for day in _weekdays(year))
    elif row.indicator == "mortgage_rate":
        yield from (periods.on_day(day, 0, "weekly") for day in _weekdays(year) if day.weekday() == 3)
    else:
        names = [f"{year}-{month:02}" for month in range(1, 13)]
        if row.source == "worldbank":
            names = [str(year)]
        elif row.indicator == "gdp_growth":
            names = [f"{year}-Q{quarter}" for quarter in range(1, 5)]
        blanks = (periods.in_period(name, 0) for name in names)
        yield from (blank for blank in blanks if (today() - blank.end).days > 14)


def _valued(row: Row, blank: Observation, phase: int) -> Observation:
    years = _years(blank.start)
    if row.indicator in _TRENDS:
        level, growth = _TRENDS[row.indicator]
        return _with(blank, round(level * (0.5 + phase / 100) * (1 + growth) ** years, 3))
    level, swing = _SWINGS[row.indicator]
    value = level + swing * (0.8 * math.sin(years + phase) + 0.2 * math.sin(3.7 * years))
    step = {"policy_rate": 0.25, "jobs": 1000}.get(row.indicator, 0.01)
    return _with(blank, round(round(value / step) * step, 2))


def _with(observation: Observation, value: float) -> Observation:
    return observation.model_copy(update={"value": float(value)})


def _yield(day: date, months: float, real: bool) -> float:
    years = _years(day)
    short, long = 3.4 + 1.2 * math.sin(years), 4.6 + 0.4 * math.sin(0.7 * years) + 0.05 * math.sin(60 * years)
    return round(long + (short - long) * math.exp(-months / 70) - (2.3 if real else 0), 2)


def _years(day: date) -> float:
    return (day - date(2025, 1, 1)).days / 365.25


def _weekdays(year: int) -> list[date]:
    days, now = (date(year, 1, 1) + timedelta(days=count) for count in range(366)), today()
    return [day for day in days if day.year == year and day.weekday() < 5 and day < now]


def _reply(data: Any) -> Reply:
    now = datetime.now(UTC).replace(microsecond=0)
    return Reply(data, Provenance(source="sample", fetched_at=now, cached=False, stale=False))
