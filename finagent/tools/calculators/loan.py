"""The payments on a loan, its schedule, and what is still owed along the way."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal

from dateutil.relativedelta import relativedelta
from pydantic import Field

from finagent.errors import InputError
from finagent.finance import checks, loans
from finagent.finance.loans import Instalment, Loan
from finagent.language.parameters import AnyCase, Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted, fraction_warning, rate, term
from finagent.tools.calculators.loan_sheets import loan_sheets
from finagent.tools.calculators.shared import READING, is_whole_months, money
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

MAX_ROWS = 40
_LOANS = "loan, mortgage, home loan, car loan, auto loan, personal loan, student loan, business loan, debt"
_DOWN_BEFORE = "down payment, down payment of, deposit of, put down, putting down"
_DOWN_AFTER = "down, down payment, deposit"

_TERM = Fill("duration", beside=f"term, tenure, monthly payment, {_LOANS}", never_then="mortgage", when=is_whole_months)
# A rate is fixed for a few years of a longer loan, unless it is fixed for as long as mortgages run.
_FIXED_TERM = Fill(
    "duration", after="fixed, fixed rate, mortgage", beside=_LOANS, plain=False, when=lambda years: years >= 15
)


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    """ "A 300,000 mortgage with 20% down" leaves open whether 300,000 is the price or the loan."""
    downs = len({"down_payment", "down_payment_pct"} & set(arguments))
    if "price" in arguments:
        return downs == 1 and "principal" not in arguments
    return "principal" in arguments and not downs


@tool_spec(
    group="calculators",
    keywords=f"""{_LOANS}, emi, borrow, borrowing, borrowed, repayment, instalment, installment, monthly payment,
        monthly repayment, monthly instalment, payment, car note, financing, amortize, amortise,
        amortization schedule, amortisation schedule, down, down payment""",
    words="""total interest, total cost, cost, pay each month, pay per month, pay a month, pay monthly, cost per month,
        cost a month, monthly cost, how much interest, will i pay, do i pay, would i pay, take out, taking out""",
    accepts=_is_whole,
    sheets=loan_sheets,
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
        "A 450,000 house with 20% down at 6% for 30 years",
        "How much sooner is my mortgage paid off if I overpay 200 a month?",
        "What will I still owe on the loan after 7 years?",
        "Show the amortization schedule",
    ],
)
def calculate_loan_payment(
    *,
    principal: Annotated[
        float | Unset,
        Field(description="Amount borrowed"),
        Lenient,
        Fill(
            "amount",
            before=f"{_LOANS}, borrow, borrowing, borrowed, financing, amortize, amortise, take out, taking out",
            after=_LOANS,
            beside="for, amortization schedule, amortisation schedule",
            never="payment of, repayment of, instalment of, emi of, pay, paying, deposit, interest of",
        ),
    ] = None,
    annual_rate_pct: Annotated[
        float, Field(description="Percent a year"), Lenient, Fill("rate", beside=f"interest, rate, apr, {_LOANS}")
    ],
    years: Annotated[float, Field(description="The whole term"), Lenient, _TERM, _FIXED_TERM],
    price: Annotated[
        float | Unset,
        Field(description="In place of principal, with a down payment"),
        Lenient,
        Fill(
            "amount",
            before="price, price of, costs, costing",
            after="house, home, car, property, flat, apartment, condo",
            never_then=_LOANS,
            plain=False,
        ),
    ] = None,
    down_payment: Annotated[float, Lenient, Fill("amount", before=_DOWN_BEFORE, after=_DOWN_AFTER, plain=False)] = 0,
    down_payment_pct: Annotated[float, Lenient, Fill("rate", before=_DOWN_BEFORE, after=_DOWN_AFTER, plain=False)] = 0,
    extra_monthly: Annotated[
        float,
        Field(description="Paid on top each month"),
        Lenient,
        Fill(
            "amount",
            before="extra, an extra, pay an extra, paying an extra, overpay, overpaying, extra payment of",
            after="extra",
            every="month",
            plain=False,
        ),
    ] = 0,
    lump_sum: Annotated[float, Field(description="Paid on top once"), Lenient] = 0,
    lump_sum_after_years: Annotated[float, Field(description="Default: with the first payment"), Lenient] = 0,
    balance_after_years: Annotated[
        float | Unset,
        Field(description="To find what is still owed"),
        Lenient,
        Fill(
            "duration",
            before="balance after, remaining balance after, owe after, still owe after, owed after, left after",
            plain=False,
        ),
    ] = None,
    balance_on: Annotated[date | Unset, Field(description="YYYY-MM-DD; needs first_payment")] = None,
    first_payment: Annotated[date | Unset, Field(description="YYYY-MM-DD")] = None,
    schedule: Annotated[
        Literal["yearly", "monthly"] | Unset,
        Field(description="Only if asked"),
        AnyCase,
        Fill(
            "choice",
            choices={
                "yearly": "schedule, amortization schedule, amortisation schedule, amortization table, year by year",
                "monthly": "monthly schedule, monthly amortization schedule, month by month",
            },
        ),
    ] = None,
) -> Result:
    """Monthly payment and total interest of a loan or mortgage, with any down payment or extra payments. Also its
    schedule, and the balance at a later time."""
    borrowed = _borrowed(principal, price, down_payment, down_payment_pct)
    lump_sum_month = checks.whole_months(lump_sum_after_years) if lump_sum_after_years else 1
    agreed = loans.loan_payment(borrowed, annual_rate_pct, years)
    loan = loans.loan_payment(borrowed, annual_rate_pct, years, extra_monthly, lump_sum, lump_sum_month)

    reading = [f"{money(borrowed)} borrowed at {rate(annual_rate_pct)}, repaid monthly over {term(agreed.months)}"]
    if price:
        reading.insert(0, f"{money(price)} less {money(price - borrowed)} down")
    if extra_monthly:
        reading.append(f"with {money(extra_monthly)} extra each month")
    if lump_sum:
        reading.append(f"with {money(lump_sum)} extra once, at payment {lump_sum_month}")
    headline = f"{formats.number(loan.monthly_payment + extra_monthly)} a month for {term(loan.months)}"
    facts = {
        READING: ", ".join(reading),
        "Payments": str(loan.months),
        "Total interest": formats.number(loan.total_interest),
        "Total paid": formats.number(loan.total_paid),
    }
    data: dict[str, Any] = {"principal": borrowed, "annual_rate_pct": annual_rate_pct, "years": years}
    data |= {name: getattr(loan, name) for name in ("months", "monthly_payment", "total_paid", "total_interest")}
    if price:
        data |= {"price": price, "down_payment": price - borrowed}
    if extra_monthly or lump_sum:
        saved, sooner = agreed.total_interest - loan.total_interest, agreed.months - loan.months
        facts["Regular payment"] = formats.number(loan.monthly_payment)
        facts["Saved by paying extra"] = f"{formats.number(saved)} of interest, and {term(sooner)}"
        data |= {"extra_monthly": extra_monthly, "lump_sum": lump_sum, "interest_saved": saved, "months_saved": sooner}
    if lump_sum:
        data["lump_sum_month"] = lump_sum_month
    if (made := _payments_made(balance_after_years, balance_on, first_payment)) is not None:
        so_far = loans.combined(loan.schedule[:made])
        facts["Monthly payment"] = headline
        facts["Paid by then"] = (
            f"{formats.number(so_far.interest)} of interest and {formats.number(so_far.principal)} of principal"
        )
        headline = f"{formats.number(so_far.balance)} still owed after {counted(so_far.month, 'payment')}"
        data |= {"balance": so_far.balance, "payments_made": so_far.month, "interest_paid": so_far.interest}
    notes = ["Fixed rate, compounded monthly, paid at the end of each month. No fees, tax or insurance."]
    table = None
    if schedule:
        data["schedule"] = rows = _rows(loan, schedule)
        table = _table(rows[:MAX_ROWS], schedule)
        if rows[MAX_ROWS:]:
            notes.append(f"The first {MAX_ROWS} of {len(rows)} rows are shown. --json has them all.")
    notes += fraction_warning(annual_rate_pct)
    return Result(data, [Card(title="Loan payment", headline=headline, facts=facts, table=table, notes=notes)])


def _borrowed(principal: float | None, price: float | None, down: float, down_pct: float) -> float:
    checks.not_negative("down payment", min(down, down_pct))
    if not price:
        if principal is None or down or down_pct:
            raise InputError("Give principal, the amount borrowed, or else price and a down payment.")
        return principal
    checks.positive("price", price)
    from_share = price * down_pct / 100
    if down and down_pct and abs(down - from_share) > 1:
        raise InputError(f"{down_pct:g}% of the price is not {down:,.2f}. Give one down payment.")
    down = down or from_share
    if down >= price:
        raise InputError("The down payment covers the price, so nothing is borrowed. Check the two.")
    if principal and down and abs(price - down - principal) > 1:
        raise InputError("The price less the down payment is not the principal. Leave out principal.")
    return principal or price - down


def _payments_made(after_years: float | None, on: date | None, first_payment: date | None) -> int | None:
    if on is None:
        return checks.whole_months(after_years) if after_years else None
    if after_years or first_payment is None or on < first_payment:
        raise InputError("With balance_on, give a first_payment on or before it, and no balance_after_years.")
    elapsed = relativedelta(on, first_payment)
    return elapsed.years * 12 + elapsed.months + 1


def _rows(loan: Loan, schedule: str) -> list[Instalment]:
    return loans.by_year(loan.schedule) if schedule == "yearly" else list(loan.schedule)


def _table(rows: list[Instalment], schedule: str) -> Table:
    cells = [
        [str(number), *map(formats.number, (row.paid, row.interest, row.principal, row.balance))]
        for number, row in enumerate(rows, 1)
    ]
    period = "Year" if schedule == "yearly" else "Month"
    return Table(columns=[period, "Paid", "Interest", "Principal", "Balance"], rows=cells)
