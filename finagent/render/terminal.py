"""Cards and answers for rich. All text goes in as `Text`, because a plain string would be read as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.markdown import Markdown
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from finagent.language.text import printable
from finagent.render.charts import AreaChart
from finagent.render.view import MARK, View
from finagent.tools.cards import Card

_GAIN = r"(?:(?<![\w.])\+|\bup )\d[\d,]*(?:\.\d+)?%?"
_LOSS = r"(?:(?<![\w.])-|\bdown )\d[\d,]*(?:\.\d+)?%?"
_FIGURE = re.compile(r"[-+]?\d[\d,.]*[%TBMx]?(?: \w+)?|unknown|")
# Markdown would read 2*3*4 as italics, drop <TICKER> as a tag, and turn &#x202e; into a control character.
_LITERAL = re.compile(r"(?<=[\w)])\*(?=[\d(])|<|&(?=#?\w+;)|~")


def answer(view: View) -> RenderableType:
    parts: list[RenderableType] = [card(each) for each in view.cards]
    if view.text and not (view.verbatim and view.cards):
        parts.append(Text(view.marked) if view.verbatim else Markdown(_as_written(view.marked), hyperlinks=False))
    parts += [Text(warning, "yellow") for warning in view.warnings]
    if not view.verbatim:
        parts += [Text(f"Source: {source}", "dim") for source in view.sources]
    return Group(*parts, *(Text(printable(line), "dim") for line in view.footer))


def card(shown: Card) -> RenderableType:
    return _Boxed(shown)


def table(columns: Sequence[str], rows: Iterable[Sequence[str]], links: Sequence[str] = ()) -> Table:
    rows = list(rows)
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, name in enumerate(columns):
        cells = [row[index] for row in rows]
        numeric = index > 0 and all(_FIGURE.fullmatch(cell) for cell in cells)
        # A figure or a symbol that is folded would read as another one.
        longest = max((len(word) for cell in cells for word in cell.split()), default=1)
        made.add_column(Text(name), justify="right" if numeric else "left", min_width=min(longest, 26), overflow="fold")
    for index, row in enumerate(rows):
        texts = [_coloured(cell) for cell in row]
        if index < len(links) and re.fullmatch(r"https?://[!-~]+", links[index]):
            texts[0].stylize(f"link {links[index]}")
        made.add_row(*texts)
    return made


class _Boxed:
    def __init__(self, shown: Card) -> None:
        self._card = shown

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        title = Text(self._card.title, "bold")
        # A panel cuts a long title short, and the end of a title names the listing or the currency.
        fits = title.cell_len <= min(options.max_width, 104) - 6
        body = Group(*([] if fits else [title]), *self._body())
        width = min(options.max_width, 104) if len(self._card.series) > 1 else None
        yield Panel(
            body, title=title if fits else None, title_align="left", border_style="dim", expand=bool(width), width=width
        )

    def _body(self) -> Iterator[RenderableType]:
        shown = self._card
        if shown.headline:
            yield _coloured(shown.headline, "bold")
        if len(shown.series) > 1:
            yield AreaChart(shown.series)
        if shown.facts:
            grid = Table.grid(padding=(0, 2))
            grid.add_column(style="dim")
            grid.add_column(overflow="fold")
            for label, text in shown.facts.items():
                grid.add_row(Text(label), _coloured(text))
            yield grid
        if shown.table:
            yield table(shown.table.columns, shown.table.rows, shown.table.links)
        yield from (Text(note, "italic") for note in shown.notes)
        if shown.source:
            yield Text(shown.source, "yellow" if re.search("SAMPLE|OUT OF DATE", shown.source) else "dim")


def _coloured(text: str, style: str = "") -> Text:
    made = Text(printable(text), style)
    made.highlight_regex(_GAIN, "green")
    made.highlight_regex(_LOSS, "red")
    return made


def _as_written(text: str) -> str:
    # Code is shown as it is, backslashes included.
    parts = re.split(r"(```.*?```|`[^`\n]*`)", text, flags=re.DOTALL)
    parts[::2] = [_LITERAL.sub(r"\\\g<0>", part).replace(MARK, f" `{MARK.strip()}`") for part in parts[::2]]
    return "".join(parts)
