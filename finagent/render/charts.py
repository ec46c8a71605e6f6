"""Series and comparisons as small charts."""

from collections.abc import Sequence
from html import escape

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from finagent.tools import formats
from finagent.tools.cards import Bars, thinned

HEIGHT = 6
MAX_WIDTH = 100
_EIGHTHS = " ▁▂▃▄▅▆▇█"


class AreaChart:
    """Fills the width that it is given. The axis runs from the lowest value drawn to the highest."""

    def __init__(self, values: Sequence[float]) -> None:
        self._values = values

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        low, high = min(self._values), max(self._values)
        labels = {HEIGHT - 1: formats.price(high), 0: formats.price(low)}
        margin = max(map(len, labels.values()))
        width = max(4, min(options.max_width, MAX_WIDTH) - margin - 1)
        values = thinned(self._values, width)
        drawn = [values[column * len(values) // width] for column in range(width)]
        heights = [1 + round((value - low) / (high - low or 1) * (HEIGHT * 8 - 1)) for value in drawn]
        blocks = "    ....#" if options.ascii_only else _EIGHTHS
        for row in reversed(range(HEIGHT)):
            bars = "".join(blocks[max(0, min(8, height - row * 8))] for height in heights)
            yield Text.assemble((f"{labels.get(row, ''):>{margin}} ", "dim"), (bars, "cyan"))


def bar_chart(bars: Bars, block: str, width: int = 30) -> Text:
    """Losses go left of the axis, and gains right."""
    low, high = min(0, *bars.values.values()), max(0, *bars.values.values())
    cells = {name: round(value / (high - low or 1) * width) for name, value in bars.values.items()}
    left, margin = -min(0, *cells.values()), max(map(len, cells))
    chart = Text.assemble((bars.title, "dim"))
    for name, size in cells.items():
        losses, gains = block * -size, block * size
        chart.append(f"\n{name:{margin}} {formats.percent(bars.values[name], signed=True):>10} ")
        chart.append(f"{losses:>{left}}", "red").append("|", "dim").append(gains, "green")
    return chart


def bars_svg(bars: Bars, width: int = 280, row: int = 22) -> str:
    low, high = min(0, *bars.values.values()), max(0, *bars.values.values())
    scale, shapes = width / (high - low or 1), []
    for index, (name, value) in enumerate(bars.values.items()):
        shapes.append(
            f'<text y="{index * row + 15}" fill="currentColor" font-size="13">'
            f"{escape(name)} {formats.percent(value, signed=True)}</text>"
            f'<rect x="{200 + (min(value, 0) - low) * scale:.1f}" y="{index * row + 3}" height="{row - 6}" '
            f'width="{max(abs(value) * scale, 1):.1f}" fill="{"#c0504d" if value < 0 else "#2a7ab0"}"/>'
        )
    return _svg(width + 200, row * len(shapes), "".join(shapes))


def svg(values: Sequence[float], width: int = 480, height: int = 100) -> str:
    low, span = min(values), max(values) - min(values) or 1
    points = " ".join(
        f"{index * width / (len(values) - 1):.1f},{height - 2 - (value - low) / span * (height - 4):.1f}"
        for index, value in enumerate(values)
    )
    return _svg(width, height, f'<polyline points="{points}" fill="none" stroke="#2a7ab0" stroke-width="1.5"/>')


def _svg(width: int, height: int, shapes: str) -> str:
    size = f'viewBox="0 0 {width} {height}" width="{width}" style="max-width:100%"'
    return f'<svg {size} role="img" aria-label="Chart">{shapes}</svg>'


def sparkline(values: Sequence[float], width: int = 60) -> str:
    low, span = min(values), max(values) - min(values) or 1
    return "".join(_EIGHTHS[1 + round((value - low) / span * 7)] for value in thinned(values, width))
