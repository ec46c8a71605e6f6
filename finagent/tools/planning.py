"""Money over time: growth, loans and savings goals."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import interest
from finagent.language.parameters import Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import MONTHLY, Lenient, fraction_warning, rate, term
from finagent.tools.cards import Card, thinned
from finagent.tools.defining import Result, finance_tool

CONVENTION = "Compounded monthly, with contributions at the end of each month."

Rate = Annotated[float, Field(description="Percent a year"), Lenient, Fill("rate")]
_BORROWED = Fill("amount", never="payment, repayment, instalment, emi, pay, paying, deposit, interest")
# As free words, these would let "what return do I need?" pass for a goal with no growth.
_RETURN = "return, returns, annual return, interest, interest rate, growth, earning"
_EARNED = Fill("rate", before=_RETURN, after=_RETURN)
Years = Annotated[float, Lenient, Fill("duration")]


@finance_tool(
    group="calculators",
    keywords="""compound, compounding, compounded, compound interest, grow, grows, growth, future value, fv, sip,
        become, end up with, will i have, would i have, be worth, turn into, accumulate""",
    words="""invest, invested, investing, save, saving, put, add, adding, plus, deposit, contribute, starting with,
        start with, interest, return, returns, earning, rate, annual return, annual rate, annual interest,
        monthly compounding, compounded monthly, compounding monthly, contributing, depositing, putting, away, into,
        savings, leave, final, corpus, maturity, value, balance, adjusted, adjust, real terms, today's money, worth,
        growing, end""",
    bare=True,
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
            after="now, upfront, lump sum, in savings, saved",
            never_then="in",
            never="save for, invest for, to have, to get, to make, to, into, become, end up with, want, need",
        ),
    ] = 0,
    annual_rate_pct: Rate,
    years: Years,
    monthly_contribution: Annotated[float, Field(description="Added each month, default 0"), Lenient, MONTHLY] = 0,
    inflation_pct: Annotated[
        float | Unset,
        Field(description="Percent a year, only if asked"),
        Lenient,
        Fill(
            "rate",
            before="inflation, inflation of, inflation at, inflation is, prices rise, prices rising",
            after="inflation",
            plain=False,
        ),
    ] = None,
) -> Result:
    """Future value of a lump sum or monthly savings at a given rate, compounded monthly."""
    inflation = inflation_pct or None
    growth = interest.compound_growth(principal, annual_rate_pct, years, monthly_contribution, inflation)
    facts = {"Starting amount": formats.number(principal)}
    if monthly_contribution:
        facts["Monthly contribution"] = formats.number(monthly_contribution)
    facts |= {
        "Rate": f"{rate(annual_rate_pct)} ({formats.percent(growth.effective_annual_rate_pct)} effective)",
        "Total paid in": formats.number(growth.total_contributed),
        "Growth": formats.number(growth.interest_earned),
    }
    if inflation:
        facts["In today's money"] = f"{formats.number(growth.real_value)}, with inflation of {rate(inflation)}"
    card = Card(
        title="Compound growth",
        headline=f"{formats.number(growth.final_value)} after {term(growth.months)}",
        facts=facts,
        series=thinned([principal, *(balance for _, balance in growth.balances)]),
        notes=[CONVENTION, *fraction_warning(annual_rate_pct, inflation)],
    )
    inputs = {"principal": principal, "annual_rate_pct": annual_rate_pct, "years": years}
    inputs |= {"monthly_contribution": monthly_contribution}
    return Result(inputs | {"inflation_pct": inflation} | asdict(growth), [card])


@finance_tool(
    group="calculators",
    keywords="""loan, mortgage, emi, borrow, borrowing, borrowed, repayment, repayments, instalment, payment, car note,
        financing, finance""",
    words="""monthly, a month, per month, each month, payments, pay, cost, interest, total interest, rate, apr, fixed,
        term, home, house, car, auto, student, personal, take out, taking out, paid, pay back, repay, overall""",
    examples=[
        "Monthly payment on a $350,000 mortgage at 6.5% for 30 years",
        "EMI for a 40 lakh home loan at 8.75% over 20 years",
        "car loan 28k 5.9% 60 months",
        "If I borrow 12,000 at 9% for three years, what do I pay each month?",
        "How much interest will I pay over the life of my mortgage?",
        "What would the repayments be on £220,000 over 25 years at 4.2%?",
        "PMT on 500k, 7% APR, 15-year fixed",
        "The bank offered me 15,000 at 11% for 4 years. What does that cost me?",
        "instalments on a student debt of 45,000 over ten years",
        "amortize 180,000 at 5% over 20 years",
        "Financing a 2,400 laptop at 0% for two years",
        "What's the monthly bill if I take out 600k to buy a house?",
        "total cost of a personal loan",
        "Refinancing 240,000 at 5.25% for 15 years: new payment?",
    ],
)
def calculate_loan_payment(
    principal: Annotated[float, Field(description="Amount borrowed"), Lenient, _BORROWED],
    annual_rate_pct: Rate,
    years: Years,
) -> Result:
    """Monthly payment and total interest of a loan or mortgage."""
    loan = interest.loan_payment(principal, annual_rate_pct, years)
    card = Card(
        title="Loan payment",
        headline=f"{formats.number(loan.monthly_payment)} a month for {term(loan.months)}",
        facts={
            "Borrowed": formats.number(principal),
            "Rate": rate(annual_rate_pct),
            "Payments": str(loan.months),
            "Total interest": formats.number(loan.total_interest),
            "Total paid": formats.number(loan.total_paid),
        },
        notes=[
            "Fixed rate, compounded monthly, paid at the end of each month. No fees, tax or insurance.",
            *fraction_warning(annual_rate_pct),
        ],
    )
    return Result({"principal": principal, "annual_rate_pct": annual_rate_pct, "years": years} | asdict(loan), [card])


@finance_tool(
    group="calculators",
    keywords="""goal, target, reach, hit, get to, need to save, need to invest, should i save, how long, save up,
        how much per month, how much a month, how much each month, how much monthly, how much to save, needed,
        required, i want, we want, how many years""",
    words="""save, saving, savings, saved, invest, investing, put away, set aside, need, needed, take, until, monthly,
        a month, per month, each month, already, have, sip,
        put aside, must, contribution, contribute, how many years, there, house, deposit, retirement, corpus, adding,
        add""",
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
        Fill("amount", before="reach, hit, get to, goal, goal of, target, target of, to have, want, need"),
    ],
    annual_rate_pct: Annotated[float, Field(description="Percent a year, default 0"), Lenient, _EARNED] = 0,
    years: Annotated[
        float | Unset, Field(description="Omit to find the time needed"), Lenient, Fill("duration")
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
    monthly_contribution: Annotated[float, Field(description="Omit to find the amount needed"), Lenient, MONTHLY] = 0,
) -> Result:
    """Monthly saving needed to reach a target amount, or the time needed to reach it."""
    facts = {
        "Target": formats.number(target),
        "Already saved": formats.number(current_savings),
        "Rate": rate(annual_rate_pct),
    }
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
    facts |= {
        "Total paid in": formats.number(plan.total_contributed),
        "Growth": formats.number(plan.interest_earned),
        "Final balance": formats.number(plan.final_value),
    }
    if years and monthly_contribution:
        reached = interest.compound_growth(current_savings, annual_rate_pct, years, monthly_contribution).final_value
        gap = f"{formats.number(abs(reached - target))} {'above' if reached >= target else 'short of'} the target"
        facts[f"At {formats.number(monthly_contribution)} a month instead"] = f"{formats.number(reached)}, {gap}"
        data |= {"planned_contribution": monthly_contribution, "planned_final_value": reached}
    notes = [CONVENTION, *fraction_warning(annual_rate_pct)]
    return Result(data | asdict(plan), [Card(title="Savings goal", headline=headline, facts=facts, notes=notes)])
