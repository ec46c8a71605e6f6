"""The tags of IFRS behind each line."""

from finagent.filings.facts.rules import (
    Found,
    Rule,
    Tags,
    agree,
    all_of,
    any_of,
    first,
    largest,
    less,
    read,
    unless_below,
)

_REVENUE = first("Revenue", "RevenueFromContractsWithCustomers", "RevenueFromSaleOfGoods", "RevenueAndOperatingIncome")
# Below this share of what it should include, a total is taken to be a part.
_WHOLE_SHARE = 0.9
_BONDS = "NoncurrentPortionOfNoncurrentBondsIssued"
_FALLING_DUE = first(
    "CurrentBorrowingsAndCurrentPortionOfNoncurrentBorrowings",
    any_of(
        "ShorttermBorrowings",
        first("CurrentPortionOfLongtermBorrowings", "CurrentBondsIssuedAndCurrentPortionOfNoncurrentBondsIssued"),
    ),
)
_INVESTMENTS = first(
    "CurrentInvestments",
    any_of(
        "ShorttermDepositsNotClassifiedAsCashEquivalents",
        "CurrentFinancialAssetsAtFairValueThroughProfitOrLoss",
        "CurrentFinancialAssetsAtFairValueThroughOtherComprehensiveIncome",
        "CurrentFinancialAssetsAtAmortisedCost",
        "CurrentFinancialAssetsAvailableforsale",
    ),
)


def _is_bank(tags: Tags) -> bool:
    """By its income statement. Other companies tag the interest on their cash in the same way."""
    interest, revenue = tags.get("RevenueFromInterest", 0), read(_REVENUE, tags)
    return "CostOfSales" not in tags and interest > (revenue.value / 3 if revenue else 0)


def _revenue(tags: Tags) -> Found | None:
    # A bank's revenue from contracts with customers is only its fees.
    found = first("RevenueAndOperatingIncome", "Revenue") if _is_bank(tags) else _REVENUE
    others = ("InsuranceRevenue", "RentalIncomeFromInvestmentProperty", all_of("CostOfSales", "GrossProfit"))
    return read(unless_below(found, *others, share=_WHOLE_SHARE), tags)


def _net_interest(tags: Tags) -> Found | None:
    return (
        read(first("InterestRevenueExpense", less("RevenueFromInterest", "InterestExpense")), tags)
        if _is_bank(tags)
        else None
    )


def _due_later(tags: Tags) -> Found | None:
    # Bonds count as borrowings, unless they are the larger of the two and so have a line of their own.
    are_apart = tags.get(_BONDS, 0) > tags.get("LongtermBorrowings", 0)
    return read(any_of("LongtermBorrowings", _BONDS) if are_apart else "LongtermBorrowings", tags)


def _debt_by_term(tags: Tags) -> Found | None:
    return read(all_of(_due_later, plus=_FALLING_DUE), tags)


def _operations_if_total(tags: Tags) -> Found | None:
    """The tag for cash from operations before tax is sometimes put on the total. Then the three flows add up."""
    flows = all_of(
        "CashFlowsFromUsedInOperations",
        "CashFlowsFromUsedInInvestingActivities",
        "CashFlowsFromUsedInFinancingActivities",
        plus="EffectOfExchangeRateChangesOnCashAndCashEquivalents",
    )
    adds_up = agree(read(flows, tags), read("IncreaseDecreaseInCashAndCashEquivalents", tags))
    return read("CashFlowsFromUsedInOperations", tags) if adds_up else None


RULES: dict[str, Rule] = {
    "revenue": _revenue,
    "net_interest_income": _net_interest,
    "premiums": "InsuranceRevenue",
    "cost_of_revenue": "CostOfSales",
    "gross_profit": "GrossProfit",
    "research_and_development": "ResearchAndDevelopmentExpense",
    "selling_general_administrative": first(
        "SellingGeneralAndAdministrativeExpense",
        all_of(
            first("SalesAndMarketingExpense", "SellingExpense", "DistributionCosts"),
            first("GeneralAndAdministrativeExpense", "AdministrativeExpense"),
        ),
    ),
    "operating_expense": "OperatingExpenseExcludingCostOfSales",
    "operating_income": "ProfitLossFromOperatingActivities",
    "interest_expense": first("InterestExpense", "FinanceCosts"),
    "pretax_income": first("ProfitLossBeforeTax", "AccountingProfit"),
    "income_tax": "IncomeTaxExpenseContinuingOperations",
    "net_income": first(
        "ProfitLossAttributableToOwnersOfParent",
        less("ProfitLoss", "ProfitLossAttributableToNoncontrollingInterests"),
        "ProfitLoss",
    ),
    "eps": first("DilutedEarningsLossPerShare", "BasicAndDilutedEarningsLossPerShare"),
    "basic_eps": first("BasicEarningsLossPerShare", "BasicAndDilutedEarningsLossPerShare"),
    "diluted_shares": "AdjustedWeightedAverageShares",
    "cash_and_equivalents": "CashAndCashEquivalents",
    "cash": all_of("CashAndCashEquivalents", plus=_INVESTMENTS),
    "receivables": first("CurrentTradeReceivables", "TradeAndOtherCurrentReceivables"),
    "inventory": "Inventories",
    "current_assets": "CurrentAssets",
    "property_plant_equipment": first(
        "PropertyPlantAndEquipment", "PropertyPlantAndEquipmentIncludingRightofuseAssets"
    ),
    "goodwill": "Goodwill",
    "intangible_assets": "IntangibleAssetsOtherThanGoodwill",
    "total_assets": "Assets",
    "payables": first("TradeAndOtherCurrentPayablesToTradeSuppliers", "TradeAndOtherCurrentPayables"),
    "deferred_revenue": "CurrentContractLiabilities",
    "deposits": "DepositsFromCustomers",
    "current_liabilities": "CurrentLiabilities",
    "long_term_debt": _due_later,
    "total_debt": unless_below(
        first(unless_below("Borrowings", _debt_by_term, share=_WHOLE_SHARE), _debt_by_term),
        "BondsIssued",
        share=_WHOLE_SHARE,
    ),
    "total_liabilities": first("Liabilities", less("Assets", "Equity")),
    "retained_earnings": "RetainedEarnings",
    "shareholders_equity": first(
        "EquityAttributableToOwnersOfParent", less("Equity", "NoncontrollingInterests"), "Equity"
    ),
    "total_equity": "Equity",
    "shares_outstanding": first("NumberOfSharesOutstanding", "EntityCommonStockSharesOutstanding"),
    "depreciation": first(
        largest("AdjustmentsForDepreciationAndAmortisationExpense", "DepreciationAndAmortisationExpense"),
        all_of("AdjustmentsForDepreciationExpense", plus="AdjustmentsForAmortisationExpense"),
        all_of("DepreciationExpense", plus="AmortisationExpense"),
    ),
    "stock_compensation": first(
        "AdjustmentsForSharebasedPayments", "ExpenseFromSharebasedPaymentTransactionsWithEmployees"
    ),
    "operating_cash_flow": first("CashFlowsFromUsedInOperatingActivities", _operations_if_total),
    "investing_cash_flow": "CashFlowsFromUsedInInvestingActivities",
    "financing_cash_flow": "CashFlowsFromUsedInFinancingActivities",
    "capital_expenditure": first(
        "PurchaseOfPropertyPlantAndEquipmentClassifiedAsInvestingActivities",
        "PurchaseOfPropertyPlantAndEquipmentIntangibleAssetsOtherThanGoodwillInvestmentPropertyAndOtherNoncurrentAssets",
    ),
    "acquisitions": "CashFlowsUsedInObtainingControlOfSubsidiariesOrOtherBusinessesClassifiedAsInvestingActivities",
    "buybacks": "PaymentsToAcquireOrRedeemEntitysShares",
    "dividends_paid": first(
        "DividendsPaidToEquityHoldersOfParentClassifiedAsFinancingActivities",
        "DividendsPaidClassifiedAsFinancingActivities",
    ),
    "net_change_in_cash": "IncreaseDecreaseInCashAndCashEquivalents",
}
