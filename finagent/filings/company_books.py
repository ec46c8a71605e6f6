"""A company's books: as reported to the SEC where it files there, and else from the market providers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import product

from finagent.errors import FinagentError, InputError, NoData, ProviderDown
from finagent.fetching.parallel import in_parallel
from finagent.fetching.records import Record
from finagent.filings import contact
from finagent.filings.edgar import Edgar
from finagent.filings.facts.periods import parse_books
from finagent.filings.records import Filer
from finagent.finance.measures import STATEMENTS, StatementName
from finagent.finance.measures.books import Books, FiscalPeriod
from finagent.finance.measures.choosing import Chosen, Wanted
from finagent.market import spans, symbols
from finagent.market.records import Frequency, Listing, Statement
from finagent.market.service import Market
from finagent.market.statements import books_of

# The next quarter, and the fewest days in which its report is filed.
_NEXT_QUARTER_DUE = timedelta(days=100)
_NEXT_YEAR_DUE = timedelta(days=380)
_PROVIDED_FOR = timedelta(days=5 * 365)


@dataclass(frozen=True)
class CompanyBooks:
    listing: Listing
    books: Books
    records: Sequence[Record]
    """The SEC's reply, or the providers' statements."""
    notes: Sequence[str] = ()
    advice: str = ""
    """How to get periods that are not here."""

    @property
    def is_filed(self) -> bool:
        return self.books.standard is not None

    def chosen(self, wanted: Wanted) -> Chosen:
        """Raises `NoData` if none of the periods is there."""
        chosen = wanted.among(self.books)
        if chosen.periods:
            return chosen
        held = self.books.years if wanted.basis == "annual" else self.books.quarters
        has = f"The source has {held[-1].name} to {held[0].name}." if held else "Ask for another period."
        asked = chosen.missing or ("fiscal years" if wanted.basis == "annual" else "quarters")
        cause = f"The figures of {self.listing.label} for {asked} are missing. {has}"
        raise NoData(" ".join([cause, *self.notes, self.advice]).strip())


def company_books(
    edgar: Edgar,
    market: Market,
    ticker: str | Listing,
    wanted: Wanted,
    statements: Sequence[StatementName] = tuple(STATEMENTS),
) -> CompanyBooks:
    filed, refusal = None, None
    if has_contact := edgar.is_ready():
        try:
            filed = _from_filings(edgar, ticker, wanted)
        except ProviderDown as error:
            refusal = error
        except (NoData, InputError):
            pass  # It does not file, or the name is one for the market to resolve.
    if filed and _is_enough(filed.books, wanted):
        return filed
    try:
        provided = _from_providers(market, filed.listing if filed else ticker, wanted, statements)
    except FinagentError as error:
        if filed:
            return filed
        raise refusal if refusal and isinstance(error, ProviderDown) else error from None
    if filed and not wanted.among(provided.books).periods:
        return filed
    if refusal:
        return replace(provided, notes=[f"These are not from the filings. {refusal}", *provided.notes])
    may_file = not (has_contact or edgar.sample) and provided.listing.country in ("US", None)
    return replace(provided, advice=f"Its filings go further back. {contact.MISSING}") if may_file else provided


def with_gaps_filled(market: Market, company: CompanyBooks, wanted: Wanted) -> CompanyBooks:
    """Filed books with the providers' figures for lines that they lack, if the providers answer.

    The SEC's facts leave out what a company tags by class or by segment, or under a tag of its own: the earnings per
    share of a company with two classes of shares, or the debt of one with a finance arm.
    """
    end = company.chosen(wanted).periods[0].end
    # A provider's figures per share may be for an ADR, and it has only the last few years.
    if not _files_quarters(company.books) or (end and spans.today() - end > _PROVIDED_FOR):
        return company
    try:
        provided = _from_providers(market, company.listing, replace(wanted, fiscal_year=None), tuple(STATEMENTS))
    except FinagentError:
        return company
    if provided.books.currency != company.books.currency:
        return company
    record = provided.records[0]
    books = company.books.filled_from(provided.books, market.titles.get(record.source, record.source))
    return company if books == company.books else replace(company, books=books, records=[*company.records, record])


def _is_enough(books: Books, wanted: Wanted) -> bool:
    """A foreign company files no quarters, and its year reaches the SEC late."""
    if _files_quarters(books):
        return True
    return (
        wanted.basis == "annual"
        and bool(books.years)
        and (wanted.fiscal_year or 0) <= (books.years[0].fiscal_year or 0)
    )


def _files_quarters(books: Books) -> bool:
    latest = (*books.years[:1], *books.quarters[:1])
    return any(
        cited.form.startswith("10-") for each in latest for line in each.lines.values() for cited in line.citations
    )


def _from_filings(edgar: Edgar, ticker: str | Listing, wanted: Wanted) -> CompanyBooks | None:
    filer = edgar.filer(ticker)
    reply = edgar.facts(filer, parse_books)
    books: Books = reply.data
    if not (books.years or books.quarters):
        return None
    record = Record(as_of=reply.fetched_at, notes=reply.notes, **reply.provenance)
    is_past = wanted.fiscal_year and books.years and wanted.fiscal_year <= (books.years[0].fiscal_year or 0)
    notes = [] if is_past else _lag_notes(edgar, filer, books)
    return CompanyBooks(_listing(ticker, filer, edgar), books, [record], notes)


def _listing(ticker: str | Listing, filer: Filer, edgar: Edgar) -> Listing:
    """Found without the market, which may be down."""
    if isinstance(ticker, Listing):
        return ticker
    known = symbols.find(ticker, edgar.settings.market.home, ["stock"])
    if len(known) == 1 and known[0].exchange and known[0].kind == "stock":
        return known[0]
    # A company that is no longer listed has only its number.
    symbol = filer.ticker or f"CIK{filer.cik}"
    return symbols.from_yahoo(symbol, filer.name)


def _lag_notes(edgar: Edgar, filer: Filer, books: Books) -> list[str]:
    """The facts can trail the filings by weeks. The list of filings is fetched only when a newer report is due."""
    latest: FiscalPeriod = books.latest()
    due = _NEXT_QUARTER_DUE if _files_quarters(books) else _NEXT_YEAR_DUE
    if latest.end is None or spans.today() < latest.end + due:
        return []
    with suppress(FinagentError):
        for filing in edgar.submissions(filer, latest.end).filings:
            is_report = filing.form in ("10-K", "10-Q", "20-F", "40-F")
            if is_report and filing.period and filing.period > latest.end + timedelta(days=30):
                return [
                    f"The SEC's data for {filer.ticker or filer.name} ends at {latest.end}, and does not yet have the "
                    f"{filing.form} filed on {filing.filed}."
                ]
    return []


def _from_providers(
    market: Market, ticker: str | Listing, wanted: Wanted, names: Sequence[StatementName]
) -> CompanyBooks:
    listing = market.resolve(ticker)
    main: Frequency = "quarterly" if wanted.basis == "quarterly" else "annual"
    # Quarters are numbered by the end of the fiscal year.
    needs_both = wanted.basis == "ttm" or (wanted.basis == "quarterly" and wanted.fiscal_year)
    frequencies: Sequence[Frequency] = (
        (main, "annual" if main == "quarterly" else "quarterly") if needs_both else (main,)
    )
    asked = list(product(frequencies, names))
    replies = in_parallel(lambda each: market.statement(listing, each[1], each[0]), asked)
    found = [reply for reply in replies if isinstance(reply, Statement)]
    errors = [reply for reply in replies[: len(names)] if isinstance(reply, FinagentError)]
    if not found or (len(errors) == len(names) and wanted.basis != "ttm"):
        raise errors[0]
    # Two sources can report one company in different currencies, and a ratio across them would be an exchange rate.
    usable = [each for each in found if each.currency == found[0].currency]
    notes = [str(error) for error in errors]
    notes += [
        f"The {each.frequency} {each.statement.replace('_', ' ')} is left out, as it may be in another currency."
        for each in found
        if each.currency != found[0].currency
    ]
    books = books_of(usable)
    end = books.years[0].end if books.years else None
    if wanted.fiscal_year and end and 1 <= (end - timedelta(days=10)).month <= 6:
        notes.append(
            f"The source does not give the names of {listing.ticker}'s fiscal years, so each is named for the year in "
            "which it ends. The company may call it the year before."
        )
    return CompanyBooks(found[0].listing, books, usable, notes)
