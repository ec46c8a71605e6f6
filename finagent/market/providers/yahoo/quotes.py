"""Quotes, boards and matches, from the rows that the quote, screener and search endpoints share."""

from collections.abc import Iterable
from contextlib import suppress

from finagent.errors import NoData
from finagent.fetching.fetcher import Provenance
from finagent.market.providers.yahoo.fields import (
    KINDS,
    Json,
    Unit,
    listing_of,
    moment,
    number,
    positive,
    text,
    unit_of,
    zone_of,
)
from finagent.market.records import ExtendedQuote, Listing, Quote


def parse_quote(row: Json, asked: Listing | None, provenance: Provenance) -> Quote:
    listing = listing_of(row, asked)
    if not has_price(row):
        raise NoData(
            f"Yahoo Finance has no current price for {listing.label}. It may no longer trade; try another listing."
        )
    unit = unit_of(row, listing)
    price = unit.price(row["regularMarketPrice"]) or 0.0
    previous = unit.price(row.get("regularMarketPreviousClose")) or None
    change, change_pct = unit.price(row.get("regularMarketChange")), number(row.get("regularMarketChangePercent"))
    notes = []
    if previous and change is None:
        change = round(price - previous, 10)
    if previous and change is not None and abs(price - change - previous) > abs(price) * 1e-4:
        # A coin's change is over 24 hours while its close is midnight's, and a fund's close is often the price itself.
        previous = round(price - change, 10)
        if listing.kind == "crypto":
            notes.append("The change is over the last 24 hours.")
    if change_pct is None and previous and change is not None:
        change_pct = change / abs(previous) * 100
    if (delay := positive(row.get("exchangeDataDelayedBy"))) and row.get("marketState") == "REGULAR":
        notes.append(f"Delayed by {delay:g} minutes.")
    return Quote(
        **provenance,
        as_of=moment(row.get("regularMarketTime"), zone_of(row)) or provenance["fetched_at"],
        notes=tuple(notes),
        listing=listing,
        price=price,
        currency=unit.currency,
        change=change,
        change_pct=change_pct,
        previous_close=previous,
        extended=_extended(row, unit, price),
        open=unit.price(positive(row.get("regularMarketOpen"))),
        day_low=unit.price(positive(row.get("regularMarketDayLow"))),
        day_high=unit.price(positive(row.get("regularMarketDayHigh"))),
        volume=positive(row.get("regularMarketVolume")),
        bid=unit.price(positive(row.get("bid"))),
        ask=unit.price(positive(row.get("ask"))),
        in_session=row["marketState"] == "REGULAR" if "marketState" in row else None,
    )


def has_price(row: Json) -> bool:
    """Delisted symbols keep a row, without a price or with a zero."""
    return bool(number(row.get("regularMarketPrice")))


def _extended(row: Json, unit: Unit, regular: float) -> ExtendedQuote | None:
    """The latest trade outside regular hours, unless the regular session has traded since."""
    closed_at = number(row.get("regularMarketTime")) or 0
    trades = [
        (number(row.get(f"{prefix}MarketTime")) or closed_at, session, price)
        for prefix, session in (("pre", "Pre-market"), ("post", "After hours"))
        if (price := unit.price(row.get(f"{prefix}MarketPrice")))
    ]
    if not trades or row.get("marketState") == "REGULAR":
        return None
    when, session, price = max(trades)
    if when < closed_at:
        return None
    return ExtendedQuote(session=session, price=price, change_pct=round((price / regular - 1) * 100, 6))


def parse_quotes(rows: Iterable[Json], provenance: Provenance, asked: dict[str, Listing] | None = None) -> list[Quote]:
    """The rows that make a quote; one bad row does not spoil a list."""
    quotes = []
    for row in filter(_is_instrument, rows):
        with suppress(NoData):
            quotes.append(parse_quote(row, (asked or {}).get(row["symbol"]), provenance))
    return quotes


def parse_listings(rows: Iterable[Json]) -> list[Listing]:
    listings: dict[str, Listing] = {}
    for row in filter(_is_instrument, rows):
        listings.setdefault(row["symbol"], listing_of(row))
    return list(listings.values())


def _is_instrument(row: Json) -> bool:
    """Searches also bring options and private companies."""
    return bool(text(row.get("symbol"))) and str(row.get("quoteType")) in KINDS
