"""What moved among the holdings and the watchlist, and the headlines that go with the largest moves."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal

from finagent.market.records import Article, Listing, News, Quote
from finagent.portfolio.book import Book
from finagent.portfolio.entries import CASH
from finagent.portfolio.ledger import listed
from finagent.portfolio.valuation import Valued, valued
from finagent.research.briefing.levels import levels_of
from finagent.research.briefing.sections import (
    Found,
    Row,
    Section,
    call_of,
    fetch_each,
    origin,
    problems_of,
    table_card,
)
from finagent.research.briefing.store import Watch
from finagent.tools import formats
from finagent.tools.prices.quote import day_change, quoted_price

MOVERS_WITH_NEWS = 5
SMALLEST_MOVE_PCT = 0.5
HEADLINES_EACH = 2
# Over a weekend, Friday's news still bears on Monday's move.
NEWS_DAYS = 3
_AGE = re.compile(r"(\d+) (second|minute|min|hour|day)s? ago")


def holdings_section(book: Book) -> Section:
    prices, notes = book.prices, [*book.doubts(), *book.market_gaps()]
    positions = [valued(holding, prices) for holding in book.held]
    failures = {each.symbol: each.unpriced for each in positions if each.unpriced}
    priced = [each for each in positions if not each.unpriced]
    held = sorted({each.symbol for each in priced} - {CASH}, key=lambda symbol: (rank(prices.quotes[symbol]), symbol))
    if not held:
        return Section("holdings", "Holdings", problems=problems_of(failures))
    rows, cells = [], []
    for symbol in held:
        quote, own = prices.quotes[symbol], [each for each in priced if each.symbol == symbol]
        value, change = _total(own, lambda each: each.value), _total(own, lambda each: each.day_change)
        rows.append(_row(quote) | {"value": value, "value_change": change, "value_currency": prices.base})
        cells.append(_cells(quote, {f"Your change ({prices.base})": _signed(change)}))
    change = _total([each for each in priced if each.symbol != CASH], lambda each: each.day_change)
    headline = f"Worth {formats.price(_total(priced, lambda each: each.value), prices.base)}"
    headline += "" if change is None else f", {_signed(change)} {prices.base} in the latest session"
    headline += f", without {listed(failures, 4)}" if failures else ""
    card = table_card("Holdings", cells)
    card = card.model_copy(update={"headline": headline, "notes": [*card.notes, *notes]})
    call = call_of("holdings", rows, card, [prices.quotes[symbol] for symbol in held])
    return Section("holdings", card.title, call, problems_of(failures), has_answered=True)


def watchlist_section(watches: Sequence[Watch], quotes: Found[Quote]) -> Section:
    failures = {each.listing.symbol: cause for each in watches if (cause := quotes.failures.get(each.listing.symbol))}
    pairs = [(watch, quote) for watch in watches if (quote := quotes.records.get(watch.listing.yahoo))]
    if not pairs:
        return Section("watchlist", "Watchlist", problems=problems_of(failures))
    pairs.sort(key=lambda pair: rank(pair[1]))
    rows = [_row(quote) | {"above": watch.above, "below": watch.below} for watch, quote in pairs]
    cells = [_cells(quote, {"Levels": _levels(watch, quote)}) for watch, quote in pairs]
    call = call_of("watchlist", rows, table_card("Watchlist", cells), [quote for _, quote in pairs])
    return Section("watchlist", "Watchlist", call, problems_of(failures), has_answered=True)


def headlines_section(quotes: Sequence[Quote], news: Callable[[Listing], News]) -> Section:
    title = "Headlines on the largest moves"
    ranked = sorted((quote for quote in quotes if quote.change_pct and not quote.stale), key=rank)[:MOVERS_WITH_NEWS]
    movers = [*ranked[:1], *(quote for quote in ranked[1:] if abs(quote.change_pct or 0) >= SMALLEST_MOVE_PCT)]
    found = fetch_each(news, [quote.listing for quote in movers])
    rows: list[Row] = []
    cells: list[dict[str, str]] = []
    used: list[News] = []
    for quote in movers:
        if (record := found.records.get(quote.listing.yahoo)) is None:
            continue
        recent = [each for each in record.articles if _is_recent(each, quote.as_of.date())]
        for article in [each for each in recent if all(row["title"] != each.title for row in rows)][:HEADLINES_EACH]:
            used.append(record)
            rows.append({"symbol": quote.listing.symbol, **dict(article), **origin(record)})
            cells.append(
                {
                    "Headline": article.title[:200],
                    "About": quote.listing.name,
                    "Publisher": article.publisher or "",
                    "Date": article.published or "",
                }
            )
    links = [row["link"] for row in rows]
    call = call_of("headlines", rows, table_card(title, cells, links), used) if rows else None
    return Section("headlines", title, call, problems_of(found.failures), bool(found.records))


def rank(quote: Quote) -> tuple[bool, float]:
    """The largest move first. One that is days old is no news, and a yield's is not a share of its price."""
    size = quote.change if quote.currency == "%" else quote.change_pct
    return quote.stale or quote.last_traded is not None, -abs(size or 0)


def _row(quote: Quote) -> Row:
    fields = quote.model_dump(include={"price", "currency", "change", "change_pct", "in_session"})
    return {"symbol": quote.listing.symbol, "name": quote.listing.name, **fields, **origin(quote)}


def _cells(quote: Quote, more: Mapping[str, str]) -> dict[str, str]:
    # The day is the exchange's own, so that a closed market's move is not taken for today's.
    when = f"{quote.as_of:%Y-%m-%d}" if quote.last_traded else f"{quote.as_of:%a} {quote.as_of.day} {quote.as_of:%b}"
    state = "out of date" if quote.stale else "so far" if quote.in_session else ""
    return {
        "Listing": quote.listing.label,
        "Price": quoted_price(quote),
        "Move": day_change(quote.model_copy(update={"last_traded": None})),
        **more,
        "Session": ", ".join(filter(None, [when, state])),
    }


def _levels(watch: Watch, quote: Quote) -> str:
    """Short, as the price beside them gives their unit."""
    if watch.currency not in (None, quote.currency):
        return ", ".join(map(str, levels_of(watch)))
    return ", ".join(f"{level.side} {formats.exact(level.value)}" for level in levels_of(watch))


def _total(positions: Sequence[Valued], amount: Callable[[Valued], Decimal | None]) -> float | None:
    """Unknown if any part is."""
    known = [part for each in positions if (part := amount(each)) is not None]
    return round(float(sum(known)), 2) if len(known) == len(positions) else None


def _signed(amount: float | None) -> str:
    return ("+" if amount and amount > 0 else "") + formats.number(amount)


def _is_recent(article: Article, session: date) -> bool:
    published = article.published or ""
    if age := _AGE.fullmatch(published):
        return age[2] != "day" or int(age[1]) <= NEWS_DAYS
    try:
        return date.fromisoformat(published[:10]) >= session - timedelta(days=NEWS_DAYS)
    except ValueError:
        return False
