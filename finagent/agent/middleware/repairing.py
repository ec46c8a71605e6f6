"""Turns whatever the model wrote into clean calls or a whole answer, and asks again when it cannot."""

import re

from langchain_core.messages import AIMessage, ToolCall

from finagent.agent import replies
from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.base import Behaviour, Flow, Step
from finagent.agent.prompts import prompt
from finagent.agent.reasoning import with_calls
from finagent.agent.repairs import about_the_subject, with_right_names
from finagent.agent.subject import instruments_in
from finagent.agent.turns import facts, noting
from finagent.language.reader import read
from finagent.language.text import printable
from finagent.models.failures import BadReply, is_unreadable_call

TRIES = 3
CUT_OFF = "This is not a whole answer: the reply of {model} was cut off, as {reason}. Ask again, or ask for less."
SWAPPED = "The model asked about {written}. {used}, from your question, was looked up instead."


class Repair(Behaviour):
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def around(self, step: Step) -> Flow:
        was_cut_off = False
        for tried in range(TRIES):
            try:
                reply: AIMessage = yield step
            except Exception as error:
                if not is_unreadable_call(error):
                    raise
                reply = AIMessage("")
            if facts(reply).get("structured"):
                return reply
            if reason := facts(reply).get("cut_off"):
                if was_cut_off or tried == TRIES - 1:
                    return _shown_as_cut_off(reply, step, reason)
                was_cut_off, step = True, step.telling(prompt("cut_off"))
            elif clean := self._clean(reply, step, insists=tried > 0):
                return clean
            else:
                step = step.telling(prompt("retry" if _may_call(step) else "answer"))
        raise BadReply(f"{step.model.name} gave no usable reply in {TRIES} tries. Rephrase, or try a larger model.")

    def _clean(self, reply: AIMessage, step: Step, *, insists: bool) -> AIMessage | None:
        text = printable(replies.without_thinking(reply.text))
        calls = list(reply.tool_calls)
        for broken in reply.invalid_tool_calls:
            arguments = replies.loose_json(broken["args"] or "{}")
            if not isinstance(arguments, dict) or not broken["name"]:
                return None
            calls.append(replies.new_call(broken["name"], arguments))
        # JSON is an answer if it was asked for, or if the model writes it again when told that it is no call.
        may_be_json = (
            insists or read(step.turn.question).says("json") or "json" in str(step.request.system_prompt).lower()
        )
        if not calls and may_be_json and replies.is_json_answer(text, self._catalogue.has):
            return reply.model_copy(update={"content": text})
        if calls := calls or replies.written_calls(text, self._catalogue.has):
            return self._calling(reply, calls, step)
        if not re.search(r"\w", text) or replies.is_machine_text(text):
            return None
        return reply.model_copy(update={"content": text})

    def _calling(self, reply: AIMessage, calls: list[ToolCall], step: Step) -> AIMessage:
        """Only a call that could not run has its spelling mended. Only a small model's values are ever changed."""
        named = [self._named(call) for call in calls]
        mended = about_the_subject(named, step.turn) if step.model.size == "small" else named
        if mended == reply.tool_calls and len({call["id"] for call in mended} - {None, ""}) == len(mended):
            return reply
        swaps = [
            SWAPPED.format(written=written, used=used)
            for before, after in zip(named, mended, strict=True)
            for written, used in zip(instruments_in(before["args"]), instruments_in(after["args"]), strict=True)
            if written != used
        ]
        renewed = [replies.new_call(call["name"], call["args"]) for call in mended]
        return noting(with_calls(reply, renewed), notices=swaps)

    def _named(self, call: ToolCall) -> ToolCall:
        name = call["name"]
        # functions.getStockQuote
        spelt = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name.rpartition(".")[2].strip()).lower()
        tool = self._catalogue.get(name) or self._catalogue.get(spelt)
        return call | {"name": tool.name, "args": with_right_names(tool, call["args"])} if tool else call


def _may_call(step: Step) -> bool:
    return step.task.schema is not None if step.task else bool(step.tools)


def _shown_as_cut_off(reply: AIMessage, step: Step, reason: str) -> AIMessage:
    error = CUT_OFF.format(model=step.model.name, reason=reason)
    # A number at the very end may have lost digits.
    text = re.sub(r"\S*\d\S*\Z", "", printable(replies.without_thinking(reply.text))).rstrip()
    if reply.tool_calls or not text or replies.is_machine_text(text):
        raise BadReply(error)
    return noting(AIMessage(f"{text} […]", id=reply.id), status="failed", error=error)
