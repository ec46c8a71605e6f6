"""The trades that would bring the user's portfolio to target weights."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import checks
from finagent.language.parameters import Fill, NotWith, Unset
from finagent.market.currencies import major, to_major
from finagent.market.rates import currency_code
from finagent.market.service import Market
from finagent.portfolio.source import Portfolio
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted
from finagent.tools.cards import Card, Table
from finagent.tools.personal.shared import Only, all_notes, leaving_out, money, part
from finagent.tools.spec import Result, tool_spec
from finagent.tools.weights import ASSET_CLASSES, MAX_WEIGHTS, Weighted, read_weights

if TYPE_CHECKING:
    from finagent.portfolio.analysis.rebalancing import Plan, Trade

MAX_ROWS = 25

_Targets = Annotated[
    list[str],
    Field(
        description="Percent by symbol or class, summing to 100: ['VTI 60', 'bonds 30', 'rest 10']",
        min_length=1,
        max_length=MAX_WEIGHTS,
    ),
    Weighted,
    Fill("weight", choices=ASSET_CLASSES),
    # Those are the weights that it has now.
    NotWith("from"),
]
_NEW_MONEY = Fill(
    "amount", before="with, using, adding", after="new cash, new money, of new cash, of new money", plain=False
)


@tool_spec(
    group="personal",
    keywords="rebalance, rebalancing, re-balance",
    words="my portfolio, my holdings, my investments, how do i, how can i, how to, plan, target, trades, and",
    examples=[
        "Rebalance to 60% stocks and 40% bonds",
        "What do I need to buy and sell to get to 70% VTI, 20% VXUS and 10% BND?",
        "I have 5,000 of new cash. Where should it go to get closer to my targets without selling?",
        "How far have I drifted from my target allocation?",
        "Trim my Nvidia to 10% of the portfolio: how many shares, and what gain would I realise?",
        "Which trades would bring me back to an 80/20 split?",
        "How should I split this month's contribution among my funds to stay balanced?",
        "What would it cost me in capital gains to move everything into a three-fund portfolio?",
        "I need to take out 10,000 and keep my weights. What do I sell?",
        "Get my holdings back in line with a 70/30 target",
        "I am overweight stocks. How much should I shift into bonds?",
        "List the orders that would make my positions equal weight",
        "Reallocate my account so that gold is 5%",
        "What must I swap to restore my intended mix?",
    ],
)
def plan_rebalance(
    market: Market,
    portfolio: Portfolio,
    targets: _Targets,
    cash: Annotated[float, Field(description="New money, negative to take out"), Lenient, _NEW_MONEY] = 0,
    only: Only = "",
    sell: Annotated[bool | Unset, Field(description="Allow sales. Default: only when there is no new money")] = None,
    currency: Annotated[str, Field(description="Of the cash. Default: the portfolio's"), Fill("currency")] = "",
) -> Result:
    """The trades that would bring the user's own portfolio to target weights, and the gains they would realise.
    It changes nothing."""
    from finagent.portfolio.analysis.rebalancing import plan
    from finagent.portfolio.book import open_book

    weights = read_weights(targets)
    checks.signed("cash", cash)
    sell = cash <= 0 if sell is None else sell
    if not sell and cash <= 0:
        raise InputError("With no sales, only new money can move the weights. Give the cash to add, or allow sales.")
    entries = portfolio.entries()
    scope, chosen = part(entries, only)
    book = open_book(entries, market, chosen)
    if currency and cash:
        code = currency_code(currency)
        cash = to_major(cash, code) * book.prices.rate_today(major(code))
    result = plan(book, market, weights, ASSET_CLASSES, cash, sell=sell)
    result.notes = all_notes(book, result.notes)
    several_accounts = len({holding.account for holding in book.held}) > 1
    return Result(asdict(result), _cards(result, scope, several_accounts), book.records)


def _cards(plan: "Plan", scope: str, several_accounts: bool) -> list[Card]:
    currency = plan.currency
    sums = {action: sum(row.amount for row in plan.rows if row.action == action) for action in ("sell", "buy")}
    moves = " and ".join(f"{action} {money(amount, currency)}" for action, amount in sums.items() if amount)
    headline = f"{moves}, in {counted(len(plan.rows), 'trade')}" if plan.rows else "no trade is needed"
    if not plan.reaches_targets:
        headline += ", which with no sales falls short of the targets"
    if plan.between_accounts:
        headline += f"; {money(plan.between_accounts, currency)} must move between accounts"
    facts = {
        "Value": money(plan.value, currency),
        "New money" if plan.cash >= 0 else "Taken out": money(abs(plan.cash) or None, currency),
        "New money that would reach them": money(plan.cash_to_reach_targets, currency),
    }
    if gains := plan.realised:
        facts["Gain realised"] = money(gains.gain, currency, signed=True)
        terms = {"short term": gains.short_term, "long term": gains.long_term, "term not known": gains.unknown_term}
        facts |= {f"Of which {term}": money(gain or None, currency, signed=True) for term, gain in terms.items()}
    weights = [
        [name, money(each.value), *map(formats.percent, (each.weight_pct, each.target_pct, each.after_pct))]
        for name, each in plan.targets.items()
    ]
    summary = Card(
        title=f"Rebalancing plan{scope}",
        headline=headline + leaving_out(plan.left_out),
        facts=facts,
        table=Table(columns=["Target", f"Value ({currency})", "Now", "Wanted", "After"], rows=weights),
        notes=plan.notes,
    )
    if not plan.rows:
        return [summary]
    largest = sorted(plan.rows, key=lambda row: -row.amount)[:MAX_ROWS]
    trades = Card(
        title="Trades",
        headline=f"the largest {MAX_ROWS}; `finagent portfolio rebalance --json` has all"
        if plan.rows[MAX_ROWS:]
        else "",
        table=Table(
            columns=["Trade", "Holding", "Quantity", f"Amount ({currency})", "Gain"],
            rows=[_row(row, several_accounts) for row in plan.rows if row in largest],
        ),
    )
    return [summary, trades]


def _row(trade: "Trade", with_account: bool) -> list[str]:
    name = trade.symbol or f"{trade.target} of your choice"
    return [
        trade.action,
        f"{name} ({trade.account})" if with_account and trade.account else name,
        "" if trade.quantity is None else formats.exact(round(trade.quantity, 4)),
        money(trade.amount),
        money(trade.gain, signed=True) if trade.action == "sell" else "",
    ]
