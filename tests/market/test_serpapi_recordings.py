"""Real SerpApi replies, from 2022 to 2026, through the real client."""

import json
from datetime import date

import pytest

from finagent.errors import NoData, ProviderDown, UnknownSymbol
from finagent.market.spans import Span
from finagent.market.symbols import from_google
from tests.support.serpapi import in_turn, provider_at, replaying, summary

GOOGL = from_google("GOOGL:NASDAQ")


@pytest.fixture
def source(serve, recordings):
    return provider_at(serve(replaying(recordings)))


@pytest.fixture
def recorded(recordings):
    def read(part):
        (path,) = (recordings / "serpapi").glob(f"*{part}*.json")
        return json.loads(path.read_text(encoding="utf-8"))

    return read


@pytest.fixture
def answering(serve):
    return lambda reply: provider_at(serve(in_turn(reply)))


@pytest.mark.parametrize(
    ("part", "symbol", "price", "currency", "change", "change_pct", "as_of"),
    [
        ("2025-11-27", "GOOGL:NASDAQ", 319.95, "USD", -3.49, -1.08, "2025-11-26T20:30:00-05:00"),
        ("2025-06-17", "GOOGL:NASDAQ", 176.77, "USD", 2.1, 1.2, "2025-06-16T19:59:48-04:00"),
        ("2022-12-24", "GOOGL:NASDAQ", 89.23, "USD", 1.47, 1.68, "2022-12-23T19:59:31-05:00"),
        ("via-apify", "GOOGL:NASDAQ", 380.34, "USD", -9.79, -2.51, "2026-05-29T20:30:00-04:00"),
        ("RELIANCE", "RELIANCE:NSE", 2932.15, "INR", -21, -0.71, "2024-10-01T11:06:31+05:30"),
        ("LICI", "LICI:NSE", 945.65, "INR", 1.95, 0.21, "2025-07-08T09:49:10+05:30"),
    ],
)
def test_quotes(answering, recorded, part, symbol, price, currency, change, change_pct, as_of):
    source, listing = answering(recorded(part)), from_google(symbol)
    quote = source.quote(listing)
    assert (quote.price, quote.currency, quote.change) == (price, currency, change)
    assert (round(quote.change_pct, 2), quote.as_of.isoformat()) == (change_pct, as_of)
    assert source.history(listing, Span("1D")).points[-1].price == price


def test_alphabet(source):
    assert source.quote(GOOGL).extended.price == 320.57
    stats = source.stats(GOOGL)
    assert (stats.market_cap, stats.pe_ratio, stats.dividend_yield_pct, stats.year_high) == (
        3.8e12,
        32.01,
        0.26,
        328.83,
    )
    assert stats.profile["Headquarters"] == "Mountain View, California, United States"
    quarters = source.statement(GOOGL, "income_statement", "quarterly").periods
    assert (len(quarters), quarters[0].label, quarters[0].values["revenue"]) == (5, "Sep 2025", 102_346_000_000)
    assert source.statement(GOOGL, "income_statement", "annual").periods[-1].values["revenue"] == 3_189_223_000
    assert source.statement(GOOGL, "balance_sheet", "quarterly").periods[0].values["cash"] == 98_496_000_000
    assert source.statement(GOOGL, "cash_flow", "quarterly").periods[0].values["investing_cash_flow"] == -27_777_000_000
    day = source.history(GOOGL, Span("1D"))
    assert (len(day.points), day.points[-1].time, day.previous_close) == (391, "16:00", 323.44)


def test_reliance(source):
    listing = from_google("RELIANCE:NSE")
    stats = source.stats(listing)
    assert (stats.market_cap, stats.market_cap_currency, stats.day_low) == (19.09e12, "INR", 2929)
    with pytest.raises(NoData, match="Ask for annual"):
        source.statement(listing, "cash_flow", "quarterly")
    assert source.statement(listing, "cash_flow", "annual").periods[0].label == "2024"
    dates = [article.published for article in source.news(listing).articles]
    assert dates[0] == "19 hours ago"
    assert "54 years ago" not in dates


def test_the_oldest_shape(answering, recorded):
    source = answering(recorded("2022-12-24"))
    assert source.statement(GOOGL, "income_statement", "quarterly").periods[0].values["revenue"] == 69.09e9
    assert source.news(GOOGL).articles[-1].publisher == "InvestorPlace"


def test_windows(source):
    year = source.history(GOOGL, Span("1Y")).points
    assert [(point.day, point.price) for point in year] == [(date(2025, 7, 28), 192.58), (date(2026, 7, 27), 326.56)]
    ever = source.history(from_google("WMT:NYSE"), Span("MAX"))
    assert (ever.points[0].price, ever.points[-1].price) == (1.28, 161.42)
    assert "weekly" in ever.notes[0]


def test_a_graph_with_key_events(answering, recorded):
    reply = recorded("key-events") | {"summary": summary("GOOGL:NASDAQ", 116.57)}
    points = answering(reply).history(GOOGL, Span("1Y")).points
    assert (points[0].day, points[0].price, points[-1].price) == (date(2023, 2, 3), 104.78, 116.57)


def test_future_periods(answering, recorded):
    searched = {"search_metadata": {"processed_at": "2026-06-18 12:00:00 UTC"}}
    source = answering(recorded("AYTU") | searched | {"summary": summary("AYTU:NASDAQ", 2)})
    found = source.statement(from_google("AYTU:NASDAQ"), "income_statement", "quarterly")
    assert found.periods[0].values["revenue"] == 12_411_000
    assert "Sep 2026 in the future" in found.notes[1]


def test_suggestions(source, answering, recorded):
    with pytest.raises(UnknownSymbol, match="MSFT:NASDAQ"):
        source.quote(from_google("MSFTR"))
    found = answering(recorded("futures-chain")).search("Microsoft").listings
    assert [listing.symbol for listing in found] == ["MSFT:NASDAQ", "MSFT34:BVMF"]
    assert found[1].name == "Microsoft BDR"


def test_markets(source):
    rows = {quote.listing.symbol: quote for quote in source.overview().quotes}
    assert (len(rows), rows["NIFTY_50:INDEXNSE"].price, rows["CLW00:NYMEX"].currency) == (30, 25017.75, "USD")
    assert round(rows["BTC-USD"].change_pct, 2) == -1.53


def test_old_market_trends(answering, recorded):
    first = answering({"market_trends": [{"results": recorded("market-trends")}]}).overview().quotes[0]
    assert (first.price, first.currency, first.change, first.change_pct) == (4080.11, "points", 122.48, 3.09)


def test_the_account(source):
    assert source.check() == "Free Plan, 247 searches left"


@pytest.mark.parametrize(
    ("status", "error", "message"),
    [
        (200, UnknownSymbol, "found nothing"),
        (400, ProviderDown, "refused the request"),
        (401, ProviderDown, "rejected the API key"),
        (429, ProviderDown, "no searches left"),
        (503, ProviderDown, "server error"),
    ],
)
def test_errors(answering, recorded, status, error, message):
    with pytest.raises(error, match=message):
        answering((status, recorded(f"error_{status}"))).quote(from_google("QQZX:NYSE"))
