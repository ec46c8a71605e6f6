"""What the tools over price histories share: the step from a record to arithmetic, and its caveats."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from babel.numbers import get_territory_currencies

from finagent.errors import InputError
from finagent.finance.prices import Prices
from finagent.market import spans
from finagent.market.currencies import major
from finagent.market.records import History, Listing, Point
from finagent.market.spans import Span
from finagent.tools.charts import Chart

SAME_DATES = timedelta(days=7)
"""Dates that are this close differ only by weekends and holidays."""


def prices_of(history: History) -> Prices:
    """From the close before the first point, if the history has it."""
    points = [(point.day, point.price) for point in history.points]
    if history.previous_close is not None:
        points.insert(0, (history.previous_day or history.points[0].day - spans.DAY, history.previous_close))
    dividends = [(event.day, event.value) for event in history.dividends or ()]
    return Prices.of(points, dividends, every_day=history.listing.kind == "crypto")


def price_chart(history: History, bars: Sequence[Point] = ()) -> Chart | None:
    """The closes of `bars`, or else of the whole history, from the close that its change is measured from."""
    points = bars or history.points
    closes = [(datetime.fromisoformat(each.when) if each.time else each.day, each.price) for each in points]
    before = None if bars else history.previous_close
    is_intraday = bool(points[0].time)
    if before is not None and not is_intraday:
        closes.insert(0, (history.previous_day or points[0].day - spans.DAY, before))
    title = {"yield": "Yield", "currency": "Rate", "index": "Level"}.get(history.listing.kind, "Price")
    return Chart.lines(title, history.currency, {title: closes}, level=before if is_intraday else None)


def coverage_notes(history: History, span: Span, *, for_change: bool = True) -> list[str]:
    """Says so where the prices do not reach the ends of the period that was asked for."""
    name, first, last = history.listing.ticker, history.points[0].day, history.points[-1].day
    start = span.start
    if start is None and span.window in spans.MONTHS:
        start = spans.window_start(span.window, last)
    elif start is None and span.window == "YTD":
        start = last.replace(month=1, day=1)
    notes = []
    if history.previous_close is None and start and first - start > SAME_DATES:
        notes.append(f"The history of {name} starts on {first}, later than the {start} asked for.")
    elif for_change and history.previous_close is None and span.is_named_period():
        notes.append(f"The source has no close of {name} before {first}, so the change leaves out that day's move.")
    if span.end and span.end - last > SAME_DATES:
        notes.append(f"The history of {name} ends on {last}, earlier than the {span.end} asked for.")
    return notes


def require_price(listing: Listing) -> Listing:
    if listing.kind == "yield":
        raise InputError(
            f"{listing.label} is an interest rate, not a price, so it has no return. "
            "Ask for its history, or name a bond fund."
        )
    return listing


def currency_of(history: History) -> str | None:
    """The major currency that an investment is measured in. For an index it is that of its country, if known."""
    if history.currency != "points":
        return major(history.currency)
    if history.listing.currency not in (None, "points"):
        return major(history.listing.currency)
    return next(iter(get_territory_currencies(history.listing.country or "")), None)


def includes_dividends(history: History) -> bool:
    return history.dividends is not None and history.listing.kind != "index"


def dividend_basis(history: History) -> str:
    if history.listing.kind == "index":
        return "index level only, dividends not added"
    if history.listing.kind in ("crypto", "currency", "future"):
        return "price only, pays no dividends"
    if history.dividends is None:
        return "dividends not included, as the source lists none"
    if history.dividends_left_out:
        return "dividends reinvested, but for those that cannot be right"
    return "dividends reinvested" if history.dividends else "no dividends were paid"


def grouped(texts: Mapping[str, str]) -> dict[str, str]:
    """Each distinct text, with the names that share it, so that a note is written once."""
    return {text: ", ".join(name for name in texts if texts[name] == text) for text in texts.values()}


def withheld_notes(reasons: Mapping[str, str]) -> list[str]:
    return [f"No {names}: {reason}." for reason, names in grouped(reasons).items()]
