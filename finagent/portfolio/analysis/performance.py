"""What the holdings returned over a period, against a benchmark. Cash is outside, so a purchase is money paid in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from finagent.errors import NoData
from finagent.finance import returns
from finagent.finance.returns import Array, Tracks
from finagent.market.spans import DAY
from finagent.portfolio.analysis.daily import Benchmark, Daily, between, opening_day, trading_days
from finagent.portfolio.analysis.tracking import Track, track
from finagent.portfolio.analysis.trails import Trail, trails
from finagent.portfolio.book import Book, left_out_notes
from finagent.portfolio.entries import Key
from finagent.portfolio.ledger import listed

_SAME_DATES = 7 * DAY
_NO_HISTORY = (
    "A list of positions does not say what was held before its day. Import the transactions too, or ask for the "
    "risk view, which applies today's weights to the past."
)


@dataclass
class Returns:
    time_weighted_pct: float | None
    time_weighted_annual_pct: float | None
    money_weighted_pct: float | None
    money_weighted_annual_pct: float | None
    gain: float | None
    end_value: float | None


@dataclass
class Contribution:
    symbol: str
    start_value: float
    bought: float
    sold: float
    income: float
    end_value: float
    gain: float
    contribution_pct: float


@dataclass
class Comparison:
    """The benchmark, bought and sold with the portfolio's own flows."""

    symbol: str
    name: str
    with_income: Returns | None
    without_income: Returns | None
    basis: str
    """`with income` or `without income`: the one that is known for both sides."""
    excess_pct: float
    """Percentage points of time-weighted return, on that basis."""
    by_year_pct: dict[int, float]


@dataclass
class Performance:
    currency: str
    start: date
    end: date
    start_value: float
    bought: float
    sold: float
    income: float
    with_income: Returns
    without_income: Returns
    by_year_pct: dict[int, float]
    rows: list[Contribution]
    left_out: dict[str, str]
    benchmark: Comparison | None = None
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Curves:
    """Growth from 1, for a chart."""

    days: Sequence[date]
    portfolio: Array
    benchmark: Array | None
    without_income: Array | None = None
    """The portfolio's, where that is what the benchmark is compared with."""


def performance(
    book: Book, start: date | None, end: date, benchmark: Benchmark | None, *, check_prices: bool
) -> tuple[Performance, Curves]:
    found = trails(book)
    daily = Daily(_days(book, found, start, end), book.prices)
    tracked, left_out = _tracked(book, found, daily, check_prices)
    whole = _stacked(list(tracked.values()))
    # The period shrinks to the days on which something that can be measured was held.
    active = np.flatnonzero((whole.values + whole.carried + whole.bought).sum(axis=0))
    kept = slice(max(active[0] - 1, 0), active[-1] + 1)
    whole = Tracks(**{name: rows[:, kept] for name, rows in vars(whole).items()})
    # A chart starts at the close before the first trade, or it would lack what that day gained.
    drawn = daily.days[kept]
    days = list(drawn)
    if active[0]:
        # The first trade is the start, and not the close before it.
        days[0] = days[1]
    if days[0] == days[-1]:
        raise NoData(f"The holdings are known only from {days[0]}, so there is no return yet. {_NO_HISTORY}")
    bare = replace(whole, income=np.zeros_like(whole.income))
    chained, chained_bare = returns.time_weighted(whole), returns.time_weighted(bare)
    final = float(whole.values[:, -1].sum())
    result = Performance(
        currency=book.prices.base,
        start=days[0],
        end=days[-1],
        start_value=float(whole.values[:, 0].sum()),
        bought=float(whole.bought.sum()),
        sold=float(whole.sold.sum()),
        income=float(whole.income.sum()),
        with_income=_returns(days, chained.growth, whole.paid_in, final),
        without_income=_returns(days, chained_bare.growth, bare.paid_in, final),
        by_year_pct=returns.by_year(days, chained.growth),
        rows=_contributions([symbol for _, symbol in tracked], whole, chained),
        left_out=left_out,
    )
    unpaid = _unrecorded_dividends(tracked, found)
    result.notes = [*left_out_notes(left_out), *_notes(result, [(key, found[key]) for key in tracked], start, end)]
    if unpaid:
        result.notes.append(
            f"Your files have no dividends from {listed(unpaid)}, so the return lacks about "
            f"{sum(unpaid.values()):,.0f} {result.currency} that the source says was paid. Import the dividend history."
        )
    curves = Curves(drawn, chained.growth, None)
    if benchmark:
        with_income = benchmark.has_income and not (unpaid and benchmark.has_price)
        levels = _compare(result, benchmark, Daily(days, book.prices), whole, bare, with_income)
        if levels is not None:
            differs = not with_income and whole.income.any()
            curves = Curves(drawn, chained.growth, levels, chained_bare.growth if differs else None)
    return result, curves


def _days(book: Book, found: Mapping[Key, Trail], start: date | None, end: date) -> list[date]:
    moved = {move.day for trail in found.values() for move in trail.moves}
    if not moved:
        raise NoData("The portfolio has no trades or holdings, so it has no return. Import the transactions.")
    first = min(moved)
    if first >= end:
        raise NoData(f"Nothing is known to have been held before {first}, so there is no return. {_NO_HISTORY}")
    closes = trading_days(book.prices.histories.values())
    if not closes:
        raise NoData(
            "No holding has a price history, so there is no return. `finagent portfolio show` says which have no "
            "price, and `finagent doctor` whether Yahoo, which the histories come from, can be reached."
        )
    opening = first - DAY if start is None or start <= first else opening_day(start, end)
    days = between({first - DAY, *closes, *moved}, opening, min(end, max(closes)))
    if len(days) < 2:
        advice = _NO_HISTORY if first > max(closes) else "Ask for a longer period."
        raise NoData(f"There is no close after {max(opening, first)} in the period, so there is no return. {advice}")
    return days


def _tracked(
    book: Book, found: Mapping[Key, Trail], daily: Daily, check_prices: bool
) -> tuple[dict[Key, Track], dict[str, str]]:
    outcomes = {
        key: track(trail, book.prices.histories.get(key[1]), daily, check_prices=check_prices)
        for key, trail in found.items()
    }
    tracked = {key: each for key, each in outcomes.items() if isinstance(each, Track)}
    counted = {symbol for _, symbol in tracked}
    left_out = {
        f"{symbol} in {account}" if symbol in counted else symbol: reason
        for (account, symbol), reason in outcomes.items()
        if isinstance(reason, str)
    }
    if not tracked:
        why = " ".join(left_out_notes(left_out)) or "Nothing was held then. Ask for another period."
        raise NoData(f"There is no return from {daily.days[0]} to {daily.days[-1]}. {why}")
    return tracked, left_out


def _stacked(tracks: Sequence[Track]) -> Tracks:
    return Tracks(**{name: np.array([getattr(each, name) for each in tracks]) for name in Tracks.__annotations__})


def _returns(days: Sequence[date], growth: Array, paid_in: Array, final: float | None) -> Returns:
    timed = returns.compounded(float(growth[-1]), days[0], days[-1])
    if final is None:
        return Returns(timed.period_pct, timed.annual_pct, None, None, None, None)
    weighted = returns.money_weighted(days, paid_in, final)
    gain = final - float(paid_in.sum())
    return Returns(timed.period_pct, timed.annual_pct, weighted.period_pct, weighted.annual_pct, gain, final)


def _contributions(symbols: Sequence[str], whole: Tracks, chained: returns.Chained) -> list[Contribution]:
    sums = [each.sum(axis=1) for each in (whole.bought, whole.sold, whole.income)]
    table = np.column_stack([whole.values[:, 0], *sums, whole.values[:, -1], chained.gains, chained.contributions_pct])
    by_symbol: dict[str, Array] = {}
    for symbol, row in zip(symbols, table, strict=True):
        by_symbol[symbol] = by_symbol.get(symbol, 0) + row
    rows = [Contribution(symbol, *row.tolist()) for symbol, row in by_symbol.items()]
    return sorted(rows, key=lambda row: -row.contribution_pct)


def _compare(
    result: Performance, benchmark: Benchmark, daily: Daily, whole: Tracks, bare: Tracks, with_income: bool
) -> Array | None:
    """Adds the comparison to the result, and returns the benchmark's growth on the basis of it."""
    listing = benchmark.history.listing
    total, price = (get(benchmark.history, benchmark.currency) for get in (daily.total_returns, daily.closes))
    if np.isnan(price).any():
        result.notes.append(f"No comparison: {listing.label} lacks prices or exchange rates for part of the period.")
        return None

    def followed(levels: Array, tracks: Tracks) -> Returns:
        paid_in = tracks.paid_in
        return _returns(daily.days, levels / levels[0], paid_in, returns.with_same_flows(levels, paid_in))

    levels: Array = total / total[0] if with_income else price / price[0]
    own = (result.with_income if with_income else result.without_income).time_weighted_pct or 0
    result.benchmark = Comparison(
        symbol=listing.symbol,
        name=listing.name,
        with_income=followed(total, whole) if benchmark.has_income else None,
        without_income=followed(price, bare) if benchmark.has_price else None,
        basis="with income" if with_income else "without income",
        excess_pct=own - float(levels[-1] - 1) * 100,
        by_year_pct=returns.by_year(daily.days, levels),
    )
    if not benchmark.has_income:
        result.notes.append(
            f"{listing.name} has no dividends in it, so it is compared with your return without income. "
            "Name a fund that tracks it to compare with income."
        )
    if benchmark.currency != result.currency:
        result.notes.append(f"{listing.name} is converted from {benchmark.currency} at each day's rate.")
    return levels


def _unrecorded_dividends(tracked: Mapping[Key, Track], found: Mapping[Key, Trail]) -> dict[str, float]:
    """Of the holdings that earned dividends and have no row for any."""
    due: defaultdict[str, float] = defaultdict(float)
    for key, each in tracked.items():
        if each.dividends_due and not any(entry.action == "dividend" for entry in found[key].payments):
            due[key[1]] += each.dividends_due
    return due


def _notes(result: Performance, used: Sequence[tuple[Key, Trail]], start: date | None, end: date) -> Iterator[str]:
    if start and result.start - start > _SAME_DATES:
        yield f"The holdings are known only from {result.start}, later than the {start} asked for."
    if end - result.end > _SAME_DATES:
        yield f"The {'prices' if result.with_income.end_value else 'holdings'} end on {result.end}, before {end}."
    if names := [key[1] for key, trail in used if trail.assumed_since]:
        yield (
            f"Some shares of {listed(names)} are in your positions and not in your transactions. They are taken as "
            "held since the account's first transaction, which is right only if none is missing after that."
        )
    if late := [f"{key[0]} from {x.listed_on}" for key, x in used if x.listed_on and x.listed_on >= result.start]:
        yield f"A list of positions counts only from its own day: {listed(late)}."
    yield "Of the holdings alone, after trading fees: cash, its interest and account fees are not counted."
