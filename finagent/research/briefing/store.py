"""The watchlist's SQLite file: the watches, and marks of what has been shown. Every change is one transaction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

from pydantic import ValidationError

from finagent.errors import FinagentError, InputError
from finagent.fetching.records import Value
from finagent.market.records import Listing
from finagent.settings import Settings

FORMAT = 1
LOCK_WAIT_SECONDS = 30

_SCHEMA = (
    "CREATE TABLE watches (symbol TEXT PRIMARY KEY, watch TEXT NOT NULL)",
    "CREATE TABLE marks (market TEXT, name TEXT, day TEXT NOT NULL, PRIMARY KEY (market, name))",
    f"PRAGMA user_version = {FORMAT}",
)


class Watch(Value):
    listing: Listing
    above: float | None = None
    below: float | None = None
    currency: str | None = None
    """Of the levels, as the price is quoted: GBX for pence."""


class Store:
    def __init__(self, database: sqlite3.Connection, settings: Settings) -> None:
        self._database = database
        # Made-up prices must not use up an alert.
        self._market = "sample" if "sample" in settings.providers else "live"

    def watches(self) -> list[Watch]:
        rows = self._database.execute("SELECT watch FROM watches ORDER BY symbol")
        return [Watch.model_validate_json(watch) for (watch,) in rows]

    def put(self, watch: Watch) -> None:
        self._database.execute("REPLACE INTO watches VALUES (?, ?)", (watch.listing.yahoo, watch.model_dump_json()))

    def delete(self, watch: Watch) -> None:
        self._database.execute("DELETE FROM watches WHERE symbol = ?", (watch.listing.yahoo,))

    def marks(self) -> dict[str, date]:
        """The day on which each thing was shown."""
        rows = self._database.execute("SELECT name, day FROM marks WHERE market = ?", (self._market,))
        return {name: date.fromisoformat(day) for name, day in rows}

    def mark(self, name: str, day: date) -> None:
        self._database.execute("INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", (self._market, name, str(day)))

    def unmark(self, name: str, *, in_every_market: bool = False) -> None:
        query = "DELETE FROM marks WHERE name = ? AND (market = ? OR ?)"
        self._database.execute(query, (name, self._market, in_every_market))


@contextmanager
def opened(settings: Settings, *, to_write: bool = False) -> Iterator[Store]:
    """A writer has the file to itself, and its changes count only if the block ends well. A reader makes no file."""
    path = settings.home / "watchlist.db"
    if to_write:
        _create(path)
    try:
        with closing(_connect(path if path.exists() else None)) as database:
            database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
            if _format(database, path):
                yield Store(database, settings)
            elif to_write:
                yield Store(_with_tables(database), settings)
            else:
                with closing(_connect(None)) as empty:
                    yield Store(_with_tables(empty), settings)
            database.execute("COMMIT")
    except sqlite3.Error as error:
        raise _unusable(path, str(error)) from None
    except ValidationError:
        raise _unusable(path, "a row is damaged") from None


def _create(path: Path) -> None:
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise _unusable(path, str(error.strerror)) from None


def _connect(path: Path | None) -> sqlite3.Connection:
    return sqlite3.connect(path or ":memory:", timeout=LOCK_WAIT_SECONDS, isolation_level=None)


def _with_tables(database: sqlite3.Connection) -> sqlite3.Connection:
    for statement in _SCHEMA:
        database.execute(statement)
    return database


def _format(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT:
        raise InputError(f"{path} was written by a newer finagent. Upgrade finagent. The file was not changed.")
    return version


def _unusable(path: Path, cause: str) -> FinagentError:
    return FinagentError(
        f"The watchlist in {path} cannot be used ({cause}). "
        "Check the folder's permissions and free space, or move that file away to start a new one."
    )
