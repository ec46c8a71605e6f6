"""The one search of documents and filings: words draw up a shortlist, and meaning orders it."""

import heapq
import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from finagent.knowledge.statement_lines import FOR_STATEMENT, Wanted, wanted_by
from finagent.knowledge.store import searchable
from finagent.language.text import phrases
from finagent.language.words import STOP_WORDS

# Set with `python benchmarks/documents.py relevance`.
MEANING_WEIGHT = 0.75
RELEVANT, RELEVANT_BY_WORDS = 0.2, 0.3
# Up to here, passages that answer a question in other words score like those that only share its field.
STRONG, STRONG_BY_WORDS = 0.32, 0.55
# How much of the way to a full score a passage goes for being the statement with the lines behind a measure.
LINES_WEIGHT = 0.35
SHORTLIST = 48
MAX_TERMS = 40
MAX_TABLES = 400

# These say that a question is about documents, and nothing of which one.
_ASKING = STOP_WORDS | frozenset(
    phrases("""how, why, when, where, who, much, many, say, says, said, tell, write, wrote, written, note, notes,
        noted, document, documents, docs, file, files, mention, mentions, mentioned, according, anything, find, search,
        show""")
)

Meaning = Callable[[Sequence[int]], Mapping[int, float]]
"""Takes the shortlist. Gives the likeness to the query, from 0 to 1, of those passages and of any others it knows."""


class Hit(NamedTuple):
    number: int
    score: float
    weak: bool


def ranked(db: sqlite3.Connection, query: str, size: int, meaning: Meaning, shortlist: int = SHORTLIST) -> list[Hit]:
    """The relevant ones among the `size` passages of the table `words`, best first."""
    wanted = wanted_by(query)
    words, ranks = _by_words(db, query, size)
    lines = _by_lines(db, wanted)
    likely = {number: ranks.get(number, 0) + lines.get(number, 0) for number in (*ranks, *lines)}
    likeness = meaning(heapq.nlargest(shortlist, likely, key=likely.__getitem__))
    order = []
    for number in {*likely, *likeness}:
        score, relevant, strong = words.get(number, 0), RELEVANT_BY_WORDS, STRONG_BY_WORDS
        if number in likeness:
            score, relevant, strong = MEANING_WEIGHT * likeness[number] + (1 - MEANING_WEIGHT) * score, RELEVANT, STRONG
        score += (1 - score) * LINES_WEIGHT * lines.get(number, 0)
        # A balance sheet answers "quick ratio" without having either word.
        if score >= relevant or lines.get(number, 0) >= FOR_STATEMENT:
            # The two scales differ, and what did not make the shortlist comes after what did.
            order.append((number not in likeness, -score, number, score < strong))
    return [Hit(number, round(-score, 3), weak) for _, score, number, weak in sorted(order)]


def _by_words(db: sqlite3.Connection, query: str, size: int) -> tuple[dict[int, float], dict[int, float]]:
    """By passage: the share of the query's words that it has, rare ones counting most, and BM25 against the best."""
    words = re.findall(r"\d+(?:\.\d+)+|[^\W_]+", searchable(query))
    # Reports write 2024 where people write FY2024 or FY24.
    words += [f"20{year}" for year in re.findall(r"\bFY ?(?:20)?(\d\d)\b", query, re.IGNORECASE)]
    # IT, ON and US are words of their own.
    telling = [word for word in words if word.lower() not in _ASKING or (word[1:].isupper() and not query.isupper())]
    terms = [f'"{word}"' for word in dict.fromkeys(word.lower() for word in telling or words)][:MAX_TERMS]
    if not terms:
        return {}, {}
    shares: dict[int, float] = defaultdict(float)
    total = 0.0
    for term in terms:
        rows = db.execute("SELECT rowid FROM words WHERE words MATCH ?", (term,)).fetchall()
        # Smoothed, so that among a handful of passages a word that they have weighs near as much as one they lack.
        total += (weight := math.log((size + 20) / (len(rows) + 1)))
        for (number,) in rows:
            shares[number] += weight
    found = dict(db.execute("SELECT rowid, -rank FROM words WHERE words MATCH ?", (" OR ".join(terms),)))
    best = max(found.values(), default=1)
    ranks = {number: rank / best for number, rank in found.items()}
    return {number: share / total * (0.8 + 0.2 * ranks[number]) for number, share in shares.items()}, ranks


def _by_lines(db: sqlite3.Connection, wanted: Wanted) -> dict[int, float]:
    if not wanted.statements:
        return {}
    match = " OR ".join(f'"{phrase}"' for phrase in wanted.phrases)
    rows = db.execute("SELECT rowid, text FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?", (match, MAX_TABLES))
    return {number: share for number, text in rows if (share := wanted.share_in(text))}
