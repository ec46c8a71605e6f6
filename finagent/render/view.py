"""An answer as it is shown, whatever shows it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from finagent.language.text import printable
from finagent.tools.cards import Card

MARK = " [unverified]"
CAUTION = "Figures marked [unverified] are not in the data that the model was shown. Do not rely on them."


@dataclass(frozen=True)
class View:
    text: str
    verbatim: bool = False
    """Whether `text` only repeats the cards."""
    unverified: Sequence[int] = ()
    """Where in `text` each unverified figure ends."""
    cards: Sequence[Card] = ()
    sources: Sequence[str] = ()
    notices: Sequence[str] = ()
    footer: Sequence[str] = ()
    links: Collection[str] = ()
    """The addresses that `text` may link to."""

    @property
    def marked(self) -> str:
        text = self.text
        for end in sorted(set(self.unverified), reverse=True):
            text = text[:end] + MARK + text[end:]
        return printable(text)

    @property
    def warnings(self) -> list[str]:
        return [printable(notice) for notice in self.notices] + [CAUTION] * bool(self.unverified)

    @property
    def adds_to_cards(self) -> bool:
        return bool(self.text) and not (self.verbatim and self.cards)

    @property
    def citations(self) -> list[str]:
        """A verbatim answer has its sources in it."""
        return [] if self.verbatim else [f"Source: {source}" for source in self.sources]

    def plain(self) -> str:
        blocks = [self.marked, "\n".join(self.warnings), "\n".join([*self.citations, *self.footer])]
        return printable("\n\n".join(filter(None, blocks)))
