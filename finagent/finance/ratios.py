"""Margins, growth, returns and leverage from statement lines."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, Protocol

_SAME_DATE_DAYS = 15
"""Years of 52 or 53 weeks end on a different date each time, and sometimes in a different month."""


class Reported(Protocol):
    """One period of one statement."""

    @property
    def label(self) -> str: ...
    @property
    def end(self) -> date | None: ...
    @property
    def values(self) -> Mapping[str, float | None]: ...


class Ratio(NamedTuple):
    label: str
    kind: Literal["margin", "growth", "return", "multiple"]
    line: str
    base: str
    """The divisor. For growth it is taken from the period a year earlier."""


RATIOS = {
    "gross_margin_pct": Ratio("Gross margin", "margin", "gross_profit", "revenue"),
    "operating_margin_pct": Ratio("Operating margin", "margin", "operating_income", "revenue"),
    "net_margin_pct": Ratio("Net margin", "margin", "net_income", "revenue"),
    "free_cash_flow_margin_pct": Ratio("FCF margin", "margin", "free_cash_flow", "revenue"),
    "revenue_growth_pct": Ratio("Revenue growth", "growth", "revenue", "revenue"),
    "net_income_growth_pct": Ratio("Net income growth", "growth", "net_income", "net_income"),
    "eps_growth_pct": Ratio("EPS growth", "growth", "eps", "eps"),
    "return_on_equity_pct": Ratio("ROE", "return", "net_income", "total_equity"),
    "return_on_assets_pct": Ratio("ROA", "return", "net_income", "total_assets"),
    "debt_to_equity": Ratio("Debt/equity", "multiple", "total_debt", "total_equity"),
    "liabilities_to_assets": Ratio("Liabilities/assets", "multiple", "total_liabilities", "total_assets"),
    "current_ratio": Ratio("Current ratio", "multiple", "current_assets", "current_liabilities"),
}


@dataclass(frozen=True)
class PeriodRatios:
    label: str
    end: date | None
    values: dict[str, float | None]
    """By the keys of `RATIOS`."""
    not_meaningful: tuple[str, ...]
    """Keys that are None because the divisor is zero or negative, and not for want of data."""


def ratios(periods: Sequence[Reported], *others: Sequence[Reported]) -> list[PeriodRatios]:
    """Ratios for each of `periods`, with the lines of the same period in the `other` statements."""
    found = []
    for period in periods:
        now, year_ago = (_lines(period, (periods, *others), years_back) for years_back in (0, 1))
        values: dict[str, float | None] = dict.fromkeys(RATIOS)
        not_meaningful = []
        for key, ratio in RATIOS.items():
            line, base = now.get(ratio.line), (year_ago if ratio.kind == "growth" else now).get(ratio.base)
            if line is None or base is None:
                continue
            if base <= 0:
                not_meaningful.append(key)
            elif ratio.kind == "multiple":
                values[key] = line / base
            else:
                values[key] = (line - base if ratio.kind == "growth" else line) / base * 100
        found.append(PeriodRatios(period.label, period.end, values, tuple(not_meaningful)))
    return found


def _lines(period: Reported, statements: Sequence[Sequence[Reported]], years_back: int) -> dict[str, float]:
    return {
        key: value
        for statement in statements
        for other in statement
        if _matches(period, other, years_back)
        for key, value in other.values.items()
        if value is not None
    }


def _matches(period: Reported, other: Reported, years_back: int) -> bool:
    if period.end and other.end:
        return abs((period.end - other.end).days - 365 * years_back) <= _SAME_DATE_DAYS
    return other.label == re.sub(r"\d{4}", lambda year: str(int(year[0]) - years_back), period.label)
