"""People's own sheets, in the ways they are saved."""

import io
from datetime import date

import pytest
from openpyxl import Workbook

from finagent.portfolio.reading import files

HEADER = "Date,Action,Symbol,Quantity,Price,Fees,Currency\n"
PLAIN = HEADER + "2024-01-15,Buy,KO,1500,60.25,5,USD\n2024-02-03,Sell,KO,500,61.5,2,USD\n"
HELD = {"KO:NYSE": (1000, 60253.33, "USD")}


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def dated(first, second):
    return PLAIN.replace("2024-01-15", first).replace("2024-02-03", second)


SPELLINGS = {
    "plain": PLAIN,
    "byte order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16 with tabs": PLAIN.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": PLAIN.encode("utf-16-le"),
    "old Mac line ends": PLAIN.replace("\n", "\r").encode(),
    "lower case and spaces": PLAIN.lower().replace(",", " , "),
    "title, empty and total rows": f"sep=,\nMy trades\nSaved,2024-05-01\n\n{PLAIN},,,,,,\nTotal,,,2000,,7,\n",
    "a repeated header": PLAIN.replace("2024-02-03", HEADER + "2024-02-03"),
    "whole lines in quotes": "".join(f'"{line}"\n' for line in PLAIN.splitlines()),
    "Markdown": "|" + PLAIN.replace(",", " | ").replace("\n", "|\n|").replace("|\n", "|\n|---|:--|\n", 1),
    "German": "Datum;Typ;Symbol;Stück;Kurs;Gebühren;Währung\r\n15.01.24;Kauf;KO;1.500;60,25;5;USD\r\n"
    "03.02.24;Verkauf;KO;500;61,5;2;USD\r\n".encode("cp1252"),
    "signs and brackets": "Trade Date,Side,Ticker,Shares,Price ($),Total\n"
    '1/15/2024,B,$KO,"1,500",$60.25,"($90,380.00)"\n2/3/2024,S,KO,(500),$61.50,"$30,748.00"\n',
    "totals before fees": "Date,Type,Ticker,Qty,Price,Total,Fee\n"
    "2024-01-15,buy,KO,1500,60.25,90375,5\n2024-02-03,sell,KO,500,61.5,30750,2\n",
    "an action under any name": PLAIN.replace("Action", "What I did"),
    "signed quantities": "Date,Symbol,Type,Quantity,Price,Fees\n"
    "2024-01-15,KO,Stock,1500,60.25,5\n2024-02-03,KO,Stock,-500,61.5,2\n",
    "names for symbols": PLAIN.replace("KO", "Coca-Cola"),
    "day first": dated("15/01/2024", "03/02/2024"),
    "month names": dated('"Jan 15, 2024"', "3-Feb-24"),
    "serial dates": dated("45306", "45325"),
    "times": dated("2024-01-15T09:30:00-05:00", "2024/02/03 4:05 PM"),
    "workbook": workbook(
        Notes=[["Remember the tax return"]],
        Trades=[
            [],
            [None, *HEADER.strip().split(",")],
            [None, date(2024, 1, 15), "Buy", "KO", 1500, 60.25, 5, "USD"],
            [None, date(2024, 2, 3), "Sell", "KO", 500, 61.5, 2, "USD"],
        ],
    ),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_same_transactions(portfolio, content):
    run = portfolio.load(content)
    assert "NOT" not in run.out, run.err
    assert portfolio.held() == HELD, run.err
    assert "added nothing" in portfolio.load(PLAIN).out


@pytest.mark.parametrize(
    ("text", "held"),
    [
        ("Symbol,Quantity,Avg cost,Currency\nVOD.L,1000,243.08,GBp", {"VOD:LON": (1000, 2430.8, "GBP")}),
        ("Symbol,Quantity,Avg cost\nVOD,1000,243.08p", {"VOD:LON": (1000, 2430.8, "GBP")}),
        ("Symbol,Quantity,Avg cost\nVOD,1000,£2.4308", {"VOD:LON": (1000, 2430.8, "GBP")}),
        (HEADER + "2024-01-15,buy,VOD,1000,243.08,9.95,GBP", {"VOD:LON": (1000, 243089.95, "GBP")}),
        (
            "Date,Action,Symbol,Quantity,Price,Total,Currency\n2024-01-15,buy,VOD,1000,243.08,2440.80,GBX",
            {"VOD:LON": (1000, 2440.8, "GBP")},
        ),
        ('Stock,Qty,Invested\nTCS,30,"₹1,02,000.50"', {"TCS:NSE": (30, 102000.5, "INR")}),
        ("Ticker,Shares,Cost (EUR)\nSAP,2,300", {"SAP:ETR": (2, 300, "EUR")}),
        ("Ticker,Shares,Cost,Currency\nSAP,2,$300,EUR", {"SAP:ETR": (2, 300, "EUR")}),
        ("Ticker,Shares,Cost,Currency\nAAPL,2,300,GBP", {"AAPL:NASDAQ": (2, 300, "GBP")}),
        ("Ticker,Shares,Cost,Currency\nBA,2,30,GBP", {"BA:LON": (2, 30, "GBP")}),
        ("Ticker,Shares,Cost,Price\nKO,100,55,60", {"KO:NYSE": (100, 5500, "USD")}),
        ("Ticker,Shares,Cost,Price\nKO,100,5500,60", {"KO:NYSE": (100, 5500, "USD")}),
        (
            "Ticker,Shares,Price,Value\nKO,100,60,6000\nCash,,,75.5",
            {"KO:NYSE": (100, None, "USD"), "CASH": (75.5, 75.5, "USD")},
        ),
        (
            "Symbol,Date acquired,Shares,Price,Cost basis,Value\nKO,2020-01-02,10,60,400,600",
            {"KO:NYSE": (10, 400, "USD")},
        ),
        ("Symbol,Shares\nCOST,2\nSum,2", {"COST:NASDAQ": (2, None, "USD")}),
        (HEADER + "2024-03-01,split,SAP,2:1,,,\n2024-01-15,buy,SAP,1,90,,EUR", {"SAP:ETR": (2, 90, "EUR")}),
        ("Coin,Units,Price paid\nBTC,0.015,40000", {"BTC-USD": (0.015, 600, "USD")}),
        ("Name,Ticker,Shares\nTotal,TTE.PA,3\nTotal,,3", {"TTE:EPA": (3, None, "EUR")}),
        (workbook(Held=[["Symbol", "Shares", "Cost basis"], ["KO", 1.234, 70]]), {"KO:NYSE": (1.234, 70, "USD")}),
    ],
    ids=lambda value: value[:70] if isinstance(value, str) else "",
)
def test_units_currencies_and_listings(portfolio, text, held):
    run = portfolio.load(text)
    assert portfolio.held() == held, run.err


def test_an_assumed_currency_is_said(portfolio):
    run = portfolio.load("Symbol,Quantity,Avg cost\nVOD.L,1000,243.08")
    assert "GBX (hundredths of GBP) was assumed for VOD.L" in run.err
    portfolio.load("Symbol,Quantity,Avg cost\nVOD.L,1000,2.5", "--currency", "GBP")
    assert portfolio.held() == {"VOD:LON": (1000, 2500, "GBP")}


def test_a_charge_that_was_not_counted_is_named_and_can_be_added(portfolio):
    text = "Date,Action,Symbol,# of Shares,Price,Fee,Transfer tax\n2024-01-15,buy,APPLE,1,100,1,2\n"
    assert "not added to cost: Transfer tax" in portfolio.load(text, "--dry-run").err
    portfolio.load(text, "--map", "fees=Transfer tax")
    assert portfolio.held() == {"AAPL:NASDAQ": (1, 103, "USD")}


def test_an_ambiguous_date_is_asked_about(portfolio):
    text = HEADER + "01/02/2024,Buy,KO,1,60,,USD\n"
    run = portfolio.load(text)
    assert run.status == 2
    assert "Line 2: 01/02/2024 could be 2 January 2024 or 1 February 2024" in run.err
    portfolio.load(text, "--dates", "dmy")
    assert "2024-02-01" in portfolio("transactions").out


def test_an_ambiguous_number_is_asked_about(portfolio):
    text = "Symbol;Quantity\nKO;1.500\n"
    assert "1.500 could be 1.500 or 1500" in portfolio.load(text).err
    assert portfolio.rows() == []
    portfolio.load(text, "--decimal", "comma")
    assert portfolio.held()["KO:NYSE"][0] == 1500


def test_an_unknown_layout_names_its_columns_and_can_be_mapped(portfolio):
    text = "Kiedy,Co,Papier,Ile,Po ile\n2024-01-15,Nabycie,KO,3,60\n"
    run = portfolio.load(text)
    assert run.status == 2
    assert all(part in run.err for part in ("Kiedy, Co, Papier, Ile, Po ile", "symbol and quantity", "--map"))
    mappings = ("date=Kiedy", "action=Co", "symbol=Papier", "quantity=Ile", "price=Po ile", "buy=Nabycie")
    portfolio.load(text, *(f"--map={each}" for each in mappings))
    assert portfolio.held() == {"KO:NYSE": (3, 180, "USD")}


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("2024-03-01,Buy,KO,ten,60,,USD", "'ten' under Quantity is not a number"),
        ("2024-03-01,Buy,KO,NaN,60,,USD", "'NaN' under Quantity is not a number"),
        ("2024-03-01,Buy,KO,1e99,60,,USD", "'1e99' under Quantity is not a number"),
        ("2024-03-01,Buy,KO,5k,60,,USD", "'5k' under Quantity is not a number"),
        ("2024-03-01,Buy,KO,1,500,60,,USD", "it has more cells than the header"),
        ("2024-03-01,Buy,KO,-1,60,,USD", "it buys a negative quantity"),
        ("2024-03-01,Buy,KO,1,,,USD", "it has no price and no amount"),
        ("2024-03-01,Buy,,1,60,,USD", "it has no symbol"),
        ("2024-03-01,Buy,KO,1,€60,,USD", "its price is marked as EUR, but its currency is USD"),
        ("2024-03-01,Borrow,KO,1,60,,USD", "the action 'Borrow' is not known"),
        ("2024-03-01,Adjustment,KO,1,60,,USD", "it has a quantity, but its action does not say"),
        ("2024-02-30,Buy,KO,1,60,,USD", "'2024-02-30' is not a date"),
        ("2099-01-01,Buy,KO,1,60,,USD", "its date, 2099-01-01, is in the future"),
        (",Buy,KO,1,60,,USD", "it has no date"),
        ("2024-03-01;Buy;KO;1;60;;USD", "it has no action"),
    ],
)
def test_a_row_that_is_not_understood_is_reported_with_its_line(portfolio, row, reason):
    run = portfolio.load(f"{PLAIN}\n{row}\n")
    assert "1 row NOT understood" in run.out
    assert f"Line 5: {reason}" in run.err
    assert portfolio.held() == HELD


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "It is empty"),
        (HEADER, "no rows to import"),
        (b"%PDF-1.7", "It is a PDF"),
        (b"PK\x03\x04broken", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old .xls"),
        (bytes(range(256)) * 8, "not a text file"),
        ("<html><body>Please log in</body></html>", "HTML"),
        (PLAIN.replace("Buy", '"Buy'), "quotation mark on line 2 is not closed"),
        ("Action,Symbol,Quantity,Price\nSell,KO,1,60", "no column for the date"),
        ("Date,Action,Symbol,Amount\n2024-01-15,Buy,KO,5", "no column for the quantity"),
        (dated("15/01/2024", "02/13/2024"), "Some dates put the day first and some the month"),
        (workbook(Jan=[["Symbol", "Qty"], ["KO", 1]], Feb=[["Symbol", "Qty"], ["KO", 2]]), "Jan, Feb with --sheet"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(portfolio, content, cause):
    run = portfolio.load(content)
    assert (run.status, portfolio.rows()) == (2, [])
    assert cause in run.err


def test_files_past_the_limits_are_refused(portfolio):
    assert "500,000 rows" in portfolio.load(HEADER + "\n" * files.MAX_ROWS).err
    with open("big.csv", "wb") as file:  # noqa: PTH123
        file.truncate(files.MAX_BYTES + 1)
    assert "limit of 50 MB" in portfolio("import", "big.csv").err


@pytest.mark.parametrize(("sign", "cost"), [("$", 1500), ("£", 1500), ("₹", 1500), ("€", None), ("R$", None)])
def test_a_leading_sign_may_settle_that_a_comma_groups_thousands(portfolio, sign, cost):
    run = portfolio.load(f'symbol,quantity,cost basis\nAAPL,10,"{sign}1,500"\nMSFT,5,"{sign}2,000"\n')
    assert [x["cost"] for x in portfolio.rows()] == ([cost, 2000] if cost else [])
    assert ("--decimal" in run.err) == (cost is None)


def test_a_column_of_decimal_commas_outranks_a_leading_sign(portfolio):
    portfolio.load("symbol;quantity;cost basis\nAAPL;1;$1,500\nMSFT;1;$2,25\n")
    assert [x["cost"] for x in portfolio.rows()] == [1.5, 2.25]


@pytest.mark.parametrize(
    "names",
    [
        "Buy Date,Buy Price,Sell Date,Sell Price",
        "Purchase date,Price,Sale date,Sale price",
        "Date bought,Price paid,Date sold,Sold price",
        "Entry Date,Entry Price,Exit Date,Exit Price ($)",
        "Open Date,Open Price,Close Date,Close Price",
        "Date (buy),Price (buy),Date (sell),Price (sell)",
    ],
)
def test_a_sale_beside_its_purchase_is_a_second_transaction(portfolio, names):
    # Only the sale's date tells that days come first.
    text = f"Symbol,Shares,{names}\nKO,10,02/01/2024,60,15/03/2024,70\nAAPL,2,03/01/2024,150,-,\n"
    assert "added 3 transactions" in portfolio.load(text).out
    assert portfolio.held() == {"AAPL:NASDAQ": (2, 300, "USD")}
    assert "2024-03-15,,default,sell,KO:NYSE,,,10,70,USD,,700,USD" in portfolio("export").out
    assert "added nothing" in portfolio.load(text).out


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("Symbol,Shares,Date acquired,Cost basis,Date sold,Proceeds\nKO,10,2024-01-02,600,2024-03-15,700", [-600, 700]),
        (
            "Symbol,Shares,Buy date,Buy price,Fees,Sell date,Shares sold,Sell price,Sell fees\n"
            "KO,10,2024-01-02,60,1,2024-03-15,4,70,2",
            [-601, 278],
        ),
        ("Symbol,Shares,Buy date,Buy price,Sell date,Sell price\nVOD,10,2024-01-02,£2,2024-03-15,3", [-20, 30]),
        (
            "Date,Action,Symbol,Shares,Buy price,Sell price\n2024-01-02,Buy,KO,10,60,\n2024-03-15,Sell,KO,10,60,70",
            [-600, 700],
        ),
    ],
    ids=["proceeds", "a part, with fees", "the purchase's unit", "a price for each side"],
)
def test_a_sale_has_its_own_figures(portfolio, text, amounts):
    run = portfolio.load(text)
    assert [float(line.split(",")[11]) for line in portfolio("export").out.splitlines()[1:]] == amounts, run.err


@pytest.mark.parametrize(
    ("names", "cells", "cause"),
    [
        ("Sell Date,Sell Price", "2024-03-15,70", "sales under Sell Date, Sell Price"),
        ("Buy Date,Sell Date", "2024-01-02,2024-03-15", '--map "sell_price=ITS NAME"'),
        ("Buy Date,Sell Price", "2024-01-02,70", '--map "sell_date=ITS NAME"'),
        ("Buy Date,Sell Date,Sell Price", "2024-01-02,,70", "not the sale's date"),
        ("Buy Date,Sell Date,Sell Price", "2024-01-02,2024-03-15,", "not the sale's price"),
        ("Buy Date,Sell Date,Sell Price", "2024-01-02,2023-03-15,70", "dated before its purchase"),
    ],
)
def test_a_sale_that_cannot_be_read_is_not_held(portfolio, names, cells, cause):
    run = portfolio.load(f"Symbol,Shares,Buy Price,{names}\nKO,10,60,{cells}\n")
    assert (run.status, portfolio.rows()) == (2, [])
    assert cause in run.err


def test_a_ticker_of_two_companies_in_one_currency_is_not_guessed(portfolio):
    run = portfolio.load(PLAIN + "2024-01-15,buy,SAN,10,4,,EUR\n")
    assert "Line 4: SAN could be Sanofi (SAN:EPA) or Banco Santander (SAN:BME)" in run.err
    assert portfolio.held() == HELD


@pytest.mark.parametrize(
    ("column", "cell", "symbol"),
    [
        ("Name", "Santander", "SAN:BME"),
        ("Name", "Sanofi", "SAN:EPA"),
        ("ISIN", "ES0113900J37", "SAN:BME"),
        ("Exchange", "BME", "SAN:BME"),
    ],
)
def test_the_rest_of_a_row_tells_which_company_a_ticker_is(portfolio, column, cell, symbol):
    run = portfolio.load(f"Symbol,Quantity,Currency,{column}\nSAN,10,EUR,{cell}\n")
    assert list(portfolio.held()) == [symbol], run.err


def test_a_doubtful_ticker_is_named_and_a_plain_one_is_not(portfolio):
    run = portfolio.load("Symbol,Quantity\nTSCO,1\nKO,1\n")
    assert "were taken to be: Tractor Supply (TSCO:NASDAQ). If" in run.err


def test_a_sale_under_unknown_names_is_pointed_out_and_can_be_mapped(portfolio):
    text = "Symbol,Shares,Buy Date,Buy Price,Day of disposal,Price at sale\nKO,10,2024-01-02,60,2024-03-01,70\n"
    run = portfolio.load(text)
    assert (run.status, portfolio.rows()) == (2, [])
    assert '--map "sell_date=Day of disposal"' in run.err
    run = portfolio.load(text, "--map", "sell_date=Day of disposal", "--map", "sell_price=Price at sale")
    assert ("added 2 transactions" in run.out, portfolio.rows()) == (True, [])
