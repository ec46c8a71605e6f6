"""How much longer does a briefing on 30 companies take than one quote, when every reply takes 300 ms?

    python -m benchmarks.briefing

Runs the real clients against the tests' made-up Yahoo, with an empty cache each time. Imports and Yahoo's handshake
are paid before the clock starts. The SEC is left out: at its rate limit 30 lists of filings take six seconds.
The companies are watched, and then held since a purchase a year before the made-up prices end.
"""

import json
import os
import sys
import time
from datetime import timedelta
from decimal import Decimal
from statistics import median
from tempfile import TemporaryDirectory

from finagent.market import symbols
from finagent.market.service import Market
from finagent.portfolio import store as portfolio
from finagent.portfolio.entries import Entry
from finagent.research.briefing import store
from finagent.research.briefing.briefing import gather
from finagent.settings import Settings
from tests.support import yahoo

LATENCY = 0.3
LIMIT = 5
RUNS = 5
COMPANIES = [each for each in symbols.listings() if each.kind == "stock" and each.exchange == "NASDAQ"][:30]


def one_quote(settings):
    Market(settings).quote(COMPANIES[0])


def briefing(settings):
    found = gather(settings).as_json()
    if len(found["watchlist"] + found["holdings"]) != len(COMPANIES) or found["problems"].keys() - {"filings"}:
        sys.exit(f"The briefing did not fetch everything: {found['problems']}")


def watch(settings):
    with store.opened(settings, to_write=True) as stored:
        for listing in COMPANIES:
            stored.put(store.Watch(listing=listing))


def hold(settings):
    bought = {"quantity": Decimal(10), "price": Decimal(180), "amount": Decimal(-1800), "currency": "USD"}
    with portfolio.changing(settings, "purchases") as change:
        change.add(Entry(yahoo.LAST_DAY - timedelta(365), "buy", "main", each.symbol, **bought) for each in COMPANIES)


FOLLOWED = {"watched": watch, "held": hold}


def seconds(job, follow):
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        settings = Settings(home=home, model="none", market={"providers": ["yahoo"]})
        follow(settings)
        start = time.perf_counter()
        job(settings)
        return time.perf_counter() - start


def ratio(follow):
    os.environ["YF_DISABLE_CURL_CFFI"] = "1"
    os.environ.pop("FINAGENT_FILINGS__CONTACT", None)
    served = yahoo.serving({listing.yahoo: yahoo.INSTRUMENTS["AAPL"] for listing in COMPANIES})
    empty = {"finance": {"result": [{"documents": [{"columns": [], "rows": []}], "total": 0}], "error": None}}

    written = {}

    def handler(request):
        # Making up the prices is the server's work, and here it would share the client's interpreter.
        if (key := (request.path, *request.query.items())) not in written:
            reply = empty if request.path.endswith("/visualization") else served(request)
            written[key] = reply if isinstance(reply, tuple) else json.dumps(reply)
        return written[key]

    with yahoo.fake_yahoo(handler, LATENCY) as transport:
        _warm_up, *runs = ([seconds(one_quote, follow), seconds(briefing, follow)] for _ in range(RUNS + 1))
    one, whole = map(median, zip(*runs, strict=True))
    requests = len(transport.requests) // (RUNS + 1) - 1
    print(f"One quote takes {one * 1000:.0f} ms, and the briefing {whole * 1000:.0f} ms with {requests} requests.")
    return whole / one


if __name__ == "__main__":
    for name, follow in FOLLOWED.items():
        print(f"For {name} companies the ratio is {ratio(follow):.2f}, and its limit {LIMIT}.")
