"""The offline directory, on names as people type them."""

import re

import pytest

from finagent.market import symbols
from finagent.market.symbols.directory import directory

# Each listing, and what people call it.
CLEAR = {
    "AAPL:NASDAQ": "apple|Apple Inc.|APPLE|aapl|$aapl|Apple's|apple stock|apple stocks|appel|NASDAQ:AAPL|AAPL US|AAPL.O"
    "|Apple (AAPL)|US0378331005|shares of Apple",
    "MSFT:NASDAQ": "microsft|mircosoft|Micro soft|us5949181045",
    "GOOGL:NASDAQ": "Google|gogle|googel|Alphabet|Alphabet A",
    "GOOG:NASDAQ": "GOOG|Google class C|Alphabet C",
    "META:NASDAQ": "meta|facebook|facebok|FB",
    "NVDA:NASDAQ": "Nvida|nvdia",
    "TSLA:NASDAQ": "telsa|teslla|US88160R1014",
    "BRK.B:NYSE": "BRK.B|BRK-B|BRK/B|BRK B|Berkshire|Berkshire B|berkshire hathway",
    "BRK.A:NYSE": "brk.a|berkshire a",
    "BF.B:NYSE": "BF.B|bf-b",
    "KO:NYSE": "coke|coca cola|cocacola|NYSE: KO",
    "MCD:NYSE": "mcdonalds|Mc Donalds|McDonald's",
    "JPM:NYSE": "JP Morgan|J.P. Morgan|chase",
    "JNJ:NYSE": "J&J|johnson and johnson",
    "T:NYSE": "T|AT&T|at and t",
    "PLTR:NASDAQ": "palantir|palentir",
    "RY:TSE": "RY.TO|RY:TSX|TSX:RY|royal bank of canada|RBC",
    "BBD.B:TSE": "BBD.B|BBD-B.TO|bombardier",
    "VOD:LON": "VOD.L|Vodafone|LON:VOD|VOD:LSE|GB00BH4HKS39",
    "BT.A:LON": "BT.A|BT-A.L|BT Group",
    "RR:LON": "RR.|RR.L|rolls royce|Rolls-Royce",
    "SHEL:LON": "shell|Shell in London|Shell (London)",
    "SHEL:NYSE": "shell adr|SHEL",
    "VOW3:ETR": "vw|volkswagon",
    "SAP:ETR": "SAP|DE0007164600",
    "OR:EPA": "loreal|L'Oréal",
    "NESN:SWX": "nestle|Nestlé|CH0038863350",
    "NOVO-B:CPH": "novo nordisk|NOVO-B.CO",
    "TCS:NSE": "TCS|tcs|TCS.NS|TCS:NSE|NSE:TCS|Tata Consultancy",
    "TCS:BOM": "TCS.BO|TCS on BSE",
    "RELIANCE:NSE": "Reliance|RELIANCE|relience|RIL|INE002A01018",
    "M&M:NSE": "M&M|M&M.NS|mahindra",
    "ETERNAL:NSE": "zomato",
    "7203:TYO": "toyota|toyta|7203|7203.T|TYO:7203|TSE:7203",
    "0700:HKG": "tencent|0700|700.HK|00700.HK|HKG:700",
    "CBA:ASX": "CBA|commbank|CBA.AX|ASX:CBA",
    "SPY:NYSEARCA": "SPY|spy etf",
    "VOO:NYSEARCA": "vanguard s&p 500",
    "VWRL:LON": "VWRL|VWRL.L",
    "VTSAX:MUTF": "VTSAX|vanguard total stock market index fund",
    ".INX:INDEXSP": "S&P|s&p 500|S and P 500|SP500|^GSPC|.INX|SPX|$SPX",
    ".DJI:INDEXDJX": "the dow|Dow Jones|^DJI",
    ".IXIC:INDEXNASDAQ": "nasdaq",
    "UKX:INDEXFTSE": "ftse|FTSE 100|footsie",
    "NIFTY_50:INDEXNSE": "nifty|nifty 50|^NSEI",
    "XJO:INDEXASX": "ASX|the ASX|ASX 200",
    "GCW00:COMEX": "gold|Gold price|price of gold|GC=F|XAUUSD|XAU-USD",
    "CLW00:NYMEX": "oil|crude oil|WTI",
    "^TNX": "10 year treasury|10-year yield|US 10Y|^TNX|TNX:INDEXCBOE",
    "EUR-USD": "EURUSD|EUR/USD|eur usd|EUR-USD|EURUSD=X|EUR to USD",
    "USD-JPY": "JPY=X|usdjpy",
    "BTC-USD": "bitcoin|BTC|btc-usd|BTCUSD|bitcon|bit coin",
    "ETH-USD": "etherium|eth",
    "BTC-EUR": "BTC/EUR|btceur",
}


def found(text, home=None, kinds=None):
    return [listing.symbol for listing in symbols.find(text, home, kinds)]


@pytest.mark.parametrize("symbol", CLEAR)
def test_a_clear_name_gives_one_listing(symbol):
    names = CLEAR[symbol].split("|")
    assert {name: found(name) for name in names} == {name: [symbol] for name in names}


@pytest.mark.parametrize(
    ("text", "candidates"),
    [
        ("Merck", {"MRK:NYSE", "MRK:ETR"}),
        ("Prudential", {"PRU:NYSE", "PRU:LON"}),
        ("porsche", {"PAH3:ETR", "P911:ETR"}),
        ("tata motors", {"TMPV:NSE", "TMCV:NSE"}),
        ("hdfc", {"HDFCBANK:NSE", "HDFCAMC:NSE", "HDFCLIFE:NSE"}),
        ("DOW", {".DJI:INDEXDJX", "DOW:NYSE"}),
        ("CSL", {"CSL:ASX", "CSL:NYSE"}),
        ("BA.", {"BA:LON", "BA:NYSE"}),
        ("Aple", {"AAPL:NASDAQ", "APLE"}),
        ("s&p 500 etf", {"SPY:NYSEARCA", "VOO:NYSEARCA", "IVV:NYSEARCA"}),
    ],
)
def test_an_ambiguous_name_gives_its_candidates(text, candidates):
    assert set(found(text)) == candidates


@pytest.mark.parametrize(
    ("text", "home", "expected"),
    [
        ("Merck", "DE", "MRK:ETR"),
        ("Merck", "US", "MRK:NYSE"),
        ("TSCO", None, "TSCO:NASDAQ"),
        ("TSCO", "GB", "TSCO:LON"),
        ("HAL", "IN", "HAL:NSE"),
        ("Siemens", "IN", "SIEMENS:NSE"),
        ("T", "CA", "T:TSE"),
        ("Toyota", "US", "TM:NYSE"),
        ("Rio Tinto", "AU", "RIO:ASX"),
        ("Alibaba", "HK", "9988:HKG"),
        ("Apple", "IN", "AAPL:NASDAQ"),
        ("RY.TO", "US", "RY:TSE"),
        ("SPX", "GB", ".INX:INDEXSP SPX:LON"),
    ],
)
def test_the_home_market_breaks_ties_only(text, home, expected):
    assert found(text, home) == expected.split()


def test_kinds_narrow_a_shared_ticker():
    assert (found("LTC", kinds=["crypto"]), found("LTC", kinds=["stock"])[0].partition(":")[0]) == (["LTC-USD"], "LTC")


def test_everyday_words_and_other_companies_are_not_corrected():
    words = (
        "every|biotech|being|person|modern|energy|trust|general|engine|human|sense|nutrient|Mario|William|Fortnite"
        "|Phillips|solves|bank|dollar|tech stocks|gold stocks|oil shares|Gold Corp|Kronos|Triton|TOTDY|totdy|APPL|NVIDA"
        "|US0378331006||?!"
    )
    assert {word: found(word) for word in words.split("|") if found(word)} == {}
    assert not any(map(symbols.misspelt, words.split("|")))


def test_ordinary_words_are_told_from_names():
    assert all(map(symbols.is_ordinary, ["all", "NOW", "Target", "ups", "Workday", "best buy", "A", "500", "Tyler's"]))
    assert not any(map(symbols.is_ordinary, ["Apple", "NVDA", "Nifty", "gold", "ASX", "Infosys"]))


@pytest.mark.parametrize(
    ("google", "yahoo", "currency"),
    [
        ("BRK.B:NYSE", "BRK-B", "USD"),
        ("BT.A:LON", "BT-A.L", "GBX"),
        ("VUSA:LON", "VUSA.L", "GBP"),
        ("REI.UN:TSE", "REI-UN.TO", "CAD"),
        ("VOLV-B:STO", "VOLV-B.ST", "SEK"),
        ("0005:HKG", "0005.HK", "HKD"),
        ("500325:BOM", "500325.BO", "INR"),
        ("ZZZQ:NSE", "ZZZQ.NS", "INR"),
        (".INX:INDEXSP", "^GSPC", "points"),
        ("GBP-JPY", "GBPJPY=X", "JPY"),
        ("UNI-EUR", "UNI7083-EUR", "EUR"),
    ],
)
def test_both_spellings_name_the_same_listing(google, yahoo, currency):
    for listing in (symbols.from_google(google), symbols.from_yahoo(yahoo)):
        assert (listing.symbol, listing.yahoo, listing.currency) == (google, yahoo, currency)


def test_an_unknown_exchange_is_never_dropped():
    assert symbols.from_google("AAPL:NOWHERE").yahoo == "AAPL:NOWHERE"


def test_every_listing_is_found_again_by_the_symbol_and_label_that_answers_show():
    exact = [listing for listing in symbols.listings() if not listing.symbol.replace(".", "").isalnum()]
    lost = [
        text
        for listing in exact
        for text in (listing.symbol, listing.label)
        if [each.yahoo for each in symbols.find(text)] != [listing.yahoo]
    ]
    assert (len(exact) > 2000, lost) == (True, [])


def test_every_isin_has_a_valid_check_digit():
    def valid(isin):
        digits = [int(digit) for digit in reversed("".join(str(int(c, 36)) for c in isin))]
        return sum(sum(divmod(digit * (1 + place % 2), 10)) for place, digit in enumerate(digits)) % 10 == 0

    assert not valid("US0378331006")
    assert [isin for isin in directory().by_isin if not valid(isin)] == []


def test_search_is_loose_and_lists_every_listing():
    assert [each.symbol for each in symbols.search("shell")][:3] == ["SHEL:LON", "SHEL:NYSE", "SHELL:AMS"]
    assert all(re.match("Vanguard.* Bond", each.name) for each in symbols.search("vanguard bond"))


def test_peers_share_an_industry_and_a_country():
    peers = symbols.same_industry(symbols.from_google("HDFCBANK:NSE"))[:5]
    assert "ICICIBANK:NSE" in [peer.symbol for peer in peers]
    assert {peer.country for peer in peers} == {"IN"}
