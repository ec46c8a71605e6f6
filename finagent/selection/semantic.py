"""Selection by meaning."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from math import isnan
from typing import Any, TypeVar

from langchain_core.embeddings import Embeddings
from langchain_core.tools import BaseTool

from finagent.errors import InputError, ModelError
from finagent.language.embeddings import Vectors, build_embeddings, cosines, embed_questions, explain_failure
from finagent.language.embeddings_cache import checked, identity
from finagent.language.reader import read
from finagent.selection.base import Evidence, Selector
from finagent.selection.catalogue import Examples
from finagent.selection.store import Matrix, Source, ToolStore
from finagent.settings import Settings

log = logging.getLogger(__name__)
T = TypeVar("T")

# In a tool's mean, where each example counts once.
DESCRIPTION_WEIGHT = 2.5
TITLE_WEIGHT = 0.5
# Seconds to leave a failed embedder alone, so that not every question waits for its timeout.
PAUSE = 60


class SemanticToolSelector(Selector):
    """Scores a tool by the cosine between the question and the mean of its description and examples.

    The documents are in `vector_store`. Without a working embedder that is None, and tools are ranked by words.
    """

    def __init__(
        self,
        tools: Iterable[BaseTool],
        embeddings: Embeddings | None = None,
        examples: Examples | None = None,
        top_k: int | None = 4,
        min_score: float = 0.0,
        always_include: Iterable[str | BaseTool] = (),
        *,
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(tools, examples, top_k, settings=settings)
        if not isinstance(min_score, int | float) or isnan(min_score):
            raise InputError(f"min_score must be a number, not {min_score!r}.")
        if embeddings is not None and not callable(getattr(embeddings, "embed_documents", None)):
            raise InputError(f"embeddings must be a LangChain Embeddings, not {type(embeddings).__name__}.")
        self.min_score = min_score
        always = [always_include] if isinstance(always_include, str | BaseTool) else always_include
        self._always = [self._position(tool) for tool in always]
        self._given = None if embeddings is None else type(embeddings).__name__
        self.failure: str | None = None
        """Why the embedder first failed, if it has."""
        self._paused_until = 0.0
        self.vector_store: ToolStore | None = None
        try:
            embeddings = build_embeddings(self._settings) if embeddings is None else embeddings
            if embeddings is not None:
                self.vector_store = self._filled(ToolStore(embeddings, self._positions))
        except Exception as error:  # an embedder can be anyone's code
            self._warn(error)

    def _evidence(self, question: str) -> Evidence:
        asked = read(question)
        vectors = self._embed([asked.masked])
        if vectors is None:
            return Evidence({"words": self._words.scores(asked.text, asked.masked)})
        return Evidence({"meaning": cosines(self._matrix.profiles, vectors[0])})

    @property
    def _matrix(self) -> Matrix:
        assert self.vector_store is not None
        return self.vector_store.matrix

    def _embed(self, questions: list[str]) -> Vectors | None:
        """One row for each question, or None when the embedder is absent or failing."""

        def embed(store: ToolStore) -> Vectors:
            vectors = checked(embed_questions(store.embedding, questions), len(questions))
            if vectors.shape[1] != store.matrix.profiles.shape[1] and (maker := identity(store.embedding)):
                # Another model has taken the name under which the vectors were cached.
                self._cache.forget(maker)
                self._filled(store)
            if vectors.shape[1] != store.matrix.profiles.shape[1]:
                raise ModelError("The embedder gives questions and tools vectors of different sizes. Use another.")
            return vectors

        return self._attempt(embed)

    def _attempt(self, action: Callable[[ToolStore], T]) -> T | None:
        store = self.vector_store
        if store is None or not store.matrix.profiles.size or time.monotonic() < self._paused_until:
            return None
        try:
            return action(store)
        except Exception as error:
            self._paused_until = time.monotonic() + PAUSE
            self._warn(error)
            return None

    def _filled(self, store: ToolStore) -> ToolStore:
        if self.tools:
            store.fill(list(self._documents()), self._cache)
        return store

    def _documents(self) -> Iterator[Source]:
        for entry, examples in zip(self._entries, self._masked_examples, strict=True):
            summary = f"{entry.title}: {entry.description}"
            # A tool is described with and without its parameters, which help as often as they drown the purpose.
            texts = [summary, f"{summary} {entry.parameters}"] if entry.parameters else [summary]
            for text in texts:
                yield text, entry.name, DESCRIPTION_WEIGHT / len(texts), False
            yield entry.title or entry.name, entry.name, TITLE_WEIGHT, False
            for text in examples:
                yield text, entry.name, 1, True

    def _position(self, tool: str | BaseTool) -> int:
        name = tool.name if isinstance(tool, BaseTool) else tool
        if name not in self._positions:
            raise InputError(f"always_include names {name}, which is not among the tools. Add it to them.")
        return self._positions[name]

    def _warn(self, error: Exception) -> None:
        if self.failure is None:
            self.failure = explain_failure(error, self._settings, self._given)
            log.warning("%s Ranking tools by words meanwhile.", self.failure)
