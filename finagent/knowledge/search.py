"""Finds passages by meaning and by words, in the documents as they are now."""

import heapq
import math
import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from finagent.errors import ModelError
from finagent.knowledge import indexing, store
from finagent.knowledge.vectors import Embedder
from finagent.language.text import one_line, phrases
from finagent.language.words import STOP_WORDS

# Set with `python benchmarks/documents.py relevance`.
MEANING_WEIGHT = 0.75
RELEVANT, RELEVANT_BY_WORDS = 0.2, 0.3
# Up to here, passages that answer a question in other words score like those that only share its field.
STRONG, STRONG_BY_WORDS = 0.32, 0.55
CATCH_UP_SECONDS = 15
MAX_TERMS = 40

# These say that a question is about documents, and nothing of which one.
_ASKING = STOP_WORDS | frozenset(
    phrases("""how, why, when, where, who, much, many, say, says, said, tell, write, wrote, written, note, notes,
        noted, document, documents, docs, file, files, mention, mentions, mentioned, according, anything, find, search,
        show""")
)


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
    behind = set(indexing.update(db, survey, in_time).behind)
    if behind:
        found.notes.append(f"New or changed files not searched yet: {len(behind):,}. Run `finagent docs add`.")
    meaning: dict[int, float] = {}
    try:
        if embedder:
            vector = embedder.embed([query], query=True)[0]
            floor = embedder.floor(db, len(vector))
            try:
                embedder.fill(db, in_time)
            except indexing.OutOfTime:
                found.notes.append("Some passages were searched by words only. Run `finagent docs add` to embed them.")
            meaning = embedder.similarities(db, vector, floor)
    except ModelError as error:
        found.notes.append(f"Searched by words only. {error}")
    with store.transaction(db, "DEFERRED"):
        entries = [entry for entry in store.entries(db).values() if entry.path not in behind]
        found.documents = sum(1 for entry in entries if entry.passages)
        found.by_meaning = bool(meaning)
        if unread := [entry.path for entry in entries if not entry.passages]:
            names = ", ".join(path.name for path in unread[:3]) + (" and more" if unread[3:] else "")
            found.notes.append(f"Not searched, as unreadable: {names}. See `finagent docs list`.")
        if survey.closed:
            found.notes.append(f"Files or folders that are missing: {len(survey.closed):,}. See `finagent docs list`.")
        for passage in _passages(db, meaning, _by_words(db, query), {entry.id for entry in entries}):
            # A copy of a file, or a second part of a document that is given whole, adds nothing.
            if all(passage.text != other.text for other in found.passages):
                found.passages.append(passage)
            if len(found.passages) == top_k:
                break
    return found


def _by_words(db: sqlite3.Connection, query: str) -> dict[int, float]:
    """By passage: the share of the query's words that it has, rare ones counting most. BM25 orders equal shares."""
    words = re.findall(r"\d+(?:\.\d+)+|[^\W_]+", store.searchable(query))
    # IT, ON and US are words of their own.
    telling = [word for word in words if word.lower() not in _ASKING or (word[1:].isupper() and not query.isupper())]
    terms = [f'"{word}"' for word in dict.fromkeys(word.lower() for word in telling or words)][:MAX_TERMS]
    if not terms:
        return {}
    size = db.execute("SELECT total(passages) FROM files").fetchone()[0]
    shares: dict[int, float] = defaultdict(float)
    total = 0.0
    for term in terms:
        rows = db.execute("SELECT rowid FROM words WHERE words MATCH ?", (term,)).fetchall()
        # Smoothed, so that among a handful of passages a word that they have weighs near as much as one they lack.
        total += (weight := math.log((size + 20) / (len(rows) + 1)))
        for (number,) in rows:
            shares[number] += weight
    ranks = dict(db.execute("SELECT rowid, -rank FROM words WHERE words MATCH ?", (" OR ".join(terms),)))
    best = max(ranks.values(), default=1)
    return {number: share / total * (0.8 + 0.2 * ranks[number] / best) for number, share in shares.items()}


def _relevant(meaning: dict[int, float], words: dict[int, float]) -> Iterator[tuple[int, float]]:
    """Passages and their scores, best first."""
    heap = [(-score, number) for number, score in words.items() if number not in meaning and score >= RELEVANT_BY_WORDS]
    for number, similarity in meaning.items():
        if (score := MEANING_WEIGHT * similarity + (1 - MEANING_WEIGHT) * words.get(number, 0)) >= RELEVANT:
            heap.append((-score, number))
    heapq.heapify(heap)
    while heap:
        score, number = heapq.heappop(heap)
        yield number, -score


def _passages(
    db: sqlite3.Connection, meaning: dict[int, float], words: dict[int, float], files: Collection[int]
) -> Iterator[Passage]:
    query = "SELECT file, path, modified, whole, page, heading, text FROM passages JOIN files ON files.id = file"
    for number, score in _relevant(meaning, words):
        weak = score < (STRONG if number in meaning else STRONG_BY_WORDS)
        for file, path, modified, whole, page, heading, text in db.execute(f"{query} WHERE passages.id = ?", (number,)):
            if file in files:
                when = datetime.fromtimestamp(int(max(modified, 0)), UTC)
                name = one_line(str(store.as_path(path)))
                yield Passage(name, page, heading, round(score, 3), weak, bool(whole), when, whole or text)
