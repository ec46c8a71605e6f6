"""Cards and answers for rich. All text goes in as `Text`, because a plain string would be read as markup."""

import re
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from finagent.language.text import printable
from finagent.render.charts.text import TextChart
from finagent.render.grids import Grid, coloured, facts
from finagent.render.view import MARK, View
from finagent.tools.cards import OUT_OF_DATE, Card

MAX_WIDTH = 104
# Markdown would read 2*3*4 as italics, drop <TICKER> as a tag, and turn &#x202e; into a control character.
_LITERAL = re.compile(r"(?<=[\w)])\*(?=[\d(])|<|&(?=#?\w+;)|~")


def answer(view: View) -> RenderableType:
    parts: list[RenderableType] = []
    if view.adds_to_cards:
        parts.append(Text(view.marked) if view.verbatim else Markdown(_as_written(view.marked), hyperlinks=False))
    parts += map(card, view.cards)
    parts += [Text(warning, "yellow") for warning in view.warnings]
    parts += [Text(line, "dim") for line in view.citations]
    return Group(*parts, *(Text(printable(line), "dim") for line in view.footer))


def card(shown: Card) -> RenderableType:
    return _Boxed(shown)


class _Boxed:
    def __init__(self, shown: Card) -> None:
        self._card = shown

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        title = Text(self._card.title, "bold")
        # A panel cuts a long title short, and the end of a title names the listing or the currency.
        fits = title.cell_len <= min(options.max_width, MAX_WIDTH) - 6
        body = Group(*([] if fits else [title]), *self._body())
        width = min(options.max_width, MAX_WIDTH) if self._card.drawn else None
        yield Panel(
            body, title=title if fits else None, title_align="left", border_style="dim", expand=bool(width), width=width
        )

    def _body(self) -> Iterator[RenderableType]:
        shown = self._card
        if shown.headline:
            yield coloured(shown.headline, "bold")
        chart = shown.drawn
        if chart and chart.kind != "bars":
            yield TextChart(chart)
            if shown.facts or shown.table:
                yield Text()
        if shown.facts:
            yield facts((label, coloured(text)) for label, text in shown.facts.items())
        if shown.table:
            yield Grid(shown.table.columns, shown.table.rows, shown.table.links)
        # Bars repeat a column of the table.
        if chart and chart.kind == "bars":
            if shown.facts or shown.table:
                yield Text()
            yield TextChart(chart)
        yield from (Text(note, "italic") for note in shown.notes)
        if shown.source:
            yield Text(shown.source, "yellow" if re.search(f"SAMPLE|{OUT_OF_DATE}", shown.source) else "dim")


def _as_written(text: str) -> str:
    # Code is shown as it is, backslashes included.
    parts = re.split(r"(```.*?```|`[^`\n]*`)", text, flags=re.DOTALL)
    parts[::2] = [_LITERAL.sub(r"\\\g<0>", part).replace(MARK, f" `{MARK.strip()}`") for part in parts[::2]]
    return "".join(parts)
