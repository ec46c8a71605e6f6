"""Answers go to standard output. Progress and warnings go to standard error."""

import io
import json
import logging
import os
import shutil
import sys
import textwrap
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from finagent.language.text import printable

if TYPE_CHECKING:
    from rich.console import Console

TURN_THREAD = "finagent turn"


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(record.getMessage(), "Warning" if record.levelno >= logging.WARNING else "")


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A cp1252 console has no rupee sign, and a figure must not lose its unit to a question mark.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="namereplace")
    logger = logging.getLogger("finagent")
    logger.handlers = [_Warnings()]
    logger.setLevel(logging.WARNING)
    logging.getLogger("finagent.steps").setLevel(logging.INFO)
    warnings.showwarning = lambda message, *_, **__: complain(str(message), "Warning")


def has_abandoned_work() -> bool:
    return any(thread.name == TURN_THREAD for thread in threading.enumerate())


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def write(text: str) -> None:
    try:
        sys.stdout.write(printable(text) + "\n")
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has all that it wanted.
        drop_the_rest()
        sys.exit(0)


def drop_the_rest() -> None:
    """Once standard output has failed. Python flushes it on its way out, and would complain again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write_json(value: Any) -> None:
    write(json.dumps(value, indent=2))


def write_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    if sys.stdout.isatty():
        from finagent.render.grids import Grid

        console().print(Grid(columns, rows))
    else:
        write("\n".join("\t".join(row) for row in (columns, *rows)))


def complain(message: str, label: str = "Error") -> None:
    sys.stdout.flush()
    text = printable(f"{label}: {message}" if label else message)
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns
        lines = (
            textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in text.split("\n")
        )
        text = "\n".join(lines)
    sys.stderr.write(text + "\n")


@contextmanager
def progress() -> Iterator[Callable[[str, int, int], None]]:
    """A function that takes a task's name, the steps done and their total."""
    from rich.progress import MofNCompleteColumn, Progress, TaskID

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bars:
        tasks: dict[str, TaskID] = {}

        def report(name: str, done: int, total: int) -> None:
            from rich.markup import escape

            if name not in tasks:
                tasks[name] = bars.add_task(escape(printable(name)))
            bars.update(tasks[name], completed=done, total=total)

        yield report


def asker() -> Callable[[str], bool | str] | None:
    """A function that asks a question, if someone is there to answer."""
    from finagent.tools.consent import OpenQuestion

    def ask(question: str) -> bool | str:
        is_open = isinstance(question, OpenQuestion)
        sys.stderr.write(f"{printable(question)} {'' if is_open else '[y/N] '}")
        sys.stderr.flush()
        line = sys.stdin.readline()
        return line if is_open and line else line.strip().lower() in ("y", "yes")

    return ask if sys.stdin.isatty() and sys.stderr.isatty() else None
