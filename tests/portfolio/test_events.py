"""Corporate actions, options and instruments that share a ticker."""

from datetime import date, timedelta

import pytest

from finagent.market.spans import today
from tests.portfolio.layouts import MERRILL
from tests.portfolio.test_brokers import ROBINHOOD, SCHWAB
from tests.support.yahoo import chart, endpoint, fake_yahoo, instrument, serving

OWN = "date,action,symbol,quantity,price,amount\n"
ROWS = {
    "BTC": instrument("Grayscale Bitcoin Mini Trust ETF", 40.0, 40.0, kind="ETF"),
    "BTC-USD": instrument("Bitcoin USD", 100_000.0, 100_000.0, kind="CRYPTOCURRENCY", exchange="CCC"),
    "META": instrument("Meta Platforms", 600.0, 600.0),
    "OLDT": instrument("A New Fund", 42.0, 42.0, kind="ETF"),
    "TSLA": instrument("Tesla", 250.0, 250.0),
    "NVDA": instrument("NVIDIA", 180.0, 180.0),
    "KO": instrument("Coca-Cola", 60.0, 60.0, exchange="NYQ"),
    "IGLN.L": instrument("iShares Physical Gold", 80.0, 80.0, exchange="LSE", zone="Europe/London", kind="ETF"),
    "USDGBP=X": instrument("USD/GBP", 0.8, 0.8, "GBP", kind="CURRENCY", exchange="CCY", zone="Europe/London"),
}
CHARTS = {
    "OLDT": ({date(2025, 6, 2): 40.0, date(2025, 6, 3): 42.0}, {}),
    "BTC-USD": ({date(2025, 3, 14): 84_000.0, date(2025, 3, 17): 84_000.0}, {}),
    "NVDA": (
        {date(2016, 1, 4): 0.8, date(2024, 6, 10): 121.8},
        {"splits": {date(2024, 6, 10): {"numerator": 10, "denominator": 1}}},
    ),
}


@pytest.fixture(autouse=True)
def yahoo(isolated, monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__RETRIES", "0")
    usual = serving(ROWS)

    def handler(request):
        symbol = request.path.rpartition("/")[2]
        if endpoint(request) == "chart" and symbol in CHARTS:
            return chart(symbol, ROWS[symbol], *CHARTS[symbol])
        return usual(request)

    with fake_yahoo(handler):
        yield


def notes(portfolio):
    return " ".join(portfolio.show()["notes"])


def test_a_fund_with_a_coins_ticker_is_the_fund(portfolio):
    portfolio.load(SCHWAB + "03/17/2025,Buy,BTC,GRAYSCALE BITCOIN MINI TR ETF,100,$37.00,,-$3700.00\n")
    assert portfolio.show()["value"] == 4000


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("Symbol,Quantity,Current Value,Cost Basis Total\nETH,1,30,30\nLTC,1,35,35\nSUI,1,99,99\n", "ETH LTC SUI"),
        ("Symbol,Name,Quantity\nBTC,Bitcoin,1\nSUI,Sun Communities Inc,1\n", "BTC-USD SUI"),
        ("Date,Type,Symbol,Quantity,Price\n2025-03-05,Staking reward,STX,2,1\n", "STX-USD"),
        ("Symbol,Type,Quantity\nBTC,ETF,1\nETH,Crypto,1\n", "BTC ETH-USD"),
        (
            "date,action,symbol,quantity,price,currency,asset type\n"
            "2025-03-05,buy,STX,100,1,USD,crypto\n2025-03-05,buy,DASH,10,25,USD,crypto\n",
            "DASH-USD STX-USD",
        ),
        ("Symbol,Name,Quantity,Currency\nTSLA,Tesla Inc,1,CAD\nMSFT,Moose Fund,1,CAD\n", "MSFT:TSE TSLA:NASDAQ"),
    ],
    ids=["by the broker", "by the name", "by its staking", "by the type", "coins", "another name abroad"],
)
def test_the_rest_of_the_file_tells_which_instrument_a_ticker_is(portfolio, text, symbols):
    portfolio.load(text)
    assert list(portfolio.held()) == symbols.split()


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (OWN + "2025-03-17,buy,BTC,100,37,\n", "traded at 37.00 USD on 2025-03-17, when Bitcoin"),
        ("symbol,quantity,cost basis\nBTC,100,3700\n", "cost 37.00 USD a share, and Bitcoin"),
        (OWN + "2020-11-16,buy,OLDT,10,275,\n", "younger than the purchase"),
        (OWN + "2025-05-14,buy,IGLN.L,33,62.04,\n", "If the currency is wrong"),
    ],
    ids=["far from its day's close", "far from its cost", "a younger listing", "another currency"],
)
def test_a_holding_is_doubted_when_the_prices_speak_against_it(portfolio, text, doubt):
    portfolio.load(text)
    assert doubt in notes(portfolio)


def test_a_great_gain_that_the_history_bears_out_is_not_doubted(portfolio):
    portfolio.load(OWN + "2016-01-04,buy,NVDA,10,8,\n")
    assert "may be wrong" not in notes(portfolio)


def test_a_changed_ticker_is_followed(portfolio):
    portfolio.load(SCHWAB + "11/16/2020,Buy,FB,FACEBOOK INC CLASS A,10,$275.00,,-$2750.00\n")
    assert portfolio.show()["value"] == 6000
    portfolio.load(SCHWAB + "01/17/2023,Sell,META,META,4,$130,,$520\n07/01/2025,Buy,FB,A FUND,1,$40,,-$40\n")
    assert portfolio.held() == {"META:NASDAQ": (6, 1650, "USD"), "FB": (1, 40, "USD")}


def test_a_short_that_gained_has_no_negative_return(portfolio):
    portfolio.load(f"{OWN}{today() - timedelta(365)},sell short,TSLA,10,300,\n")
    shown = portfolio.show()
    assert (shown["unrealised_gain"], shown["money_weighted_return_pct"]) == (500, None)


@pytest.mark.parametrize("bought", ["01/17/2023", "10/16/2023"])
def test_a_takeover_for_cash_is_a_sale(portfolio, bought):
    portfolio.load(
        SCHWAB
        + "10/16/2023,Cash Merger,ATVI,ACTIVISION,,,,$950.00\n10/16/2023,Cash Merger Adj,ATVI,ACTIVISION,-10,,,\n"
        f"{bought},Buy,ATVI,ACTIVISION,10,$75.00,,-$750.00\n"
    )
    assert (portfolio.rows(), portfolio.show()["realised_gain"]) == ([], 200)


def test_a_cancelled_trade_does_not_count_whichever_file_has_it(portfolio):
    buy, cancel = "01/16/2025,Buy,KO,K,10,$60.00,,-$600.00\n", "01/17/2025,Cancel Buy,KO,K,10,$60.00,,$600.00\n"
    assert "No trade on record fits the cancellation of 10 KO" in portfolio.load(SCHWAB + cancel).err
    assert (portfolio.load(SCHWAB + cancel + buy).err, portfolio.rows()) == ("", [])
    portfolio.load(SCHWAB + "01/17/2025,Buy,KO,K,10,$61.00,,-$610.00\n" + buy)
    assert portfolio.held() == {"KO:NYSE": (10, 610, "USD")}


def test_a_cancelled_sale_leaves_the_shares(portfolio):
    portfolio.load(OWN + "2025-01-15,buy,KO,10,60,\n2025-01-16,sell,KO,10,60,\n2025-01-17,cancel sell,KO,10,60,\n")
    assert portfolio.held() == {"KO:NYSE": (10, 600, "USD")}


@pytest.mark.parametrize(
    "rows",
    [
        "2024-04-01,dividend reinvestment,KO,0.8,60,48\n",
        "2024-04-01,dividend,KO,0.8,60,48\n",
        "2024-04-01,dividend,KO,100,0.48,48\n2024-04-02,reinvest,KO,0.8,60,48\n",
    ],
    ids=["one row", "called a dividend", "two rows"],
)
def test_a_reinvested_dividend_is_income_and_shares(portfolio, rows):
    portfolio.load(OWN + "2024-01-02,buy,KO,100,60,\n" + rows)
    shown = portfolio.show()
    assert (shown["holdings"][0]["quantity"], shown["dividends"]) == (100.8, 48)
    assert shown["money_weighted_return_pct"] > 0


def test_a_reinvestment_added_by_hand_goes_to_the_account_that_holds_it(portfolio):
    portfolio.load(OWN + "2024-01-02,buy,KO,100,60,\n", "--account", "IRA")
    portfolio("add", "reinvest", "KO", "0.8", "60")
    shown = portfolio.show("IRA")
    assert (shown["holdings"][0]["quantity"], shown["dividends"]) == (100.8, 48)


def test_a_running_count_of_shares_shows_that_a_dividend_bought_some(portfolio):
    portfolio.load(
        'Date,Fund,Category,Price,Amount,Shares,Total Shares\n2024-01-16,VTSAX,Buy,$115.00,"$1,150.00",10,10\n'
        "2024-03-28,VTSAX,Dividend,$120.00,$60.00,0.5,10.5\n"
    )
    assert (portfolio.rows()[0]["quantity"], portfolio.amounts("dividend")) == (10.5, [(60, "USD")])


def test_a_long_history_without_dividends_says_so(portfolio):
    portfolio.load(OWN + "2020-01-02,buy,KO,100,55,\n")
    assert "dividends are missing" in notes(portfolio)
    portfolio("add", "dividend", "KO", "--amount", "41")
    assert "dividends are missing" not in notes(portfolio)


def robinhood(*rows):
    return ROBINHOOD + "".join(f"{day},{day},{day},{name.split()[0]},{name},{rest},\n" for day, name, rest in rows)


def test_an_option_is_closed_and_written_on_one_day(portfolio):
    call = "F 6/20/2025 Call $12.00"
    run = portfolio.load(
        robinhood(
            ("5/15/2025", call, "BTC,1,$0.10,($10.00)"),
            ("5/14/2025", call, "STO,1,$0.50,$50.00"),
            ("5/14/2025", call, "STC,1,$0.40,$40.00"),
            ("5/13/2025", call, "BTO,1,$0.30,($30.00)"),
        )
    )
    assert (run.err, portfolio.show()["realised_gain"]) == ("", 50)


def test_a_written_option_follows_its_new_underlying(portfolio):
    old, new = "OLDC 6/20/2025 Call $12.00", "NEWC 6/20/2025 Call $12.00"
    portfolio.load(
        robinhood(
            ("6/25/2025", "KO Return of capital", "ROC,,,$18.00"),
            ("6/20/2025", new, "OEXP,1,,"),
            ("5/20/2025", new, "OCA,1S,,"),
            ("5/20/2025", old, "OCA,1,,"),
            ("5/14/2025", old, "STO,1,$0.50,$50.00"),
        )
    )
    shown = portfolio.show()
    assert (shown["holdings"], shown["realised_gain"], shown["dividends"]) == ([], 50, 18)


def test_an_option_sold_and_bought_back_is_not_held(portfolio):
    portfolio.load(MERRILL)
    assert portfolio.show()["realised_gain"] == 177.4
