"""From a name or a symbol to the company that files under it. No market provider is asked."""

import json
import re
from collections.abc import Sequence
from functools import cached_property, lru_cache

from finagent.errors import InputError, NoData
from finagent.filings.records import Filer
from finagent.language.text import one_line
from finagent.market import symbols
from finagent.market.records import Listing
from finagent.market.symbols.directory import directory
from finagent.market.symbols.forms import ticker_key
from finagent.market.symbols.text import key, without_legal_form

MOST_CANDIDATES = 4
# Tickers in Asia have up to six digits.
_CIK = re.compile(r"CIK[ :]*(\d{1,10})|(\d{7,10})", re.IGNORECASE)
# The SEC adds the state, or a word such as NEW, to a name that it has twice: BANK OF AMERICA CORP /DE/.
_DISTINCTION = re.compile(r" ?[/\\](?: ?[A-Za-z]{2,3}[/\\]?)?$")


class NotAFiler(NoData):
    """The SEC's list does not have the company."""


def as_cik(text: str) -> int | None:
    found = _CIK.fullmatch(text)
    return int(found[1] or found[2]) if found else None


def plain_name(name: str) -> str:
    return _DISTINCTION.sub("", one_line(name))


class Filers:
    """The SEC's list of companies that have a ticker, the largest first."""

    def __init__(self, rows: Sequence[tuple[int, str, str]]) -> None:
        self._rows = rows
        self._by_ticker = {ticker_key(row[1]): row for row in reversed(rows)}

    def __len__(self) -> int:
        return len(self._rows)

    def find(self, text: str, home: str | None) -> Filer:
        # The directory forgives misspellings, so a name that the SEC has letter for letter comes before its guesses.
        if not symbols.named(text) and not symbols.with_ticker(text) and len(named := self._named(text)) == 1:
            return self._with_ticker(text) if text.isupper() and ticker_key(text) in self._by_ticker else named[0]
        listings = symbols.find(text, home=home or "US", kinds=["stock"]) or symbols.find(text, home=home)
        if len(listings) == 1:
            return self._of_known(listings[0], text)
        if not listings and ticker_key(text.removeprefix("$")) in self._by_ticker:
            return self._with_ticker(text.removeprefix("$"))
        candidates = [each.label for each in listings or self._near(text)][:MOST_CANDIDATES]
        if candidates:
            raise InputError(f"{text} could be {' or '.join(candidates)}. Give the symbol of the one you mean.")
        raise NotAFiler(
            f"{text} is not among the listed companies that file with the SEC. Check the spelling, or give its US "
            "ticker. For a company that is no longer listed, give its number at the SEC, such as CIK 1009672."
        )

    def of_listing(self, listing: Listing) -> Filer:
        if listing.kind != "stock":
            raise NotAFiler(f"{listing.label} is not a company, so it files no company reports. Name a company.")
        entry = directory().by_yahoo.get(listing.yahoo)
        # A ticker abroad is often another company's in the US: TSCO is Tesco in London and Tractor Supply in New York.
        for each in (listing, *(entry.listings if entry else ())):
            is_american = each.country == "US" or (each.country is None and "." not in each.yahoo)
            if is_american and ticker_key(each.ticker) in self._by_ticker:
                return self._with_ticker(each.ticker)
        namesakes = self._near(listing.name)
        advice = (
            f"If it is {namesakes[0].label}, give that ticker."
            if namesakes
            else "Add the reports from its own website with `finagent docs add`, and search those."
        )
        raise NotAFiler(f"{listing.label} does not file with the SEC under this symbol. {advice}")

    def _of_known(self, listing: Listing, text: str) -> Filer:
        try:
            return self.of_listing(listing)
        except NotAFiler:
            if (listing.country == "US" and listing.ticker == text) or text not in self._by_ticker:
                raise
        # Which of the two was meant is not ours to guess.
        namesake = self._with_ticker(text)
        raise NotAFiler(
            f"{text} was read as {listing.label}, which does not file with the SEC under this symbol. "
            f"If you mean {namesake.label}, give CIK {namesake.cik}."
        )

    def _with_ticker(self, ticker: str) -> Filer:
        return _filer(self._by_ticker[ticker_key(ticker)])

    def _named(self, text: str) -> list[Filer]:
        return [_filer(row) for row in self._by_name.get(without_legal_form(key(text)), {}).values()]

    def _near(self, text: str) -> list[Filer]:
        """The companies whose name starts with these words."""
        start = f"{without_legal_form(key(text))} "
        return [
            _filer(row) for name, rows in self._by_name.items() if f"{name} ".startswith(start) for row in rows.values()
        ]

    @cached_property
    def _by_name(self) -> dict[str, dict[int, tuple[int, str, str]]]:
        found: dict[str, dict[int, tuple[int, str, str]]] = {}
        for row in self._rows:
            found.setdefault(without_legal_form(key(plain_name(row[2]))), {}).setdefault(row[0], row)
        return found


@lru_cache(maxsize=1)
def parse_filers(body: bytes) -> Filers:
    return Filers([(int(row["cik_str"]), str(row["ticker"]), str(row["title"])) for row in json.loads(body).values()])


def _filer(row: tuple[int, str, str]) -> Filer:
    cik, ticker, name = row
    return Filer(cik=cik, name=plain_name(name), ticker=one_line(ticker))
