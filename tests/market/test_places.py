import pytest

from finagent.market import places
from finagent.market.exchanges import BY_COUNTRY


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("India", ["india", "IN", "the Indian market", "India's stock market", "Mumbai", "NSE", "Dalal Street"]),
        ("United States", ["US", "U.S.", "USA", "Wall Street", "American stocks", "NYSE"]),
        ("United Kingdom", ["UK", "GB", "London", "London Stock Exchange", "British shares"]),
        ("Turkey", ["Türkiye"]),
        ("Europe, Middle East and Africa", ["europe-middle-east-africa", "EMEA"]),
        ("Asia-Pacific", ["asia-pacific", "major Asia Pacific indexes"]),
        ("Crypto", ["crypto market", "cryptocurrencies"]),
        ("US Treasury yields", ["bonds", "yield curve"]),
    ],
)
def test_a_place_by_any_name(name, texts):
    assert [places.find_place(text).name for text in texts] == [name] * len(texts)


@pytest.mark.parametrize("text", ["", "Narnia", "market", "Apple"])
def test_no_place_stands_in_for_an_unknown_one(text):
    assert places.find_place(text) is None


def test_india_is_not_all_of_asia():
    assert [listing.name for listing in places.find_place("India").listings] == ["BSE Sensex", "Nifty 50"]


def test_every_exchanges_country_has_its_own_benchmark():
    indexes = {country: places.home_index(country) for country in BY_COUNTRY}
    assert all((index.kind, index.country) == ("index", country) for country, index in indexes.items())
    assert [indexes[country].yahoo for country in ("US", "IN", "GB")] == ["^GSPC", "^NSEI", "^FTSE"]
    assert places.home_index(None) is places.home_index("ZZ") is None
