"""Stored conversations, in LangGraph's SQLite or Postgres checkpointer.

A graph's own checkpoints each repeat the whole conversation, so their size grows with its square. Here a checkpoint
holds one finished turn. None is ever superseded, two processes cannot overwrite each other's turns, and a turn that
dies halfway leaves nothing behind.
"""

import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from typing import Any, NamedTuple, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointMetadata, CheckpointTuple, empty_checkpoint
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_fixed

from finagent.errors import FinagentError, InputError, SettingsError
from finagent.language.text import one_line
from finagent.settings import Settings

FORMAT = 1
LONGEST_NAME = 100
# A Postgres database may hold the checkpoints of other graphs too.
_OURS = {"program": "finagent"}
_SETUP_LOCK = 0x66696E61
# When two processes first open the file, the switch to WAL fails at once for one of them, whatever the timeout.
_BUSY = Retrying(
    retry=retry_if_exception_message(match="database is locked"),
    wait=wait_fixed(0.05),
    stop=stop_after_delay(5),
    reraise=True,
)

Saver = BaseCheckpointSaver[Any]
State = Mapping[str, Any]
"""The graph's state with the messages of one turn."""


class StoreError(FinagentError):
    pass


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
        """The last `limit` turns, oldest first. A thread that was never used has none."""
        return [each.checkpoint["channel_values"] for each in reversed(self._read(_config(thread), limit))]

    def count(self, thread: str) -> int:
        return next((each.metadata["step"] + 1 for each in self._read(_config(thread), 1)), 0)

    def add(self, thread: str, turn: State) -> None:
        with self._open(alone=True) as saver:
            before = [each.metadata["step"] for each in saver.list(_config(thread), filter=_OURS, limit=1)]
            about = {**_OURS, "format": FORMAT, "source": "update", "step": before[0] + 1 if before else 0}
            checkpoint = empty_checkpoint()
            checkpoint["channel_values"] = dict(turn)
            checkpoint["channel_versions"] = dict.fromkeys(turn, checkpoint["id"])
            saver.put(_config(thread), checkpoint, cast(CheckpointMetadata, about), checkpoint["channel_versions"])

    def latest(self) -> str:
        """The thread that was used last."""
        for each in self._read(None, 1):
            return _name(each)
        raise InputError("There is no conversation to continue yet. Ask a question first.")

    def summaries(self) -> list[Summary]:
        """The last used first."""
        firsts = {_name(each): each for each in self._read(None, None, step=0)}
        found = [
            Summary(
                thread,
                datetime.fromisoformat(last.checkpoint["ts"]),
                last.metadata["step"] + 1,
                one_line(first.checkpoint["channel_values"]["messages"][0].text),
            )
            for thread, first in firsts.items()
            for last in self._read(_config(thread), 1)
        ]
        return sorted(found, key=lambda summary: summary.updated, reverse=True)

    def require(self, thread: str) -> None:
        if not self.count(thread):
            raise InputError(f"There is no thread named {thread}. See `finagent threads list`.")

    def delete(self, thread: str) -> None:
        self.require(thread)
        with self._open() as saver:
            saver.delete_thread(thread)

    def _read(self, config: RunnableConfig | None, limit: int | None, **having: Any) -> list[CheckpointTuple]:
        if not (self._url or self._path.exists()):
            return []
        with self._open() as saver:
            found = list(saver.list(config, filter=_OURS | having, limit=limit))
        if any(cast(int, each.metadata.get("format")) > FORMAT for each in found):
            raise SettingsError("This conversation was stored by a newer finagent. Upgrade finagent to open it.")
        return found

    def _open(self, *, alone: bool = False) -> AbstractContextManager[Saver]:
        """`alone` keeps other writers out, so that no two turns get the same number."""
        return self._postgres(self._url, alone) if self._url else self._sqlite(alone)

    @contextmanager
    def _sqlite(self, alone: bool) -> Iterator[Saver]:
        from langgraph.checkpoint.sqlite import SqliteSaver

        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
            with closing(sqlite3.connect(self._path, timeout=30)) as connection:
                # A deleted conversation must not stay readable in the file's free pages.
                connection.execute("PRAGMA secure_delete = ON")
                connection.execute("PRAGMA synchronous = NORMAL")
                saver = SqliteSaver(connection)
                _BUSY(saver.setup)
                if alone:
                    connection.execute("BEGIN IMMEDIATE")
                yield saver
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise StoreError(
                f"The conversations in {self._path} cannot be used ({cause}). "
                "Check the folder's permissions and free space, or move that file away to start a new one."
            ) from None

    @contextmanager
    def _postgres(self, url: str, alone: bool) -> Iterator[Saver]:
        try:
            import psycopg
            from langgraph.checkpoint.postgres import PostgresSaver
            from psycopg.rows import dict_row
        except ImportError:
            raise SettingsError("threads.url needs the postgres extra. Install finagent[postgres].") from None
        try:
            with psycopg.connect(url, autocommit=True, row_factory=dict_row, connect_timeout=5) as connection:
                saver = PostgresSaver(connection)
                if not self._ready:
                    _set_up(connection, saver)
                    self._ready = True
                with connection.transaction():
                    if alone:
                        connection.execute("SELECT pg_advisory_xact_lock(%s)", [_SETUP_LOCK + 1])
                    yield saver
        except psycopg.Error as error:
            cause = one_line(self._settings.redact(str(error)).partition("\n")[0])
            raise StoreError(f"Postgres cannot be used ({cause}). Check the server and threads.url.") from None


def _set_up(connection: Any, saver: Any) -> None:
    """Two first starts would both run the migrations. Waiting inside Postgres would block their index builds."""
    while not connection.execute("SELECT pg_try_advisory_lock(%s) AS held", [_SETUP_LOCK]).fetchone()["held"]:
        time.sleep(0.05)
    saver.setup()
    connection.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])


def _config(thread: str) -> RunnableConfig:
    if not (isinstance(thread, str) and 0 < len(thread) <= LONGEST_NAME and thread.isprintable()):
        raise InputError(f"A thread's name must be 1 to {LONGEST_NAME} printable characters. Choose another.")
    return {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}


def _name(stored: CheckpointTuple) -> str:
    return str(stored.config["configurable"]["thread_id"])
