"""Performance against empyrical, indicators against TA-Lib, and backtests against numpy-financial."""

from dataclasses import astuple
from datetime import date, timedelta

import empyrical
import numpy as np
import numpy_financial as npf
import pytest
import talib

from finagent.errors import InputError
from finagent.finance.backtest import backtest
from finagent.finance.indicators import indicators
from finagent.finance.performance import measure, relate
from finagent.finance.prices import Prices

START = date(2021, 1, 4)
EVERY_DAY = [START + timedelta(days) for days in range(1500)]
WEEKDAYS = [day for day in EVERY_DAY if day.weekday() < 5]


def walk(seed, size=600):
    return 100 * np.cumprod(1 + np.random.default_rng(seed).normal(0.0005, 0.02, size))


def prices(closes, days=WEEKDAYS, **more):
    return Prices.of(zip(days, map(float, closes), strict=False), **more)


@pytest.mark.parametrize(("seed", "days", "a_year"), [(1, WEEKDAYS, 252), (2, WEEKDAYS, 252), (3, EVERY_DAY, 365)])
def test_performance_with_dividends(seed, days, a_year):
    closes, paid = walk(seed), np.zeros(600)
    paid[30::63] = 0.8
    returns = (closes[1:] + paid[1:]) / closes[:-1] - 1
    found = measure(prices(closes, days, dividends=zip(days, paid, strict=False), every_day=a_year == 365), 3)
    closes_a_year = len(returns) / ((days[599] - START).days / 365.25)
    assert found.total_return_pct / 100 == pytest.approx(empyrical.cum_returns_final(returns))
    assert found.price_return_pct / 100 == pytest.approx(closes[-1] / closes[0] - 1)
    assert found.annual_return_pct / 100 == pytest.approx(empyrical.cagr(returns, annualization=closes_a_year))
    assert found.volatility_pct / 100 == pytest.approx(empyrical.annual_volatility(returns, annualization=a_year))
    assert found.sharpe == pytest.approx(empyrical.sharpe_ratio(returns, 0.03 / a_year, annualization=a_year))
    assert found.drawdown.depth_pct / 100 == pytest.approx(empyrical.max_drawdown(returns))


def test_beta_and_correlation_are_over_shared_days():
    index = walk(4)
    own = index**1.3 * walk(5)
    shared = [n for n in range(600) if n % 17]
    found = relate(prices(own), prices(index[shared], [WEEKDAYS[n] for n in shared]))
    ours, theirs = empyrical.simple_returns(own[shared]), empyrical.simple_returns(index[shared])
    assert found.beta == pytest.approx(empyrical.beta(ours, theirs))
    assert found.correlation == pytest.approx(np.corrcoef(ours, theirs)[0, 1])


def test_drawdown_dates():
    fall = measure(prices([100, 90, 120, 110, 60, 119, 121, 100])).drawdown
    assert astuple(fall) == (-50, WEEKDAYS[2], WEEKDAYS[4], WEEKDAYS[6])


def test_a_dividend_on_the_first_day_is_missed():
    assert measure(prices([100, 100], dividends=[(START, 5)])).total_return_pct == 0


def test_a_leap_year_is_one_year():
    assert measure(prices([100, 140], [date(2023, 6, 1), date(2024, 6, 1)])).annual_return_pct == pytest.approx(40)


@pytest.mark.parametrize(
    ("days", "reason"),
    [
        (WEEKDAYS[:10], "and the history has 10"),
        (WEEKDAYS[::5], "weekly, not daily"),
        (WEEKDAYS[::2], "many trading days have no price"),
        (WEEKDAYS[:100] + WEEKDAYS[130:], "no prices between 2021-05-21 and 2021-07-05"),
    ],
)
def test_short_or_sparse_histories_give_no_statistic(days, reason):
    found = measure(prices(walk(6), days))
    assert (found.volatility_pct, found.sharpe) == (None, None)
    assert reason in found.withheld["volatility"]
    assert relate(prices(walk(6), days), prices(walk(7))).beta is None


def test_a_flat_price():
    flat = prices([1] * 100)
    assert measure(flat).withheld["Sharpe ratio"] == relate(flat, prices(walk(1))).withheld
    assert indicators(flat).rsi == {14: 50}


@pytest.mark.parametrize(
    ("closes", "cause"),
    [([], "no prices"), ([5], "two closes"), ([0, 5], "was 0"), ([20, -37], "was -37"), ([1, "nan"], "not a number")],
)
def test_impossible_prices(closes, cause):
    with pytest.raises(InputError, match=cause):
        measure(prices(closes))


@pytest.mark.parametrize(("seed", "size", "period"), [(8, 600, 100), (9, 252, 9), (10, 200, 2)])
def test_indicators(seed, size, period):
    closes = walk(seed, size)
    found = indicators(prices(closes), period)
    assert found.sma == pytest.approx({days: talib.SMA(closes, days)[-1] for days in (period, 20, 50, 200)})
    assert found.ema == pytest.approx({days: talib.EMA(closes, days)[-1] for days in (period, 20, 50)})
    assert found.rsi == pytest.approx({days: talib.RSI(closes, days)[-1] for days in (period, 14)})
    assert astuple(found.macd) == pytest.approx([line[-1] for line in talib.MACD(closes)])
    for days in (period, 20):
        bands = [band[-1] for band in reversed(talib.BBANDS(closes, days))]
        assert astuple(found.bollinger[days]) == pytest.approx(bands)


def test_indicators_do_not_reach_across_a_gap():
    found = indicators(prices(walk(11, 330), WEEKDAYS[:300] + WEEKDAYS[400:]))
    assert (list(found.sma), found.ema, found.macd) == ([20], {}, None)
    assert "no prices between" in found.withheld["SMA 200"]
    with pytest.raises(InputError, match="weekly"):
        indicators(prices(walk(11), WEEKDAYS[::5]))


def test_monthly_purchases_at_a_steady_rate_earn_that_rate():
    days = EVERY_DAY[:1096]
    found = backtest(prices([1.1 ** (n / 365) for n in range(1096)], days), START, 1000, 100)
    assert (found.monthly_purchases, found.invested) == (37, 4700)
    assert found.annual_return_pct == pytest.approx(10)
    # Calendar months differ a little in length.
    assert found.final_value == pytest.approx(npf.fv(1.1 ** (1 / 12) - 1, 36, -100, -1100), rel=1e-3)


def test_a_purchase_due_on_the_31st_falls_on_the_next_close():
    days = [day for day in WEEKDAYS if date(2021, 1, 31) <= day <= date(2021, 3, 31)]
    found = backtest(prices([day.day for day in days], days), date(2021, 1, 31), monthly_amount=31)
    # 31 January and 28 February were Sundays.
    assert found.shares == pytest.approx(31 / 1 + 31 / 1 + 31 / 31)


def test_backtest_reinvests_dividends():
    found = backtest(prices([100, 50, 60], dividends=[(WEEKDAYS[1], 5)]), START, 1000)
    assert (found.shares, found.dividends_reinvested, found.final_value) == (11, 50, 660)
    assert found.annual_return_pct is None
