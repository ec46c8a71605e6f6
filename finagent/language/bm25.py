"""Word search over a fixed set of documents."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray


class BM25:
    """Okapi BM25 with Lucene's idf, which is never negative. Every weight is worked out once, when it is built."""

    def __init__(self, documents: Sequence[Sequence[str]], k1: float = 1.5, b: float = 0.75) -> None:
        self._size = size = len(documents)
        flat = list(chain.from_iterable(documents))
        self._ids = {term: number for number, term in enumerate(dict.fromkeys(flat))}
        lengths = np.array([len(document) for document in documents], dtype=np.int64)
        term_ids = np.fromiter(map(self._ids.__getitem__, flat), np.int64, len(flat))
        pairs, counts = np.unique(term_ids * size + np.repeat(np.arange(size), lengths), return_counts=True)
        term, self._documents = np.divmod(pairs, max(size, 1))
        frequency = np.bincount(term, minlength=len(self._ids))
        self._starts = np.concatenate([[0], np.cumsum(frequency)])
        idf = np.log1p((size - frequency + 0.5) / (frequency + 0.5))
        relative_length = lengths[self._documents] * size / max(len(flat), 1)
        self._weights = idf[term] * counts * (k1 + 1) / (counts + k1 * (1 - b + b * relative_length))

    def __contains__(self, term: str) -> bool:
        return term in self._ids

    def scores(self, query: Iterable[str]) -> NDArray[np.float64]:
        """Each document's score. A term counts once, however often the query repeats it."""
        scores = np.zeros(self._size)
        for term in dict.fromkeys(query):
            if (number := self._ids.get(term)) is not None:
                span = slice(self._starts[number], self._starts[number + 1])
                scores[self._documents[span]] += self._weights[span]
        return scores
