"""`finagent watch` and `finagent brief`, on a made-up Yahoo and SEC."""

import csv
import json
import sqlite3
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import openpyxl
import pytest

from finagent.market import spans
from finagent.research.briefing.briefing import new_alerts
from finagent.settings import Settings
from tests.support import yahoo
from tests.support.disk import full_disk
from tests.support.sec import CONTACT

DAY = 24 * 60 * 60
DOWN = (500, "Internal Server Error")


class Market:
    """Yahoo as of now, with prices that a test can move and endpoints that it can take down."""

    def __init__(self):
        self.rows, self.down, self.modules = {}, set(), {}
        for symbol in ("AAPL", "MSFT", "VOD.L"):
            self.move(symbol, yahoo.INSTRUMENTS[symbol]["regularMarketPrice"])

    def move(self, symbol, price, days_later=0):
        row = yahoo.INSTRUMENTS[symbol]
        previous = row["regularMarketPreviousClose"]
        self.rows[symbol] = row | {
            "regularMarketTime": int(time.time()) + days_later * DAY,
            "regularMarketPrice": price,
            "regularMarketChange": price - previous,
            "regularMarketChangePercent": (price / previous - 1) * 100,
        }

    def __call__(self, request):
        kind = "calendar" if request.path.endswith("/visualization") else yahoo.endpoint(request)
        if kind in self.down or "all" in self.down:
            return DOWN
        if kind == "calendar":
            return {"finance": {"result": [{"documents": [{"columns": [], "rows": []}], "total": 0}], "error": None}}
        if kind == "search" and request.query["q"] == "AAPL":
            stories = [("Apple ships a thing", 0), ("Apple, last month", 30)]
            news = [
                {"title": title, "link": f"https://example.org/{age}", "providerPublishTime": time.time() - age * DAY}
                for title, age in stories
            ]
            return {"quotes": [], "news": news}
        if kind == "news":
            return {"data": {"tickerStream": {"stream": []}}}
        reply = yahoo.serving(self.rows)(request)
        if kind == "summary" and request.path.endswith("/AAPL"):
            reply["quoteSummary"]["result"][0] |= self.modules
        return reply


@pytest.fixture
def market(monkeypatch):
    for name, value in {"PROVIDERS": "yahoo", "RETRIES": "0"}.items():
        monkeypatch.setenv(f"FINAGENT_MARKET__{name}", value)
    with yahoo.fake_yahoo(made := Market()):
        yield made


@pytest.fixture
def edgar(sec, monkeypatch):
    monkeypatch.setenv("FINAGENT_SOURCES__GATEWAY", sec.server.url)
    monkeypatch.setenv("FINAGENT_FILINGS__CONTACT", CONTACT)
    sec.company("AAPL", 7, "Apple Inc.")
    return sec


@pytest.fixture
def alerts(finagent):
    def run(*more):
        done = finagent("brief", "--alerts-only", "--fresh", *more)
        assert (done.status, done.err) == (0, "")
        return done.out

    return run


def days_ago(days):
    return spans.today() - timedelta(days=days)


def midnight(days_ahead):
    return datetime.combine(days_ago(-days_ahead), datetime.min.time(), UTC).timestamp()


def test_levels_are_added_changed_and_removed(finagent, market):
    assert "200.00 USD, which is already above 150.00 USD" in finagent("watch", "add", "Apple", "--above", 150).out
    finagent("watch", "add", "aapl", "--below", 120.125)
    finagent("watch", "add", "AAPL")
    finagent("watch", "add", "VOD.L", "--below", 70)
    assert finagent("watch", "list", "--json").json == [
        {"symbol": "AAPL:NASDAQ", "name": "Apple Inc.", "above": 150, "below": 120.125, "currency": "USD"},
        {"symbol": "VOD:LON", "name": "Vodafone Group Plc", "above": None, "below": 70, "currency": "GBX"},
    ]
    assert "above 150.00 USD, below 120.125 USD" in finagent("watch", "list").out
    market.down = {"all"}
    assert finagent("watch", "remove", "vod").out == "No longer watching Vodafone Group Plc (VOD:LON).\n"
    assert "could not be looked up" in finagent("watch", "add", "MSFT", "--above", 500).out
    assert [each["symbol"] for each in finagent("watch", "list", "--json").json] == ["AAPL:NASDAQ", "MSFT:NASDAQ"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["add", "VOD.L", "--above", "0.8"], "For 0.80 GBP, give 80."),
        (["add", "AAPL", "--above", "100", "--below", "120"], "--above higher than --below"),
        (["add", "AAPL", "--above", "nan"], "Give a level over zero"),
        (["add", "AAPL", "--below", "-3"], "Give a level over zero"),
        (["add", "ZZZZQ"], "does not know ZZZZQ"),
        (["remove", "AAPL"], "is not on the watchlist"),
    ],
)
def test_a_wrong_watch_is_refused(finagent, market, arguments, advice):
    run = finagent("watch", *arguments)
    assert run.status != 0
    assert advice in run.err
    assert finagent("watch", "list", "--json").json == []


def test_a_level_is_told_once_and_again_after_the_price_has_been_back(finagent, market, alerts):
    assert alerts() == ""
    finagent("watch", "add", "AAPL", "--above", 205)
    told = []
    for price, days_later in [
        (200, 0),
        (205, 0),
        (207, 0),
        (204.5, 0),
        (206, 0),
        (202, 0),
        (206, 0),
        (204.9, 1),
        (206, 1),
    ]:
        market.move("AAPL", price, days_later)
        told.append(bool(alerts()))
    assert told == [False, True, False, False, False, False, True, False, True]
    finagent("watch", "add", "AAPL", "--above", 205.5)
    assert alerts().startswith("Apple Inc. (AAPL:NASDAQ) was above 205.50 USD: 206.00 USD at 20")


def test_a_level_in_pence_holds_when_the_source_turns_to_pounds(finagent, market, alerts):
    finagent("watch", "add", "VOD.L", "--below", 70)
    market.rows["VOD.L"] = yahoo.instrument("Vodafone", 0.725, 0.72, "GBP", exchange="LSE", zone="Europe/London")
    assert alerts() == ""
    market.move("VOD.L", 69)
    (alert,) = json.loads(alerts("--json"))["alerts"]
    assert (alert["level"], alert["price"], alert["currency"]) == (70, 69, "GBX")
    assert alerts("--json") == ""


def test_a_price_in_the_wrong_unit_or_saved_earlier_fires_nothing(finagent, market, later):
    finagent("watch", "add", "AAPL", "--above", 150)
    market.down = {"all"}
    later(DAY)
    run = finagent("brief", "--alerts-only")
    assert (run.status, run.out) == (1, "")
    assert "Levels were not checked for AAPL:NASDAQ" in run.err
    assert "out of date" in finagent("brief").out
    market.down = set()
    later(DAY)
    finagent("watch", "remove", "AAPL")
    finagent("watch", "add", "VOD.L", "--below", 70)
    market.move("VOD.L", 0.725)
    run = finagent("brief", "--alerts-only", "--fresh")
    assert (run.status, run.out) == (1, "")
    assert "wrong unit" in run.err


def test_an_alert_is_not_used_up_by_a_demo_a_briefing_or_a_failure_to_tell_it(finagent, market, alerts):
    finagent("watch", "add", "AAPL", "--above", 1)
    assert "SAMPLE DATA" in alerts("--demo")
    assert finagent("brief", "--json").json["alerts"][0]["level"] == 1

    def fail(briefing):
        raise BrokenPipeError

    with pytest.raises(BrokenPipeError):
        new_alerts(Settings(), fail)
    assert "Source: Yahoo Finance." in alerts()


def test_of_two_runs_at_once_one_tells(finagent, market):
    finagent("watch", "add", "AAPL", "--above", 1)
    told = []

    def tell(briefing):
        told.append(briefing)
        time.sleep(0.2)

    runs = [threading.Thread(target=new_alerts, args=(Settings(), tell)) for _ in range(3)]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    assert len(told) == 1


def test_a_full_disk_a_newer_file_and_a_damaged_one_lose_nothing(finagent):
    finagent("watch", "add", "AAPL", "--demo")
    path = Settings().home / "watchlist.db"
    with full_disk(room=20):
        run = finagent("watch", "add", "MSFT", "--demo")
    assert (run.status, "cannot be used" in run.err) == (1, True)
    assert [each["symbol"] for each in finagent("watch", "list", "--json").json] == ["AAPL:NASDAQ"]
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    for content, advice in [(path.read_bytes(), "Upgrade finagent"), (b"not a database" * 100, "move that file away")]:
        path.write_bytes(content)
        assert advice in finagent("watch", "add", "MSFT", "--demo").err
        assert advice in finagent("brief", "--demo").err
        assert path.read_bytes() == content


@pytest.fixture
def followed(finagent, market, edgar):
    """Apple is held, with news of every kind. Microsoft and Vodafone are watched."""
    finagent("portfolio", "add", "buy", "AAPL", 10, 196, "--currency", "USD")
    finagent("watch", "add", "MSFT", "--below", 460)
    finagent("watch", "add", "VOD.L")
    edgar.file(7, "8-K", str(days_ago(1)), items="2.02")
    edgar.file(7, "424B2", str(days_ago(1)))
    edgar.file(7, "10-Q", str(days_ago(40)))
    sale = (
        f"<nonDerivativeTransaction><transactionDate><value>{days_ago(3)}</value></transactionDate>"
        "<transactionCoding><transactionCode>S</transactionCode></transactionCoding><transactionAmounts>"
        "<transactionShares><value>{}</value></transactionShares>"
        "<transactionPricePerShare><value>{}</value></transactionPricePerShare>"
        "</transactionAmounts></nonDerivativeTransaction>"
    )
    form = (
        "<ownershipDocument><issuer><issuerCik>7</issuerCik></issuer><reportingOwner><reportingOwnerId>"
        "<rptOwnerName>Lee Ann</rptOwnerName></reportingOwnerId></reportingOwner>"
        f"<nonDerivativeTable>{sale.format(100, 190)}{sale.format(300, 195)}</nonDerivativeTable></ownershipDocument>"
    )
    edgar.file(7, "4", str(days_ago(1)), form, period=str(days_ago(3)), name="form4.xml")
    earnings = {"earningsDate": [midnight(5) + DAY * 2 / 3], "isEarningsDateEstimate": True}
    market.modules = {"calendarEvents": {"earnings": earnings, "exDividendDate": midnight(2)}}


def picked(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_briefing_has_moves_news_and_dates(finagent, followed):
    run = finagent("brief", "--json")
    found = run.json
    assert (run.status, found["problems"]) == (0, {})
    assert picked(found["alerts"], "symbol", "side", "level", "price") == [("MSFT:NASDAQ", "below", 460, 450)]
    assert picked(found["holdings"], "symbol", "value", "value_change") == [("AAPL:NASDAQ", 2000, 40)]
    assert picked(found["watchlist"], "symbol", "currency") == [("MSFT:NASDAQ", "USD"), ("VOD:LON", "GBX")]
    assert picked(found["headlines"], "symbol", "title") == [("AAPL:NASDAQ", "Apple ships a thing")]
    assert picked(found["filings"], "form", "source") == [("8-K", "sec")]
    assert picked(found["insider_trades"], "insider", "kind", "shares", "value") == [("Lee Ann", "sale", 400, 77_500)]
    assert picked(found["events"], "event", "day", "estimated") == [
        ("ex-dividend", str(days_ago(-2)), False),
        ("earnings", str(days_ago(-5)), True),
    ]
    text = finagent("brief").out
    assert "Holdings: Worth 2,000.00 USD, +40.00 USD in the latest session" in text
    assert "8-K | earnings release, items 2.02" in text
    assert "earnings, date estimated" in text


def test_a_filing_is_new_on_one_day_only(finagent, followed, edgar, monkeypatch):
    finagent("brief")
    assert len(finagent("brief", "--json").json["filings"]) == 1
    edgar.file(7, "10-K", str(days_ago(1)))
    tomorrow = days_ago(-1)
    monkeypatch.setattr(spans, "today", lambda: tomorrow)
    found = finagent("brief", "--json", "--fresh").json
    assert (picked(found["filings"], "form"), found["insider_trades"]) == ([("10-K",)], [])


@pytest.mark.parametrize(
    ("down", "lost"),
    [
        ("sec", {"filings"}),
        ("calendar", {"releases"}),
        ("search", {"headlines"}),
        ("summary", {"events", "insider_trades"}),
        ("all", {"holdings", "watchlist", "events", "insider_trades", "releases"}),
    ],
)
def test_a_source_that_is_down_costs_only_its_sections(finagent, followed, market, edgar, down, lost):
    market.down, edgar.refusal = {down}, DOWN if down == "sec" else None
    run = finagent("brief", "--json", "--fresh")
    assert (run.status, set(run.json["problems"])) == (0, lost)
    assert all(run.json[name] for name in {"holdings", "watchlist", "filings", "events"} - lost)


def test_with_every_source_down_it_fails_and_says_why(finagent, followed, market, edgar):
    market.down, edgar.refusal = {"all"}, DOWN
    run = finagent("brief", "--fresh")
    assert run.status == 1
    assert "Yahoo Finance is down" in run.out
    assert "Nothing under" not in run.out


def test_it_is_saved_by_the_files_ending(finagent):
    finagent("watch", "add", "AAPL", "--above", 1, "--demo")
    found = finagent("brief", "--demo", "--json").json
    assert found["problems"] == {}
    price = found["watchlist"][0]["price"]
    for ending in ("html", "md", "json", "csv", "xlsx"):
        assert finagent("brief", "--demo", "-o", f"b.{ending}").status == 0
    for ending in ("html", "md"):
        assert all(part in Path(f"b.{ending}").read_text() for part in (f"{price:,.2f} USD", "Sample data"))
    assert json.loads(Path("b.json").read_text())["watchlist"][0]["price"] == price
    rows = csv.DictReader(Path("b.csv").read_text("utf-8-sig").splitlines())
    assert [float(row["price"]) for row in rows if row["section"] == "watchlist"] == [price]
    assert price in [cell for sheet in openpyxl.load_workbook("b.xlsx") for row in sheet.values for cell in row]
    assert finagent("brief", "--demo", "-o", "b.pdf").status == 2
