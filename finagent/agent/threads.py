"""Stored conversations, in LangGraph's SQLite or Postgres checkpointer.

A graph's own checkpoints each repeat the whole conversation, so their size grows with its square. Here a checkpoint
holds one finished turn. None is ever superseded, two processes cannot overwrite each other's turns, and a turn that
dies halfway leaves nothing behind.
"""

import logging
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import CheckpointMetadata, empty_checkpoint
from langgraph.checkpoint.base.id import UUID

from finagent.agent import thread_stores as stores
from finagent.agent.thread_stores import Store, Stored, StoreError
from finagent.errors import InputError, SettingsError
from finagent.language.text import one_line
from finagent.settings import Settings

log = logging.getLogger(__name__)

FORMAT = 1
LONGEST_NAME = 100
# What reading a value of the wrong shape can raise.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError)
_UUID_EPOCH = datetime(1582, 10, 15, tzinfo=UTC)

State = Mapping[str, Any]
"""The graph's state with the messages of one turn."""


class Summary(NamedTuple):
    thread: str
    updated: datetime
    turns: int
    first_question: str


def new_name() -> str:
    return secrets.token_hex(4)


class Threads:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._url = settings.threads.url.get_secret_value() if settings.threads.url else None
        self._path = settings.home / "threads.db"
        self._ready = False

    def turns(self, thread: str, limit: int | None = None) -> list[State]:
        """The last `limit` turns, oldest first, but for damaged ones. A thread that was never used has none."""
        turns = []
        for each in reversed(self._read(_checked(thread), limit)):
            if self._is_whole(each):
                turns.append(each.checkpoint["channel_values"])
            else:
                log.warning("Turn %d of the conversation %s is damaged, and is left out.", each.step + 1, thread)
        return turns

    def count(self, thread: str) -> int:
        return next((each.step + 1 for each in self._read(_checked(thread), 1)), 0)

    def add(self, thread: str, turn: State) -> None:
        config = stores.config_of(_checked(thread))
        with self._open(alone=True) as store:
            step = next((each.step + 1 for each in store.read(thread, 1)), 0)
            about = {**stores.OURS, "format": FORMAT, "source": "update", "step": step}
            checkpoint = empty_checkpoint()
            checkpoint["channel_values"] = dict(turn)
            checkpoint["channel_versions"] = dict.fromkeys(turn, checkpoint["id"])
            store.saver.put(config, checkpoint, cast(CheckpointMetadata, about), checkpoint["channel_versions"])

    def latest(self) -> str:
        """The thread that was used last."""
        for each in self._read(None, 1):
            return each.thread
        raise InputError("There is no conversation to continue yet. Ask a question first.")

    def summaries(self) -> list[Summary]:
        """The last used first."""
        firsts = {each.thread: each for each in self._read(None, None, only_first=True)}
        found = [
            Summary(thread, _time_of(last), last.step + 1, _question_of(first))
            for thread, first in firsts.items()
            for last in self._read(thread, 1)
        ]
        return sorted(found, key=lambda summary: summary.updated, reverse=True)

    def require(self, thread: str) -> None:
        if not self.count(thread):
            raise InputError(f"There is no thread named {thread}. See `finagent threads list`.")

    def delete(self, thread: str) -> None:
        self.require(thread)
        with self._open() as store:
            store.saver.delete_thread(thread)

    def _is_whole(self, stored: Stored) -> bool:
        """Whether the turn still gives an answer that can be shown."""
        from finagent.agent.turns import answer_of
        from finagent.tools.cards import Card

        try:
            turn = stored.checkpoint["channel_values"]
            for card in answer_of(turn, self._settings).cards:
                Card.model_validate(card)
            return all(isinstance(message, BaseMessage) for message in turn["messages"])
        except _DAMAGE:
            return False

    def _read(self, thread: str | None, limit: int | None, *, only_first: bool = False) -> list[Stored]:
        if not (self._url or self._path.exists()):
            return []
        try:
            with self._open() as store:
                found = store.read(thread, limit, only_first=only_first)
        except StoreError:
            if self._url:
                raise
            with stores.in_frozen_sqlite(self._path) as store:
                found = store.read(thread, limit, only_first=only_first)
            _warn_once(self._path)
        if any(each.format > FORMAT for each in found):
            raise SettingsError("This conversation was stored by a newer finagent. Upgrade finagent to open it.")
        return found

    @contextmanager
    def _open(self, *, alone: bool = False) -> Iterator[Store]:
        if self._url:
            opened = stores.in_postgres(self._url, self._settings, set_up=not self._ready, alone=alone)
        else:
            opened = stores.in_sqlite(self._path, alone=alone)
        with opened as store:
            self._ready = True
            yield store


@cache
def _warn_once(path: Path) -> None:
    log.warning("%s can be read but not written. Check the folder's permissions and free space.", path)


def _checked(thread: str) -> str:
    if not (isinstance(thread, str) and 0 < len(thread) <= LONGEST_NAME and thread.isprintable()):
        raise InputError(f"A thread's name must be 1 to {LONGEST_NAME} printable characters. Choose another.")
    return thread


def _question_of(stored: Stored) -> str:
    with suppress(*_DAMAGE):
        return one_line(stored.checkpoint["channel_values"]["messages"][0].text)
    return "(damaged)"


def _time_of(stored: Stored) -> datetime:
    with suppress(*_DAMAGE):
        return datetime.fromisoformat(stored.checkpoint["ts"])
    # A checkpoint's id holds its time too, in steps of 100 nanoseconds.
    return _UUID_EPOCH + timedelta(microseconds=UUID(stored.id).time // 10)
