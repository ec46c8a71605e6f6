"""An unknown layout is proved, or refused with advice that works."""

import io
import re
import sys

import pytest

from finagent.cli import output
from finagent.settings import Settings

TRADES = "Trade Date,Side,Ticker,Shares,Price"
BUY = "2024-01-16,Buy,KO,10,60"
POLISH = "Kiedy,Co,Papier,Ile,Po ile,Razem\n2024-01-15,Nabycie,KO,3,60.5,181.5\n2024-02-15,Zbycie,KO,2,70.5,141\n"


def options(message):
    return [f"--map={each}" for each in re.findall(r'--map "([^"]+)"', message)]


@pytest.mark.parametrize(
    ("text", "held"),
    [
        (
            "Date de transaction,Type de transaction,Symbole,Quantité,Prix,Devise du prix\n"
            "2024-01-15,ACHAT,RY.TO,10,130,CAD\n2024-05-23,DIVIDENDE,RY.TO,10,,CAD\n",
            {"RY:TSE": (10, 1300, "CAD")},
        ),
        (
            "Transaction Date,Action,Symbol,Quantity,Price,Net Amount,Currency,Activity Type\n"
            "2025-01-02,CON,,0,0,3500,CAD,Deposits\n2025-01-06,Buy,XEQT.TO,100,34,-3400,CAD,Trades\n"
            "2025-03-31,DIV,XEQT.TO,0,0,36,CAD,Dividends\n2025-03-31,REI,XEQT.TO,1,0,-34,CAD,Dividend reinvestment\n",
            {"XEQT:TSE": (101, 3434, "CAD")},
        ),
        (
            "Symbol,Action,Fill qty,Fill price,Currency,Exec time,Total value,Commission,Account\n"
            "KO,Buy,10,60,USD,16 Jan 2024 09:31:00 AM,600,4.95,5001\n",
            {"KO:NYSE": (10, 604.95, "USD")},
        ),
        (
            f"{TRADES},Description\n{BUY},\n2024-03-01,Reorganization,KO,20,,STK SPLIT ON 10 SHS\n",
            {"KO:NYSE": (30, 600, "USD")},
        ),
        (f"{TRADES},Fee (BPS)\n{BUY},39\n", {"KO:NYSE": (10, 600, "USD")}),
        ("symbol,quantity,cost basis ($000)\nKO,100,6.5\n", {"KO:NYSE": (100, 6500, "USD")}),
        (f"{TRADES},Amount,Currency,FX Rate\n{BUY},480,USD,1.25\n", {"KO:NYSE": (10, 600, "USD")}),
        (
            f"{TRADES},Amount,Currency,FX Rate\n2024-01-16,Buy,AAPL,10,60,480,GBP,1.25\n",
            {"AAPL:NASDAQ": (10, 480, "GBP")},
        ),
        (
            f"{TRADES},Asset type,Strike\n{BUY},Stock,\n2024-01-17,Sell,KO,1,0.5,Option,65\n",
            {"KO:NYSE": (10, 600, "USD"), "KO 65 OPTION": (-1, -50, "USD")},
        ),
        (
            "Date,Symbol,Side,Status,Filled,Total Qty,Price\n2024-01-16,KO,Buy,Cancelled,0,9,50\n"
            "2024-01-17,KO,Buy,Cancelled,3,9,60\n",
            {"KO:NYSE": (3, 180, "USD")},
        ),
        (
            "Date,Description,Symbol,Quantity,Amount\n2024-01-16,Bought 10 KO at the market,KO,10,-600\n"
            "2024-02-16,Sold 4 KO at the market,KO,4,260\n",
            {"KO:NYSE": (6, 360, "USD")},
        ),
        (f"{TRADES},Detail\n{BUY},Buy to open\n2024-02-16,,KO,4,,Transfer out\n", {"KO:NYSE": (6, 360, "USD")}),
        (
            f"{TRADES},Fee,Currency,Amount,Currency\n{BUY},50,NOK,-6050,NOK\n",
            {"KO:NYSE": (10, 6050, "NOK")},
        ),
        ("Security,Shares\nCoca-Cola / US1912161007,10\n", {"KO:NYSE": (10, None, "USD")}),
        ("Ticker,Shares,Sector\nKO,10,Drinks\nKO,5,Drinks\n", {"KO:NYSE": (15, None, "USD")}),
    ],
    ids=lambda value: value[:60] if isinstance(value, str) else "",
)
def test_an_unknown_layout_that_is_understood(portfolio, text, held):
    run = portfolio.load(text)
    assert portfolio.held() == held, run.err


@pytest.mark.parametrize(
    ("text", "cause", "mapping", "quantity"),
    [
        (f"{TRADES}\n{BUY}\n2024-02-16,Offload,KO,4,65\n", "'Offload' is not known", "sell=Offload", 6),
        (f"{TRADES}\n{BUY}\n2024-02-16,Transfer,KO,4,\n", "came or went", "transfer_out=Transfer", 6),
        (f"{TRADES}\n{BUY}\n2024-02-16,Dividend,KO,1,61\n", "already held", "reinvest=Dividend", 11),
        (f"{TRADES},Net shares kept\n{BUY},7\n", "the true quantity", "quantity=Net shares kept", 7),
        (f"{TRADES},State\n{BUY},Done\n{BUY},Cancelled\n", "not carried out", "status=State", 10),
        (f"{TRADES},Total\n{BUY},95\n", "does not come to Total", "ignore=Total", 10),
        (f"{TRADES},Total Shares\n{BUY},10\n{BUY},25\n", "do not add up", "ignore=Total Shares", 20),
        (f"{TRADES},Paid in\n{BUY},USD\n", "may give the currency", "currency=Paid in", 10),
        (f"{TRADES}\n{BUY}\n2024-02-16,Assignment,KO,100,50\n", "said of options", "buy=Assignment", 110),
        (f"{TRADES}\n{BUY}\n2024-02-16,Tax,KO,3,61\n", "shares that it moved", "transfer_out=Tax", 7),
        (f"{TRADES},Total\n{BUY},600\n2024-02-16,Distribution,KO,9,,\n", "no money", "split=Distribution", 19),
        (
            "Date,Ticker,Shares,Price,Via\n2024-01-16,KO,10,60,Hier\n2024-02-16,PEP,4,65,Dort\n",
            "which rows are purchases",
            "ignore=Via",
            10,
        ),
        ("Ticker,Shares,Where\nKO,10,Home\nKO,5,Away\n", "which rows are purchases", "ignore=Where", 15),
        ("Ticker,Shares,Price,Jour\nKO,10,60,2024-01-16\nKO,-4,65,2024-02-16\n", "may date", "date=Jour", 6),
    ],
    ids=lambda value: value if isinstance(value, str) and "=" in value else "",
)
def test_what_could_change_the_holdings_is_not_guessed(portfolio, text, cause, mapping, quantity):
    run = portfolio.load(text)
    assert (run.status, portfolio.rows()) == (2, [])
    assert cause in run.err
    assert mapping.partition("=")[2] + '"' in run.err
    portfolio.load(text, "--map", mapping)
    assert portfolio.held()["KO:NYSE"][0] == quantity


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Trade Date,Ticker,Shares,Amount\n2024-01-16,KO,10,-600\n2024-02-16,KO,4,260\n", "says Buy or Sell"),
        (f"{TRADES},Amount\n{BUY},-600\n{BUY},-600\n{BUY},600\n", "against the trade (line 4)"),
        (f"{TRADES},Amount\n2024-01-16,Buy,KO,1,0.5,50\n", "as an option's is"),
        ("Date,Action,Symbol,Quantity,Amount\n2024-01-16,Get,KO,10,600\n2024-04-01,Dividend,KO,,4\n", "No trade"),
        (f"{TRADES}\n{BUY}\n2024-02-16,Merger,KO,10,\n2024-02-16,Merger,PEP,4,\n", "takes none away"),
        ("Date,Ticker,Shares,Price,Debit,Credit\n2024-01-16,KO,9,6,54,\n2024-02-16,KO,4,6,,24\n", "a column Action"),
        ("Booked,Date,Type,Amount\nx,2024-01-16,Deposit,600\n", "no column for the symbol or the quantity"),
        ("symbol,quantity,cost basis\nAAPL,100,15,250.75\n", "more cells than the header"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_file_that_contradicts_its_reading_is_refused(portfolio, text, cause):
    run = portfolio.load(text)
    assert (run.status, portfolio.rows()) == (2, [])
    assert cause in run.err


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("Symbol,Quantity,Cost basis\nKO,10,600\nAAPL,1,150\nTotal,,{}\n", ("do not add up", 750, 950)),
        (f"{TRADES},Amount,Balance\n{BUY},-600,1400\n{BUY},-600,{{}}\n", ("does not follow", 800, 300)),
        ("Symbol,Quantity,Last price,Value\nKO,{},60,6000\n", ("far from Value", 100, 10)),
        (f"{TRADES}\n{BUY}\n2024-02-16,Sell,KO,1,{{}}\n", ("times another", 65, 0.5)),
    ],
    ids=["a total", "a balance", "a value", "a price"],
)
def test_a_figure_that_does_not_reconcile_is_named(portfolio, text, doubt):
    words, right, wrong = doubt
    assert words not in portfolio.load(text.format(right), "--dry-run").err
    assert words in portfolio.load(text.format(wrong), "--dry-run").err


def test_the_likeliest_columns_are_named_and_work(portfolio):
    given = options(portfolio.load(POLISH).err)
    assert given == [f"--map={x}" for x in ("symbol=Papier", "quantity=Ile", "date=Kiedy", "action=Co", "price=Po ile")]
    assert "'Zbycie' is not known" in portfolio.load(POLISH, *given).err
    portfolio.load(POLISH, *given, "--map=buy=Nabycie", "--map=sell=Zbycie")
    assert portfolio.held() == {"KO:NYSE": (1, 60.5, "USD")}


def test_an_account_named_once_holds_the_rows_below_it(portfolio):
    portfolio.load("Account,Symbol,Quantity\nIRA,KO,1\n,AAPL,2\nJoint,KO,3\n,MSFT,4\n")
    assert [(x["account"], x["quantity"]) for x in portfolio.rows()] == [
        ("IRA", 2),
        ("IRA", 1),
        ("Joint", 3),
        ("Joint", 4),
    ]


@pytest.fixture
def typing(monkeypatch):
    def answer(*lines):
        monkeypatch.setattr(output, "asker", lambda: bool)
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))

    return answer


def test_a_terminal_asks_once_and_remembers(portfolio, typing):
    typing("", "", "", "", "Po ile", "what", "1", "sell", "eur", "y", "Makler")
    run = portfolio.load(POLISH)
    assert "Nabycie, Zbycie" in run.err
    assert "Columns not used: Razem" in run.err
    typing()
    run = portfolio.load(POLISH + "2024-03-15,Nabycie,KO,4,60,240\n")
    assert "(Makler): added 1 transaction to Makler; 2 already there" in run.out
    assert portfolio.held() == {"KO:NYSE": (5, 300.5, "EUR")}


@pytest.mark.parametrize("lines", [("", ""), ("", "", "", "", "", "buy", "sell", "", "n")], ids=["cut short", "no"])
def test_answers_that_end_without_a_yes_change_nothing(portfolio, typing, lines):
    typing(*lines)
    assert (portfolio.load(POLISH).status, portfolio.rows()) == (2, [])
    assert not (Settings().home / "layouts").exists()


@pytest.mark.parametrize(
    ("first", "cause"),
    [("format = 1", ""), ("format = 2", "newer finagent"), ("format =", "cannot be used"), ("", "format: Field")],
)
def test_a_layout_written_by_hand(portfolio, first, cause):
    (folder := Settings().home / "layouts").mkdir(parents=True)
    (folder / "mine.toml").write_text(
        f'{first}\nname = "Mine"\nheader = ["Papier", "Ile"]\nmap = ["symbol=Papier", "quantity=Ile"]\n'
        'decimal = "comma"\ncurrency = "USD"\n'
    )
    run = portfolio.load("Papier;Ile\nKO;1.500\n")
    assert [x["quantity"] for x in portfolio.rows()] == ([] if cause else [1500])
    assert cause in run.err
