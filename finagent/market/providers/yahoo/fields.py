"""Reading Yahoo's JSON, in which any key may be missing, null or of another type."""

import math
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from finagent.errors import NoData
from finagent.market import currencies, symbols
from finagent.market.records import Kind, Listing

Json = dict[str, Any]

KINDS: dict[str, Kind] = {
    "EQUITY": "stock",
    "ETF": "etf",
    "MUTUALFUND": "fund",
    "MONEYMARKET": "fund",
    "INDEX": "index",
    "FUTURE": "future",
    "CURRENCY": "currency",
    "CRYPTOCURRENCY": "crypto",
}
SECURITIES: tuple[Kind, ...] = ("stock", "etf", "fund")
# Minor units that records have no code for: grain futures in US cents, and Kuwaiti shares in fils.
CONVERTED = {"USX": ("USD", 100), "KWF": ("KWD", 1000)}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def dig(data: Any, *path: str) -> Any:
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mapping(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def rows(value: Any) -> list[Json]:
    return [row for row in items(value) if isinstance(row, dict)]


def text(value: Any) -> str | None:
    return " ".join(value.split()) or None if isinstance(value, str) else None


def number(value: Any) -> float | None:
    """Numbers come bare or as `{"raw": 1.5, "fmt": "1.50"}`, and a ratio may be the word `Infinity`."""
    value = value.get("raw") if isinstance(value, dict) else value
    return float(value) if type(value) in (int, float) and math.isfinite(value) else None


def positive(value: Any) -> float | None:
    """For figures where Yahoo writes 0 for unknown, or where a negative one means nothing."""
    found = number(value)
    return found if found and found > 0 else None


def percent(fraction: Any) -> float | None:
    found = positive(fraction)
    return found and round(found * 100, 8)


def zone_of(row: Json) -> tzinfo:
    try:
        return ZoneInfo(row.get("exchangeTimezoneName") or row["timeZoneFullName"])
    except (KeyError, ValueError, TypeError, OSError):
        seconds = number(row.get("gmtoffset")) or (number(row.get("gmtOffSetMilliseconds")) or 0) / 1000
        return timezone(timedelta(seconds=seconds)) if abs(seconds) < 86400 else UTC


def moment(value: Any, zone: tzinfo = UTC) -> datetime | None:
    seconds = number(value)
    # Adding to the epoch, unlike `fromtimestamp`, works before 1970 on Windows too.
    return (EPOCH + timedelta(seconds=seconds)).astimezone(zone) if seconds and abs(seconds) < 1e10 else None


def currency_code(value: Any) -> str | None:
    code = text(value)
    return code and currencies.normalise(code)


def listing_of(row: Json, asked: Listing | None = None) -> Listing:
    """The instrument as the source names it, so that a ticker is never taken for the company it resembles."""
    name = next(filter(None, (text(row.get(key)) for key in ("longName", "longname", "shortName", "shortname"))), None)
    kind = KINDS.get(str(row.get("quoteType")))
    if asked and asked.kind not in SECURITIES:
        return asked.model_copy(update={"name": name or asked.name})
    exchange = text(row.get("exchange"))
    found = symbols.from_yahoo(asked.yahoo if asked else row["symbol"], name, kind, exchange)
    if asked and asked.exchange and not found.exchange:
        found = asked.model_copy(update={"kind": kind or asked.kind})
    return found.model_copy(update={"name": name or (asked or found).name})


class Bar(NamedTuple):
    time: datetime
    close: float | None
    adjusted: float | None
    figures: Json
    """The open, high, low and volume."""


class Unit(NamedTuple):
    """What a reply's prices are shown in, and what to divide them by."""

    currency: str
    divisor: int = 1

    def price(self, value: Any) -> float | None:
        found = number(value)
        return None if found is None else found / self.divisor


def unit_of(row: Json, listing: Listing) -> Unit:
    if listing.kind in ("index", "yield"):
        return Unit("points" if listing.kind == "index" else "%")
    code = currency_code(row.get("currency")) or listing.currency
    if not code:
        raise NoData(f"Yahoo Finance does not say what currency {listing.label} is priced in. Try another listing.")
    return Unit(*CONVERTED.get(code, (code, 1)))
