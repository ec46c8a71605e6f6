"""The made-up market is the same everywhere, says what it is, and adds up."""

from datetime import date

import pytest

from finagent.market import spans, symbols
from finagent.market.currencies import to_major
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.settings import Settings

COMPANIES = ["AAPL", "Reliance", "VOD.L", "Toyota", "Samsung", "BRK.A", "Naspers"]


@pytest.fixture
def market():
    return Market(Settings(market={"providers": ["sample"]}))


@pytest.fixture
def on(monkeypatch):
    return lambda day: monkeypatch.setattr(spans, "today", lambda: day)


def test_a_days_price_is_the_same_in_every_process_and_on_every_later_day(market, on):
    day = date(2026, 4, 10)
    on(day)
    assert market.quote("AAPL").price == 68.55
    on(date(2031, 1, 1))
    assert market.history("AAPL", Span(start=day, end=day)).points[0].price == 68.55


def test_every_record_is_labelled_and_nothing_is_stored(market):
    records = [
        *(
            ask("AAPL")
            for ask in (market.quote, market.stats, market.news, market.analysts, market.peers, market.search)
        ),
        market.history("AAPL", Span()),
        market.statement("AAPL", "cash_flow", "annual"),
        market.fund("SPY"),
        market.board("Europe"),
        market.movers("most-active"),
        market.rate("GBP", "JPY"),
        market.coin("ETH", "GBX"),
    ]
    assert {record.source for record in records} == {"sample"}
    assert all(article.title.startswith("Made-up") for article in records[2].articles)
    assert not market.settings.cache_folder.exists()


@pytest.mark.parametrize("day", [date(2026, 1, 1), date(2026, 4, 12), date(2028, 2, 29)])
@pytest.mark.parametrize("name", COMPANIES)
def test_a_companys_figures_agree(market, on, name, day):
    on(day)
    quote, stats, year = market.quote(name), market.stats(name), market.history(name, Span("1Y"))
    closes = [point.price for point in year.points]
    assert closes[-2:] == [quote.previous_close, quote.price]
    assert (stats.year_low, stats.year_high) == (min(closes), max(closes))
    price = to_major(quote.price, quote.currency)
    assert stats.market_cap == pytest.approx(price * stats.shares_outstanding)
    assert stats.pe_ratio == pytest.approx(price / stats.eps, abs=0.005)
    paid = sum(dividend.value for dividend in year.dividends[-4:])
    assert stats.dividend_yield_pct == pytest.approx(paid / quote.price * 100, abs=0.005)
    quarters = market.statement(name, "income_statement", "quarterly").periods
    assert quarters[0].end < day
    assert stats.eps == pytest.approx(sum(quarter.values["eps"] for quarter in quarters[:4]))
    assert quarters[0].values["net_income"] == pytest.approx(quarters[0].values["eps"] * stats.shares_outstanding)
    assert market.analysts(name).earnings[0].actual == quarters[0].values["eps"]


def test_a_year_is_its_quarters_and_cash_flows_into_the_balance_sheet(market, on):
    on(date(2026, 3, 1))
    year = market.statement("AAPL", "income_statement", "annual").periods[0]
    quarters = market.statement("AAPL", "income_statement", "quarterly").periods[:4]
    assert (year.label, year.values["revenue"]) == ("Dec 2025", sum(each.values["revenue"] for each in quarters))
    now, before, *_ = market.statement("AAPL", "balance_sheet", "annual").periods
    flows = market.statement("AAPL", "cash_flow", "annual").periods[0].values
    assert now.values["cash"] - before.values["cash"] == flows["net_change_in_cash"]
    assert (
        sum(flows[f"{kind}_cash_flow"] for kind in ("operating", "investing", "financing"))
        == flows["net_change_in_cash"]
    )


@pytest.mark.parametrize("day", [date(2026, 4, 10), date(2026, 4, 11), date(2026, 4, 12)], ids="{:%A}".format)
def test_rates_leave_no_arbitrage(market, on, day):
    on(day)
    eur_usd, usd_jpy, eur_jpy = (market.rate(*pair).price for pair in (("EUR", "USD"), ("USD", "JPY"), ("EUR", "JPY")))
    assert eur_usd * usd_jpy == pytest.approx(eur_jpy, rel=1e-4)
    assert market.coin("BTC", "EUR").price * eur_usd == pytest.approx(market.coin("BTC", "USD").price, rel=1e-4)


def test_listings_of_every_kind_have_a_price(market):
    spread = symbols.listings()[::40]
    assert len({listing.kind for listing in spread}) >= 5
    assert all(market.quote(listing).price > 0 for listing in spread)
