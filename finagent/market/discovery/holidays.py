"""The days on which an exchange is shut or closes early, from its calendar. No request is sent."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from finagent.errors import InputError, NoData
from finagent.market import hours
from finagent.market.discovery.records import Calendar, Holiday


def holidays(market: str, start: date, end: date, home: str | None) -> Calendar:
    if start.year not in hours.YEARS or end.year not in hours.YEARS:
        raise InputError(f"Holidays are known for {hours.YEARS[0]} to {hours.YEARS[-1]}. Give dates in those years.")
    venue = hours.find_venue(market, home)
    if venue.calendar is None:
        raise NoData(f"{venue.name} have no holidays of their own. Name an exchange or a country.")
    calendar, known_until = hours.calendar_around(venue.calendar, start, end)
    if known_until and start > known_until:
        raise NoData(f"{venue.name} has no holidays listed after {known_until}. Update exchange-calendars for them.")
    last = min(end, known_until or end)
    zone = ZoneInfo(str(calendar.tz))
    events = []
    for day in (start + timedelta(days=n) for n in range((last - start).days + 1)):
        if not calendar.is_session(day) and hours.is_working_day(calendar, day):
            events.append(Holiday(day=day, name=hours.holiday_name(calendar, day)))
        elif str(day) in calendar.early_closes:
            events.append(Holiday(day=day, closes_at=f"{calendar.session_close(day).astimezone(zone):%H:%M}"))
    now = datetime.now(UTC).replace(microsecond=0)
    return Calendar(
        kind="holidays",
        market=venue.name,
        start=start,
        end=last,
        events=tuple(events),
        notes=(f"Its holidays after {last} are not known yet. Update exchange-calendars for them.",)
        if last < end
        else (),
        source="exchange-calendars",
        as_of=now,
        fetched_at=now,
    )
