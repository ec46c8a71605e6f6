import pytest

from finagent.errors import SettingsError
from finagent.settings import Settings
from finagent.tools import consent, sharing
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources

HOSTED = "https://user:secret@models.example/v1"


@pytest.mark.parametrize(
    "address", ["http://localhost:8000/v1", "LOCALHOST", "127.0.0.2:80", "http://[::1]:80", "::1", "0.0.0.0", ":8080"]
)
def test_this_machine_is_not_hosted(address):
    assert not sharing.is_hosted(address)


@pytest.mark.parametrize(
    "address", [HOSTED, "192.168.1.5:80", "localhost.example", "http://localhost@models.example", "http://[", ""]
)
def test_anything_else_is_hosted(address):
    assert sharing.is_hosted(address)


def test_a_yes_is_remembered_for_its_host_and_a_no_is_not():
    asked, answers = [], [False, True]
    with consent.asking(lambda question: asked.append(question) or answers.pop(0)):
        assert [sharing.may_share(Settings(), HOSTED) for _ in range(3)] == [False, True, True]
    assert len(asked) == 2
    assert "to models.example?" in asked[0]
    assert "secret" not in (Settings().home / "sharing.json").read_text()
    assert sharing.may_share(Settings(), "models.example")
    assert not sharing.may_share(Settings(), "other.example")
    assert not sharing.may_share(Settings(share_personal_data=False), HOSTED)


def test_the_setting_answers_and_is_not_remembered():
    assert sharing.may_share(Settings(share_personal_data=True), HOSTED)
    assert not sharing.may_share(Settings(), HOSTED)
    assert sharing.may_share(Settings(share_personal_data=False), "localhost")


def test_a_damaged_record_allows_nothing_and_a_newer_one_is_refused(write):
    path = Settings().home / "sharing.json"
    for content in ("{", "[]", '{"format": 1, "hosts": "models.example"}'):
        write(path, content)
        assert not sharing.may_share(Settings(), HOSTED)
    write(path, '{"format": 2}')
    with pytest.raises(SettingsError, match="newer finagent"):
        sharing.may_share(Settings(), HOSTED)


def test_nothing_goes_to_a_hosted_embedder_before_a_yes(docs, write, search, embedder, monkeypatch):
    # A cloud model is hosted, though its server is on this machine.
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "ollama:counter-cloud")
    assert "share_personal_data" in docs("add", write("a.md", "Car loan"))[2]
    text = search("loan").text
    assert "> Car loan" in text
    assert "share_personal_data" in text
    assert embedder.requests == []
    monkeypatch.setattr("finagent.cli.output.asker", lambda: lambda question: True)
    docs("add")
    assert embedder.texts == ["a\nCar loan"]
    write("a.md", "Car lease")
    assert "> Car lease" in search("automobile").text


def unavailable(settings):
    personal = [spec for spec in builtin_specs().values() if spec.personal]
    return {spec.name: advice for spec in personal if (advice := spec.unavailable(Sources(settings)))}


def test_only_tools_without_data_are_unavailable(docs, write):
    missing = unavailable(Settings())
    assert {"get_portfolio", "query_database", "search_knowledge_base"} <= set(missing)
    assert all("`finagent " in advice for advice in missing.values())
    assert not Settings().home.exists()
    docs("add", write("a.md", "Gilts"))
    missing = unavailable(Settings(databases={"budget": "budget.db"}))
    assert set(missing) == {"get_portfolio", "analyze_portfolio", "plan_rebalance"}
