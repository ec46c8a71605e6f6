"""A provider's statements as a company's books."""

from collections.abc import Sequence
from dataclasses import replace

from finagent.finance.measures import MEASURES
from finagent.finance.measures.books import Books, FiscalPeriod, Reported, calendar_year, numbered
from finagent.market.records import Frequency, Period, Statement


def books_of(statements: Sequence[Statement]) -> Books:
    """The statements must be in one currency."""
    years = [
        FiscalPeriod(f"FY{_year(period)}", "year", period.end, lines, _year(period))
        for period, lines in _joined(statements, "annual")
    ]
    # Providers do not say what a company calls its years, so a quarter keeps the name of its month.
    quarters = [
        replace(numbered(period.end, lines, years), name=period.label)
        for period, lines in _joined(statements, "quarterly")
        if period.end
    ]
    return Books(years, quarters, statements[0].currency)


def _joined(statements: Sequence[Statement], frequency: Frequency) -> list[tuple[Period, dict[str, Reported]]]:
    """The lines of all three statements for each period, newest first."""
    joined: dict[str, tuple[Period, dict[str, Reported]]] = {}
    for period in (period for each in statements if each.frequency == frequency for period in each.periods):
        _, lines = joined.setdefault(period.label, (period, {}))
        for key, value in period.values.items():
            if value is not None and MEASURES[key].kind != "ratio":
                lines[key] = Reported(abs(value) if MEASURES[key].outflow else value)
    return sorted(joined.values(), key=lambda pair: str(pair[0].end or pair[0].label), reverse=True)


def _year(period: Period) -> int:
    return calendar_year(period.end) if period.end else int(period.label[-4:])
