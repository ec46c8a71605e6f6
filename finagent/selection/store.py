"""An `InMemoryVectorStore` of the tools' documents, which is searched through one matrix."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore

from finagent.language.embeddings import Vectors, unit


class Matrix(NamedTuple):
    """The store's documents, summed up in one row for each tool."""

    profiles: Vectors
    """The mean direction of a tool's documents."""
    breadth: Vectors
    """Higher for a tool of many uses: its documents point apart, so no question lies near their mean, and it is
    close to the middle of the catalogue."""


class ToolStore(InMemoryVectorStore):
    """A document counts for the tool named in `metadata["tool"]`, `metadata["weight"]` times (once by default)."""

    def __init__(self, embedding: Embeddings, positions: Mapping[str, int] | None = None) -> None:
        super().__init__(embedding)
        self._positions = positions or {}
        self._matrix: Matrix | None = None

    def fill(self, documents: Sequence[tuple[str, dict[str, Any]]], vectors: Vectors) -> None:
        """Hold texts that are already embedded. Their vectors stay arrays: as lists they take eight times the room."""
        self.store = {
            key: {"id": key, "vector": vector, "text": text, "metadata": metadata}
            for key, (text, metadata), vector in zip(map(str, range(len(vectors))), documents, vectors, strict=True)
        }
        self._matrix = self._summarise([metadata for _, metadata in documents], vectors)

    @property
    def matrix(self) -> Matrix:
        if self._matrix is None:
            held = list(self.store.values())
            vectors = unit([item["vector"] for item in held]) if held else np.zeros((0, 0), np.float32)
            self._matrix = self._summarise([item["metadata"] for item in held], vectors)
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

    def _summarise(self, metadata: Sequence[Mapping[str, Any]], vectors: Vectors) -> Matrix:
        rows: list[list[int]] = [[] for _ in self._positions]
        for row, item in enumerate(metadata):
            if (position := self._positions.get(item.get("tool", ""))) is not None:
                rows[position].append(row)
        weights = np.array([item.get("weight", 1) for item in metadata], dtype=np.float32)
        means = np.zeros((len(rows), vectors.shape[1]), dtype=np.float32)
        for position, own in enumerate(rows):
            if own:
                means[position] = weights[own] @ vectors[own] / weights[own].sum()
        profiles = unit(means)
        return Matrix(profiles, 1 - np.linalg.norm(means, axis=1) + profiles @ profiles.mean(axis=0))
