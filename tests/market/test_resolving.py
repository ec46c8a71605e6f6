"""Names and tickers that take a provider to settle, and what has no source."""

import pytest

from finagent.errors import InputError, UnknownSymbol
from tests.support.serpapi import EMPTY, suggestions, summary
from tests.support.yahoo import endpoint, instrument, serving

BEML = instrument("BEML Limited", 4000, 3900, "INR", exchange="NSI", zone="Asia/Kolkata")


def asked(yahoo):
    return [request.query["symbols"] for request in yahoo.requests if endpoint(request) == "quote"]


def test_a_known_name_spends_no_request(sources):
    found = [sources.market().resolve(name).yahoo for name in ("TCS", "Reliance", "BRK.B", "BF.B", "VOD.L", "RY.TO")]
    assert found == ["TCS.NS", "RELIANCE.NS", "BRK-B", "BF-B", "VOD.L", "RY.TO"]
    assert sources.yahoo.requests == sources.serpapi.requests == []


def test_share_classes_and_suffixes_reach_yahoo_in_its_spelling(sources):
    toronto = instrument("Royal Bank of Canada", 175, 174, "CAD", exchange="TOR", zone="America/Toronto")
    sources.yahoo.handler = serving({"BRK-B": instrument("Berkshire", 490, 480, exchange="NYQ"), "RY.TO": toronto})
    market = sources.market("yahoo")
    berkshire, vodafone, bank = map(market.quote, ("BRK.B", "VOD.L", "RY.TO"))
    assert asked(sources.yahoo) == ["BRK-B", "VOD.L", "RY.TO"]
    assert (berkshire.price, vodafone.currency, bank.currency) == (490, "GBX", "CAD")
    follow_up = market.stats(bank.listing.symbol)
    assert (follow_up.listing.symbol, follow_up.currency, follow_up.year_high) == ("RY:TSE", "CAD", 210)


@pytest.mark.parametrize("provider", ["serpapi", "yahoo"])
@pytest.mark.parametrize("text", ["TOTDY", "totdy"])
def test_an_unknown_ticker_is_named_by_the_source_and_never_corrected(sources, provider, text):
    sources.yahoo.handler = serving({"TOTDY": instrument("Toto Ltd.", 26, 25, exchange="PNK")})
    sources.serpapi.handler = lambda request: {"summary": summary("TOTDY:OTCMKTS", 26, 25, name="Toto Ltd.")}
    assert sources.market(provider).quote(text).listing.label == "Toto Ltd. (TOTDY:OTCMKTS)"


def test_a_bare_ticker_that_only_exists_abroad_is_found_there(sources):
    sources.yahoo.handler = serving({"BEML.NS": BEML})
    quote = sources.market("yahoo").quote("BEML")
    assert (quote.listing.symbol, quote.price, quote.currency) == ("BEML:NSE", 4000, "INR")


@pytest.mark.parametrize(("home", "symbol"), [("IN", "BEML:NSE"), ("GB", "BEML:NASDAQ"), (None, "BEML:NASDAQ")])
def test_the_home_market_claims_a_ticker_that_the_directory_lacks(sources, home, symbol):
    sources.yahoo.handler = serving({"BEML": instrument("Bemel Inc", 5, 4), "BEML.NS": BEML})
    assert sources.market("yahoo", home=home).quote("BEML").listing.symbol == symbol


def test_a_ticker_of_two_companies_abroad_gives_both(sources):
    sources.yahoo.handler = serving({"BEML.NS": BEML, "BEML.L": instrument("Bemel plc", 5, 4, "GBp", exchange="LSE")})
    with pytest.raises(UnknownSymbol, match=r"BEML:NSE\) or Bemel plc \(BEML:LON"):
        sources.market("yahoo").quote("BEML")


def test_a_search_settles_a_name_only_when_one_company_has_it(sources):
    names = {"ZYLO": "Zylor Robotics Inc.", "ZYLB": "Zylor Brewing Corp.", "BTCH": "Biotech Acquisition Corp"}
    sources.yahoo.handler = serving({symbol: instrument(name, 5, 4) for symbol, name in names.items()})
    market = sources.market()
    assert market.resolve("zylor robotics").symbol == "ZYLO:NASDAQ"
    for vague in ("Zylor", "biotech"):
        with pytest.raises(InputError, match="no clear match"):
            market.resolve(vague)
    assert sources.serpapi.requests == []


@pytest.mark.parametrize(("text", "meant"), [("APPL", "AAPL:NASDAQ"), ("NVIDA", "NVDA"), ("nvidea", "NVDA")])
def test_a_doubtful_slip_is_only_suggested(sources, text, meant):
    with pytest.raises(UnknownSymbol, match=f"Did you mean .*{meant}"):
        sources.market().quote(text)


@pytest.mark.parametrize("old_exchange", [suggestions("WMT:NYSE", "WMT:BMV"), EMPTY], ids=["suggested", "empty"])
def test_a_listing_on_another_exchange_than_the_directorys_is_found(sources, old_exchange):
    replies = {"WMT:NYSE": {"summary": summary("WMT:NYSE", 160, 158)}, "WMT": suggestions("WMT:NYSE", "WMT:BMV")}
    sources.serpapi.handler = lambda request: replies.get(request.query["q"], old_exchange)
    quote = sources.market("serpapi").quote("Walmart")
    assert (quote.listing.symbol, quote.price) == ("WMT:NYSE", 160)
    assert quote.notes == ("The source lists WMT on NYSE, not NASDAQ.",)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Merck", r"could be Merck & Co. \(MRK:NYSE\) or Merck KGaA \(MRK:ETR\)"),
        ("AAPL 200 call", "an option"),
        ("AAPL250117C00200000", "an option"),
        ("912828YK0", "a single bond"),
        ("Apple 3.85% 2043", "a single bond"),
        ("2 year treasury", "The yields are"),
        ("UK 10-year gilt", "The yields are"),
        ("BTC-USDT", "Ask for BTC-USD,"),
        ("ethusdc", "Ask for ETH-USD,"),
        ("JPY", "Name a pair"),
        ("the euro", "Name a pair"),
        (" ?! ", "No instrument"),
        ("A" * 201, "at most 200"),
    ],
)
def test_what_cannot_be_one_listing_is_declined_without_a_request(sources, text, words):
    with pytest.raises(InputError, match=words):
        sources.market().quote(text)
    assert sources.yahoo.requests == sources.serpapi.requests == []
