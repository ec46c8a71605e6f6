"""Which periods of the books a request is for. A period that is not there is named, and never replaced by another."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from finagent.finance.measures.books import Books, FiscalPeriod

Basis = Literal["ttm", "annual", "quarterly"]
MAX_PERIODS = 80


class Chosen(NamedTuple):
    periods: list[FiscalPeriod]
    """Newest first."""
    missing: str = ""
    """The periods that were asked for and are not there, in words."""


@dataclass(frozen=True)
class Wanted:
    basis: Basis
    fiscal_year: int | None = None
    """The last of them."""
    quarter: int | None = None
    count: int | None = None
    default_count: int = 1
    """As many as there are up to this, when neither a count nor a year is given."""
    first_year: int | None = None
    """In place of a count."""

    def among(self, books: Books) -> Chosen:
        return self._years(books) if self.basis == "annual" else self._quarters(books)

    def _years(self, books: Books) -> Chosen:
        if not (self.fiscal_year or self.count or self.first_year) or not books.years:
            return Chosen(list(books.years[: self.default_count]))
        last = self.fiscal_year or books.years[0].fiscal_year or 0
        first = self.first_year or last - (self.count or 1) + 1
        names = range(first, max(first, last) + 1)
        found = [year for year in books.years if year.fiscal_year in names]
        absent = [name for name in names if name not in {year.fiscal_year for year in found}]
        return Chosen(found, _listed([f"FY{name}" for name in absent], is_run=_is_run(absent)))

    def _quarters(self, books: Books) -> Chosen:
        numbers = {_number(each): each for each in reversed(books.quarters) if each.quarter}
        if self.basis == "ttm":
            if not (books.years or books.quarters):
                return Chosen([])
            latest = books.latest()
            earlier = [each for each in books.quarters if each.end and latest.end and each.end < latest.end]
            trailing = [replace(books.trailing(each), name="TTM") for each in earlier[: (self.count or 1) - 1]]
            return Chosen([latest, *trailing])
        latest_ones = books.quarters[: self.count or self.default_count]
        # Those between two fiscal calendars have no number, and must not be passed over.
        is_counted = self.first_year or (self.count and all(each.quarter for each in latest_ones))
        if not self.fiscal_year and not (is_counted and numbers):
            return Chosen(list(latest_ones))
        last = self.fiscal_year * 4 + (self.quarter or 4) - 1 if self.fiscal_year else max(numbers)
        first = self.first_year * 4 if self.first_year else last - (self.count or (1 if self.quarter else 4)) + 1
        asked = range(first, max(first, last) + 1)
        absent = [number for number in asked if number not in numbers]
        names = [f"Q{number % 4 + 1} FY{number // 4}" for number in absent]
        return Chosen(
            [numbers[each] for each in reversed(asked) if each in numbers], _listed(names, is_run=_is_run(absent))
        )


def _number(quarter: FiscalPeriod) -> int:
    return (quarter.fiscal_year or 0) * 4 + (quarter.quarter or 0) - 1


def _is_run(numbers: list[int]) -> bool:
    return len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1


def _listed(names: list[str], *, is_run: bool) -> str:
    return f"{names[0]} to {names[-1]}" if is_run else ", ".join(names)
