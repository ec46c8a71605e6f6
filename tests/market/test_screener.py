"""Screens and sectors, through the real yfinance and on the sample market."""

import json

import pytest

from finagent.market.discovery.filters import CRITERIA
from finagent.market.providers.yahoo.screens import FIELDS
from finagent.render.tables import rows_of
from tests.support.yahoo import INSTRUMENTS, default, instrument, serving

FUNDS = "XLB XLC XLY XLP XLE XLF XLV XLI XLRE XLK XLU"


def company(symbol, name=None, cap=5e9, pe=8.0, **more):
    figures = {"symbol": symbol, "marketCap": cap, "trailingPE": pe, "epsTrailingTwelveMonths": 40 / pe}
    return instrument(name or symbol, 40.0, 39.0, financialCurrency="USD") | figures | more


def screened(*rows, total=None):
    return lambda request: {"finance": {"result": [{"quotes": list(rows), "total": total or len(rows)}]}}


def conditions(server):
    return [(part["operator"], *part["operands"]) for part in server.requests[-1].body["query"]["operands"]]


def symbols_of(outcome):
    return [row["symbol"].partition(":")[0] for row in outcome.data["stocks"]]


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("pe < 15", [("LT", "peratio.lasttwelvemonths", 15), ("GTE", "peratio.lasttwelvemonths", 0)]),
        ("P/E between 5 and 10", [("GTE", "peratio.lasttwelvemonths", 5), ("LTE", "peratio.lasttwelvemonths", 10)]),
        ("market_cap>=$2.5B", [("GTE", "intradaymarketcap", 2.5e9)]),
        ("Market Cap over 1,500 million", [("GT", "intradaymarketcap", 1.5e9)]),
        ("dividend_yield > 3%", [("GT", "forward_dividend_yield", 3)]),
        ("revenue growth ≥ -5", [("GTE", "totalrevenues1yrgrowth.lasttwelvemonths", -5)]),
        ("debt_to_equity > 0.5", [("GT", "totaldebtequity.lasttwelvemonths", 50)]),
        ("roe > 15 and beta < 1", [("GT", "returnonequity.lasttwelvemonths", 15), ("LT", "beta", 1)]),
    ],
)
def test_filters_reach_yahoo_in_its_names_and_units(yahoo_server, call, text, sent):
    yahoo_server.handler = screened()
    assert "none meets every filter" in call("screen_stocks", filters=text).text
    assert conditions(yahoo_server)[2:] == sent
    assert (yahoo_server.requests[0].body["sortField"], yahoo_server.requests[0].body["sortType"]) == (
        "intradaymarketcap",
        "DESC",
    )


def test_yfinance_takes_every_criterion(yahoo_server, call):
    yahoo_server.handler = screened()
    call("screen_stocks", filters=[f"{key} > 1" for key in CRITERIA])
    assert [field for _, field, _ in conditions(yahoo_server)[2:]] == [FIELDS[key] for key in CRITERIA]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"filters": ["pe < 10", "forward_pe < 10"]}, "cannot be screened or sorted on 'forward_pe'"),
        ({"filters": ["moat > 3"]}, "Use one of: market_cap"),
        ({"filters": ["cheap"]}, "is not a filter"),
        ({"filters": ["pe < low"]}, "is not a number"),
        ({"filters": ["pe < 10 or pb < 1"]}, "is not a number"),
        ({"filters": ["pe < 10%"]}, "not a percentage"),
        ({"filters": ["pe > 20", "pe < 10"]}, "Swap them"),
        ({"filters": ["market cap > $10B"], "country": "Japan"}, "is in JPY in this market, not USD"),
        ({"sort": "vibes"}, "cannot be screened or sorted"),
        ({"sector": "unicorns"}, "No sector or industry is called 'unicorns'"),
        ({"country": "Atlantis"}, "not a country"),
    ],
)
def test_what_cannot_be_applied_is_refused(yahoo_server, call, arguments, words):
    text, data = call("screen_stocks", **arguments)
    assert (words in text, data, yahoo_server.requests) == (True, None, [])


def test_rows_are_checked_again_and_merged(yahoo_server, call):
    yahoo_server.handler = screened(
        company("AAA", cap=6e9),
        company("BBB", pe=12.0),  # has risen since Yahoo filtered
        company("CCC", epsTrailingTwelveMonths=-2.0),
        company("DDD-A", "Ddd Inc.", cap=9e9, averageDailyVolume3Month=100),
        company("DDD-B", "Ddd Inc.", cap=9e9, averageDailyVolume3Month=9000),
        company("EEE", quoteType="ETF"),
        company("FFF-PD", marketCap=None),
        company("GGGF", exchange="PNK"),
        company("HHH", regularMarketTime=1_700_000_000),  # suspended
        total=300,
    )
    outcome = call("screen_stocks", filters=["pe < 10"])
    assert symbols_of(outcome) == ["DDD.B", "AAA"]
    assert "the first 2 of about 300 listings" in outcome.text
    assert [(row["market_cap"], row["pe_ratio"]) for row in rows_of(outcome.data)] == [(9e9, 8), (6e9, 8)]


def test_a_figure_that_was_only_filtered_on_is_not_shown(yahoo_server, call):
    yahoo_server.handler = screened(company("AAA"))
    text, data = call("screen_stocks", filters=["roe > 15"], sector="tech")
    assert "screened on ROE without sending the figures" in text
    assert "return_on_equity_pct" not in data["stocks"][0]
    assert ("EQ", "sector", "Technology") in conditions(yahoo_server)


def test_a_ranking_has_a_floor_in_plain_sight_and_an_industry_is_named(yahoo_server, call):
    yahoo_server.handler = screened(
        company("AAA", dividendYield=4.0), company("BBB", dividendYield=6.0), company("CCC")
    )
    outcome = call("screen_stocks", sort="dividend yield", sector="banks")
    assert symbols_of(outcome) == ["BBB", "AAA"]
    assert "Market cap >= 300.00M USD" in outcome.text
    assert "Industries: Banks—Diversified, Banks—Regional." in outcome.text


def test_a_recorded_screen_keeps_its_one_company(yahoo_server, call, recordings):
    reply = json.loads((recordings / "yahoo-more/screener_custom_us-gainers.json").read_text())
    yahoo_server.handler = lambda request: reply
    [palomar] = call("screen_stocks", filters=["change > 3"]).data["stocks"]
    assert (palomar["symbol"], palomar["pe_ratio"], palomar["dividend_yield_pct"]) == ("PLMR:NASDAQ", 18.129206, 1.38)
    assert palomar["year_change_pct"] == 10.682238
    reply = json.loads((recordings / "yahoo-more/screener_custom_bad-operator.json").read_text())
    assert "could not be read" in call("screen_stocks", filters=["change > 4"]).text


def test_the_sample_screen_agrees_with_the_sample_statistics(demo, call):
    stocks = call("screen_stocks", filters=["pe < 20", "net margin > 10"], sort="pe", limit=3).data["stocks"]
    ratios = [call("get_company_key_stats", ticker=row["symbol"]).data["pe_ratio"] for row in stocks]
    assert [row["pe_ratio"] for row in stocks] == sorted(ratios)
    assert (len(ratios), max(ratios) < 20) == (3, True)


def test_the_sample_screen_measures_growth_over_the_last_twelve_months(demo, call):
    screen = call("screen_stocks", filters=["revenue_growth > 10"], limit=1)
    [row] = screen.data["stocks"]
    growth = call("get_metrics", tickers=[row["symbol"]], metrics=["revenue growth"])
    assert f"{row['revenue_growth_pct']:+.2f}%" in growth.text
    assert "last twelve months" in screen.text


def sectors(request):
    if "/sectors/" not in request.path:
        return default(request)
    key = request.path.rpartition("/")[2]
    if key == "energy":
        return 500, "Error"
    day = {"regMarketChangePercent": {"raw": len(key) / 1000}}
    return {
        "data": {"performance": day, "performanceOverviewBenchmark": {"name": "S&P 500", "regMarketChangePercent": 0}}
    }


def test_sectors_are_ranked_and_a_missing_one_is_named(yahoo_server, call):
    yahoo_server.handler = sectors
    text, data = call("get_sector_performance")
    assert "best Communication Services +2.20%, worst Utilities +0.90%" in text
    assert ("S&P 500: 0.00%" in text, "No figures for Energy" in text, len(rows_of(data))) == (True, True, 10)


@pytest.mark.parametrize("window", ["1D", "5D"])
def test_sector_funds_serve_when_the_source_lacks_the_figures(yahoo_server, call, window):
    funds = serving(dict.fromkeys(FUNDS.split(), INSTRUMENTS["SPY"]))
    yahoo_server.handler = lambda request: (404, "Gone") if "/sectors/" in request.path else funds(request)
    text, data = call("get_sector_performance", window=window, sector="energy")
    own = call("get_stock_price_history", ticker="XLE", window=window).data["change_pct"]
    assert (data["sectors"][0]["change_pct"], "Select Sector SPDR" in text) == (pytest.approx(own, abs=1e-5), True)


@pytest.mark.parametrize(("window", "change", "index"), [("YTD", "+29.13%", "+13.17%"), ("5Y", "+139.10%", "+79.38%")])
def test_the_recorded_sector(yahoo_server, call, recordings, window, change, index):
    yahoo_server.handler = lambda request: json.loads((recordings / "yahoo-more/sector_technology.json").read_text())
    text, data = call("get_sector_performance", window=window, sector="tech")
    assert (f"Technology {change}" in text, f"S&P 500: {index}" in text) == (True, True)
    assert round(data["sectors"][0]["weight_pct"], 2) == 33.61
    industries = [(row["name"], round(row["change_pct"], 2)) for row in data["industries"]]
    assert industries == ([("Semiconductors", 41.74), ("Software - Infrastructure", 16.31)] if window == "YTD" else [])
