"""The default strategy: meaning, words and rules together, for the whole question and for each of its parts."""

from itertools import chain
from typing import Any

import numpy as np

from finagent.language.embeddings import LocalEmbeddings, Vectors, cosines, unit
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
# So many of the best are likely enough to be called that the sources of their inputs get places too.
SUPPLIED = 2
FEW_EXAMPLES = 5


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
        vectors = self._blends(asked)
        whole, *others = [self._weigh(one, vector) for one, vector in zip(asked, vectors, strict=True)]
        parts = [total(part) for part in others]
        unheard = self._best_described(vectors[0], total(whole))
        if unheard:
            whole["few examples"] = _credit(whole, unheard[0])
        if parts:
            whole["part"] = _gains(total(whole), parts)
        whole["rule"] = self._rules.fired(read(question))
        scores = total(whole)
        leaders = [int(part.argmax()) for part in parts if np.sum(part > part.max() - CLEAR_LEAD) == 1]
        # The surest first, since a narrow offer has room for only the first few.
        needed = [
            *best_first(scores, int(np.count_nonzero(whole["rule"]))),
            *leaders,
            *sorted(self._rules.owners(asked[0]), key=lambda position: -scores[position]),
            *unheard,
            *best_first(scores, SURE),
            *self._rules.suppliers([*best_first(scores, SUPPLIED), *leaders]),
            *(int(part.argmax()) for part in parts),
            *self._rules.specialists(asked[0]),
            *chain.from_iterable(best_first(part, 2) for part in parts),
        ]
        return Evidence(whole, needed)

    def _blends(self, asked: list[Question]) -> list[Vectors | None]:
        """One vector for each question, or None where there is no embedder."""
        views = [(one.masked, one.text, gist(one.masked)) for one in asked]
        texts = list(dict.fromkeys(chain.from_iterable(views)))
        vectors = self._embed(texts)
        if vectors is None:
            return [None for _ in asked]
        return list(unit([VIEWS @ vectors[[texts.index(text) for text in own]] for own in views]))

    def _best_described(self, vector: Vectors | None, scores: Scores) -> list[int]:
        """The tool that would lead if no tool had examples, where it has few and the leader has more."""
        leaders_examples = len(self._entries[int(scores.argmax())].examples)
        if vector is None or not leaders_examples:
            return []
        best = int(cosines(self._matrix.descriptions, vector).argmax())
        return [best] if len(self._entries[best].examples) < min(leaders_examples, FEW_EXAMPLES) else []

    def _weigh(self, asked: Question, vector: Vectors | None) -> Parts:
        found: Parts = {}
        if vector is not None:
            found = {"meaning": cosines(self._matrix.profiles, vector), "breadth": self._matrix.breadth}
        found |= {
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


def _credit(parts: Parts, position: int) -> Scores:
    """Brings one tool level with the leader in the parts that a tool gets only by declaring much."""
    declared = parts["breadth"] + parts["mentions"]
    credit = np.zeros(len(declared))
    credit[position] = max(declared[total(parts).argmax()] - declared[position], 0)
    return credit
