"""Trading rules, such as "sma(20) > sma(50)", and the closes at which they hold. No value looks past its own close."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from finagent.errors import InputError
from finagent.finance import indicators
from finagent.finance.indicators import MACD_SLOW, WARM_UP

MAX_CONDITIONS = 4

Closes = Sequence[float]


class _Indicator(NamedTuple):
    series: Callable[[Closes, int], Closes]
    """Its values for a look-back, ending at the last close."""
    closes_needed: Callable[[int], int]
    scale: str = "price"
    """Only indicators of one scale can be compared."""
    takes_days: bool = True
    usual_days: int | None = None


def _rolling(summary: Callable[[Closes], float]) -> Callable[[Closes, int], Closes]:
    return lambda closes, days: [summary(closes[end - days : end]) for end in range(days, len(closes) + 1)]


def _before(summary: Callable[[Closes], float]) -> _Indicator:
    """Of the days before a close, which could otherwise never lie beyond it."""
    return _Indicator(lambda closes, days: _rolling(summary)(closes[:-1], days), lambda days: days + 1)


def _band(side: str) -> _Indicator:
    return _Indicator(
        _rolling(lambda closes: getattr(indicators.bands(closes), side)), lambda days: days, usual_days=20
    )


def _macd(part: str) -> _Indicator:
    def series(closes: Closes, _: int) -> Closes:
        return [getattr(each, part) for each in indicators.macd(closes)]

    return _Indicator(series, lambda _: MACD_SLOW * WARM_UP, "macd", takes_days=False)


def _change_pct(closes: Closes, days: int) -> Closes:
    return [(now / then - 1) * 100 for then, now in zip(closes, closes[days:], strict=False)]


_INDICATORS = {
    "close": _Indicator(lambda closes, _: closes, lambda _: 1, takes_days=False),
    "sma": _Indicator(_rolling(fmean), lambda days: days),
    "ema": _Indicator(indicators.ema, lambda days: days * WARM_UP),
    "rsi": _Indicator(indicators.rsi, lambda days: days * WARM_UP, "rsi", usual_days=14),
    "macd": _macd("line"),
    "macd_signal": _macd("signal"),
    "bollinger_lower": _band("lower"),
    "bollinger_upper": _band("upper"),
    "highest": _before(max),
    "lowest": _before(min),
    "change_pct": _Indicator(_change_pct, lambda days: days + 1, "percent"),
}
_OTHER_NAMES = {"price": "close", "ma": "sma", "signal": "macd_signal"}
NAMES = ", ".join(f"{name}(n)" if each.takes_days else name for name, each in _INDICATORS.items())

_CONDITION = re.compile(r"(?P<left>.+?) ?(?P<how>[<>]=?|(?:crosses )?(?:above|below)) ?(?P<right>.+)")
_CALL = re.compile(r"(?P<name>[a-z_]*[a-z])[ _]?(?:\( ?(?P<inside>\d{1,9}) ?\)|(?P<after>\d{1,9}))?")
_NUMBER = re.compile(r"[-+]?\d{1,12}(?:\.\d{1,12})?")


@dataclass(frozen=True)
class Term:
    """An indicator with its look-back, or with no name a constant."""

    name: str | None
    number: float = 0

    def __str__(self) -> str:
        if self.name is None:
            return f"{self.number:.12g}"
        return f"{self.name}({self.number})" if self.number else self.name

    @property
    def closes_needed(self) -> int:
        return _INDICATORS[self.name].closes_needed(int(self.number)) if self.name else 1

    def values(self, closes: Closes) -> list[float]:
        """One for each close. Where there is none yet it is NaN, of which no comparison is true."""
        if self.name is None:
            return [self.number] * len(closes)
        known = _INDICATORS[self.name].series(closes, int(self.number))
        return [math.nan] * (len(closes) - len(known)) + list(known)


@dataclass(frozen=True)
class Condition:
    left: Term
    how: str
    right: Term

    def __str__(self) -> str:
        return f"{self.left} {self.how} {self.right}"

    @property
    def is_crossing(self) -> bool:
        return self.how.startswith("crosses")

    @property
    def closes_needed(self) -> int:
        return max(self.left.closes_needed, self.right.closes_needed) + self.is_crossing

    def stands(self, closes: Closes) -> list[bool]:
        """Whether the left is on its side of the right at each close, however long ago it crossed."""
        sign = 1 if self.how in (">", ">=", "crosses above") else -1
        pairs = zip(self.left.values(closes), self.right.values(closes), strict=True)
        # Two averages of a flat price differ by rounding alone.
        gaps = (0 if math.isclose(left, right, rel_tol=1e-12) else sign * (left - right) for left, right in pairs)
        return [gap >= 0 if self.how.endswith("=") else gap > 0 for gap in gaps]

    def holds(self, closes: Closes) -> list[bool]:
        stands = self.stands(closes)
        if not self.is_crossing:
            return stands
        return [now and not before for before, now in zip([True, *stands], stands, strict=False)]


@dataclass(frozen=True)
class Rule:
    conditions: tuple[Condition, ...]
    joint: str = "and"

    def __str__(self) -> str:
        return f" {self.joint} ".join(map(str, self.conditions))

    @property
    def closes_needed(self) -> int:
        """Up to and with the first close at which it can be judged."""
        return max(condition.closes_needed for condition in self.conditions)

    def holds(self, closes: Closes) -> list[bool]:
        return self._joined([condition.holds(closes) for condition in self.conditions])

    def lapsed(self, closes: Closes) -> list[bool]:
        """Where it is no longer so. A crossing lapses when it is undone, not on the day after it."""
        return [not each for each in self._joined([condition.stands(closes) for condition in self.conditions])]

    def _joined(self, columns: list[list[bool]]) -> list[bool]:
        return list(map(all if self.joint == "and" else any, zip(*columns, strict=True)))


def read_rule(text: str) -> Rule:
    pieces = re.split(r" (and|or) ", " ".join(text.lower().split()))
    joints, conditions = set(pieces[1::2]), pieces[::2]
    if len(joints) > 1 or len(conditions) > MAX_CONDITIONS:
        raise InputError(f"A rule has up to {MAX_CONDITIONS} conditions, joined all by 'and' or all by 'or'.")
    return Rule(tuple(map(_condition, conditions)), joints.pop() if joints else "and")


def _condition(text: str) -> Condition:
    if not (match := _CONDITION.fullmatch(text)):
        raise InputError(f"{text!r} compares nothing. Write it like 'rsi(14) < 30' or 'close crosses above sma(50)'.")
    left, right = _term(match["left"]), _term(match["right"])
    scales = {_INDICATORS[term.name].scale for term in (left, right) if term.name}
    if len(scales) != 1 or left == right:
        raise InputError(f"{left} cannot be compared with {right}. Compare an indicator with a number or a like one.")
    return Condition(left, {"above": ">", "below": "<"}.get(match["how"], match["how"]), right)


def _term(text: str) -> Term:
    if _NUMBER.fullmatch(text):
        return Term(None, float(text))
    match = _CALL.fullmatch(text)
    if not match or (name := _OTHER_NAMES.get(match["name"], match["name"])) not in _INDICATORS:
        raise InputError(f"A rule cannot use {text!r}. It compares plain numbers and these: {NAMES}.")
    indicator, given = _INDICATORS[name], match["inside"] or match["after"]
    if not indicator.takes_days:
        if given:
            raise InputError(f"{name} takes no look-back. Leave out the {given}.")
        return Term(name)
    days = int(given) if given else indicator.usual_days
    if days is None:
        raise InputError(f"{name} needs a look-back in trading days, as in {name}(50).")
    # A day's change is the one look-back of a single day that means something.
    if (name, days) != ("change_pct", 1):
        indicators.check_period(days)
    return Term(name, days)
