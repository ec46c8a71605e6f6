"""Cards and answers as HTML. Every piece of text is escaped, and nothing is loaded from elsewhere."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from html import escape, unescape
from itertools import zip_longest
from uuid import uuid4

from markdown_it import MarkdownIt

from finagent.figures.figure import Figure
from finagent.render import trails
from finagent.render.charts import svg
from finagent.render.view import MARK, Cells, View
from finagent.tools.cards import Card, Table

# Letters, since Markdown treats bold differently beside punctuation.
_OPENS, _CLOSES = "\ua66e", "\ua66c"
_ADDRESS = re.compile(r"https?://[!-~]+")
_FIGURE = re.compile(r"[-+]?\d[\d,.]*[%TBMx]?(?: \w+)?|unknown|not meaningful|n/m|")
LONGEST_UNBROKEN = 20

STYLE = f"""{svg.STYLE}
.fa-card{{border:1px solid #8886;border-radius:6px;padding:8px 12px;margin:8px 0}}
.fa-title{{font-weight:700}}.fa-headline{{font-size:110%}}.fa-faint{{opacity:.7;font-size:80%;overflow-wrap:anywhere}}
.fa-scroll{{overflow-x:auto;margin:8px 0}}
.fa-card table{{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}}
.fa-card :is(td,th){{text-align:left;vertical-align:top;padding:3px 6px;border-bottom:1px solid #8883}}
.fa-card th:only-child{{font-weight:400;opacity:.7;font-size:11px}}
.fa-card th{{vertical-align:bottom;border-color:#888}}.fa-card .fa-number{{text-align:right}}
.fa-card .fa-number+:not(.fa-number){{padding-left:1.5em}}
.fa-card .fa-whole{{white-space:nowrap}}.fa-card del{{color:#d1543f}}.fa-card ins{{color:#1a9e77}}
.fa-facts{{columns:19rem 2;column-gap:2rem;font-size:13px;margin:8px 0}}
.fa-facts div{{display:flex;justify-content:space-between;gap:1rem;padding:3px 0;border-bottom:1px solid #8883;
break-inside:avoid}}.fa-facts span:first-child{{opacity:.7;flex:none;max-width:60%}}
.fa-facts span+span{{text-align:right;overflow-wrap:anywhere}}
a.fa-figure{{color:inherit;text-decoration:underline dotted #888;text-underline-offset:3px;white-space:nowrap}}"""


def answer(view: View) -> str:
    """For a notebook."""
    # Several answers can share a page, and a notebook's cells do.
    anchor = f"figure-{uuid4().hex[:8]}"
    items = "".join(trail(figure, view.links, f"{anchor}-{at}") for at, figure in enumerate(view.figures))
    working = items and f"<details><summary>Working and sources</summary><ul>{items}</ul></details>"
    return f"<div><style>{STYLE}</style>{contents(view, anchor, working)}</div>"


def contents(view: View, anchor: str, working: str = "") -> str:
    """Each figure links to `anchor` and its number, which its `trail` must have."""
    parts = []
    if view.adds_to_cards:
        parts.append(f"<pre>{escape(view.marked)}</pre>" if view.verbatim else _linked_prose(view, anchor))
    parts += [f"<p><mark>{escape(warning)}</mark></p>" for warning in view.warnings]
    for at, (shown, cells) in enumerate(zip_longest(view.cards, view.cells)):
        parts.append(card(shown, view.links, cells, f"{anchor}-table{at}"))
    parts.append(working)
    if view.other_cards:
        parts.append(f"<details><summary>All the data</summary>{''.join(map(card, view.other_cards))}</details>")
    return "".join(parts) + _lines([*view.citations, *view.footer], "fa-faint")


def linked(figure: Figure, anchor: str, shown: str) -> str:
    return (
        f'<a href="#{anchor}" id="{anchor}-cited" title="{escape(trails.said(figure))}" class="fa-figure">{shown}</a>'
    )


def _linked_prose(view: View, anchor: str) -> str:
    """Each figure links to its working. Its place is held by characters that Markdown leaves alone."""

    def link(held: re.Match[str]) -> str:
        at = int(held[1])
        return linked(view.figures[at], f"{anchor}-{at}", held[2])

    plain = replace(view, text=re.sub(f"[{_OPENS}{_CLOSES}]", " ", view.text))
    page = prose(plain.with_figures(lambda at, figure: f"{_OPENS}{at};{figure.text}{_CLOSES}"), view.links)
    # Inside a tag, as in a link's title, a figure stays text.
    page = re.sub("<[^>]*>", lambda tag: re.sub(rf"{_OPENS}\d+;|{_CLOSES}", "", tag[0]), page)
    return re.sub(rf"{_OPENS}(\d+);(.*?){_CLOSES}", link, page, flags=re.DOTALL)


def trail(figure: Figure, links: Collection[str], anchor: str = "", back: str = "↑") -> str:
    """An item of a list, with what the figure rests on in a list inside it."""
    inputs = "".join(trail(each, links) for each in figure.inputs)
    said, inputs = _with_links(trails.said(figure), links), inputs and f"<ul>{inputs}</ul>"
    if not anchor:
        return f"<li>{said}{inputs}</li>"
    return f'<li id="{anchor}">{said} <a class="back" href="#{anchor}-cited" aria-label="Back">{back}</a>{inputs}</li>'


def _with_links(text: str, links: Collection[str]) -> str:
    """An address that a tool returned becomes a link, shown by the name of its site."""

    def link(found: re.Match[str]) -> str:
        address = unescape(found[0]).rstrip(".,;")
        if address not in links:
            return found[0]
        return f'<a href="{escape(address)}" rel="noreferrer">{escape(address.split("/")[2])}</a>'

    return _ADDRESS.sub(link, escape(text))


def prose(markdown: str, links: Collection[str] = ()) -> str:
    # An image in a model's answer would be fetched, and could carry the conversation to another site in its address.
    reader = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    allowed = set(map(reader.normalizeLink, links))
    reader.validateLink = lambda url: url in allowed  # type: ignore[method-assign]
    written = re.sub(r"(?<=[\w)])\*(?=[\d(])", r"\\*", markdown)
    return str(reader.render(written)).replace(MARK, f" <mark>{MARK.strip()}</mark>")


def card(shown: Card, links: Collection[str] = (), cells: Cells | None = None, anchor: str = "") -> str:
    """Each of the `cells` links to its working, which the page shows only then."""
    parts = [_lines([shown.title], "fa-title"), _lines([_as_sentence(shown.headline)], "fa-headline")]
    chart = shown.drawn
    if chart and chart.kind != "bars":
        parts.append(svg.drawn(chart))
    if shown.facts:
        facts = (
            f"<div><span>{escape(a)}</span><span>{_with_links(b, links)}</span></div>" for a, b in shown.facts.items()
        )
        parts.append(f'<div class="fa-facts">{"".join(facts)}</div>')
    if shown.table:
        parts.append(f'<div class="fa-scroll">{_table(shown.table, cells or {}, anchor)}</div>')
    if cells:
        items = (trail(figure, links, _cell_anchor(anchor, place), "Close") for place, figure in cells.items())
        parts.append(f'<ul class="fa-cells">{"".join(items)}</ul>')
    if chart and chart.kind == "bars":
        parts.append(svg.drawn(chart))
    # The notes that end in an address are short, and share a line.
    notes = "".join(f"{note}\n" if note.endswith(".") else f"{note} · " for note in shown.notes).removesuffix(" · ")
    parts.append(_lines([*notes.splitlines(), shown.source], "fa-faint", links))
    return f'<div class="fa-card">{"".join(parts)}</div>'


def _as_sentence(headline: str) -> str:
    """It is written to follow its title, and here has a line of its own. A name such as iShares keeps its case."""
    return headline[:1].upper() + headline[1:] if headline.partition(" ")[0].islower() else headline


def _cell_anchor(anchor: str, place: tuple[int, int]) -> str:
    return f"{anchor}-{place[0]}-{place[1]}"


def _table(table: Table, cells: Cells, anchor: str) -> str:
    columns, links = range(1, len(table.columns)), dict(enumerate(table.links))
    # A table that was turned round has a row of dates or periods above its figures.
    numeric = {
        at
        for at in columns
        if sum(bool(_FIGURE.fullmatch("".join(row[at : at + 1]))) for row in table.rows) * 2 > len(table.rows)
    }

    def cell(tag: str, at: int, text: str, down: int = -1) -> str:
        # A row's name, a date or a figure stays on one line.
        is_whole = len(text) < LONGEST_UNBROKEN and (at == 0 or " " not in text or _FIGURE.fullmatch(text))
        kinds = {"fa-number": at in numeric, "fa-whole": tag == "td" and is_whole}
        shown = _quotation(text) if tag == "th" or text.startswith("> ") else escape(text)
        if at == 0 and _ADDRESS.fullmatch(link := links.get(down, "")):
            shown = f'<a href="{escape(link)}" rel="noreferrer">{shown}</a>'
        elif figure := cells.get((down, at)):
            shown = linked(figure, _cell_anchor(anchor, (down, at)), shown)
        return f'<{tag} class="{" ".join(kind for kind, holds in kinds.items() if holds)}">{shown}</{tag}>'

    head = "".join(cell("th", at, name) for at, name in enumerate(table.columns))
    rows = ("".join(cell("td", at, text, down) for at, text in enumerate(row)) for down, row in enumerate(table.rows))
    return f"<table><thead><tr>{head}</tr></thead>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _quotation(line: str) -> str:
    """A quoted line, with the words that a comparison of filings has marked as removed or added."""
    # A line may have been cut short inside a mark.
    shown = re.sub(r"\[-([^\[\]]*?)(?:-\]|(?= \[\.{3}\]$))", r"<del>\1</del>", escape(line.removeprefix("> ")))
    return re.sub(r"\[\+([^\[\]]*?)(?:\+\]|(?= \[\.{3}\]$))", r"<ins>\1</ins>", shown)


def _lines(lines: Iterable[str], kind: str, links: Collection[str] = ()) -> str:
    return "".join(f'<div class="{kind}">{_with_links(line, links)}</div>' for line in lines if line)
