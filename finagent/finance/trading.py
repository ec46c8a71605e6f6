"""What following a rule of entry and exit would have made: wholly in one instrument, or wholly in cash."""

from dataclasses import dataclass, replace
from datetime import date

from finagent.errors import InputError
from finagent.finance.prices import Prices, why_not_daily
from finagent.finance.signals import Rule

MAX_COST_PCT = 10


@dataclass(frozen=True)
class Trade:
    bought: date
    buy_price: float
    sold: date | None
    """None while it is still held."""
    sell_price: float
    """For a trade that is still held, the last close."""
    return_pct: float
    """With dividends, after costs."""


@dataclass(frozen=True)
class Trading:
    values: Prices
    """What 1 is worth at each close."""
    held: Prices
    """The same for buying at the first close and holding, with no cost."""
    trades: tuple[Trade, ...]
    invested_pct: float
    """The share of the days that were spent in the instrument."""


def closes_needed(buy: Rule, sell: Rule | None) -> int:
    return max(buy.closes_needed, sell.closes_needed if sell else 0)


def follow(prices: Prices, start: date, buy: Rule, sell: Rule | None = None, cost_pct: float = 0) -> Trading:
    """From the first close on or after `start` that has enough closes before it to judge the rules.

    A signal is known only once its day has closed, so it is traded at the next close. Without `sell`, the position is
    sold when `buy` lapses. Where both rules hold, selling wins.
    """
    if not 0 <= cost_pct <= MAX_COST_PCT:
        raise InputError(f"The cost must be from 0% to {MAX_COST_PCT}% of a trade, not {cost_pct:g}%.")
    days, closes, growth = prices.days, prices.closes, prices.growth()
    if reason := why_not_daily(days, prices.days_a_year):
        raise InputError(f"A rule needs daily closes, but {reason}. Try a shorter or a later period.")
    needed = closes_needed(buy, sell)
    before = sum(day < start for day in days)
    if len(days) - before < 2:
        raise InputError(f"A test needs two closes from {start} on, and the last is that of {days[-1]}. Start earlier.")
    first = max(needed, before)
    if len(days) - first < 2:
        raise InputError(
            f"The rules need {needed} closes before the test and two in it, and the history has {len(days)} from "
            f"{days[0]} to {days[-1]}. Try shorter look-backs or a longer period."
        )
    enters, exits = buy.holds(closes), sell.holds(closes) if sell else buy.lapsed(closes)
    kept = 1 - cost_pct / 100

    def trade(bought: int, at: int, *, is_sold: bool) -> Trade:
        gain = growth[at] / growth[bought] * kept * (kept if is_sold else 1) - 1
        return Trade(days[bought], closes[bought], days[at] if is_sold else None, closes[at], gain * 100)

    value, values, trades, days_invested = 1.0, [], [], 0
    bought: int | None = None
    for today in range(first, len(days)):
        if bought is not None:
            value *= growth[today] / growth[today - 1]
            days_invested += 1
            if exits[today - 1]:
                trades.append(trade(bought, today, is_sold=True))
                value, bought = value * kept, None
        elif enters[today - 1] and not exits[today - 1]:
            value, bought = value * kept, today
        values.append(value)
    if bought is not None:
        trades.append(trade(bought, len(days) - 1, is_sold=False))
    # Returns are measured from the first value, so the cost of a purchase on that day must fall after it.
    values[0] = 1
    followed = Prices(days[first:], tuple(values), (0,) * len(values), prices.days_a_year)
    held = replace(followed, closes=tuple(each / growth[first] for each in growth[first:]))
    return Trading(followed, held, tuple(trades), 100 * days_invested / (len(values) - 1))
