"""An economic indicator: its latest figure, or its course between two dates."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean
from typing import Annotated

from pydantic import Field

from finagent.economy.countries import country_names
from finagent.economy.records import Indicator, Observation, Series
from finagent.economy.service import Economy
from finagent.language.parameters import AnyCase, End, Fill, FirstDay, Unset
from finagent.tools import charting, formats
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

RECENT_ROWS = 6
MAX_ROWS = 13
_TITLES = {"gdp": "GDP", "gdp_per_capita": "GDP per person", "gdp_growth": "GDP growth", "sofr": "SOFR"}
_ALSO = {"effective_rate": "Effective federal funds rate", "fifteen_year": "15-year fixed rate"}
_CUES = {
    "inflation": """inflation, inflation rate, rate of inflation, headline inflation, cpi, cpi inflation, headline cpi,
        cpi inflation rate, consumer price inflation, annual inflation, annual inflation rate""",
    "core_inflation": "core inflation, core inflation rate, core cpi, core cpi inflation, underlying inflation",
    "monthly_inflation": "month on month inflation, month over month inflation",
    "unemployment": "unemployment, unemployment rate, jobless rate",
    "wage_growth": "wage growth, wage inflation",
    "gdp": "gdp, nominal gdp, gross domestic product, size of the economy",
    "gdp_per_capita": "gdp per capita, gdp per person, gdp per head, per capita gdp",
    "gdp_growth": "gdp growth, gdp growth rate, real gdp growth, economic growth, economic growth rate",
    "policy_rate": "policy rate, interest rate, policy interest rate, central bank rate, central bank interest rate",
    "mortgage_rate": "mortgage rate, mortgage interest rate, 30-year mortgage rate, 30-year fixed mortgage rate",
}
# Names that belong to one country.
_LOCAL_CUES = {
    "US": {
        "policy_rate": """fed funds rate, federal funds rate, fed funds, fed rate, fed interest rate, fed policy rate,
            federal reserve rate, federal reserve interest rate, fed target rate, fed funds target""",
        "jobs": "payrolls, nonfarm payrolls, non-farm payrolls, nfp, jobs report, jobs added, job growth",
        "sofr": "sofr, sofr rate",
    },
    "XM": {"policy_rate": "ecb rate, ecb interest rate, ecb policy rate, ecb deposit rate"},
    "GB": {
        "policy_rate": """bank of england rate, bank of england base rate, bank of england interest rate, boe rate,
            boe base rate, uk base rate, uk bank rate""",
        "bond_yield": "10-year gilt yield",
    },
    "JP": {"policy_rate": "bank of japan rate, bank of japan interest rate, bank of japan policy rate, boj rate"},
    "IN": {"policy_rate": "rbi rate, rbi repo rate, rbi interest rate, rbi policy rate, india repo rate"},
    "CA": {"policy_rate": "bank of canada rate, bank of canada interest rate, bank of canada policy rate"},
    "AU": {"policy_rate": "rba rate, rba cash rate, rba interest rate"},
}
# Not the reader's places: there New York stands for the US, whose unemployment is not New York's.
_PLACES = country_names()
# In "15-year mortgage rate" and "10-year UK interest rate" the years are a maturity, and not the period to show.
_AFTER_A_MATURITY = ", ".join([*_CUES.values(), *_PLACES.values()])


@tool_spec(
    group="economy",
    words="figure, number, data, reading, trend, history, chart, level, how high",
    charted=charting.again,
    examples=[
        "What is inflation in the US right now?",
        "UK inflation",
        "fed funds rate",
        "Has the ECB cut interest rates this year?",
        "How many jobs did America add last month?",
        "Chart Japan's jobless rate over ten years",
        "Is the German economy growing or in recession?",
        "How big is India's GDP?",
        "average 30-year mortgage rate this week",
        "Are consumer prices without food and energy still rising?",
        "RBI repo rate",
        "Is pay keeping up with the cost of living?",
        "Where has the central bank set rates in Brazil?",
        "macro data for Canada: CPI, growth and unemployment",
        "How fast is the cost of living going up in Turkey?",
        "Did China's output expand last quarter?",
        "latest nonfarm payrolls and the state of the labour market",
        "What are lenders charging for home loans these days?",
        "How has core PCE or CPI trended since the pandemic?",
        "Is the Federal Reserve tightening or easing?",
    ],
)
def get_economic_indicator(
    economy: Economy,
    indicator: Annotated[
        Indicator,
        AnyCase,
        Fill("choice", choices=_CUES),
        *(Fill("choice", choices=cues, sets={"country": country}) for country, cues in _LOCAL_CUES.items()),
    ],
    country: Annotated[
        str | Unset,
        Field(description="Or euro area", max_length=80),
        Fill("choice", choices=_PLACES),
    ] = None,
    start: Annotated[FirstDay, Fill("start", never_then=_AFTER_A_MATURITY)] = None,
    end: End = None,
) -> Result:
    """A country's inflation, unemployment, GDP, central bank rate or other economic figure: the latest, or a series."""
    series = economy.series(indicator, country, start, end)
    latest, shown = series.latest, series.observations
    span = f"{shown[0].label} to {latest.label}"
    headline = _dated(series, latest) + (" (an old figure)" if series.old else "")
    facts = {"Measure": series.measure}
    facts |= {label: _figure(latest.also[name], "%") for name, label in _ALSO.items() if name in latest.also}
    if indicator == "policy_rate":
        facts |= _last_change(shown)
    elif start and len(shown) > 1 and series.unit == "%":
        average = formats.percent(fmean(each.value for each in shown))
        headline += f", and {average} on average from {span}"
    elif start and len(shown) > 1 and series.unit == "jobs":
        headline += f", and {_figure(sum(each.value for each in shown), 'jobs')} from {span}"
    if len(shown) > 2:
        facts[f"Highest, {span}"] = _dated(series, max(shown, key=lambda each: each.value))
        facts[f"Lowest, {span}"] = _dated(series, min(shown, key=lambda each: each.value))
    rows = [[each.label, _level(series, each)] for each in (_overview(shown) if start else shown[-RECENT_ROWS:])]
    title = _TITLES.get(indicator, indicator.replace("_", " "))
    card = Card(
        title=f"{series.country} {title}",
        headline=headline,
        facts=facts,
        table=Table(columns=["Period", title[0].upper() + title[1:]], rows=rows[::-1]) if len(rows) > 1 else None,
        chart=_chart(series, title[0].upper() + title[1:]) if len(shown) > 2 else None,
    )
    data = series.model_dump(exclude={"observations"}) | {"period": latest.period, "value": latest.value} | latest.also
    subject = {"country": series.country, "indicator": indicator, "unit": series.unit}
    data["rows"] = [subject | each.model_dump(include={"period", "end", "value"}) | each.also for each in shown]
    return Result(data, [card], [series])


def _figure(value: float, unit: str) -> str:
    if unit == "jobs":
        return f"{formats.number(abs(value), 0)} jobs {'lost' if value < 0 else 'added'}"
    if unit != "%":
        return formats.compact(value, unit)
    # The middle of a range is an eighth of a point.
    return f"{formats.exact(value)}%" if value % 0.25 == 0.125 else formats.percent(value)


def _level(series: Series, observation: Observation) -> str:
    if "target_low" in observation.also:
        return " to ".join(formats.percent(observation.also[end]) for end in ("target_low", "target_high"))
    return _figure(observation.value, series.unit)


def _dated(series: Series, observation: Observation) -> str:
    when = {"daily": "on", "weekly": "in the week to"}.get(observation.frequency, "in")
    return f"{_level(series, observation)} {when} {observation.label}"


def _last_change(days: Sequence[Observation]) -> dict[str, str]:
    for before, after in zip(days[-2::-1], days[::-1], strict=False):
        if moved := round((after.value - before.value) * 100, 2):
            size = f"{formats.exact(abs(moved))} basis points"
            return {"Last change": f"{'up' if moved > 0 else 'down'} {size}, in effect from {after.label}"}
    return {}


def _chart(series: Series, title: str) -> Chart | None:
    shown = series.observations
    points = [(each.end, each.value) for each in shown]
    if series.indicator == "policy_rate":
        # It lists only its changes, and holds from each to the next.
        steps = (((old.start, old.value), (new.start, old.value)) for old, new in pairwise(shown))
        points = [*(point for step in steps for point in step), points[-1]]
    return Chart.lines(title, series.unit, {title: points})


def _overview(observations: Sequence[Observation]) -> Sequence[Observation]:
    """All of a short series. Of a long one, its first figure and the last of each year, or of every few years."""
    if len(observations) <= MAX_ROWS:
        return observations
    ends = list({each.end.year: each for each in observations[1:]}.values())
    if len(ends) < RECENT_ROWS:
        ends = list(observations[1:])
    step = -(-len(ends) // (MAX_ROWS - 1))
    return [observations[0], *reversed(ends[::-step])]
