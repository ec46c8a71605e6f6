"""The real yfinance on replies that other people recorded from Yahoo."""

from datetime import date

import pytest

from finagent.errors import NoData, UnknownSymbol
from finagent.market.spans import Span
from finagent.market.symbols import from_yahoo
from tests.support.yahoo import endpoint, fake_yahoo, provider, replaying


@pytest.fixture
def server(recordings):
    with fake_yahoo(replaying(recordings / "yahoo")) as transport:
        yield transport


@pytest.fixture
def yahoo(server):
    return provider()


def test_quote_with_after_hours(yahoo, server):
    quote = yahoo.quote(from_yahoo("AAPL"))
    assert (quote.price, quote.currency, quote.previous_close) == (244.6, "USD", 241.53)
    assert quote.change_pct == pytest.approx(1.27, abs=0.005)
    assert quote.as_of.isoformat() == "2025-02-14T16:00:00-05:00"
    assert (quote.extended.session, quote.extended.price) == ("After hours", 244.64)
    assert quote.extended.change_pct == pytest.approx(0.01635, abs=1e-4)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("symbol", "price", "currency", "kind"),
    [
        ("OCDO.L", 308.8, "GBX", "stock"),
        ("BABA", 124.73, "USD", "stock"),
        ("QQQ", 538.15, "USD", "etf"),
        ("^VXAPL", 23.77, "points", "index"),
        ("GC=F", 2910.3, "USD", "future"),
        ("EURUSD=X", 1.0489877, "USD", "currency"),
        ("BTC-USD", 96077.45, "USD", "crypto"),
    ],
)
def test_quotes_of_each_kind(yahoo, symbol, price, currency, kind):
    quote = yahoo.quote(from_yahoo(symbol))
    assert (quote.price, quote.currency, quote.listing.kind, quote.listing.yahoo) == (price, currency, kind, symbol)
    assert quote.previous_close * (1 + quote.change_pct / 100) == pytest.approx(price, rel=1e-5)


def test_unknown_symbol(yahoo):
    with pytest.raises(UnknownSymbol, match="GS2C"):
        yahoo.quote(from_yahoo("GS2C"))


def test_an_old_chart_gives_a_price_and_no_change(yahoo):
    quote = yahoo.quote(from_yahoo("WSU.DE"))
    assert (quote.price, quote.currency, quote.listing.name) == (38.9, "EUR", "WashTec AG")
    assert (quote.previous_close, quote.change_pct) == (None, None)


def test_apple_yields_0_41_percent_from_either_endpoint(yahoo, server):
    stats = yahoo.stats(from_yahoo("AAPL"))
    assert (stats.dividend_yield_pct, stats.market_cap, stats.eps) == (0.41, 3674405863424, 6.31)
    assert stats.profile["CEO"] == "Mr. Timothy D. Cook"
    replay = server.handler
    server.handler = lambda request: (401, "Invalid Crumb") if endpoint(request) == "quote" else replay(request)
    assert provider(mode="fresh").stats(from_yahoo("AAPL")).dividend_yield_pct == pytest.approx(0.41)


def test_ocado_trades_in_pence_and_is_valued_in_pounds(yahoo):
    stats = yahoo.stats(from_yahoo("OCDO.L"))
    assert (stats.currency, stats.year_low) == ("GBX", 270)
    assert (stats.market_cap, stats.market_cap_currency) == (2554603520, "GBP")
    assert (stats.eps, stats.eps_currency, stats.enterprise_value) == (-0.26, "GBP", 3761557760)
    assert stats.price_to_book == pytest.approx(1.85, abs=0.005)  # Yahoo says 185
    assert (stats.pe_ratio, stats.forward_pe) == (None, None)
    history = yahoo.history(from_yahoo("OCDO.L"), Span(start=date(2020, 1, 1), end=date(2020, 1, 2)))
    assert (history.currency, [(p.day, p.price) for p in history.points]) == ("GBX", [(date(2020, 1, 2), 1259.5)])


def test_figures_that_yahoo_gets_wrong_are_left_out(yahoo):
    alibaba, fund, index = (yahoo.stats(from_yahoo(symbol)) for symbol in ("BABA", "QQQ", "^VXAPL"))
    assert (alibaba.enterprise_value, alibaba.price_to_book, alibaba.dividend_yield_pct) == (None, None, 1.6)
    assert (fund.market_cap, fund.dividend_yield_pct) == (None, 0.54)
    assert (index.day_low, index.year_high, index.volume) == (None, None, None)


def test_alibaba_reports_in_yuan(yahoo):
    statement = yahoo.statement(from_yahoo("BABA"), "income_statement", "quarterly")
    latest = statement.periods[0]
    assert (statement.currency, latest.label) == ("CNY", "Dec 2023")
    assert (latest.values["revenue"], latest.values["eps"]) == (260348e6, 5.68)


def test_all_three_statements_take_one_request(yahoo, server):
    income, balance, cash = (
        yahoo.statement(from_yahoo("AAPL"), name, "annual").periods[0].values
        for name in ("income_statement", "balance_sheet", "cash_flow")
    )
    assert (income["revenue"], income["net_income"], income["eps"]) == (391035e6, 93736e6, 6.08)
    assert income["net_margin_pct"] == pytest.approx(23.97, abs=0.005)
    assert balance["total_assets"] == balance["total_liabilities"] + balance["total_equity"] == 364980e6
    assert cash["free_cash_flow"] == cash["operating_cash_flow"] + cash["capital_expenditure"] == 108807e6
    assert len(server.requests) == 1


def test_a_fund_has_no_statements(yahoo):
    with pytest.raises(NoData, match="no quarterly income statement"):
        yahoo.statement(from_yahoo("QQQ"), "income_statement", "quarterly")


@pytest.mark.parametrize("span", [Span("1Y"), Span(start=date(2021, 2, 1), end=date(2022, 1, 28))])
def test_nvidia_gains_across_its_split(yahoo, span):
    history = yahoo.history(from_yahoo("NVDA"), span)
    first, last = history.points[0], history.points[-1]
    assert (first.day, last.day) == (date(2021, 2, 1), date(2022, 1, 28))
    assert last.price / first.price == pytest.approx(228.40 / (529.48 / 4), rel=1e-4)
    assert [(split.day, split.value) for split in history.splits] == [(date(2021, 7, 20), 4)]
    assert history.notes == ()


def test_dividends_are_listed_and_leave_the_closes_alone(yahoo):
    assert [paid.value for paid in yahoo.history(from_yahoo("MSFT"), Span("1Y")).dividends] == [0.56, 0.56, 0.56, 0.62]
    history = yahoo.history(from_yahoo("AAPL"), Span(start=date(2020, 8, 31), end=date(2020, 11, 6)))
    assert history.points[0].price == 129.04
    assert [(paid.day, paid.value) for paid in history.dividends] == [(date(2020, 11, 6), 0.205)]


def test_a_weekend_has_no_prices(yahoo):
    with pytest.raises(NoData, match="no prices"):
        yahoo.history(from_yahoo("AAPL"), Span("1D"))


def test_quarterly_points_are_called_sparse(yahoo):
    assert "sparser" in yahoo.history(from_yahoo("VFINX"), Span("MAX")).notes[0]


def test_search_leaves_out_options(yahoo):
    assert [(hit.yahoo, hit.kind) for hit in yahoo.search("AAPL").listings] == [("AAPL", "stock"), ("AAPU", "etf")]
    assert yahoo.search("Bayerische Motoren Werke AG").listings[0].symbol == "BMW:ETR"


def test_news_from_search_keeps_the_company_and_its_adr(yahoo):
    titles = [article.title for article in yahoo.news(from_yahoo("AAPL")).articles]
    assert len(titles) == 3
    assert not any("Buffett" in title for title in titles)
    assert any("Oxford" in article.title for article in yahoo.news(from_yahoo("BMW.DE")).articles)


def test_movers(yahoo):
    gainers, losers = yahoo.movers("gainers", "US"), yahoo.movers("losers", "US")
    top = gainers.quotes[0]
    assert gainers.title == "Top gainers: United States (US)"
    assert (top.listing.symbol, top.price, top.change_pct) == ("U:NYSE", 28, 30.4145)
    assert (top.extended.session, top.extended.price) == ("Pre-market", 28.2)
    assert [quote.change_pct < 0 for quote in losers.quotes] == [True] * 5


def test_analysts(yahoo):
    ocado, alibaba = yahoo.analysts(from_yahoo("OCDO.L")), yahoo.analysts(from_yahoo("BABA"))
    assert (ocado.currency, ocado.price, ocado.target_low, ocado.target_high) == ("GBX", 309, 230, 920)
    assert ocado.ratings == {"strong buy": 0, "buy": 4, "hold": 4, "sell": 2, "strong sell": 3}
    assert ocado.next_earnings == date(2025, 2, 27)
    assert (alibaba.currency, alibaba.earnings_currency) == ("USD", "CNY")
    assert alibaba.earnings[-1].model_dump() == {
        "quarter_end": date(2024, 3, 31),
        "actual": 10.14,
        "estimate": 10.23547,
    }
    assert alibaba.notes == ("The next earnings date is an estimate.",)


def test_fund(yahoo):
    fund = yahoo.fund(from_yahoo("QQQ"))
    assert (fund.holdings[0].symbol, round(fund.holdings[0].weight_pct, 2)) == ("AAPL", 9.01)
    assert (fund.expense_ratio_pct, fund.category, fund.sectors_pct["Real estate"]) == (0.2, "Large Growth", 0.2)
