"""The published tools, finding their market from the environment, against recorded SerpApi replies."""

import pytest

import finagent
from finagent.fetching.parallel import in_parallel
from tests.support.serpapi import KEY, replaying, suggestions


@pytest.fixture
def server(serve, recordings, monkeypatch):
    server = serve(replaying(recordings))
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    monkeypatch.setenv("FINAGENT_MARKET__SERPAPI_URL", server.url)
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["serpapi"]')
    return server


def call(name, **arguments):
    [tool] = [tool for tool in finagent.ALL_TOOLS if tool.name == name]
    message = tool.invoke({"type": "tool_call", "id": "1", "name": name, "args": arguments})
    assert message.artifact["ok"], message.content
    assert KEY not in repr(message)
    return message


@pytest.mark.parametrize(
    ("ticker", "price", "currency", "change_pct", "words"),
    [
        ("GOOGL", 319.95, "USD", -1.08, ["319.95", "down 1.08%", "GOOGL:NASDAQ"]),
        ("RELIANCE", 2932.15, "INR", -0.71, ["2,932.15", "down 0.71%", "RELIANCE:NSE"]),
        ("LICI", 945.65, "INR", 0.21, ["945.65", "up 0.21%"]),
    ],
)
def test_quotes(server, ticker, price, currency, change_pct, words):
    message = call("get_stock_quote", ticker=ticker)
    data = message.artifact["data"]
    assert (data["price"], data["currency"], round(data["change_pct"], 2)) == (price, currency, change_pct)
    assert [word for word in words if word not in message.content] == []


def test_four_tools_on_one_company_make_one_request(server):
    names = ["get_company_financials", "get_stock_quote", "get_company_key_stats", "get_stock_news"]
    assert len(finagent.ALL_TOOLS) > len(names)  # imported before the threads start
    financials, *_ = in_parallel(lambda name: call(name, ticker="Google"), names)
    assert "102346000000" in str(financials.artifact["data"])
    assert "Sep 2025" in financials.content
    assert "319.95" in call("get_stock_price", ticker="GOOGL").content
    assert len(server.requests) == 1


def test_walmarts_recorded_history_is_found_from_its_present_exchange(server, serve, recordings, monkeypatch):
    replay = replaying(recordings)
    moved = serve(lambda request: suggestions("WMT:NYSE") if request.query["q"] == "WMT:NASDAQ" else replay(request))
    monkeypatch.setenv("FINAGENT_MARKET__SERPAPI_URL", moved.url)
    said = call("get_stock_price_history", ticker="Walmart", window="MAX").content
    assert "161.42" in said
    assert "lists WMT on NYSE, not NASDAQ" in said


def test_the_indian_market_is_not_all_of_asia(server):
    answer = finagent.ask("How is the Indian market?")
    [made] = answer.calls
    assert [row["listing"]["symbol"] for row in made.data["quotes"]] == ["SENSEX:INDEXBOM", "NIFTY_50:INDEXNSE"]
    assert "25,017.75" in answer.answer
    assert len(server.requests) == 1
