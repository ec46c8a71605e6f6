"""What a trading rule on technical indicators would have made, beside buying and holding."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.finance.performance import Performance, measure
from finagent.finance.signals import NAMES, read_rule
from finagent.finance.trading import Trade, closes_needed, follow
from finagent.language.parameters import End, Start, Ticker, Unset, Window
from finagent.market import spans
from finagent.market.records import History
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import charting, formats, series
from finagent.tools.amounts import Lenient
from finagent.tools.analysis.performance import RISK_FREE_PCT
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

TRADES_SHOWN = 10
# Enough for the weekends and holidays of any exchange.
DAYS_A_CLOSE = 1.6

_BUY = f'Such as "sma(20) > sma(50)" or "rsi(14) crosses above 30 and close > sma(200)". Of: {NAMES}'


@tool_spec(
    group="analysis",
    keywords="strategy, trading strategy, trading rule, trading system, crossover, mean reversion, trend following",
    charted=charting.again,
    examples=[
        "Would buying SPY on every golden cross and selling on the death cross have beaten holding it?",
        "How well does it work to own QQQ only while it is above its 200-day line?",
        "Had I bought Nike whenever it was oversold and got out when overbought, what would I have made?",
        "win rate and number of trades of a 9/21 EMA system on gold",
        "Simulate trading Tesla on MACD signals since 2021, with 0.1% commission",
        "Is a Bollinger band bounce strategy profitable on Ethereum?",
        "backtest a 55-day breakout with an exit at the 20-day low",
        "Does trend following or market timing pay on the Nasdaq?",
        "Try my entry and exit rules on ten years of Microsoft prices",
        "historical results of a technical trading strategy against buy and hold",
        "What if I bought each dip of 10% in a month and sold on the rebound?",
    ],
)
def backtest_strategy(
    market: Market,
    ticker: Ticker,
    buy: Annotated[str, Field(description=_BUY, max_length=200)],
    sell: Annotated[str | Unset, Field(description="Default: when buy no longer holds", max_length=200)] = None,
    window: Window = "5Y",
    start: Start = None,
    end: End = None,
    cost_pct: Annotated[float, Field(description="Of each purchase and sale"), Lenient] = 0,
) -> Result:
    """Backtest a trading rule on one instrument's daily closes, long only, against buy and hold."""
    entry, way_out = read_rule(buy), read_rule(sell) if sell else None
    span = Span.of(window, start, end)
    first = _first_day(span)
    lead = timedelta(days=closes_needed(entry, way_out) * DAYS_A_CLOSE) + spans.LONGEST_CLOSURE
    fetched = Span(start=max(first, date.min + lead) - lead, end=span.end or spans.today()) if first else Span("MAX")
    history = market.history(series.require_price(market.resolve(ticker)), fetched, full=True)
    result = follow(series.prices_of(history), first or date.min, entry, way_out, cost_pct)
    followed, held = measure(result.values, RISK_FREE_PCT), measure(result.held, RISK_FREE_PCT)
    closed = [trade for trade in result.trades if trade.sold]
    wins = sum(trade.return_pct > 0 for trade in closed)
    rules = {"buy": str(entry), "sell": str(way_out or "that is no longer so")}

    notes = [
        "Each signal is traded at the next day's close, with all the money. It starts in cash, which earns nothing.",
        "Before tax. A rule that was picked for its past results tends to do worse afterwards.",
        *series.withheld_notes(held.withheld | followed.withheld),
    ]
    if first and followed.start - first > series.SAME_DATES:
        notes.append(f"The test starts on {followed.start}, not {first}: the history before it is too short.")
    if (span.end or spans.today()) - followed.end > series.SAME_DATES:
        notes.append(f"The history of {history.listing.ticker} ends on {followed.end}.")
    own, other = (formats.percent(each.total_return_pct, signed=True) for each in (followed, held))
    lines = {"The rule": result.values, "Buy and hold": result.held}
    card = Card(
        title=history.listing.label,
        headline=f"the rule {own}, buy and hold {other}, {followed.start} to {followed.end}",
        facts={
            "Rule": f"buy when {rules['buy']}; sell when {rules['sell']}",
            "Trades": _tally(result.trades, len(closed), wins),
            "Days invested": formats.percent(result.invested_pct),
            "Costs": f"{formats.exact(cost_pct)}% of each purchase and sale" if cost_pct else "none",
            "Basis": series.dividend_basis(history),
        },
        table=_comparison(followed, held),
        chart=Chart.lines(
            "Value of 100",
            series.currency_of(history),
            {name: zip(x.days, (100 * value for value in x.closes), strict=True) for name, x in lines.items()},
        ),
        notes=notes,
    )
    data = {
        "listing": history.listing,
        "currency": history.currency,
        **rules,
        "cost_pct": cost_pct,
        "risk_free_pct": RISK_FREE_PCT,
        "dividends_included": series.includes_dividends(history),
        "strategy": _statistics(followed),
        "buy_and_hold": _statistics(held),
        "invested_pct": result.invested_pct,
        "closed_trades": len(closed),
        "winning_trades": wins,
        "rows": result.trades,
    }
    return Result(data, [card, _trades_card(history, result.trades)] if result.trades else [card], [history])


def _first_day(span: Span) -> date | None:
    """None for the whole history."""
    today = spans.today()
    if span.start or span.window == "MAX":
        return span.start
    if span.window == "YTD":
        return today.replace(month=1, day=1)
    if span.window not in spans.MONTHS:
        raise InputError(f"The window {span.window} is too short to test a rule on daily closes. Give 1M or more.")
    return spans.window_start(span.window, today)


def _statistics(performance: Performance) -> dict[str, object]:
    """These values have the dividends in them, so they give no return from price alone."""
    return {name: value for name, value in asdict(performance).items() if name != "price_return_pct"}


def _tally(trades: Sequence[Trade], closed: int, wins: int) -> str:
    if not trades:
        return "none, as the rule never called for a purchase"
    parts = [f"{closed} closed, {wins} of them at a profit"] if closed else []
    if trades[-1].sold is None:
        parts.append(f"one open since {trades[-1].bought}")
    return "; ".join(parts)


def _comparison(*both: Performance) -> Table:
    rows = [
        ["Total return", *(formats.percent(each.total_return_pct, signed=True) for each in both)],
        ["Annual return", *(formats.percent(each.annual_return_pct, signed=True) for each in both)],
        ["Volatility (annualised)", *(formats.percent(each.volatility_pct) for each in both)],
        ["Max drawdown", *(formats.percent(each.drawdown.depth_pct if each.drawdown else None) for each in both)],
        [f"Sharpe ratio (risk-free rate {RISK_FREE_PCT}%)", *(formats.number(each.sharpe) for each in both)],
    ]
    return Table(columns=["", "The rule", "Buy and hold"], rows=[row for row in rows if row[2] != formats.UNKNOWN])


def _trades_card(history: History, trades: Sequence[Trade]) -> Card:
    digits = formats.digits_for(history.listing.kind)
    rows = [
        [
            str(trade.bought),
            formats.price(trade.buy_price, history.currency, digits),
            str(trade.sold or "still held"),
            formats.price(trade.sell_price, history.currency, digits),
            formats.percent(trade.return_pct, signed=True),
        ]
        for trade in trades[-TRADES_SHOWN:]
    ]
    return Card(
        title="Trades",
        headline=f"the last {TRADES_SHOWN} of {len(trades)}" if len(trades) > TRADES_SHOWN else "",
        table=Table(columns=["Bought", "Buy price", "Sold", "Sale or last price", "Return"], rows=rows),
        notes=["Prices are adjusted for splits."] if history.listing.has_shares else [],
    )
