"""Made-up company facts, and a way to ask `get_metrics` about them."""

from collections import defaultdict
from contextlib import contextmanager

from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.support.yahoo import fake_yahoo

MILLION = 1_000_000


class Facts:
    def __init__(self, taxonomy="us-gaap", currency="USD"):
        self._taxonomy, self._currency = taxonomy, currency
        self._tags = defaultdict(lambda: {"units": defaultdict(list)})
        self._count = 0

    @property
    def table(self):
        return {self._taxonomy: self._tags}

    def report(self, form, filed, fy, periods, fp=None):
        """`periods` maps `start/end`, or the day of a balance, to the values of tags. All but EPS are in millions."""
        self._count += 1
        filing = {"accn": f"0009999999-{filed[2:4]}-{self._count:06}", "fy": fy, "fp": fp, "form": form, "filed": filed}
        for dates, values in periods.items():
            start, _, end = dates.rpartition("/")
            for tag, value in values.items():
                unit = f"{self._currency}/shares" if "PerShare" in tag else "shares" if "Shares" in tag else None
                unit = "pure" if "Ratio" in tag else unit or self._currency
                scaled = value if unit.endswith(("/shares", "pure")) else value * MILLION
                row = filing | {"end": end, "val": scaled} | ({"start": start} if start else {})
                self._tags[tag]["units"][unit].append(row)
        return self


def year(number):
    return f"{number}-01-01/{number}-12-31"


def income(revenue, profit=10, eps=1.0, **more):
    return {"Revenues": revenue, "NetIncomeLoss": profit, "EarningsPerShareDiluted": eps, **more}


@contextmanager
def market_down():
    with fake_yahoo() as yahoo:
        yahoo.handler = lambda request: (503, "down")
        yield yahoo


def run(settings, tool, **arguments):
    """The text, and the data if the call worked."""
    text, artifact = builtin_specs()[tool].run(arguments, Sources(settings))
    return text, artifact["data"]


def one_year(flows, balance=None):
    sheet = {"2024-12-31": {"LiabilitiesAndStockholdersEquity": 900, **balance}} if balance else {}
    base = {"NetIncomeLoss": 10, "EarningsPerShareDiluted": 1.0, "IncomeTaxExpenseBenefit": 2}
    return Facts().report("10-K", "2025-02-10", 2024, {year(2024): base | flows, **sheet})
