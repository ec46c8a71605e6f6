"""The rows of `series.toml`, and what is asked of a source for one."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from finagent.economy.countries import Country


@dataclass(frozen=True)
class Row:
    indicator: str
    source: str
    ids: list[str]
    measure: str
    unit: str = "%"
    transform: str = "level"
    for_years: bool = False
    only: list[str] = field(default_factory=list)
    without: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)

    def covers(self, country: Country) -> bool:
        return country.code in self.only if self.only else country.code not in self.without


@dataclass(frozen=True)
class Query:
    id: str
    country: Country
    years: frozenset[int]
    """A source may send more than these."""
    latest: bool
    """True when no dates were asked for."""


@cache
def rows() -> tuple[Row, ...]:
    table = tomllib.loads((files("finagent.economy") / "series.toml").read_text(encoding="utf-8"))
    return tuple(Row(indicator, **row) for indicator, listed in table.items() for row in listed)
