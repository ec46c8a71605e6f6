from datetime import date, timedelta

import pytest
from pytest import approx  # noqa: PT013

from finagent.market.service import Market
from finagent.market.spans import today
from finagent.planning.planner import Planner
from finagent.portfolio.source import NO_PORTFOLIO
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import using
from finagent.tools.personal.portfolio import get_portfolio
from tests.support.serpapi import KEY, fake_serpapi
from tests.support.yahoo import chart, endpoint, fake_yahoo, instrument, serving

HEADER = "Date,Action,Symbol,Quantity,Price,Amount,Currency\n"
NVIDIA = HEADER + "2024-01-29,Buy,NVDA,1,631.60,,USD\n"
ROWS = {
    "NVDA": instrument("NVIDIA Corporation", 102.83, 100.0),
    "GE": instrument("GE Aerospace", 150.0, 150.0, exchange="NYQ"),
    "BP.L": instrument("BP p.l.c.", 243.08, 240.0, "GBp", exchange="LSE", zone="Europe/London"),
    "EURUSD=X": instrument("EUR/USD", 1.2, 1.2, kind="CURRENCY", exchange="CCY", zone="Europe/London"),
    "SAP.DE": instrument("SAP SE", 200.0, 200.0, "EUR", exchange="GER", zone="Europe/Berlin"),
}
CHARTS = {
    "NVDA": (
        {date(2024, 1, 29): 62.47, date(2024, 6, 7): 120.9, date(2024, 6, 10): 121.8},
        {"splits": {date(2024, 6, 10): {"numerator": 10, "denominator": 1}}},
    ),
    "GE": (
        {date(2024, 1, 29): 100.0, date(2024, 4, 2): 130.0},
        {"splits": {date(2024, 4, 2): {"numerator": 1253, "denominator": 1000}}},
    ),
    "EURUSD=X": ({date(2024, 1, 29): 1.0, date(2024, 6, 3): 1.1}, {}),
}


@pytest.fixture(autouse=True)
def yahoo(isolated, monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__RETRIES", "0")
    usual = serving(ROWS)

    def handler(request):
        symbol = request.path.rpartition("/")[2]
        if endpoint(request) == "chart" and symbol in CHARTS:
            return chart(symbol, ROWS[symbol], *CHARTS[symbol])
        return usual(request)

    with fake_yahoo(handler) as transport:
        yield transport


def said(shown, text):
    return any(text in note for note in shown["notes"])


def test_value_gains_income_and_allocation(portfolio):
    portfolio.load(
        HEADER + "2024-01-02,Buy,AAPL,10,100,,USD\n2024-02-01,Buy,AAPL,10,150,,USD\n2024-03-01,Sell,AAPL,15,180,,USD\n"
        "2024-03-01,Buy,SPY,5,500,,USD\n2024-05-16,Dividend,AAPL,,,12,USD\n2024-05-16,Withholding tax,AAPL,,,2,USD\n"
    )
    shown = portfolio.show()
    names = ("value", "day_change", "cost", "unrealised_gain", "realised_gain", "dividends", "taxes", "currency")
    assert [shown[name] for name in names] == [4000, 35, 3250, 750, 950, 12, 2, "USD"]
    assert shown["day_change_pct"] == approx(35 / 3965 * 100)
    assert shown["allocation_pct"]["kind"] == {"etf": 75, "stock": 25}
    assert portfolio.show("aapl")["value"] == 1000


def test_the_money_weighted_return_leaves_out_what_has_no_history(portfolio):
    two, one = (today() - timedelta(days) for days in (730, 365))
    # At 10% a year, 1,000 for two years and 900 for one come to 2,200.
    portfolio.load(f"{HEADER}{two},Buy,AAPL,5,200,,USD\n{one},Buy,AAPL,6,150,,USD\n{one},Sell,MSFT,9,400,,USD\n")
    portfolio.load("Symbol,Quantity\nSPY,1\n", "--account", "Other")
    shown = portfolio.show()
    assert shown["money_weighted_return_pct"] == approx(10)
    assert (shown["realised_gain"], shown["unrealised_gain"]) == (0, 300)
    assert said(shown, "The money-weighted return leaves out MSFT:NASDAQ, SPY:NYSEARCA")
    assert said(shown, "The unrealised gain leaves out SPY:NYSEARCA")


@pytest.mark.parametrize(
    "text",
    [
        NVIDIA,
        NVIDIA + "2024-06-10,Split,NVDA,10:1,,,\n",
        NVIDIA + "2024-06-07,Split,NVDA,9,,,\n",
        NVIDIA + "2024-06-07,Split,NVDA,10,,,\n2024-06-10,Split,NVDA,10:1,,,\n",
        HEADER + "2024-01-29,Buy,NVDA,10,63.16,,USD\n",
        "As of 2024-03-01\nSymbol,Quantity,Cost basis\nNVDA,1,631.60\n",
        "As of 2024-07-01\nSymbol,Quantity,Cost basis\nNVDA,10,631.60\n",
    ],
    ids=["no row", "a ratio", "shares added", "two rows", "restated", "positions before", "positions after"],
)
def test_a_split_is_applied_exactly_once(portfolio, text):
    portfolio.load(text)
    [held] = portfolio.show()["holdings"]
    assert (held["quantity"], held["value"], held["unrealised_gain"]) == (10, 1028.3, 396.7)
    assert held["unrealised_gain_pct"] == approx(62.8, abs=0.05)


def test_a_sale_after_an_unrecorded_split_takes_its_share_of_the_cost(portfolio):
    portfolio.load(NVIDIA + "2024-07-01,Sell,NVDA,5,120,,USD\n")
    shown = portfolio.show()
    assert (shown["holdings"][0]["quantity"], shown["realised_gain"]) == (5, 284.2)
    assert said(shown, "The 10-for-1 split of NVDA:NASDAQ on 2024-06-10")


def test_a_spin_off_listed_as_a_split_adds_no_shares(portfolio):
    portfolio.load(HEADER + "2024-01-29,Buy,GE,8,125,,USD\n")
    shown = portfolio.show()
    assert shown["holdings"][0]["quantity"] == 8
    assert said(shown, "probably for a spin-off")


def test_pence_are_not_pounds(portfolio):
    portfolio.load("Symbol,Quantity,Average cost,Currency\nBP.L,1000,200,GBp\n")
    shown = portfolio.show()
    assert [shown[name] for name in ("value", "unrealised_gain", "day_change", "currency")] == [
        2430.8,
        430.8,
        30.8,
        "GBP",
    ]
    portfolio.load("Symbol,Quantity,Average cost,Currency\nBP.L,1000,200,GBP\n")
    assert said(portfolio.show(), "cost 200.00 GBP a share, against 2.43 today")


def test_cost_and_proceeds_are_converted_at_the_rates_of_their_days(portfolio, monkeypatch):
    monkeypatch.setenv("FINAGENT_PORTFOLIO__CURRENCY", "USD")
    portfolio.load(HEADER + "2024-01-29,Buy,SAP,10,100,,EUR\n2024-06-03,Sell,SAP,5,100,,EUR\n")
    shown = portfolio.show()
    assert (shown["value"], shown["cost"], shown["realised_gain"]) == (1200, 500, 50)


def test_what_cannot_be_priced_is_visibly_left_out(portfolio):
    portfolio.load(
        "Symbol,Quantity,Cost basis,Currency\nAAPL,1,150,USD\n912797AB1,5000,4900,USD\nZZZQ,1,9,USD\nCash,50,,USD\n"
    )
    shown = portfolio.show()
    assert (shown["value"], shown["cost"], shown["unpriced"]) == (250, 150, ["912797AB1", "ZZZQ"])
    assert shown["realised_gain"] is None
    text = get_portfolio.tool.invoke({"limit": 1})
    assert "250.00 USD, up 1.63% on 2025-06-13, without 2 holdings that could not be priced" in text
    assert "Not priced: 912797AB1 and more" in text


def test_an_outage_gives_no_value(portfolio, yahoo):
    portfolio.load(NVIDIA)
    yahoo.handler = lambda request: (500, "down")
    shown = portfolio.show()
    assert (shown["value"], shown["money_weighted_return_pct"], shown["unpriced"]) == (None, None, ["NVDA:NASDAQ"])


def test_serpapi_is_spent_only_when_yahoo_is_down(portfolio, yahoo, serve, monkeypatch):
    serpapi = serve(fake_serpapi)
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    monkeypatch.setenv("FINAGENT_MARKET__SERPAPI_URL", serpapi.url)
    portfolio.load(HEADER + "2024-01-29,Buy,MSFT,1,400,,USD\n2024-01-29,Buy,ZZZQ,1,9,,USD\n")
    assert (portfolio.show()["source"], serpapi.requests) == ("yahoo", [])
    portfolio.load(HEADER + "2024-01-29,Buy,AAPL,1,150,,USD\n", "--replace")
    yahoo.handler = lambda request: (500, "down")
    shown = portfolio.show()
    assert shown["source"] == "serpapi"
    assert said(shown, "Splits of AAPL:NASDAQ could not be looked up")


def test_without_a_portfolio_the_answer_says_how_to_add_one(portfolio):
    assert "finagent portfolio import FILE" in get_portfolio.tool.invoke({})
    assert portfolio("show").status == 1


def test_plain_questions_are_answered_directly_and_others_are_not():
    planner = Planner(builtin_specs().values())
    plain = ("How is my portfolio doing?", "what do I own", "Show my holdings", "What is my portfolio worth today?")
    for question in (*plain, "how are my stocks doing"):
        assert planner.plan(question) == [("get_portfolio", {})], question
    others = ("Should I rebalance my portfolio?", "How did my portfolio do last year?", "Do I own Apple?")
    for question in (*others, "What is a portfolio?", "my portfolio in euros", "Why is my portfolio down?"):
        assert planner.plan(question) == [], question


def test_the_tool_says_what_the_agent_says_of_an_empty_portfolio():
    with using(Market(Settings())):
        reply = get_portfolio.tool.invoke({"type": "tool_call", "id": "1", "name": get_portfolio.name, "args": {}})
    assert reply.artifact["error"] == NO_PORTFOLIO


def test_one_lot_in_pence_among_others_is_noticed(portfolio):
    portfolio.load(HEADER + "2024-01-15,buy,BP,1000,2.5,,GBP\n")
    assert "hundredfold" not in get_portfolio.tool.invoke({})
    portfolio.load(HEADER + "2024-01-16,buy,BP,10,250,,GBP\n")
    assert "BP:LON cost 250.00 GBP a share, against 2.43 today" in get_portfolio.tool.invoke({})


def test_pence_written_as_pounds_are_noticed_without_a_price(portfolio):
    assert "TSCO is high for pounds" in portfolio.load(HEADER + "2024-01-15,buy,TSCO,100,280,,GBP\n").err
    assert said(portfolio.show(), "TSCO:LON cost 280.00 GBP a share, which is high for London")


def test_show_names_each_company_priced_or_not(portfolio):
    portfolio.load(NVIDIA + "2024-01-15,buy,SAN.MC,10,4,,EUR\n")
    text = portfolio("show").out
    assert "NVDA:NASDAQ NVIDIA" in text
    assert "SAN:BME Banco Santander" in text
