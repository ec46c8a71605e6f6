"""The internal rate of return and present value of cash flows."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from datetime import date
from typing import Annotated, Any

from pydantic import Field

from finagent.finance.cashflows import Appraisal, appraise
from finagent.language.parameters import Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, Listed, fraction_warning
from finagent.tools.calculators.dcf import DISCOUNT_RATE
from finagent.tools.calculators.shared import READING
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

MAX_FLOWS_SHOWN = 8


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    """Flows with no sign written leave open which of them were paid in."""
    flows = arguments["cash_flows"]
    return bool(min(flows) < 0 < max(flows)) and len(arguments.get("dates", flows)) == len(flows)


@tool_spec(
    group="calculators",
    keywords="irr, xirr, npv, xnpv, internal rate of return, net present value, money-weighted",
    words="""cash flow, cash flows, cashflows, flows, project, investment, then, and, annual cash flows,
        yearly cash flows""",
    accepts=_is_whole,
    examples=[
        "IRR of -1000, 300, 400, 500",
        "NPV at 10% of -50,000 followed by 15,000 a year for five years",
        "What's the internal rate of return on this project?",
        "XIRR: paid 10,000 on 2021-03-01, 5,000 on 2022-06-15, got back 19,000 on 2024-12-31",
        "A machine costs 80k and saves 25k a year for four years. Is it worth it at an 8% hurdle rate?",
        "net present value of these cash flows",
        "I put 200k into a rental, got 14k a year and sold for 260k in year 5. What did it yield?",
        "money-weighted return of my deposits and withdrawals",
        "What are payments of 5,000 in each of the next three years worth today at 6%?",
        "At what discount rate does this deal break even?",
        "capital budgeting: outlay 2m, inflows 600k, 800k, 900k",
        "I lent a friend 3,000 and got 1,000, 1,200 and 1,300 back. What rate did I earn?",
        "annualised return on irregular dated payments",
        "Does this investment clear our cost of capital?",
    ],
)
def calculate_irr(
    cash_flows: Annotated[
        list[Annotated[float, Lenient]],
        Field(description="In order, one a year; money paid in is negative"),
        Listed,
        Fill("amount", beside="irr, xirr, npv, internal rate of return, cash flows, cashflows, flows, for"),
    ],
    dates: Annotated[
        list[date] | Unset,
        Field(description="YYYY-MM-DD of each flow, only if given"),
        Listed,
        Fill("day"),
    ] = None,
    discount_rate_pct: Annotated[
        float | Unset, Field(description="Percent, for NPV"), Lenient, replace(DISCOUNT_RATE, beside="of")
    ] = None,
) -> Result:
    """Internal rate of return (IRR) and net present value (NPV) of a list of cash flows."""
    found = appraise(cash_flows, dates, discount_rate_pct)
    irr = found.rates_pct[0] if len(found.rates_pct) == 1 else None
    rates = " or ".join(formats.percent(each) for each in found.rates_pct)
    answers = [f"IRR {rates} a {'year' if dates else 'period'}" if rates else "no IRR"]
    if discount_rate_pct is not None:
        answers.append(f"NPV {formats.number(found.npv)} at {formats.exact(discount_rate_pct)}%")
    flows = [formats.exact(flow) + (f" on {dates[index]}" if dates else "") for index, flow in enumerate(cash_flows)]
    if len(flows) > (shown := MAX_FLOWS_SHOWN // 2 if dates else MAX_FLOWS_SHOWN):
        flows[shown - 1 : -1] = [f"({len(flows) - shown} more)"]
    timing = (
        f"Discounted to {min(dates)}, by actual days over 365."
        if dates
        else "One flow a period, so rates are yearly if the flows are. The first is today's and is not discounted."
    )
    # A spreadsheet's NPV starts a period from now, as do most questions about payments still to come.
    later = None
    if found.npv is not None and discount_rate_pct and not dates and not found.sign_changes and cash_flows[0]:
        later = found.npv / (1 + discount_rate_pct / 100)
    card = Card(
        title="Cash flows",
        headline=", ".join(answers),
        facts={
            READING: "; ".join(flows) + ("" if dates else ", a period apart, the first today"),
            "Paid in": formats.number(found.paid_in),
            "Received": formats.number(found.received),
            "NPV if the first flow is a period away": formats.number(later),
        },
        notes=[*_irr_caveats(found, cash_flows, dates), timing, *fraction_warning(discount_rate_pct)],
    )
    inputs = {"cash_flows": cash_flows, "dates": dates or None, "discount_rate_pct": discount_rate_pct}
    return Result(inputs | {"irr_pct": irr} | asdict(found), [card])


def _irr_caveats(found: Appraisal, flows: list[float], dates: list[date] | None) -> list[str]:
    if found.sign_changes > 1:
        return [f"The flows change sign {found.sign_changes} times, so they can have several IRRs or none. Go by NPV."]
    if not found.sign_changes:
        return ["An IRR needs money both paid in (negative) and received (positive)."]
    if not found.rates_pct:
        return ["The rate is too extreme to be found. Check the amounts and dates."]
    notes = []
    in_order = [flow for _, flow in sorted(zip(dates, flows, strict=True))] if dates else flows
    if next(filter(None, in_order)) > 0:
        notes.append("Money is received first, as with a loan, so this rate is a cost and not a return.")
    if dates and (max(dates) - min(dates)).days < 365:
        notes.append("The flows span less than a year, and the rate supposes the same pace for a full one.")
    return notes
