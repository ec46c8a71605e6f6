"""LibreOffice works out every formula, from files that hold no stored values, and must agree with the tools."""

import shutil
import subprocess
from statistics import median

import pytest
from openpyxl import load_workbook

from finagent.finance.measures import MEASURES
from tests.support.workbooks import beside, call, row, saved, under, workbook

pytestmark = pytest.mark.skipif(not shutil.which("localc"), reason="LibreOffice Calc is not installed")

DCF = {"free_cash_flow": 5e9, "growth_rate_pct": 8, "discount_rate_pct": 10, "net_debt": 2e9, "shares": 4e8}
LOAN = {"price": 450_000, "down_payment": 90_000, "annual_rate_pct": 6, "years": 30, "balance_after_years": 7}
WORKING = """sales = 1200; yield = 7.5%; e = 3; grown = sales * (1 + yield)^e; -2^2; 2^3^2; 10 - (4 - 1); 8 / (4 / 2)
    2^-1; -(sales - 1); round(grown); round(grown, 1); ln(8, 2); log2(8); log10(100); ln(5); exp(1) * pi; pow(2, 5)
    mean(1, 2, 6) + median(1, 2, 6) + sum(1, 2) + min(1, 2) + max(1, 2) + abs(-3) + sqrt(16); 80 + 15%; 1234.5 * 2"""

# The tool, its arguments, what is typed into the workbook, and the arguments that mean the same.
CHANGES = {
    "dcf": (
        "calculate_dcf",
        DCF,
        {"Growth rate": 0.12, "Years of growth": 12, "Discount rate": 0.045, "Net debt": -1e9},
        {"growth_rate_pct": 12, "years": 12, "discount_rate_pct": 4.5, "net_debt": -1e9},
    ),
    "dcf without shares": ("calculate_dcf", {"free_cash_flow": 750}, {"Years of growth": 1}, {"years": 1}),
    "company": (
        "value_company",
        {"ticker": "MSFT"},
        {"Growth rate": -0.02, "Terminal growth": 0.03},
        {"growth_rate_pct": -2, "terminal_growth_pct": 3},
    ),
    "loan": (
        "calculate_loan_payment",
        LOAN,
        {"Annual rate": 0.0725, "Years": 35, "Extra each month": 200, "Lump sum": 2e4, "Lump sum with payment": 24},
        {"annual_rate_pct": 7.25, "years": 35, "extra_monthly": 200, "lump_sum": 2e4, "lump_sum_after_years": 2},
    ),
    "growth": (
        "calculate_compound_growth",
        {"principal": 1e4, "monthly_contribution": 500, "annual_rate_pct": 8, "years": 3.5, "inflation_pct": 2},
        {"Annual rate": 0, "Added each month": 750},
        {"annual_rate_pct": 0, "monthly_contribution": 750},
    ),
    "working": (
        "calculate",
        {"expression": WORKING},
        {"Sales": 900, "Yield": 0.04},
        {"expression": WORKING.replace("1200", "900").replace("7.5%", "4%")},
    ),
}


def results():
    """The calls of each workbook that is recalculated as it was written."""
    keys = [key for key, each in MEASURES.items() if each.formula and each.of in (None, "revenue", "net_debt")]
    every = [
        call("get_metrics", tickers=["KO"], metrics=keys[at : at + 20], periods=2) for at in range(0, len(keys), 20)
    ]
    stats = call("get_company_key_stats", ticker="AAPL")
    size, price = stats.data["market_cap"], f"{stats.data['enterprise_value'] / 1e9:.2f}B"
    return {name: [call(tool, **arguments)] for name, (tool, arguments, _, _) in CHANGES.items()} | {
        "comps": [call("get_metrics", tickers=["AAPL", "MSFT", "NVDA", "KO"])],
        "peers": [call("get_metrics", tickers=["NVDA"], peers=True)],
        "every measure": every,
        "ratios": [call("get_financial_ratios", ticker="AAPL", period="quarterly", periods=3)],
        "copied": [stats, call("calculate", expression=f"size = {size:.0f}; debt = {price} - size")],
        "free loan": [call("calculate_loan_payment", principal=2400, annual_rate_pct=0, years=1.5)],
    }


def edits():
    """For each changed workbook, the one that it starts from, its sheet and what is typed."""
    return {f"{name} changed": (name, 0, typed) for name, (_, _, typed, _) in CHANGES.items()} | {
        "beta changed": ("company", 1, {"Beta": 1.6}),
        "copied changed": ("copied", 0, {"Market cap": 1e9}),
    }


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    """The calls by name, and each workbook as LibreOffice worked it out. It starts once."""
    folder, calls = tmp_path_factory.mktemp("workbooks"), results()
    opened = {name: workbook(*each, formulas=True) for name, each in calls.items()}
    for name, book in opened.items():
        book.save(folder / f"{name}.xlsx")
    for name, (start, sheet, typed) in edits().items():
        book = load_workbook(folder / f"{start}.xlsx")
        for label, value in typed.items():
            beside(book.worksheets[sheet], label).value = value
        book.save(folder / f"{name}.xlsx")
    figures = opened["comps"]["Comps figures"]
    row(figures, "Gross profit")[1].value /= 2
    row(figures, "EPS")[1].value = -1
    row(figures, "Pre-tax income")[1].value = -1
    opened["comps"].save(folder / "comps changed.xlsx")
    command = ["localc", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--convert-to", "xlsx"]
    subprocess.run([*command, "--outdir", folder / "out", *folder.glob("*.xlsx")], check=True, timeout=300)
    return calls, {path.stem: load_workbook(path, data_only=True) for path in (folder / "out").iterdir()}


def assert_same_figures(worked, *calls):
    file = saved(*calls)
    stored, count = load_workbook(file, data_only=True), 0
    for sheet in load_workbook(file):
        for cell in (cell for cells in sheet.iter_rows() for cell in cells if cell.data_type == "f"):
            found, wanted = (book[sheet.title][cell.coordinate].value for book in (worked, stored))
            close = pytest.approx(wanted, rel=1e-9, abs=1e-6) if isinstance(wanted, int | float) else wanted
            assert found == close, f"{sheet.title}!{cell.coordinate} {cell.value}"
            count += 1
    assert count


@pytest.mark.parametrize("name", [*CHANGES, "comps", "peers", "every measure", "ratios", "copied", "free loan"])
def test_every_formula_gives_the_value_that_was_stored_for_it(books, name):
    calls, worked = books
    assert_same_figures(worked[name], *calls[name])


@pytest.mark.parametrize("name", CHANGES)
def test_a_changed_assumption_gives_what_the_tool_gives_for_it(books, name):
    tool, arguments, _, changed = CHANGES[name]
    assert_same_figures(books[1][f"{name} changed"], call(tool, **arguments | changed))


@pytest.mark.parametrize(
    ("name", "label", "field"),
    [
        ("dcf", "Value per share", "value_per_share"),
        ("dcf without shares", "Equity value", "equity_value"),
        ("company", "Value per share", "value_per_share"),
        ("loan", "Total interest", "total_interest"),
        ("loan", "Still owed by then", "balance"),
        ("free loan", "Monthly payment", "monthly_payment"),
    ],
)
def test_the_headline_is_the_tools_own(books, name, label, field):
    calls, worked = books
    assert beside(worked[name].worksheets[0], label).value == pytest.approx(calls[name][0].data[field])


def test_a_changed_beta_moves_the_discount_rate_and_the_value(books):
    calls, worked = books
    capital, sheet = calls["company"][0].data["cost_of_capital"], worked["beta changed"].worksheets[0]
    share = capital["debt_share_pct"] / 100
    rate = round((capital["risk_free_pct"] + 1.4 * 5) * (1 - share) + capital["cost_of_debt_pct"] * share, 1)
    wanted = call("value_company", ticker="MSFT", discount_rate_pct=rate).data["value_per_share"]
    assert beside(sheet, "Value per share").value == pytest.approx(wanted)


def test_comps_follow_their_figures_and_lose_their_meaning_as_the_tools_do(books):
    calls, worked = books
    rows, changed = calls["comps"][0].data["rows"], worked["comps changed"]["Comps"]
    margins, pe = (
        [each["value"] for each in rows if each["metric"] == key] for key in ("gross_margin_pct", "pe_ratio")
    )
    assert [cell.value * 100 for cell in under(worked["comps"]["Comps"], "Gross margin")[:4]] == pytest.approx(margins)
    assert under(changed, "Gross margin")[0].value == pytest.approx(margins[0] / 200)
    assert [under(changed, heading)[0].value for heading in ("P/E", "ROIC")] == ["n/m", "n/m"]
    assert under(changed, "P/E")[4].value == pytest.approx(median(pe[1:]))


def test_a_working_follows_the_fetched_cell_that_it_copied(books):
    calls, worked = books
    value = round(calls["copied"][0].data["enterprise_value"], -7)
    assert beside(worked["copied changed"]["Calculation"], "Debt").value == pytest.approx(value - 1e9)
