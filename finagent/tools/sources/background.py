"""Threads and event loops that never hold up the process's exit, as those of `concurrent.futures` would."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")

STUCK_AFTER = 2.0


def in_thread(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
    """Call `function` in a thread of its own, with the caller's context variables."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function(*args, **kwargs))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(work,), name="finagent-tool", daemon=True).start()
    return future


class _Threads(ThreadPoolExecutor):
    # asyncio takes no other kind of executor.
    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return in_thread(fn, *args, **kwargs)


class Loop:
    """An event loop that starts on first use and then stays, since a client belongs to the loop that opened it."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                self._loop.set_default_executor(_Threads())
                threading.Thread(target=self._loop.run_forever, name="finagent-loop", daemon=True).start()
            return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def leave_if_stuck(self) -> None:
        """Let later work have a new loop, if a coroutine is blocking this one."""
        loop, answered = self._loop, threading.Event()
        if loop:
            loop.call_soon_threadsafe(answered.set)
            if not answered.wait(STUCK_AFTER) and self._loop is loop:
                self._loop = None
