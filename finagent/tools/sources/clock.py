"""The time limit of one call of a tool. It imports no LangChain."""

import concurrent.futures
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

from finagent.settings import Settings
from finagent.tools import consent
from finagent.tools.sources.background import Loop, in_thread

T = TypeVar("T")

TICK = 0.1

loop = Loop()
_open_questions: list[str] = []


class Clock:
    """One call's time, without the time that the user takes over a question. `own` is the tool's own limit."""

    def __init__(self, name: str, settings: Settings, time_left: float, own: object = None) -> None:
        self._limit = own if isinstance(own, int | float) and own > 0 else settings.tools.timeout
        self._ended = False
        self.coroutines: list[concurrent.futures.Future[Any]] = []
        self.excuse = (
            f"{name} did not finish in {self._limit:g} s, and may still take effect. Try again, or raise tools.timeout."
        )
        if time_left < self._limit:
            self._limit = max(time_left, TICK)
            self.excuse = f"{name} met the time limit, and may still take effect. Raise agent.time_limit for more."

    def run(self, function: Callable[..., T], *arguments: Any) -> concurrent.futures.Future[T] | None:
        """The finished call, or None if it ran out of time. A thread cannot be stopped, so it is then left behind."""
        with self.stopping_for_questions():
            future = in_thread(function, *arguments)
        try:
            for _ in self.ticks():
                if concurrent.futures.wait([future], TICK).done:
                    return future
        finally:
            self.end()
        return None

    def ticks(self) -> Iterator[None]:
        spent = 0.0
        while spent < self._limit:
            before = time.monotonic()
            yield
            spent += 0 if _open_questions else time.monotonic() - before

    def end(self) -> None:
        self._ended = True
        for coroutine in self.coroutines:
            if coroutine.cancel():
                in_thread(loop.leave_if_stuck)

    @contextmanager
    def stopping_for_questions(self) -> Iterator[None]:
        outside = copy_context()

        def ask(question: str) -> Any:
            # A call that was given up on must neither take the terminal nor act on a late yes.
            _open_questions.append(question)
            try:
                answer = None if self._ended else outside.copy().run(consent.confirm, question)
                return None if self._ended else answer
            finally:
                _open_questions.remove(question)

        with consent.asking(ask):
            yield
