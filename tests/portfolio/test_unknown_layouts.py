"""Files with no known layout: what their values show, and the advice when they show too little."""

import re

import pytest

TRADES = "Trade Date,Side,Ticker,Shares,Price"
BUY = "2024-01-16,Buy,KO,10,60"
SNAPSHOTS = (
    "date,symbol,quantity,price\n2024-03-28,KO,10,60\n2024-03-28,PEP,5,170\n2024-06-28,KO,12,62\n2024-06-28,PEP,5,160\n"
)


@pytest.mark.parametrize(
    ("text", "held"),
    [
        pytest.param(
            "No,Type,Time,Symbol,Comment,Amount\n70010001,Share purchase,2024-01-16,KO,OPEN BUY 10/30 @ 60,-600\n"
            "70010002,Share sale,2024-02-16,KO,CLOSE BUY 4 @ 65,260\n70010003,Deposit,2024-01-02,,From the bank,900\n",
            {"KO:NYSE": (6, 360, "USD")},
            id="a sentence beside an action",
        ),
        pytest.param(
            "Date,Narrative,Paid out (EUR),Paid in (EUR)\n2024-01-16,B 10 SAP @ 150.00,1510.00,\n"
            "2024-02-16,S 4 SAP @ 160.00,,630.00\n",
            {"SAP:ETR": (6, 906, "EUR")},
            id="only sentences, with debit and credit",
        ),
        pytest.param(
            "Date,Details,Debit($),Credit($)\n16/01/2024,B 10 WES @ 60.00,610.00,\n",
            {"WES:ASX": (10, 610, "AUD")},
            id="only debits, in the listing's dollar",
        ),
        pytest.param(
            "Datum,Valuta,Typ,Symbol,Anzahl,Kurs (EUR)\n2024-01-16,2024-01-18,Kauf,SAP,10,150\n",
            {"SAP:ETR": (10, 1500, "EUR")},
            id="a date under a currency's name",
        ),
        pytest.param(
            f"{TRADES},Venue,Currency\n2024-01-16,Buy,AIR,50,1.2,NZX,NZD\n",
            {"AIR:NZE": (50, 60, "NZD")},
            id="an exchange under any name",
        ),
        pytest.param(
            f"{TRADES},Status\n{BUY},Traded\n{BUY},Rejected\n",
            {"KO:NYSE": (10, 600, "USD")},
            id="one status that is not void",
        ),
        pytest.param(
            "Date,Fund name,Activity,Units,Amount\n2024-01-16,Steady Growth Pool,Contribution,12.5,250\n",
            {"STEADY GROWTH POOL": (12.5, 250, "USD")},
            id="a contribution that buys a named fund",
        ),
        pytest.param(
            f"{TRADES},Currency\n2024-01-16,Buy,SAP,1,150,EUR\n2024-01-02,Deposit,EUR,500,,\n2024-01-03,Deposit,AMD,3,,\n",
            {"SAP:ETR": (1, 150, "EUR"), "AMD:NASDAQ": (3, None, "USD")},
            id="a deposit of the file's currency",
        ),
        pytest.param(
            f"{TRADES},Strike,Type\n{BUY},,STOCK\n2024-01-17,Buy,KO,1,2,60,CALL\n2024-01-17,Buy,KO,1,1,60,PUT\n"
            "2024-01-18,Buy,KO,500,61,,CFD\n",
            {"KO:NYSE": (10, 600, "USD"), "KO 60 CALL OPTION": (1, 200, "USD"), "KO 60 PUT OPTION": (1, 100, "USD")},
            id="calls, puts and CFDs",
        ),
        pytest.param(
            "Fund name,Shares\nSteady Growth Pool,40\n\nAccount,Date,Activity,Fund name,Units,Amount\n"
            "Plan 7,2024-01-16,Contribution,Steady Growth Pool,12.5,250\n",
            {"STEADY GROWTH POOL": (40, None, "USD")},
            id="positions above one account's transactions",
        ),
    ],
)
def test_what_the_values_show_is_read(portfolio, text, held):
    run = portfolio.load(text)
    assert portfolio.held() == held, run.err


@pytest.mark.parametrize(
    ("text", "advice", "quantity"),
    [
        ("Date,Ticker,Activity,Amount,Stake\n2024-01-16,KO,Contribution,600,10\n", ["quantity=Stake"], 10),
        ("Date,Ticker,Activity,Amount,Shares/Unit\n2024-01-16,KO,Contribution,600,10\n", ["quantity=Shares/Unit"], 10),
        ("Order no,Date,Side,Ticker,Vol,Price\n4471,2024-01-16,Buy,KO,10,60\n", ["quantity=Vol"], 10),
        ("Deal,Date,Side,Pair,Qty,Price\nTX7K2P,2024-01-16,Buy,KO,10,60\n", ["symbol=Pair"], 10),
        ("Date,Side,Market,Qty,Price\n2024-01-16,Buy,Coca-Cola,10,60\n", ["symbol=Market"], 10),
        ("T/D,Exec time,Side,Ticker,Qty,Price\n2024-01-16,09:45:00,Buy,KO,10,60\n", ["date=T/D"], 10),
        (
            "Date,Side,Ticker,Qty,Order price,Filled avg price\n2024-01-16,Buy,KO,10,61,60\n",
            ["price=Filled avg price"],
            10,
        ),
        (
            "Datum,Typ,Symbol,Anzahl,Bruttobetrag,Wert\n2024-01-16,Kauf,KO,4,,240\n2024-01-17,Kauf,KO,6,330,360\n",
            ["amount=Wert"],
            10,
        ),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_the_advice_works_when_followed(portfolio, text, advice, quantity):
    run = portfolio.load(text)
    assert run.status == 2
    assert [x for x in re.findall(r'--map "([^"]+)"', run.err) if not x.startswith("ignore")] == advice
    portfolio.load(text, *(f"--map={each}" for each in advice))
    assert portfolio.held() == {"KO:NYSE": (quantity, 600, "USD")}


@pytest.mark.parametrize(("mapping", "quantity"), [("as_of=date", 12), ("unit_cost=price", 22)])
def test_holdings_listed_on_several_days_are_not_taken_for_purchases(portfolio, mapping, quantity):
    run = portfolio.load(SNAPSHOTS)
    assert (run.status, f'--map "{mapping}"' in run.err) == (2, True)
    portfolio.load(SNAPSHOTS, "--map", mapping)
    assert portfolio.held()["KO:NYSE"][0] == quantity


@pytest.mark.parametrize(
    ("text", "mappings", "cause"),
    [
        (f"{TRADES},Kind\n{BUY},\n2024-04-01,Dividend,KO,2,0.5,DRIP\n", [], "line 3 does, where it has 'DRIP'"),
        (
            f"{TRADES},Sign\n2024-01-16,Deal,KO,10,60,A\n2024-02-16,Deal,KO,4,65,V\n",
            ["buy=Deal"],
            '--map "action=Side + Sign"',
        ),
        (
            f"{TRADES},Event\n2024-01-16,In,KO,10,60,Settled\n2024-04-01,In,KO,10,9,Dividend\n",
            ["buy=In"],
            "line 3 does, where it has 'Dividend'",
        ),
        ("Date,Type,Symbol,Comment,Amount\n2024-01-16,Buy,KO,Bought 10 @ 60,-95\n", [], "does not come to Amount"),
    ],
    ids=["reinvested", "a word for both sides", "a word for all that comes in", "a sentence against its amount"],
)
def test_another_column_that_speaks_against_the_reading_stops_it(portfolio, text, mappings, cause):
    run = portfolio.load(text, *(f"--map={each}" for each in mappings))
    assert (run.status, portfolio.rows()) == (2, [])
    assert cause in run.err


def test_cash_given_as_a_quantity_is_its_amount(portfolio):
    portfolio.load(f"{TRADES}\n{BUY}\n2024-01-02,Deposit,$CASH,5000,0\n")
    assert portfolio.amounts("deposit") == [(5000, "USD")]


@pytest.mark.parametrize(("day", "is_doubted"), [("16/01/2024", True), ("01/16/2024", False)])
def test_a_dollar_sign_beside_dates_that_are_not_american_is_doubted(portfolio, day, is_doubted):
    assert ("$ was read as USD" in portfolio.load(f"{TRADES}\n{day},Buy,KO,10,$60\n").err) == is_doubted
