"""The splits that a market source knows of and the user's files do not, each to be applied once."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction

from finagent.market.currencies import major, to_major
from finagent.market.records import History
from finagent.portfolio.entries import REORGANISATIONS, Entry, Key
from finagent.portfolio.ledger import SAME_SPLIT_DAYS

# Under this ratio, a price before the split cannot be told from one after it.
_TELLING_RATIO = 1.4


def with_splits(entries: Sequence[Entry], histories: Mapping[str, History]) -> tuple[list[Entry], list[str]]:
    """The entries with a row for each missing split, and notes on what was done. Symbols must be unified."""
    by_key: defaultdict[Key, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_key[entry.account, entry.symbol].append(entry)
    result: list[Entry] = []
    notes: list[str] = []
    for (account, symbol), rows in by_key.items():
        history, missing = histories.get(symbol), []
        for split in (history.splits or ()) if history else ():
            recorded = (x for x in rows if x.action in REORGANISATIONS)
            if any(abs((x.day - split.day).days) <= SAME_SPLIT_DAYS for x in recorded) or not _held(rows, split.day):
                continue
            if ratio := as_ratio(split.value):
                missing.append(Entry(split.day, "split", account, symbol, ratio=ratio))
            else:
                notes.append(
                    f"{symbol} had a price adjustment on {split.day}, probably for a spin-off. Its quantity was left "
                    "as it is, and any shares received must be added."
                )
        if history and missing:
            restated = [_as_traded(entry, missing, history) for entry in rows]
            before = [(old, new) for old, new in zip(rows, restated, strict=True) if old.quantity]
            notes += [
                f"The {x.ratio.numerator}-for-{x.ratio.denominator} split of {symbol} on {x.day} is not in your "
                "transactions, and was applied here. `finagent portfolio add split` records it."
                for x in missing
                if x.ratio and any(old is new and old.day < x.day for old, new in before)
            ]
            if any(old is not new for old, new in before):
                notes.append(f"Judging by their prices, trades in {symbol} were already restated for its splits.")
            rows = restated
        result += rows + missing
    return result, list(dict.fromkeys(notes))


def close_on(history: History, day: date) -> float | None:
    """The last price up to `day`, in whole currency units, if there is one within ten days."""
    point = history.points[max(bisect_right(history.points, day, key=lambda point: point.day) - 1, 0)]
    return to_major(point.price, history.currency) if abs((point.day - day).days) <= 10 and point.price > 0 else None


def _held(rows: Sequence[Entry], day: date) -> bool:
    return any(entry.quantity and entry.day < day for entry in rows)


def as_ratio(value: float) -> Fraction | None:
    """Yahoo also lists spin-offs as splits, with ratios such as 1281:1000 that change nobody's number of shares."""
    small = Fraction(max(value, 1 / value)).limit_denominator(20)
    ratio = small if value > 1 else 1 / small
    usual = small.denominator in (1, 2) or small.numerator <= 10 or small.numerator == small.denominator + 1
    return ratio if usual and ratio != 1 and math.isclose(ratio, value, rel_tol=1e-4) else None


def _as_traded(entry: Entry, splits: Sequence[Entry], history: History) -> Entry:
    """People restate old trades in today's shares. The price gives it away, as the source's are restated too."""
    ratio = math.prod((split.ratio or 1 for split in splits if split.day > entry.day), start=Fraction(1))
    if entry.action not in ("buy", "sell") or not entry.quantity or abs(math.log(ratio)) < math.log(_TELLING_RATIO):
        return entry
    price, currency = entry.price, entry.price_currency
    if not price:
        price, currency = abs(entry.amount or entry.quantity * 0) / entry.quantity, entry.currency
    close = close_on(history, entry.day)
    if not (price and close and currency == major(history.currency)):
        return entry
    if abs(math.log(float(price) / close)) > min(abs(math.log(ratio)) / 3, 0.25):
        return entry
    return replace(entry, quantity=entry.quantity * ratio.denominator / ratio.numerator)
