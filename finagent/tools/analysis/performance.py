"""Return and risk of one or several instruments over a period."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from pydantic import Field

from finagent.errors import FinagentError, InputError
from finagent.finance.performance import Performance, Relation, measure, relate
from finagent.finance.prices import Prices
from finagent.language.parameters import End, NotWith, Start, Tickers, Window, is_a
from finagent.market import places
from finagent.market.currencies import major
from finagent.market.records import History, Listing
from finagent.market.service import Market, in_parallel
from finagent.market.spans import Span
from finagent.tools import charting, formats, series
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

RISK_FREE_PCT = 0
"""No one rate suits every currency and period, so the Sharpe ratio is of the whole return, and says so."""


@dataclass(frozen=True)
class _Analysis:
    history: History
    prices: Prices
    performance: Performance
    index: History | None
    relation: Relation
    dates: str
    withheld: dict[str, str]


@tool_spec(
    group="analysis",
    keywords="""performance, performed, perform, total return, annual return, annualised return, annualized return,
        cagr, volatility, volatile, drawdown, sharpe, sharpe ratio, beta, correlation, correlated, return,
        average annual return, average yearly return,
        risk metrics, risk and return, risk-adjusted, outperform, outperformed, underperformed, beat, beaten""",
    bare=True,
    words="""max, maximum, worst, analyse, analyze, analysis, compare, vs, versus, against, between,
        and, or, with dividends, including dividends, annualised, annualized, historical, which, more, done better,
        performed better, did better, do better, done, stats, metrics, index, total""",
    charted=charting.again,
    examples=[
        "How volatile has Tesla been over the past year?",
        "Total return of Coca-Cola over 10 years with dividends",
        "Sharpe ratio of QQQ",
        "What was Meta's worst drawdown in the last five years?",
        "Has Nvidia beaten the S&P 500 since 2020?",
        "correlation between gold and bitcoin",
        "Which was the better investment over 3 years, Visa or Mastercard?",
        "Infosys 5y CAGR",
        "How bumpy a ride has Shopify been for its holders?",
        "risk-adjusted returns of VTI, VXUS and BND",
        "Do Exxon and Chevron move together?",
        "How far did Netflix fall from its peak, and did it recover?",
        "What has Unilever returned per year on average?",
        "realised vol and beta for AMD, YTD",
        "Is Palantir riskier than the market?",
        "Are bonds a hedge for SPY: does one go the opposite way and diversify the other?",
        "How wild are the swings in Coinbase, as a standard deviation?",
    ],
)
def analyze_performance(
    market: Market,
    tickers: Annotated[
        Tickers,
        NotWith("total return, dividends", when=is_a("index")),
        # The beta is always to the home index.
        NotWith("beta vs, beta versus, beta against, beta to, beta with"),
    ],
    window: Annotated[Window, Field(description="Default 1Y")] = "1Y",
    start: Start = None,
    end: End = None,
) -> Result:
    """Total and annual return, volatility, drawdown, Sharpe, beta and correlation of one or more instruments."""
    span = Span.of(window, start, end)
    names = list(dict.fromkeys(tickers))
    resolved = in_parallel(lambda name: series.require_price(market.resolve(name)), names)
    histories = _histories(market, [listing for listing in resolved if isinstance(listing, Listing)], span)

    found: dict[str, _Analysis] = {}
    missing = {}
    for name, listing in zip(names, resolved, strict=True):
        history = histories[listing.yahoo] if isinstance(listing, Listing) else listing
        if isinstance(history, FinagentError):
            missing[name] = str(history)
            continue
        index = _home_index(history.listing)
        try:
            found[history.listing.yahoo] = _analyse(history, histories.get(index.yahoo) if index else None)
        except InputError as error:
            missing[name] = str(error)
    if not found:
        raise InputError(" ".join(dict.fromkeys(missing.values())))

    analyses = list(found.values())
    between = relate(analyses[0].prices, analyses[1].prices) if len(analyses) == 2 else None
    notes = [f"{name} is missing. {reason}" for name, reason in missing.items()]
    notes += [note for each in analyses for note in series.coverage_notes(each.history, span)]
    card = _single_card(analyses[0], notes) if len(analyses) == 1 else _comparison_card(analyses, between, notes)
    data = {
        "instruments": [_data(each) for each in analyses],
        "correlation": between.correlation if between else None,
        "risk_free_pct": RISK_FREE_PCT,
        "missing": missing,
    }
    indexes = [each.index for each in analyses if each.index and each.relation.beta is not None]
    return Result(data, [card], [*(each.history for each in analyses), *indexes])


def _histories(market: Market, listings: Sequence[Listing], span: Span) -> dict[str, History | FinagentError]:
    """Of the listings and their home indexes, by Yahoo's symbol."""
    found: dict[str, History | FinagentError] = {}

    def fetch(*more: Listing | None) -> None:
        wanted = {listing.yahoo: listing for listing in more if listing and listing.yahoo not in found}
        replies = in_parallel(lambda listing: market.history(listing, span, full=True), wanted.values())
        found.update(zip(wanted, replies, strict=True))

    fetch(*listings, *map(_home_index, listings))
    # The country of a symbol outside the directory may be known only from its reply.
    replies = [found[listing.yahoo] for listing in listings]
    fetch(*(_home_index(reply.listing) for reply in replies if isinstance(reply, History)))
    return found


def _home_index(listing: Listing) -> Listing | None:
    index = places.home_index(listing.country) if listing.country else None
    return index if index and index.yahoo != listing.yahoo else None


def _analyse(history: History, index: History | FinagentError | None) -> _Analysis:
    prices = series.prices_of(history)
    performance = measure(prices, RISK_FREE_PCT)
    if isinstance(index, History):
        try:
            relation = relate(prices, series.prices_of(index))
        except InputError:
            relation = Relation(withheld="the home index has too few prices")
    elif index:
        relation = Relation(withheld="the home index's prices are unavailable")
    else:
        relation = Relation(withheld=None if history.listing.kind == "index" else "there is no home index")
    first = str(performance.start)
    if history.previous_close is not None:
        first = f"the close of {first}" if history.previous_day else f"the close before {history.points[0].day}"
    return _Analysis(
        history=history,
        prices=prices,
        performance=performance,
        index=index if isinstance(index, History) else None,
        relation=relation,
        dates=f"{first} to {performance.end}",
        withheld=performance.withheld | ({"beta": relation.withheld} if relation.withheld else {}),
    )


def _single_card(analysis: _Analysis, notes: Sequence[str]) -> Card:
    history, result, relation = analysis.history, analysis.performance, analysis.relation
    facts = {
        "Basis": series.dividend_basis(history),
        "Currency": series.currency_of(history) or formats.UNKNOWN,
        "Annual return": formats.percent(result.annual_return_pct, signed=True),
    }
    if history.dividends:
        facts["Return from price alone"] = formats.percent(result.price_return_pct, signed=True)
    facts["Volatility (annualised)"] = formats.percent(result.volatility_pct)
    if fall := result.drawdown:
        recovery = f"recovered {fall.recovered}" if fall.recovered else "not recovered"
        when = f", {fall.peak} to {fall.trough}, {recovery}" if fall.peak else ""
        facts["Max drawdown"] = formats.percent(fall.depth_pct) + when
    facts[f"Sharpe ratio (risk-free rate {RISK_FREE_PCT}%)"] = formats.number(result.sharpe)
    if analysis.index:
        facts[f"Beta to {analysis.index.listing.name}"] = formats.number(relation.beta)
        facts[f"Correlation with {analysis.index.listing.name}"] = formats.number(relation.correlation)
    kind = "total return" if series.includes_dividends(history) else "price return"
    # Some indexes, such as the DAX, count dividends in their level.
    kind = "index return" if history.listing.kind == "index" else kind
    return Card(
        title=history.listing.label,
        headline=f"{kind} {formats.percent(result.total_return_pct, signed=True)}, {analysis.dates}",
        facts=facts,
        chart=_chart({history.listing.ticker: analysis}),
        notes=[*notes, *series.withheld_notes(analysis.withheld)],
    )


def _comparison_card(analyses: Sequence[_Analysis], between: Relation | None, notes: Sequence[str]) -> Card:
    by_name = {each.history.listing.ticker: each for each in analyses}
    if len(by_name) < len(analyses):
        by_name = {each.history.listing.symbol: each for each in analyses}

    def shared(texts: dict[str, str]) -> str:
        groups = series.grouped(texts)
        everyone = len(groups) == 1 and len(texts) == len(analyses)
        return "; ".join(text if everyone else f"{text} ({names})" for text, names in groups.items())

    results = [each.performance for each in analyses]
    columns = {
        "Listing": [each.history.listing.label for each in analyses],
        "Return": [formats.percent(each.total_return_pct, signed=True) for each in results],
        "Annual": [formats.percent(each.annual_return_pct, signed=True) for each in results],
        "Volatility": [formats.percent(each.volatility_pct) for each in results],
        "Max drawdown": [formats.percent(each.drawdown.depth_pct if each.drawdown else None) for each in results],
        "Sharpe": [formats.number(each.sharpe) for each in results],
        "Beta": [formats.number(each.relation.beta) for each in analyses],
    }
    columns = {label: cells for label, cells in columns.items() if set(cells) != {formats.UNKNOWN}}
    facts = {"Basis": shared({name: series.dividend_basis(each.history) for name, each in by_name.items()})}
    if "Beta" in columns:
        facts["Beta to"] = shared({name: each.index.listing.name for name, each in by_name.items() if each.index})
    if "Sharpe" in columns:
        facts["Risk-free rate"] = f"{RISK_FREE_PCT}%"

    notes = list(notes)
    starts, ends = [each.start for each in results], [each.end for each in results]
    if max(max(starts) - min(starts), max(ends) - min(ends)) > series.SAME_DATES:
        notes.append("The dates covered differ, so the returns cannot be compared directly.")
    units = {name: _unit(each.history) for name, each in by_name.items()}
    if len(set(units.values())) > 1:
        notes.append(f"Each return is in its own currency: {shared(units)}.")
    gaps = {name: " ".join(series.withheld_notes(each.withheld)) for name, each in by_name.items() if each.withheld}
    notes += [
        text if names == ", ".join(by_name) else f"{names}: {text}" for text, names in series.grouped(gaps).items()
    ]
    if between:
        facts["Correlation with each other"] = formats.number(between.correlation)
        if between.withheld:
            notes.append(f"No correlation: {between.withheld}.")
        elif len({each.history.listing.country for each in analyses}) > 1:
            notes.append("Markets that close at different times can look less correlated than they are.")
    return Card(
        title="Performance",
        headline=shared({name: each.dates for name, each in by_name.items()}),
        facts=facts,
        table=Table(columns=list(columns), rows=list(zip(*columns.values(), strict=True))),
        chart=_chart(by_name),
        notes=notes,
    )


def _chart(analyses: Mapping[str, _Analysis]) -> Chart | None:
    lines = {name: zip(each.prices.days, each.prices.growth(), strict=True) for name, each in analyses.items()}
    return Chart.rebased("Return", lines)


def _unit(history: History) -> str:
    return series.currency_of(history) or history.currency


def _data(analysis: _Analysis) -> dict[str, Any]:
    return {
        "listing": analysis.history.listing,
        "currency": major(analysis.history.currency),
        "dividends_included": series.includes_dividends(analysis.history),
        **asdict(analysis.performance),
        "benchmark": analysis.index.listing if analysis.index else None,
        "beta": analysis.relation.beta,
        "correlation": analysis.relation.correlation,
        "withheld": analysis.withheld,
    }
