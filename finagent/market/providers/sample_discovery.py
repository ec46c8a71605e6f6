"""Made-up screens and calendars that agree with the rest of the sample market."""

from collections.abc import Iterator
from datetime import date, timedelta

from finagent.errors import Unsupported
from finagent.market import symbols
from finagent.market.discovery.filters import CRITERIA
from finagent.market.discovery.records import (
    CalendarEvent,
    CalendarKind,
    EarningsDate,
    Offering,
    Query,
    Release,
    SplitDate,
    Stock,
)
from finagent.market.discovery.screening import stock_of
from finagent.market.discovery.sector_names import SECTORS, find_sector, is_in_industry
from finagent.market.providers.sample_accounts import Accounts
from finagent.market.providers.sample_listings import UNIVERSE
from finagent.market.providers.sample_prices import draw
from finagent.market.records import KeyStats, Listing, Quote
from finagent.market.symbols.directory import directory

RELEASES = ("Consumer prices YY", "Retail sales MM", "Unemployment rate", "Industrial output MM", "GDP QQ")
ECONOMIES = ("US", "GB", "EU", "JP", "IN")
INVENTED = ("Alderwick Robotics", "Brightmere Foods", "Corvane Energy", "Dunlowe Medical", "Eskerby Software")


def candidates(query: Query) -> list[Listing]:
    def fits(industries: set[str]) -> bool:
        if query.sector:
            return query.sector in map(find_sector, industries)
        return not query.industry or any(is_in_industry(query.industry, name) for name in industries)

    entries = dict.fromkeys(directory().by_yahoo[each.yahoo] for each in symbols.listings() if each.kind == "stock")
    found = [entry.listing() for entry in entries if fits(entry.industries)]
    if not found:
        raise Unsupported(f"The sample market has no industry {query.industry!r}. Name a sector: {', '.join(SECTORS)}.")
    local = [each for each in found if each.country == query.country]
    return sorted(local, key=lambda each: draw(each.symbol, "universe", 0, 1))[:UNIVERSE]


def stock(quote: Quote, stats: KeyStats, accounts: Accounts, query: Query) -> Stock:
    now, before = accounts.period(accounts.latest, quarters=4), accounts.period(accounts.latest - 4, quarters=4)
    cap, enterprise = stats.market_cap or 0, stats.enterprise_value or 0
    values = {key: now[key] for key in ("revenue", "net_income", "ebitda", "total_debt", "net_margin_pct")}
    for key in ("revenue", "eps", "net_income", "ebitda"):
        values[f"{key}_growth_pct"] = (now[key] / (before[key] or 1) - 1) * 100
    values |= {
        "beta": stats.beta or 0,
        "price_to_sales": cap / now["revenue"],
        "ev_to_sales": enterprise / now["revenue"],
        "ev_to_ebitda": enterprise / now["ebitda"],
        "gross_margin_pct": now["gross_profit"] / now["revenue"] * 100,
        "ebitda_margin_pct": now["ebitda"] / now["revenue"] * 100,
        "return_on_equity_pct": now["net_income"] / now["total_equity"] * 100,
        "return_on_assets_pct": now["net_income"] / now["total_assets"] * 100,
        "debt_to_equity": now["total_debt"] / now["total_equity"],
        "current_ratio": now["current_assets"] / now["current_liabilities"],
        "short_float_pct": stats.short_float_pct or 0,
    }
    found = stock_of(quote, stats, **values)
    for key in (*(each.key for each in query.filters), query.sort):
        if key not in found.values:
            raise Unsupported(f"The sample market cannot screen on {CRITERIA[key].label}. Use live data for that.")
    return found


def events(kind: CalendarKind, start: date, end: date, country: str | None, today: date) -> Iterator[CalendarEvent]:
    """Of invented companies: the sample market's own all report on one day, and never split."""
    for day in (start + timedelta(days=n) for n in range((end - start).days + 1)):
        if day.weekday() > 4:
            continue
        turn = day.toordinal() // 7 + day.weekday()
        name = INVENTED[turn % len(INVENTED)]
        symbol, level = name[:4].upper() + "X", round(draw(name, str(day), 1, 4), 2)
        if kind == "earnings":
            actual = round(level * 1.04, 2) if day < today else None
            yield EarningsDate(
                day=day,
                symbol=symbol,
                name=name,
                timing="before the open" if turn % 2 else "after the close",
                eps_estimate=level,
                eps_actual=actual,
                surprise_pct=actual and round((actual / level - 1) * 100, 2),
            )
        elif kind == "economic":
            for offset, economy in enumerate([country] if country else ECONOMIES[: 1 + turn % 3]):
                yield Release(
                    day=day,
                    time_utc=f"{12 - offset * 3:02}:30",
                    country=economy,
                    name=RELEASES[(turn + offset) % len(RELEASES)],
                    actual=round(level + 0.1, 1) if day < today else None,
                    prior=round(level, 1),
                )
        elif kind == "ipo" and day.weekday() in (1, 3):
            low = round(level * 6)
            yield Offering(day=day, symbol=symbol, name=name, price_low=low, price_high=low + 2, currency="USD")
        elif kind == "splits" and day.weekday() in (0, 4):
            yield SplitDate(day=day, symbols=(symbol,), name=name, new_shares=2 + turn % 3, old_shares=1)
