"""SQLite files that can always be deleted, and so must never fail a request."""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def run_on(path: Path, schema: str, action: Callable[[sqlite3.Connection], T]) -> T | None:
    """None if the file cannot be used. A damaged one is made anew."""
    for _ in range(2):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=10)) as db, db:
                db.execute("PRAGMA synchronous = OFF")
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    db.executescript(schema)
                return action(db)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            log.debug("The cache %s failed: %s", path.name, error)
            # A file that is only busy or read-only must stay.
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                break
            with suppress(OSError):
                path.unlink()
    return None
