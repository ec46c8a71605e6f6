"""Runs requests side by side."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from finagent.errors import FinagentError

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 16


def in_parallel(fn: Callable[[Item], Result], items: Iterable[Item]) -> list[Result | FinagentError]:
    """`fn` of each item, or the error it raised, in order. Each call sees the caller's context variables."""

    def attempt(item: Item) -> Result | FinagentError:
        try:
            return fn(item)
        except FinagentError as error:
            return error

    items = list(items)
    if len(items) < 2:
        return [attempt(item) for item in items]
    with ThreadPoolExecutor(min(len(items), MAX_THREADS)) as pool:
        futures = [pool.submit(copy_context().run, attempt, item) for item in items]
        return [future.result() for future in futures]
