"""A section of the briefing, and the fetching that all sections share."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from finagent.errors import FinagentError, NoData, UnknownSymbol, Unsupported
from finagent.fetching.parallel import in_parallel
from finagent.fetching.records import Record
from finagent.filings.edgar import Edgar
from finagent.market.records import Listing
from finagent.market.service import Market
from finagent.portfolio.ledger import listed
from finagent.tools.call import Call
from finagent.tools.cards import Card, Table
from finagent.tools.result import Result, outputs_of

R = TypeVar("R", bound=Record)
Row = dict[str, Any]

MOST_ROWS = 25
MOST_PROBLEMS = 3


@dataclass(frozen=True)
class Section:
    key: str
    """Its field in JSON."""
    title: str
    call: Call | None = None
    """Its rows, card and source, in the form of a tool's result. None if it has no rows."""
    problems: Sequence[str] = ()
    """What could not be looked up, and why."""
    has_answered: bool = False
    """Whether a source answered for it, if only that there is nothing."""

    @property
    def rows(self) -> list[Row]:
        return list(self.call.data["rows"]) if self.call else []


@dataclass
class Found(Generic[R]):
    """One kind of record for several listings, by Yahoo's symbol."""

    records: dict[str, R] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    """By the name to show."""


def fetch_each(fetch: Callable[[Listing], R], listings: Sequence[Listing], *, optional: bool = True) -> Found[R]:
    """With `optional`, it is no failure that a listing has nothing of this kind."""
    found = Found[R]()
    for listing, got in zip(listings, in_parallel(fetch, listings), strict=True):
        has_none = isinstance(got, NoData | UnknownSymbol) and not isinstance(got, Unsupported)
        if not isinstance(got, FinagentError):
            found.records[listing.yahoo] = got
        elif not (optional and has_none):
            found.failures[listing.symbol] = str(got)
    return found


def problems_of(failures: Mapping[str, str]) -> list[str]:
    """One line for each cause."""
    names = defaultdict(list)
    for name, cause in failures.items():
        names[cause].append(name)
    lines = [f"{listed(same, 4)}: {cause}" for cause, same in names.items()]
    if others := [name for same in list(names.values())[MOST_PROBLEMS:] for name in same]:
        return [*lines[:MOST_PROBLEMS], f"{listed(others)}: these could not be looked up either."]
    return lines


def table_card(
    title: str, cells: Sequence[Mapping[str, str]], links: Sequence[str] = (), most: int = MOST_ROWS
) -> Card:
    """A column that is empty in every row is left out."""
    columns = [name for name in cells[0] if any(row[name] for row in cells)]
    table = Table(columns=columns, rows=[[row[name] for name in columns] for row in cells[:most]], links=links[:most])
    more = [f"{len(cells) - most} more are in --json and in a workbook."] if len(cells) > most else []
    return Card(title=title, table=table, notes=more)


def call_of(key: str, rows: Sequence[Row], card: Card, records: Sequence[Record]) -> Call:
    text, artifact = outputs_of(Result({"rows": rows}, [card], records), {**Market.titles, **Edgar.titles})
    return Call.of(key, {}, text, artifact)


def origin(record: Record) -> Row:
    return {"source": record.source, "as_of": record.as_of, "stale": record.stale}
