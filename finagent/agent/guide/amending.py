"""Applies a follow-up to the arguments of the last call: a new figure, a step from the old one, or a multiple of it."""

import re
from typing import Any

from finagent.agent.direct.planner import PERIODS
from finagent.language.mentions import Mention

_UP, _DOWN = r"(?:up|rise|rose|raise|bump|increase|climb)\w*", r"(?:down|f[ae]ll|drop|cut|lower|reduce)\w*"
_BY = r"(?:(?: \w+){0,3} by)?"
_STEP_BEFORE = re.compile(rf"\b(?:(?P<up>extra|another|add|{_UP}{_BY})|{_DOWN}{_BY}) $", re.I)
_STEP_AFTER = re.compile(
    r" (?:a month )?(?:(?P<up>more|long|high|bigg|larg|lat(?=er))|less|fewer|short|low|small|soon|earl[iy])(?:er)?\b"
    r"(?! (?!each)\w{4})"
)
_TIMES = {"doubl": 2, "twice": 2, "tripl": 3, "halv": 0.5, "half": 0.5}
_SCALING = re.compile(rf"(?<!and a )\b({'|'.join(_TIMES)})\w*(?! a\b)", re.I)
_CLAUSE_END = re.compile(r"\b(?:and|but)\b|[,;]")
# A part of an argument's name, and the words for it. No argument is a payment, so a change to one cannot be made.
_PARTS = {
    "none": r"payment|\bdown\b(?! by| \d)|\boff\b",
    "month": "month|contrib",
    "rate": "rate|return|interest|apr",
    "years": "years|long|time|term",
}
_MONEY = re.compile(r"\b(?:loan|borrow|sav|deposit|amount|price|contribut|invest|put)", re.I)
_SOLD = re.compile(r"\b(?:sold|sell|cashed|exit\w*|got out|stopped|until)\b", re.I)
_SUPPOSING = re.compile(r"\b(?:if|suppose|say|assum\w+|raise|lower|bump|cut|doubl\w+|halve)\b", re.I)


def amended(before: dict[str, Any], changes: dict[str, Any], text: str, only: Mention | None) -> dict[str, Any] | None:
    """`only` is the question's figure, if it has just one. None when it asks for a change that could not be made."""
    old = {name: value for name, value in before.items() if isinstance(value, int | float)}
    if not (old or "cash_flows" in before):
        return _replaced(before, changes)
    if only and (step := _STEP_BEFORE.search(text, 0, only.start) or _STEP_AFTER.match(text, only.end)):
        # To start later is to save for less time.
        is_turned = re.search(r"\b(?:start|beg[ai]n)", text) and re.search("earl|later|sooner", step[0])
        sign = 1 if bool(step["up"]) != bool(is_turned) else -1
        if only.kind == "rate" and _MONEY.search(text) and not re.search(_PARTS["rate"], text, re.I):
            changes = _scaled(old, text, 1 + sign * only.value / 100)
        else:
            changes = {name: old[name] + sign * new if name in old else new for name, new in changes.items()}
    if (times := _SCALING.search(text)) and not re.search(r"\b(?:how long|when)\b", text, re.I):
        clause = _CLAUSE_END.split(text[: times.start()])[-1] + _CLAUSE_END.split(text[times.start() :])[0]
        changes = _scaled(old, clause, _TIMES[times[1].lower()]) | changes
    if "start" in before and "start" in changes and "end" not in changes and _SOLD.search(text):
        return before | {"end" if name == "start" else name: value for name, value in changes.items()}
    return None if not changes and _SUPPOSING.search(text) else _replaced(before, changes)


def _scaled(old: dict[str, float], clause: str, factor: float) -> dict[str, float]:
    """With no word for which figure, it is the first sum of money."""
    part = next((part for part, words in _PARTS.items() if re.search(words, clause, re.I)), None)
    names = [name for name in old if (part in name if part else not re.search("pct|years", name))]
    return {name: round(old[name] * factor, 8) for name in names[:1]}


def _replaced(before: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    dropped = PERIODS if set(PERIODS) & set(changes) else ()
    return {name: value for name, value in before.items() if name not in dropped} | changes
