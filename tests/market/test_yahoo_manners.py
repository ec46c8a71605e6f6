"""How many requests and connections a question costs, and whose companies and news come back."""

import json
import threading

import pytest
import requests

from finagent.errors import NoData, ProviderDown
from finagent.market.symbols import from_yahoo
from tests.support.yahoo import default, endpoint, fake_yahoo, instrument, provider, replaying, serving

AAPL = from_yahoo("AAPL")
FIVE = ["AAPL", "MSFT", "KO", "PEP", "IBM"]


def test_a_hanging_cookie_host_is_done_without(yahoo_server):
    send, waits = yahoo_server.send, []

    def hang(prepared, **options):
        if "fc.yahoo.com" in prepared.url:
            waits.append(options["timeout"])
            raise requests.ConnectTimeout
        return send(prepared, **options)

    yahoo_server.send = hang
    assert [provider(timeout=10).quote(from_yahoo(name)).price for name in ("AAPL", "MSFT")] == [200, 450]
    assert waits == [2]


def test_requests_in_a_row_share_the_thread_that_holds_the_connection(yahoo_server):
    threads = set()
    yahoo_server.handler = lambda request: threads.add(threading.current_thread()) or default(request)
    for _ in range(10):
        provider(mode="fresh").quote(AAPL)
    assert (len(yahoo_server.requests), len(threads)) == (10, 1)


def test_a_rate_limit_stops_a_comparison_after_the_requests_in_flight(call):
    with fake_yahoo(lambda request: (429, "Too Many Requests")) as server:
        assert "rate limit" in call("compare_stocks", tickers=FIVE).text
    # Ten start together. One caller tries twice more, and once at the chart endpoint.
    assert (len(server.requests) <= 13, len(server.handshakes)) == (True, 2)


@pytest.mark.parametrize("name", ["serpapi", "yahoo"])
def test_nothing_is_sent_before_retry_after(sources, later, name):
    server = getattr(sources, name)
    working, server.handler = server.handler, lambda request: (429, {"error": "Slow down"}, {"Retry-After": "25"})
    for seconds in (20, 6):
        with pytest.raises(ProviderDown, match="rate limit"):
            sources.market(name, retries=2).quote("AAPL")
        assert len(server.requests) == 1
        later(seconds)
    server.handler = working
    assert sources.market(name).quote("AAPL").source == name


@pytest.mark.parametrize("symbol", ["OCDO.L", "SPOT"])
def test_general_headlines_are_not_a_companys_news(yahoo_server, recordings, symbol):
    replay = replaying(recordings / "yahoo-more")
    known = serving({"OCDO.L": instrument("Ocado Group plc", 3, 3), "SPOT": instrument("Spotify Technology", 6, 6)})
    yahoo_server.handler = lambda request: (known if endpoint(request) == "quote" else replay)(request)
    with pytest.raises(NoData, match="no recent news"):
        provider().news(from_yahoo(symbol))
    assert "search" in map(endpoint, yahoo_server.requests)


def in_tokyo(symbol, worth, reports_in="JPY", volume=1e6):
    row = instrument(symbol, 5000.0, 4900.0, "JPY", exchange="JPX", zone="Asia/Tokyo", marketCap=worth)
    return row | {"symbol": symbol, "financialCurrency": reports_in, "averageDailyVolume3Month": volume}


def test_movers_and_peers_abroad_are_the_countrys_own_and_over_one_floor(yahoo_server):
    rows = [
        in_tokyo("1111.T", 9e11),
        in_tokyo("2222.T", 9e11, "USD"),  # at home, and reports in dollars
        in_tokyo("3333.T", 9e13, "USD", volume=300),  # a receipt
        in_tokyo("4444.T", 3e9),
    ]
    known = serving({"1111.T": rows[0]})
    screened = {"finance": {"result": [{"quotes": rows}]}}
    yahoo_server.handler = lambda request: screened if endpoint(request) == "screener" else known(request)
    movers = provider().movers("gainers", "JP")
    assert [quote.listing.yahoo for quote in movers.quotes] == ["1111.T", "2222.T"]
    assert movers.notes == ("Companies worth at least 310 billion JPY, about 2 billion USD.",)
    assert '["intradaymarketcap", 310000000000.0]' in json.dumps(yahoo_server.requests[0].body)
    assert [peer.yahoo for peer in provider().peers(from_yahoo("1111.T")).listings] == ["2222.T", "4444.T"]


@pytest.mark.parametrize(
    ("country", "own"),
    [
        ("MX", ["GMEXICOB.MX"]),
        ("BR", []),
        ("TH", []),
        ("CZ", []),
        ("IN", ["HEROMOTOCO.NS", "CANBK.NS", "ZYDUSLIFE.NS", "RECLTD.NS"]),
    ],
)
def test_receipts_in_a_recorded_screen(yahoo_server, recordings, country, own):
    reply = json.loads((recordings / "yahoo-more/screener_custom_market-cap.json").read_text())
    yahoo_server.handler = lambda request: reply
    if own:
        assert [quote.listing.yahoo for quote in provider().movers("most-active", country).quotes] == own
    else:
        with pytest.raises(NoData, match="lists no"):
            provider().movers("most-active", country)
