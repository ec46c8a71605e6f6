"""Calendars, and how the tools that find things bear an outage and answer plain questions."""

import json

import pytest

from finagent.render.tables import rows_of
from tests.market.test_screener import company, screened, sectors

WEEK = {"start": "2026-10-14", "end": "2026-10-21"}


def listing(columns, rows):
    """A handler that pages as Yahoo does."""

    def handler(request):
        offset, size = request.body["offset"], request.body["size"]
        document = {"columns": [{"id": name} for name in columns.split()], "rows": rows[offset : offset + size]}
        return {"finance": {"result": [{"total": len(rows), "documents": [document]}], "error": None}}

    return handler


EARNINGS = listing(
    "ticker companyshortname startdatetime startdatetimetype epsestimate epsactual epssurprisepct intradaymarketcap",
    [
        ["AAA", "Aaa Inc.", "2026-10-22T00:30:00.000Z", "AMC", 1.5, None, 0.0, 9e9],  # the 21st in New York
        ["BBB", "Bbb Inc.", "2026-10-14T12:30:00.000Z", "BMO", 0.5, 0.5, 0.0, 8e9],
        ["BBB-B", "Bbb Inc.", "2026-10-14T12:30:00.000Z", "BMO", 0.5, 0.5, 0.0, 8e9],
        ["CCC", "Ccc Inc.", "2026-10-22T04:00:00.000Z", "TAS", 1.0, None, 0.0, 7e9],
    ],
)


def test_earnings_include_the_last_day_and_keep_only_a_true_zero(yahoo_server, call):
    yahoo_server.handler = EARNINGS
    events = rows_of(call("get_calendar", kind="earnings", **WEEK).data)
    assert [(row["symbol"], row["day"], row["surprise_pct"]) for row in events] == [
        ("BBB", "2026-10-14", 0),
        ("AAA", "2026-10-21", None),
    ]
    assert {"operator": "LTE", "operands": ["startdatetime", "2026-10-22"]} in yahoo_server.requests[0].body["query"][
        "operands"
    ]


def test_releases_are_read_past_the_first_page(yahoo_server, call):
    rows = [[f"Survey {n}", "DE", "2026-10-15T08:00:00.000Z", None] for n in range(230)]
    rows.append(["Retail Sales MM", "US", "2026-10-21T12:30:00.000Z", "0.0"])
    yahoo_server.handler = listing("econ_release country_code startdatetime after_release_actual", rows)
    text, data = call("get_calendar", kind="economic", **WEEK)
    assert (len(data["events"]), len(yahoo_server.requests)) == (231, 3)
    assert "Wed 2026-10-21 12:30 UTC | US | Retail Sales MM | 0\n" in text
    assert [row["actual"] for row in call("get_calendar", kind="economic", country="USA", **WEEK).data["events"]] == [0]


@pytest.fixture
def recorded(yahoo_server, recordings, call):
    def ask(kind, name=None, **more):
        yahoo_server.handler = lambda _: json.loads(
            (recordings / f"yahoo-more/calendar_{name or kind}.json").read_text()
        )
        return call("get_calendar", kind=kind, **WEEK | more)

    return ask


def test_recorded_earnings(recorded):
    text, data = recorded("earnings")
    assert "Wed 2026-10-14 | Bank of America Corporation (BAC) |  | 1.11 | 0.91 | -17.93%" in text
    assert "Tue 2026-10-20 | Netflix, Inc. (NFLX) | after the close | 0.82" in text
    assert [row["symbol"] for row in data["events"] if row["surprise_pct"] is not None] == ["BAC"]
    assert "none listed" in recorded("earnings", "earnings_empty", start="2026-10-15").text


def test_recorded_releases(recorded):
    text, data = recorded("economic")
    assert "Tue 2026-10-20 06:00 UTC | GB | ILO Unemployment Rate (Aug) | 4.9" in text
    assert [row["time_utc"] for row in data["events"] if row["country"] == "SA"] == [None]
    assert "first 17 of the source's 375" in text


def test_recorded_ipos_and_splits(recorded):
    assert [row["symbol"] for row in recorded("ipo").data["events"]] == ["BSRT", "HRIAU", "NXDR", "WBEM"]
    text, data = recorded("splits")
    assert "AMTD IDEA Group (9AM0.F, AMTD) | 1 for 60" in text
    assert [row["symbols"][0] for row in data["events"]] == ["AMD.TO", "BANSALWIRE.BO", "9AM0.F", "117670.KQ"]
    assert [row["symbols"] for row in recorded("splits", country="US").data["events"]] == [["AMTD"]]


@pytest.mark.parametrize(
    ("country", "start", "end", "days"),
    [
        (None, "2025-11-01", "2025-12-31", {"11-27": None, "11-28": "13:00", "12-24": "13:00", "12-25": None}),
        ("LSE", "2025-04-01", "2025-04-30", {"04-18": None, "04-21": None}),
        ("Saudi Arabia", "2024-09-01", "2024-09-30", {"09-23": None}),  # whose weekend is Friday and Saturday
    ],
)
def test_holidays_need_no_request(call, country, start, end, days):
    events = call("get_calendar", kind="holidays", country=country, start=start, end=end).data["events"]
    assert {row["day"][5:]: row["closes_at"] for row in events} == days


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"kind": "earnings", "start": "2026-01-01", "end": "2026-12-31"}, "at most 92 days"),
        ({"kind": "earnings", "start": "2026-02-01", "end": "2026-01-01"}, "Swap them"),
        ({"kind": "ipo", "start": "9999-12-31"}, "No calendar reaches"),
        ({"kind": "earnings", "country": "India"}, "US listings only"),
        ({"kind": "holidays", "country": "crypto"}, "no holidays of their own"),
        ({"kind": "holidays", "country": "India", "start": "2045", "end": "2045"}, "no holidays listed after"),
    ],
)
def test_an_impossible_calendar_is_refused(yahoo_server, call, arguments, words):
    assert (words in call("get_calendar", **arguments).text, yahoo_server.requests) == (True, [])


STORY = {"title": "Tariff talks resume", "link": "https://news.example/a"}
FINDERS = [
    ("get_calendar", {"kind": "earnings", **WEEK}, EARNINGS),
    ("screen_stocks", {"filters": ["pe < 10"]}, screened(company("AAA"))),
    ("get_sector_performance", {"sector": "utilities"}, sectors),
    ("get_topic_news", {"topic": "tariffs"}, lambda request: {"quotes": [], "news": [STORY]}),
]


@pytest.mark.parametrize("outage", [(503, "Down"), (429, "Too Many Requests"), "<html>Will be right back</html>"])
@pytest.mark.parametrize(("name", "arguments", "handler"), FINDERS, ids=[name for name, *_ in FINDERS])
def test_an_outage_gives_one_message_or_a_dated_value(yahoo_server, call, later, name, arguments, handler, outage):
    yahoo_server.handler = lambda request: outage
    text, data = call(name, **arguments)
    assert (data, text.startswith("Error: Yahoo Finance"), "Nothing is cached" in text) == (None, True, True)
    later(120)
    yahoo_server.handler = handler
    assert "Not live" not in call(name, **arguments).text
    later(3 * 3600 + 1)
    yahoo_server.handler = lambda request: outage
    assert "last cached value, 3 hours old" in call(name, **arguments).text


@pytest.mark.parametrize(
    ("question", "tool", "arguments"),
    [
        ("stocks with P/E under 10", "screen_stocks", {"filters": ["pe_ratio < 10"]}),
        ("largest healthcare companies", "screen_stocks", {"sector": "Healthcare", "sort": "market_cap"}),
        ("sector performance ytd", "get_sector_performance", {"window": "YTD"}),
        ("earnings this week", "get_calendar", {"kind": "earnings"}),
        ("earnings next week", "get_calendar", {"kind": "earnings"}),
        ("UK market holidays", "get_calendar", {"kind": "holidays", "country": "GB"}),
        ("economic calendar", "get_calendar", {"kind": "economic"}),
        ("upcoming IPOs", "get_calendar", {"kind": "ipo"}),
        ("news about tariffs", "get_topic_news", {"topic": "tariffs"}),
        ("news about Apple", "get_stock_news", {}),
        ("Nvidia split history", "get_splits", {}),
        ("AAPL short interest", "get_company_key_stats", {"short_interest": True}),
        ("AAPL bid and ask", "get_stock_quote", {"detail": "bid_ask"}),
        ("AAPL weekly candles", "get_price_bars", {"interval": "weekly"}),
        ("KO dividends in 2023", "get_dividends", {"start": "2023-01-01", "end": "2023-12-31"}),
    ],
)
def test_a_plain_question_is_answered_from_the_sample_market(planner, demo, call, question, tool, arguments):
    [(name, planned)] = planner.plan(question)
    assert (name, {key: planned[key] for key in arguments}) == (tool, arguments)
    assert ("The exchange's calendar" if "holidays" in question else "SAMPLE DATA") in call(name, **planned).text


@pytest.mark.parametrize(
    ("follow_up", "tool"),
    [("any news?", "get_stock_news"), ("what about splits?", "get_splits"), ("market news?", "get_topic_news")],
)
def test_a_follow_up_stays_with_the_company_if_it_can(planner, follow_up, tool):
    assert [call.tool for call in planner.plan(follow_up, planner.plan("AAPL price"))] == [tool]


@pytest.mark.parametrize(
    "question", ["news about tariffs last year", "Japanese stocks with market cap over $10 billion"]
)
def test_what_a_call_would_drop_needs_a_model(planner, question):
    assert planner.plan(question) == []
