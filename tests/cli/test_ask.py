import csv
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.models import ScriptedOllama, ScriptedOpenAI, call
from tests.support.serpapi import BAD_KEY, KEY


def test_json_has_the_fields_of_the_interface(finagent):
    run = finagent("ask", "--json", "--demo", "$500", "a month at 8% for 20 years")
    answer = run.json
    assert list(answer) == [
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
    assert list(answer["calls"][0]) == ["tool", "arguments", "ok", "data", "error", "source", "as_of", "cached"]
    assert list(answer["usage"]) == ["model_calls", "input_tokens", "output_tokens", "data_requests", "seconds"]
    assert (run.status, answer["status"], answer["model"], run.err) == (0, "answered", None, "")
    assert answer["calls"][0]["data"]["final_value"] == pytest.approx(294_510.21)


@pytest.mark.parametrize(
    ("arguments", "status", "outcome", "advice"),
    [
        (["Why do bonds fall when rates rise?"], 1, "needs_model", "ollama pull qwen3:4b"),
        (["price of ZZZZQ"], 1, "failed", "ZZZZQ is not in the sample market"),
        (["tsla", "--model", "gpt"], 2, "failed", "ollama:NAME"),
        (["tsla", "--config", "absent.toml"], 2, "failed", "absent.toml cannot be read"),
        (["tsla", "--tool-choice", "get_stock_qoute"], 2, "failed", "Did you mean get_stock_quote?"),
        (["tsla", "--colour"], 2, "failed", "finagent --help"),
        (["tsla", "--continue"], 2, "failed", "no conversation to continue"),
        ([], 2, "failed", "There is no question"),
    ],
)
def test_whatever_goes_wrong_is_one_object_or_one_message(finagent, arguments, status, outcome, advice):
    run = finagent("ask", "--demo", "--json", *arguments)
    assert (run.status, run.json["status"]) == (status, outcome)
    assert advice in run.json["error"]
    plain = finagent("ask", "--demo", *arguments)
    assert (plain.status, plain.out, plain.err.count("\n")) == (status, "", run.json["error"].count("\n") + 1)
    assert advice in plain.err


def test_shared_options_also_stand_before_the_command_and_a_question_can_be_piped(finagent):
    run = finagent("--demo", "ask", typed="\ufeffVOD.L\r\n")
    assert run.out.startswith("Vodafone (VOD:LON): ")
    assert "Sample data" in run.out
    assert "Read as get_stock_quote(ticker=VOD.L)" in run.out


def test_a_pipe_gets_the_checked_answer_with_marks_sources_and_footer(finagent, using, serve, monkeypatch):
    using(ScriptedOllama(serve, call("calculate", expression="2+2"), "It is \x1b[31m4, or $181.30."))
    monkeypatch.setenv("FINAGENT_AGENT__INPUT_PRICE", "100")
    out = finagent("ask", "--demo", "--no-direct", "2+2").out
    assert "$181.30 [unverified]." in out
    assert "\x1b" not in out
    assert "Source: calculate(2+2): calculation" in out
    assert "ollama:qwen3:4b, 3 model calls, 300 + 30 tokens, 0 data requests" in out
    assert out.endswith("cost 0.0300\n")


def test_data_is_shown_with_the_reason_when_the_model_fails_afterwards(finagent, using, serve):
    using(ScriptedOpenAI(serve, call("get_stock_quote", ticker="KO"), (401, {"error": {"message": "no"}})))
    run = finagent("ask", "--demo", "--no-direct", "KO price")
    assert (run.status, run.out[:19]) == (1, "Coca-Cola (KO:NYSE)")
    assert "OPENAI_API_KEY" in run.err


def test_a_bad_key_is_explained_and_left_in_no_output_or_file(finagent, serve, monkeypatch):
    monkeypatch.setenv("SERPAPI_API_KEY", KEY)
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["serpapi"]')
    monkeypatch.setenv("FINAGENT_MARKET__SERPAPI_URL", serve(lambda request: BAD_KEY).url)
    runs = [finagent("ask", "-v", "tsla"), finagent("ask", f"Is {KEY} my key?"), finagent("doctor"), finagent("config")]
    assert [run.status for run in runs] == [1, 1, 1, 0]
    assert "SERPAPI_API_KEY" in runs[0].err
    assert "SERPAPI_API_KEY" in runs[2].out
    assert not any(KEY in run.out + run.err for run in runs)
    stored = [path for path in Path(os.environ["FINAGENT_HOME"]).rglob("*") if path.is_file()]
    assert "threads.db" in [path.name for path in stored]
    assert not any(KEY.encode() in path.read_bytes() for path in stored)


def test_csv_has_a_row_for_each_day_with_its_unit_and_source(finagent):
    run = finagent("ask", "--demo", "--json", "--csv", "days.csv", "VOD.L from 2024-06-03 to 2024-06-07")
    rows = list(csv.DictReader(Path("days.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["day"] for row in rows] == [f"2024-06-0{day}" for day in range(3, 8)]
    assert [float(row["price"]) for row in rows] == [each["price"] for each in run.json["calls"][0]["data"]["points"]]
    assert {(row["currency"], row["source"]) for row in rows} == {("GBX", "sample")}


def test_verbose_shows_each_step_on_standard_error(finagent, using, serve):
    using(ScriptedOllama(serve, call("calculate", expression="6*7"), "It is 42."))
    run = finagent("ask", "--demo", "--no-direct", "--verbose", "6*7")
    steps = [" ".join(line.split()[:3]) for line in run.err.splitlines()]
    assert steps[0].startswith("offered: calculate")
    model = ["model qwen3:4b starts:", "model qwen3:4b ends"]
    assert steps[1:] == [*model, "tool calculate starts:", "tool calculate ends", *model]


def test_config_shows_where_each_setting_came_from(finagent):
    Path("mine.toml").write_text("[selection]\ntop_k = 7\n")
    rows = {
        row["setting"]: (row["value"], row["from"])
        for row in finagent("config", "--json", "--config", "mine.toml").json
    }
    assert rows["selection.top_k"] == (7, "mine.toml")
    assert rows["model"] == ("none", "the environment")
    assert rows["agent.max_steps"] == (6, "default")


def test_doctor_names_the_remedy_for_a_missing_model(finagent, using, serve):
    using(ScriptedOllama(serve, "", installed={}))
    run = finagent("doctor", "--demo", "--json")
    (problem,) = [check for check in run.json if not check["ok"]]
    assert (run.status, problem["check"]) == (1, "Model")
    assert "ollama pull qwen3:4b" in problem["detail"]
    assert finagent("doctor", "--demo", "--model", "none").status == 0


def test_tools_are_ranked_and_called(finagent):
    ranked = finagent("tools", "rank", "--json", "Does Apple pay a dividend?").json
    assert ranked[0]["tool"] == "get_dividends"
    assert ranked[0]["score"] == pytest.approx(sum(ranked[0]["parts"].values()))
    assert finagent("tools", "call", "calculate", '{"expression": "6*7"}', "--json").json["data"]["result"] == 42
    assert finagent("tools", "call", "calculate", '{"expression": "1/0"}').status == 1
    assert finagent("tools", "call", "calculate", '{"sum": "1"}').status == 2
    assert finagent("tools", "call", "calculate", "6*7").status == 2


def test_both_evals_print_their_figures(finagent):
    Path("picks.jsonl").write_text('{"query": "Apple dividend", "tools": ["get_dividends"]}\n')
    assert "rules\t4\t100.0%\t100.0%\t100.0" in finagent("eval", "selection", "picks.jsonl", "--strategy", "rules").out
    Path("asks.jsonl").write_text(
        '{"question": "6*7", "kind": "calculation", "needs_model": false, "values": ["{0.result}"],'
        ' "calls": [{"tool": "calculate", "arguments": {"expression": "6*7"}}]}\n'
    )
    assert "Right answers\t100.0%" in finagent("eval", "answers", "asks.jsonl").out


def test_a_cp1252_console_and_a_closed_pipe_do_no_harm():
    command = [sys.executable, "-m", "finagent", "chat", "--demo"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "FINAGENT_SELECTION__EMBEDDINGS": "none"}
    script = "from finagent.cli import output; output.prepare(); output.write('\\U0001f4ca \\u20b91,362 \\u20ac14')"
    shown = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True).stdout
    assert shown.decode("cp1252").strip() == r"\N{BAR CHART} \N{INDIAN RUPEE SIGN}1,362 €14"
    with subprocess.Popen(command, env=environment, stdin=-1, stdout=-1, stderr=-1) as process:
        process.stdout.close()
        process.stdin.write(b"tsla\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_help_loads_nothing_heavy():
    script = (
        "import sys; from finagent.cli.main import main; main(['--help']);"
        "print(sorted({'langchain_core', 'numpy', 'pydantic'} & set(sys.modules)))"
    )
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert out.startswith("Usage: finagent")
    assert out.endswith("\n[]\n")
