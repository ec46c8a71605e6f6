"""A refusal's advice leads to the right holdings, and no guess stands in for it."""

import re

import pytest

TRADES = "Trade Date,Side,Ticker,Shares,Price"
BUY = "2024-01-16,Buy,KO,10,60"
MOVES = (
    "Flow,Date,Event,Ticker,Shares,Price\nPlus,2024-01-16,Settled,KO,10,60\nPlus,2024-02-16,Dividend,KO,10,0.5\n"
    "Minus,2024-03-18,Settled,KO,4,65\n"
)
PLAIN = "date, action (buy or sell), symbol, quantity, amount and currency"


def offered(run):
    assert run.status == 2
    return re.findall(r'--map "([^"]+)"', run.err)


def mapped(*mappings):
    return [f"--map={each}" for each in mappings]


def test_an_action_in_two_columns_is_reached_by_following_the_advice(portfolio):
    assert offered(portfolio.load(MOVES)) == ["action=Event"]
    assert offered(portfolio.load(MOVES, *mapped("action=Event")))[0] == "action=Event + Flow"
    portfolio.load(MOVES, *mapped("action=Event + Flow", "buy=Settled Plus", "sell=Settled Minus"))
    assert (portfolio.held(), portfolio.amounts("dividend")) == ({"KO:NYSE": (6, 360, "USD")}, [(5, "USD")])


def test_the_first_word_of_a_joined_action_does_not_name_all_its_rows(portfolio):
    run = portfolio.load(MOVES, *mapped("action=Event + Flow", "buy=Settled"))
    assert (run.status, "'Settled Minus' is not known" in run.err) == (2, True)


def test_a_direction_beside_an_unknown_word_is_not_a_trade(portfolio):
    text = f"{TRADES},Way\n{BUY},\n2024-02-16,Event,KO,10,60,Redeem\n2024-02-16,Event,KO,20,30,Deposit\n"
    assert offered(portfolio.load(text)) == ["action=Side + Way"]
    assert "'Event Redeem' is not known" in portfolio.load(text, *mapped("action=Side + Way")).err


def test_a_joined_column_that_the_file_lacks_is_named(portfolio):
    assert "no column named Way" in portfolio.load(MOVES, *mapped("action=Event + Way")).err


@pytest.mark.parametrize(
    "text",
    [
        f"{TRADES},Status\n{BUY},Active\n{BUY},Inactive\n",
        "Date,Ticker,Shares,Price,What\n2024-01-16,KO,10,60,Erwerb\n2024-02-16,KO,4,65,Sold\n",
    ],
    ids=["an order log", "a column that says sold"],
)
def test_ignoring_is_not_offered_where_the_file_shows_its_harm(portfolio, text):
    assert not [each for each in offered(portfolio.load(text)) if each.startswith("ignore")]


def test_ignoring_is_offered_with_its_cost(portfolio):
    run = portfolio.load(f"{TRADES},Net shares\n{BUY},7\n")
    assert "makes the holdings wrong unless Shares is what the account got or gave up. Only then" in run.err
    assert "Ignoring it drops its rows" in portfolio.load(f"{TRADES}\n{BUY}\n2024-02-16,Offload,KO,4,65\n").err


def test_another_status_on_another_kind_of_row_is_no_doubt(portfolio):
    portfolio.load(f"{TRADES},Status\n{BUY},Completed\n2024-02-16,Transfer in,KO,2,60,Delivered\n")
    assert portfolio.held() == {"KO:NYSE": (12, 720, "USD")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Time,Market,Side,Price,Done\n2024-01-16,ETHUSDT,BUY,2500,2ETH\n", "pairs such as ETHUSDT"),
        (f"{TRADES}\n{BUY}\n2024-01-17,Buy,ETH/BTC,2,0.05\n", "pairs such as ETH/BTC"),
        ("Date,Way,Units,Got,Paid,With\n2024-01-16,Buy,2,ETH,0.1,BTC\n", "one coin for another"),
        ("Date,In,In unit,Out,Out unit\n2024-01-16,1,ETH,2300,EUR\n2024-02-16,2600,EUR,1,ETH\n", "on some rows"),
        (f"{TRADES}\n{BUY}\n{BUY}\nsoon,Sell,KO,4,65\n", "wrong without these rows. Line 4"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_where_no_option_helps_the_plain_layout_is_named(portfolio, text, cause):
    run = portfolio.load(text)
    assert (offered(run), cause in run.err, PLAIN in run.err, portfolio.rows()) == ([], True, True, [])


def test_the_plain_layout_takes_a_coin_paid_for_with_another(portfolio):
    portfolio.load(
        "date,action,symbol,quantity,amount,currency\n2024-01-16,buy,BTC,1,40000,USD\n"
        "2024-02-16,sell,BTC,0.1,5000,USD\n2024-02-16,buy,ETH,2,5000,USD\n"
    )
    assert portfolio.held() == {"BTC-USD": (0.9, 36000, "USD"), "ETH-USD": (2, 5000, "USD")}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Date,Name,Kenn,Menge St,Price\n2024-01-16,Coca-Cola,A1B2C3,10,60\n", ["quantity=Menge St"]),
        (
            "Printed,Dealt,Side,Ticker,Shares,Price\n2024-06-28,2024-01-16,Buy,KO,4,60\n"
            "2024-06-28,2024-01-17,Buy,KO,6,60\n",
            ["date=Dealt"],
        ),
        (f"{TRADES},Unit,Unit\n{BUY},,USD\n", ["currency=Unit"]),
    ],
    ids=["a code is no action", "the report's day is no trade's", "two columns with one name"],
)
def test_the_likeliest_column_is_the_right_one(portfolio, text, advice):
    assert [each for each in offered(portfolio.load(text)) if not each.startswith("ignore")] == advice
    run = portfolio.load(text, *mapped(*advice))
    assert (portfolio.held(), "No currency" in run.err) == ({"KO:NYSE": (10, 600, "USD")}, "Unit" not in text)


def test_orders_are_not_taken_for_positions(portfolio):
    text = "Ticker,Shares,Price,Status,Way,Placed\nKO,10,60,Filled,Buy,2024-01-16\nPEP,5,150,Cancelled,Buy,2024-01-17\n"
    assert offered(portfolio.load(text)) == ["date=Placed"]
    portfolio.load(text, *mapped("date=Placed"))
    assert portfolio.held() == {"KO:NYSE": (10, 600, "USD")}


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("Date,Side,Pole,Papir,Shares,Price\n2024-01-16,Buy,Hlavni trh,Pivovar a.s.,10,60\n", "symbol=ITS NAME"),
        ("Date,Side,Papir,Pokyn,Shares,Price\n2024-01-16,Buy,Pivovar a.s.,XK204,10,60\n", "symbol=ITS NAME"),
        ("Date,Side,Ticker,Subposition,Kusy,Price\n2024-01-16,Buy,KO,7,0.25,60\n", "quantity=ITS NAME"),
        ("Ticker,Type,Kusy\nKO,Certificate,10\n", "quantity=Kusy"),
        ("Paid in,Date,Side,Ticker,Shares,Price,Quoted in\nEUR,2024-01-16,Buy,KO,10,60,USD\n", "currency=Quoted in"),
    ],
    ids=["two texts", "an order's number", "a name inside another", "a type among positions", "two currencies"],
)
def test_only_a_column_that_something_speaks_for_is_offered(portfolio, text, advice):
    assert [each for each in offered(portfolio.load(text)) if not each.startswith("ignore")] == [advice]


@pytest.mark.parametrize(
    ("row", "currency", "symbol"),
    [("16/01/2024,Buy,QZX,10,$60", "AUD", "QZX:ASX"), ("16/01/2024,Buy,VOD,10,60", "GBP", "VOD:LON")],
)
def test_dollars_are_not_assumed_in_a_file_from_elsewhere(portfolio, row, currency, symbol):
    run = portfolio.load(f"{TRADES}\n{row}\n")
    assert (run.status, "--currency" in run.err, portfolio.rows()) == (2, True, [])
    portfolio.load(f"{TRADES}\n{row}\n", "--currency", currency)
    assert portfolio.held() == {symbol: (10, 600, currency)}


def test_a_broker_abroad_may_not_price_an_american_share_in_dollars(portfolio):
    text = "Datum;Typ;Symbol;Stück;Kurs\n16.01.2024;Kauf;AAPL;10;60,50\n"
    assert portfolio.load(text).status == 2
    portfolio.load(text, "--currency", "EUR")
    assert portfolio.held() == {"AAPL:NASDAQ": (10, 605, "EUR")}


@pytest.mark.parametrize(
    ("text", "held"),
    [
        pytest.param(
            "Exec Time,Side,Qty,Symbol,Strike,Type,Price\n2024-01-16,Buy,1,KO,60,PUT,2\n,Buy,1,KO,55,PUT,1\n",
            {"KO 60 PUT OPTION": (1, 200, "USD"), "KO 55 PUT OPTION": (1, 100, "USD")},
            id="a spread's undated leg",
        ),
        pytest.param(
            "Date,Company,Strike,Side,Qty,Price,Amount\n2024-01-16,Steady,50,Buy,10,2,20\n",
            {"STEADY 50 OPTION": (10, 20, "USD")},
            id="an option with a name and no symbol",
        ),
        pytest.param(
            "Symbol,Quantity,Market Price,Market Value\nCAD,40,1,40\n",
            {"CASH": (40, 40, "CAD")},
            id="cash under its currency's code",
        ),
        pytest.param(
            "Investment,Ticker,Quantity,Price,Value ($),Cost ($),Date\nCash USD,,1,1,900,900,2024-03-11\n"
            "Coca-Cola,KO,10,65,650,600,2024-03-08\n",
            {"KO:NYSE": (10, 600, "USD"), "CASH": (900, 900, "USD")},
            id="positions dated by their last prices",
        ),
        pytest.param(
            "ISIN;Units;Buy price\nFR0000000010;10;60,50\n",
            {"FR0000000010": (10, 605, "EUR")},
            id="decimal commas beside one country's ISINs",
        ),
        pytest.param(
            f"{TRADES},Total Amount,Total Currency\n2024-01-16,Buy,AAPL,10,60,600,CAD\n",
            {"AAPL:NASDAQ": (10, 600, "CAD")},
            id="an amount's own currency column",
        ),
    ],
)
def test_what_needs_no_advice(portfolio, text, held):
    run = portfolio.load(text)
    assert portfolio.held() == held, run.err


def test_cash_sold_at_one_is_not_a_share(portfolio):
    run = portfolio.load(f"{TRADES}\n{BUY}\n2024-02-16,Sale,Cash,500,1\n")
    assert (portfolio.amounts("sell"), "Moves within the account" in run.err) == ([], True)
