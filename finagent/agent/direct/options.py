"""The ways in which one mention could serve one tool."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from finagent.agent.direct.profiles import Profile, Question
from finagent.agent.direct.vocabulary import LINKS, QUALIFIERS, Phrase, occurrences
from finagent.language.mentions import Mention, Period
from finagent.market import spans

INSTRUMENTS = frozenset({"instrument", "company", "security", "fund", "coin", "name"})
NAMED = INSTRUMENTS | {"place", "country", "region", "exchange"}
_NARROWER = {"pair": "currency", "place": "region"}


@dataclass(frozen=True)
class Option:
    mention: Mention
    kind: str = ""
    """The reading that is used. With none, the mention's words must be in the tool's vocabulary."""
    values: Mapping[str, Any] = field(default_factory=dict)
    loose: Any = None
    """A value for the first free plain parameter of this kind."""
    cue: frozenset[int] = frozenset()

    @property
    def is_likeliest(self) -> bool:
        return self.kind == self.mention.kind or _NARROWER.get(self.mention.kind) == self.kind

    @property
    def is_symbol(self) -> bool:
        return self.kind in INSTRUMENTS and self.mention.text.isupper()


def options_for(mention: Mention, question: Question, tool: Profile, known: Collection[str]) -> list[Option]:
    """`known` holds the words of every tool: in "price target", the second word is no company to any of them."""
    stems = [question.words[position].stem for position in question.positions(mention)]
    is_word = not mention.sure and not mention.text.isupper() and all(stem in known for stem in stems)
    options = [
        option
        for kind, value in mention.readings.items()
        if not (is_word and kind in INSTRUMENTS)
        for option in _readings(mention, kind, value, question, tool)
    ]
    return options + ([Option(mention)] if all(stem in tool.stems for stem in stems) else [])


def _readings(mention: Mention, kind: str, value: Any, question: Question, tool: Profile) -> Iterator[Option]:
    if kind == "venue":
        # The reader has already put the exchange into the symbol.
        yield Option(mention, kind)
    elif kind in ("window", "date"):
        if period := _period(value, tool):
            yield Option(mention, kind, period)
    elif kind == "region" and value is None and tool.plain(kind):
        yield Option(mention, kind)
    elif kind in tool.kinds and not (kind == "amount" and _counts_an_instrument(mention, question)):
        also = _currencies(mention, kind, tool)
        for name, cues in tool.cues.items():
            if tool.fills[name].kind == kind:
                for cue in (*_before(cues.before, mention, question), *_after(cues.after, mention, question)):
                    yield Option(mention, kind, {**also, name: value}, cue=cue)
        barred = any(
            any(_before(cues.never, mention, question)) or _followed_by(cues.never_then, mention, question)
            for cues in (tool.cues[name] for name in tool.plain(kind))
        )
        if not barred and not (kind in ("amount", "rate") and _followed_by(QUALIFIERS, mention, question)):
            yield Option(mention, kind, also, loose=value)


def _counts_an_instrument(mention: Mention, question: Question) -> bool:
    """In "100 Apple shares", "2 bitcoin" and "50 of AAPL" the number is no sum of money."""
    following = (
        each for each in question.mentions if each.sure and "instrument" in each.readings and each.kind != "pair"
    )
    gaps = (question.text[mention.end : each.start].strip().lower() for each in following if each.start >= mention.end)
    return not mention.currency and any(gap in ("", "of") for gap in gaps)


def _currencies(mention: Mention, kind: str, tool: Profile) -> dict[str, str]:
    """The currency of an amount is the one to convert from, and the second of a pair is the one to convert to."""
    names = tool.plain("currency")
    if not (mention.currency and names):
        return {}
    return {names[0 if kind == "amount" else -1]: mention.currency}


def _period(period: Period, tool: Profile) -> dict[str, Any]:
    window, start, end = (next(iter(tool.plain(kind)), None) for kind in ("window", "start", "end"))
    if window and period.window:
        return {window: period.window}
    first = spans.today().replace(month=1, day=1) if period.window == "YTD" else period.start
    if not (start and first):
        return {}
    # A tool without a window runs from a date, so for it "in 2015" is a beginning and not that year alone.
    if period.end and end and (window or period.ranged):
        return {start: first.isoformat(), end: period.end.isoformat()}
    return {start: first.isoformat()}


def _before(cues: Collection[Phrase], mention: Mention, question: Question) -> Iterator[frozenset[int]]:
    first = question.positions(mention).start
    for found in occurrences(cues, question.words):
        if max(found) < first and _adjoin(max(found), first, question):
            yield found


def _after(cues: Collection[Phrase], mention: Mention, question: Question) -> Iterator[frozenset[int]]:
    last = question.positions(mention).stop - 1
    for found in occurrences(cues, question.words):
        if min(found) > last and _adjoin(last, min(found), question):
            yield found


def _followed_by(phrases: Collection[Phrase], mention: Mention, question: Question) -> bool:
    return any(min(found) == question.positions(mention).stop for found in _after(phrases, mention, question))


def _adjoin(left: int, right: int, question: Question) -> bool:
    """Whether nothing but linking words stands between two words, within one clause."""
    words = question.words
    gaps = "".join(question.text[words[index].end : words[index + 1].start] for index in range(left, right))
    return all(word.stem in LINKS for word in words[left + 1 : right]) and not set(gaps) & set(",;.?!")
