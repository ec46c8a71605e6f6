"""What any row says, or leaves to be inferred, about its instrument and its currency."""

import re
from collections import defaultdict
from decimal import Decimal
from functools import cached_property, lru_cache

from finagent.market import symbols
from finagent.market.currencies import MINOR_UNITS, major
from finagent.market.exchanges import BY_COUNTRY, find_exchange
from finagent.market.symbols.directory import ISIN
from finagent.portfolio.entries import CASH, PAYMENTS, TRADES, Entry
from finagent.portfolio.instruments import DEAR_IN_POUNDS, identify
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.numbers import VAGUE_SIGNS, NoHolding, Unreadable, currency_of
from finagent.portfolio.reading.options import contract
from finagent.portfolio.reading.records import Figure, Record, Records, known_currency
from finagent.portfolio.reading.report import Hints, Reading

_CASH = re.compile(r"(\w+ )?cash( (and )?(cash|money|balance|fund|position|account|[a-z]{3}$).*)?|futures positions .*")
_ON_MARGIN = re.compile(r"^fut\w*$|\bcfds?\b")


class Clues:
    def __init__(self, records: Records, hints: Hints, reading: Reading, account_currency: str) -> None:
        """`account_currency` is from the file's title, or empty."""
        self.records, self.hints, self.reading, self.account_currency = records, hints, reading, account_currency
        self.table, self.layout = records.table, records.table.layout
        self.own = self.layout.own

    def identify(self, record: Record, entry: Entry, price: Figure | None) -> str:
        """Fill in the entry's instrument, and return the currency it is quoted in, if that is known."""
        text, isin = re.sub(r"^(\d+)\.0$", r"\1", record["symbol"]), record["isin"].upper()
        if entry.action not in PAYMENTS and (option := contract(record)):
            text, isin = option, ""
        if self.own and entry.action not in PAYMENTS and _ON_MARGIN.search(key(record["asset_type"])):
            raise NoHolding(f"it is a {record['asset_type'][:30]} position, which cannot be counted as shares")
        if not (text or isin or record["name"]):
            raise Unreadable("it has no symbol")
        if text.startswith("#") or re.fullmatch(r"[-\d]*[.,]\d+(E0)?", text):
            raise Unreadable(f"{text[:40]!r} is not a symbol")
        if len(text) > 12 and not isin and (within := re.search(rf"\b{ISIN.pattern}\b", text)):
            text = within[0]
        entry.isin = next((each for each in (isin, text.upper()) if ISIN.fullmatch(each)), "")
        traded_in = self._traded_in.get(text.upper(), "") if self.own else ""
        said = (
            record["price_currency"],
            price.currency if price else "",
            record["currency"],
            traded_in,
            self.hints.currency,
        )
        # A dividend may be paid in another currency than its share trades in, and is not of another listing for that.
        said = (traded_in, *said[1:]) if traded_in and entry.action in PAYMENTS else said
        codes = (code for each in (*said, self.layout.currency) if each and (code := currency_of(each)))
        # A dollar is the American one, unless the user's own money is a dollar too.
        dollar = "USD" if "$" in said and self.hints.usual_currency not in VAGUE_SIGNS["$"][1:] else ""
        currency = next((code for code in codes if code not in VAGUE_SIGNS), dollar)
        found = identify(
            text[:120],
            entry.isin,
            record["name"][:120],
            currency,
            record["exchange"],
            self.hints.home,
            self._kind(record),
        )
        # A payment or a split keeps the bare ticker, which then follows the listing that the account holds.
        if found.rivals and entry.action not in (*PAYMENTS, "split"):
            raise Unreadable(f"{text} could be {' or '.join(found.rivals)}. Write the symbol of the one you mean")
        if found.assumed and entry.action not in PAYMENTS:
            self.reading.note(
                "Tickers that may mean another company were taken to be: {}. "
                "If one is wrong, use `finagent portfolio rename`.",
                found.assumed,
            )
        entry.symbol = "CASH:NASDAQ" if found.symbol == CASH else found.symbol or isin
        entry.name = record["name"][:120]
        return found.quoted_in

    def currency(self, record: Record, figure: Figure | None, quoted_in: str = "", *, is_price: bool = False) -> str:
        """From the figure itself, its row, the user, the file, the listing and the settings, in that order."""
        column = (record["price_currency"] if is_price else "") or record["currency"]
        sign, code = figure.currency if figure else "", known_currency(column) if column else ""
        if sign in VAGUE_SIGNS and code:
            # A spreadsheet puts its own sign on a whole column.
            sign = ""
        elif self.own and is_price and sign and code not in ("", *VAGUE_SIGNS) and major(sign) != major(code):
            raise Unreadable(f"its price is marked as {sign}, but its currency is {code}")
        said = list(filter(None, (sign, code, self.hints.currency, self.account_currency, self.layout.currency)))
        if said and said[0] in VAGUE_SIGNS:
            shared = VAGUE_SIGNS[said[0]]
            found = next((x for x in (*said, quoted_in, self.hints.usual_currency) if x in shared), shared[0])
            if self.own and found == "USD" and found not in said and self.records.is_day_first:
                self.reading.note("$ was read as USD, though the dates are not American. If it is not, use --currency.")
                if not quoted_in:
                    self._doubt_currency(record, figure)
            return found
        what = record["symbol"] or record["name"] or record["isin"] or "cash"
        if said:
            if said[0] in MINOR_UNITS and figure and not is_price and not figure.currency:
                self.reading.note(f"Totals were read in {_unit(said[0])} for {{}}.", what)
            in_pounds = self.own and is_price and (said[0], quoted_in) == ("GBP", "GBX")
            if in_pounds and figure and figure.value >= DEAR_IN_POUNDS:
                self.reading.note(
                    "The price of {} is high for pounds, and London quotes in pence. If it is pence, write its "
                    "currency as GBX and import with --replace.",
                    what,
                )
            return said[0]
        if not quoted_in and (venue := find_exchange(record["exchange"])):
            quoted_in = venue.currency
        local = "" if is_price and (quoted_in or record["isin"].startswith("US")) else self._local_currency
        currency = local or (quoted_in if is_price else major(quoted_in)) or self.hints.usual_currency
        text = f"No currency is given, so {_unit(currency)} was assumed for {{}}. If that is wrong, use --currency."
        self.reading.note(text, what)
        self.reading.assumed_currency = True
        if currency == "USD" and self._may_not_be_dollars(record, quoted_in):
            self._doubt_currency(record, figure)
        return currency

    def _doubt_currency(self, record: Record, figure: Figure | None) -> None:
        """A cost in the wrong currency is a wrong holding, so an unknown layout is not imported on this guess."""
        paid = self.records.clue(record, "amount")
        if not self.own or self.table.is_documented or (paid and paid.currency not in ("", *VAGUE_SIGNS)):
            return
        if figure and record["quantity"] and record.instrument and not self.is_cash(record):
            self.reading.without_currency.append(record.instrument)
            self.reading.assumed_currency = True

    def _may_not_be_dollars(self, record: Record, quoted_in: str) -> bool:
        if not (self.records.is_foreign or record["isin"][:2].upper() not in ("", "US")):
            return False
        if self.records.has_decimal_commas and self.records.has_foreign_header:
            # A broker abroad prices American shares in its own money.
            return True
        listings = () if record["isin"] or self.hints.home else symbols.with_ticker(record["symbol"].upper())
        return not quoted_in or any(each.currency != "USD" for each in listings)

    @cached_property
    def _local_currency(self) -> str:
        """With decimal commas, the one currency of the countries that the ISINs name, other than America."""
        if not (self.own and self.records.has_decimal_commas and self.hints.usual_currency == "USD"):
            return ""
        countries = {record["isin"][:2].upper() for record in self.records.all} - {"US"}
        found = {major(BY_COUNTRY[country].currency) for country in countries & BY_COUNTRY.keys()}
        return found.pop() if len(found) == 1 else ""

    def _kind(self, record: Record) -> str:
        if said := _kind_in(record["asset_type"]):
            return said
        is_coin = record["symbol"] in self._staked or _kind_in(self.table.label("symbol")) == "crypto"
        return "crypto" if is_coin else self.layout.kind

    @cached_property
    def _staked(self) -> set[str]:
        return {record["symbol"] for record in self.records.all if "stak" in key(record["action"])}

    @cached_property
    def _traded_in(self) -> dict[str, str]:
        """The currency of each symbol that the table's trades give in just one."""
        seen: defaultdict[str, set[str]] = defaultdict(set)
        for record in self.records.all:
            if record["currency"] and record["symbol"] and record["quantity"] and self.records.action(record) in TRADES:
                seen[record["symbol"].upper()].add(record["price_currency"] or record["currency"])
        return {symbol: codes.pop() for symbol, codes in seen.items() if len(codes) == 1}

    @cached_property
    def _currencies(self) -> set[str]:
        """Those that the table names. Any other code may be a ticker, as AMD is."""
        return {record["currency"] for record in self.records.all if currency_of(record["currency"])}

    def is_cash(self, record: Record) -> bool:
        what = record["symbol"] or record["name"]
        if not _CASH.fullmatch(key(what)) and what not in self._currencies:
            # A currency's code may be a ticker too, but not at a price of exactly one.
            prices = (self.records.clue(record, name) for name in ("price", "last_price"))
            return what.isupper() and currency_of(what) == what and any(x and x.value == 1 for x in prices)
        # CASH is also a bank's ticker.
        price = self.records.clue(record, "unit_cost") or self.records.clue(record, "price")
        return "value" in record.figures or not (price and record["quantity"]) or price.value in (0, 1)


def in_whole_units(value: Decimal, currency: str) -> tuple[Decimal, str]:
    return value / 100 if currency in MINOR_UNITS else value, major(currency)


@lru_cache(maxsize=256)
def _kind_in(text: str) -> str:
    if re.search(r"\b(stocks?|shares?|equit\w+|etfs?|etp|funds?|reit)\b", key(text)):
        return "security"
    return "crypto" if re.search(r"crypto|\bcoins?\b|token", key(text)) else ""


def _unit(currency: str) -> str:
    return f"{currency} (hundredths of {major(currency)})" if currency in MINOR_UNITS else currency
