"""A made-up archive for `--demo`. Its reports print the sample market's statements, and go through the real readers."""

from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from finagent.fetching.fetcher import Provenance, Reply
from finagent.filings import sample_text
from finagent.filings.filers import Filers, NotAFiler
from finagent.filings.records import Filer, Filing
from finagent.filings.submissions import Profile
from finagent.market import symbols
from finagent.market.records import Frequency, Listing, Statement, StatementName
from finagent.market.service import Market
from finagent.settings import Settings

ARCHIVE = "https://example.com/sample-filings"
# The sample market reports a quarter 30 days after its end.
DAYS_TO_FILE = 30
_STATEMENTS: tuple[StatementName, ...] = ("income_statement", "balance_sheet", "cash_flow")


@cache
def _companies() -> list[Listing]:
    """A company's number is its place here."""
    return [each for each in symbols.listings() if each.kind == "stock" and each.country == "US"]


@cache
def filers() -> Filers:
    return Filers([(cik, each.ticker, each.name) for cik, each in enumerate(_companies())])


def profile(cik: int, settings: Settings) -> Reply:
    if cik >= len(_companies()):
        raise NotAFiler("The sample filings have no such number. Give a company's name or ticker.")
    listing, market = _companies()[cik], Market(settings)

    def ends(frequency: Frequency) -> list[date]:
        return [each.end for each in market.statement(listing, "income_statement", frequency).periods if each.end]

    reports = [(form, end) for end in ends("annual") for form in ("10-K", "DEF 14A")]
    reports += [("10-Q", end) for end in ends("quarterly") if end.month != 12]
    reports += [("8-K", end) for end in ends("quarterly")]
    filings = [
        Filing(
            form=form,
            filed=end + timedelta(days=DAYS_TO_FILE),
            period=end,
            items=("2.02",) if form == "8-K" else (),
            accession=f"0000000000-{end:%y}-{number:06}",
            link=f"{ARCHIVE}/{cik}/{end}/{form.replace(' ', '_')}",
        )
        for number, (form, end) in enumerate(reports)
    ]
    return _reply(Profile(Filer(cik=cik, name=listing.name, ticker=listing.ticker), 12, filings, []))


def document(link: str, parse: Callable[[bytes], Any], settings: Settings) -> Reply:
    cik, end, form = link.split("/")[-3:]
    listing, market = _companies()[int(cik)], Market(settings)
    frequency: Frequency = "quarterly" if form in ("10-Q", "8-K") else "annual"
    statements: list[Statement] = [market.statement(listing, name, frequency) for name in _STATEMENTS]
    return _reply(parse(sample_text.report(form, date.fromisoformat(end), statements).encode()))


def _reply(data: Any) -> Reply:
    now = datetime.now(UTC).replace(microsecond=0)
    return Reply(data, Provenance(source="sample", fetched_at=now, cached=False, stale=False))
