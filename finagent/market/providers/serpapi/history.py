"""Price histories: which of SerpApi's windows to ask for, and how to cut its graph to the span."""

import math
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from statistics import median_low

from finagent.errors import NoData
from finagent.market import currencies
from finagent.market.providers.serpapi import quotes, values
from finagent.market.providers.serpapi.quotes import Page
from finagent.market.providers.serpapi.values import Json, items, positive, section
from finagent.market.records import History, Point
from finagent.market.spans import LONGEST_CLOSURE, MONTHS, Span, Window, window_start

# SerpApi's own 5D and YTD lack the close before them, from which their change is measured.
CUT_FROM: dict[Window, Window] = {"5D": "1M", "3M": "6M", "YTD": "1Y", "2Y": "5Y", "3Y": "5Y", "10Y": "MAX"}
RANGE_WINDOWS: tuple[Window, ...] = ("1M", "6M", "1Y", "5Y")
US_OPEN, US_CLOSE = time(9, 30), time(16)
# A weekend with a holiday on either side is no gap in the data.
CLOSED_DAYS = 5

Tick = tuple[datetime, float]


def window_for(span: Span, today: date) -> Window | None:
    """The shortest window that covers `span`; None for the plain page, whose graph is of one day."""
    if span.start:
        before = span.start - timedelta(days=CLOSED_DAYS)
        return next((window for window in RANGE_WINDOWS if window_start(window, today) <= before), "MAX")
    return None if span.window == "1D" else CUT_FROM.get(span.window, span.window)


def ticks(data: Json) -> list[Tick]:
    """The graph without extended hours, oldest first. Times are as printed, because their offsets are unreliable."""
    found = (
        (values.moment(point.get("date")), positive(point.get("price")))
        for point in items(data.get("graph"))
        if not point.get("after_hours")
    )
    return sorted(((at.replace(tzinfo=None), price) for at, price in found if at and price), key=lambda tick: tick[0])


def history(page: Page, span: Span) -> History:
    """For a page whose graph has at least one tick."""
    graph = _regular(page)
    if span.start is None and span.window == "1D":
        previous = quotes.quote(page).previous_close
        return History(currency=page.currency, points=_minutes(page, graph), previous_close=previous, **page.fields())

    closes = _closes(page, graph)
    days = list(closes)
    spacing = median_low([(later - day).days for day, later in pairwise(days)] or [1])
    sparse = spacing >= CLOSED_DAYS
    apart = "weekly" if spacing <= 10 else f"about {spacing} days apart"
    start = span.start or _start(span.window, days)
    is_cut = span.start is not None or span.window in CUT_FROM
    kept = [day for day in days if not is_cut or (start or date.min) <= day <= (span.end or date.max)]
    if not kept:
        has = f"from {days[0]} to {days[-1]}" + (f" and are {apart}" if sparse else "")
        raise NoData(
            f"SerpApi has no prices of {page.listing.label} for {span}; its prices run {has}. Widen the dates."
        )

    notes = (
        [f"The points are {apart}, so the dates are the nearest, and highs and lows may be missed."] if sparse else []
    )
    earlier = [day for day in days if start and start - LONGEST_CLOSURE <= day < kept[0]]
    return History(
        currency=page.currency,
        points=tuple(Point(day=day, price=closes[day]) for day in kept),
        previous_close=closes[earlier[-1]] if earlier else None,
        previous_day=earlier[-1] if earlier else None,
        latest_price=page.price if kept[-1] == days[-1] else None,
        **page.fields(*notes),
    )


def _start(window: Window, days: list[date]) -> date | None:
    last = days[-1]
    if window == "5D":
        return days[-5:][0]
    if window == "YTD":
        return date(last.year, 1, 1)
    return window_start(window, last) if window in MONTHS else None


def _has_us_hours(page: Page) -> bool:
    return page.listing.country == "US" and page.listing.kind in ("stock", "etf")


def _regular(page: Page) -> list[Tick]:
    graph = ticks(page.data)
    if _has_us_hours(page):
        # Extended hours are not always marked. But an earlier day with no other points is a close with an odd stamp.
        traded = {at.date() for at, _ in graph if US_OPEN <= at.time() <= US_CLOSE}
        last = max(traded, default=date.max)
        graph = [
            (at, price)
            for at, price in graph
            if US_OPEN <= at.time() <= US_CLOSE or (at.date() not in traded and at.date() < last)
        ]
    theirs, ours = values.currency_code(items(page.data.get("graph"))[0].get("currency")), page.currency
    if theirs and theirs != ours and currencies.major(theirs) == currencies.major(ours):
        # Pounds beside pence: either label may be the wrong one, so the prices decide.
        scale = min((0.01, 1, 100), key=lambda scale: abs(math.log(graph[-1][1] * scale / page.price)))
        graph = [(at, round(price * scale, 10) or price * scale) for at, price in graph]
    return graph


def _minutes(page: Page, graph: list[Tick]) -> tuple[Point, ...]:
    points = [Point(day=at.date(), price=price, time=f"{at:%H:%M}") for at, price in dict(graph).items()]
    last, updated = points[-1], page.updated
    if updated and last.price != page.price and _session_day(page, updated) == last.day:
        clock = f"{updated:%H:%M}"
        if _has_us_hours(page) and not US_OPEN <= updated.time() <= US_CLOSE:
            # The summary's time then belongs to the extended session, and its price to the close.
            clock = f"{US_CLOSE:%H:%M}"
        if clock >= (last.time or ""):
            points = [point for point in points if (point.day, point.time) != (last.day, clock)]
            points.append(Point(day=last.day, price=page.price, time=clock))
    return tuple(points)


def _closes(page: Page, graph: list[Tick]) -> dict[date, float]:
    """The last price of each day, ending in the same reply's summary if the graph lags behind it."""
    closes = {at.date(): price for at, price in graph}
    last, updated = max(closes), page.updated
    if updated and closes[last] != page.price and (day := _session_day(page, updated)) >= last:
        closes[day] = page.price
    return closes


def _session_day(page: Page, updated: datetime) -> date:
    """The day of the summary's price: before the open, that is the weekday before the summary's time."""
    day = updated.date()
    if _has_us_hours(page) or section(page.summary, "market"):
        day -= timedelta(days=updated.time() < US_OPEN)
        day -= timedelta(days=max(0, day.weekday() - 4))
    return day
