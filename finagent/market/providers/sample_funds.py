"""What a made-up fund holds. Its class is the real one, as far as the directory and its name tell."""

from finagent.market import symbols
from finagent.market.providers.sample_listings import companies
from finagent.market.providers.sample_prices import BONDS, draw
from finagent.market.records import Holding, Listing

SECTORS = ("Technology", "Financial services", "Healthcare", "Consumer", "Industrials", "Energy", "Utilities")


def assets_pct(fund: Listing) -> dict[str, float]:
    group = symbols.fund_group(fund)
    if group == "bonds" or BONDS.search(fund.name):
        return {"bonds": 100}
    if group in ("commodities", "crypto"):
        return {"other": 100}
    return {"stocks": 60, "bonds": 40} if "mixed" in group else {"stocks": 100}


def holdings(fund: Listing, in_stocks: float) -> tuple[Holding, ...]:
    """`in_stocks` is a fraction of the fund."""
    if not in_stocks:
        return ()
    held = sorted(companies(fund.country) or companies("US"), key=lambda each: draw(fund.symbol, each.symbol, 0, 1))
    top = draw(fund.symbol, "top", 4, 9) * in_stocks
    return tuple(
        Holding(name=each.name, symbol=each.symbol, weight_pct=round(top * 0.85**rank, 2))
        for rank, each in enumerate(held[:10])
    )


def sectors_pct(fund: Listing) -> dict[str, float]:
    weights = {sector: draw(fund.symbol, sector, 0.7, 1) / (rank + 1) for rank, sector in enumerate(SECTORS)}
    rounded = {sector: round(part / sum(weights.values()) * 100, 2) for sector, part in weights.items()}
    # What rounding lost would show as a sector that is unknown.
    rounded[SECTORS[0]] = round(rounded[SECTORS[0]] + 100 - sum(rounded.values()), 2)
    return rounded
