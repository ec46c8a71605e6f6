"""A company's list of filings, from the SEC's parallel arrays."""

import json
import re
from collections.abc import Mapping
from datetime import date
from typing import Any, NamedTuple

from finagent.filings.filers import plain_name
from finagent.filings.records import Filer, Filing, folder_link, index_link
from finagent.language.text import one_line

# What the SEC sends becomes part of an address only in these shapes.
ACCESSION = re.compile(r"\d{10}-\d\d-\d{6}")
FILE_NAME = re.compile(r"(?:xsl\w+/)?\w[\w.-]*", re.ASCII)
_PAGE_NAME = re.compile(r"CIK\d{10}-submissions-\d+\.json")


class OlderPage(NamedTuple):
    name: str
    first: date
    last: date


class Profile(NamedTuple):
    filer: Filer
    year_end_month: int
    recent: list[Filing]
    """About a thousand, or a year's worth if that is more."""
    older: list[OlderPage]
    """Newest first."""


def parse_profile(body: bytes) -> Profile:
    data = json.loads(body)
    ticker = next((one_line(each) for each in data.get("tickers") or () if each), None)
    filer = Filer(cik=int(data["cik"]), name=plain_name(data["name"]), ticker=ticker)
    older = [
        OlderPage(page["name"], date.fromisoformat(page["filingFrom"]), date.fromisoformat(page["filingTo"]))
        for page in data["filings"].get("files") or ()
        if _PAGE_NAME.fullmatch(page["name"])
    ]
    older.sort(key=lambda page: page.last, reverse=True)
    recent = parse_filings(data["filings"]["recent"], filer.cik)
    return Profile(filer, _year_end_month(data.get("fiscalYearEnd") or "1231"), recent, older)


def parse_filings(columns: Mapping[str, Any], cik: int) -> list[Filing]:
    def cell(name: str, row: int) -> str:
        return one_line(columns[name][row] or "") if name in columns else ""

    filings = []
    for row, accession in enumerate(columns["accessionNumber"]):
        if not ACCESSION.fullmatch(accession):
            continue
        document, period = cell("primaryDocument", row), cell("reportDate", row)
        named = FILE_NAME.fullmatch(document)
        filings.append(
            Filing(
                form=cell("form", row),
                # Not acceptanceDateTime, which gives New York's time as if it were UTC.
                filed=date.fromisoformat(cell("filingDate", row)),
                period=date.fromisoformat(period) if period else None,
                items=tuple(re.findall(r"\d\.\d\d", cell("items", row))),
                accession=accession,
                link=f"{folder_link(cik, accession)}/{document}" if named else index_link(cik, accession),
            )
        )
    return filings


def _year_end_month(month_and_day: str) -> int:
    """A year of 52 or 53 weeks may run a few days into the next month."""
    month, day = int(month_and_day[-4:-2]), int(month_and_day[-2:])
    return month if day > 7 else (month - 2) % 12 + 1
