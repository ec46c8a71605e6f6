"""Yearly figures for nearly every country."""

import json
from dataclasses import replace
from typing import NamedTuple

from finagent.economy import periods
from finagent.economy.records import PUBLISHERS, Observation
from finagent.economy.sources.base import Source
from finagent.economy.table import Query
from finagent.errors import NoData
from finagent.fetching.fetcher import Reply
from finagent.fetching.limits import DAY
from finagent.fetching.web import Service, Web

# A series has a row a year from 1960, so one page of 100 is the rule.
MAX_PAGES = 5


class Page(NamedTuple):
    observations: list[Observation]
    pages: int


def read(web: Web, query: Query) -> Reply:
    url = (
        f"https://api.worldbank.org/v2/country/{query.country.long_code}/indicator/{query.id}?format=json&per_page=100"
    )
    first = web.get(url, DAY, parse)
    numbers = range(2, min(first.data.pages, MAX_PAGES) + 1)
    replies = [first, *(web.get(url, DAY, parse, params={"page": number}) for number in numbers)]
    return replace(first, data=[each for reply in replies for each in reply.data.observations])


def parse(body: bytes) -> Page:
    heading, *rest = json.loads(body)
    # An unknown country is a message with HTTP 200.
    if "message" in heading:
        raise NoData("The World Bank does not follow this country.")
    known = [periods.in_period(row["date"], row["value"]) for row in rest[0] or () if row["value"] is not None]
    return Page(known, int(heading["pages"]))


WORLD_BANK = Source(Service("worldbank", PUBLISHERS["worldbank"]), read)
