"""The US Treasury yield curve of a day, nominal and real."""

import datetime
from typing import Annotated, Any

from pydantic import Field

from finagent.economy.records import Curve
from finagent.economy.service import Economy
from finagent.errors import FinagentError
from finagent.fetching.parallel import in_parallel
from finagent.language.parameters import Fill, Unset
from finagent.tools import charting, formats
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.sparse import Columns, sparse_table
from finagent.tools.spec import Result, tool_spec

# The long and the short maturity of each usual spread, in months.
_SPREADS = {"10y_2y": (120, 24), "10y_3m": (120, 3), "30y_5y": (360, 60)}


@tool_spec(
    group="bonds",
    keywords="""yield curve, us yield curve, treasury yield curve, us treasury yield curve, treasury curve, 2s10s,
        2s10s spread, yield curve spread, real yields, real yield curve, tips yields, breakeven inflation,
        breakeven inflation rate, 2-year treasury yield, 2-year yield, two-year treasury yield, 1-year treasury yield,
        6-month treasury yield, 3-year treasury yield, 7-year treasury yield, 20-year treasury yield""",
    words="inverted, shape, look like, chart",
    charted=charting.again,
    examples=[
        "yield curve",
        "Is the Treasury curve inverted?",
        "spread between 10-year and 2-year Treasuries",
        "What did the yield curve look like on 2023-07-03?",
        "real yields on TIPS",
        "What inflation does the bond market expect? Show breakevens",
        "2-year Treasury yield",
        "government bond rates at every maturity, from bills to 30 years",
        "Has the curve steepened since March?",
        "What does a 6-month T-bill pay?",
        "What is the US government paying to borrow for one, five and thirty years?",
        "Are short-term rates higher than long-term ones?",
        "term structure of interest rates a year ago",
        "2s10s and 3m10y in basis points",
        "What is the risk-free rate just now?",
        "Where is the long end, and has it flattened against the front end?",
        "What do inflation-protected Treasuries yield?",
    ],
)
def get_yield_curve(
    economy: Economy, date: Annotated[datetime.date | Unset, Field(description="YYYY-MM-DD"), Fill("day")] = None
) -> Result:
    """US Treasury yields at every maturity, today or on a past date, with spreads, real yields and breakevens."""
    nominal, real = in_parallel(lambda real: economy.curve(date, real=real), [False, True])
    if isinstance(nominal, FinagentError):
        raise nominal
    spreads, facts, yields = {}, {}, nominal.yields_pct
    for name, (long, short) in _SPREADS.items():
        if long in yields and short in yields:
            spreads[name] = size = _basis_points(yields[long], yields[short])
            shape = ", inverted" if size < 0 else ", not inverted"
            facts[f"{_maturity(long)} less {_maturity(short)}"] = f"{size:.0f} basis points{shape}"
    notes = []
    if isinstance(real, FinagentError):
        notes.append(f"No real yields. {real}")
    elif real.day != nominal.day:
        notes.append(f"Real yields are of {real.day}, another day, so no breakevens are given.")
    else:
        notes.append("Real yields are those of TIPS. Breakeven inflation is the yield less the real yield.")
    linked = real if isinstance(real, Curve) else None
    rows = [_row(months, nominal, linked) for months in nominal.yields_pct]
    headline = ", ".join(
        f"{_maturity(months)} {formats.percent(nominal.yields_pct[months])}"
        for months in (3, 24, 120, 360)
        if months in nominal.yields_pct
    )
    card = Card(
        title=f"US Treasury yield curve on {nominal.day}",
        headline=headline,
        facts=facts,
        table=_table(rows),
        chart=_chart(rows),
        notes=notes,
    )
    data = {"date": nominal.day, "real_date": linked and linked.day, "old": nominal.old, "spreads_bp": spreads}
    return Result(data | {"rows": rows}, [card], [nominal, linked] if linked else [nominal])


def _row(months: float, nominal: Curve, real: Curve | None) -> dict[str, Any]:
    pct, before = nominal.yields_pct[months], nominal.previous_pct.get(months)
    real_pct = real.yields_pct.get(months) if real else None
    same_day = real and real.day == nominal.day
    return {
        "date": nominal.day,
        "maturity": _maturity(months),
        "years": round(months / 12, 4),
        "yield_pct": pct,
        "change_bp": None if before is None else _basis_points(pct, before),
        "real_yield_pct": real_pct,
        "breakeven_pct": round(pct - real_pct, 4) if same_day and real_pct is not None else None,
    }


def _chart(rows: list[dict[str, Any]]) -> Chart | None:
    names = {"yield_pct": "Nominal", "real_yield_pct": "Real"}
    lines = {name: [(row["years"], row[key]) for row in rows] for key, name in names.items()}
    return Chart.lines("Yield", "%", lines, over="Years to maturity")


def _table(rows: list[dict[str, Any]]) -> Table:
    columns: Columns = {
        "maturity": ("Maturity", str),
        "yield_pct": ("Yield", formats.percent),
        "change_bp": ("Day's change", lambda size: f"{size:+.0f} bp" if size else "0 bp"),
        "real_yield_pct": ("Real yield", formats.percent),
        "breakeven_pct": ("Breakeven", formats.percent),
    }
    return sparse_table(rows, columns)


def _maturity(months: float) -> str:
    return counted(months, "month") if months < 12 else counted(months / 12, "year")


def _basis_points(pct: float, less_pct: float) -> float:
    return round((pct - less_pct) * 100, 4) + 0
