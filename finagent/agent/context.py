"""What a model is shown of a conversation, cut to fit its window.

On overflow Ollama silently drops the oldest messages, the question among them. So we cut first, and choose what goes:
old turns, then the tails of this turn's results. The system prompt and the question always stay.
"""

import json
import re
from collections.abc import Callable, Sequence

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage, merge_message_runs

from finagent.agent.reasoning import Prefix
from finagent.agent.turns import Round, Turn, facts
from finagent.errors import ModelError

REPLY_TOKENS = 1024
MESSAGE_TOKENS = 12
ATTACHMENT_TOKENS = 1000
# A large window holds far more of an old conversation than is worth paying for on every call.
HISTORY_TOKENS = 30_000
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
    written += ATTACHMENT_TOKENS * sum(len(Turn([each]).attachments) for each in messages if each.type == "human")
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


def question(turn: Turn, text: str) -> HumanMessage:
    """`text` in the place of the question's own, with whatever was attached to it."""
    if not turn.attachments:
        return HumanMessage(text)
    return HumanMessage([*([{"type": "text", "text": text}] if text else []), *turn.attachments])


def with_rounds(
    before: Sequence[AnyMessage], rounds: Sequence[Round], prefix: Prefix, texts: Sequence[str]
) -> list[AnyMessage]:
    """`before`, and then the calls of this turn with their results. `texts` stand in for the results' own."""
    messages, shown = list(before), iter(texts)
    for round_ in rounds:
        results = [next(shown) for _ in round_.calls]
        messages += _replayed(round_, results) if prefix.allows(round_.reply, messages) else _retold(round_, results)
    return messages


def history(earlier: Sequence[Turn], room: int, prefix: Prefix | None) -> list[AnyMessage]:
    """The latest turns that fit: whole if possible, or else as question and answer, as they are with no `prefix`."""
    kept: list[AnyMessage] = []
    room = min(room, HISTORY_TOKENS)
    for turn in reversed(earlier):
        asked, answer = HumanMessage(turn.question or "(An attachment.)"), _answer(turn)
        forms: list[list[AnyMessage]] = [[*_whole(turn, prefix), AIMessage(answer)]] if prefix else []
        forms.append([asked, AIMessage(answer)])
        if not kept:
            forms.append([asked, AIMessage(fitted([answer], room // 2)[0])])
        form = next((form for form in forms if size(form) <= room), None)
        if form is None:
            break
        kept, room = form + kept, room - size(form)
    return kept


def alternating(messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """With user messages in a row made one, since some chat templates refuse two."""
    merged: list[AnyMessage] = []
    for message in messages:
        if merged and isinstance(message, HumanMessage) and isinstance(merged[-1], HumanMessage):
            merged[-1:] = merge_message_runs([merged[-1], message])  # type: ignore[assignment]
        else:
            merged.append(message)
    return merged


def redacted(message: AnyMessage, redact: Callable[[str], str]) -> AnyMessage:
    if isinstance(message.content, str):
        return message.model_copy(update={"content": redact(message.content)})
    if not isinstance(message, HumanMessage):
        return message
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in message.content]
    return HumanMessage([part | {"text": redact(part["text"])} if "text" in part else part for part in parts])


def _whole(turn: Turn, prefix: Prefix) -> list[AnyMessage]:
    messages: list[AnyMessage] = [question(turn, turn.question)]
    for round_ in turn.rounds:
        results = [call.text for call in round_.calls]
        messages += _replayed(round_, results) if prefix.allows(round_.reply, None) else _retold(round_, results)
    return messages


def _replayed(round_: Round, texts: Sequence[str]) -> list[AnyMessage]:
    """The reply as it came, and a tool message for each of its calls."""
    shown = iter(texts)
    messages: list[AnyMessage] = [round_.reply]
    for call, result in zip(round_.reply.tool_calls, round_.results, strict=True):
        text = result.text if facts(result).get("skipped") else as_data(next(shown))
        messages.append(ToolMessage(text, tool_call_id=result.tool_call_id, name=call["name"], status=result.status))
    return messages


def _retold(round_: Round, texts: Sequence[str]) -> list[AnyMessage]:
    """The calls and their results as data in a user message."""
    told = [
        f"{call['name']}({json.dumps(call['args'], ensure_ascii=False, default=str)}) returned:\n{result.text}"
        for call, result in zip(round_.reply.tool_calls, _replayed(round_, texts)[1:], strict=True)
    ]
    return [HumanMessage("\n".join(told))]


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
