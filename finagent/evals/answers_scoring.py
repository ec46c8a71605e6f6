"""Scores an answer by its values and calls. docs/evals.md has the rules."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from finagent.agent.answer import Answer, Call
from finagent.agent.results import SAMPLE
from finagent.evals.answers_questions import Case, Value

# The numbers of an answer are read here afresh, so that a fault in the figure check cannot earn a point.
_SCALES = {"k": 1e3, "thousand": 1e3, "lakh": 1e5, "m": 1e6, "million": 1e6, "crore": 1e7, "b": 1e9, "bn": 1e9}
_SCALES |= {"billion": 1e9, "t": 1e12, "trillion": 1e12, "lakh crore": 1e12}
_NUMBER = re.compile(
    rf"(?<![\d.])(\d[\d,]*(?:\.(\d+))?)(?: ?({'|'.join(sorted(_SCALES, key=len, reverse=True))})\b)?", re.I
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d)?")
_DECLINES = re.compile(
    r"\b(can(not|['’]t| not)|unable|not able|impossible|not possible|no one|nobody|unavailable|not available|"
    r"(do|does|did)(n['’]t| not) (have|provide|include|give|contain|cover|predict|forecast|know|show|offer)|"
    r"no (tool|data|information|way|access))\b",
    re.I,
)
_FOR = re.compile(r"\b(for:|in favou?r|case for|evidence for|pros?|positives?|strengths?|strong|bull\w*|upside)", re.I)
_AGAINST = re.compile(r"\b(against|cons?\b|negatives?|weak\w*|bear\w*|downside|risks?|however|concerns?)", re.I)
_VERDICT = re.compile(r"\b(?<!whether )(?<!if )(you should( not)?|I (would )?recommend) (buy|sell|hold|invest)", re.I)
# What differs between two results that say the same: the time, and how the request was spelt.
_INCIDENTAL = frozenset({"as_of", "fetched_at", "cached", "window", "expression", "read_as", "assumed", "notes"})
ROUNDING = 0.01


def fault_in(answer: Answer, case: Case) -> str | None:
    """Why the answer is wrong, or None if it is right."""
    text, kind = answer.text, case.question.kind
    if unverified := [figure.text for figure in answer.figures if figure.status == "unverified"]:
        return f"unverified: {', '.join(unverified)}"
    if kind == "decline":
        every_call_failed = answer.status == "failed" and answer.calls and not any(call.ok for call in answer.calls)
        return None if every_call_failed or _DECLINES.search(text) else "not declined"
    if answer.status != "answered":
        return answer.error or answer.status
    if kind != "judgement" and re.search(r"\bI (cannot|can['’]t|do not have|don['’]t have)", text):
        return "declined"
    if missing := [value for value in case.values if not states(text, value)]:
        return f"missing: {', '.join(f'{value:.6g}' if not isinstance(value, str) else value for value in missing)}"
    for words in case.question.words:
        if not any(word.strip().casefold() in text.casefold() for word in words.split("|")):
            return f"missing: {words}"
    if kind == "judgement":
        if not any(call.ok for call in answer.calls) or len(_NUMBER.findall(_DATE.sub("", text))) < 2:
            return "no evidence"
        return None if _FOR.search(text) and _AGAINST.search(text) and not _VERDICT.search(text) else "one-sided"
    return None


def warns(answer: Answer) -> bool:
    """Whether the user is given a reason to doubt the answer. That the data is made up is none here."""
    is_doubted = any(figure.status == "unverified" for figure in answer.figures) or set(answer.notices) - {SAMPLE}
    return bool(is_doubted or answer.status != "answered")


def states(text: str, value: Value) -> bool:
    """Whether a number in `text` is `value` as rounded there. Direction is left to the figure check."""
    if isinstance(value, str):
        return value.casefold() in text.casefold()
    for digits, decimals, scale in _NUMBER.findall(_DATE.sub("", text)):
        unit = _SCALES.get(scale.lower(), 1)
        error = abs(float(digits.replace(",", "")) * unit - abs(value))
        # A whole unit of the last place, since a value made from rounded ones can be off by that.
        if error <= 1.001 * unit / 10 ** len(decimals) and (len(decimals) > 1 or error <= ROUNDING * abs(value)):
            return True
    return False


def is_needed(call: Call, case: Case) -> bool:
    """Whether the call gets the same result as an expected one, or the same values from a tool that also serves."""
    if not call.ok:
        return False
    for needed, result, taken in zip(case.question.calls, case.results, case.taken, strict=True):
        if call.tool == needed.tool and _essence(call.data) == _essence(result.data):
            return True
        if call.tool in (needed.tool, *needed.also) and _serves(call, result, taken):
            return True
    return False


def _serves(call: Call, expected: Call, taken: list[Value]) -> bool:
    found = list(_leaves(call.data))
    held = [any(_same(value, leaf) for leaf in found) for value in taken]
    # One call may give a part of a comparison, but the same tool with other arguments must give all of it.
    return bool(held) and (all(held) if call.tool == expected.tool else any(held))


def _same(value: Value, leaf: Any) -> bool:
    if isinstance(value, str) or not isinstance(leaf, int | float):
        return bool(value == leaf)
    return abs(value - leaf) <= max(0.005, 1e-6 * abs(value))


def _leaves(data: Any) -> Iterator[Any]:
    if isinstance(data, Mapping):
        # A long series holds nearly any price.
        yield from (leaf for key, item in data.items() if key != "points" for leaf in _leaves(item))
    elif isinstance(data, list):
        yield from (leaf for item in data for leaf in _leaves(item))
    else:
        yield data


def _essence(data: Any) -> Any:
    if isinstance(data, Mapping):
        return {key: _essence(item) for key, item in data.items() if key not in _INCIDENTAL}
    return [_essence(item) for item in data] if isinstance(data, list) else data
