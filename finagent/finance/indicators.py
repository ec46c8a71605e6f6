"""Technical indicators, defined as TA-Lib defines them. A series of them ends at the latest close."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import sqrt
from statistics import fmean

from finagent.errors import InputError
from finagent.finance.prices import Prices, gap_in, why_not_daily, why_too_short

MAX_PERIOD = 400
WARM_UP = 3
"""A smoothed indicator depends on where its history starts until it has run for about this many look-backs."""
_MACD_FAST, MACD_SLOW, _MACD_SIGNAL = 12, 26, 9


@dataclass(frozen=True)
class Macd:
    line: float
    signal: float
    histogram: float


@dataclass(frozen=True)
class Bands:
    lower: float
    middle: float
    upper: float


@dataclass(frozen=True)
class Indicators:
    """Each dict is by look-back in trading days."""

    sma: dict[int, float]
    ema: dict[int, float]
    rsi: dict[int, float]
    macd: Macd | None
    bollinger: dict[int, Bands]
    withheld: dict[str, str]


def check_period(period: int) -> None:
    if not 2 <= period <= MAX_PERIOD:
        raise InputError(f"The look-back must be from 2 to {MAX_PERIOD} trading days, not {period:,}.")


def indicators(prices: Prices, period: int | None = None) -> Indicators:
    """The usual look-backs, and `period` beside them."""
    if period is not None:
        check_period(period)
    recent = prices.since_last_gap()
    closes = recent.closes
    if reason := why_not_daily(recent.days, recent.days_a_year):
        raise InputError(f"Indicators need daily closes, but {reason}. Try again when a daily history is available.")
    gap = gap_in(prices.days[-len(closes) - 1 :])
    withheld = {}

    def supported(name: str, need: int) -> bool:
        if reason := why_too_short(len(closes), need):
            withheld[name] = gap or reason
        return not reason

    def periods(name: str, *usual: int, warm_up: int = 1) -> list[int]:
        wanted = sorted({*usual, period or usual[0]})
        return [days for days in wanted if supported(f"{name} {days}", days * warm_up)]

    return Indicators(
        sma={days: fmean(closes[-days:]) for days in periods("SMA", 20, 50, 200)},
        ema={days: ema(closes, days)[-1] for days in periods("EMA", 20, 50, warm_up=WARM_UP)},
        rsi={days: rsi(closes, days)[-1] for days in periods("RSI", 14, warm_up=WARM_UP)},
        macd=macd(closes)[-1] if supported("MACD", MACD_SLOW * WARM_UP) else None,
        bollinger={days: bands(closes[-days:]) for days in periods("Bollinger", 20)},
        withheld=withheld,
    )


def _smoothed(values: Sequence[float], period: int, weight: float) -> list[float]:
    """An exponential average that starts from the mean of the first `period` values."""
    return list(
        accumulate(values[period:], lambda mean, new: mean + weight * (new - mean), initial=fmean(values[:period]))
    )


def ema(values: Sequence[float], period: int) -> list[float]:
    return _smoothed(values, period, 2 / (period + 1))


def rsi(closes: Sequence[float], period: int) -> list[float]:
    """Wilder's. A price that never moved is neutral, where TA-Lib's 0 would read as oversold."""
    moves = [after - before for before, after in pairwise(closes)]
    gains = _smoothed([max(move, 0) for move in moves], period, 1 / period)
    losses = _smoothed([max(-move, 0) for move in moves], period, 1 / period)
    return [100 * gain / (gain + loss) if gain + loss else 50 for gain, loss in zip(gains, losses, strict=True)]


def macd(closes: Sequence[float]) -> list[Macd]:
    fast, slow = ema(closes[MACD_SLOW - _MACD_FAST :], _MACD_FAST), ema(closes, MACD_SLOW)
    lines = [quick - steady for quick, steady in zip(fast, slow, strict=True)]
    pairs = zip(lines[_MACD_SIGNAL - 1 :], ema(lines, _MACD_SIGNAL), strict=True)
    return [Macd(line, signal, line - signal) for line, signal in pairs]


def bands(closes: Sequence[float]) -> Bands:
    middle = fmean(closes)
    spread = 2 * sqrt(fmean((close - middle) ** 2 for close in closes))
    return Bands(middle - spread, middle, middle + spread)
