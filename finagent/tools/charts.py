"""What a chart shows. The terminal, the notebook and the report all draw from this one description."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict

from finagent.language.text import one_line

MOST_POINTS = 160
MOST_BARS = 15

# Names and headlines come from outside: they may hold no terminal escapes, and cannot start a line of their own.
Line = Annotated[str, AfterValidator(one_line)]
Points = Iterable[tuple[date | float, float | None]]
Place = TypeVar("Place")


class Series(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: Line
    points: Sequence[tuple[float | Line, float]]
    """Each place on the chart's `axis`, with its value. A time is in ISO form, by the clock of its exchange."""


class Chart(BaseModel):
    """Make one with `lines`, `rebased`, `columns` or `bars`. Each gives None if there is too little to draw."""

    model_config = ConfigDict(frozen=True)

    kind: Literal["lines", "columns", "bars"]
    title: Line
    unit: Line = ""
    """Of the values: a currency's code, `%`, `x`, or nothing."""
    axis: Literal["time", "number", "label", "none"]
    axis_title: Line = ""
    series: Sequence[Series]
    level: float | None = None
    """A value to mark across the chart, such as where a profit turns to a loss."""
    signed: bool = False
    """Whether the values are gains and losses."""

    @property
    def labels(self) -> list[str]:
        """The places of columns or bars. Each series lists those that it has in the same order."""
        labels: list[str] = []
        for series in self.series:
            at = len(labels)
            for label, _ in reversed(series.points):
                if label in labels:
                    at = labels.index(label)
                else:
                    labels.insert(at, str(label))
        return labels

    @classmethod
    def lines(
        cls, title: str, unit: str | None, lines: Mapping[str, Points], *, over: str = "", level: float | None = None
    ) -> "Chart | None":
        """Values by date or time, or by a number that `over` names, such as "Years to maturity"."""
        known = {name: _thinned(_known(points)) for name, points in lines.items()}
        series = [
            Series(name=name, points=[(_place(place), value) for place, value in points])
            for name, points in known.items()
            if len(points) > 1
        ]
        if not series:
            return None
        axis: Literal["time", "number"] = "time" if isinstance(series[0].points[0][0], str) else "number"
        return cls(kind="lines", title=title, unit=unit or "", axis=axis, axis_title=over, series=series, level=level)

    @classmethod
    def rebased(cls, title: str, lines: Mapping[str, Points]) -> "Chart | None":
        """Each line from 100, on the first day by which all of them have begun."""
        known = {name: points for name, each in lines.items() if len(points := _known(each)) > 1}
        start = max((_place(points[0][0]) for points in known.values()), default="")
        rebased = {}
        for name, points in known.items():
            first = max(at for at, (day, _) in enumerate(points) if str(_place(day)) <= str(start))
            if (base := points[first][1]) > 0:
                rebased[name] = [(day, 100 * value / base) for day, value in points[first:]]
        return cls.lines(f"{title}, rebased to 100", "", rebased, level=100)

    @classmethod
    def columns(cls, title: str, unit: str | None, groups: Mapping[str, Mapping[str, float | None]]) -> "Chart | None":
        """Upright bars by period, oldest first. Each name has a bar in each period that it has a value for."""
        series = [Series(name=name, points=known) for name, each in groups.items() if (known := _known(each.items()))]
        chart = cls(kind="columns", title=title, unit=unit or "", axis="label", series=series)
        return chart if len(chart.labels) > 1 else None

    @classmethod
    def bars(
        cls, title: str, unit: str | None, values: Mapping[str, float | None], *, signed: bool = False
    ) -> "Chart | None":
        """A bar lying beside each name, in the order given."""
        known = _known(values.items())
        if len(known) < 2:
            return None
        title += f" (the first {MOST_BARS} of {len(known)})" if len(known) > MOST_BARS else ""
        series = [Series(name=title, points=known[:MOST_BARS])]
        return cls(kind="bars", title=title, unit=unit or "", axis="label", series=series, signed=signed)


def _known(points: Iterable[tuple[Place, float | None]]) -> list[tuple[Place, float]]:
    return [(place, value) for place, value in points if value is not None and math.isfinite(value)]


def _place(place: date | float) -> str | float:
    if isinstance(place, datetime):
        return place.replace(tzinfo=None).isoformat(timespec="minutes")
    return place.isoformat() if isinstance(place, date) else place


def _thinned(points: Sequence[tuple[Place, float]]) -> list[tuple[Place, float]]:
    """Evenly spaced points with the ends, the highest and the lowest, so that the axis is true."""
    if len(points) <= MOST_POINTS:
        return list(points)
    values = [value for _, value in points]
    kept = {round(step * (len(points) - 1) / (MOST_POINTS - 1)) for step in range(MOST_POINTS)}
    kept |= {values.index(min(values)), values.index(max(values))}
    return [points[at] for at in sorted(kept)]
