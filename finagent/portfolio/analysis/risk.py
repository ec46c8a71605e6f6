"""How today's holdings, at today's weights, would have moved over a past period."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import combinations

import numpy as np

from finagent.errors import NoData
from finagent.finance.mixes import comovement
from finagent.finance.performance import MIN_CLOSES_FOR_RATIOS, Drawdown, Relation, measure, relate
from finagent.finance.prices import why_not_daily, why_too_short
from finagent.finance.returns import Array
from finagent.market.spans import FRIDAY
from finagent.portfolio.analysis.daily import Benchmark, Daily, between, opening_day, trading_days
from finagent.portfolio.analysis.performance import Curves
from finagent.portfolio.analysis.positions import Position, positions
from finagent.portfolio.book import Book, left_out_notes


@dataclass
class HoldingRisk:
    symbol: str
    weight_pct: float
    volatility_pct: float | None
    max_drawdown_pct: float | None
    beta: float | None
    correlation: float | None
    """With the benchmark."""
    risk_share_pct: float | None


@dataclass
class Risk:
    currency: str
    start: date
    end: date
    covered_pct: float
    """The part of the priced holdings that has a history for the period."""
    volatility_pct: float | None
    drawdown: Drawdown | None
    worst_day_pct: float
    worst_day: date
    benchmark: str | None
    benchmark_volatility_pct: float | None
    benchmark_drawdown_pct: float | None
    beta: float | None
    correlation: float | None
    correlations: dict[str, dict[str, float]]
    """Each pair once."""
    rows: list[HoldingRisk]
    left_out: dict[str, str]
    notes: list[str] = field(default_factory=list)


def risk(book: Book, start: date, end: date, benchmark: Benchmark | None) -> tuple[Risk, Curves]:
    held, left_out = positions(book)
    histories = [history for each in held if (history := book.prices.histories.get(each.symbol))]
    # A coin's weekend goes into its Monday, or the shares would seem to stand still on two days in seven.
    weekdays = (day for day in trading_days(histories) if day.weekday() <= FRIDAY)
    daily = Daily(between(weekdays, opening_day(start, end), end), book.prices)
    if reason := why_too_short(len(daily.days), MIN_CLOSES_FOR_RATIOS) or why_not_daily(daily.days):
        raise NoData(f"Risk cannot be measured from {start} to {end}: {reason}. Try another period.")
    levels = {each.symbol: _levels(each, book, daily) for each in held}
    used = [each for each in held if not np.isnan(levels[each.symbol]).any()]
    left_out |= {each.symbol: "no daily prices or rates for the whole period" for each in held if each not in used}
    total = sum(each.value for each in used)
    if total <= 0 or all(each.listing is None for each in used):
        why = " ".join(left_out_notes(left_out)) or "Short positions and debt outweigh the rest."
        raise NoData(f"Risk cannot be measured, as the holdings with a history have no net value. {why}")
    weights = np.array([each.value / total for each in used])
    together = comovement(np.array([levels[each.symbol] for each in used]), weights)
    if together.growth.min() <= 0:
        raise NoData("At today's weights, the short positions would have lost the whole portfolio in one day.")

    index = daily.total_returns(benchmark.history, benchmark.currency) if benchmark else None
    index = None if index is None or np.isnan(index).any() else index / index[0]
    index_series = None if index is None else daily.series(index)

    def row(symbol: str, weight: float, values: Array, share: float) -> HoldingRisk:
        series = daily.series(values)
        own, relation = measure(series), relate(series, index_series) if index_series else Relation()
        fall = own.drawdown.depth_pct if own.drawdown else None
        part = None if np.isnan(share) else float(share)
        return HoldingRisk(symbol, weight * 100, own.volatility_pct, fall, relation.beta, relation.correlation, part)

    rows = [
        row(each.symbol, float(weight), levels[each.symbol], share)
        for each, weight, share in zip(used, weights, together.risk_shares_pct, strict=True)
    ]
    whole, theirs = row("", 1, together.growth, 100), None if index is None else row("", 1, index, 100)
    moves = together.growth[1:] / together.growth[:-1] - 1
    result = Risk(
        currency=book.prices.base,
        start=daily.days[0],
        end=daily.days[-1],
        covered_pct=sum(abs(each.value) for each in used) / sum(abs(each.value) for each in held) * 100,
        volatility_pct=whole.volatility_pct,
        drawdown=measure(daily.series(together.growth)).drawdown,
        worst_day_pct=float(moves.min()) * 100,
        worst_day=daily.days[int(moves.argmin()) + 1],
        benchmark=benchmark.history.listing.name if benchmark and theirs else None,
        benchmark_volatility_pct=theirs.volatility_pct if theirs else None,
        benchmark_drawdown_pct=theirs.max_drawdown_pct if theirs else None,
        beta=whole.beta,
        correlation=whole.correlation,
        correlations=_pairs(dict(enumerate(each.symbol for each in used)), together.correlations),
        rows=sorted(rows, key=lambda each: -(each.risk_share_pct or 0)),
        left_out=left_out,
        notes=left_out_notes(left_out),
    )
    if benchmark and not theirs:
        result.notes.append(f"No beta: {benchmark.history.listing.label} lacks prices or rates for part of the period.")
    if (result.start - start).days > 7:
        result.notes.append(f"The prices start on {result.start}, later than the {start} asked for.")
    if len({each.listing.country for each in used if each.listing}) > 1:
        result.notes.append("Markets that close at different times can look less correlated than they are.")
    result.notes.append("Today's weights are applied to past prices, with dividends. It is not your own past return.")
    return result, Curves(daily.days, together.growth, index)


def _levels(position: Position, book: Book, daily: Daily) -> Array:
    if position.listing is None:
        return daily.rates(position.currency)
    history = book.prices.histories.get(position.symbol)
    if history is None or why_not_daily([x.day for x in history.points if daily.days[0] <= x.day <= daily.days[-1]]):
        return np.full(len(daily.days), np.nan)
    return daily.total_returns(history)


def _pairs(symbols: Mapping[int, str], matrix: Array) -> dict[str, dict[str, float]]:
    pairs: dict[str, dict[str, float]] = {}
    for one, other in combinations(symbols, 2):
        if np.isfinite(matrix[one, other]):
            pairs.setdefault(symbols[one], {})[symbols[other]] = float(matrix[one, other])
    return pairs
