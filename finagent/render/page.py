"""A document as one HTML file that needs nothing else, for a screen, a phone and paper."""

from collections.abc import Collection, Sequence
from html import escape

from finagent.figures.figure import Figure
from finagent.language.text import one_line
from finagent.render import html
from finagent.render.view import KeyFigure, View

FEWEST_FOR_CONTENTS = 5
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """:root{color-scheme:light dark;--accent:light-dark(#17527d,#8cc4ee)}
body{font:15px/1.5 system-ui,sans-serif;max-width:56rem;margin:2rem auto;padding:0 1rem;overflow-wrap:break-word}
h1{font-size:1.75rem;line-height:1.2;margin:0 0 .3rem}a{color:var(--accent)}
h2{font-size:1.2rem;color:var(--accent);border-bottom:2px solid;margin:2rem 0 .6rem;padding-bottom:.15rem}
header p{margin:.3rem 0}.lead{opacity:.7}pre{white-space:pre-wrap;font:13px/1.1rem system-ui,sans-serif}
dl{display:grid;grid-template-columns:repeat(4,minmax(0,1fr));gap:8px;margin:1rem 0 0}
dl div{background:#8881;border:1px solid #8883;border-radius:6px;padding:.45rem .7rem}
dt,dd small{font-size:12px;opacity:.75;font-weight:400}dd small{display:block}
dd{margin:0;font-size:1.15rem;font-weight:600}section>ul{padding-left:1.1rem}section>ul>li{margin:.3rem 0}
nav{display:flex;flex-wrap:wrap;gap:.1rem 1rem;font-size:13px;margin-top:1rem}
.fa-card{border:0;padding:0;margin:1.1rem 0 1.6rem}.fa-card table{width:100%}
mark{background:#e0b01e2e;color:inherit;padding:.1rem .3rem;border-radius:3px}
.working{font-size:12.5px}.working ul{padding-left:1rem}.working ol>li>ul{opacity:.8}
.working li{scroll-margin-top:30vh}
.working :target{background:#e0b01e33;outline:3px solid #e0b01e33}
dd a.fa-figure{white-space:normal}a.fa-figure{scroll-margin-top:35vh}td a.fa-figure{text-decoration-color:#8886}
td:has(.fa-figure:is(:hover,:focus)){background:#e0b01e33}
.fa-cells{margin:0;padding:0}.fa-cells>li{display:none}.fa-cells ul{padding-left:1rem;margin:.2rem 0;font-weight:400}
@media screen{.fa-cells>:target{display:block;position:fixed;z-index:1;inset:auto 0 0;box-sizing:border-box;
max-width:58rem;max-height:45vh;overflow:auto;margin:auto;padding:.7rem 1rem;font-size:13px;font-weight:600;
background:Canvas;border-top:3px solid var(--accent);box-shadow:0 0 18px #0006}}
.fa-cells .back{float:right;padding:0 0 .3rem 1rem;font-weight:400}.fa-cells>li>ul{clear:both}
@media screen and (max-width:600px){body{margin:1rem auto}h1{font-size:1.4rem}
dl{grid-template-columns:repeat(2,minmax(0,1fr))}
.fa-card td:first-child:not(.fa-whole){min-width:6.5rem}
.fa-card table{font-size:12px}.fa-card :is(td,th){padding:3px 5px}
.fa-card :is(td,th):first-child:not(:only-child){position:sticky;left:0;background:Canvas}
.fa-scroll{background:linear-gradient(Canvas,Canvas) right/18px 100% local no-repeat,
linear-gradient(to left,#8889,#8880) right/18px 100% scroll no-repeat}}
@page{margin:16mm 14mm;@bottom-right{content:counter(page) " / " counter(pages);font:8pt sans-serif}}
@media print{dd{font-size:14px}:root{color-scheme:light}body{font-size:12.5px;margin:0;padding:0;max-width:none}
nav,.back,.hint{display:none}
h2,.fa-title,.fa-headline{break-after:avoid}.fa-faint{break-before:avoid}tr,li,dl{break-inside:avoid}
td a.fa-figure{text-decoration:none}.fa-card :is(td,th){padding:0 5px}.fa-chart{margin:4px 0}
.fa-scroll:has(td+td):not(:has(tr:nth-child(13))){break-inside:avoid}
.fa-scroll{overflow:visible}.fa-card table{font-size:11px}.working,pre{font-size:10px}.fa-card{margin:.6rem 0 1rem}}"""


def page(
    title: str,
    lead: str,
    sections: Sequence[tuple[str, View]],
    key_figures: Sequence[KeyFigure],
    notices: Sequence[str],
) -> str:
    """Each figure links to its working, which is listed at the end so that it is printed too."""
    title, links = escape(one_line(title)), {link for _, view in sections for link in view.links}
    headings = [escape(one_line(heading)) for heading, _ in sections]
    parts = [
        f'<section id="section-{at}"><h2>{heading}</h2>{html.contents(view, f"figure-{at}")}</section>'
        for at, (heading, (_, view)) in enumerate(zip(headings, sections, strict=True))
    ]
    if len(sections) >= FEWEST_FOR_CONTENTS:
        contents = "".join(f'<a href="#section-{at}">{each}</a>' for at, each in enumerate(headings) if at)
        parts.insert(1, f"<nav>{contents}</nav>")
    working = _working([each.figure for each in key_figures], "key", links)
    working += "".join(_working(view.figures, f"figure-{at}", links) for at, (_, view) in enumerate(sections))
    if working:
        parts.append(f'<section class="working"><h2>Working and sources</h2><ol>{working}</ol></section>')
    marked = "".join(f"<p><mark>{escape(notice)}</mark></p>" for notice in notices)
    hint = ' <span class="hint">Select a figure for its working and source.</span>' if working else ""
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        f"<style>{html.STYLE}\n{_STYLE}</style></head>\n"
        f'<body><header><h1>{title}</h1><p class="lead">{escape(lead)}{hint}</p>{marked}'
        f"{_key_figures(key_figures)}</header>\n" + "\n".join(parts) + "\n</body></html>\n"
    )


def _key_figures(figures: Sequence[KeyFigure]) -> str:
    tiles = "".join(
        f"<div><dt>{escape(label)}</dt><dd>{html.linked(figure, f'key-{at}', escape(figure.text))}"
        f"<small>{escape(period)}</small></dd></div>"
        for at, (label, figure, period) in enumerate(figures)
    )
    return tiles and f"<dl>{tiles}</dl>"


def _working(figures: Sequence[Figure], anchor: str, links: Collection[str]) -> str:
    return "".join(html.trail(figure, links, f"{anchor}-{at}") for at, figure in enumerate(figures))
