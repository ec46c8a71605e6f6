"""How an import's time grows with its size, and how soon a file past the limits is refused.

python benchmarks/portfolio.py
"""

import gc
import random
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from finagent.errors import InputError
from finagent.market import symbols
from finagent.portfolio import store
from finagent.portfolio.importing import hints_from, import_files
from finagent.portfolio.ledger import replay
from finagent.portfolio.reading.files import MAX_BYTES, MAX_ROWS
from finagent.settings import Settings

SIZES = (10_000, 100_000)
MOST_GROWTH = 12
REPEATS = 3
STEPS = ("import", "import again", "holdings")


def write_trades(path: Path, count: int) -> int:
    """Ten years of trades in 200 shares. Returns the number of shares left at the end."""
    draw = random.Random(count)
    held = dict.fromkeys([each.symbol for each in symbols.listings() if each.exchange == "NYSE"][:200], 0)
    names, lines = list(held), ["Date,Action,Symbol,Quantity,Price,Fees,Currency"]
    for index in range(count):
        day, symbol, quantity = (
            date(2014, 1, 1) + timedelta(index * 3650 // count),
            draw.choice(names),
            draw.randint(1, 50),
        )
        action = "sell" if held[symbol] >= quantity and draw.random() < 0.4 else "buy"
        held[symbol] += quantity if action == "buy" else -quantity
        lines.append(f"{day},{action},{symbol},{quantity},{draw.uniform(5, 500):.2f},1.00,USD")
    path.write_text("\n".join(lines))
    return sum(held.values())


def measure(folder: Path, count: int) -> list[float]:
    """Seconds of processor time for each step, in a new state folder."""
    shares = write_trades(path := folder / "trades.csv", count)
    settings = Settings(home=tempfile.mkdtemp(dir=folder))

    def added() -> int:
        return import_files(settings, [path], hints_from(settings))[0][0].transactions

    def held() -> int:
        return int(sum(each.quantity for each in replay(store.load(settings)).holdings()))

    seconds = []
    for step, expected in ((added, count), (added, 0), (held, shares)):
        # Each step is a command of its own, which does not inherit the garbage of the one before.
        gc.collect()
        start = time.process_time()
        assert step() == expected
        seconds.append(time.process_time() - start)
    return seconds


def refusal(folder: Path, content: bytes) -> float:
    (path := folder / "large.csv").write_bytes(content)
    settings, start = Settings(home=folder), time.process_time()
    try:
        import_files(settings, [path], hints_from(settings))
    except InputError as error:
        if "limit" in str(error):
            return time.process_time() - start
    raise AssertionError("The file was not refused for its size")


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runs = [[measure(folder, size) for size in SIZES] for _ in range(REPEATS)]
        print(f"{'':14}{SIZES[0]:>10,}{SIZES[1]:>10,}{'growth':>9}")
        growths = []
        for step, title in enumerate(STEPS):
            small, large = (min(run[size][step] for run in runs) for size in (0, 1))
            growths.append(large / small)
            print(f"{title:14}{small:>9.2f}s{large:>9.2f}s{large / small:>8.1f}x")
        row = b"2024-01-15,buy,KO,1,60\n"
        print(f"Too many rows: refused in {refusal(folder, row * (MAX_ROWS + 1)):.2f}s")
        print(f"Too many bytes: refused in {refusal(folder, b'x' * (MAX_BYTES + 1)):.2f}s")
    return int(max(growths) > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
