"""What a model is shown of a conversation, cut to fit its window.

On overflow Ollama silently drops the oldest messages, the question among them. So we cut first, and choose what goes:
old turns, then the tails of this turn's results. The system prompt and the question always stay.
"""

import json
import re
from collections.abc import Sequence

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage

from finagent.agent.turns import Round, Turn, facts
from finagent.errors import ModelError

REPLY_TOKENS = 1024
MESSAGE_TOKENS = 12
CUT = "\n[cut to fit]"

# Many tokenizers spend a token on every digit and mark, and one on every byte of a rare script.
_TOKEN = re.compile(rb"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\n|\S")
# What a chat template or our own frame would read as the end of the data.
_FRAME = re.compile(r"<(?=\||/?\s*(data|tool_\w+|think|s|(start|end)_of_turn)\b)|\[(?=/?(INST|TOOL_\w+)\])", re.I)


def tokens(text: str) -> int:
    """An estimate that errs high, and needs no tokenizer."""
    return len(_TOKEN.findall(text.encode(errors="replace")))


def size(messages: Sequence[AnyMessage]) -> int:
    calls = [call for message in messages for call in getattr(message, "tool_calls", ())]
    written = sum(tokens(message.text) + MESSAGE_TOKENS for message in messages)
    return written + sum(tokens(json.dumps([call["name"], call["args"]], default=str)) + 8 for call in calls)


def room_in(window: int, fixed: int) -> int:
    """The tokens left for results and history, after the `fixed` parts and the reply."""
    room = window - min(REPLY_TOKENS, window // 4) - fixed
    if room < 0:
        raise ModelError(
            f"The question and its tools do not fit the model's {window:,}-token window. "
            "Shorten the question, lower selection.top_k, or raise agent.num_ctx."
        )
    return room


def as_data(text: str) -> str:
    """Outside text in a frame that it cannot close."""
    return f"<data>\n{_FRAME.sub('(', text)}\n</data>"


def fitted(texts: Sequence[str], room: int) -> list[str]:
    """Every text keeps its start, and the short ones leave their share of `room` to the long ones."""
    sizes = [tokens(text) for text in texts]
    kept = list(texts)
    for done, at in enumerate(sorted(range(len(texts)), key=sizes.__getitem__)):
        share = room // (len(texts) - done)
        if sizes[at] > share:
            kept[at] = _cut(texts[at], share - tokens(CUT)) + CUT
        room -= min(share, sizes[at])
    return kept


def replayed(rounds: Sequence[Round], texts: Sequence[str] | None = None) -> list[AnyMessage]:
    """The calls and their results as messages. `texts` stand in for the results' own."""
    shown = iter(texts or [call.text for round_ in rounds for call in round_.calls])
    messages: list[AnyMessage] = []
    for round_ in rounds:
        messages.append(round_.reply)
        messages += [
            ToolMessage(as_data(next(shown)), tool_call_id=result.tool_call_id, name=result.name, status=result.status)
            for result in round_.results
        ]
    return messages


def history(earlier: Sequence[Turn], room: int, *, with_calls: bool) -> list[AnyMessage]:
    """The latest turns that fit: whole if possible, or else as question and answer."""
    kept: list[AnyMessage] = []
    for turn in reversed(earlier):
        question, answer = HumanMessage(turn.question), _answer(turn)
        forms: list[list[AnyMessage]] = [[question, *replayed(turn.rounds), AIMessage(answer)]] if with_calls else []
        forms.append([question, AIMessage(answer)])
        if not kept:
            forms.append([question, AIMessage(fitted([answer], room // 2)[0])])
        form = next((form for form in forms if size(form) <= room), None)
        if form is None:
            break
        kept, room = form + kept, room - size(form)
    return kept


def _answer(turn: Turn) -> str:
    if turn.final is None:
        return "(Cancelled.)"
    noted = facts(turn.final)
    text = turn.final.text.removesuffix("\n".join(noted.get("notices", ()))).strip()
    if noted.get("verbatim"):
        # Outside text must not come back as the model's own words.
        return "(The result was shown.)" if not text else _FRAME.sub("(", text.partition("\n")[0])
    return text or "(No answer.)"


def _cut(text: str, room: int) -> str:
    """At a line's end if possible, and never inside a number."""
    raw = text.encode(errors="replace")
    ends = (found.end() for count, found in enumerate(_TOKEN.finditer(raw), 1) if count == room)
    start = raw[: next(ends, 0) if room > 0 else 0].decode(errors="ignore")
    whole_lines = start.rpartition("\n")[0]
    return whole_lines if len(whole_lines) > len(start) // 2 else re.sub(r"[\d.,]+$", "", start)
