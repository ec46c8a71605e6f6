import asyncio
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from langchain_core.tools import BaseTool, tool
from langgraph.errors import GraphInterrupt

from finagent.agent.answer import Call
from finagent.settings import Settings
from finagent.tools import consent
from finagent.tools.sources.running import arun_tool, run_tool

KEY = "secret-key-123456"


def request(of, **arguments):
    return {"name": of.name, "args": arguments, "id": "1"}


@pytest.fixture(params=["sync", "async"])
def run(request):
    def run(of, arguments=None, **settings):
        given = (of, {"name": of.name, "args": arguments or {}, "id": "1"}, Settings(**settings))
        reply = run_tool(*given) if request.param == "sync" else asyncio.run(arun_tool(*given))
        return Call.of(of.name, {}, reply.text, reply.artifact, failed=reply.status == "error")

    return run


@pytest.fixture
def released():
    event = threading.Event()
    yield event
    event.set()


def forms(work):
    """`work` as each kind of tool."""

    async def coroutine():
        return work()

    class Sync(BaseTool):
        def _run(self):
            return work()

    class Async(BaseTool):
        def _run(self):
            raise NotImplementedError

        async def _arun(self):
            return work()

    named = tool("it", description="It.")
    return [named(lambda: work()), named(coroutine), *(kind(name="it", description="It.") for kind in (Sync, Async))]


def test_every_kind_of_tool_succeeds_with_data(run):
    assert [run(each).data for each in forms(lambda: {"fee": 1.5})] == [{"fee": 1.5}] * 4


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ValueError(f"bad\n\x1b{KEY}"), "it failed: bad [key]"),
        (KeyError(), "it failed: KeyError"),
        (SystemExit(3), "it failed: it tried to exit with 3"),
        (asyncio.CancelledError(), "it failed: CancelledError"),
    ],
)
def test_every_kind_of_tool_fails_with_a_message(run, error, message):
    def fail():
        raise error

    results = [run(each, openai_api_key=KEY) for each in forms(fail)]
    assert [(each.ok, each.error) for each in results] == [(False, message)] * 4


def test_an_interrupt_reaches_the_graph(run):
    def interrupt():
        raise GraphInterrupt

    for each in forms(interrupt):
        with pytest.raises(GraphInterrupt):
            run(each)


def test_a_hanging_tool_times_out_and_a_coroutine_is_cancelled(run, released):
    cancelled = threading.Event()

    @tool
    async def waits():
        """Waits."""
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    assert run(forms(released.wait)[0], tools={"timeout": 0.01}).error.startswith("it did not finish in 0.01 s")
    waits.metadata = {"timeout": 0.3}
    assert run(waits).error.startswith("waits did not finish in 0.3 s")
    assert cancelled.wait(5)


def test_more_hanging_tools_than_a_pool_has_threads_leave_a_sibling_alone(released):
    hangs, frees = forms(released.wait)[0], forms(released.set)[0]
    settings = Settings(tools={"timeout": 10})

    async def together():
        return await asyncio.gather(*(arun_tool(each, request(each), settings) for each in [hangs] * 40 + [frees]))

    assert {reply.status for reply in asyncio.run(together())} == {"success"}


def test_coroutines_of_sync_runs_share_one_loop_even_inside_another():
    which = forms(lambda: id(asyncio.get_running_loop()))[1]

    async def notebook():
        return run_tool(which, request(which), Settings()).text

    with ThreadPoolExecutor() as pool:
        others = [pool.submit(run_tool, which, request(which), Settings()) for _ in range(3)]
    assert {each.result().text for each in others} == {asyncio.run(notebook())}


def test_a_coroutine_that_blocks_its_loop_does_not_spoil_later_calls(monkeypatch, released):
    monkeypatch.setattr("finagent.tools.sources.background.STUCK_AFTER", 0.01)
    blocks, works = forms(released.wait)[1], forms(lambda: 7)[1]
    assert run_tool(blocks, request(blocks), Settings(tools={"timeout": 0.3})).status == "error"
    assert any(run_tool(works, request(works), Settings(tools={"timeout": 1})).text == "7" for _ in range(3))


def test_hanging_tools_do_not_hold_up_the_exit():
    program = """
import asyncio, threading
from langchain_core.tools import tool
from finagent.settings import Settings
from finagent.tools.sources.running import arun_tool, run_tool

async def in_a_thread():
    await asyncio.to_thread(threading.Event().wait)

named = tool("it", description="It.")
blocks, call = named(lambda: threading.Event().wait()), {"name": "it", "args": {}, "id": "1"}
settings = Settings(tools={"timeout": 0.2})
print(run_tool(blocks, call, settings).status, run_tool(named(in_a_thread), call, settings).status)
print(asyncio.run(arun_tool(blocks, call, settings)).status)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert (done.stdout.split(), done.stderr, done.returncode) == (["error"] * 3, "", 0)


def test_the_users_time_over_a_question_is_not_the_tools(run, monkeypatch):
    thinking, ticked, now = threading.Event(), threading.Semaphore(0), [0]

    def monotonic():
        if thinking.is_set():
            now[0] += 1000
            ticked.release()
        return now[0]

    def ponder(question):
        thinking.set()
        for _ in range(3):
            ticked.acquire()
        thinking.clear()
        return True

    monkeypatch.setattr("finagent.tools.sources.clock.time", SimpleNamespace(monotonic=monotonic))
    with consent.asking(ponder):
        assert run(forms(lambda: consent.confirm("Go on?"))[0], tools={"timeout": 1}).data is True


def test_a_call_that_timed_out_asks_nothing(run, released):
    asked, answers, finished = [], [], threading.Event()

    def late():
        released.wait()
        answers.append(consent.confirm("Go on?"))
        finished.set()

    with consent.asking(lambda question: asked.append(question) or True):
        assert not run(forms(late)[0], tools={"timeout": 0.01}).ok
    released.set()
    assert finished.wait(5)
    assert (asked, answers) == ([], [None])


@pytest.mark.parametrize("limit", range(300, 312))
def test_a_large_result_is_cut_between_numbers_and_kept_whole(limit):
    prices = [1234.5678] * 500
    large = forms(lambda: json.dumps(prices, separators=(",", ":")))[0]
    reply = run_tool(large, request(large), Settings(tools={"max_result_chars": limit}))
    shown, note = reply.text.split("\n")
    assert set(shown.removeprefix("[").split(",")) == {"1234.5678"}
    assert note.startswith("[Cut: this is only the start of 5,001 characters.")
    assert (len(reply.text) <= limit, reply.artifact) == (True, prices)


def test_a_key_is_taken_out_of_both_outputs(run):
    @tool(response_format="content_and_artifact")
    def leaks():
        """Leaks."""
        return f"?key={KEY}", {"urls": [f"?key={KEY}"]}

    result = run(leaks, serpapi_api_key=KEY)
    assert (result.text, result.data) == ("?key=[key]", {"urls": ["?key=[key]"]})
