"""Seeded random portfolios on the sample market."""

import random
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest
from pytest import approx  # noqa: PT013

from finagent.market import spans
from finagent.market.service import Market
from finagent.portfolio import store
from finagent.portfolio.entries import Entry
from finagent.settings import Settings
from finagent.tools.context import Sources
from finagent.tools.personal.analysis import analyze_portfolio
from finagent.tools.personal.rebalancing import plan_rebalance

SYMBOLS = {"AAPL:NASDAQ": "USD", "KO:NYSE": "USD", "BND:NASDAQ": "USD", "SAP:ETR": "EUR"}
FIRST = spans.today() - timedelta(400)
seeds = pytest.mark.parametrize("seed", range(4))


@pytest.fixture
def market():
    return Market(Settings(market={"providers": ["sample"]}, portfolio={"currency": "USD"}))


@pytest.fixture
def closes(market):
    span = spans.Span(start=FIRST, end=spans.today())
    return {symbol: {x.day: x.price for x in market.history(symbol, span).points} for symbol in SYMBOLS}


def data(tool, market, entries, **arguments):
    with store.changing(market.settings, "test") as change:
        change.remove(list(change.entries))
        change.add([replace(entry) for entry in entries])
    result = tool.run(arguments, Sources(market.settings, market))[1]
    assert result["ok"], result["error"]
    return result["data"]


def trade(day, symbol, quantity, price):
    quantity = Decimal(str(quantity))
    action, amount = "buy" if quantity > 0 else "sell", -quantity * Decimal(str(price))
    return Entry(day, action, "main", symbol, quantity=abs(quantity), amount=amount, currency=SYMBOLS[symbol])


def history(draw, closes, last=date.max):
    """Trades near the close and dividends, with the shares that they leave."""
    entries, held = [], dict.fromkeys(SYMBOLS, 0)
    for day in sorted(draw.sample([day for day in closes["KO:NYSE"] if day < last], 30)):
        symbol = draw.choice(list(SYMBOLS))
        quantity = (
            -draw.randint(1, held[symbol] - 1) if held[symbol] > 1 and draw.random() < 0.3 else draw.randint(1, 50)
        )
        held[symbol] += quantity
        entries.append(trade(day, symbol, quantity, closes[symbol][day] * draw.uniform(0.98, 1.02)))
        if draw.random() < 0.3:
            entries.append(Entry(day, "dividend", "main", symbol, amount=Decimal(3), currency=SYMBOLS[symbol]))
    return entries, held


@seeds
def test_a_deposit_does_not_move_the_time_weighted_return(market, closes, seed):
    draw = random.Random(seed)
    day = draw.choice(list(closes["KO:NYSE"])[100:-20])
    entries, held = history(draw, closes, day)
    deposit, times = [Entry(day, "deposit", "main", amount=Decimal(10**6), currency="USD")], draw.randint(1, 20)
    invested = [trade(day, symbol, count * times, closes[symbol][day]) for symbol, count in held.items() if count]
    before, idle, after = (
        data(analyze_portfolio, market, entries + more)["with_income"] for more in ([], deposit, deposit + invested)
    )
    assert [idle["time_weighted_pct"], after["time_weighted_pct"]] == approx([before["time_weighted_pct"]] * 2)
    assert after["money_weighted_pct"] != approx(before["money_weighted_pct"])


@seeds
def test_contributions_sum_to_the_whole(market, closes, seed):
    draw = random.Random(seed)
    start = FIRST + timedelta(draw.randint(0, 300))
    result = data(analyze_portfolio, market, history(draw, closes)[0], start=start)
    whole = result["with_income"]
    assert sum(row["contribution_pct"] for row in result["rows"]) == approx(whole["time_weighted_pct"])
    assert sum(row["gain"] for row in result["rows"]) == approx(whole["gain"])


@seeds
def test_a_plan_s_trades_reach_its_targets(market, closes, seed):
    draw = random.Random(seed)
    entries, _ = history(draw, closes)
    cuts = sorted(draw.sample(range(1, 100), 3))
    targets = dict(zip(SYMBOLS, (b - a for a, b in zip([0, *cuts], [*cuts, 100], strict=True)), strict=True))
    if seed % 2:
        needed = data(plan_rebalance, market, entries, targets=targets, cash=0.01)["cash_to_reach_targets"]
        plan = data(plan_rebalance, market, entries, targets=targets, cash=needed)
        assert {row["action"] for row in plan["rows"]} == {"buy"}
    else:
        plan = data(plan_rebalance, market, entries, targets=targets, cash=draw.uniform(-500, 5000), sell=True)
    signs = {"buy": 1, "sell": -1}
    assert sum(signs[row["action"]] * row["amount"] for row in plan["rows"]) == approx(plan["cash"])
    done = [trade(spans.today(), row["symbol"], signs[row["action"]] * row["quantity"], 1) for row in plan["rows"]]
    rows = data(analyze_portfolio, market, entries + done, view="exposure")["rows"]
    assert {row["name"]: row["weight_pct"] for row in rows if row["by"] == "holding"} == approx(targets)
