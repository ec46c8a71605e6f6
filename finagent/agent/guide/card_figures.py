"""Takes from a tool's result the figure that a sum needs, by the label that its card gives it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from finagent.agent.answer import Call
from finagent.agent.subject import instruments_in
from finagent.language.mentions import Mention
from finagent.language.reader import read
from finagent.language.words import terms
from finagent.market.currencies import major, to_major

AT_TARGET = re.compile(r"\b(?:analysts?['’]?s?|price|mean|average|consensus) target\b", re.I)
# Other words for the labels of cards.
_LABELS = {
    "Dividend yield": re.compile(r"\byield", re.I),
    "Mean target": AT_TARGET,
    "Market cap": re.compile(r"\b(?:market value|valuation|mcap)\b", re.I),
}


class Money(NamedTuple):
    value: float
    currency: str | None


def figures_of(call: Call, question: str, label: str | None = None, column: int = 1) -> Iterator[Money]:
    """A result's figure with this label, or the one that the question names, or the headline's. One for each row."""
    if not (call.ok and call.cards and instruments_in(call.arguments)):
        return
    card = call.cards[0]
    asked = set(terms(" ".join([question, *(name for name, words in _LABELS.items() if words.search(question))])))
    table = card["table"] or {"columns": [], "rows": []}

    def named(labels: Sequence[str]) -> str | None:
        return max((label for label in labels if set(terms(label)) <= asked and terms(label)), key=len, default=None)

    if rows := rows_of(call):
        at = table["columns"].index(named(table["columns"][1:]) or table["columns"][1])
        texts, label = [row[at] for row in rows], table["columns"][at]
    else:
        unit = "".join(re.findall(r", in( [A-Z]{3})$", card["title"]))
        lines = card["facts"] | {
            row[0]: row[column] + unit for row in table["rows"] if (unit or label) and column < len(row)
        }
        label = label or named([each for each in lines if not (card["headline"] and each in ("Price", "Change"))])
        texts = [lines.get(label, "") if label else card["headline"]]
    for text in texts:
        text = re.sub(r"(?<=\d)T\b", " trillion", re.sub(r"\b(down|up) ", lambda way: "-" * (way[1] == "down"), text))
        if found := next((each for each in read(text).mentions if each.kind in ("amount", "number", "rate")), None):
            currency = found.currency and major(found.currency)
            value = _unrounded(found, _period(call.data, column), label or "price")
            yield Money(to_major(value, found.currency) if found.currency else value, currency)


def one_from_each(calls: Sequence[Call], question: str, label: str | None = None) -> list[Money]:
    """Empty unless every instrument of the results has the figure."""
    found = [each for call in calls for each in figures_of(call, question, label)]
    return found if len(found) == sum(len(rows_of(call)) or 1 for call in calls) else []


def _unrounded(shown: Mention, data: Any, label: str) -> float:
    """The value behind a card's "4.90B" or "3.14%". A sum on the rounded one would state digits that are wrong."""
    digits = re.search(r"\d[\d,]*(?:\.(\d+))?", shown.text)
    if not (digits and shown.value):
        return float(shown.value)
    step = abs(shown.value) / float(digits[0].replace(",", "")) / 10 ** len(digits[1] or "")
    near = [(key, each) for key, each in _numbers(data, "") if abs(each - shown.value) <= step / 2]
    # Cash and debt may round the same, so the key decides between them.
    _, value = max(near, key=lambda pair: len(set(terms(pair[0])) & set(terms(label))), default=("", shown.value))
    return float(f"{value:.12g}")


def _period(data: Any, column: int) -> Any:
    """Of a statement, only the period of that column: the next one can hold a value that rounds the same."""
    periods = (data["statements"][0] if len(data.get("statements", ())) == 1 else data).get("periods", ())
    return periods[column - 1] if column <= len(periods) else data


def _numbers(data: Any, key: str) -> Iterator[tuple[str, float]]:
    if isinstance(data, dict | list):
        for name, item in data.items() if isinstance(data, dict) else ((key, item) for item in data):
            yield from _numbers(item, str(name))
    elif isinstance(data, int | float):
        yield key, data


def rows_of(call: Call) -> list[list[str]]:
    """The rows of a result that compares the instruments it was asked about."""
    table = call.cards[0]["table"] if call.cards and "tickers" in call.arguments else None
    return table["rows"] if table and table["columns"][0] == "Listing" else []
