"""Which sectors lead and lag."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.language.parameters import End, Fill, Start, Unset, Window
from finagent.market.discovery import sectors
from finagent.market.discovery.records import Return, SectorReturn
from finagent.market.discovery.sector_names import CUES, SECTORS, find_sector
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import charting, formats
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

MOST_PARTS = 6


@tool_spec(
    group="markets",
    keywords="sector performance, sector returns, sector rotation, sector heatmap, sectors, sector",
    words="""best, worst, best performing, worst performing, top performing, performing, performed, perform, doing,
        done, do, did, how, which, leading, lagging, up, down, strongest, weakest, performance, return, us,
        by, market""",
    charted=charting.again,
    examples=[
        "Which sectors are doing best today?",
        "sector performance this year",
        "How is the energy sector doing?",
        "What was the worst sector over the last month?",
        "Is money rotating from technology into defensives?",
        "Rank the eleven sectors by five-year return",
        "How has healthcare done against the S&P 500 as a group?",
        "Which parts of the market are leading and lagging?",
        "Which industries within tech are up the most?",
        "Are banks and financials outperforming utilities this quarter?",
        "sector heat map",
        "Where has the strength been lately, cyclicals or staples?",
        "How have real estate and materials stocks fared as a whole since January?",
        "Which areas of the economy had the best stock returns last year?",
    ],
)
def get_sector_performance(
    market: Market,
    window: Annotated[Window, Field(description="Default 1D")] = "1D",
    sector: Annotated[str | Unset, Field(description="Default: all"), Fill("choice", choices=CUES)] = None,
    start: Start = None,
    end: End = None,
) -> Result:
    """Returns of the eleven US stock sectors beside the S&P 500, or of one sector and its industries."""
    only = find_sector(sector) if sector else None
    if sector and not only:
        raise InputError(f"{sector[:40]!r} is not a sector. Name one of: {', '.join(SECTORS)}.")
    span = Span.of(window, start, end)
    if span == Span("MAX"):
        raise InputError("The sectors' histories start on different days. Give a window up to 10Y, or dates.")
    replies = sectors.performance(market, [only] if only else list(SECTORS), span)
    found = [each for each in replies.values() if isinstance(each, SectorReturn)]
    missing = {name: str(each) for name, each in replies.items() if not isinstance(each, SectorReturn)}
    if not found:
        raise InputError(next(iter(missing.values())))
    ranked, benchmark = _ranked([each.sector for each in found]), found[0].benchmark
    best, worst = (f"{each.name} {_change(each)}" for each in (ranked[0], ranked[-1]))
    industries, companies = (found[0].industries, found[0].companies) if only else ((), ())
    facts = {benchmark.name: _change(benchmark)} if benchmark else {}
    if companies:
        facts["Largest companies"] = ", ".join(f"{each.symbol} {_change(each)}" for each in companies[:MOST_PARTS])
    listed = _ranked(industries) if only else ranked
    card = Card(
        title=f"US sectors, {span}",
        headline=best if len(ranked) == 1 else f"best {best}, worst {worst}",
        facts=facts,
        table=Table(columns=["Industry" if only else "Sector", "Change"], rows=[[x.name, _change(x)] for x in listed])
        if listed
        else None,
        chart=Chart.bars("Change", "%", {each.name: each.change_pct for each in listed}, signed=True),
        notes=[f"No figures for {', '.join(missing)}. {next(iter(missing.values()))}"] if missing else [],
    )
    data = {"window": str(span), "sectors": ranked, "benchmark": benchmark, "industries": industries}
    return Result(data | {"unavailable": missing}, [card], found)


def _ranked(returns: Sequence[Return]) -> list[Return]:
    known = [each for each in returns if each.change_pct is not None]
    return sorted(known, key=lambda each: -(each.change_pct or 0))


def _change(of: Return) -> str:
    return formats.percent(of.change_pct, signed=True)
