"""The chart of some measures: columns by period, or a bar for each company."""

from collections.abc import Mapping, Sequence

from finagent.finance.measures import MEASURES
from finagent.finance.measures.working import Working
from finagent.tools.charts import Chart

MOST_COLUMNS_A_PERIOD = 3
_UNITS = {"percent": "%", "multiple": "x", "count": "shares", "days": "days"}


def metrics_chart(companies: Mapping[str, Sequence[Working]]) -> Chart | None:
    """Each company's workings are newest first. One axis has one unit, so the first measure decides what is drawn."""
    known = {name: [each for each in workings if each.value is not None] for name, workings in companies.items()}
    first = next((each for workings in known.values() for each in workings), None)
    if first is None:
        return None
    if len(known) == 1:
        [workings] = known.values()
        return _of_one_company([each for each in workings if _shares_axis(each, first)])
    drawn = {name: [each for each in workings if each.key == first.key] for name, workings in known.items()}
    if not all(_shares_axis(each, first) for workings in drawn.values() for each in workings):
        return None
    label = MEASURES[first.key].label
    if all(len(workings) <= 1 for workings in drawn.values()):
        return Chart.bars(label, _unit(first), {name: each[0].value for name, each in drawn.items() if each})
    # Fiscal years end in different months, so several companies are drawn by date.
    lines = {
        name: [(each.period.end, each.value) for each in reversed(workings) if each.period.end]
        for name, workings in drawn.items()
    }
    return Chart.lines(label, _unit(first), lines)


def _of_one_company(workings: Sequence[Working]) -> Chart | None:
    keys = list(dict.fromkeys(each.key for each in workings))[:MOST_COLUMNS_A_PERIOD]
    groups = {
        MEASURES[key].label: {each.period.name: each.value for each in reversed(workings) if each.key == key}
        for key in keys
    }
    return Chart.columns(", ".join(groups), _unit(workings[0]), groups)


def _shares_axis(one: Working, other: Working) -> bool:
    return (MEASURES[one.key].unit, one.currency) == (MEASURES[other.key].unit, other.currency)


def _unit(working: Working) -> str | None:
    return _UNITS.get(MEASURES[working.key].unit, working.currency)
