"""The fields that a table lacks, each with the column that is likeliest to hold it."""

import math
import re
from collections.abc import Sequence
from itertools import permutations

from finagent.market.exchanges import find_exchange
from finagent.portfolio.ledger import listed
from finagent.portfolio.reading import dates, numbers
from finagent.portfolio.reading.layouts import OWN, action_of, column_names, key, name_key
from finagent.portfolio.reading.questions import PLAIN_LAYOUT, Question, Unsettled
from finagent.portfolio.reading.tables import Table
from finagent.portfolio.reading.values import are_dates, are_numbers, are_references, is_filled, may_be_words

_NOT_OF_A_TRADE = re.compile(r"\b(fees?|commissions?|tax|balance|address)\b")
_OF_THE_FILL = re.compile(r"fill|execut")
# Three digits after a letter are more often an order's number.
_TICKER = re.compile(r"(?!.*[A-Z]\d{3})\S+")
_SIDES = ("buy", "sell")
_NUMERIC = ("quantity", "price", "amount")


def lacking(table: Table, cause: str, fields: Sequence[str]) -> Unsettled:
    names = [name for name in table.header if name]
    guesses = likeliest(table, fields)
    questions = [
        Question("column", name, f"Which column has the {name}?", names, guesses.get(name, "")) for name in fields
    ]
    said = [f"{cause} has no column for the {' or the '.join(fields)}. Found: {listed(names, 30)}."]
    if guessed := [each for each in questions if each.likeliest]:
        samples = (f"{x.likeliest} has {table.sample(table.header.index(x.likeliest))}" for x in guessed)
        options = " ".join(each.option(each.likeliest) for each in guessed)
        said.append(f"{'; '.join(samples)}. If these are the right columns, give {options}.")
    if others := [each for each in questions if not each.likeliest]:
        options = " ".join(each.option("ITS NAME") for each in others)
        said.append(
            f"No column is plainly the {' or the '.join(each.subject for each in others)}. If one is, name it with "
            f"{options}. If none is, no option helps: add it, or {PLAIN_LAYOUT}."
        )
    return Unsettled(" ".join(said), questions, table.preview)


def unknown_layout(table: Table) -> Unsettled:
    columns, unread = table.columns, [table.values(at) for at in table.unread]
    fields = [] if columns.keys() & {"symbol", "isin", "name"} else ["symbol"]
    fields += [] if "quantity" in columns else ["quantity"]
    # Among positions, a Type is the asset's.
    acts = any(action_of(x, OWN) for at, *_ in columns.get("action", ()) for x in table.values(at))
    if acts or "date" in columns or any(map(are_dates, unread)):
        fields += [name for name in ("date", "action") if name not in columns]
        fields += [] if columns.keys() & {"price", "unit_cost", "amount", "gross"} else [money_field(table)]
    if "action" in fields and len(fields) > 1 and not any(map(_may_be_actions, unread)):
        # The signs of the quantities may tell. If they do not, that is asked once the rest is known.
        fields.remove("action")
    cause = (
        "Its columns are not a layout that finagent knows. Positions need symbol and quantity. Transactions need "
        "date, action, symbol, quantity, and price or amount. It"
    )
    return lacking(table, cause, fields or ["symbol"])


def money_field(table: Table) -> str:
    """Either the price or the amount will do. It is the one that a column's name speaks of."""

    def named(field: str) -> bool:
        return any(_name_score(field, table.header[at]) for at in table.unread if are_numbers(table.values(at)))

    return "amount" if (named("amount") or "value" in table.columns) and not named("price") else "price"


def likeliest(table: Table, fields: Sequence[str]) -> dict[str, str]:
    """Of the free columns whose values fit a field, the one whose name and values speak most for it."""
    factors, products = _factors(table)
    # An exchange may call the coin its Currency, and the quantity its Amount.
    coins = [
        x.position
        for x in table.columns.get("currency", ())
        if not all(map(numbers.currency_of, table.values(x.position)))
    ]
    counts = [x.position for x in table.columns.get("amount", ()) if coins and x.position in factors]
    # Among transactions, a value is what the row came to.
    values = [x.position for x in table.columns.get("value", ()) if "action" in table.columns]
    # A dealer may call the instrument its Market.
    markets = [at for at, *_ in table.columns.get("exchange", ()) if not any(map(find_exchange, table.values(at)))]
    free = [at for at in (*table.unread, *coins, *counts, *values, *markets) if _may_be_of_the_trade(table, at)]
    scores = [
        (
            _name_score(name, table.header[at])
            + score
            + (name in ("quantity", "price") and at in factors)
            + (name == "quantity" and at in counts)
            + (name == "amount" and at in values)
            + 4 * (name == "amount" and at in products)
            + (name in _NUMERIC and bool(_OF_THE_FILL.search(key(table.header[at])))),
            -at,
            name,
        )
        for name in fields
        for at in free
        if (score := _value_score(name, table.values(at))) is not None
        and (name != "date" or not _is_day_of_report(table, at))
    ]
    found: dict[str, str] = {}
    for score, at, name in sorted(scores, key=lambda each: each[:2], reverse=True):
        rivals = sum(other == name and table.header[-x] not in found.values() for _, x, other in scores)
        # Among several columns, one that nothing speaks for would be a blind guess at what is held.
        is_blind = name in ("symbol", "action") and score <= 0.5
        is_blind |= name == "quantity" and -at not in factors and not _has_word_for(name, table.header[-at])
        if name not in found and table.header[-at] not in ("", *found.values()) and not (is_blind and rivals > 1):
            found[name] = table.header[-at]
    return found


def _has_word_for(name: str, header: str) -> bool:
    words = key(header).split()
    return any(
        len(x) > 2 and "".join(words[at:]).startswith(x) for x in column_names(OWN)[name] for at in range(len(words))
    )


def _may_be_actions(values: Sequence[str]) -> bool:
    return _value_score("action", values) is not None


def _is_day_of_report(table: Table, at: int) -> bool:
    """The same on every row, where another column's dates differ."""
    days = {x: set(filter(dates.readings, values)) for x in table.unread if are_dates(values := table.values(x))}
    return len(days.get(at, ())) == 1 and any(len(each) > 1 for each in days.values())


def _may_be_of_the_trade(table: Table, at: int) -> bool:
    name = table.header[at]
    if _NOT_OF_A_TRADE.search(key(name)) or are_references(name, table.values(at)):
        return False
    if not table.columns.keys() >= {"action", "quantity"}:
        return True
    action = table.columns["action"][0].position
    rows = (row.cells + [""] * len(table.header) for row in table.rows[:200])
    filled = [is_filled(cells[at]) for cells in rows if action_of(cells[action], table.layout) in _SIDES]
    return sum(filled) >= len(filled) * 0.8


def _name_score(name: str, header: str) -> float:
    return max(
        (len(x) / len(own) + 1 for x in column_names(OWN)[name] if len(x) > 2 and x in (own := name_key(header))),
        default=0,
    )


def _value_score(name: str, values: Sequence[str]) -> float | None:
    """None when the values cannot be the field's."""
    if are_dates(values) or name == "date":
        return 1 if are_dates(values) and name == "date" else None
    if are_numbers(values) != (name in _NUMERIC):
        return None
    if name == "action":
        if not may_be_words(values):
            return None
        return 4 * any(action_of(x, OWN) in _SIDES for x in values) + 1 / len(set(values)) / 2
    if name == "symbol":
        return sum(x.isupper() and bool(_TICKER.fullmatch(x)) and not numbers.currency_of(x) for x in values) / len(
            values
        )
    whole = sum(value.lstrip("-").isdigit() and len(value) < 7 for value in values) / len(values)
    return whole / 2 if name == "quantity" else (1 - whole) / 2


def _factors(table: Table) -> tuple[set[int], set[int]]:
    """The columns of which, in the first rows, two multiply to a third, and those third columns."""
    found: set[int] = set()
    products: set[int] = set()
    for row in table.rows[:10]:
        parsed = ((at, numbers.parse(cell)) for at, cell in enumerate(row.cells[:40]))
        figures = [(at, abs(float(min(x.readings.values(), key=abs)))) for at, x in parsed if x]
        figures = [(at, value) for at, value in figures if value not in (0, 1)][:12]
        for (first, a), (second, b), (third, product) in permutations(figures, 3):
            if math.isclose(a * b, product, rel_tol=0.01):
                found |= {first, second}
                products.add(third)
    return found, products
