"""The traps of company facts, on made-up companies."""

import re
from datetime import timedelta

import pytest

from tests.support.facts import MILLION, Facts, income, market_down, one_year, run, year
from tests.support.sec import TOO_FAST
from tests.support.yahoo import fake_yahoo

NINE_MONTHS = "{0}-01-01/{0}-09-30"


def test_a_missing_year_is_named_and_never_replaced(ask):
    facts = Facts().report("10-K", "2025-02-10", 2024, {year(2024): income(120), year(2022): income(90)})
    text, data = ask(facts, "revenue", fiscal_year=2023)
    assert data is None
    assert "for FY2023 are missing. The source has FY2022 to FY2024." in text
    text, data = ask(facts, "revenue, revenue growth", periods=3)
    assert [row["value"] for row in data["rows"]] == [120 * MILLION, None, 90 * MILLION, None]
    assert "Missing from the source: FY2023." in text


def test_proxy_statements_and_a_quarterly_reports_twelve_months_are_no_source(values):
    facts = one_year({"Revenues": 120})
    facts.report("DEF 14A", "2025-04-01", 2024, {year(2024): income(0.12)})
    facts.report(
        "10-Q", "2025-05-01", 2025, {"2025-01-01/2025-03-31": income(40), "2024-04-01/2025-03-31": income(135)}
    )
    assert values(facts, "revenue", period="annual") == [120]


def test_years_go_by_the_companys_names_even_if_one_is_mistyped(ask):
    facts = Facts()
    for start, end, name in [
        ("2021-01-31", "2022-01-29", 2021),
        ("2022-01-30", "2023-01-28", 2023),
        ("2023-01-29", "2024-02-03", 2023),
    ]:
        facts.report("10-K", f"{end[:4]}-03-20", name, {f"{start}/{end}": income(100)})
    facts.report("10-Q", "2024-06-01", 2024, {"2024-02-04/2024-05-04": income(30)})
    assert [row["period"] for row in ask(facts, "revenue", period="annual")[1]["rows"]] == [
        "FY2023",
        "FY2022",
        "FY2021",
    ]
    assert ask(facts, "revenue", period="quarterly")[1]["rows"][0]["period"] == "Q1 FY2024"


@pytest.mark.parametrize(
    ("tags", "revenue"),
    [
        ({"Revenues": 8, "RevenueFromContractWithCustomerExcludingAssessedTax": 100}, 100),
        ({"Revenues": 103, "RevenueFromContractWithCustomerExcludingAssessedTax": 100}, 103),
        ({"Revenues": 90, "SalesRevenueNet": 100, "CostOfRevenue": 60, "GrossProfit": 40}, 100),
        ({"SalesRevenueGoodsNet": 70, "SalesRevenueServicesNet": 30}, 100),
        ({"RevenueFromContractWithCustomerExcludingAssessedTax": 4, "OperatingLeaseLeaseIncome": 96}, None),
        (
            {
                "Revenues": 160,
                "InterestAndDividendIncomeOperating": 130,
                "InterestIncomeExpenseNet": 70,
                "NoninterestIncome": 30,
            },
            100,
        ),
    ],
)
def test_revenue_is_the_total_and_not_a_part(values, tags, revenue):
    assert values(one_year(tags), "revenue, net income", fiscal_year=2024) == [revenue, 10]


@pytest.mark.parametrize(("cost", "margin"), [(70, 30), (10, None)])
def test_a_cost_that_is_only_a_part_gives_no_gross_margin(values, cost, margin):
    tags = {"CostOfGoodsAndServicesSold": cost, "SellingGeneralAndAdministrativeExpense": 15, "OperatingIncomeLoss": 12}
    assert values(one_year({"Revenues": 100, **tags}), "gross margin, revenue", fiscal_year=2024) == [margin, 100]


@pytest.mark.parametrize(
    ("tags", "debt"),
    [
        ({"LongTermDebtNoncurrent": 80, "LongTermDebtCurrent": 10, "CommercialPaper": 5, "LongTermDebt": 90}, 95),
        (
            {"LongTermDebtNoncurrent": 80, "LongTermDebtCurrent": 10, "CommercialPaper": 5, "ShortTermBorrowings": 15},
            95,
        ),
        ({"LongTermDebt": 90, "LongTermDebtCurrent": 10, "DebtCurrent": 15}, 95),
        ({"ConvertibleDebtNoncurrent": 20, "LongTermDebt": 95}, 95),
        ({"DebtCurrent": 15}, None),
        ({}, 0),
    ],
)
def test_debt_is_counted_once_and_whole(values, tags, debt):
    facts = one_year({"Revenues": 100}, {"LiabilitiesCurrent": 50, **tags})
    assert values(facts, "total debt, revenue", fiscal_year=2024) == [debt, 100]


def test_a_balance_is_not_taken_from_a_later_report_that_only_mentions_it(values):
    cash = "CashAndCashEquivalentsAtCarryingValue"
    facts = one_year({"Revenues": 100}, {cash: 20, "ShortTermInvestments": 30})
    facts.report("10-K", "2027-02-10", 2026, {year(2026): income(130), "2024-12-31": {cash: 20}})
    assert values(facts, "cash", fiscal_year=2024) == [50]


def test_a_rounded_or_unlike_mention_is_no_restatement(ask):
    first = "2024-01-01/2024-03-31"
    facts = one_year({"Revenues": 100})
    facts.report("10-Q", "2024-05-01", 2024, {first: income(1234, 10, OperatingIncomeLoss=14, GrossProfit=40)})
    facts.report(
        "10-Q", "2024-08-01", 2024, {"2024-04-01/2024-06-30": income(25), first: {"ProfitLoss": 12, "Revenues": 1200}}
    )
    rows = ask(facts, "revenue, net income", fiscal_year=2024, quarter=1)[1]["rows"]
    assert [(row["value"] / MILLION, "first_reported" in row) for row in rows] == [(1234, False), (10, False)]


def sold_a_business():
    """In the fourth quarter of 2024, so that year's 10-K leaves out what its 10-Qs had."""
    facts = Facts().report("10-K", "2024-02-10", 2023, {year(2023): income(400)})
    facts.report("10-Q", "2024-11-01", 2024, {NINE_MONTHS.format(2024): income(330, 6, 0.6)})
    return facts.report("10-K", "2025-02-10", 2024, {year(2024): income(350), year(2023): income(320)})


def test_a_fourth_quarter_is_not_derived_across_a_restatement(values):
    assert values(sold_a_business(), "revenue, net income", fiscal_year=2024, quarter=4) == [None, 4]


def test_it_is_derived_once_the_nine_months_are_recast_too(values):
    periods = {NINE_MONTHS.format(2025): income(280), NINE_MONTHS.format(2024): income(260, 6, 0.6)}
    facts = sold_a_business().report("10-Q", "2025-11-01", 2025, periods)
    assert values(facts, "revenue", fiscal_year=2024, quarter=4) == [90]


def test_eps_is_not_subtracted_when_the_share_count_jumped(values):
    shares = "WeightedAverageNumberOfDilutedSharesOutstanding"
    facts = Facts().report("10-Q", "2024-11-01", 2024, {NINE_MONTHS.format(2024): income(70, 6, 1.2, **{shares: 5})})
    facts.report("10-K", "2025-02-10", 2024, {year(2024): income(100, 10, 1.0, **{shares: 10})})
    assert values(facts, "eps, revenue", fiscal_year=2024, quarter=4) == [None, 30]


@pytest.mark.parametrize("ratio", [3, 1.5, 0.1])
@pytest.mark.parametrize("counts_are_tagged", [True, False])
def test_a_split_is_found_from_the_figures_that_are_filed_again(values, ratio, counts_are_tagged):
    def line(eps, shares):
        return income(
            100, 60, eps, **{"WeightedAverageNumberOfDilutedSharesOutstanding": shares} if counts_are_tagged else {}
        )

    # Without counts, only a whole ratio can be told from a correction, unless the company tags it.
    tagged = {"2024-06-01": {"StockholdersEquityNoteStockSplitConversionRatio1": ratio}} if ratio == 1.5 else {}
    facts = Facts().report("10-K", "2024-02-10", 2023, {year(2023): line(6, 10), year(2022): line(6, 10)})
    after = line(6 / ratio, 10 * ratio)
    facts.report("10-K", "2025-02-10", 2024, {year(2024): after, year(2023): after, **tagged})
    assert values(facts, "eps", periods=3) == [6 / ratio] * 3


def test_a_share_count_tagged_in_millions_is_neither_shown_nor_a_split(values):
    shares = "WeightedAverageNumberOfDilutedSharesOutstanding"
    right, wrong = income(100, **{shares: 10}), income(100, **{shares: 0.00001})
    facts = Facts().report("10-K", "2024-02-10", 2023, {year(2023): right, year(2022): right})
    facts.report("10-K", "2025-02-10", 2024, {year(2024): wrong, year(2023): wrong})
    assert values(facts, "eps, diluted shares", periods=3) == [1, None, 1, 10, 1, 10]


def test_an_insurer_has_no_ebitda_but_a_health_insurer_has(ask, sec):
    flows = {"Revenues": 100, "PremiumsEarnedNet": 80, "OperatingIncomeLoss": 14, "Depreciation": 1}
    sec.company("HLTH", 5, "Healthy", facts=one_year(flows, {"AssetsCurrent": 90}).table)
    assert "does not apply to a bank or an insurer" in ask(one_year(flows, {"Assets": 900}), "ebitda")[0]
    assert run(sec.settings(), "get_metrics", tickers="HLTH", metrics="ebitda")[1]["rows"][0]["value"] == 15 * MILLION


def test_a_report_that_the_facts_lack_is_named(sec):
    sec.company("VLDN", 4, "Veldane", facts=one_year({"Revenues": 120}).table)
    sec.file(4, "10-Q", "2025-05-02", period="2025-03-31")
    with market_down():
        text, _ = run(sec.settings(), "get_metrics", tickers="VLDN", metrics="revenue")
    assert "ends at 2024-12-31, and does not yet have the 10-Q filed on 2025-05-02" in text


def test_a_line_that_the_facts_lack_comes_from_a_provider_and_says_so(sec, monkeypatch):
    monkeypatch.setattr("finagent.filings.company_books._PROVIDED_FOR", timedelta.max)
    sec.company("AAPL", 4, "Apple", facts=one_year({"Revenues": 120}).table)
    with fake_yahoo():
        settings = sec.settings(market={"providers": ["yahoo"]})
        text, data = run(settings, "get_metrics", tickers="AAPL", metrics="revenue, total debt", fiscal_year=2024)
    revenue, debt = data["rows"]
    assert (revenue["value"], "source" in revenue, debt["source"]) == (120 * MILLION, False, "Yahoo Finance")
    assert "From Yahoo Finance, as the SEC's data lacks it: total debt." in text


def test_the_providers_answer_when_the_sec_refuses_or_the_company_does_not_file(sec):
    settings = sec.settings(market={"providers": ["yahoo"], "retries": 0})
    sec.company("AAPL", 4, "Apple")
    with fake_yahoo() as yahoo:
        text, data = run(settings, "get_metrics", tickers="VOD.L", metrics="revenue", fiscal_year=2024)
        assert (data["rows"][0]["unit"], "SEC" in text) == ("EUR", False)
        sec.refusal = 403, TOO_FAST
        text, data = run(settings, "get_metrics", tickers="AAPL", metrics="revenue", fiscal_year=2024)
        assert "These are not from the filings. The SEC is refusing requests" in text
        yahoo.handler = lambda request: (503, "down")
        assert run(settings, "get_metrics", tickers="AAPL", metrics="revenue", period="quarterly")[0].startswith(
            "Error: The SEC is refusing"
        )


def test_without_a_contact_an_old_year_says_how_to_get_it(sec):
    with fake_yahoo():
        settings = sec.settings(filings={}, market={"providers": ["yahoo"]})
        text, _ = run(settings, "get_metrics", tickers="AAPL", metrics="revenue", fiscal_year=2015)
    assert "for FY2015 are missing. The source has FY2021 to FY2024." in text
    assert "FINAGENT_FILINGS__CONTACT" in text
    assert sec.paths == []


def test_a_tag_that_falls_short_of_its_line_is_disclosed(ask):
    text, data = ask(one_year({"Revenues": 100, "OperatingIncomeLoss": 14, "Depreciation": 3}), "ebitda, tax rate")
    assert [row["value"] for row in data["rows"]] == pytest.approx([17 * MILLION, 2 / 12 * 100])
    assert "D&A is depreciation alone" in text


def test_growth_does_not_count_a_recasting_that_left_out_the_year_before(ask):
    facts = Facts().report("10-K", "2023-02-10", 2022, {year(2022): income(110), year(2021): income(100)})
    facts.report("10-K", "2024-02-10", 2023, {year(2023): income(84), year(2022): income(70)})
    text, data = ask(facts, "revenue, revenue growth", fiscal_year=2023, periods=2)
    assert [row["value"] for row in data["rows"]] == pytest.approx([84 * MILLION, 20, 70 * MILLION, 10])
    assert "Growth for FY2022 is on the figures before their restatement, which left out FY2021." in text
    assert "like for like" not in text
    assert "restated after the figure for Dec 2021 was last filed" in ask(facts, "revenue CAGR", from_year=2021)[0]
    assert "like for like" not in ask(facts, "revenue CAGR", from_year=2022)[0]


@pytest.mark.parametrize(("whole", "is_marked"), [(100, False), (120, True)])
def test_quarters_that_do_not_add_up_to_their_year_say_so(ask, whole, is_marked):
    quarters = ("01-01/2024-03-31", "04-01/2024-06-30", "07-01/2024-09-30", "10-01/2024-12-31")
    periods = {year(2024): income(whole), **{f"2024-{each}": income(25, 2.5) for each in quarters}}
    text, _ = ask(Facts().report("10-K", "2025-02-10", 2024, periods), "revenue", fiscal_year=2024, quarter=2)
    assert ("Revenue: the quarters of FY2024 do not add up to the year" in text) == is_marked


def test_a_quarters_cash_flow_is_from_the_statement_and_not_from_a_note(values):
    facts = one_year({"Revenues": 120})
    facts.report("10-Q", "2025-05-01", 2025, {"2025-01-01/2025-03-31": income(30, ShareBasedCompensation=5.3)})
    half, second = income(61, ShareBasedCompensation=11.1), income(31, AllocatedShareBasedCompensationExpense=5)
    facts.report("10-Q", "2025-08-01", 2025, {"2025-01-01/2025-06-30": half, "2025-04-01/2025-06-30": second})
    assert values(facts, "stock compensation", fiscal_year=2025, quarter=2) == [5.8]


def test_the_balance_on_adopting_a_standard_does_not_replace_the_day_befores(values):
    sheets = {day: {"Assets": assets, "Liabilities": 50} for day, assets in (("2024-12-31", 900), ("2025-01-01", 960))}
    facts = one_year({"Revenues": 120}, {"Assets": 900}).report(
        "10-K", "2026-02-10", 2025, {year(2025): income(130), **sheets}
    )
    assert values(facts, "total assets", fiscal_year=2024) == [900]


@pytest.mark.parametrize(("tagged", "shares"), [(9.9, 9.9), (0.0099, None)])
def test_shares_outstanding_on_the_wrong_scale_are_left_out(values, tagged, shares):
    flows = {"Revenues": 120, "WeightedAverageNumberOfSharesOutstandingBasic": 10}
    facts = one_year(flows, {"CommonStockSharesOutstanding": tagged})
    assert values(facts, "shares outstanding, revenue", fiscal_year=2024) == [shares, 120]


def test_a_gross_profit_on_part_of_the_revenue_gives_way_to_revenue_less_its_cost(values):
    tags = {"Revenues": 100, "CostOfRevenue": 87, "GrossProfit": 11, "OperatingIncomeLoss": 3}
    facts = one_year(tags | {"SellingGeneralAndAdministrativeExpense": 10})
    assert values(facts, "gross profit", fiscal_year=2024) == [13]


@pytest.mark.parametrize("names", ["DuPont", "net margin, asset turnover, equity multiplier"])
def test_the_dupont_factors_multiply_to_the_owners_return(ask, names):
    sheet = {"Assets": 200, "StockholdersEquity": 40, "MinorityInterest": 60}
    text, data = ask(one_year({"Revenues": 100}, sheet), f"ROE, {names}", fiscal_year=2024)
    assert [row["value"] for row in data["rows"] if row["value"]] == pytest.approx([25, 10, 0.5, 5, 25])
    assert "DuPont ROE = net margin × turnover of closing assets × assets/equity" in text


@pytest.mark.parametrize(
    ("revenue", "research", "shown"),
    [(3386, 383, ["3,386M", "383M"]), (3386.2, 38.34, ["3,386.2M", "38.3M"]), (338.62, 38, ["338.62M", "38.00M"])],
)
def test_the_amounts_of_a_table_are_written_alike(ask, revenue, research, shown):
    facts = one_year({"Revenues": revenue, "ResearchAndDevelopmentExpense": research})
    assert re.findall(r"[\d,.]+M\b", ask(facts, "revenue, R&D", fiscal_year=2024)[0]) == shown
