"""What one holding consists of, as far as the source and the directory say. Fractions may sum to less than one."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from babel import Locale

from finagent.market import symbols
from finagent.market.records import Fund, KeyStats, Listing, Record
from finagent.market.service import in_parallel
from finagent.portfolio.analysis.positions import Position
from finagent.portfolio.prices import Prices

_CLASS_OF_KIND = {"stock": "stocks", "crypto": "crypto", "future": "commodities", "currency": "cash"}
# The source counts bullion and coins as "other", and the futures of such funds as cash.
_GROUPS_THAT_ARE_CLASSES = ("commodities", "crypto")
_STOCK_GROUPS = ("world", "emerging markets", "one market", "miners", "international stock funds")


@dataclass
class Makeup:
    classes: dict[str, float] = field(default_factory=dict)
    sectors: dict[str, float] = field(default_factory=dict)
    countries: dict[str, float] = field(default_factory=dict)
    companies: dict[str, float] = field(default_factory=dict)
    """By Yahoo's symbol, or by name where there is none."""
    record: Record | None = None


def makeups(held: Sequence[Position], prices: Prices, *, of_companies: bool = True) -> dict[str, Makeup]:
    """By symbol. Without `of_companies` only funds are looked up, which is enough for the asset classes."""

    def fetch(position: Position) -> Fund | KeyStats | None:
        listing = position.listing
        if listing and listing.kind in ("etf", "fund"):
            return prices.ask(lambda market: market.fund(listing))
        if listing and listing.kind == "stock" and of_companies:
            return prices.ask(lambda market: market.stats(listing, full=True))
        return None

    found = {}
    for position, reply in zip(held, in_parallel(fetch, held), strict=True):
        listing = position.listing
        if listing is None:
            makeup = Makeup({"cash": 1})
        elif listing.kind in ("etf", "fund"):
            makeup = _of_fund(listing, reply if isinstance(reply, Fund) else None)
        elif listing.kind == "stock":
            makeup = _of_company(listing, reply if isinstance(reply, KeyStats) else None)
        else:
            makeup = Makeup({_CLASS_OF_KIND[listing.kind]: 1} if listing.kind in _CLASS_OF_KIND else {})
        # Only companies have a sector and a country, and the rest is not unknown for lacking them.
        others = {f"({name})": part for name, part in makeup.classes.items() if name != "stocks"}
        makeup.sectors |= others
        makeup.countries |= others
        found[position.symbol] = makeup
    return found


def _of_company(listing: Listing, stats: KeyStats | None) -> Makeup:
    profile = stats.profile if stats else {}
    sector = profile.get("Sector", "").capitalize()
    countries = Locale("en").territories
    seat = profile.get("Headquarters", "").rpartition(", ")[2]
    country = seat if seat in countries.values() else countries.get(listing.country or "")
    return Makeup(
        {"stocks": 1}, {sector: 1} if sector else {}, {country: 1} if country else {}, {listing.yahoo: 1}, stats
    )


def _of_fund(listing: Listing, fund: Fund | None) -> Makeup:
    group = symbols.fund_group(listing)
    is_american = group.startswith("us ")
    if group in _GROUPS_THAT_ARE_CLASSES:
        return Makeup({group: 1}, record=fund)
    if fund and fund.assets_pct:
        classes = _fractions(fund.assets_pct)
    elif is_american or group in _STOCK_GROUPS:
        classes = {"stocks": 1.0}
    else:
        classes = {"bonds": 1.0} if group == "bonds" else {}
    stocks = classes.get("stocks", 0)
    makeup = Makeup(classes, countries={"United States": stocks} if is_american else {}, record=fund)
    if fund and (stocks or not classes):
        # The source gives sectors as parts of the fund's shares, and holdings as parts of the whole fund.
        makeup.sectors = {name.capitalize(): part * stocks for name, part in _fractions(fund.sectors_pct).items()}
        for each in fund.holdings:
            name = symbols.from_google(each.symbol).yahoo if each.symbol and ":" in each.symbol else each.symbol
            makeup.companies[name or each.name] = each.weight_pct / 100
    return makeup


def _fractions(weights_pct: dict[str, float]) -> dict[str, float]:
    """Rounded weights can sum to a little over the whole."""
    whole = max(100, sum(weights_pct.values()))
    return {name: weight / whole for name, weight in weights_pct.items()}
