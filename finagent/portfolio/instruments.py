"""The symbol under which an instrument is kept, found offline from whatever a file says of it."""

import re
from functools import lru_cache
from typing import NamedTuple

from finagent.market import currencies, symbols
from finagent.market.exchanges import BY_COUNTRY, BY_SUFFIX, find_exchange
from finagent.market.records import Listing
from finagent.market.symbols.directory import ISIN, directory

DEAR_IN_POUNDS = 200
"""Hardly a London share costs this many pounds, and most cost this many pence."""

_CUSIP = re.compile(r"\d{3}[A-Z0-9]{5}\d|[A-Z]\d{4}[A-Z0-9]\d{3}")
_TICKER = re.compile(r"[A-Z0-9][A-Z0-9&./-]{0,14}")
_FULL = re.compile(r"[A-Z0-9&._/-]{1,20} ?: ?[A-Z0-9&._/-]{1,20}|[A-Z0-9]{2,10}[-/](USD|EUR|GBP|INR|CAD|AUD)")
_OF_A_SECURITY = re.compile(
    r"\b(etf|etn|etp|ucits|fund|fd|trust|tr|inc|corp|corporation|plc|ltd|reit|adr|shares|shs)\b", re.IGNORECASE
)
# The euro is absent: it does not tell which exchange is meant.
_HOME_EXCHANGES = {currencies.major(x.currency): x for x in BY_COUNTRY.values() if x.currency not in ("USD", "EUR")}


class Instrument(NamedTuple):
    symbol: str
    quoted_in: str = ""
    """The listing's currency, where it is known."""
    assumed: str = ""
    """The company and its symbol, where the ticker may well mean another."""
    rivals: tuple[str, ...] = ()
    """The companies that fit equally well. The symbol is then the bare ticker."""


@lru_cache(maxsize=20_000)
def identify(
    text: str, isin: str, name: str, currency: str, exchange: str, home: str | None, kind: str = ""
) -> Instrument:
    """`currency` is that of the price, and `kind` is security or crypto, if the file tells.

    What cannot be identified keeps the file's spelling.
    """
    ticker = re.sub(r"^(\w+) ([A-C])$", r"\1.\2", text.upper().lstrip("$").rstrip("*.")).removesuffix(".US")
    currency = currencies.major(currency)
    listing = None
    if kind == "crypto" and not isin and re.fullmatch(r"[A-Z0-9]{2,10}", ticker):
        listing = _coin(ticker, text)
    elif _FULL.fullmatch(ticker) or (
        _TICKER.fullmatch(ticker) and "." in ticker and ticker.rpartition(".")[2] in BY_SUFFIX
    ):
        listing = next(iter(symbols.find(ticker)), None)
    elif _TICKER.fullmatch(ticker) and not ISIN.fullmatch(ticker) and not _CUSIP.fullmatch(ticker):
        return _from_ticker(ticker, text, isin, name, currency, exchange, home, kind)
    elif isin or ISIN.fullmatch(ticker):
        listing = _by_isin(isin or ticker, currency)
        text = isin or ticker
    else:
        listing = _by_name(text or name, currency)
        if listing is None and not text and name.isupper() and symbols.with_ticker(name):
            return identify(name, isin, "", currency, exchange, home, kind)
    if listing is None:
        return Instrument(" ".join((text or name).replace("–", "-").upper().split()))
    return Instrument(listing.symbol, listing.currency or "")


def is_quotable(symbol: str) -> bool:
    """False for the name or number of a bond, an option or a fund, which no source can be asked about."""
    return bool(_FULL.fullmatch(symbol) or _TICKER.fullmatch(symbol)) and not _CUSIP.fullmatch(symbol)


def is_in_directory(symbol: str) -> bool:
    return symbol in directory().yahoo_of


def _coin(ticker: str, text: str) -> Listing:
    coins = (each for each in (*symbols.with_ticker(ticker), *symbols.named(text)) if each.kind == "crypto")
    return next(coins, None) or symbols.from_yahoo(f"{ticker}-USD")


def _candidates(ticker: str, isin: str, name: str, currency: str, exchange: str, kind: str) -> list[Listing]:
    """The listings with the ticker, without those that the rest of the row speaks against."""
    known = symbols.with_ticker(ticker)
    is_named = bool(_OF_A_SECURITY.search(name))
    called = symbols.named(name) if name else []
    if kind == "security" or isin or find_exchange(exchange) or is_named or any(x.kind != "crypto" for x in called):
        known = [each for each in known if each.kind != "crypto"]
    if is_named and currency:
        # In another currency and under another name, it is another instrument with the same ticker.
        starts = {word[:4] for word in _OF_A_SECURITY.sub("", name).upper().split()}
        known = [
            each
            for each in known
            if currencies.major(each.currency or "") == currency
            or each in called
            or starts & {word[:4] for word in each.name.upper().split()}
        ]
    return known


def _from_ticker(
    ticker: str, text: str, isin: str, name: str, currency: str, exchange: str, home: str | None, kind: str
) -> Instrument:
    known = _candidates(ticker, isin, name, currency, exchange, kind)
    listing = _by_ticker(ticker, text, isin, currency, exchange, home, known)
    if listing not in known or find_exchange(exchange) or _by_isin(isin, currency):
        return Instrument(listing.symbol, listing.currency or "")
    local = [each for each in known if currencies.major(each.currency or "") == currency]
    fitting = [each for each in local or known if (each.kind == "crypto") == (listing.kind == "crypto")]
    called = {each.name for each in symbols.named(name)} if name else set()
    told = [each for each in fitting if each.name in called] or [each for each in fitting if each.country == isin[:2]]
    if len({each.name for each in told}) == 1:
        listing = listing if listing in told else told[0]
        return Instrument(listing.symbol, listing.currency or "")
    several = len({each.name for each in fitting}) > 1
    if several and local:
        if len(at_home := [each for each in fitting if each.country == home]) != 1:
            return Instrument(ticker, rivals=tuple(each.label for each in fitting))
        [listing] = at_home
    doubtful = several or (currency and not local and listing.kind != "crypto")
    return Instrument(listing.symbol, listing.currency or "", listing.label if doubtful else "")


def _by_ticker(
    ticker: str, text: str, isin: str, currency: str, exchange: str, home: str | None, known: list[Listing]
) -> Listing:
    venue = find_exchange(exchange)
    # India's two exchanges trade the same shares, and one may be bought on either and sold on the other.
    if venue and venue.country != "US" and (venue.code != "BOM" or ticker.isdigit()):
        return symbols.from_google(f"{ticker}:{venue.code}")
    currency = venue.currency if venue else currency
    local = [each for each in known if currencies.major(each.currency or "") == currency]
    if (by_isin := _by_isin(isin, currency)) and (by_isin in known or not local):
        return by_isin
    if local:
        return local[0]
    # In capitals a short name may be another company's ticker: FORD is. Five letters ending so are a fund or an ADR.
    may_be_name = not text.isupper() or len(text) > 5 or (len(text) == 5 and text[-1] not in "XYF")
    if not symbols.with_ticker(ticker) and may_be_name and (by_name := _by_name(text, currency)):
        return by_name
    if known and not currency:
        return min(known, key=lambda each: each.country != home)
    american = [each for each in known if each.country == "US" or each.kind == "crypto"]
    # A well-known American share, paid for in the buyer's own money.
    if american and currency != "USD" and not venue and isin[:2] in ("", "US") and len(ticker) > 2:
        return american[0]
    if currency in _HOME_EXCHANGES and not isin.startswith("US"):
        return symbols.from_google(f"{ticker}:{_HOME_EXCHANGES[currency].code}")
    if american and currency != "USD" and isin[:2] in ("", "US"):
        return american[0]
    # Only a source can tell where it trades. A ticker that the directory has elsewhere is not assumed to be that one.
    return Listing(symbol=ticker.replace("/", ".").replace("-", "."), yahoo=ticker, name=ticker)


def _by_name(name: str, currency: str) -> Listing | None:
    found = symbols.named(name)
    can_be_held = len(found) == 1 and found[0].kind in ("stock", "etf", "fund", "crypto")
    return _in_currency(found[0], currency) if can_be_held else None


def _by_isin(isin: str, currency: str) -> Listing | None:
    found = symbols.find(isin) if isin else []
    return _in_currency(found[0], currency) if len(found) == 1 else None


def _in_currency(listing: Listing, currency: str) -> Listing:
    """The same instrument's listing in `currency`, if it has one."""
    entry = directory().by_yahoo.get(listing.yahoo)
    # A US listing of a foreign company is a receipt for some number of shares, so it is another instrument.
    same = [each for each in (entry.listings if entry else ()) if (each.country == "US") == (listing.country == "US")]
    return next((each for each in same if currencies.major(each.currency or "") == currency), listing)
