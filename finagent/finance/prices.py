"""A price history, and whether it is dense enough to measure."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median

from finagent.errors import InputError

MAX_GAP_DAYS = 14
"""The longest holidays, at the lunar new year, shut an exchange for a little less."""
_MIN_SHARE_OF_DAYS = 0.8
_NEARLY_A_YEAR = 358
"""A one-year window that opens on a long weekend is a few days short."""
_JUST_OVER_A_YEAR = 372
"""A calendar year that runs from the close before a long weekend is a few days long."""


@dataclass(frozen=True)
class Prices:
    """One split-adjusted close a day, oldest first, and the dividend per share that went ex since the close before."""

    days: tuple[date, ...]
    closes: tuple[float, ...]
    dividends: tuple[float, ...]
    days_a_year: int = 252

    @classmethod
    def of(
        cls,
        points: Iterable[tuple[date, float]],
        dividends: Iterable[tuple[date, float]] = (),
        *,
        every_day: bool = False,
    ) -> "Prices":
        """Of several points in a day the last is kept. `every_day` is for what also trades at weekends."""
        by_day = dict(points)
        days = sorted(by_day)
        if not days:
            raise InputError("There are no prices in this period. Try a longer one.")
        for day in days:
            if not math.isfinite(by_day[day]):
                raise InputError(f"The price on {day} is not a number. Try a period without that day.")
        paid = [0.0] * len(days)
        for day, amount in dividends:
            # Whoever buys at the close of an ex-date has missed that dividend.
            if days[0] < day <= days[-1]:
                paid[bisect_left(days, day)] += amount
        return cls(tuple(days), tuple(by_day[day] for day in days), tuple(paid), 365 if every_day else 252)

    def growth(self) -> list[float]:
        """What 1 put in at the first close is worth at each close, with dividends reinvested on their ex-dates."""
        if len(self.days) < 2:
            raise InputError(f"A return needs two closes, and there is only that of {self.days[0]}. Start earlier.")
        shares, values = 1 / self.closes[0] if self.closes[0] else 0, []
        for day, close, dividend in zip(self.days, self.closes, self.dividends, strict=True):
            if close <= 0:
                raise InputError(f"The price on {day} was {close:g}, so returns are undefined. Start after that day.")
            shares *= 1 + dividend / close
            values.append(shares * close)
        return values

    def since_last_gap(self) -> "Prices":
        gaps = [index for index, gap in enumerate(_gaps(self.days), 1) if gap > MAX_GAP_DAYS]
        first = gaps[-1] if gaps else 0
        return Prices(self.days[first:], self.closes[first:], self.dividends[first:], self.days_a_year)


def years_to_annualise(first: date, last: date) -> float | None:
    """None under a year, since a yearly rate would then be a forecast."""
    days = (last - first).days
    if days < _NEARLY_A_YEAR:
        return None
    return days / 365.25 if days > _JUST_OVER_A_YEAR else 1


def gap_in(days: Sequence[date]) -> str | None:
    for before, after in pairwise(days):
        if (after - before).days > MAX_GAP_DAYS:
            return f"the history has no prices between {before} and {after}"
    return None


def why_not_daily(days: Sequence[date], days_a_year: int = 252) -> str | None:
    """Why these days cannot stand for every trading day, or None when they can."""
    if len(days) < 2:
        return None
    usual = median(_gaps(days))
    if usual >= 5:
        spacing = "weekly" if 6 <= usual <= 8 else "monthly" if 27 <= usual <= 32 else f"{usual:.0f} days apart"
        return f"the prices are {spacing}, not daily"
    # One long holiday can take a third of a short history's days.
    expected = ((days[-1] - days[0]).days - MAX_GAP_DAYS) * days_a_year / 365.25
    thin = len(days) < expected * _MIN_SHARE_OF_DAYS
    return gap_in(days) or ("many trading days have no price" if thin else None)


def why_too_short(have: int, need: int) -> str | None:
    return f"{need} daily closes are needed, and the history has {have}" if have < need else None


def _gaps(days: Sequence[date]) -> list[int]:
    return [(after - before).days for before, after in pairwise(days)]
