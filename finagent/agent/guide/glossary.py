"""Explains the terms of a question from glossary.txt. A small model gets even short selling wrong."""

from functools import cache
from importlib.resources import files

from finagent.agent.direct.vocabulary import Phrase, Word, occurrences, words_of

MOST_TERMS = 3


@cache
def _entries() -> dict[Phrase, str]:
    blocks = (files(__package__) / "glossary.txt").read_text(encoding="utf-8").strip().split("\n\n")[1:]
    entries = [(names.split(" | "), text) for names, text in map(str.splitlines, blocks)]
    return {tuple(word.stem for word in words_of(name)): text for names, text in entries for name in names}


def _terms(question: str) -> list[list[Word]]:
    words = words_of(question)
    found = list(occurrences(_entries(), words))
    # "Dividend yield" is not also "dividend".
    return [[words[at] for at in sorted(span)] for span in found if not any(span < other for other in found)]


def term_in(question: str) -> str:
    """The first term, as it was typed. Empty when there is none."""
    return next((question[term[0].start : term[-1].end] for term in _terms(question)), "")


def explained(question: str) -> str:
    texts = dict.fromkeys(_entries()[tuple(word.stem for word in term)] for term in _terms(question))
    return "\n\n".join(list(texts)[:MOST_TERMS])
