"""Time as the limit of a turn counts it: without the time that a person takes over a question."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

from finagent.tools import consent


class Stopwatch:
    def __init__(self) -> None:
        self._started = time.time()
        self._waited = 0.0

    @property
    def seconds(self) -> float:
        return time.time() - self._started - self._waited

    @contextmanager
    def stopping_for_questions(self) -> Iterator[None]:
        outside = copy_context()

        def ask(question: str) -> Any:
            asked = time.time()
            try:
                return outside.copy().run(consent.confirm, question)
            finally:
                self._waited += time.time() - asked

        with consent.asking(ask):
            yield
