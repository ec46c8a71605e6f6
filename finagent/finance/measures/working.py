"""Works out any measure for any period of a company's books, and keeps the working."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple, Protocol

from finagent.errors import FinagentError
from finagent.finance.measures.books import Books, FiscalPeriod, Reported
from finagent.finance.measures.formula import Formula, NotPositive, Term
from finagent.finance.measures.measure import Measure
from finagent.finance.measures.table import MEASURES, in_words, term_in_words

DAYS_IN_YEAR = 365


class Quoted(NamedTuple):
    value: float
    currency: str | None = None


class MarketFigures(Protocol):
    """Both methods may raise a `FinagentError`."""

    def figure(self, key: str, day: date | None) -> Quoted | None:
        """At the close of `day`, or now."""

    def is_reported_share(self) -> bool:
        """False if the share that is priced is not the one in the books: an ADR, another class, or split since."""


@dataclass(frozen=True)
class Working:
    key: str
    period: FiscalPeriod
    value: float | None = None
    currency: str | None = None
    """Of an amount. Empty if the source does not say, and None for what is not money."""
    reason: str = ""
    """Why there is no value."""
    is_meaningless: bool = False
    """True if the figures are there, and the measure has no meaning on them."""
    is_unreported: bool = False
    """True if a line that it needs is not in the books."""
    formula: Formula | None = None
    inputs: Mapping[Term, "Working"] = field(default_factory=dict)
    reported: Reported | None = None

    def steps(self) -> Iterator["Working"]:
        """Itself, and all that it was worked out from."""
        yield self
        for each in self.inputs.values():
            yield from each.steps()


@dataclass(frozen=True)
class Evaluator:
    books: Books
    market: MarketFigures | None = None
    first: FiscalPeriod | None = None
    """Where the range of a compound growth rate starts."""

    def work_out(self, key: str, period: FiscalPeriod, within: tuple[str, ...] = ()) -> Working:
        """`within` are the measures that wait for this one, as gross profit and its cost each give the other."""
        measure = MEASURES[key]
        if not measure.for_banks and self.books.is_financial:
            return Working(key, period, reason="it does not apply to a bank or an insurer", is_meaningless=True)
        if line := period.lines.get(key):
            return Working(key, period, line.value, self._currency(measure), reported=line)
        if measure.kind == "market" and (quoted := self._quoted(key, period)):
            return quoted
        reason = f"{term_in_words(Term(key))} is not in the source{_when(period)}"
        unreported = Working(key, period, reason=reason, is_unreported=measure.statement is not None)
        if not measure.formula or key in within:
            return unreported
        found = self._by_formula(measure, period, (*within, key))
        if found.value is None and measure.statement and not found.is_meaningless and measure.printed:
            return unreported
        return found

    def latest(self, key: str, period: FiscalPeriod) -> Working:
        """For the last twelve months, or else for the last fiscal year.

        Some lines are given only once a year, and a provider's five quarters are too few for a year's growth.
        """
        found = self.work_out(key, period)
        if found.value is not None or found.is_meaningless or not self.books.years:
            return found
        yearly = self.work_out(key, replace(self.books.years[0], is_current=True))
        return yearly if yearly.value is not None or yearly.is_meaningless else found

    def _quoted(self, key: str, period: FiscalPeriod) -> Working | None:
        if self.market is None or not (period.is_current or period.end):
            return None
        try:
            quoted = self.market.figure(key, None if period.is_current else period.end)
        except FinagentError as error:
            return Working(key, period, reason=str(error).rstrip("."))
        return Working(key, period, *quoted) if quoted else None

    def _by_formula(self, measure: Measure, period: FiscalPeriod, within: tuple[str, ...]) -> Working:
        whole = Formula(measure.formula)
        prior = self.books.prior(period) if any(term.at == "prior" for term in whole.terms) else None
        compared = period.comparable_with(prior) if prior else period
        known = {term: self._term(term, compared, within) for term in whole.terms}
        formula = whole.chosen(lambda term: known[term].value is not None)
        inputs = {term: known[term] for term in formula.terms}
        failed = Working(measure.key, period, formula=formula)
        if lacking := [each for each in inputs.values() if each.value is None]:
            cause = max(lacking, key=lambda each: each.is_meaningless)
            quoted = self._quoted(measure.key, period) if cause.is_unreported else None
            return quoted or replace(cause, key=measure.key, period=period, formula=formula)
        try:
            mismatch = self._mismatch(inputs)
        except FinagentError as error:
            return replace(failed, reason=str(error).rstrip("."))
        if mismatch:
            # The market's own P/E is on one share and one currency, where ours would not be.
            quoted = self._quoted(measure.key, period)
            return quoted or replace(failed, reason=mismatch, is_meaningless=True)
        try:
            value = formula.value(lambda term: inputs[term].value or 0)
        except NotPositive as error:
            return replace(failed, reason=f"{in_words(error.part)} is zero or negative", is_meaningless=True)
        if measure.positive and value <= 0:
            return replace(failed, reason=f"{term_in_words(formula.terms[0])} is zero or negative", is_meaningless=True)
        currency = next((each.currency for each in inputs.values() if each.currency is not None), None)
        return replace(failed, value=value, currency=currency if measure.is_money else None, inputs=inputs)

    def _term(self, term: Term, period: FiscalPeriod, within: tuple[str, ...]) -> Working:
        if term.key == "days":
            return Working(term.key, period, DAYS_IN_YEAR / 4 if period.length == "quarter" else DAYS_IN_YEAR)
        if term.key == "years":
            return Working(term.key, period, self._years_to(period), reason="a CAGR needs a range of two years or more")
        if not term.at:
            return self.work_out(term.key, period, within)
        if term.at == "average":
            ends = {each: self._term(each, period, within) for each in (Term(term.key, "opening"), Term(term.key))}
            if lacking := [each for each in ends.values() if each.value is None]:
                return lacking[-1]
            mean = sum(each.value or 0 for each in ends.values()) / 2
            return Working(term.key, period, mean, self._currency(MEASURES[term.key]), inputs=ends)
        related = {"ttm": self.books.trailing, "prior": self.books.prior, "opening": self.books.opening}
        other = self.first if term.at == "first" else related[term.at](period)
        if other is None:
            absent = "figures for part of the range" if term.at == "first" else term_in_words(term)
            return Working(term.key, period, reason=f"the source has no {absent}")
        return self.work_out(term.key, other)

    def _years_to(self, period: FiscalPeriod) -> float | None:
        first = self.first
        if first and first.end and period.end:
            # In whole quarters, so that years of 52 and 53 weeks count alike.
            return round((period.end - first.end).days / 365.25 * 4) / 4 or None
        return ((period.fiscal_year or 0) - (first.fiscal_year or 0) or None) if first else None

    def _mismatch(self, inputs: Mapping[Term, Working]) -> str:
        currencies = sorted({each.currency for each in inputs.values() if each.currency is not None})
        if len(currencies) > 1 and "" in currencies:
            return "the source does not say what currency the statements are in"
        if len(currencies) > 1:
            priced_in = next(each for each in currencies if each != self.books.currency)
            return f"the price is in {priced_in} and the statements are in {self.books.currency}"
        if Term("price") in inputs and self.market and not self.market.is_reported_share():
            return "the listed share is not the share that the statements count"
        return ""

    def _currency(self, measure: Measure) -> str | None:
        return (self.books.currency or "") if measure.is_money else None


def _when(period: FiscalPeriod) -> str:
    return " for each of the last four quarters" if period.length == "ttm" else ""
