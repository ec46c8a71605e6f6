"""Mending the arguments of a call: wrong names, and a ticker that is not the one asked about."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from langchain_core.messages import ToolCall
from langchain_core.tools import BaseTool

from finagent.agent.schemas import parameters
from finagent.agent.subject import INSTRUMENT_ARGUMENTS, Subject, instruments_in, same_instrument
from finagent.agent.turns import Turn
from finagent.language.phrases import Phrases, split_words
from finagent.tools.sources.running import stray_arguments


def with_right_names(tool: BaseTool, arguments: dict[str, Any]) -> dict[str, Any]:
    """Each stray argument under the free name that it must have meant. One that fits no name is left to be refused."""
    strays = stray_arguments(tool, arguments)
    if not strays:
        return arguments
    if len(arguments) == 1 and isinstance(inner := arguments[strays[0]], dict):
        return with_right_names(tool, inner)
    schema = parameters(tool)
    known = schema["properties"]
    mended = {name: value for name, value in arguments.items() if name not in strays}
    for stray in strays:
        value, spelt = arguments[stray], re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", stray).lower()
        if value in (None, ""):
            continue
        free = [name for name in known if name not in mended]
        needed = [name for name in free if name in schema["required"]]
        guesses = (
            list(known)[int(stray) : int(stray) + 1] if stray.isdecimal() else [],
            get_close_matches(spelt, free, n=1, cutoff=0.8),
            [name for name in free if set(spelt.split("_")) <= set(name.split("_"))],
            [name for name in free if str(value).upper() in [str(c).upper() for c in known[name].get("enum", ())]],
            [name for name in free if set(name.split("_")) <= set(spelt.split("_"))],
            needed if len(strays) == 1 or stray == strays[-1] or spelt in INSTRUMENT_ARGUMENTS else [],
        )
        name = next((guess[0] for guess in guesses if len(guess) == 1), stray)
        kind = known.get(name, {}).get("type")
        mended[name] = value[0] if kind == "string" and isinstance(value, list) and len(value) == 1 else value
    return mended


def about_the_subject(calls: Sequence[ToolCall], turn: Turn) -> list[ToolCall]:
    """Where a call is about an instrument that came from nowhere, and one that was asked about has no call, swap them.

    Small models copy a ticker from a tool's description or from an earlier turn, or drop the exchange.
    """
    used = [name for call in calls for name in instruments_in(call["args"])]
    subject = Subject(turn)
    if not used or subject.question.reaches_beyond_subjects:
        return list(calls)
    covered = used + [name for call in turn.calls for name in instruments_in(call.arguments)]
    missed = [asked for asked in subject.instruments if not any(same_instrument(asked, name) for name in covered)]
    seen = split_words(" ".join(call.text for call in turn.calls))
    swaps: dict[str, str] = {}
    for name in dict.fromkeys(used):
        belongs = any(same_instrument(name, other) for other in (*subject.instruments, *subject.inherited))
        if missed and not (belongs or subject.question.says(name) or Phrases([name]).spans(seen)):
            swaps[name] = missed.pop(0)
        elif not belongs:
            fuller = (full for full in subject.inherited if re.match(rf"{re.escape(name)}[.:]", full, re.I))
            swaps[name] = next(fuller, name)

    def swapped(value: Any) -> Any:
        if isinstance(value, list):
            return [swapped(item) for item in value]
        return swaps.get(value, value) if isinstance(value, str) else value

    return [
        call | {"args": {k: swapped(v) if k in INSTRUMENT_ARGUMENTS else v for k, v in call["args"].items()}}
        for call in calls
    ]
