"""A discounted cash flow valuation of the user's own figures."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from finagent.finance.cashflows import discounted_cash_flow
from finagent.language.parameters import Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted, fraction_warning, rate
from finagent.tools.calculators.dcf_sheet import dcf_sheet
from finagent.tools.calculators.shared import READING
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

ASSUMED = {"growth_rate_pct": 5, "discount_rate_pct": 10, "terminal_growth_pct": 2.5, "years": 5, "net_debt": 0}


DISCOUNT_RATE = Fill(
    "rate",
    before="discount rate, discount rate of, discounted at, discount at, wacc, wacc of, cost of capital, hurdle rate",
    after="discount, discount rate, wacc, cost of capital, hurdle rate",
)
GROWTH_RATE = Fill(
    "rate",
    before="growth, growth of, growth rate, growing, growing at, grow, grows, grow it, rises",
    after="growth",
    plain=False,
)
TERMINAL_GROWTH = Fill(
    "rate",
    before="terminal, terminal growth, terminal growth of, terminal growth rate, perpetual growth",
    after="terminal, terminal growth, perpetual growth, for ever, forever, after that, thereafter",
    plain=False,
)


@tool_spec(
    group="calculators",
    keywords="dcf, discounted cash flow, intrinsic value, fair value, terminal growth, terminal value",
    words="""valuation, value, model, run, company, business, per share, forecast, growing, rate, with, calculate, made,
        using, last year, firm""",
    sheets=dcf_sheet,
    examples=[
        "DCF with free cash flow of 5 billion, 8% growth and a 10% discount rate",
        "What's the intrinsic value of a company making 200m in FCF?",
        "Run a discounted cash flow valuation",
        "fair value per share: FCF 1.2bn, WACC 9%, terminal growth 2%, 400m shares",
        "What is a business that throws off 300,000 a year in cash worth?",
        "two-stage model, ten years at 12% then 3% for ever",
        "Value this firm from its future cash generation, with net debt of 2 billion",
        "Gordon growth terminal value and enterprise value",
        "How does the valuation change if I raise the WACC to 11%?",
        "What should I pay for a shop clearing 90k a year and growing 4%?",
        "dcf fcf 750 growth 6 discount 9.5",
        "equity value from projected owner earnings",
    ],
)
def calculate_dcf(
    free_cash_flow: Annotated[
        float,
        Field(description="Last year's, in full"),
        Lenient,
        Fill("amount", before="fcf, fcf of, free cash flow, free cash flow of", after="fcf, free cash flow"),
    ],
    growth_rate_pct: Annotated[
        float | Unset,
        Field(description="Percent a year, default 5"),
        Lenient,
        GROWTH_RATE,
    ] = None,
    discount_rate_pct: Annotated[
        float | Unset,
        Field(description="Percent, default 10"),
        Lenient,
        Fill("rate", before=DISCOUNT_RATE.before, after=DISCOUNT_RATE.after, plain=False),
    ] = None,
    terminal_growth_pct: Annotated[
        float | Unset,
        Field(description="Percent, default 2.5"),
        Lenient,
        TERMINAL_GROWTH,
    ] = None,
    years: Annotated[int | Unset, Field(description="1 to 50, default 5"), Fill("duration")] = None,
    net_debt: Annotated[
        float | Unset,
        Field(description="Debt less cash, default 0"),
        Lenient,
        Fill("amount", before="net debt, net debt of", after="net debt, of net debt, in net debt", plain=False),
    ] = None,
    shares: Annotated[
        float | Unset,
        Field(description="Shares outstanding, for a value per share"),
        Lenient,
        Fill("amount", before="shares, shares outstanding", after="shares, shares outstanding", plain=False),
    ] = None,
) -> Result:
    """Value a business by discounted cash flow (DCF), from its free cash flow."""
    given = {
        "growth_rate_pct": growth_rate_pct,
        "discount_rate_pct": discount_rate_pct,
        "terminal_growth_pct": terminal_growth_pct,
        "years": years,
        "net_debt": net_debt,
    }
    assumed = [name for name, value in given.items() if value is None]
    used: dict[str, Any] = {name: ASSUMED[name] if value is None else value for name, value in given.items()}
    shares = shares or None
    value = discounted_cash_flow(free_cash_flow, shares=shares, **used)

    def restated(name: str, text: str) -> str:
        return f"{text} (assumed)" if name in assumed else text

    headline = f"equity value {_amount(value.equity_value)}"
    if value.value_per_share is not None:
        headline = f"{formats.price(value.value_per_share)} a share, {headline}"
    notes = ["Flows fall at year end. Small changes in the rates move the result a lot."]
    if value.equity_value <= 0:
        notes.insert(0, "Net debt exceeds the value of the business, which leaves nothing for the shares.")
    reading = [
        f"last year's free cash flow of {_amount(free_cash_flow)}",
        restated("growth_rate_pct", f"growing {rate(used['growth_rate_pct'])}"),
        restated("years", f"for {counted(used['years'], 'year')}"),
        restated("terminal_growth_pct", f"then {rate(used['terminal_growth_pct'])} for ever"),
        restated("discount_rate_pct", f"discounted at {rate(used['discount_rate_pct'])}"),
    ]
    card = Card(
        title="Discounted cash flow",
        headline=headline,
        facts={
            READING: ", ".join(reading),
            "Enterprise value": _amount(value.enterprise_value),
            "Of which terminal value": formats.percent(value.terminal_share_pct),
            "Net debt": restated("net_debt", _amount(used["net_debt"])),
            "Shares": _amount(shares).removesuffix(".00") if shares else formats.UNKNOWN,
        },
        notes=[*notes, *fraction_warning(growth_rate_pct, discount_rate_pct, terminal_growth_pct)],
    )
    inputs = {"free_cash_flow": free_cash_flow, **used, "shares": shares, "assumed": assumed}
    return Result(inputs | asdict(value), [card])


def _amount(value: float) -> str:
    return formats.compact(value) if abs(value) >= 1e6 else formats.number(value)
