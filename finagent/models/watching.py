"""Follows a reply as it streams, for what the finished message no longer tells."""

import logging
import time
from collections import defaultdict
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler

from finagent.models.abandoning import abandoned
from finagent.models.failures import OutOfTime


@dataclass
class Watch:
    deadline: float
    arguments: defaultdict[int, str] = field(default_factory=lambda: defaultdict(str))
    """Each call's arguments as they were written. LangChain completes a stream that stops at 10 of 1000."""

    def check(self) -> None:
        if time.time() > self.deadline or abandoned.get().is_set():
            raise OutOfTime

    def end(self) -> None:
        self.deadline = 0


watch: ContextVar[Watch | None] = ContextVar("watch", default=None)


class StreamWatcher(BaseCallbackHandler):
    """Notes the arguments as they come, and ends a stream that nobody waits for any more, so that it costs no more."""

    raise_error = run_inline = True

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **kwargs: Any) -> None:
        if current := watch.get():
            current.check()
            for piece in getattr(getattr(chunk, "message", None), "tool_call_chunks", ()):
                if piece["index"] is not None:
                    current.arguments[piece["index"]] += piece["args"] or ""


# LangChain logs a warning for any error in a callback, and this one is meant.
logging.getLogger("langchain_core.callbacks.manager").addFilter(lambda record: "OutOfTime" not in record.getMessage())
