"""One Treasury's terms, and an estimate of its price."""

from typing import Annotated

from pydantic import Field

from finagent.economy.records import Security
from finagent.economy.service import Economy
from finagent.errors import FinagentError
from finagent.language.parameters import Fill
from finagent.tools import formats
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="bonds",
    keywords="cusip, isin",
    words="treasury, bond, note, bill, t-bill, terms, price, yield, coupon, maturity, look up",
    examples=[
        "Look up CUSIP 91282CJJ1",
        "When does Treasury 912810TV0 mature, and what is its coupon?",
        "What is my T-bill 912797GK7 worth today?",
        "terms and auction result of the note with ISIN US91282CJZ59",
        "What are Ford's corporate bonds trading at?",
        "price of a municipal bond by its CUSIP",
        "Find the yield on Verizon's 2033 notes",
        "My statement lists a security 91282CHT1. What is it?",
        "Estimate the value of the Treasury note with this nine-character identifier",
        "When was 912828YK0 issued, and on which dates does it pay interest?",
        "details of one particular government bond issue",
        "Can you get me a quote on a Boeing bond?",
    ],
)
def get_bond(
    economy: Economy, cusip: Annotated[str, Field(description="Or ISIN"), Fill("text", before="cusip, isin")]
) -> Result:
    """A US Treasury's terms by CUSIP, and its price estimated from the yield curve. Corporate bonds have no free
    prices."""
    security = economy.security(cusip)
    facts = _terms(security)
    title = f"US Treasury {security.kind} {security.cusip}"
    try:
        value = economy.estimate(security)
    except FinagentError as reason:
        card = Card(title=title, facts=facts, notes=[f"No price is estimated. {reason}"])
        return Result(security.model_dump() | {"estimate": None}, [card], [security])
    facts |= {
        "Estimated yield": formats.percent(value.yield_pct),
        "Accrued interest": formats.number(value.accrued_interest or None, 3),
        "Modified duration": formats.number(value.modified_duration),
    }
    notes = ["This is an estimate from the curve's yield for the time left, not a quote. A dealer's price will differ."]
    if security.kind == "TIPS":
        notes.append("The yield is real. Multiply the price by the index ratio, the inflation since it was issued.")
    headline = f"estimated at {formats.number(value.clean_price)} per 100 of face value on {value.day}"
    card = Card(title=title, headline=headline, facts=facts, notes=notes)
    return Result(security.model_dump() | {"estimate": value}, [card], [value, security])


def _terms(security: Security) -> dict[str, str]:
    facts = {"First issued": str(security.first_issued), "Maturity": str(security.maturity)}
    if security.coupon_pct is not None:
        facts["Coupon"] = f"{formats.exact(security.coupon_pct)}% a year, paid twice a year"
    results = (
        ("price {}", security.auction_price),
        ("discount rate {}%", security.auction_discount_rate_pct),
        ("yield {}%", security.auction_yield_pct),
    )
    if known := [text.format(formats.exact(figure)) for text, figure in results if figure is not None]:
        facts[f"At auction on {security.auction_date}"] = ", ".join(known)
    return facts
