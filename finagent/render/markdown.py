"""Cards and answers as Markdown. Text from outside is escaped, so that a headline stays text."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from finagent.render import links
from finagent.render.charts.axes import heading
from finagent.render.charts.text import sparklines
from finagent.render.view import View
from finagent.tools.cards import Card


def answer(view: View) -> str:
    parts = []
    if view.adds_to_cards:
        parts.append(literal(view.marked) if view.verbatim else _prose(view))
    parts += [f"**{literal(warning)}**" for warning in view.warnings]
    parts += map(card, [*view.cards, *view.other_cards])
    return "\n\n".join([*parts, *map(literal, [*view.citations, *view.footer])])


def _prose(view: View) -> str:
    """A model's own Markdown stays, but for tags and images, which a viewer would run or fetch, and stray links."""
    return links.only_to(view.links, re.sub(r"\\(?=[<!])|<|!(?=\[)", r"\\\g<0>", view.marked))


def card(shown: Card) -> str:
    parts = [f"**{literal(shown.title)}**" + (f": {literal(shown.headline)}" if shown.headline else "")]
    # Columns and bars only repeat figures that the card has.
    if (chart := shown.drawn) and chart.kind == "lines":
        parts.append("  \n".join(map(literal, filter(None, [heading(chart), *sparklines(chart)]))))
    if shown.facts:
        parts.append("\n".join(f"- {literal(label)}: {literal(text)}" for label, text in shown.facts.items()))
    if table := shown.table:
        rows = [[literal(cell) for cell in row] for row in (table.columns, *table.rows)]
        for row, link in zip(rows[1:], table.links, strict=False):
            if re.match(r"https?://", link):
                row[0] = f"[{row[0]}]({quote(link, safe=':/?=&%#+,;@~')})"
        parts.append("\n".join(map(_row, [rows[0], ["---"] * len(rows[0]), *rows[1:]])))
    return "\n\n".join(
        [*parts, *map(literal, shown.notes), *([f"Source: {literal(shown.source)}"] if shown.source else [])]
    )


def literal(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^#", r"\\\g<0>", text, flags=re.MULTILINE)


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"
