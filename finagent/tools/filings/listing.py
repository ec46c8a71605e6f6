"""A company's list of filings."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from finagent.errors import InputError, NoData
from finagent.filings import forms
from finagent.filings.edgar import Edgar
from finagent.filings.records import Filing
from finagent.filings.reports import Reports
from finagent.language.parameters import Company, End, Fill, NotWith, Start
from finagent.tools.cards import Card, Table
from finagent.tools.filings.parameters import Form, ReportYear
from finagent.tools.spec import Result, tool_spec


def _dates_mean_filing(arguments: Mapping[str, Any]) -> bool:
    """The year of "Tesla's 2023 10-K" is the one reported on, and that report was filed in 2024."""
    is_dated = "start" in arguments or "end" in arguments
    if "fiscal_year" in arguments:
        return (
            not is_dated and "form" in arguments and forms.kind_of(arguments["form"]) in (forms.ANNUAL, forms.QUARTERLY)
        )
    return not is_dated or "form" not in arguments or forms.kind_of(arguments["form"]) is forms.CURRENT


@tool_spec(
    group="filings",
    keywords="""filing, sec filing, edgar, filed, file, annual report, quarterly report, proxy statement,
        earnings release""",
    words="sec, with the sec, recent, most recent, newest, last, list, link, link to, when, form, report, find, where",
    accepts=_dates_mean_filing,
    examples=[
        "Tesla's latest 10-K",
        "What has Nvidia filed with the SEC recently?",
        "list Apple's 8-Ks from 2024",
        "When did Microsoft file its last 10-Q?",
        "link to Amazon's proxy statement",
        "Show me Intel's SEC filings",
        "Has Boeing filed anything on EDGAR this month?",
        "Where can I find TSMC's 20-F?",
        "Did Nike amend its annual report?",
        "What documents has Uber submitted to the regulator this year?",
        "Give me the URL of Airbnb's S-1 prospectus",
        "Is Walmart's quarterly report out yet?",
        "dates of Coca-Cola's last five annual reports",
        "Any recent current reports or regulatory disclosures from Pfizer?",
        "I want to download the original DEF 14A of Oracle",
    ],
)
def list_filings(
    edgar: Edgar,
    ticker: Company,
    form: Form = None,
    start: Start = None,
    end: End = None,
    limit: Annotated[int, Field(description="1 to 200. Default 10", ge=1, le=200), Fill("count")] = 10,
    fiscal_year: Annotated[
        ReportYear,
        Field(description="The year reported on, in place of dates"),
        NotWith("filed in, file in, filed during"),
    ] = None,
) -> Result:
    """A company's SEC filings by date of filing, newest first, with links."""
    if start and end and start > end:
        raise InputError(f"The start {start} is after the end {end}. Swap them.")
    kind = forms.kind_of(form) if form else forms.ANY

    def matching(filings: Sequence[Filing]) -> list[Filing]:
        return [each for each in filings if kind.matches(each) or kind.matches(forms.original(each))]

    if fiscal_year:
        if start or end:
            raise InputError("Give fiscal_year or dates of filing, not both.")
        reports = Reports(edgar, ticker)
        found = reports.require(kind, fiscal_year)
        reports.note_amendments(found)
        listed = reports.listed.model_copy(update=reports.stamp([]))
    else:
        listed = edgar.submissions(edgar.filer(ticker), start, end, lambda filings: len(matching(filings)) >= limit)
        found = matching(listed.filings)
    if not found:
        when = f"{f' from {start}' if start else ''}{f' up to {end}' if end else ''}"
        raise NoData(
            " ".join([f"{listed.filer.label} has no {kind.name}{when}. Try other dates or forms.", *listed.notes])
        )
    # An amendment is often only a signature or one part, and is not what "the latest 10-K" means.
    latest = next(filter(kind.matches, found), found[0])
    shown = found[:limit] if latest in found[:limit] else [*found[: limit - 1], latest]
    scope = f" for fiscal {fiscal_year}" if fiscal_year else " of these dates" if end else ""
    card = Card(
        title=f"{listed.filer.label} filings",
        headline=f"the latest {latest.form}{scope} was filed on {latest.filed}" if form else "",
        facts={"Link": latest.link} if form else {},
        table=Table(
            columns=["Filed", "Form", "What", "Period or event"],
            rows=[[str(each.filed), each.form, forms.with_items(each), str(each.period or "")] for each in shown],
            links=[each.link for each in shown],
        ),
        notes=["There are more. Raise the limit, or give dates."] if len(found) > limit else [],
    )
    return Result(listed.model_copy(update={"filings": tuple(shown)}), [card], [listed])
