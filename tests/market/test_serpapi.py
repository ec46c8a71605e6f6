"""Quotes, company data, symbols and boards from made-up SerpApi replies."""

import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from datetime import date

import pytest

from finagent.errors import MarketError, NoData, UnknownSymbol, Unsupported
from finagent.market.spans import Span
from finagent.market.symbols import from_google, from_yahoo
from tests.support import serpapi as fake
from tests.support.serpapi import EMPTY, fake_serpapi, in_turn, key_stats, provider_at, suggestions, summary

AAPL, VOD = from_google("AAPL:NASDAQ"), from_google("VOD:LON")


@pytest.fixture
def answering(serve):
    return lambda *replies, **options: provider_at(serve(in_turn(*replies)), **options)


@pytest.fixture
def wait(monkeypatch):
    """Move the clock on by some seconds."""
    clock = time.time
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: clock() + seconds)


def apple(**sections):
    return {"summary": summary("AAPL:NASDAQ", 255.0, 250.0)} | sections


def by_symbol(replies):
    return lambda request: replies.get(request.query["q"], EMPTY)


def asked(server):
    return [request.query["q"] for request in server.requests]


@pytest.mark.parametrize(
    ("symbol", "price", "currency", "change", "change_pct", "previous"),
    [
        ("AAPL:NASDAQ", 255, "USD", 5, 2, 250),
        ("MSFT:NASDAQ", 495, "USD", -5, -1, 500),
        ("RELIANCE:NSE", 1507.5, "INR", 7.5, 0.5, 1500),
        ("VOD:LON", 78, "GBX", -2, -2.5, 80),
        (".INX:INDEXSP", 6060, "points", 60, 1, 6000),
        ("EUR-USD", 1.25, "USD", -0.03, -2.34375, 1.28),
        ("BTC-USD", 84000, "USD", 4000, 5, 80000),
    ],
)
def test_quotes_of_each_kind(serve, symbol, price, currency, change, change_pct, previous):
    quote = provider_at(serve(fake_serpapi)).quote(from_google(symbol))
    assert (quote.listing.symbol, quote.price, quote.currency, quote.source) == (symbol, price, currency, "serpapi")
    assert (quote.change, quote.change_pct, quote.previous_close) == pytest.approx((change, change_pct, previous))


def test_one_english_page_without_a_window_serves_five_parallel_calls(serve):
    server = serve(fake_serpapi)
    source = provider_at(server)
    calls = [
        lambda: source.quote(AAPL).price,
        lambda: source.stats(AAPL).market_cap,
        lambda: source.statement(AAPL, "income_statement", "quarterly").periods[0].values["revenue"],
        lambda: len(source.news(AAPL).articles),
        lambda: source.history(AAPL, Span("1D")).previous_close,
    ]
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(lambda call: call(), calls)) == [255, 3.8e12, 100e9, 2, 250]
    (request,) = server.requests
    assert (request.query["engine"], request.query["hl"]) == ("google_finance", "en")
    assert not {"window", "no_cache"} & set(request.query)


def test_fresh_skips_our_cache_and_serpapis(serve):
    server = serve(fake_serpapi)
    provider_at(server).quote(AAPL)
    assert not provider_at(server, mode="fresh").quote(AAPL).cached
    assert [request.query.get("no_cache") for request in server.requests] == [None, "true"]


@pytest.mark.parametrize(
    ("movement", "change", "change_pct"),
    [
        ({"percentage": 2, "value": 2, "movement": "Down"}, -2, -2),
        ({"percentage": -2, "value": -2, "movement": "Down"}, -2, -2),
        ({"percentage": -2, "value": -2}, -2, -2),
        ({"percentage": 0, "value": 0}, 0, 0),
        ({"value": 1.9999902, "movement": "Down"}, -2, -2),
        ({"percentage": 2, "movement": "Down"}, None, -2),
        ({"percentage": 2, "value": 2}, None, None),
        ({"percentage": None, "value": "n/a", "movement": "Up"}, None, None),
        (None, None, None),
    ],
)
def test_the_sign_of_a_change_comes_from_its_direction(answering, movement, change, change_pct):
    quote = answering({"summary": summary("AAPL:NASDAQ", 98, price_movement=movement)}).quote(AAPL)
    assert (quote.change, quote.change_pct) == (change, change_pct)


def test_a_missing_movement_is_derived_from_the_previous_close(answering):
    reply = {"summary": summary("AAPL:NASDAQ", 98), "knowledge_graph": key_stats({"Previous close": "$100.00"})}
    quote = answering(reply).quote(AAPL)
    assert (quote.change, quote.change_pct) == (-2, -2)
    assert "previous close" in quote.notes[0]


def test_a_quote_needs_neither_graph_nor_key_stats(answering):
    source = answering(apple())
    assert source.quote(AAPL).previous_close == 250
    with pytest.raises(NoData, match="no key statistics"):
        source.stats(AAPL)


def test_extended_hours_are_kept_apart_from_the_close(answering):
    top = summary("AAPL:NASDAQ", 200, 250, market={"extracted_price": 198, "trading": "After Hours"})
    quote = answering({"summary": top}).quote(AAPL)
    assert (quote.price, quote.extended.price, quote.extended.session) == (200, 198, "After hours")
    assert quote.extended.change_pct == pytest.approx(-1)


@pytest.mark.parametrize(
    ("symbol", "shown", "currency", "expected"),
    [
        ("VOD:LON", "GBX78", "GBP", "GBX"),
        ("VOD:LON", "78", "GBp", "GBX"),
        ("VOD:LON", None, None, "GBX"),
        ("CSPX:LON", "$78", "$", "USD"),
        ("VUSA:LON", "£78", "£", "GBP"),
        ("RY:TSE", "$78", "$", "CAD"),
        ("NPN:JSE", "ZAC 78", None, "ZAC"),
        ("USD-JPY", "78", "USD", "JPY"),
    ],
)
def test_the_currency_of_a_price(answering, symbol, shown, currency, expected):
    top = summary(symbol, 78, currency=currency) | {"price": shown}
    assert answering({"summary": top}).quote(from_google(symbol)).currency == expected


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"date": "Dec 31 2024, 12:05:09\u202fPM UTC-05:00"}, "2024-12-31T12:05:09-05:00"),
        ({"extensions": ["Closed: Dec 31, 7:59:00 PM GMT-5"]}, "2024-12-31T19:59:00-05:00"),
        (
            {"date": "Jan 01 2025, 03:30:00 PM UTC+05:00", "extensions": ["Jan 1, 3:30:00 PM GMT+5:30"]},
            "2025-01-01T15:30:00+05:30",
        ),
        ({"date": "Feb 31 2025, 03:30:00 PM UTC+05:00"}, "2025-01-02T01:00:00+00:00"),
    ],
    ids=["noon", "no year, at new year", "half-hour offset", "impossible date"],
)
def test_the_time_of_a_quote(answering, fields, expected):
    reply = {
        "summary": summary("AAPL:NASDAQ", 9) | fields,
        "search_metadata": {"processed_at": "2025-01-02 01:00:00 UTC"},
    }
    assert answering(reply).quote(AAPL).as_of.isoformat() == expected


def test_key_stats_under_the_labels_of_the_new_design(answering):
    shown = {"Mkt. cap": "3.8T", "High": "$256.00", "Low": "$249.10", "52-wk high": "$1,300.00", "52-wk low": "$170"}
    shown |= {"EPS": "-$1.50", "P/E ratio": "-", "Avg. vol.": "41.28M", "Beta": "1.2", "Quarterly dividend": "$0.26"}
    about = {"Headquarters": "McLean, VirginiaUnited States"}
    stats = answering(apple(knowledge_graph=key_stats(shown, about))).stats(AAPL)
    assert (stats.day_low, stats.day_high, stats.year_low, stats.year_high) == (249.1, 256, 170, 1300)
    assert (stats.market_cap, stats.market_cap_currency, stats.eps, stats.eps_currency) == (3.8e12, "USD", -1.5, "USD")
    assert (stats.pe_ratio, stats.dividend_yield_pct, stats.average_volume, stats.beta) == (None, None, 41.28e6, 1.2)
    assert stats.profile == {"Quarterly dividend": "$0.26", "Headquarters": "McLean, Virginia, United States"}


@pytest.mark.parametrize(
    "shown",
    [
        {"Market cap": "20.00B GBP", "EPS": "£0.08", "Year range": "GBX 60.00 - GBX 90.00"},
        {"Market cap": "2.00T GBX", "EPS": "GBX 8.00", "Year range": "£0.60 - £0.90"},
        {"Mkt. cap": "20B", "EPS": "0.08", "Year range": "60.00-90.00"},
        {"Mkt. cap": "2T", "Shares outstanding": "25B", "EPS": "8", "P/E ratio": "10", "Year range": "60p – 90p"},
    ],
)
def test_london_prices_stay_in_pence_while_market_cap_and_eps_are_in_pounds(answering, shown):
    stats = answering({"summary": summary("VOD:LON", 80, currency="GBX"), "knowledge_graph": key_stats(shown)}).stats(
        VOD
    )
    assert (stats.currency, stats.year_low, stats.year_high) == ("GBX", 60, 90)
    assert (stats.market_cap, stats.market_cap_currency, stats.eps, stats.eps_currency) == (20e9, "GBP", 0.08, "GBP")


def test_quarters_and_years_are_not_mixed_and_have_no_currency(serve):
    source = provider_at(serve(fake_serpapi))
    quarters, years = (source.statement(AAPL, "income_statement", frequency) for frequency in ("quarterly", "annual"))
    assert [period.label for period in quarters.periods] == ["Sep 2025", "Jun 2025", "Mar 2025", "Dec 2024", "Sep 2024"]
    assert [(period.label, period.values["revenue"]) for period in years.periods] == [("2024", 400e9), ("2023", 320e9)]
    latest = quarters.periods[0]
    assert (latest.end, latest.values["net_margin_pct"], latest.values["ebitda"]) == (date(2025, 9, 30), 25, None)
    assert quarters.currency is None
    assert ["currency" in note for note in quarters.notes] == [True]


def test_a_blank_latest_quarter_is_named_and_not_shown_as_zero(answering):
    periods = {"Mar 2025": {"Cash from investing": "-1.5B"}, "Jun 2025": {"Cash from investing": "—"}}
    found = answering(apple(financials=[fake.statement("Cash Flow", periods)])).statement(
        AAPL, "cash_flow", "quarterly"
    )
    assert [(period.label, period.values["investing_cash_flow"]) for period in found.periods] == [("Mar 2025", -1.5e9)]
    assert "no figures for Jun 2025" in found.notes[1]


def test_periods_dated_in_the_future_are_flagged(answering):
    periods = {label: {"Revenue": 5} for label in ("Sep 2025", "Jun 2025", "Mar 2025", "2026", "2025")}
    searched = {"processed_at": "2025-06-18 10:00:00 UTC"}
    source = answering(apple(financials=[fake.statement("Income statement", periods)], search_metadata=searched))
    assert "dates Sep 2025, Jun 2025 in the future" in source.statement(AAPL, "income_statement", "quarterly").notes[1]
    assert "dates 2026 in the future" in source.statement(AAPL, "income_statement", "annual").notes[1]


def test_news_is_flattened_in_list_order_without_junk_or_repeats(answering):
    old_style = {"title": "Third", "link": "https://news.example/3", "source": {"name": "The Post"}}
    results = [
        {"title": "Top news", "items": [fake.article("First\x1b"), {"date": "54 years ago"}]},
        {"stories": [fake.article("Second", 2), fake.article("", 9)]},
        old_style,
        fake.article("First again"),
        {"snippet": "Not a web page", "link": "javascript:void(0)"},
    ]
    articles = answering(apple(news_results=results)).news(AAPL).articles
    assert [(each.title, each.publisher) for each in articles] == [
        ("First", "The Wire"),
        ("Second", "The Wire"),
        ("Third", "The Post"),
    ]


def test_a_missing_section_is_not_believed_for_its_usual_lifetime(answering, wait):
    source = answering(apple(), fake.page("AAPL:NASDAQ"))
    with pytest.raises(NoData, match=r"sent no news.*try again"):
        source.news(AAPL)
    wait(61)
    assert len(source.news(AAPL).articles) == 2


@pytest.mark.parametrize("miss", [EMPTY, {"summary": {"title": "EUR / USD"}}, fake.markets()])
def test_a_valid_pair_without_a_price_is_not_called_unknown(answering, miss):
    with pytest.raises(NoData, match="Try again"):
        answering(miss).quote(from_google("EUR-USD"))


def test_an_empty_answer_is_believed_briefly_and_then_asked_past_serpapis_cache(serve, wait):
    server = serve(in_turn(EMPTY, {"summary": summary("QQZX:NYSE", 12)}))
    source, listing = provider_at(server), from_google("QQZX:NYSE")
    for _ in range(2):
        with pytest.raises(UnknownSymbol, match="Check the spelling"):
            source.quote(listing)
    wait(31)
    assert source.quote(listing).price == 12
    wait(100)
    source.quote(listing)
    assert [request.query.get("no_cache") for request in server.requests] == [None, "true", None]


@pytest.mark.parametrize(
    "offer", [suggestions("QQZY:NYSE", "QQZX:NASDAQ"), {"futures_chain": [{"stock": "QQZX:NASDAQ", "date": "Q Corp"}]}]
)
def test_a_moved_listing_is_followed_and_remembered(serve, wait, offer):
    server = serve(by_symbol({"QQZX:NYSE": offer, "QQZX:NASDAQ": {"summary": summary("QQZX:NASDAQ", 12)}}))
    quote = provider_at(server).quote(from_google("QQZX:NYSE"))
    assert (quote.listing.symbol, quote.price) == ("QQZX:NASDAQ", 12)
    assert "on NASDAQ, not NYSE" in quote.notes[0]
    wait(3600)
    provider_at(server).quote(from_google("QQZX:NYSE"))
    assert asked(server) == ["QQZX:NYSE", "QQZX:NASDAQ", "QQZX:NASDAQ"]


def test_a_known_listing_whose_old_exchange_is_empty_is_found_by_its_ticker(serve):
    server = serve(by_symbol({"AAPL": suggestions("AAPL:NYSE"), "AAPL:NYSE": {"summary": summary("AAPL:NYSE", 12)}}))
    assert provider_at(server).quote(AAPL).listing.symbol == "AAPL:NYSE"


def test_a_bare_ticker_on_several_exchanges_needs_a_home_market(serve):
    replies = {
        "QQZX": suggestions("QQZX:NYSE", "QQZX:NSE"),
        "QQZX:NSE": {"summary": summary("QQZX:NSE", 7, None, "INR")},
    }
    server = serve(by_symbol(replies))
    with pytest.raises(UnknownSymbol, match=r"QQZX:NYSE.* or .*QQZX:NSE"):
        provider_at(server).quote(from_google("QQZX"))
    assert provider_at(server, home="IN").quote(from_google("QQZX")).currency == "INR"


@pytest.mark.parametrize(
    ("symbol", "other"),
    [("MSFTR:NASDAQ", "MSFT:NASDAQ"), ("TCS:NSE", "TCS:NYSE"), ("000001:SHA", "000001:SHE"), ("EUR-USD", "USD-EUR")],
    ids=["another ticker", "another country", "another exchange's number", "the inverse pair"],
)
@pytest.mark.parametrize("as_answer", [False, True], ids=["suggested", "answered"])
def test_another_instrument_is_named_but_never_taken(serve, symbol, other, as_answer):
    its_page = {"summary": summary(other, 12)}
    server = serve(by_symbol({symbol: its_page if as_answer else suggestions(other), other: its_page}))
    with pytest.raises(UnknownSymbol, match=f"Did you mean .*{other}"):
        provider_at(server).quote(from_google(symbol))
    assert asked(server) == [symbol]


def test_what_google_does_not_cover_spends_no_search(serve):
    server = serve(fake_serpapi)
    with pytest.raises(Unsupported, match="Yahoo"):
        provider_at(server).quote(from_yahoo("^TNX"))
    assert server.requests == []


def test_search_lists_suggestions_but_not_what_others_look_at(answering):
    others = {"discover_more": [{"items": [{"stock": "TSLA:NASDAQ"}]}]}
    source = answering(suggestions("QQZX:NYSE", "QQZX:LON") | others, others, apple())
    assert [(found.symbol, found.name) for found in source.search("qq").listings] == [
        ("QQZX:NYSE", "QQZX Corp"),
        ("QQZX:LON", "QQZX Corp"),
    ]
    assert source.search("nothing").listings == ()
    assert source.search("apple").listings[0].symbol == "AAPL:NASDAQ"


def test_the_overview_reads_every_list_and_passes_over_top_news(serve):
    board = provider_at(serve(fake_serpapi)).overview()
    rows = {quote.listing.symbol: (quote.price, quote.currency, round(quote.change_pct, 2)) for quote in board.quotes}
    assert (len(rows), board.notes) == (11, ())
    assert rows[".DJI:INDEXDJX"] == (44550, "points", -1)
    assert rows["EUR-USD"] == (1.25, "USD", -2.34)
    assert rows["GCW00:COMEX"] == (4040, "USD", 1)


def test_missing_regions_are_named(answering):
    reply = fake.markets()
    del reply["markets"]["asia"]
    reply["markets"]["europe"] = []
    board = answering(reply).overview()
    assert (len(board.quotes), board.notes) == (6, ("The source sent no quotes for Europe, Asia.",))


def test_an_overview_of_news_alone_is_missing_data_for_a_moment(answering, wait):
    source = answering({"news_results": [fake.article("Calm")]}, fake.markets())
    with pytest.raises(NoData, match="no market overview"):
        source.overview()
    wait(31)
    assert len(source.overview().quotes) == 11


def test_movers_are_asked_for_by_country_and_name_their_market(serve):
    rows = [fake.row("TCS:NSE", "TCS", 90, 100, "₹"), fake.row("F:NYSE", "Ford", 9, 10, "$")]
    server = serve(
        in_turn({"market_trends": [{"title": "Gainers", "results": rows[:1]}, {"title": "Losers", "results": rows}]})
    )
    board = provider_at(server).movers("losers", "IN")
    assert board.title == "Top losers: India"
    assert [(row.listing.symbol, row.currency, row.change) for row in board.quotes] == [("TCS:NSE", "INR", -10)]
    assert (server.requests[0].query["trend"], server.requests[0].query["gl"]) == ("losers", "in")
    with pytest.raises(NoData, match="another market's movers"):
        provider_at(server).movers("losers", "JP")


@pytest.mark.parametrize(
    "refusal",
    [
        (400, {"error": "Unsupported `trend`."}),
        fake.markets(),
        {"market_trends": [{"title": "Americas", "results": fake.markets()["markets"]["us"]}]},
    ],
)
def test_the_refusal_of_movers_is_remembered_for_a_day(serve, wait, refusal):
    server = serve(in_turn(refusal))
    for seconds, category, requests in ((0, "gainers", 1), (80_000, "losers", 1), (90_000, "gainers", 2)):
        wait(seconds)
        with pytest.raises(Unsupported, match="no longer lists market movers"):
            provider_at(server).movers(category, "US")
        assert len(server.requests) == requests


def damaged(value, junk):
    """Copies of `value`, each with one part replaced by `junk`. Of a list, only the first item is damaged."""
    parts = list(value) if isinstance(value, dict) else [0] if isinstance(value, list) and value else []
    for part in parts:
        for replacement in (junk, *damaged(value[part], junk)):
            copy = deepcopy(value)
            copy[part] = replacement
            yield copy


@pytest.mark.parametrize("junk", [None, [[]], "—", True, float("nan"), 10**400], ids=lambda junk: str(junk)[:6])
def test_odd_json_gives_a_plain_error_or_figures_that_are_not_zero(serve, wait, junk):
    whole = fake.page("VOD:LON") | {"markets": {"us": fake.markets()["markets"]["us"][:1]}}
    whole["financials"] = [fake.statement("Income statement", {"Sep 2025": {"Revenue": 5}, "Jun 2025": {"Revenue": 4}})]
    replies, current = list(damaged(whole, junk)), []
    source = provider_at(serve(lambda request: current[-1]))
    readings = {
        "summary": lambda: source.quote(VOD).model_dump().values(),
        "knowledge_graph": lambda: source.stats(VOD).model_dump().values(),
        "financials": lambda: source.statement(VOD, "income_statement", "quarterly").periods[0].values.values(),
        "news_results": lambda: [len(source.news(VOD).articles)],
        "graph": lambda: [point.price for point in source.history(VOD, Span("1D")).points],
        "markets": lambda: source.overview().quotes[0].model_dump().values(),
    }
    answers = 0
    for reply in replies:
        current.append(reply)
        wait(len(current) * 100_000)
        changed = next(name for name in whole if reply[name] != whole[name])
        try:
            figures = [value for value in readings.get(changed, readings["summary"])() if type(value) in (int, float)]
        except MarketError:
            continue
        answers += 1
        assert 0 not in figures
    assert answers > len(replies) / 2
