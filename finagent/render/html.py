"""Cards and answers as HTML. Every piece of text is escaped, and nothing is loaded from elsewhere."""

import re
from collections.abc import Collection, Iterable, Sequence
from html import escape

from markdown_it import MarkdownIt

from finagent.render.charts import bars_svg, svg
from finagent.render.view import MARK, View
from finagent.tools.cards import Card, Table

_BOX = "border:1px solid #8886;border-radius:6px;padding:8px 12px;margin:8px 0"
_FAINT = "opacity:.7;font-size:90%"


def answer(view: View) -> str:
    parts = [card(each) for each in view.cards]
    if view.adds_to_cards:
        parts.append(f"<pre>{escape(view.marked)}</pre>" if view.verbatim else prose(view.marked, view.links))
    parts += [f"<p><mark>{escape(warning)}</mark></p>" for warning in view.warnings]
    return f"<div>{''.join(parts)}{_lines([*view.citations, *view.footer], _FAINT)}</div>"


def prose(markdown: str, links: Collection[str] = ()) -> str:
    # An image in a model's answer would be fetched, and could carry the conversation to another site in its address.
    reader = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    allowed = set(map(reader.normalizeLink, links))
    reader.validateLink = lambda url: url in allowed  # type: ignore[method-assign]
    written = re.sub(r"(?<=[\w)])\*(?=[\d(])", r"\\*", markdown)
    return str(reader.render(written)).replace(MARK, f" <mark>{MARK.strip()}</mark>")


def card(shown: Card) -> str:
    parts = [f"<div><b>{escape(shown.title)}</b></div>", _lines(filter(None, [shown.headline]), "font-size:120%")]
    if len(shown.series) > 1:
        parts.append(svg(shown.series))
    if shown.facts:
        parts.append(f"<table>{''.join(_row([escape(a), escape(b)]) for a, b in shown.facts.items())}</table>")
    if shown.table:
        parts.append(_table(shown.table))
    if shown.bars:
        parts += [_lines([shown.bars.title], _FAINT), bars_svg(shown.bars)]
    parts.append(_lines(filter(None, [*shown.notes, shown.source]), _FAINT))
    return f'<div style="{_BOX}">{"".join(parts)}</div>'


def _table(table: Table) -> str:
    rows = [[escape(cell) for cell in row] for row in table.rows]
    for row, link in zip(rows, table.links, strict=False):
        if re.fullmatch(r"https?://[!-~]+", link):
            row[0] = f'<a href="{escape(link)}" rel="noreferrer">{row[0]}</a>'
    return f"<table>{_row([escape(name) for name in table.columns], 'th')}{''.join(map(_row, rows))}</table>"


def _row(cells: Sequence[str], tag: str = "td") -> str:
    # A date or a figure stays on one line.
    styles = (f"text-align:left;padding:2px 8px{';white-space:nowrap' * (len(cell) < 20)}" for cell in cells)
    shown = (f'<{tag} style="{style}">{cell}</{tag}>' for style, cell in zip(styles, cells, strict=True))
    return f"<tr>{''.join(shown)}</tr>"


def _lines(lines: Iterable[str], style: str) -> str:
    return "".join(f'<div style="{style}">{escape(line)}</div>' for line in lines)
