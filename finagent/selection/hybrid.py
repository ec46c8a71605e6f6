"""The default strategy: meaning, words and rules together, for the whole question and for each of its parts."""

from itertools import chain
from typing import Any

import numpy as np

from finagent.language.embeddings import LocalEmbeddings, cosines, unit
from finagent.language.question import Question
from finagent.language.reader import read
from finagent.language.words import gist
from finagent.selection.base import Evidence
from finagent.selection.places import Parts, Scores, best_first, total
from finagent.selection.questions import respell, split
from finagent.selection.rules import Rules
from finagent.selection.semantic import SemanticToolSelector
from finagent.selection.store import ToolStore

# Chosen on the tuning questions and the tuning half of the public sets.
WEIGHTS = {"meaning": 0.55, "words": 0.31, "keywords": 0.06, "mentions": 0.07, "breadth": 0.09}
# A question is embedded with its names masked, as it was put, and as its content words alone.
VIEWS = np.array([0.4, 0.3, 0.3], dtype=np.float32)
PART_SHARE = 0.5
# A tool that leads one part of a question by this much comes before all but the best for the whole.
CLEAR_LEAD = 0.05
# So many of the best for the whole question come before the tools that lead a part narrowly.
SURE = 4


class HybridSelector(SemanticToolSelector):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._rules = Rules(self._entries, self._settings.selection.rules)

    def _evidence(self, question: str) -> Evidence:
        repaired = respell(question, self._speller)
        # A company's name alone is like every example about a company, and asks for its price.
        if read(repaired).masked.strip("?!. ") in ("company", "fund", "index"):
            repaired = f"{repaired.strip('?!. ')} price"
        asked = [read(text) for text in (repaired, *split(repaired))]
        whole, *parts = [self._weigh(one, meaning) for one, meaning in zip(asked, self._meanings(asked), strict=True)]
        by_part = [total(part) for part in parts]
        if by_part:
            whole["part"] = _gains(total(whole), by_part)
        whole["rule"] = fired = self._rules.fired(read(question))
        needed = [*np.flatnonzero(fired).tolist(), *self._needed(asked[0], total(whole), by_part)]
        return Evidence(whole, needed)

    def _needed(self, asked: Question, whole: Scores, parts: list[Scores]) -> list[int]:
        """A tool for each need, however loud the other needs are. The last get a place only in a wide offer."""
        clear = [int(part.argmax()) for part in parts if np.sum(part > part.max() - CLEAR_LEAD) == 1]
        owners = sorted(self._rules.owners(asked), key=lambda position: -whole[position])
        leaders = [position for row in zip(*(best_first(part, 2) for part in parts), strict=True) for position in row]
        return [*clear, *owners, *best_first(whole, SURE), *leaders]

    def _meanings(self, asked: list[Question]) -> list[Parts]:
        views = [(one.masked, one.text, gist(one.masked)) for one in asked]
        texts = list(dict.fromkeys(chain.from_iterable(views)))
        vectors = self._embed(texts)
        if vectors is None:
            return [{} for _ in asked]
        blends = unit([VIEWS @ vectors[[texts.index(text) for text in own]] for own in views])
        return [{"meaning": cosines(self._matrix.profiles, blend), "breadth": self._matrix.breadth} for blend in blends]

    def _weigh(self, asked: Question, meaning: Parts) -> Parts:
        found = meaning | {
            "words": self._words.scores(asked.text, asked.masked),
            "keywords": self._rules.keywords(asked),
            "mentions": self._rules.mentions(asked),
        }
        return {name: WEIGHTS[name] * scores for name, scores in found.items()}

    def _is_word(self, word: str) -> bool:
        def known(store: ToolStore) -> bool:
            return isinstance(store.embedding, LocalEmbeddings) and store.embedding.knows(word)

        return super()._is_word(word) or bool(self._attempt(known))


def _gains(whole: Scores, parts: list[Scores]) -> Scores:
    """What each tool gains from the part of the question that it suits best."""
    # A terse part scores low for every tool, so it is brought halfway up to the whole.
    levelled = [part + max(whole.max() - part.max(), 0) / 2 for part in parts]
    gains: Scores = PART_SHARE * np.maximum(np.max(levelled, axis=0) - whole, 0)
    return gains
