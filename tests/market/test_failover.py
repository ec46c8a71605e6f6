"""SerpApi, then Yahoo, then the cache, then one plain error."""

import json
import sqlite3
import subprocess
import sys
import traceback
import zlib
from contextlib import closing
from datetime import date

import pytest

from finagent.errors import NoData, ProviderDown, UnknownSymbol
from finagent.market.spans import Span
from tests.support import serpapi, yahoo
from tests.support.serpapi import BAD_KEY, EMPTY, KEY, NO_QUOTA, OUTAGE, THROTTLED, fake_serpapi, in_turn
from tests.support.yahoo import remarks

RATE_LIMIT = (429, {"error": "Too Many Requests"})
HOUR = 3600
# Apple's price at each source.
AT_SERPAPI, AT_YAHOO = 255, 200


def fail_all(sources, reply=OUTAGE):
    sources.serpapi.handler = sources.yahoo.handler = in_turn(reply)


def test_the_first_provider_answers_alone_and_the_second_fills_its_gaps(sources):
    market = sources.market()
    assert (market.quote("AAPL").price, sources.yahoo.requests) == (AT_SERPAPI, [])
    week = Span.of("1M", date(2024, 6, 3), date(2024, 6, 7))
    others = [market.analysts("AAPL"), market.fund("SPY"), market.movers("gainers"), market.history("AAPL", week)]
    assert ({record.source for record in others}, len(sources.serpapi.requests)) == ({"yahoo"}, 1)
    assert [point.day.day for point in others[-1].points] == [3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("reply", "note", "pause"),
    [
        (OUTAGE, None, 60),
        ("<html>Bad gateway</html>", None, 60),
        (RATE_LIMIT, None, 120),
        (THROTTLED, "hourly rate limit", 900),
        (NO_QUOTA, "no searches left", HOUR),
        (BAD_KEY, "rejected the API key", HOUR),
    ],
)
def test_yahoo_takes_over_and_serpapi_is_left_alone_for_a_while(sources, later, reply, note, pause):
    sources.serpapi.handler = in_turn(reply)
    quote = sources.market().quote("AAPL")
    assert (quote.price, quote.source, quote.stale) == (AT_YAHOO, "yahoo", False)
    assert [note in said for said in remarks(quote)] == ([True] if note else [])
    sources.serpapi.handler = fake_serpapi
    later(pause - 20)
    assert (sources.market().quote("MSFT").source, len(sources.serpapi.requests)) == ("yahoo", 1)
    later(21)
    assert sources.market().quote("AAPL").price == AT_SERPAPI


def test_another_process_skips_a_provider_that_is_down(sources, monkeypatch):
    sources.serpapi.handler = in_turn(NO_QUOTA)
    sources.market().quote("AAPL")
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    monkeypatch.setenv("FINAGENT_MARKET__SERPAPI_URL", sources.serpapi.url)
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["serpapi"]')
    script = "from finagent.market.service import Market, Settings; Market(Settings()).quote('MSFT')"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "ProviderDown: The SerpApi account has no searches left" in done.stderr
    assert len(sources.serpapi.requests) == 1


def test_a_passed_health_check_ends_a_pause(sources):
    sources.serpapi.handler = in_turn(BAD_KEY)
    market = sources.market()
    market.quote("AAPL")
    assert [(title, works) for title, works, _ in market.health()] == [("SerpApi", False), ("Yahoo Finance", True)]
    sources.serpapi.handler = fake_serpapi
    assert market.health()[0] == ("SerpApi", True, "Free Plan, 240 searches left")
    assert market.quote("AAPL").source == "serpapi"


@pytest.mark.parametrize(
    "ask",
    [
        lambda market: market.quote("AAPL"),
        lambda market: market.stats("AAPL"),
        lambda market: market.news("AAPL"),
        lambda market: market.history("AAPL", Span("1Y")),
        lambda market: market.statement("AAPL", "income_statement", "annual"),
        lambda market: market.board("US"),
        lambda market: market.rate("USD", "EUR"),
        lambda market: market.coin("bitcoin", "EUR"),
    ],
    ids=["quote", "stats", "news", "history", "statement", "board", "rate", "coin"],
)
@pytest.mark.parametrize("provider", ["serpapi", "yahoo"])
def test_when_all_fail_the_last_value_comes_with_its_age(sources, later, ask, provider):
    live = ask(sources.market(provider))
    fail_all(sources)
    later(72 * HOUR + 60)
    last = ask(sources.market())
    assert (last.stale, last.cached, last.as_of, last.fetched_at) == (True, True, live.as_of, live.fetched_at)
    assert sum("last cached value, 3 days old" in note for note in last.notes) == 1


def test_the_newest_cached_value_wins(sources, later):
    sources.market("serpapi").quote("AAPL")
    later(HOUR)
    sources.market("yahoo").quote("AAPL")
    later(600)
    fail_all(sources)
    last = sources.market().quote("AAPL")
    assert (last.price, "10 minutes old" in last.notes[-1]) == (AT_YAHOO, True)


def test_with_nothing_cached_there_is_no_price_and_no_sample_data(sources):
    sources.market("sample").quote("AAPL")
    fail_all(sources)
    with pytest.raises(ProviderDown, match=r"SerpApi had a server error.*Yahoo Finance could not.*Nothing is cached"):
        sources.market().quote("AAPL")


@pytest.mark.parametrize(("text", "limited"), [("ZZZQ", "serpapi"), ("ZZZQ", "yahoo"), ("Zylor Robotics", "yahoo")])
def test_a_rate_limit_is_never_an_unknown_ticker(sources, text, limited):
    sources.serpapi.handler = in_turn(EMPTY)
    getattr(sources, limited).handler = in_turn(RATE_LIMIT)
    with pytest.raises(ProviderDown, match="rate limit"):
        sources.market().quote(text)


def test_a_rate_limited_search_for_a_bare_ticker_is_not_an_unknown_ticker(sources):
    sources.yahoo.handler = lambda request: (
        RATE_LIMIT if yahoo.endpoint(request) == "search" else yahoo.default(request)
    )
    with pytest.raises(ProviderDown, match="rate limit"):
        sources.market("yahoo").quote("BEML")


@pytest.mark.parametrize(("provider", "price"), [("serpapi", AT_SERPAPI), ("yahoo", AT_YAHOO)])
def test_two_refusals_and_then_an_answer(sources, provider, price):
    source, refusals = getattr(sources, provider), [RATE_LIMIT] * 2
    usual = source.handler
    source.handler = lambda request: refusals.pop() if refusals else usual(request)
    assert (sources.market(provider, retries=2).quote("AAPL").price, len(source.requests)) == (price, 3)


def test_one_empty_answer_is_not_proof_that_there_is_nothing(sources):
    sources.serpapi.handler = in_turn(EMPTY)
    assert sources.market().quote("AAPL").price == AT_YAHOO
    assert sources.market().news("AAPL").source == "yahoo"
    with pytest.raises(NoData, match="as it sometimes does"):
        sources.market("serpapi").news("AAPL")
    with pytest.raises(UnknownSymbol):
        sources.market().quote("ZZZQ")


@pytest.mark.parametrize("provider", ["serpapi", "yahoo"])
def test_fresh_skips_the_cache_and_never_serves_an_old_value(sources, later, provider):
    assert [sources.market(provider).quote("AAPL").cached for _ in range(2)] == [False, True]
    market = sources.market(provider, fresh=True)
    assert market.quote("AAPL").cached is False
    assert len(getattr(sources, provider).requests) == 2
    fail_all(sources)
    later(10)
    with pytest.raises(ProviderDown):
        market.quote("AAPL")


def netflix(sources, closes, splits=()):
    row = yahoo.instrument("Netflix, Inc.", closes[-1], closes[-2])
    events = {"splits": {day: {"numerator": 10, "denominator": 1} for day in splits}}
    chart = yahoo.chart("NFLX", row, dict(zip([date(2025, 6, n) for n in (11, 12, 13)], closes, strict=False)), events)
    others = yahoo.serving({"NFLX": row})
    sources.yahoo.handler = lambda request: chart if yahoo.endpoint(request) == "chart" else others(request)


@pytest.mark.parametrize("outage", [False, True])
def test_a_history_cached_before_a_split_is_renewed_or_flagged(sources, later, outage):
    market = sources.market("yahoo")
    netflix(sources, [1100, 1100])
    market.history("NFLX", Span())
    later(120)
    netflix(sources, [110, 110, 110], [yahoo.LAST_DAY])
    assert market.quote("NFLX").price == 110
    if outage:
        fail_all(sources)
    history = market.history("NFLX", Span())
    assert {point.price for point in history.points} == {1100 if outage else 110}
    assert any("perhaps after a split" in note for note in history.notes) == outage


def test_a_corrupt_cache_costs_one_request(sources):
    market = sources.market()
    market.quote("AAPL")
    [path] = market.settings.cache_folder.glob("*.sqlite")
    path.write_bytes(b"\xff" * 9000)
    assert [(quote.price, quote.cached) for quote in map(market.quote, ["AAPL"] * 2)] == [(255, False), (255, True)]


def test_the_key_is_in_no_message_record_or_file(sources, later):
    echo = {"search_metadata": {"status": "Success", "json_endpoint": f"https://serpapi.example/?api_key={KEY}"}}
    sources.serpapi.handler = in_turn(serpapi.page("AAPL:NASDAQ") | echo)
    market = sources.market()
    shown = [market.quote("AAPL").model_dump_json()]
    for reply in [(400, {"error": f"Bad {KEY}"}), (500, f"<p>{KEY}</p>"), (401, {"error": f"Invalid API key {KEY}"})]:
        later(2 * HOUR)
        fail_all(sources, reply)
        shown += [market.quote("AAPL").model_dump_json(), json.dumps(market.health())]
        with pytest.raises(ProviderDown) as caught:
            market.quote("MSFT")
        shown += traceback.format_exception(caught.value)
    files = [path for path in market.settings.home.rglob("*") if path.is_file()]
    shown += [str(path) + path.read_bytes().decode("latin-1") for path in files]
    with closing(sqlite3.connect(next(path for path in files if path.suffix == ".sqlite"))) as db:
        shown += [zlib.decompress(value).decode() for (value,) in db.execute("SELECT value FROM entries")]
    assert any("api_key=[key]" in text for text in shown)
    assert not any(KEY in text for text in shown)
