"""An `InMemoryVectorStore` of the tools' documents, which is searched through one matrix."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

from finagent.language.embeddings import Vectors, unit
from finagent.language.embeddings_cache import TextCache, embed_cached, identity

Source = tuple[str, str, float, bool]
"""A document's text, its tool's name, its weight, and whether it is an example."""

# From this many documents, reading each one's vector is most of a start.
LARGE = 2000
CENTRALITY = 4


class Matrix(NamedTuple):
    """The store's documents, summed up in one row for each tool."""

    profiles: Vectors
    """The mean direction of a tool's documents."""
    breadth: Vectors
    """Higher for a tool of many uses: its documents point apart, so no question lies near their mean, and it is
    close to the middle of the catalogue."""
    descriptions: Vectors
    """The mean direction of a tool's documents other than its examples."""


class ToolStore(InMemoryVectorStore):
    """A document counts for the tool named in `metadata["tool"]`, `metadata["weight"]` times (once by default)."""

    def __init__(self, embedding: Embeddings, positions: Mapping[str, int] | None = None) -> None:
        super().__init__(embedding)
        self._positions = positions or {}
        self._matrix: Matrix | None = None

    def fill(self, sources: Sequence[Source], cache: TextCache) -> None:
        """Hold these documents. Of a large catalogue the matrix is kept too, and they are read only if asked for."""
        self._sources, self._cache = sources, cache
        vars(self).pop("store", None)
        maker = identity(self.embedding)
        if maker is None or len(sources) < LARGE:
            self._matrix = _summarise(self._means())
            return

        def make(_: list[str]) -> list[bytes]:
            cache.forget(f"{maker}-means")
            return [self._means().astype("<f4").tobytes()]

        digest = hashlib.sha256(repr(sources).encode()).hexdigest()
        (means,) = cache.fetch(f"{maker}-means", [digest], make)
        self._matrix = _summarise(np.frombuffer(means, "<f4").reshape(2, len(self._positions), -1))

    @cached_property
    def store(self) -> dict[str, dict[str, Any]]:  # type: ignore[override]
        # The vectors stay arrays: as lists they take eight times the room.
        vectors = embed_cached(self.embedding, [text for text, *_ in self._sources], self._cache)
        items = {}
        for row, ((text, tool, weight, is_example), vector) in enumerate(zip(self._sources, vectors, strict=True)):
            metadata = {"tool": tool, "weight": weight, "example": is_example}
            items[str(row)] = {"id": str(row), "vector": vector, "text": text, "metadata": metadata}
        return items

    @property
    def matrix(self) -> Matrix:
        if self._matrix is None:
            self._matrix = _summarise(self._means())
        return self._matrix

    def add_documents(self, documents: list[Document], ids: list[str] | None = None, **kwargs: Any) -> list[str]:
        added = super().add_documents(documents, ids, **kwargs)
        self._matrix = None
        return added

    async def aadd_documents(self, documents: list[Document], ids: list[str] | None = None, **kwargs: Any) -> list[str]:
        added = await super().aadd_documents(documents, ids, **kwargs)
        self._matrix = None
        return added

    def delete(self, ids: Sequence[str] | None = None, **kwargs: Any) -> None:
        super().delete(ids, **kwargs)
        self._matrix = None

    def dump(self, path: str) -> None:
        plain = InMemoryVectorStore(self.embedding)
        plain.store = {key: item | {"vector": np.asarray(item["vector"]).tolist()} for key, item in self.store.items()}
        plain.dump(path)

    def _means(self) -> Vectors:
        """Two layers, each with a row for every tool: the mean of all its documents, and that without examples."""
        held = [item for item in self.store.values() if item["metadata"].get("tool") in self._positions]
        sums = np.zeros((2, len(self._positions), len(held[0]["vector"]) if held else 0), dtype=np.float32)
        weights = np.zeros((2, len(self._positions), 1), dtype=np.float32)
        for item, vector in zip(held, unit([item["vector"] for item in held]) if held else (), strict=True):
            position, weight = self._positions[item["metadata"]["tool"]], item["metadata"].get("weight", 1)
            layers = 1 if item["metadata"].get("example") else 2
            sums[:layers, position] += weight * vector
            weights[:layers, position] += weight
        return np.divide(sums, weights, out=sums, where=weights > 0)


def _summarise(layers: Vectors) -> Matrix:
    means, descriptions = layers
    profiles = unit(means)
    middle = profiles.mean(axis=0)
    # Where all the tools are about one subject, being near the middle says little.
    central = CENTRALITY * (1 - np.linalg.norm(middle)) * (profiles @ middle)
    return Matrix(profiles, 1 - np.linalg.norm(means, axis=1) + central, unit(descriptions))
