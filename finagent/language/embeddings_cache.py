"""What was computed from a text, kept on disk. The file can always be deleted, so it never fails a request."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import numpy as np
from langchain_core.embeddings import Embeddings

from finagent.errors import ModelError
from finagent.fetching.disposable import run_on
from finagent.language.embeddings import Vectors, unit

# The format version is in the file's name, so that two releases never read each other's entries.
FILE_NAME = "vectors-v1.sqlite"
SCHEMA = """
PRAGMA page_size = 16384;
CREATE TABLE IF NOT EXISTS entries (maker TEXT, text TEXT, crc INTEGER, value BLOB, UNIQUE (maker, text));
"""
MAX_ENTRIES = 300_000
BATCH = 256


class TextCache:
    """Values by maker and text, shared by threads and processes. The oldest go once there are too many."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    def fetch(self, maker: str, texts: Sequence[str], make: Callable[[list[str]], list[bytes]]) -> list[bytes]:
        """The value of each text. Missing ones are made, and saved batch by batch so that an interruption loses few."""
        wanted = list(dict.fromkeys(texts))
        found = run_on(self.path, SCHEMA, lambda db: _read(db, maker, wanted)) or {}
        missing = [text for text in wanted if text not in found]
        for start in range(0, len(missing), BATCH):
            batch = missing[start : start + BATCH]
            made = dict(zip(batch, make(batch), strict=True))
            self._save(maker, made)
            found |= made
        return [found[text] for text in texts]

    def forget(self, maker: str) -> None:
        """Drop the values of every maker whose name starts with this."""
        run_on(self.path, SCHEMA, lambda db: db.execute("DELETE FROM entries WHERE maker GLOB ?", (f"{maker}*",)))

    def _save(self, maker: str, made: dict[str, bytes]) -> None:
        def write(db: sqlite3.Connection) -> None:
            rows = [(maker, text, crc32(value), value) for text, value in made.items()]
            db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
            db.execute("DELETE FROM entries WHERE rowid <= (SELECT MAX(rowid) FROM entries) - ?", (MAX_ENTRIES,))

        run_on(self.path, SCHEMA, write)


def _read(db: sqlite3.Connection, maker: str, texts: list[str]) -> dict[str, bytes]:
    found = {}
    for start in range(0, len(texts), 900):
        batch = texts[start : start + 900]
        query = f"SELECT text, crc, value FROM entries WHERE maker = ? AND text IN ({','.join('?' * len(batch))})"
        rows = db.execute(query, [maker, *batch])
        found.update({text: value for text, crc, value in rows if isinstance(value, bytes) and crc32(value) == crc})
    return found


def identity(embeddings: Embeddings) -> str | None:
    """What an embedder's vectors are cached under. None if it names no model: two of them could not be told apart."""
    model = getattr(embeddings, "model", None) or getattr(embeddings, "model_name", None)
    if not isinstance(model, str):
        return None
    kind = type(embeddings)
    options = [getattr(embeddings, name, None) for name in ("dimensions", "base_url", "openai_api_base", "deployment")]
    # Hashed, because an address can hold a password.
    return hashlib.sha256(repr([kind.__module__, kind.__qualname__, model, options]).encode()).hexdigest()[:16]


def embed_cached(embeddings: Embeddings, texts: Sequence[str], cache: TextCache) -> Vectors:
    """One unit vector for each text, embedding only those that the cache lacks."""

    def embed(batch: list[str]) -> list[bytes]:
        return [row.tobytes() for row in checked(embeddings.embed_documents(batch), len(batch)).astype("<f4")]

    maker = identity(embeddings)
    if maker is None:
        return checked(embeddings.embed_documents(list(texts)), len(texts))
    rows = cache.fetch(maker, texts, embed)
    if len({len(row) for row in rows}) > 1:  # another model took the same name
        cache.forget(maker)
        rows = cache.fetch(maker, texts, embed)
    return np.frombuffer(b"".join(rows), dtype="<f4").reshape(len(rows), -1)


def checked(vectors: object, count: int) -> Vectors:
    """An embedder's reply as unit rows, or ModelError if it is not `count` vectors of real numbers."""
    with suppress(ValueError, TypeError):
        matrix = np.asarray(vectors, dtype=np.float32)
        if matrix.ndim == 2 and len(matrix) == count and matrix.size and np.isfinite(matrix).all():
            return unit(matrix)
    raise ModelError("The embedder did not return one vector of numbers for each text. Use an embedding model.")
