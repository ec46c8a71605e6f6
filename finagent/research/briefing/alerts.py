"""The levels that prices have reached. For cron, each is told once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from finagent.market.records import Quote
from finagent.market.service import Market
from finagent.research.briefing import store
from finagent.research.briefing.levels import Level, levels_of
from finagent.research.briefing.sections import Found, Section, call_of, origin, problems_of
from finagent.research.briefing.store import Watch
from finagent.settings import Settings
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.prices.quote import quoted_price
from finagent.tools.result import source_title


@dataclass
class Checked:
    reached: list[tuple[Level, Quote]] = field(default_factory=list)
    others: list[tuple[Level, Quote]] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)


def check(watches: Sequence[Watch], quotes: Found[Quote]) -> Checked:
    checked = Checked()
    for level in (level for watch in watches for level in levels_of(watch)):
        listing = level.watch.listing
        quote = quotes.records.get(listing.yahoo)
        if cause := level.why_unchecked(quote) if quote else quotes.failures.get(listing.symbol):
            checked.failures[listing.symbol] = cause
        elif quote:
            (checked.reached if level.is_reached(quote) else checked.others).append((level, quote))
    return checked


def alerts_section(reached: Sequence[tuple[Level, Quote]], failures: Mapping[str, str]) -> Section:
    problems = problems_of(failures)
    if not reached:
        return Section("alerts", "Levels reached", problems=problems)
    rows = [
        {
            "symbol": level.watch.listing.symbol,
            "name": level.watch.listing.name,
            "side": level.side,
            "level": level.value,
            "level_currency": level.watch.currency,
            "price": quote.price,
            "currency": quote.currency,
            **origin(quote),
            "text": _told(level, quote),
        }
        for level, quote in reached
    ]
    cells = [[level.watch.listing.label, str(level), quoted_price(quote)] for level, quote in reached]
    card = Card(title="Levels reached", table=Table(columns=["Listing", "Your level", "Price"], rows=cells))
    return Section("alerts", card.title, call_of("alerts", rows, card, [quote for _, quote in reached]), problems)


def tell_once(settings: Settings, quotes: Found[Quote], tell: Callable[[Section], None]) -> Section:
    """Give `tell` the alerts that are new, if any, and only then record them.

    The store stays locked meanwhile, so of two runs at once one tells. If `tell` fails, the next run tells again.
    """
    with store.opened(settings, to_write=True) as stored:
        checked, fired = check(stored.watches(), quotes), stored.marks()
        new = [(level, quote) for level, quote in checked.reached if level.mark not in fired]
        section = alerts_section(new, checked.failures)
        if new:
            tell(section)
        for level, quote in new:
            stored.mark(level.mark, quote.as_of.date())
        for level, quote in checked.others:
            if level.mark in fired and level.is_rearmed(quote, fired[level.mark]):
                stored.unmark(level.mark)
    return section


def _told(level: Level, quote: Quote) -> str:
    """One line that stands alone, as in an email."""
    verb = "was" if quote.last_traded or quote.in_session is False else "is"
    at = "at or " if (quote.price, quote.currency) == (level.value, level.watch.currency) else ""
    source = source_title([quote.source], Market.titles)
    line = f"{level.watch.listing.label} {verb} {at}{level}: {quoted_price(quote)}"
    return " ".join([f"{line} at {formats.moment(quote.as_of)}. Source: {source}.", *quote.notes])
