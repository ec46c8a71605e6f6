"""An answer as it is shown, whatever shows it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from finagent.figures.figure import Figure
from finagent.language.text import printable
from finagent.tools.cards import Card

MARK = " [unverified]"
CAUTION = "Figures marked [unverified] could not be traced to the data. Do not rely on them."
ASSUMED_MARK = "†"
ASSUMED = f"{ASSUMED_MARK} is assumed, or rests on an assumption."

Cells = Mapping[tuple[int, int], Figure]
"""The figures of a table, by row and column."""


class KeyFigure(NamedTuple):
    label: str
    figure: Figure
    period: str = ""


@dataclass(frozen=True)
class View:
    text: str
    verbatim: bool = False
    """Whether `text` only repeats the cards."""
    figures: Sequence[Figure] = ()
    cards: Sequence[Card] = ()
    cells: Sequence[Cells] = ()
    """For each of the cards, in a report."""
    other_cards: Sequence[Card] = ()
    """The rest of the data, which a terminal shows only when it is asked to."""
    sources: Sequence[str] = ()
    notices: Sequence[str] = ()
    footer: Sequence[str] = ()
    links: Collection[str] = ()
    """The addresses that `text` may link to."""

    @property
    def marked(self) -> str:
        return self.with_figures(lambda _, figure: figure.text)

    def with_figures(self, written: Callable[[int, Figure], str]) -> str:
        """The text with each figure as `written` gives it from its place among them, and then its mark."""
        text = self.text
        for at, figure in sorted(enumerate(self.figures), key=lambda pair: -pair[1].end):
            mark = MARK if figure.is_doubted else ASSUMED_MARK if figure.assumed else ""
            text = text[: figure.start] + written(at, figure) + mark + text[figure.end :]
        return printable(text)

    @property
    def warnings(self) -> list[str]:
        warnings = [printable(notice) for notice in self.notices]
        return [*warnings, CAUTION] if any(figure.is_doubted for figure in self.figures) else warnings

    @property
    def adds_to_cards(self) -> bool:
        return bool(self.text) and not (self.verbatim and self.cards)

    @property
    def citations(self) -> list[str]:
        """A verbatim answer has its sources in it."""
        key = [ASSUMED] if any(figure.assumed for figure in self.figures) else []
        return [] if self.verbatim else [*key, *(f"Source: {source}" for source in self.sources)]

    def plain(self) -> str:
        blocks = [self.marked, "\n".join(self.warnings), "\n".join([*self.citations, *self.footer])]
        return printable("\n\n".join(filter(None, blocks)))
