"""Which instrument a reply is about, and whether that is the one that was asked for."""

import re

from finagent.market import symbols
from finagent.market.providers.serpapi.values import Json, items, positive, section, text
from finagent.market.records import Kind, Listing

SYMBOL = re.compile(r"[A-Z0-9.][A-Z0-9._&-]{0,29}(:[A-Z_]{2,24})?")
PAIRS = ("currency", "crypto")


def has_price(data: Json) -> bool:
    return positive(section(data, "summary").get("extracted_price")) is not None


def listed(symbol: object, name: object, kind: Kind | None = None) -> Listing | None:
    spelling = _spelling(symbol)
    return symbols.from_google(spelling, text(name) or None, kind) if SYMBOL.fullmatch(spelling) else None


def subject(data: Json) -> Listing | None:
    """The instrument that the summary names."""
    return listed(_symbol_in(data), section(data, "summary").get("title")) if has_price(data) else None


def answered(data: Json, asked: Listing) -> Listing | None:
    """`asked` as the reply names it, or None when the reply has no price or is about something else."""
    symbol, found = _symbol_in(data), subject(data)
    if asked.kind in PAIRS:
        found = asked if symbol.partition(":")[0] in ("", asked.symbol, asked.symbol.partition("-")[0]) else None
    elif symbol in ("", asked.ticker, asked.symbol):
        found = asked
    elif found and not (":" in symbol and _may_be(found, asked)):
        found = None
    if found is None or not has_price(data):
        return None
    return found.model_copy(update={"name": text(section(data, "summary").get("title")) or found.name})


def suggested(data: Json) -> list[Listing]:
    """What the reply offers in place of an answer, or else its own subject."""
    found = [subject(data), *(listed(item.get("stock"), item.get("name")) for item in items(data.get("suggestions")))]
    if not has_price(data):
        # Until November 2025 candidates came as a chain of futures, with the company's name for a date.
        found += [listed(item.get("stock"), item.get("date")) for item in items(data.get("futures_chain"))]
    return list({listing.symbol: listing for listing in found if listing}.values())


def successor(asked: Listing, offered: list[Listing], home: str | None) -> Listing | None:
    """The one suggestion that is `asked` on its present exchange."""
    same = [listing for listing in offered if listing.symbol != asked.symbol and _may_be(listing, asked)]
    if len(same) > 1:
        same = [listing for listing in same if listing.country == (asked.country or home)]
    return same[0] if len(same) == 1 else None


def is_known(listing: Listing) -> bool:
    """Whether the instrument exists, whatever one reply says."""
    known = symbols.with_ticker(listing.ticker)
    return listing.kind == "currency" or any(other.symbol == listing.symbol for other in known)


def _may_be(found: Listing, asked: Listing) -> bool:
    if _ticker(found) != _ticker(asked) or asked.kind in PAIRS:
        return False
    if found.symbol == asked.symbol:
        return True
    if asked.exchange is None:
        return asked.country in (None, found.country)
    # Abroad the same letters are another company or currency, and each exchange gives out its own numbers.
    at_home = found.country is not None and found.country == asked.country
    return at_home and not asked.ticker.isdigit() and (found.kind == "index") == (asked.kind == "index")


def _ticker(listing: Listing) -> str:
    return listing.ticker.replace("-", ".")


def _spelling(symbol: object) -> str:
    """A pair is displayed as `EUR / USD`."""
    return re.sub(r" ?/ ?", "-", text(symbol).upper())


def _symbol_in(data: Json) -> str:
    summary = section(data, "summary")
    ticker, exchange = text(summary.get("stock")), text(summary.get("exchange"))
    return _spelling(f"{ticker}:{exchange}" if ticker and exchange and not {":", "/"} & set(ticker) else ticker)
