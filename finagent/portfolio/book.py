"""The portfolio together with its market data: where a valuation and every analysis start."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from finagent.errors import InputError
from finagent.market import spans
from finagent.market.currencies import major
from finagent.market.rates import currency_code
from finagent.market.records import Record
from finagent.market.service import Market
from finagent.portfolio.counting import counted
from finagent.portfolio.doubts import doubts
from finagent.portfolio.entries import CASH, Entry, Key
from finagent.portfolio.instruments import is_quotable
from finagent.portfolio.ledger import Holding, Ledger, listed, replay
from finagent.portfolio.prices import Prices
from finagent.portfolio.splits import with_splits


@dataclass(frozen=True)
class Book:
    entries: Sequence[Entry]
    """Of the whole portfolio, as they count, with the splits that were looked up."""
    ledger: Ledger
    only: Callable[[Key], bool]
    """Whether an instrument is in the part that was asked for."""
    held: Sequence[Holding]
    """In that part."""
    prices: Prices
    with_a_past: Sequence[str]
    """The symbols whose history was asked for."""
    notes: list[str]

    @property
    def records(self) -> list[Record]:
        return [*self.prices.quotes.values(), *self.prices.rates.values()]

    def doubts(self) -> list[str]:
        return list(dict.fromkeys(doubts(self.held, self.ledger.flows, self.prices)))

    def market_gaps(self) -> list[str]:
        """To be read last, when every amount has been converted."""
        prices, notes = self.prices, []
        if names := [each for each in self.with_a_past if each in prices.quotes and each not in prices.histories]:
            notes.append(
                f"Splits of {listed(names)} could not be looked up. "
                "One that your files lack would show as a false loss."
            )
        if currencies := sorted(prices.at_todays_rate):
            notes.append(f"Some past amounts in {listed(currencies)} were converted at today's exchange rate.")
        return notes

    def why_not_covered(self, start: date | None, end: date | None) -> str | None:
        """Why having no transaction in a period may not mean that there was none."""
        first: dict[str, date] = {}
        for entry in self.ledger.flows:
            first.setdefault(entry.account, entry.day)
        accounts = {entry.account for entry in self.entries if self.only((entry.account, entry.symbol))}
        if bare := sorted(accounts - first.keys()):
            return f"There are no transactions for {listed(bare)}, so its sales and income are unknown. Import them."
        earliest = min((first[account] for account in accounts), default=date.min)
        if end and end < earliest:
            return f"Your transactions start on {earliest}, after this period."
        # Shares with no purchase show that the account is older than its files.
        if start and start < earliest and any(self.only(key) for key in self.ledger.untraceable((), self.only)):
            return f"Your transactions start on {earliest}, so anything earlier in this period is missing."
        return None


def open_book(entries: Sequence[Entry], market: Market, only: Callable[[Key], bool], since: date | None = None) -> Book:
    """Each history is fetched once. It goes back to the instrument's first row, or to `since` if that is earlier."""
    entries = counted(entries)
    ledger = replay(entries)
    notes: list[str] = []
    prices = Prices(market, _base(market, ledger, entries, notes))
    firsts: dict[str, date] = {}
    for entry in entries:
        if entry.quantity and entry.symbol != CASH and only((entry.account, entry.symbol)):
            firsts[entry.symbol] = min(entry.day, firsts.get(entry.symbol, since or entry.day))
    firsts = {symbol: day for symbol, day in firsts.items() if day < spans.today() and is_quotable(symbol)}
    prices.fetch_histories(firsts, ledger.isins)
    if any(history.splits for history in prices.histories.values()):
        entries, split_notes = with_splits(entries, prices.histories)
        ledger = replay(entries)
        notes += split_notes
    held = [holding for holding in ledger.holdings() if only((holding.account, holding.symbol))]
    prices.fetch_quotes({holding.symbol for holding in held} - {CASH}, ledger.isins)
    prices.fetch_rates(_currencies(entries, prices, only, since))
    return Book(entries, ledger, only, held, prices, list(firsts), notes)


def left_out_notes(reasons: Mapping[str, str]) -> list[str]:
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name, reason in reasons.items():
        names[reason].append(name)
    return [f"Left out, {listed(same)}: {reason}." for reason, same in names.items()]


def _base(market: Market, ledger: Ledger, entries: Sequence[Entry], notes: list[str]) -> str:
    if chosen := market.settings.portfolio.currency:
        try:
            return major(currency_code(chosen))
        except InputError as error:
            raise InputError(f"The setting portfolio.currency is wrong: {error}") from None
    counts = Counter(each.currency for each in ledger.holdings() or entries if each.currency)
    base = min(counts, key=lambda code: (-counts[code], code != "USD", code), default="USD")
    if len(counts) > 1:
        notes.append(
            f"Totals are in {base}, the commonest currency of cost. The setting portfolio.currency changes it."
        )
    return base


def _currencies(
    entries: Sequence[Entry], prices: Prices, only: Callable[[Key], bool], since: date | None
) -> dict[str, date | None]:
    """Each currency in use, with the first day for which its rate is needed."""
    first = {major(quote.currency): since for quote in prices.quotes.values()}
    if since:
        first |= {major(history.currency): since for history in prices.histories.values()}
    for entry in entries:
        if entry.currency and entry.amount and only((entry.account, entry.symbol)):
            days = (since, first.get(entry.currency), None if entry.action == "position" else entry.day)
            first[entry.currency] = min(filter(None, days), default=None)
    return first
