"""The tools over histories and statements, on the sample market and through the real yfinance."""

import json
from datetime import date, timedelta

import pytest

from finagent import ALL_TOOLS
from tests.support.yahoo import INSTRUMENTS, chart, default, endpoint, fake_yahoo, replaying

TOOLS = {tool.name: tool for tool in ALL_TOOLS}
JUNE = {"start": "2024-06-03", "end": "2024-06-28"}


def call(name, **arguments):
    message = TOOLS[name].invoke({"type": "tool_call", "id": "1", "name": name, "args": arguments})
    return message.content, message.artifact["data"]


def june(day):
    return date(2024, 6, day)


@pytest.fixture
def sample(monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["sample"]')


@pytest.fixture
def yahoo(monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["yahoo"]')
    with fake_yahoo() as transport:
        yield transport


@pytest.fixture
def history(yahoo):
    """Give one symbol these closes and events."""

    def serve(symbol, closes, **events):
        reply = chart(symbol, INSTRUMENTS[symbol], closes, events)
        yahoo.handler = lambda r: reply if endpoint(r) == "chart" and r.path.endswith(symbol) else default(r)

    return serve


def test_pence_buy_shares_in_pounds(history):
    history("VOD.L", {june(3): 200, june(4): 250, june(5): 243.08}, dividends={june(4): {"amount": 5}})
    text, data = call("backtest_investment", ticker="VOD.L", amount=2000, **JUNE)
    assert (data["currency"], data["shares"]) == ("GBP", pytest.approx(1020))
    assert "2,000.00 GBP would be 2,479.42 GBP" in text
    assert "Dividends received: 50.00 GBP" in text
    assert "200.00 pence to 243.08 pence" in text


@pytest.mark.parametrize(("new", "old"), [(10, 1), (1, 8), (3, 2)])
def test_a_split_is_applied_once(history, new, old):
    split = {"numerator": new, "denominator": old, "splitRatio": f"{new}:{old}"}
    history("AAPL", {june(3): 63.16, june(10): 80, june(11): 102.83}, splits={june(10): split})
    text, _ = call("backtest_investment", ticker="AAPL", amount=631.6, **JUNE)
    assert "would be 1,028.30 USD on 2024-06-11, +62.81%" in text
    assert f"Splits: {new} for {old} on 2024-06-10" in text
    assert "No annual return: the period is under a year" in text


def test_total_return_says_that_it_includes_dividends(history):
    history("AAPL", {june(3): 100, june(4): 100, june(5): 110}, dividends={june(4): {"amount": 2}})
    text, data = call("analyze_performance", tickers=["AAPL"], **JUNE)
    assert "total return +12.20%, 2024-06-03 to 2024-06-05\nBasis: dividends reinvested" in text
    assert "Return from price alone: +10.00%" in text
    assert "No volatility: 15 daily closes are needed, and the history has 3" in text
    assert [data["instruments"][0][key] for key in ("volatility_pct", "sharpe", "beta")] == [None] * 3


def test_weekly_prices_give_a_return_and_no_statistics(history):
    history("AAPL", {date(2023, 1, 2) + timedelta(weeks=n): 100 + n for n in range(101)})
    text, _ = call("analyze_performance", tickers=["AAPL"], start="2023")
    assert "total return +100.00%" in text
    assert "No volatility, Sharpe ratio, drawdown: the prices are weekly, not daily" in text
    assert "need daily closes" in call("get_technical_indicators", ticker="AAPL")[0]


def test_a_new_listing_has_no_indicators(history):
    history("AAPL", {june(3): 100, june(4): 101})
    text, data = call("get_technical_indicators", ticker="AAPL")
    assert text.splitlines()[1:-1] == ["Note: No indicators: 20 daily closes are needed, and the history has 2."]
    assert data["sma"] == {}


def test_each_listing_is_measured_against_its_home_index(sample):
    text, data = call("analyze_performance", tickers=["AAPL", "VOD.L", "TCS.NS", "^TNX"])
    assert "Beta to: S&P 500 (AAPL); FTSE 100 (VOD); Nifty 50 (TCS)" in text
    assert "own currency: USD (AAPL); GBP (VOD); INR (TCS)" in text
    assert "interest rate, not a price" in data["missing"]["^TNX"]


@pytest.mark.parametrize("window", ["1D", "1M", "YTD", "5Y"])
def test_the_price_return_is_that_of_the_price_history(sample, window):
    [found] = call("analyze_performance", tickers=["MSFT"], window=window)[1]["instruments"]
    assert f"{abs(found['price_return_pct']):.2f}%" in call("get_stock_price_history", ticker="MSFT", window=window)[0]


def test_a_lump_sum_earns_the_total_return(sample):
    period = {"start": "2019-03-01", "end": "2024-03-01"}
    [found] = call("analyze_performance", tickers=["KO"], **period)[1]["instruments"]
    text, tested = call("backtest_investment", ticker="KO", **period)
    assert tested["final_value"] == pytest.approx(10_000 + 100 * found["total_return_pct"])
    assert tested["annual_return_pct"] == pytest.approx(found["annual_return_pct"])
    assert "10,000.00 USD (assumed)" in text


def test_an_index_and_a_late_history_say_so(sample):
    text, _ = call("analyze_performance", tickers=["DAX"], start="1950")
    assert "index return" in text
    assert "starts on 2000-01-03, later than the 1950-01-01 asked for" in text


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("backtest_investment", {"ticker": "AAPL", "start": "2999"}, "in the future"),
        ("backtest_investment", {"ticker": "AAPL", "start": "2020", "amount": -1}, "cannot be negative"),
        ("get_technical_indicators", {"ticker": "AAPL", "period": 10**6}, "from 2 to 400"),
        ("get_financial_ratios", {"ticker": "SPY"}, "not a company"),
    ],
)
def test_refusals(sample, name, arguments, cause):
    assert cause in call(name, **arguments)[0]


def test_ratios_from_three_statements(yahoo):
    text, _ = call("get_financial_ratios", ticker="AAPL")
    for row in ("Gross margin | 45.00%", "FCF margin | 35.00%", "ROE | 62.50%", "Debt/equity | 0.75"):
        assert row in text


@pytest.mark.parametrize(("symbol", "file"), [("NVDA", "chart_NVDA_1y_split"), ("MSFT", "chart_MSFT_1y_dividends")])
def test_recorded_returns_agree_with_yahoos_adjusted_closes(recordings, yahoo, symbol, file):
    yahoo.handler = replaying(recordings / "yahoo")
    [recorded] = json.loads((recordings / "yahoo" / f"{file}.json").read_text())["chart"]["result"]
    adjusted = recorded["indicators"]["adjclose"][0]["adjclose"]
    _, data = call("backtest_investment", ticker=symbol, start="2021-02-01", end="2022-01-28", amount=100)
    # The NVDA recording asked for no dividends, which the adjusted closes count.
    assert data["final_value"] == pytest.approx(100 * adjusted[-1] / adjusted[0], rel=1e-3)


def test_a_rule_is_tested_beside_holding(history):
    closes = dict(zip(map(june, [3, 4, 5, 6, 7, 10, 11, 12]), [100, 100, 110, 120, 150, 130, 132, 140], strict=True))
    history("AAPL", closes)
    text, data = call("backtest_strategy", ticker="AAPL", buy="Price above MA 2", **JUNE | {"start": "2024-05-01"})
    assert "the rule +10.00%, buy and hold +27.27%, 2024-06-05 to 2024-06-12" in text
    assert "Rule: buy when close > sma(2); sell when that is no longer so" in text
    assert "1 closed, 1 of them at a profit; one open since 2024-06-12" in text
    assert "The test starts on 2024-06-05, not 2024-05-01" in text
    assert [(row["buy_price"], row["sell_price"]) for row in data["rows"]] == [(120, 132), (140, 140)]


def test_a_rules_indicators_are_warmed_up_before_the_period(sample):
    year = {"start": "2024", "end": "2024"}
    text, data = call("backtest_strategy", ticker="AAPL", buy="ema(400) < 0", **year)
    assert data["strategy"]["start"] <= "2024-01-02"
    assert data["strategy"]["total_return_pct"] == 0
    assert "Trades: none" in text
    assert "The test starts" not in text
