import pytest

from finagent.errors import InputError, NoData
from tests.support.serpapi import NO_QUOTA, in_turn
from tests.support.yahoo import instrument, remarks, serving


def pair(price, previous, currency):
    return instrument("A pair", price, previous, currency, "CURRENCY", "CCY", "Europe/London")


@pytest.fixture
def market(sources):
    pairs = {"USDJPY=X": pair(156.25, 150, "JPY"), "JPYUSD=X": pair(0.0064, 0.0067, "USD")}
    pairs |= {"GBPUSD=X": pair(1.25, 1.25, "USD"), "USDINR=X": pair(90, 90, "INR"), "INRUSD=X": pair(0.0111, 1, "USD")}
    sources.yahoo.handler = serving(pairs)
    return sources.market("yahoo")


@pytest.mark.parametrize(
    ("base", "quote", "rate", "note"),
    [
        ("eur", "usd", 1.15, ""),
        ("USD", "EUR", 1 / 1.15, "The inverse"),
        ("INR", "USD", 1 / 90, "The inverse"),  # Yahoo's own 0.0111 has too few digits
        ("EUR", "JPY", 1.15 * 156.25, "A cross rate"),
        ("GBp", "USD", 0.0125, ""),
        ("GBP", "GBX", 100, ""),
        ("USD", "USD", 1, ""),
    ],
)
def test_rates(market, base, quote, rate, note):
    found = market.rate(base, quote)
    assert (found.price, found.currency) == (pytest.approx(rate), quote.upper())
    assert found.notes[0].startswith(note) if note else not remarks(found)


def test_an_inverse_moves_the_other_way(market):
    assert market.rate("JPY", "USD").change_pct == pytest.approx(-4)


def test_a_holding_in_pence_is_worth_a_hundredth_in_pounds(market):
    assert 1000 * 243.08 * market.rate("GBp", "GBP").price == pytest.approx(2430.80)


def test_a_coin_in_a_currency_that_the_source_lacks(market):
    found = market.coin("bitcoin", "inr")
    assert (found.listing.symbol, found.price, found.currency) == ("BTC-INR", 9_000_000, "INR")
    assert "Converted" in found.notes[0]


def test_no_rate_is_made_up(market):
    with pytest.raises(InputError, match="not a currency in use"):
        market.rate("DEM", "USD")
    with pytest.raises(NoData, match="from CHF to SEK"):
        market.rate("CHF", "SEK")


def test_a_board_costs_one_search(sources):
    board = sources.market().board("the Indian market")
    assert [(row.listing.ticker, row.price) for row in board.quotes] == [("SENSEX", 80800), ("NIFTY_50", 25250)]
    assert (len(sources.serpapi.requests), sources.yahoo.requests) == (1, [])


def test_a_board_names_what_is_missing_and_who_stood_in(sources):
    sources.serpapi.handler = in_turn(NO_QUOTA)
    board = sources.market().board("US")
    assert [(row.price, row.source) for row in board.quotes] == [(6000, "yahoo")]
    assert "Yahoo Finance answered instead" in remarks(board)[0]
    assert "No figures for Dow Jones Industrial Average, Nasdaq Composite" in remarks(board)[1]


def test_an_unknown_place(sources):
    with pytest.raises(InputError, match="No market is known for 'Narnia'"):
        sources.market().board("Narnia")


def test_movers_are_of_the_home_market_and_say_so(sources):
    board = sources.market(home="IN").movers("gainers")
    assert (board.title, board.quotes[0].listing.symbol) == ("Top gainers: India (IN)", "RELIANCE:NSE")
