"""A listing from a symbol, whether the directory knows it or not."""

import re

from finagent.market import currencies
from finagent.market.exchanges import BY_CODE, EXCHANGES, FUTURES_EXCHANGES
from finagent.market.records import Kind, Listing
from finagent.market.symbols.directory import directory
from finagent.market.symbols.forms import on_exchange, to_google, to_yahoo

_PAIR = re.compile(r"([A-Z0-9]{2,12})-([A-Z]{3})")
_YAHOO_RATE = re.compile(r"([A-Z]{3})?([A-Z]{3})=X")
_YAHOO_ONLY = re.compile(r"[\^=]|^[^:]+\.[A-Z]{2,}$")
# Google quotes these at ten times the yield, so they are fetched from Yahoo alone.
_TENFOLD = {f"{ticker}:INDEXCBOE": f"^{ticker}" for ticker in ("IRX", "FVX", "TNX", "TYX")}


def from_google(symbol: str, name: str | None = None, kind: Kind | None = None) -> Listing:
    """The exchange is always kept. `name` and `kind` describe a listing that the directory lacks."""
    symbol = symbol.strip().upper()
    ticker, _, code = symbol.partition(":")
    if not code:
        return from_yahoo(symbol, name, kind)
    if exchange := BY_CODE.get(code):
        symbol = on_exchange(ticker, exchange.code)
    yahoo = _TENFOLD.get(symbol) or directory().yahoo_of.get(symbol) or to_yahoo(symbol)
    if known := directory().listing(yahoo):
        # Yahoo has one spelling for all US exchanges, so a company that has moved is still recognised.
        return known.model_copy(update={"symbol": symbol}) if exchange and known.symbol != symbol else known
    return _unknown(symbol, yahoo, name, kind)


def from_yahoo(symbol: str, name: str | None = None, kind: Kind | None = None, exchange: str | None = None) -> Listing:
    """`exchange` is Yahoo's code (NMS, NYQ...), which completes a US symbol and outranks the directory's."""
    yahoo = symbol.strip().upper()
    if ":" in yahoo and all(yahoo.partition(":")):
        return from_google(yahoo, name, kind)
    if rate := _YAHOO_RATE.fullmatch(yahoo):
        return pair(rate[1] or "USD", rate[2])
    if (parts := _PAIR.fullmatch(yahoo)) and (is_currency(parts[2]) or coin(parts[2])):
        listing = pair(*parts.groups())
        return listing.model_copy(update={"name": name}) if name and listing.name == parts[1] else listing
    yahoo = to_yahoo(yahoo)
    google = to_google(yahoo)
    venue = BY_CODE.get(exchange or "") or (EXCHANGES["MUTF"] if kind == "fund" else None)
    if venue and not venue.suffix and ":" not in google and not _YAHOO_ONLY.search(google):
        return from_google(f"{google}:{venue.code}", name, kind)
    return directory().listing(yahoo) or _unknown(google, to_yahoo(google), name, kind)


def pair(base: str, quote: str) -> Listing:
    """The price of one `base` in `quote`. A base that is not an ISO currency is taken for a coin."""
    base, quote = base.strip().upper(), quote.strip().upper()
    if is_currency(base):
        symbol = f"{base}-{quote}"
        return Listing(symbol=symbol, yahoo=f"{base}{quote}=X", name=f"{base}/{quote}", kind="currency", currency=quote)
    known = coin(base)
    # Yahoo numbers a coin whose ticker was already taken: Uniswap is UNI7083.
    google, yahoo = (known.symbol, known.yahoo) if known else (f"{base}-USD", f"{base}-USD")
    return Listing(
        symbol=google.removesuffix("USD") + quote,
        yahoo=yahoo.removesuffix("USD") + quote,
        name=known.name if known else base,
        kind="crypto",
        currency=quote,
    )


def on_google(listing: Listing) -> bool:
    """False when `symbol` holds Yahoo's spelling, because Google's is unknown or is quoted in another unit."""
    return not _YAHOO_ONLY.search(listing.symbol)


def is_currency(code: str) -> bool:
    # The offshore yuan is traded but is no country's tender.
    return code == "CNH" or code in currencies.codes()


def coin(ticker: str) -> Listing | None:
    symbol = f"{ticker}-USD"
    return directory().listing(directory().yahoo_of.get(symbol, symbol))


def _unknown(symbol: str, yahoo: str, name: str | None, kind: Kind | None) -> Listing:
    ticker, _, code = symbol.partition(":")
    if code == "BOM" and (twin := directory().listing(f"{ticker}.NS")):
        name, kind = twin.name, twin.kind
    if code.startswith("INDEX") or ticker.startswith("^"):
        kind = kind or "index"
    elif code in FUTURES_EXCHANGES or ticker.endswith("=F"):
        kind = kind or "future"
    elif code.startswith("MUTF"):
        kind = kind or "fund"
    exchange = EXCHANGES.get(code)
    currency = {"index": "points", "yield": "%"}.get(kind or "", exchange.currency if exchange else None)
    return Listing(
        symbol=symbol,
        yahoo=yahoo,
        name=name or ticker,
        kind=kind or "stock",
        country=exchange.country if exchange else None,
        currency=currency,
    )
