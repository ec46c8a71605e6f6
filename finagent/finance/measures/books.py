"""A company's reported lines, period by period, from whichever source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from statistics import fmean
from typing import Literal, NamedTuple

from finagent.finance.measures.table import MEASURES

YEAR_DAYS = range(350, 381)
"""A year of 52 or 53 weeks ends on a different date each time."""
QUARTER_DAYS = range(80, 121)
"""From 12 weeks to 17."""
# Providers date a period by the end of its month.
_SAME_END = range(-15, 16)
_FINANCIAL_LINES = ("net_interest_income", "noninterest_income", "premiums", "deposits")


class Citation(NamedTuple):
    form: str
    filed: date
    accession: str
    link: str


@dataclass(frozen=True)
class Reported:
    """One line in one period."""

    value: float
    tag: str = ""
    """What the filing calls it."""
    citations: tuple[Citation, ...] = ()
    derived: str = ""
    """How it was worked out, if no report gives it."""
    first_reported: float | None = None
    """The value that a restatement replaced."""
    first_citation: Citation | None = None
    split: float = 1
    """New shares for each share of the filing, by the splits since. The value allows for it."""
    caveat: str = ""
    """How its tag falls short of the line."""
    source: str = ""
    """The provider that gave it, in books whose other lines are from filings."""
    basis: int = 0
    """Rises with each material restatement of the line. Figures with the same basis may be added."""
    superseded: tuple["Reported", ...] = ()
    """The figure on each earlier basis, oldest first."""


@dataclass(frozen=True)
class FiscalPeriod:
    name: str
    """`FY2024`, `Q4 FY2024`, `TTM`, or `Sep 2024` for a quarter whose number is unknown."""
    length: Literal["year", "quarter", "ttm"]
    end: date | None
    lines: Mapping[str, Reported]
    fiscal_year: int | None = None
    quarter: int | None = None
    is_current: bool = False
    """True if it is set against today's price, and not the price at its end."""

    @property
    def label(self) -> str:
        """The month in which it ended, as statements are headed."""
        return f"{self.end:%b %Y}" if self.end else str(self.fiscal_year)

    def comparable_with(self, earlier: "FiscalPeriod") -> "FiscalPeriod":
        """With its lines as they stood before any restatement that did not reach back to `earlier`.

        A report recasts only the years that it shows. Growth on the year before those would count the recasting.
        """
        caveat = f"Growth for {self.name} is on the figures before their restatement, which left out {earlier.name}."
        lines = dict(self.lines)
        for key in self.lines.keys() & earlier.lines.keys():
            basis = earlier.lines[key].basis
            alike = [each for each in lines[key].superseded if each.basis <= basis < lines[key].basis]
            if alike and alike[-1].value != lines[key].value:
                lines[key] = replace(alike[-1], caveat=caveat)
        return replace(self, lines=lines)


@dataclass(frozen=True)
class Books:
    years: Sequence[FiscalPeriod]
    """Newest first, as are the quarters."""
    quarters: Sequence[FiscalPeriod]
    currency: str | None
    standard: Literal["US GAAP", "IFRS"] | None = None
    """Known only for books read from filings."""

    @property
    def is_financial(self) -> bool:
        """A bank or an insurer. Unlike a health insurer or a maker that lends, it has no current assets."""
        lines = {key for period in (*self.years[:1], *self.quarters[:1]) for key in period.lines}
        return "current_assets" not in lines and any(key in lines for key in _FINANCIAL_LINES)

    def latest(self) -> FiscalPeriod:
        """The last twelve months, at today's price. That is the last fiscal year until a quarter follows it."""
        year, quarter = next(iter(self.years), None), next(iter(self.quarters), None)
        if quarter is None or (year and year.end and quarter.end and year.end >= quarter.end):
            return replace(self.years[0], is_current=True)
        return replace(self.trailing(quarter), is_current=True)

    def trailing(self, period: FiscalPeriod) -> FiscalPeriod:
        """The twelve months that end with `period`. It has flows only if each of its four quarters has them."""
        if period.length != "quarter":
            return period
        if year := _ending(self.years, period, _SAME_END):
            return year
        quarters = [period]
        while len(quarters) < 4 and (before := self.opening(quarters[-1])):
            quarters.append(before)
        lines = {key: line for key, line in period.lines.items() if MEASURES[key].kind == "balance"}
        for key in period.lines if len(quarters) == 4 else ():
            parts = [quarter.lines[key] for quarter in quarters if key in quarter.lines]
            if MEASURES[key].kind == "flow" and len(parts) == 4:
                lines[key] = _combined(parts, sum(part.value for part in parts), "the sum of four quarters")
            elif MEASURES[key].kind == "average":
                lines[key] = _combined(parts, fmean(part.value for part in parts), "the mean of the quarters")
        return replace(period, name="TTM", length="ttm", lines=lines)

    def filled_from(self, other: "Books", source: str) -> "Books":
        """With the lines that only `other` has, in the periods that both have. One line never has two sources."""

        def filled(own: Sequence[FiscalPeriod], others: Sequence[FiscalPeriod]) -> list[FiscalPeriod]:
            twins = [_ending(others, period, _SAME_END) for period in own]
            have = {key for period, twin in zip(own, twins, strict=True) if twin for key in period.lines}
            # What our formula gives is not replaced by another's measure of it.
            have |= {*_FINANCIAL_LINES, "ebitda", "free_cash_flow", "gross_profit", "operating_expense"}
            added = [
                {key: replace(line, source=source) for key, line in twin.lines.items() if key not in have}
                if twin
                else {}
                for twin in twins
            ]
            return [replace(period, lines={**period.lines, **more}) for period, more in zip(own, added, strict=True)]

        return replace(self, years=filled(self.years, other.years), quarters=filled(self.quarters, other.quarters))

    def prior(self, period: FiscalPeriod) -> FiscalPeriod | None:
        """The same period a year earlier."""
        if period.length == "year" and period.end is None:
            return next((year for year in self.years if year.fiscal_year == (period.fiscal_year or 0) - 1), None)
        found = _ending(self.years if period.length == "year" else self.quarters, period, YEAR_DAYS)
        return self.trailing(found) if found and period.length == "ttm" else found

    def opening(self, period: FiscalPeriod) -> FiscalPeriod | None:
        """The period whose closing balances open this one."""
        return _ending(self.quarters, period, QUARTER_DAYS) if period.length == "quarter" else self.prior(period)


def calendar_year(end: date) -> int:
    """In which a fiscal year ends. One of 52 or 53 weeks that runs a few days into January belongs to December."""
    return (end - timedelta(days=10)).year


def numbered(end: date, lines: Mapping[str, Reported], years: Sequence[FiscalPeriod]) -> FiscalPeriod:
    """The quarter that ends then, named by its place in the fiscal year."""
    dated = [(year.end, year.fiscal_year) for year in years if year.end and year.fiscal_year]
    if not dated:
        return FiscalPeriod(f"{end:%b %Y}", "quarter", end, lines)
    around = [each for each in dated if -7 <= (each[0] - end).days < min(YEAR_DAYS)]
    year_end, name = around[-1] if around else min(dated, key=lambda each: abs(each[0] - end))
    years_on, index = divmod(round((end - year_end).days / 365.25 * 4) + 3, 4)
    return FiscalPeriod(f"Q{index + 1} FY{name + years_on}", "quarter", end, lines, name + years_on, index + 1)


def _ending(periods: Sequence[FiscalPeriod], later: FiscalPeriod, days_before: range) -> FiscalPeriod | None:
    return next(
        (each for each in periods if later.end and each.end and (later.end - each.end).days in days_before), None
    )


def _combined(parts: Sequence[Reported], value: float, how: str) -> Reported:
    if len({part.basis for part in parts}) > 1:
        how += ", some from before a restatement"
    citations = sorted({each for part in parts for each in part.citations}, key=lambda each: each.filed, reverse=True)
    last = parts[0]
    caveat = next((part.caveat for part in parts if part.caveat), "")
    return Reported(
        round(value, 6), last.tag, tuple(citations), how, caveat=caveat, source=last.source, basis=last.basis
    )
