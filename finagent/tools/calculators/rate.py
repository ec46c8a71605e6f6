"""One rate expressed as another: effective, nominal, real, after tax, or its taxable equivalent."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from finagent.errors import InputError
from finagent.finance import checks, rates
from finagent.finance.rates import Compounding
from finagent.language.parameters import AnyCase, Fill, Unset
from finagent.tools import formats
from finagent.tools.amounts import Lenient, fraction_warning, rate
from finagent.tools.calculators import shared
from finagent.tools.calculators.shared import READING, compounded
from finagent.tools.cards import Card
from finagent.tools.spec import Result, tool_spec

Kind = Literal["effective", "nominal", "real", "after_tax", "tax_equivalent"]

_NEEDS = {
    "effective": "compounding",
    "nominal": "compounding",
    "real": "inflation_pct",
    "after_tax": "tax_rate_pct",
    "tax_equivalent": "tax_rate_pct",
}
_ASKS_FOR = {
    "effective": """effective rate, effective annual rate, effective interest rate, effective annual yield,
        effective yield, ear, apy of, apy on, apy for, aer of, to apy, as apy""",
    "real": "real return, real rate, real rate of return, real interest rate, real yield, inflation-adjusted return",
    "after_tax": "after-tax return, after-tax yield, after-tax rate, after tax return, after tax yield",
    "tax_equivalent": "tax-equivalent yield, tax equivalent yield, taxable equivalent, taxable equivalent yield",
}
_TAX = "tax, tax rate, tax bracket, bracket, marginal rate, marginal tax rate"


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    return set(arguments) == {"rate_pct", "kind", _NEEDS.get(arguments.get("kind", ""))}


@tool_spec(
    group="calculators",
    accepts=_is_whole,
    examples=[
        "Effective annual rate of 6% compounded monthly",
        "Real return on 7% with 3% inflation",
        "Tax-equivalent yield of 3.5% at a 32% tax rate",
        "Convert an APR of 19.9% to APY",
        "What nominal rate gives an AER of 5%?",
        "My savings pay 4% and prices rise 5%. Am I losing purchasing power?",
        "Is a tax-free municipal bond at 3% better than a taxable one at 4.5%?",
        "What do I keep of a 5% yield after 40% tax?",
        "What does 1.5% a month come to over a year?",
        "Fisher equation, inflation-adjusted interest rate",
        "Which pays more, 4.9% compounded daily or 5% paid yearly?",
        "What is my card's 24% really costing a year once interest compounds?",
        "after-tax, after-inflation yield on a 5.2% deposit",
        "continuously compounded equivalent of 8%",
    ],
)
def calculate_rate(
    rate_pct: Annotated[
        float,
        Field(description="The rate that is known, in percent a year"),
        Lenient,
        Fill(
            "rate",
            beside="interest, return, yield, rate, nominal, nominal rate, nominal return, apr, muni, municipal bond",
        ),
    ],
    kind: Annotated[Kind, Field(description="The rate to find"), AnyCase, Fill("choice", choices=_ASKS_FOR)],
    compounding: Annotated[
        Compounding | Unset,
        Field(description="Of the nominal rate"),
        shared.AnyCompounding,
        Fill("choice", choices=shared.COMPOUNDING_CUES),
    ] = None,
    inflation_pct: Annotated[float | Unset, Field(description="For real"), Lenient, shared.INFLATION] = None,
    tax_rate_pct: Annotated[
        float | Unset,
        Field(description="For after_tax, tax_equivalent, or real after tax"),
        Lenient,
        Fill("rate", before=f"{_TAX}, tax rate of, taxed at", after=_TAX, plain=False),
    ] = None,
) -> Result:
    """Convert an interest rate or yield: effective (APY) or nominal (APR), real after inflation, after tax, or
    tax-equivalent."""
    given = {"compounding": compounding, "inflation_pct": inflation_pct, "tax_rate_pct": tax_rate_pct}
    if given[_NEEDS[kind]] is None:
        raise InputError(f"To find the {kind.replace('_', '-')} rate, give {_NEEDS[kind]}.")
    checks.rate("rate", rate_pct)
    found, steps = _convert(rate_pct, kind, compounding, inflation_pct, tax_rate_pct)
    card = Card(
        title=f"{kind.replace('_', '-').capitalize()} rate",
        headline=f"{formats.percent(found)} a year",
        facts={READING: ", ".join([rate(rate_pct), *steps])},
        notes=fraction_warning(rate_pct, inflation_pct),
    )
    return Result({"rate_pct": rate_pct, "kind": kind, **given, "result_pct": found}, [card])


def _convert(
    pct: float, kind: Kind, compounding: Compounding | None, inflation_pct: float | None, tax_pct: float | None
) -> tuple[float, list[str]]:
    """The rate, and each step in words. Compounding comes first, then tax, then inflation."""
    if (inflation_pct and kind != "real") or (tax_pct and _NEEDS[kind] == "compounding"):
        raise InputError("Set kind to real to allow for inflation, and to after_tax to allow for tax alone.")
    if compounding and kind == "nominal":
        return rates.nominal_pct(pct, compounding), [f"effective, as a rate {compounded(compounding)}"]
    steps = []
    if compounding:
        pct = rates.effective_pct(pct, compounding)
        steps.append(compounded(compounding))
    if tax_pct is not None and kind == "tax_equivalent":
        pct = rates.tax_equivalent_pct(pct, tax_pct)
        steps.append(f"free of tax, against a rate that is taxed at {formats.exact(tax_pct)}%")
    elif tax_pct:
        pct = rates.after_tax_pct(pct, tax_pct)
        steps.append(f"taxed at {formats.exact(tax_pct)}%")
    if inflation_pct is not None and kind == "real":
        pct = rates.real_pct(pct, inflation_pct)
        steps.append(f"with inflation of {rate(inflation_pct)} divided out")
    return pct, steps
