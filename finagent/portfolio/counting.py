"""From the rows as they were recorded to the rows as they count."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from finagent.portfolio.entries import CASH, TRADES, Entry, Key

# A broker may book the two halves of one event a few days apart.
SAME_EVENT_DAYS = 5
# US tickers that were given up, each with its successor and the first day of that. Model-written.
_FORMER_TICKERS = {
    "PCLN": ("BKNG:NASDAQ", date(2018, 2, 27)),
    "UTX": ("RTX:NYSE", date(2020, 4, 3)),
    "WLTW": ("WTW:NASDAQ", date(2022, 1, 10)),
    "BLL": ("BALL:NYSE", date(2022, 5, 10)),
    "FB": ("META:NASDAQ", date(2022, 6, 9)),
    "ANTM": ("ELV:NYSE", date(2022, 6, 28)),
    "NLOK": ("GEN:NASDAQ", date(2022, 11, 8)),
    "PKI": ("RVTY:NYSE", date(2023, 5, 16)),
    "ABC": ("COR:NYSE", date(2023, 8, 30)),
    "FLT": ("CPAY:NYSE", date(2024, 3, 25)),
    "SQ": ("XYZ:NYSE", date(2025, 1, 21)),
}


def counted(entries: Sequence[Entry]) -> list[Entry]:
    """Unified, without renames and cancelled trades, and with each takeover for cash as a sale."""
    entries = [entry for entry in unified(entries) if entry.action != "rename"]
    return _with_takeovers_as_sales(_without_cancelled(entries))


def unified(entries: Sequence[Entry]) -> list[Entry]:
    """The entries with one symbol for each instrument of an account, and the user's renames applied."""
    by_isin: dict[Key, str] = {}
    by_ticker: defaultdict[Key, set[str]] = defaultdict(set)
    for entry in sorted((x for x in entries if x.isin), key=lambda x: (":" in x.symbol, x.symbol != x.isin, x.day)):
        by_isin[entry.account, entry.isin] = entry.symbol
    for account, symbol in {(entry.account, entry.symbol) for entry in entries if ":" in entry.symbol}:
        by_ticker[account, symbol.partition(":")[0]].add(symbol)
    renames = [(entry.symbol, entry.name) for entry in entries if entry.action == "rename"]
    outdated = {(entry.account, entry.symbol) for entry in entries if _predates_change_of_ticker(entry)}

    def each() -> Iterator[Entry]:
        for entry in entries:
            symbol = by_isin.get((entry.account, entry.isin), entry.symbol)
            if symbol != CASH and len(full := by_ticker[entry.account, symbol]) == 1:
                [symbol] = full
            if (entry.account, symbol) in outdated and all(old != symbol for old, _ in renames):
                successor, changed = _FORMER_TICKERS[symbol]
                # A later purchase may be of whatever took the ticker over.
                symbol = symbol if entry.action == "buy" and entry.day >= changed else successor
            for old, new in renames:
                symbol = new if symbol == old else symbol
            yield entry if symbol == entry.symbol or entry.action == "rename" else replace(entry, symbol=symbol)

    return list(each())


def _predates_change_of_ticker(entry: Entry) -> bool:
    if entry.symbol not in _FORMER_TICKERS or entry.isin[:2] not in ("", "US"):
        return False
    return entry.day < _FORMER_TICKERS[entry.symbol][1] and (bool(entry.isin) or entry.currency == "USD")


def _without_cancelled(entries: list[Entry]) -> list[Entry]:
    """A cancellation and the latest trade like it both go. One that fits no trade stays, for the ledger to name."""
    cancellations = [entry for entry in entries if entry.action == "cancel"]
    if not cancellations:
        return entries
    trades: defaultdict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.action in TRADES:
            trades[entry.account, entry.symbol, entry.quantity].append(entry)
    gone: set[int] = set()
    for cancel in cancellations:
        alike = trades[cancel.account, cancel.symbol, cancel.quantity]
        fitting = [trade for trade in alike if id(trade) not in gone and _undoes(cancel, trade)]
        if fitting:
            gone |= {id(cancel), id(max(fitting, key=lambda x: (-(x.amount or 0) == cancel.amount, x.day)))}
    return [entry for entry in entries if id(entry) not in gone]


def _undoes(cancel: Entry, trade: Entry) -> bool:
    same_price = not (cancel.price and trade.price) or cancel.price == trade.price
    return trade.day <= cancel.day and same_price and (cancel.amount or 0) * (trade.amount or 0) <= 0


def _with_takeovers_as_sales(entries: list[Entry]) -> list[Entry]:
    """One row takes the shares away and brings no others, and another row brings the money."""
    exchanges = [entry for entry in entries if entry.action == "exchange" and entry.quantity]
    payments = [entry for entry in entries if entry.action == "other" and entry.symbol and (entry.amount or 0) > 0]
    changed: dict[int, Entry | None] = {}
    for shares in exchanges if payments else ():
        swapped = any((x.quantity or 0) > 0 and (x.account, x.day) == (shares.account, shares.day) for x in exchanges)
        paid = [
            x
            for x in payments
            if (x.account, x.symbol) == (shares.account, shares.symbol)
            and abs((x.day - shares.day).days) <= SAME_EVENT_DAYS
            and id(x) not in changed
        ]
        if shares.quantity and shares.quantity < 0 and paid and not swapped:
            cash = max(paid, key=lambda x: x.amount or 0)
            sale = replace(shares, action="sell", quantity=-shares.quantity, amount=cash.amount, currency=cash.currency)
            changed |= {id(shares): sale, id(cash): None}
    if not changed:
        return entries
    return [kept for entry in entries if (kept := changed.get(id(entry), entry))]
