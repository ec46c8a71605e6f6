import re
import shutil
from pathlib import Path

import pytest
from lxml import html
from openpyxl import load_workbook

from finagent.language.reader import read
from finagent.language.requests import report_request
from finagent.research import playbook, progress
from finagent.research.findings import FINDINGS
from finagent.research.findings.summary import Summary
from finagent.research.running import Research
from finagent.settings import Settings
from finagent.tools.call import Call
from tests.support.models import ScriptedOllama

DEMO = {"market": {"providers": ["sample"]}}


def found(finding, *rows, left_out=()):
    """The findings on rows of symbol, metric, fiscal year, value and unit."""
    names = ("symbol", "metric", "period", "end", "value", "unit")
    rows = [
        dict(zip(names, (who, key, f"FY{year}", f"{year}-12-31", *rest), strict=True)) for who, key, year, *rest in rows
    ]
    data = {"rows": rows, "left_out": dict.fromkeys(left_out, "Down.")}
    summary = Summary()
    FINDINGS[finding][1](summary, Call(tool="get_metrics", arguments={"tickers": ["A"]}, ok=True, data=data))
    return summary.view(())


def test_growth_is_stated_with_its_working():
    view = found(
        "growth",
        ("A", "revenue", 2025, 800e6, "EUR"),
        ("A", "revenue_growth_pct", 2025, -4, "%"),
        ("A", "net_income", 2025, -5e6, "EUR"),
        ("A", "net_income", 2023, 9e6, "EUR"),
        ("A", "revenue", 2022, 100e6, "EUR"),
    )
    assert view.text == (
        "- **Growth.** Revenue was 800.00M EUR in FY2025 (to 2025-12-31), down 4.00% on the year before. "
        "Net income was -5.00M EUR. Since FY2022 revenue has grown by 100.00% a year."
    )
    assert [view.text[each.start : each.end] for each in view.figures] == [each.text for each in view.figures]
    assert [part.text for _, part in view.figures[-1].trail()] == ["100.00%", "800.00M EUR", "100.00M EUR"]


def test_nothing_stands_in_for_a_figure_that_is_unknown():
    assert found("growth", ("A", "revenue", 2025, None, "EUR"), ("A", "revenue", 2024, 5e6, "EUR")).text == ""
    peers = [(name, "pe_ratio", 2025, value, "x") for name, value in zip("BCDE", (10, 30, 14, None), strict=True)]
    assert found("valuation", *peers, left_out=["A"]).text == ""
    own = ("A", "pe_ratio", 2025, 20, "x")
    assert found("valuation", own, *peers).text.endswith("20.00x, above the median of 14.00x for 3 peers.")
    assert found("valuation", own, *peers[:2]).text.endswith("Its P/E is 20.00x.")


def test_a_review_needs_no_model_and_each_figure_leads_to_its_working():
    report = Research("company", "nvidia", Settings(**DEMO)).work(lambda line: None)
    headings = [heading for heading, _ in report.document.sections]
    assert headings[:5] == ["Findings", "Ten years of fundamentals", "The latest quarter", "Segments", "Valuation"]
    assert not any(view.notices for _, view in report.document.sections)
    revenue = report.parts[1].calls[0].data["rows"][0]["value"]
    assert (
        f"- Revenue, FY{report.parts[1].calls[0].data['rows'][0]['fiscal_year']}: {revenue / 1e9:.2f}B USD"
        in report.opening.markdown()
    )
    page = report.document.html()
    targets = re.findall(r'href="#([^"]+)"', page)
    assert len(targets) > 60
    assert set(targets) <= set(re.findall(r' id="([^"]+)"', page))
    assert "= operating income / revenue × 100 (NVDA, FY" in page
    assert "the market figures in this report are made up" in page
    assert not re.search("<script|<link|<img|src=", page)


def table_cells(page):
    """The text of each linked cell, with that of the working that it leads to."""
    tree = html.fromstring(page)
    workings = {item.get("id"): " ".join(item.itertext()) for item in tree.xpath("//ul[@class='fa-cells']/li")}
    return [(link.text, workings[link.get("href")[1:]]) for link in tree.xpath("//td/a[@class='fa-figure']")]


def amount(text):
    digits, scale = re.match(r"([-+]?[\d,.]*\d)([MBT]?)", text).groups()
    return float(digits.replace(",", "")) * {"": 1, "M": 1e6, "B": 1e9, "T": 1e12}[scale]


@pytest.mark.parametrize("name", ["company", "peers"])
def test_each_cell_of_a_table_leads_to_its_own_working(name):
    document = Research(name, "nvidia", Settings(**DEMO)).work(lambda line: None).document
    cells = table_cells(document.html())
    assert len(cells) > 150
    assert [amount(working) for _, working in cells] == [pytest.approx(amount(text), rel=6e-3) for text, _ in cells]
    valuation = dict(document.sections)["Valuation"]
    table, figures = valuation.cards[0].table, valuation.cells[0]
    down = [row[0] for row in table.rows].index("P/E")
    own, median = figures[down, 1], figures[down, len(table.columns) - 1]
    assert own.working.startswith("share price / EPS (NVDA, ")
    assert amount(own.inputs[0].text) / amount(own.inputs[1].text) == pytest.approx(amount(own.text), rel=5e-3)
    assert median.working.count("x (") == 5
    assert "NVDA" not in median.working


def test_a_cell_leads_through_its_steps_to_the_filing():
    sections = dict(Research("company", "nvidia", Settings(**DEMO)).work(lambda line: None).document.sections)
    segments = sections["Segments"]
    name, revenue, *_ = segments.cards[1].table.rows[0]
    share = segments.cells[1][0, 2]
    assert (share.working, share.inputs[0].text) == ("revenue / total revenue × 100", revenue)
    assert re.match(rf"Revenue of {name}, 10-K filed .* https://example.com/sample-filings/", share.inputs[0].origin)
    assert segments.cards[1].notes[-1].startswith("Share = revenue / total revenue × 100; Growth = ")
    past = sections["Valuation"]
    multiple = past.cells[1][0, past.cards[1].table.columns.index("EV/EBITDA")]
    assert max(depth for depth, _ in multiple.trail()) >= 3
    assert all(part.origin for _, part in multiple.trail() if not part.inputs)


def test_a_section_with_no_data_says_so_and_costs_only_itself(finagent):
    out = finagent("research", "SPY", "--demo").out
    assert re.search(
        r"## Segments\n\n\*\*Not available: .* is not a company, so it files no company reports\.\*\*", out
    )
    assert re.search(r"It charges [\d.]+% a year", out)


def test_a_models_commentary_follows_the_findings_with_its_figures_traced(finagent, using, serve):
    def reply(body):
        return "The mean target is {} USD.".format(re.findall(r"Mean target: ([\d.]+)", str(body))[0])

    using(ScriptedOllama(serve, reply, size="1.7B"))
    finagent("research", "KO", "--demo", "--playbook", "earnings", "-o", "ko.html")
    page = Path("ko.html").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*?)<", page)[:2] == ["Findings", "Commentary"]
    assert re.search(r'<li id="figure-1-0">[\d.]+( USD)?: get_analyst_ratings', page)


def test_the_portfolio_is_reviewed_and_saved_as_a_workbook(finagent):
    Path("held.csv").write_text("symbol,quantity\nKO,10\nMSFT,5\n")
    finagent("portfolio", "import", "held.csv", "--demo")
    value = finagent("portfolio", "show", "--demo", "--json").json["value"]
    out = finagent("research", "--playbook", "portfolio", "--demo").out
    assert f"The portfolio is worth {value:,.2f} USD." in out
    assert "## Performance\n\n**Not available: " in out
    finagent("research", "--playbook", "portfolio", "--demo", "-o", "held.html")
    cells = table_cells(Path("held.html").read_text(encoding="utf-8"))
    assert [amount(working) for _, working in cells] == [amount(text) for text, _ in cells]
    assert any(re.search(r"= quantity × price.* 10: The quantity of KO", working) for _, working in cells)
    finagent("research", "--playbook", "portfolio", "--demo", "-o", "held.xlsx")
    cells = [cell for sheet in load_workbook("held.xlsx") for row in sheet.values for cell in row]
    assert pytest.approx(value) in cells


def test_a_run_outlives_a_change_to_its_built_in_playbook(tmp_path, monkeypatch):
    folder = Path(shutil.copytree(playbook.BUILT_IN, tmp_path / "built-in"))
    monkeypatch.setattr(progress, "BUILT_IN", folder)
    file, settings = folder / "peers.toml", Settings(**DEMO)
    begun = progress.Progress(file, "KO", settings)
    begun.record("multiples", progress.Entry(missing="Down."))
    file.write_text(file.read_text().replace('name = "multiples"', 'name = "ratios"').replace('["multiples", ', "["))
    resumed = progress.Progress(file, "KO", settings)
    assert (resumed.playbook, list(resumed.saved.entries)) == (begun.playbook, ["multiples"])
    assert progress.Progress(file, "KO", settings, restart=True).playbook.tasks[0].deliverables[0].name == "ratios"


@pytest.mark.parametrize(
    ("question", "meant"),
    [
        ("Write a report on Nvidia", ("company", "Nvidia")),
        ("please prepare an earnings review for Nike", ("earnings", "Nike")),
        ("write a report on my portfolio", ("portfolio", None)),
        ("write a report on it", ("company", None)),
        ("Nvidia earnings report", None),
        ("Apple research and development", None),
        ("Write a report on Nvidia's China risk", None),
        ("Write a report on Nvidia in 2020", None),
        ("Write a report on Nvidia and Intel", None),
    ],
)
def test_a_request_for_a_report_is_read_strictly(question, meant):
    assert report_request(read(question)) == meant


def test_the_chat_saves_a_report_and_overwrites_nothing(finagent):
    Path("finagent-KO-peers.html").write_text("Mine")
    run = finagent("chat", "--demo", typed="Write a report on Coca-Cola and its peers\n/research KO earnings\n")
    assert Path("finagent-KO-peers.html").read_text() == "Mine"
    assert "<h2>The peer group</h2>" in Path("finagent-KO-peers-2.html").read_text(encoding="utf-8")
    assert "Saved finagent-KO-earnings.html." in run.err
    assert re.findall("^## (.*)", run.out, re.MULTILINE) == ["Findings", "Findings"]


def test_ask_writes_a_report_as_the_chat_does(finagent):
    run = finagent("ask", "--demo", "write an earnings report on Coca-Cola")
    assert re.findall("^## (.*)", run.out, re.MULTILINE) == ["Findings"]
    assert "<h2>The quarter</h2>" in Path("finagent-KO-earnings.html").read_text(encoding="utf-8")
    finagent("ask", "--demo", "write an earnings report on Coca-Cola", "-o", "ko.md")
    assert "\n## The quarter\n" in Path("ko.md").read_text(encoding="utf-8")
    run = finagent("ask", "--demo", "--json", "write an earnings report on Coca-Cola")
    assert run.json["status"] == "needs_model"
    assert "`finagent research Coca-Cola --playbook earnings` writes one." in run.err
    assert len(list(Path().glob("finagent-*"))) == 1


def test_a_portfolios_caveat_is_given_once(finagent):
    finagent("portfolio", "add", "buy", "KO", 10, 1, "--currency", "USD", "--date", "2024-06-03", "--demo")
    out = finagent("research", "--playbook", "portfolio", "--demo").out
    assert out.count("KO:NYSE was traded at 1.00 USD") == 1
    assert "The notes under Holdings bear on this too." in out.partition("## Risk")[2]
