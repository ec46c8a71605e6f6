"""The vectors of passages: made one file at a time, and kept for as long as the text and the embedder stay."""

import sqlite3
from collections.abc import Callable, Collection

import numpy as np

from finagent.errors import ModelError
from finagent.knowledge import store
from finagent.language.embeddings import Vectors, build_embeddings, explain_failure
from finagent.language.embeddings_cache import TextCache, checked, embed_cached, identity
from finagent.settings import Settings

BATCH = 32
# Some models give any two texts a cosine of 0.7, and others of 0. These show where a model's scale starts.
_UNRELATED = [
    "Knead the dough until it is smooth, then leave it to rise overnight.",
    "Who won the away match on Saturday?",
    "The pension scheme holds long government bonds against its liabilities.",
    "How do herons catch fish?",
    "Tighten the rear brake cable with a five millimetre hex key.",
    "The second movement of the symphony opens with a solo oboe.",
]


class Embedder:
    """The embedder that the settings name. Whatever goes wrong with it is a ModelError with the remedy."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        try:
            embeddings = build_embeddings(settings)
        except Exception as error:
            raise ModelError(explain_failure(error, settings)) from None
        if embeddings is None:
            raise ModelError("Embeddings are switched off.")
        self._embeddings = embeddings
        self.name = identity(embeddings) or settings.selection.embeddings

    def embed(self, texts: list[str], *, query: bool = False) -> Vectors:
        try:
            rows = [self._embeddings.embed_query(texts[0])] if query else self._embeddings.embed_documents(texts)
        except Exception as error:
            raise ModelError(explain_failure(error, self._settings)) from None
        return checked(rows, len(texts)).astype("<f4")

    def likeness(self, query: str, texts: list[str]) -> list[float]:
        """For texts outside the index, which must not be the user's own: their vectors go to the shared cache."""
        vector = self.embed([query], query=True)[0]
        try:
            vectors = embed_cached(self._embeddings, [*_UNRELATED, *texts], TextCache(self._settings.cache_folder))
        except Exception as error:
            raise ModelError(explain_failure(error, self._settings)) from None
        return _scaled(vectors[len(_UNRELATED) :] @ vector, _floor(vectors[: len(_UNRELATED)]))

    def stored_floor(self, db: sqlite3.Connection, size: int) -> float:
        """The cosine of unrelated texts. A new `size` shows that another model took the name: its vectors go."""
        known = db.execute("SELECT size, floor FROM embedders WHERE name = ?", (self.name,)).fetchone()
        if known and known[0] == size:
            return float(known[1])
        floor = _floor(self.embed(_UNRELATED))
        with store.transaction(db):
            db.execute(
                "UPDATE passages SET embedder = NULL, vector = NULL WHERE embedder = ? AND length(vector) != ?",
                (self.name, size * 4),
            )
            db.execute("INSERT OR REPLACE INTO embedders VALUES (?, ?, ?)", (self.name, size, floor))
        return floor

    def fill(self, db: sqlite3.Connection, tick: Callable[[int, int], None], first: Collection[int] = ()) -> int:
        """Embed the passages that lack this embedder's vector, and count them. Each batch is saved as it is made."""
        query = "SELECT id FROM passages INDEXED BY passages_of_file WHERE embedder IS NOT ? ORDER BY file"
        missing = [number for (number,) in db.execute(query, (self.name,))]
        missing.sort(key=lambda number: number not in first)
        for start in range(0, len(missing), BATCH):
            tick(start, len(missing))
            batch = missing[start : start + BATCH]
            rows = db.execute(
                "SELECT passages.id, path, heading, text FROM passages JOIN files ON files.id = file "
                f"WHERE passages.id IN ({','.join('?' * len(batch))})",
                batch,
            ).fetchall()
            if not rows:  # another process has removed them
                continue
            vectors = self.embed([store.labelled(store.as_path(path), *rest) for _, path, *rest in rows])
            with store.transaction(db):
                db.executemany(
                    "UPDATE passages SET embedder = ?, vector = ? WHERE id = ?",
                    [(self.name, vector.tobytes(), row[0]) for row, vector in zip(rows, vectors, strict=True)],
                )
        return len(missing)

    def similarities(self, db: sqlite3.Connection, query: Vectors, floor: float) -> dict[int, float]:
        """By passage: 0 for an unrelated text, 1 for the same one."""
        found: dict[int, float] = {}
        cursor = db.execute(
            "SELECT id, vector FROM passages WHERE embedder = ? AND length(vector) = ?", (self.name, query.nbytes)
        )
        while rows := cursor.fetchmany(4096):
            numbers, vectors = zip(*rows, strict=True)
            cosines = np.frombuffer(b"".join(vectors), dtype="<f4").reshape(len(rows), -1) @ query
            found.update(zip(numbers, _scaled(cosines, floor), strict=True))
        return found


def _floor(unrelated: Vectors) -> float:
    return float(np.clip((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean(), 0, 0.95))


def _scaled(cosines: Vectors, floor: float) -> list[float]:
    scores: list[float] = np.clip((cosines - floor) / (1 - floor), 0, 1).tolist()
    return scores
