"""What a position of several legs makes or loses at expiry."""

import re
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from finagent.errors import InputError
from finagent.finance import checks, payoffs
from finagent.language.parameters import Unset
from finagent.tools import charting, formats
from finagent.tools.amounts import Lenient, counted
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

_NUMBER = r"[$€£₹]?(?:\d[\d,]*(?:\.\d+)?|\.\d+)"
_SIDE = r"(?:buy|long|sell|short|write) "
_CONTRACTS = rf"(?:(?P<contracts>{_NUMBER}) |the |an? )"
_STRIKE = rf"(?P<strike>{_NUMBER})"
_PRICE = rf"(?:at|@|for) ?(?P<price>{_NUMBER})"
_OPTION = re.compile(rf"{_SIDE}{_CONTRACTS}?(?P<kind>call|put)s? (?:strike )?{_STRIKE} {_PRICE}")
# As traders say it: "buy the 100 call at 5". A number alone, as in "buy 1 call at 5", may be a count with no strike.
_STRIKE_FIRST = re.compile(rf"{_SIDE}{_CONTRACTS}{_STRIKE}(?:[ -]strike)? (?P<kind>call|put)s? {_PRICE}")
_STOCK = re.compile(rf"{_SIDE}(?P<shares>{_NUMBER}) (?:shares?|stock) (?:at|@) ?(?P<price>{_NUMBER})")
_FORMS = '"buy 1 call 100 at 5.20", "sell 2 put 90 at 1.10" or "buy 100 shares at 98"'


def _listed(value: Any) -> Any:
    return re.split(r";|, ", value) if isinstance(value, str) else value


@tool_spec(
    group="options",
    charted=charting.again,
    examples=[
        "payoff of a bull call spread: long the 100 at 5, short the 110 at 2",
        "What is the most I can lose on this iron condor?",
        "break-even points of a straddle that costs 8",
        "covered call: I own 100 shares at 50 and sell the 55 call for 1.20",
        "Draw the profit and loss at expiry of a protective put",
        "If I write a 40 put for 1.50 and the stock ends at 35, what do I lose?",
        "maximum profit of a butterfly",
        "risk and reward of a collar or a strangle with several legs",
        "I buy the 150 call for 6. What do I make if the shares finish at 170?",
        "P&L diagram for a bear put spread, 90/80, for a net debit of 3",
        "I collected 2.10 on a credit spread five points wide. What are the best and worst cases?",
        "Where does a cash-secured put start to lose money?",
        "Between which prices is this options strategy profitable at expiration?",
        "What happens to my profit if I am assigned on the short leg?",
    ],
)
def calculate_option_payoff(
    legs: Annotated[
        list[Annotated[str, Field(max_length=100)]],
        Field(description=f"Such as {_FORMS}: contracts, strike, price a share. Quotes: get_option_chain"),
        BeforeValidator(_listed),
    ],
    price_at_expiry: Annotated[float | Unset, Field(description="Of the underlying"), Lenient] = None,
    contract_size: Annotated[float, Field(description="Shares", gt=0)] = 100,
) -> Result:
    """Profit or loss at expiry of a position of options and shares, with its break-evens and limits."""
    position = [_leg(text, contract_size) for text in legs]
    outcome = payoffs.payoff(position)
    marks = {leg.strike or leg.price for leg in position} | set(outcome.break_evens)
    margin = max((max(marks) - min(marks)) / 2, max(marks) / 10)
    low, high = max(min(marks) - margin, 0), max(marks) + margin
    rows = [{"price": spot, "profit": payoffs.profit_at(position, spot)} for spot in sorted({low, *marks, high})]
    read_as = "; ".join(_restated(leg, contract_size) for leg in position)
    facts = {
        "Read as": read_as,
        "Net cost" if outcome.net_cost >= 0 else "Net credit": formats.number(abs(outcome.net_cost)),
        "Break-even": " and ".join(map(formats.price, outcome.break_evens)) or "none",
    }
    data = {"read_as": read_as, **asdict(outcome), "rows": rows}
    if price_at_expiry is not None:
        checks.not_negative("price at expiry", price_at_expiry)
        data["profit_at_expiry"] = profit = payoffs.profit_at(position, price_at_expiry)
        facts[f"At {formats.exact(price_at_expiry)}"] = _result(profit)
    best = "an unlimited profit" if outcome.max_profit is None else _result(outcome.max_profit)
    worst = "an unlimited loss" if outcome.max_loss is None else _result(-outcome.max_loss)
    cells = [[formats.price(row["price"]), formats.number(row["profit"])] for row in rows]
    corners = [(row["price"], row["profit"]) for row in rows]
    card = Card(
        title="Option position at expiry",
        headline=f"at best {best}, at worst {worst}",
        facts=facts,
        table=Table(columns=["Price at expiry", "Profit"], rows=cells),
        chart=Chart.lines("Profit", "", {"Profit": corners}, over="Price at expiry", level=0),
        notes=[f"A contract covers {counted(contract_size, 'share')}. All expire together. Before fees and dividends."],
    )
    return Result(data, [card])


def _leg(text: str, contract_size: float) -> payoffs.Leg:
    tidy = " ".join(text.lower().split())
    sign = 1 if tidy.startswith(("buy", "long")) else -1
    if option := _OPTION.fullmatch(tidy) or _STRIKE_FIRST.fullmatch(tidy):
        shares = sign * _figure(option["contracts"] or "1") * contract_size
        price, strike = _figure(option["price"]), _figure(option["strike"])
        return payoffs.Leg("call" if option["kind"] == "call" else "put", shares, price, strike)
    if stock := _STOCK.fullmatch(tidy):
        return payoffs.Leg("stock", sign * _figure(stock["shares"]), _figure(stock["price"]))
    raise InputError(f"The leg {text!r} cannot be read. Write each like {_FORMS}.")


def _figure(text: str) -> float:
    text = text.lstrip("$€£₹")
    if not re.fullmatch(r"\d*(?:,\d{3})*(?:\.\d+)?", text):
        raise InputError(f"{text} could be read in two ways. Write decimals with a point.")
    return float(text.replace(",", ""))


def _restated(leg: payoffs.Leg, contract_size: float) -> str:
    side, price = "buy" if leg.shares > 0 else "sell", formats.price(leg.price)
    if leg.kind == "stock":
        return f"{side} {counted(abs(leg.shares), 'share')} at {price}"
    contracts = counted(abs(leg.shares) / contract_size, leg.kind)
    return f"{side} {contracts} with a strike of {formats.exact(leg.strike)} for {price} a share"


def _result(profit: float) -> str:
    return f"a {'loss' if profit < 0 else 'profit'} of {formats.number(abs(profit))}"
