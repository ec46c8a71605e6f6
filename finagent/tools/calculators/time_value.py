"""Any one unknown of a sum now, level payments, a sum later, a rate and a time."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import checks, rates
from finagent.finance.rates import Compounding
from finagent.finance.time_value import TimeValue, Unknown, solve
from finagent.language.parameters import AnyCase, Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted, fraction_warning
from finagent.tools.calculators import shared
from finagent.tools.calculators.shared import READING, compounded, every, money, span
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

_AMOUNTS: tuple[Unknown, ...] = ("future_value", "present_value", "payment")
_PAYING_IN = "save, saving, invest, investing, deposit, add, adding, plus, annuity, ordinary annuity"
_ASKS_FOR = {
    "future_value": """future value, fv, grow to, become, be worth, end up with, will i have, would i have, turn into,
        accumulate, maturity value, maturity amount""",
    "present_value": """present value, pv, worth today, worth now, how much to start with, how much to invest today,
        need to invest today, need to invest now, should i invest today, need today""",
    "annual_rate_pct": """what rate, what interest rate, what return, what annual return, what rate of return,
        rate needed, return needed, required rate, required return""",
    "years": "how long, how many years, how many months, years to, time to",
}
_EFFECTIVE = f"{shared.RETURN}, apy, aer, cagr"
_YEARLY_RETURN = Fill(
    "rate", before=_EFFECTIVE, after=_EFFECTIVE, plain=False, needs="present_value", sets={"compounding": "annual"}
)
# In "how much can I borrow on 5,000 a month" the sum is an income, unless it is said to be paid.
_BORROWING = Fill("choice", choices={"present_value": "how much can i borrow"}, needs="payments_go")
_OWED = "pay off, repay, clear"


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    """A question must leave one unknown, and no doubt about which way its payments go."""
    given = {name for name in (*_AMOUNTS, "annual_rate_pct", "years", "multiple") if name in arguments}
    asked = arguments.get("solve_for")
    if arguments.get("payments_go") == "out" and asked != "present_value":
        is_debt = arguments.get("future_value") == 0
        return is_debt and asked == "years" and given == {*_AMOUNTS, "annual_rate_pct"}
    if "multiple" in given:
        return asked in ("years", "annual_rate_pct") and len(given - {"present_value"}) == 2 and _leaves(given, asked)
    if asked in ("years", "annual_rate_pct"):
        return _leaves(given, asked) and given & set(_AMOUNTS) == {"present_value", "future_value"}
    amounts = given & set(_AMOUNTS)
    if not ({"annual_rate_pct", "years"} <= given and amounts):
        return False
    if asked == "present_value":
        return amounts in ({"future_value"}, {"payment"})
    # With no compounding named, a sum or a monthly saving is left to `calculate_compound_growth`.
    is_ours = "compounding" in arguments or arguments.get("payments_per_year", 12) != 12
    return is_ours and "future_value" not in amounts


def _leaves(given: set[str], asked: Any) -> bool:
    return {"years", "annual_rate_pct"} - given == {asked}


@tool_spec(
    group="calculators",
    keywords="time value, time value of money, tvm, annuity, ordinary annuity, compound interest",
    words="take, does it take, will it take, would it take, my money, money, need, do i need, an investment, grow",
    bare=True,
    accepts=_is_whole,
    examples=[
        "$10,000 at 5% compounded quarterly for 10 years",
        "What is the present value of 50,000 in 8 years at 6%?",
        "What rate turns 5,000 into 13,000 in 12 years?",
        "How long does it take to double my money at 7%?",
        "simple interest on 2,500 at 3.25% for 3 years",
        "future value of an annuity of 800 a year for 4 years at 5%",
        "What is a pension of 20,000 a year for 25 years worth today?",
        "A certificate of deposit pays 4.1% with daily compounding. What does 7,500 come to at maturity?",
        "How much must I invest today to have 100k when my daughter turns 18?",
        "I save 50 every week, or 600 each quarter, at the start of the period",
        "How big a mortgage can I afford with payments of 1,800 a month?",
        "What interest rate am I paying if 48 instalments of 310 repay 12,000?",
        "How many months to pay off a 6,000 credit card balance at 22% with 250 a month?",
        "What will 40,000 buy, or cost, in 20 years with 3% inflation?",
        "solve for N, I/Y, PV, PMT or FV with continuous compounding",
        "lottery: take the lump sum or the yearly payments?",
    ],
)
def calculate_time_value(
    present_value: Annotated[
        float | Unset,
        Field(description="The sum now, or borrowed"),
        Lenient,
        Fill(
            "amount",
            before="from, start with, starting with, principal, lump sum, turn, turns",
            after="now, today, upfront, lump sum",
            beside="""invest, invested, investing, investment, deposit, deposited, put, savings, for, at, be worth,
            grow to, grow, become, future value of, fv of, i have, we have, take""",
            never="present value of, pv of",
            never_then="in",
        ),
        Fill(
            "amount",
            before=_OWED,
            beside="loan, debt, balance, credit card, credit card debt, credit card balance",
            plain=False,
            sets={"future_value": 0, "payments_go": "out"},
        ),
    ] = None,
    future_value: Annotated[
        float | Unset,
        Field(description="The sum at the end; 0 for a loan"),
        Lenient,
        Fill(
            "amount",
            before="to, to grow to, to become, to reach, into, reach, to have, to get, get to",
            after="in, received in, due in, paid in",
            plain=False,
        ),
        Fill("amount", before="present value of, pv of", plain=False, sets={"solve_for": "present_value"}),
    ] = None,
    payment: Annotated[
        float | Unset,
        Field(description="Each regular payment"),
        Lenient,
        Fill("amount", every="payments_per_year", beside=_PAYING_IN),
        Fill(
            "amount",
            every="payments_per_year",
            before="pay, paying, payment",
            after="payment",
            plain=False,
            sets={"payments_go": "out"},
        ),
    ] = None,
    annual_rate_pct: Annotated[
        float | Unset, Field(description="Percent a year"), Lenient, Fill("rate", beside=shared.EARNING), _YEARLY_RETURN
    ] = None,
    years: Annotated[float | Unset, Lenient, Fill("duration", beside="in, after")] = None,
    compounding: Annotated[
        Compounding | Unset,
        Field(description="Default: as often as the payments, or annual"),
        shared.AnyCompounding,
        Fill("choice", choices=shared.COMPOUNDING_CUES | {"simple": "simple interest"}),
    ] = None,
    payments_per_year: Annotated[shared.PerYear | Unset, Field(description="12 for monthly")] = None,
    payments_at_start: Annotated[bool, Fill("choice", choices={True: "annuity due, in advance"})] = False,
    payments_go: Annotated[
        Literal["in", "out"] | Unset, Field(description="in: they add to the balance; out: they reduce it"), AnyCase
    ] = None,
    multiple: Annotated[
        float | Unset,
        Field(gt=0, description="In place of future_value: 2 to double"),
        Fill("choice", choices={2: "double, to double", 3: "triple, to triple"}),
    ] = None,
    solve_for: Annotated[
        Unknown | Unset, Field(description="Default: the one left out"), Fill("choice", choices=_ASKS_FOR), _BORROWING
    ] = None,
) -> Result:
    """Solve for present value, future value, payment, rate or years, at any compounding. Leave out the unknown, and
    give amounts as positive numbers."""
    if multiple:
        if future_value:
            raise InputError("Give multiple or future_value, not both.")
        if payment and not present_value:
            raise InputError("Give the present_value that is to be multiplied.")
        present_value = present_value or 1
        future_value = present_value * multiple
    given: dict[Unknown, float | None] = {
        "annual_rate_pct": annual_rate_pct,
        "years": years or None,
        "future_value": future_value,
        "present_value": present_value,
        "payment": payment,
    }
    if payments_per_year and payment is None and annual_rate_pct is not None and years:
        # To say how often payments fall, and not how large they are, is to ask for that.
        solve_for = solve_for or "payment"
    unknown = _unknown(given, solve_for)
    known: dict[str, Any] = {name: value or 0 for name, value in given.items()}
    for name in _AMOUNTS:
        checks.not_negative(name.replace("_", " "), known[name])
    has_payments = bool(payment) or unknown == "payment"
    per_year = _per_year(payments_per_year, compounding) if has_payments else 1
    problem = TimeValue(
        **known,
        compounding=compounding or payments_per_year or 1,
        payments_per_year=per_year,
        payments_at_start=payments_at_start,
    )
    if payment and (payments_go or _likely_direction(problem, unknown)) == "out":
        problem = replace(problem, payment=-payment)
    solved = solve(problem, unknown)
    card = Card(
        title=_TITLES[unknown],
        headline=_answer(solved, unknown),
        facts=_facts(solved, unknown) | (_other_reading(problem, unknown) if payment and not payments_go else {}),
        notes=fraction_warning(annual_rate_pct),
    )
    data = asdict(solved) | {
        "payment": abs(solved.payment),
        "payments_go": _direction(solved) if solved.payment else None,
        "compounding": next((n for n, t in rates.TIMES_A_YEAR.items() if t == solved.compounding), solved.compounding),
        "interest": solved.interest,
        "solved_for": unknown,
    }
    return Result(data | {"result": data[unknown]}, [card])


def _unknown(given: Mapping[Unknown, float | None], asked: Unknown | None) -> Unknown:
    """An amount that is left out, and is not the unknown, is zero."""
    absent = [name for name, value in given.items() if value is None]
    if asked and given[asked]:
        raise InputError(f"{asked} is both given and to be solved for. Leave it out.")
    if not (asked or absent):
        raise InputError("Nothing is left to solve for. Leave out the one figure that you want.")
    unknown = asked or absent[0]
    if lacking := [name for name in absent if name not in (*_AMOUNTS, unknown)]:
        raise InputError(f"Only one figure can be solved for. Give {' and '.join(lacking)} too.")
    needed = 1 if unknown in _AMOUNTS else 2
    if sum(bool(given[name]) for name in _AMOUNTS) < needed:
        raise InputError(f"To find {unknown}, give at least {needed} of present_value, future_value and payment.")
    return unknown


def _per_year(given: int | None, compounding: Compounding | None) -> int:
    if not given and compounding in ("simple", "daily", "continuous"):
        raise InputError("Say how often the payment is made: set payments_per_year, such as 12 for monthly.")
    return given or rates.TIMES_A_YEAR[compounding or "annual"]


def _likely_direction(problem: TimeValue, unknown: Unknown) -> str:
    """Payments build up a future value, and are drawn from a present one."""
    if unknown in _AMOUNTS:
        return "in" if unknown == "future_value" else "out"
    paid_in = problem.present_value + problem.payment * problem.payments
    if unknown == "annual_rate_pct" and not problem.present_value:
        return "in"
    return "in" if problem.future_value >= paid_in else "out"


def _direction(solved: TimeValue) -> str:
    return "in" if solved.payment > 0 else "out"


_TITLES = {
    "present_value": "Present value",
    "future_value": "Future value",
    "payment": "Payment",
    "annual_rate_pct": "Rate",
    "years": "Time needed",
}


def _answer(solved: TimeValue, unknown: Unknown) -> str:
    match unknown:
        case "present_value":
            return f"{formats.number(solved.present_value)} today"
        case "future_value":
            answer = f"{formats.number(solved.future_value)} after {span(solved.years)}"
            # A question about simple interest asks for the interest as often as for the total.
            is_simple = solved.compounding == "simple"
            return f"{answer}, of which {formats.number(solved.interest)} is interest" if is_simple else answer
        case "payment":
            return f"{formats.number(abs(solved.payment))} {every(solved.payments_per_year)}"
        case "annual_rate_pct":
            return f"{formats.percent(solved.annual_rate_pct)} a year, {compounded(solved.compounding)}"
        case "years":
            return f"{formats.number(solved.years)} years"


def _reading(solved: TimeValue, unknown: Unknown) -> str:
    parts = []
    if unknown == "present_value":
        parts.append("a sum today")
    elif solved.present_value:
        parts.append(f"{money(solved.present_value)} {'at the start' if solved.payment else 'once'}")
    if solved.payment:
        amount = "so much" if unknown == "payment" else money(abs(solved.payment))
        when = "start" if solved.payments_at_start else "end"
        parts.append(f"{amount} {every(solved.payments_per_year)} paid {_direction(solved)} at each period's {when}")
    if unknown != "annual_rate_pct":
        parts.append(f"at {formats.exact(solved.annual_rate_pct)}% a year {compounded(solved.compounding)}")
    if unknown != "years":
        parts.append(f"for {span(solved.years)}")
    if unknown != "future_value":
        parts.append(f"ending at {money(solved.future_value)}")
    return ", ".join(parts)


def _facts(solved: TimeValue, unknown: Unknown) -> dict[str, str]:
    facts = {READING: _reading(solved, unknown)}
    if solved.payment and unknown == "years":
        facts["Payments"] = f"{math.ceil(solved.payments - 1e-6):,}, rounded up"
    elif solved.payment:
        total = formats.number(abs(solved.payment) * solved.payments)
        facts["Payments"] = f"{counted(round(solved.payments), 'payment')}, {total} in all"
    facts["Interest"] = formats.number(solved.interest)
    if solved.compounding not in ("simple", "annual", 1):
        effective = rates.effective_pct(solved.annual_rate_pct, solved.compounding)
        facts["Effective rate"] = f"{formats.percent(effective)} a year"
    return facts


def _other_reading(problem: TimeValue, unknown: Unknown) -> dict[str, str]:
    """Amounts without signs do not say which way the payments go, so the other answer is shown if there is one."""
    with suppress(InputError):
        if unknown == "future_value" and not problem.present_value:
            other = solve(replace(problem, payment=-problem.payment), "present_value")
            return {"Present value of the payments": formats.number(other.present_value)}
        if unknown in _AMOUNTS or (problem.present_value and problem.future_value):
            other = solve(replace(problem, payment=-problem.payment), unknown)
            return {f"If the payments are paid {_direction(other)} instead": _answer(other, unknown)}
    return {}
