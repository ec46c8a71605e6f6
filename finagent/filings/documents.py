"""The documents of a filing, read as text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lxml import html

from finagent.errors import InputError, NoData
from finagent.fetching.fetcher import Provenance
from finagent.filings import forms
from finagent.filings.edgar import Edgar
from finagent.filings.items import ITEMS, TITLES, SectionName
from finagent.filings.records import Filing, folder_link, index_link
from finagent.filings.reports import Reports
from finagent.filings.sections import Section, find_sections, under_title
from finagent.filings.submissions import FILE_NAME
from finagent.filings.text import Text, parse_text

MAX_CHARACTERS = 5_000_000


class Document(NamedTuple):
    filing: Filing
    link: str
    exhibit: str | None
    """Its type, such as EX-99.1. None for the main document."""
    text: Text
    sections: Sequence[Section]
    provenance: Provenance

    @property
    def name(self) -> str:
        return name_of(self.filing)


def name_of(filing: Filing) -> str:
    return f"{filing.form} filed {filing.filed}"


def read(edgar: Edgar, filing: Filing, link: str | None = None, exhibit: str | None = None) -> Document:
    """The main document of a filing, or the one at `link`."""
    link = link or filing.link
    if link.endswith((".pdf", "-index.htm")):
        raise NoData(f"The {name_of(filing)} is not in a form that finagent reads. Open {link} in a browser.")
    reply = edgar.document(link, parse_text)
    text: Text = reply.data
    if text.size(range(len(text.lines))) > MAX_CHARACTERS:
        raise InputError(f"{link} is over the limit of {MAX_CHARACTERS:,} characters of text. Open it in a browser.")
    sections = _exhibit_sections(text, filing) if exhibit else find_sections(text, filing.form)
    return Document(filing, link, exhibit, text, sections, reply.provenance)


def exhibits(reports: Reports, filing: Filing, kinds: str) -> list[tuple[str, str]]:
    """The link and the type of each document whose type matches `kinds`. Only the filing's index gives the types."""
    if reports.edgar.sample:
        return []
    cik = reports.filer.cik
    listed: list[tuple[str, str]] = reports.edgar.document(index_link(cik, filing.accession), _parse_index).data
    folder = folder_link(cik, filing.accession)
    return [(f"{folder}/{name}", kind) for name, kind in listed if re.fullmatch(kinds, kind)]


def read_exhibits(reports: Reports, filing: Filing, kinds: str) -> list[Document]:
    found = exhibits(reports, filing, kinds)
    return [read(reports.edgar, filing, link, kind) for link, kind in found if link.endswith((".htm", ".html", ".txt"))]


def read_annual_exhibits(reports: Reports, report: Document) -> list[Document]:
    """What an annual report files beside its main document: a 10-K's exhibit 13, and all the text of a 40-F."""
    if report.filing.form.startswith("40-F"):
        return read_exhibits(reports, report.filing, r"EX-(?:99\.)?[1-3]")
    is_needed = forms.ANNUAL.matches(report.filing) and any(each.points_to == "exhibit" for each in report.sections)
    return read_exhibits(reports, report.filing, r"EX-13(?:\..*)?") if is_needed else []


def locate(reports: Reports, report: Document, name: SectionName) -> tuple[Document, Section]:
    """A section of a report, followed into the exhibit if it only points there."""
    title, whose = TITLES[name], f"{report.name} by {reports.filer.label}"
    section = next((each for each in report.sections if each.name == name), None)
    if section is None:
        others = ", ".join(each for each in TITLES if any(each == found.name for found in report.sections))
        advice = f"It has {others}." if others else "Search it without naming a section."
        raise NoData(f"No section {title} was found in the {whose}. {advice}")
    if section.points_to != "exhibit":
        return report, section
    try:
        found = read_annual_exhibits(reports, report)
    except NoData:
        found = []
    for document in found:
        if there := next((each for each in document.sections if each.name == name), None):
            return document, there
    raise NoData(
        f"{section.label} of the {whose} only refers to the annual report to shareholders, where it was not found. "
        f"Search without naming a section, or open {index_link(reports.filer.cik, report.filing.accession)}."
    )


def _exhibit_sections(text: Text, filing: Filing) -> list[Section]:
    if not forms.ANNUAL.matches(filing):
        return []
    chapters = (item for item in ITEMS["10-K"] if item.name in ("risk_factors", "mdna", "financial_statements"))
    return [
        Section(item.title, item.name, spans)
        for item in chapters
        if item.name and (spans := under_title(text, item.name))
    ]


def _parse_index(body: bytes) -> list[tuple[str, str]]:
    found = []
    for row in html.fromstring(body).iter("tr"):
        links, cells = row.xpath("td[3]//a/@href"), row.findall("td")
        if links and len(cells) > 3 and FILE_NAME.fullmatch(name := links[0].rpartition("/")[2]):
            found.append((name, " ".join(cells[3].text_content().split())[:20]))
    return found
