"""What a source gets wrong is mended or doubted before any tool computes on it."""

import time
from datetime import date, timedelta
from decimal import Decimal

import pytest

from finagent.market import spans, symbols
from finagent.market.checks import checked
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.portfolio.entries import Entry
from finagent.portfolio.valuation import value
from finagent.settings import Settings
from tests.support.serpapi import fake_serpapi
from tests.support.yahoo import INSTRUMENTS, LAST_DAY, instrument, serving, stamp, weekdays, with_closes

DAYS = weekdays(date(2025, 1, 2), LAST_DAY)
LONDON = {"currency": "GBp", "exchange": "LSE", "zone": "Europe/London"}


@pytest.fixture
def serve_closes(yahoo_server):
    """The last closes of ABC, or of ABC.L in pence."""

    def start(closes, quoted=None, events=None, **listed):
        symbol, price = "ABC.L" if listed else "ABC", quoted or closes[-1]
        by_day = dict(zip(DAYS[-len(closes) :], closes, strict=True))
        yahoo_server.handler = with_closes(symbol, instrument("Abc", price, price, **listed), by_day, events)
        return symbol

    return start


def split(new, old, day=LAST_DAY):
    return {"splits": {day: {"numerator": new, "denominator": old}}}


@pytest.mark.parametrize(
    ("closes", "events", "change_pct", "words"),
    [
        ([0.10, 1.40], split(1, 20), -30, "were adjusted here"),
        ([0.019, 2.51], split(1, 190), -30.47, "were adjusted here"),
        ([1100.0, 110.0], split(10, 1), 0, "were adjusted here"),
        ([150.0, 101.0], split(3, 2), 1, "were adjusted here"),
        ([1100.0, 110.0, 110.0], split(10, 1), 0, "were adjusted here"),  # the jump is a day early
        ([110.0, 110.0], split(10, 1), 0, None),
        ([2.0, 1.4], split(1, 20), -30, None),  # applied, and a real fall
        ([100.0, 62.0], split(2, 1), -38, "may not have been applied"),
        ([128.0, 100.0], split(1281, 1000), -21.88, "may not have been applied"),
        ([11.0, 110.0], split(10, 1), 900, "are doubtful"),  # applied twice
        ([400.0, 100.0], None, -75, "are doubtful"),  # not listed
        ([200.0, 101.0], None, -49.5, "are doubtful"),
        ([100.0, 65.0], None, -35, None),
    ],
)
def test_splits(serve_closes, call, closes, events, change_pct, words):
    data = call("get_stock_price_history", ticker=serve_closes(closes, events=events)).data
    assert data["change_pct"] == pytest.approx(change_pct, abs=0.01)
    assert [words in note for note in data["notes"]] == ([True] if words else [])


def test_a_split_on_a_periods_first_day_reaches_the_close_before_it(serve_closes, call):
    ticker = serve_closes([1000.0, *[100.0] * 5], events=split(10, 1, DAYS[-5]))
    assert call("get_stock_price_history", ticker=ticker, window="5D").data["change_pct"] == 0


def test_pounds_among_pence_move_no_tools_figure(serve_closes, call):
    ticker = serve_closes([610.0] * 60 + [6.1] * 3, quoted=610.0, **LONDON)
    outcomes = history, performance, backtest, indicators = (
        call("get_stock_price_history", ticker=ticker),
        call("analyze_performance", tickers=[ticker]),
        call("backtest_investment", ticker=ticker, start="2025-04-15"),
        call("get_technical_indicators", ticker=ticker),
    )
    assert history.data["change_pct"] == backtest.data["total_return_pct"] == pytest.approx(0)
    assert (performance.data["instruments"][0]["total_return_pct"], indicators.data["rsi"]["14"]) == (0, 50)
    assert all("between 2025-06-11 and 2025-06-13 came in the wrong unit" in each.text for each in outcomes)


@pytest.mark.parametrize(
    ("closes", "quoted", "listed", "expected", "words"),
    [
        ([6.0, 6.1, 620.0], 620.0, LONDON, [600, 610, 620], "corrected here"),
        ([6.0, 6.1, 6.2], 620.0, LONDON, [600, 610, 620], "corrected here"),
        ([600.0, 61000.0, 620.0], 620.0, LONDON, [600, 610, 620], "corrected here"),
        ([60.0, 0.61, 62.0], 62.0, {}, [60, 61, 62], "corrected here"),
        ([600.0, 6.1, 6.2], 6.2, LONDON, [600, 6.1, 6.2], "doubtful"),  # it may have crashed
        ([0.6, 61.0], 61.0, {}, [0.6, 61], "doubtful"),
        ([600.0, 610.0], 6.1, LONDON, [600, 610], "may be in the wrong unit"),
    ],
)
def test_jumps_of_unit(serve_closes, call, closes, quoted, listed, expected, words):
    data = call("get_stock_price_history", ticker=serve_closes(closes, quoted, **listed)).data
    assert [point["price"] for point in data["points"]] == expected
    assert [words in note for note in data["notes"]] == [True]


@pytest.mark.parametrize(
    ("amount", "after", "return_pct", "words"),
    [(4000, 100.0, 0, "is left out"), (40, 100.0, 40, "is doubtful"), (40, 60.0, 0, None), (2, 100.0, 2, None)],
)
def test_a_dividend_needs_a_fall_to_match(serve_closes, call, amount, after, return_pct, words):
    ticker = serve_closes([100.0, 100.0, after], events={"dividends": {LAST_DAY: {"amount": amount}}})
    text, data = call("analyze_performance", tickers=[ticker])
    assert data["instruments"][0]["total_return_pct"] == pytest.approx(return_pct)
    assert words in text if words else "The dividend" not in text
    assert "no dividends were paid" not in text


def test_an_impossible_dividend_gives_no_yield(serve_closes, call):
    ticker = serve_closes([100.0] * 3, events={"dividends": {LAST_DAY: {"amount": 4000}}})
    text, data = call("get_dividends", ticker=ticker)
    assert (data, "more than the whole price, 100.00" in text) == (None, True)


def traded(days_ago, name, price, previous, **more):
    return instrument(name, price, previous, regularMarketTime=int(time.time()) - days_ago * 86400, **more)


def test_an_old_price_is_not_passed_off_as_todays(yahoo_server, call, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: stamp(date(2026, 12, 25), "UTC", 15))
    old = instrument("Abc", 35.7, 34.0, regularMarketTime=stamp(date(2026, 3, 13), "UTC", 20))
    yahoo_server.handler = serving({"ABC": old, "AAPL": traded(1, "Apple Inc.", 200.0, 200.0)})
    text = call("get_stock_quote", ticker="ABC").text
    assert "35.70 USD at its last trade, on 2026-03-13" in text
    assert "has not traded since March 2026" in text
    assert "on the day" not in text
    assert "+5.00% on 2026-03-13" in call("compare_stocks", tickers=["ABC", "AAPL"]).text
    assert "on the day" in call("get_stock_quote", ticker="AAPL").text


def test_an_old_price_adds_nothing_to_a_portfolios_day(yahoo_server):
    yahoo_server.handler = serving({"ABC": traded(280, "Abc", 35.7, 34.0), "AAPL": traded(1, "Apple", 200.0, 200.0)})
    held = [
        Entry(spans.today(), "position", "main", symbol, quantity=Decimal(count), currency="USD")
        for symbol, count in (("ABC", 100), ("AAPL", 1))
    ]
    result, records = value(held, Market(Settings()), lambda key: True)
    assert (result.value, result.day_change, result.day_change_pct) == (3770, 0, 0)
    assert ["ABC has not traded" in note for record in records for note in record.notes] == [True]


@pytest.mark.parametrize(("previous", "change_pct", "words"), [(6.1, None, "withheld"), (2440.0, -75, "doubtful")])
def test_a_quote_far_from_its_close(yahoo_server, call, previous, change_pct, words):
    yahoo_server.handler = serving({"ABC.L": traded(0, "Abc", 610.0, previous, **LONDON)})
    text, data = call("get_stock_quote", ticker="ABC.L")
    assert (data["change_pct"], words in text) == (change_pct, True)


def test_a_loss_has_no_pe(yahoo_server, call):
    yahoo_server.handler = serving({"ABC": traded(0, "Abc", 20.0, 20.0, epsTrailingTwelveMonths=-7.2, trailingPE=2.79)})
    for text, _ in (call("get_company_key_stats", ticker="ABC"), call("compare_stocks", tickers=["ABC", "AAPL"])):
        assert "2.79" not in text
        assert "P/E," not in text
        assert "P/E of ABC is not meaningful" in text


@pytest.mark.parametrize(
    ("figures", "words"),
    [
        ({"trailingPE": 1450.0}, "price over EPS is about 15"),
        ({"dividendYield": 520.0}, "yield of VOD is withheld"),
        ({"dividendYield": 45.0}, "yield of VOD is doubtful"),
        ({"fiftyTwoWeekLow": 0.7}, "52-week range of VOD is doubtful"),
    ],
)
def test_statistics_that_cannot_all_be_right(yahoo_server, call, figures, words):
    yahoo_server.handler = serving({"VOD.L": INSTRUMENTS["VOD.L"] | figures})
    assert words in call("get_company_key_stats", ticker="VOD.L").text


def test_the_checks_serve_serpapi_too(sources):
    def faulty(request):
        reply = fake_serpapi(request)
        reply["graph"][-4]["price"] /= 100
        return reply

    right = sources.market("serpapi").history("AAPL", Span("6M"))
    sources.serpapi.handler = faulty
    mended = sources.market("serpapi", fresh=True).history("AAPL", Span("6M"))
    assert (mended.points, len(mended.notes)) == (right.points, 1)


def test_the_sample_market_and_a_mended_record_pass_unchanged(demo, serve_closes):
    for name in ("AAPL", "VOD.L", "bitcoin", "VIX", "gold", "EUR/USD"):
        assert Market(Settings()).history(name, Span("MAX")).notes == ()
    ticker = serve_closes([0.10, 1.40], events=split(1, 20))
    mended = Market(Settings(market={"providers": ["yahoo"]})).history(ticker, Span())
    assert checked(mended) == mended


def test_a_yield_moves_in_basis_points(yahoo_server, call):
    row = traded(0, "10-Year Bond", 4.72, 4.69, kind="INDEX")
    yahoo_server.handler = with_closes("^TNX", row, {LAST_DAY - timedelta(1): 4.69, LAST_DAY: 4.72})
    for name, arguments in (
        ("get_stock_quote", {"ticker": "^TNX"}),
        ("compare_stocks", {"tickers": ["^TNX", "AAPL"]}),
        ("get_market_data", {"country_or_region": "bonds"}),
        ("get_stock_price_history", {"ticker": "^TNX"}),
    ):
        text = call(name, **arguments).text
        assert ("+3 basis points" in text, "0.64%" in text) == (True, False)


@pytest.mark.parametrize(
    ("typed", "yahoo"),
    [
        ("600519.SH", "600519.SS"),
        ("sh600519", "600519.SS"),
        ("SZ.000001", "000001.SZ"),
        ("000858.XSHE", "000858.SZ"),
        ("HK.06693", "6693.HK"),
        ("00700.HK", "0700.HK"),
    ],
)
def test_chinese_spellings(yahoo_server, call, typed, yahoo):
    yahoo_server.handler = serving({yahoo: instrument("Abc", 12.5, 12.0, "CNY")})
    assert [listing.yahoo for listing in symbols.find(typed)] == [yahoo]
    assert call("get_stock_quote", ticker=typed).data["price"] == 12.5
