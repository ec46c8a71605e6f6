"""One question in a terminal: what shows while it runs, and the answer that replaces it."""

import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout, suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from finagent.agent.answer import FIND_TOOLS, Answer
from finagent.agent.direct import answer_early
from finagent.agent.events import Draft, Event, Listener, ToolFinished, ToolStarted
from finagent.agent.showing import cards_of, view_of
from finagent.cli import output
from finagent.language.text import printable
from finagent.models.abandoning import abandoned
from finagent.render import terminal
from finagent.settings import Settings
from finagent.tools import consent
from finagent.tools.call import spelt

if TYPE_CHECKING:
    from finagent.agent.session import Session

DRAFT_LINES = 12
TICK = 0.1

T = TypeVar("T")


class _Activity:
    """A line for each tool, and the end of the model's unchecked draft."""

    def __init__(self, label: str) -> None:
        self._running: dict[str, Spinner] = {}
        self._done: list[Text] = []
        self._draft = ""
        self._waiting = Spinner("line", Text(label, "dim"))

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


def open_session(settings: Settings, thread: str) -> "Session":
    """The imports take most of a command's time, so the embedder loads meanwhile."""
    from finagent.language.embeddings import load_ahead

    load_ahead(settings)

    from finagent.agent.session import Session

    return Session(settings, thread=thread)


def put(
    question: str, settings: Settings, session: Callable[[], "Session"], *, opens: bool, direct: bool = True
) -> Answer:
    """Ask a question, and show its answer.

    If it `opens` a conversation, a direct answer is shown before the `session` is made, as loading LangChain takes
    longer than all the rest.
    """
    early = watch(lambda listener: answer_early(settings, question, listener)) if opens and direct else None
    if early is None:
        answer = watch(lambda listener: session().ask(question, listener, direct=direct))
        show(answer)
        return answer
    try:
        show(early.answer)
    finally:
        # Also when the reader of a pipe has left.
        answer = watch(lambda _: session().take_up(early), label="Storing the conversation")
    return answer


def watch(run: Callable[[Listener | None], T], *, live: bool = True, label: str = "Working") -> T:
    """Call `run` in a thread of its own, so that Ctrl-C need not wait for a model or a tool.

    It gets a listener if there is a terminal to show its events on. Its questions are put to the user from here.
    """
    activity, ask_user = _Activity(label), output.asker()
    live = live and sys.stdout.isatty() and sys.stderr.isatty()
    display = Live(activity, console=output.console(stderr=True), transient=True, redirect_stdout=False)
    inbox: SimpleQueue[T | BaseException | tuple[str, SimpleQueue[bool | str]]] = SimpleQueue()
    stopped = threading.Event()

    def relay(question: str) -> bool | str:
        reply: SimpleQueue[bool | str] = SimpleQueue()
        inbox.put((question, reply))
        while not stopped.is_set():
            with suppress(Empty):
                return reply.get(timeout=TICK)
        return False

    def work() -> None:
        abandoned.set(stopped)
        try:
            with consent.asking(ask_user and relay):
                inbox.put(run(activity.take if live else None))
        except BaseException as error:
            inbox.put(error)

    worker = threading.Thread(target=copy_context().run, args=[work], name=output.TURN_THREAD, daemon=True)
    try:
        # What a user's tool prints is not part of the answer.
        with redirect_stdout(sys.stderr):
            worker.start()
            while True:
                with display if live else nullcontext():
                    item = _next(inbox)
                if not isinstance(item, tuple):
                    break
                item[1].put(ask_user(item[0]) if ask_user else False)
    finally:
        stopped.set()
    worker.join()
    if isinstance(item, BaseException):
        raise item
    return item


def _next(inbox: SimpleQueue[T]) -> T:
    while True:
        # On Windows, a wait without a timeout does not hear Ctrl-C.
        with suppress(Empty):
            return inbox.get(timeout=TICK)


def show_data(answer: Answer) -> None:
    fetched = [call for call in answer.calls if call.ok and call.tool != FIND_TOOLS]
    for call in fetched:
        if call.cards and sys.stdout.isatty():
            output.console().print(*map(terminal.card, cards_of([call])))
        else:
            output.write(call.text)
    if not fetched:
        output.write("The last answer used no data.")


def show(answer: Answer) -> None:
    if answer.answer:
        view = view_of(answer)
        if sys.stdout.isatty():
            output.console().print(terminal.answer(view))
        else:
            output.write(view.plain())
    if answer.error:
        output.complain(answer.error, "" if answer.status == "needs_model" else "Error")
