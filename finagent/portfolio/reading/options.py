"""Tells an option from its share. Many files put the share's ticker on an option's row."""

import re
from decimal import Decimal

from finagent.portfolio.reading import dates
from finagent.portfolio.reading.layouts import key
from finagent.portfolio.reading.records import Record

SHARES_IN_A_CONTRACT = 100
_SYMBOL = re.compile(
    r"\d{6}[CP]\d|\d[A-Z]{3}\d\d[CP]\d|#[A-X]\d{4}|\d .*\d (C|P)$|\d.*\b(CALL|PUT)\b|\b(CALL|PUT)\b.*\d| OPTION$", re.I
)
_DAY, _STRIKE = r"(?P<day>\d\d?/\d\d?/\d{2,4}|\d{4}-\d\d-\d\d)", r"\$?(?P<strike>\d+(?:\.\d+)?)"
_ROOT, _RIGHT = r"\.?(?P<root>[A-Z][A-Z0-9.]{0,6})", r"(?P<right>CALL|PUT)"
_DESCRIPTIONS = [
    re.compile(" +".join(parts) + r"\b", re.IGNORECASE)
    for parts in ((_RIGHT, _ROOT, _DAY, _STRIKE), (_ROOT, _DAY, _RIGHT, _STRIKE), (_ROOT, _DAY, _STRIKE, _RIGHT))
]


def is_option(symbol: str) -> bool:
    return bool(_SYMBOL.search(symbol))


def contract(record: Record) -> str:
    """The symbol of the row's option, where its own symbol does not tell of one. Else empty."""
    symbol = record["symbol"]
    if len(symbol) > 7 or not (record["name"] or record["strike"] or record["asset_type"]):
        return ""
    for pattern in _DESCRIPTIONS if record["name"] else ():
        if (found := pattern.match(record["name"])) and (day := dates.readings(found["day"]).get("mdy")):
            strike = int(Decimal(found["strike"]) * 1000)
            return f"{found['root']}{day:%y%m%d}{found['right'][0]}{strike:08}".upper()
    kind = key(record["asset_type"])
    right = record["right"] or (kind if kind in ("call", "put") else "")
    has_strike = record["strike"].strip("0.,")
    symbol = symbol or (record["name"] if has_strike else "")
    if symbol and (has_strike or re.search(r"\b(options?|optn?)\b|^(call|put)$", kind)):
        terms = list(filter(None, (record["expiry"], record["strike"], right))) or [record["name"]]
        return " ".join([symbol, *terms, "option"])
    return ""
