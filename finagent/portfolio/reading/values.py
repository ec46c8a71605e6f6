"""What a column's values say of it, whatever it is called."""

import re
from collections.abc import Sequence

from finagent.portfolio.reading import dates, numbers
from finagent.portfolio.reading.layouts import key

_NAME_OF_A_REFERENCE = re.compile(
    r"^(?!.*\b(asset|security|instrument|fund)\b).*\b(id|ref|reference|order (no|number))$"
)
_REFERENCE = re.compile(r"\d{7,}|(?=.*\d)(?=.*[A-Za-z])[\w-]{6,}")
_CODE = re.compile(r"(?=.*\d)[A-Z0-9]{5,}")
_TIME = re.compile(r"\d\d?:\d\d[\d:.]*( ?[A-Za-z]{2,4})*")


def are_dates(values: Sequence[str]) -> bool:
    # Five digits may be a spreadsheet's date, but are more often a number.
    return _mostly([bool(dates.readings(x)) and not (numbers.parse(x) and len(x) != 8) for x in values])


def are_times(values: Sequence[str]) -> bool:
    return _mostly([bool(_TIME.fullmatch(value)) for value in values])


def are_numbers(values: Sequence[str]) -> bool:
    return _mostly([numbers.parse(value) is not None for value in values])


def are_references(name: str, values: Sequence[str]) -> bool:
    """The numbers of orders or rows, which can pass for quantities, tickers or actions."""
    if _NAME_OF_A_REFERENCE.match(key(name)):
        return True
    return len(set(values)) == len(values) and all(map(_REFERENCE.fullmatch, values)) and not are_dates(values)


def may_be_words(values: Sequence[str]) -> bool:
    """As actions are, and codes of currencies or securities are not."""
    return not all((len(x) == 3 and numbers.currency_of(x)) or _CODE.fullmatch(x) for x in values)


def is_filled(value: str) -> bool:
    return bool(key(value).strip("0 "))


def _mostly(facts: Sequence[bool]) -> bool:
    return sum(facts) > len(facts) * 0.6
