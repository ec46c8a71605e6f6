"""What a past sum is worth today."""

from typing import Annotated

from pydantic import Field

from finagent.economy.service import Economy
from finagent.language.parameters import Fill, Unset
from finagent.market.spans import today
from finagent.tools import formats
from finagent.tools.amounts import Lenient
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

_Year = Field(ge=1000, le=9998)


@tool_spec(
    group="economy",
    keywords="""worth today, worth now, in today's money, in today's dollars, adjusted for inflation,
        inflation adjusted, equivalent today""",
    words="how much",
    examples=[
        "What is $100 in 1990 worth today?",
        "£20,000 in 1985 in today's money",
        "My salary was 45,000 in 2012. What would match it now, after inflation?",
        "How much have prices risen in total since 2019?",
        "purchasing power of a dollar in 1970 against 2020",
        "A house cost 80,000 in 1995: adjust that for actual inflation",
        "How much value has cash lost to rising prices since 2000 in India?",
        "convert 1960 dollars to current dollars using the CPI",
        "A cinema ticket was $2.50 in 1975. What is the equivalent now?",
        "My father earned 12,000 a year in 1980. How much is that in modern terms?",
        "What would today's 1,000 have bought back in 1950?",
        "Has my rent of 900 from 2015 kept pace with the CPI?",
        "cumulative inflation between 2008 and 2023",
        "Restate 5 million from 1999 in real, constant dollars",
    ],
)
def adjust_for_inflation(
    economy: Economy,
    amount: Annotated[float, Lenient, Fill("amount")],
    year: Annotated[
        int, _Year, Field(description="Of the amount"), Fill("fiscal_year", when=lambda year: year <= today().year)
    ],
    month: Annotated[int | Unset, Field(description="Default the whole year", ge=1, le=12)] = None,
    to_year: Annotated[int | Unset, _Year, Field(description="Default the latest month")] = None,
    country: Annotated[
        str | Unset,
        Field(max_length=80),
        Fill("country"),
        Fill("currency"),
        Fill("choice", choices={"USD": "in today's dollars"}),
    ] = None,
) -> Result:
    """What a sum of a past year is worth today, by a country's actual consumer prices."""
    found = economy.past_sum(amount, year, month, to_year, country)
    given, worth = (formats.price(value, found.currency) for value in (amount, found.value))
    back = formats.price(amount * found.from_index / found.to_index, found.currency)
    levels = f"{formats.number(found.from_index, 3)} then, {formats.number(found.to_index, 3)} in {found.to_period}"
    facts = {
        found.measure: levels,
        "Change in prices": formats.percent(found.inflation_pct, signed=True),
        "Inflation a year": formats.percent(found.annual_inflation_pct),
        "The other way": f"{given} in {found.to_period} buys what {back} did in {found.from_period}",
    }
    headline = f"{given} in {found.from_period} is {worth} in {found.to_period}"
    notes = [] if month and not to_year else ["A year's prices are the average of its months."]
    card = Card(title=f"{found.country}, adjusted for inflation", headline=headline, facts=facts, notes=notes)
    return Result(found, [card], [found])
