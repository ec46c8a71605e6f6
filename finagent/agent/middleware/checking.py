"""Traces each figure of the model's answer, and gives the model one chance to support those that cannot be traced."""

import json
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage

from finagent.agent.answer import Call, Figure
from finagent.agent.context import fitted
from finagent.agent.middleware.base import Behaviour, Flow, Step
from finagent.agent.prompts import prompt
from finagent.agent.turns import Turn, facts, noting
from finagent.errors import ModelError
from finagent.figures.tracing import check
from finagent.models.info import UNKNOWN_WINDOW

# Results and questions older than these have left the window of most models.
EARLIER_RESULTS = 40
EARLIER_QUESTIONS = 10
DROPPED = "Left out of this answer, as no source or working was found for them: {}."


class CheckFigures(Behaviour):
    def around(self, step: Step) -> Flow:
        turn = step.turn
        reply: AIMessage = yield step
        if (reply.tool_calls and not facts(reply).get("structured")) or turn.all_failed or facts(reply).get("verbatim"):
            return reply
        figures = _check(reply, step)
        reply = _with_figures(reply, figures, turn)
        for round_ in turn.rounds:
            if draft := facts(round_.reply).get("draft"):
                return _noting_dropped(reply, draft)
        doubted = [figure for figure in figures if figure.is_doubted]
        if not doubted or facts(reply).get("structured") or facts(reply).get("error"):
            return reply
        return (yield from _mend(step, reply, doubted))


def _mend(step: Step, reply: AIMessage, doubted: Sequence[Figure]) -> Flow:
    """The model may answer with calls. The answer that follows them is then not sent back again."""
    listed = ", ".join(dict.fromkeys(map(_with_cause, doubted)))
    try:
        second: AIMessage = yield step.telling(prompt("mend", figures=listed), draft=reply.text)
    except Exception as error:
        if isinstance(error, ModelError) or error is step.visit.failure:
            return reply
        raise
    if facts(second).get("error"):
        return reply
    drafted = len(facts(reply)["figures"])
    draft = {"figures": drafted, "doubted": [figure.text for figure in doubted]}
    if second.tool_calls:
        made = [(call.tool, call.arguments) for call in step.turn.calls]
        fetches = step.tools and any((call["name"], call["args"]) not in made for call in second.tool_calls)
        return noting(second, draft=draft) if fetches else reply
    figures = _check(second, step)
    if _is_worse(figures, doubted, drafted):
        return reply
    return _noting_dropped(_with_figures(second, figures, step.turn), draft)


def _is_worse(revised: Sequence[Figure], doubted: Sequence[Figure], drafted: int) -> bool:
    """A revision that shows its working has more figures and repeats some, so a count of marks alone is unfair."""
    marked = [figure.text for figure in revised if figure.is_doubted]
    is_more = len(set(marked)) > len({figure.text for figure in doubted})
    return is_more and len(marked) * drafted >= len(doubted) * len(revised)


def _with_cause(figure: Figure) -> str:
    invented = [part.text for depth, part in figure.trail() if depth and part.is_doubted and not part.working]
    return f"{figure.text} (no result has its input {' or '.join(invented[:4])})" if invented else figure.text


def _noting_dropped(reply: AIMessage, draft: dict[str, Any]) -> AIMessage:
    """A figure that was corrected has another in its place, so only an answer with fewer figures has lost any."""
    kept = [figure["text"] for figure in facts(reply)["figures"]]
    dropped = [text for text in dict.fromkeys(draft["doubted"]) if text not in kept]
    if not dropped or len(kept) >= draft["figures"]:
        return reply
    return noting(reply, notices=[*facts(reply).get("notices", ()), DROPPED.format(", ".join(dropped))])


def _check(reply: AIMessage, step: Step) -> list[Figure]:
    turn = step.turn
    window = step.visit.used.window if step.visit.used else UNKNOWN_WINDOW
    earlier = _earlier_calls(turn)
    shown = [*_as_shown(earlier, window), *_as_shown(turn.calls, window)]
    rounds = (round_ for each in (*turn.earlier, turn) for round_ in each.rounds)
    by_code = [call for round_ in rounds if _is_planned(round_.reply) for call in round_.calls]
    planned = [cut for cut, call in zip(shown, [*earlier, *turn.calls], strict=True) if call in by_code]
    question = "\n".join([*turn.earlier_questions[-EARLIER_QUESTIONS:], turn.question])
    # A structured answer may come as the arguments of a call.
    text = json.dumps(reply.tool_calls[0]["args"], indent=1) if reply.tool_calls else reply.text
    return check(text, shown, question, planned=planned)


def _is_planned(reply: AIMessage) -> bool:
    return bool(facts(reply).get("reading")) and not facts(reply).get("model_calls")


def _earlier_calls(turn: Turn) -> list[Call]:
    return [call for earlier in turn.earlier for call in earlier.calls][-EARLIER_RESULTS:]


def _as_shown(calls: Sequence[Call], window: int) -> list[Call]:
    """What was cut to fit the window is no source: the model never saw it."""
    texts = fitted([call.text for call in calls], window)
    return [call.model_copy(update={"text": text}) for call, text in zip(calls, texts, strict=True)]


def _with_figures(reply: AIMessage, figures: Sequence[Figure], turn: Turn) -> AIMessage:
    earlier = len(_earlier_calls(turn))
    return noting(reply, figures=[_stored(figure, earlier) for figure in figures])


def _stored(figure: Figure, earlier: int) -> dict[str, Any]:
    """With the fields that a dump leaves out. An answer's own calls follow `earlier` others."""
    inputs = [_stored(each, earlier) for each in figure.inputs]
    is_earlier = figure.call is not None and figure.call < earlier
    return dict(figure) | {
        "inputs": inputs,
        "call": None if figure.call is None or is_earlier else figure.call - earlier,
        "earlier": is_earlier or any(each["earlier"] for each in inputs),
    }
