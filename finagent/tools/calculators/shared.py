"""What the calculators share: parameters, and the plain words in which a card restates its question."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from finagent.finance.rates import TIMES_A_YEAR, Compounding
from finagent.language.parameters import Fill
from finagent.tools import formats
from finagent.tools.amounts import counted, rate, term

READING = "Taken as"
"""The label of the fact that restates the question."""

INTEREST = """interest, interest rate, rate, annual rate, annual interest, annual interest rate, earning, earns, paying,
    yielding, yields, compounded, compounding"""
# Unlike a rate of interest, these say what a year adds, compounding included.
RETURN = """return, returning, rate of return, annual return, average return, average annual return, growth,
    annual growth, growth rate, growing at"""
EARNING = f"{INTEREST}, {RETURN}"

INFLATION = Fill(
    "rate",
    before="inflation, inflation of, inflation at, inflation is, inflation rate, prices rise, prices rising",
    beside="adjusted for, adjust for, after, in today's money with, in real terms with",
    after="inflation, inflation rate",
    plain=False,
)
PerYear = Annotated[int, Field(ge=1, le=365)]

_ADVERBS = {
    "annual": "annually, yearly, once a year, per annum, each year",
    "semiannual": "semiannually, semi-annually, half-yearly, twice a year",
    "quarterly": "quarterly",
    "monthly": "monthly",
    "weekly": "weekly",
    "daily": "daily",
    "continuous": "continuously",
}
_PERIODS = {1: "a year", 2: "every six months", 4: "a quarter", 12: "a month", 26: "every two weeks", 52: "a week"}


def _compounding_name(value: Any) -> Any:
    """`Annually` and `semi-annual` as a model may write them."""
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    return next((name for name, adverbs in _ADVERBS.items() if text in adverbs.split(", ")), text.replace("-", ""))


def _cues(name: str) -> str:
    verbs = ("compounded", "compounding", "compounds")
    phrases = [f"{verb} {adverb}" for verb in verbs for adverb in _ADVERBS[name].split(", ")]
    return ", ".join([*phrases, f"{name} compounding", f"{name} compound interest"])


AnyCompounding = BeforeValidator(_compounding_name)
COMPOUNDING_CUES = {name: _cues(name) for name in _ADVERBS}


def is_whole_months(years: float) -> bool:
    """A calculator that works by the month would round "90 days"."""
    return abs(years * 12 - round(years * 12)) < 0.005


def money(amount: float) -> str:
    """An amount that was given: 10,000 or 22.50."""
    return formats.price(amount).removesuffix(".00")


def every(per_year: int) -> str:
    return _PERIODS.get(per_year, f"{per_year} times a year")


def compounded(compounding: Compounding | int) -> str:
    if compounding == "simple":
        return "simple interest"
    name = next((name for name, times in TIMES_A_YEAR.items() if times == compounding), compounding)
    return f"compounded {_ADVERBS[name].split(', ')[0] if isinstance(name, str) else every(name)}"


def monthly_saving(start: float, monthly: float | None, annual_rate_pct: float) -> str:
    """`monthly` is None when it is the figure to be found."""
    parts = [f"{money(start)} {'once' if monthly == 0 else 'at the start'}"] if start else []
    if monthly != 0:
        parts.append(f"{money(monthly) if monthly else 'a sum'} at the end of each month")
    return f"{' and '.join(parts)}, at {rate(annual_rate_pct)} compounded monthly"


def span(years: float) -> str:
    return term(round(years * 12)) if is_whole_months(years) else counted(round(years, 4 if years < 1 else 2), "year")
