"""What the author of a tool needs, in one place. See docs/own-tools.md."""

from finagent.errors import FinagentError, InputError
from finagent.fetching.records import Record
from finagent.language.parameters import Company, End, Fill, Start, Ticker, Tickers, Window
from finagent.market.service import Market
from finagent.portfolio.source import Portfolio
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.defining import finance_tool
from finagent.tools.result import Result

__all__ = [
    "Card",
    "Company",
    "End",
    "Fill",
    "FinagentError",
    "InputError",
    "Market",
    "Portfolio",
    "Record",
    "Result",
    "Start",
    "Table",
    "Ticker",
    "Tickers",
    "Window",
    "finance_tool",
    "formats",
]
