"""The catalogue as words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from finagent.language.bm25 import BM25
from finagent.language.words import stem, terms
from finagent.selection.catalogue import Entry

# The BM25 score that counts as about three quarters of a perfect match.
SCALE = 30.0


class WordIndex:
    """BM25 over each tool's name (twice), description, parameters, keywords and masked examples."""

    def __init__(self, entries: Sequence[Entry], examples: Sequence[Sequence[str]]) -> None:
        texts = [
            " ".join([entry.title, entry.title, entry.description, entry.parameters, *entry.keywords, *masked])
            for entry, masked in zip(entries, examples, strict=True)
        ]
        self._index = BM25([terms(text) for text in texts], b=0.4)

    def knows(self, word: str) -> bool:
        return stem(word) in self._index

    def scores(self, question: str, masked: str) -> NDArray[np.float64]:
        """From 0 to 1. Not scaled to the best match, so that one stray word stays weak evidence."""
        return np.tanh(self._index.scores(terms(f"{question} {masked}")) / SCALE)
