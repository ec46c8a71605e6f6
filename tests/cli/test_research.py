import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from finagent.research.progress import Progress
from tests.support.models import ScriptedOllama, ScriptedOpenAI, call

SUMS = """title = "Sums on {subject}"
[[states]]
name = "work"
[[states.tasks]]
name = "first"
title = "First"
deliverables = [
    { name = "sum", type = "data", tool = "calculate", arguments = { expression = "120.5*2" } },
    { name = "total", type = "number", description = "The result." },
    { name = "size", type = "choice", choices = ["small", "large"], description = "Its size." },
]
[[states]]
name = "write"
[[states.tasks]]
name = "second"
title = "Second"
uses = ["sum"]
deliverables = [{ name = "note", type = "text", description = "A remark.", max_words = 8 }]
"""
FIRST = [
    [call("set_deliverable", name="total", value=241), call("set_deliverable", name="size", value="Large.")],
    call("complete_task"),
]


@pytest.fixture
def sums():
    Path("sums.toml").write_text(SUMS)
    return ["research", "KO", "--demo", "--playbook", "sums.toml"]


def test_one_result_feeds_the_next_call(finagent):
    peers = finagent("tools", "call", "get_peers", '{"ticker": "KO"}', "--demo", "--json").json["data"]["listings"]
    finagent("research", "KO", "--demo", "--playbook", "peers", "-o", "peers.html")
    page = Path("peers.html").read_text(encoding="utf-8")
    assert "Peers of Coca-Cola" not in page
    assert f"compare_stocks: tickers KO:NYSE {' '.join(peer['symbol'] for peer in peers[:5])}<" in page
    assert not re.search("<script|<link|<img|src=", page)


@pytest.mark.parametrize("server", [ScriptedOllama, ScriptedOpenAI])
def test_the_model_moves_through_the_states_and_code_checks_each_step(finagent, using, serve, sums, server):
    model = using(
        server(
            serve,
            [call("get_current_state"), call("get_pending_tasks"), call("get_pending_deliverables")],
            [call("set_deliverable", name="total", value="$999"), call("set_deliverable", name="size", value="huge")],
            call("complete_task"),
            *FIRST,
            call("set_deliverable", name="note", value="It is $77.10."),
            call("set_deliverable", name="note", value="It comes to $77.10."),
            call("complete_task"),
        )
    )
    out = finagent(*sums).out
    assert "State: work. Your task: first" in model.prompt(1)
    assert "$999 is not in the data" in model.prompt(2)
    assert "size must be exactly one of: small, large" in model.prompt(2)
    assert "first still needs total, size" in model.prompt(3)
    assert "**Total:** 241\n\n**Size:** large" in out
    assert "It comes to $77.10 [unverified]." in out
    assert len(model.chats) == 8


def test_a_small_model_is_asked_for_one_deliverable_at_a_time(finagent, using, serve, sums):
    replies = ["About 240 or so", "241.", "small", "It is 241. That is a good deal more than it was."]
    model = using(ScriptedOllama(serve, *replies, size="1.7B"))
    out = finagent(*sums).out
    assert "**Total:** 241\n\n**Size:** small\n\n**Calculation**: 120.5 \\* 2 = 241\n\n## Second\n\nIt is 241.\n" in out
    assert [model.tools(index) for index in range(4)] == [[]] * 4


def test_a_killed_run_resumes_without_repeating_finished_tasks(finagent, using, serve, sums):
    reached, killed = threading.Event(), threading.Event()
    model = using(ScriptedOllama(serve, *FIRST, lambda body: reached.set() or (killed.wait(60) and "")))
    with subprocess.Popen([sys.executable, "-m", "finagent", *sums], stderr=subprocess.DEVNULL) as process:
        assert reached.wait(60)
        process.kill()
    killed.set()
    model.script = [call("set_deliverable", name="note", value="Done at last."), call("complete_task")]
    run = finagent(*sums)
    assert run.err.splitlines()[1:] == ["[2/2] write: Second"]
    assert "**Total:** 241" in run.out
    assert "Done at last." in run.out
    assert len(model.chats) == 5
    assert not list((Path(os.environ["FINAGENT_HOME"]) / "research").iterdir())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('uses = ["sum"]', 'uses = ["summ"]', "second uses summ, which is no earlier data deliverable"),
        ('"120.5*2"', '"{note.text}"', "sum refers to note"),
        ('tool = "calculate"', 'tool = "calculte"', "Did you mean calculate"),
        ('name = "second"', 'name = "first"', "first is used twice"),
        ('type = "number"', 'type = "money"', "states 1 tasks 1 deliverables 2 type"),
        ("title =", "format = 2\ntitle =", "newer finagent"),
        ("[[states]]", "[[states]", "not valid TOML"),
    ],
)
def test_a_wrong_playbook_is_refused_before_any_work(finagent, sums, old, new, message):
    Path("sums.toml").write_text(SUMS.replace(old, new, 1))
    run = finagent(*sums)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_the_calls_of_one_reply_run_in_order(finagent, using, serve, sums, monkeypatch):
    deliver = Progress.deliver
    monkeypatch.setattr(Progress, "deliver", lambda *arguments: time.sleep(0.05) or deliver(*arguments))
    second = [call("set_deliverable", name="note", value="Done at once."), call("complete_task")]
    model = using(ScriptedOllama(serve, [*FIRST[0], FIRST[1]], second))
    assert (
        "**Total:** 241\n\n**Size:** large\n\n**Calculation**: 120.5 \\* 2 = 241\n\n## Second\n\nDone at once."
        in finagent(*sums).out
    )
    assert len(model.chats) == 2
