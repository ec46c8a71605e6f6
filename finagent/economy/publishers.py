"""The live publishers behind one interface, which the sample twin shares."""

from finagent.economy import periods
from finagent.economy.records import PUBLISHERS, Observation
from finagent.economy.sources import bls, sdmx, treasury, us_rates, worldbank
from finagent.economy.table import Query, Row
from finagent.fetching.fetcher import Reply
from finagent.fetching.web import Web
from finagent.settings import Settings

SOURCES = {
    source.service.name: source
    for source in (bls.BLS, sdmx.OECD, sdmx.BIS, worldbank.WORLD_BANK, us_rates.NEW_YORK_FED, us_rates.FREDDIE_MAC)
}


class Publishers:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def title(self, row: Row) -> str:
        return PUBLISHERS[row.source]

    def observations(self, row: Row, query: Query) -> Reply:
        """Its data is a list of `Observation`s as they are shown, oldest first."""
        source = SOURCES[row.source]
        reply = source.read(Web(source.service, self._settings), query)
        by_period: dict[str, Observation] = {each.period: each for each in reply.data}
        published = sorted(by_period.values(), key=lambda each: each.start)
        return Reply(periods.TRANSFORMS[row.transform](published), reply.provenance, reply.notes)

    def yields(self, year: int, real: bool) -> Reply:
        """Its data is the yields of each day of the year, by months to maturity."""
        return treasury.read_yields(Web(treasury.RATES, self._settings), year, real)

    def security(self, cusip: str) -> Reply:
        """Its data is the fields of a `Security`, or empty."""
        return treasury.read_security(Web(treasury.AUCTIONS, self._settings), cusip)
