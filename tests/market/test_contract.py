"""What every provider promises, asked through `Market`."""

from datetime import timedelta

import pytest

from finagent.errors import NoData, UnknownSymbol, Unsupported
from finagent.finance.measures import STATEMENTS
from finagent.market.spans import Span, window_start


@pytest.fixture(params=["serpapi", "yahoo", "sample"])
def name(request):
    return request.param


@pytest.fixture
def market(sources, name):
    return sources.market(name)


@pytest.mark.parametrize(
    ("text", "symbol", "kind", "currency"),
    [
        ("Apple", "AAPL:NASDAQ", "stock", "USD"),
        ("Microsoft", "MSFT:NASDAQ", "stock", "USD"),
        ("Reliance", "RELIANCE:NSE", "stock", "INR"),
        ("VOD.L", "VOD:LON", "stock", "GBX"),
        ("S&P 500", ".INX:INDEXSP", "index", "points"),
        ("EUR/USD", "EUR-USD", "currency", "USD"),
        ("bitcoin", "BTC-USD", "crypto", "USD"),
    ],
)
def test_a_quote_adds_up_and_agrees_with_its_history(market, name, text, symbol, kind, currency):
    quote = market.quote(text)
    assert (quote.listing.symbol, quote.listing.kind, quote.currency, quote.source) == (symbol, kind, currency, name)
    assert quote.previous_close + quote.change == pytest.approx(quote.price)
    assert quote.change_pct == pytest.approx(quote.change / quote.previous_close * 100, abs=1e-3)
    assert (quote.cached, quote.stale) == (False, False)
    for window in ("1D", "1M"):
        history = market.history(text, Span(window))
        assert (history.points[-1].price, history.currency) == (quote.price, currency)


def test_a_price_in_pence_has_its_market_cap_in_pounds(market):
    stats, quote = market.stats("VOD.L"), market.quote("VOD.L")
    assert (stats.currency, stats.market_cap_currency) == ("GBX", "GBP")
    assert stats.year_low <= quote.price <= stats.year_high
    assert stats.day_low <= quote.price <= stats.day_high


@pytest.mark.parametrize("window", ["1M", "3M", "1Y", "3Y"])
def test_a_window_is_as_long_as_its_name_and_in_order(market, window):
    days = [point.day for point in market.history("AAPL", Span(window)).points]
    assert days == sorted(set(days))
    assert abs(days[0] - window_start(window, days[-1])) <= timedelta(7)


def test_a_date_range_includes_its_last_day(market):
    week = market.history("AAPL", Span("1M")).points[-8:-3]
    assert market.history("AAPL", Span.of("1M", week[0].day, week[-1].day)).points == week


@pytest.mark.parametrize("statement", STATEMENTS)
@pytest.mark.parametrize("frequency", ["quarterly", "annual"])
def test_statements_use_the_common_lines_newest_first(market, statement, frequency):
    periods = market.statement("AAPL", statement, frequency).periods
    years = [int(period.label[-4:]) for period in periods]
    assert years == sorted(years, reverse=True)
    assert (len(set(years)) == len(years)) == (frequency == "annual")
    values = periods[0].values
    assert values.keys() <= STATEMENTS[statement].keys()
    if statement == "income_statement":
        assert values["net_margin_pct"] == pytest.approx(values["net_income"] / values["revenue"] * 100, abs=0.01)
    elif statement == "balance_sheet":
        assert values["total_assets"] == values["total_liabilities"] + values["total_equity"]
    else:
        assert values["investing_cash_flow"] < 0 < values["operating_cash_flow"]


def test_news_is_about_the_company(market):
    first = market.news("AAPL").articles[0]
    assert "Apple" in first.title
    assert first.link.startswith("https://")


def test_a_board_has_the_place_asked_for(market):
    board = market.board("US")
    assert (board.title, board.quotes[0].listing.symbol) == ("United States", ".INX:INDEXSP")
    assert {quote.listing.country for quote in board.quotes} == {"US"}


def test_a_rate_and_its_inverse_agree(market):
    assert market.rate("EUR", "USD").price * market.rate("USD", "EUR").price == pytest.approx(1, abs=1e-4)


def test_an_unknown_symbol_is_called_so(market):
    for ask in (market.quote, market.stats, market.news, lambda text: market.history(text, Span())):
        with pytest.raises(UnknownSymbol, match="ZZZQ"):
            ask("ZZZQ")


def test_an_index_has_no_statements(market):
    with pytest.raises(NoData, match="not a company"):
        market.statement("S&P 500", "income_statement", "annual")


def test_what_serpapi_lacks_is_declined_with_the_remedy(market, name):
    checks = [
        lambda: market.analysts("AAPL").target_mean > 0,
        lambda: 0 < sum(holding.weight_pct for holding in market.fund("SPY").holdings) <= 100,
        lambda: market.movers("gainers").quotes[0].change_pct > 0,
    ]
    for check in checks:
        if name == "serpapi":
            with pytest.raises(Unsupported, match=r"market\.providers"):
                check()
        else:
            assert check()


def test_the_health_check_passes(market):
    [(_, works, state)] = market.health()
    assert works, state
