"""Scores the selection strategies on labelled questions, beside the textbook selector."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import log2
from statistics import fmean
from typing import NamedTuple

import numpy as np
from langchain_core.embeddings import Embeddings
from langchain_core.tools import BaseTool
from pydantic import BaseModel

from finagent.errors import InputError, ModelError
from finagent.evals.selection_files import Case, LabelledSet, load_set
from finagent.language.embeddings import build_embeddings, explain_failure
from finagent.language.embeddings_cache import checked, embed_cached
from finagent.selection import STRATEGIES, Selector, SemanticToolSelector, build_selector
from finagent.selection.base import Evidence, StandardSelector
from finagent.selection.catalogue import Examples
from finagent.selection.places import Parts, Places
from finagent.settings import Settings, load_settings

__all__ = ["Case", "LabelledSet", "Miss", "Row", "evaluate_selection", "load_set"]

DEPTH = 5


class Miss(BaseModel):
    query: str
    history: list[str]
    missing: list[str]
    offered: list[str]


class Row(BaseModel):
    """One strategy's results. The three measures are percentages."""

    strategy: str
    questions: int
    offered: int
    """How many tools a question gets: the top k, or for `standard` all of them."""
    all_needed: float
    """Questions that were offered every tool they need."""
    recall: float
    ndcg: float
    """nDCG@5."""
    by_kind: dict[str, float]
    """`all_needed` for each kind of question."""
    misses: list[Miss]


class _Outcome(NamedTuple):
    case: Case
    offered: list[str]
    missing: list[str]
    ndcg: float


class TextbookSelector(Selector):
    """The baseline: a tool scores the best cosine among `name: description` and its examples. It ignores history."""

    def __init__(
        self,
        tools: Iterable[BaseTool],
        embeddings: Embeddings,
        examples: Examples | None,
        top_k: int | None,
        settings: Settings,
    ) -> None:
        super().__init__(tools, examples, top_k, settings=settings)
        self._embeddings = embeddings
        texts = [[f"{entry.name}: {entry.description}", *entry.examples] for entry in self._entries]
        self._starts = np.cumsum([0, *map(len, texts[:-1])])
        with self._explained():
            self._vectors = embed_cached(embeddings, [text for own in texts for text in own], self._cache)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ModelError(explain_failure(error, self._settings)) from None

    def _evidence(self, question: str) -> Evidence:
        with self._explained():
            vector = checked([self._embeddings.embed_query(question)], 1)[0]
        return Evidence({"meaning": np.maximum.reduceat(self._vectors @ vector, self._starts)})

    def _decide(
        self, question: str, earlier: Sequence[str], used: Sequence[str], places: Places
    ) -> tuple[Parts, list[int]]:
        return super()._decide(question, (), (), places)


def evaluate_selection(
    labelled: LabelledSet | None = None,
    *,
    strategies: Sequence[str] | None = None,
    top_k: int | None = None,
    settings: Settings | None = None,
    progress: Callable[[str, int, int], None] | None = None,
) -> list[Row]:
    """One row for each strategy, on a set from `load_set` or else on the built-in questions and tools.

    By default the textbook selector comes first; it needs an embedder, and is left out when the settings name none.
    `progress` gets the stage ("selectors", then "questions"), how many are done and their total.
    """
    labelled = labelled or load_set()
    if not labelled.cases:
        raise InputError("There are no questions to score. Give at least one.")
    settings = _with_rules_for(labelled.tools, load_settings(settings))
    embedder = build_embeddings(settings)
    known = ("textbook", *STRATEGIES) if embedder else STRATEGIES
    if unknown := [name for name in strategies or () if name not in known]:
        raise InputError(f"{unknown[0]!r} cannot be scored. Use any of {', '.join(known)}.")

    report = progress or (lambda *_: None)

    def build(name: str) -> Selector:
        if name == "textbook" and embedder:
            return TextbookSelector(labelled.tools, embedder, labelled.examples, top_k, settings)
        return build_selector(name, labelled.tools, labelled.examples, top_k, settings=settings)

    wanted = list(dict.fromkeys(strategies or known))
    selectors: dict[str, Selector] = {}
    report("selectors", 0, len(wanted))
    for name in wanted:
        selectors[name] = build(name)
        report("selectors", len(selectors), len(wanted))
    outcomes: dict[str, list[_Outcome]] = {name: [] for name in selectors}
    # Question by question, so that each is read and embedded once for all the strategies.
    for done, case in enumerate(labelled.cases, 1):
        for name, selector in selectors.items():
            outcomes[name].append(_try(selector, case))
            # It would go on by words, and its row would not measure what it names.
            if isinstance(selector, SemanticToolSelector) and selector.failure:
                raise ModelError(selector.failure)
        report("questions", done, len(labelled.cases))
    return [_row(name, own) for name, own in outcomes.items()]


def ndcg(ranking: Sequence[str], needed: set[str]) -> float:
    """nDCG@5 with binary relevance, from 0 to 1."""
    gain = sum(1 / log2(place + 2) for place, name in enumerate(ranking[:DEPTH]) if name in needed)
    return gain / sum(1 / log2(place + 2) for place in range(min(len(needed), DEPTH)))


def _try(selector: Selector, case: Case) -> _Outcome:
    if isinstance(selector, StandardSelector):
        offered = ranking = [match.tool.name for match in selector.rank(case.query)]
    else:
        shown = selector.explain(case.query, case.history or (), limit=max(DEPTH, selector.top_k))
        ranking, offered = [line.tool for line in shown], [line.tool for line in shown if line.offered]
    missing = [" or ".join(need) for need in case.needs if set(need).isdisjoint(offered)]
    # Of the tools that would serve one need, only the first in the ranking counts.
    firsts = {next((name for name in ranking if name in need), need[0]) for need in case.needs}
    return _Outcome(case, offered, missing, ndcg(ranking, firsts))


def _row(strategy: str, outcomes: list[_Outcome]) -> Row:
    kinds = sorted({one.case.kind for one in outcomes if one.case.kind})
    return Row(
        strategy=strategy,
        questions=len(outcomes),
        offered=max(len(one.offered) for one in outcomes),
        all_needed=_percent(not one.missing for one in outcomes),
        recall=_percent(1 - len(one.missing) / len(one.case.needs) for one in outcomes),
        ndcg=_percent(one.ndcg for one in outcomes),
        by_kind={kind: _percent(not one.missing for one in outcomes if one.case.kind == kind) for kind in kinds},
        misses=[
            Miss(query=one.case.query, history=one.case.history or [], missing=one.missing, offered=one.offered)
            for one in outcomes
            if one.missing
        ],
    )


def _percent(shares: Iterable[float]) -> float:
    return 100 * fmean(shares)


def _with_rules_for(tools: Sequence[BaseTool], settings: Settings) -> Settings:
    """The user's rules may be about another catalogue than the one being scored."""
    names = {tool.name for tool in tools}
    rules = tuple(
        rule.model_copy(update={"tools": kept})
        for rule in settings.selection.rules
        if (kept := tuple(name for name in rule.tools if name in names))
    )
    return settings.model_copy(update={"selection": settings.selection.model_copy(update={"rules": rules})})
