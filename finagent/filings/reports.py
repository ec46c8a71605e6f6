"""Which of a company's filings answer for a kind of report and a fiscal year, as the company names its years."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from dateutil.relativedelta import relativedelta

from finagent.errors import InputError, NoData
from finagent.fetching.fetcher import Provenance
from finagent.filings import forms
from finagent.filings.edgar import Edgar
from finagent.filings.forms import Kind
from finagent.filings.records import Filing

# A year of 52 or 53 weeks may end a few days into the next month, or the next year.
OVERRUN = timedelta(days=10)
# Results are out within this time of a quarter's end, and never in less than the overrun.
RELEASE_DELAY = timedelta(days=70)
# Up to this month, some companies name a year by its start: Target's 2023 and Walmart's 2024 both end in early 2024.
LAST_UNCLEAR_MONTH = 5

_STATED_YEAR = re.compile(rb"name=[\"']dei:DocumentFiscalYearFocus[\"'][^>]*>(?:\s|<[^>]*>)*(\d{4})")


class Reports:
    """One company's filings, for the length of one question."""

    def __init__(self, edgar: Edgar, company: str) -> None:
        self.edgar = edgar
        self.asked = company
        self.listed = edgar.submissions(edgar.filer(company))
        self.filer = self.listed.filer
        self.notes: list[str] = []

    def find(self, kind: Kind, fiscal_year: int | None = None) -> list[Filing]:
        """Newest first. Without a year, older pages of the list are read only until there is one."""
        start = end = None
        if fiscal_year is not None:
            last_month = date(fiscal_year - self._naming, self.listed.year_end_month, 1)
            start, end = last_month - relativedelta(months=12), last_month + relativedelta(months=16)

        def matching(filings: Sequence[Filing]) -> list[Filing]:
            found = [each for each in filings if kind.matches(each)]
            return [each for each in found if fiscal_year is None or self.fiscal_year(each) == fiscal_year]

        is_single = fiscal_year is None or kind in (forms.ANNUAL, forms.PROXY)
        listed = self.edgar.submissions(self.filer, start, end, lambda filings: is_single and bool(matching(filings)))
        self.notes += listed.notes
        return matching(listed.filings)

    def require(self, kind: Kind, fiscal_year: int | None = None) -> list[Filing]:
        """`find`, or an error that says what there is. Another year never stands in."""
        if found := self.find(kind, fiscal_year):
            return found
        missing = f"No {kind.name} of {self.filer.label} was found" + (
            f" for fiscal {fiscal_year}" if fiscal_year else ""
        )
        if latest := next(filter(kind.matches, self.listed.filings), None):
            advice = f"The latest is for fiscal {self.fiscal_year(latest)}, filed {latest.filed}."
        elif any(each.form == "6-K" for each in self.listed.filings):
            advice = "As a foreign company it files a 20-F or 40-F each year, and its results and news as form 6-K."
        else:
            advice = "List its filings to see what it files."
        raise NoData(" ".join([f"{missing}.", advice, *dict.fromkeys(self.notes)]))

    def annual(self, fiscal_year: int | None = None) -> Filing:
        report = self.require(forms.ANNUAL, fiscal_year)[0]
        self.note_amendments([report])
        return report

    def note_amendments(self, reports: Sequence[Filing]) -> None:
        amended = {(f"{each.form}/A", each.period) for each in reports if each.period}
        for each in self.listed.filings:
            if (each.form, each.period) in amended:
                self.notes.append(f"This is the report as first filed. A {each.form} followed on {each.filed}.")

    def stamp(self, read: Sequence[Provenance], notes: Sequence[str] = ()) -> dict[str, Any]:
        """The source, the time and the notes of a record that rests on the list of filings and these documents."""
        listed = self.listed
        return {
            "source": listed.source,
            "as_of": listed.as_of,
            "fetched_at": listed.fetched_at,
            "cached": listed.cached and all(each["cached"] for each in read),
            "stale": listed.stale,
            "notes": tuple(dict.fromkeys([*listed.notes, *self.notes, *notes])),
        }

    def fiscal_year(self, filing: Filing) -> int:
        """The year that a filing reports on."""
        plain = forms.original(filing)
        if forms.ANNUAL.matches(plain) and filing.period:
            # Not by `year_end_month`, which is today's: a company may have moved its year.
            return (filing.period - OVERRUN).year + self._naming
        if forms.QUARTERLY.matches(plain) and filing.period:
            return self._year_of(filing.period)
        if forms.EARNINGS.matches(plain):
            return self._year_of(filing.filed - RELEASE_DELAY + OVERRUN)
        looks_back = forms.PROXY.matches(plain) or forms.ANNUAL.matches(plain)
        return self._year_of(filing.filed) - looks_back

    def _year_of(self, day: date) -> int:
        day -= OVERRUN
        return day.year + (day.month > self.listed.year_end_month) + self._naming

    @cached_property
    def _naming(self) -> int:
        """What the company's name for a year adds to the calendar year of its end. Its latest report says."""
        latest = next(filter(forms.ANNUAL.matches, self.listed.filings), None)
        if self.listed.year_end_month > LAST_UNCLEAR_MONTH or not latest or not latest.period:
            return 0
        with suppress(NoData, InputError):
            if stated := self.edgar.document(latest.link, _STATED_YEAR.search).data:
                return -1 if int(stated[1]) == (latest.period - OVERRUN).year - 1 else 0
        self.notes.append("A fiscal year is named here by the year of its end. The company may name it by its start.")
        return 0
