"""Cards and answers as HTML. Every piece of text is escaped, and nothing is loaded from elsewhere."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from html import escape
from uuid import uuid4

from markdown_it import MarkdownIt

from finagent.figures.figure import Figure
from finagent.render import trails
from finagent.render.charts import svg
from finagent.render.view import MARK, View
from finagent.tools.cards import Card, Table

_BOX = "border:1px solid #8886;border-radius:6px;padding:8px 12px;margin:8px 0"
_FIGURE = "color:inherit;text-decoration:underline dotted #888;text-underline-offset:3px"
# Letters, since Markdown treats bold differently beside punctuation.
_OPENS, _CLOSES = "\ua66e", "\ua66c"
_FAINT = "opacity:.7;font-size:90%"


def answer(view: View) -> str:
    parts = []
    # Several answers can share a page, and a notebook's cells do.
    anchor = f"figure-{uuid4().hex[:8]}"
    if view.adds_to_cards:
        parts.append(f"<pre>{escape(view.marked)}</pre>" if view.verbatim else _linked_prose(view, anchor))
    parts += [f"<p><mark>{escape(warning)}</mark></p>" for warning in view.warnings]
    parts += map(card, view.cards)
    if view.figures:
        items = "".join(_trail(figure, f' id="{anchor}-{at}"') for at, figure in enumerate(view.figures))
        parts.append(f"<details><summary>Working and sources</summary><ul>{items}</ul></details>")
    if view.other_cards:
        parts.append(f"<details><summary>All the data</summary>{''.join(map(card, view.other_cards))}</details>")
    return f"<div>{''.join(parts)}{_lines([*view.citations, *view.footer], _FAINT)}</div>"


def _linked_prose(view: View, anchor: str) -> str:
    """Each figure links to its working. Its place is held by characters that Markdown leaves alone."""

    def link(held: re.Match[str]) -> str:
        at = int(held[1])
        told = escape(trails.said(view.figures[at]))
        return f'<a href="#{anchor}-{at}" title="{told}" style="{_FIGURE}">{held[2]}</a>'

    plain = replace(view, text=re.sub(f"[{_OPENS}{_CLOSES}]", " ", view.text))
    page = prose(plain.with_figures(lambda at, figure: f"{_OPENS}{at};{figure.text}{_CLOSES}"), view.links)
    # Inside a tag, as in a link's title, a figure stays text.
    page = re.sub("<[^>]*>", lambda tag: re.sub(rf"{_OPENS}\d+;|{_CLOSES}", "", tag[0]), page)
    return re.sub(rf"{_OPENS}(\d+);(.*?){_CLOSES}", link, page, flags=re.DOTALL)


def _trail(figure: Figure, attributes: str = "") -> str:
    inputs = "".join(map(_trail, figure.inputs))
    return f"<li{attributes}>{escape(trails.said(figure))}{inputs and f'<ul>{inputs}</ul>'}</li>"


def prose(markdown: str, links: Collection[str] = ()) -> str:
    # An image in a model's answer would be fetched, and could carry the conversation to another site in its address.
    reader = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    allowed = set(map(reader.normalizeLink, links))
    reader.validateLink = lambda url: url in allowed  # type: ignore[method-assign]
    written = re.sub(r"(?<=[\w)])\*(?=[\d(])", r"\\*", markdown)
    return str(reader.render(written)).replace(MARK, f" <mark>{MARK.strip()}</mark>")


def card(shown: Card) -> str:
    parts = [f"<div><b>{escape(shown.title)}</b></div>", _lines(filter(None, [shown.headline]), "font-size:120%")]
    if chart := shown.drawn:
        parts.append(f"<style>{svg.STYLE}</style>{svg.drawn(chart)}")
    if shown.facts:
        parts.append(f"<table>{''.join(_row([escape(a), escape(b)]) for a, b in shown.facts.items())}</table>")
    if shown.table:
        parts.append(_table(shown.table))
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
