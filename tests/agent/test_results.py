"""Sums over several lines, and SQL on the rows that a conversation has fetched."""

import re
import sqlite3
from contextlib import closing
from datetime import date
from statistics import mean

import pytest
from langchain_core.tools import tool

from finagent import ALL_TOOLS, Settings, ask
from finagent.agent.session import Session
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.support.models import OFFLINE, call

HISTORY = call("get_stock_price_history", ticker="AAPL", start="2023-01-01", end="2023-12-31")


def worked(expression):
    return builtin_specs()["calculate"].run({"expression": expression})


def querying(sql):
    """A reply that queries the table which the model was last told of."""

    def reply(body):
        table = re.findall(r"(\w+_[0-9a-f]{5})\(", " ".join(each.get("content") or "" for each in body["messages"]))[-1]
        return call("query_database", database="results", query=sql.format(table))

    return reply


def test_later_lines_use_earlier_names():
    text, artifact = worked(
        "Price = 79.85\nyield = 4%  # assumed\nt = 2; income = 100 * price * yield * t\nincome / 12"
    )
    assert [(line["name"], line["result"]) for line in artifact["data"]["lines"]] == [
        *[("price", 79.85), ("yield", 0.04), ("t", 2), ("income", 638.8)],
        (None, pytest.approx(53.233333)),
    ]
    assert "\nprice: 79.85\nyield: 4 / 100 = 0.04\nt: 2\nincome: 100 * price * yield * t = 638.8\n" in text


def test_a_name_keeps_every_digit_and_lists_can_be_summed():
    assert worked("third = 1/3\nq1 = 10\nsum(third * 3, mean(q1, 20), median(1, 2, 9))")[1]["data"]["result"] == 18


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("a = 1\nb = a / net_debt", "Line 2 (b = a / net_debt): net_debt has no value"),
        ("a = 1\na = 2", "a already has a value"),
        ("rate = 4%\nrate + 2%", "unclear what the last percentage is of"),
        ("a = 2\n3 a", "no operator before it"),
        ("1\n" * 201, "more than 200 lines"),
    ],
)
def test_working_that_cannot_be_followed_is_refused(expression, said):
    assert said in worked(expression)[1]["error"]


def test_calculate_is_offered_to_every_model_and_sql_to_a_capable_one(ollama, openai):
    modest, capable = ollama("Fine."), openai("Fine.")
    for model in (modest, capable):
        ask("Tesla news", settings=model.settings())
    assert modest.tools()[4:] == ["calculate", "find_tools"]
    assert capable.tools()[9:] == ["calculate", "query_database", "find_tools"]


def test_the_average_friday_close_needs_no_new_tool(openai):
    model = openai(HISTORY, querying("SELECT avg(price) FROM {} WHERE strftime('%w', day) = '5'"), "Shown.")
    history, query = ask("The average Friday close of Apple in 2023", settings=model.settings()).calls
    fridays = [each["price"] for each in history.data["points"] if date.fromisoformat(each["day"]).weekday() == 4]
    assert (len(fridays), query.data["rows"]) == (52, [[pytest.approx(mean(fridays))]])
    assert (query.source, query.personal) == ("sample", False)


def test_rows_of_an_earlier_turn_can_be_found_and_not_changed(openai):
    script = call("query_database", database="results", query="schema"), querying("DELETE FROM {}")
    model = openai(HISTORY, "Shown.", *script, querying("SELECT count(*) FROM {}"), "Shown.")
    session = Session(model.settings())
    points = session.ask("Apple in 2023").calls[0].data["points"]
    _, deleting, counting = session.ask("How many days was that?").calls
    assert ("read-only" in deleting.error, counting.data["rows"]) == (True, [[len(points)]])


def test_a_key_of_an_outside_result_does_not_become_sql(openai):
    @tool
    def odd() -> list:
        """Give rows."""
        return [{'a"); DROP TABLE x; --': n, "B": n, "b": -n} for n in range(5)]

    model = openai(call("odd"), querying("SELECT sum(a_drop_table_x), sum(b_2) FROM {}"), "Shown.")
    assert Session(model.settings(), tools=[odd, *ALL_TOOLS]).ask("Go").calls[1].data["rows"] == [[10, -10]]


def test_personal_rows_stay_personal_and_out_of_reach_of_a_hosted_model(ollama, tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.db")) as connection:
        connection.executescript("CREATE TABLE owned (walrus); INSERT INTO owned VALUES (1), (2), (3), (4)")
    more = {"databases": {"mine": tmp_path / "mine.db"}, "agent": {"num_ctx": 32_000}}
    own = call("query_database", database="mine", query="SELECT * FROM owned")
    local = ollama(own, querying("SELECT sum(walrus) FROM {}"), "Ten.", size="30B")
    summed = ask("Add mine up", thread="t", settings=local.settings(**more)).calls[1]
    assert (summed.data["rows"], summed.personal) == ([[10]], True)
    cloud = ollama(call("query_database", database="results", query="schema"), "None.", name="big:cloud")
    assert "no rows yet" in ask("List the tables", thread="t", settings=cloud.settings(**more)).error
    assert "walrus" not in str(cloud.chats)


def test_outside_a_conversation_there_are_no_results():
    text, _ = builtin_specs()["query_database"].run({"database": "results", "query": "x"}, Sources(Settings(**OFFLINE)))
    assert "fetched no rows yet" in text
