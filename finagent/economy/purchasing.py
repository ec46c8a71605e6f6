"""What a sum of one time is worth in the money of another, by consumer prices."""

from datetime import date
from statistics import fmean
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from finagent.economy import periods
from finagent.economy.countries import find_country
from finagent.economy.publishers import Publishers
from finagent.economy.records import Observation, PastSum, Series
from finagent.economy.series import Dates, Search
from finagent.finance import checks
from finagent.market.spans import today


class Level(NamedTuple):
    """Prices over one period or several."""

    first: Observation
    last: Observation
    prices: float

    @property
    def label(self) -> str:
        if (self.first.start.month, self.last.end.month, self.first.start.year) == (1, 12, self.last.end.year):
            return str(self.last.end.year)
        return self.last.label if self.first == self.last else f"{self.first.label} to {self.last.label}"

    @property
    def middle(self) -> float:
        return (self.first.start.toordinal() + self.last.end.toordinal()) / 2


def past_sum(
    publishers: Publishers, amount: float, place: str, year: int, month: int | None, to_year: int | None
) -> PastSum:
    """Both price levels come from one source, since each has its own base year."""
    checks.positive("amount", amount)
    country, then, to = find_country(place), _dates(year, month), _dates(to_year) if to_year else Dates()
    search = Search(publishers, "price_index", country)
    years = frozenset({then.last.year, to.last.year, to.last.year if to.start else to.last.year - 1})
    candidates = []
    for series, *_ in search.sources(years, then):
        before, after = _level(series, then), _level(series, to)
        if before and after:
            candidates.append((series, before, after))
            if not series.stale and not periods.is_old(after.last, to.last):
                break
    if not candidates:
        raise search.failure("Try a later year, or an earlier month if this one is recent.")
    series, before, after = max(candidates, key=lambda found: (found[2].last.start, not found[0].stale))
    ratio, elapsed = after.prices / before.prices, (after.middle - before.middle) / 365.25
    currency = country.currency(to.last)
    notes = [*series.notes, *search.outage_notes(series)]
    if periods.is_old(after.last, to.last):
        notes.append(f"This figure is old: the latest prices that {series.publisher} gave are for {after.last.label}.")
    if country.currency(then.last) != currency:
        notes.append(
            f"The currency was not {currency} then. Convert the amount to {currency} at the official rate first."
        )
    return PastSum(
        country=country.name,
        measure=series.measure,
        publisher=series.publisher,
        currency=currency,
        amount=amount,
        value=checks.result(amount * ratio),
        from_period=before.label,
        to_period=after.label,
        from_index=before.prices,
        to_index=after.prices,
        inflation_pct=(ratio - 1) * 100,
        annual_inflation_pct=(ratio ** (1 / elapsed) - 1) * 100 if abs(elapsed) > 0.99 else None,
        source=series.source,
        as_of=periods.midnight(min(max(before.last.end, after.last.end), today())),
        fetched_at=series.fetched_at,
        cached=series.cached,
        stale=series.stale,
        notes=tuple(notes),
    )


def _dates(year: int, month: int | None = None) -> Dates:
    start = date(year, month or 1, 1)
    return Dates(start, start + relativedelta(months=1 if month else 12, days=-1))


def _level(series: Series, dates: Dates) -> Level | None:
    known = [each for each in series.observations if each.start <= dates.last and each.value > 0]
    within = [each for each in known if each.end >= dates.start] if dates.start else known[-1:]
    return Level(within[0], within[-1], fmean(each.value for each in within)) if within else None
