"""Importing twice, undoing, editing, exporting, and the file that holds it all."""

import csv
import io
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from finagent.portfolio.store import database_path, has_data
from finagent.settings import Settings

HEADER = "Date,Action,Symbol,Quantity,Price,Fees,Currency\n"
BUY = "2024-01-15,Buy,KO,10,60,1,USD\n"
LATER = "2024-02-15,Buy,KO,10,70,1,USD\n"


def query(sql):
    with closing(sqlite3.connect(database_path(Settings()))) as database:
        return database.execute(sql).fetchall()


def test_sales_take_the_oldest_shares_and_fees_are_part_of_cost(portfolio):
    portfolio.load(HEADER + "2024-03-15,Sell,KO,15,80,1,USD\n" + LATER + BUY)
    assert portfolio.rows() == [
        {"account": "default", "symbol": "KO:NYSE", "quantity": 5, "cost": 350.5, "currency": "USD"}
    ]
    assert query("SELECT symbol, quantity, cost FROM holdings") == [("KO:NYSE", 5, 350.5)]
    assert query("SELECT sum(amount), sum(fees), max(date) FROM transactions") == [(-103, 3, "2024-03-15")]


def test_fractions_add_up_exactly(portfolio):
    rows = "2024-01-15,Buy,KO,0.1,60,,USD\n2024-01-16,Buy,KO,0.2,60,,USD\n2024-01-17,Sell,KO,0.3,60,,USD\n"
    assert portfolio.load(HEADER + rows).err == ""
    assert portfolio.rows() == []


def test_identical_trades_both_count_and_an_overlap_adds_only_what_is_new(portfolio):
    portfolio.load(HEADER + BUY * 2)
    assert "added 2 transactions to default; 2 already there" in portfolio.load(HEADER + BUY * 3 + LATER).out
    assert portfolio.held()["KO:NYSE"][0] == 40


def test_trades_that_differ_only_in_their_id_both_count(portfolio):
    for number in (1, 2, 1):
        portfolio.load(f"Trade ID,{HEADER}{number},{BUY}")
    portfolio.load(HEADER + BUY)
    assert portfolio.held()["KO:NYSE"][0] == 20


def test_a_corrected_sheet_is_noticed_and_can_replace_the_old(portfolio):
    portfolio.load(HEADER + BUY + LATER)
    corrected = HEADER + BUY + LATER.replace(",10,", ",12,")
    assert "2024-02-15 buy KO:NYSE. They still count" in portfolio.load(corrected, "--dry-run").err
    portfolio.load(corrected, "--replace")
    assert portfolio.held()["KO:NYSE"][0] == 22
    portfolio("undo")
    assert portfolio.held()["KO:NYSE"][0] == 20


def test_later_positions_replace_earlier_ones_of_the_same_account_only(portfolio):
    portfolio.load("Symbol,Quantity\nKO,5\nMSFT,1\n", "--as-of", "2024-01-31")
    portfolio.load("Symbol,Quantity\nAAPL,2\n", "--account", "Pension")
    assert "replace the earlier ones of default" in portfolio.load("As of 2024-02-29\nSymbol,Quantity\nKO,8\n").err
    assert "has newer positions" in portfolio.load("Symbol,Quantity\nKO,1\n", name="held 2023-12-31.csv").err
    assert {symbol: row[0] for symbol, row in portfolio.held().items()} == {"KO:NYSE": 8, "AAPL:NASDAQ": 2}
    portfolio("undo")
    assert portfolio.held().keys() == {"KO:NYSE", "MSFT:NASDAQ", "AAPL:NASDAQ"}


def test_a_sale_without_its_purchase_opens_nothing_and_is_said(portfolio):
    run = portfolio.load(HEADER + "2024-01-02,Sell,KO,4,50,,USD\n" + BUY)
    assert "More shares left than the history shows arriving: 4 KO:NYSE" in run.err
    assert portfolio.held() == {"KO:NYSE": (10, 601, "USD")}


def test_shares_moved_between_accounts_keep_their_cost(portfolio):
    portfolio.load(
        f"Account,{HEADER}A,{BUY}A,2024-03-01,Transfer out,KO,10,,,USD\nB,2024-03-05,Transfer in,KO,10,,,USD"
    )
    assert [(x["account"], x["cost"]) for x in portfolio.rows()] == [("B", 601)]


@pytest.mark.parametrize(
    ("cells", "quantity"),
    [
        ("Split,KO,3:1", 21),
        ("Split,KO,3", 21),
        ("Split,KO,63", 70),
        ("Reverse split,KO,1 for 7", 1),
        ("4-for-1 split,KO,", 28),
    ],
)
def test_a_split_in_a_sheet_keeps_the_cost(portfolio, cells, quantity):
    portfolio.load(f"{HEADER}2024-01-15,Buy,KO,7,60,,USD\n2024-03-01,{cells},,,\n")
    assert portfolio.held() == {"KO:NYSE": (quantity, 420, "USD")}


@pytest.mark.parametrize(
    ("cells", "said"),
    [("Split,KO,2", "2 was read as 2 for 1, so that 10 KO:NYSE became 20"), ("Bonus,KO,2", "as the shares added")],
)
def test_a_split_of_one_figure_says_how_it_was_read(portfolio, cells, said):
    assert said in portfolio.load(f"{HEADER}{BUY}2024-03-01,{cells},,,\n").err


def test_a_split_in_two_rows_is_of_shares(portfolio):
    run = portfolio.load(f"{HEADER}{BUY}2024-03-01,Split,KO,-10,,,\n2024-03-01,Split,KO,20,,,\n")
    assert (run.err, portfolio.held()["KO:NYSE"][0]) == ("", 20)


def test_a_split_that_could_be_a_ratio_or_a_count_is_asked_about(portfolio):
    run = portfolio.load(f"{HEADER}{BUY}2024-03-01,Split,KO,10,,,\n")
    assert "Line 3: a split of 10 could be its ratio or a number of shares" in run.err


def test_looking_and_dry_runs_create_no_file(portfolio):
    assert "would add 1 transaction" in portfolio.load(HEADER + BUY, "--dry-run").out
    assert (portfolio.rows(), has_data(Settings()), portfolio("undo").status) == ([], False, 2)
    assert not database_path(Settings()).exists()
    portfolio.load(HEADER + BUY)
    assert has_data(Settings())
    portfolio("undo")
    assert not has_data(Settings())


def test_one_bad_file_stops_the_whole_import(portfolio):
    Path("good.csv").write_text(HEADER + BUY)
    run = portfolio("import", "good.csv", "missing.csv")
    assert (run.status, portfolio.rows()) == (2, [])
    assert "missing.csv: It cannot be read" in run.err


def test_editing_by_hand(portfolio):
    portfolio.load("Symbol,Quantity,Cost basis\nKO,5,250\nMy fund,2,20\n", "--account", "ISA")
    assert "Added to ISA: buy 2 KO:NYSE for 121.00 USD" in portfolio("add", "buy", "ko", 2, 60, "--fees", 1).out
    portfolio("add", "buy", "ko", 2, 60, "--fees", 1)
    assert portfolio("rename", "my fund", "vt").out == "MY FUND is now VT:NYSEARCA.\n"
    assert portfolio.held() == {"KO:NYSE": (9, 492, "USD"), "VT:NYSEARCA": (2, 20, "USD")}
    portfolio("remove", "--id", portfolio("transactions", "KO").out.splitlines()[-1].split()[0])
    portfolio("remove", "VT")
    assert portfolio.held() == {"KO:NYSE": (7, 371, "USD")}
    assert portfolio("undo").out == "Undid the removal of VT.\n"
    assert "VT:NYSEARCA" in portfolio.held()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("add buy KO", "Nothing was added: it has no quantity"),
        ("add steal KO 1 5", "the action 'steal' is not known"),
        ("add buy KO 1 5 --date 01/02/2024", "could be 2 January 2024 or 1 February 2024. Write it as"),
        ("remove", "Say what to remove"),
        ("remove MSFT", "The portfolio has no MSFT"),
        ("remove --account Roth", "Accounts: default"),
        ("remove --id 99", "There is no entry 99"),
        ("import file.csv --map lots", "--map takes FIELD=COLUMN"),
        ("import file.csv --map fees=Lots", "It has no column named Lots"),
        ("import file.csv --currency XYZ", "'XYZ' is not a currency"),
        ("export file.csv", "Give --force"),
    ],
)
def test_a_wrong_command_changes_nothing(portfolio, arguments, cause):
    portfolio.load(HEADER + BUY)
    run = portfolio(*arguments.split())
    assert (run.status, portfolio.held()) == (2, {"KO:NYSE": (10, 601, "USD")})
    assert cause in run.err


def test_a_split_added_twice_counts_once_and_a_ticker_means_the_listing_held(portfolio):
    portfolio("add", "buy", "SAP", 1, 90, "--currency", "EUR", "--date", "2024-01-15")
    for _ in range(2):
        portfolio("add", "split", "SAP", "3:1", "--date", "2024-03-01")
    assert portfolio.held() == {"SAP:ETR": (3, 90, "EUR")}


def test_an_export_has_no_formulas_and_reads_back(portfolio):
    portfolio.load("Account,Symbol,Name,Quantity\n@home,=1+1,+2;=3,1.2345\n@home,KO,-Cola,-2\n")
    rows = portfolio.rows()
    portfolio("export", "out.csv")
    cells = [cell for row in csv.reader(io.StringIO(Path("out.csv").read_text("utf-8-sig"))) for cell in row]
    assert [part for cell in cells for part in cell.split(";") if part.startswith(tuple("=+-@"))] == ["-2"]
    portfolio("undo")
    portfolio("import", "out.csv")
    assert portfolio.rows() == rows


def test_a_newer_format_is_refused_and_left_alone(portfolio):
    portfolio.load(HEADER + BUY)
    query("PRAGMA user_version = 99")
    before = database_path(Settings()).read_bytes()
    for run in (portfolio("holdings"), portfolio("show"), portfolio("undo"), portfolio.load(HEADER + LATER)):
        assert run.status == 2
        assert "newer finagent (format 99" in run.err
    assert database_path(Settings()).read_bytes() == before


def test_a_damaged_database_is_named(portfolio):
    portfolio.load(HEADER + BUY)
    database_path(Settings()).write_text("not a database, " * 100)
    assert "portfolio.db cannot be used (file is not a database)" in portfolio("holdings").err


KILLED_AT_THE_COMMIT = """
import os, sqlite3, sys
from finagent.cli.main import main

def connect(*arguments, real=sqlite3.connect, **options):
    database = real(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")
    database.set_trace_callback(lambda sql: sql == "COMMIT" and os._exit(9))
    return database

sqlite3.connect = connect
main(sys.argv[1:])
"""


def test_a_killed_import_leaves_the_old_portfolio_whole(portfolio):
    portfolio.load(HEADER + BUY)
    before = database_path(Settings()).read_bytes()
    Path("big.csv").write_text(HEADER + LATER * 2000)
    command = [sys.executable, "-c", KILLED_AT_THE_COMMIT, "portfolio", "import", "big.csv", "--replace"]
    assert subprocess.run(command, check=False).returncode == 9
    assert database_path(Settings()).read_bytes() != before, "the kill came before anything was written"
    assert portfolio.held() == {"KO:NYSE": (10, 601, "USD")}
    assert query("PRAGMA integrity_check") == [("ok",)]


def test_an_export_guards_the_broker_and_reads_it_back(portfolio):
    portfolio.load(HEADER + BUY)
    edited = portfolio("export").out.replace(",\n", ",=1+1\n")
    portfolio.load(edited, "--replace")
    exported = portfolio("export").out
    assert exported.endswith(",'=1+1\n")
    portfolio.load(exported, "--replace")
    assert portfolio("export").out == exported


def test_undo_takes_back_the_name_that_an_import_gave_an_account(portfolio):
    schwab = "Date,Action,Symbol,Quantity,Price,Fees & Comm,Amount\n01/15/2024,Buy,{},1,$60.00,,-$60.00\n"
    portfolio.load(schwab.format("KO"))
    portfolio.load(HEADER + LATER, "--account", "Joint_XXX123")
    before = portfolio("export").out
    portfolio.load(schwab.format("PEP"), name="Joint_XXX123_Transactions.csv")
    assert {x["account"] for x in portfolio.rows()} == {"Joint_XXX123"}
    portfolio("undo")
    assert portfolio("export").out == before
    assert query("SELECT account FROM holdings ORDER BY 1") == [("Joint_XXX123",), ("Schwab",)]


@pytest.mark.parametrize(
    "files",
    [
        (HEADER + BUY, "Symbol,Quantity\nAAPL,2\n"),
        ("Symbol,Quantity\nAAPL,2\n", HEADER + BUY),
        ("Symbol,Quantity\nKO,10\nAAPL,1\n", "Symbol,Quantity\nAAPL,2\n"),
    ],
    ids=["transactions first", "positions first", "positions twice"],
)
def test_a_holding_that_positions_lack_is_named_with_the_remedy(portfolio, files):
    portfolio.load(files[0])
    assert "lack them: KO:NYSE. If you still hold them, run `finagent portfolio undo`" in portfolio.load(files[1]).err
    portfolio("undo")
    assert "lack them" not in portfolio.load(files[1], "--account", "Other").err
    assert {x["symbol"] for x in portfolio.rows()} == {"KO:NYSE", "AAPL:NASDAQ"}


def test_positions_need_not_list_what_was_sold_or_bought_later(portfolio):
    portfolio.load(f"{HEADER}{BUY}2024-02-01,Sell,KO,10,60,,USD\n2024-04-01,Buy,MSFT,1,400,,USD\n")
    assert "lack them" not in portfolio.load("Symbol,Quantity\nAAPL,2\n", "--as-of", "2024-03-01").err


def test_two_lists_of_positions_in_one_import_need_accounts_or_dates(portfolio):
    for name, symbol in (("a", "KO"), ("b", "AAPL")):
        Path(f"{name}.csv").write_text(f"Symbol,Quantity\n{symbol},2\n")
    run = portfolio("import", "a.csv", "b.csv")
    assert (run.status, portfolio.rows()) == (2, [])
    assert "a.csv and b.csv list different positions for the account default" in run.err
    assert portfolio("import", "a.csv", "a.csv").status == 0
    assert portfolio("import", "a.csv", "b.csv").status == 2
    dated = [Path("a.csv").rename("a 2024-01-31.csv"), Path("b.csv").rename("b 2024-02-29.csv")]
    assert "lack them: KO:NYSE" in portfolio("import", *dated, "--replace").err
    assert portfolio.held().keys() == {"AAPL:NASDAQ"}
