"""Periods of price history, and the calendar they are measured on."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from dateutil.relativedelta import relativedelta

from finagent.errors import InputError

Window = Literal["1D", "5D", "1M", "3M", "6M", "YTD", "1Y", "2Y", "3Y", "5Y", "10Y", "MAX"]

MONTHS: dict[Window, int] = {"1M": 1, "3M": 3, "6M": 6, "1Y": 12, "2Y": 24, "3Y": 36, "5Y": 60, "10Y": 120}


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

    @classmethod
    def of(cls, window: Window, start: date | None, end: date | None) -> "Span":
        if start is None and end is None:
            return cls(window)
        end = min(end or today(), today())
        if start is None:
            if window not in MONTHS:
                raise InputError(f"The window {window} cannot end on a given day. Give a start date too.")
            start = window_start(window, end)
        if start > today():
            raise InputError(f"{start} is in the future, so it has no prices. Give a date up to {today()}.")
        if start > end:
            raise InputError(f"The start, {start}, is after the end, {end}. Swap them.")
        return cls(window, start, end)

    def __str__(self) -> str:
        return f"{self.start} to {self.end}" if self.start else self.window
