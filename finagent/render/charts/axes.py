"""Where a chart's ticks go, and how its values are written."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from finagent.tools import formats
from finagent.tools.charts import Chart

_SCALES = ((1e12, "T"), (1e9, "B"), (1e6, "M"))
_DAY = timedelta(days=1)
# From the finest to the coarsest: a unit of the calendar, how many of it lie between ticks, and their label.
_TIME_STEPS = (
    *(("minutes", count, "{0:%H:%M}") for count in (5, 15, 30)),
    *(("hours", count, "{0:%H:%M}") for count in (1, 2, 3, 6)),
    *(("days", count, "{0.day} {0:%b}") for count in (1, 2, 7, 14)),
    *(("months", count, "{0:%b %Y}") for count in (1, 2, 3, 6)),
    *(("years", count, "{0.year}") for count in (1, 2, 5, 10, 20, 50, 100)),
)

Tick = tuple[float, str]
"""How far along its axis it is, from 0 to 1, and its label."""


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, values: Iterable[float], steps: int) -> "Scale":
        """Round ends that hold all the values, at most `steps` round steps apart."""
        low, high = min(known := list(values)), max(known)
        if math.isclose(low, high):
            low, high = low - (abs(low) / 10), high + (abs(high) / 10 or 1)
        power = 10.0 ** math.floor(math.log10((high - low) / steps))
        for step in (power * factor for factor in (1, 2, 2.5, 5, 10, 20)):
            first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
            if last - first <= steps:
                break
        return cls(first * step, last * step, step)

    @property
    def marks(self) -> list[float]:
        return [self.low + count * self.step for count in range(round((self.high - self.low) / self.step) + 1)]

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def label(self, mark: float, unit: str = "") -> str:
        size, suffix = next((each for each in _SCALES if max(-self.low, self.high) >= each[0]), (1, ""))
        digits = len(f"{self.step / size:.12f}".rstrip("0").partition(".")[2])
        text = formats.number(mark / size, digits) + suffix if abs(mark) > self.step / 2 else "0"
        return text + (unit if unit in ("%", "x") else "")


def value_scale(chart: Chart, steps: int) -> Scale:
    """Columns start at zero, since their length is what is read."""
    values = [value for series in chart.series for _, value in series.points]
    held = chart.level if chart.kind == "lines" else 0
    return Scale.around(values if held is None else [*values, held], steps)


def heading(chart: Chart) -> str:
    """The title with the unit, and with the dates, as ticks may not show the year."""
    unit = "" if chart.unit in ("", "%", "x") else f" ({formats.unit(chart.unit)})"
    if chart.axis != "time":
        return chart.title + unit
    days = sorted(str(place)[:10] for series in chart.series for place, _ in series.points)
    return f"{chart.title}{unit}, {' to '.join(dict.fromkeys([days[0], days[-1]]))}"


def written(value: float, chart: Chart) -> str:
    """A value without its currency, which the heading has."""
    if chart.unit == "%":
        return formats.percent(value, signed=chart.signed)
    text = formats.compact(value) if abs(value) >= 1e6 else formats.price(value)
    return ("+" if chart.signed and value > 0 else "") + text + ("x" if chart.unit == "x" else "")


def placed(chart: Chart, most_ticks: int) -> tuple[list[list[tuple[float, float]]], list[Tick]]:
    """The points of each line, by how far across the chart they are, and the ticks below them."""
    places = sorted({place for series in chart.series for place, _ in series.points})
    if chart.axis == "time":
        shares, ticks = _in_time([str(place) for place in places], most_ticks)
    else:
        shares, ticks = _in_numbers([float(place) for place in places], most_ticks)
    across = dict(zip(places, shares, strict=True))
    lines = [[(across[place], value) for place, value in series.points] for series in chart.series]
    return lines, [] if chart.axis == "none" else ticks


def _in_numbers(numbers: Sequence[float], most: int) -> tuple[list[float], list[Tick]]:
    rounded = Scale.around(numbers, most)
    # A curve from one month to 30 years has its tick at zero.
    low = 0 if 0 < numbers[0] < rounded.step / 10 else numbers[0]
    exact = Scale(low, numbers[-1] if numbers[-1] > low else low + 1, rounded.step)
    ticks = [(exact.share(mark), rounded.label(mark)) for mark in rounded.marks]
    return [exact.share(number) for number in numbers], [tick for tick in ticks if -1e-9 < tick[0] < 1 + 1e-9]


def _in_time(places: Sequence[str], most: int) -> tuple[list[float], list[Tick]]:
    times = [datetime.fromisoformat(place) for place in places]
    first, last = times[0], times[-1]
    if "T" in places[-1] and last - first > _DAY:
        # Nights and weekends would fill most of a chart of several days' trades.
        shares = [at / (len(times) - 1) for at in range(len(times))]
        opens = [at for at, time in enumerate(times) if at == 0 or time.date() != times[at - 1].date()]
        return shares, [(shares[at], f"{times[at].day} {times[at]:%b}") for at in opens[:: -(-len(opens) // most)]]
    length = last - first or _DAY
    for unit, count, form in _TIME_STEPS:
        if "T" not in places[-1] and unit in ("minutes", "hours"):
            continue
        marks = _time_marks(first, last, unit, count, most + 1)
        ticks = [((mark - first) / length, form.format(mark)) for mark in marks]
        if len(ticks) <= most:
            break
    return [(time - first) / length for time in times], ticks


def _time_marks(first: datetime, last: datetime, unit: str, count: int, limit: int) -> list[datetime]:
    """Round times between the two, and no more than `limit`."""
    mark = first.replace(hour=0, minute=0)
    if unit == "months":
        mark = mark.replace(month=1, day=1)
    elif unit == "years":
        mark = mark.replace(year=max(1, mark.year // count * count), month=1, day=1)
    step = relativedelta(**{unit: count})  # type: ignore[arg-type]
    marks: list[datetime] = []
    while mark <= last and len(marks) < limit:
        if mark >= first:
            marks.append(mark)
        mark += step
    return marks
