"""Finance questions on the built-in tools, alone and among the BFCL tools.

python benchmarks/selection_crowded.py DATA/selection/bfcl_pooled/tools.jsonl [--questions FILE]
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from finagent.agent.schemas import native
from finagent.evals.selection import Case, evaluate_selection, load_set
from finagent.evals.selection_files import read_tools
from finagent.selection import Selector, build_selector

# Offering one of these in place of ours would be no mistake, so they are left out.
SAME_JOB = {
    "calculate": "add sub sum multiply math.sqrt",
    "calculate_compound_growth": """calc_Compound_Interest calculate_compound_interest compound_interest
        financial.compound_interest calculate_mutual_fund_balance calculate_stock_return
        finance.calculate_future_value future_value portfolio_future_value""",
    "calculate_investment_return": "calculate_cagr calculate_return_on_investment",
    "calculate_irr": "calculate_NPV",
    "calculate_loan_payment": "finance.loan_repayment",
    "get_company_financials": "fmp.income_statement quarterly_earnings total_revenue",
    "get_currency_exchange_rate": """convert_currency currency_conversion currency_conversion.convert
        currency_conversion.get_latest_rate currency_conversion.get_rate currency_converter
        currency_exchange.convert latest_exchange_rate""",
    "get_dividends": "corporate_finance.dividend_data",
    "get_financial_ratios": """financial_ratios.calculate_ROA financial_ratios.calculate_ROE
        corporate_finance.calculate_YOY_growth_rate""",
    "get_stock_news": "news HNA_NEWS.search",
    "get_stock_price": "get_stock_info",
    "get_stock_price_history": "market_performance.get_data stock_market_data",
    "get_stock_quote": "get_stock_price stock_price.get",
}
LEFT_OUT = {name for names in SAME_JOB.values() for name in names.split()}


def prompt_tokens(selector: Selector, cases: list[Case]) -> float:
    """The mean size of the offered tools' definitions, the only part of a prompt that the catalogue can change."""
    offers = [[match.tool for match in selector.offer(case.query, case.history or ())] for case in cases]
    return fmean(len(json.dumps([native(tool) for tool in offer])) / 4 for offer in offers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path)
    parser.add_argument("--questions", type=Path, help="Default: the built-in ones.")
    arguments = parser.parse_args()
    alone = load_set(arguments.questions)
    others = [tool for tool in read_tools(arguments.tools) if tool.name not in LEFT_OUT]
    # The others come first, so that a tie goes against ours.
    crowded = alone._replace(tools=[*others, *alone.tools])
    print(f"{len(alone.cases)} questions, {len(alone.tools)} tools, {len(others)} added, {len(LEFT_OUT)} left out")
    print("| Strategy | All needed | Among the others | nDCG@5 | Among the others | All needed, by kind |")
    for one, other in zip(evaluate_selection(alone), evaluate_selection(crowded), strict=True):
        figures = [f"{value:.1f}" for value in (one.all_needed, other.all_needed, one.ndcg, other.ndcg)]
        kinds = ", ".join(f"{kind} {share:.1f}" for kind, share in one.by_kind.items())
        print(f"| {' | '.join([one.strategy, *figures, kinds])} |")
    few, many = (prompt_tokens(build_selector("hybrid", each.tools), each.cases) for each in (alone, crowded))
    print(f"Offered definitions, at four characters a token: {few:.0f} tokens alone, {many:.0f} among the others")


if __name__ == "__main__":
    main()
