"""The default strategy: meaning, words and rules together, for the whole question and for each of its parts."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from finagent.language.embeddings import LocalEmbeddings, Vectors
from finagent.language.words import Speller, words
from finagent.selection.base import Parts
from finagent.selection.questions import Question, split, understand
from finagent.selection.rules import Rules
from finagent.selection.semantic import SemanticToolSelector

WEIGHTS = {"meaning": 0.6, "words": 0.27, "keywords": 0.08, "mentions": 0.05}
PART_SHARE = 0.5


class HybridSelector(SemanticToolSelector):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._rules = Rules(self._entries, self._settings.selection.rules)

    def _evidence(self, question: str) -> Parts:
        repaired = self._speller.repair(question)
        asked = [understand(text) for text in (repaired, *split(repaired))]
        vectors = self._embed(asked)
        whole, *others = [self._weigh(one, None if vectors is None else vectors[i]) for i, one in enumerate(asked)]
        if others:
            total = sum(whole.values())
            best = np.max([sum(part.values()) for part in others], axis=0)
            whole["part"] = PART_SHARE * np.maximum(best - total, 0)
        return whole | {"rule": self._rules.fired(understand(question))}

    def _weigh(self, asked: Question, vector: Vectors | None) -> Parts:
        found: Parts = {} if vector is None else {"meaning": self._profiles @ vector}
        found["words"] = self._words.scores(asked)
        found["keywords"] = self._rules.keywords(asked)
        found["mentions"] = self._rules.mentions(asked)
        return {name: WEIGHTS[name] * scores for name, scores in found.items()}

    @cached_property
    def _speller(self) -> Speller:
        texts = (" ".join([e.title, e.description, *e.keywords, *e.examples]) for e in self._entries)
        vocabulary = Counter(word.lower() for chunk in " ".join(texts).split() for word in words(chunk))
        return Speller(vocabulary, self._is_word)

    def _is_word(self, word: str) -> bool:
        embeddings = self.vector_store.embedding if self.vector_store else None
        return isinstance(embeddings, LocalEmbeddings) and embeddings.knows(word)
