"""The Python interface, as docs/python.md gives it."""

import asyncio
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from langchain.tools import ToolRuntime
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from langchain_core.tools import tool
from langchain_ollama import ChatOllama
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

import finagent
from finagent import FinagentError, ask, build_graph
from finagent.agent.events import Draft, ToolFinished, ToolStarted
from finagent.agent.session import Session
from tests.support.models import OFFLINE, call

QUOTE = call("get_stock_quote", ticker="AAPL")
SAMPLE = "Sample data: these market figures are made up."


def asking(question):
    return {"messages": [("user", question)]}


@tool
def get_rating(issuer: str) -> str:
    """Get the credit rating of a bond issuer."""
    return f"{issuer} is rated BBB"


def test_the_public_names_are_these_and_all_load():
    assert set(finagent.__all__) == {
        *("ask", "build_graph", "build_selector", "SemanticToolSelector", "ALL_TOOLS", "TOOL_EXAMPLES"),
        *("Answer", "FinagentError", "Settings", "ToolMatch"),
    }
    assert all(getattr(finagent, name) for name in dir(finagent))
    assert not hasattr(finagent, "nothing")


def test_importing_is_silent_and_loads_nothing_heavy(tmp_path):
    code = "import sys, finagent; assert not {'langchain_core', 'pydantic', 'numpy'} & set(sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not (tmp_path / "home").exists()


def test_the_examples_in_the_docs_run(capsys, monkeypatch):
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "none")
    page = (Path(finagent.__file__).parent.parent / "docs" / "python.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(example, {})
    printed = capsys.readouterr().out
    assert re.search(r"(?s)^answered \d.*Microsoft.*Market cap.*Tesla.* answered\ncalculate_loan_payment\n", printed)


def test_an_answer_dumps_to_the_documented_object(scripted, price):
    model = scripted(QUOTE, f"Apple is at ${price('AAPL')}.")
    dumped = ask("What is Apple's price?", settings=model.settings()).model_dump(mode="json")

    assert list(dumped) == [
        "status",
        "answer",
        "error",
        "model",
        "offered",
        "calls",
        "figures",
        "usage",
        "notices",
        "suggestions",
    ]
    assert (dumped["status"], dumped["error"], dumped["model"]) == ("answered", None, model.settings()["model"])
    assert dumped["answer"] == f"Apple is at ${price('AAPL')}.\n\n{SAMPLE}"
    assert [offer["tool"] for offer in dumped["offered"]] == model.tools(0)[: len(dumped["offered"])]
    (made,) = dumped["calls"]
    assert list(made) == ["tool", "arguments", "ok", "data", "error", "source", "as_of", "cached"]
    assert (made["arguments"], made["source"]) == ({"ticker": "AAPL"}, "sample")
    assert f"{made['data']['price']:,.2f}" == price("AAPL")
    assert dumped["figures"] == [
        {"text": f"${price('AAPL')}", "status": "sourced", "call": 0, "working": None, "assumed": False}
    ]
    assert dumped["usage"].pop("seconds") > 0
    assert dumped["usage"] == {"model_calls": 2, "input_tokens": 200, "output_tokens": 20, "data_requests": 0}


def test_the_cost_is_given_where_prices_are_set(openai):
    settings = openai(QUOTE, "Here.").settings(agent={"input_price": 2, "output_price": 10})
    assert ask("Apple?", settings=settings).model_dump()["usage"]["cost"] == pytest.approx(0.0006)


def test_a_direct_answer_contacts_no_model(scripted, price):
    model = scripted("unused")
    answer = ask("AAPL price", settings=model.settings(direct=True))
    assert (answer.model, answer.usage.model_calls, answer.reading) == (None, 0, "get_stock_quote(ticker=AAPL)")
    assert price("AAPL") in answer.answer
    assert model.server.requests == []


def test_without_a_model_the_answer_says_how_to_get_one():
    answer = ask("Why do bonds fall when rates rise?", settings=OFFLINE)
    assert (answer.status, answer.answer) == ("needs_model", "")
    assert "ollama pull qwen3:4b" in answer.error


@pytest.mark.parametrize(("question", "said"), [(" \n", "empty"), ("why " * 2000, "limit is 4,000")])
def test_an_impossible_question_is_refused_and_forgotten(ollama, question, said):
    model = ollama("Fine.")
    session = Session(model.settings())
    refused = session.ask(question)
    assert (refused.status, model.chats) == ("failed", [])
    assert said in refused.error
    session.ask("Hello")
    assert [message["role"] for message in model.chats[0]["messages"]] == ["system", "user"]


def test_wrong_arguments_raise_a_plain_error():
    with pytest.raises(FinagentError, match="Use ollama:NAME"):
        ask("Hello", model="gpt-4")
    with pytest.raises(FinagentError, match="LangChain chat model"):
        build_graph(model=object())
    with pytest.raises(FinagentError, match="must be text"):
        ask(None, settings=OFFLINE)
    with pytest.raises(FinagentError, match="get_rating"):
        build_graph(tools=[get_rating, get_rating], settings=OFFLINE)


def test_a_thread_remembers_and_others_do_not(scripted):
    model = scripted("First.", "Second.")
    thread = model.server.url
    ask("Remember the walrus", thread=thread, settings=model.settings())
    ask("What did I say?", thread=thread, settings=model.settings())
    assert re.search(r"walrus\nFirst\.\nWhat did I say", model.prompt())
    for other in (None, f"{thread}/other"):
        ask("What did I say?", thread=other, settings=model.settings())
        assert "walrus" not in model.prompt()


def test_a_checkpointer_remembers_by_thread(scripted, price):
    model = scripted(QUOTE, "Shown.", f"It was ${price('AAPL')}.")
    graph = build_graph(checkpointer=InMemorySaver(), settings=model.settings())
    config = {"configurable": {"thread_id": "1"}}
    graph.invoke(asking("Apple's price?"), config)
    last = graph.invoke(asking("What was it again?"), config)["messages"][-1]
    assert price("AAPL") in model.prompt()
    assert [figure["status"] for figure in last.response_metadata["finagent"]["figures"]] == ["sourced"]
    assert last.text.endswith(SAMPLE)


def test_a_call_left_without_its_result_does_not_spoil_the_thread(openai):
    model = openai("Fine.")
    dangling = AIMessage("", tool_calls=[{"name": "get_stock_quote", "args": {"ticker": "AAPL"}, "id": "1"}])
    messages = [SystemMessage("Answer in French."), HumanMessage("Apple?"), dangling, HumanMessage("Hello")]
    assert build_graph(settings=model.settings()).invoke({"messages": messages})["messages"][-1].text == "Fine."
    assert model.chats[0]["messages"][0]["content"].endswith("Answer in French.")


def test_the_graph_streams_tokens_sync_and_async(scripted):
    model = scripted(QUOTE, "Apple is shown.", QUOTE, "Apple is shown.")
    graph = build_graph(settings=model.settings())

    async def streamed():
        return [item async for item in graph.astream(asking("Apple?"), stream_mode="messages")]

    for items in (list(graph.stream(asking("Apple?"), stream_mode="messages")), asyncio.run(streamed())):
        tokens = [chunk.text for chunk, _ in items if chunk.type == "AIMessageChunk" and chunk.text]
        assert tokens == ["Apple", " is", " shown."]


def test_one_graph_serves_several_event_loops(scripted):
    graph = build_graph(settings=scripted("Fine.").settings())
    assert [asyncio.run(graph.ainvoke(asking("Hello")))["messages"][-1].text for _ in range(3)] == ["Fine."] * 3


def test_a_session_reports_calls_and_drafts_but_no_json_or_thinking(scripted):
    written = json.dumps({"name": "get_stock_quote", "arguments": {"ticker": "AAPL"}})
    events = []
    Session(scripted(written, "<think>a secret</think> It rose.").settings()).ask("Apple?", events.append)
    assert [type(event) for event in events[:2]] == [ToolStarted, ToolFinished]
    assert (events[0].arguments, events[1].id, events[1].call.ok) == ({"ticker": "AAPL"}, events[0].id, True)
    assert events[2:] == [Draft("It"), Draft("It rose.")]


def test_an_interrupted_turn_is_forgotten(openai):
    model = openai(QUOTE, "Fine.")
    session = Session(model.settings())

    def stop(event):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        session.ask("Apple?", stop)
    assert session.ask("Hello").answer == "Fine."
    assert "Apple" not in model.prompt()


def test_fifty_runs_at_once_keep_apart(scripted):
    def reply(body):
        last = body["messages"][-1]
        number = re.search(r"\d+", last["content"])[0]
        return f"Got {last['content'].split()[-2]}" if last["role"] == "tool" else call("get_rating", issuer=number)

    @tool("get_rating")
    async def echo(issuer: str) -> str:
        """Get the credit rating of a bond issuer."""
        await asyncio.sleep(0)
        return f"issuer-{issuer}"

    graph = build_graph(tools=[echo], settings=scripted(reply).settings())

    async def run():
        return await asyncio.gather(*(graph.ainvoke(asking(f"Rate issuer {n}")) for n in range(50)))

    states = asyncio.run(run())
    assert [state["messages"][-1].text for state in states] == [f"Got issuer-{n}" for n in range(50)]
    spent = {sum(m.response_metadata["finagent"]["model_calls"] for m in state["messages"][1::2]) for state in states}
    assert spent == {2}


@pytest.mark.parametrize("sync", [True, False])
def test_the_calls_of_one_reply_run_in_parallel(scripted, sync):
    together = threading.Barrier(3, timeout=10)

    @tool
    def meet(name: str) -> str:
        """Wait for the others."""
        together.wait()
        return f"{name} came"

    model = scripted([call("meet", name=name) for name in "abc"], "Met.")
    graph = build_graph(tools=[meet], settings=model.settings())
    state = graph.invoke(asking("Meet")) if sync else asyncio.run(graph.ainvoke(asking("Meet")))
    assert [message.text for message in state["messages"][2:]] == ["a came", "b came", "c came", "Met."]


def test_own_tools_replace_the_catalogue_whatever_their_kind(scripted):
    @tool
    async def only_async(text: str) -> dict:
        """Shout."""
        return {"said": text.upper()}

    @tool
    def with_runtime(runtime: ToolRuntime) -> str:
        """Repeat the question."""
        return runtime.state["messages"][0].text

    def broken(text: str) -> str:
        """Fail."""
        raise ValueError("no disk")

    calls = [call("only_async", text="hi"), call("with_runtime"), call("broken", text="x")]
    model = scripted(calls, "Done.")
    answer = Session(model.settings(direct=True), tools=[only_async, with_runtime, broken]).ask("AAPL")
    assert sorted(model.tools()) == ["broken", "only_async", "with_runtime"]
    assert [(each.data, each.error) for each in answer.calls] == [
        ({"said": "HI"}, None),
        ("AAPL", None),
        (None, "broken failed: no disk"),
    ]


def test_a_tool_can_pause_the_graph_for_a_person(openai):
    @tool
    def confirm() -> str:
        """Ask the user."""
        return interrupt("Sure?")

    model = openai(call("confirm"), "Done.")
    graph = build_graph(tools=[confirm], checkpointer=InMemorySaver(), settings=model.settings())
    config = {"configurable": {"thread_id": "1"}}
    assert graph.invoke(asking("Go"), config)["__interrupt__"][0].value == "Sure?"
    assert [message.text for message in graph.invoke(Command(resume="yes"), config)["messages"][2:]] == ["yes", "Done."]


def test_a_selector_needs_only_select(openai):
    class First:
        def select(self, question):
            return finagent.ALL_TOOLS[:1]

    model = openai("Fine.")
    build_graph(selector=First(), settings=model.settings()).invoke(asking("Hello"))
    assert model.tools() == [finagent.ALL_TOOLS[0].name, "calculate", "query_database", "find_tools"]


def test_a_client_that_the_caller_built_is_used_as_it_is(ollama, openai):
    local, hosted = ollama(QUOTE, "Local."), openai(QUOTE, "Hosted.")
    chats = [
        ChatOllama(model="qwen3:4b", base_url=local.server.url, temperature=0.7),
        ChatOpenAI(model="mine", base_url=f"{hosted.server.url}/v1", api_key="sk-mine-123456"),
    ]
    answers = [ask("Why is Apple up?", model=chat, settings=OFFLINE) for chat in chats]
    assert [(each.model, each.text) for each in answers] == [("ollama:qwen3:4b", "Local."), ("openai:mine", "Hosted.")]
    assert local.chats[0]["options"]["temperature"] == 0.7


def test_a_model_with_no_tool_support_at_all_still_calls_tools(price):
    replies = ['{"calls":[{"name":"get_stock_quote","arguments":{"ticker":"AAPL"}}]}', f"${price('AAPL')} today."]
    answer = ask("Why is Apple up?", model=GenericFakeChatModel(messages=iter(replies)), settings=OFFLINE)
    assert (answer.text, answer.calls[0].ok, answer.figures[0].status) == (replies[1], True, "sourced")


def test_plain_text_never_passes_off_an_unverified_figure(ollama):
    settings = ollama("It is $12.30.").settings()
    last = build_graph(settings=settings).invoke({"messages": [("user", "Apple?")]})["messages"][-1]
    assert (
        str(ask("Apple?", settings=settings))
        == last.text
        == "It is $12.30.\n\nUnverified, as no source has them: $12.30."
    )
