"""What "chart it" calls after a tool has answered. Each tool names one of these as its `charted`."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

PERIODS_DRAWN = 10

Drawing = tuple[str, dict[str, Any]] | None
"""A tool with its arguments, or None if there is nothing to draw."""
Charted = Callable[[str, Mapping[str, Any], Sequence[str]], Drawing]
"""Takes the tool that answered, its arguments, and the measures that the question named."""


def again(tool: str, arguments: Mapping[str, Any], measures: Sequence[str]) -> Drawing:
    """For a tool whose own card has the chart."""
    return tool, dict(arguments)


def prices(tool: str, arguments: Mapping[str, Any], measures: Sequence[str]) -> Drawing:
    """A year of prices, rebased if there are several. If the question was about a measure, that is drawn."""
    if set(measures) - {"price"}:
        return accounts(tool, arguments, measures)
    tickers = _tickers(arguments)
    if len(tickers) > 1:
        return "analyze_performance", {"tickers": tickers, "window": "1Y"}
    if arguments.get("start") not in (None, arguments.get("end")) or "window" in arguments:
        return tool, dict(arguments)
    return "get_stock_price_history", {"ticker": tickers[0], "window": "1Y"}


def coin(tool: str, arguments: Mapping[str, Any], measures: Sequence[str]) -> Drawing:
    """Its history is in dollars."""
    if arguments.get("currency", "USD").upper() != "USD":
        return None
    return "get_stock_price_history", {"ticker": arguments["symbol"], "window": "1Y"}


def rate(tool: str, arguments: Mapping[str, Any], measures: Sequence[str]) -> Drawing:
    pair = f"{arguments['from_currency']}/{arguments['to_currency']}"
    return "get_stock_price_history", {"ticker": pair, "window": "1Y"}


def accounts(tool: str, arguments: Mapping[str, Any], measures: Sequence[str]) -> Drawing:
    """The measures by period. A whole statement is drawn by its main lines."""
    if arguments.get("peers"):
        return tool, dict(arguments)
    main_lines = {
        "balance_sheet": ["total_assets", "total_liabilities"],
        "cash_flow": ["operating_cash_flow", "free_cash_flow"],
    }.get(arguments.get("statement", ""), ["revenue", "net_income"])
    drawn = {
        "tickers": _tickers(arguments),
        "metrics": arguments.get("metrics") or list(measures) or main_lines,
        "period": "quarterly" if arguments.get("period") == "quarterly" or arguments.get("quarter") else "annual",
    }
    if arguments.get("from_year"):
        return tool, dict(arguments)
    drawn["periods"] = arguments["periods"] if (arguments.get("periods") or 0) > 1 else PERIODS_DRAWN
    return "get_metrics", drawn


def _tickers(arguments: Mapping[str, Any]) -> list[str]:
    given = arguments.get("tickers") or arguments["ticker"]
    return [given] if isinstance(given, str) else list(given)
