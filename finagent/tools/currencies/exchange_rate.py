"""The rate between two currencies."""

from typing import Annotated

from pydantic import Field

from finagent.language.parameters import Fill
from finagent.market.service import Market
from finagent.tools import charting, formats
from finagent.tools.amounts import Lenient
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

_CONVERTED = Fill(
    "amount", beside="convert, change, exchange, swap, turn, have, for, worth, buy, get, equal, make, is, are"
)


@tool_spec(
    group="currencies",
    priority=2,
    keywords="convert, conversion, exchange, exchange rate, rate, fx, forex, change, spot",
    words="""worth, equal, equals, price, quote, trading, trading at, value, how many, will i get, do i get, can i get,
        would i get, get, buy, that, spot, doing, cross, make, come to, equivalent, currency, where, turn, swap, i have,
        how is, how's, buying, fetch, fetching, going for, quoted, level, much, amount, into, converted, gets, gives,
        interbank, mid market, please convert""",
    bare=True,
    accepts=lambda arguments: arguments["from_currency"] != arguments["to_currency"],
    charted=charting.rate,
    examples=[
        "Convert 100 dollars to euros",
        "USD to INR",
        "250 pounds in yen",
        "What's the euro dollar exchange rate?",
        "How many rupees do I get for a dirham?",
        "GBP/USD",
        "How strong is the yen against the dollar today?",
        "I'm off to Mexico, how many pesos is $500?",
        "What's 2,000 Swiss francs worth in Canadian dollars?",
        "The hotel costs 90 euros, how much is that in sterling?",
        "forex rate for the Aussie dollar",
        "I'm sending money home to India, what rate will I get?",
        "What is that price in dollars?",
        "How far do 300 bucks or quid go in the local money abroad?",
        "Where are cable, the loonie and the kiwi on the FX market?",
    ],
)
def get_currency_exchange_rate(
    market: Market,
    from_currency: Annotated[
        str,
        Field(description="ISO code"),
        Fill("currency", before="from, per, to the, for a, for one, in a, in one"),
    ],
    to_currency: Annotated[
        str, Field(description="ISO code"), Fill("currency", before="how many, to, into, against, vs, versus, in")
    ],
    amount: Annotated[float, Field(ge=0, le=1e18, description="Default 1"), Lenient, _CONVERTED] = 1,
) -> Result:
    """Exchange rate between two currencies, and an amount converted."""
    quote = market.rate(from_currency, to_currency)
    base, target = quote.listing.ticker.partition("-")[0], quote.currency
    converted = amount * quote.price
    facts = {
        "Rate": f"1 {formats.unit(base)} = {formats.price(quote.price, target, digits=4)}",
        "Inverse": f"1 {formats.unit(target)} = {formats.price(1 / quote.price, base, digits=4)}",
        "Day change": formats.percent(quote.change_pct, signed=True),
    }
    headline = f"{formats.exact(amount)} {formats.unit(base)} = {formats.price(converted, target)}"
    if amount == 1:
        headline = facts.pop("Rate")
    data = {"from_currency": base, "to_currency": target, "amount": amount, "rate": quote.price, "converted": converted}
    return Result(data | dict(quote), [Card(title=f"{base} to {target}", headline=headline, facts=facts)], [quote])
