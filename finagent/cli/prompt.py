"""Reads the chat's lines: with editing, history and completion in a terminal, and plainly from a pipe."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from finagent.settings import Settings

MAX_COMPLETIONS = 20


def line_reader(settings: Settings, commands: Sequence[str]) -> Callable[[], str]:
    """The function raises EOFError at the end of the input."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return input
    session: PromptSession[str] = PromptSession(
        "\n> ", history=_history(settings), completer=_Words(commands), complete_while_typing=False
    )
    return session.prompt


class _Redacted(FileHistory):
    def __init__(self, path: str, settings: Settings) -> None:
        super().__init__(path)
        self._settings = settings

    def store_string(self, string: str) -> None:
        # A full disk must not end the chat.
        with suppress(OSError):
            super().store_string(self._settings.redact(string))


def _history(settings: Settings) -> History:
    path = settings.home / "history"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError:
        return InMemoryHistory()
    return _Redacted(str(path), settings)


class _Words(Completer):
    """Commands, and the tickers of the directory."""

    def __init__(self, commands: Sequence[str]) -> None:
        self._commands = commands

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        word = document.get_word_before_cursor(WORD=True)
        if document.text.startswith("/") and " " not in document.text:
            yield from (Completion(name, -len(word)) for name in self._commands if name.startswith(word))
        elif word:
            from finagent.market import symbols

            found = {each.yahoo: each.name for each in symbols.listings() if each.yahoo.startswith(word.upper())}
            for symbol in sorted(found, key=lambda symbol: (len(symbol), symbol))[:MAX_COMPLETIONS]:
                yield Completion(symbol, -len(word), display_meta=found[symbol])
