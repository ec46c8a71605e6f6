"""One question in a terminal: what shows while it runs, and the answer that replaces it."""

import sys
from collections.abc import Callable

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from finagent.agent.answer import Answer
from finagent.agent.session import Draft, Event, ToolFinished, ToolStarted
from finagent.agent.showing import spelt, view_of
from finagent.cli import output
from finagent.language.text import printable
from finagent.render import terminal

DRAFT_LINES = 12


class _Activity:
    """A line for each tool, and the end of the model's unchecked draft."""

    def __init__(self) -> None:
        self._running: dict[str, Spinner] = {}
        self._done: list[Text] = []
        self._draft = ""
        self._waiting = Spinner("line", Text("Working", "dim"))

    def take(self, event: Event) -> None:
        if isinstance(event, Draft):
            self._draft = printable(event.text)
        elif isinstance(event, ToolStarted):
            self._running[event.id] = Spinner("line", Text(spelt(event.tool, event.arguments), "dim"))
        elif isinstance(event, ToolFinished):
            self._running.pop(event.id, None)
            outcome = "done" if event.call.ok else "failed"
            self._done.append(Text(f"{outcome} {spelt(event.call.tool, event.call.arguments)}", "dim"))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield from self._done[-6:]
        yield from list(self._running.values()) or [self._waiting]
        if self._draft:
            yield from Text(self._draft, "dim").wrap(console, options.max_width)[-DRAFT_LINES:]


def watch(run: Callable[[Callable[[Event], None] | None], Answer]) -> Answer:
    """Call `run` with a listener for its events, if there is a terminal to show them on."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        return run(None)
    activity = _Activity()
    with Live(activity, console=output.console(stderr=True), transient=True, refresh_per_second=8):
        return run(activity.take)


def show(answer: Answer) -> None:
    if answer.answer:
        view = view_of(answer)
        if sys.stdout.isatty():
            output.console().print(terminal.answer(view))
        else:
            output.write(view.plain())
    if answer.error:
        output.complain(answer.error, "" if answer.status == "needs_model" else "Error")
