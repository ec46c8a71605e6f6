"""Observations from the periods that publishers write, and the changes between them."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time

from dateutil.relativedelta import relativedelta

from finagent.economy.records import Frequency, Observation

# Days after a period's end by which the next figure is normally out.
_CURRENT_FOR: dict[Frequency, int] = {"daily": 10, "weekly": 14, "monthly": 80, "quarterly": 170, "annual": 600}
_PERIOD = re.compile(r"(\d{4})(?:-Q([1-4])|-(\d\d))?")


def number(text: object) -> float | None:
    """None for each publisher's mark of a missing figure: `null`, `NaN`, `-` or a blank."""
    try:
        value = float(str(text))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def us_date(text: str) -> date:
    month, day, year = map(int, text.split("/"))
    return date(year, month, day)


def on_day(day: date, value: float, frequency: Frequency = "daily", **also: float | None) -> Observation:
    known = {name: rate for name, rate in also.items() if rate is not None}
    return Observation(period=day.isoformat(), frequency=frequency, start=day, end=day, value=value, also=known)


def in_period(period: str, value: float) -> Observation:
    if not (match := _PERIOD.fullmatch(period)):
        return on_day(date.fromisoformat(period), value)
    year, quarter, month = match.groups()
    frequency: Frequency
    if quarter:
        frequency, first_month, months = "quarterly", int(quarter) * 3 - 2, 3
    elif month:
        frequency, first_month, months = "monthly", int(month), 1
    else:
        frequency, first_month, months = "annual", 1, 12
    start = date(int(year), first_month, 1)
    end = start + relativedelta(months=months, days=-1)
    return Observation(period=period, frequency=frequency, start=start, end=end, value=value)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def is_old(observation: Observation, on: date) -> bool:
    return (on - observation.end).days > _CURRENT_FOR[observation.frequency]


def _against(
    observations: Sequence[Observation], months: int, change: Callable[[float, float], float]
) -> list[Observation]:
    # Months are paired by date, never by position: US prices and unemployment have no October 2025.
    values = {each.start: each.value for each in observations}
    pairs = ((each, values.get(each.start - relativedelta(months=months))) for each in observations)
    return [_valued(each, change(before, each.value)) for each, before in pairs if before]


def _valued(observation: Observation, value: float) -> Observation:
    return observation.model_copy(update={"value": round(value, 6)})


def _growth_pct(before: float, after: float) -> float:
    return (after / before - 1) * 100


def _with_target_range(midpoint: Observation) -> Observation:
    """The Fed has set a range a quarter of a point wide since 16 December 2008."""
    if midpoint.start < date(2008, 12, 16) or midpoint.value % 0.25 != 0.125:
        return midpoint
    ends = {"target_low": midpoint.value - 0.125, "target_high": midpoint.value + 0.125}
    return midpoint.model_copy(update={"also": ends})


TRANSFORMS: dict[str, Callable[[Sequence[Observation]], list[Observation]]] = {
    "level": list,
    "yearly_change": lambda levels: _against(levels, 12, _growth_pct),
    "monthly_change": lambda levels: _against(levels, 1, _growth_pct),
    "thousands_added": lambda levels: _against(levels, 1, lambda before, after: (after - before) * 1000),
    "annualised": lambda quarters: [_valued(each, ((1 + each.value / 100) ** 4 - 1) * 100) for each in quarters],
    "target_range": lambda midpoints: [_with_target_range(each) for each in midpoints],
}
"""How a row of `series.toml` turns what is published into what is shown."""
