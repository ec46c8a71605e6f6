"""Longer bars from shorter ones."""

from collections.abc import Sequence
from itertools import groupby

from finagent.market.records import Point
from finagent.market.spans import Interval

_PERIODS = {"daily": "%Y-%m-%d", "weekly": "%G-%V", "monthly": "%Y-%m"}


def merged(points: Sequence[Point], interval: Interval) -> list[Point]:
    if interval not in _PERIODS:
        return list(points)
    periods = groupby(points, lambda point: point.day.strftime(_PERIODS[interval]))
    return [as_one(list(same)).model_copy(update={"time": None}) for _, same in periods]


def as_one(bars: Sequence[Point]) -> Point:
    """A figure that any of the bars lacks is unknown for the whole."""
    highs, lows, volumes = (
        [value for bar in bars if (value := getattr(bar, name)) is not None] for name in ("high", "low", "volume")
    )
    return Point(
        day=bars[0].day,
        time=bars[0].time,
        price=bars[-1].price,
        open=bars[0].open,
        high=max(highs) if len(highs) == len(bars) else None,
        low=min(lows) if len(lows) == len(bars) else None,
        volume=sum(volumes) if len(volumes) == len(bars) else None,
    )
