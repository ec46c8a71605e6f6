"""Word search: terms, BM25 and spelling repair."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import Stemmer
from numpy.typing import NDArray
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could d did do does for from had has have he hello
    her hey hi his i if in into is it its just let ll m me might my of on or our please pls re s she should so some t
    than thanks that the their them then there these they this those to us ve was we were what whats which will with
    would you your""".split()  # noqa: SIM905
)
_WORD = re.compile(r"[A-Z]{2,}s\b|[A-Z]+(?=[A-Z][a-z])|[A-Z]*[^\W\d_A-Z]+|[A-Z]+|\d+")
_stemmer = Stemmer.Stemmer("english")
_stemming = threading.Lock()


def words(text: str) -> list[str]:
    """The words of a text, with identifiers such as getStockPrice and get_stock_price taken apart."""
    return _WORD.findall(text)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _stemming:  # a stemmer keeps state
        return str(_stemmer.stemWord(word.lower()))


@lru_cache(maxsize=100_000)
def _terms_of(chunk: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words(chunk) if _tells(word))


def terms(text: str) -> list[str]:
    """The stems of a text's words, less stop words and numbers."""
    return list(chain.from_iterable(map(_terms_of, text.split())))


def gist(text: str) -> str:
    """A text's words less stop words and numbers, or all of it if that leaves nothing."""
    return " ".join(word for word in words(text) if _tells(word)) or text


def _tells(word: str) -> bool:
    return word.lower() not in STOP_WORDS and not word.isdigit()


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


class Speller:
    """Repairs slips towards the words of a corpus. `is_word` protects real words that the corpus happens to lack."""

    def __init__(self, corpus: str, is_word: Callable[[str], bool]) -> None:
        self._counts: Counter[str] = Counter()
        for chunk, count in Counter(corpus.split()).items():
            for word in words(chunk):
                self._counts[word.lower()] += count
        self._is_word = is_word
        self._by_initial: dict[str, list[str]] = {}
        for word in self._counts:
            self._by_initial.setdefault(word[0], []).append(word)

    def repair(self, text: str, keep: Sequence[tuple[int, int]] = ()) -> str:
        """`keep` has the stretches to leave as they are."""

        def repaired(found: re.Match[str]) -> str:
            kept = any(start <= found.start() < end for start, end in keep)
            return found[0] if kept else self._nearest(found[0], maybe_name=found.start() > 0 and found[0].istitle())

        return re.sub(r"\b[A-Za-z][a-z]{3,24}\b", repaired, text)

    def _nearest(self, typed: str, *, maybe_name: bool) -> str:
        word = typed.lower()
        if word in self._counts or word in STOP_WORDS or self._is_word(word):
            return typed
        slips = (1 if len(word) < 7 else 2) - maybe_name
        # People seldom get the first letter wrong.
        near = process.extract(word, self._by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=slips)
        if not near:
            return typed

        def unlikeliness(candidate: str, distance: float) -> tuple[float, ...]:
            swapped = sorted(candidate) == sorted(word)
            return distance, not swapped, -fuzz.ratio(word, candidate), -self._counts[candidate]

        return min(near, key=lambda hit: unlikeliness(*hit[:2]))[0]
