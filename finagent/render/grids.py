"""Tables for a terminal. rich would crop or fold a figure to make one fit, and a part of a figure is a wrong figure."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement
from rich.table import Table
from rich.text import Text

from finagent.language.text import printable

GAP = 2
# A longer word is a path or an address, which may be folded.
LONGEST_WORD = 30
_GAIN = r"(?:(?<![\w.])\+|\bup )\d[\d,]*(?:\.\d+)?%?"
_LOSS = r"(?:(?<![\w.])-|\bdown )\d[\d,]*(?:\.\d+)?%?"
_FIGURE = re.compile(r"[-+]?\d[\d,.]*[%TBMx]?(?: \w+)?|unknown|")


class Grid:
    """Columns wrap between words. Where even that is too wide, each row becomes a block of labelled lines."""

    def __init__(self, columns: Sequence[str], rows: Iterable[Sequence[str]], links: Sequence[str] = ()) -> None:
        self._names = [printable(name) for name in columns]
        self._rows = [[coloured(cell) for cell in row] for row in rows]
        for row, link in zip(self._rows, links, strict=False):
            if re.fullmatch(r"https?://[!-~]+", link):
                row[0].stylize(f"link {link}")
        self._columns = [[name, *(row[at].plain for row in self._rows)] for at, name in enumerate(self._names)]
        self._gaps = GAP * (len(columns) - 1)

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        width = min(options.max_width, sum(map(_widest, self._columns)) + self._gaps)
        return Measurement(width, width)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if (widths := self._widths(options.max_width - self._gaps)) is None:
            for row in self._rows:
                yield row[0]
                yield facts((f"  {name}", cell) for name, cell in zip(self._names[1:], row[1:], strict=False))
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, GAP - 1, 0, 0))
        for at, (name, *cells) in enumerate(self._columns):
            is_numeric = at > 0 and all(_FIGURE.fullmatch(cell) for cell in cells)
            table.add_column(Text(name), justify="right" if is_numeric else "left", width=widths[at], overflow="fold")
        for row in self._rows:
            table.add_row(*row)
        yield table

    def _widths(self, room: int) -> list[int] | None:
        widths = [min(LONGEST_WORD, _widest(" ".join(column).split())) for column in self._columns]
        if sum(widths) > room:
            return None
        # Short cells are unwrapped first, and the headings last.
        for wanted in ([_widest(column[1:]) for column in self._columns], list(map(_widest, self._columns))):
            for at in sorted(range(len(widths)), key=wanted.__getitem__):
                widths[at] += max(0, min(wanted[at] - widths[at], room - sum(widths)))
        return widths


def facts(pairs: Iterable[tuple[str, Text]]) -> Table:
    grid = Table.grid(padding=(0, GAP))
    grid.add_column(style="dim", overflow="fold")
    grid.add_column(overflow="fold")
    for label, text in pairs:
        grid.add_row(Text(label), text)
    return grid


def coloured(text: str, style: str = "") -> Text:
    """Colour only repeats what the sign or the word already says."""
    made = Text(printable(text), style)
    made.highlight_regex(_GAIN, "green")
    made.highlight_regex(_LOSS, "red")
    return made


def _widest(texts: Iterable[str]) -> int:
    return max(map(cell_len, texts), default=1)
