"""A table of one thing traded for another, which no choice of columns turns into shares and money."""

import re
from itertools import combinations

from finagent.market import symbols
from finagent.portfolio.instruments import identify, is_in_directory
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.numbers import currency_of
from finagent.portfolio.reading.questions import PLAIN_LAYOUT, Unsettled
from finagent.portfolio.reading.tables import Table

# `ETHUSDT` and `ETH/BTC`. `BTC-USD` is one coin's symbol.
_PAIR = re.compile(r"(?P<base>[A-Z0-9]{3,10}?)(?:[-/_]?(?:USD[TC]|BTC|XBT|ETH)|_?(?:USD|EUR|GBP|CAD|AUD|CHF|JPY))")
_CODE = re.compile(r"[A-Z0-9]{2,6}")


def check_swaps(table: Table) -> None:
    if not table.layout.own or table.is_documented:
        return
    if reason := _pairs(table) or _two_sides(table):
        raise Unsettled(
            f"Nothing was imported, as {reason}. No option reads that. Instead, {PLAIN_LAYOUT}. "
            "A coin paid for with another is two rows, a sale and a purchase, each with its worth in money.",
            [],
            table.preview,
        )


def _pairs(table: Table) -> str:
    named = [column.position for column in table.columns.get("symbol", [])[:1]]
    # A dealer may call the pair its Market.
    others = [*table.unread, *(column.position for column in table.columns.get("exchange", ()))]
    for at in named or ([] if "isin" in table.columns else others):
        values = list(dict.fromkeys(table.values(at)))
        pairs = [found for x in values if (found := _PAIR.fullmatch(x)) and not currency_of(found["base"])]
        for pair in pairs:
            # A share's ticker may happen to end like a currency.
            is_pair = len(pairs) == len(values) or _is_coin(pair["base"])
            if is_pair and not is_in_directory(identify(pair[0], "", "", "", "", None).symbol):
                return f"{table.header[at]} names pairs such as {pair[0]}, and not what is held"
    return ""


def _two_sides(table: Table) -> str:
    """Two columns that name what was got and what was given, where neither is always the money."""
    codes = [
        at
        for at, name in enumerate(table.header)
        if not re.search(r"\b(fees?|commission)\b", key(name))
        and all(map(_CODE.fullmatch, values := table.values(at)))
        and any(map(_is_coin, set(values)))
    ]
    for first, second in combinations(codes, 2):
        sides = {(row.cells[first], row.cells[second]) for row in table.rows if second < len(row.cells)}
        swaps = sorted((a, b) for a, b in sides if a != b and _is_coin(a) and _is_coin(b))
        both = f"{table.header[first]} and {table.header[second]}"
        if swaps:
            return f"{both} trade one coin for another ({' and '.join(swaps[0])})"
        if any(_is_coin(a) and currency_of(b) for a, b in sides) and any(
            currency_of(a) and _is_coin(b) for a, b in sides
        ):
            return f"{both} each hold the coin on some rows and the money on others"
    return ""


def _is_coin(code: str) -> bool:
    return bool(code) and any(listing.kind == "crypto" for listing in symbols.with_ticker(code))
