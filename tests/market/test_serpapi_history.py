"""Price histories from made-up SerpApi replies."""

from datetime import date, timedelta

import pytest
from dateutil.relativedelta import relativedelta

from finagent.errors import NoData, UnknownSymbol
from finagent.market.spans import Span, today
from finagent.market.symbols import from_google
from tests.support import serpapi as fake
from tests.support.serpapi import EMPTY, fake_serpapi, in_turn, point, provider_at, summary

AAPL = from_google("AAPL:NASDAQ")
MONDAY = date(2024, 6, 3)


def day(number):
    return MONDAY + timedelta(number)


def graph(points, price=None, stamp=None, symbol="AAPL:NASDAQ", **more):
    return {"summary": summary(symbol, price or points[-1]["price"], date=stamp, **more), "graph": points}


def rows(history):
    return [(point.time or point.day, point.price) for point in history.points]


def windows(server):
    return [(request.query.get("window"), request.query.get("no_cache")) for request in server.requests]


@pytest.fixture
def history_from(serve):
    def read(reply, span, symbol="AAPL:NASDAQ"):
        return provider_at(serve(in_turn(reply))).history(from_google(symbol), span)

    return read


@pytest.mark.parametrize(
    ("window", "sent", "months", "weekly"),
    [
        ("1M", "1M", 1, False),
        ("3M", "6M", 3, False),
        ("1Y", "1Y", 12, False),
        ("2Y", "5Y", 24, True),
        ("3Y", "5Y", 36, True),
        ("10Y", "MAX", 120, True),
    ],
)
def test_a_window_is_cut_from_the_shortest_that_covers_it(serve, window, sent, months, weekly):
    server = serve(fake_serpapi)
    history = provider_at(server).history(AAPL, Span(window))
    assert windows(server) == [(sent, None)]
    assert 0 <= (history.points[0].day - (fake.last_session() - relativedelta(months=months))).days < 7
    assert rows(history)[-1] == (fake.last_session(), 255)
    assert ["weekly" in note for note in history.notes] == [True] * weekly
    assert (history.dividends, history.splits) == (None, None)


def test_a_window_ends_at_the_replys_last_time_not_today(history_from):
    history = history_from(graph([point(day(n), 100 + n) for n in range(180)]), Span("3M"))
    assert (history.points[0].day, history.points[-1].day) == (date(2024, 8, 29), date(2024, 11, 29))


def test_the_year_to_date_is_measured_from_last_years_close(history_from):
    closes = {date(2023, 12, 28): 90, date(2023, 12, 29): 100, date(2024, 1, 2): 97, date(2024, 1, 3): 110}
    history = history_from(graph([point(*close) for close in closes.items()]), Span("YTD"))
    assert (history.previous_close, [each.price for each in history.points]) == (100, [97, 110])


@pytest.mark.parametrize(("days_ago", "sent"), [(20, "1M"), (40, "6M"), (200, "1Y"), (400, "5Y"), (2000, "MAX")])
def test_a_date_range_asks_for_the_shortest_window_that_reaches_its_start(serve, days_ago, sent):
    server = serve(fake_serpapi)
    start = today() - timedelta(days_ago)
    history = provider_at(server).history(AAPL, Span(start=start, end=start + timedelta(13)))
    assert windows(server) == [(sent, None)]
    assert len(history.points) == (2 if sent in ("5Y", "MAX") else 10)


def test_a_date_range_includes_both_ends(history_from):
    history = history_from(graph([point(day(n), 100 + n) for n in range(-3, 9)]), Span(start=day(0), end=day(4)))
    assert rows(history) == [(day(n), 100 + n) for n in range(5)]


def test_a_range_between_weekly_points_says_why_it_is_empty(history_from):
    with pytest.raises(NoData, match="from 2024-06-03 to 2024-06-17 and are weekly"):
        history_from(graph([point(day(n), 100) for n in (0, 7, 14)]), Span(start=day(1), end=day(3)))


def test_a_windowed_change_is_never_the_days(serve):
    server = serve(fake_serpapi)
    source = provider_at(server)
    source.history(AAPL, Span("1Y"))
    assert source.quote(AAPL).change_pct == pytest.approx(2)
    assert windows(server) == [("1Y", None), (None, None)]


@pytest.mark.parametrize(
    ("stamp", "expected"),
    [
        ("Jun 10 2024, 11:00:00 AM UTC-04:00", [(day(2), 100), (day(3), 101), (day(7), 105)]),
        ("Jun 10 2024, 07:55:00 AM UTC-04:00", [(day(2), 100), (day(3), 101), (day(4), 105)]),
        ("Jun 06 2024, 08:30:00 PM UTC-04:00", [(day(2), 100), (day(3), 105)]),
        (None, [(day(2), 100), (day(3), 101)]),
    ],
    ids=["during the session", "before Monday's open", "the same day", "no time to put it at"],
)
def test_a_lagging_graph_ends_in_the_summarys_price(history_from, stamp, expected):
    assert rows(history_from(graph([point(day(2), 100), point(day(3), 101)], 105, stamp), Span("5D"))) == expected


@pytest.mark.parametrize("mark", [{"after_hours": True}, {}], ids=["marked", "unmarked"])
@pytest.mark.parametrize(("window", "expected"), [("1D", [("09:30", 100), ("16:00", 102)]), ("5D", [(MONDAY, 102)])])
def test_extended_hours_are_never_the_close(history_from, mark, window, expected):
    regular = [point(MONDAY, 100, "09:30 AM"), point(MONDAY, 102)]
    extended = [
        point(MONDAY, price, at, **mark) for at, price in (("08:00 AM", 95), ("04:00 PM", 102), ("08:00 PM", 90))
    ]
    reply = graph(regular + extended, 102, "Jun 03 2024, 08:30:00 PM UTC-04:00")
    assert rows(history_from(reply, Span(window))) == expected


@pytest.mark.parametrize(("stamp", "clock"), [("11:15:20 AM", "11:15"), ("08:30:00 PM", "16:00")])
def test_a_lagging_day_ends_in_the_summarys_price(history_from, stamp, clock):
    reply = graph([point(MONDAY, 100, "09:30 AM")], 103, f"Jun 03 2024, {stamp} UTC-04:00")
    assert rows(history_from(reply, Span("1D"))) == [("09:30", 100), (clock, 103)]


def test_this_mornings_unmarked_early_trades_are_not_a_close(history_from):
    reply = graph([point(day(0), 100), point(day(1), 90, "07:50 AM")], 100, "Jun 04 2024, 07:55:00 AM UTC-04:00")
    assert rows(history_from(reply, Span("5D"))) == [(day(0), 100)]


def test_a_cached_history_is_not_joined_to_a_quote_from_after_a_split(serve):
    before = graph([point(day(0), 1000), point(day(1), 1100)])
    source = provider_at(serve(in_turn(before, graph([point(day(2), 110)], 110, "Jun 05 2024, 04:00:00 PM UTC-04:00"))))
    source.history(AAPL, Span("5D"))
    assert source.quote(AAPL).price == 110
    assert rows(source.history(AAPL, Span("5D"))) == [(day(0), 1000), (day(1), 1100)]


def test_the_printed_date_counts_and_not_its_offset(history_from):
    points = [point(day(0), 100, "12:10 AM", "+05:00"), point(day(1), 101, "11:59 PM", "-05:00")]
    history = history_from(graph(points, symbol="RELIANCE:NSE", currency="INR"), Span("5D"), "RELIANCE:NSE")
    assert rows(history) == [(day(0), 100), (day(1), 101)]


@pytest.mark.parametrize("price", [0.78, 78])
def test_a_graph_labelled_pounds_comes_in_the_quotes_pence(history_from, price):
    reply = graph([point(MONDAY, price, currency="GBP")], 79, symbol="VOD:LON", currency="GBX")
    history = history_from(reply, Span("5D"), "VOD:LON")
    assert (history.currency, rows(history)) == ("GBX", [(MONDAY, 78)])


@pytest.mark.parametrize(
    ("symbol", "currency"),
    [("VOLV-B:STO", "SEK"), ("0005:HKG", "HKD"), (".DJI:INDEXDJX", "points"), ("EUR-ARS", "ARS"), ("ETH-EUR", "EUR")],
)
def test_hyphens_leading_zeros_and_dots_reach_the_source_unchanged(serve, symbol, currency):
    server = serve(in_turn(graph([point(MONDAY, 50)], symbol=symbol, currency=None)))
    history = provider_at(server).history(from_google(symbol), Span("5D"))
    assert (server.requests[0].query["q"], history.listing.symbol, history.currency) == (symbol, symbol, currency)


@pytest.mark.parametrize("window", ["1D", "1Y"])
@pytest.mark.parametrize("points", [None, [], [{"price": None}]], ids=["absent", "empty", "unreadable"])
def test_a_missing_graph_is_asked_for_once_more_past_the_cache(serve, window, points):
    sent = None if window == "1D" else window
    server = serve(in_turn(graph(points, 255), fake.page("AAPL:NASDAQ", sent)))
    for _ in range(2):
        assert provider_at(server).history(AAPL, Span(window)).points[-1].price == 255
    assert windows(server) == [(sent, None), (sent, "true")]


def test_a_graph_from_the_second_try_is_there_for_an_outage(serve):
    server = serve(in_turn(graph([], 255), fake.page("AAPL:NASDAQ", "1Y")))
    live = provider_at(server).history(AAPL, Span("1Y"))
    stale = provider_at(server, mode="stale").history(AAPL, Span("1Y"))
    assert (stale.stale, stale.points) == (True, live.points)


def test_a_graph_that_stays_missing_is_no_history(serve):
    server = serve(in_turn(graph([], 6060, symbol=".INX:INDEXSP")))
    with pytest.raises(NoData, match="no price history"):
        provider_at(server).history(from_google(".INX:INDEXSP"), Span("1Y"))
    assert len(server.requests) == 2


def test_no_history_is_told_from_an_unknown_symbol(serve):
    def without_windows(request):
        exists = request.query["q"] == "QQZX:NYSE" and "window" not in request.query
        return {"summary": summary("QQZX:NYSE", 5)} if exists else EMPTY

    source = provider_at(serve(without_windows))
    with pytest.raises(NoData, match="no price history"):
        source.history(from_google("QQZX:NYSE"), Span("1Y"))
    with pytest.raises(UnknownSymbol):
        source.history(from_google("QQZY:NYSE"), Span("1Y"))


@pytest.mark.parametrize(("suggests", "searches"), [(True, 2), (False, 4)])
def test_history_follows_a_moved_listing(serve, suggests, searches):
    def handler(request):
        reply = fake_serpapi(request)
        return EMPTY if "suggestions" in reply and "window" in request.query and not suggests else reply

    server = serve(handler)
    history = provider_at(server).history(from_google("MSFT:NYSE"), Span("1M"))
    assert (history.listing.symbol, history.points[-1].price) == ("MSFT:NASDAQ", 495)
    assert len(server.requests) == searches
