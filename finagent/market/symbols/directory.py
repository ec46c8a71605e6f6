"""The known instruments: our data files, laid over the index members that pytickersymbols lists."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, cast

from finagent.market.exchanges import EXCHANGES
from finagent.market.records import Kind, Listing
from finagent.market.symbols.forms import ticker_key, to_google, to_yahoo
from finagent.market.symbols.text import key, rows, without_legal_form

ISIN = re.compile(r"[A-Z]{2}[A-Z0-9]{9}\d")

# These two give Frankfurt or OTC tickers without a suffix, which would pass for US listings.
_UNUSABLE_INDEXES = {"CAC Mid 60", "SDAX"}
_SMALL_CAPS = "S&P 600"
_US_EXCHANGE = re.compile(r"(NYSE American|NYSE|Nasdaq)\s*:\s*([A-Z.]+)", re.IGNORECASE)
_REMARK = re.compile(r"\s*\((?!Class).*\)")
# What people leave off a large company's name: "Palantir" for Palantir Technologies.
_DESCRIPTION = re.compile(
    r" (?:group|holdings?|international|worldwide|global|technologies|technology|systems|industries|pharmaceuticals?"
    r"|laboratories|sciences|communications|entertainment|financial|services|solutions|brands|networks|resorts)$"
)
_HOLDING = re.compile(r" (?:group|holdings?)$")


@dataclass(eq=False)
class Entry:
    """A company, fund or other instrument, with all its listings."""

    name: str
    symbols: dict[str, str]
    """Yahoo's spelling to Google's, the home listing first."""
    kind: Kind = "stock"
    country: str | None = None
    currency: str | None = None
    """For a future, or a fund's London listing, where each line has its own currency."""
    nicknames: Sequence[str] = ()
    isins: Sequence[str] = ()
    industries: set[str] = field(default_factory=set)
    small: bool = False
    """A small US company, whose ticker does not outrank a large company's elsewhere."""

    @cached_property
    def listings(self) -> tuple[Listing, ...]:
        return tuple(self._listing(symbol, yahoo) for yahoo, symbol in self.symbols.items())

    def listing(self, home: str | None = None) -> Listing:
        return next((listing for listing in self.listings if home and listing.country == home), self.listings[0])

    def _listing(self, symbol: str, yahoo: str) -> Listing:
        exchange = EXCHANGES.get(symbol.partition(":")[2])
        country = exchange.country if exchange else self.country
        currency = exchange.currency if exchange else "USD"
        if self.currency and (exchange is None or exchange.code == "LON"):
            currency = self.currency
        if self.kind in ("index", "yield"):
            currency = "points" if self.kind == "index" else "%"
        return Listing(symbol=symbol, yahoo=yahoo, name=self.name, kind=self.kind, country=country, currency=currency)


class Directory:
    """Every entry, with the dictionaries that make a look-up one step."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.by_yahoo: dict[str, Entry] = {}
        self.yahoo_of: dict[str, str] = {}
        self.by_ticker: dict[str, list[str]] = {}
        self.by_isin: dict[str, list[Entry]] = {}
        nicknames: dict[str, list[Entry]] = {}
        names: dict[str, list[Entry]] = {}
        short_names: dict[str, list[Entry]] = {}
        first_words: Counter[str] = Counter()
        for entry in entries:
            for yahoo, symbol in entry.symbols.items():
                self.by_yahoo[yahoo] = entry
                self.yahoo_of[symbol] = yahoo
                if entry.kind in ("stock", "etf", "fund", "crypto"):
                    ticker = symbol.partition("-" if entry.kind == "crypto" else ":")[0]
                    self.by_ticker.setdefault(ticker_key(ticker), []).append(yahoo)
            for isin in entry.isins:
                self.by_isin.setdefault(isin, []).append(entry)
            for nickname in {key(nickname) for nickname in entry.nicknames}:
                nicknames.setdefault(nickname, []).append(entry)
            name = without_legal_form(full := key(entry.name))
            for form in {full, name}:
                names.setdefault(form, []).append(entry)
            first_words[name.partition(" ")[0]] += not entry.small
            ending = _HOLDING if entry.small else _DESCRIPTION
            while entry.kind == "stock" and (shorter := ending.sub("", name)) != name:
                name = shorter.removesuffix(" and")
                short_names.setdefault(name, []).append(entry)
        # "American" is not short for American International Group, as other names start with it too.
        short_names = {name: same for name, same in short_names.items() if first_words[name] <= (not same[0].small)}
        # A nickname outranks a name: "Nasdaq" is the index, and the company needs its "Inc".
        self.by_name = short_names | names | nicknames

    def listing(self, yahoo: str) -> Listing | None:
        entry = self.by_yahoo.get(yahoo)
        return next(listing for listing in entry.listings if listing.yahoo == yahoo) if entry else None

    @cached_property
    def by_letters(self) -> dict[str, list[Entry]]:
        """Names without their spaces, so that "Wal Mart" and "JPMorgan" match however they are split."""
        found: dict[str, list[Entry]] = {}
        for name, entries in self.by_name.items():
            same = found.setdefault(name.replace(" ", ""), [])
            same.extend(entry for entry in entries if entry not in same)
        return found


@cache
def directory() -> Directory:
    members = dict(_index_members())
    entries = []
    for entry, replaces in _our_entries():
        for yahoo, symbol in entry.symbols.items():
            if (member := members.pop(yahoo, None)) and not replaces:
                entry.symbols[yahoo] = symbol if ":" in symbol else member.symbols[yahoo]
                entry.isins = entry.isins or member.isins
                entry.industries |= member.industries
                entry.small = member.small
        entries.append(entry)
    for _, (symbols,) in rows("dropped"):
        for yahoo in symbols.split():
            members.pop(yahoo, None)
    return Directory([*entries, *sorted(members.values(), key=lambda member: member.small)])


@cache
def listings() -> Sequence[Listing]:
    return tuple(listing for entry in directory().entries for listing in entry.listings)


def fund_group(listing: Listing) -> str:
    """The heading that funds.txt lists a fund under, such as `bonds`. Empty for one that is not there."""
    entry = directory().by_yahoo.get(listing.yahoo)
    return min(entry.industries, default="") if entry else ""


def same_industry(listing: Listing) -> list[Listing]:
    """Other companies in the listing's line of business, the closest first."""
    own = directory().by_yahoo.get(listing.yahoo)
    if own is None:
        return []
    entries = directory().entries
    sizes = Counter(industry for entry in entries for industry in entry.industries)
    scored = []
    for entry in entries:
        # A label that few companies share says more than a whole sector's.
        score = sum(1 / sizes[industry] for industry in own.industries & entry.industries)
        if score and entry is not own:
            peer = entry.listing(listing.country)
            scored.append(((peer.country != listing.country, entry.small != own.small, -score), peer))
    return [peer for _, peer in sorted(scored, key=lambda item: item[0])]


def _our_entries() -> Iterator[tuple[Entry, bool]]:
    """The lines of the data files, whose format heads stocks.txt."""
    for file in ("markets", "stocks", "funds"):
        for section, (name, spellings, *rest) in rows(file):
            kind, _, industry = section.partition(": ")
            entry = Entry(name.removeprefix("!"), {}, cast(Kind, kind), industries={industry} if industry else set())
            for word in spellings.split():
                if word.startswith("@"):
                    entry.country = word[1:]
                elif word.startswith("$"):
                    entry.currency = word[1:]
                else:
                    symbol, _, yahoo = word.partition("~")
                    entry.symbols[yahoo or to_yahoo(symbol)] = symbol
            if kind == "stock":
                entry.country = "US"  # A bare ticker.
            aliases = rest[0].split(", ") if rest else []
            entry.isins = [alias for alias in aliases if ISIN.fullmatch(alias)]
            entry.nicknames = [alias for alias in aliases if alias not in entry.isins]
            yield entry, name.startswith("!")


def _index_members() -> Iterator[tuple[str, Entry]]:
    """Home listings only: the package's other listings are often delisted or another company's."""
    # The package's own class would index everything again, which costs more than the import.
    from pytickersymbols.indices_data import INDICES

    seen = set()
    for index in sorted(INDICES.keys() - _UNUSABLE_INDEXES, key=lambda index: (index == _SMALL_CAPS, index)):
        for company in INDICES[index]["companies"]:
            yahoo = to_yahoo(company.get("symbol") or "")
            if not yahoo or yahoo in seen:
                continue
            seen.add(yahoo)
            symbol = to_google(yahoo)
            entry = Entry(
                _REMARK.sub("", company["name"]),
                {yahoo: symbol if ":" in symbol else _with_us_exchange(symbol, company)},
                country="US",
                isins=_own_isin(company.get("isins", ()), symbol),
                industries={industry.lower() for industry in company.get("industries", ())},
                small=index == _SMALL_CAPS,
            )
            yield yahoo, entry


def _own_isin(isins: Sequence[str], symbol: str) -> Sequence[str]:
    """The package mixes in the ISINs of ADRs, other share classes and namesakes. Keep one only if it stands alone."""
    country = EXCHANGES[symbol.partition(":")[2] or "NYSE"].country
    if len(isins) > 1 or (isins and isins[0].startswith("US")):
        isins = [isin for isin in isins if isin.startswith(country)]
    return isins if len(isins) == 1 else ()


def _with_us_exchange(ticker: str, company: dict[str, Any]) -> str:
    # `traded_as` is newer than `symbols`, which still has Walmart on the NYSE.
    for exchange, traded in _US_EXCHANGE.findall(str(company.get("metadata", {}).get("traded_as", ""))):
        if traded == ticker:
            return f"{ticker}:{exchange.upper().replace(' ', '')}"
    return ticker
