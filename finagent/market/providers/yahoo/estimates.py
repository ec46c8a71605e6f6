"""What analysts expect of the coming quarters and years, and how they have changed their minds."""

from datetime import date

from finagent.market.providers.yahoo.fields import Json, currency_code, dig, mapping, number, positive, rows, text
from finagent.market.records import Estimate

PERIODS = {"0q": "current quarter", "+1q": "next quarter", "0y": "current year", "+1y": "next year"}


def parse_estimates(summary: Json) -> dict[str, Estimate]:
    """Yahoo's rates of growth are left out: they may set adjusted earnings against last year's reported ones."""
    found = {}
    for row in rows(dig(summary, "earningsTrend", "trend")):
        eps, revenue = _covered(row, "earningsEstimate"), _covered(row, "revenueEstimate")
        end = text(row.get("endDate"))
        if row.get("period") not in PERIODS or not end or not (eps or revenue):
            continue
        trend, revisions = (mapping(row.get(name)) if eps else {} for name in ("epsTrend", "epsRevisions"))
        found[PERIODS[row["period"]]] = Estimate(
            end=date.fromisoformat(end),
            eps=number(eps.get("avg")),
            eps_low=number(eps.get("low")),
            eps_high=number(eps.get("high")),
            eps_currency=currency_code(eps.get("earningsCurrency")),
            analysts=_count(eps.get("numberOfAnalysts")),
            # Zero stands for a time when there was no estimate.
            eps_30_days_ago=number(trend.get("30daysAgo")) or None,
            eps_90_days_ago=number(trend.get("90daysAgo")) or None,
            raised_in_30_days=_count(revisions.get("upLast30days")),
            cut_in_30_days=_count(revisions.get("downLast30days")),
            revenue=positive(revenue.get("avg")),
            revenue_currency=currency_code(revenue.get("revenueCurrency")),
        )
    return found


def _covered(row: Json, name: str) -> Json:
    """Where no analyst gives an estimate, Yahoo writes zeros."""
    estimate = mapping(row.get(name))
    return estimate if positive(estimate.get("numberOfAnalysts")) else {}


def _count(value: object) -> int | None:
    return None if (found := number(value)) is None else int(found)
