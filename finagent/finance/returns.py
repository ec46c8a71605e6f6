"""The return on holdings that money goes into and out of: time-weighted, money-weighted, and each holding's part."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from finagent.finance.cashflows import one_rate_pct
from finagent.finance.prices import years_to_annualise

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Tracks:
    """Money, with a row for each holding and a column for each day. The first day has only the opening values."""

    values: Array
    """At the close."""
    carried: Array
    """What the shares of the day before are worth at this close."""
    bought: Array
    sold: Array
    income: Array
    other: Array
    """Received for a holding, and neither income nor a sale. Negative for a fee."""

    @property
    def paid_in(self) -> Array:
        """Each day's net new money. The opening value counts as paid in, and income as taken out."""
        flows: Array = (self.bought - self.sold - self.income - self.other).sum(axis=0)
        flows[0] = self.values[:, 0].sum()
        return flows


@dataclass(frozen=True)
class Chained:
    growth: Array
    """What 1 has become at each close."""
    gains: Array
    """Each holding's, in money."""
    contributions_pct: Array
    """Each holding's percentage points. They sum to the time-weighted return."""


@dataclass(frozen=True)
class Return:
    period_pct: float | None
    annual_pct: float | None
    """None under a year."""


def time_weighted(tracks: Tracks) -> Chained:
    """Links two steps a day: the move of what was held overnight, then the gap from each trade's cost to the close.

    One step would have to put new money at the start of the day, which dilutes that day's return, or at its end,
    which charges a large purchase's fee to the small sum that was there before.
    """
    before = np.zeros_like(tracks.values)
    before[:, 0], before[:, 1:] = tracks.values[:, 0], tracks.values[:, :-1]
    holding = tracks.carried - before + tracks.income + tracks.other
    trading = tracks.values - tracks.carried - tracks.bought + tracks.sold
    bought, sold = tracks.bought.sum(axis=0), tracks.sold.sum(axis=0)
    # Sales pay for the same day's purchases, unless they are of those very purchases.
    at_work = np.maximum(tracks.carried.sum(axis=0) + np.maximum(bought - sold, 0), bought)
    first, second = _shares_of(holding, before.sum(axis=0)), _shares_of(trading, at_work)
    overnight = 1 + first.sum(axis=0)
    growth = np.cumprod(overnight * (1 + second.sum(axis=0)))
    so_far = np.concatenate(([1.0], growth[:-1]))
    return Chained(growth, (holding + trading).sum(axis=1), (first + second * overnight) @ so_far * 100)


def compounded(multiple: float, first: date, last: date) -> Return:
    years = years_to_annualise(first, last)
    return Return((multiple - 1) * 100, (multiple ** (1 / years) - 1) * 100 if years and multiple > 0 else None)


def money_weighted(days: Sequence[date], paid_in: Array, final_value: float) -> Return:
    """The one rate at which all that was paid in grows to the final value, and that rate over the whole period."""
    dated = [(day, -float(flow)) for day, flow in zip(days, paid_in, strict=True) if flow]
    if not dated or dated[0][0] == days[-1]:
        return Return(None, None)
    first, flows = dated[0][0], [*(flow for _, flow in dated), final_value]
    rate = one_rate_pct(flows, [*(day for day, _ in dated), days[-1]])
    # Flows that change direction can fit several rates, and one that calls a gain a loss is not the one meant.
    if rate is None or round(rate, 6) * round(sum(flows), 6) < 0:
        return Return(None, None)
    period = ((1 + rate / 100) ** ((days[-1] - first).days / 365) - 1) * 100
    years = years_to_annualise(first, days[-1])
    return Return(period, None if years is None else period if years == 1 else rate)


def with_same_flows(levels: Array, paid_in: Array) -> float | None:
    """The final value had each flow bought or sold a benchmark. None if a withdrawal would have overdrawn it."""
    units = np.cumsum(paid_in / levels)
    return None if units[:-1].min(initial=0) < -1e-9 else float(units[-1] * levels[-1])


def by_year(days: Sequence[date], growth: Array) -> dict[int, float]:
    """The return in percent of each calendar year, or of the part of it that the days cover."""
    ends = {day.year: float(value) for day, value in zip(days[1:], growth[1:], strict=True)}
    starts = [float(growth[0]), *ends.values()]
    return {year: (end / start - 1) * 100 for (year, end), start in zip(ends.items(), starts, strict=False)}


def _shares_of(gains: Array, capital: Array) -> Array:
    return np.divide(gains, capital, out=np.zeros_like(gains), where=capital > 0)
