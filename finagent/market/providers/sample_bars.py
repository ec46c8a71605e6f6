"""Made-up bars, cut from the same made-up ticks as a day's chart."""

from datetime import date
from itertools import pairwise

from finagent.errors import Unsupported
from finagent.market.bars import as_one
from finagent.market.providers import sample_prices as prices
from finagent.market.providers.sample_accounts import Accounts
from finagent.market.records import Listing, Point
from finagent.market.spans import MINUTES, Interval

TICK_MINUTES = 15
MOST_INTRADAY_DAYS = 60


def volume(listing: Listing, day: date) -> float:
    return round(Accounts(listing, day).shares * prices.draw(listing.symbol, f"volume {day}", 0.003, 0.007), 0)


def bars(listing: Listing, closes: list[Point], previous: float | None, interval: Interval) -> list[Point]:
    if interval in MINUTES and len(closes) > MOST_INTRADAY_DAYS:
        raise Unsupported(f"The sample market has {interval} bars for {MOST_INTRADAY_DAYS} days at once. Ask for less.")
    found = []
    for close in closes:
        found += _day(listing, close, previous or close.price, MINUTES.get(interval))
        previous = close.price
    return found


def _day(listing: Listing, close: Point, previous: float, minutes: int | None) -> list[Point]:
    ticks = prices.intraday(listing, close.day, previous, close.price)
    traded = volume(listing, close.day) if listing.has_shares else None
    if minutes is None:
        levels = [price for _, price in ticks]
        figures = {"open": levels[0], "high": max(levels), "low": min(levels), "volume": traded}
        return [close.model_copy(update=figures)]
    parts = []
    steps = max(1, TICK_MINUTES // minutes)
    for (at, first), (_, last) in pairwise(ticks):
        for step in range(steps):
            start, end = (float(f"{first + (last - first) * n / steps:.6g}") for n in (step, step + 1))
            part = Point(
                day=close.day,
                time=f"{at[:3]}{int(at[3:]) + step * minutes:02}",
                price=end,
                open=start,
                high=max(start, end),
                low=min(start, end),
                volume=traded and round(traded / (len(ticks) - 1) / steps),
            )
            parts.append(part)
    size = max(1, minutes // TICK_MINUTES)
    return [as_one(parts[index : index + size]) for index in range(0, len(parts), size)]
