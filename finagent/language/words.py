"""Single words: their stems, their singulars and their spelling."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain

import Stemmer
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
def singular(word: str) -> str:
    """A lower-case word without its plural ending. A stem would go too far, as a "rating" is not a "rate"."""
    if len(word) <= 3 or not word.endswith("s") or word == "futures":
        return word
    shorter = re.sub(r"ies$", "y", word) if word.endswith("ies") else re.sub(r"(?<=ss)es$|(?<=x)es$|s$", "", word)
    return shorter if stem(shorter) == stem(word) else word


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


class Speller:
    """Repairs slips towards the words of a corpus. `is_word` protects real words that the corpus happens to lack."""

    def __init__(self, corpus: str, is_word: Callable[[str], bool] = lambda word: False) -> None:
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

    def certain(self, word: str) -> str:
        """The one word of the corpus that a lower-case word must be a slip for, or else the word itself."""
        if word in self._counts or len(word) < 4 or not word.isalpha():
            return word
        # Among short words another letter makes another word ("prize"), so only a swapped or lost letter counts there.
        near = [
            known
            for known, *_ in self._near(word, slips=1)
            if len(known) >= 8 or len(known) > len(word) > 4 or sorted(known) == sorted(word)
        ]
        return near[0] if len(near) == 1 else word

    def _near(self, word: str, slips: int) -> list[tuple[str, int, int]]:
        # People seldom get the first letter wrong.
        return process.extract(word, self._by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=slips)

    def _nearest(self, typed: str, *, maybe_name: bool) -> str:
        word = typed.lower()
        if word in self._counts or word in STOP_WORDS or self._is_word(word):
            return typed
        near = self._near(word, slips=(1 if len(word) < 7 else 2) - maybe_name)
        if not near:
            return typed

        def unlikeliness(candidate: str, distance: float) -> tuple[float, ...]:
            swapped = sorted(candidate) == sorted(word)
            return distance, not swapped, -fuzz.ratio(word, candidate), -self._counts[candidate]

        return min(near, key=lambda hit: unlikeliness(*hit[:2]))[0]
