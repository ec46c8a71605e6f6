"""SQLite files that can always be deleted, and so must never fail a request."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")

LONGEST_WAIT = 10
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class _File:
    """Lives only while threads are using the file or waiting for it. They take turns with one connection.

    With one each, they would all read the schema, and wait for each other in SQLite's sleeps of up to 100 ms.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.users = 0
        self.turn = threading.Lock()
        self._db: sqlite3.Connection | None = None

    def opened(self, schema: str) -> sqlite3.Connection:
        if self._db is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self.path, timeout=LONGEST_WAIT, check_same_thread=False)
            self._db.execute("PRAGMA synchronous = OFF")
            if not self._db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._db.executescript(schema)
        return self._db

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
        self._db = None


_in_use: dict[Path, _File] = {}
_guard = threading.Lock()


def run_on(path: Path, schema: str, action: Callable[[sqlite3.Connection], T]) -> T | None:
    """None if the file cannot be used. A damaged one is made anew."""
    with _using(path) as file:
        if not file.turn.acquire(timeout=LONGEST_WAIT):
            return None
        try:
            return _run(file, schema, action)
        finally:
            file.turn.release()


@contextmanager
def _using(path: Path) -> Iterator[_File]:
    with _guard:
        file = _in_use.setdefault(path, _File(path))
        file.users += 1
    try:
        yield file
    finally:
        with _guard:
            file.users -= 1
            if not file.users:
                _in_use.pop(path).close()


def _run(file: _File, schema: str, action: Callable[[sqlite3.Connection], T]) -> T | None:
    for _ in range(2):
        try:
            with file.opened(schema) as db:
                return action(db)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            log.debug("The cache %s failed: %s", file.path.name, error)
            file.close()
            # A file that is only busy or read-only must stay.
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                break
            with suppress(OSError):
                file.path.unlink()
    return None
