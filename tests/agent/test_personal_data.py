import sqlite3
from contextlib import closing

import pytest

from finagent import ask
from finagent.agent.session import Session
from finagent.tools.consent import asking
from tests.support.models import OFFLINE, call

QUERY = call("query_database", query="SELECT name FROM owned", database="mine")


@pytest.fixture
def mine(tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.db")) as connection:
        connection.executescript("CREATE TABLE owned (name); INSERT INTO owned VALUES ('Walrus Bonds')")
    return {"databases": {"mine": tmp_path / "mine.db"}}


def sent(model):
    return any("Walrus" in model.prompt(index) for index in range(len(model.chats)))


def test_a_local_model_sees_the_data_without_a_question(ollama, mine):
    model = ollama(QUERY, "You own them.")
    assert ask("Query my database", settings=model.settings(**mine)).answer == "You own them."
    assert sent(model)


def test_with_nobody_to_ask_the_user_gets_the_data_and_a_hosted_model_never_does(ollama, mine):
    model = ollama(QUERY, "Hello.", name="big:cloud")
    answer = ask("Query my database", thread="t", settings=model.settings(**mine))
    assert "Walrus Bonds" in answer.answer
    assert "share_personal_data" in answer.answer
    assert ask("And what of that?", thread="t", settings=model.settings(**mine)).answer == "Hello."
    assert not sent(model)


def test_what_a_local_model_made_of_the_data_stays_withheld_however_old(ollama, mine):
    local, hosted = ollama(QUERY, "You own Walrus Bonds."), ollama("Hello.", name="big:cloud")
    session = Session(local.settings(share_personal_data=False, **mine), thread="t")
    for _ in range(32):
        session.ask("Say it again")
    for _ in range(2):
        ask("Greet me", thread="t", settings=hosted.settings(share_personal_data=False, **mine))
    assert not sent(hosted)
    assert "Hello." in hosted.prompt()


def test_nor_does_it_get_the_data_through_a_local_agent(ollama, mine):
    installed = {name: ("8B", ["completion", "tools"]) for name in ("big:cloud", "local")}
    model = ollama(call("desk", input="Look"), QUERY, "You own Walrus Bonds.", name="big:cloud", installed=installed)
    desk = {
        "name": "desk",
        "description": "Desk.",
        "prompt": "Hi.",
        "tools": ["query_database"],
        "model": "ollama:local",
    }
    assert "Walrus Bonds" in ask("Ask the desk", settings=model.settings(agents=[desk], **mine)).answer
    assert [chat["model"] for chat in model.chats] == ["big:cloud", "local", "local"]


@pytest.mark.parametrize("agreed", [True, False])
def test_the_user_is_asked_once(ollama, mine, agreed):
    model, questions = (
        ollama(lambda body: "Fine." if body["messages"][-1]["role"] == "tool" else QUERY, name="big:cloud"),
        [],
    )
    with asking(lambda question: questions.append(question) or agreed):
        for _ in range(2):
            ask("Query my database", settings=model.settings(**mine))
    assert (len(questions), sent(model)) == (1, agreed)


def test_a_tool_with_no_data_is_not_offered_and_the_answer_says_how_to_add_some(ollama):
    model = ollama("I have no notes.")
    answer = ask("Search my documents and notes for the knowledge base", settings=model.settings())
    assert len(answer.offered) == 4
    assert not {"search_knowledge_base", "query_database", "get_portfolio"} & set(model.tools())
    assert "finagent docs add" in answer.answer
    assert "finagent portfolio import" in ask("How is my portfolio doing?", settings=OFFLINE).error


@pytest.mark.parametrize("shares", [False, True])
def test_a_local_model_hands_the_data_to_a_hosted_agent_only_with_consent(ollama, mine, shares):
    installed = {name: ("8B", ["completion", "tools"]) for name in ("big:cloud", "local")}
    model = ollama(QUERY, call("desk", input="Rate Walrus Bonds"), "Fine.", name="local", installed=installed)
    desk = {"name": "desk", "description": "Desk.", "prompt": "Hi.", "tools": [], "model": "ollama:big:cloud"}
    ask("Query my database", settings=model.settings(agents=[desk], share_personal_data=shares, **mine))
    assert any(chat["model"] == "big:cloud" for chat in model.chats) == shares
