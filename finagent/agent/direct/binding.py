"""Fits a question to one tool: its mentions to the parameters, and its other words to the tool's vocabulary."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, product
from typing import Any

from finagent.agent.direct import vocabulary
from finagent.agent.direct.options import NAMED, Option, options_for
from finagent.agent.direct.profiles import Profile, Question
from finagent.agent.direct.vocabulary import occurrences
from finagent.language.mentions import Mention
from finagent.market.currencies import major

MAX_COMBINATIONS = 2000
# "How much of QQQ is Apple" and "gold in bitcoin" name two instruments, but do not list them.
_RELATIONS = frozenset({"in", "of", "for", "on", "per", "at", "is", "from", "by"})


@dataclass(frozen=True, order=True)
class Fit:
    """The better fit is the greater."""

    keywords: int
    cues: int
    likeliness: int
    arguments: dict[str, Any] = field(compare=False)
    guessed: frozenset[str] = field(compare=False)
    """The parameters that were filled by position, with no cue."""


def fits(question: Question, tool: Profile, known: Collection[str], *, continued: bool = False) -> Iterator[Fit]:
    """Every way in which `tool` accounts for the whole question. A `continued` question needs no keyword."""
    options = [options_for(mention, question, tool, known) for mention in question.mentions]
    for chosen in islice(product(*options), MAX_COMBINATIONS):
        taken = [option for option in chosen if option.kind]
        arguments = arguments_of(taken, tool)
        if arguments is None or not _coherent(taken, question, tool):
            continue
        used = {position for option in taken for position in (*question.positions(option.mention), *option.cue)}
        choices = choices_of(question, tool, used)
        if choices is None:
            continue
        keywords = _covered(tool.keywords, question, used - {p for option in taken for p in option.cue})
        asked = bool(keywords) or continued
        if not asked and not (tool.bare and all(option.mention.sure or option.is_symbol for option in taken)):
            continue
        only_names = all(option.kind in NAMED and not _is_a_figure(option.mention) for option in taken)
        rest = _covered(vocabulary.COURTESY if only_names and not asked else tool.words, question, used)
        if any(_dropped(option, question, keywords) for option in chosen if not option.kind):
            continue
        if len(used | keywords | rest | choices[1] | _joiners(taken, question)) == len(question.words):
            yield Fit(
                keywords=len(keywords),
                cues=sum(len(option.cue) for option in taken),
                likeliness=sum(option.is_likeliest for option in taken) + len(taken),
                arguments=arguments | choices[0],
                guessed=frozenset(arguments) - {name for option in taken for name in option.values},
            )


def _is_a_figure(mention: Mention) -> bool:
    """A yield's name asks for its level, where a company's or a coin's may ask what it is."""
    return getattr(mention.readings.get("listing"), "kind", None) == "yield"


def _covered(phrases: Collection[vocabulary.Phrase], question: Question, used: set[int]) -> set[int]:
    return {position for found in occurrences(phrases, question.words) if not found & used for position in found}


def _dropped(option: Option, question: Question, keywords: set[int]) -> bool:
    """Whether an instrument would be passed over as a plain word. Only a keyword may claim its name."""
    mention = option.mention
    return mention.sure and "instrument" in mention.readings and not set(question.positions(mention)) <= keywords


def arguments_of(taken: Sequence[Option], tool: Profile) -> dict[str, Any] | None:
    """Cued mentions take their parameters, and the others the free plain ones in order."""
    arguments: dict[str, Any] = {}
    cues = [position for option in taken for position in option.cue]
    if len(set(cues)) < len(cues):
        return None
    for option in sorted(taken, key=lambda option: option.loose is not None):
        values: Mapping[str, Any] = option.values
        if option.loose is not None:
            free = (name for name in tool.plain(option.kind) if name in tool.lists or name not in arguments)
            if (name := next(free, None)) is None:
                return None
            values = {**values, name: option.loose}
        for name, value in values.items():
            if name in tool.lists:
                arguments.setdefault(name, []).append(value)
            elif arguments.setdefault(name, value) != value:
                return None
    return arguments


def choices_of(question: Question, tool: Profile, used: set[int]) -> tuple[dict[str, str], set[int]] | None:
    """The value of each choice that is asked for, and the words that ask. None if two values are."""
    values: dict[str, str] = {}
    positions: set[int] = set()
    for name, cues in tool.choices.items():
        hits = [(found, value) for value in cues for found in occurrences(cues[value], question.words)]
        hits = [(found, value) for found, value in hits if not found & used]
        # "Cash flow" is not also "cash".
        named = {value for found, value in hits if not any(found < other for other, _ in hits)}
        if len(named) > 1:
            return None
        values |= dict.fromkeys([name] if named else [], next(iter(named), ""))
        positions.update(*(found for found, _ in hits))
    return values, positions


def _listed(taken: Sequence[Option]) -> Iterator[tuple[Mention, Mention]]:
    return pairwise(option.mention for option in taken if option.kind == "instrument")


def _joiners(taken: Sequence[Option], question: Question) -> set[int]:
    before = (question.positions(second).start - 1 for _, second in _listed(taken))
    return {position for position in before if question.words[position].stem == "and"}


def _coherent(taken: Sequence[Option], question: Question, tool: Profile) -> bool:
    for first, second in _listed(taken):
        before = [word.stem for word in question.words[: question.positions(second).start] if word.stem != "the"]
        if before[-1] in _RELATIONS:
            return False
        # "AAPL MSFT" is a list, and "Apple TV" is a product.
        alike = first.sure == second.sure and first.text.isupper() == second.text.isupper()
        if not (alike or question.text[first.end : second.start].strip()):
            return False
    if tool.plain("currency"):
        return True
    # No tool but the converter changes money from one currency into another.
    written = {option.mention.currency for option in taken if option.kind == "amount"} - {None}
    listings = [option.mention.readings.get("listing") for option in taken if option.kind == "instrument"]
    quoted = {major(listing.currency) if listing and listing.currency else "" for listing in listings}
    return not written or len(written | quoted) == 1
