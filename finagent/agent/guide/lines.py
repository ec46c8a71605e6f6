"""The figures of one instrument that a question can name, and the call and the card that have each."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.guide.card_figures import Money, figures_of
from finagent.market.currencies import major, to_major

PRICE_TOOL = "get_stock_quote"
STATS_TOOL = "get_company_key_stats"
STATEMENTS_TOOL = "get_company_financials"
RATIOS_TOOL = "get_financial_ratios"
FUND_TOOL = "get_fund_holdings"
_TECHNICALS = "get_technical_indicators"

_QUARTERLY = re.compile(r"\b(?:quarter\w*|qtr|Q[1-4]|mrq)\b", re.I)
_ANNUAL = re.compile(r"\b(?:annual\w*|years?|yearly|year.end|fiscal|FY\d*|20\d\d)\b", re.I)


class Line(NamedTuple):
    name: str
    tool: str
    label: str | None = None
    """On the card. With none, the figure is the headline's."""
    statement: str | None = None

    def call(self, ticker: str, question: str) -> DirectCall:
        if not self.has_periods:
            return DirectCall(self.tool, {"ticker": ticker})
        # A balance is best at its latest, and a flow over a whole year.
        is_quarterly = _QUARTERLY.search(question) or (self.statement == _BALANCE and not _ANNUAL.search(question))
        period = "quarterly" if is_quarterly else "annual"
        return DirectCall(
            self.tool, {"ticker": ticker, "period": period} | ({"statement": self.statement} if self.statement else {})
        )

    @property
    def has_periods(self) -> bool:
        return self.tool in (STATEMENTS_TOOL, RATIOS_TOOL)

    def among(self, results: Sequence[Call]) -> list[Call]:
        """The results that can have this line."""
        own = (self.tool, self.statement)
        return [call for call in results if call.ok and (call.tool, call.arguments.get("statement")) == own]

    def on(self, results: Sequence[Call], column: int = 1) -> Money | None:
        """An outlay is given without its sign."""
        own = self.among(results)
        found = next((each for call in own for each in figures_of(call, "", self.label, column)), None)
        if found and self.tool == _TECHNICALS:
            # The card gives an average with no unit, and a London price is in pence.
            unit = own[0].data["currency"]
            return Money(to_major(found.value, unit), major(unit)) if unit else None
        return found and found._replace(value=abs(found.value)) if self.label == "Capital expenditure" else found


_INCOME, _BALANCE, _FLOWS = "income_statement", "balance_sheet", "cash_flow"
_MARGINS = ("gross", "operating", "net")
# The first words that fit are taken, so "free cash flow" stands before "cash".
_WORDS = (
    *((rf"{kind} (?:profit )?margins?", RATIOS_TOOL, f"{kind.title()} margin", None) for kind in _MARGINS),
    (r"roe|return on equity", RATIOS_TOOL, "ROE", None),
    (r"free cash(?: ?flow)?|fcf", STATEMENTS_TOOL, "Free cash flow", _FLOWS),
    (r"operating cash ?flow|cash (?:flow )?from operations|ocf", STATEMENTS_TOOL, "Cash from operations", _FLOWS),
    (r"capex|capital (?:expenditures?|spending)", STATEMENTS_TOOL, "Capital expenditure", _FLOWS),
    (r"gross profit", STATEMENTS_TOOL, "Gross profit", _INCOME),
    (r"operating (?:income|profit)|ebit", STATEMENTS_TOOL, "Operating income", _INCOME),
    (r"operating (?:expenses?|costs)|opex", STATEMENTS_TOOL, "Operating expense", _INCOME),
    (r"ebitda", STATEMENTS_TOOL, "EBITDA", _INCOME),
    (r"net (?:income|profit|earnings)|profits?", STATEMENTS_TOOL, "Net income", _INCOME),
    (r"revenues?|sales|turnover|top line", STATEMENTS_TOOL, "Revenue", _INCOME),
    (r"(?:current|short.term) assets", STATEMENTS_TOOL, "Current assets", _BALANCE),
    (r"(?:current|short.term) liabilities", STATEMENTS_TOOL, "Current liabilities", _BALANCE),
    (r"(?:total )?assets", STATEMENTS_TOOL, "Total assets", _BALANCE),
    (r"(?:total )?liabilities", STATEMENTS_TOOL, "Total liabilities", _BALANCE),
    (r"(?:total )?(?:debt|borrowings)", STATEMENTS_TOOL, "Total debt", _BALANCE),
    (r"(?:total |shareholders\S* )?equity", STATEMENTS_TOOL, "Total equity", _BALANCE),
    (r"cash(?! ?flow)(?: and \S+ investments)?", STATEMENTS_TOOL, "Cash and short-term investments", _BALANCE),
    (r"market (?:cap\w*|value)|mcap", STATS_TOOL, "Market cap", None),
    (r"enterprise value|ev", STATS_TOOL, "Enterprise value", None),
    (r"eps|earnings(?: per share)?", STATS_TOOL, "EPS", None),
    (r"shares outstanding|outstanding shares|share count", STATS_TOOL, "Shares outstanding", None),
    (
        r"(?:average|usual|normal|typical)(?: daily)?(?: trading)? volume|(?<=its )average(?=\W*$)",
        STATS_TOOL,
        "Average volume",
        None,
    ),
    (r"volume", STATS_TOOL, "Volume", None),
    (r"(?:52.?w\w*|(?:one|1).year|12.month|yearly) (?:high|peak)", STATS_TOOL, "52-week high", None),
    (r"(?:52.?w\w*|(?:one|1).year|12.month|yearly) low", STATS_TOOL, "52-week low", None),
    (r"(?:dividend )?yield", STATS_TOOL, "Dividend yield", None),
    (r"dividends?", "get_dividends", None, None),
    (
        r"(?:highest|top|most bullish)(?:(?: \w+){0,2} targets?|(?= and \w+ (?:\w+ ){0,2}targets))",
        "get_analyst_ratings",
        "Highest target",
        None,
    ),
    (
        r"(?:lowest|most bearish)(?:(?: \w+){0,2} targets?|(?= and \w+ (?:\w+ ){0,2}targets))",
        "get_analyst_ratings",
        "Lowest target",
        None,
    ),
    (r"(?:price )?target(?: price)?", "get_analyst_ratings", "Mean target", None),
    *((rf"{days}.?(?:day|d?ma)(?! e)", _TECHNICALS, f"SMA {days}", None) for days in (20, 50, 200)),
    (r"price", PRICE_TOOL, None, None),
)
_LINES = [Line(label or words.strip("s?").capitalize(), tool, label, part) for words, tool, label, part in _WORDS]
_LINE = re.compile(rf"\b(?:{'|'.join(f'({words})' for words, *_ in _WORDS)})\b", re.I)


def lines_in(text: str) -> list[tuple[re.Match[str], Line]]:
    return [(match, _LINES[(match.lastindex or 1) - 1]) for match in _LINE.finditer(text)]
