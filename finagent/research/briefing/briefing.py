"""The briefing: all its sections, fetched side by side, and the forms in which it is shown."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any

from finagent.agent.results import notices_of
from finagent.errors import FinagentError
from finagent.fetching.parallel import in_parallel
from finagent.filings.edgar import Edgar
from finagent.market import spans
from finagent.market.records import Listing, Quote
from finagent.market.service import Market
from finagent.portfolio import store as portfolio
from finagent.portfolio.book import open_book
from finagent.portfolio.counting import counted
from finagent.portfolio.entries import CASH, Entry
from finagent.portfolio.ledger import replay
from finagent.portfolio.prices import Prices, listing_held
from finagent.research.briefing import alerts, moves, store, watchlist
from finagent.research.briefing.events import Events
from finagent.research.briefing.levels import levels_of
from finagent.research.briefing.sections import Found, Section, fetch_each
from finagent.settings import Settings
from finagent.tools.call import Call
from finagent.tools.sources.background import in_thread

log = logging.getLogger(__name__)

# An insider's form comes days after the trade, so the search starts this long before the last briefing.
LOOK_BACK = timedelta(days=7)
LONGEST_LOOK_BACK = timedelta(days=30)
NOTHING_FOLLOWED = (
    "You follow nothing yet. Add a symbol with `finagent watch add SYMBOL`, "
    "or import your holdings with `finagent portfolio import FILE`."
)


@dataclass(frozen=True)
class Briefing:
    sections: Sequence[Section]
    advice: Sequence[str] = ()
    made: datetime = field(default_factory=lambda: datetime.now().astimezone().replace(microsecond=0))

    @property
    def title(self) -> str:
        return f"Briefing for {self.made:%A} {self.made.day} {self.made:%B %Y, %H:%M}"

    @property
    def calls(self) -> list[Call]:
        return [section.call for section in self.sections if section.call]

    @property
    def has_answered(self) -> bool:
        return any(section.has_answered for section in self.sections)

    @property
    def notices(self) -> list[str]:
        """What must be seen: what is missing and why, and whether the data is made up or out of date."""
        missing = [f"{section.title}: {problem}" for section in self.sections for problem in section.problems]
        return notices_of(self.calls, [*self.advice, *missing])

    @property
    def quiet(self) -> list[str]:
        """A line on the sections that were looked up and have nothing, if there are any."""
        empty = [each.title for each in self.sections if each.has_answered and not (each.call or each.problems)]
        return [f"Nothing under: {'; '.join(empty)}."] if empty else []

    def as_json(self) -> dict[str, Any]:
        return {
            "made": self.made.isoformat(),
            **{section.key: section.rows for section in self.sections},
            "problems": {section.key: list(section.problems) for section in self.sections if section.problems},
            "notices": [*(note for call in self.calls for note in call.cards[0]["notes"]), *self.notices],
        }


def gather(settings: Settings) -> Briefing:
    """It raises only for a store that cannot be read. A source that fails is a problem of its section."""
    with store.opened(settings) as stored:
        watches, marks = stored.watches(), stored.marks()
    entries, market, today = portfolio.load(settings), Market(settings), spans.today()
    prices = _prices(market)
    book = in_thread(open_book, entries, market, lambda key: True) if entries else None
    listings = list({each.yahoo: each for each in [*_held(entries, market), *(w.listing for w in watches)]}.values())
    events = Events(
        listings, prices, Edgar(settings), _since(marks, today), today, lambda name: marks.get(name, today) >= today
    )
    pending = [in_thread(job) for job in (events.filings, events.insiders, events.ahead, events.releases)]
    quotes = _quotes(prices, listings)
    headlines = moves.headlines_section(
        list(quotes.records.values()), lambda listing: prices.ask(lambda market: market.news(listing))
    )
    checked = alerts.check(watches, quotes)
    # Of a watch with no price, the watchlist's section already says why.
    unchecked = {name: cause for name, cause in checked.failures.items() if name not in quotes.failures}
    sections = [
        alerts.alerts_section(checked.reached, unchecked),
        moves.holdings_section(book.result()) if book else Section("holdings", "Holdings"),
        moves.watchlist_section(watches, quotes),
        headlines,
        *(each.result() for each in pending),
    ]
    return Briefing(sections, [] if entries or watches else [NOTHING_FOLLOWED])


def record(settings: Settings, shown: Briefing) -> None:
    """Note the filings and trades that have been shown, so that no later day's briefing repeats them."""
    today = shown.made.date()
    try:
        with store.opened(settings, to_write=True) as stored:
            for name, day in stored.marks().items():
                if not name.startswith("level/") and day < today - 2 * LONGEST_LOOK_BACK:
                    stored.unmark(name)
            for name in (row["id"] for section in shown.sections for row in section.rows if "id" in row):
                stored.mark(name, today)
            stored.mark(f"briefing/{today}", today)
    except FinagentError as error:
        log.warning("The next briefing may repeat this one's filings and trades. %s", error)


def new_alerts(settings: Settings, tell: Callable[[Briefing], None]) -> Sequence[str]:
    """Give `tell` the alerts that have not been told, if any. Returns why any level could not be checked."""
    listings = [watch.listing for watch in watchlist.load(settings) if any(levels_of(watch))]
    if not listings:
        return []
    quotes = _quotes(_prices(Market(settings)), listings)
    return alerts.tell_once(settings, quotes, lambda section: tell(Briefing([section]))).problems


def _prices(market: Market) -> Prices:
    """For its `ask`, which spares a provider's quota. Nothing is converted."""
    return Prices(market, base="USD")


def _quotes(prices: Prices, listings: Sequence[Listing]) -> Found[Quote]:
    return fetch_each(lambda listing: prices.ask(lambda market: market.quote(listing)), listings, optional=False)


def _held(entries: Sequence[Entry], market: Market) -> list[Listing]:
    """A holding that has no listing is named in the holdings' section."""
    ledger = replay(counted(entries))
    symbols = sorted({holding.symbol for holding in ledger.holdings()} - {CASH})
    found = in_parallel(lambda symbol: listing_held(market, symbol, ledger.isins), symbols)
    return [each for each in found if isinstance(each, Listing)]


def _since(marks: Mapping[str, date], today: date) -> date:
    earlier = [day for name, day in marks.items() if name.startswith("briefing/") and day < today]
    return max(max(earlier, default=today) - LOOK_BACK, today - LONGEST_LOOK_BACK)
