"""How much longer does comparing six companies take than one quote, when every reply takes 300 ms?

    python -m benchmarks.compare_latency

Runs the real tools and clients against the tests' made-up services, with an empty cache each time. Imports and
Yahoo's handshake are paid before the clock starts, since they would be the same on both sides and flatter the ratio.
Exits with 1 when a ratio is over the limit.
"""

import os
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from finagent.market.service import Market
from finagent.settings import Settings
from finagent.tools.context import using
from finagent.tools.prices.comparison import compare_stocks
from finagent.tools.prices.quote import get_stock_quote
from tests.support import serpapi, yahoo
from tests.support.server import Server

LATENCY = 0.3
LIMIT = 1.5
RUNS = 7
COMPANIES = ["AAPL", "MSFT", "NVDA", "AMZN", "GOOGL", "META"]


def slow_serpapi(request):
    time.sleep(LATENCY)
    page = serpapi.page("AAPL:NASDAQ")
    page["summary"]["stock"] = request.query["q"].partition(":")[0]
    return page


def seconds(provider, url, tool, arguments):
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        settings = Settings(
            home=home, serpapi_api_key=serpapi.KEY, market={"providers": [provider], "serpapi_url": url}
        )
        with using(Market(settings)):
            start = time.perf_counter()
            result = tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": arguments}).artifact
            elapsed = time.perf_counter() - start
    rows = (result["data"] or {}).get("stocks", [])
    if (
        not result["ok"]
        or result["cached"]
        or sum(bool(row["stats"]) for row in rows) != len(arguments.get("tickers", []))
    ):
        sys.exit(f"{tool.name} did not fetch everything from {provider}: {result['error'] or result['data']}")
    return elapsed


def main():
    os.environ["YF_DISABLE_CURL_CFFI"] = "1"
    server, worst = Server(slow_serpapi), 0
    handler = yahoo.serving(dict.fromkeys(COMPANIES, yahoo.INSTRUMENTS["AAPL"]))
    jobs = [(get_stock_quote.tool, {"ticker": COMPANIES[0]}), (compare_stocks.tool, {"tickers": COMPANIES})]
    print(f"{'provider':10}{'one quote':>12}{'six compared':>15}{'ratio':>8}")
    with yahoo.fake_yahoo(handler, LATENCY):
        for provider in ("serpapi", "yahoo"):
            _warm_up, *runs = ([seconds(provider, server.url, *job) for job in jobs] for _ in range(RUNS + 1))
            one, six = map(median, zip(*runs, strict=True))
            worst = max(worst, six / one)
            print(f"{provider:10}{one * 1000:9.0f} ms{six * 1000:12.0f} ms{six / one:8.2f}")
    server.stop()
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
