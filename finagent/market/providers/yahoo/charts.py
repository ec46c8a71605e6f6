"""Price history, and a quote of last resort, from the chart endpoint."""

import math
import struct
from bisect import bisect_left
from datetime import UTC, date, datetime, timedelta
from statistics import median
from typing import NamedTuple

from finagent.errors import NoData
from finagent.fetching.fetcher import Provenance
from finagent.market import currencies
from finagent.market.providers.yahoo.fields import (
    EPOCH,
    Json,
    Unit,
    currency_code,
    dig,
    items,
    listing_of,
    mapping,
    moment,
    number,
    positive,
    rows,
    unit_of,
    zone_of,
)
from finagent.market.records import Event, History, Listing, Point
from finagent.market.spans import LONGEST_CLOSURE, Span, Window, window_start

# Five days and the year to date are cut from a longer range, which also has the close before them.
RANGES: dict[Window, str] = {
    "5D": "1mo", "1M": "1mo", "3M": "3mo", "6M": "6mo", "YTD": "1y",
    "1Y": "1y", "2Y": "2y", "3Y": "5y", "5Y": "5y", "10Y": "10y",
}  # fmt: skip
LONG_WEEKEND_DAYS = 5
EARLIEST = date(1927, 1, 1)
# A payment under this share of a price in pence is either tiny, or was written in pounds.
SUSPECT_YIELD = 0.001


class Bar(NamedTuple):
    time: datetime
    close: float | None
    adjusted: float | None


def chart_params(span: Span, today: date) -> Json:
    if span.start is None and span.window == "1D":
        return {"range": "1d", "interval": "5m"}
    if span.start is None and span.window in RANGES:
        return {"range": RANGES[span.window], "interval": "1d"}
    # `range=max` would bring quarterly points. The exchange's time zone is not known yet and the end is exclusive,
    # so ask for a day more on each side, and for the close before the first day.
    first, last = max(span.start or EARLIEST, EARLIEST), max(span.end or today, EARLIEST)
    days = (first - LONGEST_CLOSURE - EPOCH.date()).days - 1, (last - EPOCH.date()).days + 2
    return {"period1": days[0] * 86400, "period2": days[1] * 86400, "interval": "1d"}


def quote_row(chart: Json) -> Json:
    """The chart's metadata in the shape of a quote's row."""
    meta = mapping(chart.get("meta"))
    row = {**meta, "quoteType": meta.get("instrumentType"), "exchange": meta.get("exchangeName")}
    # `chartPreviousClose` is the close before the whole range, so yesterday's has to come from the bars.
    previous = number(meta.get("previousClose"))
    now, price = moment(meta.get("regularMarketTime"), zone_of(meta)), number(meta.get("regularMarketPrice"))
    if previous is None and now and price:
        bars = _bars(chart, intraday=False)
        before = [bar for bar in bars if timedelta(0) < now.date() - bar.time.date() <= timedelta(7)]
        previous = before[-1].close if before else None
        # A fund's price is stamped the morning after, and the last bar is then that same price.
        if previous and bars[-1] == before[-1] and math.isclose(previous, price, rel_tol=1e-6):
            previous = None
    return row | {"regularMarketPreviousClose": previous}


def parse_history(chart: Json, asked: Listing, span: Span, provenance: Provenance) -> History:
    row = quote_row({"meta": chart.get("meta")})
    listing = listing_of(row, asked)
    window = None if span.start else span.window
    granularity = str(row.get("dataGranularity") or ("5m" if window == "1D" else "1d"))
    intraday = granularity.endswith(("m", "h"))
    notes = [] if intraday or granularity == "1d" else ["Yahoo Finance sent weekly or sparser prices, not daily ones."]
    bars = [bar for bar in _bars(chart, intraday) if bar.close]
    splits = [
        Event(day=day, value=new / old)
        for day, event in _events(chart, "splits")
        if (new := positive(event.get("numerator"))) and (old := positive(event.get("denominator")))
    ]
    first, last = _days(span, bars) if bars else (date.max, date.min)
    if not any(first <= bar.time.date() <= last for bar in bars):
        raise NoData(f"Yahoo Finance has no prices for {listing.label} over {span}. Try a longer or later period.")
    unit = unit_of(row, listing)
    points = [
        Point(day=day, price=(bar.close or 0) / unit.divisor, time=f"{bar.time:%H:%M}" if intraday else None)
        for bar in bars
        if (day := bar.time.date()) <= last
    ]
    earlier, points = [p for p in points if p.day < first], [p for p in points if p.day >= first]
    before = earlier[-1] if earlier and first - earlier[-1].day <= LONGEST_CLOSURE else None
    stated = None if earlier else unit.price(_stated_close(row, first, bars[0], window == "1D"))
    first = first if span.start else points[0].day
    paid = [(day, event) for day, event in _events(chart, "dividends") if first <= day <= last]
    dividends = _dividends(paid, bars, unit, notes)
    if any(first <= day <= last for day, _ in _events(chart, "capitalGains")):
        notes.append("The fund also paid out capital gains, which its dividends may leave out.")
    closed_at = moment(row.get("regularMarketTime"), zone_of(row))
    last_bar = next(bar.time for bar in reversed(bars) if bar.time.date() <= last)
    is_current = closed_at is not None and abs(closed_at.date() - points[-1].day) <= LONGEST_CLOSURE
    return History(
        **provenance,
        # A daily bar is stamped with the open, which is not when its close held.
        as_of=closed_at if closed_at and closed_at.date() == points[-1].day else _close_of(last_bar, row, intraday),
        notes=tuple(notes),
        listing=listing,
        currency=unit.currency,
        points=tuple(points),
        previous_close=before.price if before else stated,
        previous_day=before.day if before else None,
        latest_price=unit.price(positive(row.get("regularMarketPrice"))) if is_current else None,
        dividends=None if dividends is None else tuple(Event(day=day, value=v / unit.divisor) for day, v in dividends),
        splits=tuple(split for split in splits if first <= split.day <= last),
    )


def _days(span: Span, bars: list[Bar]) -> tuple[date, date]:
    """The days to keep. Windows are measured from the reply's last day, never from the clock."""
    days = sorted({bar.time.date() for bar in bars})
    latest = days[-1]
    if span.start:
        return span.start, span.end or latest
    starts = {"1D": latest, "5D": days[-5:][0], "YTD": latest.replace(month=1, day=1), "3Y": window_start("3Y", latest)}
    return starts.get(span.window, date.min), latest


def _stated_close(meta: Json, first: date, bar: Bar, one_day: bool) -> float | None:
    """The close before the reply's first bar, if that bar opens the period that starts on `first`."""
    given = number(meta.get("chartPreviousClose"))
    if one_day:
        return number(meta.get("previousClose")) or given
    listed = moment(meta.get("firstTradeDate"), bar.time.tzinfo or UTC)
    if not given or (bar.time.date() - first).days > LONG_WEEKEND_DAYS or (listed and listed.date() >= first):
        return None
    # For coins and currencies Yahoo repeats the first bar there.
    return None if meta.get("instrumentType") in ("CRYPTOCURRENCY", "CURRENCY") else given


def _close_of(bar: datetime, row: Json, intraday: bool) -> datetime:
    end = moment(dig(row, "currentTradingPeriod", "regular", "end"), zone_of(row))
    return bar if intraday or end is None else max(bar, bar.replace(hour=end.hour, minute=end.minute))


def _bars(chart: Json, intraday: bool) -> list[Bar]:
    """Oldest first, one for each day or minute, in the exchange's time."""
    meta = mapping(chart.get("meta"))
    zone = zone_of(meta)
    closes, adjusted = (
        dict(enumerate(items(dig(next(iter(rows(dig(chart, "indicators", group))), None), key))))
        for group, key in (("quote", "close"), ("adjclose", "adjclose"))
    )
    sessions = [
        (start, end)
        for day in items(meta.get("tradingPeriods"))
        for session in rows(day)
        if (start := moment(session.get("start"))) and (end := moment(session.get("end")))
    ]
    bars: dict[date, Bar] = {}
    for index, stamp in enumerate(items(chart.get("timestamp"))):
        time = moment(stamp, zone)
        if time is None or (intraday and sessions and not any(start <= time <= end for start, end in sessions)):
            continue
        if (
            not intraday
            and time.minute == time.second == 0
            and time.hour >= 22
            and stamp != meta.get("regularMarketTime")
        ):
            time += timedelta(hours=24 - time.hour)  # a midnight stamped with the wrong side of daylight saving
        bar = Bar(time, _tidy(number(closes.get(index))), number(adjusted.get(index)))
        # The live price comes as a second bar for the same day.
        slot = time.replace(second=0) if intraday else time.date()
        if bar.close or slot not in bars:
            bars[slot] = bar
    return [bars[slot] for slot in sorted(bars)]


def _tidy(price: float | None) -> float | None:
    """Yahoo keeps prices in single precision, so that 129.04 comes as 129.0399932861328."""
    if price is None or abs(price) > 1e30:
        return None
    short = float(f"{price:.7g}")
    return short if struct.pack("f", short) == struct.pack("f", price) else price


def _events(chart: Json, kind: str) -> list[tuple[date, Json]]:
    zone = zone_of(mapping(chart.get("meta")))
    events = rows(list(mapping(dig(chart, "events", kind)).values()))
    dated = [(when.date(), event) for event in events if (when := moment(event.get("date"), zone))]
    return sorted(dated, key=lambda pair: pair[0])


def _around(day: date, bars: list[Bar]) -> tuple[Bar | None, Bar | None]:
    """The last bar before `day`, and the first one from it on."""
    index = bisect_left(bars, day, key=lambda bar: bar.time.date())
    return bars[index - 1] if index else None, bars[index] if index < len(bars) else None


def _dividends(
    paid: list[tuple[date, Json]], bars: list[Bar], unit: Unit, notes: list[str]
) -> list[tuple[date, float]] | None:
    """Amounts in the unit of the chart's prices, or None when they are in another currency."""
    major = currencies.major(unit.currency)
    found = [
        (day, amount, currency_code(event.get("currency")))
        for day, event in paid
        if (amount := positive(event.get("amount")))
    ]
    if foreign := {code for _, _, code in found if code and code not in (unit.currency, major)}:
        notes.append(f"Dividends are left out: they are paid in {', '.join(sorted(foreign))}, unlike the prices.")
        return None
    if major == unit.currency:
        return [(day, amount) for day, amount, _ in found]
    dividends = []
    for day, amount, code in found:
        others = [other for when, other, _ in found if when != day and abs(when - day) < timedelta(750)]
        in_major = code == major if code else _is_in_major_units(day, amount, bars, others)
        doubt = f"Some dividends are so small that Yahoo Finance may have given them in {major}, not {unit.currency}."
        if in_major is None and doubt not in notes:
            notes.append(doubt)
        dividends.append((day, round(amount * 100, 8) if in_major else amount))
    return dividends


def _is_in_major_units(day: date, amount: float, bars: list[Bar], others: list[float]) -> bool | None:
    """Was a dividend on a price in pence written in pounds? None when it may have been, and nothing settles it."""
    before, after = _around(day, bars)
    price = (before or after or bars[-1]).close or 1
    if amount / price >= SUSPECT_YIELD:
        return False
    witnesses = [median(usual)] if (usual := [other for other in others if other / price >= SUSPECT_YIELD]) else []
    if before and after and before.adjusted and after.adjusted and after.close:
        witnesses.append(price - before.adjusted * after.close / after.adjusted)  # what the adjusted closes imply
    return any(30 < witness / amount < 300 for witness in witnesses) or None
