"""The chat: the loop, and its commands."""

import sys
import threading
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from finagent.cli import output, tools
from finagent.cli.options import Options
from finagent.errors import FinagentError, InputError

if TYPE_CHECKING:
    from finagent.agent.answer import Answer
    from finagent.agent.session import Session
    from finagent.settings import Settings

WELCOME = """finagent{market}. /help lists the commands, and Ctrl-D leaves.
Try "Apple price", "100 pounds in yen" or "$500 a month at 8% for 20 years"."""
FAREWELLS = ("/quit", "/exit", "quit", "exit")


def chat(options: Options) -> None:
    """Open a chat that remembers the conversation."""
    from finagent.cli.prompt import line_reader

    conversation = Chat(options.settings)
    read = line_reader(options.settings, list(conversation.commands))
    if sys.stdin.isatty():
        sample = options.settings.providers == ("sample",)
        output.write(WELCOME.format(market=" on sample data" if sample else ""))
        # LangChain loads while the first question is typed.
        threading.Thread(target=import_module, args=["finagent.cli.turn"]).start()
    while True:
        try:
            line = read().strip()
            if line.lower() in FAREWELLS:
                return
            if line:
                conversation.take(line)
        except EOFError:
            return
        except KeyboardInterrupt:
            output.complain("Stopped. Ctrl-D leaves.", "")
        except FinagentError as error:
            output.complain(str(error))


class Chat:
    def __init__(self, settings: "Settings") -> None:
        self._settings = settings
        self._last: Answer | None = None
        self.commands: dict[str, Callable[[str], None]] = {
            "/help": self._help,
            "/new": self._new,
            "/tools": self._tools,
            "/why": self._why,
            "/sources": self._sources,
        }

    @cached_property
    def _session(self) -> "Session":
        from finagent.agent.session import Session

        return Session(self._settings)

    def take(self, line: str) -> None:
        from finagent.cli import turn

        name, _, rest = line.partition(" ")
        if name.lower() in self.commands:
            self.commands[name.lower()](rest.strip())
        elif line.startswith("/"):
            raise InputError(f"{name[:30]} is not a command. /help lists them.")
        else:
            self._last = turn.watch(lambda listener: self._session.ask(line, listener))
            turn.show(self._last)

    def _help(self, _: str) -> None:
        """List the commands"""
        rows = [[name, action.__doc__ or ""] for name, action in self.commands.items()]
        output.write_table(["Command", "What it does"], [*rows, ["/quit", "Leave, as Ctrl-D does"]])

    def _new(self, _: str) -> None:
        """Start a new conversation"""
        self._session.reset()
        self._last = None
        output.write("This is a new conversation.")

    def _tools(self, _: str) -> None:
        """List the tools"""
        tools.show_tools(self._session.selector.tools)

    def _why(self, _: str) -> None:
        """Show how the tools scored for the last question"""
        self._answered()
        tools.show_scores(self._session.why())

    def _sources(self, _: str) -> None:
        """Show where each figure of the last answer came from"""
        from finagent.agent.showing import sources_of, spelt

        answer = self._answered()
        calls = dict(enumerate(spelt(call.tool, call.arguments) for call in answer.calls))
        if answer.figures:
            rows = [[each.text, each.status, "" if each.call is None else calls[each.call]] for each in answer.figures]
            output.write_table(["Figure", "Status", "Call"], rows)
        output.write("\n".join(sources_of(answer.calls)) or "The last answer used no data.")

    def _answered(self) -> "Answer":
        if self._last is None:
            raise InputError("Nothing has been asked yet. Ask a question first.")
        return self._last
