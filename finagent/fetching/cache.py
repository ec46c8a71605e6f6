"""A bounded disk cache that threads and processes share. It can always be deleted, so it never fails a request."""

import json
import sqlite3
import time
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from finagent.fetching.disposable import run_on

# The format version is in the file's name, so that two releases never read each other's entries.
FILE_NAME = "{}-v1.sqlite"
# Starts an entry that is bytes, as no JSON does.
RAW = b"\0"
SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, stored REAL NOT NULL, value BLOB NOT NULL);
"""
SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
EVICT = """
DELETE FROM entries WHERE key IN (
    SELECT key FROM (SELECT key, SUM(LENGTH(value) + LENGTH(key) + 64) OVER (ORDER BY stored DESC) AS used FROM entries)
    WHERE used > ?)
"""


class Entry(NamedTuple):
    value: Any
    stored: float

    @property
    def age(self) -> float:
        return time.time() - self.stored


class Cache:
    """Holds plain JSON or bytes. Past `max_bytes`, the oldest entries go."""

    def __init__(self, folder: Path, max_bytes: int, name: str = "market") -> None:
        self.path = folder / FILE_NAME.format(name)
        self._max_bytes = max_bytes

    def get(self, key: str) -> Entry | None:
        row = run_on(
            self.path,
            SCHEMA,
            lambda db: db.execute("SELECT value, stored FROM entries WHERE key = ?", (key,)).fetchone(),
        )
        if row is None:
            return None
        try:
            content = zlib.decompress(row[0])
            return Entry(content[1:] if content.startswith(RAW) else json.loads(content), float(row[1]))
        except (zlib.error, ValueError, TypeError):
            return None

    def put(self, key: str, value: Any) -> None:
        packed = zlib.compress(RAW + value if isinstance(value, bytes) else json.dumps(value).encode(), 1)

        def write(db: sqlite3.Connection) -> None:
            db.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", (key, time.time(), packed))
            if db.execute(SIZE).fetchone()[0] > self._max_bytes:
                # SQLite's pages can be half empty. What is left over spares the next writes from evicting too.
                db.execute(EVICT, (self._max_bytes * 0.4,))

        run_on(self.path, SCHEMA, write)

    def delete(self, key: str) -> None:
        run_on(self.path, SCHEMA, lambda db: db.execute("DELETE FROM entries WHERE key = ?", (key,)))
