"""What the market's prices say against the reading of a holding: the wrong instrument, currency or unit."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

from finagent.market import symbols
from finagent.market.currencies import MINOR_UNITS, major
from finagent.market.records import History, Quote
from finagent.portfolio.entries import CASH, TRADES, Entry, Key
from finagent.portfolio.instruments import DEAR_IN_POUNDS
from finagent.portfolio.ledger import Holding
from finagent.portfolio.prices import Prices, unit_price
from finagent.portfolio.splits import close_on

FAR_FROM_COST = 30
"""Few holdings rise or fall this many times, and every mix-up of pence and pounds does."""
FAR_FROM_CLOSE = 2
"""No trade is made at twice or half its day's close."""
_YOUNGER_DAYS = 30
_RENAME = "If it is another instrument, give its symbol with `finagent portfolio rename`."


def doubts(held: Sequence[Holding], flows: Sequence[Entry], prices: Prices) -> Iterator[str]:
    """At most one for each holding."""
    trades: defaultdict[Key, list[Entry]] = defaultdict(list)
    for entry in flows:
        if entry.action in TRADES and entry.amount:
            trades[entry.account, entry.symbol].append(entry)
    for holding in held:
        if quote := prices.quotes.get(holding.symbol):
            doubt = _of_priced(holding, quote, trades[holding.account, holding.symbol], prices)
        else:
            doubt = _of_unpriced(holding)
        if doubt:
            yield doubt


def _of_priced(holding: Holding, quote: Quote, trades: Sequence[Entry], prices: Prices) -> str:
    price, currency = unit_price(quote, quote.price)
    label, history = quote.listing.label, prices.histories.get(holding.symbol)
    # Lot by lot, as an average would hide one wrong row among right ones.
    far = [each for each in _unit_costs(holding) if _is_far(each, holding.currency, price, currency, prices)]
    if far and quote.currency in MINOR_UNITS and holding.currency == currency:
        return _in_wrong_unit(holding, far[0], f"against {price:,.2f} today", quote.currency)
    if history and trades:
        first = min(trade.day for trade in trades)
        if (history.points[0].day - first).days > _YOUNGER_DAYS:
            return (
                f"{holding.symbol} was traded on {first}, but the prices of {label} start on {history.points[0].day}. "
                f"The listing may be younger than the purchase, and the ticker may have changed hands. {_RENAME}"
            )
        compared = [(trade, found) for trade in trades if (found := _against_close(trade, history, prices))]
        for trade, (gap, close) in compared:
            if gap > math.log(FAR_FROM_CLOSE):
                return (
                    f"{holding.symbol} was traded at {_paid(trade):,.2f} {trade.currency} on {trade.day}, when {label} "
                    f"closed at {close:,.2f} {major(history.currency)}, so its value and gain may be wrong. {_RENAME} "
                    "If the currency is wrong, import with --currency and --replace."
                )
        if compared:
            # The prices of its own days bear the holding out, however far it has moved since.
            return ""
    if far:
        return (
            f"{holding.symbol} cost {far[0]:,.2f} {holding.currency} a share, and {label} is at {price:,.2f} "
            f"{currency}, so its value and gain may be wrong. {_RENAME} "
            "If the currency is wrong, import with --currency and --replace."
        )
    if holding.currency != currency and ":" not in holding.symbol and "-" not in holding.symbol:
        return f"{holding.symbol} was taken to be {label}. If it is not, use `finagent portfolio rename`."
    return ""


def _of_unpriced(holding: Holding) -> str:
    if holding.symbol == CASH or ":" not in holding.symbol:
        return ""
    dearest = max(_unit_costs(holding), default=Decimal(0))
    if (holding.currency, symbols.from_google(holding.symbol).currency) == ("GBP", "GBX") and dearest >= DEAR_IN_POUNDS:
        return _in_wrong_unit(holding, dearest, "which is high for London", "GBX")
    return ""


def _is_far(cost: Decimal, paid_in: str, price: Decimal, quoted_in: str, prices: Prices) -> bool:
    ratio = _ratio(cost, paid_in, price, quoted_in, prices)
    return ratio is not None and abs(math.log(ratio)) >= math.log(FAR_FROM_COST)


def _against_close(trade: Entry, history: History, prices: Prices) -> tuple[float, float] | None:
    """The logarithm of how many times the trade's price is off, and the close of its day."""
    if not (close := close_on(history, trade.day)):
        return None
    if not (ratio := _ratio(_paid(trade), trade.currency, Decimal(str(close)), major(history.currency), prices)):
        return None
    # The source restates old prices for splits, and some people restate their trades.
    split = math.prod(each.value for each in history.splits or () if each.day > trade.day)
    return min(abs(math.log(ratio)), abs(math.log(ratio / split))), close * split


def _ratio(amount: Decimal, currency: str, other: Decimal, other_currency: str, prices: Prices) -> float | None:
    if currency == other_currency:
        return float(amount / other) if amount > 0 else None
    mine, theirs = prices.convert(amount, currency), prices.convert(other, other_currency)
    return float(mine / theirs) if mine and theirs and mine > 0 else None


def _paid(trade: Entry) -> Decimal:
    """For one share, before fees."""
    return abs((trade.amount or 0) + (trade.fees or Decimal(0))) / (trade.quantity or 1)


def _unit_costs(holding: Holding) -> list[Decimal]:
    return [lot.cost / lot.quantity for lot in holding.lots if lot.cost and lot.quantity]


def _in_wrong_unit(holding: Holding, each: Decimal, measure: str, minor: str) -> str:
    return (
        f"{holding.symbol} cost {each:,.2f} {holding.currency} a share, {measure}, so its cost and gain may be a "
        f"hundredfold off. Were {minor} (hundredths) and {holding.currency} mixed up? "
        "If so, correct the currency and import with --replace."
    )
