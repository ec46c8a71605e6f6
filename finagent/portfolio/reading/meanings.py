"""The words that mean one thing with shares and another without, settled by the row's figures and its neighbours."""

from collections import defaultdict
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cached_property

from finagent.portfolio.entries import TRADES, ZERO
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.numbers import VAGUE_SIGNS, Ambiguous, Unreadable
from finagent.portfolio.reading.options import contract, is_option
from finagent.portfolio.reading.questions import UnknownAction
from finagent.portfolio.reading.records import Record, Records

_CHARGES = ("fee", "tax")
_REINVESTED_WITHIN_DAYS = 10
# Hardly a dividend is this much a share, and hardly a fund costs less.
_LARGE_DIVIDEND = 5


class Meanings:
    def __init__(self, records: Records) -> None:
        self.records, self.layout = records, records.table.layout

    def settled(self, record: Record, action: str, quantity: Decimal, amount: Decimal, has_shares: bool) -> str:
        is_named = self.records.is_named_by_user(record)
        guessed = self.layout.own and has_shares and not is_named
        if (
            guessed
            and action in ("dividend", "interest", "fee", "tax")
            and self._is_in_shares(record, quantity, amount)
        ):
            return "transfer_out" if action in _CHARGES else "reinvest"
        if has_shares and action == "dividend" and not is_named and self._has_no_money(record, quantity, amount):
            reason = f"{record['action'][:60]!r} has shares but no money, as a dividend paid in shares has"
            raise UnknownAction(reason, record["action"][:60], ("split", "spinoff", "dividend"))
        if guessed and action == "expiry" and _is_share(record):
            reason = f"{record['action'][:60]!r} is said of options, and here stands beside a share's ticker"
            raise UnknownAction(reason, record["action"][:60], ("buy", "sell", "expired"))
        if guessed and action == "move" and not self._has_signed_quantities:
            reason = f"{record['action'][:60]!r} does not say whether the shares came or went"
            raise UnknownAction(reason, record["action"][:60], ("transfer_in", "transfer_out", "ignore"))
        if quantity and action in ("reinvest", "reward", "restate"):
            return action
        if action in ("reinvest", "reward", "restate"):
            return {"reinvest": "dividend" if amount > 0 else "internal", "reward": "interest"}.get(action, "internal")
        if action in ("move", "transfer_in", "transfer_out") and not (quantity and _instrument(record)):
            return "withdrawal" if amount < 0 or action == "transfer_out" else "deposit"
        if action == "exchange" and not quantity:
            return "other"
        if action == "exchange" and quantity < 0 < amount:
            return "sell"
        if has_shares and (action in ("deposit", "withdrawal") or (action == "fee" and quantity < 0)):
            return "transfer_in" if action == "deposit" and quantity > 0 else "transfer_out"
        if has_shares and action == "other":
            reason = "it has a quantity, but its action does not say whether shares came or went"
            raise UnknownAction(reason, record["action"][:60])
        return "transfer" if action == "move" else action

    def has_own_dividend_row(self, record: Record, day: date) -> bool:
        """Whether the cash that a row reinvests is booked on another row."""
        paid = self._cash_dividends.get(_instrument(record), ())
        return any(abs((day - other).days) <= _REINVESTED_WITHIN_DAYS for other in paid)

    def paid_in(self, record: Record) -> str:
        """The currency that the figures of the instrument's other rows name, if any does."""
        return self._currencies.get(_instrument(record), "")

    def _has_no_money(self, record: Record, quantity: Decimal, amount: Decimal) -> bool:
        """Where the table has a column for it."""
        return "amount" in self.records.table.columns and not self._unit_price(record, quantity, amount)

    def _is_in_shares(self, record: Record, quantity: Decimal, amount: Decimal) -> bool:
        """Beside a payment, a quantity is the shares that earned it or those that it bought. The price of one tells."""
        each = self._unit_price(record, quantity, amount)
        if not each:
            return False
        if "reinv" in key(record["details"]):
            return True
        prices = self._trade_prices.get(_instrument(record))
        is_whole, action = quantity == quantity.to_integral_value(), self.records.action(record) or "dividend"
        if prices and min(prices) / 2 < each < max(prices) * 2:
            if not is_whole or amount < 0 or "share_balance" in self.records.table.columns:
                return True
        elif prices or is_whole or (each < _LARGE_DIVIDEND and each != 1):
            return False
        reason = f"{record['action'][:60]!r} has a quantity, which may be shares that it moved or shares already held"
        raise UnknownAction(
            reason, record["action"][:60], ("transfer_out" if action in _CHARGES else "reinvest", action)
        )

    def _unit_price(self, record: Record, quantity: Decimal, amount: Decimal) -> Decimal:
        price = self.records.clue(record, "price") or self.records.clue(record, "unit_cost")
        return abs(price.value if price and price.value else amount / quantity)

    def _figures(self, record: Record) -> tuple[Decimal, Decimal]:
        quantity, amount = self.records.clue(record, "quantity"), self.records.clue(record, "amount")
        return quantity.value if quantity else ZERO, amount.value if amount else ZERO

    @cached_property
    def _trade_prices(self) -> dict[object, tuple[Decimal, Decimal]]:
        """The lowest and the highest of each instrument."""
        prices: defaultdict[object, list[Decimal]] = defaultdict(list)
        for record in self.records.all:
            quantity, amount = self._figures(record)
            if (
                quantity
                and self.records.action(record) in TRADES
                and (each := self._unit_price(record, quantity, amount))
            ):
                prices[_instrument(record)].append(each)
        return {what: (min(each), max(each)) for what, each in prices.items()}

    @cached_property
    def _cash_dividends(self) -> dict[object, list[date]]:
        days: defaultdict[object, list[date]] = defaultdict(list)
        for record in self.records.all:
            quantity, amount = self._figures(record)
            action = self.records.action(record)
            if action not in ("dividend", "interest", "reinvest"):
                continue
            # A row that cannot be read is reported when its turn comes.
            with suppress(Unreadable, Ambiguous, UnknownAction):
                if self.settled(record, action, quantity, amount, bool(quantity)) in ("dividend", "interest"):
                    days[_instrument(record)].append(self.records.day(record))
        return days

    @cached_property
    def _currencies(self) -> dict[str, str]:
        amounts = ((record, self.records.clue(record, "amount")) for record in self.records.all)
        return {_instrument(record): x.currency for record, x in amounts if x and x.currency not in ("", *VAGUE_SIGNS)}

    @cached_property
    def _has_signed_quantities(self) -> bool:
        return any(self._figures(record)[0] < 0 for record in self.records.all)


def _is_share(record: Record) -> bool:
    return len(record["symbol"]) <= 7 and not is_option(record["name"]) and not contract(record)


def _instrument(record: Record) -> str:
    return (record["symbol"] or record["isin"] or record["name"]).upper()
