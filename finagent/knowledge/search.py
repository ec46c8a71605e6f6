"""Finds passages by meaning and by words, in the documents as they are now."""

import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from finagent.errors import ModelError
from finagent.knowledge import indexing, store
from finagent.knowledge.ranking import Hit, ranked
from finagent.knowledge.vectors import Embedder
from finagent.language.text import one_line

CATCH_UP_SECONDS = 15


@dataclass(frozen=True)
class Passage:
    file: str
    page: int | None
    heading: str | None
    score: float
    weak: bool
    whole: bool
    """The text is the whole document. The page and the heading are those of its best part."""
    modified: datetime
    text: str


@dataclass
class Found:
    passages: list[Passage] = field(default_factory=list)
    documents: int = 0
    by_meaning: bool = False
    notes: list[str] = field(default_factory=list)


def search(db: sqlite3.Connection, query: str, top_k: int, embedder: Embedder | None) -> Found:
    """The best passages that are relevant, if any. Files that changed are indexed first, while time allows."""
    deadline = time.monotonic() + CATCH_UP_SECONDS

    def in_time(*_: object) -> None:
        if time.monotonic() > deadline:
            raise indexing.OutOfTime

    found = Found()
    survey = indexing.look(store.sources(db))
    try:
        if behind := set(indexing.update(db, survey, in_time).behind):
            found.notes.append(f"New or changed files not searched yet: {len(behind):,}. Run `finagent docs add`.")
    except sqlite3.OperationalError as error:
        # A full or read-only index still serves the files that are as it knows them.
        behind = {path for path, entry in store.entries(db).items() if survey.files.get(path) != entry.stamp}
        found.notes.append(f"New or changed files are not searched, as the index cannot be written ({error}).")

    def meaning(shortlist: Sequence[int]) -> dict[int, float]:
        if embedder is None:
            return {}
        try:
            vector = embedder.embed([query], query=True)[0]
            floor = embedder.stored_floor(db, len(vector))
            try:
                embedder.fill(db, in_time, first=shortlist)
            except indexing.OutOfTime:
                found.notes.append("Some passages were searched by words only. Run `finagent docs add` to embed them.")
        except ModelError as error:
            found.notes.append(f"Searched by words only. {error}")
            return {}
        except sqlite3.OperationalError as error:
            found.notes.append(f"Searched by words only, as the index cannot be written ({error}).")
            return {}
        likeness = embedder.similarities(db, vector, floor)
        found.by_meaning = bool(likeness)
        return likeness

    hits = ranked(db, query, db.execute("SELECT total(passages) FROM files").fetchone()[0], meaning)
    with store.transaction(db, "DEFERRED"):
        entries = [entry for entry in store.entries(db).values() if entry.path not in behind]
        found.documents = sum(1 for entry in entries if entry.passages)
        if unread := [entry.path for entry in entries if not entry.passages]:
            names = ", ".join(path.name for path in unread[:3]) + (" and more" if unread[3:] else "")
            found.notes.append(f"Not searched, as unreadable: {names}. See `finagent docs list`.")
        if survey.closed:
            found.notes.append(f"Files or folders that are missing: {len(survey.closed):,}. See `finagent docs list`.")
        for passage in _passages(db, hits, {entry.id for entry in entries}):
            # A copy of a file, or a second part of a document that is given whole, adds nothing.
            if all(passage.text != other.text for other in found.passages):
                found.passages.append(passage)
            if len(found.passages) == top_k:
                break
    return found


def _passages(db: sqlite3.Connection, hits: Iterable[Hit], files: Collection[int]) -> Iterator[Passage]:
    query = "SELECT file, path, modified, whole, page, heading, text FROM passages JOIN files ON files.id = file"
    for number, score, weak in hits:
        for file, path, modified, whole, page, heading, text in db.execute(f"{query} WHERE passages.id = ?", (number,)):
            if file in files:
                when = datetime.fromtimestamp(int(max(modified, 0)), UTC)
                name = one_line(str(store.as_path(path)))
                yield Passage(name, page, heading, score, weak, bool(whole), when, whole or text)
