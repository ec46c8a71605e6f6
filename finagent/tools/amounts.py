"""What the calculators share: numeric arguments as a model may write them, and inputs restated as text."""

import re
from contextlib import suppress
from typing import Any

from pydantic import BeforeValidator

from finagent.errors import InputError
from finagent.finance.expression import evaluate
from finagent.finance.scales import POWERS
from finagent.language.parameters import Fill
from finagent.tools import formats

_DECORATED = re.compile(rf"([-+−]?[$€£¥₹]?-?[\d,.]+(?: ?(?:{'|'.join(POWERS)}))?) ?%?", re.IGNORECASE)


def undecorated(value: Any) -> Any:
    """`$10,000`, `1.5 million` or `8%` as a number. Anything else is left for pydantic to judge."""
    if isinstance(value, bool):
        raise ValueError("should be a number")
    if isinstance(value, str) and (match := _DECORATED.fullmatch(value.strip())):
        with suppress(InputError):
            return evaluate(match[1]).value
    return value


def _items(value: Any) -> Any:
    """A list written as text. Where a space follows the separators, a bare comma groups thousands."""
    if not isinstance(value, str):
        return value
    spaced = re.search(r",\s|;", value) or re.search(r",0\d", value)
    if not spaced and re.match(r"[\[( ]*-?\d\d?,\d{3}\b", value):
        raise ValueError("its commas may group thousands or part the items; give a list of numbers")
    return [item.strip("'\" ") for item in re.split(r",\s+|;" if spaced else ",", value.strip("[]() "))]


Lenient = BeforeValidator(undecorated)
Listed = BeforeValidator(_items)
PAYING_IN = """invest, invested, investing, investment, put, put in, putting, put away, putting away, set aside, save,
    saved, saving, deposit, deposited, depositing, contribute, contributing, contribution, stash, tuck away,
    sock away, park, parked"""
MONTHLY = Fill("amount", every="month", beside=f"{PAYING_IN}, add, added, adding, plus, sip, dca")
# A systematic investment plan is monthly unless it says otherwise.
SIP = Fill("amount", before="sip", after="sip", plain=False)


def rate(pct: float) -> str:
    return f"{formats.exact(pct)}% a year"


def counted(count: float, noun: str) -> str:
    return f"{formats.exact(count)} {noun}{'' if count == 1 else 's'}"


def term(months: int) -> str:
    years, rest = divmod(months, 12)
    return " ".join(counted(*part) for part in ((years, "year"), (rest, "month")) if part[0]) or "0 months"


def fraction_warning(*rates_pct: float | None) -> list[str]:
    """A rate this small is more often a fraction given by mistake than what was meant."""
    return [
        f"Rates are in percent: {pct:g} was taken as {pct:g}%, not {pct * 100:g}%."
        for pct in rates_pct
        if pct and 0 < pct <= 0.2
    ][:1]
