"""Sums across several instruments or amounts: a total, a difference, an average, one priced in another."""

import re
from collections.abc import Sequence

from finagent.agent.answer import Call
from finagent.agent.guide.calculators import calculation, plain
from finagent.agent.guide.card_figures import one_from_each
from finagent.agent.guide.lines import FUND_TOOL, lines_in
from finagent.agent.guide.sums import Sum, quantity
from finagent.agent.guide.wanted import Wanted
from finagent.language.numbers import NUMBER_WORD, number_of
from finagent.language.reader import read

_DIFFERENCE = re.compile(
    r"\b(?:diff\w*|spread|gap|minus|subtract|apart|how much (?:\w+er|more|less)|by how (?:much|many)|"
    r"how many .{0,20}points)\b",
    re.I,
)
_RATIO = re.compile(r"\b(?:how many times|divided by|(?:to|/|and) ?\w+ ratio|ratio (?:of|between))\b", re.I)
# "Total debt" is the name of a line.
_TOTAL = re.compile(
    r"\b(?:combined|(?:al)?together|total(?! (?:debt|assets|revenue|sales|liabilities|equity|return))|sum|adds? up|"
    r"the lot|in all|all (?:up|told)|comes? to)\b",
    re.I,
)
_AGAINST = re.compile(r"\b(?:than|which|or|vs|versus|left|compared?)\b|\bsell\b.*\bbuy\b", re.I)
_REVERSED = re.compile(r"\b(?:go(?:es)? into|fits? in(?:to)?|(?:subtract|take)\b.*\bfrom)\b", re.I)
_MEAN = re.compile(r"\b(?:average|mean)\b(?! (?:daily |price |analyst )?(?:volume|target))", re.I)
_SHARE = re.compile(r"\bas an? (?:percent\w*|%|share) of\b|(?P<reversed>\bwhat (?:percent\w*|%|share) of\b)", re.I)
_BUYS = re.compile(r"\bhow (?:many|much)\b.*\b(?:buys?|get|worth|equals?|afford)\b", re.I)
_COUNT = rf"(\d\d?|{NUMBER_WORD})"
_TOP = re.compile(rf"\b(?:top|largest|biggest|first) {_COUNT}|\b{_COUNT} (?:largest|biggest|top|heaviest)", re.I)


def top_count(text: str) -> int:
    """How many of a fund's holdings are to be added up. With 0, the question only wants them listed."""
    is_total = _TOTAL.search(text) or re.search(r"(?i)\b(?:what (?:percent\w*|%|share)|how much|concentrat\w+)", text)
    return int(number_of(top[1] or top[2])) if is_total and (top := _TOP.search(text)) else 0


def is_swap(text: str) -> bool:
    """Whether it asks how much of one instrument a quantity of another buys."""
    reading = read(text)
    figures = [each for each in reading.sure if each.kind in ("number", "amount", "rate", "date", "window")]
    counts = Wanted(text, reading.mentions).counts
    return len(reading.instruments) == 2 and bool(_BUYS.search(text)) and len(figures) == len(counts) == 1


def following(text: str, calls: Sequence[Call]) -> list[Sum]:
    if not all(call.ok for call in calls):
        return []
    if [call.tool for call in calls] == [FUND_TOOL]:
        weights = [each["weight_pct"] for each in calls[0].data["holdings"]][: top_count(text)]
        total = calculation(" + ".join(plain(weight) for weight in weights if weight))
        return [Sum(total, "The calculation is in percent.")] if 1 < len(weights) == top_count(text) else []
    if {call.tool for call in calls} == {"get_currency_exchange_rate"}:
        return _converted(text, calls)
    lines = {line for _, line in lines_in(read(text).masked) if line.name != "Price"}
    label = next((line.label for line in lines if line.tool == calls[0].tool), None)
    found, wanted = one_from_each(calls, text, label), Wanted(text, read(text).mentions)
    currencies, values = {each.currency for each in found}, [plain(each.value) for each in found]
    # Returns can be set against each other, but their total or average is not what is asked for.
    is_returns = not currencies - {None} and any({"window", "start"} & set(call.arguments) for call in calls)
    if len(found) < 2 or len(currencies) > 1 or (is_returns and not _DIFFERENCE.search(text)):
        return []
    # Share prices must not stand in for a figure that was not fetched.
    if len(lines) > 1 or any(line.has_periods and line.tool != calls[0].tool for line in lines):
        return []
    quarterly = ", for the last quarter" * ("Quarter to" in calls[0].text)
    unit = f"The calculation is in {found[0].currency}{quarterly}." if found[0].currency else ""
    if is_swap(text):
        held = next(each for each in read(text).sure if each.start >= wanted.counts[0].end)
        at = int(held.readings.get("instrument") == read(text).instruments[1])
        count = wanted.counts[0].value
        return [quantity(count * found[at].value, found[1 - at].value, text, f"{plain(count)} * {values[at]}")]
    if len(wanted.counts) == len(found):
        parts = [f"{plain(count.value)} * {value}" for count, value in zip(wanted.counts, values, strict=True)]
        if not (_AGAINST.search(text) or _DIFFERENCE.search(text)):
            return [Sum(calculation(" + ".join(parts)), unit)]
        return [Sum(calculation(each), unit) for each in (*parts, *[" - ".join(parts)] * (len(parts) == 2))]
    return [] if wanted.counts or {each.value for each in wanted.targets} - currencies else _across(text, values, unit)


def _across(text: str, values: Sequence[str], unit: str) -> list[Sum]:
    """Without a `unit` the figures are rates or multiples, which have no total."""
    ordered = values[::-1] if _REVERSED.search(text) else values
    if (share := _SHARE.search(text)) and (len(values) > 2 or _TOTAL.search(text)):
        return []
    if share:
        part, whole = values[::-1] if share["reversed"] else values
        return [Sum(calculation(f"{part} / {whole} * 100", 4), "The calculation is in percent.")]
    if len(values) == 2 and _RATIO.search(text):
        return [Sum(calculation(" / ".join(ordered), 4))]
    if len(values) == 2 and _DIFFERENCE.search(text):
        return [Sum(calculation(" - ".join(ordered)), unit)]
    if _MEAN.search(text):
        mean = calculation(f"({' + '.join(values)}) / {len(values)}", 4)
        return [Sum(mean, "The calculation is the simple average.")]
    if not (unit and _TOTAL.search(text)):
        return []
    if against := re.search(r"(?i)\b(?:than|minus)\b", text):
        is_first_alone = len(read(text[: against.start()]).instruments) == 1
        return [Sum(calculation(f"{values[0]} - ({' + '.join(values[1:])})"), unit)] if is_first_alone else []
    return [Sum(calculation(" + ".join(values)), unit)]


def _converted(text: str, calls: Sequence[Call]) -> list[Sum]:
    """The total or the difference of several sums, once they are in one currency."""
    if len(calls) < 2 or len({call.data["to_currency"] for call in calls}) > 1:
        return []
    values = [plain(round(call.data["converted"], 2)) for call in calls]
    return _across(text, values, f"The calculation is in {calls[0].data['to_currency']}.")
