"""Adding to the watchlist and removing from it."""

import math
from contextlib import suppress

from finagent.errors import FinagentError, InputError, ProviderDown
from finagent.market import symbols
from finagent.market.currencies import MINOR_UNITS
from finagent.market.records import Listing, Quote
from finagent.market.service import Market
from finagent.research.briefing import store
from finagent.research.briefing.levels import SIDES, Level, levels_of
from finagent.research.briefing.store import Watch
from finagent.settings import Settings
from finagent.tools import formats
from finagent.tools.prices.quote import quoted_price

MAX_WATCHES = 200
# Of a price in pence, a level this many times lower was surely meant in pounds.
UNIT_GAP = 20


def load(settings: Settings) -> list[Watch]:
    with store.opened(settings) as stored:
        return stored.watches()


def add(settings: Settings, what: str, above: float | None, below: float | None) -> tuple[Watch, Quote | None]:
    """The watch as it now is, and its price unless the source is down. A level that is not given stays as it was."""
    market, quote = Market(settings), None
    listing = market.resolve(what)
    try:
        quote = market.quote(listing)
    except ProviderDown:
        # Without a price, only the directory can vouch for a symbol and its currency.
        if not (listing.currency and symbols.find(listing.symbol)):
            raise
    listing, currency = (quote.listing, quote.currency) if quote else (listing, listing.currency)
    given = {side: value for side, value in zip(SIDES, (above, below), strict=True) if value is not None}
    for value in given.values():
        _check(value, listing, quote)
    with store.opened(settings, to_write=True) as stored:
        watches = {each.listing.yahoo: each for each in stored.watches()}
        old = watches.get(listing.yahoo)
        if old is None and len(watches) >= MAX_WATCHES:
            raise InputError(f"The watchlist has its limit of {MAX_WATCHES} symbols. Remove one first.")
        if old and not given:
            return old, quote
        kept = {level.side: level.value for level in levels_of(old)} if old and old.currency == currency else {}
        watch = Watch.model_validate({"listing": listing, "currency": currency, **kept, **given})
        if watch.above is not None and watch.below is not None and watch.above <= watch.below:
            raise InputError(
                f"{listing.label} is always {' or '.join(map(str, levels_of(watch)))}. "
                "Give both levels, with --above higher than --below."
            )
        stored.put(watch)
        for side, value in given.items():
            stored.unmark(Level(watch, side, value).mark, in_every_market=True)
    return watch, quote


def remove(settings: Settings, what: str) -> Watch:
    """It sends no request, so that a symbol that no longer trades can be removed."""
    watch = _find(load(settings), what, settings)
    with store.opened(settings, to_write=True) as stored:
        stored.delete(watch)
        for level in levels_of(watch):
            stored.unmark(level.mark, in_every_market=True)
    return watch


def _check(level: float, listing: Listing, quote: Quote | None) -> None:
    if not math.isfinite(level) or (level <= 0 and listing.kind not in ("yield", "future")):
        raise InputError(f"{level:g} cannot be a price of {listing.label}. Give a level over zero.")
    if quote and quote.currency in MINOR_UNITS and level < quote.price / UNIT_GAP:
        raise InputError(
            f"{listing.label} is quoted in {formats.unit(quote.currency)}, now {quoted_price(quote)}, and so are its "
            f"levels. For {formats.price(level, MINOR_UNITS[quote.currency])}, give {level * 100:g}."
        )


def _find(watches: list[Watch], what: str, settings: Settings) -> Watch:
    text = what.strip().casefold()
    named: set[str] = set()
    with suppress(FinagentError):
        named = {listing.yahoo for listing in symbols.find(what, home=settings.market.home)}
    exact = [each for each in watches if text in (each.listing.symbol.casefold(), each.listing.yahoo.casefold())]
    found = exact or [
        each
        for each in watches
        if each.listing.yahoo in named or text in (each.listing.ticker.casefold(), each.listing.name.casefold())
    ]
    if len(found) > 1:
        raise InputError(f"{what[:40]} could mean {' or '.join(each.listing.symbol for each in found)}. Name one.")
    if not found:
        raise InputError(f"{what[:40]} is not on the watchlist. See `finagent watch list`.")
    return found[0]
