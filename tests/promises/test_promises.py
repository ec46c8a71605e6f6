"""What each past release stored still opens, and what it offered is still there."""

import json
import logging
import shutil
import warnings
from pathlib import Path

import pytest

from finagent import Settings, ask
from tests.promises.surface import STORED_NOTES, breaks, describe, move_notes, output_of
from tests.support.models import ScriptedOllama, call

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, monkeypatch):
    """Makes a copy of the release's state folder the one in use, and returns what was recorded with it."""
    shutil.copytree(request.param, Path.cwd(), dirs_exist_ok=True)
    move_notes(Path("home"), STORED_NOTES, Path("notes").resolve())
    monkeypatch.setenv("FINAGENT_HOME", str(Path("home").resolve()))
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "none")
    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)
    monkeypatch.setattr(logging.getLogger("finagent"), "handlers", [])
    return json.loads(Path("release.json").read_text(encoding="utf-8"))


def cut_to(old, new):
    """`new` without the fields that were added since `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


def held():
    return {each["symbol"]: each["quantity"] for each in json.loads(output_of(["portfolio", "holdings", "--json"]))}


def test_the_public_surface_is_still_there(release):
    found = breaks(release["surface"], describe(release["imports"], release["commands"]))
    assert not found, "\n".join(found)


def test_a_loss_and_a_new_demand_are_breaks_and_an_addition_is_none():
    before = {"ask": {"has": ["model", "thread"], "needs": []}, "Answer": {"has": [], "needs": []}}
    now = {"ask": {"has": ["model", "key", "store"], "needs": ["key"]}, "Session": {"has": [], "needs": ["name"]}}
    assert breaks(before, now) == ["Answer is gone", "ask has lost thread", "ask now needs key"]


def test_what_was_stored_reads_as_it_did(release):
    # Copied files have new times, which `docs add` takes up without reading them again.
    assert output_of(["docs", "add"]).startswith("Files: 2 unchanged.")
    for arguments, shown in release["readings"]:
        now = output_of(arguments).replace(str(Path("notes").resolve()), str(STORED_NOTES))
        assert cut_to(shown, json.loads(now)) == shown


def test_a_thread_goes_on_with_and_without_a_model(release, serve):
    follow_up = ask("And Microsoft?", thread="prices")
    assert "MSFT" in json.dumps(follow_up.calls[0].data)
    assert "market cap" in follow_up.answer.lower()
    model = ScriptedOllama(serve, "It is narrow.")
    assert ask("Why do you think so?", thread="advice", settings=model.settings()).text == "It is narrow."
    assert "You hold 6 Apple shares" in model.prompt()
    assert "77.10 [unverified]" in output_of(["threads", "export", "advice"])


def test_the_portfolios_changes_can_be_undone_one_by_one(release):
    assert held() == {"AAPL:NASDAQ": 6, "MSFT:NASDAQ": 3}
    output_of(["portfolio", "undo"])
    assert held() == {"AAPL:NASDAQ": 6, "KO:NYSE": 40, "MSFT:NASDAQ": 3}
    output_of(["portfolio", "undo"])
    assert held() == {"AAPL:NASDAQ": 6, "KO:NYSE": 40}


def test_the_documents_are_found(release):
    found = output_of(["tools", "call", "search_knowledge_base", '{"query": "foundry spout"}'])
    assert "One foundry in Porto casts every spout." in found


def test_the_config_holds(release):
    settings = Settings()
    assert (settings.providers, settings.market.home, settings.selection.top_k) == (("sample",), "GB", 5)
    assert (settings.agent.max_steps, settings.portfolio.currency) == (9, "EUR")


@pytest.mark.parametrize("has_agreed", [True, False])
def test_consent_is_not_asked_for_again(release, serve, has_agreed):
    if not has_agreed:
        Path("home/sharing.json").unlink()
    model = ScriptedOllama(serve, call("get_portfolio"), "It is narrow.", name="big:cloud")
    ask("Is my portfolio too narrow?", settings=model.settings())
    assert ("MSFT" in json.dumps(model.chats)) == has_agreed


def test_unfinished_research_goes_on_where_it_stopped(release, serve, monkeypatch):
    assert len(list(Path("home/research").iterdir())) == 2
    assert "## Accounts" in output_of(["research", "KO"])
    model = ScriptedOllama(serve, call("set_deliverable", name="note", value="Done at last."), call("complete_task"))
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)
    report = output_of(["research", "KO", "--playbook", "sums"])
    assert "**Total:** 241\n\n**Calculation**: 120.5 \\* 2 = 241\n\n## Second\n\nDone at last." in report
    assert list(Path("home/research").iterdir()) == []
