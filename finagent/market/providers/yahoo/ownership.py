"""Holders and insiders' trades, from the modules of the summary endpoint."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

from finagent.errors import NoData
from finagent.fetching.fetcher import Provenance
from finagent.market.ownership_records import Holder, Holders, Trade, TradeKind, Trades
from finagent.market.providers.yahoo.fields import Json, dig, mapping, moment, number, percent, positive, rows, text
from finagent.market.records import Listing

# Not netSharePurchaseActivity, which counts awards and gifts as purchases.
MODULES = ("majorHoldersBreakdown", "institutionOwnership", "fundOwnership", "insiderHolders", "insiderTransactions")

_LISTS: dict[str, Literal["institution", "fund"]] = {"institutionOwnership": "institution", "fundOwnership": "fund"}
# By the start of a row's text. One with no text is as a rule an award, but Yahoo does not say.
_KINDS: dict[str, TradeKind] = {
    "Sale at": "sale",
    "Sold at": "sale",
    "Purchase at": "purchase",
    "Bought at": "purchase",
    "Stock Gift": "gift",
    "Stock Award": "award",
    "Conversion of": "exercise",
    "Exercise of": "exercise",
}


def parse_holders(summary: Json, listing: Listing, provenance: Provenance) -> Holders:
    major = mapping(summary.get("majorHoldersBreakdown"))
    count = positive(major.get("institutionsCount"))
    found = Holders(
        **provenance,
        as_of=provenance["fetched_at"],
        listing=listing,
        insiders_pct=percent(major.get("insidersPercentHeld")),
        institutions_pct=percent(major.get("institutionsPercentHeld")),
        institutions=int(count) if count else None,
        holders=tuple(sorted(_holders(summary), key=lambda each: -each.shares)),
    )
    if not (found.holders or found.institutions_pct or found.insiders_pct):
        raise NoData(f"Yahoo Finance has no holders of {listing.label}. Try the company's main listing.")
    return found


def parse_trades(summary: Json, listing: Listing, provenance: Provenance) -> Trades:
    listed = rows(dig(summary, "insiderTransactions", "transactions"))
    if not listed:
        raise NoData(f"Yahoo Finance has no insider trades of {listing.label}. Try the company's main listing.")
    # Elsewhere Yahoo names no currency for a trade's value, and it is not the listing's.
    in_dollars = listing.country in ("US", None)
    trades = []
    for row in listed:
        day, shares, name = _day(row.get("startDate")), positive(row.get("shares")), text(row.get("filerName"))
        if not (day and shares and name):
            continue
        said = text(row.get("transactionText")) or ""
        value = positive(row.get("value")) if in_dollars else None
        trades.append(
            Trade(
                day=day,
                insider=name,
                role=text(row.get("filerRelation")),
                kind=next((kind for start, kind in _KINDS.items() if said.startswith(start)), "other"),
                shares=shares,
                price=value and round(value / shares, 4),
                value=value,
                indirect=row.get("ownership") == "I",
            )
        )
    trades.sort(key=lambda each: each.day, reverse=True)
    return Trades(**provenance, as_of=provenance["fetched_at"], company=listing.label, trades=tuple(trades))


def _holders(summary: Json) -> Iterator[Holder]:
    # A row's `value` is left out: it multiplies the shares of months ago by today's price.
    for module, kind in _LISTS.items():
        for row in rows(dig(summary, module, "ownershipList")):
            if (name := text(row.get("organization"))) and (shares := positive(row.get("position"))):
                change = number(row.get("pctChange"))
                yield Holder(
                    kind=kind,
                    name=name,
                    shares=shares,
                    held_pct=percent(row.get("pctHeld")),
                    change_pct=None if change is None else round(change * 100, 4),
                    reported=_day(row.get("reportDate")),
                )
    for row in rows(dig(summary, "insiderHolders", "holders")):
        if (name := text(row.get("name"))) and (shares := positive(row.get("positionDirect"))):
            yield Holder(kind="insider", name=name, shares=shares, reported=_day(row.get("positionDirectDate")))


def _day(value: object) -> date | None:
    return when.date() if (when := moment(value)) else None
