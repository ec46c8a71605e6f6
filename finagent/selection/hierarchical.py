"""Selection in two steps: the best groups, then the best tools in them."""

from collections.abc import Sequence
from functools import cached_property
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from finagent.language.embeddings import Vectors, cosines, unit
from finagent.language.reader import read
from finagent.selection.base import Evidence
from finagent.selection.semantic import SemanticToolSelector

MIN_GROUPS = 3
ROUNDS = 8


class HierarchicalSelector(SemanticToolSelector):
    """Tools outside the best groups rank after all those inside them."""

    def _evidence(self, question: str) -> Evidence:
        asked = read(question)
        vectors = self._embed([asked.masked])
        if vectors is None:
            return Evidence({"words": self._words.scores(asked.text, asked.masked)})
        meaning = cosines(self._matrix.profiles, vectors[0])
        labels, centres = self._groups
        best = np.argsort(-(centres @ vectors[0]), kind="stable")
        enough = int(np.searchsorted(np.cumsum(np.bincount(labels)[best]), self.top_k)) + 1
        inside = np.isin(labels, best[: max(MIN_GROUPS, ceil(2 * sqrt(len(centres))), enough)])
        gap = max(float(meaning[~inside].max(initial=-1) - meaning[inside].min()) + 0.001, 0)
        return Evidence({"meaning": meaning, "group": np.where(inside, 0, -gap)})

    @cached_property
    def _groups(self) -> tuple[NDArray[np.intp], Vectors]:
        labels = group([entry.group for entry in self._entries], self._matrix.profiles)
        return labels, _centres(self._matrix.profiles, labels)


def group(declared: Sequence[str | None], profiles: Vectors) -> NDArray[np.intp]:
    """A group number for each tool: its declared group, or else a cluster of the tools that declare none."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(filter(None, declared)))}
    labels = np.array([numbers[name] if name else -1 for name in declared], dtype=np.intp)
    if (loose := labels < 0).any():
        labels[loose] = len(numbers) + _cluster(profiles[loose])
    return labels


def _cluster(vectors: Vectors) -> NDArray[np.intp]:
    """Spherical k-means with about √n clusters, from evenly spaced tools so that every run agrees."""
    centres = vectors[np.linspace(0, len(vectors) - 1, ceil(sqrt(len(vectors)))).astype(int)]
    for _ in range(ROUNDS):
        labels = np.unique(np.argmax(vectors @ centres.T, axis=1), return_inverse=True)[1]
        centres = _centres(vectors, labels)
    return labels


def _centres(vectors: Vectors, labels: NDArray[np.intp]) -> Vectors:
    members = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return unit([vectors[rows].sum(axis=0) for rows in members])
