"""Known values of real companies, through the real client, with the market down."""

import pytest

from tests.support.facts import MILLION, market_down, run
from tests.support.yahoo import replaying


@pytest.fixture
def ask(sec, recordings):
    settings = sec.replay(recordings).settings(market={"providers": ["yahoo"], "retries": 0})
    with market_down():
        yield lambda tool="get_metrics", **arguments: run(settings, tool, **arguments)


@pytest.fixture
def row(ask):
    def one(ticker, metric, fiscal_year, quarter=None):
        text, data = ask(tickers=ticker, metrics=[metric], fiscal_year=fiscal_year, quarter=quarter)
        assert data, text
        [found] = data["rows"]
        return found

    return one


# Metric, fiscal year, quarter, and the value: in millions, but for EPS.
KNOWN = {
    "AAPL": [
        ("revenue", 2025, None, 416_161),
        ("revenue", 2024, None, 391_035),
        ("revenue", 2023, None, 383_285),
        ("revenue", 2022, None, 394_328),
        ("revenue", 2018, None, 265_595),
        ("revenue", 2017, None, 229_234),
        ("net income", 2025, None, 112_010),
        ("net income", 2024, None, 93_736),
        ("eps", 2025, None, 7.46),
        ("eps", 2024, None, 6.08),
        ("revenue", 2024, 4, 94_930),
        ("net income", 2024, 4, 14_736),
        ("operating cash flow", 2025, 2, 23_952),
        ("revenue", 2025, 2, 95_359),
        ("revenue", 2025, 3, 94_036),
        ("net income", 2025, 3, 23_434),
        ("eps", 2025, 3, 1.57),
        ("revenue", 2024, 1, 119_575),
        ("net income", 2024, 1, 33_916),
        ("eps", 2024, 1, 2.18),
        ("revenue", 2023, 1, 117_154),
        ("eps", 2018, None, 2.98),
        ("eps", 2017, None, 9.21 / 4),
        ("eps", 2012, None, 6.31 / 4),
        ("total debt", 2024, None, 106_629),
    ],
    "GOOGL": [
        ("revenue", 2024, None, 350_018),
        ("revenue", 2022, None, 282_836),
        ("net income", 2024, None, 100_118),
        ("eps", 2024, None, 8.04),
        ("eps", 2021, None, 5.61),
        ("eps", 2019, None, 49.16 / 20),
        ("shares outstanding", 2024, None, 12_211),
    ],
    "TSM": [("revenue", 2024, None, 2_894_307.7), ("net income", 2024, None, 1_158_380.2), ("eps", 2024, None, 44.67)],
    "JPM": [
        ("revenue", 2024, None, 177_556),
        ("net interest income", 2024, None, 92_583),
        ("non-interest income", 2024, None, 84_973),
        ("net income", 2024, None, 58_471),
        ("eps", 2024, None, 19.75),
    ],
    "MSFT": [("revenue", 2024, None, 245_122)],
    "COST": [("revenue", 2023, None, 242_290), ("revenue", 2017, 4, 42_300), ("revenue", 2019, None, 152_703)],
    "SNOW": [("revenue", 2025, None, 3_626.396), ("net income", 2025, None, -1_285.640)],
    "LPA": [("revenue", 2024, None, 43.862372)],
}


@pytest.mark.parametrize("ticker", KNOWN)
def test_known_values(row, ticker):
    for metric, fiscal_year, quarter, value in KNOWN[ticker]:
        expected = value if metric == "eps" else value * MILLION
        assert row(ticker, metric, fiscal_year, quarter)["value"] == pytest.approx(expected), (metric, fiscal_year)


@pytest.mark.parametrize(
    ("ticker", "metric", "fiscal_year", "first", "latest"),
    [
        ("AAPL", "revenue", 2009, 36_537, 42_905),
        ("AAPL", "net income", 2009, 5_704, 8_235),
        ("KHC", "net income", 2017, 10_999, 10_941),
        ("KHC", "net income", 2016, 3_632, 3_596),
        ("MSFT", "revenue", 2017, 89_950, 96_571),
        ("MSFT", "net income", 2017, 21_204, 25_489),
    ],
)
def test_a_restated_figure_keeps_the_first_one(row, ticker, metric, fiscal_year, first, latest):
    found = row(ticker, metric, fiscal_year)
    assert (found["first_reported"], found["value"]) == (first * MILLION, latest * MILLION)
    assert found["first_link"] != found["link"]


def test_a_figure_cites_the_report_that_first_gave_it(ask):
    text, data = ask(tickers="Apple", metrics="revenue", fiscal_year=2024)
    [found] = data["rows"]
    assert (found["form"], found["filed"], found["accession"]) == ("10-K", "2024-11-01", "0000320193-24-000123")
    assert (found["period"], found["end"], found["unit"]) == ("FY2024", "2024-09-28", "USD")
    assert "https://www.sec.gov/Archives/edgar/data/320193/000032019324000123/" in text


def test_a_derived_quarter_says_so_and_cites_both_reports(ask):
    text, _ = ask(tickers="AAPL", metrics="revenue", fiscal_year=2024, quarter=4)
    assert "revenue as the year less nine months" in text
    assert "10-K filed 2024-11-01" in text
    assert "10-Q filed 2024-08-02" in text
    assert "unknown" in ask(tickers="AAPL", metrics="diluted shares", fiscal_year=2024, quarter=4)[0]


def test_a_split_is_disclosed_and_is_no_restatement(ask, row):
    assert (
        "adjusted for splits since they were filed: 4 for 1" in ask(tickers="AAPL", metrics="eps", fiscal_year=2017)[0]
    )
    assert row("AAPL", "eps growth", 2018)["value"] == pytest.approx(29.4, abs=0.1)
    assert not any("first_reported" in row(*each) for each in [("AAPL", "eps", 2012), ("GOOGL", "eps", 2021)])


def test_two_years_that_end_in_one_calendar_year_keep_their_names(row):
    assert [row("KHC", "revenue", name)["end"] for name in (2015, 2016)] == ["2016-01-03", "2016-12-31"]


def test_a_foreign_company_keeps_its_currency_and_has_no_quarters(ask, row):
    assert (row("TSM", "revenue", 2024)["unit"], row("TSM", "eps", 2024)["unit"]) == ("TWD", "TWD/share")
    assert "are missing" in ask(tickers="TSM", metrics="revenue", period="quarterly")[0]
    assert ask(tickers="TSM", metrics="revenue")[1]["rows"][0]["period"] == "FY2024"


def test_a_bank_has_no_gross_margin_or_current_ratio(ask):
    _, data = ask("get_financial_ratios", ticker="JPM", fiscal_year=2024)
    [period] = data["periods"]
    assert {"gross_margin_pct", "operating_margin_pct", "current_ratio"} <= set(period["not_meaningful"])
    assert period["values"]["return_on_equity_pct"] == pytest.approx(58_471 / 344_758 * 100)


def test_twelve_months_are_the_last_four_quarters(ask):
    [found] = ask(tickers="AAPL", metrics="revenue")[1]["rows"]
    assert (found["period"], found["end"]) == ("TTM", "2025-12-27")
    assert found["value"] == (416_161 + 143_756 - 124_300) * MILLION


def test_statements_reach_back_fifteen_years(ask):
    text, data = ask("get_company_financials", ticker="AAPL", statement="cash_flow", period="annual", periods=15)
    periods = data["statements"][0]["periods"]
    assert [each["name"] for each in periods] == [f"FY{name}" for name in range(2025, 2010, -1)]
    values = periods[1]["values"]
    assert (values["capital_expenditure"], values["free_cash_flow"]) == (-9_447 * MILLION, 108_807 * MILLION)
    assert periods[1]["sources"]["capital_expenditure"]["tag"] == "PaymentsToAcquirePropertyPlantAndEquipment"
    assert "Period | FY2015 | FY2014 | FY2013 | FY2012 | FY2011" in text


def test_each_company_costs_one_request_for_facts(ask, sec):
    for _ in range(2):
        _, data = ask(tickers=list(KNOWN), metrics=["revenue", "net margin", "revenue growth"], fiscal_year=2024)
    assert all(each["value"] for each in data["rows"])
    assert len([path for path in sec.paths if "companyfacts" in path]) == len(KNOWN)


def test_the_sec_and_yahoo_agree_on_apples_lines(sec, recordings):
    def lines(settings):
        _, data = run(settings, "get_company_financials", ticker="AAPL", statement="all", fiscal_year=2024)
        values = (each["periods"][0]["values"] for each in data["statements"])
        return {key: value for each in values for key, value in each.items() if value is not None}

    with market_down() as yahoo:
        yahoo.handler = replaying(recordings / "yahoo")
        filed = lines(sec.replay(recordings).settings(market={"providers": ["yahoo"]}))
        provided = lines(sec.settings(market={"providers": ["yahoo"]}, filings={}))
    shared = filed.keys() & provided.keys()
    assert len(shared) >= 38
    assert {key: filed[key] for key in shared} == pytest.approx({key: provided[key] for key in shared}, rel=1e-4)
