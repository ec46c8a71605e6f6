"""Quotes, from a page's summary and from the rows of the market lists."""

import math
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from finagent.errors import NoData
from finagent.fetching.fetcher import Reply
from finagent.market import currencies
from finagent.market.providers.serpapi import listings, values
from finagent.market.providers.serpapi.values import Json, items, number, positive, section, text
from finagent.market.records import ExtendedQuote, Kind, Listing, MoverCategory, Quote

PREVIOUS_CLOSE = ("previousclose", "prevclose")
REGION_KINDS: dict[str, Kind] = {"currencies": "currency", "crypto": "crypto", "futures": "future"}
REGIONS = {"us": "the US", "europe": "Europe", "asia": "Asia"} | {name: name for name in REGION_KINDS}


@dataclass(frozen=True)
class Page:
    """A reply that has a price for `listing`."""

    reply: Reply
    listing: Listing
    notes: tuple[str, ...] = ()

    @property
    def data(self) -> Json:
        return section(self.reply.data)

    @property
    def summary(self) -> Json:
        return section(self.data, "summary")

    @property
    def price(self) -> float:
        price = positive(self.summary.get("extracted_price"))
        assert price is not None
        return price

    @property
    def currency(self) -> str:
        codes = [*self._extensions, *(point.get("currency") for point in items(self.data.get("graph"))[:1])]
        if currency := _currency(self.summary, self.listing, codes):
            return currency
        raise NoData(f"SerpApi does not say which currency {self.listing.label} trades in. Try another listing of it.")

    @property
    def updated(self) -> datetime | None:
        """The summary's own time, on the exchange's clock."""
        near = values.searched_at(self.reply)
        dated = values.moment(self.summary.get("date"), near)
        shown = next(filter(None, (values.moment(line, near) for line in self._extensions)), None)
        # `date` has dropped the half hour of offsets such as India's, which the displayed time keeps.
        if dated and shown and f"{dated:%z}" == f"{shown:%z}"[:3] + "00":
            return dated.replace(tzinfo=shown.tzinfo)
        return dated or shown

    @property
    def stats(self) -> list[Json]:
        return items(section(self.data, "knowledge_graph", "key_stats").get("stats"))

    def in_quote_units(self, value: Any) -> float | None:
        """A displayed price in the units of the quote, which may be pence where the text has pounds."""
        amount, ours = positive(value), self.currency
        theirs = values.currency_of(values.unit(value), ours)
        if amount is None or theirs in (None, ours) or self.listing.kind == "index":
            return amount
        if theirs is None or currencies.major(theirs) != currencies.major(ours):
            return None
        return round(amount * 100 if ours in currencies.MINOR_UNITS else amount / 100, 10)

    def fields(self, *notes: str) -> Json:
        """What every record from this page has."""
        as_of = self.updated or values.searched_at(self.reply)
        return {"listing": self.listing, "as_of": as_of, "notes": (*self.notes, *notes), **self.reply.provenance}

    @property
    def _extensions(self) -> list[Any]:
        lines = self.summary.get("extensions")
        return lines if isinstance(lines, list) else []


def quote(page: Page) -> Quote:
    """Only for a page without a window: with one, the summary's movement is that of the whole window."""
    price, notes = page.price, []
    change, change_pct = _movement(page.summary, price)
    stated = (stat.get("value") for stat in page.stats if values.label(stat.get("label")) in PREVIOUS_CLOSE)
    previous = page.in_quote_units(next(stated, None))
    if change is not None:
        # The stated close is rounded, and can be a day behind the summary.
        if previous is None or not math.isclose(previous, price - change, rel_tol=1e-5):
            previous = positive(round(price - change, 12))
    elif previous is not None:
        derived = (price / previous - 1) * 100
        if change_pct is None:
            notes.append("The source gave no change, so it is computed from the previous close.")
        if change_pct is None or abs(derived - change_pct) < 0.02:
            change = round(price - previous, 12)
        else:
            previous = None
    if change_pct is None and change is not None and previous:
        change_pct = change / previous * 100
    return Quote(
        price=price,
        currency=page.currency,
        change=change,
        change_pct=change_pct,
        previous_close=previous,
        extended=_extended(section(page.summary, "market"), price),
        **page.fields(*notes),
    )


def overview(reply: Reply) -> list[Quote]:
    regions = section(reply.data, "markets")
    # `top_news` is an object among the lists, which `items` passes over.
    rows = [(row, REGION_KINDS.get(region)) for region, listed in regions.items() for row in items(listed)]
    rows += [(row, None) for group in items(reply.data.get("market_trends")) for row in items(group.get("results"))]
    found: dict[str, Quote] = {}
    for row, kind in rows:
        # A row with a currency, or a pair, is not an index even in a region whose name we do not know.
        is_index = kind is None and ":" in text(row.get("stock")) and not row.get("currency")
        if parsed := _row(row, reply, "index" if is_index else kind):
            found.setdefault(parsed.listing.symbol, parsed)
    return list(found.values())


def missing_regions(data: Json) -> list[str]:
    """Regions without quotes, as long as the reply goes by the names that we know."""
    sent = {region for region, listed in section(data, "markets").items() if items(listed)}
    return [name for region, name in REGIONS.items() if region not in sent] if sent and sent <= set(REGIONS) else []


def movers(reply: Reply, category: MoverCategory) -> list[Quote]:
    groups = items(reply.data.get("market_trends"))
    titled = [group for group in groups if values.label(category) in values.label(group.get("title"))]
    rows = [row for group in titled or (groups if len(groups) == 1 else []) for row in items(group.get("results"))]
    # A server that ignores the withdrawn trend answers with indexes.
    return [found for row in rows if (found := _row(row, reply, None)) and found.listing.kind != "index"]


def _row(row: Json, reply: Reply, kind: Kind | None) -> Quote | None:
    listing = listings.listed(row.get("stock"), row.get("name"), kind)
    price = positive(row.get("extracted_price")) or positive(row.get("price"))
    currency = listing and _currency(row, listing, [])
    if not listing or not price or not currency or listing.kind == "yield":
        return None
    change, change_pct = _movement(row, price)
    return Quote(
        listing=listing,
        price=price,
        currency=currency,
        change=change,
        change_pct=change_pct,
        previous_close=None if change is None else positive(round(price - change, 12)),
        as_of=values.searched_at(reply),
        **reply.provenance,
    )


def _currency(priced: Json, listing: Listing, codes: list[Any]) -> str | None:
    if listing.kind == "index":
        return "points"
    if listing.kind in listings.PAIRS:
        return listing.symbol.rpartition("-")[2]
    # The price's own text comes first, as it tells pence from pounds, and any code before a sign such as `$`.
    marks = [values.unit(priced.get("price")), text(priced.get("currency"))]
    found = [*map(values.currency_code, marks + codes), *(values.currency_of(mark, listing.currency) for mark in marks)]
    return next(filter(None, found), listing.currency)


def _movement(priced: Json, price: float) -> tuple[float | None, float | None]:
    """The signed change and percent change. SerpApi's sizes usually have no sign, but not always."""
    movement = section(priced, "price_movement")
    sizes = number(movement.get("value")), number(movement.get("percentage"))
    sign = {"up": 1, "down": -1}.get(values.label(movement.get("movement")))
    if sign is None and any(size and size < 0 for size in sizes):
        sign = -1
    if sign is None and any(sizes):
        return None, None
    change, change_pct = (size and abs(size) * (sign or 0) for size in sizes)
    if change:
        # Google subtracts in single precision, so 3.49 arrives as 3.4899902.
        change = round(change, max(2, 5 - math.floor(math.log10(price)))) or change
    # One size that was rounded to zero beside another that was not is unknown.
    return (change or None, change_pct or None) if any(sizes) else (change, change_pct)


def _extended(market: Json, close: float) -> ExtendedQuote | None:
    price = positive(market.get("extracted_price"))
    if price is None:
        return None
    session = text(market.get("trading")).capitalize() or "Extended hours"
    return ExtendedQuote(session=session, price=price, change_pct=(price / close - 1) * 100)
