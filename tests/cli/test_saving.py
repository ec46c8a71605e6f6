"""Files that commands write, and a disk that has no room for them."""

from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.support.disk import full_disk
from tests.support.workbooks import beside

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


@pytest.mark.parametrize("flag", ["-o", "--csv"])
def test_an_xlsx_ending_gives_a_workbook_of_numbers(finagent, flag):
    data = finagent("ask", "--demo", "Apple price", "--json", flag, "c.XLSX").json["calls"][0]["data"]
    with Path("c.XLSX").open("rb") as file:
        sheet, sources = load_workbook(file)
    assert (beside(sheet, "Price").value, beside(sheet, "Currency").value) == (data["price"], "USD")
    assert "SAMPLE DATA" in beside(sources, "Source").value


@pytest.mark.parametrize(
    ("name", "wanted"),
    [("a.csv", "symbol,name,"), ("a.md", "| --- |"), ("a.html", "<table"), ("a.json", '"tool": "compare_stocks"')],
)
def test_the_ending_chooses_the_format(finagent, name, wanted):
    assert finagent("ask", "--demo", "Compare Apple and Microsoft", "-o", name).status == 0
    assert wanted in Path(name).read_text(encoding="utf-8")


def test_the_csv_flag_keeps_the_names_of_json(finagent):
    finagent("ask", "--demo", "Compare Apple and Microsoft", "--csv", "c.csv")
    assert "quote.listing.symbol," in Path("c.csv").read_text(encoding="utf-8")


def test_an_unknown_ending_is_refused_before_the_question_is_asked(finagent):
    run = finagent("ask", "--demo", "Apple price", "-o", "a.pdf")
    assert (run.status, run.out, ".xlsx or .csv" in run.err) == (2, "", True)


@pytest.mark.parametrize("name", ["a.xlsx", "a.md"])
def test_no_answer_leaves_the_old_file(finagent, name):
    Path(name).write_text("good")
    run = finagent("ask", "--demo", "Why is the sky blue?", "-o", name)
    assert (run.status, "is not written" in run.err, Path(name).read_text()) == (1, True, "good")


def test_a_conversation_is_one_workbook_with_its_formulas(finagent, one_moment):
    for question in ("Apple price", "Apple's financial ratios", "Apple price"):
        finagent("ask", "--demo", "--thread", "t", question)
    assert finagent("threads", "export", "t", "t.xlsx").status == 0
    book = load_workbook("t.xlsx")
    assert book.sheetnames == ["AAPL quote", "AAPL measures", "AAPL measures figures", "Sources"]
    assert beside(book["AAPL measures"], "Gross margin").data_type == "f"
