"""Past prices and dividends."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

from finagent.errors import NoData
from finagent.language.parameters import End, Security, Start, Ticker, Window
from finagent.market.records import Event, History, Point
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import formats
from finagent.tools.cards import Card, Table, thinned
from finagent.tools.defining import Result, finance_tool

MAX_ROWS = 10
LONGEST_CLOSURE = timedelta(days=10)


@finance_tool(
    group="prices",
    keywords="price history, stock history, historical, historic, chart, graph, plot, trend, price action, past prices",
    words="""history, price, close, closing, closed, quote, done, doing, perform, performed, performing, moved, move,
        movement, change, changed, up, down, gain, gained, lost, lose, risen, rise, rose, fallen, fall, fell, dropped,
        drop, gone, go, grown, fared, trading, trade, traded, trended, trending, level, rate, yield, worth, cost, daily,
        intraday, high, low, highest, lowest, high and low, highest and lowest, range, data, index, etf, fund, percent,
        percentage, exchange rate, up or down, how far, where, draw, going back, value, by, finish, finished, end,
        ended, settle, settled, faring, travelled, behaved, climbed, slid, jumped, swing, line, view, got on,
        closing price, each day, day by day, whole, full""",
    bare=True,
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
    market: Market, ticker: Ticker, window: Window = "1M", start: Start = None, end: End = None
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
    change_pct = (last.price / base - 1) * 100 if base and base > 0 else None
    moved = formats.movement(change_pct)
    if history.currency == "%" and base is not None:
        moved = f"{last.price - base:+.2f} percentage points"
    facts = {
        "From": f"{_price(history, base)}, the close before {first.day}"
        if history.previous_close
        else _dated(history, first),
        "High": _dated(history, high),
        "Low": _dated(history, low),
    }
    rows = [[_when(point), _price(history, point.price)] for point in points]
    card = Card(
        title=f"{history.listing.label}, {span}",
        headline=f"{moved} to {_dated(history, last)}" if base else _dated(history, last),
        facts=facts if base else {},
        table=Table(columns=["Date", "Close"], rows=rows) if 1 < len(rows) <= MAX_ROWS else None,
        series=thinned([point.price for point in points]),
        notes=["Closing prices, adjusted for splits, without dividends."]
        if _has_shares(history) and not last.time
        else [],
    )
    summary = {"window": None if span.start else window, "start": first.day, "end": last.day, "start_price": base}
    summary |= {"end_price": last.price, "change_pct": change_pct, "high": high.price, "low": low.price}
    return Result(summary | dict(history), [card], [history])


def _one_day(market: Market, ticker: str, day: date) -> Result:
    """The close of `day`, or the last one before it if the market was shut."""
    history = market.history(ticker, Span(start=day - LONGEST_CLOSURE, end=day))
    point = history.points[-1]
    notes = [] if point.day == day else [f"The source has no close for {day}. This is the last one before it."]
    if _has_shares(history):
        notes.append("Adjusted for later splits.")
    card = Card(title=history.listing.label, headline=_dated(history, point), notes=notes)
    only = history.model_copy(update={"points": (point,), "dividends": None, "splits": None})
    return Result({"start": point.day, "end": point.day, "end_price": point.price} | dict(only), [card], [history])


def _has_shares(history: History) -> bool:
    return history.listing.kind in ("stock", "etf", "fund")


def _price(history: History, value: float | None) -> str:
    return formats.price(value, history.currency, digits=formats.digits_for(history.listing.kind))


def _when(point: Point) -> str:
    return f"{point.day} {point.time}" if point.time else str(point.day)


def _dated(history: History, point: Point) -> str:
    return f"{_price(history, point.price)} on {_when(point)}"


@finance_tool(
    group="company",
    keywords="dividend, div, divi, payout, distribution, ex dividend, ex div, dividend yield, yield, divvy, dps",
    words="""pay, paid, paying, payment, history, historical, record, per share, how much, last, recent, annual, amount,
        past, pay out, paid out, when, date, how often, frequency, list, schedule, info, details, track record, any, go,
        shareholders""",
    examples=[
        "Does Coca-Cola pay a dividend?",
        "Johnson & Johnson dividend history",
        "How much did Shell pay out per share last time?",
        "When was Apple's last ex-dividend date?",
        "What's the dividend yield on Verizon?",
        "SCHD distributions",
        "Has Pfizer been raising its payout?",
        "How often does Realty Income pay shareholders?",
        "What income would I get from holding ITC?",
        "Did Intel cut its divi?",
        "recent dividend payments by Lloyds",
        "How much cash does Microsoft hand back to its investors each quarter?",
        "Is Unilever a good income stock, and when is the next payment?",
        "What does Chevron pay out to people who own it?",
    ],
)
def get_dividends(market: Market, ticker: Security) -> Result:
    """Dividends paid per share, with dates and yield."""
    history = market.history(ticker, Span("5Y"), full=True)
    if history.dividends is None:
        raise NoData(
            f"The source that answered lists no dividends for {history.listing.label}; Yahoo does. "
            "Add yahoo to the providers or try again later, or ask for the key stats, which have the yield."
        )
    last = history.points[-1]
    recent = _last_year(history.dividends, last.day)
    total = sum(event.value for event in recent)
    yield_pct = total / last.price * 100 if last.price > 0 else None
    data = {
        "listing": history.listing,
        "currency": history.currency,
        "price": last.price,
        "trailing_dividend": round(total, 10),
        "trailing_yield_pct": yield_pct,
        "dividends": history.dividends,
    }
    title = f"{history.listing.label} dividends"
    if not history.dividends:
        return Result(data, [Card(title=title, headline=f"none paid since {history.points[0].day}")], [history])
    rows = [[str(event.day), _per_share(event.value, history)] for event in reversed(history.dividends[-6:])]
    card = Card(
        title=title,
        headline=f"{_per_share(total, history)} a share in the last year, a yield of {formats.percent(yield_pct)}",
        facts={"Payments in the last year": str(len(recent)), "Price": _dated(history, last)},
        table=Table(columns=["Ex-date", "Per share"], rows=rows),
    )
    return Result(data, [card], [history])


def _last_year(dividends: tuple[Event, ...], day: date) -> list[Event]:
    recent = [event for event in dividends if event.day > day - relativedelta(years=1)]
    # Ex-dates drift by a few days, so twelve months can hold both this year's payment and the one it repeats.
    if 1 < len(recent) <= 13 and (recent[-1].day - recent[0].day).days > 350:
        return recent[1:]
    return recent


def _per_share(value: float, history: History) -> str:
    value = round(value, 4)
    return formats.price(value, history.currency, digits=2 if round(value, 2) == value else 4)
