"""US prices, jobs and wages. With no key the BLS allows 25 requests a day, each of 25 series and ten years."""

import json
from dataclasses import replace

from finagent.economy import periods, table
from finagent.economy.records import PUBLISHERS, Observation
from finagent.economy.sources.base import Source
from finagent.errors import ProviderDown
from finagent.fetching.fetcher import Reply
from finagent.fetching.limits import DAY, HOUR, Limits
from finagent.fetching.web import Service, Web
from finagent.market.spans import today

URL = "https://api.bls.gov/publicAPI/v1/timeseries/data/"
TITLE = PUBLISHERS["bls"]
FIRST_YEAR = 1913
YEARS_PER_REQUEST = 10
# Eight renewals a day and all eleven earlier decades still fit the allowance.
RECENT_LIFETIME = 3 * HOUR
EARLIER_LIFETIME = 7 * DAY


def read(web: Web, query: table.Query) -> Reply:
    this_year = today().year
    ids = sorted({name for row in table.rows() if row.source == "bls" for name in row.ids})
    # Decades are counted back from this year, so that every question shares the same few requests.
    decades = {(this_year - max(year, FIRST_YEAR)) // YEARS_PER_REQUEST for year in query.years}
    replies = []
    for decade in sorted(decades):
        last = this_year - decade * YEARS_PER_REQUEST
        post = {"seriesid": ids, "startyear": str(last - YEARS_PER_REQUEST + 1), "endyear": str(last)}
        lifetime = EARLIER_LIFETIME if decade else RECENT_LIFETIME
        replies.append(web.get(URL, lifetime, lambda body: parse(body, query.id), post=post))
    least_fresh = next((reply for reply in replies if reply.provenance["stale"]), replies[0])
    return replace(least_fresh, data=[each for reply in replies for each in reply.data])


def parse(body: bytes, series_id: str) -> list[Observation]:
    reply = json.loads(body)
    # A refusal comes with HTTP 200.
    if reply["status"] != "REQUEST_SUCCEEDED":
        if "threshold" in str(reply.get("message")):
            raise ProviderDown(f"{TITLE} has had its day's requests from this address. Try again tomorrow.", pause=HOUR)
        raise ProviderDown(f"{TITLE} did not process the request. Try again later.")
    return [
        periods.in_period(f"{point['year']}-{point['period'][1:]}", value)
        for series in reply["Results"]["series"]
        if series["seriesID"] == series_id
        for point in series["data"]
        # M13 is the year's average.
        if point["period"] != "M13" and (value := periods.number(point["value"])) is not None
    ]


BLS = Source(Service("bls", TITLE, Limits(per_day=25)), read)
