"""Selection by keywords and by the kinds of mention in a question. It needs no embedder."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
from langchain_core.tools import BaseTool

from finagent.errors import SettingsError
from finagent.language.question import KINDS, Question
from finagent.language.reader import read
from finagent.language.words import stem, terms, words
from finagent.selection.base import Evidence, Selector
from finagent.selection.catalogue import Entry, Examples
from finagent.selection.places import Scores
from finagent.selection.questions import respell
from finagent.settings import Settings
from finagent.settings.sections import Rule

# More than all other evidence together, so that a user's rule always decides.
RULE_SCORE = 2.0
FEW_TAKERS = 2
# To call an instrument one's own is to say this.
HOLDINGS = "my holdings"
# A name of several words. One of a single word, such as "calculate", may stand in a text as a mere word.
_TOOL_NAME = re.compile(r"[^\W_]+(?:[_.-]+[^\W_]+)+")

Phrase = tuple[str, ...]


class Rules:
    """The keywords and mentions that tools declare, and the user's rules."""

    def __init__(self, entries: Sequence[Entry], rules: Sequence[Rule]) -> None:
        self._size = len(entries)
        self._keywords = {position: entry.keywords for position, entry in enumerate(entries) if entry.keywords}
        self._entries = entries
        self._positions = positions = {entry.name: position for position, entry in enumerate(entries)}
        for number, rule in enumerate(rules, 1):
            _validate(rule, f"Rule {number} in selection.rules", positions)
        self._rules = [(rule, [positions[name] for name in rule.tools if name in positions]) for rule in rules]
        self._askers: dict[Phrase, list[int]] = {}
        self._takers: dict[str, list[int]] = {}
        for position, entry in enumerate(entries):
            for phrase in {_phrase(keyword) for keyword in entry.keywords if terms(keyword) or " " in keyword}:
                self._askers.setdefault(phrase, []).append(position)
            for kind in entry.mentions:
                self._takers.setdefault(kind, []).append(position)
        self._longest = max(map(len, self._askers), default=0)

    def keywords(self, question: Question) -> Scores:
        """From 0 to 1. A phrase counts for more the longer it is and the fewer tools share it."""
        scores = np.zeros(self._size)
        for phrase in self._phrases_in(_phrase(question.masked)):
            askers = self._askers[phrase]
            scores[askers] += min(len(phrase), 2) ** 0.5 / len(askers) ** 0.5
        return np.tanh(scores)

    def mentions(self, question: Question) -> Scores:
        """From 0 to 1. A kind of mention counts for the tools that take it, the more the fewer they are."""
        scores = np.zeros(self._size)
        for kind in sorted(question.kinds):
            if takers := self._takers.get(kind):
                scores[takers] += len(takers) ** -0.5
        return np.tanh(scores)

    def specialists(self, question: Question) -> list[int]:
        """The tools that take a kind of mention in the question which hardly any other takes, such as a measure."""
        takers = (self._takers.get(kind, ()) for kind in sorted(question.kinds))
        return [position for few in takers if len(few) <= FEW_TAKERS for position in few]

    def owners(self, question: Question) -> list[int]:
        """The tools that declare a keyword for what the question calls the user's own, such as "my notes"."""
        if not question.is_about_own_data:
            return []
        first_words = (question.words[question.positions(subject)[0]] for subject in question.subjects)
        is_holder = question.names_own(f"my {word.form}" for word in first_words)
        return [
            position
            for position, keywords in self._keywords.items()
            if question.names_own(keywords) or (is_holder and HOLDINGS in keywords)
        ]

    def suppliers(self, positions: Iterable[int]) -> list[int]:
        """The tools that these name in their descriptions or parameters, as where an input comes from."""
        texts = (f"{self._entries[each].description} {self._entries[each].parameters}" for each in positions)
        names = (name for text in texts for name in _TOOL_NAME.findall(text))
        return [self._positions[name] for name in names if name in self._positions]

    def fired(self, question: Question) -> Scores:
        scores = np.zeros(self._size)
        for rule, positions in self._rules:
            worded = not rule.keywords or any(_says(question.text, keyword) for keyword in rule.keywords)
            if worded and question.kinds.issuperset(rule.mentions):
                scores[positions] = RULE_SCORE
        return scores

    def _phrases_in(self, stems: Phrase) -> list[Phrase]:
        """Declared phrases in the text, less those inside a longer one: "price target" does not ask for a price."""
        found, covered = [], 0
        for start in range(len(stems)):
            for end in range(min(start + self._longest, len(stems)), max(start, covered), -1):
                if stems[start:end] in self._askers:
                    found.append(stems[start:end])
                    covered = end
                    break
        return list(dict.fromkeys(found))


class RuleSelector(Selector):
    """Word search settles what the rules leave open, and serves the tools that declare nothing."""

    def __init__(
        self,
        tools: Iterable[BaseTool],
        examples: Examples | None = None,
        top_k: int | None = None,
        *,
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(tools, examples, top_k, settings=settings)
        self._rules = Rules(self._entries, self._settings.selection.rules)

    def _evidence(self, question: str) -> Evidence:
        asked = read(respell(question, self._speller))
        parts = {
            "keywords": 0.15 * self._rules.keywords(asked),
            "mentions": 0.1 * self._rules.mentions(asked),
            "words": 0.75 * self._words.scores(question, asked.masked),
            "rule": self._rules.fired(read(question)),
        }
        return Evidence(parts, self._rules.owners(asked))


def _phrase(text: str) -> Phrase:
    return tuple(map(stem, words(text)))


def _says(text: str, keyword: str) -> bool:
    phrase = _phrase(keyword)
    if not phrase or not keyword.isascii():  # a sign such as %, or a script that is written without spaces
        return keyword.casefold() in text.casefold()
    # In lower case too, as "iPhone" and "iphone" come apart differently.
    pairs = ((phrase, _phrase(text)), (_phrase(keyword.lower()), _phrase(text.lower())))
    return any(f" {' '.join(wanted)} " in f" {' '.join(said)} " for wanted, said in pairs)


def _validate(rule: Rule, label: str, names: Mapping[str, int]) -> None:
    if not all(keyword.strip() for keyword in rule.keywords):
        raise SettingsError(f"{label} has an empty keyword. Remove it.")
    for kind in rule.mentions:
        if kind not in KINDS:
            raise SettingsError(f"{label} has the unknown mention {kind!r}. Use any of {', '.join(sorted(KINDS))}.")
    for name in rule.tools:
        if name not in names and name not in _built_in_names():
            nearest = get_close_matches(name, names, n=1)
            advice = f"Did you mean {nearest[0]}?" if nearest else "`finagent tools list` shows the names."
            raise SettingsError(f"{label} names the unknown tool {name!r}. {advice}")


def _built_in_names() -> set[str]:
    """A rule for a built-in tool is no mistake in a program that runs on other tools."""
    from finagent.tools.builtin import builtin_specs

    return set(builtin_specs())
