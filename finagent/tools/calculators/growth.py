"""What savings grow to."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from finagent.finance import interest
from finagent.language.parameters import Fill, Unset
from finagent.tools import charting, formats
from finagent.tools.amounts import MONTHLY, PAYING_IN, SIP, Lenient, fraction_warning, rate, term
from finagent.tools.calculators.growth_sheet import growth_sheet
from finagent.tools.calculators.shared import INFLATION, INTEREST, READING, RETURN, is_whole_months, monthly_saving
from finagent.tools.cards import Card
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

# Savings plans quote a return as if it compounded monthly. A lump sum's is left to `calculate_time_value`.
_PLAN_RETURN = Fill("rate", before=RETURN, after=RETURN, beside=INTEREST, plain=False, needs="monthly_contribution")


@tool_spec(
    group="calculators",
    keywords="""compound, compounding, compounded, compound interest, grow, grows, growth, future value, fv, sip,
        become, end up with, will i have, would i have, be worth, turn into, accumulate""",
    words="""interest, monthly compounding, compounded monthly, compounding monthly, savings, savings account, final,
        corpus, maturity, value, balance, worth, growing, end up, at the end""",
    bare=True,
    sheets=growth_sheet,
    charted=charting.again,
    examples=[
        "$500 a month at 8% for 20 years",
        "What will 10,000 grow to at 6% over 15 years?",
        "compound interest on 25k, 4.5%, 10 years",
        "If I start with 2,000 and add 150 every month at 7%, what do I have after 30 years?",
        "SIP of 10,000 rupees at 12% for 15 years",
        "future value of 50,000 at 5 percent in 12 years",
        "How big will my pension pot be if I keep paying in 400 monthly until I retire in 25 years?",
        "What is that nest egg worth in today's money with 3% inflation?",
        "I leave 8,000 in a savings account paying 4% for five years",
        "Project my balance: 100k now, 9% returns, two decades",
        "How much would putting away 50 a month turn into by the time my kid is 18?",
        "FV of a monthly annuity of 300 at 6%",
        "Show me the power of compounding on 1,000 over 40 years",
        "fixed deposit maturity amount for 5 lakh at 7% for 3 years",
    ],
)
def calculate_compound_growth(
    *,
    principal: Annotated[
        float,
        Field(description="Starting amount, default 0"),
        Lenient,
        Fill(
            "amount",
            before="start with, starting with, initial, principal, lump sum",
            after="initial, initial investment, initially, now, upfront, lump sum, in savings, saved",
            beside=f"{PAYING_IN}, i have, we have, i've got, leave, grow, become, be worth, future value of, fv of",
            never_then="in",
            never="save, save for, invest for, to have, to get, to make, to, into, become, end up with, want, need",
        ),
        Fill("amount", before="future value of, fv of", plain=False),
    ] = 0,
    annual_rate_pct: Annotated[
        float, Field(description="Percent a year"), Lenient, Fill("rate", beside=INTEREST), _PLAN_RETURN
    ],
    years: Annotated[float, Lenient, Fill("duration", beside="in, after", when=is_whole_months)],
    monthly_contribution: Annotated[float, Field(description="Added each month, default 0"), Lenient, MONTHLY, SIP] = 0,
    inflation_pct: Annotated[
        float | Unset,
        Field(description="Percent a year, only if asked"),
        Lenient,
        INFLATION,
    ] = None,
) -> Result:
    """Future value of a lump sum or monthly savings at a given rate, compounded monthly."""
    inflation = inflation_pct or None
    growth = interest.compound_growth(principal, annual_rate_pct, years, monthly_contribution, inflation)
    facts = {
        READING: f"{monthly_saving(principal, monthly_contribution, annual_rate_pct)}, for {term(growth.months)}",
        "Effective rate": f"{formats.percent(growth.effective_annual_rate_pct)} a year",
        "Total paid in": formats.number(growth.total_contributed),
        "Growth": formats.number(growth.interest_earned),
    }
    if inflation:
        facts["In today's money"] = f"{formats.number(growth.real_value)}, with inflation of {rate(inflation)}"
    balances = [(0, principal), *((month / 12, balance) for month, balance in growth.balances)]
    paid_in = [(0, principal), (growth.months / 12, growth.total_contributed)]
    card = Card(
        title="Compound growth",
        headline=f"{formats.number(growth.final_value)} after {term(growth.months)}",
        facts=facts,
        chart=Chart.lines("Growth", "", {"Balance": balances, "Paid in": paid_in}, over="Years"),
        notes=fraction_warning(annual_rate_pct, inflation),
    )
    inputs = {"principal": principal, "annual_rate_pct": annual_rate_pct, "years": years}
    inputs |= {"monthly_contribution": monthly_contribution}
    return Result(inputs | {"inflation_pct": inflation} | asdict(growth), [card])
