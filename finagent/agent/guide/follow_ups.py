"""Spells out what a follow-up points to: a row of the last list, the last two instruments, or the last term."""

import re
from typing import Any

from finagent.agent.guide import glossary
from finagent.agent.subject import instruments_in
from finagent.agent.turns import Turn
from finagent.language.reader import read
from finagent.language.words import terms
from finagent.selection import is_follow_up

_PLACES = {"former": 0, "first": 0, "top": 0, "biggest": 0, "largest": 0, "second": 1, "latter": 1, "third": 2}
_ROW = re.compile(
    rf"\b(?:the|that) (?:({'|'.join(_PLACES)}) (?:one|stock|company|holding|name)(?: (?:on|in) (?:that|the) list)?|"
    r"(former|latter))\b",
    re.I,
)
_BOTH = re.compile(
    r"\b(?:the first (?:one )?(?:to|and|by|over) the second(?: one)?|the two|both(?: of them)?|them|they|those two)\b|"
    r"(?<=\bdifference)\W*$|(?<=\bgap)\W*$|(?<=\bratio)\W*$|^(?=\W*which (?:one )?(?:is|has|was)\b)",
    re.I,
)
_IT = re.compile(r"\b(?:it|that)\b(?= (?:for|at|of)\b)", re.I)
_ITS = re.compile(r"\bits\b", re.I)
_REPEAT = re.compile(r"\b(?:and|what|about|how|much|was|that|again|there|one|so|ok\w*)\b", re.I)


def spelt_out(turn: Turn) -> str:
    """The question as it would be asked alone, where it needs more than the last turn's subject and calls."""
    text, earlier = turn.question, turn.earlier
    if not earlier:
        return text
    named = [[name for call in each.lookups for name in instruments_in(call.arguments)] for each in earlier]
    if read(text).instruments:
        term = "" if earlier[-1].calls else glossary.term_in(earlier[-1].question)
        return _IT.sub(term, text, 1) if term else text
    is_sum = earlier[-1].calls and all(call.tool.startswith("calculate_") for call in earlier[-1].calls)
    if is_sum and [each.kind for each in read(text).sure] == ["currency"] and not is_follow_up(earlier[-1].question):
        return f"{earlier[-1].question} {text}"
    last = list(dict.fromkeys(named[-1] if len(set(named[-1])) > 1 else [n for each in named[-2:] for n in each]))
    if row := _ROW.search(text):
        listed = next(filter(None, (symbols_in(call.data) for call in turn.calls_before)), last)
        at = _PLACES[(row[1] or row[2]).lower()]
        return text.replace(row[0], listed[at]) if at < len(listed) else text
    if len(last) == 2 and len(set(named[-1])) == 1 and (both := _BOTH.search(text)):
        opening = read(earlier[-2].question)
        name = next((each for each in opening.sure if each.readings.get("instrument") in opening.instruments), None)
        # A follow-up with a measure of its own does not also want the earlier one.
        asked = opening.text.replace(name.text, "") if name and not glossary.term_in(text) else ""
        return f"{text[: both.start()]} {' and '.join(last)} {text[both.end() :].rstrip(' ?')} {_bare(asked)}"
    if not named[-1] and (subjects := next(filter(None, reversed(named)), None)) and len(set(subjects)) == 1:
        return _ITS.sub(f"{subjects[0]}'s", text.rpartition(":")[2], 1) if _ITS.search(text) else text
    return text


def _bare(question: str) -> str:
    return re.sub(r"(?i)\b(?:what(?:['’]s| is| are)?|the|of|how much)\b|\?", "", question).strip()


def is_on_the_card(turn: Turn) -> bool:
    """Whether a fragment such as "total interest on that?" only asks for a line of the last result."""
    asked = set(terms(_REPEAT.sub("", turn.question)))
    shown = set(terms(" ".join(call.text for call in turn.calls_before if call.ok)))
    return bool(asked) and asked <= shown and not read(turn.question).sure


def symbols_in(data: Any) -> list[str]:
    """The instruments of a result that is a list of them, in its order."""
    values = data.values() if isinstance(data, dict) else ()
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return [symbol for rows in lists[:1] for row in rows if (symbol := row.get("listing", row).get("symbol"))]
