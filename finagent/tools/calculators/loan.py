"""The payments on a loan."""

from dataclasses import asdict
from typing import Annotated

from pydantic import Field

from finagent.finance import interest
from finagent.language.parameters import Fill
from finagent.tools import formats
from finagent.tools.amounts import Lenient, fraction_warning, rate, term
from finagent.tools.calculators.growth import Rate, Years
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

_BORROWED = Fill("amount", never="payment, repayment, instalment, emi, pay, paying, deposit, interest")


@tool_spec(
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
