"""Finding an expiry, and a contract by its symbol, such as AAPL270115C00200000."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from finagent.errors import InputError, NoData
from finagent.market.options.records import Chain, Contract
from finagent.market.records import Listing
from finagent.market.spans import today

_SYMBOL = re.compile(r"(?:O:)?(([A-Z]{1,6})(\d?)(\d\d)(\d\d)(\d\d)[CP]\d{8})")
# The roots that are not their underlying's ticker.
_UNDERLYING = {
    **dict.fromkeys(("SPX", "SPXW"), "^GSPC"),
    **dict.fromkeys(("NDX", "NDXP"), "^NDX"),
    **dict.fromkeys(("RUT", "RUTW"), "^RUT"),
    **dict.fromkeys(("VIX", "VIXW"), "^VIX"),
    "BRKB": "BRK-B",
    "BFB": "BF-B",
}
NEAR_EXPIRIES = 6


class NamedContract(NamedTuple):
    symbol: str
    underlying: str
    expiry: date
    adjusted: bool
    """A digit after the root marks a contract that a split or a merger has changed."""


def parse_symbol(text: str) -> NamedContract | None:
    """None for anything that is not a contract's symbol."""
    if not (match := _SYMBOL.fullmatch(text.upper().replace(" ", ""))):
        return None
    symbol, root, adjustment, year, month, day = match.groups()
    try:
        expiry = date(2000 + int(year), int(month), int(day))
    except ValueError:
        raise InputError(f"{symbol} has no valid expiry: the six digits after {root} should be YYMMDD.") from None
    return NamedContract(symbol, _UNDERLYING.get(root, root), expiry, bool(adjustment))


def find(chain: Chain, symbol: str) -> Contract:
    for contract in chain.contracts:
        if contract.symbol == symbol:
            return contract
    raise NoData(f"{symbol} is not listed. Ask for the options of {chain.listing.ticker} expiring {chain.expiry}.")


def expiry_after(chain: Chain, days: int) -> date:
    return _by_distance(chain.expiries or [chain.expiry], chain.as_of.date() + timedelta(days=days))[0]


def unlisted(listing: Listing, expiry: date | None, expiries: Sequence[date]) -> NoData:
    if not expiries:
        return NoData(f"No listed options were found for {listing.label}. Only US options are covered.")
    near = ", ".join(map(str, sorted(_by_distance(expiries, expiry or today())[:NEAR_EXPIRIES])))
    expired = " Options that have expired are not kept." if expiry and expiry < today() else ""
    return NoData(f"{listing.label} has no options expiring {expiry or 'next'}.{expired} The nearest expiries: {near}.")


def _by_distance(expiries: Sequence[date], day: date) -> list[date]:
    return sorted(expiries, key=lambda expiry: abs(expiry - day))
