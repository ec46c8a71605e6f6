"""Ten companies' metrics from recorded company facts: requests, CPU time and peak memory.

    FINAGENT_TEST_DATA=FOLDER python benchmarks/metrics.py

Most recordings are abridged, so all ten companies are sent the largest one, each under its own number.
"""

import gzip
import json
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from finagent.tools.company.metrics import get_metrics
from finagent.tools.context import Sources

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tests.support.sec import Sec

DATA = Path(os.environ.get("FINAGENT_TEST_DATA") or sys.exit("Set FINAGENT_TEST_DATA to the folder of recordings."))
TICKERS = ["AAPL", "MSFT", "GOOGL", "AMZN", "META", "NVDA", "ORCL", "ADBE", "CSCO", "INTC"]
METRICS = ["revenue", "revenue growth", "gross margin", "operating margin", "ROIC", "net debt", "free cash flow"]


def main():
    largest = max((DATA / "sec" / "companyfacts").iterdir(), key=lambda path: path.stat().st_size)
    facts = json.dumps(json.loads(gzip.decompress(largest.read_bytes()))["facts"]).encode()
    sec = Sec()
    for cik, ticker in enumerate(TICKERS, 1):
        sec.company(ticker, cik, ticker)
        sec.routes[f"data.sec.gov/api/xbrl/companyfacts/CIK{cik:010}.json"] = b'{"cik": %d, "facts": %s}' % (cik, facts)
    print(f"{len(TICKERS)} companies, {len(facts) / 1e6:.1f} MB of facts each")
    with tempfile.TemporaryDirectory() as home:
        os.environ["FINAGENT_HOME"] = home
        for attempt in ("first", "second"):
            sent, started = len(sec.paths), time.process_time()
            arguments = {"tickers": TICKERS, "metrics": METRICS, "fiscal_year": 2024}
            _, artifact = get_metrics.run(arguments, Sources(sec.settings()))
            if not artifact["ok"]:
                sys.exit(artifact["error"])
            paths = sec.paths[sent:]
            figures = sum(row["value"] is not None for row in artifact["data"]["rows"])
            for_facts, seconds = sum("companyfacts" in path for path in paths), time.process_time() - started
            print(f"{attempt}: {figures} figures, {len(paths)} requests, {for_facts} for facts, {seconds:.1f} s of CPU")
    # Linux counts in kilobytes, and macOS in bytes.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"peak memory, with the server's copies: {peak:.0f} MB")


if __name__ == "__main__":
    main()
