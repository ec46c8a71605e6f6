"""The working of a company's measures as plain data, which is kept with a result for its workbook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from finagent.finance.measures.formula import LENGTHS
from finagent.finance.measures.working import Working
from finagent.market.records import Listing
from finagent.tools.company.reporting import cited


@dataclass(frozen=True)
class Step:
    key: str
    period: str
    end: date | None
    value: float | None
    currency: str | None = None
    formula: str = ""
    inputs: tuple[int, ...] = ()
    """The place of an earlier step for each term of the formula. With no formula, it is their mean."""
    reason: str = ""
    is_meaningless: bool = False
    origin: str = ""
    filing: str = ""
    link: str = ""


@dataclass(frozen=True)
class CompanySteps:
    ticker: str
    label: str
    steps: list[Step] = field(default_factory=list)
    asked: list[tuple[str, int]] = field(default_factory=list)
    """The period and the place of each figure that was asked for."""
    in_median: bool = True


def steps_of(listing: Listing, asked: Sequence[tuple[str, Working]], *, in_median: bool = True) -> CompanySteps:
    """A figure that several others rest on is there once, so changing it changes them all."""
    places: dict[tuple[object, ...], int] = {}
    steps: list[Step] = []

    def place(working: Working) -> int:
        period, is_mean = working.period, bool(working.inputs and not working.formula)
        known_as = (working.key, period.name, period.end, working.value, is_mean)
        if known_as not in places:
            inputs = tuple(map(place, working.inputs.values())) if working.value is not None else ()
            places[known_as] = len(steps)
            steps.append(_step(working, inputs))
        return places[known_as]

    placed = [(period, place(working)) for period, working in asked]
    return CompanySteps(listing.ticker, listing.label, steps, placed, in_median)


def _step(working: Working, inputs: tuple[int, ...]) -> Step:
    line = working.reported
    citation = next(iter(cited([working])), None) if line else None
    return Step(
        working.key,
        working.period.name,
        working.period.end,
        working.value,
        working.currency,
        formula=working.formula.text if working.formula and inputs else "",
        inputs=inputs,
        reason="" if working.key in LENGTHS else working.reason,
        is_meaningless=working.is_meaningless,
        origin=", ".join(filter(None, [line.tag, line.derived, line.source])) if line else "",
        filing=f"{citation.form} filed {citation.filed}" if citation else "",
        link=citation.link if citation else "",
    )
