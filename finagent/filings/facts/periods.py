"""From the versions of each line to fiscal years and quarters, under the company's own names."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache
from threading import Lock
from typing import Any

from finagent.filings.facts.reports import COVER_SHARES, NEVER_NEGATIVE, NO_TAG, Report, Span, read_reports
from finagent.filings.facts.versions import MATERIAL, SAME_END_DAYS, Version, Versions, is_same, read_versions
from finagent.finance.measures import MEASURES
from finagent.finance.measures.books import QUARTER_DAYS, Books, FiscalPeriod, Reported, calendar_year, numbered

_MAIN_LINES = {"revenue", "net_income", "operating_cash_flow"}
_CAVEATS = {
    NO_TAG: "Debt is taken as zero, since the report tags no borrowings and no interest.",
    COVER_SHARES: "Shares outstanding are as on the report's cover, some weeks after the period's end.",
    "Depreciation": "D&A is depreciation alone, as no amortisation is tagged, so EBITDA may be too low.",
}
_ORDINARY_SHARES = "Figures per share are as filed, usually for an ordinary share. An ADR may stand for more or fewer."
_TO_DATE = {1: "the first quarter", 2: "six months", 3: "nine months", 4: "the year"}
# Earnings per share can be subtracted only while the number of shares stays about the same.
_STEADY_SHARES = 0.05
_NEIGHBOURS = 5
# Decoded, a reply takes ten times its size, and threads would not read several any faster.
_ONE_AT_A_TIME = Lock()


@lru_cache(maxsize=12)
def parse_books(body: bytes) -> Books:
    with _ONE_AT_A_TIME:
        return _books(json.loads(body))


def _books(reply: Mapping[str, Any]) -> Books:
    reports, currency = read_reports(reply["facts"], int(reply["cik"]))
    versions = read_versions(reports)
    lines: dict[Span, dict[str, Reported]] = defaultdict(dict)
    for (key, span), filed in versions.items():
        lines[span][key] = _latest(key, filed)
    stated = [span for span in sorted(lines, reverse=True) if span.quarters and lines[span].keys() & _MAIN_LINES]
    years = [
        FiscalPeriod(f"FY{name}", "year", end, lines[Span(end, 4)] | lines[Span(end, 0)], name)
        for end, name in _year_names([span.end for span in stated if span.quarters == 4], reports).items()
    ]
    years = _named_once(years, reports)
    ends = list(dict.fromkeys(span.end for span in stated))
    quarters = []
    for end in ends:
        before = next((each for each in ends if (end - each).days in QUARTER_DAYS), None)
        flows = _differences(versions, end, before) if before else {}
        for key, line in lines[Span(end, 1)].items():
            if key not in flows or _is_the_quarters(key, line, versions, end):
                flows[key] = line
        if flows.keys() & _MAIN_LINES:
            quarters.append(numbered(end, flows | lines[Span(end, 0)], years))
    quarters = _as_reports_name_them(quarters, reports)
    # An amendment may have no statements.
    taxonomy = next((report.taxonomy for report in reversed(reports) if report.own_end), None)
    return Books(years, _checked(quarters, years), currency, "IFRS" if taxonomy == "ifrs-full" else "US GAAP")


def _named_once(years: Sequence[FiscalPeriod], reports: Sequence[Report]) -> list[FiscalPeriod]:
    """After moving its year, a company recasts twelve months for comparison. They are not the year of that name."""
    own_ends = [
        end for report in reports if report.is_annual and (end := report.own_end) and Span(end, 4) in report.tags
    ]
    filed = [
        year for year in years if any(year.end and abs((year.end - end).days) <= SAME_END_DAYS for end in own_ends)
    ]
    taken = {year.fiscal_year: year.end for year in filed}
    return [
        year
        if year in filed or year.fiscal_year not in taken
        else replace(year, name=f"Year to {year.label}", fiscal_year=None)
        for year in years
    ]


def _as_reports_name_them(quarters: Sequence[FiscalPeriod], reports: Sequence[Report]) -> list[FiscalPeriod]:
    """Once a company moves its year, a quarter's place cannot be counted from the last year's end."""
    stated = {report.own_end: own for report in reports if (own := report.own_quarter)}
    named: list[FiscalPeriod] = []
    for quarter in quarters:
        year, number = stated.get(quarter.end, (quarter.fiscal_year, quarter.quarter))
        if number == quarter.quarter:
            year = quarter.fiscal_year  # A report's year is sometimes mistyped.
        # The quarters between the two calendars are in neither year, and by the old one would come after later ones.
        later = next(((each.fiscal_year, each.quarter) for each in reversed(named) if each.quarter), None)
        if not (year and number) or (later and (year, number) >= later):
            named.append(replace(quarter, name=quarter.label, fiscal_year=None, quarter=None))
        else:
            named.append(replace(quarter, name=f"Q{number} FY{year}", fiscal_year=year, quarter=number))
    return named


def _is_the_quarters(key: str, line: Reported, versions: Versions, end: date) -> bool:
    """Whether a figure with a quarter's dates is its line, judged by the figures to date that end with it."""
    # A year's figure is sometimes tagged with the dates of its last quarter too.
    if (year := versions.get((key, Span(end, 4)))) and year[-1].value == line.value:
        return False
    # A cash flow statement has no quarter. One under another tag is from a note: rounded, or another measure.
    to_date = (each for length in (2, 3, 4) for each in versions.get((key, Span(end, length)), []))
    tags = {each.tag for each in to_date if each.citation in line.citations}
    return MEASURES[key].statement != "cash_flow" or not tags or line.tag in tags


def _checked(quarters: Sequence[FiscalPeriod], years: Sequence[FiscalPeriod]) -> list[FiscalPeriod]:
    """With a caveat on each line whose four quarters do not add up to the year."""
    caveats: dict[int | None, dict[str, str]] = defaultdict(dict)
    for year in (each for each in years if each.fiscal_year):
        own = [each.lines for each in quarters if each.fiscal_year == year.fiscal_year]
        for key, line in year.lines.items():
            parts = [lines[key].value for lines in own if key in lines]
            is_summed = len(own) == len(parts) == 4 and MEASURES[key].kind == "flow" and key not in ("eps", "basic_eps")
            if is_summed and abs(sum(parts) - line.value) > MATERIAL * sum(map(abs, parts)):
                caveats[year.fiscal_year][key] = (
                    f"{MEASURES[key].label}: the quarters of {year.name} do not add up to the year, which was "
                    "restated or tagged differently."
                )

    def marked(quarter: FiscalPeriod) -> FiscalPeriod:
        lines = dict(quarter.lines)
        for key, caveat in caveats[quarter.fiscal_year].items():
            lines[key] = replace(lines[key], caveat=f"{lines[key].caveat} {caveat}".strip())
        return replace(quarter, lines=lines)

    return [marked(quarter) for quarter in quarters]


def _latest(key: str, filed: Sequence[Version]) -> Reported:
    """The latest value, as the report that first gave it has it."""
    source = filed[0]
    for version in filed[1:]:
        # After a split the company's own figure is preferred to ours.
        if not is_same(key, source, version.value) or version.split != source.split:
            source = version
    may_be_adr = MEASURES[key].unit == "per share" and source.citation.form.startswith("20-F")
    found = Reported(
        round(source.value, 6),
        source.tag,
        (source.citation,),
        split=source.split,
        caveat=_ORDINARY_SHARES if may_be_adr else _CAVEATS.get(source.tag, ""),
        basis=filed[-1].basis,
    )
    if older := [each for each in filed if each.basis < found.basis]:
        before = _latest(key, older)
        found = replace(found, superseded=(*before.superseded, before))
    if is_same(key, filed[0], source.value):
        return found
    return replace(found, first_reported=round(filed[0].value, 6), first_citation=filed[0].citation)


def _differences(versions: Versions, end: date, before: date) -> dict[str, Reported]:
    """A quarter's flows as one year-to-date figure less another. No report has a fourth quarter, or its cash flows."""
    found = {}
    for length in (2, 3, 4):
        longer, shorter = Span(end, length), Span(before, length - 1)
        for key in (key for key, measure in MEASURES.items() if measure.kind == "flow" and (key, longer) in versions):
            if not (pair := _on_one_basis(key, versions[key, longer], versions.get((key, shorter), []))):
                continue
            whole, part = pair
            value, how = round(whole.value - part.value, 6), f"{_TO_DATE[length]} less {_TO_DATE[length - 1]}"
            if value < 0 and key in NEVER_NEGATIVE:
                continue
            if key in ("eps", "basic_eps"):
                if not _shares_are_steady(versions, longer, shorter):
                    continue
                how += ", which is approximate for EPS"
            citations = (*whole.citations, *part.citations)
            found[key] = Reported(
                value, whole.tag, citations, how, split=whole.split, caveat=whole.caveat, basis=whole.basis
            )
    return found


def _on_one_basis(key: str, longer: Sequence[Version], shorter: Sequence[Version]) -> tuple[Reported, Reported] | None:
    """A year that was recast after a sale of a business, less nine months that were not, is no quarter."""
    shared = {each.basis for each in longer} & {each.basis for each in shorter}
    if not shared:
        return None
    whole, part = ([each for each in filed if each.basis <= max(shared)] for filed in (longer, shorter))
    return _latest(key, whole), _latest(key, part)


def _shares_are_steady(versions: Versions, *spans: Span) -> bool:
    counts = [filed[-1].value for span in spans if (filed := versions.get(("diluted_shares", span)))]
    return not counts or math.isclose(min(counts), max(counts), rel_tol=_STEADY_SHARES)


def _year_names(ends: Sequence[date], reports: Sequence[Report]) -> dict[date, int]:
    """A year that ends in January 2025 is fiscal 2025 to Walmart and 2024 to Home Depot. Their reports say which.

    A report's year is sometimes mistyped, and the oldest years have no report of their own, so the nearest vote.
    """
    named = [
        (own, report.fiscal_year - calendar_year(own))
        for report in reports
        if report.is_annual and report.fiscal_year and (own := report.own_end)
    ]
    names = {}
    for end in ends:
        alike = [(abs((own - end).days), shift) for own, shift in named if shift in (0, -1) and _same_season(own, end)]
        votes = Counter(shift for _, shift in sorted(alike)[:_NEIGHBOURS])
        names[end] = calendar_year(end) + max(votes, key=votes.__getitem__, default=0)
    return names


def _same_season(one: date, other: date) -> bool:
    days = abs((one - other).days) % 365.25
    return min(days, 365.25 - days) <= 2 * SAME_END_DAYS
