"""Findings that code writes from a tool's data. Each says only what the data holds, and gives no advice."""

from collections.abc import Callable

from finagent.research.findings import accounts, company, portfolio, valuation
from finagent.research.findings.summary import Summary
from finagent.tools.call import Call

FINDINGS: dict[str, tuple[str, Callable[[Summary, Call], None]]] = {
    "growth": ("get_metrics", accounts.growth),
    "margins": ("get_metrics", accounts.margins),
    "cash": ("get_metrics", accounts.cash),
    "quarter": ("get_metrics", accounts.quarter),
    "valuation": ("get_metrics", valuation.against_peers),
    "past_valuation": ("get_metrics", valuation.against_its_past),
    "standing": ("get_metrics", valuation.standing),
    "price": ("get_stock_quote", company.price),
    "returns": ("analyze_performance", company.returns),
    "fund": ("get_fund_holdings", company.fund),
    "segments": ("get_segments", company.segments),
    "changes": ("compare_filings", company.changes),
    "insiders": ("get_insider_trades", company.insiders),
    "surprise": ("get_analyst_ratings", company.surprise),
    "holdings": ("get_portfolio", portfolio.holdings),
    "performance": ("analyze_portfolio", portfolio.performance),
    "exposure": ("analyze_portfolio", portfolio.exposure),
    "risk": ("analyze_portfolio", portfolio.risk),
    "income": ("analyze_portfolio", portfolio.income),
}
"""By the name that a playbook gives it: the tool whose data it reads, and its writer."""
