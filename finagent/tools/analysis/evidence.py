"""The evidence for and against a share, sorted by stated rules of thumb. It reaches no verdict."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from finagent.errors import FinagentError
from finagent.fetching.parallel import in_parallel
from finagent.fetching.records import Record
from finagent.filings.edgar import Edgar
from finagent.finance.measures import MEASURES
from finagent.finance.performance import measure
from finagent.language.parameters import Security
from finagent.market.records import Listing
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import formats, series
from finagent.tools.cards import Card, Table
from finagent.tools.company.metrics import get_metrics
from finagent.tools.spec import Result, tool_spec

NO_VERDICT = (
    "This is evidence, not advice. The rules of thumb are the same for every industry, and know nothing of the news, "
    "your goals or your other holdings."
)


class Rule(NamedTuple):
    """The side that a figure is on if it is below `low`, or above `high`. Between them it is on neither."""

    low: float | None = None
    high: float | None = None
    is_higher_better: bool = True

    def judge(self, value: float, unit: str) -> tuple[str, str]:
        """The side, and the rule in words."""
        if self.low is not None and value < self.low:
            return "against" if self.is_higher_better else "for", f"below {self.low:g}{unit}"
        if self.high is not None and value > self.high:
            return "for" if self.is_higher_better else "against", f"above {self.high:g}{unit}"
        return "neither", ""


_ON_MEASURES = {
    "revenue_growth_pct": Rule(0, 5),
    "net_margin_pct": Rule(0, 10),
    "pe_ratio": Rule(15, 25, is_higher_better=False),
    "free_cash_flow_yield_pct": Rule(0, 5),
    "dividend_yield_pct": Rule(high=2),
    "debt_to_equity": Rule(0.5, 1, is_higher_better=False),
}
_ON_RETURN, _ON_DRAWDOWN, _ON_TARGET = Rule(0, 10), Rule(low=-20), Rule(0, 10)


@dataclass(frozen=True)
class Point:
    figure: str
    value: float
    unit: str
    period: str
    side: str
    rule: str

    @classmethod
    def of(cls, figure: str, value: float, unit: str, period: str, rule: Rule) -> "Point":
        # As it is shown, so that 25.00 is never "above 25".
        return cls(figure, value, unit, period, *rule.judge(round(value, 2), unit))


class Findings(NamedTuple):
    points: list[Point]
    records: list[Record]
    notes: list[str]


@tool_spec(
    group="analysis",
    keywords="""pros and cons, for and against, case for and against, bull and bear case, bull case and bear case,
        strengths and weaknesses, evidence, should i buy, worth buying, good investment, good buy""",
    words="buying, investing in",
    examples=[
        "Pros and cons of Nike stock",
        "What is the evidence for and against buying Pfizer?",
        "Is Disney worth buying?",
        "bull and bear case for Ford",
        "Should I sell my Boeing or hold on?",
        "Talk me into or out of investing in Uber",
        "strengths and weaknesses of Nestle as an investment",
        "Are there any red flags in PayPal's numbers?",
        "Is now a good time to get into Airbnb, or should I stay away?",
        "I can't make up my mind about Target. What speaks for it, and what doesn't?",
        "Is Intel a bargain or a value trap?",
        "Play devil's advocate on my idea of buying Shopify",
        "Would Costco make a sound long-term holding?",
    ],
)
def weigh_stock(market: Market, edgar: Edgar, ticker: Security) -> Result:
    """The evidence for and against a stock: growth, margin, valuation, debt, return and price target. Not advice."""
    listing = series.require_price(market.resolve(ticker))
    jobs: dict[str, Callable[[], Findings]] = {"prices": lambda: _prices(market, listing)}
    if listing.kind == "stock":
        jobs["accounts"] = lambda: _accounts(market, edgar, listing)
        jobs["analysts' targets"] = lambda: _analysts(market, listing)
    replies = dict(zip(jobs, in_parallel(lambda job: job(), jobs.values()), strict=True))
    found = [reply for reply in replies.values() if isinstance(reply, Findings)]
    errors = {name: reply for name, reply in replies.items() if isinstance(reply, FinagentError)}
    if not found:
        raise next(iter(errors.values()))
    points = [point for each in found for point in each.points]
    notes = [note for each in found for note in each.notes] + [f"No {name}: {error}" for name, error in errors.items()]
    table = Table(columns=["Side", "Figure", "Value", "Period", "Rule of thumb"], rows=list(_rows(points)))
    card = Card(title=f"{listing.label}, for and against", table=table, notes=[*notes, NO_VERDICT])
    data = {"listing": listing, "points": points, "missing": {name: str(error) for name, error in errors.items()}}
    return Result(data, [card], [record for each in found for record in each.records])


def _rows(points: list[Point]) -> Iterator[list[str]]:
    for side in ("for", "against", "neither"):
        for point in (point for point in points if point.side == side):
            yield [side.capitalize(), point.figure, formats.number(point.value) + point.unit, point.period, point.rule]


def _prices(market: Market, listing: Listing) -> Findings:
    history = market.history(listing, Span.of("1Y", None, None), full=True)
    done = measure(series.prices_of(history))
    period = f"{done.start} to {done.end}"
    name = "Total return" if series.includes_dividends(history) else "Price return"
    points = [Point.of(name, done.total_return_pct, "%", period, _ON_RETURN)]
    if done.drawdown:
        points.append(Point.of("Max drawdown", done.drawdown.depth_pct, "%", period, _ON_DRAWDOWN))
    return Findings(points, [history], [])


def _accounts(market: Market, edgar: Edgar, listing: Listing) -> Findings:
    result = get_metrics.function(market, edgar, [listing], list(_ON_MEASURES))
    points, notes = [], []
    for row in result.data["rows"]:
        label, rule = MEASURES[row["metric"]].label, _ON_MEASURES[row["metric"]]
        if row["value"] is None:
            notes.append(f"{label} is {row['note']}.")
        else:
            points.append(Point.of(label, row["value"], "%" if row["unit"] == "%" else "", row["period"], rule))
    return Findings(points, list(result.records), notes)


def _analysts(market: Market, listing: Listing) -> Findings:
    view = market.analysts(listing)
    if not (view.target_mean and view.price):
        return Findings([], [view], ["The source has no analysts' target."])
    upside_pct = (view.target_mean / view.price - 1) * 100
    return Findings([Point.of("Analysts' mean target against price", upside_pct, "%", "now", _ON_TARGET)], [view], [])
