"""Turns whatever the model wrote into clean calls or a clean answer, and asks again when it cannot."""

import re

from langchain_core.messages import AIMessage, ToolCall

from finagent.agent import replies
from finagent.agent.catalogue import Catalogue
from finagent.agent.failures import BadReply
from finagent.agent.middleware.base import Behaviour, Flow, Step
from finagent.agent.prompts import prompt
from finagent.agent.repairs import about_the_subject, with_right_names
from finagent.language.text import printable

TRIES = 3
CUT_SHORT = ("length", "max_tokens")


class Repair(Behaviour):
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def around(self, step: Step) -> Flow:
        for _ in range(TRIES):
            try:
                if reply := self._clean((yield step), step):
                    return reply
            except BadReply:
                pass
            step = step.but(note=prompt("retry" if step.tools else "answer"), draft="")
        raise BadReply(f"{step.link.name} gave no usable reply in {TRIES} tries. Rephrase, or try a larger model.")

    def _clean(self, reply: AIMessage, step: Step) -> AIMessage | None:
        text = printable(replies.without_thinking(reply.text))
        metadata = reply.response_metadata
        cut_short = any(metadata.get(key) in CUT_SHORT for key in ("done_reason", "finish_reason", "stop_reason"))
        calls = list(reply.tool_calls)
        for broken in reply.invalid_tool_calls:
            arguments = replies.loose_json(broken["args"] or "{}")
            if not isinstance(arguments, dict) or not broken["name"]:
                return None
            calls.append(replies.new_call(broken["name"], arguments))
        if calls and cut_short:
            return None
        if calls := calls or replies.written_calls(text, self._catalogue.has):
            calls = about_the_subject([self._named(call) for call in calls], step.turn)
            if calls == reply.tool_calls and len({call["id"] for call in calls} - {None, ""}) == len(calls):
                # As it came, since some providers need their own blocks back.
                return reply
            renewed = [replies.new_call(call["name"], call["args"]) for call in calls]
            return AIMessage("", id=reply.id, tool_calls=renewed, usage_metadata=reply.usage_metadata)
        if cut_short and (sentences := re.match(r"(?s).*[.!?](?=\s)", text)):
            text = sentences[0]
        if not re.search(r"\w", text) or replies.is_machine_text(text):
            return None
        return reply.model_copy(update={"content": text})

    def _named(self, call: ToolCall) -> ToolCall:
        name = call["name"]
        # functions.getStockQuote
        spelt = re.sub(r"(?<=[a-z])(?=[A-Z])|[ -]", "_", name.rpartition(".")[2].strip()).lower()
        tool = self._catalogue.get(name) or self._catalogue.get(spelt)
        return call | {"name": tool.name, "args": with_right_names(tool, call["args"])} if tool else call
