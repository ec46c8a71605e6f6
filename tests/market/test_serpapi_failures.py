"""How SerpApi's failures read, and that the key stays out of everything."""

import json
import logging
import sqlite3
import threading
import traceback
import zlib
from contextlib import closing
from urllib.parse import quote_plus

import pytest

from finagent.errors import ProviderDown
from finagent.market.symbols import from_google
from tests.support import serpapi as fake
from tests.support.serpapi import KEY, fake_serpapi, in_turn, provider_at

AAPL = from_google("AAPL:NASDAQ")


def failure(source):
    with pytest.raises(ProviderDown) as caught:
        source.quote(AAPL)
    assert (caught.value.__cause__, caught.value.__context__) == (None, None)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    return caught.value


def cached_text(source):
    files = list(source.settings.cache_folder.glob("*.sqlite"))
    assert len(files) == 1
    with closing(sqlite3.connect(files[0])) as db:
        return " ".join(
            key + zlib.decompress(value).decode() for key, value in db.execute("SELECT key, value FROM entries")
        )


@pytest.mark.parametrize(
    ("reply", "cause", "step", "retry", "pause"),
    [
        (fake.BAD_KEY, "rejected the API key", "SERPAPI_API_KEY", False, 3600),
        (fake.BAD_KEY[1], "rejected the API key", "SERPAPI_API_KEY", False, 3600),
        (fake.NO_QUOTA, "no searches left", "renew", False, 3600),
        ((429, {"error": "Your searches for the month are exhausted."}), "no searches left", "renew", False, 3600),
        (fake.THROTTLED, "hourly rate limit", "Try again", False, 900),
        ((429, "Slow down"), "rate limit", "Try again", True, 120),
        ((403, {"error": "Account deleted."}), "refused this account", "dashboard", False, 3600),
        (fake.OUTAGE, "server error (HTTP 503)", "Try again", True, 60),
        ((502, "<html>Bad gateway</html>"), "server error (HTTP 502)", "Try again", True, 60),
        ("<html>Sign in to the Wi-Fi</html>", "web page", "proxy", True, 60),
        ((403, "<html>Checking your browser</html>"), "web page", "proxy", False, 60),
        ((200, '{"summary": {', "application/json"), "instead of data", "Try again", True, 60),
        ([1, 2], "instead of data", "Try again", True, 60),
        ((404, {}), "HTTP 404", "market.serpapi_url", False, 60),
        ((400, {"error": f"Bad value {KEY}."}), "refused the request (Bad value [key])", "Check", False, 0),
        ({"search_metadata": {"status": "Processing"}}, "could not finish", "Try again", True, 0),
        ({"error": "Something broke."}, "could not finish", "Try again", True, 0),
    ],
)
def test_each_failure_has_one_plain_message(serve, reply, cause, step, retry, pause):
    error = failure(provider_at(serve(in_turn(reply))))
    assert cause in str(error)
    assert step in str(error)
    assert "<" not in str(error)
    assert (error.retry, error.pause) == (retry, pause)


def test_a_slow_service_times_out_once(serve):
    released = threading.Event()
    error = failure(provider_at(serve(lambda request: {"released": released.wait(30)}), timeout=0.05, retries=2))
    released.set()
    assert "timed out after 0.05 seconds" in str(error)
    assert not error.retry


def test_a_refused_connection(serve):
    server = serve(fake_serpapi)
    server.stop()
    assert "connection to SerpApi at 127.0.0.1 failed. Check your network" in str(failure(provider_at(server)))


def test_without_a_key_nothing_is_sent(serve):
    server = serve(fake_serpapi)
    assert "SERPAPI_API_KEY" in str(failure(provider_at(server, key=None)))
    assert server.requests == []


def test_passing_faults_are_retried(serve):
    server = serve(in_turn((429, {}), fake.OUTAGE, fake.page("AAPL:NASDAQ")))
    assert provider_at(server, retries=2).quote(AAPL).price == 255


def test_a_spent_quota_stops_requests_until_a_check_finds_searches(serve):
    server = serve(
        in_turn(fake.NO_QUOTA, {"plan_name": "Starter", "total_searches_left": 1000}, fake.page("AAPL:NASDAQ"))
    )
    for _ in range(2):
        assert "no searches left" in str(failure(provider_at(server, retries=2)))
    assert provider_at(server).check() == "Starter, 1,000 searches left"
    assert provider_at(server).quote(AAPL).price == 255


def test_the_check_fails_on_an_empty_account(serve):
    with pytest.raises(ProviderDown, match="no searches left"):
        provider_at(serve(in_turn({"plan_name": "Free Plan", "total_searches_left": 0}))).check()


@pytest.mark.parametrize("key", [KEY, "made/up+key&0123456789"])
def test_an_echoed_key_reaches_no_record_log_or_cache(serve, caplog, key):
    def echoing(request):
        if request.path == "/account.json":
            return fake_serpapi(request)
        reply = fake.page("AAPL:NASDAQ") | {"search_parameters": request.query, key: [quote_plus(key)]}
        reply["summary"]["title"] = f"Apple {key}"
        return 200, json.dumps(reply).replace("0123", "\\u0030123"), "application/json"

    caplog.set_level(logging.DEBUG)
    server = serve(echoing)
    source = provider_at(server, key=key)
    assert source.check() == "Free Plan, 240 searches left"
    assert source.quote(AAPL).listing.name == "Apple [key]"
    assert server.requests[-1].query["api_key"] == key
    assert "api_key=[key]" in caplog.text
    for private in ("0123456789", "owner@mail.example"):
        assert private not in caplog.text + cached_text(source)


def test_the_warning_about_broken_headers_has_no_key(serve, caplog):
    reply = 200, fake.page("AAPL:NASDAQ"), f"application/json\r\nnot a header {KEY}"
    assert provider_at(serve(in_turn(reply))).quote(AAPL).price == 255
    assert "Failed to parse headers" in caplog.text
    assert KEY not in caplog.text
