"""Readers for SerpApi's loose JSON and display text. What is missing or of the wrong type is unknown, never zero."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any

from finagent.fetching.fetcher import Reply
from finagent.market import currencies

Json = dict[str, Any]

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MOMENT = re.compile(
    rf"(?P<month>{'|'.join(MONTHS)}) (?P<day>\d\d?)(?:,? (?P<year>\d{{4}}))?,? "
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[AP]M)? "
    r"(?:UTC|GMT)(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?)?"
)
AMOUNT = re.compile(
    r"(?P<minus>-)?(?P<before>[^\d\s.,()+-]{1,4})? ?(?P<sign>[+-])?"
    r"(?P<digits>(?:\d{1,3}(?:,\d{2,3})*,\d{3}|\d+)(?:\.\d+)?(?:[eE][+-]?\d\d?)?)"
    r" ?(?P<scale>[KMBT])?%? ?(?P<after>[A-Z]{2}[A-Za-z]|p)?"
)
SCALES = {None: 1, "K": 10**3, "M": 10**6, "B": 10**9, "T": 10**12}
SIGNS = {
    "₹": "INR", "£": "GBP", "p": "GBX", "€": "EUR", "₩": "KRW", "₪": "ILS", "R$": "BRL", "US$": "USD", "CA$": "CAD",
    "A$": "AUD", "HK$": "HKD", "NZ$": "NZD", "NT$": "TWD", "MX$": "MXN", "CN¥": "CNY", "JP¥": "JPY",
}  # fmt: skip
# The first is meant unless the exchange trades in one of the others.
SHARED_SIGNS = {
    "$": ("USD", "CAD", "AUD", "NZD", "HKD", "SGD", "TWD", "MXN", "ARS", "CLP", "COP"),
    "¥": ("JPY", "CNY"),
}


def section(value: Any, *path: str) -> Json:
    for name in path:
        value = section(value).get(name)
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(value: Any) -> str:
    """One line of printable text."""
    if not isinstance(value, str):
        return ""
    line = " ".join(value.split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


def number(value: Any) -> float | None:
    """A JSON number, or text such as `-27777000000`, `₹2,932.15`, `3.80T USD` or `0.26%`."""
    if found := _amount(value):
        size = float(Decimal(found["digits"].replace(",", "")) * SCALES[found["scale"]])
        value = -size if "-" in (found["minus"], found["sign"]) else size
    # The bounds keep out NaN, and sizes that later arithmetic would overflow on.
    if type(value) in (int, float) and (value == 0 or 1e-30 < abs(value) < 1e30):
        return float(value)
    return None


def positive(value: Any) -> float | None:
    found = number(value)
    return found if found and found > 0 else None


def unit(value: Any) -> str:
    """The currency code or sign that display text carries, if any."""
    found = _amount(value)
    return (found["after"] or found["before"] or "") if found else ""


def currency_code(value: Any) -> str | None:
    code = currencies.normalise(text(value))
    # USX is US cents, in which grain futures trade.
    known = len(code) == 3 and (code in currencies.MINOR_UNITS or code == "USX" or code in currencies.codes())
    return code if known else None


def currency_of(mark: str, usual: str | None) -> str | None:
    """The currency that a code or sign stands for, on an exchange that usually trades in `usual`."""
    if sharing := SHARED_SIGNS.get(mark):
        return usual if usual in sharing else sharing[0]
    return SIGNS.get(mark) or currency_code(mark)


def moment(value: Any, near: datetime | None = None) -> datetime | None:
    """A time such as `Nov 26 2025, 09:30 AM UTC-05:00`. Without a year, it is the latest such time up to `near`."""
    found = MOMENT.search(text(value).replace("−", "-"))
    if not found:
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] == "PM" else 0)
    offset = timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
    years = [int(found["year"])] if found["year"] else [near.year + 1, near.year, near.year - 1] if near else []
    for year in years:
        with suppress(ValueError):
            zone = timezone(-offset if found["sign"] == "-" else offset)
            clock = (hour, int(found["minute"]), int(found["second"] or 0))
            time = datetime(year, MONTHS.index(found["month"]) + 1, int(found["day"]), *clock, tzinfo=zone)
            if 1800 < year < 2200 and (found["year"] or (near and time <= near + timedelta(days=1))):
                return time
    return None


def searched_at(reply: Reply) -> datetime:
    """When SerpApi read Google's page. Its own cache can make that an hour before we asked."""
    stamp = text(section(reply.data, "search_metadata").get("processed_at"))
    with suppress(ValueError):
        return min(datetime.strptime(stamp, "%Y-%m-%d %H:%M:%S UTC").replace(tzinfo=UTC), reply.fetched_at)
    return reply.fetched_at


def label(value: Any) -> str:
    """A label without the case and punctuation that change between Google's designs."""
    return re.sub(r"[^a-z0-9]", "", text(value).lower())


def _amount(value: Any) -> re.Match[str] | None:
    return AMOUNT.fullmatch(text(value).replace("−", "-"))
