"""Keeps the user's own data from a tool that has not declared it, and that would therefore not be guarded."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from finagent.errors import FinagentError

_denied_to: ContextVar[str | None] = ContextVar("denied_to", default=None)


@contextmanager
def without_personal_data(tool: str) -> Iterator[None]:
    token = _denied_to.set(tool)
    try:
        yield
    finally:
        _denied_to.reset(token)


def require_personal_access(source: str) -> None:
    """Every store of the user's data calls this before it is opened. `source` names the class that declares it."""
    if tool := _denied_to.get():
        raise FinagentError(f"{tool} may not read your own data. Its author must give it a {source} parameter.")
