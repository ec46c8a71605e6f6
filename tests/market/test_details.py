"""Bars, the bid and ask, short interest, splits, the dividend record and news on a topic."""

from datetime import date, timedelta

import pytest

from finagent.market import spans
from finagent.market.service import Market
from finagent.render.tables import rows_of
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.support.yahoo import (
    INSTRUMENTS,
    LAST_DAY,
    chart,
    default,
    endpoint,
    replaying,
    serving,
    stamp,
    weekdays,
    with_closes,
)

APPLE = INSTRUMENTS["AAPL"]


def bars(times, **meta):
    """The nth bar opens at 100 + n, and trades 1,000 shares more than the one before."""
    levels = [100.0 + n for n in range(len(times))]
    reply = chart("AAPL", APPLE, {at: level + 0.5 for at, level in zip(times, levels, strict=True)}, **meta)
    reply["chart"]["result"][0]["indicators"]["quote"][0] |= {
        "open": levels,
        "high": [level + 2 for level in levels],
        "low": [level - 1 for level in levels],
        "volume": [1000 * (n + 1) for n in range(len(times))],
    }
    return lambda request: reply


def figures(row):
    return [row[key] for key in ("open", "high", "low", "close", "volume")]


def test_a_day_has_its_open_high_low_volume_and_change(yahoo_server, call):
    yahoo_server.handler = bars([date(2025, 6, 12), LAST_DAY])
    text, data = call("get_stock_price_history", ticker="AAPL", start=LAST_DAY, end=LAST_DAY)
    assert figures(data | {"close": data["end_price"]}) == [101, 103, 100, 101.5, 2000]
    assert "up 1.00% from 100.50 USD on 2025-06-12" in text
    assert "open" not in call("get_stock_price_history", ticker="AAPL").data["points"][0]


def test_weeks_are_made_of_their_days(yahoo_server, call):
    yahoo_server.handler = bars(weekdays(date(2025, 6, 2), LAST_DAY))
    text, data = call("get_price_bars", ticker="AAPL", interval="weekly", start="2025-06-02", end="2025-06-13")
    assert [figures(row) for row in rows_of(data)] == [[100, 106, 99, 104.5, 15000], [105, 111, 104, 109.5, 40000]]
    assert "Highest: 111.00 USD on 2025-06-13" in text


def test_intraday_bars_are_in_the_exchanges_time_and_within_yahoos_limits(yahoo_server, call):
    yahoo_server.handler = bars([stamp(LAST_DAY, "UTC", 13, minute) for minute in (30, 35)], dataGranularity="5m")
    found = call("get_price_bars", ticker="AAPL", interval="5min").data["bars"]
    assert [(row["time"], row["open"]) for row in found] == [("09:30", 100), ("09:35", 101)]
    assert "of the last 27 days" in call("get_price_bars", ticker="AAPL", interval="1min", window="1Y").text
    assert [(request.query["range"], request.query["interval"]) for request in yahoo_server.requests] == [("1d", "5m")]


def test_sample_bars_agree_with_the_quote_and_with_each_other(demo, call):
    quote = call("get_stock_quote", ticker="AAPL").data
    [day] = call("get_price_bars", ticker="AAPL", window="1D").data["bars"]
    assert figures(day) == [quote[key] for key in ("open", "day_high", "day_low", "price", "volume")]
    for interval in ("1h", "5min"):
        parts = call("get_price_bars", ticker="AAPL", interval=interval, window="1D").data["bars"]
        assert (parts[0]["open"], max(row["high"] for row in parts), parts[-1]["close"]) == (
            day["open"],
            day["high"],
            day["close"],
        )


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"bid": 199.98, "ask": 200.02, "marketState": "REGULAR"}, "Bid and ask: 199.98 USD and 200.02 USD, 0.04 USD"),
        ({"bid": 195.0, "ask": 207.0}, "Bid and ask (the market is closed)"),
        ({"bid": 0, "ask": 200.02}, "no usable bid and ask"),
        ({"bid": 201.0, "ask": 199.0}, "no usable bid and ask"),
    ],
)
def test_the_bid_and_ask(yahoo_server, call, row, words):
    yahoo_server.handler = serving({"AAPL": APPLE | row})
    assert words in call("get_stock_quote", ticker="AAPL", detail="bid_ask").text


@pytest.mark.parametrize(
    ("name", "more"), [("get_stock_quote", {"detail": "open"}), ("get_company_key_stats", {"short_interest": True})]
)
def test_a_detail_that_serpapi_lacks_is_asked_of_yahoo_and_its_absence_is_named(sources, name, more):
    market: Market = sources.market()
    text, artifact = builtin_specs()[name].run({"ticker": "AAPL", **more}, Sources(market.settings, market))
    assert (artifact["source"], sources.serpapi.requests) == ("yahoo", [])
    assert "no opening price" in text or "gives no Short interest" in text


def test_the_whole_dividend_record_and_its_splits(yahoo_server, call):
    days = [date(year, month, 9) for year in range(2012, 2026) for month in (2, 8) if (year, month) < (2025, 8)]
    events = {
        "dividends": {day: {"amount": (day.year - 2010) / 10} for day in days[1:]},
        "splits": {days[4]: {"numerator": 7, "denominator": 1}, days[9]: {"numerator": 1, "denominator": 2}},
    }
    history = with_closes("AAPL", APPLE, dict.fromkeys([*days, LAST_DAY], 200.0), events)
    coming = spans.today() + timedelta(days=20)

    def handler(request):
        reply = history(request)
        if endpoint(request) == "summary":
            reply["quoteSummary"]["result"][0]["summaryDetail"]["exDividendDate"] = stamp(coming, "UTC", 0)
        return reply

    yahoo_server.handler = handler
    text, data = call("get_dividends", ticker="AAPL")
    assert (len(data["dividends"]), data["next_ex_date"], data["trailing_dividend"]) == (26, str(coming), 2.9)
    assert "7 for 1 on 2014-02-09, 1 for 2 on 2016-08-09" in text
    assert "2023 2.60 USD, 2024 2.80 USD\n" in text
    assert "0.80 USD a share in 2 payments" in call("get_dividends", ticker="AAPL", start="2014", end="2014").text
    assert "the last 1 for 2 on 2016-08-09" in call("get_splits", ticker="AAPL").text


def test_news_on_a_topic_leaves_out_the_padding(yahoo_server, call):
    titles = ["Fed holds rates steady", "FedEx cuts its forecast", "Five shares to watch"]
    found = {"quotes": [], "news": [{"title": title, "link": "https://news.example/a"} for title in titles]}
    yahoo_server.handler = lambda request: found if endpoint(request) == "search" else default(request)
    assert [row["title"] for row in call("get_topic_news", topic="the Fed rate cut").data["articles"]] == titles[:1]
    assert len(call("get_topic_news").data["articles"]) == 3
    assert "no recent headline on lithium" in call("get_topic_news", topic="lithium").text


def test_on_recorded_replies(yahoo_server, call, recordings):
    yahoo_server.handler = replaying(recordings / "yahoo")
    stats = call("get_company_key_stats", ticker="AAPL")
    assert "124.92M shares on 2025-01-31, 0.83% of the float, 2.12 days to cover, 157.01M a month before" in stats.text
    assert stats.data["ex_dividend_date"] == "2025-02-10"
    assert call("get_dividends", ticker="AAPL").data["next_ex_date"] is None
    assert "308.50 pence and 308.80 pence" in call("get_stock_quote", ticker="OCDO.L").text
    assert "4 for 1 on 2021-07-20" in call("get_splits", ticker="NVDA").text
    [day] = call("get_price_bars", ticker="AAPL", start="2020-08-31", end="2020-08-31").data["bars"]
    assert figures(day) == [127.58, 131, 126, 129.04, 225702700]
