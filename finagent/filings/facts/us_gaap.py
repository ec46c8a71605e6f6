"""The tags of US GAAP behind each line. Companies choose among them, and change their choice over the years."""

from finagent.filings.facts.rules import Found, Rule, Tags, agree, all_of, any_of, each_of, first, largest, less, read

_FROM_CONTRACTS = first(
    "RevenueFromContractWithCustomerExcludingAssessedTax", "RevenueFromContractWithCustomerIncludingAssessedTax"
)
_REVENUES = (
    "Revenues",
    "RegulatedAndUnregulatedOperatingRevenue",
    _FROM_CONTRACTS,
    "SalesRevenueNet",
    any_of("SalesRevenueGoodsNet", "SalesRevenueServicesNet"),
    "RealEstateRevenueNet",
    "HealthCareOrganizationRevenue",
    "ElectricUtilityRevenue",
    "OilAndGasRevenue",
    "ContractsRevenue",
)
_COSTS = ("CostOfRevenue", "CostOfGoodsAndServicesSold", any_of("CostOfGoodsSold", "CostOfServices"))
_COSTS_BEFORE_DEPRECIATION = (
    "CostOfGoodsAndServiceExcludingDepreciationDepletionAndAmortization",
    "CostOfGoodsSoldExcludingDepreciationDepletionAndAmortization",
)
_PRETAX = first(
    "IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest",
    "IncomeLossFromContinuingOperationsBeforeIncomeTaxesMinorityInterestAndIncomeLossFromEquityMethodInvestments",
    all_of(
        "IncomeLossFromContinuingOperationsBeforeIncomeTaxesDomestic",
        "IncomeLossFromContinuingOperationsBeforeIncomeTaxesForeign",
    ),
)
_RESEARCH = largest(
    "ResearchAndDevelopmentExpenseExcludingAcquiredInProcessCost",
    "ResearchAndDevelopmentExpense",
    "ResearchAndDevelopmentExpenseSoftwareExcludingAcquiredInProcessCost",
)
_OVERHEADS = first(
    "SellingGeneralAndAdministrativeExpense",
    all_of(
        first("SellingAndMarketingExpense", "SellingExpense", "MarketingExpense"), "GeneralAndAdministrativeExpense"
    ),
)
_DEPRECIATION = largest(
    "DepreciationDepletionAndAmortization", "DepreciationAndAmortization", "DepreciationAmortizationAndAccretionNet"
)
_CASH = first(
    "CashAndCashEquivalentsAtCarryingValue",
    all_of("CashAndDueFromBanks", plus="InterestBearingDepositsInBanks"),
    less("CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents", "RestrictedCashAndCashEquivalents"),
    "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents",
    "Cash",
)
_INVESTMENTS = first(
    "ShortTermInvestments",
    "MarketableSecuritiesCurrent",
    "AvailableForSaleSecuritiesCurrent",
    "DebtSecuritiesCurrent",
    "AvailableForSaleSecuritiesDebtSecuritiesCurrent",
    "DebtSecuritiesAvailableForSaleExcludingAccruedInterestCurrent",
    "HeldToMaturitySecuritiesCurrent",
    "OtherShortTermInvestments",
)
_EQUITY = first(
    "StockholdersEquityIncludingPortionAttributableToNoncontrollingInterest",
    all_of("StockholdersEquity", plus="MinorityInterest"),
    "PartnersCapitalIncludingPortionAttributableToNoncontrollingInterest",
    "PartnersCapital",
)
_TEMPORARY_EQUITY = first(
    "TemporaryEquityCarryingAmountIncludingPortionAttributableToNoncontrollingInterests",
    any_of("TemporaryEquityCarryingAmountAttributableToParent", "RedeemableNoncontrollingInterestEquityCarryingAmount"),
)
_DUE_LATER = first(
    "LongTermDebtNoncurrent",
    "LongTermDebtAndCapitalLeaseObligations",
    "LongTermNotesAndLoans",
    any_of(
        first("LongTermNotesPayable", "SeniorLongTermNotes", "UnsecuredLongTermDebt"),
        first("ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable"),
        first("SecuredLongTermDebt", "LongTermLoansPayable"),
        "LongTermLineOfCredit",
        "OtherLongTermDebtNoncurrent",
    ),
)
_FALLING_DUE = first(
    "LongTermDebtCurrent",
    "LongTermDebtAndCapitalLeaseObligationsCurrent",
    any_of(
        first("NotesPayableCurrent", "SeniorNotesCurrent", "UnsecuredDebtCurrent"),
        first("ConvertibleDebtCurrent", "ConvertibleNotesPayableCurrent"),
        first("SecuredDebtCurrent", "LoansPayableCurrent"),
    ),
)
_PAPER_AND_LOANS = any_of(
    "CommercialPaper", first("OtherShortTermBorrowings", "ShortTermBankLoansAndNotesPayable", "LinesOfCreditCurrent")
)
_SHORT_TERM = first("ShortTermBorrowings", _PAPER_AND_LOANS)
# Below this share of the largest candidate, a tag for revenue is taken to be on a part of it.
_WHOLE_SHARE = 0.75
# With no gross profit to check it by, a cost of revenue that leaves this share of revenue unexplained is only a part.
_UNEXPLAINED_SHARE = 1 / 3


def _revenue(tags: Tags) -> Found | None:
    """Any of the tags may be on one stream of revenue, in a note, so the candidates are weighed against each other."""
    if bank := _net_revenue(tags):
        return bank
    candidates = each_of(_REVENUES, tags)
    # Rent and premiums are outside the rules on contracts with customers, whose tag then holds only the fees.
    rent_or_premiums = read(largest("OperatingLeaseLeaseIncome", "PremiumsEarnedNet"), tags)
    if not candidates or (rent_or_premiums and all(each.value < rent_or_premiums.value for each in candidates)):
        return None
    top = max(each.value for each in candidates)
    if tags.get("Revenues") == top:
        return candidates[0]
    checks = [all_of(cost, "GrossProfit") for cost in _COSTS] + [all_of("CostsAndExpenses", "OperatingIncomeLoss")]
    if confirmed := [each for each in candidates for total in each_of(tuple(checks), tags) if agree(each, total)]:
        return confirmed[0]
    if top < tags.get("GrossProfit", top):
        return None
    return next((each for each in candidates if each.value >= top * _WHOLE_SHARE), candidates[0])


def _net_revenue(tags: Tags) -> Found | None:
    """A bank's revenue is after the interest that it pays, though some also tag the sum before it."""
    summed, stated = read(all_of(_net_interest, "NoninterestIncome"), tags), read("Revenues", tags)
    gross = read(all_of("InterestAndDividendIncomeOperating", "NoninterestIncome"), tags)
    is_stated_net = summed and stated and stated.value >= summed.value and gross and not agree(stated, gross)
    return read("RevenuesNetOfInterestExpense", tags) or (stated if is_stated_net else summed)


def _net_interest(tags: Tags) -> Found | None:
    """A lender's. Other companies put this tag on the net of their interest costs."""
    found, revenue = read("InterestIncomeExpenseNet", tags), read(largest(*_REVENUES), tags)
    is_lender = "NoninterestIncome" in tags or "NoninterestExpense" in tags
    return found if found and (is_lender or found.value > (revenue.value / 10 if revenue else 0)) else None


def _premiums(tags: Tags) -> Found | None:
    """An insurer's, and not those of a landlord or a builder with a small insurance arm."""
    found = read("PremiumsEarnedNet", tags)
    return found if found and found.value > tags.get("Revenues", 0) / 10 else None


def _deposits(tags: Tags) -> Found | None:
    found = read("Deposits", tags)
    return found if found and found.value > tags.get("Assets", 0) / 10 else None


def _cost_of_revenue(tags: Tags) -> Found | None:
    revenue, candidates = _revenue(tags), each_of((*_COSTS, *_COSTS_BEFORE_DEPRECIATION), tags)
    if not (revenue and candidates):
        return None
    if "GrossProfit" in tags:
        left = Found(revenue.value - tags["GrossProfit"], "")
        return next((each for each in candidates if agree(each, left, 0.05)), None)
    cost = max(candidates, key=lambda each: each.value)
    profit = read(first("OperatingIncomeLoss", _PRETAX), tags)
    overheads = first(_OVERHEADS, "GeneralAndAdministrativeExpense")
    expenses = any_of(_RESEARCH, overheads, _DEPRECIATION, "GoodwillImpairmentLoss", "AssetImpairmentCharges")
    explained = each_of((largest(_operating_expense, expenses),), tags)
    unexplained = revenue.value - cost.value - sum(each.value for each in explained) - (profit.value if profit else 0)
    return cost if profit is None or unexplained < revenue.value * _UNEXPLAINED_SHARE else None


def _gross_profit(tags: Tags) -> Found | None:
    """A note may tag the margin on a part of revenue, such as a club's sales without its membership fees."""
    stated, left = read("GrossProfit", tags), read(less(_revenue, _cost_of_revenue), tags)
    needed = read(all_of("OperatingIncomeLoss", _OVERHEADS, plus=_RESEARCH), tags)
    is_part = stated and left and needed and stated.value < needed.value <= left.value and not agree(stated, left)
    return None if is_part else stated


def _profit_plus_tax(tags: Tags) -> Found | None:
    if any("DiscontinuedOperation" in tag for tag in tags):
        return None
    profit = first("ProfitLoss", all_of("NetIncomeLoss", plus="NetIncomeLossAttributableToNoncontrollingInterest"))
    return read(all_of(profit, "IncomeTaxExpenseBenefit"), tags)


def _operating_expense(tags: Tags) -> Found | None:
    """Some companies count their cost of revenue in it, which the other sources do not."""
    is_all_costs = agree(read(all_of("OperatingExpenses", "OperatingIncomeLoss"), tags), _revenue(tags), 0.02)
    return None if is_all_costs else read("OperatingExpenses", tags)


def _due_within_a_year(tags: Tags) -> Found | None:
    # Short-term borrowings may be the total of commercial paper and the long-term debt that is falling due.
    is_total = agree(read("ShortTermBorrowings", tags), read(all_of(_FALLING_DUE, plus=_PAPER_AND_LOANS), tags), 0.05)
    return read(first("DebtCurrent", "ShortTermBorrowings" if is_total else any_of(_SHORT_TERM, _FALLING_DUE)), tags)


def _total_debt(tags: Tags) -> Found | None:
    """Borrowings, without operating leases. Current debt alone is no total: the rest may have the company's own tag."""
    long_term = first("LongTermDebtAndCapitalLeaseObligationsIncludingCurrentMaturities", "LongTermDebt")
    short_term = first(less("DebtCurrent", _FALLING_DUE), _SHORT_TERM, "DebtCurrent")
    stated = first("DebtLongtermAndShorttermCombinedAmount", "DebtAndCapitalLeaseObligations")
    by_term = read(all_of(_DUE_LATER, plus=_due_within_a_year), tags)
    whole = read(largest(stated, all_of(long_term, plus=short_term)), tags)
    # The notes' total is at face value, a little over the balance sheet's. Far over it, a part has been missed.
    return by_term if by_term and (whole is None or by_term.value > whole.value * _WHOLE_SHARE) else whole


def _liabilities(tags: Tags) -> Found | None:
    """Many balance sheets have no line for them."""
    return read(first("Liabilities", less("Assets", all_of(_EQUITY, plus=_TEMPORARY_EQUITY))), tags)


def _cash_flow(activity: str) -> Rule:
    total = f"NetCashProvidedByUsedIn{activity}Activities"
    discontinued = f"CashProvidedByUsedIn{activity}ActivitiesDiscontinuedOperations"
    return first(total, all_of(f"{total}ContinuingOperations", plus=discontinued))


RULES: dict[str, Rule] = {
    "revenue": _revenue,
    "net_interest_income": _net_interest,
    "noninterest_income": "NoninterestIncome",
    "premiums": _premiums,
    "cost_of_revenue": _cost_of_revenue,
    "gross_profit": _gross_profit,
    "research_and_development": _RESEARCH,
    "selling_general_administrative": _OVERHEADS,
    "operating_expense": _operating_expense,
    "operating_income": "OperatingIncomeLoss",
    "interest_expense": first(
        "InterestExpense",
        "InterestExpenseNonoperating",
        "InterestExpenseOperating",
        "InterestAndDebtExpense",
        "InterestExpenseDebt",
    ),
    "pretax_income": first(_PRETAX, _profit_plus_tax),
    "income_tax": "IncomeTaxExpenseBenefit",
    "net_income": first(
        "NetIncomeLoss",
        less("ProfitLoss", "NetIncomeLossAttributableToNoncontrollingInterest"),
        "NetIncomeLossAvailableToCommonStockholdersBasic",
        "ProfitLoss",
    ),
    "eps": first("EarningsPerShareDiluted", "EarningsPerShareBasicAndDiluted"),
    "basic_eps": first("EarningsPerShareBasic", "EarningsPerShareBasicAndDiluted"),
    "dividends_per_share": first("CommonStockDividendsPerShareDeclared", "CommonStockDividendsPerShareCashPaid"),
    "diluted_shares": first(
        "WeightedAverageNumberOfDilutedSharesOutstanding", "WeightedAverageNumberOfShareOutstandingBasicAndDiluted"
    ),
    "cash_and_equivalents": _CASH,
    "cash": first("CashCashEquivalentsAndShortTermInvestments", all_of(_CASH, plus=_INVESTMENTS)),
    "receivables": first(
        "AccountsReceivableNetCurrent",
        "ReceivablesNetCurrent",
        "AccountsNotesAndLoansReceivableNetCurrent",
        "AccountsAndOtherReceivablesNetCurrent",
    ),
    "inventory": first(
        "InventoryNet",
        "InventoryNetOfAllowancesCustomerAdvancesAndProgressBillings",
        "RetailRelatedInventoryMerchandise",
        all_of(
            first("InventoryFinishedGoodsNetOfReserves", "InventoryFinishedGoods"),
            plus=any_of(
                first("InventoryWorkInProcessNetOfReserves", "InventoryWorkInProcess"),
                first(
                    "InventoryRawMaterialsNetOfReserves", "InventoryRawMaterials", "InventoryRawMaterialsAndSupplies"
                ),
            ),
        ),
    ),
    "current_assets": "AssetsCurrent",
    "property_plant_equipment": first(
        "PropertyPlantAndEquipmentNet",
        "PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization",
    ),
    "goodwill": "Goodwill",
    "intangible_assets": first(
        "IntangibleAssetsNetExcludingGoodwill",
        all_of("FiniteLivedIntangibleAssetsNet", plus="IndefiniteLivedIntangibleAssetsExcludingGoodwill"),
    ),
    "total_assets": "Assets",
    "payables": first("AccountsPayableCurrent", "AccountsPayableTradeCurrent"),
    "deferred_revenue": first("ContractWithCustomerLiabilityCurrent", "DeferredRevenueCurrent"),
    "deposits": _deposits,
    "current_liabilities": "LiabilitiesCurrent",
    "long_term_debt": first(_DUE_LATER, less("LongTermDebt", _FALLING_DUE)),
    "total_debt": _total_debt,
    "total_liabilities": _liabilities,
    "retained_earnings": "RetainedEarningsAccumulatedDeficit",
    "shareholders_equity": first("StockholdersEquity", less(_EQUITY, "MinorityInterest"), _EQUITY),
    "total_equity": _EQUITY,
    "shares_outstanding": first("CommonStockSharesOutstanding", "EntityCommonStockSharesOutstanding"),
    "depreciation": first(_DEPRECIATION, all_of("Depreciation", plus="AmortizationOfIntangibleAssets")),
    "stock_compensation": first("ShareBasedCompensation", "AllocatedShareBasedCompensationExpense"),
    "operating_cash_flow": _cash_flow("Operating"),
    "investing_cash_flow": _cash_flow("Investing"),
    "financing_cash_flow": _cash_flow("Financing"),
    "capital_expenditure": first(
        "PaymentsToAcquirePropertyPlantAndEquipment",
        "PaymentsToAcquireProductiveAssets",
        all_of(
            first("PaymentsToAcquireOilAndGasPropertyAndEquipment", "PaymentsToExploreAndDevelopOilAndGasProperties"),
            plus="PaymentsToAcquireOtherPropertyPlantAndEquipment",
        ),
    ),
    "acquisitions": "PaymentsToAcquireBusinessesNetOfCashAcquired",
    "buybacks": "PaymentsForRepurchaseOfCommonStock",
    "dividends_paid": largest("PaymentsOfDividends", "PaymentsOfDividendsCommonStock", "PaymentsOfOrdinaryDividends"),
    "net_change_in_cash": first(
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecreaseIncludingExchangeRateEffect",
        "CashAndCashEquivalentsPeriodIncreaseDecrease",
    ),
}
