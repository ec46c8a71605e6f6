"""A named period runs from the last close before it, in every tool and from every provider."""

import math
import random
from datetime import date, timedelta
from itertools import pairwise

import pytest
from dateutil.relativedelta import relativedelta

from finagent.market import spans
from finagent.market.spans import Span
from tests.support.yahoo import LAST_DAY, instrument, replaying, weekdays, with_closes

QQQ = instrument("Invesco QQQ Trust", 110.0, 110.0, kind="ETF")
STEPS = {
    day: 100.0 if day.year == 2024 else 105.0 if day.month < 7 else 110.0
    for day in weekdays(date(2024, 12, 2), date(2025, 12, 31))
    if day != date(2025, 1, 1)
}


@pytest.mark.parametrize(
    ("question", "change", "close"),
    [
        ("What was QQQ's return in 2025?", "10.00%", "2024-12-31"),
        ("How did QQQ do in 2025?", "10.00%", "100.00 USD on 2024-12-31"),
        ("How did QQQ do in July 2025?", "4.76%", "105.00 USD on 2025-06-30"),
        ("QQQ in Q3 2025", "4.76%", "2025-06-30"),
    ],
)
def test_a_question_names_the_period(yahoo_server, ask, question, change, close):
    yahoo_server.handler = with_closes("QQQ", QQQ, STEPS)
    answer = ask(question)
    assert change in answer
    assert close in answer


@pytest.mark.parametrize(
    ("start", "end", "base"),
    [
        ("2025-01-01", "2025-12-31", 100),
        ("2025", "2025", 100),
        ("2025-01-02", "2025-12-31", 100),  # by its first session
        ("2024-12-31", "2025-12-31", 100),  # by the close before
        ("2025-07-01", "2025-09-30", 105),
        ("2025-07-01", "2025-08-29", 105),  # to its last session
        ("2025-06-30", "2025-07-04", 105),
        ("2025-07-01", "2025-07-17", 110),  # no named period: from the first day's own close
        ("2025-01-02", "2025-10-15", 105),
    ],
)
def test_a_model_passes_the_first_and_last_day(yahoo_server, call, start, end, base):
    yahoo_server.handler = with_closes("QQQ", QQQ, STEPS)
    dates, change = {"start": start, "end": end}, pytest.approx((110 / base - 1) * 100)
    assert call("get_stock_price_history", ticker="QQQ", **dates).data["change_pct"] == change
    assert call("analyze_performance", tickers=["QQQ"], **dates).data["instruments"][0]["total_return_pct"] == change
    assert call("backtest_investment", ticker="QQQ", amount=1000, **dates).data["total_return_pct"] == change


def test_a_start_on_a_weekend_has_fridays_close_but_a_purchase_waits_for_monday(yahoo_server, call):
    closes = {date(2025, 6, 6): 100.0, date(2025, 6, 9): 104.0, LAST_DAY: 110.0}
    yahoo_server.handler = with_closes("QQQ", QQQ, closes)
    assert call("get_stock_price_history", ticker="QQQ", start="2025-06-07").data["start_price"] == 100
    assert call("backtest_investment", ticker="QQQ", start="2025-06-07").data["start"] == "2025-06-09"


def test_a_week_that_rose_is_not_a_fall_from_mondays_close(yahoo_server, ask, call, monkeypatch):
    monkeypatch.setattr(spans, "today", lambda: LAST_DAY)
    closes = dict(zip(weekdays(date(2025, 6, 6), LAST_DAY), [300.0, 330.0, 320.0, 318.0, 316.0, 315.0], strict=True))
    yahoo_server.handler = with_closes("TSLA", instrument("Tesla, Inc.", 315.0, 316.0), closes)
    for said in (
        ask("tesla this week"),
        call("get_stock_price_history", ticker="TSLA", window="5D").text,
    ):
        assert "up 5.00%" in said
        assert "300.00 USD on 2025-06-06" in said


def test_a_calendar_year_is_one_year_however_its_weekends_fall(yahoo_server, ask, call):
    closes = dict.fromkeys(weekdays(date(2024, 1, 2), date(2024, 12, 30)), 200.0)
    closes = {date(2023, 12, 29): 192.53, **closes, date(2024, 12, 31): 250.42}
    yahoo_server.handler = with_closes("AAPL", instrument("Apple Inc.", 200.0, 196.0), closes)
    assert "up 30.07% to 250.42 USD on 2024-12-31" in ask("how did Apple do in 2024?")
    [apple] = call("analyze_performance", tickers=["AAPL"], start="2024", end="2024").data["instruments"]
    assert apple["annual_return_pct"] == pytest.approx(apple["total_return_pct"])


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        (date(2025, 3, 20), date(2025, 12, 31), "starts on 2025-03-20, later than the 2025-01-01 asked for"),
        (date(2025, 1, 2), date(2025, 12, 31), "no close of QQQ before 2025-01-02"),
        (date(2024, 12, 31), date(2025, 8, 1), "ends on 2025-08-01, earlier than the 2025-12-31 asked for"),
    ],
)
def test_a_period_that_the_prices_do_not_cover_says_so(yahoo_server, call, first, last, words):
    yahoo_server.handler = with_closes("QQQ", QQQ, {day: close for day, close in STEPS.items() if first <= day <= last})
    assert words in call("get_stock_price_history", ticker="QQQ", start="2025", end="2025").text
    assert words in call("analyze_performance", tickers=["QQQ"], start="2025", end="2025").text


@pytest.mark.parametrize("seed", range(4))
def test_the_months_of_a_year_compound_to_the_year(yahoo_server, call, seed):
    chance = random.Random(seed)
    year = chance.randrange(2016, 2025)
    days = [day for day in weekdays(date(year - 1, 12, 1), date(year + 1, 1, 20)) if chance.random() > 0.1]
    closes = {day: round(100 * math.exp(chance.gauss(0, 0.05)), 2) for day in days}
    # On a month's first session, a dividend is the likeliest to be lost or counted twice.
    firsts = [day for before, day in pairwise(days) if day.month != before.month]
    paid = {day: {"amount": 0.8} for day in chance.sample(days, 4) + firsts[::2]}
    yahoo_server.handler = with_closes("QQQ", QQQ, closes, {"dividends": paid})

    def growth(first, last):
        price = call("get_stock_price_history", ticker="QQQ", start=first, end=last).data["change_pct"]
        [total] = call("analyze_performance", tickers=["QQQ"], start=first, end=last).data["instruments"]
        return 1 + price / 100, 1 + total["total_return_pct"] / 100

    months = [growth(date(year, month, 1), date(year, month, 1) + relativedelta(day=31)) for month in range(1, 13)]
    price, total = growth(date(year, 1, 1), date(year, 12, 31))
    assert [math.prod(each) for each in zip(*months, strict=True)] == pytest.approx([price, total])
    assert total > price


@pytest.mark.parametrize("provider", ["serpapi", "yahoo", "sample"])
def test_every_provider_gives_the_close_before_five_days_and_none_before_a_rolling_month(sources, provider):
    market = sources.market(provider)
    month, five = market.history("AAPL", Span("1M")), market.history("AAPL", Span("5D"))
    assert (len(five.points), month.previous_close) == (5, None)
    assert (five.previous_day, five.previous_close) == (month.points[-6].day, month.points[-6].price)


def test_serpapi_measures_a_month_from_the_close_before_it(sources):
    market = sources.market("serpapi")
    last = spans.today().replace(day=1) - timedelta(days=1)
    month = market.history("AAPL", Span(start=last.replace(day=1), end=last))
    before = [point for point in market.history("AAPL", Span("6M")).points if point.day < last.replace(day=1)][-1]
    assert (month.previous_day, month.previous_close) == (before.day, before.price)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("How did Apple do in September 2020?", ["down 10.25%", "129.04 USD on 2020-08-31"]),
        ("How did Apple do in Q3 2025?", ["up 24.11%", "205.17 USD on 2025-06-30"]),
        ("How did Microsoft do in February 2021?", ["up 0.18%", "231.96 USD, the close before 2021-02-01"]),
    ],
)
def test_on_recorded_replies(yahoo_server, ask, recordings, question, words):
    yahoo_server.handler = replaying(recordings / "yahoo")
    answer = ask(question)
    assert [word for word in words if word not in answer] == []
