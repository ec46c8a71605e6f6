"""How long a pot lasts, what it can pay, or how large it must be."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import checks
from finagent.finance.withdrawals import Terms, draw, pot_per_unit
from finagent.language.parameters import Fill, Unset
from finagent.tools import charting, formats
from finagent.tools.amounts import Lenient, counted, fraction_warning, rate
from finagent.tools.calculators import shared
from finagent.tools.calculators.shared import READING, compounded, every, money, span
from finagent.tools.cards import Card
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

_TAKING = "withdraw, withdrawing, withdrawal, withdrawals, take out, taking, taking out, spend, spending, draw, drawing"
# "Withdraw 4%" is a share of the pot, and no rate of growth.
_GROWTH = Fill("rate", beside=shared.EARNING, never=_TAKING, never_then=_TAKING)


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    return "pot" in arguments and "withdrawal" in arguments and "years" not in arguments


@tool_spec(
    group="calculators",
    keywords="last, last me, run out, swp, systematic withdrawal",
    words="how long, how many years, when, my money, my savings, money",
    accepts=_is_whole,
    charted=charting.again,
    examples=[
        "How long will 500,000 last if I withdraw 3,000 a month at 5%?",
        "When does my retirement money run out?",
        "How much can I take out each month from 800k for 30 years?",
        "How big a nest egg do I need to spend 50,000 a year, rising with inflation?",
        "SWP of 40,000 from a corpus of 60 lakh at 8%",
        "Can I retire on 1.2 million if I live on 60k a year?",
        "pension drawdown with 3% inflation",
        "Will my savings outlive me?",
        "Is the 4% rule safe for 35 years at a 5% return?",
        "What is left of the pot after ten years of withdrawals?",
        "runway: 90,000 in the bank and I burn 4,500 monthly",
        "What income can 650,000 sustain from 60 to 95?",
        "I draw 2,000 monthly from an inheritance of 300k. When is it gone?",
        "safe spending rate in retirement",
    ],
)
def calculate_withdrawals(
    pot: Annotated[
        float | Unset,
        Field(description="The savings at the start"),
        Lenient,
        Fill("amount", before="from, i have, we have", after="last, pot, saved, in savings, corpus", never=_TAKING),
    ] = None,
    withdrawal: Annotated[
        float | Unset,
        Field(description="Each withdrawal, in the first year"),
        Lenient,
        Fill("amount", every="withdrawals_per_year", beside=f"{_TAKING}, at"),
    ] = None,
    years: Annotated[float | Unset, Field(description="Omit to find how long it lasts"), Lenient] = None,
    withdrawals_per_year: Annotated[shared.PerYear, Field(description="Default 12; 1 for yearly")] = 12,
    annual_rate_pct: Annotated[float, Field(description="Growth in percent a year, default 0"), Lenient, _GROWTH] = 0,
    inflation_pct: Annotated[
        float, Field(description="Yearly rise of the withdrawal, default 0"), Lenient, shared.INFLATION
    ] = 0,
) -> Result:
    """How long savings last under regular withdrawals, with inflation. Or leave out the withdrawal or the pot, to find
    that."""
    if years:
        checks.duration(years)
    terms, often = Terms(annual_rate_pct, inflation_pct, withdrawals_per_year), every(withdrawals_per_year)
    reading = [
        f"{money(pot) if pot else 'a pot'} at {rate(annual_rate_pct)} {compounded(withdrawals_per_year)}",
        f"less {money(withdrawal) if withdrawal else 'so much'} {often} at each period's end",
        f"raised {formats.exact(inflation_pct)}% each year" if inflation_pct else "never raised for inflation",
        *([f"for {span(years)}"] if years else []),
    ]
    headline = ""
    if years and withdrawal and not pot:
        checks.positive("withdrawal", withdrawal)
        pot = checks.result(withdrawal * pot_per_unit(terms, years))
        headline = f"a pot of {formats.number(pot)} is needed"
    elif years and pot and not withdrawal:
        withdrawal = pot / pot_per_unit(terms, years)
        headline = f"{formats.number(withdrawal)} {often}" + (" in the first year" if inflation_pct else "")
    elif not (pot and withdrawal):
        raise InputError("Give at least two of pot, withdrawal and years.")

    horizon = years or checks.MAX_YEARS
    drawn = draw(pot, withdrawal, terms, horizon)
    runs_out = drawn.withdrawals < round(horizon * withdrawals_per_year)
    lasts = drawn.withdrawals / withdrawals_per_year
    facts = {READING: ", ".join(reading)}
    data: dict[str, Any] = {
        "pot": pot,
        "withdrawal": withdrawal,
        "withdrawals_per_year": withdrawals_per_year,
        "annual_rate_pct": annual_rate_pct,
        "inflation_pct": inflation_pct,
        "runs_out": runs_out,
        "years": lasts if runs_out or years else None,
    }
    if runs_out or years:
        outcome = f"it lasts {span(lasts)}" if runs_out else f"{formats.number(checks.result(drawn.left))} is left"
        headline = headline or outcome
        total = formats.number(checks.result(drawn.total_withdrawn))
        facts["Withdrawn"] = f"{total} in {counted(drawn.withdrawals, 'full withdrawal')}"
        if inflation_pct:
            facts["The last of them"] = formats.number(drawn.last_withdrawal)
        if runs_out:
            facts["Left, too little for another"] = formats.number(drawn.left)
        data |= {"withdrawals": drawn.withdrawals, "total_withdrawn": drawn.total_withdrawn, "left": drawn.left}
    left = dict([*enumerate([pot, *drawn.balances]), (lasts, drawn.left)])
    card = Card(
        title="Withdrawals",
        headline=headline or f"it does not run out in {checks.MAX_YEARS} years",
        facts=facts,
        chart=Chart.lines("What is left", "", {"Pot": left.items()}, over="Years") if runs_out or years else None,
        notes=[
            "The return is the same every year, and nothing is taxed. Poor early years would empty the pot sooner.",
            *fraction_warning(annual_rate_pct, inflation_pct),
        ],
    )
    return Result(data, [card])
