"""Logs the steps that a trace would show: selection, model calls and tool runs."""

import logging
import time
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.outputs import LLMResult

from finagent.language.text import one_line
from finagent.settings import Settings

log = logging.getLogger("finagent.steps")

LONGEST = 200


class StepLog(BaseCallbackHandler):
    def __init__(self, settings: Settings) -> None:
        self._redact = settings.redactor()
        self._open: dict[UUID, tuple[str, float]] = {}

    def on_chain_end(self, outputs: Any, **_: Any) -> None:
        if isinstance(outputs, dict) and set(outputs) == {"turn"}:
            offered = (f"{each['tool']} {each['score']:.2f}" for each in outputs["turn"]["offered"])
            self._say(f"offered: {', '.join(offered) or 'nothing'}")

    def on_chat_model_start(self, serialized: Any, messages: Any, *, run_id: UUID, **more: Any) -> None:
        name = (more.get("metadata") or {}).get("ls_model_name", "")
        self._start(run_id, f"model {name}".strip(), f"{len(messages[0])} messages")

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        reply = getattr(response.generations[0][0], "message", None)
        calls = ", ".join(f"calls {call['name']}" for call in getattr(reply, "tool_calls", ()))
        self._end(run_id, calls or response.generations[0][0].text)

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **_: Any) -> None:
        self._start(run_id, f"tool {serialized['name']}", input_str)

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, str(getattr(output, "text", output)))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, f"failed with {type(error).__name__}")

    on_llm_error = on_tool_error

    def _start(self, run: UUID, name: str, detail: str) -> None:
        self._open[run] = name, time.monotonic()
        self._say(f"{name} starts: {detail}")

    def _end(self, run: UUID, detail: str) -> None:
        name, started = self._open.pop(run)
        self._say(f"{name} ends after {time.monotonic() - started:.2f} s: {detail}")

    def _say(self, text: str) -> None:
        log.info("%s", one_line(self._redact(text))[:LONGEST])
