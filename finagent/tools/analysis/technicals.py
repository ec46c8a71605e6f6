"""Moving averages, momentum and bands at the latest close."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from finagent.finance.indicators import check_period, indicators
from finagent.finance.prices import why_not_daily
from finagent.language.parameters import Fill, Ticker, Unset
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import charting, formats, series
from finagent.tools.cards import Card
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

LONGEST_PERIOD_FOR_A_YEAR = 60
"""A longer smoothed look-back has not settled within a year of closes."""
OVERBOUGHT, OVERSOLD = 70, 30


@tool_spec(
    group="analysis",
    keywords="""technicals, technical, technical analysis, technical indicators, indicators, rsi,
        relative strength index, macd, sma, ema, dma, moving average, moving averages, bollinger, bollinger bands,
        overbought, oversold, momentum""",
    words="simple, exponential, above, below, trading, signal, line, histogram, bands, or, level, analyse, analyze",
    charted=charting.again,
    examples=[
        "RSI for Nvidia",
        "Is Apple above its 200-day moving average?",
        "technical indicators for Reliance",
        "Is Tesla overbought?",
        "MACD on bitcoin",
        "Where are the Bollinger bands for SPY?",
        "100 day SMA of Amazon",
        "Has the 50-day crossed over the 200-day on the S&P 500?",
        "What do the charts say about AMD's momentum?",
        "9 EMA TSLA",
        "Does Intel look oversold after this slide?",
        "golden cross or death cross on gold?",
        "Is Barclays in an uptrend?",
        "Give me a quick TA read on Coinbase",
        "support and resistance levels and trading signals for Netflix",
    ],
)
def get_technical_indicators(
    market: Market,
    ticker: Ticker,
    period: Annotated[int | Unset, Field(description="Extra look-back in days, 2 to 400"), Fill("days")] = None,
) -> Result:
    """Technical indicators: moving averages (SMA, EMA), RSI, MACD and Bollinger bands."""
    period = period or None
    if period:
        check_period(period)
    listing, history = market.resolve(ticker), None
    if period and period > LONGEST_PERIOD_FOR_A_YEAR:
        history = market.history(listing, Span("5Y"), full=True)
    # A source that thins five years to weekly prices still gives one year's daily.
    if history is None or why_not_daily(series.prices_of(history).since_last_gap().days):
        history = market.history(listing, Span("1Y"), full=True)
    prices = series.prices_of(history)
    found, close = indicators(prices, period), prices.closes[-1]
    digits = formats.digits_for(listing.kind)

    def level(value: float) -> str:
        return formats.price(value, digits=digits)

    facts = {}
    for name, averages in (("SMA", found.sma), ("EMA", found.ema)):
        for days, value in averages.items():
            side = "at" if level(close) == level(value) else "above" if close > value else "below"
            facts[f"{name} {days}"] = f"{level(value)}, price {side}"
    for days, value in found.rsi.items():
        zone = "overbought" if value >= OVERBOUGHT else "oversold" if value <= OVERSOLD else "neutral"
        facts[f"RSI {days}"] = f"{formats.number(value)}, {zone}"
    if macd := found.macd:
        facts["MACD 12/26/9"] = f"{level(macd.line)}, signal {level(macd.signal)}, histogram {level(macd.histogram)}"
    for days, bands in found.bollinger.items():
        facts[f"Bollinger {days}"] = f"{level(bands.lower)} to {level(bands.upper)}"
    notes = [*series.withheld_notes(found.withheld), "Look-backs are in trading days."]
    if not facts:
        notes = series.withheld_notes({"indicators": found.withheld["SMA 20"]})
    closes = list(zip(prices.days, prices.closes, strict=True))
    card = Card(
        title=history.listing.label,
        headline=f"{formats.price(close, history.currency, digits)} on {prices.days[-1]}",
        facts=facts,
        chart=Chart.lines("Close", history.currency, {"Close": closes[-prices.days_a_year :]}),
        notes=notes,
    )
    data = {"listing": history.listing, "currency": history.currency, "day": prices.days[-1], "price": close}
    return Result(data | asdict(found), [card], [history])
