"""The instruments that a turn is about: those that its question names, and those it takes from the turns before."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from finagent.agent.turns import Turn
from finagent.language.question import Question
from finagent.language.reader import read
from finagent.market import symbols
from finagent.selection import is_follow_up

INSTRUMENT_ARGUMENTS = ("ticker", "tickers", "symbol", "symbols")


@dataclass(frozen=True)
class Subject:
    turn: Turn

    @cached_property
    def question(self) -> Question:
        return read(self.turn.question)

    @property
    def instruments(self) -> tuple[str, ...]:
        return self.question.instruments

    @cached_property
    def follows_up(self) -> bool:
        return bool(self.turn.earlier) and is_follow_up(self.turn.question)

    @property
    def inherited(self) -> tuple[str, ...]:
        return self.latest if self.follows_up else ()

    @cached_property
    def latest(self) -> tuple[str, ...]:
        """What "it" would stand for. As it was called, so that the listing stays the same."""
        for earlier in reversed(self.turn.earlier):
            called = [name for call in earlier.lookups if call.ok for name in instruments_in(call.arguments)]
            if found := called or read(earlier.question).instruments:
                return tuple(dict.fromkeys(found))
            if not is_follow_up(earlier.question):
                break
        return ()

    @property
    def hints(self) -> str:
        about = f"about {', '.join(self.inherited)}" if self.inherited and not self.instruments else ""
        return "; ".join(filter(None, [about, self.question.hints]))


def instruments_in(arguments: Mapping[str, Any]) -> list[str]:
    values = [value for name, value in arguments.items() if name in INSTRUMENT_ARGUMENTS]
    names = [name for value in values for name in (value if isinstance(value, list) else [value])]
    return [name for name in names if isinstance(name, str) and name]


def same_instrument(asked: str, called: str) -> bool:
    """Whether `called` can stand for `asked`. RY does not stand for RY.TO, since it is another listing."""
    if asked.casefold() == called.casefold():
        return True
    return bool({each.symbol for each in symbols.find(asked)} & {each.symbol for each in symbols.find(called)})
