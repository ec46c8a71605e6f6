"""The change that undoes a loss."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.holding import break_even_pct
from finagent.language.parameters import Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient
from finagent.tools.calculators.shared import READING, money
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    return set(arguments) in ({"loss_pct"}, {"buy_price", "current_price"})


@tool_spec(
    group="calculators",
    keywords="break even, breakeven, break-even, recover, get back to even, back to even",
    words="""gain, return, rise, percent, percentage, need, needed, do i need, required, does it need to rise,
        must it rise, my stock, a stock, stock, it, i'm, i am, take, does it take""",
    accepts=_is_whole,
    examples=[
        "What gain do I need to break even after a 40% loss?",
        "I'm down 25%. How much must it rise to recover?",
        "Bought at 80, now 52: how far to get my money back?",
        "The fund halved. What return gets it back to where it was?",
        "percentage needed to recoup a drawdown of 60%",
        "My shares are under water. What does it take to be whole again?",
        "After a 70% crash, how big a rebound cancels it out?",
        "It fell from 150 to 95. By what percent must it climb before I am even?",
        "Why does a 50% drop take more than 50% to make up?",
        "How much of a bounce erases a fall of a third?",
    ],
)
def calculate_break_even(
    loss_pct: Annotated[
        float | Unset,
        Field(description="The fall so far, in percent"),
        Lenient,
        Fill(
            "rate",
            before="down, lost, lose, loses, losing, fell, falls, dropped, drops, loss of, drop of, fall of",
            after="loss, drop, fall, decline, drawdown, crash",
            beside="after, from",
            plain=False,
        ),
    ] = None,
    buy_price: Annotated[
        float | Unset,
        Field(description="In place of loss_pct"),
        Lenient,
        Fill("amount", before="bought at, bought for, paid", plain=False),
    ] = None,
    current_price: Annotated[
        float | Unset, Lenient, Fill("amount", before="now, now at, it's now, trading at", after="now", plain=False)
    ] = None,
) -> Result:
    """The percentage rise needed to break even after a loss."""
    if buy_price and current_price and not loss_pct:
        checks.positive("buy price", buy_price)
        needed = break_even_pct(buy_price, current_price)
        loss_pct = (1 - current_price / buy_price) * 100
        reading = f"bought at {money(buy_price)}, and now at {money(current_price)}"
    elif loss_pct and not (buy_price or current_price):
        loss_pct = abs(loss_pct)
        if loss_pct >= 100:
            raise InputError("Nothing is left after a loss of 100% or more, so no rise makes it good.")
        needed, reading = break_even_pct(100, 100 - loss_pct), f"a loss of {formats.exact(loss_pct)}%"
    else:
        raise InputError("Give loss_pct, or else buy_price and current_price.")
    headline = f"a rise of {formats.percent(needed)} is needed"
    if needed <= 0:
        headline = f"there is no loss, and the price can fall {formats.percent(-needed)} before there is one"
    card = Card(title="Break even", headline=headline, facts={READING: reading}, notes=["Before fees and dividends."])
    data = {"loss_pct": loss_pct, "buy_price": buy_price, "current_price": current_price, "change_needed_pct": needed}
    return Result(data, [card])
