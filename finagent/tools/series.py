"""What the tools over price histories share: the step from a record to arithmetic, and its caveats."""

from collections.abc import Mapping
from datetime import date

from babel.numbers import get_territory_currencies

from finagent.errors import InputError
from finagent.finance.prices import Prices
from finagent.market.currencies import major
from finagent.market.records import History, Listing


def prices_of(history: History, opening_day: date | None = None) -> Prices:
    """With `opening_day`, the prices start from the close before the first point, dated that day."""
    points = [(point.day, point.price) for point in history.points]
    if opening_day and history.previous_close is not None:
        points.insert(0, (opening_day, history.previous_close))
    dividends = [(event.day, event.value) for event in history.dividends or ()]
    return Prices.of(points, dividends, every_day=history.listing.kind == "crypto")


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
    return "dividends reinvested" if history.dividends else "no dividends were paid"


def grouped(texts: Mapping[str, str]) -> dict[str, str]:
    """Each distinct text, with the names that share it, so that a note is written once."""
    return {text: ", ".join(name for name in texts if texts[name] == text) for text in texts.values()}


def withheld_notes(reasons: Mapping[str, str]) -> list[str]:
    return [f"No {names}: {reason}." for reason, names in grouped(reasons).items()]
