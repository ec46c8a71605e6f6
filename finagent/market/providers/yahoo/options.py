"""One expiry of an option chain, from Yahoo's reply."""

from datetime import date, tzinfo
from typing import Any

from finagent.errors import NoData
from finagent.fetching.fetcher import Provenance
from finagent.finance.options import OptionKind
from finagent.market.options.contracts import parse_symbol, unlisted
from finagent.market.options.records import Chain, Contract
from finagent.market.providers.yahoo import fields
from finagent.market.providers.yahoo.fields import Json, number, positive
from finagent.market.records import Listing

# Yahoo lists these indexes' options under another symbol than their prices.
OPTION_SYMBOLS = {"^GSPC": "^SPX"}
_KINDS: tuple[OptionKind, ...] = ("call", "put")


def parse_chain(reply: Json, listing: Listing, expiry: date | None, provenance: Provenance) -> Chain:
    quote = fields.mapping(reply.get("quote"))
    listing, zone = fields.listing_of(quote, listing), fields.zone_of(quote)
    expiries = sorted(filter(None, map(_expiry, fields.items(reply.get("expirationDates")))))
    listed = next(iter(fields.rows(reply.get("options"))), {})
    sent = _expiry(listed.get("expirationDate"))
    rows = [
        (kind, row) for kind in _KINDS for row in fields.rows(listed.get(f"{kind}s")) if positive(row.get("strike"))
    ]
    # An expiry that is not listed comes as HTTP 200 with no contracts.
    if not rows or sent is None or expiry not in (None, sent):
        raise unlisted(listing, expiry, expiries)
    spot = positive(quote.get("regularMarketPrice"))
    as_of = fields.moment(quote.get("regularMarketTime"), zone)
    if not (spot and as_of):
        raise NoData(f"Yahoo Finance has no price for {listing.label} to set its options against. Try again later.")
    # Before the open every contract's open interest is zero, which stands for unknown.
    has_interest = any(positive(row.get("openInterest")) for _, row in rows)
    contracts = [_contract(kind, row, zone, has_interest) for kind, row in rows]
    return Chain(
        listing=listing,
        currency=fields.unit_of(quote, listing).currency,
        spot=spot,
        dividend_yield_pct=positive(quote.get("dividendYield")),
        expiry=sent,
        expiries=tuple(expiries),
        contracts=tuple(sorted(contracts, key=lambda each: (each.kind, each.strike))),
        as_of=as_of,
        **provenance,
    )


def _contract(kind: OptionKind, row: Json, zone: tzinfo, has_interest: bool) -> Contract:
    ask, symbol = positive(row.get("ask")), str(row["contractSymbol"])
    named = parse_symbol(symbol)
    return Contract(
        symbol=symbol,
        kind=kind,
        strike=row["strike"],
        bid=(positive(row.get("bid")) or 0) if ask else None,
        ask=ask,
        last=positive(row.get("lastPrice")),
        last_traded=fields.moment(row.get("lastTradeDate"), zone),
        volume=number(row.get("volume")),
        open_interest=number(row.get("openInterest")) if has_interest else None,
        standard=row.get("contractSize", "REGULAR") == "REGULAR" and not (named and named.adjusted),
    )


def _expiry(value: Any) -> date | None:
    """Expiries are midnight in UTC. In New York that is the day before."""
    moment = fields.moment(value)
    return moment.date() if moment else None
