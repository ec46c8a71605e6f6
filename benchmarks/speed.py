"""Start-up, turn cost, storage and concurrency, as ratios within one run. Exits with 1 if a target is missed."""

import asyncio
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pexpect
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from benchmarks import briefing
from finagent import ALL_TOOLS, Settings, build_graph
from finagent.agent.session import Session
from finagent.market.service import Market
from finagent.tools.context import using
from tests.support.models import ScriptedOllama, ScriptedOpenAI, call
from tests.support.server import Server

RUNS = 7
QUESTION = "What is Apple trading at?"
FOR_A_MODEL = "Tell my uncle what Apple is trading at"
FINAGENT = str(Path(sys.executable).with_name("finagent"))
SAMPLE = {"market": {"providers": ["sample"]}, "direct": False}
NAMES = ["Apple", "Nike", "Pfizer", "Boeing", "Tesla", "Walmart", "Intel", "Netflix", "Disney", "Chevron"]
ASKS = {
    "get_stock_quote": "What is {} trading at?",
    "get_dividends": "Does {} pay a dividend?",
    "get_stock_news": "Any news on {}?",
    "get_peers": "Who are the competitors of {}?",
    "get_analyst_ratings": "What do analysts think of {}?",
}
CALLS = {form.format(name): (tool, name) for tool, form in ASKS.items() for name in NAMES}


class Instant(BaseChatModel):
    """Calls the tool that the question needs, if it is offered, and then repeats the start of its result."""

    _llm_type = "instant"

    def bind_tools(self, tools, **_):
        return self.bind(offered=[tool["function"]["name"] if isinstance(tool, dict) else tool.name for tool in tools])

    def _generate(self, messages, stop=None, run_manager=None, offered=(), **_):
        if isinstance(messages[-1], ToolMessage):
            reply = AIMessage(messages[-1].text.removeprefix("<data>\n").splitlines()[0])
        else:
            tool, name = CALLS[messages[-1].text.partition(" (#")[0]]
            call = {"name": tool, "args": {"ticker": name}, "id": f"call{time.monotonic_ns()}"}
            reply = AIMessage("", tool_calls=[call]) if tool in offered else AIMessage("Not offered.")
        return ChatResult(generations=[ChatGeneration(message=reply)])


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def command(*arguments):
    return timed(lambda: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL))


def on_screen(text, *arguments, typed=None, environment=None):
    """The seconds until `text` is in a terminal, and until the command has ended. `typed` goes to a chat's prompt."""
    variables = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"} | (environment or {})
    start = time.perf_counter()
    terminal = pexpect.spawn(FINAGENT, list(arguments), env=variables, timeout=300)
    terminal.delaybeforesend = None
    if typed:
        terminal.expect_exact(">")
        terminal.sendline(typed)
    terminal.expect_exact(text)
    shown = time.perf_counter() - start
    if arguments[0] == "ask":
        terminal.expect(pexpect.EOF)
    ended = time.perf_counter() - start
    terminal.close(force=True)
    return shown, ended


def instant_reply(body):
    return "That is its price." if body["messages"][-1]["role"] == "tool" else call("get_stock_quote", ticker="AAPL")


def start_up():
    ask = ("ask", "--demo", QUESTION)
    command(FINAGENT, *ask)  # Embeds the tools, once.
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    models = ScriptedOllama(Server, instant_reply), ScriptedOpenAI(Server, instant_reply)
    limits = {
        "finagent --help": 0.25,
        "chat prompt": 0.5,
        "direct answer on screen": 0.6,
        "direct answer stored": 1.5,
        "the chat's first direct answer": 0.75,
        "answer through an instant Ollama": 1.5,
        "answer through an instant OpenAI": 1.5,
    }
    runs = [
        (
            command(sys.executable, "-c", "from langchain.agents import create_agent"),
            command(FINAGENT, "--help"),
            on_screen(">", "--demo")[0],
            *on_screen("Read as", *ask),
            on_screen("Read as", "--demo", typed=QUESTION)[0],
            *(on_screen("model calls", *ask[:2], FOR_A_MODEL, environment=each.environment)[0] for each in models),
        )
        for _ in range(RUNS)
    ]
    for each in models:
        each.server.stop()
    base, *others = map(median, zip(*runs, strict=True))
    print(f"The floor takes {base:.2f} s.")
    for (name, limit), seconds in zip(limits.items(), others, strict=True):
        yield f"{name} / floor", seconds / base, limit
    yield "direct answer, MB", peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024), 300


def question(number):
    # No two are alike, so that no cache of readings or vectors answers for the selector.
    return f"What is {NAMES[number % 10]} trading at? (#{number})"


def warm_turn():
    ours, bare = build_graph(Instant(), settings=SAMPLE), create_agent(Instant(), ALL_TOOLS[:1])
    with using(Market(Settings(**SAMPLE))):
        runs = [
            [timed(graph.invoke, {"messages": [("user", question(n))]}) for graph in (ours, bare)] for n in range(60)
        ]
    own, base = map(median, zip(*runs[10:], strict=True))
    print(f"A bare turn takes {base * 1000:.1f} ms.")
    yield "warm turn / bare create_agent turn", own / base, 5


def long_thread(home):
    session, seconds, sizes = Session(SAMPLE | {"home": home}, Instant(), thread="long"), [], []
    for number in range(202):
        seconds.append(timed(session.ask, question(1000 + number)))
        sizes.append(sum(path.stat().st_size for path in home.glob("threads.db*")))
    yield "turn 200 / turn 10", median(seconds[197:202]) / median(seconds[7:12]), 4
    yield "disk at 200 turns / at 20", sizes[199] / sizes[19], 12


async def concurrent():
    graph = build_graph(Instant(), settings=SAMPLE)
    states = await asyncio.gather(*(graph.ainvoke({"messages": [("user", asked)]}) for asked in CALLS))
    return sum(
        not (state["turn"]["offered"][0]["tool"] == tool and name in state["messages"][-1].text)
        for (tool, name), state in zip(CALLS.values(), states, strict=True)
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"FINAGENT_HOME": folder, "FINAGENT_MODEL": "none"}
        rows = [*start_up(), *warm_turn(), *long_thread(Path(folder) / "long")]
        rows.append((f"of {len(CALLS)} concurrent runs, mixed up", asyncio.run(concurrent()), 0))
        for name, follow in briefing.FOLLOWED.items():
            rows.append((f"briefing on 30 {name} / one quote", briefing.ratio(follow), briefing.LIMIT))
    for name, value, limit in rows:
        print(f"{name:44}{value:8.2f}  at most {limit:<5g}{'' if value <= limit else 'MISSED'}")
    sys.exit(any(value > limit for _, value, limit in rows))


if __name__ == "__main__":
    main()
