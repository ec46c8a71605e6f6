"""The index: which files the user added, their passages, and the passages' words and vectors."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from finagent.access import require_personal_access
from finagent.errors import InputError
from finagent.settings import Settings

FORMAT = 1
NO_DOCUMENTS = "There are no documents yet: add notes, reports or transcripts with `finagent docs add FILE_OR_FOLDER`."

WORDS = "CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2')"

# Paths are stored as bytes, since a file's name need not be valid text.
_SCHEMA = f"""
PRAGMA page_size = 16384;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sources (path BLOB PRIMARY KEY, included INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, stamp TEXT NOT NULL, digest TEXT NOT NULL,
    modified REAL NOT NULL, passages INTEGER NOT NULL, note TEXT NOT NULL, whole TEXT
);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    embedder TEXT, page INTEGER, heading TEXT, text TEXT NOT NULL, vector BLOB
);
CREATE INDEX IF NOT EXISTS passages_of_file ON passages (file, embedder);
CREATE TABLE IF NOT EXISTS embedders (name TEXT PRIMARY KEY, size INTEGER NOT NULL, floor REAL NOT NULL);
{WORDS};
CREATE TRIGGER IF NOT EXISTS forget_words AFTER DELETE ON passages BEGIN DELETE FROM words WHERE rowid = old.id; END;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Entry(NamedTuple):
    id: int
    path: Path
    stamp: str
    digest: str
    passages: int
    """Zero for a file that was skipped."""
    note: str
    """Why it was skipped, or what was left out of it."""


def index_path(settings: Settings) -> Path:
    require_personal_access("Documents")
    return settings.home / "documents.db"


@contextmanager
def opened(settings: Settings) -> Iterator[sqlite3.Connection]:
    """The index, made if need be. Its failures become errors that a user can act on."""
    path = index_path(settings)
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
        with closing(sqlite3.connect(path, timeout=30, isolation_level=None)) as db:
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise InputError(
                    f"{path} was written by a newer finagent (format {version}; this one reads {FORMAT}). "
                    "Upgrade finagent."
                )
            if not version:
                db.executescript(_SCHEMA)
            db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL")
            yield db
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            remedy = "Delete it, and add your documents again"
        elif code == sqlite3.SQLITE_BUSY:
            remedy = "Wait for the other finagent to finish"
        else:
            remedy = "Check that it is writable and that the disk has room"
        raise InputError(f"The index {path} cannot be used ({error}). {remedy}.") from None
    except OSError as error:
        raise InputError(f"The index {path} cannot be used ({error.strerror}). Check FINAGENT_HOME.") from None


@contextmanager
def transaction(db: sqlite3.Connection, kind: str = "IMMEDIATE") -> Iterator[None]:
    db.execute(f"BEGIN {kind}")
    with db:
        yield


def has_data(settings: Settings) -> bool:
    """Whether a file or folder has been added. A folder that is empty today may be filled tomorrow."""
    if not index_path(settings).exists():
        return False
    with opened(settings) as db:
        return any(sources(db).values())


def sources(db: sqlite3.Connection) -> dict[Path, bool]:
    """What was added (True), and what was removed from inside an added folder (False)."""
    return {as_path(path): bool(included) for path, included in db.execute("SELECT path, included FROM sources")}


def entries(db: sqlite3.Connection) -> dict[Path, Entry]:
    rows = db.execute("SELECT id, path, stamp, digest, passages, note FROM files ORDER BY path")
    return {(path := as_path(raw)): Entry(number, path, *rest) for number, raw, *rest in rows}


def as_path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))


def labelled(path: Path, heading: str | None, text: str) -> str:
    """A passage as it is searched. Often only the file's name or the heading says which company it is about."""
    name = re.sub(r"[\W_]+", " ", path.stem).strip()
    return "\n".join(filter(None, [name, heading, text]))


def searchable(text: str) -> str:
    """Text cut into words where SQLite would cut it otherwise: 1,250 is one word, and so is each Chinese sign."""
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    return re.sub("[\u3040-\u30ff\u3400-\u9fff]", r" \g<0> ", text)
