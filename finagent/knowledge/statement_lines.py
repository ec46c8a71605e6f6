"""People ask for a measure, such as the quick ratio, and reports print the lines behind it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from finagent.finance import measures
from finagent.finance.measures import Measure, StatementName
from finagent.knowledge.rows import LONGEST_LABEL, has_figures, split_row
from finagent.language.words import stem, terms

LONGEST_NAME = 6
# Dozens of tables have a row for revenue, and one is the income statement.
FOR_STATEMENT, FOR_ROWS = 0.7, 0.3

_OF = r"statements? of (?:consolidated |comprehensive )?"
_TITLES: dict[StatementName, str] = {
    "income_statement": rf"{_OF}(?:income|operations|earnings|profit or loss)|income statements?|\bp&l\b",
    "balance_sheet": rf"{_OF}financial (?:position|condition)|balance sheets?",
    "cash_flow": rf"{_OF}cash flows?|cash flows? statements?",
}
_TITLE = re.compile("|".join(f"(?P<{name}>{title})" for name, title in _TITLES.items()), re.IGNORECASE)
_ABOUT_A_STATEMENT = re.compile(r"analysis|data|information|detail|note|summary|selected|parent|off.balance", re.I)


@dataclass(frozen=True)
class Wanted:
    """What a query asks of the financial statements."""

    named: Sequence[Measure]
    lines: Sequence[Measure]
    """Those behind the measures that are named."""
    statements: frozenset[str]

    @property
    def phrases(self) -> list[str]:
        """A passage that has none of these has no share."""
        names = (name for each in (*self.named, *self.lines) for name in _names(each.key))
        return list(dict.fromkeys([*names, "statement", "balance sheet"]))

    def share_in(self, passage: str) -> float:
        """From 0 to 1: for having the lines as rows of figures, and more for being their statement."""
        texts = passage.split("\n")
        labels = [set(terms(split_row(text)[0])) for text in texts if has_figures(text)]
        statement = next(filter(None, map(_statement_titled, texts)), None)
        if labels and statement in self.statements:
            # A ratio's lines are in two statements, and no passage can have those of both.
            own = [line for line in self.lines if line.statement == statement]
            if (printed := _printed(own, labels)) or not own:
                return FOR_STATEMENT + FOR_ROWS * printed
        return FOR_ROWS * max(_printed(self.lines, labels), _printed(self.named, labels))


def wanted_by(query: str) -> Wanted:
    named = list(dict.fromkeys(_measures_in(_TITLE.sub(" ", query))))
    lines = list(dict.fromkeys(line for measure in named for line in measures.lines_behind(measure.key)))
    statements = [*(title.lastgroup for title in _TITLE.finditer(query)), *(line.statement for line in lines)]
    if re.search(r"\bcash.?flows?\b", query, re.IGNORECASE):
        statements.append("cash_flow")
    return Wanted(named, lines, frozenset(filter(None, statements)))


def _measures_in(query: str) -> Iterator[Measure]:
    """The longest name wins: "asset turnover" does not also name assets."""
    words = _stems(query)
    start = 0
    while start < len(words):
        sizes = range(min(LONGEST_NAME, len(words) - start), 0, -1)
        named = ((size, _by_stems().get(words[start : start + size])) for size in sizes)
        size, measure = next(((size, measure) for size, measure in named if measure), (1, None))
        if measure and measure.kind != "market":
            yield measure
        start += size


@cache
def _by_stems() -> dict[tuple[str, ...], Measure]:
    return {_stems(name): measure for name, measure in measures.aliases().items()}


def _stems(text: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in re.findall(r"[^\W_]+", text) if word.lower() not in ("and", "to"))


def _statement_titled(line: str) -> str | None:
    """A title may have the company's name and the unit beside it. A sentence that names a statement is none."""
    if len(line) > LONGEST_LABEL or line.count("|") > 2 or not (title := _TITLE.search(line)):
        return None
    rest = re.sub(r"\(.*?\)", "", line.replace(title[0], ""))
    is_sentence = re.search(r"\b(?!and\b|of\b)[a-z]{2}|:", rest) or line.lstrip("| ")[0].islower()
    return None if is_sentence or _ABOUT_A_STATEMENT.search(rest) else title.lastgroup


def _printed(wanted: Sequence[Measure], labels: Sequence[set[str]]) -> float:
    return sum(any(_is_label(label, each.key) for label in labels) for each in wanted) / max(len(wanted), 1)


def _is_label(label: set[str], key: str) -> bool:
    """A row may add some words to the name, as in "Inventories, net"."""
    return any(name <= label and len(label - name) <= len(name) + 1 for name in _name_terms(key))


def _names(key: str) -> list[str]:
    measure = measures.MEASURES[key]
    return [*measures.names(measure), *(name.strip() for name in measure.printed.split(";") if name)]


@cache
def _name_terms(key: str) -> list[set[str]]:
    return [found for name in _names(key) if (found := set(terms(name)))]
