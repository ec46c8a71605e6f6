"""The day's movers and a company's peers, from Yahoo's screens."""

from finagent.errors import NoData, Unsupported
from finagent.fetching.fetcher import Fetcher
from finagent.market import rough_rates
from finagent.market.providers.yahoo import companies
from finagent.market.providers.yahoo.client import Client
from finagent.market.providers.yahoo.fields import Json, number
from finagent.market.providers.yahoo.quotes import parse_listings, parse_quotes
from finagent.market.records import Board, Listing, Matches, MoverCategory
from finagent.market.symbols.text import key

# The title, Yahoo's ready-made US screen, and the field and direction (1 is highest first) for other countries.
MOVERS = {
    "gainers": ("Top gainers", "day_gainers", "percentchange", 1),
    "losers": ("Top losers", "day_losers", "percentchange", -1),
    "most-active": ("Most active", "most_actives", "dayvolume", 1),
}
# Without a floor, the lists are all penny stocks that hardly trade.
SMALLEST_MOVER_USD = 2_000_000_000
LEAST_VOLUME = 15_000
LONGEST_LIST = 25


def movers(fetcher: Fetcher, client: Client, category: MoverCategory, country: str) -> Board:
    if category not in MOVERS:
        raise Unsupported("Yahoo Finance has no list of climate leaders. Ask for gainers, losers or most active.")
    title, predefined, field, direction = MOVERS[category]

    currency = companies.home_currency(country)
    floor = rough_rates.roughly(SMALLEST_MOVER_USD, currency)

    def load() -> list[Json]:
        if country == "US":
            return client.predefined_screen(predefined)
        liquid = [("intradaymarketcap", "gte", floor), ("dayvolume", "gt", LEAST_VOLUME)]
        moving = (field, "gt" if direction > 0 else "lt", 0)
        return list(client.screen(country, [*liquid, moving], field, direction < 0)["quotes"])

    reply = fetcher.get(f"movers/{country}/{category}", "quote", load, bool)
    large = [row for row in reply.data if country == "US" or (number(row.get("marketCap")) or floor) >= floor]
    quotes = parse_quotes(companies.own_companies(large, country), reply.provenance)[:LONGEST_LIST]
    in_dollars = "" if currency == "USD" else ", about 2 billion USD"
    market = _country_name(country)
    if not quotes:
        raise NoData(f"Yahoo Finance lists no {title.lower()} for {market} now. Try again once the market trades.")
    return Board(
        **reply.provenance,
        as_of=max(quote.as_of for quote in quotes),
        notes=(f"Companies worth at least {floor / 1e9:,g} billion {currency}{in_dollars}.",),
        title=f"{title}: {market}" + ("" if market == country else f" ({country})"),
        quotes=tuple(quotes),
    )


def peers(fetcher: Fetcher, client: Client, listing: Listing, industry: str) -> Matches:
    country = listing.country or "US"

    def load() -> list[Json]:
        # Profiles and the screener punctuate the same industries differently.
        spelt = [name for name in client.industries() if key(name) == key(industry)]
        if not spelt:
            raise Unsupported(f"Yahoo Finance has no list of companies in {industry}. Name the ones to compare.")
        return list(client.screen(country, [("industry", "eq", spelt[0])], "intradaymarketcap", False)["quotes"])

    reply = fetcher.get(f"peers/{country}/{industry}", "reference", load, bool)
    found = parse_listings(companies.own_companies(reply.data, country))
    peers = [peer for peer in found if peer.name != listing.name and peer.yahoo != listing.yahoo]
    market = _country_name(country)
    if not peers:
        raise NoData(f"Yahoo Finance lists no other company in {industry} for {market}. Name the ones to compare.")
    return Matches(
        **reply.provenance,
        as_of=reply.fetched_at,
        notes=(f"{industry}, {market}, largest first.",),
        listings=tuple(peers[:LONGEST_LIST]),
    )


def _country_name(country: str) -> str:
    from babel import Locale

    return str(Locale("en").territories.get(country, country))
