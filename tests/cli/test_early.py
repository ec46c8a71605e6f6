"""A direct answer is shown before the graph is loaded, and is the answer that the graph gives."""

import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from finagent.agent.direct import answer_early
from finagent.agent.session import Session
from finagent.agent.threads import Threads
from finagent.market.providers.sample import Sample
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs

SAMPLE = {"market": {"providers": ["sample"]}, "selection": {"embeddings": "none"}, "model": "none"}
AWKWARD = ["price of ZZZZQ", "price of Apple and ZZZZQ", "Apple price and Nike's dividend", "  tsla\n", "my portfolio"]


def comparable(answer):
    """Every field, hidden ones too, but those that only a selector or a clock can give."""
    calls = [dict(call) for call in answer.calls]
    fields = dict(answer) | {"offered": None, "calls": calls, "usage": dict(answer.usage) | {"seconds": None}}
    return {name: re.sub(r"\d\d:\d\d[\d:.]*", "TIME", repr(value)) for name, value in fields.items()}


def test_the_early_answer_is_the_graphs_own():
    settings = Settings(**SAMPLE, agent={"input_price": 2})
    session, direct = Session(settings), 0
    for question in [*AWKWARD, *(example for spec in builtin_specs().values() for example in spec.examples[:1])]:
        if (early := answer_early(settings, question)) is None:
            continue
        direct += 1
        session.reset()
        answer = session.ask(question)
        assert comparable(early.answer) == comparable(answer), question
        if question in AWKWARD:
            session.reset()
            taken_up = session.take_up(early)
            assert (comparable(taken_up), taken_up.offered) == (comparable(answer), answer.offered), question
    assert direct > 30


@pytest.mark.parametrize(
    "changes",
    [
        {"tools": {"timeout": 0.1}},
        {"agent": {"time_limit": 0.1}},
    ],
)
def test_both_keep_the_time_limits(changes, monkeypatch):
    release, settings = threading.Event(), Settings(**SAMPLE, **changes)
    monkeypatch.setattr(Sample, "quote", lambda *_: release.wait(10))
    early, answer = answer_early(settings, "tsla").answer, Session(settings).ask("tsla")
    release.set()
    assert early.status == "failed"
    assert "may still take effect" in early.error
    assert comparable(early) == comparable(answer)


def test_both_hide_a_secret_and_cut_a_long_result():
    settings = Settings(**SAMPLE, openai_api_key="Cupertino", tools={"max_result_chars": 500})
    answers = [answer_early(settings, question).answer for question in ("Apple profile", "Apple income statement")]
    assert "Cupertino" not in repr([dict(call) for call in answers[0].calls])
    assert "[Cut: " in answers[1].answer
    assert comparable(answers[1]) == comparable(Session(settings).ask("Apple income statement"))


@pytest.mark.parametrize(
    "changes",
    [
        {"direct": False},
        {"verbose": True},
        {"tool_use": {"choice": "none"}},
        {"tools": {"modules": ["mine.py"]}},
        {"agents": [{"name": "bear", "description": "Argues against.", "prompt": "Argue.", "tools": []}]},
    ],
)
def test_the_graph_has_a_turn_that_is_steered_traced_or_has_own_tools(changes):
    assert answer_early(Settings(**SAMPLE), "tsla")
    assert answer_early(Settings(**SAMPLE, **changes), "tsla") is None


def test_an_early_turn_is_stored_and_followed_up(finagent):
    assert finagent("ask", "--demo", "Does Nike pay a dividend?").out.count("Read as") == 1
    assert "Read as get_dividends(ticker=Microsoft)" in finagent("ask", "--demo", "-c", "and Microsoft?").out
    thread = finagent("threads", "list", "--json").json[0]["thread"]
    finagent("threads", "export", thread, "turns.json")
    first, _ = json.loads(Path("turns.json").read_text())
    assert first["offered"][0]["tool"] == first["calls"][0]["tool"] == "get_dividends"


def test_an_early_turn_on_holdings_is_marked_personal(finagent):
    finagent("portfolio", "add", "buy", "AAPL", "731", "100", "--demo")
    settings = Settings(**SAMPLE)
    session = Session(settings, thread="mine")
    assert "731" in session.take_up(answer_early(settings, "my portfolio")).answer
    (turn,) = Threads(settings).turns("mine")
    assert turn["messages"][-1].response_metadata["finagent"]["personal"] is True


def test_the_answer_is_written_before_langchain_is_imported():
    program = """
import os, sys
from finagent.cli import main, output

def write(text):
    if "(AAPL:NASDAQ)" in text:
        print([name for name in sys.modules if name.startswith(("langchain", "langgraph", "pandas"))], flush=True)
        os._exit(0)

output.write = write
main.main(["chat", "--demo"])
"""
    run = subprocess.run([sys.executable, "-c", program], input="Apple price\n", capture_output=True, text=True)
    assert run.stdout == "[]\n", run.stderr
