"""A place's quotes as one board, for as few metered requests as possible."""

from finagent.errors import MarketError, NoData, ProviderDown
from finagent.fetching.parallel import in_parallel
from finagent.fetching.records import noted
from finagent.market.failover import Failover, most_telling, takeover_notes
from finagent.market.places import Place
from finagent.market.records import Board, Listing, Quote

# Only a place's leading listings are worth a metered request each.
LEADING = 3


def board(place: Place, sources: Failover) -> Board:
    rows, outages = _overview(sources)

    def quote(listing: Listing) -> Quote:
        row = rows.get(listing.symbol) or rows.get(listing.yahoo)
        if row and not row.stale:
            return row
        among = [p for p in sources.unmetered_first if not p.metered or listing in place.listings[:LEADING]]
        try:
            own = sources.ask(lambda provider: provider.quote(listing), among)
        except MarketError:
            if row:
                return row
            raise
        return row if row and own.stale and row.fetched_at > own.fetched_at else own

    results = in_parallel(quote, place.listings)
    quotes = tuple(result for result in results if isinstance(result, Quote))
    failures = [result for result in results if isinstance(result, ProviderDown)]
    if not quotes:
        if failures or outages:
            raise most_telling([*failures, *outages])
        raise NoData(f"No source has figures for {place.name} just now. Try again later.")
    stale = any(row.stale for row in quotes)
    cautions = [note for row in sorted(quotes, key=lambda row: row.fetched_at) for note in row.notes]
    for successor in sources.providers[1:]:
        if any(row.source == successor.name and not row.stale for row in quotes):
            cautions += takeover_notes(outages, successor)
    if missing := [each.name for each, got in zip(place.listings, results, strict=True) if not isinstance(got, Quote)]:
        cautions.append(f"No figures for {', '.join(missing)}. {most_telling(failures) if failures else ''}".strip())
    return Board(
        title=place.name,
        quotes=quotes,
        source="+".join(dict.fromkeys(row.source for row in quotes)),
        as_of=max(row.as_of for row in quotes),
        fetched_at=min(row.fetched_at for row in quotes),
        cached=all(row.cached for row in quotes),
        stale=stale,
        notes=tuple(dict.fromkeys(cautions)),
    )


def _overview(sources: Failover) -> tuple[dict[str, Quote], list[ProviderDown]]:
    """The first provider's overview by symbol, perhaps stale, and its outage if it had one."""
    outages = []
    try:
        rows = sources.ask_live(lambda provider: provider.overview(), sources.providers[:1]).quotes
    except ProviderDown as outage:
        outages.append(outage)
        last = sources.fall_back(lambda provider: provider.overview(), outage)
        rows = tuple(noted(row, last.notes[-1]) for row in last.quotes) if last else ()
    except MarketError:
        rows = ()
    return {key: row for row in rows for key in (row.listing.symbol, row.listing.yahoo)}, outages
