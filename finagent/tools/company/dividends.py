"""The dividends that a share or a fund has paid."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import cast

from finagent.errors import FinagentError, NoData
from finagent.language.parameters import End, Security, Start
from finagent.market import spans
from finagent.market.dividends import last_year
from finagent.market.records import Event, History, KeyStats, Record
from finagent.market.service import Market, in_parallel
from finagent.market.spans import Span
from finagent.tools import charting, formats, series
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.prices.history import dated_price
from finagent.tools.spec import Result, tool_spec

MAX_ROWS = 6
MAX_YEARS = 10


@tool_spec(
    group="company",
    keywords="""dividend, div, divi, payout, distribution, ex dividend, ex div, dividend yield, yield, divvy, dps,
        dividend per share, quarterly dividend""",
    words="""pay, paid, paying, payment, history, historical, record, per share, how much, last, recent, annual, amount,
        past, pay out, paid out, when, date, how often, frequency, list, schedule, info, details, track record, any, go,
        shareholders, next dividend, next ex dividend, next ex-dividend, ex-date""",
    charted=charting.again,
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
def get_dividends(market: Market, ticker: Security, start: Start = None, end: End = None) -> Result:
    """Dividends paid per share: the whole record or that between dates, the yield, the next ex-date and splits."""
    span, listing = Span.of("MAX", start, end), market.resolve(ticker)
    jobs: list[Callable[[], Record]] = [
        partial(market.history, listing, Span("MAX"), full=True),
        partial(market.stats, listing, full=True),
    ]
    history, stats = in_parallel(lambda job: job(), jobs)
    if not isinstance(history, History):
        raise cast(FinagentError, history)
    if history.dividends is None:
        raise NoData(
            f"The source that answered lists no dividends for {history.listing.label}; Yahoo does. "
            "Add yahoo to the providers or try again later, or ask for the key stats, which have the yield."
        )
    if history.dividends_left_out and not history.dividends:
        raise NoData(f"No dividend of {history.listing.label} can be trusted. {' '.join(history.notes)}")
    last = history.points[-1]
    recent = last_year(history.dividends, last.day)
    total = sum(event.value for event in recent)
    yield_pct = total / last.price * 100 if last.price > 0 else None
    first, final = span.start or date.min, span.end or date.max
    paid = [each for each in history.dividends if first <= each.day <= final]
    splits = {each.day: each.value for each in history.splits or () if first <= each.day <= final}
    announced = stats.ex_dividend_date if isinstance(stats, KeyStats) else None
    # Until the next one is declared, a source keeps the last.
    coming = announced if announced and announced >= spans.today() else None
    data = {
        "listing": history.listing,
        "currency": history.currency,
        "price": last.price,
        "trailing_dividend": round(total, 10),
        "trailing_yield_pct": yield_pct,
        "next_ex_date": coming,
        "dividends": paid,
        "splits": splits,
    }
    headline = f"{_per_share(total, history)} a share in the last year, a yield of {formats.percent(yield_pct)}"
    facts = {"Payments in the last year": str(len(recent)), "Price": dated_price(history, last)}
    notes = ["Amounts are adjusted for later splits."] if paid and history.splits else []
    if span.start:
        in_all = _per_share(sum(each.value for each in paid), history)
        headline, facts = f"{in_all} a share in {counted(len(paid), 'payment')}, {span}", {}
        if then := [point for point in history.points if first <= point.day <= final]:
            year = sum(each.value for each in last_year(history.dividends, then[-1].day))
            facts[f"Yield of the year to {then[-1].day}"] = formats.percent(year / then[-1].price * 100)
        notes += series.coverage_notes(history, span, for_change=False)
    elif paid:
        facts["On record"] = f"{counted(len(paid), 'payment')} since {paid[0].day}"
    else:
        headline, facts = f"none paid since {history.points[0].day}", {}
    if totals := _by_year(paid, span.start or history.points[0].day, min(span.end or last.day, last.day)):
        facts["By calendar year"] = ", ".join(f"{year} {_per_share(sum_, history)}" for year, sum_ in totals.items())
    if splits:
        latest = list(splits.items())[-MAX_ROWS:]
        facts["Latest splits"] = ", ".join(f"{formats.split_ratio(ratio)} on {day}" for day, ratio in latest)
    if coming or (recent and isinstance(stats, KeyStats)):
        facts["Next ex-date"] = str(coming or "none announced at this source")
    rows = [[str(each.day), _per_share(each.value, history)] for each in reversed(paid[-MAX_ROWS:])]
    table = Table(columns=["Ex-date", "Per share"], rows=rows) if rows else None
    by_year = {"Dividends": {str(year): total for year, total in totals.items()}}
    chart = Chart.columns("Dividends per share, by calendar year", history.currency, by_year)
    card = Card(
        title=f"{history.listing.label} dividends",
        headline=headline,
        facts=facts,
        table=table,
        chart=chart,
        notes=notes,
    )
    return Result(data, [card], [history])


def _by_year(paid: Sequence[Event], first: date, last: date) -> dict[int, float]:
    """The latest calendar years that lie whole between two days, from that of the first payment on."""
    whole = range((first - spans.DAY).year + 1, (last + spans.DAY).year)
    years = [year for year in whole if paid and year >= paid[0].day.year][-MAX_YEARS:]
    return {year: sum(each.value for each in paid if each.day.year == year) for year in years} if len(years) > 1 else {}


def _per_share(value: float, history: History) -> str:
    value = round(value, 4)
    return formats.price(value, history.currency, digits=2 if round(value, 2) == value else 4)
