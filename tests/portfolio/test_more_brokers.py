import json
import re

import pytest

from tests.portfolio.layouts import FILES, FREETRADE, OFX


@pytest.mark.parametrize("name", FILES)
def test_a_layout_gives_its_holdings_once_and_survives_an_export(portfolio, name):
    text, held = FILES[name]
    run = portfolio.load(text)
    assert f"({name.partition(',')[0]}): added" in run.out, run.err
    assert "NOT understood" not in run.out, run.err
    assert not re.search("add up|not quantity times|More shares left|is against", run.err)
    assert portfolio.held() == held
    assert "added nothing" in portfolio.load(text).out
    exported = portfolio("export").out
    portfolio("undo")
    portfolio.load(exported)
    assert portfolio.held() == held


@pytest.mark.parametrize(
    ("name", "dividends"),
    [
        ("OFX", [(6, "USD")]),
        ("Freetrade", [(0.17, "GBP")]),
        ("eToro", [(4.6, "USD")]),
        ("Merrill", [(48, "USD")]),
        ("E*TRADE", [(60, "USD")]),
        ("Questrade", [(36, "CAD")]),
        ("Wealthsimple", [(3.6, "CAD")]),
    ],
)
def test_a_dividend_is_recorded_once_in_its_currency(portfolio, name, dividends):
    portfolio.load(FILES[name][0])
    assert portfolio.amounts("dividend") == dividends


def test_a_total_under_compact_dates_is_no_purchase(portfolio):
    text, held = FILES["Yahoo"]
    portfolio.load(text + "Total,600,,,,,,,,20240116,150.5,10,1,,,\n")
    assert portfolio.held() == held


def test_ofx_in_xml_reads_like_the_older_form(portfolio):
    body = re.sub(r"<(\w+)>([^<\n]+)", r"<\1>\2</\1>", OFX[OFX.index("<OFX>") :])
    portfolio.load(f'<?xml version="1.0"?>\n<?OFX OFXHEADER="200" VERSION="220"?>\n{body}', name="f.qfx")
    assert portfolio.held() == FILES["OFX"][1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("OFXHEADER:100\n", "cut short"), (OFX[:900], "cut short"), ("<OFX><BANKMSGSRSV1></OFX>", "no investments")],
    ids=["a header", "half", "a bank's"],
)
def test_an_ofx_file_without_investments_is_refused(portfolio, text, cause):
    run = portfolio.load(text, name="f.qfx")
    assert (run.status, portfolio.rows()) == (2, [])
    assert cause in run.err


def test_a_sale_closes_a_position_that_an_earlier_file_opened(portfolio):
    header = "Date,Type,Details,Amount,Units,Position ID\n"
    portfolio.load(header + "15/01/2024,Open Position,KO/USD,120,2,72\n")
    portfolio.load(header + "16/02/2024,Position closed,KO/USD,130,2,72\n")
    assert portfolio.rows() == []


def test_a_file_once_imported_as_an_own_sheet_is_not_counted_twice_in_silence(portfolio):
    portfolio.load("Date,Action,Symbol,Quantity,Price,Currency\n2024-02-23,buy,TSCO.L,100,2.8,GBP\n")
    assert "also in the account default" in portfolio.load(FREETRADE).err


# What each file's message asks for.
ADVICE = {"traderepublic.csv": ["--decimal", "comma"]}
# Where the directory knows the instrument by another symbol, or the file has more than its shares.
OTHERWISE = {"ALW": "ATST", "NKE CFD 0000000018": None}


def test_other_peoples_files_give_their_quantities(portfolio, recordings):
    folder = recordings / "brokers-more"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        run = portfolio("import", folder / name, *ADVICE.get(name, ()))
        assert (run.status, "NOT understood" in run.out) == (0, False), run.err
        held = {}
        for row in portfolio.rows():
            ticker = row["symbol"].partition(":")[0].removesuffix("-USD")
            if ticker := OTHERWISE.get(ticker, ticker):
                held[ticker] = held.get(ticker, 0) + row["quantity"]
        if expected["holdings"] is not None:
            wanted = {symbol.upper(): count for symbol, count in expected["holdings"].items() if count > 0}
            assert held == pytest.approx(wanted), name
        portfolio("undo")
