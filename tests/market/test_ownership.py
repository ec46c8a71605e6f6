"""Holders, insiders' trades and estimates from Yahoo."""

import json

import pytest

from tests.support.yahoo import default, endpoint, replaying


def summary(**modules):
    reply = {"quoteSummary": {"result": [modules], "error": None}}
    return lambda request: reply if endpoint(request) == "summary" else default(request)


def trade(said, shares, value=None):
    return {"transactionText": said, "shares": shares, "value": value, "filerName": "LEE", "startDate": 1740960000}


def test_without_a_contact_insider_trades_come_from_the_market(yahoo_server, call):
    rows = [trade("Sale at price 10 per share.", 100, 1000), trade("", 900), trade("Stock Gift at price 0", 5, 0)]
    yahoo_server.handler = summary(insiderTransactions={"transactions": rows})
    text, data = call("get_insider_trades", ticker="AAPL", start="2025-03-03", end="2025-03-31")
    assert (data["sold"], data["bought"]["shares"]) == ({"shares": 100, "value": 1000, "insiders": 1}, 0)
    assert "FINAGENT_FILINGS__CONTACT" in text
    assert "goes back only to 2025-03-03" in call("get_insider_trades", ticker="AAPL", start="2020").text


def test_a_period_that_no_analyst_covers_has_no_estimate(yahoo_server, call):
    def period(name, eps, analysts):
        estimate = {"avg": eps, "numberOfAnalysts": analysts, "earningsCurrency": "USD"}
        return {"period": name, "endDate": "2027-09-30", "earningsEstimate": estimate, "epsTrend": {"30daysAgo": -1}}

    yahoo_server.handler = summary(earningsTrend={"trend": [period("0q", 0, 0), period("+1y", -0.5, 3)]})
    text, data = call("get_analyst_ratings", ticker="AAPL")
    assert list(data["estimates"]) == ["next year"]
    assert "next year, to 2027-09-30 | unknown | -0.50 USD | -1.00 USD | unknown | 3 |" in text


@pytest.fixture
def recorded(yahoo_server, recordings):
    def replay(name):
        reply = json.loads((recordings / "yahoo-more" / f"quoteSummary_AAPL_{name}.json").read_text())
        yahoo_server.handler = summary(**reply["quoteSummary"]["result"][0])

    return replay


def test_recorded_holders_and_trades(recorded, call):
    recorded("holders")
    text, data = call("get_holders", ticker="AAPL")
    assert (data["institutions_pct"], data["holders"][0]["shares"]) == (63.572, 1_415_932_804)
    assert "Vanguard Group Inc | 2025-06-30 | 1.42B | 9.54% | +1.08%" in text
    kinds = [each["kind"] for each in call("get_insider_trades", ticker="AAPL", start="2020").data["trades"]]
    assert {kind: kinds.count(kind) for kind in kinds} == {"sale": 34, "gift": 5, "other": 39}


def test_recorded_estimates(recorded, call):
    recorded("earningsTrend")
    text, data = call("get_analyst_ratings", ticker="AAPL")
    assert data["estimates"]["current quarter"]["eps"] == 1.76993
    assert "current quarter, to 2025-09-30 | 102.25B USD | 1.77 USD | 1.76 USD | 1.66 USD | 32 | 8 | 1" in text


def test_recorded_companies_abroad(yahoo_server, recordings, call):
    yahoo_server.handler = replaying(recordings / "yahoo")
    assert call("get_analyst_ratings", ticker="BABA").data["estimates"]["current quarter"]["eps_currency"] == "CNY"
    assert "current quarter" not in call("get_analyst_ratings", ticker="OCDO.L").data["estimates"]
    assert "no insider trades" in call("get_insider_trades", ticker="BABA").text
    bought = call("get_insider_trades", ticker="OCDO.L", start="2025-02-17", end="2025-02-17").data["bought"]
    assert (bought["shares"] > 0, bought["value"]) == (True, None)
