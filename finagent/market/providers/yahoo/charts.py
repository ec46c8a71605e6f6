"""Price history, and a quote of last resort, from the chart endpoint."""

import math
import struct
from datetime import UTC, date, datetime, timedelta

from finagent.errors import NoData
from finagent.fetching.fetcher import Provenance
from finagent.market.providers.yahoo.dividends import parse_dividends
from finagent.market.providers.yahoo.fields import (
    EPOCH,
    Bar,
    Json,
    Unit,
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
from finagent.market.spans import LONGEST_CLOSURE, MONTHS, Interval, Span, Window, window_start

# Five days and the year to date are cut from a longer range, which also has the close before them.
RANGES: dict[Window, str] = {
    "5D": "1mo", "1M": "1mo", "3M": "3mo", "6M": "6mo", "YTD": "1y",
    "1Y": "1y", "2Y": "2y", "3Y": "5y", "5Y": "5y", "10Y": "10y",
}  # fmt: skip
# Yahoo's name of each interval, the days for which it is kept, and the most in one request, less our margins.
INTRADAY: dict[Interval | None, tuple[str, int, int]] = {
    "1h": ("60m", 727, 727), "30min": ("30m", 57, 57), "15min": ("15m", 57, 57), "5min": ("5m", 57, 57),
    "1min": ("1m", 27, 5),
}  # fmt: skip
LONG_WEEKEND_DAYS = 5
EARLIEST = date(1927, 1, 1)


def chart_params(span: Span, today: date) -> Json:
    if span.interval in INTRADAY:
        return _intraday_params(span, today, *INTRADAY[span.interval])
    if span.start is None and span.window == "1D":
        return {"range": "5d", "interval": "1d"} if span.interval else {"range": "1d", "interval": "5m"}
    if span.start is None and span.window in RANGES:
        return {"range": RANGES[span.window], "interval": "1d"}
    # `range=max` would bring quarterly points. The exchange's time zone is not known yet and the end is exclusive,
    # so ask for a day more on each side, and for the close before the first day.
    first, last = max(span.start or EARLIEST, EARLIEST), max(span.end or today, EARLIEST)
    days = (first - LONGEST_CLOSURE - EPOCH.date()).days - 1, (last - EPOCH.date()).days + 2
    return {"period1": days[0] * 86400, "period2": days[1] * 86400, "interval": "1d"}


def _intraday_params(span: Span, today: date, interval: str, kept_days: int, most_days: int) -> Json:
    if span.start is None and span.window in ("1D", "5D"):
        return {"range": span.window.lower(), "interval": interval}
    first = span.start or (window_start(span.window, today) if span.window in MONTHS else None)
    if span.start is None and span.window == "YTD":
        first = today.replace(month=1, day=1)
    last = span.end or today
    if first is None or (today - first).days >= kept_days or (last - first).days >= most_days:
        raise NoData(
            f"Yahoo Finance has {span.interval} bars of the last {kept_days} days, and sends {most_days} days at once. "
            "Ask for a shorter or later period, or for longer bars."
        )
    days = (first - EPOCH.date()).days - 1, (last - EPOCH.date()).days + 2
    return {"period1": days[0] * 86400, "period2": days[1] * 86400, "interval": interval}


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
    bars = [bar for bar in _bars(chart, intraday, whole=bool(span.interval)) if bar.close]
    splits = [
        Event(day=day, value=new / old)
        for day, event in _events(chart, "splits")
        if (new := positive(event.get("numerator"))) and (old := positive(event.get("denominator")))
    ]
    first, last = _days(span, bars) if bars else (date.max, date.min)
    if not any(first <= bar.time.date() <= last for bar in bars):
        raise NoData(f"Yahoo Finance has no prices for {listing.label} over {span}. Try a longer or later period.")
    unit = unit_of(row, listing)
    points = [_point(bar, unit, intraday) for bar in bars if bar.time.date() <= last]
    earlier, points = [p for p in points if p.day < first], [p for p in points if p.day >= first]
    before = earlier[-1] if earlier and first - earlier[-1].day <= LONGEST_CLOSURE else None
    stated = None if earlier else unit.price(_stated_close(row, first, bars[0], window == "1D"))
    first = first if span.start else points[0].day
    paid = [(day, event) for day, event in _events(chart, "dividends") if first <= day <= last]
    dividends = parse_dividends(paid, bars, unit, notes)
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


def _point(bar: Bar, unit: Unit, intraday: bool) -> Point:
    # Yahoo writes 0 for a price that it lacks, and for the volume of what has none.
    sent = bar.figures.keys() - {"volume"}
    prices = {name: unit.price(_tidy(number(bar.figures[name]))) or None for name in sent}
    return Point(
        day=bar.time.date(),
        price=(bar.close or 0) / unit.divisor,
        time=f"{bar.time:%H:%M}" if intraday else None,
        volume=positive(bar.figures.get("volume")),
        **prices,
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


def _bars(chart: Json, intraday: bool, whole: bool = False) -> list[Bar]:
    """Oldest first, one for each day or minute, in the exchange's time."""
    meta = mapping(chart.get("meta"))
    zone = zone_of(meta)

    def column(key: str, group: str = "quote") -> dict[int, object]:
        return dict(enumerate(items(dig(next(iter(rows(dig(chart, "indicators", group))), None), key))))

    closes, adjusted = column("close"), column("adjclose", "adjclose")
    others = {key: column(key) for key in ("open", "high", "low", "volume")} if whole else {}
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
        figures = {key: values.get(index) for key, values in others.items()}
        bar = Bar(time, _tidy(number(closes.get(index))), number(adjusted.get(index)), figures)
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
