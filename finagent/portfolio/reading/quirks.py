"""What some brokers write in sentences or in the wrong column, put where the other brokers put it."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal

from finagent.market.currencies import MINOR_UNITS
from finagent.portfolio.entries import CASH, TRADES, ZERO, Entry
from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.layouts import action_of, key
from finagent.portfolio.reading.numbers import Unreadable
from finagent.portfolio.reading.records import Figure, Record, Records, known_currency

_DEGIRO_TRADE = re.compile(
    r"(?:(?P<event>[^:@]+): ?)?(?P<verb>[^\W\d]+) (?P<quantity>\d+(?:[.,' ]\d{3}(?!\w))*(?:[.,]\d+)?) ?[^@]*"
    r"@ ?(?P<price>\d[\d.,' ]*?) ?(?P<currency>[A-Za-z]{3})\b"
)
_VANGUARD_TRADE = re.compile(r"(Bought|Sold) ([\d.,]+) (.+?)(?: \(([A-Z0-9]{2,6})\))?", re.IGNORECASE)
_IBKR_SECURITY = re.compile(r"([A-Z0-9. ]{1,12}?) ?\((?:([A-Z]{2}\w{9}\d)|\d+)\)")
_IBKR_RESULT = re.compile(r"\(([A-Z0-9. ]{1,16}), (.+), ([A-Z]{2}\w{9}\d)\)$")
_OPTION = re.compile(r"\S+ \d\d?/\d\d?/\d{4} (?:Call|Put) \$[\d,.]+", re.IGNORECASE)


def mend_record(record: Record, records: Records) -> None:
    if mend := _RECORDS.get(records.table.layout.name):
        mend(record, records)


def mend_entries(broker: str, tables: Sequence[list[Entry]]) -> list[Entry]:
    """One list from the entries of a file's tables."""
    entries = [entry for table in tables for entry in table]
    if broker == "DEGIRO":
        return _with_fees_in_trades(entries)
    if broker == "Vanguard UK":
        return _without_repeats(tables)
    return entries


def _degiro(record: Record, records: Records) -> None:
    if re.match(r"(flatex \w+ bankaccount|\w+ cash fund)", record["name"], re.IGNORECASE) and record["date"]:
        record.text["action"] = "sweep"
    trade = _DEGIRO_TRADE.match(record["action"])
    side = action_of(trade["verb"], records.table.layout) if trade else None
    if trade is None or side not in ("buy", "sell") or re.search(r"fonds|fund", trade["event"] or "", re.IGNORECASE):
        return
    currency, amount = known_currency(trade["currency"]), records.figure(record, "amount")
    quantity, price = _degiro_figures(trade, records, abs(amount.value) if amount else ZERO, currency)
    record.text["action"] = side
    # A corporate action is booked as a sale of the old shares and a purchase of the new, unless it pays out.
    event = key(trade["event"] or "")
    if re.search(r"split|stock ?div|wijziging|change|anderung|cambio", event) or (event and not price):
        is_split = "split" in event or "div" in event
        record.text["action"] = "split" if is_split else "spinoff" if "spin" in event else "merger"
        quantity *= 1 if side == "buy" else -1
    record.figures |= {"quantity": Figure(quantity), "price": Figure(price, currency)}


def _degiro_figures(trade: re.Match[str], records: Records, amount: Decimal, currency: str) -> tuple[Decimal, Decimal]:
    """The sentence follows the account's language, which the amounts need not. Their product tells 1.000 from 1."""
    quantity, price = numbers.parse(trade["quantity"]), numbers.parse(trade["price"])
    if quantity is None or price is None:
        raise Unreadable(f"the figures in {trade[0]!r} are not numbers")
    marks = [mark for mark in records.decimal or ".," if mark in quantity.readings and mark in price.readings]
    amount *= 100 if currency in MINOR_UNITS else 1
    exact = [x for x in marks if abs(quantity.readings[x] * price.readings[x] - amount) <= amount / 20 + 1]
    mark = "".join(exact if len(exact) == 1 else marks if len(marks) == 1 else "")
    if not mark and (len(set(quantity.readings.values())) > 1 or len(set(price.readings.values())) > 1):
        # Shares come whole here, and only English puts a point before decimals.
        mark = "." if trade["verb"].lower() in ("buy", "sell") else ","
    return numbers.settle(quantity, mark, trade["quantity"]), numbers.settle(price, mark, trade["price"])


def _with_fees_in_trades(entries: list[Entry]) -> list[Entry]:
    """An order's fee has a row of its own, in the account's currency. The order's conversion rows give the rate."""
    orders: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.reference:
            orders[entry.reference].append(entry)
    folded = set()
    for rows in orders.values():
        trade = next((entry for entry in rows if entry.action in TRADES), None)
        converted: defaultdict[str, Decimal] = defaultdict(Decimal)
        for entry in rows:
            converted[entry.currency] += abs(entry.amount or ZERO) if entry.action == "conversion" else 0
        for fee in (entry for entry in rows if entry.action in ("fee", "tax")):
            if trade and (fee.currency == trade.currency or (converted[fee.currency] and converted[trade.currency])):
                rate = 1 if fee.currency == trade.currency else converted[trade.currency] / converted[fee.currency]
                paid = round((fee.amount or ZERO) * rate, 2)
                trade.amount, trade.fees = (trade.amount or ZERO) + paid, (trade.fees or ZERO) - paid
                folded.add(id(fee))
    return [entry for entry in entries if id(entry) not in folded and entry.action != "conversion"]


def _vanguard_uk(record: Record, records: Records) -> None:
    details = record["action"]
    if trade := _VANGUARD_TRADE.fullmatch(details):
        record.text |= {"action": trade[1], "name": trade[3], "symbol": f"{trade[4]}:LON" if trade[4] else ""}
        if not record["quantity"] and (count := numbers.parse(trade[2])):
            record.figures["quantity"] = Figure(numbers.settle(count, "." if "." in count.readings else ",", trade[2]))
    elif dividend := re.search(r"DIV: (\w+)\.", details, re.IGNORECASE):
        record.text |= {"action": "dividend", "symbol": f"{dividend[1]}:LON"}
    elif re.match(r"(regular )?deposit", details, re.IGNORECASE):
        record.text["action"] = "deposit"


def _without_repeats(tables: Sequence[list[Entry]]) -> list[Entry]:
    """The table of investments repeats the trades of the table of cash, under other dates."""
    kept: list[Entry] = []
    for table in tables:
        earlier = Counter((entry.action, entry.symbol, entry.quantity) for entry in kept if entry.action in TRADES)
        for entry in table:
            earlier[trade := (entry.action, entry.symbol, entry.quantity)] -= 1
            if earlier[trade] < 0:
                kept.append(entry)
    return kept


def _fidelity(record: Record, records: Records) -> None:
    symbol = record["symbol"].upper()
    if "date" in records.table.columns:
        if record["name"].upper() == CASH and action_of(record["action"], records.table.layout) == "reinvest":
            record.text["action"] = "sweep"
        elif record["name"].upper() == CASH:
            record.text |= {"symbol": "", "name": ""}
    elif symbol == CASH and (balance := numbers.parse(record["name"])):
        # A statement leaves out the description of cash, so its figures stand one column early.
        record.figures["value"] = Figure(numbers.settle(balance, records.decimal or ".", record["name"]))
    elif symbol == "PENDING ACTIVITY" or (symbol.endswith("**") and not record["quantity"]):
        record.text["symbol"] = CASH
        amounts = [found for cell in record.row.cells[3:] if (found := numbers.parse(cell))]
        if amounts and not record["value"]:
            record.figures["value"] = Figure(numbers.settle(amounts[0], records.decimal or ".", ""))
    record.text["symbol"] = record["symbol"].removeprefix("-")


def _interactive_brokers(record: Record, records: Records) -> None:
    text, about = record.text, record["name"]
    if result := _IBKR_RESULT.search(about):
        text |= {"symbol": result[1].removesuffix(".OLD"), "name": result[2], "isin": result[3]}
        event = about[: result.start()].lower()
        text["action"] = (
            "split" if re.search("split|stock div", event) else "spinoff" if "spinoff" in event else "merger"
        )
        text["details"] = ""
        if text["action"] == "merger" and (proceeds := records.figure(record, "gross")) and proceeds.value > 0:
            text["action"] = "sell"
    elif security := _IBKR_SECURITY.match(about):
        text |= {"symbol": record["symbol"] or security[1], "isin": record["isin"] or security[2] or "", "name": ""}
    is_pair = all(map(numbers.currency_of, record["symbol"].partition(".")[::2]))
    unnamed_trade = record["quantity"] and not (record["symbol"] or record["isin"] or about)
    if key(record["asset_type"]) in ("forex", "cash") or is_pair or unnamed_trade:
        text["action"] = "forex"
    elif record["code"] and not records.table.action and (quantity := records.figure(record, "quantity")):
        codes = record["code"].split(";")
        if "O" in codes and quantity.value < 0:
            text["action"] = "short"
        elif "C" in codes and "O" not in codes and quantity.value > 0:
            text["action"] = "cover"


def _robinhood(record: Record, records: Records) -> None:
    # An option's row has the ticker of its share.
    if option := _OPTION.search(record["name"]):
        record.text["symbol"] = option[0]
    record.text["name"] = re.split(r" ?CUSIP:", record["name"])[0]
    # An S marks shares that were surrendered.
    if record["quantity"].upper().endswith("S") and (count := numbers.parse(record["quantity"][:-1])):
        record.figures["quantity"] = Figure(-numbers.settle(count, records.decimal or ".", record["quantity"]))


_RECORDS: dict[str, Callable[[Record, Records], None]] = {
    "DEGIRO": _degiro,
    "Vanguard UK": _vanguard_uk,
    "Fidelity": _fidelity,
    "Interactive Brokers": _interactive_brokers,
    "Robinhood": _robinhood,
}
