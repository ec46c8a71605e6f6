"""Chooses the one call that answers a question in full, or none."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from langchain_core.tools import BaseTool

from finagent.agent.direct.binding import Fit, fits
from finagent.agent.direct.options import INSTRUMENTS
from finagent.agent.direct.profiles import Profile, Question, profile_of
from finagent.market import symbols

MAX_LENGTH = 300
PERIODS = ("window", "start", "end")
_OPENER = re.compile(r"(?:ok(?:ay)?,? )?(?:(?:and|also|now|then|same for|what about|how about)\b[ ,]*)+", re.IGNORECASE)
_NAME_ALONE = re.compile(r"(?:\S+ ){0,2}\S+\?")
# "What is an index?" and "what's RSI?" ask for a meaning. "What's the RSI?" asks for a figure.
_DEFINITION = re.compile(r"what(?:['’]?s| is| are)\b(?!.*\b(?:the|today|now|its?|their|my|our)\b)", re.IGNORECASE)


class DirectCall(NamedTuple):
    tool: str
    arguments: dict[str, Any]


class Planner:
    def __init__(self, tools: Sequence[BaseTool]) -> None:
        self._tools = {profile.name: profile for tool in tools if (profile := profile_of(tool))}
        self._known = frozenset(stem for tool in self._tools.values() for stem in tool.stems)

    def plan(self, question: str, ranking: Sequence[str] = (), previous: DirectCall | None = None) -> DirectCall | None:
        """`ranking` is the selector's. `previous` is the call of the turn before, if it made just one."""
        text = " ".join(question.split())
        # A user's own tool says nothing of the words it answers to, so only a model can weigh it against ours.
        if len(text) > MAX_LENGTH or (ranking and ranking[0] not in self._tools):
            return None
        opener = _OPENER.match(text)
        rest = text[opener.end() :] if opener else text
        # On its own, "And Microsoft?" would be a quote whatever was asked before.
        opened = bool(opener or (previous and _NAME_ALONE.fullmatch(text)))
        if call := self._alone(rest, keyword_needed=opened):
            return call
        if previous and previous.tool in self._tools and not _DEFINITION.match(rest):
            call = self._amended(rest, previous, opened) or self._same_subject(rest, previous)
        return call or self._alone(text, keyword_needed=bool(opener))

    def _alone(self, text: str, *, keyword_needed: bool = False) -> DirectCall | None:
        question = Question(text, self._known)
        if _asks_what_it_is(question):
            return None
        found = []
        for tool in self._tools.values():
            ways = [fit for fit in fits(question, tool, self._known) if tool.accepts(fit.arguments)]
            if ways:
                found.append((max(ways), tool, ways))
        if not found:
            return None
        # Of tools that fit equally the first is taken: each of them accounts for the whole question.
        best, tool, ways = max(found, key=lambda each: (each[0].keywords, each[0].likeliness))
        if (keyword_needed and not best.keywords) or not _is_sole(best, ways):
            return None
        return _call(tool, best.arguments)

    def _amended(self, text: str, previous: DirectCall, opened: bool) -> DirectCall | None:
        """The previous call with what the fragment changes: "and Microsoft?", "in euros?", "at 6%?"."""
        tool = self._tools[previous.tool]
        question = Question(text, self._known)
        ways = list(fits(question, tool, self._known, continued=True))
        if not ways or not _is_sole(best := max(ways), ways) or not best.arguments or _asks_what_it_is(question):
            return None
        kinds = {name: fill.kind for name, fill in tool.fills.items()}
        changed = {kinds[name] for name in best.arguments}
        # "And Microsoft?" after a comparison may add to the list or replace it.
        if tool.lists & set(best.arguments) or (changed & INSTRUMENTS and not opened):
            return None
        for name in best.guessed:
            if any(other != name and kinds.get(other) == kinds[name] for other in previous.arguments):
                return None
        if "amount" in changed and _is_doubtful_amount(question, tool):
            return None
        # The amount was in the old listing's currency.
        if "amount" in tool.kinds and changed & INSTRUMENTS and not _same_currency(previous.arguments, best.arguments):
            return None
        dropped = PERIODS if changed & set(PERIODS) else ()
        kept = {name: value for name, value in previous.arguments.items() if kinds.get(name) not in dropped}
        return _call(tool, kept | best.arguments) if tool.accepts(kept | best.arguments) else None

    def _same_subject(self, text: str, previous: DirectCall) -> DirectCall | None:
        """Another question about the previous instrument: "and its 52-week high?"."""
        before = self._tools[previous.tool]
        named = [previous.arguments.get(name) for name, fill in before.fills.items() if fill.kind in INSTRUMENTS]
        subjects = [each for value in named for each in (value if isinstance(value, list) else [value]) if each]
        question = Question(text, self._known)
        if len(subjects) != 1 or any(each.sure and "instrument" in each.readings for each in question.mentions):
            return None
        # After a price, "what about five years?" is about prices. After a balance sheet it is not.
        call = self._alone(f"{subjects[0]}, {text}", keyword_needed=not (before.bare and question.mentions))
        if call is None or not self._tools[call.tool].kinds & INSTRUMENTS:
            return None
        if any(previous.arguments.get(name) not in (None, "USD") for name in before.plain("currency")):
            return None
        period = {name: previous.arguments[name] for name in PERIODS if previous.arguments.get(name)}
        if set(period) <= set(self._tools[call.tool].fills) and not set(PERIODS) & set(call.arguments):
            return DirectCall(call.tool, call.arguments | period)
        return call


def _asks_what_it_is(question: Question) -> bool:
    """As in "what is an index?", "what is the bond market?", "how to trade gold" and "is SPY a hold?"."""
    if re.match(r"how to\b|what(?:['’]?s| is) the \w+ market\W*$", question.text, re.IGNORECASE):
        return True
    sure = [mention for mention in question.mentions if mention.sure]
    after_names = (question.text[mention.end :] for mention in sure if "instrument" in mention.readings)
    if re.match(r"(?:is|are) ", question.text, re.IGNORECASE) and any(re.match(" an? ", rest) for rest in after_names):
        return True
    return not sure and bool(_DEFINITION.match(question.text)) and not any(m.text.isupper() for m in question.mentions)


def _is_doubtful_amount(question: Question, tool: Profile) -> bool:
    """ "And 15?" may be years or a rate, "and 2020?" a year, and "and £500?" may not be the listing's currency."""
    amounts = [each for each in question.mentions if "amount" in each.readings]
    unitless = ("date", "number") if tool.is_calculation else ("date",)
    return any(each.kind in unitless or (each.currency and tool.kinds & INSTRUMENTS) for each in amounts)


def _same_currency(*calls: Mapping[str, Any]) -> bool:
    found = [symbols.find(str(arguments.get("ticker", ""))) for arguments in calls]
    return all(found) and len({listing.currency for listings in found for listing in listings}) == 1


def _is_sole(best: Fit, ways: Iterable[Fit]) -> bool:
    return all(fit < best or fit.arguments == best.arguments for fit in ways)


def _call(tool: Profile, arguments: dict[str, Any]) -> DirectCall:
    return DirectCall(tool.name, {name: as_written(arguments[name]) for name in tool.fills if name in arguments})


def as_written(value: Any) -> Any:
    if isinstance(value, list):
        return [as_written(each) for each in value]
    if isinstance(value, date):
        return value.isoformat()
    return int(value) if isinstance(value, float) and value.is_integer() else value
