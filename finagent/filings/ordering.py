"""Orders the passages of filed documents for a query. Only a shortlist is embedded."""

import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from finagent.errors import ModelError
from finagent.filings.passages import Piece
from finagent.knowledge import ranking, store
from finagent.knowledge.vectors import Embedder
from finagent.market.symbols.text import key, without_legal_form
from finagent.settings import Settings

SHORTEST_LIST = 12
# Embedding is most of the time of a first search, so the shortlist is at most this part of the passages.
SHORTLISTED_PART = 1 / 7
GIVES_WAY_BY = 15


class Ranking(NamedTuple):
    hits: list[ranking.Hit]
    notes: list[str]


def rank_pieces(pieces: Sequence[Piece], query: str, company: Sequence[str], settings: Settings) -> Ranking:
    """`company` has the filer's names. Every passage is about it, so they would only favour the cover page."""
    query = _without(company, query)
    texts = ["\n".join([*piece.headings, piece.text]) for piece in pieces]
    notes = []

    def meaning(shortlist: Sequence[int]) -> dict[int, float]:
        if settings.selection.embeddings == "none" or not shortlist:
            return {}
        try:
            scores = Embedder(settings).likeness(query, [_wording(texts[number]) for number in shortlist])
        except ModelError as error:
            notes.append(f"Searched by words only. {error}")
            return {}
        return dict(zip(shortlist, scores, strict=True))

    shortlist = min(max(int(len(pieces) * SHORTLISTED_PART), SHORTEST_LIST), ranking.SHORTLIST)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(store.WORDS)
        db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", enumerate(map(store.searchable, texts)))
        hits = ranking.ranked(db, query, len(pieces), meaning, shortlist)
    return Ranking(_varied(hits, pieces), notes)


def _varied(hits: Sequence[ranking.Hit], pieces: Sequence[Piece]) -> list[ranking.Hit]:
    """A further passage of a page gives way to other pages, as it overlaps the first or says much the same."""
    seen = Counter[tuple[str, int]]()
    places = {}
    for place, hit in enumerate(hits):
        page = pieces[hit.number].link, pieces[hit.number].sheet
        places[hit] = place + GIVES_WAY_BY * seen[page]
        seen[page] += 1
    return sorted(hits, key=places.__getitem__)


def _without(names: Sequence[str], query: str) -> str:
    spellings = (r"\W+".join(map(re.escape, without_legal_form(key(name)).split())) for name in names)
    # Before a capital it is part of another name, as in Apple Pay. A ticker such as ALL or KEY is also a word.
    rest = re.sub(rf"\b(?=[A-Z])(?i:{'|'.join(filter(None, spellings))})\b(?:['’]s?|(?! [A-Z][a-z]))", " ", query)
    return " ".join(rest.split()) if any(map(str.isalnum, rest)) else query


def _wording(text: str) -> str:
    """A table's figures would fill the embedder's window, and mean nothing to it."""
    lines = (" ".join(word for word in line.split() if any(map(str.isalpha, word))) for line in text.split("\n"))
    return "\n".join(dict.fromkeys(filter(None, lines)))
