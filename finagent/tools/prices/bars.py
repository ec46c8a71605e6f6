"""The open, high, low, close and volume of each day, week, month or part of a day."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from finagent.language.parameters import AnyCase, End, Fill, Start, Ticker, Unset, Window
from finagent.market import spans
from finagent.market.bars import merged
from finagent.market.service import Market
from finagent.market.spans import Interval, Span
from finagent.tools import charting, formats, series
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

MAX_ROWS = 15
USUAL_WINDOWS: dict[Interval, spans.Window] = {"daily": "1M", "weekly": "3M", "monthly": "1Y", "1h": "5D"}
INTERVAL_CUES = {
    "daily": "daily",
    "weekly": "weekly",
    "monthly": "monthly",
    "1h": "hourly, 1 hour, 1-hour, 60 minute, 60-minute",
    **{f"{n}min": f"{n} minute, {n}-minute, {n} min, {n}min" for n in (1, 5, 15, 30)},
}


@tool_spec(
    group="prices",
    keywords="""bars, candles, candlesticks, ohlc, ohlcv, open high low close, volume, volume history,
        open at, opened at, opening price""",
    words="trading, price, prices, data, history, historical, intraday, interval",
    charted=charting.again,
    examples=[
        "daily OHLC for Apple last month",
        "5-minute bars for Tesla today",
        "weekly candles of the S&P 500 this year",
        "What did Nvidia open at on 3 June 2024, and how many shares traded?",
        "On which day in 2024 was Amazon's trading volume the highest?",
        "hourly intraday prices of bitcoin",
        "monthly open, high, low and close for gold",
        "Show the latest bar for Microsoft",
        "candlestick data for Netflix over the past two weeks",
        "What was Boeing's trading range each day last week?",
        "minute-by-minute prices of SPY this morning",
        "OHLCV table for Ethereum at 15m",
        "Did AMD gap up at the open yesterday, and what were the session's high and low?",
    ],
)
def get_price_bars(
    market: Market,
    ticker: Ticker,
    interval: Annotated[
        Interval, Field(description="Default daily"), AnyCase, Fill("choice", choices=INTERVAL_CUES)
    ] = "daily",
    window: Annotated[Window | Unset, Fill("window")] = None,
    start: Start = None,
    end: End = None,
) -> Result:
    """Open, high, low, close and volume by day, week, month or intraday interval."""
    span = Span.of(window or USUAL_WINDOWS.get(interval, "1D"), start, end)
    by_day = interval in ("daily", "weekly", "monthly")
    history = market.history(ticker, replace(span, interval="daily" if by_day else interval), full=True)
    bars = merged(history.points, interval)
    digits = formats.digits_for(history.listing.kind)

    def price(value: float | None, currency: str | None = None) -> str:
        return formats.price(value, currency, digits)

    high = max(history.points, key=lambda bar: bar.high or bar.price)
    low = min(history.points, key=lambda bar: bar.low or bar.price)
    facts = {}
    if len(bars) > 1 and high.high and low.low:
        facts["Highest"] = f"{price(high.high, history.currency)} on {high.when}"
        facts["Lowest"] = f"{price(low.low, history.currency)} on {low.when}"
    if len(bars) > 1 and all(bar.volume is not None for bar in bars):
        busiest = max(bars, key=lambda bar: bar.volume or 0)
        facts["Total volume"] = formats.compact(sum(bar.volume or 0 for bar in bars))
        facts["Most volume"] = f"{formats.compact(busiest.volume)} in the bar of {busiest.when}"
    rows = [
        [bar.when, price(bar.open), price(bar.high), price(bar.low), price(bar.price), formats.number(bar.volume, 0)]
        for bar in bars[-MAX_ROWS:]
    ]
    notes = series.coverage_notes(history, span, for_change=False)
    if interval != "daily":
        notes.append("A bar is dated by its start, in the exchange's time. The first and the last may be partial.")
    if history.listing.has_shares:
        notes.append("Adjusted for later splits.")
    count = f"the last {len(rows)} of {len(bars)} bars" if len(rows) < len(bars) else f"{len(bars)} in all"
    card = Card(
        title=f"{history.listing.label}, {interval} bars, {span}",
        headline=f"{count}, in {formats.unit(history.currency)}",
        facts=facts,
        table=Table(columns=["Date", "Open", "High", "Low", "Close", "Volume"], rows=rows),
        chart=series.price_chart(history, bars),
        notes=notes,
    )
    data = [
        {
            "day": x.day,
            "time": x.time,
            "open": x.open,
            "high": x.high,
            "low": x.low,
            "close": x.price,
            "volume": x.volume,
        }
        for x in bars
    ]
    about = {"listing": history.listing, "currency": history.currency, "interval": interval}
    return Result(about | {"bars": data}, [card], [history])
