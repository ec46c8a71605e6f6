"""DEGIRO: the account statement, transactions and the portfolio, in its languages."""

import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from finagent.market.currencies import MINOR_UNITS
from finagent.portfolio.entries import TRADES, ZERO, Entry
from finagent.portfolio.reading import numbers
from finagent.portfolio.reading.files import Row
from finagent.portfolio.reading.layouts import action_of, key
from finagent.portfolio.reading.numbers import Unreadable
from finagent.portfolio.reading.quirks import QuirkyLayout
from finagent.portfolio.reading.records import Figure, Record, Records, known_currency
from finagent.portfolio.reading.tables import Table

_TRADE = re.compile(
    r"(?:(?P<event>[^:@]+): ?)?(?P<verb>[^\W\d]+) (?P<quantity>\d+(?:[.,' ]\d{3}(?!\w))*(?:[.,]\d+)?) ?[^@]*"
    r"@ ?(?P<price>\d[\d.,' ]*?) ?(?P<currency>[A-Za-z]{3})\b"
)


def _mend_table(table: Table) -> None:
    """A portfolio calls its quantity Amount. A long description or order id wraps onto a row of its own."""
    if "date" not in table.columns:
        if "quantity" not in table.columns and "amount" in table.columns:
            table.columns["quantity"] = table.columns.pop("amount")
        return
    when = table.columns["date"][0].position
    ids = [column.position for column in table.columns.get("reference", ())]
    rows: list[Row] = []
    for row in table.rows:
        if rows and not "".join(row.cells[when : when + 1]) and sum(map(bool, row.cells)) <= 3:
            above = rows[-1].cells
            above += [""] * (len(row.cells) - len(above))
            for position, cell in enumerate(row.cells):
                above[position] = (above[position] + ("" if position in ids else " ") + cell).strip()
        else:
            rows.append(row)
    table.rows = rows


def _mend(record: Record, records: Records) -> None:
    if re.match(r"(flatex \w+ bankaccount|\w+ cash fund)", record["name"], re.IGNORECASE) and record["date"]:
        record.text["action"] = "sweep"
    trade = _TRADE.match(record["action"])
    side = action_of(trade["verb"], records.table.layout) if trade else None
    if trade is None or side not in ("buy", "sell") or re.search(r"fonds|fund", trade["event"] or "", re.IGNORECASE):
        return
    currency, amount = known_currency(trade["currency"]), records.figure(record, "amount")
    quantity, price = _figures(trade, records, abs(amount.value) if amount else ZERO, currency)
    record.text["action"] = side
    # A corporate action is booked as a sale of the old shares and a purchase of the new, unless it pays out.
    event = key(trade["event"] or "")
    if re.search(r"split|stock ?div|wijziging|change|anderung|cambio", event) or (event and not price):
        is_split = "split" in event or "div" in event
        record.text["action"] = "split" if is_split else "spinoff" if "spin" in event else "merger"
        quantity *= 1 if side == "buy" else -1
    record.figures |= {"quantity": Figure(quantity), "price": Figure(price, currency)}


def _figures(trade: re.Match[str], records: Records, amount: Decimal, currency: str) -> tuple[Decimal, Decimal]:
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


def _with_fees_in_trades(tables: Sequence[list[Entry]]) -> list[Entry]:
    """An order's fee has a row of its own, in the account's currency. The order's conversion rows give the rate."""
    entries = [entry for table in tables for entry in table]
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


LAYOUTS = [
    QuirkyLayout(
        "DEGIRO",
        [
            "product, isin, order id",
            "product, symbol isin",
            "product, symbool isin",
            "produkt, isin, uhrzeit",
            "produkt, isin, uhrze",
            "produit, code isin, heure",
            "producto, isin, hora",
            "produto, isin, hora",
            "prodotto, isin, ora",
        ],
        dates="dmy",
        kind="security",
        columns={
            "action": "description, omschrijving, beschreibung, descripcion, descricao, descrizione",
            "amount": "change, mutatie, anderung, mouvements, variacion, variazioni, mudanca, montante, total, "
            "totaal, gesamt",
            "quantity": "quantity, aantal, anzahl, quantite, numero, quantita, quantidade",
            "price": "price, koers, kurs, cours, precio, quotazione, precos",
            "value": "local value, lokale waarde",
            "reference": "order id, id ordre, id orden, id da ordem, id ordine",
        },
        unread="balance, saldo, solde",
        actions={
            "internal": r"\b(overboeking|reservation|sweep|cash fund|fonds monetaires|geldmarktfonds|money market fund"
            r"|transfer (to|from) your cash|uberweisung (auf|von))\b",
            "conversion": r"\b(valuta (credit|debit)ering|fx (credit|debit|withdrawal)|divisa|wahrungswechsel"
            r"|operation de change|(prelievo|credito) fx)\b",
            "fee": r"\b(\w*kosten|\w*gebuhr\w*|fees?|frais|comissoes|comision|costes|costi|commissioni)\b",
            "deposit": "^(ingreso|versement de fonds|deposito)$",
            "other": r"\bcourtesy\b",
        },
        mend_table=_mend_table,
        mend_record=_mend,
        mend_entries=_with_fees_in_trades,
    )
]
