import sqlite3
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest

from finagent.market.service import Market
from finagent.portfolio import sql, store
from finagent.portfolio.entries import Entry
from finagent.settings import Settings
from finagent.tools.context import using
from finagent.tools.personal.database import query_database

ENDLESS = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) "


@pytest.fixture
def budget():
    path = Path("my #1 budget.db").absolute()
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""
            CREATE TABLE spending (category TEXT, amount REAL, "paid by" TEXT);
            INSERT INTO spending VALUES ('food', 0.1, 'me'), ('food', 0.2, NULL), ('rent', 900, 'a | b');
            CREATE VIRTUAL TABLE memos USING fts5 (body);
            INSERT INTO memos VALUES ('boiler repair');
            CREATE VIEW broken AS SELECT * FROM nowhere;
        """)
    return path


@pytest.fixture
def portfolio():
    def buy(symbol, quantity, amount, currency):
        day = date(2024, 3, 1)
        return Entry(day, "buy", "Main", symbol, quantity=Decimal(quantity), amount=Decimal(amount), currency=currency)

    with store.changing(Settings(), "test") as change:
        change.add([buy("KO:NYSE", 9, -540, "USD"), buy("SAP:ETR", 10, -1700, "EUR")])


def ask(query, path=None, **arguments):
    arguments = {"query": query, **({"database": "Budget"} if path else {}), **arguments}
    with using(Market(Settings(databases={"budget": path} if path else {}))):
        return query_database.tool.invoke({"type": "tool_call", "id": "1", "name": "query_database", "args": arguments})


def test_the_portfolio_is_the_default(portfolio):
    reply = ask("SELECT symbol, quantity, cost FROM holdings WHERE quantity > 9")
    assert reply.artifact["data"] == {
        "database": "portfolio",
        "columns": ["symbol", "quantity", "cost"],
        "rows": [["SAP:ETR", 10, 1700]],
        "truncated": False,
    }
    assert "SAP:ETR | 10 | 1700" in reply.text


def test_the_portfolios_traps_are_pointed_out(portfolio):
    assert "EUR, USD, which must not be added up" in ask("SELECT sum(amount) FROM transactions").text
    assert "Note" not in ask("SELECT currency, sum(amount) FROM transactions GROUP BY 1").text
    assert "LIKE 'KO:%'" in ask("SELECT count(*) FROM transactions WHERE symbol = 'KO'").text
    assert list(ask("schema").artifact["data"]["tables"]) == ["holdings", "transactions"]


def test_a_sum_that_leaves_out_unknown_costs_says_so(portfolio):
    query = "SELECT currency, sum(cost) FROM holdings GROUP BY 1"
    assert "Note" not in ask(query).text
    with store.changing(Settings(), "gift") as change:
        change.add([Entry(date(2024, 4, 1), "transfer", "Main", "PEP:NASDAQ", quantity=Decimal(5), currency="USD")])
    assert "USD | 540\nNote: The cost of some holdings is unknown" in ask(query).text


def test_a_newer_portfolio_is_refused(portfolio):
    with closing(sqlite3.connect(store.database_path(Settings()))) as db:
        db.execute(f"PRAGMA user_version = {store.FORMAT + 1}")
    assert "newer finagent" in ask("SELECT * FROM holdings").artifact["error"]


def test_a_missing_database_says_what_to_do(budget):
    assert "finagent portfolio import" in ask("SELECT 1").text
    assert "one of: budget" in ask("SELECT 1", budget, database="portfolio").text
    assert "no database named" in ask("SELECT 1", budget, database=str(budget)).text
    assert "is not at" in ask("SELECT 1", "gone.db").text
    assert not Path("gone.db").exists()
    budget.write_text("date,amount\n" * 20)
    assert "not a SQLite database" in ask("SELECT 1", budget).text


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("```sql\nSELECT count(*) FROM spending;\n```", [[3]]),
        ('SELECT "paid by" FROM spending WHERE category = "rent" -- it\'s "x"', [["a | b"]]),
        (
            "SELECT 'say \"drop\"', x'00ff', 1e999, CAST(x'ff' AS TEXT)",
            [['say "drop"', "<blob of 2 bytes>", "inf", "�"]],
        ),
        ("SELECT name FROM pragma_table_info('spending') LIMIT 1", [["category"]]),
        ("PRAGMA TABLE_INFO(memos)", [[0, "body", "", 0, None, 0]]),
        ("SELECT name FROM sqlite_master LIMIT 1", [["spending"]]),
        ("SELECT value FROM json_each('[4]')", [[4]]),
        ("SELECT body FROM memos WHERE memos MATCH 'boiler'", [["boiler repair"]]),
        (ENDLESS + "SELECT x FROM n LIMIT 2", [[1], [2]]),
    ],
)
def test_reading_is_allowed(budget, query, rows):
    reply = ask(query, budget)
    assert reply.artifact["error"] is None
    assert reply.artifact["data"]["rows"] == rows


def test_cells_cannot_be_misread(budget):
    text = ask('SELECT sum(amount), max("paid by"), NULL FROM spending GROUP BY category', budget).text
    assert text.splitlines()[2:4] == ["0.3 | me | NULL", "900 | a ¦ b | NULL"]


@pytest.mark.parametrize("query", ["SELECT * FROM spendings", 'SELECT sum("amuont") FROM spending', "SELEC", "-- no"])
def test_an_error_comes_with_the_schema(budget, query):
    assert 'spending(category TEXT, amount REAL, "paid by" TEXT)' in ask(query, budget).artifact["error"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM spending", "read-only"),
        ("WITH x AS (SELECT 1) UPDATE spending SET amount = 0 RETURNING *", "read-only"),
        ("UPDATE sqlite_master SET sql = ''", "read-only"),
        ("DROP TABLE spending", "read-only"),
        ("CREATE TEMP TABLE t (x)", "read-only"),
        ("ATTACH 'other.db' AS other", "read-only"),
        ("VACUUM INTO 'copy.db'", "read-only"),
        ("PRAGMA query_only = OFF", "read-only"),
        ("SELECT * FROM pragma_database_list", "read-only"),
        ("SELECT load_extension('none')", "read-only"),
        ("SELECT 1; DELETE FROM spending", "one statement"),
        (ENDLESS + "SELECT count(*) FROM n", "time limit"),
        (ENDLESS + "SELECT x FROM n", "time limit"),
        ("SELECT zeroblob(20000000)", "limit of 10 MB"),
        ("SELECT hex(zeroblob(600000))", "one row is over the limit"),
    ],
)
def test_what_is_refused_changes_nothing(budget, monkeypatch, query, cause):
    if cause == "time limit":
        monkeypatch.setattr(sql, "SECONDS", 0.2)
    before = budget.read_bytes()
    assert cause in ask(query, budget).artifact["error"]
    assert budget.read_bytes() == before
    assert list(budget.parent.iterdir()) == [budget]


def test_memory_is_limited(budget):
    assert "256 MB" in ask(ENDLESS + "SELECT hex(zeroblob(1000000)) || x FROM n ORDER BY 1", budget).text


def test_a_call_that_sqlite_cannot_interrupt_is_killed(budget, monkeypatch):
    monkeypatch.setattr(sql, "SECONDS", 0.2)
    monkeypatch.setattr(sql, "_GRACE_SECONDS", 0.5)
    assert "time limit" in ask("SELECT instr(hex(zeroblob(4000000)), hex(zeroblob(2000000)) || 'x')", budget).text


def test_a_long_result_is_cut_and_says_so(budget):
    reply = ask(ENDLESS + "SELECT x FROM n LIMIT 5000", budget)
    assert (len(reply.artifact["data"]["rows"]), reply.artifact["data"]["truncated"]) == (1000, True)
    assert "more than 1,000 rows" in reply.text
    assert "\n50\nNote: Only the first 50 are shown" in reply.text


def test_a_wide_result_and_a_large_schema_fit_a_small_window(budget):
    wide = ask("SELECT " + ", ".join(["hex(zeroblob(400))"] * 100), budget).text
    assert len(wide) < 3200
    assert "of 100 columns are shown" in wide
    with closing(sqlite3.connect(budget)) as db:
        db.executescript("BEGIN;" + "".join(f"CREATE TABLE t{n} (a, b, c{n});" for n in range(500)) + "COMMIT")
    error = ask("SELECT d FROM t499", budget).text
    assert len(error) < 3600
    assert "t499(a, b, c499)" in error


def test_a_database_that_another_program_has_open_is_read_as_committed(budget):
    with closing(sqlite3.connect(budget, isolation_level=None)) as db:
        db.executescript(
            "PRAGMA journal_mode = WAL; DELETE FROM spending WHERE amount < 1; BEGIN; DELETE FROM spending"
        )
        assert ask("SELECT amount FROM spending", budget).artifact["data"]["rows"] == [[900]]
