"""Measures of one instrument that no tool gives, worked out from figures on two cards or one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.guide.calculators import calculation, plain
from finagent.agent.guide.card_figures import Money, figures_of
from finagent.agent.guide.sums import STATS_TOOL, Sum
from finagent.language.reader import read


class Line(NamedTuple):
    """A figure on a tool's card. With no label, it is the headline's."""

    tool: str
    label: str | None = None
    statement: str | None = None
    period: str = "annual"


_FINANCIALS = "get_company_financials"
_CAP, _EPS = Line(STATS_TOOL, "Market cap"), Line(STATS_TOOL, "EPS")
_DEBT = Line(_FINANCIALS, "Total debt", "balance_sheet", "quarterly")


class Ratio(NamedTuple):
    words: str
    lines: tuple[Line, ...]
    """With one line, the question's amount is the second figure."""
    expression: str
    meaning: str
    needs: frozenset[str] = frozenset()
    """The kinds of mention that the question must have."""

    def calls(self, ticker: str) -> list[DirectCall]:
        calls = [_call(line, ticker) for line in self.lines]
        return [call for at, call in enumerate(calls) if call not in calls[:at]]

    def worked(self, text: str, results: Sequence[Call]) -> Sum | None:
        """None when a figure is missing, or the two are in different currencies."""
        results = results[: len(self.calls(""))]
        found = [each for line in self.lines for call in results if call.tool == line.tool for each in _on(call, line)]
        figures = [*found, *(Money(each.value, each.currency) for each in read(text).sure if each.kind == "amount")]
        currencies = {each.currency for each in figures} - {None}
        if len(found) != len(self.lines) or len(figures) != 2 or len(currencies) > 1 or figures[1].value <= 0:
            return None
        expression = self.expression.format(*(plain(each.value) for each in figures))
        return Sum(calculation(expression), f"The calculation is {self.meaning}.")


_RATIOS = (
    Ratio(
        r"\b(?:fcf|free cash flow) yield",
        (Line(_FINANCIALS, "Free cash flow", "cash_flow"), _CAP),
        "{0} / {1} * 100",
        "the last fiscal year's free cash flow as a percentage of the market cap",
    ),
    Ratio(
        r"\bprice.to.sales|\bp/s\b",
        (_CAP, Line(_FINANCIALS, "Revenue", "income_statement")),
        "{0} / {1}",
        "the market cap over the last fiscal year's revenue",
    ),
    Ratio(
        r"\bpayout ratio|\b(?:percent\w*|share|much) of .*\b(?:eps|earnings|profits?)\b.*\bpa(?:ys?|id) out",
        (Line("get_dividends"), _EPS),
        "{0} / {1} * 100",
        "the last year's dividends as a percentage of EPS",
    ),
    Ratio(
        r"\bnet debt\b(?!.*ebitda)|\bdebt (?:minus|less|net of) (?:its |the )?cash",
        (_DEBT, _DEBT._replace(label="Cash and short-term investments")),
        "{0} - {1}",
        "debt less cash at the end of the last quarter",
    ),
    Ratio(
        r"\b(?:fees?|expense ratio)\b",
        (Line("get_fund_holdings", "Expense ratio"),),
        "{1} * {0} / 100",
        "the fund's fee for a year on that amount",
        frozenset({"fund"}),
    ),
    Ratio(
        r"^(?=.*\d\w? a year)(?=.*(?:dividend|yield))(?!.*shares).*\bhow (?:much|many)\b.*\b(?:invest|need|put)\b",
        (Line(STATS_TOOL, "Dividend yield"),),
        "{1} / {0} * 100",
        "the capital that pays that much a year at today's yield",
    ),
)


def asked_for(text: str) -> Ratio | None:
    """The question must have no figure or period that the measure would pass over."""
    reading = read(text)
    figures = [each.kind for each in reading.sure if each.kind in ("amount", "number", "rate", "date", "duration")]
    fitting = (
        each for each in _RATIOS if figures == ["amount"] * (2 - len(each.lines)) and each.needs <= reading.kinds
    )
    return next((each for each in fitting if re.search(each.words, text, re.I)), None)


def _call(line: Line, ticker: str) -> DirectCall:
    chosen = {"statement": line.statement, "period": line.period} if line.statement else {}
    return DirectCall(line.tool, {"ticker": ticker, **chosen})


def _on(call: Call, line: Line) -> list[Money]:
    return list(figures_of(call, "", line.label))
