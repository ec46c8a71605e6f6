"""Periods of price history, and the calendar they are measured on."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal

from dateutil.relativedelta import relativedelta

from finagent.errors import InputError

Window = Literal["1D", "5D", "1M", "3M", "6M", "YTD", "1Y", "2Y", "3Y", "5Y", "10Y", "MAX"]
Interval = Literal["daily", "weekly", "monthly", "1h", "30min", "15min", "5min", "1min"]

MINUTES: dict[Interval, int] = {"1h": 60, "30min": 30, "15min": 15, "5min": 5, "1min": 1}
MONTHS: dict[Window, int] = {"1M": 1, "3M": 3, "6M": 6, "1Y": 12, "2Y": 24, "3Y": 36, "5Y": 60, "10Y": 120}
# The longest holidays, at the lunar new year, shut an exchange for a little less.
LONGEST_CLOSURE = timedelta(days=14)
DAY = timedelta(days=1)
FRIDAY = 4


def today() -> date:
    return datetime.now().astimezone().date()


def window_start(window: Window, last: date) -> date:
    """The first day of a window of whole months that ends on `last`."""
    return last - relativedelta(months=MONTHS[window])


@dataclass(frozen=True)
class Span:
    """A named window that ends now or, when `start` is set, the days from `start` to `end`, both included."""

    window: Window = "1M"
    start: date | None = None
    end: date | None = None
    interval: Interval | None = None
    """Asks for whole bars, daily or shorter, and not for closes alone."""

    @classmethod
    def of(cls, window: Window, start: date | None, end: date | None) -> "Span":
        if start is None and end is None:
            return cls(window)
        end = min(end or today(), today())
        if start is None:
            if window not in MONTHS:
                raise InputError(f"The window {window} cannot end on a given day. Give a start date too.")
            # A quarter that ends on 30 June runs from 31 March, not from the 30th.
            start = window_start(window, end + DAY) - DAY if (end + DAY).day == 1 else window_start(window, end)
        if start > today():
            raise InputError(f"{start} is in the future, so it has no prices. Give a date up to {today()}.")
        if start > end:
            raise InputError(f"The start, {start}, is after the end, {end}. Swap them.")
        return cls(window, start, end)

    def is_named_period(self, previous_day: date | None = None) -> bool:
        """Whether it is a day, five days, a week, or whole months such as a quarter or a year, perhaps to date.

        `previous_day` is the last trading day before it, which shows a month that is given by its first session.
        """
        if self.start is None:
            return self.window in ("1D", "5D", "YTD")
        end = self.end or today()
        to_date = end >= today() - DAY
        if self.start == end:
            return True
        if self.start.weekday() == 0 and (end - self.start).days < 7 and (end.weekday() >= FRIDAY or to_date):
            return True
        if self.start.day == 1:
            return to_date or _ends_month(end)
        opens_month = previous_day is not None and previous_day.month != self.start.month and self.start.day <= 10
        return opens_month and _ends_month(end)

    def __str__(self) -> str:
        return f"{self.start} to {self.end}" if self.start else self.window


def _ends_month(day: date) -> bool:
    """The last weekday may be a holiday, such as Good Friday or 31 December, so the day before it counts too."""
    last = day + relativedelta(day=31)
    return day + DAY >= last - max(0, last.weekday() - FRIDAY) * DAY
