"""Fills a tool's arguments from a question, as a direct answer would, but passes over words it does not know."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise, product
from math import log
from typing import Any

from finagent.agent.direct.binding import MAX_COMBINATIONS, arguments_of, choices_of
from finagent.agent.direct.options import INSTRUMENTS, Option, options_for
from finagent.agent.direct.profiles import Profile, Question
from finagent.agent.guide.amending import amended
from finagent.agent.guide.wording import COMMON, positions
from finagent.language.mentions import Mention

HIGHEST_BARE_RATE = 30
REACH = 4
_BARE_RATE = re.compile(r"(?:\bat|@|\boffered|\bquoted|\b(?:rate|interest|apr)(?: is| of| to| was)?) ?$", re.I)
# No tool takes a sum that is paid this often.
_OTHER_RHYTHM = re.compile(
    r" ?(?:(?:a|per|each|every|/) ?(?:day|week|fortnight|quarter)|daily|weekly|quarterly|"
    r"(?:paid|received|invested|saved|added|deposited) (?:annually|yearly|(?:a|per|each|every) year))",
    re.I,
)
_LISTING = re.compile(r"(?:\W|\b(?:and|or|vs|versus|also|then|what|about|how|at|in|over|for|the|to)\b)*", re.I)
_HELD_IN = re.compile(r" in (?:an?|my) (?!year|month|decade|few|couple)", re.I)
_MONTHLY = re.compile(r"(?: more| extra)? ?(?:(?:a|per|each|every|/) ?month|monthly)", re.I)
_JOINER = re.compile(r"[,/&]|\b(?:and|or|vs|versus)\b", re.I)


@dataclass(frozen=True)
class Filling:
    calls: list[dict[str, Any]]
    """The arguments of one call, and of one more for each further item of a list: "over 1 year and 5 years"."""
    used: list[Mention]


def fill(
    question: Question, tool: Profile, known: Collection[str], skipped: Collection[Mention], before: dict[str, Any]
) -> Filling:
    """The way that uses the most of the question. `before` has the arguments of a call that the question amends."""
    mentions = [mention for mention in question.mentions if mention not in skipped]
    options = {mention: [*_options(mention, question, tool, known, before), None] for mention in mentions}
    ways = ([option for option in chosen if option] for chosen in product(*options.values()))
    taken = max(
        (way for way in islice(ways, MAX_COMBINATIONS) if arguments_of(way, tool) is not None),
        key=_merit,
        default=[],
    )
    used = [option.mention for option in taken]
    spent = {position for option in taken for position in (*question.positions(option.mention), *option.cue)}
    # A question that names two statements still has its one period.
    named = {k: [v for v in cues if positions(cues[v], question) - spent] for k, cues in tool.choices.items()}
    lone = everything(tool) | {name: values[0] for name, values in named.items() if len(values) == 1}
    chosen, _ = choices_of(question, tool, spent) or (lone, spent)
    variants = [taken]
    for option, other in _listed_beside(taken, options, question):
        variants.append([other if each is option else each for each in taken])
        used.append(other.mention)
    calls = [arguments | chosen for way in variants if (arguments := arguments_of(way, tool)) is not None]
    # What is skipped here, such as a down payment, is applied afterwards.
    new = (amended(before, each, question.text, used) if each or not skipped else dict(before) for each in calls)
    return Filling([each for each in new if each is not None], used)


def _options(
    mention: Mention, question: Question, tool: Profile, known: Collection[str], before: dict[str, Any]
) -> Iterator[Option]:
    possible = [option for option in options_for(mention, question, tool, known) if option.kind]
    options = list(possible)
    if not mention.sure:
        # A word that may be a name counts only when the question has no better subject.
        has_subject = any(each.sure and "instrument" in each.readings for each in question.mentions)
        is_name = mention.start > 0 and not mention.text.islower() and "listing" in mention.readings
        options = [each for each in options if each.kind in INSTRUMENTS and (is_name or not has_subject)]
        options += [each for each in possible if each.kind in ("place", "region")]
    if "amount" in mention.readings and _OTHER_RHYTHM.match(question.text, mention.end):
        return
    is_rate = mention.kind == "number" and _BARE_RATE.search(question.text, 0, mention.start)
    if is_rate and 0 < mention.value <= HIGHEST_BARE_RATE and tool.plain("rate"):
        options.append(Option(mention, "rate", loose=mention.value))
    if not options and "duration" in mention.readings and re.search(r"\b(?:done|did|has)\b", question.text, re.I):
        # In the past tense, "in 5 years" is the last five.
        window = f"{mention.readings['duration']:g}Y"
        options = [Option(mention, "window", {name: window}) for name in tool.plain("window")]
    if not options and mention.kind == "amount" and tool.plain("amount") and _HELD_IN.match(question.text, mention.end):
        options = [Option(mention, "amount", loose=mention.value)]
    if not any(option.cue for option in options):
        options += _nearly_cued(mention, question, tool)
    if before and mention.kind in ("number", "amount") and not any(option.cue for option in options):
        # "Make it 600" changes the figure that is nearest in size.
        sizes = {name: value for name, value in before.items() if isinstance(value, int | float) and value > 0}
        kinds = {name: tool.fills[name].kind for name in sizes if name in tool.fills}
        names = [name for name in kinds if kinds[name] == "amount" or mention.kind == "number"]
        names = [name for name in names if "month" in name or not _MONTHLY.match(question.text, mention.end)]
        if re.search(r"\bmonthly(?: \w+){0,2} $", question.text[: mention.start]):
            names = [name for name in names if "month" in name] or names
        if names and mention.value > 0:
            name = min(names, key=lambda name: abs(log(sizes[name] / mention.value)))
            values = {key: value for option in options for key, value in option.values.items()}
            options = [Option(mention, kinds[name], values | {name: mention.value})]
    is_alone = [each for each in question.mentions if each.sure] == [mention] and "from" not in question.text.lower()
    if is_alone and mention.kind == "currency" and {"amount", "to_currency"} <= set(before):
        # "And pounds?" asks for the same sum in other money.
        options = [Option(mention, "currency", {"to_currency": mention.value})]
    yield from options


def _nearly_cued(mention: Mention, question: Question, tool: Profile) -> Iterator[Option]:
    """A word of a parameter's cue a little further off, in the same clause: "9.60 a share in dividends"."""
    own = question.positions(mention)
    near = range(max(own.start - REACH, 0), min(own.stop + REACH, len(question.words)))
    stems = {
        word.stem
        for word in (question.words[at] for at in near)
        if not re.search(r"[,;.?]\s", question.text[min(word.start, mention.end) : max(word.end, mention.start)])
    }
    for name, cues in tool.cues.items():
        kind, telling = tool.fills[name].kind, {stem for cue in (*cues.before, *cues.after) for stem in cue} - COMMON
        if not tool.fills[name].plain and kind in mention.readings and stems & telling:
            yield Option(mention, kind, {name: mention.readings[kind]})


def _merit(way: Sequence[Option]) -> tuple[int, ...]:
    sure = sum(option.mention.sure for option in way)
    filled = {option.kind for option in way}
    return (
        sure,
        sum(len(option.cue) for option in way),
        len(filled),
        sum(option.is_likeliest for option in way),
        len(way),
    )


def everything(tool: Profile) -> dict[str, str]:
    """The choices that leave nothing out, for a question that names two values of one, or none."""
    return {name: "all" for name, cues in tool.choices.items() if "all" in cues}


def _listed_beside(
    taken: Sequence[Option], options: dict[Mention, list[Option | None]], question: Question
) -> Iterator[tuple[Option, Option]]:
    """Each mention that found no parameter, with the option whose place it can take in a second call."""
    leaders = {option.mention: option for option in taken}
    named = next((option for option in taken if option.kind in INSTRUMENTS), None)
    for first, second in pairwise([None, *(mention for mention in options if mention.sure or mention in leaders)]):
        if second is None or second in leaders:
            continue
        gap = question.text[first.end : second.start] if first else ""
        leader = leaders.get(first) if first and _LISTING.fullmatch(gap) and _JOINER.search(gap) else None
        for option in filter(None, [leader, named]):
            if other := next((each for each in options[second] if each and each.kind == option.kind), None):
                if option.cue:
                    value = second.readings[option.kind]
                    other = replace(option, mention=second, values={**option.values, list(option.values)[-1]: value})
                leaders[second] = option
                yield option, other
                break
