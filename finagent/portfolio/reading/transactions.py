"""Reads the rows of a table of trades, payments and corporate actions."""

import re
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from finagent.market.currencies import MINOR_UNITS, major
from finagent.portfolio.entries import PAYMENTS, TRADES, ZERO, Entry
from finagent.portfolio.instruments import is_in_directory, is_quotable
from finagent.portfolio.reading import dates, numbers
from finagent.portfolio.reading.clues import Clues, in_whole_units
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.meanings import Meanings
from finagent.portfolio.reading.numbers import NoHolding, Unreadable
from finagent.portfolio.reading.options import SHARES_IN_A_CONTRACT, is_option
from finagent.portfolio.reading.questions import UnknownAction
from finagent.portfolio.reading.reconciling import SCALES, agrees
from finagent.portfolio.reading.records import Figure, Record

_OUTFLOWS = ("buy", "fee", "tax", "withdrawal")


class Transactions(Clues):
    def entries(self, record: Record, place: str) -> list[Entry]:
        if self.records.is_void(record):
            self.reading.note("Orders that were not carried out were left out: {}.", place)
            return []
        action, figure = self._action(record), self.records.figure
        if action == "ignore":
            self.reading.note("Rows that record nothing were left out: {}.", place)
            return []
        if action not in ("split", "split_out", "internal"):
            quantity = found.value if (found := figure(record, "quantity")) else ZERO
            price = figure(record, "unit_cost") or figure(record, "price")
            amount = figure(record, "amount") or figure(record, "gross")
            has_shares = bool(quantity) and self._names_a_holding(record, quantity, amount)
            action = self._meanings.settled(record, action, quantity, amount.value if amount else ZERO, has_shares)
            if self.own and action in TRADES and price and price.value == 1 and self.is_cash(record):
                action = "internal"
        if action == "internal":
            self.reading.note("Moves within the account change no holding, and were left out: {}.", place)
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
        price = self._with_currency(record, price, amount, quantity)
        quoted_in = self.identify(record, entry, price or amount)
        if action == "reward" and not (price or amount):
            self.reading.note("Rewards with no value in the file were given a cost of nothing: {}.", entry.symbol)
            currency = self._meanings.paid_in(record) or self.currency(record, None, quoted_in)
            return [replace(entry, action="buy", amount=ZERO, currency=major(currency))]
        unit = self.currency(record, price or amount, quoted_in, is_price=price is not None)
        entry.currency = major(unit)
        if price:
            entry.price, entry.price_currency = in_whole_units(abs(price.value), unit)
            if amount and (amount.currency or record["currency"] or self.account_currency):
                entry.currency = major(self.currency(record, amount, quoted_in, is_price=bool(unit in MINOR_UNITS)))
        # Beside a price in pence, a total is in pounds unless their product says otherwise.
        total = amount and in_whole_units(abs(amount.value), amount.currency if price else unit)[0]
        if action in ("reinvest", "reward"):
            return self._income_in_shares(record, entry, total, amount, unit)
        if action == "cancel":
            return [self._cancellation(record, entry, total)]
        if action == "restate":
            # As an exchange for themselves, shares on record keep their cost, and those not on record arrive.
            return [replace(entry, action="exchange", quantity=each) for each in (-quantity, quantity)]
        if action == "sell" and is_option(entry.symbol) and not record["code"] and not _says_closing(record):
            # A file that does not say which sales close also writes options with them.
            entry.action = "short"
        if action in TRADES:
            return self._trade(record, entry, total, unit, quoted_in)
        return [self._transfer(entry, total) if action.startswith("transfer") else entry]

    def _names_a_holding(self, record: Record, quantity: Decimal, amount: Figure | None) -> bool:
        if self.is_cash(record):
            return False
        if self.table.columns.keys() & {"symbol", "isin"}:
            return bool(record["symbol"] or record["isin"])
        # A plan's funds have only names. Money may be written as so many units at a price of one.
        is_money = amount is not None and abs(amount.value) == abs(quantity)
        return bool(record["name"]) and not is_money

    def _with_currency(
        self, record: Record, price: Figure | None, amount: Figure | None, count: Decimal
    ) -> Figure | None:
        """A price that names no currency is in the amount's, if it comes to that amount."""
        if not (self.own and price and amount) or price.currency or record["currency"] or record["price_currency"]:
            return price
        if amount.currency in numbers.VAGUE_SIGNS:
            # The listing tells better than a sign which dollar it is.
            return price
        # Closely, as a wider gap may be an exchange rate.
        is_same = abs(abs(amount.value) - abs(count * price.value)) <= abs(amount.value) / 50
        return price._replace(currency=amount.currency) if is_same else price

    def _income_in_shares(
        self, record: Record, entry: Entry, total: Decimal | None, amount: Figure | None, unit: str
    ) -> list[Entry]:
        """A purchase, with the income that paid for it unless that has a row of its own."""
        is_reward, entry.action = entry.action == "reward", "buy"
        bought = self._trade(record, entry, total, unit)
        # Money shown as paid out came from cash, whose arrival is another row, perhaps of another file.
        if not is_reward and ((amount and amount.value < 0) or self._meanings.has_own_dividend_row(record, entry.day)):
            return bought
        action = "interest" if is_reward or self.records.action(record) == "interest" else "dividend"
        income = replace(entry, action=action, quantity=None, price=None, price_currency="", fees=None)
        return [replace(income, amount=-(entry.amount or ZERO)), *bought]

    def _cancellation(self, record: Record, entry: Entry, total: Decimal | None) -> Entry:
        """Its amount is that of the trade, turned round."""
        entry.quantity = abs(entry.quantity or ZERO)
        side = re.search(r"\b(?:(sell|sold|sale|verkauf|scxl)|buy|bought|purchase|kauf|bcxl)\b", key(record["action"]))
        if side:
            entry.amount = (total or entry.quantity * (entry.price or ZERO)) * (-1 if side[1] else 1)
        return entry

    def _action(self, record: Record) -> str:
        text = self.records.words(record) or self.table.action
        if not text and "action" not in self.table.columns:
            quantity = self.records.figure(record, "quantity")
            if self.own:
                self.reading.note(
                    "No column says buy or sell, so rows were read as buys, or as sells where the quantity is "
                    'negative. If one does, use --map "action=ITS NAME".'
                )
            return "sell" if quantity and quantity.value < 0 else "buy"
        if action := self.records.action(record):
            return action
        if not text:
            raise Unreadable("it has no action")
        start = text[:60].rpartition(" ")[0] if text[60:] and not self.layout.whole_words else text
        raise UnknownAction(f"the action {text[:60]!r} is not known", start)

    def _trade(
        self, record: Record, entry: Entry, total: Decimal | None, unit: str, quoted_in: str = ""
    ) -> list[Entry]:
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
            cash = self._checked(record, entry, total if is_net else total + added, added, unit, quoted_in)
        elif entry.price is not None and not total:
            cash = entry.quantity * entry.price * (SHARES_IN_A_CONTRACT if is_option(entry.symbol) else 1) + added
        elif total is not None:
            cash = total if is_net else total + added
        else:
            raise Unreadable("it has no price and no amount")
        entry.fees, entry.amount = fees or None, -cash if paying else cash
        return [entry, *apart]

    def _checked(
        self, record: Record, entry: Entry, stated: Decimal, fees: Decimal, unit: str, quoted_in: str
    ) -> Decimal:
        """What a trade came to. A broker's amount is what was paid. A sheet's may be before fees, or something else."""
        gross = (entry.quantity or ZERO) * (entry.price or ZERO)
        scale = min(SCALES, key=lambda each: min(abs(stated - gross * each), abs(stated - gross * each - fees)))
        expected = gross * scale
        fits = agrees(stated, expected, fees)
        if self.own and self._is_converted(record, stated, gross, fees):
            return self._converted(entry, stated, gross + fees, quoted_in)
        if not fits and self.account_currency:
            # The amount was converted, and the file does not say from what.
            entry.price_currency = ""
        elif not fits:
            record.unreconciled = True
            outcome = "ignored" if self.own else "taken as it stands"
            self.reading.note(f"The amount is not quantity times price, and was {outcome}: {{}}.", entry.place)
        is_hundredfold = fits and scale == 100
        may_be_option = is_quotable(entry.symbol) and (self.own or not record["asset_type"])
        if is_hundredfold and unit not in MINOR_UNITS and may_be_option and not is_option(entry.symbol):
            raise Unreadable(
                "its amount is a hundred times quantity times price, as an option's is. "
                "If it is one, write the contract for its symbol, as in KO 2026-06-18 50 C"
            )
        if not self.own:
            # The fees may be more than a sale brings.
            return -stated if expected + fees < 0 and agrees(stated, -expected - fees) else stated
        if not fits or (is_hundredfold and unit in MINOR_UNITS):
            return gross + fees
        return stated + fees if abs(stated - expected) < abs(stated - expected - fees) else stated

    def _is_converted(self, record: Record, stated: Decimal, gross: Decimal, fees: Decimal) -> bool:
        """Whether the row's exchange rate, either way round, explains the amount better than no rate does."""
        rate = self.records.clue(record, "rate")
        if rate is None or rate.value <= 0 or rate.value == 1:
            return False
        best = min(gross * rate.value, gross / rate.value, key=lambda each: abs(stated - fees - each))
        return agrees(stated, best, fees) and abs(stated - fees - best) < abs(stated - fees - gross)

    def _converted(self, entry: Entry, stated: Decimal, by_price: Decimal, quoted_in: str) -> Decimal:
        """The row names one currency for figures in two. The listing tells whether that is the price's."""
        if not is_in_directory(entry.symbol):
            # Its listing was inferred from the currency, and so cannot vouch for it.
            quoted_in = "USD" if entry.isin.startswith("US") else ""
        if quoted_in and major(quoted_in) != entry.currency:
            entry.price_currency = ""
            return stated
        if not quoted_in:
            self.reading.note(
                f"The price and the amount of {{}} are in different currencies. {entry.currency} was taken to be the "
                "price's. If it is the amount's, import with --replace and "
                f'--map "ignore={self.table.label("price")}".',
                entry.symbol,
            )
        return by_price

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
        if amount is None and quantity and self.is_cash(record):
            amount = Figure(quantity, numbers.currency_of(record["symbol"] or record["name"]))
        per_share = amount is None and price is not None and bool(quantity)
        if amount is None and price is not None:
            amount = price._replace(value=price.value * (quantity or 1))
        if amount is None and entry.action in ("fee", "tax"):
            amount = next(iter(self.records.fees(record)), None)
        if amount is None:
            raise NoHolding("it has no amount")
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
        if self.own or record["ratio"]:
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
    def _meanings(self) -> Meanings:
        return Meanings(self.records)

    @cached_property
    def _is_signed(self) -> bool:
        """Whether the table writes money paid as negative, so that a positive fee is a refund."""
        return any(
            self.records.action(record) in _OUTFLOWS
            and (amount := self.records.clue(record, "amount")) is not None
            and amount.value < 0
            for record in self.records.all
        )


def _says_closing(record: Record) -> bool:
    return bool(re.search(r"clos|^stc$", key(record["action"])))
