"""Made-up holders, insiders' trades and analysts' estimates, in step with the made-up prices and accounts."""

from collections.abc import Sequence

from finagent.market.ownership_records import Holder, Trade, TradeKind
from finagent.market.providers.sample_accounts import Accounts, quarter_end
from finagent.market.providers.sample_prices import draw
from finagent.market.records import Estimate, Listing, Point

INSTITUTIONS = {"Sample Index Partners": 8.5, "Sample Asset Management": 6.5, "Sample Pension Trust": 3.0}
INSIDERS = {
    "Alex Sample": "Chief Executive Officer",
    "Robin Sample": "Chief Financial Officer",
    "Kim Sample": "Director",
}
KINDS: tuple[TradeKind, ...] = ("sale", "award", "tax withholding", "sale", "purchase", "gift", "sale")
DAYS_APART = 9


def holders(listing: Listing, accounts: Accounts) -> tuple[Holder, ...]:
    def holder(name: str, most_pct: float, is_insider: bool) -> Holder:
        pct = round(draw(listing.symbol, name, most_pct * 0.8, most_pct), 2)
        return Holder(
            kind="insider" if is_insider else "institution",
            name=name,
            shares=round(accounts.shares * pct / 100),
            held_pct=pct,
            change_pct=round(draw(listing.symbol, f"{name} change", -3, 3), 2),
            reported=quarter_end(accounts.latest),
        )

    institutions = [holder(name, pct, False) for name, pct in INSTITUTIONS.items()]
    return (*institutions, *(holder(name, 0.1, True) for name in INSIDERS))


def trades(listing: Listing, points: Sequence[Point]) -> tuple[Trade, ...]:
    found = []
    for point in reversed(points):
        turn, rest = divmod(point.day.toordinal(), DAYS_APART)
        if rest:
            continue
        kind, (insider, role) = KINDS[turn % len(KINDS)], list(INSIDERS.items())[turn % len(INSIDERS)]
        shares = round(draw(listing.symbol, f"trade {turn}", 1_000, 40_000), -2)
        price = point.price if listing.currency == "USD" and kind not in ("award", "gift") else None
        value = price and round(price * shares, 2)
        found.append(
            Trade(day=point.day, insider=insider, role=role, kind=kind, shares=shares, price=price, value=value)
        )
    return tuple(found)


def estimates(listing: Listing, accounts: Accounts) -> dict[str, Estimate]:
    latest = accounts.periods("income_statement", "quarterly")[0].values
    revenue_per_eps = (latest["revenue"] or 0) / accounts.eps(accounts.latest)

    def estimate(last: int, quarters: int) -> Estimate:
        eps = round(sum(accounts.eps(last - back) for back in range(quarters)), 2)
        return Estimate(
            end=quarter_end(last),
            eps=eps,
            eps_low=round(eps * 0.9, 2),
            eps_high=round(eps * 1.1, 2),
            eps_currency=accounts.currency,
            analysts=round(draw(listing.symbol, "analysts", 8, 35)),
            eps_30_days_ago=round(eps * 0.99, 2),
            eps_90_days_ago=round(eps * 0.97, 2),
            raised_in_30_days=4,
            cut_in_30_days=1,
            revenue=round(eps * revenue_per_eps, -6),
            revenue_currency=accounts.currency,
        )

    quarter = accounts.latest + 1
    year_end = quarter + 3 - quarter % 4
    return {
        "current quarter": estimate(quarter, 1),
        "next quarter": estimate(quarter + 1, 1),
        "current year": estimate(year_end, 4),
        "next year": estimate(year_end + 4, 4),
    }
