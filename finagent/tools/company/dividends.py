"""The dividends that a share or a fund has paid."""

from datetime import date

from dateutil.relativedelta import relativedelta

from finagent.errors import NoData
from finagent.language.parameters import Security
from finagent.market.records import Event, History
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.prices.history import dated_price
from finagent.tools.spec import Result, tool_spec


@tool_spec(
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
    if history.dividends_left_out and not history.dividends:
        raise NoData(f"No dividend of {history.listing.label} can be trusted. {' '.join(history.notes)}")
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
        facts={"Payments in the last year": str(len(recent)), "Price": dated_price(history, last)},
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
