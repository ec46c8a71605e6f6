"""Faults around a command: a full state folder, a full output, Ctrl-C, and another program's variables."""

import sys
from pathlib import Path

import pytest

from finagent import Settings
from finagent.errors import SettingsError
from finagent.settings.sources import UNPREFIXED
from tests.support.disk import full_disk
from tests.support.models import ScriptedOllama, ScriptedOpenAI

ADDRESSES = [name for name in UNPREFIXED if name.endswith(("_url", "_base"))]


def test_a_full_state_folder_still_serves_what_it_holds(finagent):
    Path("note.txt").write_text("The walrus sold its bonds.")
    Path("draft.txt").write_text("The walrus bought gold.")
    for command in (
        ["ask", "--demo", "KO dividends"],
        ["portfolio", "add", "buy", "KO", 3, 60],
        ["docs", "add", "note.txt", "draft.txt"],
    ):
        assert finagent(*command).status == 0
    Path("draft.txt").write_text("That was a mistake.")
    with full_disk():
        listed = finagent("threads", "list")
        follow_up = finagent("ask", "--demo", "-c", "and Nike?")
        held = finagent("portfolio", "holdings", "--json")
        found = finagent("tools", "call", "search_knowledge_base", '{"query": "walrus"}')
        research = finagent("research", "KO", "--demo", "--playbook", "peers")
    assert ("KO dividends" in listed.out, "can be read but not written" in listed.err) == (True, True)
    assert "get_dividends(ticker=Nike)" in follow_up.out
    assert "Warning: This conversation is not being stored." in follow_up.err
    assert held.json[0]["quantity"] == 3
    assert "The walrus sold its bonds." in found.out
    assert ("gold" in found.out, "the index cannot be written" in found.out) == (False, True)
    assert (research.status, research.err.count("cannot be resumed")) == (0, 1)


@pytest.mark.parametrize("command", [["--help"], ["ask", "--demo", "--json", "1+1"], ["portfolio", "export"]])
def test_a_full_output_is_one_line(finagent, monkeypatch, command):
    finagent("portfolio", "add", "buy", "KO", 3, 60)
    if not Path("/dev/full").exists():
        pytest.skip("there is no /dev/full")
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr("sys.stdout", full)
        run = finagent(*command)
    assert (run.status, run.err.count("\n")) == (1, 1)
    assert run.err.startswith("Error: The output cannot be written (No space left")


@pytest.mark.parametrize("module", ["finagent.cli.commands", "finagent.agent.session"])
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_ctrl_c_while_loading_is_one_line(finagent, monkeypatch, module, is_wrapped):
    class Interrupting:
        def find_spec(self, name, *_):
            if name == module and is_wrapped:
                raise ImportError("initialization failed") from KeyboardInterrupt()
            if name == module:
                raise KeyboardInterrupt

    monkeypatch.delitem(sys.modules, module, raising=False)
    monkeypatch.setattr(sys, "meta_path", [Interrupting(), *sys.meta_path])
    run = finagent("ask", "--demo", "--no-direct", "1+1")
    assert (run.status, run.out, run.err) == (130, "", "Stopped.\n")


@pytest.mark.parametrize("name", UNPREFIXED)
def test_a_faulty_shared_variable_stops_only_what_reads_it(name):
    Path(".env").write_text(f"{name.upper()}=[1]\nFINAGENT_DIRECT=false")
    settings = Settings()
    assert settings.direct is False
    with pytest.raises(SettingsError, match=rf"{name.upper()} in \.env is not valid"):
        getattr(settings.model_copy(), name)


def test_another_programs_env_leaves_the_commands_working(finagent, using, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-mine-0123456789")
    Path(".env").write_text("".join(f"{name.upper()}=your-url-here\n" for name in ADDRESSES))
    run = finagent("ask", "--demo", "--model", "openai:any", "12*12")
    assert (run.status, "144" in run.out, run.err) == (0, True, "")
    assert finagent("config").err.count("Warning: ") == len(ADDRESSES)
    run = finagent("ask", "--demo", "--model", "openai:any", "Write me a limerick")
    assert (run.status != 0, "OPENAI_BASE_URL in .env" in run.err) == (True, True)
    using(ScriptedOllama(serve, "There once was a bond."))
    assert "There once was a bond." in finagent("ask", "--demo", "Write me a limerick").out


def test_the_users_own_address_holds_beside_a_faulty_one(finagent, serve):
    model = ScriptedOpenAI(serve, "There once was a bond.")
    Path("mine.toml").write_text(f"openai_base_url = '{model.server.url}/v1'")
    Path(".env").write_text("OPENAI_BASE_URL=your-url-here")
    run = finagent("ask", "--demo", "--config", "mine.toml", "--model", "openai:test-model", "Write me a limerick")
    assert "There once was a bond." in run.out


def test_auto_passes_over_a_faulty_address_and_names_it(finagent, serve, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", ScriptedOllama(serve, "", installed={}).server.url)
    Path(".env").write_text("OPENAI_BASE_URL=your-url-here")
    answer = finagent("ask", "--demo", "--json", "--model", "auto", "Write me a limerick").json
    assert (answer["status"], "OPENAI_BASE_URL in .env is not valid" in answer["error"]) == ("needs_model", True)
