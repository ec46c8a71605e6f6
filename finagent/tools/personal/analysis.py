"""The user's portfolio in depth: performance, exposure, risk, lots and income."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from finagent.errors import FinagentError, InputError, NoData
from finagent.language.parameters import AnyCase, End, Fill, Start
from finagent.language.text import one_line
from finagent.market import places, spans
from finagent.market.records import Record
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.portfolio.source import Portfolio
from finagent.tools import charting, series
from finagent.tools.cards import Card
from finagent.tools.personal import holding_cards, return_cards
from finagent.tools.personal.shared import Only, all_notes, part
from finagent.tools.spec import Result, tool_spec

if TYPE_CHECKING:
    from finagent.portfolio.analysis.daily import Benchmark
    from finagent.portfolio.book import Book

View = Literal["performance", "exposure", "risk", "lots", "income"]

_MINE = "my portfolio, our portfolio, my holdings, my investments, my stocks"
_COMPARING = """have i beaten, did i beat, am i beating, have i outperformed, did i outperform, am i outperforming,
    am i underperforming, have i underperformed, did i underperform, have i done better than, did i do better than,
    am i doing better than"""
# Each of these says both that the question is about the user's own holdings, and which view answers it.
_ASKING: dict[View, str] = {
    "performance": f"""{_COMPARING}, how have i done, how did i do, my time weighted return, my time-weighted return,
        my twr""",
    "exposure": """am i diversified, diversified am i, concentrated am i, am i concentrated, my exposure,
        my sector exposure, my country exposure, my currency exposure, my sector allocation, my sector breakdown,
        my concentration, my diversification, my funds overlap, my etfs overlap""",
    "risk": """my risk, my volatility, my beta, my portfolio beta, my drawdown, my max drawdown,
        risk am i taking""",
    "lots": """my lots, my tax lots, my capital gains, my realised gains, my realized gains, my holding periods,
        my short term gains, my long term gains, my short-term gains, my long-term gains, gains did i realise,
        gains did i realize, gains have i realised, gains have i realized""",
    "income": """my dividends, my dividend income, my investment income, my expected income, my expected dividends,
        income did i get, income did i receive, income have i received, dividends did i get, dividends did i receive,
        dividends have i received, income will i get, dividends will i get, income will i receive,
        dividends will i receive, income will i get next year, dividends will i get next year,
        income will i receive next year, dividends will i receive next year, my dividend income next year""",
}
# These choose a view once the portfolio has been named.
_CHOOSING: dict[View, str] = {
    "performance": """beat, beaten, beating, outperformed, outperform, outperforming, underperformed,
        time weighted return, time-weighted return""",
    "exposure": """exposure, concentrated, concentration, diversified, diversification, overlap, sector exposure,
        country exposure, currency exposure, sector allocation, sector breakdown, by sector, by country, by currency,
        by asset class""",
    "risk": "risk, risky, volatile, volatility, beta, drawdown, max drawdown, correlation, correlated",
    "lots": "lots, tax lots, holding periods, capital gains",
    "income": "income, dividend income, dividend yield, yield",
}
_VIEW = Fill("choice", choices={view: f"{_ASKING[view]}, {_CHOOSING[view]}" for view in _ASKING})
_AGAINST = Fill(
    "instrument",
    before=f"""{_COMPARING}, beat, beaten, beating, outperformed, outperform, outperforming, underperformed,
        underperform, underperforming, better than, vs, versus, against, compared to, compared with, relative to""",
    plain=False,
)
_DIVIDEND_YEAR = timedelta(days=400)


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    """A plain question must say enough to choose a view, and nothing that the view would pass over."""
    view = arguments.get("view", "performance")
    if view == "exposure":
        return arguments.keys() == {"view"}
    return bool(arguments) and (view in ("performance", "risk") or "benchmark" not in arguments)


@tool_spec(
    group="personal",
    keywords=", ".join([_MINE, "my return, my performance", *_ASKING.values()]),
    # With no period or benchmark, these words ask for today's valuation.
    words="""how is, how's, how has, compare, the market, performance, perform, performed, performing, done,
        doing, return""",
    accepts=_is_whole,
    charted=charting.again,
    examples=[
        "Have I beaten the S&P 500 this year?",
        "How did my portfolio do in 2024?",
        "What is my time-weighted return since I started?",
        "Would I have been better off just buying an index fund with the same money?",
        "Which of my holdings contributed most to my return, and which dragged?",
        "How concentrated is my portfolio?",
        "Am I diversified enough, or too exposed to one sector?",
        "How much of my money is in tech, counting what is inside my funds?",
        "Do my ETFs overlap?",
        "What is my split between stocks and bonds, countries and currencies?",
        "How risky is my portfolio? Volatility, beta and worst drawdown",
        "Which of my positions move together?",
        "my realised capital gains in 2025, short and long term",
        "Which of my tax lots are at a loss that I could harvest?",
        "When do my Nvidia shares become long term?",
        "What dividend income will I get next year?",
        "How much did I receive in dividends and interest each year?",
        "Are too many of my eggs in one basket?",
        "How badly could my investments suffer in a crash?",
        "How much of what I hold is outside the US?",
    ],
)
def analyze_portfolio(
    market: Market,
    portfolio: Portfolio,
    view: Annotated[View, AnyCase, _VIEW] = "performance",
    start: Start = None,
    end: End = None,
    benchmark: Annotated[str, Field(description="Index or fund. Default: the home index"), _AGAINST] = "",
    only: Only = "",
) -> Result:
    """Analyse the user's own portfolio. Views: performance against a benchmark; exposure by class, sector, country
    and currency, with concentration; risk; lots, with realised and unrealised gains; income, past and expected."""
    from finagent.portfolio.book import open_book

    if view == "exposure" and (start or end):
        raise InputError("Exposure is of what is held today, so it takes no dates. Leave out start and end.")
    if view == "income" and start and start >= spans.today() and (end or date.max) > spans.today():
        # Of the future there is one figure, for the next twelve months, and it says so.
        start = end = None
    span = Span.of("1Y", start, end or spans.today())
    first, last = span.start or spans.today(), span.end or spans.today()
    entries = portfolio.entries()
    scope, chosen = part(entries, only)
    since = {
        "performance": min(entry.day for entry in entries),
        "risk": first - spans.LONGEST_CLOSURE,
        "income": spans.today() - _DIVIDEND_YEAR,
    }.get(view)
    book = open_book(entries, market, chosen, since)
    index, notes = None, list[str]()
    if since and view != "income":
        index, notes = _benchmark(market, book, benchmark, since)
    data, cards, records = _view(view, book, first if view == "risk" else start, last if end else None, index, market)

    data["notes"] = all_notes(book, data["notes"] + notes)
    cards = [card.model_copy(update={"title": card.title + scope}) for card in cards]
    cards[0] = cards[0].model_copy(update={"notes": [one_line(note) for note in data["notes"]]})
    return Result({"view": view, **data}, cards, records)


def _view(
    view: View, book: "Book", start: date | None, end: date | None, index: "Benchmark | None", market: Market
) -> tuple[dict[str, Any], list[Card], list[Record]]:
    from finagent.portfolio.analysis import exposure, gains, income, performance, risk

    last = end or spans.today()
    histories: list[Record] = [*book.prices.histories.values(), *book.prices.past_rates.values()]
    compared = histories + ([index.history] if index else [])
    match view:
        case "performance":
            # No real trade agrees with made-up prices.
            returns, curves = performance.performance(book, start, last, index, check_prices=not market.sample)
            return asdict(returns), return_cards.performance(returns, curves), compared
        case "risk":
            swings, curves = risk.risk(book, start or last, last, index)
            return asdict(swings), return_cards.risk(swings, curves), compared
        case "exposure":
            shares, records = exposure.exposure(book)
            return asdict(shares), holding_cards.exposure(shares), book.records + records
        case "lots":
            lots = gains.gains(book, start, end)
            return asdict(lots), holding_cards.gains(lots), book.records
        case "income":
            paid = income.income(book, start, end)
            return asdict(paid), holding_cards.income(paid), book.records + histories


def _benchmark(market: Market, book: "Book", name: str, since: date) -> tuple["Benchmark | None", list[str]]:
    """One that was named must be had. Without the default one, the portfolio's own figures still stand."""
    from finagent.portfolio.analysis.daily import Benchmark

    prices = book.prices
    # A currency's code starts with that of its country.
    home = places.home_index(market.settings.market.home or prices.base[:2]) or "^GSPC"
    try:
        listing = series.require_price(market.resolve(name or home))
        span = Span(start=since - spans.LONGEST_CLOSURE, end=spans.today())
        held = (each for each in prices.histories.values() if each.listing.yahoo == listing.yahoo)
        history = next(held, None) or prices.ask(lambda source: source.history(listing, span, full=True))
        if not (currency := series.currency_of(history)):
            raise NoData(f"The currency of {listing.label} is not known. Name a fund that tracks it.")
    except FinagentError as error:
        if name:
            raise
        return None, [f"No comparison. {error}"]
    if currency not in prices.past_rates:
        prices.fetch_rates({currency: since})
    return Benchmark(history, currency), []
