"""Reads a question's typed mentions, for the selector, for direct answers and as hints to a small model."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache
from itertools import chain, groupby

from finagent.language import names, numbers, periods
from finagent.language.mentions import Mention, Period, replaced
from finagent.market import spans, symbols
from finagent.market.exchanges import find_exchange

__all__ = ["KINDS", "Mention", "Reading", "read"]

KINDS = frozenset(
    {"instrument", "instruments", "fund", "index", "coin", "commodity", "currency", "place"}
    | {"amount", "rate", "duration", "window", "date", "number", "expression"}
)
# Mentions are looked for this far into a text.
MAX_LENGTH = 2000
_PLACEHOLDERS = {"instrument": "company", "pair": "currency pair"}
_LISTED_IN = re.compile(r"(?:^|\b(?:price|quote|trading|listed|shares|stock|at)) (?:in|on)(?: the)? $", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    text: str
    mentions: tuple[Mention, ...]
    """In the order of the text. They do not overlap."""

    @cached_property
    def sure(self) -> tuple[Mention, ...]:
        return tuple(mention for mention in self.mentions if mention.sure)

    @cached_property
    def instruments(self) -> tuple[str, ...]:
        """Each instrument as a `ticker` argument."""
        return tuple(dict.fromkeys(mention.readings["instrument"] for mention in self.sure if _is_instrument(mention)))

    @cached_property
    def kinds(self) -> frozenset[str]:
        kinds = {mention.kind for mention in self.sure}
        kinds |= {"currency"} if "pair" in kinds else set()
        kinds |= {"instrument", "instruments"} if len(self.instruments) > 1 else set()
        kinds |= {"instrument"} if self.instruments else set()
        return frozenset(kinds & KINDS)

    @cached_property
    def masked(self) -> str:
        """The text with each instrument replaced by a word for its kind, as a name says nothing about the tool."""
        named = filter(_is_instrument, self.sure)
        return replaced(self.text, {mention: _PLACEHOLDERS.get(mention.kind, mention.kind) for mention in named})

    @cached_property
    def hints(self) -> str:
        """What a small model would otherwise have to work out: symbols, codes, full amounts and dates."""
        pairs = ((mention.text, _spelt_out(mention)) for mention in self.sure)
        return "; ".join(dict.fromkeys(f"{text} = {meant}" for text, meant in pairs if meant and meant != text))


def read(text: str) -> Reading:
    return _read(text, spans.today())


@lru_cache(maxsize=1024)
def _read(text: str, today: date) -> Reading:
    # Each space keeps its place, so that positions hold for the original text.
    plain = re.sub(r"\s", " ", text[:MAX_LENGTH])
    found = chain(
        numbers.arithmetic(plain),
        numbers.rates(plain),
        periods.periods(plain, today),
        numbers.money(plain),
        names.names(plain),
    )
    chosen: list[Mention] = []
    by_length = sorted(found, key=lambda mention: (_is_guess(mention), mention.start - mention.end, mention.start))
    for _, same in groupby(by_length, key=lambda mention: (mention.start, mention.end)):
        mention = _merged(list(same))
        if all(mention.end <= other.start or other.end <= mention.start for other in chosen):
            chosen.append(mention)
    chosen.sort(key=lambda mention: mention.start)
    return Reading(text, tuple(_with_exchange(plain, _with_subject(chosen))))


def _is_guess(mention: Mention) -> bool:
    """Capitalised words that name nothing known give way to every other reading."""
    return not mention.sure and "name" in mention.readings and "listing" not in mention.readings


def _is_instrument(mention: Mention) -> bool:
    return mention.kind in ("instrument", "fund", "index", "coin", "commodity", "pair")


def _merged(same: list[Mention]) -> Mention:
    """One mention with all the readings of the same words, the sure ones first."""
    same.sort(key=lambda mention: not mention.sure)
    readings = dict(same[0].readings)
    for other in same[1:]:
        if other.sure == same[0].sure:
            readings |= {kind: value for kind, value in other.readings.items() if kind not in readings}
    return replace(same[0], readings=readings)


def _with_subject(mentions: list[Mention]) -> list[Mention]:
    """ "3M" is the company when the question names no other."""
    if any(mention.sure and _is_instrument(mention) for mention in mentions):
        return mentions
    return [
        replace(mention, readings={"instrument": "3M", **mention.readings})
        if mention.text == "3M" and "instrument" in mention.readings and "rate" not in {m.kind for m in mentions}
        else mention
        for mention in mentions
    ]


def _with_exchange(text: str, mentions: list[Mention]) -> list[Mention]:
    """Let "on the NSE" or "price in London" choose the listing. "Sales in Japan" is not about a listing."""
    subjects = [mention for mention in mentions if mention.sure and "security" in mention.readings]
    venues = [mention for mention in mentions if "exchange" in mention.readings and mention not in subjects]
    if not subjects or len(venues) != 1:
        return mentions
    venue = venues[0]
    between = text[subjects[-1].end : venue.start]
    # The Nasdaq and the TSX are indexes too, and a comparison names them without "on".
    is_exchange = find_exchange(venue.text) and ("index" not in venue.readings or re.search(r"\bon( the)? $", between))
    if not (is_exchange or _LISTED_IN.search(between)):
        return mentions
    changed = {venue: replace(venue, readings={"venue": venue.text})}
    for subject in subjects:
        if len(found := symbols.find(f"{subject.readings['instrument']} {venue.text}")) != 1:
            return mentions
        readings = {kind: found[0] if kind == "listing" else found[0].symbol for kind in (*subject.readings, "listing")}
        changed[subject] = replace(subject, readings=readings)
    return [changed.get(mention, mention) for mention in mentions]


def _spelt_out(mention: Mention) -> str:
    value = mention.value
    if mention.kind in ("coin", "currency") or isinstance(value, Period):
        return "a future date" if mention.kind == "future" else str(value)
    if mention.kind == "amount":
        return f"{value:.15g}" + (f" {mention.currency}" if mention.currency else "")
    if _is_instrument(mention) and ":" in value:
        return str(value)
    return ""
