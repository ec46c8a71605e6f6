"""Dividends in the unit of a chart's prices."""

from bisect import bisect_left
from datetime import date, timedelta
from statistics import median

from finagent.market import currencies
from finagent.market.providers.yahoo.fields import Bar, Json, Unit, currency_code, positive

# A payment under this share of a price in pence is either tiny, or was written in pounds.
SUSPECT_YIELD = 0.001


def _around(day: date, bars: list[Bar]) -> tuple[Bar | None, Bar | None]:
    """The last bar before `day`, and the first one from it on."""
    index = bisect_left(bars, day, key=lambda bar: bar.time.date())
    return bars[index - 1] if index else None, bars[index] if index < len(bars) else None


def parse_dividends(
    paid: list[tuple[date, Json]], bars: list[Bar], unit: Unit, notes: list[str]
) -> list[tuple[date, float]] | None:
    """Amounts in the unit of the chart's prices, or None when they are in another currency."""
    major = currencies.major(unit.currency)
    found = [
        (day, amount, currency_code(event.get("currency")))
        for day, event in paid
        if (amount := positive(event.get("amount")))
    ]
    if foreign := {code for _, _, code in found if code and code not in (unit.currency, major)}:
        notes.append(f"Dividends are left out: they are paid in {', '.join(sorted(foreign))}, unlike the prices.")
        return None
    if major == unit.currency:
        return [(day, amount) for day, amount, _ in found]
    dividends = []
    for day, amount, code in found:
        others = [other for when, other, _ in found if when != day and abs(when - day) < timedelta(750)]
        in_major = code == major if code else _is_in_major_units(day, amount, bars, others)
        doubt = f"Some dividends are so small that Yahoo Finance may have given them in {major}, not {unit.currency}."
        if in_major is None and doubt not in notes:
            notes.append(doubt)
        dividends.append((day, round(amount * 100, 8) if in_major else amount))
    return dividends


def _is_in_major_units(day: date, amount: float, bars: list[Bar], others: list[float]) -> bool | None:
    """Was a dividend on a price in pence written in pounds? None when it may have been, and nothing settles it."""
    before, after = _around(day, bars)
    price = (before or after or bars[-1]).close or 1
    if amount / price >= SUSPECT_YIELD:
        return False
    witnesses = [median(usual)] if (usual := [other for other in others if other / price >= SUSPECT_YIELD]) else []
    if before and after and before.adjusted and after.adjusted and after.close:
        witnesses.append(price - before.adjusted * after.close / after.adjusted)  # what the adjusted closes imply
    return any(30 < witness / amount < 300 for witness in witnesses) or None
