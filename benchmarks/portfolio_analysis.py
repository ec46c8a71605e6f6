"""What the performance of 100 holdings over ten years costs: requests, and time as the transactions grow tenfold.

python benchmarks/portfolio_analysis.py
"""

import gc
import random
import sys
import tempfile
import time
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

from finagent.market import spans, symbols
from finagent.portfolio import store
from finagent.portfolio.entries import Entry
from finagent.settings import Settings
from finagent.tools.context import Sources
from finagent.tools.personal.analysis import analyze_portfolio

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.support.yahoo import chart, endpoint, fake_yahoo, instrument, serving, weekdays

HOLDINGS = 100
SIZES = (10_000, 100_000)
MOST_GROWTH = 12
DAYS = weekdays(spans.today() - timedelta(3652), spans.today())
CLOSES = {day: round(50 + at / 50 + at % 7, 2) for at, day in enumerate(DAYS)}
LISTINGS = [each for each in symbols.listings() if each.exchange == "NYSE"][:HOLDINGS]
ROWS = {each.yahoo: instrument(each.name, CLOSES[DAYS[-1]], CLOSES[DAYS[-2]], exchange="NYQ") for each in LISTINGS}
ROWS["^GSPC"] = instrument("S&P 500", CLOSES[DAYS[-1]], CLOSES[DAYS[-2]], kind="INDEX", exchange="SNP")


def trades(count: int) -> list[Entry]:
    draw = random.Random(count)
    held, entries = Counter[str](), []
    for index in range(count):
        day, symbol, quantity = DAYS[index * len(DAYS) // count], draw.choice(LISTINGS).symbol, draw.randint(1, 50)
        change = -quantity if held[symbol] >= quantity and draw.random() < 0.4 else quantity
        held[symbol] += change
        action, amount = "buy" if change > 0 else "sell", -change * Decimal(str(CLOSES[day]))
        entries.append(Entry(day, action, "main", symbol, quantity=Decimal(quantity), amount=amount, currency="USD"))
    return entries


def measure(count: int) -> tuple[Counter[str], float, float]:
    """The history requests by symbol, and seconds of processor time with an empty cache and with a full one."""
    others = serving(ROWS)
    replies = {symbol: chart(symbol, row, CLOSES) for symbol, row in ROWS.items()}

    def handler(request):
        return replies[request.path.rpartition("/")[2]] if endpoint(request) == "chart" else others(request)

    with tempfile.TemporaryDirectory() as home, fake_yahoo(handler) as yahoo:
        settings, seconds = Settings(home=home, model="none", market={"providers": ["yahoo"]}), []
        with store.changing(settings, "benchmark") as change:
            change.add(trades(count))
        for _ in range(2):
            gc.collect()
            start = time.process_time()
            data = analyze_portfolio.run({}, Sources(settings))[1]["data"]
            seconds.append(time.process_time() - start)
            assert (len(data["rows"]), data["left_out"]) == (HOLDINGS, {})
    return Counter(request.path for request in yahoo.requests if endpoint(request) == "chart"), *seconds


def main() -> int:
    runs = [measure(size) for size in SIZES]
    for size, (requests, cold, warm) in zip(SIZES, runs, strict=True):
        asked = f"{requests.total()} history requests for {len(requests)} symbols"
        print(f"{size:>7,} transactions: {asked}, {cold:.1f} s, or {warm:.1f} s from the cache")
    growth = max(large / small for small, large in zip(runs[0][1:], runs[1][1:], strict=True))
    print(f"Growth: {growth:.1f}x")
    return int(growth > MOST_GROWTH or any(max(run[0].values()) > 1 for run in runs))


if __name__ == "__main__":
    sys.exit(main())
