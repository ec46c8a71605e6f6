"""Trading rules against signals from TA-Lib and an account that is kept in shares and cash."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
import talib

from finagent.errors import InputError
from finagent.finance.signals import read_rule
from finagent.finance.trading import follow
from tests.finance.test_histories import WEEKDAYS, prices, walk

FIRST = 200


def crossed(is_so):
    return is_so & ~np.roll(is_so, 1)


def signals(closes):
    """The entries and exits of each pair of rules."""
    fast, slow, rsi = talib.SMA(closes, 20), talib.SMA(closes, 50), talib.RSI(closes, 14)
    macd, signal, _ = talib.MACD(closes)
    upper, _, lower = talib.BBANDS(closes, 20)
    before, ema = pd.Series(closes).shift(), talib.EMA(closes, 30)
    return {
        ("sma(20) > sma(50)", None): (fast > slow, fast <= slow),
        ("SMA20 crosses above SMA50", None): (crossed(fast > slow), fast <= slow),
        ("rsi(14) < 40", "RSI above 60"): (rsi < 40, rsi > 60),
        ("macd>macd_signal and price >= ema(30)", None): ((macd > signal) & (closes >= ema), None),
        ("close < bollinger_lower", "close > bollinger_upper(20) or change_pct(1) < -3"): (
            closes < lower,
            (closes > upper) | (talib.ROC(closes, 1) < -3),
        ),
        ("close > highest(20)", "close crosses below lowest(10)"): (
            closes > before.rolling(20).max().to_numpy(),
            crossed(closes < before.rolling(10).min().to_numpy()),
        ),
    }


def account(closes, paid, enters, exits, cost):
    exits = ~enters if exits is None else exits
    cash, shares, values, purchases = 1.0, 0.0, [], []
    for day in range(FIRST, len(closes)):
        shares += shares * paid[day] / closes[day]
        if shares and exits[day - 1]:
            cash, shares = shares * closes[day] * (1 - cost), 0.0
        elif cash and enters[day - 1] and not exits[day - 1]:
            cash, shares = 0.0, cash * (1 - cost) / closes[day]
            purchases.append(WEEKDAYS[day])
        values.append(cash + shares * closes[day])
    return values, purchases


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(("buy", "sell"), list(signals(walk(0))))
def test_rules_with_dividends_and_costs(seed, buy, sell):
    closes, paid = walk(seed), np.zeros(600)
    paid[30::63] = 0.8
    values, purchases = account(closes, paid, *signals(closes)[buy, sell], cost=0.002)
    history = prices(closes, dividends=zip(WEEKDAYS, paid, strict=False))
    found = follow(history, WEEKDAYS[FIRST], read_rule(buy), sell and read_rule(sell), 0.2)
    assert found.values.closes == pytest.approx([1, *values[1:]])
    assert [trade.bought for trade in found.trades] == purchases != []
    assert np.prod([1 + trade.return_pct / 100 for trade in found.trades]) == pytest.approx(values[-1])
    assert found.held.closes[-1] == pytest.approx(np.prod(((closes + paid)[1:] / closes[:-1])[FIRST:]))


@pytest.mark.parametrize(("buy", "sell"), list(signals(walk(0))))
def test_later_prices_change_nothing_before_them(buy, sell):
    rules = read_rule(buy), sell and read_rule(sell)
    whole, part = (follow(prices(walk(4)[:size]), date.min, *rules).values.closes for size in (600, 333))
    assert whole[: len(part)] == part


def test_the_move_that_gives_a_signal_is_not_earned():
    found = follow(prices([10, 10, 20, 25, 30, 12, 6, 3]), date.min, read_rule("close > 15"))
    (trade,) = found.trades
    assert (trade.buy_price, trade.sell_price, trade.return_pct) == (25, 6, pytest.approx(-76))
    assert found.invested_pct == 50


def test_a_flat_price_gives_no_signal():
    assert follow(prices([0.1] * 80), date.min, read_rule("sma(3) > sma(7) or sma(3) < sma(7)")).trades == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("golden cross", "compares nothing"),
        ("", "compares nothing"),
        ("volume > 5", "cannot use 'volume'"),
        ("close > 1.05 * sma(20)", "cannot use"),
        ("30 < rsi < 70", "cannot use"),
        ("macd(5,35) > 0", "cannot use"),
        ("macd(5) > 0", "takes no look-back"),
        ("close > sma", "needs a look-back"),
        ("close > sma(0)", "from 2 to 400"),
        ("rsi > sma(20)", "cannot be compared"),
        ("1 < 2", "cannot be compared"),
        ("rsi < 30 and macd > 0 or close > 5", "joined all by"),
    ],
)
def test_a_rule_that_cannot_be_followed_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_rule(text)


@pytest.mark.parametrize(
    ("history", "cost", "message"),
    [
        (prices(walk(1, 51)), 0, "need 50 closes before the test"),
        (prices(walk(1, 100), WEEKDAYS[::5]), 0, "weekly, not daily"),
        (prices(walk(1)), -1, "cost must be"),
    ],
)
def test_a_test_that_would_mislead_is_refused(history, cost, message):
    with pytest.raises(InputError, match=message):
        follow(history, date.min, read_rule("close > sma(50)"), cost_pct=cost)


def test_a_period_of_one_close_is_refused():
    with pytest.raises(InputError, match="Start earlier"):
        follow(prices(walk(1)), WEEKDAYS[599], read_rule("close > sma(50)"))
