"""Where conversations are kept: LangGraph's SQLite or Postgres checkpointer, made to read past a damaged turn."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from tenacity import Retrying, retry_if_exception_message, stop_after_delay, wait_fixed

from finagent.errors import FinagentError, SettingsError
from finagent.language.text import one_line
from finagent.settings import Settings

# A Postgres database may hold the checkpoints of other graphs too.
OURS = {"program": "finagent"}
_SETUP_LOCK = 0x66696E61
# When two processes first open the file, the switch to WAL fails at once for one of them, whatever the timeout.
_BUSY = Retrying(
    retry=retry_if_exception_message(match="database is locked"),
    wait=wait_fixed(0.05),
    stop=stop_after_delay(5),
    reraise=True,
)


class StoreError(FinagentError):
    pass


class Stored(NamedTuple):
    """One turn's checkpoint. If it is damaged, `checkpoint` can be anything."""

    thread: str
    id: str
    step: int
    format: int
    checkpoint: Any


class Store(Protocol):
    @property
    def saver(self) -> BaseCheckpointSaver[Any]: ...

    def read(self, thread: str | None, limit: int | None, *, only_first: bool = False) -> list[Stored]:
        """The turns of one thread or of all, the latest first. `only_first` gives each thread's opening turn."""


def config_of(thread: str) -> RunnableConfig:
    return {"configurable": {"thread_id": thread, "checkpoint_ns": ""}}


class _Lenient(JsonPlusSerializer):
    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        try:
            return super().loads_typed(data)
        except Exception:
            # Damaged bytes can raise any error of any format that the serializer knows.
            return None


class _Sqlite:
    def __init__(self, connection: sqlite3.Connection) -> None:
        from langgraph.checkpoint.sqlite import SqliteSaver

        connection.text_factory = lambda raw: raw.decode(errors="replace")
        self._connection = connection
        self.saver = SqliteSaver(connection, serde=_Lenient())

    def read(self, thread: str | None, limit: int | None, *, only_first: bool = False) -> list[Stored]:
        # The saver's own listing stops at the first row whose metadata is damaged, in whichever thread.
        query = "SELECT thread_id, checkpoint_id, metadata, type, checkpoint FROM checkpoints"
        query += " WHERE thread_id = :thread" if thread else ""
        with closing(self._connection.execute(f"{query} ORDER BY checkpoint_id DESC", {"thread": thread})) as rows:
            found = (Stored(name, id_, *self._place(name, id_, about), body) for name, id_, about, *body in rows)
            wanted = islice((each for each in found if each.step == 0 or not only_first), limit)
            return [each._replace(checkpoint=self.saver.serde.loads_typed(each.checkpoint)) for each in wanted]

    def _place(self, thread: str, id_: str, metadata: bytes) -> tuple[int, int]:
        """The turn's step and format."""
        with suppress(ValueError, LookupError, TypeError):
            about = json.loads(metadata)
            return int(about["step"]), int(about["format"])
        earlier = "SELECT count(*) FROM checkpoints WHERE thread_id = ? AND checkpoint_id < ?"
        return self._connection.execute(earlier, [thread, id_]).fetchone()[0], 0


class _Postgres(NamedTuple):
    saver: BaseCheckpointSaver[Any]

    def read(self, thread: str | None, limit: int | None, *, only_first: bool = False) -> list[Stored]:
        having: dict[str, Any] = {**OURS, "step": 0} if only_first else OURS
        found = []
        for each in self.saver.list(config_of(thread) if thread else None, filter=having, limit=limit):
            place, about = each.config["configurable"], dict[str, Any](each.metadata)
            found.append(
                Stored(place["thread_id"], place["checkpoint_id"], about["step"], about["format"], each.checkpoint)
            )
        return found


@contextmanager
def in_sqlite(path: Path, *, alone: bool = False) -> Iterator[Store]:
    """`alone` keeps other writers out, so that no two turns get the same number."""
    with _explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            # A deleted conversation must not stay readable in the file's free pages.
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA synchronous = NORMAL")
            store = _Sqlite(connection)
            _BUSY(store.saver.setup)
            if alone:
                connection.execute("BEGIN IMMEDIATE")
            yield store


@contextmanager
def in_frozen_sqlite(path: Path) -> Iterator[Store]:
    """For a full or read-only folder, where SQLite cannot make the side files that even a reader uses."""
    with _explained(path), closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        yield _Sqlite(connection)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise StoreError(
            f"The conversations in {path} cannot be used ({cause}). "
            "Check the folder's permissions and free space, or move that file away to start a new one."
        ) from None


@contextmanager
def in_postgres(url: str, settings: Settings, *, set_up: bool, alone: bool = False) -> Iterator[Store]:
    try:
        import psycopg
        from langgraph.checkpoint.postgres import PostgresSaver
        from psycopg.rows import dict_row
    except ImportError:
        raise SettingsError("threads.url needs the postgres extra. Install finagent[postgres].") from None
    try:
        with psycopg.connect(url, autocommit=True, row_factory=dict_row, connect_timeout=5) as connection:
            saver = PostgresSaver(connection, serde=_Lenient())
            if set_up:
                _set_up(connection, saver)
            with connection.transaction():
                if alone:
                    connection.execute("SELECT pg_advisory_xact_lock(%s)", [_SETUP_LOCK + 1])
                yield _Postgres(saver)
    except psycopg.Error as error:
        cause = one_line(settings.redact(str(error)).partition("\n")[0])
        raise StoreError(f"Postgres cannot be used ({cause}). Check the server and threads.url.") from None


def _set_up(connection: Any, saver: Any) -> None:
    """Two first starts would both run the migrations. Waiting inside Postgres would block their index builds."""
    while not connection.execute("SELECT pg_try_advisory_lock(%s) AS held", [_SETUP_LOCK]).fetchone()["held"]:
        time.sleep(0.05)
    saver.setup()
    connection.execute("SELECT pg_advisory_unlock(%s)", [_SETUP_LOCK])
