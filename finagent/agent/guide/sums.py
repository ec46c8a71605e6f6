"""The sums that follow a look-up: a holding's value, a price in another currency, a return, a difference."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.direct.profiles import Profile
from finagent.agent.direct.vocabulary import words_of
from finagent.agent.subject import instruments_in
from finagent.language.mentions import Mention
from finagent.language.reader import read
from finagent.language.words import terms
from finagent.market.currencies import major, to_major


def _stems(words: str) -> set[str]:
    return {word.stem for word in words_of(words)}


PRICE_TOOL = "get_stock_quote"
STATS_TOOL = "get_company_key_stats"
_LOAN_TOOL = "calculate_loan_payment"
WORDS = _stems("value worth profit loss gain return make made lose lost bought paid sold cost buy cash hold own share")
WORDS |= _stems("how many")

OPERATORS = _stems("minus plus divided by times ratio")
EXTREME = re.compile(r"\b(?:below|above|off|from|under|over)\b.{0,20}\b52.?w\w* (high|low)\b", re.I)

_PERIODS_A_YEAR = {"annual": 1, "year": 1, "once a year": 1, "semi": 2, "half": 2, "quarter": 4, "daily": 365}
_COMPOUNDED = re.compile(rf"compound\w* ({'|'.join(_PERIODS_A_YEAR)})|(annual|quarter|daily)\w* compounding", re.I)
_UNITS = re.compile(r" ?(?:of )?(?:[\w&.'’-]+ ){0,4}?(?:shares?|units?|ounces?|oz|barrels?|coins?|stocks?)\b", re.I)
_BOUGHT = re.compile(
    r"\b(?:bought|paid|put|invested|got in|purchased|cost basis|average (?:cost|price)|avg|entry|picked up)\b", re.I
)
_PRICED = re.compile(r"(?:\bat|@|\b(?:basis|cost|price|avg|entry)(?: is| was| of)?) ?$", re.I)
_EACH = re.compile(r" ?(?:each|apiece|(?:a|per) (?:share|coin|unit|ounce))", re.I)
_BUDGET = re.compile(r"\bhow (?:many|much)\b.*\b(?:buy|get|afford|purchase)\b", re.I)
_DIFFERENCE = re.compile(r"\b(?:diff\w*|spread|gap|minus|how much (?:\w+er|more|less)|by how much)\b", re.I)
_RATIO = re.compile(r"\b(?:how many times|divided by|(?:to|/) ?\w+ ratio|ratio (?:of|between))\b", re.I)
_TOTAL = re.compile(r"\b(?:combined|together|in total|total|sum|add up)\b", re.I)
_TARGET = re.compile(r"\b(?:in|into|to|many) $", re.I)
_DOWN = re.compile(r" ?(?:as (?:a |the )?)?(?:down|deposit)\b", re.I)
_DOWN_OF = re.compile(r"\b(?:down ?payment|deposit)(?: of| is)? $", re.I)


class Money(NamedTuple):
    value: float
    currency: str | None


class Sum(NamedTuple):
    call: DirectCall
    note: str = ""
    """What the calculator's bare result is."""


def taken_later(mentions: Sequence[Mention], text: str, tool: Profile) -> list[Mention]:
    """The mentions that a sum will use, so that `tool` need not."""
    if tool.is_calculation:
        return [each for each in mentions if tool.name == _LOAN_TOOL and _is_down_payment(each, text)]
    if "from_currency" in tool.fills:
        return []
    wanted = _Wanted(text, mentions)
    target = None if "currency" in tool.fills else wanted.target
    return [each for each in (*wanted.counts, target, wanted.paid, wanted.budget) if each]


def is_holding(text: str) -> bool:
    """Whether the question is about a quantity of an instrument, or what was paid for it."""
    reading = read(text)
    wanted = _Wanted(text, reading.mentions)
    is_dated = bool(reading.kinds & {"date", "window"}) and not wanted.paid
    return bool(reading.instruments and (wanted.counts or wanted.paid or wanted.budget) and not is_dated)


def adjusted(call: DirectCall, text: str) -> DirectCall:
    """A loan is the price less the down payment, and a lump sum compounds as often as the question says."""
    arguments = call.arguments
    often = _COMPOUNDED.search(text)
    if often and call.tool == "calculate_compound_growth" and len(arguments) == 3 and "principal" in arguments:
        times = _PERIODS_A_YEAR[(often[1] or often[2]).lower()]
        principal, rate, years = (_plain(arguments[name]) for name in ("principal", "annual_rate_pct", "years"))
        return DirectCall(
            "calculate", {"expression": f"{principal} * (1 + {rate} / {100 * times}) ^ ({years} * {times})"}
        )
    down = next((each for each in read(text).mentions if _is_down_payment(each, text)), None)
    if down is None or call.tool != _LOAN_TOOL or re.search(r"\b(?:borrow\w*|after)\b", text, re.I):
        return call
    price = arguments["principal"]
    paid = price * down.value / 100 if down.kind == "rate" else down.value
    return DirectCall(call.tool, arguments | {"principal": price - paid})


def following(text: str, calls: Sequence[Call]) -> list[Sum]:
    """The sums that the question asks for on these results."""
    if (extreme := EXTREME.search(text)) and [call.tool for call in calls if call.ok] == [PRICE_TOOL, STATS_TOOL]:
        price, level = calls[0].data["price"], calls[1].data[f"year_{extreme[1].lower()}"]
        call = DirectCall("calculate", {"expression": f"({_plain(price)} / {_plain(level or 0)} - 1) * 100"})
        return [Sum(call, f"The calculation is the price against that {extreme[1]}, in percent.")] if level else []
    wanted = _Wanted(text, read(text).mentions)
    found = [each for call in calls for each in _figures(call, text)]
    if not found or len(found) != len(calls) + sum(len(_rows(call)) - 1 for call in calls if _rows(call)):
        return []
    counts = [each.value for each in wanted.counts]
    if len(found) == 1:
        return list(_on_one(wanted, found[0], counts[0] if counts else None))
    currencies = {each.currency for each in found}
    unit = f"The calculation is in {found[0].currency}." if found[0].currency else ""
    if len(counts) == len(found) and len(currencies) == 1:
        total = " + ".join(f"{_plain(count)} * {_plain(each.value)}" for count, each in zip(counts, found, strict=True))
        return [Sum(DirectCall("calculate", {"expression": total}), unit)]
    if wanted.target:
        return [made for each in found for made in _on_one(wanted, each, None)]
    values = [_plain(each.value) for each in found]
    for pattern, sign, note in ((_RATIO, " / ", ""), (_DIFFERENCE, " - ", unit), (_TOTAL, " + ", unit)):
        if len(currencies) == 1 and pattern.search(text) and (len(found) == 2 or pattern is _TOTAL):
            return [Sum(DirectCall("calculate", {"expression": sign.join(values)}), note)]
    return []


def unworked(text: str, calls: Sequence[Call]) -> list[str]:
    """The words that asked for a sum, for when none could be made."""
    if not any(instruments_in(call.arguments) for call in calls):
        return []
    wanted, shown = _Wanted(text, read(text).mentions), " ".join(call.text for call in calls)
    given = [value for call in calls for value in call.arguments.values()]
    left = [each for each in (*wanted.counts, wanted.paid, wanted.budget) if each and each.value not in given]
    return [
        each.text for each in (*left, wanted.target) if each and not (each is wanted.target and each.value in shown)
    ]


class _Wanted:
    """The mentions that turn a look-up into a sum."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        sure = [each for each in mentions if each.sure]
        starts = {each.start for each in sure if "instrument" in each.readings}
        figures = [each for each in sure if each.kind in ("number", "amount")]
        self.counts = [
            each
            for each in figures
            if not each.currency and each.value > 0 and (each.end + 1 in starts or _UNITS.match(text, each.end))
        ]
        sums = [each for each in figures if each not in self.counts and each.value > 0]
        priced = (each for each in sums if _PRICED.search(text, 0, each.start) or _EACH.match(text, each.end))
        self.paid = next(priced, None) if _BOUGHT.search(text) else None
        others = [each for each in sums if each is not self.paid]
        self.budget = others[0] if len(others) == 1 and (self.paid or _BUDGET.search(text)) else None
        # What "bought at 40 and sold at 55" needs is in the question.
        if self.counts and others:
            self.paid = self.budget = None
        targets = (each for each in sure if each.kind == "currency" and _TARGET.search(text, 0, each.start))
        self.target = next(targets, None)


def _on_one(wanted: _Wanted, figure: Money, count: float | None) -> Iterator[Sum]:
    value, currency = figure
    if currency is None:
        return
    written = {each.currency for each in (wanted.paid, wanted.budget) if each} - {None}
    if written - {currency}:
        return
    if wanted.paid:
        arguments = {"buy_price": wanted.paid.value, "current_price": value}
        if cost := (count * wanted.paid.value if count else wanted.budget and wanted.budget.value):
            arguments["amount_invested"] = cost
        yield Sum(DirectCall("calculate_investment_return", arguments), f"The return is in {currency}.")
    elif wanted.budget:
        expression = f"{_plain(wanted.budget.value)} / {_plain(value)}"
        yield Sum(DirectCall("calculate", {"expression": expression}), "The calculation gives the quantity.")
    elif wanted.target and wanted.target.value != currency:
        amount = float(_plain(value * (count or 1)))
        pair = {"from_currency": currency, "to_currency": wanted.target.value}
        yield Sum(DirectCall("get_currency_exchange_rate", pair | {"amount": amount}))
    elif count:
        expression = f"{_plain(count)} * {_plain(value)}"
        yield Sum(DirectCall("calculate", {"expression": expression}), f"The calculation is in {currency}.")


def _figures(call: Call, question: str) -> Iterator[Money]:
    """The figure of a result that the question is about: by its label, or else the headline's. One for each row."""
    if not (call.ok and call.cards and instruments_in(call.arguments)):
        return
    card, asked = call.cards[0], set(terms(question))
    table = card["table"] or {"columns": [], "rows": []}

    def named(labels: Sequence[str]) -> str | None:
        return max((label for label in labels if set(terms(label)) <= asked and terms(label)), key=len, default=None)

    if rows := _rows(call):
        column = table["columns"].index(named(table["columns"][1:]) or table["columns"][1])
        texts = [row[column] for row in rows]
    else:
        unit = "".join(re.findall(r", in( [A-Z]{3})$", card["title"]))
        lines = card["facts"] | {row[0]: row[1] + unit for row in table["rows"] if unit}
        label = named([label for label in lines if not (card["headline"] and label in ("Price", "Change"))])
        texts = [lines[label] if label else card["headline"]]
    for text in texts:
        text = re.sub(r"(?<=\d)T\b", " trillion", re.sub(r"\b(down|up) ", lambda way: "-" * (way[1] == "down"), text))
        if found := next((each for each in read(text).mentions if each.kind in ("amount", "number", "rate")), None):
            currency = found.currency and major(found.currency)
            yield Money(to_major(found.value, found.currency) if found.currency else found.value, currency)


def _rows(call: Call) -> list[list[str]]:
    """The rows of a result that compares the instruments it was asked about."""
    table = call.cards[0]["table"] if call.cards and "tickers" in call.arguments else None
    return table["rows"] if table and table["columns"][0] == "Listing" else []


def _is_down_payment(mention: Mention, text: str) -> bool:
    cued = _DOWN.match(text, mention.end) or _DOWN_OF.search(text, 0, mention.start)
    return bool(cued) and mention.kind in ("rate", "amount", "number")


def _plain(value: float) -> str:
    return f"{value:.8f}".rstrip("0").rstrip(".") if value >= 0 else f"(-{_plain(-value)})"
