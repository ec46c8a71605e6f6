"""The saving or the time that a target needs."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import interest
from finagent.language.parameters import Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import MONTHLY, SIP, Lenient, fraction_warning, term
from finagent.tools.calculators.shared import READING, money, monthly_saving
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

# As free words, these would let "what return do I need?" pass for a goal with no growth.
_RETURN = "return, returns, annual return, interest, interest rate, growth, earning"
_EARNED = Fill("rate", before=_RETURN, after=_RETURN)


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    return ("years" in arguments) != ("monthly_contribution" in arguments)


@tool_spec(
    group="calculators",
    keywords="""goal, target, reach, hit, get to, need to save, need to invest, should i save, how long, save up,
        how much per month, how much a month, how much each month, how much monthly, how much to save, needed, required,
        how many years, i want, we want""",
    words="""save, savings, invest, put away, set aside, put aside, need, take, until i, must, already, contribute,
        save each month, save per month, save a month, save monthly, save every month, invest each month,
        invest per month, invest a month, invest monthly, monthly sip, monthly saving, monthly contribution,
        monthly investment, get there, house deposit, retirement, corpus""",
    accepts=_is_whole,
    examples=[
        "How much do I need to save each month to reach $1 million in 30 years at 7%?",
        "How long until I have 50,000 if I put away 600 a month?",
        "I want 80k for a house deposit in five years and have 12k so far",
        "When will I be a millionaire investing 1,500 monthly at 8%?",
        "SIP needed for 1 crore in 15 years at 12%",
        "savings goal 20,000, 3 years, 4% interest",
        "What should I set aside monthly for a 120,000 college fund?",
        "Am I on track for 500k in 20 years with 700 a month?",
        "years to hit my FIRE number of 1.2M from 200k",
        "How many months to build a 15,000 emergency fund?",
        "required monthly contribution for a retirement target",
        "How long does 10,000 take to double at 6%?",
        "We need 30,000 for a wedding in two years. What does that take per month?",
        "sinking fund payment to accumulate 250,000 in 10 years",
    ],
)
def calculate_savings_goal(
    target: Annotated[
        float,
        Field(description="Amount to reach"),
        Lenient,
        Fill(
            "amount",
            before="reach, hit, get to, goal, target, to have, want, need, save for",
            beside="for, corpus",
        ),
    ],
    annual_rate_pct: Annotated[float, Field(description="Percent a year, default 0"), Lenient, _EARNED] = 0,
    years: Annotated[
        float | Unset, Field(description="Omit to find the time needed"), Lenient, Fill("duration", beside="in, within")
    ] = None,
    current_savings: Annotated[
        float,
        Field(description="Default 0"),
        Lenient,
        Fill(
            "amount",
            before="already have, i have, we have, got, start with, starting with, starting from, from, saved",
            after="saved, saved up, set aside, put away, so far, already, in savings",
            plain=False,
        ),
    ] = 0,
    monthly_contribution: Annotated[
        float, Field(description="Omit to find the amount needed"), Lenient, MONTHLY, SIP
    ] = 0,
) -> Result:
    """Monthly saving needed to reach a target amount, or the time needed to reach it."""
    facts = {}
    data = {"target": target, "annual_rate_pct": annual_rate_pct, "current_savings": current_savings}
    if years:
        plan = interest.monthly_needed(target, annual_rate_pct, years, current_savings)
        headline = f"{formats.number(plan.monthly_contribution)} a month for {term(plan.months)}"
        if not plan.monthly_contribution:
            headline = f"nothing more is needed in {term(plan.months)}"
    elif monthly_contribution or current_savings:
        plan = interest.time_needed(target, annual_rate_pct, monthly_contribution, current_savings)
        headline = f"{term(plan.months)} at {formats.number(plan.monthly_contribution)} a month"
        if not monthly_contribution:
            headline = f"{term(plan.months)} with nothing added"
        if not plan.months:
            headline = "already reached"
        facts["Months"] = str(plan.months)
    else:
        raise InputError("Give years to find the monthly amount needed, or monthly_contribution to find the time.")
    saving = monthly_saving(current_savings, None if years else monthly_contribution, annual_rate_pct)
    facts = {
        READING: f"{saving}, to reach {money(target)}" + (f" in {term(plan.months)}" if years else ""),
        **facts,
        "Total paid in": formats.number(plan.total_contributed),
        "Growth": formats.number(plan.interest_earned),
        "Final balance": formats.number(plan.final_value),
    }
    if years and monthly_contribution:
        reached = interest.compound_growth(current_savings, annual_rate_pct, years, monthly_contribution).final_value
        gap = f"{formats.number(abs(reached - target))} {'above' if reached >= target else 'short of'} the target"
        facts[f"At {formats.number(monthly_contribution)} a month instead"] = f"{formats.number(reached)}, {gap}"
        data |= {"planned_contribution": monthly_contribution, "planned_final_value": reached}
    notes = fraction_warning(annual_rate_pct)
    return Result(data | asdict(plan), [Card(title="Savings goal", headline=headline, facts=facts, notes=notes)])
