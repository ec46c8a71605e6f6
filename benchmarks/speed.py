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

from finagent import ALL_TOOLS, Settings, build_graph
from finagent.agent.session import Session
from finagent.market.service import Market
from finagent.tools.context import using

RUNS = 7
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


def until_prompt():
    start = time.perf_counter()
    chat = pexpect.spawn(FINAGENT, ["--demo"], env=os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"})
    chat.expect_exact(">")
    seconds = time.perf_counter() - start
    chat.close(force=True)
    return seconds


def start_up():
    direct = (FINAGENT, "ask", "--demo", "What is Apple trading at?")
    command(*direct)  # Embeds the tools, once.
    floor = (sys.executable, "-c", "from langchain.agents import create_agent")
    runs = [(command(*floor), command(FINAGENT, "--help"), until_prompt(), command(*direct)) for _ in range(RUNS)]
    base, *others = map(median, zip(*runs, strict=True))
    print(f"The floor takes {base:.2f} s.")
    names = ("finagent --help / floor", "chat prompt / floor", "direct answer / floor")
    yield from zip(names, (seconds / base for seconds in others), (0.25, 0.5, 1.5), strict=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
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
    for name, value, limit in rows:
        print(f"{name:40}{value:8.2f}  at most {limit:<5g}{'' if value <= limit else 'MISSED'}")
    sys.exit(any(value > limit for _, value, limit in rows))


if __name__ == "__main__":
    main()
