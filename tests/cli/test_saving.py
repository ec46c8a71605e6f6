"""Files that commands write, and a disk that has no room for them."""

from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import load_workbook

from finagent.render.workbook import as_workbook
from tests.support.disk import full_disk

SAVES = {
    "days.csv": ["ask", "--demo", "Apple price", "--csv"],
    "days.xlsx": ["ask", "--demo", "Apple price", "--csv"],
    "talk.html": ["threads", "export", "mine"],
    "report.md": ["research", "KO", "--demo", "--playbook", "peers", "-o"],
}


@pytest.fixture
def stored(finagent):
    finagent("ask", "--demo", "2+2", "--thread", "mine")
    finagent("portfolio", "add", "buy", "KO", "3", "60")


@pytest.mark.parametrize(("name", "command"), [*SAVES.items(), ("backup.csv", ["portfolio", "export", "--force"])])
def test_a_full_disk_leaves_the_old_file_whole(finagent, stored, name, command):
    Path(name).write_text("good")
    with full_disk(room=20):
        run = finagent(*command, name)
    assert run.status == 2
    assert run.err.splitlines()[-1].startswith(f"Error: {name} cannot be written (")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "good"}


@pytest.mark.parametrize("name", SAVES)
def test_a_terminal_asks_before_overwriting(finagent, monkeypatch, name):
    Path(name).write_text("good")
    asked = []
    monkeypatch.setattr("finagent.cli.output.asker", lambda: asked.append)
    run = finagent(*SAVES[name], name)
    assert (run.status, asked, Path(name).read_text()) == (2, [f"{name} exists. Overwrite it?"], "good")


@pytest.mark.parametrize("asker", [None, lambda question: True], ids=["a script", "a yes"])
def test_a_script_and_a_yes_overwrite(finagent, monkeypatch, asker):
    Path("sum.csv").write_text("good")
    monkeypatch.setattr("finagent.cli.output.asker", lambda: asker)
    assert finagent("ask", "--demo", "12*12", "--csv", "sum.csv").status == 0
    assert "144" in Path("sum.csv").read_text(encoding="utf-8")


def test_an_xlsx_ending_gives_a_workbook_of_numbers(finagent):
    data = finagent("ask", "--demo", "Apple price", "--json", "--csv", "c.XLSX").json["calls"][0]["data"]
    with Path("c.XLSX").open("rb") as file:
        row = dict(zip(*load_workbook(file).active.values, strict=True))
    assert (row["price"], row["currency"], row["source"]) == (data["price"], "USD", "sample")


def test_outside_text_in_a_workbook_is_never_a_formula():
    rows = [{"=A1": "=HYPERLINK(1)", "day": "2024-02-29", "n": -1.5}, {"=A1": "#N/A", "day": "00123\x07", "n": None}]
    Path("c.xlsx").write_bytes(as_workbook(rows))
    sheet = load_workbook("c.xlsx").active
    day = datetime.fromisoformat("2024-02-29")
    assert list(sheet.values) == [("=A1", "day", "n"), ("=HYPERLINK(1)", day, -1.5), ("#N/A", "00123", None)]
    assert [cell.data_type for cell in sheet["A"]] == ["s", "s", "s"]
