"""Kinds of company that no recording has. A line is right or missing, and never a part in place of the whole."""

import pytest

from tests.support.facts import Facts, income, one_year, year

CONTRACTS = "RevenueFromContractWithCustomerExcludingAssessedTax"
PRETAX = "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"
PLANT = "PaymentsToAcquirePropertyPlantAndEquipment"
MATURING = "LongTermDebtMaturitiesRepaymentsOfPrincipal"
AVERAGE_SHARES = "WeightedAverageNumberOfSharesOutstandingBasic"

FLOWS = {
    "landlord with hotels": ("revenue", {CONTRACTS: 60, "OperatingLeaseLeaseIncome": 40}, None),
    "total that includes rent": (
        "revenue",
        {CONTRACTS: 100, "OperatingLeaseLeaseIncome": 40, "CostsAndExpenses": 80, "OperatingIncomeLoss": 20},
        100,
    ),
    "insurer's fees": ("revenue", {CONTRACTS: 30, "BenefitsLossesAndExpenses": 88, PRETAX: 12}, None),
    "lender's fees": ("revenue", {CONTRACTS: 8, "InterestAndDividendIncomeOperating": 92}, None),
    "utility's electric arm": (
        "revenue",
        {"ElectricUtilityRevenue": 60, "CostsAndExpenses": 80, "OperatingIncomeLoss": 20},
        None,
    ),
    "driller after hedging losses": (
        "revenue",
        {"Revenues": 45, CONTRACTS: 100, "CostsAndExpenses": 60, PRETAX: -15},
        45,
    ),
    "gain outside the business": (
        "revenue",
        {CONTRACTS: 100, "OperatingExpenses": 90, "OperatingIncomeLoss": 10, "CostsAndExpenses": 90, PRETAX: 80},
        100,
    ),
    "pharmacy with claims": (
        "gross margin",
        {
            "Revenues": 100,
            "CostOfGoodsAndServicesSold": 70,
            "PolicyholderBenefitsAndClaimsIncurredNet": 20,
            "OperatingIncomeLoss": 4,
        },
        None,
    ),
    "driller's wells": ("capex", {PLANT: 2, "PaymentsToAcquireOilAndGasPropertyAndEquipment": 50}, 52),
    "wells within the total": ("capex", {PLANT: 52, "PaymentsToAcquireOilAndGasPropertyAndEquipment": 50}, 52),
    "utility's offices": ("capex", {PLANT: 2, "PaymentsForConstructionInProcess": 50}, None),
    "landlord's offices": ("capex", {PLANT: 1, "PaymentsForCapitalImprovements": 9}, None),
    "amortisation apart": ("D&A", {"DepreciationAndAmortization": 7, "AmortizationOfIntangibleAssets": 24}, 31),
    "amortisation within": ("D&A", {"DepreciationAndAmortization": 31, "AmortizationOfIntangibleAssets": 24}, 31),
}
BALANCES = {
    "landlord's revolver": ("total debt", {"LongTermLineOfCredit": 5, "SeniorNotes": 70, "SecuredDebt": 25}, None),
    "its long-term part": ("long-term debt", {"LongTermLineOfCredit": 5, "SeniorNotes": 70}, None),
    "landlord's total": ("total debt", {"LongTermDebt": 100, "SeniorNotes": 70, "SecuredDebt": 25}, 100),
    "bonds under its own tag": (
        "total debt",
        {"OtherLongTermDebtNoncurrent": 5, f"{MATURING}InYearTwo": 30, f"{MATURING}AfterYearFive": 70},
        None,
    ),
    "one kind of long-term debt": ("long-term debt", {"ConvertibleDebtNoncurrent": 20, "LongTermDebt": 95}, None),
    "maturities beside current debt": (
        "total debt",
        {"LongTermDebtNoncurrent": 80, "LongTermDebtCurrent": 15, "DebtCurrent": 5},
        100,
    ),
    "paper beside loans": (
        "total debt",
        {"LongTermDebtNoncurrent": 80, "ShortTermBorrowings": 2, "CommercialPaper": 18},
        100,
    ),
    "utility's notes payable": (
        "total debt",
        {"LongTermDebtNoncurrent": 80, "LongTermDebtCurrent": 5, "NotesPayableCurrent": 15},
        100,
    ),
    "long-term tag without the current part": (
        "total debt",
        {"LongTermDebt": 80, "LongTermDebtCurrent": 20, "DebtInstrumentCarryingAmount": 101},
        100,
    ),
    "long-term tag with it": (
        "total debt",
        {"LongTermDebt": 100, "DebtCurrent": 20, f"{MATURING}InNextTwelveMonths": 20.1, f"{MATURING}InYearTwo": 81},
        100,
    ),
    "with it, and loans": (
        "total debt",
        {"LongTermDebt": 100, "DebtCurrent": 27, f"{MATURING}InNextTwelveMonths": 20, f"{MATURING}InYearTwo": 81},
        107,
    ),
    "short-term total": (
        "total debt",
        {"LongTermDebt": 90, "LongTermDebtCurrent": 10, "CommercialPaper": 5, "ShortTermBorrowings": 15},
        95,
    ),
    "only a credit line": ("total debt", {"LiabilitiesCurrent": 50, "LinesOfCreditCurrent": 9}, None),
    "utility's other plant": (
        "PP&E",
        {"PropertyPlantAndEquipmentNet": 3, "PublicUtilitiesPropertyPlantAndEquipmentNet": 600},
        None,
    ),
    "customers' cash": (
        "cash",
        {"CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents": 100, "RestrictedCashCurrent": 70},
        30,
    ),
    "partnership": (
        "shareholders equity",
        {"PartnersCapital": 70, "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest": 100},
        70,
    ),
    "one class of shares": ("shares outstanding", {"CommonStockSharesOutstanding": 4}, None),
    "shares in treasury": (
        "shares outstanding",
        {"CommonStockSharesOutstanding": 25, "CommonStockSharesIssued": 25, "TreasuryStockCommonShares": 15},
        None,
    ),
}


@pytest.mark.parametrize(("measure", "tags", "value"), FLOWS.values(), ids=FLOWS)
def test_a_flow(values, measure, tags, value):
    assert values(one_year(tags), f"{measure}, net income", fiscal_year=2024) == [value, 10]


@pytest.mark.parametrize(("measure", "tags", "value"), BALANCES.values(), ids=BALANCES)
def test_a_balance(values, measure, tags, value):
    assert values(one_year({AVERAGE_SHARES: 10}, tags), f"{measure}, net income", fiscal_year=2024) == [value, 10]


def test_a_cover_with_a_count_for_each_class_gives_none(values):
    facts = one_year({"Revenues": 100}, {"EntityCommonStockSharesOutstanding": 6})
    rows = facts.table["us-gaap"]["EntityCommonStockSharesOutstanding"]["units"]["shares"]
    rows.append(rows[0] | {"val": 4_000_000})
    assert values(facts, "shares outstanding, revenue", fiscal_year=2024) == [None, 100]


def test_a_writer_of_annuities_is_an_insurer(ask):
    facts = one_year({"Revenues": 100, "PremiumsEarnedNet": 4, "BenefitsLossesAndExpenses": 88}, {"Assets": 900})
    assert "does not apply to a bank or an insurer" in ask(facts, "free cash flow")[0]


def test_parts_under_ifrs(values):
    flows = {"RevenueFromContractsWithCustomers": 8, "InsuranceRevenue": 92, "ProfitLoss": 10}
    sheet = {"Liabilities": 500, "Borrowings": 20, "BondsIssued": 80}
    facts = Facts("ifrs-full").report("20-F", "2025-03-10", 2024, {year(2024): flows, "2024-12-31": sheet})
    assert values(facts, "revenue, total debt, net income", fiscal_year=2024) == [None, None, 10]


def moved_its_year():
    """From June to December, with six months between the two calendars."""
    facts = Facts().report("10-K", "2022-08-20", 2022, {"2021-07-01/2022-06-30": income(400)})
    facts.report("10-Q", "2022-11-01", 2023, {"2022-07-01/2022-09-30": income(101)}, fp="Q1")
    facts.report("10-KT", "2023-02-20", 2022, {"2022-07-01/2022-12-31": income(203, 20)})
    return facts.report("10-Q", "2023-05-01", 2023, {"2023-01-01/2023-03-31": income(103)}, fp="Q1")


def test_after_a_move_of_the_year_quarters_go_by_the_new_calendar(ask, values):
    facts = moved_its_year()
    assert values(facts, "revenue", fiscal_year=2023, quarter=1) == [103]
    assert "for Q2 FY2023 are missing" in ask(facts, "revenue", fiscal_year=2023, quarter=2)[0]
    rows = ask(facts, "revenue", period="quarterly", periods=3)[1]["rows"]
    assert [(row["period"], row["value"] / 1e6) for row in rows] == [
        ("Q1 FY2023", 103),
        ("Dec 2022", 102),
        ("Sep 2022", 101),
    ]


def test_twelve_months_recast_for_comparison_are_not_the_year_of_that_name(values):
    facts = moved_its_year().report("10-K", "2024-02-20", 2023, {year(2023): income(451), year(2022): income(410)})
    assert values(facts, "revenue", fiscal_year=2022) == [400]
    assert values(facts, "revenue growth", fiscal_year=2023) == [10]
