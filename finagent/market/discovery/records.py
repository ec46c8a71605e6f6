"""What screens, sectors and calendars are made of."""

from datetime import date
from typing import Literal

from finagent.market.records import Listing, Record, Value

Comparison = Literal["<", "<=", ">", ">="]
CalendarKind = Literal["earnings", "economic", "ipo", "splits", "holidays"]


class Filter(Value):
    key: str
    """Of `filters.CRITERIA`."""
    comparison: Comparison
    value: float


class Query(Value):
    country: str
    filters: tuple[Filter, ...] = ()
    sector: str | None = None
    """One of `sector_names.SECTORS`."""
    industry: str | None = None
    """Words of an industry's name."""
    sort: str = "market_cap"
    ascending: bool = False


class Stock(Value):
    listing: Listing
    currency: str
    """Of the price. Other money is in its major unit."""
    day: date
    """Of its last trade."""
    values: dict[str, float | None]
    """By criterion. One that the source can filter on, but does not send, is not a key."""


class Screen(Record):
    stocks: tuple[Stock, ...]
    total: int | None = None
    """The listings that the source counts as matches, if it has more than it sent."""


class Return(Value):
    name: str
    change_pct: float | None
    weight_pct: float | None = None
    symbol: str | None = None
    """The fund that stands for the sector, if one does."""


class SectorReturn(Record):
    sector: Return
    benchmark: Return | None = None
    industries: tuple[Return, ...] = ()
    companies: tuple[Return, ...] = ()
    """The largest."""


class Dated(Value):
    day: date


class EarningsDate(Dated):
    symbol: str
    name: str | None = None
    timing: str | None = None
    eps_estimate: float | None = None
    eps_actual: float | None = None
    surprise_pct: float | None = None
    market_cap: float | None = None


class Release(Dated):
    """Its figures are as the source prints them, which is without a unit."""

    time_utc: str | None = None
    """None when the day is not fixed."""
    country: str
    name: str
    period: str | None = None
    actual: float | None = None
    consensus: float | None = None
    prior: float | None = None


class Offering(Dated):
    symbol: str
    name: str | None = None
    exchange: str | None = None
    price_low: float | None = None
    price_high: float | None = None
    currency: str | None = None
    status: str | None = None


class SplitDate(Dated):
    symbols: tuple[str, ...]
    """Yahoo's spelling of each listing that splits."""
    name: str | None = None
    new_shares: float
    old_shares: float


class Holiday(Dated):
    name: str | None = None
    closes_at: str | None = None
    """HH:MM at the exchange on a short day. None when it is shut all day."""


CalendarEvent = EarningsDate | Release | Offering | SplitDate | Holiday


class Calendar(Record):
    kind: CalendarKind
    market: str
    start: date
    end: date
    events: tuple[CalendarEvent, ...]
    """By day."""
