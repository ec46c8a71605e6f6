"""Which listings the sample market has."""

from functools import cache

from finagent.errors import NoData, UnknownSymbol
from finagent.market import symbols
from finagent.market.providers.sample_prices import draw
from finagent.market.records import Listing
from finagent.market.rough_rates import per_dollar

# Movers, screens and fund holdings are drawn from this many of a country's companies.
UNIVERSE = 40


def known(listing: Listing) -> Listing:
    directory = _directory()
    base, _, quote = listing.symbol.rpartition("-")
    if listing.kind == "currency" and per_dollar(base) and per_dollar(quote):
        return listing.model_copy(update={"currency": quote})
    if listing.kind == "crypto" and f"{base}-USD" in directory and per_dollar(quote):
        return listing.model_copy(update={"currency": quote})
    if found := directory.get(listing.symbol) or directory.get(listing.yahoo):
        return found
    raise UnknownSymbol(f"{listing.label} is not in the sample market. Try a large company or fund, or use live data.")


def company(listing: Listing, wanted: str) -> Listing:
    listing = known(listing)
    if listing.kind != "stock":
        raise NoData(f"{listing.label} is not a company, so it has no {wanted}. Ask for its price or history.")
    return listing


@cache
def _directory() -> dict[str, Listing]:
    return {key: listing for listing in reversed(symbols.listings()) for key in (listing.yahoo, listing.symbol)}


@cache
def companies(country: str | None) -> list[Listing]:
    local = {
        each.name: each for each in reversed(symbols.listings()) if (each.kind, each.country) == ("stock", country)
    }
    return sorted(local.values(), key=lambda each: draw(each.symbol, "universe", 0, 1))[:UNIVERSE]
