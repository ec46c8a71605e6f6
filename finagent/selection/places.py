"""Who gets a place in an offer, and the arithmetic of scores."""

from collections.abc import Iterable
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.floating[Any]]
Parts = dict[str, Scores]
"""Each kind of evidence, as one number for every tool. A tool's score is their sum."""


class Places(NamedTuple):
    """The size of an offer. Tools are known by their positions in the catalogue."""

    size: int
    free: frozenset[int] = frozenset()
    """Tools that stand in the offer where they rank, and use up no place."""

    def fill(self, order: Iterable[int]) -> list[int]:
        """The first tools in `order`, each once, until the places are gone."""
        taken: list[int] = []
        left = self.size
        for position in dict.fromkeys(order):
            if not left:
                break
            taken.append(position)
            if position not in self.free:
                left -= 1
        return taken

    def best(self, scores: Scores) -> list[int]:
        return self.fill(best_first(scores, self.size + len(self.free)))

    def ranked(self, offered: list[int], scores: Scores) -> list[int]:
        """By score, but ending on a tool that counts, since an offer stops there."""
        order = sorted(offered, key=lambda position: -scores[position])
        last = [position for position in order if position not in self.free][-1:]
        return [position for position in order if position not in last] + last


def total(parts: Parts) -> Scores:
    scores: Scores = np.sum(list(parts.values()), axis=0, dtype=np.float64)
    return scores


def best_first(scores: Scores, count: int | None = None) -> list[int]:
    """The positions of the `count` best scores, or of all. Equals keep the catalogue's order."""
    wanted = np.arange(len(scores))
    if count is not None and 0 < count < len(scores):
        wanted = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    order: list[int] = wanted[np.argsort(-scores[wanted], kind="stable")][:count].tolist()
    return order


def lift(scores: Scores, order: list[int], floor: float = -inf) -> Scores:
    """The least to add to the scores so that the tools in `order` come first, in that order."""
    added = np.zeros(len(scores))
    level = max(float(np.delete(scores, order).max(initial=-inf)), floor)
    for i in reversed(order):
        level = float(scores[i]) if scores[i] > level else level + 0.001
        added[i] = level - float(scores[i])
    return added
