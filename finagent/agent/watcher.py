"""Reads the events of a turn from the graph's stream."""

from collections.abc import Iterator
from typing import Any

from langchain_core.messages import AIMessage, AIMessageChunk, ToolMessage

from finagent.agent.events import Draft, Event, ToolFinished, ToolStarted
from finagent.agent.replies import draft_of
from finagent.agent.turns import call_of


class Watcher:
    """Turns the graph's stream into events."""

    def __init__(self) -> None:
        self._reply: str | None = None
        self._written = self._shown = ""
        self._calls: dict[str | None, Any] = {}

    def token(self, item: Any) -> Iterator[Event]:
        chunk, origin = item
        if isinstance(chunk, AIMessageChunk) and origin.get("langgraph_node") == "model":
            self._written = (self._written if chunk.id == self._reply else "") + chunk.text
            self._reply = chunk.id
            yield from self._show(draft_of(self._written))

    def update(self, item: Any) -> Iterator[Event]:
        for change in item.values():
            for message in change.get("messages", ()) if isinstance(change, dict) else ():
                if isinstance(message, AIMessage):
                    for call in message.tool_calls:
                        self._calls[call["id"]] = call
                        yield from self._show("")
                        yield ToolStarted(call["id"] or "", call["name"], call["args"])
                elif isinstance(message, ToolMessage) and message.tool_call_id in self._calls:
                    yield ToolFinished(message.tool_call_id, call_of(self._calls[message.tool_call_id], message))

    def _show(self, draft: str) -> Iterator[Event]:
        if draft != self._shown:
            self._shown = draft
            yield Draft(draft)
