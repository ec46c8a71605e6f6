"""Checks of price histories: splits that were not applied, jumps of unit, other wild moves, and dividends."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import accumulate, pairwise

from finagent.fetching.records import noted
from finagent.market.checks.moves import factor, figure, is_wild, unit_step
from finagent.market.currencies import MINOR_UNITS
from finagent.market.records import Event, History, Point
from finagent.market.spans import LONGEST_CLOSURE

# The jump of a split that was not applied can be a few days from its listed date.
SPLIT_DRIFT = timedelta(days=5)
# A smaller ratio cannot be told from a day's move, and is often a spin-off.
TELLING_SPLIT = 1.4
NOTICEABLE_MOVE = 1.15
DOUBTFUL_DIVIDEND = 0.25


def check_history(history: History) -> History:
    if history.listing.kind == "yield" or min(point.price for point in _closes(history)) <= 0:
        return history
    for split in history.splits or ():
        history = _apply_split(history, split)
    return _check_dividends(_doubt_jumps(_mend_units(history)))


def _closes(history: History) -> list[Point]:
    """The points, after the close before them if that is known."""
    if history.previous_close is None:
        return list(history.points)
    day = history.previous_day or history.points[0].day - timedelta(days=1)
    return [Point(day=day, price=history.previous_close), *history.points]


def _rescaled(history: History, scales: Sequence[float]) -> History:
    """`scales` has a multiplier for each of `_closes`."""
    closes = [point.times(scale) for point, scale in zip(_closes(history), scales, strict=True)]
    previous = None if history.previous_close is None else closes.pop(0).price
    return history.model_copy(update={"points": tuple(closes), "previous_close": previous})


def _apply_split(history: History, split: Event) -> History:
    """For a while after a split a source may list it and still serve the old prices, which looks like a crash."""
    closes, name = _closes(history), history.listing.ticker
    first = max(1, bisect_left(closes, split.day - SPLIT_DRIFT, key=_day))
    last = min(len(closes) - 1, bisect_left(closes, split.day + SPLIT_DRIFT, key=_day))
    if factor(split.value, 1) < TELLING_SPLIT:
        first = last = bisect_left(closes, split.day, key=_day)
    if not 1 <= first <= last < len(closes):
        return history

    def move_if_unapplied(index: int) -> float:
        return factor(closes[index - 1].price / split.value, closes[index].price)

    at = min(range(first, last + 1), key=move_if_unapplied)
    as_sent, adjusted = factor(closes[at - 1].price, closes[at].price), move_if_unapplied(at)
    if as_sent < NOTICEABLE_MOVE or as_sent <= adjusted:
        return history
    # Certain when the split explains most of the jump, and what is left is a move that a day can bring.
    if factor(split.value, 1) < TELLING_SPLIT or adjusted > min(as_sent ** (1 / 3), 2.5):
        return noted(history, f"Prices of {name} before {split.day} are doubtful: its split may not have been applied.")
    mended = _rescaled(history, [1 / split.value if index < at else 1 for index in range(len(closes))])
    dividends = history.dividends and tuple(
        Event(day=paid.day, value=paid.value / split.value) if paid.day < closes[at].day else paid
        for paid in history.dividends
    )
    note = f"Prices of {name} before the split of {split.day} were adjusted here, as the source had not."
    return noted(mended.model_copy(update={"dividends": dividends}), note)


def _mend_units(history: History) -> History:
    """Bring prices that are a hundredfold off into the unit of the latest one."""
    closes = _closes(history)
    prices = [point.price for point in closes] + ([history.latest_price] if history.latest_price else [])
    levels = [0, *accumulate(unit_step(before, after) for before, after in pairwise(prices))]
    right = levels[-1]
    first_right = levels.index(right)

    def is_certain(index: int) -> bool:
        # A market does not go there and back. Nor does it rise a hundredfold, while pounds are often sent for pence.
        # But it can fall that far, so higher prices at the start may be real.
        return index > first_right or (history.currency in MINOR_UNITS and levels[index] == right - 1)

    wrong = {index for index in range(len(closes)) if levels[index] != right and is_certain(index)}
    if not wrong:
        return history
    scales = [100.0 ** (right - levels[index]) if index in wrong else 1 for index in range(len(closes))]
    first, last = closes[min(wrong)].day, closes[max(wrong)].day
    when = f"on {first}" if first == last else f"between {first} and {last}"
    return noted(
        _rescaled(history, scales),
        f"Prices of {history.listing.ticker} {when} came in the wrong unit, 100 times off, and were corrected here.",
    )


def _doubt_jumps(history: History) -> History:
    name, last = history.listing.ticker, history.points[-1]
    jumps = [
        (before, after)
        for before, after in pairwise(_closes(history))
        if is_wild(history.listing, before.price, after.price) and after.day - before.day <= LONGEST_CLOSURE
    ]
    if jumps:
        before, after = jumps[-1]
        others = f", the last of {len(jumps)} such jumps" if len(jumps) > 1 else ""
        return noted(
            history,
            f"{name} goes from {figure(before.price)} to {figure(after.price)} on {after.day}{others}. That may be a "
            "split or a change of unit and not a real move, so figures across that day are doubtful.",
        )
    if history.latest_price and unit_step(last.price, history.latest_price):
        quoted = figure(history.latest_price)
        return noted(history, f"These prices of {name} may be in the wrong unit: the source now quotes {quoted}.")
    return history


def _check_dividends(history: History) -> History:
    """A share falls by about its dividend on the ex-date, so a huge one needs a huge fall."""
    closes, name = _closes(history), history.listing.ticker
    impossible, notes = [], []
    for paid in history.dividends or ():
        index = bisect_left(closes, paid.day, key=_day)
        before, after = closes[max(index - 1, 0)].price, closes[min(index, len(closes) - 1)].price
        if paid.value < before * DOUBTFUL_DIVIDEND or before - after > paid.value / 3:
            continue
        what = f"The dividend of {figure(paid.value)} that the source lists for {name} on {paid.day}"
        if paid.value >= before:
            impossible.append(paid)
            notes.append(f"{what} is left out: it is more than the whole price, {figure(before)}.")
        else:
            notes.append(f"{what} is doubtful: the price, {figure(before)}, did not fall to match.")
    if impossible:
        kept = tuple(paid for paid in history.dividends or () if paid not in impossible)
        history = history.model_copy(update={"dividends": kept, "dividends_left_out": len(impossible)})
    if len(notes) > 2:
        notes = [
            notes[-1],
            f"{len(notes) - 1} earlier dividends of {name} are also too large, and left out or doubtful.",
        ]
    return noted(history, *notes)


def _day(point: Point) -> date:
    return point.day
