"""Sums in which a calculator is one link: a fetched figure goes into it, or its result goes on into another."""

import re
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.guide.calculators import calculation, plain
from finagent.agent.guide.lines import PRICE_TOOL, Line, lines_in
from finagent.agent.guide.sums import Sum
from finagent.agent.guide.wanted import WAY, Wanted
from finagent.language.mentions import Mention, replaced
from finagent.language.reader import read
from finagent.market.currencies import major

_FIGURES = ("amount", "number", "rate", "duration")
_SPREAD = re.compile(
    r"(?: \w+){0,2},? (?:and )?(plus|add|minus|less|\+) (\d+(?:\.\d+)?) ?(?:%|(?:percentage )?points?|percent)"
)
_DATING = re.compile(r"(?:\b(?:its|last|latest|most|recent|annual|fiscal|full|year\S*|FY|trailing|current) )*$", re.I)
_INSTEAD = re.compile(
    r",? (?:instead of|rather than|versus|vs\.?|compared (?:to|with)|against|than|or|(?<=% )to) ", re.I
)
_LINKING = re.compile(r"(?:\W|\b(?:an?|the|at|over|for|in|on|one|loan|mortgage|term|rate|years?|taking|of)\b)*", re.I)
_APART = re.compile(r"\b(?:diff\w*|save|saving|extra|gap|how much (?:\w+ )?(?:\w+er|more|less))\b", re.I)
# What a calculator's result is about: the first key whose words the question has, and which the result has too.
_RESULTS = (
    ("total_interest", r"interest(?! rate)"),
    ("total_paid", r"\b(?:in (?:all|total)|overall|altogether|total (?:cost|paid|repa\w+))"),
    ("gain", r"\b(?:profit|gain|loss)"),
    ("total_interest", r"^(?!.*\b(?:month|payment|emi)).*\b(?:sav|life of)"),
    ("monthly_payment", ""),
    ("final_value", r"^(?!.*\bhow much\b[^.?]*\b(?:save|put|set aside)\b[^.?]*\bmonth)"),
    ("monthly_contribution", ""),
    ("current_value", ""),
)


class Feed(NamedTuple):
    """A question that is for a calculator once a fetched figure stands in it."""

    line: Line
    template: str
    times: float = 1
    plus: float = 0

    def question(self, value: float) -> str:
        return self.template.replace("§", plain(round(value * self.times + self.plus, 4)))


def feed(text: str) -> Feed | None:
    reading = read(text)
    named = [each for each in reading.sure if "instrument" in each.readings and each.kind not in _FIGURES]
    if len(named) != 1 or not reading.kinds & {"rate", "duration"} or "date" in reading.kinds:
        return None
    name, price = named[0], Line("Price", PRICE_TOOL)
    if getattr(name.readings.get("listing"), "kind", None) == "yield":
        if re.search(r"(?i)\b(?:twice|double|times|half|above|over|below|under)(?: \S+){0,2} $", text[: name.start]):
            return None
        spread = _SPREAD.match(text, name.end)
        plus = float(spread[2]) * (1 if spread[1] in ("plus", "add", "+") else -1) if spread else 0
        return Feed(price, f"{text[: name.start]}§%{text[spread.end() if spread else name.end :]}", plus=plus)
    # A calculator would take "falls 10% a year" for growth.
    if "rate" not in reading.kinds or any(not way["up"] for way in WAY.finditer(text)):
        return None
    if len(counts := Wanted(text, reading.mentions).counts) == 1:
        rest = replaced(text, {name: "", counts[0]: "§"})
        return Feed(price, re.sub(r"\b(?:shares?|units?|stock|sell|sold)\b(?: of)?", "", rest), counts[0].value)
    rest = replaced(text, {name: ""})
    flows = [(match, line) for match, line in lines_in(rest) if line.label == "Free cash flow"]
    if flows or re.search(r"\b(?:dcf|discounted cash)", text, re.I):
        match, line = (flows or lines_in("fcf"))[0]
        before, after = (rest[: match.start()], rest[match.end() :]) if flows else (f"{rest} ", "")
        return Feed(line, f"{_DATING.sub('', before)}free cash flow of §{after}")
    return None


def alternatives(text: str) -> tuple[str, str] | None:
    """The question once with each of two sets of terms: "15 years at 5% instead of 30 at 6%"."""
    figures = [each for each in read(text).sure if each.kind in _FIGURES]
    for joint in _INSTEAD.finditer(text):
        end, free, swaps = joint.end(), [each for each in figures if each.end <= joint.start()], {}
        for new in (each for each in figures if each.start >= joint.end()):
            # What the first terms do not have too is common to both.
            old = _counterpart(new, [each for each in free if each not in swaps], text)
            if not (old and _LINKING.fullmatch(text, end, new.start)):
                break
            is_bare = new.kind == "number" and old.kind != "number"
            end, swaps[old] = new.end, re.sub(r"\d[\d,.]*|^\w+", new.text, old.text, count=1) if is_bare else new.text
        if swaps:
            first = text[: joint.start()] + text[end:]
            return first, replaced(first, swaps)
    return None


def _counterpart(new: Mention, earlier: Sequence[Mention], text: str) -> Mention | None:
    """The last figure of the same kind. A bare number is like the one nearest in size."""
    if new.kind != "number":
        return next((each for each in reversed(earlier) if each.kind == new.kind), None)
    wanted = "rate" if re.search(r"\bat $", text[: new.start]) else None
    fitting = [each for each in earlier if each.value > 0 and wanted in (None, each.kind)]
    return min(fitting, key=lambda each: abs(log(each.value / new.value)), default=None) if new.value > 0 else None


def afterwards(text: str, calls: Sequence[Call]) -> list[Sum]:
    """The difference between two results of one calculator, or one result in other money."""
    if not all(call.ok and call.tool == calls[0].tool and call.tool != "calculate" for call in calls):
        return []
    key = next((key for key, words in _RESULTS if calls[0].data.get(key) and re.search(words, text, re.I)), None)
    if not key or not calls[0].tool.startswith(("calculate_", "backtest")):
        return []
    values, name = [round(call.data[key], 2) for call in calls], key.replace("_", " ")
    is_for_a_year = re.search(r"(?i)\b(?:first|per|each|a) year\b(?<!% a year)(?<!% per year)", text)
    if len(set(values)) == len(calls) == 2 and _APART.search(text) and not is_for_a_year:
        gap = calculation(" - ".join(map(plain, sorted(values, reverse=True))))
        return [Sum(gap, f"The calculation is the difference in {name}.")]
    mentions = read(text).mentions
    written = {major(each.currency) for each in mentions if each.currency}
    source = calls[0].data.get("currency") or (written.pop() if len(written) == 1 else None)
    targets = {each.value for each in Wanted(text, mentions).targets} - {source}
    if len(calls) > 1 or not source or len(targets) != 1:
        return []
    pair = {"from_currency": source, "to_currency": targets.pop(), "amount": values[0]}
    return [Sum(DirectCall("get_currency_exchange_rate", pair), f"The sum converted is the {name}, at today's rate.")]
