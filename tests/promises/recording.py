"""Uses a release as a person would, and keeps its state folder and its surface. `scripts/record-release.sh` runs it."""

import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import finagent
from finagent.cli.main import main
from finagent.tools import consent
from tests.promises.surface import STORED_NOTES, describe, move_notes, output_of
from tests.support.models import ScriptedOllama, call
from tests.support.server import Server

CONFIG = """config_version = 1

[market]
providers = ["sample"]
home = "GB"

[selection]
top_k = 5

[agent]
calling = "auto"
max_steps = 9

[portfolio]
currency = "EUR"
"""
PLAYBOOK = """format = 1
title = "Sums on {subject}"

[[states]]
name = "work"

[[states.tasks]]
name = "first"
title = "First"
deliverables = [
    { name = "sum", type = "data", tool = "calculate", arguments = { expression = "120.5*2" } },
    { name = "total", type = "number", description = "The result." },
]

[[states.tasks]]
name = "second"
title = "Second"
uses = ["sum"]
deliverables = [{ name = "note", type = "text", description = "A remark." }]
"""
TRADES = """date,action,symbol,quantity,price,fees,amount,currency
2023-03-01,buy,AAPL,10,145.50,1,,USD
2023-06-05,buy,KO,40,60.25,1,,USD
2023-10-02,dividend,KO,,,,18.40,USD
2024-02-01,sell,AAPL,4,186.00,1,,USD
"""
NOTES = {
    "kettles.md": "# Kettleworks\n\n## Risks\n\nOne foundry in Porto casts every spout. Margins were 31% in 2023.\n",
    "rules.txt": "No holding may pass a tenth of the pot. I review the café chain each spring.\n",
}
QUESTIONS = """{"query": "Nike share price", "tools": ["get_stock_quote"]}\n"""

# What these print is the stored data itself, so later versions must print at least the same.
READINGS = [
    ["threads", "list", "--json"],
    ["threads", "export", "prices", "FILE.json"],
    ["threads", "export", "advice", "FILE.json"],
    ["portfolio", "holdings", "--json"],
    ["docs", "list", "--json"],
]
OTHER_JSON = [
    ["ask", "Apple price", "--json"],
    ["config", "--json"],
    ["tools", "list", "--json"],
    ["tools", "rank", "Apple price", "--json"],
    ["portfolio", "show", "--json"],
    ["portfolio", "import", "trades.csv", "--dry-run", "--json"],
    ["eval", "selection", "questions.jsonl", "--strategy", "rules", "--misses", "--json"],
]
# A tool is called as one of its example questions calls it. These are for the rest, and for other shapes of data.
CALLS = [
    ("get_company_financials", {"ticker": "AAPL", "statement": "all", "period": "annual"}),
    ("search_knowledge_base", {"query": "foundry"}),
    ("query_database", {"query": "SELECT symbol FROM holdings"}),
    ("calculate_irr", {"cash_flows": [-100, 60, 60], "discount_rate_pct": 5}),
    ("calculate_dcf", {"free_cash_flow": 100, "growth_rate_pct": 4, "discount_rate_pct": 9, "shares": 10}),
]


def record(source, kept):
    home, notes = Path(os.environ["FINAGENT_HOME"]), Path("notes").absolute()
    files = {home / "config.toml": CONFIG, home / "playbooks" / "sums.toml": PLAYBOOK}
    files |= {Path("trades.csv"): TRADES, Path("questions.jsonl"): QUESTIONS}
    for path, text in (files | {notes / name: text for name, text in NOTES.items()}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    use(notes)

    shutil.copytree(home, kept / "home", ignore=shutil.ignore_patterns("cache"))
    move_notes(kept / "home", notes, STORED_NOTES)
    for path in (notes, Path("trades.csv"), Path("questions.jsonl")):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, kept / path.name)
    readings = [[each, json.loads(output_of(each).replace(str(notes), str(STORED_NOTES)))] for each in READINGS]
    imports, commands = imports_shown(source), [*READINGS, *OTHER_JSON, *tool_calls()]
    release = {"readings": readings, "imports": imports, "commands": commands, "surface": describe(imports, commands)}
    (kept / "release.json").write_text(json.dumps(release, indent=1) + "\n", encoding="utf-8")


def use(notes):
    output_of(["portfolio", "import", "trades.csv", "--account", "Main"])
    output_of(["portfolio", "add", "buy", "MSFT", "3", "400", "--date", "2024-05-02", "--account", "Pension"])
    output_of(["portfolio", "remove", "KO"])
    output_of(["docs", "add", str(notes)])
    for question in ("100 pounds in yen", "Apple's market cap"):
        output_of(["ask", question, "--thread", "prices"])

    # A cloud model counts as hosted, though the Ollama that serves it is on loopback.
    model = ScriptedOllama(Server, call("get_portfolio"), "You hold 6 Apple shares, worth $77.10.", name="big:cloud")
    with consent.asking(lambda question: True):
        finagent.ask("Is my portfolio too narrow?", thread="advice", settings=model.settings())

    os.environ["OLLAMA_HOST"] = model.server.url
    for playbook, script in (
        ("sums", [call("set_deliverable", name="total", value=241), call("complete_task")]),
        ("company", []),
    ):
        model.script = [*script, lambda body: os.kill(os.getpid(), signal.SIGINT) or ""]
        assert main(["research", "KO", "--playbook", playbook, "--model", "ollama:big:cloud"]) == 130
    del os.environ["OLLAMA_HOST"]


def imports_shown(source):
    pages = [source / "README.md", *source.glob("docs/*.md"), *source.glob("examples/*.*")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    shown = [
        *re.findall(r"from (finagent[\w.]*) import (\w+(?:, \w+)*)", text),
        ("finagent", ", ".join(finagent.__all__)),
    ]
    # What langgraph.json serves.
    shown.append(("finagent.agent.served", "graph"))
    return sorted({f"from {module} import {name}" for module, names in shown for name in names.split(", ")})


def tool_calls():
    calls = list(CALLS)
    for name, examples in finagent.TOOL_EXAMPLES.items():
        made = (each for question in examples for each in finagent.ask(question).calls if each.tool == name and each.ok)
        if first := next(made, None):
            calls.append((name, first.arguments))
        elif name not in dict(CALLS):
            sys.exit(f"No example of {name} is answered without a model. Add a call of it to CALLS.")
    return [["tools", "call", name, json.dumps(arguments), "--json"] for name, arguments in calls]


if __name__ == "__main__":
    record(Path(sys.argv[1]), Path(sys.argv[2]))
