"""What is coming: earnings, economic releases, IPOs, splits and exchange holidays."""

from datetime import date, timedelta
from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.language.parameters import AnyCase, End, Fill, StartAhead, Unset
from finagent.market import places, spans
from finagent.market.discovery.holidays import holidays
from finagent.market.discovery.records import (
    CalendarEvent,
    CalendarKind,
    EarningsDate,
    Holiday,
    Offering,
    Release,
    SplitDate,
)
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

MAX_ROWS = 20
WEEK, QUARTER, YEAR = 7, 92, 366
TITLES = {
    "earnings": "Earnings",
    "economic": "Economic releases",
    "ipo": "IPOs",
    "splits": "Splits",
    "holidays": "Holidays",
}
KIND_CUES = {
    "earnings": """earnings, earnings reports, earnings releases, earnings announcements, reports earnings,
        report earnings, reporting earnings, who reports, who is reporting, companies report,
        companies are reporting""",
    "economic": """economic calendar, economic events, economic releases, economic data, data releases, macro calendar,
        macro events, econ calendar, economic reports""",
    "ipo": "ipo, initial public offering, new listings, going public",
    "splits": "stock splits, splits, share splits, split calendar",
    "holidays": """market holidays, trading holidays, exchange holidays, holiday calendar, holidays,
        holiday schedule, market calendar, trading calendar, next market holiday, next trading holiday""",
}
LARGE_ECONOMIES = ("US", "EU", "GB", "JP", "CN", "DE", "IN")
EURO_AREA = ("eu", "euro area", "eurozone", "euro zone")
# A country's exchanges share their holidays, but not their listings.
_CLOSED_TOGETHER = Fill("exchange", when=places.is_part_of_a_country, sets={"kind": "holidays"})


@tool_spec(
    group="markets",
    keywords="calendar",
    words="""upcoming, coming, coming up, scheduled, schedule, due, expected, which, who, companies, any, there, list,
        major, stock market, market, are out""",
    examples=[
        "earnings this week",
        "Which companies report tomorrow?",
        "What's on the economic calendar next week?",
        "When is the next jobs report or CPI release due?",
        "upcoming IPOs",
        "Who is going public this month?",
        "Are any stock splits coming up?",
        "NYSE holidays in 2027",
        "On which days is the London market shut or closing early over Christmas?",
        "What events could move markets in the week ahead?",
        "Which big names announce results on Thursday?",
        "Who is due to publish quarterly numbers over the next few days?",
        "When does the Fed next meet?",
        "Which data releases are scheduled for Friday?",
        "new listings and stock market debuts expected soon",
        "What dates is the exchange closed for the rest of the year?",
        "schedule for earnings season, before the bell and after the close",
    ],
)
def get_calendar(
    market: Market,
    kind: Annotated[CalendarKind, AnyCase, Fill("choice", choices=KIND_CUES)],
    start: StartAhead = None,
    end: End = None,
    country: Annotated[str | Unset, Field(description="Optional"), Fill("country"), _CLOSED_TOGETHER] = None,
) -> Result:
    """Calendar of earnings, economic releases, IPOs, splits or exchange holidays. Default: the next seven days."""
    home = market.settings.market.home
    start, end = _days(kind, start, end)
    if kind == "holidays":
        calendar = holidays(country or "", start, end, home)
    else:
        code = "EU" if country and country.lower() in EURO_AREA else country and places.country_code(country)
        calendar = market.calendar(kind, start, end, code or None)
    events = calendar.events
    leading = sorted(events, key=lambda event: _rank(event, home or "US"))[:MAX_ROWS]
    rows = [_cells(event) for event in sorted(events, key=_when) if event in leading]
    columns = list(dict.fromkeys(label for row in rows for label in row if any(each[label] for each in rows)))
    headline = f"{len(events)} listed" if events else "none listed"
    if len(rows) < len(events):
        first = {"earnings": "largest companies", "economic": "of the home and largest economies"}.get(kind, "first")
        headline += f", of which these are the {len(rows)} {first}"
    days = str(calendar.start) if calendar.start == calendar.end else f"{calendar.start} to {calendar.end}"
    card = Card(
        title=f"{TITLES[kind]}, {calendar.market}, {days}",
        headline=headline,
        table=Table(columns=columns, rows=[[row[label] for label in columns] for row in rows]) if rows else None,
    )
    return Result(calendar, [card], [calendar])


def _days(kind: CalendarKind, start: date | None, end: date | None) -> tuple[date, date]:
    usual, longest = (YEAR, 2 * YEAR) if kind == "holidays" else (WEEK, QUARTER)
    if any(day and not 1970 <= day.year <= 2100 for day in (start, end)):
        raise InputError("No calendar reaches that far. Give dates near today.")
    length = timedelta(days=usual - 1)
    start = start or (end - length if end and end < spans.today() else spans.today())
    end = end or max(start, min(spans.today(), start + timedelta(days=longest - usual))) + length
    if start > end:
        raise InputError(f"The start, {start}, is after the end, {end}. Swap them.")
    if (end - start).days >= longest:
        raise InputError(f"This calendar covers at most {longest} days at once. Give closer dates.")
    return start, end


def _when(event: CalendarEvent) -> tuple[date, str]:
    return event.day, (event.time_utc or "24:00") if isinstance(event, Release) else ""


def _rank(event: CalendarEvent, home: str) -> float:
    """Lower for what deserves one of the card's rows."""
    if isinstance(event, EarningsDate):
        return -(event.market_cap or 0)
    if isinstance(event, Release):
        order = list(dict.fromkeys([home, *LARGE_ECONOMIES, event.country]))
        return order.index(event.country) + (0 if event.time_utc else len(order))
    return 0


def _cells(event: CalendarEvent) -> dict[str, str]:
    day = f"{event.day:%a %Y-%m-%d}"
    match event:
        case EarningsDate():
            return {
                "Date": day,
                "Company": _named(event.name, event.symbol),
                "When": event.timing or "",
                "EPS estimate": _figure(event.eps_estimate, 2),
                "Reported EPS": _figure(event.eps_actual, 2),
                "Surprise": "" if event.surprise_pct is None else formats.percent(event.surprise_pct, signed=True),
            }
        case Release():
            return {
                "Date": f"{day} {event.time_utc} UTC" if event.time_utc else f"not fixed, from {event.day}",
                "Country": event.country,
                "Release": _named(event.name, event.period),
                "Actual": _figure(event.actual),
                "Consensus": _figure(event.consensus),
                "Prior": _figure(event.prior),
            }
        case Offering():
            prices = dict.fromkeys(price for price in (event.price_low, event.price_high) if price)
            return {
                "Date": day,
                "Company": _named(event.name, event.symbol),
                "Exchange": event.exchange or "",
                "Price": " to ".join(formats.price(price, event.currency) for price in prices),
                "Status": event.status or "",
            }
        case SplitDate():
            ratio = formats.split_ratio(event.new_shares / event.old_shares)
            return {"Date": day, "Company": _named(event.name, ", ".join(event.symbols)), "Split": ratio}
        case Holiday():
            hours = f"closes at {event.closes_at} local time" if event.closes_at else "closed"
            return {"Date": day, "Holiday": event.name or "", "Market": hours}


def _named(name: str | None, detail: str | None) -> str:
    return f"{name[:60]} ({detail})" if name and detail else name or detail or ""


def _figure(value: float | None, digits: int | None = None) -> str:
    if value is None:
        return ""
    return formats.exact(value) if digits is None else formats.number(value, digits)
