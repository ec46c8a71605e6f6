"""How the US sectors have done: by a source's own figures where it has the period, and otherwise by sector funds."""

from collections.abc import Sequence

from finagent.errors import FinagentError, NoData
from finagent.fetching.parallel import in_parallel
from finagent.market import symbols
from finagent.market.discovery.records import Return, SectorReturn
from finagent.market.discovery.sector_names import SECTORS
from finagent.market.records import History, Quote
from finagent.market.service import Market
from finagent.market.spans import LONGEST_CLOSURE, MONTHS, Span, window_start

INDEX = "^GSPC"
BY_FUNDS = "Each sector is its Select Sector SPDR fund, which holds its part of the S&P 500. Prices only, no dividends."


def performance(market: Market, names: Sequence[str], span: Span) -> dict[str, SectorReturn | FinagentError]:
    """By sector. All are measured the same way, so that they can be ranked."""
    found = in_parallel(lambda name: market.sector(name, span), names)
    if not any(isinstance(each, SectorReturn) for each in found):
        index, *found = in_parallel(lambda name: _by_fund(market, name, span), ["S&P 500", *names])
        benchmark = index.sector if isinstance(index, SectorReturn) else None
        found = [
            each.model_copy(update={"benchmark": benchmark}) if isinstance(each, SectorReturn) else each
            for each in found
        ]
    return dict(zip(names, found, strict=True))


def _by_fund(market: Market, name: str, span: Span) -> SectorReturn:
    listing = symbols.from_yahoo(SECTORS[name].fund if name in SECTORS else INDEX)
    record: Quote | History
    if span == Span("1D"):
        record = market.quote(listing, full=True)
        change_pct, notes = record.change_pct, [BY_FUNDS]
    else:
        record = market.history(listing, span, full=True)
        first, last = record.points[0], record.points[-1]
        start = span.start or (window_start(span.window, last.day) if span.window in MONTHS else None)
        if start and first.day - start > LONGEST_CLOSURE:
            raise NoData(f"Its fund, {listing.ticker}, has prices only from {first.day}.")
        base = record.previous_close or first.price
        change_pct = (last.price / base - 1) * 100
        since = f"before {first.day}" if record.previous_close else f"of {first.day}"
        since = f"of {record.previous_day}" if record.previous_day else since
        notes = [BY_FUNDS, f"From the close {since} to {last.day}."]
    return SectorReturn(
        sector=Return(name=name, change_pct=change_pct, symbol=listing.ticker),
        notes=(*notes, *record.notes),
        **record.model_dump(include={"source", "as_of", "fetched_at", "cached", "stale"}),
    )
