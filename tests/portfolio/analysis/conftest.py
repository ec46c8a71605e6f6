import json
from datetime import date

import pytest

from finagent.market import spans
from tests.support.yahoo import chart, endpoint, fake_yahoo, instrument, serving, weekdays

TODAY = date(2025, 6, 13)
DAYS = weekdays(date(2023, 12, 1), TODAY)
LONDON = {"exchange": "LSE", "zone": "Europe/London"}


class Exchange:
    """A Yahoo whose every close a test chooses."""

    def __init__(self):
        self.rows, self.closes, self.events, self.summaries, self.charts = {}, {}, {}, {}, []

    def list(self, symbol, price, currency="USD", *, days=DAYS, dividends=None, splits=None, summary=None, **more):
        """`price` is a function of the day, or the closes from given days on."""
        if isinstance(price, dict):
            steps = price
            self.closes[symbol] = {day: steps[max(x for x in steps if x <= day)] for day in days}
        else:
            self.closes[symbol] = {day: price(day) if callable(price) else price for day in days}
        last = self.closes[symbol][days[-1]]
        self.rows[symbol] = instrument(symbol, last, last, currency, **more)
        self.events[symbol] = {
            "dividends": {day: {"amount": amount} for day, amount in (dividends or {}).items()},
            "splits": {day: {"numerator": new, "denominator": old} for day, (new, old) in (splits or {}).items()},
        }
        self.summaries[symbol] = summary

    def rate(self, currency, price):
        self.list(f"{currency}USD=X", price, kind="CURRENCY", exchange="CCY", zone="Europe/London")

    def __call__(self, request):
        symbol = request.path.rpartition("/")[2]
        if endpoint(request) == "chart":
            self.charts.append(symbol)
            if symbol in self.rows:
                return chart(symbol, self.rows[symbol], self.closes[symbol], self.events[symbol])
        if endpoint(request) == "summary" and self.summaries.get(symbol):
            return {"quoteSummary": {"result": [self.summaries[symbol]], "error": None}}
        return serving(self.rows)(request)


@pytest.fixture
def exchange(isolated, monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__RETRIES", "0")
    monkeypatch.setenv("FINAGENT_PORTFOLIO__CURRENCY", "USD")
    monkeypatch.setattr(spans, "today", lambda: TODAY)
    listed = Exchange()
    listed.list("^GSPC", 5000.0, kind="INDEX", exchange="SNP")
    with fake_yahoo(listed):
        yield listed


@pytest.fixture
def run(portfolio, exchange):
    """A command's JSON."""

    def run(*arguments):
        done = portfolio(*arguments, "--json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return run
