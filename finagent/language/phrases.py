"""The words of a text as they are compared, and the finding of phrases among them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from finagent.language.text import phrases
from finagent.language.words import singular

_TOKEN = re.compile(r"[^\W_]+(?:['’][^\W_]+)?|[-=]>|[<>]=|[→%&+/@<>=*^#≥≤×÷$£€¥₹₩]")
_SIGNS = {"%": "percent", "&": "and", "+": "plus", "/": "per", "@": "at", "=": "is", "->": "to", "=>": "to", "→": "to"}
_PAUSE = re.compile(r"[,;.?!]\s|[;?!\n]|,$")


class Word(NamedTuple):
    form: str
    """In lower case and in the singular."""
    start: int
    end: int
    after_pause: bool
    """Whether punctuation parts it from the word before."""


def split_words(text: str) -> list[Word]:
    words, last = [], 0
    for match in _TOKEN.finditer(text):
        is_grouping = text[last : match.start()] == "," and text[last - 1 : last].isdigit() and match[0][0].isdigit()
        is_parted = bool(_PAUSE.search(text[last : match.start()])) and not is_grouping
        words.append(Word(_form(match[0]), *match.span(), is_parted))
        last = match.end()
    return words


@lru_cache(maxsize=100_000)
def forms_of(text: str) -> tuple[str, ...]:
    return tuple(map(_form, _TOKEN.findall(text)))


@lru_cache(maxsize=100_000)
def _form(token: str) -> str:
    return singular(re.sub(r"['’]s$|['’]", "", _SIGNS.get(token, token).lower()))


class Phrases:
    """Phrases to look for, each with a value. They may be given as one text, separated by commas."""

    def __init__(self, *lists: str | Iterable[str], values: Mapping[str, Any] | None = None) -> None:
        listed = {text: None for each in lists for text in (phrases(each) if isinstance(each, str) else each)}
        self._values = {forms_of(text): value for text, value in {**listed, **(values or {})}.items()}
        self._beginnings = {phrase[:length] for phrase in self._values for length in range(1, len(phrase) + 1)}
        self.forms = frozenset(form for phrase in self._values for form in phrase)

    def find(self, words: Sequence[Word]) -> Iterator[tuple[range, Any]]:
        """The positions and the value of every occurrence, overlapping ones too."""
        for start in range(len(words)):
            phrase: tuple[str, ...] = ()
            for end in range(start, len(words)):
                phrase += (words[end].form,)
                if phrase not in self._beginnings or (end > start and words[end].after_pause):
                    break
                if phrase in self._values:
                    yield range(start, end + 1), self._values[phrase]

    def spans(self, words: Sequence[Word]) -> list[range]:
        return [span for span, _ in self.find(words)]

    def longest(self, words: Sequence[Word], taken: Iterable[int] = ()) -> list[tuple[range, Any]]:
        """In order, the occurrences that no longer one overlaps: "cash flow" is not also "cash"."""
        used, kept = set(taken), []
        for span, value in sorted(self.find(words), key=lambda found: -len(found[0])):
            if used.isdisjoint(span):
                used.update(span)
                kept.append((span, value))
        return sorted(kept, key=lambda found: found[0].start)
