"""The return on a purchase, from the user's own prices."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from finagent.finance.holding import investment_return
from finagent.language.parameters import Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted
from finagent.tools.calculators.shared import READING, money, span
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec


def _is_clear(arguments: Mapping[str, Any]) -> bool:
    """In "5,000 invested at 50, now 7,000" the last figure is likelier the whole holding than one share."""
    invested, bought, now = (arguments.get(name, 0) for name in ("amount_invested", "buy_price", "current_price"))
    return not invested or bool(now**2 < invested * bought)


@tool_spec(
    group="calculators",
    keywords="""return, roi, profit, gain, loss, bought, paid, sold, cagr, annualised, annualized, make, made, lose,
        lost, percent change, percentage change, percent increase, percentage increase""",
    words="""investment, total, percent, percentage, share, shares, stock, price, held, holding, worth, up, went, rose,
        fell, received, got, them, they're, gone, trade, later, bought in, purchased, capital, annual return,
        am i down""",
    accepts=_is_clear,
    examples=[
        "I bought at 120 and it's now 165, what's my return?",
        "Put $5,000 in at $40 a share, now $58. How much have I made?",
        "ROI on buying at 310 and selling at 275",
        "What's my annualised return if a stock went from 50 to 90 in 4 years?",
        "paid 22.50, sold for 31, got 1.80 in dividends",
        "My shares cost 800 each and trade at 620 now. How bad is the loss?",
        "CAGR from 100 to 250 over 7 years",
        "Work out my profit: entry 14.2, exit 19.8, position size 3000",
        "I got in at 1,450 rupees three years ago and it is 2,100 today",
        "How far up am I on a purchase at 75 that has reached 96?",
        "holding period return including dividends, cost 60, price 66",
        "percentage gain on my trade",
        "Did I make money if I paid 48 a share, collected 5 in payouts and sold at 45?",
        "P&L on 10k invested at 200, marked at 236",
    ],
)
def calculate_investment_return(
    *,
    amount_invested: Annotated[
        float | Unset,
        Field(description="Total money put in"),
        Lenient,
        Fill(
            "amount",
            before="invested, invest, put, investment, position size",
            after="invested, worth, of shares, of stock, of a stock, investment",
            plain=False,
        ),
    ] = None,
    buy_price: Annotated[
        float,
        Field(description="Per share"),
        Lenient,
        Fill(
            "amount",
            before="""at, bought, bought for, buy, buying, paid, from, cost, cost basis, entry, buy price,
                purchase price, purchased""",
            beside="a share, per share, each",
            plain=False,
        ),
    ],
    current_price: Annotated[
        float,
        Field(description="Per share, now or when sold"),
        Lenient,
        Fill(
            "amount",
            before="""now, now at, now trading at, trading at, today at, currently, currently at, it's at,
                sold, sold at, sold for, sold them at, sold them for, sell at, selling at, out at, to, exit,
                current price, cmp""",
            after="now, today",
            beside="a share, per share, each",
            plain=False,
        ),
    ],
    years_held: Annotated[
        float | Unset, Field(description="For the annual return"), Lenient, Fill("age", beside="held, held for, after")
    ] = None,
    dividends_per_share: Annotated[
        float,
        Field(description="On one share, in all. Default 0"),
        Lenient,
        Fill(
            "amount",
            before="dividends of, dividends",
            beside="got, received",
            after="a share in dividends, per share in dividends, a share of dividends, dividends",
            plain=False,
        ),
    ] = 0,
) -> Result:
    """Profit and percentage return from a buy price and a current or sale price that the user gives."""
    # Small models send 0 for an argument that they mean to leave out.
    amount, years = amount_invested or None, years_held or None
    held = investment_return(buy_price, current_price, amount, years, dividends_per_share)
    outcome = f"{'gain' if held.gain >= 0 else 'loss'} of " + (
        formats.number(abs(held.gain)) if amount else f"{formats.price(abs(held.gain))} a share"
    )
    bought = f"{money(amount)} invested" if amount else "one share bought"
    later = f"{span(years)} later" if years else "now"
    facts = {READING: f"{bought} at {money(buy_price)} a share, and at {money(current_price)} {later}"}
    notes = []
    if amount:
        facts["Invested"] = f"{formats.number(amount)} ({counted(round(held.shares, 6), 'share')})"
        facts["Value now"] = formats.number(held.current_value)
    if dividends_per_share:
        in_all = f", {formats.number(held.dividends)} in all" if amount else ""
        facts["Dividends"] = f"{formats.price(dividends_per_share)} a share{in_all}, not reinvested"
        facts["Return from price alone"] = formats.percent(held.price_return_pct, signed=True)
    if years:
        facts["Annual return"] = formats.percent(held.annual_return_pct, signed=True)
        if held.annual_return_pct is None:
            notes.append("A holding of under a month is not annualised.")
        elif years < 1:
            notes.append("The annual return supposes the same pace for a full year.")
    notes.append("Before fees and tax. If the stock has split since, divide the buy price by the split ratio.")
    inputs = {"amount_invested": amount, "buy_price": buy_price, "current_price": current_price, "years_held": years}
    headline = f"{formats.percent(held.total_return_pct, signed=True)}, a {outcome}"
    return Result(
        inputs | {"dividends_per_share": dividends_per_share} | asdict(held),
        [Card(title="Investment return", headline=headline, facts=facts, notes=notes)],
    )
