"""What every strategy shares: ranking, the offer in a conversation, and explanations."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from math import inf
from typing import Any, NamedTuple

import numpy as np
from langchain_core.tools import BaseTool
from rapidfuzz import fuzz, process

from finagent.errors import InputError
from finagent.language.embeddings_cache import TextCache
from finagent.language.reader import read
from finagent.language.words import Speller, words
from finagent.selection.catalogue import Examples, describe, distinct
from finagent.selection.conversation import is_follow_up
from finagent.selection.lexical import WordIndex
from finagent.selection.places import Parts, Places, Scores, best_first, lift, total
from finagent.selection.questions import mask_examples, respell, shorten, with_subject
from finagent.settings import Settings, load_settings

TURNS_KEPT = 30
TURNS_RANKED = 3


class ToolMatch(NamedTuple):
    tool: BaseTool
    score: float


class Explanation(NamedTuple):
    tool: str
    score: float
    offered: bool
    parts: dict[str, float]
    """What produced the score. They add up to it."""


class Evidence(NamedTuple):
    parts: Parts
    needed: Sequence[int] = ()
    """Tools that get a place whatever they score, as far as the places go. The surest come first."""


class Selector(ABC):
    """Ranks a fixed catalogue. Safe to share between threads."""

    def __init__(
        self,
        tools: Iterable[BaseTool],
        examples: Examples | None = None,
        top_k: int | None = None,
        *,
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        self._settings = load_settings(settings)
        self.top_k = _checked(self._settings.selection.top_k if top_k is None else top_k)
        if examples is not None and not isinstance(examples, Mapping):
            raise InputError("examples must map each tool's name to a list of questions.")
        self.tools = distinct(tools)
        self.min_score = -inf
        self._always: list[int] = []
        self._entries = [describe(tool, examples) for tool in self.tools]
        self._positions = {tool.name: position for position, tool in enumerate(self.tools)}
        self._cache = TextCache(self._settings.cache_folder)

    def rank(self, question: str) -> list[ToolMatch]:
        """Every tool, best first."""
        scores = total(self._score(question, self._places()))
        order = best_first(scores)
        return list(map(ToolMatch._make, zip([self.tools[i] for i in order], scores[order].tolist(), strict=True)))

    def select(self, question: str) -> list[BaseTool]:
        """The top k at or over `min_score`, at least one, and then those that are always included."""
        return [match.tool for match in self.offer(question)]

    def offer(
        self,
        question: str,
        earlier: Sequence[str] = (),
        used: Sequence[str] = (),
        *,
        top_k: int | None = None,
        free: Collection[str] = (),
    ) -> list[ToolMatch]:
        """`select` in a conversation: after the `earlier` questions, oldest first, and the tools `used` last turn.

        `top_k` holds for this offer alone. The tools named in `free` are in it if they rank, and do not count.
        """
        parts, offered = self._decide(question, earlier, used, self._places(top_k, free))
        scores = total(parts)
        return [ToolMatch(self.tools[i], float(scores[i])) for i in offered]

    def explain(
        self,
        question: str,
        earlier: Sequence[str] = (),
        used: Sequence[str] = (),
        limit: int = 10,
        *,
        top_k: int | None = None,
        free: Collection[str] = (),
    ) -> list[Explanation]:
        """The offered tools and then the runners-up, `limit` in all."""
        parts, offered = self._decide(question, earlier, used, self._places(top_k, free))
        scores = total(parts)
        return [
            Explanation(
                self.tools[i].name,
                float(scores[i]),
                place < len(offered),
                {name: float(values[i]) for name, values in parts.items() if values[i]},
            )
            for place, i in enumerate(list(dict.fromkeys(offered + best_first(scores, limit)))[: max(limit, 0)])
        ]

    def respelt(self, question: str) -> str:
        """With slips of the keyboard mended, by the words of the catalogue."""
        return respell(question, self._speller)

    def nearest(self, name: str, count: int = 3) -> list[BaseTool]:
        """The tools that a model may have meant by a name that does not exist, by spelling and by meaning."""
        title = " ".join(words(shorten(name))).lower()
        titles = [entry.title for entry in self._entries]
        spelt = process.extract(title, titles, scorer=fuzz.token_sort_ratio, score_cutoff=85, limit=count)
        meant = best_first(total(self._score(title, self._places())), count)
        order = chain((position for *_, position in spelt), meant)
        return [self.tools[i] for i in list(dict.fromkeys(order))[: max(count, 0)]]

    @abstractmethod
    def _evidence(self, question: str) -> Evidence:
        """The strategy itself. The question is not empty, and neither is the catalogue."""

    @cached_property
    def _masked_examples(self) -> list[list[str]]:
        masked = iter(mask_examples([text for entry in self._entries for text in entry.examples], self._cache))
        return [[next(masked) for _ in entry.examples] for entry in self._entries]

    @cached_property
    def _words(self) -> WordIndex:
        return WordIndex(self._entries, self._masked_examples)

    @cached_property
    def _speller(self) -> Speller:
        texts = (" ".join([e.title, e.description, *e.keywords, *e.examples]) for e in self._entries)
        return Speller(" ".join(texts), self._is_word)

    def _is_word(self, word: str) -> bool:
        """Without a dictionary, a word is one that is inflected from the catalogue's own."""
        return self._words.knows(word)

    def _places(self, top_k: int | None = None, free: Collection[str] = ()) -> Places:
        positions = frozenset(self._positions[name] for name in free if name in self._positions)
        return Places(self.top_k if top_k is None else _checked(top_k), positions)

    def _score(self, question: str, places: Places) -> Parts:
        text = shorten(question)
        if not (text and self.tools):
            return {"words": np.zeros(len(self.tools))}
        parts, needed = self._evidence(text)
        if not needed:
            return parts
        scores = total(parts)
        best = places.best(scores)
        offered = places.fill([best[0], *needed, *best])
        return parts | {"needed": lift(scores, places.ranked(offered, scores))}

    def _pick(self, scores: Scores, places: Places) -> list[int]:
        best = places.best(scores)
        return [i for i in best if scores[i] >= self.min_score] or best[:1]

    def _decide(
        self, question: str, earlier: Sequence[str], used: Sequence[str], places: Places
    ) -> tuple[Parts, list[int]]:
        turns = [shorten(turn) for turn in ([earlier] if isinstance(earlier, str) else earlier[-TURNS_KEPT:])]
        if self.tools and (turns or used) and is_follow_up(question):
            own = self._score(with_subject(shorten(question), turns), places)
            parts = self._carry(question, own, self._in_play(turns, used, places), places)
        else:
            parts = self._score(question, places)
        return parts, list(dict.fromkeys(self._pick(total(parts), places) + self._always))

    def _in_play(self, earlier: Sequence[str], used: Sequence[str], places: Places) -> tuple[list[int], int]:
        """The tools that the conversation is about, likeliest first, and how many of them were really called."""
        called = list(dict.fromkeys(self._positions[name] for name in used if name in self._positions))
        turns: list[str] = []
        for turn in reversed(earlier):
            leans = is_follow_up(turn)
            if not leans or read(turn).has_request:
                turns.append(turn)
            if not leans or len(turns) == TURNS_RANKED:
                break
        # A conversation can open with a bare name, which reads as a fragment.
        picks = [self._pick(total(self._score(turn, places)), places) for turn in turns or earlier[:1]]
        return list(dict.fromkeys(called + _alternate(*picks))), len(called)

    def _carry(self, question: str, parts: Parts, in_play: tuple[list[int], int], places: Places) -> Parts:
        """Share the offer between a follow-up's own best tools and the conversation's."""
        kept, called = in_play
        scores = total(parts)
        own = self._pick(scores, places)
        if read(shorten(question)).has_request:
            sure = max(called, 1)
            order = own[:1] + kept[:sure] + _alternate(own[1:], kept[sure:], lead=2)
        else:
            sure = max(called, places.size - 1, 1)
            order = kept[:sure] + own[:1] + kept[sure:] + own[1:]
        return parts | {"conversation": lift(scores, places.fill(order), self.min_score)}


class StandardSelector(Selector):
    """Offers every tool, in the catalogue's order. Its scores, by words alone, only serve `rank` and `nearest`."""

    def _evidence(self, question: str) -> Evidence:
        return Evidence({"words": self._words.scores(question, read(question).masked)})

    def _decide(
        self, question: str, earlier: Sequence[str], used: Sequence[str], places: Places
    ) -> tuple[Parts, list[int]]:
        return self._score(question, places), list(range(len(self.tools)))


def _checked(top_k: int) -> int:
    if isinstance(top_k, bool) or not isinstance(top_k, int) or top_k < 1:
        raise InputError(f"top_k must be a whole number, 1 or more, not {top_k!r}.")
    return top_k


def _alternate(*rankings: list[int], lead: int = 1) -> list[int]:
    """One from each ranking in turn, after `lead` from the first."""
    first, *others = rankings or ([],)
    return first[: lead - 1] + [i for row in zip_longest(first[lead - 1 :], *others) for i in row if i is not None]
