"""Applies a follow-up to the arguments of the last call: a new figure, a step from the old one, or a multiple of it."""

import re
from collections.abc import Sequence
from typing import Any

from finagent.agent.direct.planner import PERIODS
from finagent.language.mentions import Mention

_UP, _DOWN = (
    r"(?:up|rise|rose|raise|bump|increase|climb|extend|lengthen)\w*",
    r"(?:down|f[ae]ll|drop|cut|lower|reduce|short|knock|shave|trim)\w*",
)
_BY = r"(?:(?: \w+){0,3} by)?"
_STEP_BEFORE = re.compile(rf"\b(?:(?P<up>extra|another|add|{_UP}{_BY})|{_DOWN}{_BY}) $", re.I)
_STEP_AFTER = re.compile(
    r" (?:a month )?(?:(?P<up>more|long|high|bigg|larg|lat(?=er))|off|less|fewer|short|low|small|soon|"
    r"earl[iy])(?:er)?\b"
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


def amended(
    before: dict[str, Any], changes: dict[str, Any], text: str, used: Sequence[Mention]
) -> dict[str, Any] | None:
    """`used` are the mentions that `changes` came from. None when a change is asked for that could not be made."""
    old = {name: value for name, value in before.items() if isinstance(value, int | float)}
    if not (old or "cash_flows" in before):
        return _replaced(before, changes)
    given, changes = changes, dict(changes)
    for mention in used:
        names = [name for name, value in given.items() if name in old and value in mention.readings.values()]
        if (sign := _step(mention, text)) is None:
            return None
        if sign and mention.kind == "rate" and _MONEY.search(text) and not re.search(_PARTS["rate"], text, re.I):
            changes = {name: value for name, value in changes.items() if name not in names}
            changes |= _scaled(old, text, 1 + sign * mention.value / 100)
        elif sign:
            changes |= {name: old[name] + sign * given[name] for name in names[:1]}
    if (times := _SCALING.search(text)) and not re.search(r"\b(?:how long|when)\b", text, re.I):
        clause = _CLAUSE_END.split(text[: times.start()])[-1] + _CLAUSE_END.split(text[times.start() :])[0]
        changes = _scaled(old, clause, _TIMES[times[1].lower()]) | changes
    if "start" in before and "start" in changes and "end" not in changes and _SOLD.search(text):
        return before | {"end" if name == "start" else name: value for name, value in changes.items()}
    return None if not changes and _SUPPOSING.search(text) else _replaced(before, changes)


def _step(mention: Mention, text: str) -> int | None:
    """1 or -1 for a step from the old value, and 0 for a new one. None for a step whose direction is not known."""
    step = _STEP_BEFORE.search(text, 0, mention.start) or _STEP_AFTER.match(text, mention.end)
    if not step:
        return None if text.endswith(" by ", 0, mention.start) and mention.kind in ("amount", "rate", "duration") else 0
    # To start later is to save for less time.
    is_turned = re.search(r"\b(?:start|beg[ai]n)", text) and re.search("earl|later|sooner", step[0])
    return 1 if bool(step["up"]) != bool(is_turned) else -1


def _scaled(old: dict[str, float], clause: str, factor: float) -> dict[str, float]:
    """With no word for which figure, it is the first sum of money."""
    part = next((part for part, words in _PARTS.items() if re.search(words, clause, re.I)), None)
    names = [name for name in old if (part in name if part else not re.search("pct|years", name))]
    return {name: round(old[name] * factor, 8) for name in names[:1]}


def _replaced(before: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    dropped = PERIODS if set(PERIODS) & set(changes) else ()
    return {name: value for name, value in before.items() if name not in dropped} | changes
