"""Calendars of earnings, economic releases, IPOs and splits, from the visualization endpoint."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from finagent.errors import Unsupported
from finagent.fetching.fetcher import Fetcher, Reply
from finagent.market import symbols
from finagent.market.discovery.records import (
    Calendar,
    CalendarEvent,
    CalendarKind,
    EarningsDate,
    Offering,
    Release,
    SplitDate,
)
from finagent.market.providers.yahoo.client import Client
from finagent.market.providers.yahoo.fields import Json, currency_code, items, number, positive, rows, text

PAGE = 100
NEW_YORK = "America/New_York"
TIMINGS = {"BMO": "before the open", "AMC": "after the close"}
FUND = re.compile(r"\b(ETFs?|ETNs?|Funds?)\b", re.IGNORECASE)

Reader = Callable[[list[Json], list[str]], Iterator[CalendarEvent]]


class Feed(NamedTuple):
    entity: str
    fields: str
    read: Reader
    """Takes the rows, and a list to add notes to."""
    pages: int = 3
    worldwide: bool = False


def fetch_calendar(
    fetcher: Fetcher, client: Client, kind: CalendarKind, start: date, end: date, country: str | None
) -> Calendar:
    if country not in (None, "US") and not FEEDS[kind].worldwide:
        raise Unsupported(f"Yahoo Finance's {kind} calendar is of US listings only. Ask about one company instead.")
    reply = fetcher.get(f"calendar/{kind}/{start}/{end}", "news", lambda: _load(client, kind, start, end))
    return parse_calendar(reply, kind, start, end, country)


def _load(client: Client, kind: CalendarKind, start: date, end: date) -> Json:
    """The rows by column id, since labels repeat, and how many Yahoo has in all."""
    feed = FEEDS[kind]
    # A date means midnight in New York at its start. Releases are dated in UTC, whose day starts earlier.
    first = start - timedelta(days=1) if kind == "economic" else start
    operands = [_is("gte", "startdatetime", str(first)), _is("lte", "startdatetime", str(end + timedelta(days=1)))]
    if kind == "earnings":
        operands += [_is("eq", "region", "us"), _is("or", *(_is("eq", "eventtype", code) for code in ("EAD", "ERA")))]
    body = {
        "entityIdType": feed.entity,
        "includeFields": ["startdatetime", *feed.fields.split()],
        "query": _is("and", *operands),
        "sortField": "intradaymarketcap" if kind == "earnings" else "startdatetime",
        "sortType": "DESC" if kind == "earnings" else "ASC",
        "size": PAGE,
    }
    found: list[Json] = []
    for page in range(feed.pages):
        result = client.calendar(body | {"offset": page * PAGE})
        [document] = result["documents"]
        ids = [column["id"] for column in rows(document["columns"])]
        found += [dict(zip(ids, row, strict=True)) for row in items(document["rows"])]
        total = int(number(result.get("total")) or 0)
        if len(found) >= total or len(found) < (page + 1) * PAGE:
            break
    return {"rows": found, "total": total}


def parse_calendar(reply: Reply, kind: CalendarKind, start: date, end: date, country: str | None) -> Calendar:
    feed, sent, total = FEEDS[kind], reply.data["rows"], reply.data["total"]
    notes = []
    if total > len(sent):
        which = "largest" if kind == "earnings" else "first"
        notes.append(f"Only the {which} {len(sent)} of the source's {total} entries were read. Fewer days give more.")

    def is_wanted(row: Json) -> bool:
        day = _moment(row).date() if kind == "economic" else _day(row)
        return start <= day <= end and not (country and feed.worldwide and _country(row) != country)

    wanted = [row for row in sent if text(row.get("startdatetime")) and is_wanted(row)]
    events = sorted(feed.read(wanted, notes), key=lambda event: event.day)
    return Calendar(
        **reply.provenance,
        as_of=reply.fetched_at,
        notes=tuple(notes),
        kind=kind,
        market=country or ("world" if feed.worldwide else "US"),
        start=start,
        end=end,
        events=tuple(events),
    )


def _earnings(sent: list[Json], notes: list[str]) -> Iterator[EarningsDate]:
    companies: dict[str, Json] = {}
    for row in sent:
        if symbol := text(row.get("ticker")):
            companies.setdefault(text(row.get("companyshortname")) or symbol, row)
    for row in companies.values():
        actual, estimate = number(row.get("epsactual")), number(row.get("epsestimate"))
        yield EarningsDate(
            day=_day(row),
            symbol=row["ticker"],
            name=text(row.get("companyshortname")),
            timing=TIMINGS.get(str(row.get("startdatetimetype"))),
            eps_estimate=estimate,
            eps_actual=actual,
            # Until the report, the surprise is a placeholder of zero.
            surprise_pct=None if actual is None or estimate is None else number(row.get("epssurprisepct")),
            market_cap=positive(row.get("intradaymarketcap")),
        )


def _releases(sent: list[Json], notes: list[str]) -> Iterator[Release]:
    releases: dict[object, Release] = {}
    for row in sorted(sent, key=_moment):
        name, at = (text(row.get("econ_release")) or "").rstrip("* "), _moment(row)
        # One that has no date yet is repeated every day, at midnight.
        is_fixed = at.time() != time()
        if name:
            release = Release(
                day=at.date(),
                time_utc=f"{at:%H:%M}" if is_fixed else None,
                country=_country(row) or "",
                name=name,
                period=text(row.get("period")),
                actual=_printed(row.get("after_release_actual")),
                consensus=_printed(row.get("consensus_estimate")),
                prior=_printed(row.get("prior_release_actual")),
            )
            releases.setdefault((release.country, name, release.period, is_fixed and at), release)
    notes.append(
        "The source gives these figures without units. MM, QQ and YY mean on the month, quarter and year before."
    )
    yield from releases.values()


def _offerings(sent: list[Json], notes: list[str]) -> Iterator[Offering]:
    companies = [row for row in sent if not FUND.search(text(row.get("companyshortname")) or "")]
    if len(companies) < len(sent):
        notes.append(f"New funds are left out: {len(sent) - len(companies)}.")
    notes.append("The source also lists shares that only move to another exchange.")
    for row in companies:
        if symbol := text(row.get("ticker")):
            price = positive(row.get("offerprice"))
            yield Offering(
                day=_day(row),
                symbol=symbol,
                name=text(row.get("companyshortname")),
                exchange=text(row.get("exchange_short_name")),
                price_low=price or positive(row.get("pricefrom")),
                price_high=price or positive(row.get("priceto")),
                currency=currency_code(row.get("currencyname")),
                status=text(row.get("dealtype")),
            )


def _splits(sent: list[Json], notes: list[str]) -> Iterator[SplitDate]:
    listings: dict[tuple[date, str, float, float], list[str]] = {}
    for row in sent:
        symbol, new, old = (
            text(row.get("ticker")),
            positive(row.get("share_worth")),
            positive(row.get("old_share_worth")),
        )
        if symbol and new and old and new != old:
            listings.setdefault((_day(row), text(row.get("companyshortname")) or symbol, new, old), []).append(symbol)
    notes.append("Only the listings named split: a receipt abroad can split while the company's own share does not.")
    for (day, name, new, old), split in listings.items():
        yield SplitDate(day=day, symbols=tuple(dict.fromkeys(split)), name=name, new_shares=new, old_shares=old)


FEEDS: dict[CalendarKind, Feed] = {
    "earnings": Feed(
        "sp_earnings",
        "ticker companyshortname intradaymarketcap startdatetimetype epsestimate epsactual epssurprisepct",
        _earnings,
        pages=1,
    ),
    "economic": Feed(
        "economic_event",
        "econ_release country_code period after_release_actual consensus_estimate prior_release_actual",
        _releases,
        pages=8,
        worldwide=True,
    ),
    "ipo": Feed(
        "ipo_info",
        "ticker companyshortname exchange_short_name pricefrom priceto offerprice currencyname dealtype",
        _offerings,
    ),
    "splits": Feed("splits", "ticker companyshortname old_share_worth share_worth", _splits, worldwide=True),
}


def _is(operator: str, *operands: object) -> Json:
    return {"operator": operator.upper(), "operands": list(operands)}


def _moment(row: Json) -> datetime:
    return datetime.fromisoformat(row["startdatetime"]).astimezone(UTC)


def _day(row: Json) -> date:
    return _moment(row).astimezone(ZoneInfo(NEW_YORK)).date()


def _country(row: Json) -> str | None:
    if not (symbol := text(row.get("ticker"))):
        return text(row.get("country_code"))
    return symbols.from_yahoo(symbol).country or (None if "." in symbol else "US")


def _printed(value: object) -> float | None:
    try:
        return number(float(str(value).replace(",", "")))
    except ValueError:
        return None
