"""A place's quotes as one board, for as few metered requests as possible."""

from finagent.errors import MarketError, NoData, ProviderDown
from finagent.market.failover import Failover, most_telling, takeover_notes
from finagent.market.parallel import in_parallel
from finagent.market.places import Place
from finagent.market.records import Board, Listing, Quote

# Only a place's leading listings are worth a metered request each.
LEADING = 3


def board(place: Place, sources: Failover) -> Board:
    errors: list[MarketError] = []
    rows: dict[str, Quote] = {}
    try:
        overview = sources.ask(lambda provider: provider.overview(), sources.providers[:1])
    except MarketError as error:
        errors.append(error)
    else:
        for row in overview.quotes:
            notes = tuple(dict.fromkeys(overview.notes + row.notes))
            rows[row.listing.symbol] = rows[row.listing.yahoo] = row.model_copy(update={"notes": notes})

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
    if not quotes:
        cause = most_telling(errors + [result for result in results if isinstance(result, MarketError)])
        if isinstance(cause, ProviderDown):
            raise cause
        raise NoData(f"No source has figures for {place.name} just now. Try again later.")
    stale = any(row.stale for row in quotes)
    cautions = [note for row in sorted(quotes, key=lambda row: row.fetched_at) for note in row.notes]
    if not stale:
        cautions += takeover_notes(errors, next(p for p in sources.providers if p.name == quotes[0].source))
    if missing := [each.name for each, got in zip(place.listings, results, strict=True) if not isinstance(got, Quote)]:
        cautions.append(f"No figures for {', '.join(missing)}.")
    return Board(
        title=place.name,
        quotes=quotes,
        source=", ".join(dict.fromkeys(row.source for row in quotes)),
        as_of=max(row.as_of for row in quotes),
        fetched_at=min(row.fetched_at for row in quotes),
        cached=all(row.cached for row in quotes),
        stale=stale,
        notes=tuple(dict.fromkeys(cautions)),
    )
