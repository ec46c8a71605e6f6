"""`get_metrics` and `value_company` on the providers' statements."""

import io
import statistics

import numpy_financial
import pytest
from rich.console import Console

from finagent.finance.measures import MEASURES
from finagent.planning.planner import Planner
from finagent.render.grids import Grid
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from tests.support import yahoo as fake
from tests.support.facts import run

FIVE = ["NVDA", "AMD", "INTC", "AVGO", "QCOM"]


@pytest.fixture
def sample():
    settings = Settings(market={"providers": ["sample"]})
    return lambda tool="get_metrics", **arguments: run(settings, tool, **arguments)


@pytest.fixture
def yahoo(monkeypatch):
    """Each line is a share of the market cap, and a tenth smaller in each earlier period. `lines` changes shares."""

    def call(tool="get_metrics", lines=None, **arguments):
        figures = {name: share for name, share in (fake.FIGURES | (lines or {})).items() if share is not None}
        monkeypatch.setattr(fake, "FIGURES", figures)
        return run(Settings(market={"providers": ["yahoo"]}), tool, **arguments)

    with fake.fake_yahoo():
        yield call


def by_metric(data):
    return {row["metric"]: row["value"] for row in data["rows"]}


def test_ratios_have_their_worked_values(yahoo):
    lines = {"PretaxIncome": 0.03, "TaxProvision": 0.006, "Inventory": 0.01, "AccountsReceivable": 0.012}
    names = "ROIC, quick ratio, inventory turnover, DSO, net debt/EBITDA, revenue growth, capex/revenue"
    text, data = yahoo(lines=lines, tickers="AAPL", metrics=names, fiscal_year=2024)
    average = (1 + 1 * 0.9) / 2
    expected = [
        0.024 / 0.05 * 100,
        0.8,
        0.055 / (0.01 * average),
        0.012 * average / 0.1 * 365,
        0.01 / 0.035,
        100 / 9,
        5,
    ]
    assert list(by_metric(data).values()) == pytest.approx(expected)
    assert "Quick ratio = (cash and short-term investments + receivables) / current liabilities" in text


def test_multiples_are_on_four_quarters_and_growth_falls_back_to_the_year(yahoo):
    text, data = yahoo(tickers="AAPL", metrics="EV/EBITDA, FCF yield, revenue growth")
    four_quarters = (1 + 0.9 + 0.81 + 0.729) / 4
    enterprise = 1 + (0.03 - 0.02) / 4
    assert list(by_metric(data).values()) == pytest.approx(
        [enterprise / (0.035 * four_quarters), 3.5 * four_quarters, 100 / 9]
    )
    assert [(row["period"], row["end"]) for row in data["rows"][1:]] == [
        ("TTM", "2025-03-31"),
        ("FY2024", "2024-12-31"),
    ]
    assert "Revenue growth: for the last fiscal year" in text


@pytest.mark.parametrize(
    ("ticker", "lines", "metric", "reason"),
    [
        ("AAPL", {"EBITDA": -0.01}, "EV/EBITDA", "EBITDA is zero or negative"),
        ("AAPL", {"NetIncome": -0.01}, "net income growth", "net income a year earlier is zero or negative"),
        ("AAPL", {"TotalEquityGrossMinorityInterest": -0.01}, "ROE", "total equity is zero or negative"),
        ("VOD.L", {}, "FCF yield", "the price is in GBP and the statements are in EUR"),
        (
            "AAPL",
            {"GrossProfit": None, "OperatingIncome": None, "CurrentAssets": None, "NetInterestIncome": 0.05},
            "EV/sales",
            "it does not apply to a bank or an insurer",
        ),
    ],
)
def test_a_ratio_with_no_meaning_says_why(yahoo, ticker, lines, metric, reason):
    text, data = yahoo(lines=lines, tickers=ticker, metrics=metric)
    assert [(row["value"], row["note"]) for row in data["rows"]] == [(None, f"not meaningful: {reason}")]
    assert f"not meaningful, as {reason}" in text


def test_a_price_is_not_set_against_the_earnings_of_another_share(yahoo):
    text, data = yahoo(lines={"DilutedAverageShares": 0.5}, tickers="AAPL", metrics="earnings yield, P/E")
    assert by_metric(data) == {"earnings_yield_pct": None, "pe_ratio": fake.INSTRUMENTS["AAPL"]["trailingPE"]}
    assert "P/E: the provider's own figure" in text


def test_a_cagr_runs_over_the_range(yahoo):
    _, data = yahoo(tickers="AAPL", metrics="revenue CAGR", from_year=2021, fiscal_year=2023)
    assert [(row["period"], row["value"]) for row in data["rows"]] == [("FY2021 to FY2023", pytest.approx(100 / 9))]


def test_a_cagr_leaves_the_other_measures_at_the_last_twelve_months(yahoo):
    _, data = yahoo(tickers="AAPL", metrics="revenue CAGR, FCF yield")
    assert [row["period"] for row in data["rows"]] == ["FY2021 to FY2024", "TTM"]


def test_past_multiples_are_at_the_price_of_their_day(sample):
    [eps, ratio] = sample(tickers="NKE", metrics="eps, P/E", fiscal_year=2019)[1]["rows"]
    _, history = sample("get_stock_price_history", ticker="NKE", start="2019-12-20", end="2019-12-31")
    assert ratio["value"] == pytest.approx(history["points"][-1]["price"] / eps["value"])


def test_the_sample_has_every_measure_of_a_company_that_is_no_bank(sample):
    keys = [key for key, measure in MEASURES.items() if not measure.of]
    rows = [
        row for at in range(0, len(keys), 20) for row in sample(tickers="NKE", metrics=keys[at : at + 20])[1]["rows"]
    ]
    unknown = {row["metric"] for row in rows if row.get("note", "").startswith("unknown")}
    assert unknown == {"net_interest_income", "noninterest_income", "premiums", "deposits"}


def test_comparables_are_one_table_that_fits_a_screen():
    _, artifact = builtin_specs()["get_metrics"].run(
        {"tickers": FIVE}, Sources(Settings(market={"providers": ["sample"]}))
    )
    [card] = artifact["cards"]
    screen = Console(width=80, file=io.StringIO())
    screen.print(Grid(card["table"]["columns"], card["table"]["rows"]), *card["notes"])
    lines = screen.file.getvalue().splitlines()
    assert lines[0].split() == ["Company", *FIVE, "Median"]
    assert len(lines) <= 22


def test_the_median_of_peers_leaves_the_company_out(sample):
    _, data = sample(tickers="NVDA", metrics="P/E, revenue", peers=True)
    _, *peers = (row["value"] for row in data["rows"] if row["metric"] == "pe_ratio")
    assert data["medians"] == {"pe_ratio": statistics.median(peers)}


def test_a_company_that_fails_is_left_out_by_name(sample):
    text, data = sample(tickers=["NKE", "SPY", "Nike"], metrics="revenue")
    assert ([row["symbol"] for row in data["rows"]], list(data["left_out"])) == (["NKE:NYSE"], ["SPY"])
    assert "SPY is left out" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"metrics": "gros margin"}, "'gros margin' is not a measure; try gross_margin_pct"),
        ({"tickers": [f"T{each}" for each in range(26)]}, "at most 25"),
        ({"quarter": 3}, "A quarter needs its fiscal_year"),
        ({"from_year": 2024, "fiscal_year": 2020}, "from_year must be 2020 or"),
        ({"periods": 0}, "periods is not valid"),
        ({"tickers": FIVE, "periods": 80}, "over 2,000 figures"),
        ({"fiscal_year": 2150}, "for FY2150 are missing"),
        ({"metrics": "revenue CAGR", "from_year": 2000}, "the source lacks FY2000 to"),
    ],
)
def test_refusals(sample, arguments, cause):
    text, data = sample(**{"tickers": "NKE"} | arguments)
    assert data is None
    assert cause in text


@pytest.mark.parametrize(
    ("question", "arguments"),
    [
        ("Microsoft R&D by year", {"metrics": ["research_and_development"], "period": "annual"}),
        ("Microsoft net debt", {"metrics": ["net_debt"]}),
        ("Microsoft gross margin in Q3 2024", {"metrics": ["gross_margin_pct"], "fiscal_year": 2024, "quarter": 3}),
        ("Microsoft EPS CAGR from 2015 to 2024", {"metrics": ["eps_cagr_pct"], "from_year": 2015, "fiscal_year": 2024}),
        ("Microsoft EPS growth from 2015 to 2024", None),
        ("Microsoft adjusted EBITDA", None),
    ],
)
def test_plain_questions(question, arguments):
    calls = [tuple(call)[:2] for call in Planner(builtin_specs().values()).plan(question)]
    assert calls == ([("get_metrics", {"tickers": ["Microsoft"], **arguments})] if arguments else [])


def test_a_valuation_is_the_present_value_of_its_projection(yahoo):
    rates = {"growth_rate_pct": 6, "discount_rate_pct": 9, "terminal_growth_pct": 2, "years": 3}
    lines = {"InterestExpense": 0.002, "PretaxIncome": 0.03, "TaxProvision": 0.0075}
    _, data = yahoo("value_company", lines, ticker="AAPL", **rates)
    size = fake.INSTRUMENTS["AAPL"]["marketCap"]
    flows = [(0.035 + 0.002 * 0.75) * size * (1 + 0.9 + 0.81 + 0.729) / 4 * 1.06**year for year in (1, 2, 3)]
    enterprise = numpy_financial.npv(0.09, [0, flows[0], flows[1], flows[2] * (1 + 1.02 / 0.07)])
    assert [each["free_cash_flow"] for each in data["projection"]] == pytest.approx(flows)
    assert data["equity_value"] == pytest.approx(enterprise - 0.01 / 4 * size)
    assert data["value_per_share"] == pytest.approx(data["equity_value"] / size * data["price"])
    assert (data["assumed"], data["sensitivity"]["equity_values"][2][2]) == ([], data["equity_value"])
    _, again = yahoo("value_company", lines, ticker="AAPL", **rates | {"growth_rate_pct": data["implied_growth_pct"]})
    assert again["value_per_share"] == pytest.approx(data["price"])


def test_a_valuation_marks_what_it_assumed(sample):
    text, data = sample("value_company", ticker="NKE", years=10)
    capital = data["cost_of_capital"]
    equity, debt = capital["risk_free_pct"] + (2 * capital["beta"] + 1) / 3 * 5, capital["debt_share_pct"] / 100
    assert data["discount_rate_pct"] == round(equity * (1 - debt) + capital["cost_of_debt_pct"] * debt, 1)
    assert sorted(data["assumed"]) == ["discount_rate_pct", "growth_rate_pct", "terminal_growth_pct"]
    assert "Forecast: 10 years\nTerminal growth: 2.5% (assumed)" in text


def test_a_valuation_in_another_currency_is_not_set_against_the_price(yahoo):
    text, data = yahoo("value_company", ticker="VOD.L")
    assert (data["currency"], data["price"], data["implied_growth_pct"]) == ("EUR", None, None)
    assert "not set against the price: it is in GBP, and the statements in EUR" in text


@pytest.mark.parametrize(
    ("lines", "arguments", "cause"),
    [
        ({"FreeCashFlow": -0.01}, {}, "growing a loss gives no value"),
        (
            {"GrossProfit": None, "OperatingIncome": None, "CurrentAssets": None, "NetInterestIncome": 0.05},
            {},
            "a bank",
        ),
        ({"TotalDebt": None}, {}, "total debt is not in the source"),
        ({}, {"discount_rate_pct": 2}, "must be above the terminal growth rate"),
        ({}, {"years": 500}, "from 1 to 50 years"),
    ],
)
def test_a_valuation_declines(yahoo, lines, arguments, cause):
    text, data = yahoo("value_company", lines, ticker="AAPL", **arguments)
    assert data is None
    assert cause in text
