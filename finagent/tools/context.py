"""The sources of data that tools are given.

A source is any class that is built from a parameter named `settings`, cheaply and with no I/O. It may also have:

- `personal = True`, if its data is the user's own. Every tool that takes it is then guarded.
- `unavailable()`, which returns advice for the user while it cannot serve, and None when it can.
- `titles`, which maps the `source` of its records to the names that cards show.
"""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar, cast

from finagent.market.service import Market
from finagent.settings import Settings

Source = TypeVar("Source")


def is_source(annotation: Any) -> bool:
    if annotation is Settings:
        return True
    return isinstance(annotation, type) and "settings" in inspect.get_annotations(annotation.__init__)  # type: ignore[misc]


class Sources:
    """The sources of one graph or command. Each is built on first use, unless it is among those that are `ready`."""

    def __init__(self, settings: Settings, *ready: object) -> None:
        self.settings = settings
        self._built: dict[type, object] = {Settings: settings}
        self._ready = ready

    def get(self, kind: type[Source]) -> Source:
        for source in self._ready:
            if isinstance(source, kind):
                return source
        if kind not in self._built:
            self._built.setdefault(kind, cast(Any, kind)(settings=self.settings))
        return cast(Source, self._built[kind])

    def including(self, *ready: object) -> "Sources":
        """The same sources, and some that belong to one call or one conversation."""
        wider = Sources(self.settings, *ready, *self._ready)
        wider._built = self._built
        return wider


_current: ContextVar[Sources | None] = ContextVar("sources", default=None)


@contextmanager
def using(sources: Sources | Market) -> Iterator[None]:
    """Tools that run inside take these sources. A market stands for itself and the sources of its settings."""
    token = _current.set(sources if isinstance(sources, Sources) else Sources(sources.settings, sources))
    try:
        yield
    finally:
        _current.reset(token)


def current_sources() -> Sources:
    return _current.get() or Sources(Settings())
