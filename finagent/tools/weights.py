"""Lists of weights, such as `VTI 60` and `BND 40`, as arguments."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BeforeValidator

from finagent.errors import InputError

MAX_WEIGHTS = 50
ASSET_CLASSES = {
    "stocks": "stocks, stock, equities, equity, shares",
    "bonds": "bonds, bond, fixed income",
    "cash": "cash",
    "commodities": "commodities",
    "crypto": "crypto",
}
"""Each with the words for it."""

_NUMBER = r"(?P<pct>-?\d+(?:\.\d+)?)"
_FORMS = (
    re.compile(rf"{_NUMBER} ?% ?(?:in |of )?(?P<name>.+)"),
    re.compile(rf"(?P<name>.+?)[ :=]+{_NUMBER} ?%?"),
    re.compile(rf"{_NUMBER} (?P<name>.+)"),
)
# Three thirds, each written as 33.3.
_ROUNDING_PCT = 0.11


def _listed(value: Any) -> Any:
    if isinstance(value, dict):
        return [f"{name} {pct}" for name, pct in value.items()]
    return [part for part in re.split(r"[,;]", value) if part.strip()] if isinstance(value, str) else value


Weighted = BeforeValidator(_listed)


def read_weights(texts: Sequence[str]) -> dict[str, float]:
    """Fractions that sum to one, by name. An asset class gets its name in `ASSET_CLASSES`."""
    weights: dict[str, float] = {}
    for text in texts:
        matches = (form.fullmatch(" ".join(text[:100].split())) for form in _FORMS)
        if not (match := next(filter(None, matches), None)):
            raise InputError(f"{text[:40]!r} is not a weight. Give a name and a percentage, such as 'VTI 60'.")
        name, pct = _as_class(match["name"]), float(match["pct"])
        if pct < 0:
            raise InputError(f"The weight of {name} is negative. Short positions cannot be planned or tested.")
        if name in weights:
            raise InputError(f"{name} is given twice. Give it one weight.")
        weights[name] = pct
    total = sum(weights.values())
    if abs(total - 100) > _ROUNDING_PCT:
        raise InputError(f"The weights add up to {total:g}%, not 100%. Give each in percent, such as 'VTI 60'.")
    return {name: pct / total for name, pct in weights.items()}


def _as_class(name: str) -> str:
    # In capitals it is the ticker of a fund.
    if name == "BOND":
        return name
    return next((key for key, words in ASSET_CLASSES.items() if name.lower() in words.split(", ")), name)
