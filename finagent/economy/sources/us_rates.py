"""Overnight rates from the New York Fed, and mortgage rates from Freddie Mac."""

import json
from datetime import date

from finagent.economy import periods
from finagent.economy.records import PUBLISHERS, Observation
from finagent.economy.sources.base import Source, csv_rows
from finagent.economy.table import Query
from finagent.errors import Unsupported
from finagent.fetching.fetcher import Reply
from finagent.fetching.limits import HOUR
from finagent.fetching.web import Service, Web


def read_overnight(web: Web, query: Query) -> Reply:
    if not query.latest:
        raise Unsupported("Only the latest figure is available. Ask again without dates.")
    return web.get(f"https://markets.newyorkfed.org/api/rates/{query.id}/last/2.json", HOUR, parse_overnight)


def parse_overnight(body: bytes) -> list[Observation]:
    found = []
    for row in json.loads(body)["refRates"]:
        day, rate = date.fromisoformat(row["effectiveDate"]), float(row["percentRate"])
        if row["type"] == "EFFR":
            low, high = row["targetRateFrom"], row["targetRateTo"]
            found.append(periods.on_day(day, (low + high) / 2, target_low=low, target_high=high, effective_rate=rate))
        else:
            found.append(periods.on_day(day, rate))
    return found


def read_mortgages(web: Web, query: Query) -> Reply:
    return web.get(f"https://www.freddiemac.com/pmms/docs/{query.id}.csv", 6 * HOUR, parse_mortgages)


def parse_mortgages(body: bytes) -> list[Observation]:
    return [
        periods.on_day(periods.us_date(row["date"]), rate, "weekly", fifteen_year=periods.number(row["pmms15"]))
        for row in csv_rows(body, "date", "pmms30", "pmms15")
        if (rate := periods.number(row["pmms30"])) is not None
    ]


NEW_YORK_FED = Source(Service("nyfed", PUBLISHERS["nyfed"]), read_overnight)
FREDDIE_MAC = Source(Service("freddiemac", PUBLISHERS["freddiemac"]), read_mortgages)
