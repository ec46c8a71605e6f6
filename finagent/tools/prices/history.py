"""Prices over a period, or on one day."""

from datetime import date
from typing import Annotated

from finagent.language.parameters import End, NotWith, Quoted, Start, Window, is_a
from finagent.market.records import History, Point
from finagent.market.service import Market
from finagent.market.spans import LONGEST_CLOSURE, Span
from finagent.tools import charting, formats, series
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

MAX_ROWS = 10
# "What was Apple worth in 2010?" may ask for the whole company.
_Priced = Annotated[Quoted, NotWith("worth, value", when=is_a("stock"))]


@tool_spec(
    group="prices",
    priority=2,
    keywords="price history, stock history, historical, historic, chart, graph, plot, trend, price action, past prices",
    words="""history, price, close, closing, closed, quote, done, doing, perform, performed, performing, moved, move,
        movement, change, changed, up, down, gain, gained, risen, rise, rose, fallen, fall, fell, dropped, drop, gone,
        go, grown, fared, trading, trade, traded, trended, trending, level, rate, worth, daily, intraday, high, low,
        highest, lowest, high and low, highest and lowest, range, data, index, etf, fund, percent, percentage,
        exchange rate, up or down, how far, where, draw, going back, value, finish, finished, ended, settle, settled,
        faring, travelled, behaved, climbed, slid, jumped, swing, line, view, got on, closing price, each day,
        day by day, whole, full, daily interval, daily bars, end of""",
    bare=True,
    charted=charting.prices,
    examples=[
        "Show me Apple's price chart for the past year",
        "How has Tesla done over the last 6 months?",
        "NVDA 5y",
        "What did Microsoft close at on 3 June 2024?",
        "Amazon prices from January to March 2023",
        "How much is Meta up year to date?",
        "gold price trend this month",
        "What was the highest and lowest Netflix traded in 2022?",
        "Where was the S&P 500 ten years ago?",
        "plot Bitcoin since 2020",
        "How far has Intel fallen in the past week?",
        "intraday graph for Infosys",
        "How has the euro moved against the dollar over three months?",
        "historical closing prices for Shell",
        "What is Cardano's all-time high (ATH), and its record low?",
        "What was one share of Nokia worth back at the 2000 peak?",
        "How did Adobe trade yesterday and the day before?",
    ],
)
def get_stock_price_history(
    market: Market, ticker: _Priced, window: Window = "1M", start: Start = None, end: End = None
) -> Result:
    """Past prices and price change over a window (default 1M) or between dates."""
    span = Span.of(window, start, end)
    if span.start and span.start == span.end:
        return _one_day(market, ticker, span.start)
    history = market.history(ticker, span)
    points = history.points
    first, last = points[0], points[-1]
    high, low = max(points, key=lambda point: point.price), min(points, key=lambda point: point.price)
    base = history.previous_close or (first.price if len(points) > 1 else None)
    change_pct, moved = _change(history, base)
    facts = {
        "From": _base(history),
        "High": dated_price(history, high),
        "Low": dated_price(history, low),
    }
    rows = [[point.when, _price(history, point.price)] for point in points]
    notes = series.coverage_notes(history, span)
    if history.listing.has_shares and not last.time:
        notes.append("Closing prices, adjusted for splits, without dividends.")
    card = Card(
        title=f"{history.listing.label}, {span}",
        headline=f"{moved} to {dated_price(history, last)}" if base else dated_price(history, last),
        facts=facts if base else {},
        table=Table(columns=["Date", "Close"], rows=rows) if 1 < len(rows) <= MAX_ROWS else None,
        chart=series.price_chart(history),
        notes=notes,
    )
    summary = {"window": None if span.start else window, "start": first.day, "end": last.day, "start_price": base}
    summary |= {"end_price": last.price, "change_pct": change_pct, "high": high.price, "low": low.price}
    return Result(summary | dict(history), [card], [history])


def _one_day(market: Market, ticker: str, day: date) -> Result:
    """The close of `day`, or the last one before it if the market was shut."""
    history = market.history(ticker, Span(start=day - LONGEST_CLOSURE, end=day, interval="daily"))
    *earlier, point = history.points
    notes = [] if point.day == day else [f"The source has no close for {day}. This is the last one before it."]
    if history.listing.has_shares:
        notes.append("Adjusted for later splits.")
    before = earlier[-1] if earlier else None
    only = history.model_copy(
        update={
            "points": (point,),
            "previous_close": before.price if before else None,
            "previous_day": before.day if before else None,
            "dividends": None,
            "splits": None,
        }
    )
    change_pct, moved = _change(history, only.previous_close)
    facts = {
        "Open": _price(history, point.open),
        "High": _price(history, point.high),
        "Low": _price(history, point.low),
        "Volume": formats.number(point.volume, 0),
        "Change": f"{moved} from {dated_price(history, before)}" if before else formats.UNKNOWN,
    }
    card = Card(title=history.listing.label, headline=dated_price(history, point), facts=facts, notes=notes)
    summary = {"start": point.day, "end": point.day, "end_price": point.price, "change_pct": change_pct}
    summary |= {"open": point.open, "high": point.high, "low": point.low, "volume": point.volume}
    return Result(summary | dict(only), [card], [history])


def _change(history: History, base: float | None) -> tuple[float | None, str]:
    """From `base` to the last price, in percent and in words."""
    last = history.points[-1].price
    change_pct = (last / base - 1) * 100 if base and base > 0 else None
    if history.currency == "%" and base is not None:
        return change_pct, formats.basis_points(last - base)
    return change_pct, formats.movement(change_pct)


def _base(history: History) -> str:
    """The close that the change is measured from."""
    if history.previous_close is None:
        return dated_price(history, history.points[0])
    price = _price(history, history.previous_close)
    if history.previous_day:
        return f"{price} on {history.previous_day}, the last close before the period"
    return f"{price}, the close before {history.points[0].day}"


def _price(history: History, value: float | None) -> str:
    return formats.price(value, history.currency, digits=formats.digits_for(history.listing.kind))


def dated_price(history: History, point: Point) -> str:
    return f"{_price(history, point.price)} on {point.when}"
