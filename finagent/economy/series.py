"""One indicator for one country: each of its sources in turn, until one has a current figure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from finagent.economy import periods, table
from finagent.economy.countries import EURO_AREA, Country, find_country
from finagent.economy.publishers import Publishers
from finagent.economy.records import Observation, Series
from finagent.errors import InputError, MarketError, NoData, ProviderDown, Unsupported
from finagent.fetching.parallel import in_parallel
from finagent.fetching.records import noted
from finagent.market.spans import today

FIRST_YEAR = 1900
# How far back a series goes when no start is asked for.
USUAL_YEARS = 5
USUAL_YEARS_IF_ANNUAL = 10


@dataclass(frozen=True)
class Dates:
    """The days asked for. With no end they run to the latest figure."""

    start: date | None = None
    end: date | None = None

    def __post_init__(self) -> None:
        if self.start and self.start > today():
            raise InputError(f"{self.start} is in the future, and finagent has no forecasts. Give a date up to today.")
        if self.start and self.end and self.start > self.end:
            raise InputError(f"The start, {self.start}, is after the end, {self.end}. Swap them.")
        if (self.start or self.last).year < FIRST_YEAR:
            raise InputError(f"No series goes back before {FIRST_YEAR}. Give a later date.")

    @property
    def last(self) -> date:
        return min(self.end or today(), today())

    @property
    def whole_years(self) -> bool:
        if not (self.start and self.end and self.end < today()):
            return False
        return (self.start.month, self.start.day, self.end.month, self.end.day) == (1, 1, 12, 31)

    @property
    def years(self) -> frozenset[int]:
        """With the year before the first, which a yearly change needs."""
        first = self.start.year if self.start else self.last.year - USUAL_YEARS
        return frozenset(range(first - 1, self.last.year + 1))


class Search:
    """Asks an indicator's sources in order, and remembers why any of them gave nothing."""

    def __init__(self, publishers: Publishers, indicator: str, country: Country) -> None:
        self._publishers = publishers
        self._country = country
        self._name = indicator.replace("_", " ")
        self._failures: dict[str, MarketError] = {}
        listed = [row for row in table.rows() if row.indicator == indicator]
        self._rows = [row for row in listed if row.covers(country)]
        if not self._rows:
            raise NoData(f"finagent has {self._name} figures for the United States only. Ask for that country.")

    def sources(self, years: frozenset[int], dates: Dates) -> Iterator[list[Series]]:
        """What each source has: a series for each of its ids and frequencies, the more frequent first."""
        latest = dates == Dates()
        for row in sorted(self._rows, key=lambda row: not (row.for_years and dates.whole_years)):
            if found := self._read(row, [table.Query(name, self._country, years, latest) for name in row.ids]):
                yield found

    def outage_notes(self, chosen: Series) -> list[str]:
        down = [title for title, error in self._failures.items() if isinstance(error, ProviderDown)]
        others = [title for title in down if title != chosen.publisher]
        return [f"{' and '.join(others)} could not answer, so this is from {chosen.publisher}."] if others else []

    def failure(self, detail: str = "Try another indicator or country.") -> MarketError:
        """An outage comes first, since the source that is down might have had the figure."""
        outages = {title: error for title, error in self._failures.items() if isinstance(error, ProviderDown)}
        if outages:
            first, *others = outages
            also = f" {' and '.join(others)} could not answer either." if others else ""
            return ProviderDown(f"{outages[first]}{also}", pause=0)
        errors = list(self._failures.values())
        if len(self._rows) == len(errors) == 1 and isinstance(errors[0], Unsupported):
            return errors[0]
        return NoData(f"No source has this {self._name} figure for {self._country.name}. {detail}")

    def _read(self, row: table.Row, queries: Sequence[table.Query]) -> list[Series]:
        publisher, found = self._publishers.title(row), []
        caveat = row.notes.get(self._country.code)
        for reply in in_parallel(lambda query: self._publishers.observations(row, query), queries):
            if isinstance(reply, MarketError):
                if not isinstance(self._failures.get(publisher), ProviderDown):
                    self._failures[publisher] = reply
                continue
            if isinstance(reply, Exception):
                raise reply
            for frequency in dict.fromkeys(each.frequency for each in reply.data):
                series = Series(
                    indicator=row.indicator,
                    country=self._country.name,
                    measure=row.measure,
                    publisher=publisher,
                    unit=row.unit,
                    observations=tuple(each for each in reply.data if each.frequency == frequency),
                    as_of=reply.fetched_at,
                    notes=(caveat, *reply.notes) if caveat else reply.notes,
                    **reply.provenance,
                )
                found.append(series)
        return sorted(found, key=lambda series: series.latest.end - series.latest.start)


def find_series(publishers: Publishers, indicator: str, place: str, dates: Dates) -> Series:
    country = find_country(place)
    if indicator == "policy_rate" and country != EURO_AREA and country.currency(dates.last) == "EUR":
        found = _best_series(publishers, indicator, EURO_AREA, dates)
        return noted(found, f"{country.name} uses the euro, so its policy rate is the ECB's.")
    return _best_series(publishers, indicator, country, dates)


def _best_series(publishers: Publishers, indicator: str, country: Country, dates: Dates) -> Series:
    search = Search(publishers, indicator, country)
    candidates: list[Series] = []
    outside: list[Series] = []
    for offered in search.sources(dates.years, dates):
        within = [cut for series in offered if (cut := _within(series, dates))]
        if not within:
            _refuse_gap(offered[0], dates)
            outside += offered
            continue
        best = max(within, key=lambda series: (not series.old, _reaches_start(series, dates), series.latest.end))
        candidates.append(best)
        if not (best.old or best.stale or _not_yet_out(best, dates)):
            break
    if not candidates and outside:
        first, last = min(each.observations[0].start for each in outside), max(each.latest.end for each in outside)
        raise search.failure(f"Figures begin on {first}." if dates.last < first else f"The latest run to {last}.")
    if not candidates:
        raise search.failure()
    # A month that is a little late still says more than last year's average.
    chosen = max(candidates, key=lambda series: (series.latest.start, not series.stale))
    return noted(chosen, *_caveats(chosen, dates), *search.outage_notes(chosen))


def _within(series: Series, dates: Dates) -> Series | None:
    known = [each for each in series.observations if each.start <= dates.last]
    if not known:
        return None
    last = known[-1]
    old = periods.is_old(last, dates.last)
    if dates.start:
        kept = [each for each in known if each.end >= dates.start]
        # A rate holds between its readings, and the latest figure stands until the next is out.
        if not kept and not old and (last.start == last.end or last == series.latest):
            kept = [last]
    else:
        years = USUAL_YEARS_IF_ANNUAL if last.frequency == "annual" else USUAL_YEARS
        kept = [each for each in known if (last.end - each.end).days <= years * 365.25 + 1]
    if not kept:
        return None
    if series.indicator == "policy_rate":
        kept = _changes(kept)
    as_of = min(periods.midnight(last.end), series.fetched_at)
    return series.model_copy(update={"observations": tuple(kept), "old": old, "as_of": as_of})


def _changes(days: Sequence[Observation]) -> list[Observation]:
    changes = (day for before, day in pairwise(days) if day.value != before.value or day is days[-1])
    return [days[0], *changes]


def _reaches_start(series: Series, dates: Dates) -> bool:
    first = series.observations[0]
    slack = 7 if first.start == first.end else 0
    return not dates.start or (first.start - dates.start).days <= slack


def _not_yet_out(series: Series, dates: Dates) -> bool:
    latest = series.latest
    return dates.start is not None and latest.start < latest.end < dates.start


def _refuse_gap(series: Series, dates: Dates) -> None:
    """A month that its own publisher skipped is not answered with another source's estimate or yearly average."""
    if dates.start and series.observations[0].end < dates.start and dates.last < series.latest.start:
        raise NoData(
            f"{series.publisher} has no figure from {dates.start} to {dates.last}. Ask for the period before or after."
        )


def _caveats(series: Series, dates: Dates) -> Iterator[str]:
    latest = series.latest
    if series.old:
        yield f"This figure is old: the latest that {series.publisher} gave is for {latest.label}."
    if _not_yet_out(series, dates):
        yield f"No figure is out yet for the period that was asked for. This is the latest, for {latest.label}."
    if not _reaches_start(series, dates):
        yield f"The figures begin with {series.observations[0].label}, after the start that was asked for."
    if latest.frequency == "annual" and dates.start and (dates.last - dates.start).days < 364:
        yield "Only figures for whole years were found."
    if latest.frequency == "monthly":
        gaps = [(a, b) for a, b in pairwise(series.observations) if (b.start - a.end).days > 1]
        for before, after in gaps[-2:]:
            yield f"There is no figure between {before.label} and {after.label}."
