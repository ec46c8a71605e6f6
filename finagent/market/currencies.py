"""Currency codes, and the minor units that some exchanges quote in."""

from functools import cache

MINOR_UNITS = {"GBX": "GBP", "ZAC": "ZAR", "ILA": "ILS"}


def normalise(code: str) -> str:
    """A source's currency code as ours. `GBp` is pence, so it must not simply be upper-cased."""
    return "GBX" if code == "GBp" else code.upper()


def major(currency: str) -> str:
    return MINOR_UNITS.get(currency, currency)


def to_major(amount: float, currency: str) -> float:
    return amount / 100 if currency in MINOR_UNITS else amount


@cache
def codes() -> frozenset[str]:
    """ISO codes of the currencies in use today."""
    from babel.core import get_global

    territories = get_global("territory_currencies").values()
    return frozenset(code for used in territories for code, _, until, tender in used if tender and until is None)
