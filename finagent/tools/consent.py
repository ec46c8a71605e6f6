"""Questions to the person at the terminal. In a script or a pipe there is nobody to ask."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Asker = Callable[[str], bool | str]
"""Gives a yes or a no, or the typed line for an `OpenQuestion`."""


class OpenQuestion(str):
    """A question that is answered in words."""


_asker: ContextVar[Asker | None] = ContextVar("asker", default=None)
# Tools run in parallel, and a terminal can take one question at a time.
_turn = threading.RLock()


@contextmanager
def asking(asker: Asker | None) -> Iterator[None]:
    token = _asker.set(asker)
    try:
        yield
    finally:
        _asker.reset(token)


def confirm(question: str) -> bool | str | None:
    """The person's yes or no, or None when nobody can be asked."""
    asker = _asker.get()
    with _turn:
        return asker(question) if asker else None


def enter(question: str) -> str | None:
    """The line that the person types, or None when nobody can be asked or they give no answer."""
    answer = confirm(OpenQuestion(question))
    return answer if isinstance(answer, str) else None
