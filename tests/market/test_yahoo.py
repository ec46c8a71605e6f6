"""What the Yahoo provider makes of Yahoo's replies, through the real yfinance."""

import json
from datetime import date

import pytest

from finagent.errors import NoData, UnknownSymbol, Unsupported
from finagent.market.spans import Span
from finagent.market.symbols import from_yahoo
from tests.support.yahoo import (
    INSTRUMENTS,
    LAST_DAY,
    chart,
    default,
    endpoint,
    fake_yahoo,
    instrument,
    provider,
    serving,
    stamp,
)

AAPL, VOD = from_yahoo("AAPL"), from_yahoo("VOD.L")


@pytest.fixture
def server():
    with fake_yahoo() as transport:
        yield transport


@pytest.fixture
def yahoo(server):
    return provider()


def answering(**replies):
    return lambda request: replies.get(endpoint(request)) or default(request)


def test_a_quote_is_one_request_which_statistics_share(yahoo, server):
    quote, stats = yahoo.quote(AAPL), yahoo.stats(AAPL)
    assert (quote.price, quote.change, quote.previous_close, quote.source) == (200, 4, 196, "yahoo")
    assert quote.as_of.isoformat() == "2025-06-13T16:00:00-04:00"
    assert (stats.market_cap, stats.enterprise_value, stats.beta, stats.cached) == (3e12, 3.03e12, 1.2, False)
    assert (stats.profile["CEO"], stats.profile["Employees"]) == ("Ms. Ada Example", "12,000")
    assert yahoo.stats(AAPL).cached
    assert [endpoint(request) for request in server.requests] == ["quote", "summary"]


@pytest.mark.parametrize(
    ("symbol", "kind", "given", "price", "currency"),
    [
        ("VOD.L", "EQUITY", "GBp", 250, "GBX"),
        ("VUSA.L", "ETF", "GBP", 250, "GBP"),
        ("NPN.JO", "EQUITY", "ZAc", 250, "ZAC"),
        ("TEVA.TA", "EQUITY", "ILA", 250, "ILA"),
        ("RY.TO", "EQUITY", "CAD", 250, "CAD"),
        ("BRK-B", "EQUITY", "USD", 250, "USD"),
        ("NBK.KW", "EQUITY", "KWF", 0.25, "KWD"),
        ("ZC=F", "FUTURE", "USX", 2.5, "USD"),
        ("^FTSE", "INDEX", "GBP", 250, "points"),
        ("^TNX", "INDEX", "USD", 250, "%"),
    ],
)
def test_units(yahoo, server, symbol, kind, given, price, currency):
    server.handler = serving({symbol: instrument("A name", 250, 200, given, kind, exchange=None)})
    listing = from_yahoo(symbol)
    quote, stats, history = yahoo.quote(listing), yahoo.stats(listing), yahoo.history(listing, Span("5D"))
    assert {quote.currency, stats.currency, history.currency} == {currency}
    assert (quote.price, history.points[-1].price, quote.change_pct) == (price, price, 25)
    assert (quote.change, stats.year_high) == pytest.approx((price / 5, price * 1.2))
    assert quote.listing.yahoo == symbol


def test_a_price_in_pence_is_valued_in_pounds(yahoo, server):
    figures = {"marketCap": 2e9, "epsTrailingTwelveMonths": 0.2, "epsForward": 0.25, "bookValue": 2}
    mixed = {"forwardPE": 1200, "priceToBook": 150, "financialCurrency": "GBP"}
    server.handler = serving({"TSCO.L": instrument("Tesco PLC", 300, 299, "GBp", exchange="LSE", **figures, **mixed)})
    stats = yahoo.stats(from_yahoo("TSCO.L"))
    assert (stats.market_cap, stats.market_cap_currency, stats.eps, stats.eps_currency) == (2e9, "GBP", 0.2, "GBP")
    assert (stats.forward_pe, stats.price_to_book) == (12, 1.5)


@pytest.mark.parametrize("refused", [None, "quote", "summary"])
@pytest.mark.parametrize(("symbol", "percent"), [("AAPL", 0.35), ("BNP.PA", 8.89)])
def test_a_yield_is_the_same_whichever_endpoint_gives_it(yahoo, server, symbol, percent, refused):
    handler = serving({"BNP.PA": instrument("BNP Paribas", 75, 74, "EUR", exchange="PAR", dividendYield=8.89)})
    server.handler = lambda request: (401, "Invalid Crumb") if endpoint(request) == refused else handler(request)
    assert yahoo.stats(from_yahoo(symbol)).dividend_yield_pct == percent


def test_an_enterprise_value_in_pesos_is_withheld(yahoo, server):
    row = instrument("América Móvil", 17, 17, financialCurrency="MXN", marketCap=5.2e10, enterpriseValue=1.621e12)
    server.handler = serving({"AMX": row})
    stats = yahoo.stats(from_yahoo("AMX"))
    assert (stats.enterprise_value, stats.market_cap, stats.market_cap_currency) == (None, 5.2e10, "USD")
    assert "reports in MXN" in stats.notes[0]


def test_the_name_comes_from_the_source(yahoo, server):
    figures = {"financialCurrency": "JPY", "marketCap": 4e9, "epsTrailingTwelveMonths": 1}
    server.handler = serving({"TOTDY": instrument("Toto Ltd.", 25, 24, exchange="PNK", **figures)})
    toto = from_yahoo("TOTDY")
    records = [ask(toto) for ask in (yahoo.quote, yahoo.stats, yahoo.news, yahoo.analysts)]
    records += [yahoo.history(toto, Span()), yahoo.statement(toto, "cash_flow", "annual")]
    assert {record.listing.label for record in records} == {"Toto Ltd. (TOTDY:OTCMKTS)"}


@pytest.mark.parametrize(
    ("state", "post", "pre", "expected"),
    [
        ("CLOSED", 60, None, ("After hours", 102, 2)),
        ("PRE", 60, 120, ("Pre-market", 99, -1)),
        ("CLOSED", None, -60, None),
        ("REGULAR", 60, None, None),
    ],
)
def test_extended_hours_show_only_a_trade_after_the_close(yahoo, server, state, post, pre, expected):
    row = instrument("Apple Inc.", 100, 90, marketState=state)
    for prefix, later, price in (("post", post, 102), ("pre", pre, 99)):
        if later:
            row |= {f"{prefix}MarketTime": row["regularMarketTime"] + later, f"{prefix}MarketPrice": price}
    server.handler = serving({"AAPL": row})
    quote = yahoo.quote(AAPL)
    assert quote.price == 100
    assert (quote.extended and tuple(quote.extended.model_dump().values())) == expected


def test_odd_values_are_unknown(yahoo, server):
    odd = {"trailingPE": "Infinity", "marketCap": {}, "fiftyTwoWeekLow": 0, "regularMarketDayLow": float("nan")}
    server.handler = serving({"^GSPC": INSTRUMENTS["^GSPC"] | odd})
    stats = yahoo.stats(from_yahoo("^GSPC"))
    assert (stats.pe_ratio, stats.market_cap, stats.year_low, stats.day_low) == (None, None, None, None)
    assert stats.year_high == 7200


def test_the_last_day_of_a_range_is_included(yahoo):
    history = yahoo.history(AAPL, Span(start=date(2024, 6, 3), end=date(2024, 6, 7)))
    assert [point.day for point in history.points] == [date(2024, 6, day) for day in range(3, 8)]
    assert (history.dividends, history.splits, history.as_of.date()) == ((), (), date(2024, 6, 7))


@pytest.mark.parametrize(
    ("window", "first"),
    [("5D", "2025-06-09"), ("1M", "2025-05-13"), ("YTD", "2025-01-01"), ("3Y", "2022-06-13"), ("MAX", "2014-01-02")],
)
def test_windows_end_with_the_reply_and_not_with_the_clock(yahoo, window, first):
    history = yahoo.history(AAPL, Span(window))
    assert (str(history.points[0].day), history.points[-1].day) == (first, LAST_DAY)
    assert all(paid.day >= history.points[0].day for paid in history.dividends)


def test_a_day_and_a_year_to_date_start_from_the_previous_close(yahoo):
    day = yahoo.history(AAPL, Span("1D"))
    assert (day.previous_close, day.points[0].time, day.points[-1].time) == (196, "10:00", "16:00")
    [last_year] = yahoo.history(AAPL, Span(start=date(2024, 12, 31), end=date(2024, 12, 31))).points
    assert yahoo.history(AAPL, Span("YTD")).previous_close == last_year.price
    assert yahoo.history(AAPL, Span("1M")).previous_close is None


def test_days_are_the_exchanges_and_gaps_and_repeats_go(yahoo, server):
    zone = "Pacific/Auckland"  # opens on the day before, by UTC
    closes = {
        date(2025, 6, 11): 5.0,
        date(2025, 6, 12): None,
        LAST_DAY: 6.0,
        stamp(LAST_DAY, zone, 15): 6.099999904632568,
    }
    server.handler = answering(chart=chart("AIR.NZ", instrument("Air NZ", 6.1, 5, "NZD", zone=zone), closes))
    history = yahoo.history(from_yahoo("AIR.NZ"), Span("5D"))
    assert [(point.day, point.price) for point in history.points] == [(date(2025, 6, 11), 5), (LAST_DAY, 6.1)]


def test_a_range_without_trading_has_no_prices(yahoo, server):
    with pytest.raises(NoData, match="2024-06-08 to 2024-06-09"):
        yahoo.history(AAPL, Span(start=date(2024, 6, 8), end=date(2024, 6, 9)))
    error = {"code": "Bad Request", "description": "Data doesn't exist for startDate = 1, endDate = 2"}
    server.handler = answering(chart=(400, {"chart": {"result": None, "error": error}}))
    with pytest.raises(NoData, match="no prices"):
        yahoo.history(AAPL, Span(start=date(1960, 1, 1), end=date(1961, 1, 1)))


@pytest.mark.parametrize(
    ("payments", "pence", "note"),
    [
        ([{"amount": 1.9}], [1.9], ""),
        ([{"amount": 0.019, "currency": "GBP"}], [1.9], ""),
        ([{"amount": 1.9, "currency": "GBp"}], [1.9], ""),
        ([{"amount": 2.0}, {"amount": 0.019}], [2, 1.9], ""),
        ([{"amount": 0.019}], [0.019], "may have given them in GBP"),
        ([{"amount": 0.0225, "currency": "EUR"}], None, "paid in EUR"),
    ],
)
def test_dividends_are_in_the_unit_of_the_prices(yahoo, server, payments, pence, note):
    days = [date(2024, 11, 21), date(2025, 6, 5), LAST_DAY]
    events = {"dividends": dict(zip(days, payments, strict=False))}
    server.handler = answering(chart=chart("VOD.L", INSTRUMENTS["VOD.L"], dict.fromkeys(days, 72.0), events))
    history = yahoo.history(VOD, Span("1Y"))
    assert (history.dividends and [paid.value for paid in history.dividends]) == pence
    assert note in history.notes[0] if note else not history.notes


def test_adjusted_closes_expose_a_dividend_in_pounds(yahoo, server):
    closes = {date(2025, 6, 12): 72.0, LAST_DAY: 70.0}
    reply = chart("VOD.L", INSTRUMENTS["VOD.L"], closes, {"dividends": {LAST_DAY: {"amount": 0.019}}})
    reply["chart"]["result"][0]["indicators"]["adjclose"] = [{"adjclose": [70.1, 70.0]}]
    server.handler = answering(chart=reply)
    assert yahoo.history(VOD, Span("5D")).dividends[0].value == 1.9


def test_statements_are_in_the_reporting_currency(yahoo):
    statement = yahoo.statement(VOD, "income_statement", "annual")
    assert (statement.currency, [period.label for period in statement.periods][:2]) == ("EUR", ["Dec 2024", "Dec 2023"])
    values = statement.periods[0].values
    assert (values["revenue"], values["net_margin_pct"], values["eps"]) == (1.8e9, 25, 0.05)


def series(**lines):
    results = [
        {
            name: [{"asOfDate": end, "currencyCode": code, "reportedValue": {"raw": raw}} for end, code, raw in points]
            + [None]
        }
        for name, points in lines.items()
    ]
    return {"timeseries": {"result": results}}


@pytest.mark.parametrize(("eps", "shown"), [(5.0, 5.0), (0.7, None)])
def test_one_statement_never_mixes_currencies(yahoo, server, eps, shown):
    end = "2024-12-31"
    server.handler = answering(
        timeseries=series(
            EQ2CG_12M=[("2023-12-31", "HKD", 900), (end, "CNY", 1000)],
            annualNetIncome=[(end, "CNY", 100)],
            annualDilutedAverageShares=[(end, "CNY", 20)],
            annualDilutedEPS=[(end, "USD", eps)],
        )
    )
    statement = yahoo.statement(from_yahoo("BABA"), "income_statement", "annual")
    [period] = statement.periods
    assert (statement.currency, period.values["revenue"], period.values["eps"]) == ("CNY", 1000, shown)
    assert period.values["ebitda"] is None
    assert "left out" in statement.notes[0]


def test_a_statement_without_currency_codes_takes_the_quotes_financial_currency(yahoo, server):
    server.handler = answering(timeseries=series(annualTotalRevenue=[("2024-12-31", None, 5)]))
    assert yahoo.statement(VOD, "income_statement", "annual").currency == "EUR"


def test_news(yahoo):
    assert yahoo.news(AAPL).articles[0].model_dump() == {
        "title": "Apple Inc. draws buyers",
        "link": "https://news.example/0",
        "publisher": "Example Wire",
        "published": "2025-06-13",
    }


@pytest.mark.parametrize("stream", [(404, "Gone"), (429, "Too Many Requests"), {"data": None}])
def test_news_falls_back_to_search_and_drops_other_companies(yahoo, server, stream):
    stories = [
        {"title": "Tagged", "relatedTickers": ["MSFT", "AAPL"], "providerPublishTime": 1749816000},
        {"title": "Ford recalls trucks", "relatedTickers": ["F"]},
        {"title": "Apple rises in Frankfurt", "relatedTickers": ["APC.F"]},
        {"title": "Untagged"},
        {"title": "No web link", "link": "javascript:void(0)"},
    ]
    found = {"quotes": [], "news": [{"link": "https://news.example/a", **story} for story in stories]}
    server.handler = answering(news=stream, search=found)
    assert [article.title for article in yahoo.news(AAPL).articles] == [
        "Tagged",
        "Apple rises in Frankfurt",
    ]


def test_search_lists_instruments_only(yahoo, server):
    assert [hit.symbol for hit in yahoo.search("reliance").listings] == ["RELIANCE:NSE"]
    assert yahoo.search("no such thing").listings == ()
    hits = [{"symbol": "AAPL250620P00210000", "quoteType": "OPTION"}, {"name": "A start-up"}]
    server.handler = answering(search={"quotes": [*hits, {"symbol": "ZZZX", "quoteType": "ETF", "exchange": "NGM"}]})
    assert [(hit.symbol, hit.kind) for hit in yahoo.search("z").listings] == [("ZZZX:NASDAQ", "etf")]


def test_an_overview_is_one_request(yahoo, server):
    prices = {quote.listing.yahoo: (quote.price, quote.currency) for quote in yahoo.overview().quotes}
    assert prices == {"^GSPC": (6000, "points"), "EURUSD=X": (1.15, "USD"), "BTC-USD": (100000, "USD")}
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("category", "country", "title", "symbols"),
    [
        ("gainers", "US", "Top gainers: United States (US)", ["AAPL"]),
        ("losers", "US", "Top losers: United States (US)", ["MSFT"]),
        ("most-active", "US", "Most active: United States (US)", ["AAPL", "MSFT"]),
        ("gainers", "IN", "Top gainers: India (IN)", ["RELIANCE.NS"]),
    ],
)
def test_movers_name_their_market(yahoo, category, country, title, symbols):
    board = yahoo.movers(category, country)
    assert (board.title, [quote.listing.yahoo for quote in board.quotes]) == (title, symbols)


def test_movers_that_yahoo_lacks(yahoo, server):
    for category, country in (("climate-leaders", "US"), ("gainers", "KE")):
        with pytest.raises(Unsupported):
            yahoo.movers(category, country)
    assert server.requests == []
    with pytest.raises(NoData, match="no top losers for India"):
        yahoo.movers("losers", "IN")


def test_analysts(yahoo):
    view = yahoo.analysts(VOD)
    assert (view.currency, view.price, view.target_high, view.ratings["buy"]) == ("GBX", 72.5, 101.5, 20)
    assert [(past.quarter_end.month, past.actual, past.estimate) for past in view.earnings] == [
        (3, 1.6, 1.7),
        (12, 2.4, 2.3),
    ]
    assert (view.earnings_currency, view.next_earnings) == ("EUR", date(2025, 7, 31))


def test_a_past_earnings_date_is_not_the_next(yahoo, server):
    server.handler = serving({"AAPL": INSTRUMENTS["AAPL"] | {"regularMarketTime": stamp(date(2025, 8, 5), "UTC", 16)}})
    assert yahoo.analysts(AAPL).next_earnings is None


def test_fund(yahoo):
    fund = yahoo.fund(from_yahoo("SPY"))
    assert [(holding.symbol, holding.weight_pct) for holding in fund.holdings] == [("MSFT", 7), ("AAPL", 6)]
    assert fund.sectors_pct == {"Technology": 32, "Financial services": 14, "Real estate": 2}
    assert fund.expense_ratio_pct == 0.09


def test_peers_are_other_companies_in_the_industry(yahoo, server):
    server.handler = serving({"MSFT-P": INSTRUMENTS["MSFT"], "AAPL-P": INSTRUMENTS["AAPL"]})
    assert [peer.yahoo for peer in yahoo.peers(AAPL).listings] == ["MSFT"]
    assert "Software—Infrastructure" in json.dumps(server.requests[-1].body, ensure_ascii=False)


@pytest.mark.parametrize(
    ("method", "symbol", "more"),
    [
        ("fund", "AAPL", ()),
        ("analysts", "SPY", ()),
        ("analysts", "^GSPC", ()),
        ("peers", "SPY", ()),
        ("statement", "SPY", ("cash_flow", "annual")),
        ("statement", "BTC-USD", ("cash_flow", "annual")),
    ],
)
def test_missing_data_is_told_from_an_unknown_symbol(yahoo, method, symbol, more):
    with pytest.raises(NoData):
        getattr(yahoo, method)(from_yahoo(symbol), *more)
    with pytest.raises(UnknownSymbol, match="ZZZQ"):
        getattr(yahoo, method)(from_yahoo("ZZZQ"), *more)
