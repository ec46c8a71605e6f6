"""A typed stretch of a question."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from finagent.market import symbols
from finagent.market.spans import Window


@dataclass(frozen=True)
class Period:
    """A stretch of the past. It has a `window` only when it is exactly one, and no `end` when it runs until now."""

    start: date | None = None
    end: date | None = None
    window: Window | None = None
    ranged: bool = False
    """Both ends were spelt out, unlike in "in 2020"."""
    yearless: bool = False
    """No year was written, so it is the latest such date."""

    def __str__(self) -> str:
        if self.window:
            return f"window {self.window}"
        return f"start {self.start}" + (f", end {self.end}" if self.end else "")


@dataclass(frozen=True, eq=False)
class Mention:
    text: str
    start: int
    end: int
    readings: Mapping[str, Any]
    """What the text can mean, by kind, the likeliest first: "3M" is a window, a company and an amount."""
    sure: bool = True
    """False for what may be a plain word, such as "target"."""
    currency: str | None = None
    """The currency written with an amount, or the second one of a pair."""
    scale: float = 1
    """What the scale word of an amount multiplied it by."""
    quarter: int | None = None
    """The quarter written with a fiscal year."""

    @property
    def kind(self) -> str:
        return next(iter(self.readings))

    @property
    def value(self) -> Any:
        return self.readings[self.kind]

    @property
    def is_instrument(self) -> bool:
        return self.kind in ("instrument", "fund", "index", "coin", "commodity", "pair")

    @property
    def is_everyday_word(self) -> bool:
        """Whether it is a name only by accident, as "strategy" is."""
        return not self.sure and self.text.isalpha() and self.text.islower() and symbols.is_ordinary(self.text)


def replaced(text: str, swaps: Mapping[Mention, str]) -> str:
    """The text with other words in the place of some of its mentions."""
    for mention in sorted(swaps, key=lambda mention: -mention.start):
        text = text[: mention.start] + swaps[mention] + text[mention.end :]
    return text
