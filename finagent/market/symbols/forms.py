"""Google's and Yahoo's spellings of a symbol, converted by rule alone."""

import re

from finagent.market.exchanges import BY_SUFFIX, EXCHANGES

# Where Google writes a share class with a dot (BRK.B, BT.A). Yahoo always uses a hyphen.
_DOTTED = {"US", "CA", "GB"}
_CLASS = re.compile(r"-(?=(?:[A-Z]|UN)$)")


def to_yahoo(symbol: str) -> str:
    """Unchanged when the exchange is unknown: dropping it would fetch some US listing in its place."""
    ticker, _, code = symbol.partition(":")
    if not code:
        return re.sub(r"\.(?=[A-E]$)", "-", ticker)
    exchange = EXCHANGES.get(code)
    if exchange is None:
        return symbol
    return ticker.replace(".", "-") + (f".{exchange.suffix}" if exchange.suffix else "")


def to_google(yahoo: str) -> str:
    """A bare ticker for a US listing, as Yahoo's spelling does not give the exchange."""
    ticker, _, suffix = yahoo.rpartition(".")
    if ticker and suffix in BY_SUFFIX:
        return on_exchange(ticker, BY_SUFFIX[suffix].code)
    return _CLASS.sub(".", yahoo)


def on_exchange(ticker: str, code: str) -> str:
    """Google's symbol for a ticker as people write it: `BRK/B`, London's `BP.`, Hong Kong's `700`."""
    ticker = re.sub(r"(?<=\w)[./]", "-", ticker.rstrip("."))
    if code == "HKG" and ticker.isdigit():
        ticker = ticker.lstrip("0").zfill(4)
    if EXCHANGES[code].country in _DOTTED:
        ticker = _CLASS.sub(".", ticker)
    return f"{ticker}:{code}"


def ticker_key(ticker: str) -> str:
    """One spelling for `brk.b`, `BRK-B` and `BRK/B`."""
    return ticker.strip().upper().replace("/", ".").replace("-", ".")
