"""What a quantity of an instrument is worth in any currency, or how much of it a sum buys."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from finagent.errors import InputError, NoData
from finagent.finance import checks
from finagent.language.parameters import AnyCase, Fill, NotWith, Ticker, Unset, is_a
from finagent.market.currencies import major, to_major
from finagent.market.records import Listing, Quote
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted
from finagent.tools.cards import Card
from finagent.tools.prices.quote import QUOTED_BY_THE_OUNCE, quoted_price
from finagent.tools.spec import Result, tool_spec

Weight = Literal["ounce", "gram", "kilogram"]

GRAMS_IN_A_TROY_OUNCE = 31.1034768
_OUNCES = {"ounce": 1, "gram": 1 / GRAMS_IN_A_TROY_OUNCE, "kilogram": 1000 / GRAMS_IN_A_TROY_OUNCE}
_WEIGHTS = {"ounce": "ounce, oz, troy ounce", "gram": "gram, g", "kilogram": "kilogram, kilo, kg"}


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    if "amount" in arguments:
        return "currency" in arguments and "quantity" not in arguments
    # One quoted unit in its own currency is a plain quote.
    if arguments.get("quantity", 1) == 1 and arguments.get("weight", "ounce") == "ounce":
        return "currency" in arguments and ("quantity" in arguments or "weight" in arguments)
    return True


@tool_spec(
    group="prices",
    keywords="worth, value, cost, price, convert, how much is, how much are, how many shares, how many",
    words="share, stock, unit, coin, total, can i buy, can i get, per, they",
    bare=True,
    accepts=_is_whole,
    examples=[
        "What are 40 Nike shares worth in euros?",
        "0.5 BTC",
        "value of 250 shares of Tesco",
        "Toyota share price in dollars",
        "How much would 12 units of VOO cost me?",
        "How many Apple shares can I buy with $5,000?",
        "10 grams of gold in rupees",
        "I was granted 300 Adobe RSUs. What do they come to?",
        "How much Ethereum do I get for 200 pounds?",
        "What would I get for selling 75 Siemens today?",
        "a kilo of silver in francs",
    ],
)
def get_position_value(
    market: Market,
    # Shares of gold are a fund's or a miner's, not ounces.
    ticker: Annotated[Ticker, NotWith("share, stock", when=is_a("future"))],
    quantity: Annotated[
        float | Unset,
        Field(description="Default 1"),
        Lenient,
        Fill("quantity", before="my, i have, i own, i hold", beside="worth, value, cost, price, convert"),
        # "What is Apple worth in euros?" may mean the whole company, so only a price stands for one unit.
        Fill("choice", choices={1: "price in, share price in, stock price in, per share in"}),
        *(Fill("amount", after=cues, plain=False, sets={"weight": name}) for name, cues in _WEIGHTS.items()),
    ] = None,
    currency: Annotated[
        str | Unset, Field(description="ISO code. Default: the instrument's own"), Fill("currency")
    ] = None,
    amount: Annotated[
        float | Unset,
        Field(description="In place of quantity: the money to spend, in currency"),
        Lenient,
        Fill("amount", before="buy with, buy for, get for, get with", plain=False),
    ] = None,
    weight: Annotated[
        Weight | Unset, Field(description="The unit, for a precious metal"), AnyCase, Fill("choice", choices=_WEIGHTS)
    ] = None,
) -> Result:
    """Value of a quantity of a stock, fund, coin or commodity at the latest price, in any currency. Or the quantity
    that an amount buys."""
    if quantity and amount:
        raise InputError("Give quantity to find its value, or amount to find what it buys, not both.")
    listing = market.resolve(ticker)
    quote = market.coin(ticker, currency) if listing.kind == "crypto" and currency else market.quote(listing)
    if quote.listing.kind in ("index", "yield") or quote.currency in ("points", "%"):
        raise InputError(f"{quote.listing.label} has a level, not a price, and cannot be held. Name a fund instead.")
    if quote.price <= 0:
        raise NoData(f"The latest price of {quote.listing.label} is not above zero, so nothing can be valued at it.")
    unit, size = _unit(quote.listing, weight)
    each, shown_in = to_major(quote.price, quote.currency) * size, major(quote.currency)
    records: list[Quote] = [quote]
    facts = {"Price": quoted_price(quote) + (" a troy ounce" if listing.yahoo in QUOTED_BY_THE_OUNCE else "")}
    if currency and currency.strip().upper() != shown_in:
        records.append(rate := market.rate(shown_in, currency))
        facts["Rate"] = f"1 {shown_in} = {formats.price(rate.price, rate.currency, digits=4)}"
        each, shown_in = each * rate.price, rate.currency

    if amount:
        checks.positive("amount", amount)
        quantity, value = checks.result(amount / each), amount
        headline = f"{formats.price(value, shown_in)} buys {counted(round(quantity, 8 if quantity < 1 else 4), unit)}"
        if unit == "share":
            whole = math.floor(quantity)
            facts["In whole shares"] = f"{whole:,}, leaving {formats.price(round(value - whole * each, 2), shown_in)}"
    else:
        quantity = 1 if quantity is None else quantity
        checks.positive("quantity", quantity)
        value = checks.result(quantity * each)
        headline = f"{counted(quantity, unit)} = {formats.price(value, shown_in)}"
    if quote.change_pct is not None:
        facts["Price on the day"] = formats.movement(quote.change_pct)
    notes = ["At the futures price, for the commodity and not for contracts."] if listing.kind == "future" else []
    data = {"listing": quote.listing, "quantity": quantity, "unit": unit, "value": value, "currency": shown_in}
    data |= {"unit_value": each, "price": quote.price, "price_currency": quote.currency}
    return Result(data, [Card(title=quote.listing.label, headline=headline, facts=facts, notes=notes)], records)


def _unit(listing: Listing, weight: Weight | None) -> tuple[str, float]:
    """The name of one unit, and how many quoted units it holds."""
    if listing.yahoo in QUOTED_BY_THE_OUNCE:
        return ("troy ounce", 1) if weight in (None, "ounce") else (str(weight), _OUNCES[str(weight)])
    if weight:
        raise InputError(f"{listing.label} is not priced by the troy ounce. Leave out weight.")
    return {"stock": "share", "etf": "share", "crypto": "coin", "future": "quoted unit"}.get(listing.kind, "unit"), 1
