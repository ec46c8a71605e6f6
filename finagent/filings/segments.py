"""A year's revenue by business, by product and by region, as the annual report tags it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from itertools import combinations
from typing import Literal, NamedTuple

from finagent.errors import NoData
from finagent.fetching.fetcher import Provenance
from finagent.fetching.records import Record, Value
from finagent.filings import documents
from finagent.filings.records import Filer, Filing
from finagent.filings.reports import Reports
from finagent.filings.submissions import FILE_NAME
from finagent.filings.xbrl import Fact, Tagged, parse_labels, parse_tagged
from finagent.language.text import one_line

Breakdown = Literal["business", "product", "region"]

AXES: dict[str, Breakdown] = {
    "StatementBusinessSegmentsAxis": "business",
    "SegmentsAxis": "business",
    "ProductOrServiceAxis": "product",
    "ProductsAndServicesAxis": "product",
    "StatementGeographicalAxis": "region",
    "GeographicalAreasAxis": "region",
}
# The widest first: a company that tags two of these may give only a part of its revenue under the later one.
REVENUE = (
    "RevenuesNetOfInterestExpense",
    "Revenues",
    "Revenue",
    "RevenueFromContractWithCustomerExcludingAssessedTax",
    "RevenueFromContractWithCustomerIncludingAssessedTax",
    "RevenueFromContractsWithCustomers",
    "RegulatedAndUnregulatedOperatingRevenue",
    "SalesRevenueNet",
    "SalesRevenueGoodsNet",
    "SalesRevenueServicesNet",
)
OPERATING_INCOME = ("OperatingIncomeLoss", "ProfitLossFromOperatingActivities")
YEAR = range(350, 381)
# Every combination of rows is tried when subtotals are looked for.
MOST_FOR_SUBTOTALS = 14


class Segment(Value):
    breakdown: Breakdown
    name: str
    revenue: float
    share_pct: float | None
    """Of the company's revenue."""
    prior_revenue: float | None
    """A year earlier, as this report gives it."""
    growth_pct: float | None
    operating_income: float | None
    subtotal: bool
    """It is the sum of other rows of the same breakdown."""


class Segments(Record):
    filer: Filer
    fiscal_year: int
    end: date
    currency: str
    revenue: float | None
    prior_revenue: float | None
    filing: Filing
    rows: tuple[Segment, ...]


Members = tuple[str, ...]
"""A row's member, after that of the business it belongs to if the report gives it only within one."""


class _Series(NamedTuple):
    """Figures that a report tags alike, and so form one table."""

    breakdown: Breakdown
    concept: str
    within_business: bool
    before_eliminations: bool


def segments(reports: Reports, fiscal_year: int | None) -> Segments:
    filing = reports.annual(fiscal_year)
    tagged, provenance = _read(reports, filing)
    years = [fact for fact in tagged.facts if fact.start and (fact.end - fact.start).days in YEAR]
    revenues = [fact for fact in years if fact.concept in REVENUE]
    nothing = NoData(
        f"The {documents.name_of(filing)} by {reports.filer.label} tags no revenue by business, product or region. "
        "Search its text for segments."
    )
    if not revenues:
        raise nothing
    latest = max(
        (fact for fact in revenues if fact.end <= (filing.period or filing.filed) + timedelta(days=7)),
        key=lambda fact: fact.end,
        default=None,
    )
    if latest is None or latest.start is None:
        raise nothing
    # A foreign company adds its latest year in dollars, for convenience.
    [(currency, _)] = Counter(fact.unit for fact in revenues).most_common(1)
    current = [fact for fact in years if fact.unit == currency and fact.end == latest.end]
    prior = [fact for fact in years if fact.unit == currency and fact.end == latest.start - timedelta(days=1)]
    total = _total(current)
    rows = list(_rows(_tables(current), _tables(prior), total, _namer(reports, filing, tagged)))
    if not rows:
        raise nothing
    return Segments(
        filer=reports.filer,
        fiscal_year=reports.fiscal_year(filing),
        end=latest.end,
        currency=currency,
        revenue=total,
        prior_revenue=_total(prior),
        filing=filing,
        rows=tuple(rows),
        **reports.stamp([provenance]),
    )


def _total(facts: Sequence[Fact]) -> float | None:
    totals = {fact.concept: fact.value for fact in reversed(facts) if not fact.members}
    return next((totals[concept] for concept in REVENUE if concept in totals), None)


def _read(reports: Reports, filing: Filing) -> tuple[Tagged, Provenance]:
    reply = reports.edgar.document(filing.link, parse_tagged)
    if not any(fact.concept in REVENUE for fact in reply.data.facts):
        # An older report has its tags in a file of their own. So has one whose statements are in an exhibit.
        with suppress(NoData):
            for link, _ in documents.exhibits(reports, filing, r"EX-101\.INS|XML")[:1]:
                reply = reports.edgar.document(link, parse_tagged)
    return reply.data, reply.provenance


def _tables(facts: Sequence[Fact]) -> dict[_Series, dict[Members, float]]:
    tables: dict[_Series, dict[Members, float]] = {}
    for fact in facts:
        # Some companies mark a segment's own figure on a second axis. Any other axis makes it a part or an adjustment.
        members = [(axis, member) for axis, member in fact.members if not member.endswith(":OperatingSegmentsMember")]
        kinds = {AXES.get(axis): member for axis, member in members}
        within = kinds.pop("business") if len(members) == 2 and "business" in kinds else None
        if len(kinds) == 1 and len(members) == 1 + bool(within) and (breakdown := next(iter(kinds))):
            series = _Series(breakdown, fact.concept, bool(within), len(members) < len(fact.members))
            row = (within, kinds[breakdown]) if within else (kinds[breakdown],)
            tables.setdefault(series, {}).setdefault(row, fact.value)
    return tables


def _rows(
    current: Mapping[_Series, Mapping[Members, float]],
    prior: Mapping[_Series, Mapping[Members, float]],
    total: float | None,
    name_of: Callable[[str], str],
) -> Iterator[Segment]:
    def fitness(series: _Series) -> tuple[object, ...]:
        # One that covers the company's revenue, then the plainest, then the fullest.
        covered = sum(current[series].values()) / total if total else 1
        is_whole = covered > 0.9 and len(current[series]) > 1
        return (
            is_whole,
            not series.within_business,
            len(current[series]),
            -abs(covered - 1),
            -REVENUE.index(series.concept),
        )

    for breakdown in dict.fromkeys(AXES.values()):
        found = [series for series in current if series.breakdown == breakdown and series.concept in REVENUE]
        if not found:
            continue
        best = max(found, key=fitness)
        revenues, before = current[best], prior.get(best, {})
        profits: dict[Members, float] = {}
        for marked in (not best.before_eliminations, best.before_eliminations):
            for concept in OPERATING_INCOME:
                profits |= current.get(best._replace(concept=concept, before_eliminations=marked), {})
        subtotals = _subtotals({row: (value, before.get(row)) for row, value in revenues.items()})
        for row, value in sorted(revenues.items(), key=lambda item: -item[1]):
            earlier = before.get(row)
            yield Segment(
                breakdown=breakdown,
                name=": ".join(map(name_of, row)),
                revenue=value,
                share_pct=value / total * 100 if total else None,
                prior_revenue=earlier,
                growth_pct=(value / earlier - 1) * 100 if earlier and earlier > 0 else None,
                operating_income=profits.get(row),
                subtotal=row in subtotals,
            )


def _subtotals(rows: Mapping[Members, tuple[float, float | None]]) -> set[Members]:
    """The rows that are the sum of others, in both years. The tags do not say which those are."""
    if len(rows) > MOST_FOR_SUBTOTALS:
        return set()
    parts = [(value, earlier or 0) for value, earlier in rows.values() if value]
    groups = (group for size in range(2, len(parts)) for group in combinations(parts, size))
    sums = {(sum(value for value, _ in group), sum(earlier for _, earlier in group)) for group in groups}
    return {row for row, (value, earlier) in rows.items() if (value, earlier or 0) in sums}


def _namer(reports: Reports, filing: Filing, tagged: Tagged) -> Callable[[str], str]:
    labels: dict[str, str] = {}
    if tagged.schema and FILE_NAME.fullmatch(tagged.schema):
        link = f"{filing.link.rpartition('/')[0]}/{tagged.schema.removesuffix('.xsd')}_lab.xml"
        # Some filing agents write no such file. The tag then has to do, spelt as the report's tables spell it.
        with suppress(NoData):
            labels = reports.edgar.document(link, parse_labels).data
    printed = {_letters(cell): cell for cell in sorted(tagged.cells, key=len, reverse=True)}

    def name_of(member: str) -> str:
        prefix, _, tag = member.rpartition(":")
        if prefix == "country":
            from babel import Locale

            return str(Locale("en").territories.get(tag, tag))
        tag = re.sub(r"(?<=.)(?:Segment)?Member$", "", tag)
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z])", " ", tag)
        return one_line(labels.get(member) or printed.get(_letters(tag), words).rstrip(":"))

    return name_of


def _letters(text: str) -> str:
    return re.sub(r"\(\d\)|[^a-z0-9]|and", "", text.lower())
