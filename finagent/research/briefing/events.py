"""What the companies have filed, what their insiders have traded, and what lies ahead."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from finagent.errors import FinagentError, MarketError
from finagent.fetching.records import Record
from finagent.filings import contact, forms
from finagent.filings.edgar import Edgar
from finagent.filings.insiders import insider_trades
from finagent.filings.records import Filing, Submissions
from finagent.filings.reports import Reports
from finagent.market.discovery.records import Release
from finagent.market.ownership_records import Trade, Trades
from finagent.market.records import Listing
from finagent.portfolio.prices import Prices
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
from finagent.tools import formats

DAYS_AHEAD = 14
RELEASE_DAYS_AHEAD = 7
MOST_RELEASES = 10
# Insiders' forms have a section of their own. The others are pricing sheets, of which a bank files dozens a day.
ROUTINE_FORMS = ("3", "4", "5", "144", "424B2", "424B3", "424B8", "FWP")
SAVED_EARLIER = "The source cannot be reached, so anything new since the last look-up is missing."


@dataclass(frozen=True)
class Events:
    """Looks them up for the companies and funds among `listings`."""

    listings: Sequence[Listing]
    prices: Prices
    edgar: Edgar
    since: date
    today: date
    is_new: Callable[[str], bool]
    """Whether the row with this `id` was not in an earlier day's briefing."""

    def filings(self) -> Section:
        title = "New filings"
        if self._companies and not (self.edgar.sample or self.edgar.is_ready()):
            return Section("filings", title, problems=[contact.MISSING])
        found = fetch_each(lambda each: self.edgar.submissions(self.edgar.filer(each), self.since), self._companies)
        # A company's share classes have one list between them.
        new: dict[str, tuple[Listing, Submissions, Filing]] = {
            filing.accession: (listing, listed, filing)
            for listing in self._companies
            if (listed := found.records.get(listing.yahoo))
            for filing in listed.filings
            if forms.original(filing).form not in ROUTINE_FORMS and self.is_new(f"filing/{filing.accession}")
        }
        items = sorted(new.values(), key=lambda item: item[2].filed, reverse=True)
        rows = [
            {"symbol": listing.symbol, **dict(filing), **origin(listed), "id": f"filing/{filing.accession}"}
            for listing, listed, filing in items
        ]
        cells = [
            {
                "Company": listed.filer.label,
                "Form": filing.form,
                "What": forms.with_items(filing),
                "Filed": str(filing.filed),
            }
            for _, listed, filing in items
        ]
        return _section("filings", title, rows, cells, [listed for _, listed, _ in items], found)

    def insiders(self) -> Section:
        found = fetch_each(self._trades, self._companies)
        orders: dict[str, tuple[Listing, Trades, list[Trade]]] = {}
        for listing in self._companies:
            record = found.records.get(listing.yahoo)
            for name, trades in _orders(listing, record.trades if record else (), self.since).items():
                if record and self.is_new(name):
                    orders[name] = listing, record, trades
        rows = [
            _order_row(listing, trades) | origin(record) | {"id": name}
            for name, (listing, record, trades) in orders.items()
        ]
        rows.sort(key=lambda row: (row["day"], row["value"] or 0), reverse=True)
        records = [record for _, record, _ in orders.values()]
        return _section("insider_trades", "New insider trades", rows, list(map(_order_cells, rows)), records, found)

    def ahead(self) -> Section:
        with_shares = [each for each in self.listings if each.has_shares]
        found = fetch_each(lambda each: self.prices.ask(lambda market: market.dates(each)), with_shares)
        last = self.today + timedelta(days=DAYS_AHEAD)
        due = [
            (day, event, estimated, dates)
            for dates in found.records.values()
            for day, event, estimated in (
                (dates.next_earnings, "earnings", dates.earnings_is_estimate),
                (dates.ex_dividend_date, "ex-dividend", False),
            )
            if day and self.today <= day <= last
        ]
        due.sort(key=lambda item: item[0])
        rows: list[Row] = [
            {"symbol": dates.listing.symbol, "event": event, "day": day, "estimated": estimated, **origin(dates)}
            for day, event, estimated, dates in due
        ]
        cells = [
            {
                "Date": f"{day:%a %Y-%m-%d}",
                "Event": f"{event}, date estimated" if estimated else event,
                "Listing": dates.listing.label,
            }
            for day, event, estimated, dates in due
        ]
        return _section("events", f"Earnings and ex-dates to {last}", rows, cells, [dates for *_, dates in due], found)

    def releases(self) -> Section:
        last, country = self.today + timedelta(days=RELEASE_DAYS_AHEAD), self.edgar.settings.market.home or "US"
        title = f"Economic releases in {country} to {last}"
        try:
            calendar = self.prices.ask(lambda market: market.calendar("economic", self.today, last, country))
        except FinagentError as error:
            return Section("releases", title, problems=[str(error)])
        due = [each for each in calendar.events if isinstance(each, Release) and _is_ahead(each)]
        if not due:
            return Section("releases", title, has_answered=True)
        cells = [
            {
                "Date": f"{each.day:%a %Y-%m-%d} {each.time_utc} UTC",
                "Release": f"{each.name} ({each.period})" if each.period else each.name,
                "Consensus": "" if each.consensus is None else formats.exact(each.consensus),
                "Prior": "" if each.prior is None else formats.exact(each.prior),
            }
            for each in due
        ]
        rows = [dict(each) | origin(calendar) for each in due]
        call = call_of("releases", rows, table_card(title, cells, most=MOST_RELEASES), [calendar])
        return Section("releases", title, call, has_answered=True)

    @property
    def _companies(self) -> list[Listing]:
        return [each for each in self.listings if each.kind == "stock"]

    def _trades(self, listing: Listing) -> Trades:
        """From the insiders' own forms, or from the market where the SEC has none or cannot be asked."""
        if self.edgar.is_ready():
            with suppress(MarketError):
                reports = Reports(self.edgar, f"CIK {self.edgar.filer(listing).cik}")
                return insider_trades(reports, self.since, self.today)
        return self.prices.ask(lambda market: market.insiders(listing))


def _section(
    key: str,
    title: str,
    rows: Sequence[Row],
    cells: Sequence[dict[str, str]],
    records: Sequence[Record],
    found: Found[Any],
) -> Section:
    links = [row["link"] for row in rows] if all(row.get("link") for row in rows) else []
    call = call_of(key, rows, table_card(title, cells, links), records) if rows else None
    stale = {name: SAVED_EARLIER for name, record in found.records.items() if record.stale}
    return Section(key, title, call, problems_of(found.failures | stale), bool(found.records))


def _is_ahead(release: Release) -> bool:
    """One with no time has no fixed day either."""
    return bool(release.time_utc) and f"{release.day} {release.time_utc}" >= f"{datetime.now(UTC):%Y-%m-%d %H:%M}"


def _orders(listing: Listing, trades: Sequence[Trade], since: date) -> dict[str, list[Trade]]:
    """One order is reported as a row for each range of prices. Pay, its tax and gifts are not trading."""
    orders = defaultdict(list)
    for trade in trades:
        if trade.is_trading and trade.day >= since:
            orders[f"trade/{listing.yahoo}/{trade.day}/{trade.kind}/{trade.insider}"].append(trade)
    return orders


def _order_row(listing: Listing, trades: Sequence[Trade]) -> Row:
    values = [each.value for each in trades if each.value is not None]
    return {
        "symbol": listing.symbol,
        "name": listing.name,
        **trades[0].model_dump(include={"day", "insider", "role", "kind", "planned", "link"}),
        "shares": sum(each.shares for each in trades),
        "value": round(sum(values), 2) if len(values) == len(trades) else None,
        "currency": "USD",
    }


def _order_cells(row: Row) -> dict[str, str]:
    return {
        "Company": row["name"],
        "Insider": f"{row['insider']} ({row['role']})" if row["role"] else row["insider"],
        "Trade": f"{row['kind']}, under a plan" if row["planned"] else row["kind"],
        "Shares": formats.exact(row["shares"]),
        "Value": formats.compact(row["value"], "USD"),
        "Day": str(row["day"]),
    }
