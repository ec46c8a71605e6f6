"""Reads the rows of a table of trades, payments and corporate actions."""

import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from finagent.market.currencies import MINOR_UNITS, major
from finagent.portfolio.entries import PAYMENTS, TRADES, ZERO, Entry
from finagent.portfolio.reading import dates, numbers
from finagent.portfolio.reading.clues import Clues, in_whole_units
from finagent.portfolio.reading.layouts import action_of, key
from finagent.portfolio.reading.numbers import Unreadable
from finagent.portfolio.reading.records import Figure, Record

# Bonds are priced per hundred of their face value, and options per share of a hundred.
_SCALES = (Decimal(1), Decimal("0.01"), Decimal(100))
_OUTFLOWS = ("buy", "fee", "tax", "withdrawal")
_VOID = re.compile(r"cancel|reject|fail|pending|expired|storn|void")


class Transactions(Clues):
    def entries(self, record: Record, place: str) -> list[Entry]:
        if _VOID.match(key(record["status"])):
            self.reading.note("Orders that were not carried out were left out: {}.", place)
            return []
        action, figure = self._action(record), self.records.figure
        if action not in ("split", "split_out", "internal"):
            quantity = found.value if (found := figure(record, "quantity")) else ZERO
            price = figure(record, "unit_cost") or figure(record, "price")
            amount = figure(record, "amount") or figure(record, "gross")
            has_shares = bool(quantity and (record["symbol"] or record["isin"])) and not self.is_cash(record)
            action = _settled(action, quantity, amount.value if amount else ZERO, has_shares)
        if action == "internal":
            self.reading.note("Moves of cash within the account change no holding, and were left out: {}.", place)
            return []
        time = dates.time_in(record["time"]) or dates.time_in(record["date"])
        # A spreadsheet turns a long id into 1.1E+15, which no longer tells trades apart.
        reference = "" if "E+" in record["reference"].upper() else numbers.as_typed(record["reference"]).lstrip("0")
        entry = Entry(self.records.day(record), action, time=time, reference=reference, place=place)
        if action in ("split", "split_out"):
            return [self._split(record, entry)]
        if action in PAYMENTS or action == "conversion":
            return [self._payment(record, entry, quantity, price, amount)]
        if not quantity and action != "expiry":
            raise Unreadable("it has no quantity")
        entry.quantity = quantity
        quoted_in = self.identify(record, entry, price or amount)
        unit = self.currency(record, price or amount, quoted_in, is_price=price is not None)
        entry.currency = major(unit)
        if price:
            entry.price, entry.price_currency = in_whole_units(abs(price.value), unit)
            if amount and (amount.currency or record["currency"] or self.account_currency):
                entry.currency = major(self.currency(record, amount, quoted_in, is_price=bool(unit in MINOR_UNITS)))
        # Beside a price in pence, a total is in pounds unless their product says otherwise.
        total = amount and in_whole_units(abs(amount.value), amount.currency if price else unit)[0]
        if action in TRADES:
            return self._trade(record, entry, total, in_hundredths=unit in MINOR_UNITS)
        return [self._transfer(entry, total) if action.startswith("transfer") else entry]

    def _action(self, record: Record) -> str:
        text = record["action"] or self.table.action
        if not text and "action" not in self.table.columns:
            quantity = self.records.figure(record, "quantity")
            if self.own:
                self.reading.note(
                    "No column says buy or sell, so rows were read as buys, or as sells where the quantity is "
                    'negative. If one does, use --map "action=ITS NAME".'
                )
            return "sell" if quantity and quantity.value < 0 else "buy"
        if action := self.hints.actions.get(key(text)) or action_of(text, self.layout):
            return action
        if not text:
            raise Unreadable("it has no action")
        raise Unreadable(f'the action {text[:60]!r} is not known. Name it, as in --map "buy={text[:60]}"')

    def _trade(self, record: Record, entry: Entry, total: Decimal | None, *, in_hundredths: bool) -> list[Entry]:
        paying, quantity = entry.action in ("buy", "cover"), entry.quantity or ZERO
        if paying and quantity < 0:
            raise Unreadable("it buys a negative quantity")
        entry.quantity, is_net = abs(quantity), bool(record["amount"])
        if not total and entry.price is not None:
            entry.currency, is_net = entry.price_currency, False
        apart, fees = [], ZERO
        for fee in self.records.fees(record):
            paid, currency = in_whole_units(
                abs(fee.value), self.currency(record, fee, entry.currency) if fee.currency else entry.currency
            )
            if currency == entry.currency:
                fees += paid
            elif paid and not is_net:
                apart.append(replace(entry, action="fee", quantity=None, price=None, amount=-paid, currency=currency))
                self.reading.note("Fees in another currency than their trade's are not in its cost: {}.", entry.place)
        added = fees if paying else -fees
        if total and entry.price and entry.price_currency == entry.currency:
            cash = self._checked(entry, total if is_net else total + added, added, in_hundredths)
        elif entry.price is not None and not total:
            cash = entry.quantity * entry.price * (100 if _is_option(record) else 1) + added
        elif total is not None:
            cash = total if is_net else total + added
        else:
            raise Unreadable("it has no price and no amount")
        entry.fees, entry.amount = fees or None, -cash if paying else cash
        return [entry, *apart]

    def _checked(self, entry: Entry, stated: Decimal, fees: Decimal, in_hundredths: bool) -> Decimal:
        """What a trade came to. A broker's amount is what was paid. A sheet's may be before fees, or something else."""
        gross = (entry.quantity or ZERO) * (entry.price or ZERO)
        scale = min(_SCALES, key=lambda each: min(abs(stated - gross * each), abs(stated - gross * each - fees)))
        expected = gross * scale
        # Prices are rounded, and not every sheet shows its fees.
        agrees = abs(stated - expected) <= abs(fees) + expected / 50 + min(expected / 4, Decimal(15)) + Decimal("0.01")
        if not agrees and self.account_currency:
            # The amount was converted, and the file does not say from what.
            entry.price_currency = ""
        elif not agrees:
            outcome = "ignored" if self.own else "taken as it stands"
            self.reading.note(f"The amount is not quantity times price, and was {outcome}: {{}}.", entry.place)
        if not self.own:
            return stated
        if not agrees or (in_hundredths and scale == 100):
            return gross + fees
        return stated + fees if abs(stated - expected) < abs(stated - expected - fees) else stated

    def _transfer(self, entry: Entry, total: Decimal | None) -> Entry:
        quantity = entry.quantity or ZERO
        entry.action, entry.quantity = "transfer", -abs(quantity) if entry.action == "transfer_out" else quantity
        if entry.quantity > 0 and not self.layout.market_priced_transfers:
            if total:
                entry.amount = total
            elif entry.price:
                entry.amount, entry.currency = entry.price * quantity, entry.price_currency
        return entry

    def _payment(
        self, record: Record, entry: Entry, quantity: Decimal, price: Figure | None, amount: Figure | None
    ) -> Entry:
        quoted_in, entry.name = "", record["name"][:120]
        named = record["symbol"] or record["isin"] or (entry.name and entry.action == "dividend" and self.own)
        if named and not self.is_cash(record):
            quoted_in = self.identify(record, entry, price or amount)
        per_share = amount is None and price is not None and bool(quantity)
        if amount is None and price is not None:
            amount = price._replace(value=price.value * (quantity or 1))
        if amount is None and entry.action in ("fee", "tax"):
            amount = next(iter(self.records.fees(record)), None)
        if amount is None:
            raise Unreadable("it has no amount")
        currency = self.currency(record, amount, quoted_in, is_price=per_share)
        entry.amount, entry.currency = in_whole_units(amount.value, currency)
        if self.own and entry.action in _OUTFLOWS and (entry.action == "withdrawal" or not self._is_signed):
            entry.amount = -abs(entry.amount)
        return entry

    def _split(self, record: Record, entry: Entry) -> Entry:
        price = self.records.clue(record, "price") if self.own else self.records.figure(record, "price")
        quoted_in = self.identify(record, entry, price)
        entry.currency = major(self.layout.currency or quoted_in or self.hints.usual_currency)
        reverse = "reverse" in key(record["action"])
        if self.own:
            texts = (record[name] for name in ("ratio", "quantity", "price", "action", "details"))
            entry.ratio = next(filter(None, map(numbers.ratio_in, texts)), None)
            if not entry.ratio and (number := numbers.parse(record["ratio"])):
                entry.ratio = Fraction(abs(numbers.settle(number, self.records.decimal, record["ratio"]))) or None
            if entry.ratio:
                entry.ratio = 1 / entry.ratio if reverse and entry.ratio > 1 else entry.ratio
                return entry
        if not (quantity := self.records.figure(record, "quantity")) or not quantity.value:
            raise Unreadable("it has no quantity or ratio. Give one, such as 10 for 1")
        entry.action, entry.quantity = "split", -abs(quantity.value) if entry.action == "split_out" else quantity.value
        if self.own and entry.quantity > 0 and "split" in key(record["action"]):
            # Both are set while the figure may be either. The shares held will tell.
            entry.ratio = Fraction(entry.quantity) ** (-1 if reverse else 1)
        return entry

    @cached_property
    def _is_signed(self) -> bool:
        """Whether the table writes money paid as negative, so that a positive fee is a refund."""
        return any(
            action_of(record["action"], self.layout) in _OUTFLOWS
            and (amount := self.records.clue(record, "amount")) is not None
            and amount.value < 0
            for record in self.records.all
        )


def _is_option(record: Record) -> bool:
    return bool(re.search(r"\d{6}[CP]\d{8}$", record["symbol"]))


def _settled(action: str, quantity: Decimal, amount: Decimal, has_shares: bool) -> str:
    """The words that mean one thing with shares and another without."""
    if action == "reinvest":
        return "buy" if quantity else "dividend" if amount > 0 else "internal"
    if action in ("move", "transfer_in", "transfer_out") and not quantity:
        return "withdrawal" if amount < 0 or action == "transfer_out" else "deposit"
    if action == "exchange" and not quantity:
        return "other"
    if action == "exchange" and quantity < 0 < amount:
        return "sell"
    if has_shares and (action in ("deposit", "withdrawal") or (action == "fee" and quantity < 0)):
        return "transfer_in" if action == "deposit" else "transfer_out"
    if has_shares and action == "other":
        raise Unreadable("it has a quantity, but its action does not say whether shares came or went")
    return "transfer" if action == "move" else action
