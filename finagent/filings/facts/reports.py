"""Regroups the facts by the report that gave them, so that a line is never put together from two reports.

A fact's `fy` and `fp` describe its filing, and its `frame` is a calendar bucket. Only its dates tell its period.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from finagent.filings.facts import ifrs, us_gaap
from finagent.filings.facts.rules import Found, Tags, read
from finagent.filings.records import index_link
from finagent.finance.measures import MEASURES
from finagent.finance.measures.books import QUARTER_DAYS, YEAR_DAYS, Citation

# Proxy statements and 8-Ks repeat figures too, sometimes on the wrong scale.
ANNUAL_FORMS = ("10-K", "20-F", "40-F")
PERIODIC_FORMS = (*ANNUAL_FORMS, "10-Q")
# A negative value of one of these is a slip in the tagging, or the difference of two unlike figures.
NEVER_NEGATIVE = {
    "revenue",
    "cost_of_revenue",
    "research_and_development",
    "selling_general_administrative",
    "interest_expense",
    "dividends_per_share",
    "depreciation",
    "capital_expenditure",
    "buybacks",
    "dividends_paid",
}
_LENGTHS = {1: QUARTER_DAYS, 2: range(160, 211), 3: range(245, 291), 4: YEAR_DAYS}
_RULES = {"us-gaap": us_gaap.RULES, "ifrs-full": ifrs.RULES}
NO_TAG = "none"
COVER_SHARES = "EntityCommonStockSharesOutstanding"
_SPLIT_RATIOS = ("StockholdersEquityNoteStockSplitConversionRatio1", "StockholdersEquityNoteStockSplitConversionRatio")
_BORROWS = re.compile(
    r"Debt(?!Securit)|Borrowings|Notes|Loans|CreditFacilityAmount|Interest(Expense|Paid|Cost)|FinanceCosts"
    r"|^(CommercialPaper|Lines?OfCredit(Current)?|LongTermLineOfCredit)$|BondsIssued"
)
_ACCESSION = re.compile(r"\d{10}-\d\d-\d{6}")
_FORM = re.compile(rf"(?:{'|'.join(PERIODIC_FORMS)})T?(?:/A)?")
# A period with fewer tags than this is a mention in a note, and not a statement.
_FEWEST_TAGS = 3
_AVERAGE_SHARES = "WeightedAverageNumberOfSharesOutstandingBasic"
# Two counts of shares that differ by this factor are on different scales.
_OFF_SCALE = 100
# Shares outstanding under this part of the period's average are those of one class.
_ALL_CLASSES = 0.7


class Span(NamedTuple):
    end: date
    quarters: int
    """How long it is: 0 for a balance, 3 for nine months, 4 for a year."""


@dataclass
class Report:
    citation: Citation
    fiscal_year: int | None
    """The company's name for the year of the report's own period."""
    fiscal_period: str | None = None
    """Its name for that period, such as Q2."""
    taxonomy: str = "us-gaap"
    tags: dict[Span, dict[str, float]] = field(default_factory=lambda: defaultdict(dict))
    split_ratios: set[float] = field(default_factory=set)
    cover_shares: set[float] = field(default_factory=set)
    """More than one if the cover gives each class."""
    borrows: bool = False
    """Whether anything in it tells of debt or of interest on it."""

    @property
    def is_annual(self) -> bool:
        return self.citation.form.startswith(ANNUAL_FORMS)

    @property
    def own_end(self) -> date | None:
        """The end of the period that it reports on. Notes may tell of later ones, in fewer tags."""
        sizes = {span: len(tags) for span, tags in self.tags.items() if span.quarters}
        enough = max(_FEWEST_TAGS, max(sizes.values(), default=0) / 2)
        return max((span.end for span, size in sizes.items() if size >= enough), default=None)

    @property
    def own_quarter(self) -> tuple[int, int] | None:
        """The year and the number that a 10-Q gives its quarter, if its dates and its figures to date bear them out."""
        end = self.own_end
        if self.is_annual or not (end and self.fiscal_year) or abs(self.fiscal_year - end.year) > 1:
            return None
        number = max((span.quarters for span in self.tags if span.end == end and span.quarters < 4), default=0)
        return (self.fiscal_year, number) if self.fiscal_period == f"Q{number}" else None

    def lines(self) -> Iterator[tuple[Span, str, Found]]:
        own_balance = Span(self.own_end or date.min, 0)
        for span, tags in self.tags.items():
            # Older balances stand alone in other statements, such as the cash at the start of each year.
            # A 10-Q may give the last twelve months, which are no fiscal year.
            if (not span.quarters and not _is_balance_sheet(tags)) or (span.quarters == 4 and not self.is_annual):
                continue
            if span == own_balance and len(self.cover_shares) == 1:
                [tags[COVER_SHARES]] = self.cover_shares
            if self._is_opening_balance(span):
                continue
            found = {
                key: line
                for key, rule in _RULES[self.taxonomy].items()
                if (MEASURES[key].kind == "balance") == (not span.quarters) and (line := read(rule, tags))
                if line.value >= 0 or key not in NEVER_NEGATIVE
            }
            if "current_liabilities" in found and not self.borrows:
                found.setdefault("total_debt", Found(0, NO_TAG))
            if _is_misscaled(found):
                del found["diluted_shares"]
            if "shares_outstanding" in found and not self._is_plausible_count(
                found["shares_outstanding"].value, span.end
            ):
                del found["shares_outstanding"]
            yield from ((span, key, line) for key, line in found.items())

    def _is_opening_balance(self, span: Span) -> bool:
        """On adopting a new standard, a report gives the year's first day too, with the adjustments made."""
        day_before = span.end - timedelta(days=1)
        return not span.quarters and span.end != self.own_end and Span(day_before, 0) in self.tags

    def _is_plausible_count(self, shares: float, end: date) -> bool:
        """False if it is of one class, or tagged in thousands or millions, as the report's other counts show."""
        own = [tags[_AVERAGE_SHARES] for span, tags in self.tags.items() if span.end == end and _AVERAGE_SHARES in tags]
        if own and min(own) / _OFF_SCALE < shares < min(own) * _ALL_CLASSES:
            return False
        averages = [tags[_AVERAGE_SHARES] for tags in self.tags.values() if _AVERAGE_SHARES in tags]
        others = [count for count in (*self.cover_shares, *averages) if count]
        return not others or any(count / _OFF_SCALE < shares < count * _OFF_SCALE for count in others)


def read_reports(facts: Mapping[str, Any], cik: int) -> tuple[list[Report], str | None]:
    """The periodic reports, oldest first, and the currency that the company now reports in."""
    currency = _currency(facts)
    reports: dict[str, Report] = {}
    sizes: Counter[tuple[str, str]] = Counter()
    for taxonomy, tag, unit, row in _rows(facts):
        accession = row["accn"]
        if accession not in reports:
            if not _ACCESSION.fullmatch(accession):
                continue
            citation = Citation(row["form"], date.fromisoformat(row["filed"]), accession, index_link(cik, accession))
            reports[accession] = Report(citation, row.get("fy"), row.get("fp"))
        report, value = reports[accession], float(row["val"])
        sizes[accession, taxonomy] += 1
        if tag == COVER_SHARES:
            report.cover_shares.add(value)
        elif tag in _SPLIT_RATIOS and value > 0:
            report.split_ratios.add(value)
        elif unit in (currency, f"{currency}/shares", "shares") and (span := _span(row.get("start"), row["end"])):
            report.tags[span][tag] = value
            report.borrows = report.borrows or bool(value and _tells_of_debt(tag))
    for accession, report in reports.items():
        report.taxonomy = max(_RULES, key=lambda taxonomy: sizes[accession, taxonomy])
    return sorted(reports.values(), key=lambda each: (each.citation.filed, each.own_end or date.min)), currency


def _rows(facts: Mapping[str, Any]) -> Iterator[tuple[str, str, str, Mapping[str, Any]]]:
    for taxonomy in (*_RULES, "dei"):
        for tag, fact in facts.get(taxonomy, {}).items():
            for unit, rows in fact["units"].items():
                for row in rows:
                    if _is_periodic(row.get("form")) and isinstance(row.get("val"), int | float):
                        yield taxonomy, tag, unit, row


def _currency(facts: Mapping[str, Any]) -> str | None:
    """That of most figures in the latest year of reports. A foreign company adds dollars for its latest year only."""
    counts = Counter((row["filed"], unit) for _, _, unit, row in _rows(facts) if len(unit) == 3 and unit.isupper())
    latest = max((filed for (filed, _), count in counts.items() if count >= _FEWEST_TAGS), default="")
    newest = Counter({unit: count for (filed, unit), count in counts.items() if filed >= latest})
    return max(newest, key=lambda unit: (newest[unit], unit != "USD"), default=None)


@lru_cache(maxsize=4096)
def _span(start: str | None, end: str) -> Span | None:
    last = date.fromisoformat(end)
    if start is None:
        return Span(last, 0)
    days = (last - date.fromisoformat(start)).days + 1
    return next((Span(last, quarters) for quarters, length in _LENGTHS.items() if days in length), None)


@lru_cache(maxsize=64)
def _is_periodic(form: str | None) -> bool:
    return bool(form and _FORM.fullmatch(form))


@lru_cache(maxsize=4096)
def _tells_of_debt(tag: str) -> bool:
    return bool(_BORROWS.search(tag))


def _is_balance_sheet(tags: Tags) -> bool:
    """Total assets alone may be from a note on segments."""
    other_side = ("LiabilitiesAndStockholdersEquity", "EquityAndLiabilities", "Liabilities", "LiabilitiesCurrent")
    return any(tag in tags for tag in (*other_side, "CurrentLiabilities"))


def _is_misscaled(found: Mapping[str, Found]) -> bool:
    """Share counts are printed in millions or thousands, and sometimes tagged so."""
    if not {"diluted_shares", "eps", "net_income"} <= found.keys() or not found["eps"].value:
        return False
    implied = abs(found["net_income"].value / found["eps"].value)
    return not implied / _OFF_SCALE < found["diluted_shares"].value < implied * _OFF_SCALE
