import re
import shlex
from pathlib import Path

import pytest

from finagent.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture(autouse=True)
def sample_market(monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["sample"]')


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                    page.name
                )
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text(encoding="utf-8")] == []


def test_the_tool_of_the_architecture_page_works():
    names = {}
    exec(blocks("architecture.md", "python")[0], names)
    assert re.match(r"Vodafone \(VOD:LON\): [\d,.]+ pence", names["get_previous_close"].invoke({"ticker": "VOD.L"}))


def test_the_playbook_of_the_research_page_runs(capsys):
    Path("dividend.toml").write_text(blocks("research.md", "toml")[0])
    assert main(["research", "KO", "--playbook", "dividend.toml"]) == 0
    assert "## Payments\n\n**Coca-Cola (KO:NYSE) dividends**" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("job", "shown", "saved"),
    [
        (0, ["Median", "a share"], ["comps.xlsx", "dcf.xlsx", "peers.html"]),
        (1, ["Operating margin", "By region", "1 passage added"], ["earnings.html"]),
        (2, ["S&P 500", "BND", "NVDA"], ["checkup.html", "trades.csv"]),
    ],
)
def test_the_worked_jobs_run_with_no_model(capsys, monkeypatch, job, shown, saved):
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "none")
    if "trades.csv" in saved:
        Path("trades.csv").write_text(blocks("jobs.md", "csv")[0])
    for line in blocks("jobs.md", "sh")[job].splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    out = capsys.readouterr().out
    assert [text for text in shown if text not in out] == []
    assert sorted(path.name for path in Path().iterdir()) == saved
