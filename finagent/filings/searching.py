"""Searches a company's filings: chooses the documents, reads them, and cites the best passages."""

from collections.abc import Sequence

from finagent.errors import FinagentError, NoData
from finagent.fetching.parallel import in_parallel
from finagent.filings import documents, forms
from finagent.filings.documents import Document
from finagent.filings.items import SectionName
from finagent.filings.ordering import rank_pieces
from finagent.filings.passages import Piece, pieces
from finagent.filings.records import Filing, Passage, Passages
from finagent.filings.reports import Reports

# Of a kind that a company files many times a year.
LATEST_CURRENT = 6
MOST_OF_A_YEAR = 16
SHOWN_FAILURES = 3

Scope = tuple[Document, Sequence[range] | None]
"""A document, and the lines of it to search if not all."""


def search(
    reports: Reports, query: str, form: str | None, fiscal_year: int | None, section: SectionName | None, top_k: int
) -> Passages:
    filings = _choose(reports, form, fiscal_year, section)
    read = in_parallel(lambda filing: _scopes(reports, filing, section), filings)
    scopes = [scope for each in read if not isinstance(each, FinagentError) for scope in each]
    failed = [(filing, each) for filing, each in zip(filings, read, strict=True) if isinstance(each, FinagentError)]
    if not scopes:
        raise failed[0][1]
    if failed:
        names = ", ".join(documents.name_of(filing) for filing, _ in failed[:SHOWN_FAILURES])
        more = f" and {len(failed) - SHOWN_FAILURES} more" if len(failed) > SHOWN_FAILURES else ""
        reports.notes.append(f"Not searched: {names}{more}. {failed[0][1]}")
    searched = tuple(dict.fromkeys(document.filing for document, _ in scopes))
    reports.note_amendments(searched)
    by_link = {document.link: document for document, _ in scopes}
    found = [piece for each, within in scopes for piece in pieces(each.link, each.text, each.sections, within)]
    filer = reports.filer
    hits, notes = rank_pieces(found, query, [filer.name, reports.asked, filer.ticker or ""], reports.edgar.settings)
    passages: dict[str, Passage] = {}
    for number, score, weak in hits:
        if len(passages) < top_k:
            piece = found[number]
            # A quarterly report repeats much of the annual one, word for word.
            passages.setdefault(piece.text, _cited(piece, by_link[piece.link], score, weak))
    stamp = reports.stamp([document.provenance for document, _ in scopes], notes)
    return Passages(
        filer=filer, searched=tuple(map(documents.name_of, searched)), passages=tuple(passages.values()), **stamp
    )


def _choose(reports: Reports, form: str | None, fiscal_year: int | None, section: SectionName | None) -> list[Filing]:
    if form is None and section:
        return reports.require(forms.ANNUAL, fiscal_year)[:1]
    if form is None and fiscal_year:
        # A year that is not over has only its quarters.
        annual = reports.find(forms.ANNUAL, fiscal_year)[:1]
        quarters = (
            [] if annual else [*reports.find(forms.QUARTERLY, fiscal_year), *reports.find(forms.EARNINGS, fiscal_year)]
        )
        return annual or quarters or reports.require(forms.ANNUAL, fiscal_year)
    if form is None:
        return _latest(reports)
    kind = forms.kind_of(form)
    found = reports.require(kind, fiscal_year)
    most = MOST_OF_A_YEAR if fiscal_year else LATEST_CURRENT if kind is forms.CURRENT else 1
    if fiscal_year and len(found) > most:
        reports.notes.append(f"Only the last {most} of the year's {len(found)} filings were searched.")
    return found[:most]


def _latest(reports: Reports) -> list[Filing]:
    """The annual report, and the latest quarter's report and earnings release if they are no older."""
    annual = reports.find(forms.ANNUAL)[:1]
    since = annual[0].period if annual else None
    newer = [each for each in reports.listed.filings if since is None or each.filed > since]
    latest = (next(filter(kind.matches, newer), None) for kind in (forms.QUARTERLY, forms.EARNINGS))
    return [*annual, *filter(None, latest)] or reports.require(forms.ANNUAL)


def _scopes(reports: Reports, filing: Filing, name: SectionName | None) -> list[Scope]:
    main = documents.read(reports.edgar, filing)
    if name:
        document, section = documents.locate(reports, main, name)
        if not section.points_to:
            return [(document._replace(sections=[section]), section.spans)]
        reports.notes.append(f"{section.label} refers to other places, so the whole {main.name} was searched.")
    try:
        if forms.CURRENT.matches(forms.original(filing)):
            # An earnings release is an exhibit. The 8-K itself only says that there is one.
            others = documents.read_exhibits(reports, filing, r"EX-99.*")
        else:
            others = documents.read_annual_exhibits(reports, main)
    except NoData as error:
        reports.notes.append(f"The exhibits of the {main.name} were not searched. {error}")
        others = []
    return [(each, None) for each in (main, *others)]


def _cited(piece: Piece, document: Document, score: float, weak: bool) -> Passage:
    filing = document.filing
    return Passage(
        form=filing.form,
        filed=filing.filed,
        period=None if forms.CURRENT.matches(filing) or forms.PROXY.matches(filing) else filing.period,
        accession=filing.accession,
        exhibit=document.exhibit,
        section=piece.section,
        heading=" > ".join(piece.headings) or None,
        page=piece.page,
        link=document.link,
        score=score,
        weak=weak,
        text=piece.text,
    )
