"""The sums that follow a look-up: a holding's value, a price in another currency, a return, a difference."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.direct.profiles import Profile
from finagent.agent.direct.vocabulary import words_of
from finagent.agent.guide.calculators import calculation, plain, set_aside
from finagent.agent.guide.card_figures import AT_TARGET, Money, figures_of, rows_of
from finagent.agent.guide.lines import PRICE_TOOL, STATS_TOOL
from finagent.agent.subject import instruments_in
from finagent.language.mentions import Mention
from finagent.language.reader import read


def _stems(words: str) -> set[str]:
    return {word.stem for word in words_of(words)}


WORDS = _stems("value worth profit loss gain return make made lose lost bought paid sold cost buy cash hold own share")
WORDS |= _stems("how many rise fall fell drop convert total account percent percentage")

OPERATORS = _stems("minus plus divided by times ratio")
EXTREME = re.compile(r"\b(?:below|above|off|from|under|over)\b.{0,20}\b52.?w\w* (high|low)\b", re.I)

_UNITS = re.compile(
    r" ?(?:of )?(?:[\w&.'’-]+ ){0,4}?(?:shares?|units?|ounces?|oz|barrels?|coins?|stocks?)\b| of (?:them|those)\b", re.I
)
_BOUGHT = re.compile(
    r"\b(?:bought|paid|put|invested|got in(?:to)?|purchased|cost basis|average (?:cost|price)|avg|entry|picked up)\b",
    re.I,
)
_PRICED = re.compile(r"(?:\bat|@|\b(?:basis|cost|price|avg|entry)(?: is| was| of)?) ?$", re.I)
_EACH = re.compile(r" ?(?:each|apiece|(?:a|per) (?:share|coin|unit|ounce))", re.I)
_BUDGET = re.compile(r"\bhow (?:many|much)\b.*\b(?:buys?|get|afford|purchase)\b", re.I)
_DIFFERENCE = re.compile(r"\b(?:diff\w*|spread|gap|minus|how much (?:\w+er|more|less)|by how much)\b", re.I)
_RATIO = re.compile(r"\b(?:how many times|divided by|(?:to|/) ?\w+ ratio|ratio (?:of|between))\b", re.I)
_TOTAL = re.compile(r"\b(?:combined|(?:al)?together|total|sum|adds? up|the lot|in all|all (?:up|told)|comes? to)\b", re.I)
_SHARE = re.compile(r"\bas an? (?:percent\w*|%|share) of\b|(?P<reversed>\bwhat (?:percent\w*|%|share) of\b)", re.I)
_WAY = re.compile(
    r"\b(?:(?P<up>rises?|rose|gains?|climbs?|jumps?|up|above|higher)|falls?|fell|drops?|down|below|lower)\b", re.I
)
_INCOME = re.compile(r"\b(?:income|collect|pays? me|paid out|(?:get|earn|receive) (?:a|per|each) year)\b", re.I)
_DAYS_GAIN = re.compile(r"(?i)^(?!.*\b(?:worth|value|s[eo]l[dl])).*\b(?:ma[kd]e|los[et]|gain)[^.?]* today\b(?!['’])")
_TARGET = re.compile(r"\b(?:in|into|to|many) $", re.I)


class Sum(NamedTuple):
    call: DirectCall
    note: str = ""
    """What the calculator's bare result is."""
    price: float | None = None
    """For a conversion of a budget: what the result is then divided by."""


def taken_later(mentions: Sequence[Mention], text: str, tool: Profile) -> list[Mention]:
    """The mentions that a sum will use, so that `tool` need not."""
    if tool.is_calculation:
        # A count of shares is not the amount of a backtest.
        wanted = Wanted(text, mentions)
        return [*wanted.targets, *(wanted.counts if "ticker" in tool.fills else set_aside(tool.name, mentions, text))]
    if "from_currency" in tool.fills:
        return []
    wanted = Wanted(text, mentions)
    targets = [] if "currency" in tool.fills else wanted.targets
    return [each for each in (*wanted.counts, *targets, wanted.paid, wanted.budget, wanted.move) if each]


def is_holding(text: str, inherited: Sequence[str] = ()) -> bool:
    """Whether the question is about a quantity of an instrument, or what was paid for it."""
    reading = read(text)
    wanted = Wanted(text, reading.mentions)
    is_dated = bool(reading.kinds & {"date", "window"}) and not wanted.paid
    is_sum = wanted.counts or wanted.paid or wanted.budget or wanted.move
    return bool((is_sum if reading.instruments else inherited and wanted.counts) and not is_dated)


def look_ups(text: str) -> dict[str, float]:
    """The scores of the tools that give the figure by which a holding is multiplied."""
    if AT_TARGET.search(text):
        return {"get_analyst_ratings": 1.3}
    if _INCOME.search(text) and not (_BOUGHT.search(text) or _WAY.search(text)):
        return {"get_dividends": 1.3}
    return {PRICE_TOOL: 0.9, "get_crypto_price": 1.1}


def following(text: str, calls: Sequence[Call]) -> list[Sum]:
    """The sums that the question asks for on these results."""
    if (extreme := EXTREME.search(text)) and [call.tool for call in calls if call.ok] == [PRICE_TOOL, STATS_TOOL]:
        price, level = calls[0].data["price"], calls[1].data[f"year_{extreme[1].lower()}"]
        call = calculation(f"({plain(price)} / {plain(level or 0)} - 1) * 100")
        return [Sum(call, f"The calculation is the price against that {extreme[1]}, in percent.")] if level else []
    wanted = Wanted(text, read(text).mentions)
    if _TOTAL.search(text) and (converted := _converted(calls)):
        return [converted]
    label = "Change" if wanted.counts and _DAYS_GAIN.search(text) and not (wanted.paid or wanted.move) else None
    found = [each for call in calls for each in figures_of(call, text, label)]
    if not found or len(found) != len(calls) + sum(len(rows_of(call)) - 1 for call in calls if rows_of(call)):
        return []
    counts = [each.value for each in wanted.counts]
    if label and len(found) == 1:
        change = calculation(f"{plain(counts[0])} * {plain(found[0].value)}")
        return [Sum(change, f"The calculation is the day's gain or loss, in {found[0].currency}.")]
    if len(found) == 1:
        return list(_on_one(wanted, found[0], counts[0] if counts else None))
    currencies = {each.currency for each in found}
    unit = f"The calculation is in {found[0].currency}." if found[0].currency else ""
    if len(counts) == len(found) and len(currencies) == 1:
        total = " + ".join(f"{plain(count)} * {plain(each.value)}" for count, each in zip(counts, found, strict=True))
        return [Sum(calculation(total), unit)]
    if {each.value for each in wanted.targets} - currencies or (wanted.targets and len(currencies) > 1):
        return [made for each in found for made in _on_one(wanted, each, None)]
    values = [plain(each.value) for each in found]
    if (share := _SHARE.search(text)) and len(found) == 2 and len(currencies) == 1:
        part, whole = values[::-1] if share["reversed"] else values
        return [Sum(calculation(f"{part} / {whole} * 100"), "The calculation is in percent.")]
    for pattern, sign, note in ((_RATIO, " / ", ""), (_DIFFERENCE, " - ", unit), (_TOTAL, " + ", unit)):
        if len(currencies) == 1 and pattern.search(text) and (len(found) == 2 or pattern is _TOTAL):
            return [Sum(calculation(sign.join(values)), note)]
    return []


def _converted(calls: Sequence[Call]) -> Sum | None:
    """The total of several sums in one currency."""
    made = [call.data for call in calls if call.ok and call.tool == "get_currency_exchange_rate"]
    if not 1 < len(made) == len(calls) or len({each["to_currency"] for each in made}) > 1:
        return None
    total = " + ".join(plain(round(each["converted"], 2)) for each in made)
    return Sum(calculation(total), f"The calculation is in {made[0]['to_currency']}.")


def unworked(text: str, calls: Sequence[Call]) -> list[str]:
    """The words that asked for a sum, for when none could be made."""
    mentions = read(text).mentions
    wanted, shown = Wanted(text, mentions), " ".join(call.text for call in calls)
    if not any(instruments_in(call.arguments) for call in calls):
        # A calculator's result is in the money that it was given.
        written = {each.currency for each in mentions} - {None}
        return [each.text for each in wanted.targets[:1] if written and each.value not in (*written, *shown.split())]
    given = [value for call in calls for value in call.arguments.values()]
    figures = (*wanted.counts, wanted.paid, wanted.budget, wanted.move)
    left = [each for each in figures if each and each.value not in given]
    return [each.text for each in (*left, *(each for each in wanted.targets if each.value not in shown))]


class Wanted:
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
        rates = [each for each in sure if each.kind == "rate"]
        # In "Apple is down; what if it rises 10%?" the word next to the rate decides.
        ways = _WAY.finditer(text) if rates else ()
        self.way = min(ways, key=lambda way: max(rates[0].start - way.end(), way.start() - rates[0].end), default=None)
        self.move = rates[0] if len(rates) == 1 and self.way and not sums else None
        currencies = [each for each in sure if each.kind == "currency"]
        self.targets = list(dropwhile(lambda each: not _TARGET.search(text, 0, each.start), currencies))


def _on_one(wanted: Wanted, figure: Money, count: float | None) -> Iterator[Sum]:
    value, currency = figure
    if currency is None:
        return
    written = {each.currency for each in (wanted.paid, wanted.budget) if each} - {None}
    if written - {currency}:
        if wanted.budget and not wanted.paid:
            pair = {"from_currency": wanted.budget.currency, "to_currency": currency, "amount": wanted.budget.value}
            yield Sum(DirectCall("get_currency_exchange_rate", pair), "The calculation gives the quantity.", value)
        return
    if wanted.move and wanted.way:
        held, sign = f"{plain(count)} * " if count else "", "+" if wanted.way["up"] else "-"
        expression = f"{held}{plain(value)} * (1 {sign} {plain(wanted.move.value)} / 100)"
        yield Sum(calculation(expression), f"The calculation is the value after that move, in {currency}.")
    elif wanted.paid:
        arguments = {"buy_price": wanted.paid.value, "current_price": value}
        if cost := (count * wanted.paid.value if count else wanted.budget and wanted.budget.value):
            arguments["amount_invested"] = cost
        yield Sum(DirectCall("calculate_investment_return", arguments), f"The return is in {currency}.")
    elif wanted.budget:
        expression = f"{plain(wanted.budget.value)} / {plain(value)}"
        yield Sum(calculation(expression), "The calculation gives the quantity.")
    elif others := [each.value for each in wanted.targets if each.value != currency]:
        for other in others:
            pair = {"from_currency": currency, "to_currency": other}
            yield Sum(DirectCall("get_currency_exchange_rate", pair | {"amount": round(value * (count or 1), 8)}))
    elif count:
        expression = f"{plain(count)} * {plain(value)}"
        yield Sum(calculation(expression), f"The calculation is in {currency}.")
