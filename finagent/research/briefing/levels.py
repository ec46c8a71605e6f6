"""Price levels: whether a quote has reached one, and when one that has fired is armed again."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal

from finagent.market.checks.quotes import WRONG_UNIT
from finagent.market.currencies import major, to_major
from finagent.market.records import Quote
from finagent.research.briefing.store import Watch
from finagent.tools import formats

Side = Literal["above", "below"]
SIDES: tuple[Side, ...] = ("above", "below")
# A price that hovers at a level must not fire it at every run.
REARM_SHARE = 0.01


@dataclass(frozen=True)
class Level:
    watch: Watch
    side: Side
    value: float

    @property
    def mark(self) -> str:
        """Its name in the store, while it has fired."""
        return f"level/{self.watch.listing.yahoo}/{self.side}"

    def __str__(self) -> str:
        digits = formats.digits_for(self.watch.listing.kind)
        # A level is shown as it was given, however many decimals it has.
        digits = max(digits, len(formats.exact(self.value).partition(".")[2]))
        return f"{self.side} {formats.price(self.value, self.watch.currency, digits)}"

    def why_unchecked(self, quote: Quote) -> str | None:
        if quote.stale:
            return "The source cannot be reached, and a price that was saved earlier may mislead. Try again later."
        if any(WRONG_UNIT in note for note in quote.notes):
            return "The source's price may be in the wrong unit. Try again later."
        if major(quote.currency) != major(self.watch.currency or quote.currency):
            return f"The level is in {self.watch.currency} and the price in {quote.currency}. Add the level again."
        return None

    def is_reached(self, quote: Quote) -> bool:
        return self._beyond(quote) >= 0

    def is_rearmed(self, quote: Quote, fired: date) -> bool:
        """Once the price is back: by a margin, or by any amount in a later session."""
        margin = abs(self._in_major(quote)) * REARM_SHARE
        return not self.is_reached(quote) and (self._beyond(quote) <= -margin or quote.as_of.date() > fired)

    def _beyond(self, quote: Quote) -> float:
        gap = to_major(quote.price, quote.currency) - self._in_major(quote)
        return gap if self.side == "above" else -gap

    def _in_major(self, quote: Quote) -> float:
        return to_major(self.value, self.watch.currency or quote.currency)


def levels_of(watch: Watch) -> Iterator[Level]:
    for side in SIDES:
        if (value := getattr(watch, side)) is not None:
            yield Level(watch, side, value)
