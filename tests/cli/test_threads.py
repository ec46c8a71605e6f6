import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pytest
from langchain_core.tools import tool

from finagent import Settings, ask
from finagent.agent.session import Session
from finagent.agent.threads import Threads
from tests.support.models import OFFLINE, ScriptedOllama, ScriptedOpenAI, call

POSTGRES = os.environ.get("FINAGENT_TEST_POSTGRES")


def database():
    return Path(os.environ["FINAGENT_HOME"]) / "threads.db"


@pytest.fixture(params=["sqlite", "postgres"])
def thread(request, monkeypatch):
    """A new thread's name, with each store in turn."""
    if request.param == "postgres":
        monkeypatch.setenv("FINAGENT_THREADS__URL", POSTGRES or pytest.skip("FINAGENT_TEST_POSTGRES is not set"))
    return uuid4().hex


def test_a_thread_is_resumed_listed_exported_and_deleted(finagent, thread):
    first = finagent("ask", "--demo", "--json", "--thread", thread, "RY.TO").json
    finagent("ask", "--demo", "--thread", f"other {thread}", "KO")
    second = finagent("ask", "--demo", "--json", "--thread", thread, "and its 52-week high?").json
    assert second["calls"][0]["arguments"] == {"ticker": "RY.TO"}
    listed = [
        (row["thread"], row["turns"], row["first_question"]) for row in finagent("threads", "list", "--json").json
    ]
    assert [row for row in listed if thread in row[0]] == [(thread, 2, "RY.TO"), (f"other {thread}", 1, "KO")]
    finagent("threads", "export", thread, "talk.json")
    assert json.loads(Path("talk.json").read_text(encoding="utf-8")) == [
        {"question": "RY.TO", **first},
        {"question": "and its 52-week high?", **second},
    ]
    assert finagent("threads", "delete", thread, "absent").status == 2
    assert finagent("threads", "delete", thread).out == "Deleted 1 thread.\n"
    assert finagent("threads", "export", thread).status == 2
    assert "## KO" in finagent("threads", "export", f"other {thread}").out


def test_two_processes_share_a_thread_and_lose_no_turn(thread):
    session = Session(OFFLINE, thread=thread)
    script = f"import finagent\nfor n in range(5): finagent.ask(f'{{n}}+1', thread={thread!r}, settings={OFFLINE!r})"
    script += f"\nfinagent.ask('Nike dividends', thread={thread!r}, settings={OFFLINE!r})"
    processes = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert session.ask("And Pepsi?").reading == "get_dividends(ticker=Pepsi)"
    assert [each.turns for each in Threads(Settings()).summaries() if each.thread == thread] == [13]


def test_continue_takes_up_the_last_conversation(finagent):
    finagent("ask", "--demo", "KO news")
    finagent("ask", "--demo", "KO dividends")
    assert "get_dividends(ticker=Nike)" in finagent("ask", "--demo", "-c", "and Nike?").out
    assert "get_dividends(ticker=Visa)" in finagent("--demo", "--continue", typed="and Visa?\n").out


def test_a_crash_in_a_tool_call_leaves_the_thread_whole(serve):
    @tool
    def crash() -> str:
        """Crash."""
        raise KeyboardInterrupt

    model = ScriptedOpenAI(serve, "Noted.", call("crash"), "A walrus.")
    session = Session(model.settings(), tools=[crash], thread="t")
    session.ask("Remember the walrus")
    with pytest.raises(KeyboardInterrupt):
        session.ask("Now crash")
    assert ask("What did I say?", thread="t", settings=model.settings()).answer == "A walrus."
    assert "Remember the walrus" in model.prompt()
    assert "Now crash" not in model.prompt()


def test_storage_grows_linearly_and_a_deleted_thread_is_gone_from_the_file():
    session, sizes = Session(OFFLINE, thread="t"), {}
    for turn in range(1, 41):
        session.ask("Walmart key stats")
        sizes[turn] = database().stat().st_size
    assert sizes[40] - sizes[20] <= 1.2 * sizes[20]
    assert b"Walmart" in database().read_bytes()
    Threads(Settings()).delete("t")
    assert b"Walmart" not in database().read_bytes()


def test_a_newer_format_is_refused(finagent):
    finagent("ask", "--demo", "--thread", "t", "KO")
    with closing(sqlite3.connect(database())) as connection, connection:
        connection.execute("UPDATE checkpoints SET metadata = json_set(CAST(metadata AS TEXT), '$.format', 2)")
    run = finagent("ask", "--demo", "--thread", "t", "KO")
    assert (run.status, "newer finagent" in run.err) == (2, True)


def test_a_damaged_store_costs_only_the_storing(finagent):
    database().parent.mkdir(parents=True)
    database().write_bytes(b"not a database" * 100)
    run = finagent("ask", "--demo", "KO")
    assert (run.status, run.out[:9], run.err.count("Warning: This conversation is not being stored")) == (
        0,
        "Coca-Cola",
        1,
    )
    assert finagent("ask", "--demo", "--thread", "t", "and Nike?").status == 1
    assert database().read_bytes() == b"not a database" * 100


DAMAGE = {
    "cut short": "checkpoint = substr(checkpoint, 1, 200)",
    "emptied": "checkpoint = NULL",
    "of no known type": "type = 'other'",
    "another value": "checkpoint = x'80'",
    "a name changed": "checkpoint = CAST(replace(checkpoint, 'seconds', 'sec0nds') AS BLOB)",
    "with its metadata": "checkpoint = x'c1', metadata = x'ff7b'",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_turn_costs_only_itself(finagent, damage):
    for question in ("1+1", "KO dividends", "2+2"):
        ask(question, thread="t", settings=OFFLINE)
    with closing(sqlite3.connect(database())) as connection, connection:
        connection.execute(f"UPDATE checkpoints SET {DAMAGE[damage]} WHERE rowid != 2")
    (listed,) = finagent("threads", "list", "--json").json
    assert (listed["turns"], abs(datetime.fromisoformat(listed["updated"]) - datetime.now(UTC)).days) == (3, 0)
    run = finagent("ask", "--demo", "-c", "and Nike?")
    assert "get_dividends(ticker=Nike)" in run.out
    assert run.err.splitlines() == [
        f"Warning: Turn {turn} of the conversation t is damaged, and is left out." for turn in (1, 3)
    ]
    assert re.findall("^## (.*)", finagent("threads", "export", "t").out, re.M) == ["KO dividends", "and Nike?"]


@pytest.mark.skipif(not POSTGRES, reason="FINAGENT_TEST_POSTGRES is not set")
def test_a_damaged_turn_in_postgres_costs_only_itself(finagent, monkeypatch):
    import psycopg

    monkeypatch.setenv("FINAGENT_THREADS__URL", POSTGRES)
    ask("1+1", thread=(thread := uuid4().hex), settings=OFFLINE)
    with psycopg.connect(POSTGRES) as connection:
        connection.execute("UPDATE checkpoint_blobs SET blob = substr(blob, 1, 50) WHERE thread_id = %s", [thread])
    ask("2+2", thread=thread, settings=OFFLINE)
    run = finagent("threads", "export", thread)
    assert (re.findall("^## (.*)", run.out, re.M), "Turn 1 of" in run.err) == (["2+2"], True)


@pytest.mark.parametrize("window", [2, 3])
def test_a_restated_holding_in_an_unmarked_thread_stays_withheld(finagent, serve, monkeypatch, window):
    """Turns that 1a30106 stored do not say whether they are personal."""
    monkeypatch.setattr("finagent.agent.memory.REMEMBERED_TURNS", window)
    finagent("portfolio", "add", "buy", "KO", 3, 60)
    local = ScriptedOllama(serve, call("get_portfolio"), "It is narrow.", "You hold only the walrus.")
    for question in ("Is my portfolio too narrow?", "Why?", "Say it again"):
        ask(question, thread="new", settings=local.settings())
    threads = Threads(Settings())
    for turn in threads.turns("new"):
        del turn["messages"][-1].response_metadata["finagent"]["personal"]
        threads.add("old", turn)
    hosted = ScriptedOllama(serve, "Hello.", name="big:cloud")
    session = Session(hosted.settings(share_personal_data=False), thread="old")
    assert [session.ask("Write me a limerick").text for _ in range(2)] == ["Hello."] * 2
    assert "walrus" not in json.dumps(hosted.chats)
