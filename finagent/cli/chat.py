"""The chat: the loop, and its commands."""

import sys
import threading
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from finagent.cli import output, research, threads, tools
from finagent.cli.options import Options, Resume, Thread
from finagent.errors import FinagentError, InputError

if TYPE_CHECKING:
    from finagent.agent.answer import Answer
    from finagent.agent.session import Session

WELCOME = """finagent{market}. /help lists the commands, and Ctrl-D leaves.
Try "Apple price", "100 pounds in yen" or "$500 a month at 8% for 20 years"."""
FAREWELLS = ("/quit", "/exit", "quit", "exit")


def chat(options: Options, thread: Thread = None, resume: Resume = False) -> None:
    """Open a chat that remembers the conversation."""
    from finagent.cli.prompt import line_reader

    conversation = Chat(options)
    read = line_reader(options.settings, list(conversation.commands))
    if sys.stdin.isatty():
        sample = options.settings.providers == ("sample",)
        output.write(WELCOME.format(market=" on sample data" if sample else ""))
        threading.Thread(target=conversation.load).start()
    while True:
        try:
            line = read().strip()
            if line.lower() in FAREWELLS:
                return
            if line:
                # With the questions in a pipe, the answers alone would not say what they answer.
                if not sys.stdin.isatty():
                    output.write(f"\n> {options.settings.redact(line)}")
                conversation.take(line)
        except EOFError:
            return
        except KeyboardInterrupt:
            output.complain("Stopped. Ctrl-D leaves.", "")
        except FinagentError as error:
            output.complain(str(error))


class Chat:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._question = self._model_name = ""
        self._has_asked = False
        self._last: Answer | None = None
        # A thread that cannot be opened is refused at the start. A new one can wait, and so can its imports.
        self._thread = options.thread() if options.names_thread else None
        self.commands: dict[str, Callable[[str], None]] = {
            "/help": self._help,
            "/new": self._new,
            "/model": self._model,
            "/think": self._think,
            "/tools": self._tools,
            "/why": self._why,
            "/sources": self._sources,
            "/data": self._data,
            "/export": self._export,
            "/research": self._research,
            "/portfolio": self._portfolio,
        }

    @cached_property
    def _session(self) -> "Session":
        from finagent.cli import turn

        return turn.open_session(self._options.settings, self._thread or self._options.thread())

    def load(self) -> None:
        """For the time in which the first question is typed. LangChain must not slow a direct answer down."""
        from finagent.tools.builtin import builtin_specs

        import_module("finagent.cli.turn")
        builtin_specs()
        if not self._has_asked:
            from finagent.language.embeddings import load_ahead

            load_ahead(self._options.settings)
            import_module("finagent.agent.session")

    def take(self, line: str) -> None:
        name, _, rest = line.partition(" ")
        if name.lower() in self.commands:
            self.commands[name.lower()](rest.strip())
        elif line.startswith("/"):
            raise InputError(f"{name[:30]} is not a command. /help lists them.")
        elif not self._writes_report(line):
            self._ask(line)

    def _writes_report(self, line: str) -> bool:
        request = research.requested(line)
        if request is None:
            return False
        subject = self._subject() if request.subject is None else request.subject
        if subject is not None:
            self._write_report(request.playbook, subject)
        return subject is not None

    def _subject(self) -> str | None:
        """The one instrument that the last answer was about."""
        calls = self._last.calls if self._last else ()
        values = (call.arguments.get("tickers") or call.arguments.get("ticker") for call in calls if call.ok)
        names = {name for value in values if value for name in ([value] if isinstance(value, str) else value)}
        return names.pop() if len(names) == 1 else None

    def _write_report(self, playbook: str, subject: str) -> None:
        from finagent.filings import contact
        from finagent.tools import consent

        settings = self._options.settings
        if self._model_name:
            settings = settings.model_copy(update={"model": self._model_name})
        with contact.asking(consent.enter):
            research.write_report(playbook, subject, settings)

    def _ask(self, question: str, *, direct: bool = True) -> None:
        from finagent.cli import turn
        from finagent.filings import contact
        from finagent.tools import consent

        self._has_asked = True
        opens = self._thread is None and "_session" not in vars(self)
        with contact.asking(consent.enter):
            self._last = turn.put(question, self._options.settings, lambda: self._session, opens=opens, direct=direct)
        self._question = question

    def _help(self, _: str) -> None:
        """List the commands"""
        rows = [[name, action.__doc__ or ""] for name, action in self.commands.items()]
        output.write_table(["Command", "What it does"], [*rows, ["/quit", "Leave, as Ctrl-D does"]])

    def _new(self, _: str) -> None:
        """Start a new conversation"""
        from finagent.agent.threads import new_name

        self._session.reset(new_name())
        self._last, self._question = None, ""
        output.write("This is a new conversation.")

    def _model(self, name: str) -> None:
        """Show the model, or change it: /model ollama:NAME"""
        if name:
            self._session.use_model(name)
            self._model_name = name
        output.write(f"The model is {self._session.model_name or 'none'}.")

    def _think(self, question: str) -> None:
        """Put the last question, or another, to the model"""
        if not question:
            self._answered()
        self._ask(question or self._question, direct=False)

    def _export(self, file: str) -> None:
        """Save the conversation: /export FILE.md, .html, .json or .xlsx"""
        from finagent.agent.threads import Threads

        settings, thread = self._options.settings, self._session.thread
        if not (thread and Threads(settings).count(thread)):
            raise InputError("Nothing has been stored yet. Ask a question first.")
        threads.export_thread(settings, thread, Path(file.strip("\"'") or f"finagent-{thread}.md").expanduser())

    def _research(self, rest: str) -> None:
        """Write a report: /research Nvidia, or add peers or earnings"""
        *names, last = rest.split() or [""]
        playbook, name = (last.lower(), " ".join(names)) if last.lower() in ("peers", "earnings") else ("company", rest)
        if not (subject := name or self._subject()):
            raise InputError("Name a company, as in /research Nvidia.")
        self._write_report(playbook, subject)

    def _portfolio(self, only: str) -> None:
        """Write a review of your portfolio, or of one account"""
        self._write_report("portfolio", only)

    def _tools(self, _: str) -> None:
        """List the tools"""
        tools.show_tools(self._session.selector.tools)

    def _why(self, _: str) -> None:
        """Show how the tools scored for the last question"""
        self._answered()
        tools.show_scores(self._session.why())

    def _sources(self, _: str) -> None:
        """Show the working and the source of each figure in the last answer"""
        from finagent.agent.showing import sources_of
        from finagent.render.trails import outline

        answer = self._answered()
        blocks = ["\n".join(outline(answer.figures)), "\n".join(sources_of(answer.calls))]
        output.write("\n\n".join(filter(None, blocks)) or "The last answer used no data.")

    def _data(self, _: str) -> None:
        """Show all the data behind the last answer"""
        from finagent.cli import turn

        turn.show_data(self._answered())

    def _answered(self) -> "Answer":
        if self._last is None:
            raise InputError("Nothing has been asked yet. Ask a question first.")
        return self._last
