"""Whether a market is open, from its calendar. No request is sent."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime

from finagent.errors import InputError, NoData
from finagent.market import places, resolving, symbols
from finagent.market.exchanges import BY_COUNTRY, EXCHANGES, FUTURES_EXCHANGES, Exchange, find_exchange
from finagent.market.records import Listing, Record

Reason = Literal["weekend", "holiday", "lunch break", "before the open", "after the close"]

# Longer than any closure on the calendars.
HORIZON = timedelta(days=30)
YEARS = range(2000, 2050)
# These pause at midday, which their calendars leave out.
UNLISTED_BREAKS = {"XBKK", "XIDX", "XKLS", "XSES"}
NEXT_STEP = "Name an exchange, a country or a ticker, such as NYSE, India or AAPL."


class MarketStatus(Record):
    """The regular session. Every time is in `timezone`."""

    exchange: str
    is_open: bool
    local_time: AwareDatetime
    timezone: str
    next_open: AwareDatetime | None = None
    """When trading next starts, which may be the end of a lunch break. None for a market that never closes."""
    next_close: AwareDatetime | None = None
    """The end of the current trading day, or else of the next one."""
    reason: Reason | None = None
    """Why it is closed."""
    holiday: str | None = None
    """The holiday's name, where the calendar has it."""


class Venue(NamedTuple):
    name: str
    calendar: str | None = None


CRYPTO = Venue("Crypto markets")
FOREX = Venue("Currency markets")
FUTURES = Venue("CME Globex", "CMES")


def status(market: str, now: datetime | None = None, *, home: str | None = None) -> MarketStatus:
    """The state of an exchange, a country's or a city's main exchange, or the one where an instrument trades.

    An empty `market` is the exchange of the country `home`, or of the US. A naive `now` is the machine's local time.
    """
    now = (now or datetime.now(UTC)).astimezone(UTC).replace(microsecond=0)
    if now.year not in YEARS:
        raise InputError(f"Trading hours are known for {YEARS[0]} to {YEARS[-1]}. Give a date in those years.")
    venue = find_venue(market, home)
    if venue == CRYPTO:
        return _status(venue, now, "definition", is_open=True)
    return _forex(now) if venue == FOREX else _on_calendar(venue, now)


def find_venue(text: str, home: str | None) -> Venue:
    text = resolving.tidy(text) if text.strip() else ""
    words = places.core_words(text)
    if words in ("", "market", "markets", "stocks", "exchange"):
        text = words = home or "US"
    if exchange := find_exchange(text) or find_exchange(words) or find_exchange(f"{words} stock exchange"):
        return _exchange(exchange)
    if words.upper() in FUTURES_EXCHANGES:
        return FUTURES
    place = places.find_place(text)
    if place and place.country:
        return _exchange(BY_COUNTRY[place.country])
    # An index of several countries has no exchange of its own.
    found = [x for x in place.listings if x.country or x.kind != "index"] if place else symbols.find(text, home=home)
    if not found:
        raise InputError(f"No market is known for {text}. {NEXT_STEP}")
    venues = list(dict.fromkeys(map(_venue_of, found)))
    if len({venue.calendar or venue for venue in venues}) > 1:
        raise InputError(f"{text} could mean {', '.join(venue.name for venue in venues)}. Name the one you mean.")
    return venues[0]


def _venue_of(listing: Listing) -> Venue:
    if listing.kind in ("crypto", "currency"):
        return CRYPTO if listing.kind == "crypto" else FOREX
    if listing.exchange in FUTURES_EXCHANGES:
        return FUTURES
    if listing.exchange in EXCHANGES and listing.kind != "fund":
        return _exchange(EXCHANGES[listing.exchange])
    if listing.country and listing.kind not in ("future", "yield"):
        return _exchange(BY_COUNTRY[listing.country])
    raise NoData(f"There is no calendar for the market of {listing.label}. {NEXT_STEP}")


def _exchange(exchange: Exchange) -> Venue:
    return Venue(exchange.name, exchange.calendar)


def _forex(now: datetime) -> MarketStatus:
    local = now.astimezone(ZoneInfo("America/New_York"))

    def coming(weekday: int) -> datetime:
        moment = datetime.combine(local.date() + timedelta((weekday - local.weekday()) % 7), time(17), local.tzinfo)
        return moment if moment > local else moment + timedelta(7)

    opens, closes = coming(6), coming(4)
    return _status(
        FOREX,
        local,
        "convention",
        is_open=closes < opens,
        next_open=opens,
        next_close=closes,
        reason=None if closes < opens else "weekend",
        notes=("Currencies trade from Sunday to Friday, 17:00 in New York. Dealers set their own holidays.",),
    )


def _on_calendar(venue: Venue, now: datetime) -> MarketStatus:
    calendar, known_until = calendar_around(venue.calendar, now.date(), now.date())
    zone = ZoneInfo(str(calendar.tz))
    local = now.astimezone(zone)
    sessions = [
        [moment.to_pydatetime().astimezone(zone) for moment in row.dropna()]
        for _, row in calendar.schedule[["open", "break_start", "break_end", "close"]].iterrows()
    ]
    # Each session is its open and close, perhaps with a break's two ends between them.
    current = next(session for session in sessions if session[-1] > local)
    passed = sum(moment <= local for moment in current)
    opens = next(moment for session in sessions for moment in session[::2] if moment > local)
    is_open = passed % 2 == 1
    reason = None if is_open else "lunch break" if passed else _why_closed(calendar, local, opens)
    notes = []
    if known_until and max(opens, current[-1]).date() > known_until:
        notes.append(f"Its holidays after {known_until} are not known yet. Update exchange-calendars for them.")
    if venue.calendar in UNLISTED_BREAKS:
        notes.append("This exchange also pauses at midday, which its calendar does not show.")
    return _status(
        venue,
        local,
        "exchange-calendars",
        is_open=is_open,
        next_open=opens,
        next_close=current[-1],
        reason=reason,
        holiday=holiday_name(calendar, local.date()) if reason == "holiday" else None,
        notes=tuple(notes),
    )


def _why_closed(calendar: Any, local: datetime, opens: datetime) -> Reason:
    if calendar.is_session(local.date()):
        # A futures session opens on the evening before its date.
        overnight = calendar.open_offset < 0
        return "before the open" if opens.date() == local.date() and not overnight else "after the close"
    return "holiday" if is_working_day(calendar, local.date()) else "weekend"


def is_working_day(calendar: Any, day: date) -> bool:
    """Some calendars change their working week over the years, which `weekmask` alone does not show."""
    near = [day + timedelta(weeks=weeks) for weeks in (-3, -2, -1, 1, 2, 3)]
    return sum(str(other) in calendar.sessions for other in near) > 1


def holiday_name(calendar: Any, day: date) -> str | None:
    if calendar.regular_holidays is None:
        return None
    return next(iter(calendar.regular_holidays.holidays(day, day, return_name=True)), None)


@lru_cache(maxsize=16)
def calendar_around(name: str, start: date, end: date) -> tuple[Any, date | None]:
    """The calendar around these days, and the last day for which it has holidays."""
    import exchange_calendars

    # Some calendars list holidays a year at a time and refuse later dates. Their hours and weekends still hold.
    listed = type(exchange_calendars.get_calendar(name, start="2024-01-01", end="2024-01-31"))
    endless = type(name, (listed,), {"bound_max": classmethod(lambda _: None)})
    first, last = listed.bound_min(), listed.bound_max()
    if first and start - HORIZON < first.date():
        raise NoData(f"This exchange's calendar starts in {first.year}. Give a later date.")
    return endless(start=start - HORIZON, end=end + HORIZON), last.date() if last else None


def _status(venue: Venue, local: datetime, source: str, **fields: Any) -> MarketStatus:
    zone = str(local.tzinfo)
    return MarketStatus(
        exchange=venue.name, local_time=local, timezone=zone, source=source, as_of=local, fetched_at=local, **fields
    )
