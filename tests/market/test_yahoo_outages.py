"""The Yahoo provider when Yahoo, the network or yfinance's own state goes wrong."""

import logging
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
import requests

from finagent.errors import NoData, ProviderDown, UnknownSymbol
from finagent.market.spans import Span
from finagent.market.symbols import from_yahoo
from finagent.settings import Settings
from tests.support.yahoo import INSTRUMENTS, LAST_DAY, chart, default, endpoint, fake_yahoo, provider, serving

AAPL = from_yahoo("AAPL")
RATE_LIMIT = (429, "Too Many Requests")
CALLS = {
    "check": (),
    "quote": (AAPL,),
    "stats": (AAPL,),
    "history": (AAPL, Span()),
    "statement": (AAPL, "income_statement", "annual"),
    "news": (AAPL,),
    "search": ("apple",),
    "overview": (),
    "movers": ("gainers", "US"),
    "analysts": (AAPL,),
    "fund": (from_yahoo("SPY"),),
    "peers": (AAPL,),
}


def unreachable(request):
    raise requests.ConnectionError("no route to /v7/finance/quote?crumb=a-crumb")


def only_chart(refusal, reply=None):
    return lambda request: (reply or default(request)) if endpoint(request) == "chart" else refusal


@pytest.mark.parametrize("method", CALLS)
@pytest.mark.parametrize(
    ("handler", "message", "retry"),
    [
        (lambda request: RATE_LIMIT, "rate limit", True),
        (lambda request: (503, {"finance": {"error": {"code": "Unavailable"}}}), "HTTP 503|could not be read", True),
        (lambda request: "<html>Will be right back</html>", "could not be read", True),
        (unreachable, "could not be reached", False),
    ],
    ids=["429", "503", "html", "network"],
)
def test_an_outage_is_never_missing_data(method, handler, message, retry):
    with fake_yahoo(handler), pytest.raises(ProviderDown, match=message) as caught:
        getattr(provider(), method)(*CALLS[method])
    # An answer can do without the overview, so it is not worth a repeat under a rate limit.
    assert caught.value.retry == (retry and (method, message) != ("overview", "rate limit"))
    assert "crumb" not in str(caught.value)


def test_a_rate_limit_that_passes_is_waited_out():
    refusals = [RATE_LIMIT] * 2
    with fake_yahoo(lambda request: refusals.pop() if refusals else default(request)) as server:
        assert provider(retries=2).quote(AAPL).price == 200
    assert [endpoint(request) for request in server.requests] == ["quote"] * 3


def test_a_lasting_rate_limit_pauses_requests_and_leaves_the_cached_value():
    with fake_yahoo() as server:
        provider().quote(AAPL)
        server.handler = lambda request: RATE_LIMIT
        with pytest.raises(ProviderDown, match="rate limit"):
            provider(mode="fresh", retries=1).quote(AAPL)
        server.requests.clear()
        with pytest.raises(ProviderDown, match="rate limit"):
            provider().quote(from_yahoo("MSFT"))
        last = provider(mode="stale").stats(AAPL)
        assert (last.market_cap, last.stale, server.requests) == (3e12, True, [])


def test_a_rate_limit_on_quotes_alone_is_not_an_unknown_symbol():
    with fake_yahoo(only_chart(RATE_LIMIT)), pytest.raises(ProviderDown, match="rate limit"):
        provider().quote(from_yahoo("ZZZQ"))


@pytest.mark.parametrize("handler", [default, lambda r: (404, "Not Found") if endpoint(r) == "chart" else default(r)])
def test_an_unknown_symbol_pauses_nothing(handler):
    with fake_yahoo(handler):
        with pytest.raises(UnknownSymbol):
            provider().quote(from_yahoo("ZZZQ"))
        assert provider().quote(AAPL).price == 200


def test_a_delisted_symbol_has_no_price():
    with fake_yahoo(serving({"AAPL": INSTRUMENTS["AAPL"] | {"regularMarketPrice": 0}})):  # noqa: SIM117
        with pytest.raises(NoData, match="no longer trade"):
            provider().quote(AAPL)


@pytest.mark.parametrize("refusal", [RATE_LIMIT, (401, "Invalid Crumb"), (404, "Gone"), (500, "Error")])
def test_the_chart_alone_gives_a_quote_against_yesterdays_close(refusal):
    with fake_yahoo(only_chart(refusal)):
        quote = provider().quote(AAPL)
        assert (quote.price, quote.previous_close, quote.change) == (200, 196, 4)
        assert quote.change_pct == pytest.approx(2.0408, abs=1e-4)
        assert "prices only" in provider().check()


@pytest.mark.parametrize(
    "closes",
    [
        {date(2025, 6, 11): 190.0, date(2025, 6, 12): None, LAST_DAY: 200.0},
        {date(2025, 6, 11): 190.0, date(2025, 6, 12): 200.0},
        {date(2025, 5, 2): 190.0},
    ],
    ids=["gap", "stamped a day late", "old"],
)
def test_a_chart_without_yesterdays_close_gives_no_change(closes):
    with fake_yahoo(only_chart((401, "No"), chart("AAPL", INSTRUMENTS["AAPL"], closes, chartPreviousClose=150))):
        quote = provider().quote(AAPL)
    assert (quote.price, quote.change, quote.change_pct) == (200, None, None)


@pytest.mark.parametrize("refusal", [RATE_LIMIT, (404, "Gone"), (500, "Error")])
def test_statistics_do_without_the_summary(refusal):
    with fake_yahoo(lambda request: refusal if endpoint(request) == "summary" else default(request)):
        stats = provider().stats(AAPL)
        assert (stats.market_cap, stats.pe_ratio, stats.beta, stats.profile) == (3e12, 31.25, None, {})
        assert "only in part" in stats.notes[0]
        assert provider().quote(from_yahoo("MSFT")).price == 450


@pytest.mark.parametrize("method", ["quote", "movers", "news"])
def test_the_timeout_covers_every_call(method):
    released = threading.Event()
    with fake_yahoo(lambda request: released.wait() and default(request)):
        try:
            with pytest.raises(ProviderDown, match=r"within 0\.05 seconds"):
                getattr(provider(timeout=0.05), method)(*CALLS[method])
        finally:
            released.set()


def test_quotes_and_statistics_of_six_companies_are_all_in_flight_at_once():
    names = ["KO", "PEP", "F", "GM", "IBM", "T"]
    handler, everyone = serving(dict.fromkeys(names, INSTRUMENTS["AAPL"])), threading.Barrier(12, timeout=20)

    def together(request):
        everyone.wait()
        return handler(request)

    with fake_yahoo(together) as server, ThreadPoolExecutor(12) as pool:
        yahoo = provider(timeout=30)
        asked = [(pool.submit(yahoo.quote, each), pool.submit(yahoo.stats, each)) for each in map(from_yahoo, names)]
        assert [(quote.result().price, stats.result().beta) for quote, stats in asked] == [(200, 1.2)] * 6
    assert (len(server.requests), len(server.handshakes)) == (12, 2)


def test_yfinance_does_not_repeat_an_old_search():
    with fake_yahoo() as server:
        assert provider().search("apple").listings[0].name == "Apple Inc."
        server.handler = serving({"AAPL": INSTRUMENTS["AAPL"] | {"longName": "Apple Renamed"}})
        assert provider(mode="fresh").search("apple").listings[0].name == "Apple Renamed"


def test_a_symbol_cannot_change_the_address():
    odd = AAPL.model_copy(update={"yahoo": "A?range=5y#"})
    with fake_yahoo() as server, pytest.raises(UnknownSymbol):
        provider().history(odd, Span("5D"))
    assert (server.requests[0].path, server.requests[0].query["range"]) == ("/v8/finance/chart/A?range=5y#", "1mo")


def test_a_corrupt_cookie_store_is_rebuilt():
    store = Settings().cache_folder / "yfinance" / "cookies.db"
    store.parent.mkdir(parents=True)
    store.write_bytes(b"not a database" * 500)
    for _ in range(2):
        with fake_yahoo():
            assert provider(mode="fresh").quote(AAPL).price == 200
    assert store.read_bytes().startswith(b"SQLite")


def test_a_cache_folder_that_cannot_be_made_costs_nothing():
    Settings().home.write_text("a file in the way")
    with fake_yahoo():
        assert provider().quote(AAPL).price == 200


def test_yfinance_logs_nothing(capfd):
    with fake_yahoo():
        provider().quote(AAPL)
    heard = []
    listener = logging.Handler()
    listener.emit = heard.append
    logging.getLogger().addHandler(listener)
    logging.getLogger("yfinance").error("possibly delisted")
    logging.getLogger().removeHandler(listener)
    assert (heard, capfd.readouterr().err) == ([], "")


def test_a_cached_quote_does_not_import_yfinance():
    with fake_yahoo():
        provider().quote(AAPL)
    script = (
        "import sys; sys.modules['yfinance'] = sys.modules['pandas'] = None\n"
        "from finagent.market.symbols import from_yahoo; from tests.support.yahoo import provider\n"
        "print(provider(mode='stale').quote(from_yahoo('AAPL')).price)"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("200.0\n", "")
