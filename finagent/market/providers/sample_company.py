"""A made-up company's valuation and headlines."""

from collections import Counter
from datetime import date, timedelta
from functools import cache

from finagent.market import spans
from finagent.market.discovery.sector_names import SECTORS, find_sector
from finagent.market.providers import sample_bars
from finagent.market.providers import sample_prices as prices
from finagent.market.providers.sample_accounts import Accounts
from finagent.market.providers.sample_prices import draw
from finagent.market.records import Article, Listing
from finagent.market.symbols.directory import directory

HEADLINES = (
    "{} draws attention in a busy week of trading",
    "Analysts differ on the outlook for {}",
    "What the latest figures mean for {}",
    "Three things to watch at {} this quarter",
    "{}: a look back over the year",
)


def valuation(listing: Listing, accounts: Accounts, price: float, day: date) -> dict[str, object]:
    balance, eps, cap = accounts.balance(accounts.latest), accounts.trailing_eps, price * accounts.shares
    short_pct = round(draw(listing.symbol, "short", 0.5, 6), 2)
    return {
        "market_cap": cap,
        "market_cap_currency": accounts.currency,
        "enterprise_value": cap + balance["total_debt"] - balance["cash"],
        "eps": eps,
        "eps_currency": accounts.currency,
        "pe_ratio": round(price / eps, 2),
        "forward_pe": round(price / sum(accounts.eps(accounts.latest + ahead) for ahead in range(1, 5)), 2),
        "price_to_book": round(cap / balance["total_equity"], 2),
        "beta": round(prices.shape(listing).beta, 2),
        "volume": sample_bars.volume(listing, day),
        "average_volume": accounts.shares * 0.005,
        "shares_outstanding": accounts.shares,
        "float_shares": accounts.shares * 0.95,
        "shares_short": round(accounts.shares * 0.95 * short_pct / 100),
        "short_date": day.replace(day=1) - timedelta(days=1),
        "short_float_pct": short_pct,
        "days_to_cover": round(0.95 * short_pct / 0.5, 2),
        "profile": {"Sector": sector(listing), "Website": "https://example.com"},
    }


def sector(listing: Listing) -> str:
    """The directory's, or else the usual one in the company's industries, or else any."""
    entry = directory().by_yahoo.get(listing.yahoo)
    industries = sorted(entry.industries) if entry else []
    votes = sum((_sectors_in(industry) for industry in industries), Counter[str]())
    own = [name for name in map(find_sector, industries) if name]
    if candidates := own or list(votes):
        return max(candidates, key=lambda name: votes[name])
    return list(SECTORS)[int(draw(listing.name, "sector", 0, len(SECTORS) - 1))]


@cache
def _sectors_in(industry: str) -> Counter[str]:
    labels = (label for entry in directory().entries if industry in entry.industries for label in entry.industries)
    return Counter(sorted(name for name in map(find_sector, labels) if name))


def articles(subject: str) -> tuple[Article, ...]:
    return tuple(
        Article(
            title=f"Made-up headline: {headline.format(subject)}",
            link=f"https://example.com/sample-news/{age + 1}",
            publisher="Sample News",
            published=str(spans.today() - timedelta(days=age)),
        )
        for age, headline in enumerate(HEADLINES)
    )
