"""The average price of several purchases."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from finagent.finance.holding import average_cost, break_even_pct
from finagent.language.parameters import Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, Listed
from finagent.tools.calculators.shared import READING, money
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

MAX_PURCHASES = 100

Numbers = Annotated[list[Annotated[float, Lenient]], Field(min_length=1, max_length=MAX_PURCHASES), Listed]


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    return len(arguments.get("quantities", ())) == len(arguments.get("prices", ())) > 1


@tool_spec(
    group="calculators",
    keywords="average cost, average price, avg cost, avg price, average buy price, average purchase price, cost basis",
    words="my, per share, i bought, bought, then",
    accepts=_is_whole,
    examples=[
        "Average cost of 100 shares at 50 and 200 shares at 35",
        "I bought 10 at 120 and 15 more at 90. What's my average price?",
        "If I average down with another 50 shares at 12, where is my new cost basis?",
        "weighted average purchase price of three lots",
        "0.2 coins at 60,000 and 0.3 at 45,000, including fees",
        "blended entry price after adding to the position",
        "I picked up 30 shares at 44, 20 at 51 and 50 at 38. What did each cost me overall?",
        "mean price paid per unit over several buys",
        "I topped up twice, 5 at 300 and 8 at 260. What is my cost per share now?",
        "What does doubling my 400 shares at 9 do to my entry of 14?",
    ],
)
def calculate_average_cost(
    quantities: Annotated[
        Numbers,
        Field(description="Of each purchase"),
        Fill("amount", after="shares, units", beside="bought, then, average cost, average price", plain=False),
    ],
    prices: Annotated[Numbers, Field(description="Of one unit, in each"), Fill("amount", before="at, @", plain=False)],
    fees: Annotated[float, Field(description="In all, default 0"), Lenient] = 0,
    current_price: Annotated[float | Unset, Field(description="For the gain or loss"), Lenient] = None,
) -> Result:
    """Average cost per share of several purchases that the user gives."""
    position = average_cost(quantities, prices, fees)
    bought = [f"{formats.exact(count)} at {money(price)}" for count, price in zip(quantities, prices, strict=True)]
    facts = {
        READING: f"bought {'; '.join(bought)}" + (f", with {money(fees)} in fees" if fees else ""),
        "Quantity": formats.exact(position.quantity),
        "Total cost": formats.number(position.cost),
    }
    data = {"quantities": quantities, "prices": prices, "fees": fees} | asdict(position)
    if current_price:
        change = break_even_pct(position.average_cost, current_price)
        gain = position.quantity * current_price - position.cost
        facts[f"{'Gain' if gain >= 0 else 'Loss'} at {money(current_price)}"] = formats.number(abs(gain))
        facts["Change to break even"] = formats.percent(change, signed=True)
        data |= {"current_price": current_price, "gain": gain, "break_even_pct": change}
    headline = f"{formats.price(position.average_cost)} each"
    return Result(data, [Card(title="Average cost", headline=headline, facts=facts)])
