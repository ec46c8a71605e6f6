import gzip
import time
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path

import pytest

from finagent.errors import NoData, ProviderDown, SettingsError
from finagent.fetching.fetcher import FOREVER, counting_requests
from finagent.fetching.limits import DAY, HOUR, Limits
from finagent.fetching.parallel import in_parallel
from finagent.fetching.web import Service, Web
from finagent.settings import Settings

URL = "https://data.example.org/series"


@pytest.fixture
def gateway(serve):
    """Answers with `replies` in turn, and then with the last of them."""
    server = serve(lambda request: server.replies.pop(0) if len(server.replies) > 1 else server.replies[0])
    server.replies = [{"value": 1}]
    return server


@pytest.fixture
def web(gateway):
    def build(market=(), **service):
        settings = Settings(sources={"gateway": gateway.url}, market={"retries": 0, **dict(market)})
        return Web(Service("office", "The office", **service), settings)

    return build


def test_a_request_goes_through_the_gateway_once(web, gateway):
    office = web(headers={"User-Agent": "Ann ann@example.org"})
    with counting_requests() as sent:
        replies = [office.get(f"{URL}/A+B,1.0?type=x", HOUR, params={"from": 2020}) for _ in range(2)]
    [request] = gateway.requests
    assert (request.path, request.query) == ("/data.example.org/series/A+B,1.0", {"type": "x", "from": "2020"})
    assert (request.headers["User-Agent"], sent) == ("Ann ann@example.org", ["office"])
    assert [(each.data, each.provenance["cached"]) for each in replies] == [({"value": 1}, False), ({"value": 1}, True)]


def test_posts_are_cached_by_their_body(web, gateway):
    for ids in (["a"], ["b"], ["a"]):
        web().get(URL, HOUR, post={"ids": ids})
    assert [request.body for request in gateway.requests] == [{"ids": ["a"]}, {"ids": ["b"]}]


def test_what_never_changes_is_kept_even_in_a_fresh_run(web, gateway, later):
    gateway.replies = [b"\xe9\x00", b"other"]
    web().get(URL, FOREVER, bytes)
    later(900 * DAY)
    assert web({"fresh": True}).get(URL, FOREVER, bytes).data == b"\xe9\x00"


OUTAGES = [
    ((503, "down"), r"is down \(HTTP 503\)"),
    ((429, "slow down"), "Try again in 10 minutes"),
    ((403, "no"), r"refused the request \(HTTP 403\)"),
    ("<html>Maintenance</html>", "cannot read"),
    ("", "empty reply"),
    ((302, "", {"Location": "https://elsewhere.example.org/"}), "another site"),
    ((302, "", {"Location": "/series"}), "more than 3 times"),
]


@pytest.mark.parametrize(("reply", "message"), OUTAGES)
def test_an_outage_gives_a_dated_value_or_one_message(web, gateway, later, reply, message):
    gateway.replies = [{"value": 1}, reply]
    web().get(URL, HOUR)
    later(3 * DAY + 1)
    old = web().get(URL, HOUR)
    assert (old.data, old.provenance["stale"]) == ({"value": 1}, True)
    assert old.notes[0].startswith("Not live: this is the last cached value, 3 days old. The office")
    with pytest.raises(ProviderDown, match=message):
        web().get(f"{URL}/other", HOUR)


def test_a_missing_page_is_no_outage(web, gateway):
    gateway.replies = [(404, "<Error/>"), {"value": 2}]
    with pytest.raises(NoData):
        web().get(URL, HOUR)
    assert web().get(URL, HOUR).data == {"value": 2}


def test_a_service_reads_its_own_refusals(web, gateway):
    gateway.replies = [(403, "Undeclared")]
    with pytest.raises(SettingsError, match="403 Undeclared"):
        web(refusal=lambda status, body: SettingsError(f"{status} {body.decode()}")).get(URL, HOUR)


def test_size_is_bounded_after_decompression(web, gateway):
    gateway.replies = [(200, gzip.compress(b"0" * 2_000_000), {"Content-Encoding": "gzip"})]
    with pytest.raises(ProviderDown, match="more than 1 MB"):
        web(max_bytes=1_000_000).get(URL, HOUR, bytes)
    assert len(web().get(URL, HOUR, bytes).data) == 2_000_000


def test_a_short_retry_after_is_waited_for(web, gateway, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    gateway.replies = [(429, "", {"Retry-After": "3"}), {"value": 2}]
    assert (web({"retries": 1}).get(URL, HOUR).data, waits) == ({"value": 2}, [3])


@pytest.mark.parametrize("header", [lambda: "1800", lambda: formatdate(time.time() + 1800, usegmt=True)])
def test_a_long_retry_after_pauses_the_source(web, gateway, later, header):
    gateway.replies = [(503, "", {"Retry-After": header()}), {"value": 2}]
    for seconds in (1700, 101):
        with pytest.raises(ProviderDown, match="limiting requests"):
            web({"retries": 2}).get(URL, HOUR)
        later(seconds)
    assert (web().get(URL, HOUR).data, len(gateway.requests)) == ({"value": 2}, 2)


def test_clients_that_share_only_a_folder_share_the_rate(web, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "time", lambda: 1_800_000_000)
    monkeypatch.setattr(time, "sleep", waits.append)
    in_parallel(lambda n: web(limits=Limits(per_second=4)).get(f"{URL}/{n}", HOUR), range(6))
    assert [after - before for before, after in pairwise(sorted(waits))] == [0.25] * 5


@pytest.mark.parametrize(("limits", "seconds"), [(Limits(per_day=3), DAY), (Limits(per_hour=3, per_day=9), HOUR)])
def test_a_budget_is_never_overspent_and_comes_back(web, gateway, later, limits, seconds):
    replies = in_parallel(lambda n: web(limits=limits).get(f"{URL}/{n}", HOUR), range(6))
    assert sum("keeps to 3 requests" in str(reply) for reply in replies) == len(gateway.requests) == 3
    later(seconds + 1)
    assert web(limits=limits).get(URL, HOUR).data == {"value": 1}


def test_the_gateway_is_never_shown_and_its_replies_are_its_own(web, serve):
    web().get(URL, FOREVER)
    closed = serve(lambda request: {})
    closed.stop()
    settings = Settings(sources={"gateway": closed.url.replace("//", "//me:long-password@")}, market={"retries": 0})
    with pytest.raises(ProviderDown, match=r"^The office could not be reached. Check sources.gateway, and try again.$"):
        Web(Service("office", "The office"), settings).get(URL, FOREVER)
    assert "long-password" not in settings.redact("long-password")


def test_a_file_in_the_working_folder_may_not_redirect_the_contact(monkeypatch):
    Path("config.toml").write_text("[sources]\ngateway = 'http://127.0.0.1:9/'")
    assert Settings().sources.gateway == "http://127.0.0.1:9"
    monkeypatch.setenv("FINAGENT_FILINGS__CONTACT", "Ann ann@example.org")
    with pytest.raises(SettingsError, match="may not redirect FINAGENT_FILINGS__CONTACT"):
        Settings()
