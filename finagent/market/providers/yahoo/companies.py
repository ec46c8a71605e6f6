"""A country's own companies, out of a screen of all that its exchanges quote."""

from collections.abc import Iterable

from finagent.market import currencies
from finagent.market.exchanges import BY_COUNTRY
from finagent.market.providers.yahoo.fields import Json, currency_code, listing_of, number, positive, text

# A foreign company's receipts trade little beside the worth of the whole company. These are the least shares of
# that worth which change hands in a day at home: for a company that reports in another currency than the market's,
# and in the euro area, where the currency does not tell.
HOME_TURNOVER = 1e-4
EURO_TURNOVER = 2e-5


def own_companies(rows: Iterable[Json], country: str) -> list[Json]:
    """One row for each company, in order. Share classes and second exchanges come as rows under the same name."""
    companies: dict[str, Json] = {}
    for row in rows:
        if row.get("quoteType") == "EQUITY" and text(row.get("symbol")) and _is_own(row, country):
            name = listing_of(row).name
            if name not in companies or _traded(row) > _traded(companies[name]):
                companies[name] = row
    return list(companies.values())


def home_currency(country: str) -> str:
    from babel.numbers import get_territory_currencies

    if country in BY_COUNTRY:
        return currencies.major(BY_COUNTRY[country].currency)
    return next(iter(get_territory_currencies(country)), "USD")


def _is_own(row: Json, country: str) -> bool:
    listing = listing_of(row)
    venue = listing.country or (text(row.get("market")) or country).removesuffix("_market").upper()
    # London also quotes thousands of foreign shares, under codes that start with 0.
    if venue != country or listing.exchange == "OTCMKTS" or (country == "GB" and listing.yahoo.startswith("0")):
        return False
    worth, traded, currency = positive(row.get("marketCap")), _traded(row), home_currency(country)
    if country == "US" or not (worth and "averageDailyVolume3Month" in row):
        return True
    if currency_code(row.get("financialCurrency")) not in (None, currency):
        return traded / worth >= HOME_TURNOVER
    return currency != "EUR" or traded / worth >= EURO_TURNOVER


def _traded(row: Json) -> float:
    """The worth of an ordinary day's trades."""
    price = currencies.to_major(number(row.get("regularMarketPrice")) or 0, currency_code(row.get("currency")) or "")
    return price * (number(row.get("averageDailyVolume3Month")) or 0)
