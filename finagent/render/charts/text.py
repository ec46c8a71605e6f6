"""Charts in characters, at the width of the terminal."""

from collections.abc import Iterator, Sequence
from itertools import cycle, pairwise

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from finagent.render.charts.axes import Scale, Tick, heading, placed, value_scale, written
from finagent.tools.charts import Chart

MOST_ROWS = 12
MOST_STEPS = 5
LONGEST_BAR = 40
LONGEST_NAME = 14
ROOM_FOR_TICK = 12
COLOURS = ("cyan", "yellow", "magenta", "green", "blue", "red")
_EIGHTHS = " ▁▂▃▄▅▆▇█"
_SHADES = "█▒░▓"
_MARKERS = "*+xo#@"
# A Braille character is a grid of dots, two across and four down. These are their bits.
_DOTS = ((1, 2, 4, 64), (8, 16, 32, 128))
_IN_ASCII = str.maketrans("┤│└┬─┈█▒░▓■▁▂▃▄▅▆▇…", "+|++-.#=:%#___####.")

Cells = dict[tuple[int, int], tuple[str, str]]
"""A character and its style, by row from the bottom and by column."""


class TextChart:
    def __init__(self, chart: Chart) -> None:
        self._chart = chart

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        chart, width = self._chart, options.max_width
        if title := heading(chart):
            yield Text(title, "dim")
        if chart.kind == "bars":
            rows = _bars(chart, width)
        else:
            rows = _lines(chart, width, options.ascii_only) if chart.kind == "lines" else _columns(chart, width)
        for row in rows:
            if options.ascii_only:
                row.plain = row.plain.translate(_IN_ASCII)
            yield row


class _Frame:
    """The axes around a plot. Each tick of the values has a row of its own, so its label is exact."""

    def __init__(self, chart: Chart, width: int) -> None:
        self.scale: Scale = value_scale(chart, MOST_STEPS)
        steps = len(self.scale.marks) - 1
        between = min(4, (MOST_ROWS - 1) // steps)
        self.top = steps * between
        self._labels = {at * between: self.scale.label(mark, chart.unit) for at, mark in enumerate(self.scale.marks)}
        self._margin = max(map(len, self._labels.values()))
        self.width = max(8, width - self._margin - 2)

    def height(self, value: float) -> float:
        return self.scale.share(value) * self.top

    def around(self, cells: Cells, ticks: Sequence[Tick], ends: dict[int, Text]) -> Iterator[Text]:
        for row in range(self.top, -1, -1):
            label = self._labels.get(row, "")
            axis = (f"{label:>{self._margin}} {'┤' if label else '│'}", "dim")
            plot = (cells.get((row, column), " ") for column in range(self.width))
            yield Text.assemble(axis, *plot, ends.get(row, ""))
        rule, names = ["─"] * self.width, ""
        for share, label in ticks:
            column = round(share * (self.width - 1))
            start = min(self._margin + 2 + column - len(label) // 2, self._margin + 2 + self.width - len(label))
            if start > len(names):
                rule[column], names = "┬", names.ljust(start) + label
        yield Text(f"{'':{self._margin}} └{''.join(rule)}", "dim")
        if names:
            yield Text(names, "dim")


def _lines(chart: Chart, width: int, in_ascii: bool) -> Iterator[Text]:
    names = [_cut(series.name, LONGEST_NAME) for series in chart.series] if len(chart.series) > 1 else []
    frame = _Frame(chart, width - max((cell_len(name) + 1 for name in names), default=0))
    lines, ticks = placed(chart, max(2, frame.width // ROOM_FOR_TICK))
    cells: Cells = {}
    if chart.level is not None:
        cells = {(round(frame.height(chart.level)), column): ("┈", "dim") for column in range(frame.width)}
    # The first line is the subject, and is drawn over the others.
    for points, colour, marker in reversed(list(zip(lines, cycle(COLOURS), cycle(_MARKERS)))):
        for place, bits in _dotted(points, frame).items():
            cells[place] = (marker if in_ascii else chr(0x2800 + bits), colour)
    # A name at the end of its line tells the lines apart where there is no colour.
    ends: dict[int, Text] = {}
    by_height = sorted(zip(names, lines, cycle(COLOURS)), key=lambda each: each[1][-1][1])
    for at, (name, points, colour) in enumerate(by_height):
        highest = frame.top - (len(names) - 1 - at)
        ends[max(max(ends, default=-1) + 1, min(round(frame.height(points[-1][1])), highest))] = Text(
            f" {name}", colour
        )
    yield from frame.around(cells, ticks, ends)
    if chart.axis_title:
        yield Text(chart.axis_title, "dim", justify="center")
    if names:
        yield _legend(
            [f"{each.name} {written(each.points[-1][1], chart)}" for each in chart.series],
            _MARKERS if in_ascii else "■",
        )


def _dotted(points: Sequence[tuple[float, float]], frame: _Frame) -> dict[tuple[int, int], int]:
    dots = [(share * (frame.width * 2 - 1), frame.height(value) * 4 + 1.5) for share, value in points]
    cells: dict[tuple[int, int], int] = {}
    for (x0, y0), (x1, y1) in pairwise(dots):
        steps = int(max(abs(x1 - x0), abs(y1 - y0))) + 1
        for step in range(steps + 1):
            x, y = round(x0 + (x1 - x0) * step / steps), round(y0 + (y1 - y0) * step / steps)
            cells[y // 4, x // 2] = cells.get((y // 4, x // 2), 0) | _DOTS[x % 2][3 - y % 4]
    return cells


def _columns(chart: Chart, width: int) -> Iterator[Text]:
    frame, count = _Frame(chart, width), len(chart.series)
    # Where not all fit, the latest are shown.
    labels = chart.labels[-max(1, frame.width // (count + 1)) :]
    slot = min(frame.width // len(labels), 14)
    thickness = max(1, min(6, (slot - 1) // count, slot * 3 // 4 // count))
    frame.width, zero = slot * len(labels), round(frame.height(0))
    cells: Cells = {(zero, column): ("┈", "dim") for column in range(frame.width) if zero}
    for at, (series, colour, shade) in enumerate(zip(chart.series, cycle(COLOURS), cycle(_SHADES))):
        for label, value in series.points:
            if label in labels:
                left = labels.index(str(label)) * slot + (slot - thickness * count + 1) // 2 + at * thickness
                for row, block in _column(zero, frame.height(value), shade).items():
                    cells |= {(row, left + offset): (block, colour) for offset in range(thickness)}
    every = -(-(max(map(len, labels)) + 1) // slot)
    ticks = [((at * slot + slot // 2) / max(1, frame.width - 1), label) for at, label in enumerate(labels)]
    yield from frame.around(cells, ticks[::-every][::-1], {})
    if count > 1:
        yield _legend([series.name for series in chart.series], _SHADES)


def _column(zero: int, height: float, shade: str) -> dict[int, str]:
    """A label stands for the middle of its row, and so a column ends in the middle of the row of its value."""
    if height < zero:
        return dict.fromkeys(range(min(round(height), zero - 1), zero), shade)
    whole, eighths = divmod(round((height + 0.5) * 8), 8)
    return dict.fromkeys(range(zero, whole), shade) | {whole: _EIGHTHS[eighths]}


def _bars(chart: Chart, width: int) -> Iterator[Text]:
    """Losses go left of the axis, and gains right."""
    points = chart.series[0].points
    figures = [written(value, chart) for _, value in points]
    names = [_cut(str(name), width * 2 // 5) for name, _ in points]
    margin, places = max(map(cell_len, names)), max(map(len, figures))
    low, high = min(0, *(value for _, value in points)), max(0, *(value for _, value in points))
    room = max(4, min(LONGEST_BAR, width - margin - places - 4))
    sizes = [round(value / (high - low or 1) * room) for _, value in points]
    for name, figure, size in zip(names, figures, sizes, strict=True):
        yield Text.assemble(
            f"{name}{' ' * (margin - cell_len(name))} {figure:>{places}} ",
            (("■" * -size).rjust(-min(0, *sizes)), "red"),
            ("│", "dim"),
            ("■" * size, "green" if chart.signed else COLOURS[0]),
        )


def _legend(names: Sequence[str], keys: str) -> Text:
    entries = zip(names, cycle(keys), cycle(COLOURS))
    return Text("   ").join(Text.assemble((key, colour), f" {name}") for name, key, colour in entries)


def _cut(name: str, width: int) -> str:
    text = Text(name)
    text.truncate(width, overflow="ellipsis")
    return text.plain


def sparklines(chart: Chart, width: int = 40) -> list[str]:
    """Each line in one row of characters, between its first value and its last."""
    rows = []
    for series, points in zip(chart.series, placed(chart, 2)[0], strict=True):
        values = [value for _, value in points]
        low, span = min(values), max(values) - min(values) or 1
        start, length = points[0][0], points[-1][0] - points[0][0]
        reached = (start + length * step / (width - 1) + 1e-9 for step in range(width))
        drawn = (next(value for share, value in reversed(points) if share <= each) for each in reached)
        blocks = "".join(_EIGHTHS[1 + round((value - low) / span * 7)] for value in drawn)
        name = f" {series.name}" if len(chart.series) > 1 else ""
        rows.append(f"{blocks}{name} from {written(values[0], chart)} to {written(values[-1], chart)}")
    return rows
