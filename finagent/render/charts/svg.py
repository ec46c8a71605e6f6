"""Charts for a page, with no script. Places are percentages, so a chart fills any width and its text keeps its size."""

from collections.abc import Iterable, Iterator
from html import escape
from itertools import cycle

from finagent.render.charts.axes import Scale, Tick, heading, placed, value_scale, written
from finagent.tools.charts import Chart

HEIGHT = 190
MOST_STEPS = 5
MOST_TICKS = 7
# Characters that fit under a chart, on a phone and on a page.
NARROW, WIDE = 40, 92
# They can be told apart with the common kinds of colour blindness, on a light ground or a dark one.
COLOURS = ("#2a7ab0", "#e08a1e", "#1a9e77", "#c864a0", "#8a8f98", "#5bb8e8", "#b5a300", "#7a5fc7")
GAIN, LOSS = "#1a9e77", "#d1543f"
_DASHES = ("none", "6 3")

STYLE = """.fa-chart{container-type:inline-size;margin:12px 0;font-size:12px;line-height:1.4;break-inside:avoid}
.fa-chart figcaption{font-weight:600;font-size:13px;text-align:left}.fa-chart svg{overflow:visible;max-width:none}
.fa-chart text{fill:currentColor;opacity:.75;font-size:11px}
.fa-key{display:flex;flex-wrap:wrap;gap:0 14px}.fa-key span{white-space:nowrap}
.fa-bars{display:grid;grid-template-columns:fit-content(45%) 1fr auto;gap:5px 10px;align-items:center;margin-top:6px}
.fa-bars b{font-weight:400;text-align:right}.fa-narrow{display:none}
@container (max-width:520px){.fa-wide{display:none}.fa-narrow{display:inline}}"""


def drawn(chart: Chart) -> str:
    """It needs `STYLE` on its page."""
    body = _bars(chart) if chart.kind == "bars" else _legend(chart) + _plot(chart)
    return f'<figure class="fa-chart"><figcaption>{escape(heading(chart))}</figcaption>{body}</figure>'


def _plot(chart: Chart) -> str:
    scale = value_scale(chart, MOST_STEPS)
    labels = {mark: scale.label(mark, chart.unit) for mark in scale.marks}
    shapes = []
    for mark, label in labels.items():
        shapes.append(_rule(scale, mark, 'opacity=".14"'))
        shapes.append(f'<text x="-6" y="{_y(scale, mark)}" dy="4" text-anchor="end">{label}</text>')
    shapes += _lines(chart, scale) if chart.kind == "lines" else _columns(chart, scale)
    if chart.axis_title:
        shapes.append(f'<text x="50%" y="{HEIGHT + 34}" text-anchor="middle">{escape(chart.axis_title)}</text>')
    left, below = 10 + 6.5 * max(map(len, labels.values())), 42 if chart.axis_title else 24
    return (
        f'<div style="padding:16px 14px {below}px {left:.0f}px"><svg width="100%" height="{HEIGHT}" role="img" '
        f'style="display:block;height:{HEIGHT}px" aria-label="{escape(heading(chart))}">{"".join(shapes)}</svg></div>'
    )


def _lines(chart: Chart, scale: Scale) -> Iterator[str]:
    lines, ticks = placed(chart, MOST_TICKS)
    yield _ticks(ticks, "fa-wide") + _ticks(placed(chart, 4)[1], "fa-narrow")
    if chart.level is not None:
        yield _rule(scale, chart.level, 'opacity=".5" stroke-dasharray="3 3"')
    yield f'<svg viewBox="0 0 1000 {HEIGHT}" preserveAspectRatio="none">'
    # The first line is the subject, and is drawn over the others.
    for at, points in reversed(list(enumerate(lines))):
        path = " ".join(f"{share * 1000:.1f},{_y(scale, value)}" for share, value in points)
        yield (
            f'<polyline points="{path}" fill="none" {_stroke(at)} stroke-width="{1.4 if at else 2}" '
            f'stroke-linejoin="round" vector-effect="non-scaling-stroke">{_tip(chart.series[at].name)}</polyline>'
        )
    yield "</svg>"


def _columns(chart: Chart, scale: Scale) -> Iterator[str]:
    labels, count = chart.labels, len(chart.series)
    slot = 100 / len(labels)
    thickness = min(slot * 0.72 / count, 9)
    for at, (series, colour) in enumerate(zip(chart.series, cycle(COLOURS))):
        for label, value in series.points:
            left = (labels.index(str(label)) + 0.5) * slot + (at - count / 2) * thickness
            top, bottom = _y(scale, max(value, 0)), _y(scale, min(value, 0))
            yield (
                f'<rect x="{left:.2f}%" y="{top}" width="{thickness * 0.94:.2f}%" height="{max(bottom - top, 1):.1f}" '
                f'fill="{colour}">{_tip(f"{series.name}, {label}: {written(value, chart)}")}</rect>'
            )
            if count == 1 and len(labels) <= 12:
                place = f'x="{left + thickness / 2:.2f}%" y="{top - 4}"'
                yield f'<text class="fa-wide" {place} text-anchor="middle">{written(value, chart)}</text>'
    yield _rule(scale, 0, 'opacity=".5"')
    ticks = [((at + 0.5) / len(labels), label) for at, label in enumerate(labels)]
    for name, room in (("fa-wide", WIDE), ("fa-narrow", NARROW)):
        every = -(-len(labels) * (max(map(len, labels)) + 2) // room)
        yield _ticks(ticks[::-every], name)


def _bars(chart: Chart) -> str:
    points = chart.series[0].points
    low, high = min(0, *(value for _, value in points)), max(0, *(value for _, value in points))
    per_unit, rows = 100 / (high - low or 1), []
    for name, value in points:
        colour = LOSS if value < 0 else GAIN if chart.signed else COLOURS[0]
        place = f'x="{(min(value, 0) - low) * per_unit:.2f}%" width="{max(abs(value) * per_unit, 0.3):.2f}%"'
        bar = f'<svg width="100%" height="14" aria-hidden="true"><rect {place} height="14" fill="{colour}"/></svg>'
        rows.append(f"<span>{escape(str(name))}</span>{bar}<b>{written(value, chart)}</b>")
    return f'<div class="fa-bars">{"".join(rows)}</div>'


def _legend(chart: Chart) -> str:
    if len(chart.series) < 2:
        return ""
    is_lines, entries = chart.kind == "lines", []
    for at, series in enumerate(chart.series):
        key = f'<line x2="14" y1="5" y2="5" {_stroke(at)} stroke-width="{3 if is_lines else 9}"/>'
        last = f" <b>{written(series.points[-1][1], chart)}</b>" if is_lines else ""
        entries.append(f'<span><svg width="14" height="9">{key}</svg> {escape(series.name)}{last}</span>')
    return f'<div class="fa-key">{"".join(entries)}</div>'


def _ticks(ticks: Iterable[Tick], name: str) -> str:
    marks = [
        f'<line x1="{share:.2%}" x2="{share:.2%}" y1="{HEIGHT}" y2="{HEIGHT + 4}" stroke="currentColor" opacity=".4"/>'
        f'<text x="{share:.2%}" y="{HEIGHT + 17}" text-anchor="middle">{escape(label)}</text>'
        for share, label in ticks
    ]
    return f'<g class="{name}">{"".join(marks)}</g>'


def _stroke(at: int) -> str:
    dashes = _DASHES[at // len(COLOURS) % len(_DASHES)]
    return f'stroke="{COLOURS[at % len(COLOURS)]}" stroke-dasharray="{dashes}"'


def _rule(scale: Scale, value: float, look: str) -> str:
    return f'<line x2="100%" y1="{_y(scale, value)}" y2="{_y(scale, value)}" stroke="currentColor" {look}/>'


def _tip(text: str) -> str:
    return f"<title>{escape(text)}</title>"


def _y(scale: Scale, value: float) -> float:
    return round((1 - scale.share(value)) * HEIGHT, 1)
