"""A series of values as a small chart."""

from collections.abc import Sequence

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from finagent.tools import formats
from finagent.tools.cards import thinned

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


def svg(values: Sequence[float], width: int = 480, height: int = 100) -> str:
    low, span = min(values), max(values) - min(values) or 1
    points = " ".join(
        f"{index * width / (len(values) - 1):.1f},{height - 2 - (value - low) / span * (height - 4):.1f}"
        for index, value in enumerate(values)
    )
    return (
        f'<svg viewBox="0 0 {width} {height}" width="{width}" style="max-width:100%" role="img" aria-label="Chart">'
        f'<polyline points="{points}" fill="none" stroke="#2a7ab0" stroke-width="1.5"/></svg>'
    )


def sparkline(values: Sequence[float], width: int = 60) -> str:
    low, span = min(values), max(values) - min(values) or 1
    return "".join(_EIGHTHS[1 + round((value - low) / span * 7)] for value in thinned(values, width))
