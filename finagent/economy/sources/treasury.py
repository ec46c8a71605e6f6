"""The US Treasury's daily par yields, and the results of its auctions."""

import json
import re
from datetime import date
from typing import Any

from finagent.economy import periods
from finagent.economy.records import PUBLISHERS
from finagent.economy.sources.base import csv_rows
from finagent.errors import NoData
from finagent.fetching.fetcher import Reply
from finagent.fetching.limits import DAY, HOUR
from finagent.fetching.web import Service, Web
from finagent.market.spans import today

RATES_URL = "https://home.treasury.gov/resource-center/data-chart-center/interest-rates/daily-treasury-rates.csv"
AUCTIONS_URL = "https://api.fiscaldata.treasury.gov/services/api/fiscal_service/v1/accounting/od/auctions_query"
# Headings differ between files: "1 Mo", "1.5 Month", "10 Yr", "10 YR".
_MATURITY = re.compile(r"([\d.]+) *(mo|yr|year)", re.IGNORECASE)


def _empty_year(status: int, body: bytes) -> NoData | None:
    return NoData("US Treasury has no yields for this year yet.") if status == 200 and not body.strip() else None


RATES = Service("treasury", PUBLISHERS["treasury"], refusal=_empty_year)
AUCTIONS = Service("fiscaldata", PUBLISHERS["fiscaldata"])


def read_yields(web: Web, year: int, real: bool) -> Reply:
    kind = "daily_treasury_real_yield_curve" if real else "daily_treasury_yield_curve"
    # A file that was fetched on 31 December lacks that day, so last year's is not kept for long either.
    lifetime = 30 * DAY if (today() - date(year, 12, 31)).days > 60 else HOUR
    url = f"{RATES_URL}/{year}/all?type={kind}&field_tdr_date_value={year}&page&_format=csv"
    return web.get(url, lifetime, parse_yields)


def parse_yields(body: bytes) -> dict[date, dict[float, float]]:
    """Each day's yields, by months to maturity."""
    days = {}
    for row in csv_rows(body, "Date"):
        yields = {
            float(match[1]) * (1 if match[2].lower() == "mo" else 12): value
            for heading, cell in row.items()
            if (match := _MATURITY.match(heading or "")) and (value := periods.number(cell)) is not None
        }
        if yields:
            days[periods.us_date(row["Date"])] = dict(sorted(yields.items()))
    return days


def read_security(web: Web, cusip: str) -> Reply:
    return web.get(f"{AUCTIONS_URL}?filter=cusip:eq:{cusip}", DAY, lambda body: parse_security(body, cusip))


def parse_security(body: bytes, cusip: str) -> dict[str, Any]:
    """The fields of a `Security`, or none. There is a row for each reopening, so one page holds them all."""
    rows = sorted((row for row in json.loads(body)["data"] if row["cusip"] == cusip), key=lambda row: row["issue_date"])
    if not rows:
        return {}
    # An auction that has only been announced has no result, and no coupon if it is the first.
    latest = next((row for row in reversed(rows) if periods.number(row.get("price_per100"))), rows[0])
    kind = latest["security_type"].lower()
    if latest.get("inflation_index_security") == "Yes":
        kind = "TIPS"
    elif latest.get("floating_rate") == "Yes":
        kind = "floating rate note"
    elif kind == "cmb":
        kind = "bill"
    first_issued = latest.get("original_issue_date", "null")
    return {
        "kind": kind,
        "coupon_pct": periods.number(latest.get("int_rate")),
        "first_issued": date.fromisoformat(rows[0]["issue_date"] if first_issued == "null" else first_issued),
        # `mat_date` is the maturity of the securities that this auction replaces.
        "maturity": date.fromisoformat(latest["maturity_date"]),
        "auction_date": date.fromisoformat(latest["auction_date"]),
        "auction_price": periods.number(latest.get("price_per100")),
        "auction_yield_pct": periods.number(latest.get("high_investment_rate" if kind == "bill" else "high_yield")),
        "auction_discount_rate_pct": periods.number(latest.get("high_discnt_rate")),
    }
