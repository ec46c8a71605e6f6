"""The tags of US GAAP behind each line. Companies choose among them, and change their choice over the years."""

from finagent.filings.facts import us_income
from finagent.filings.facts.rules import (
    Found,
    Rule,
    Tags,
    all_of,
    any_of,
    first,
    largest,
    less,
    read,
    unless_below,
    with_larger,
)
from finagent.filings.facts.us_debt import TOTAL_DEBT, long_term_debt

_RESTRICTED_CASH = first(
    "RestrictedCashAndCashEquivalents",
    "RestrictedCash",
    any_of(
        first("RestrictedCashAndCashEquivalentsAtCarryingValue", "RestrictedCashCurrent"),
        first("RestrictedCashAndCashEquivalentsNoncurrent", "RestrictedCashNoncurrent"),
    ),
)
_CASH = first(
    "CashAndCashEquivalentsAtCarryingValue",
    all_of("CashAndDueFromBanks", plus="InterestBearingDepositsInBanks"),
    less("CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalents", _RESTRICTED_CASH),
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
_WELLS = first("PaymentsToAcquireOilAndGasPropertyAndEquipment", "PaymentsToExploreAndDevelopOilAndGasProperties")
_PLANT_BOUGHT = first("PaymentsToAcquirePropertyPlantAndEquipment", "PaymentsToAcquireProductiveAssets")
# Far under a part of it, a total is not the whole.
_WHOLE_SHARE = 0.75


def _deposits(tags: Tags) -> Found | None:
    found = read("Deposits", tags)
    return found if found and found.value > tags.get("Assets", 0) / 10 else None


def _outstanding(tags: Tags) -> Found | None:
    """The count of shares issued is sometimes tagged as outstanding too, though the company holds some of them."""
    held = read(first("TreasuryStockCommonShares", "TreasuryStockShares"), tags)
    is_issued = held and held.value and tags.get("CommonStockSharesIssued") == tags.get("CommonStockSharesOutstanding")
    return None if is_issued else read("CommonStockSharesOutstanding", tags)


def _liabilities(tags: Tags) -> Found | None:
    """Many balance sheets have no line for them."""
    return read(first("Liabilities", less("Assets", all_of(_EQUITY, plus=_TEMPORARY_EQUITY))), tags)


def _cash_flow(activity: str) -> Rule:
    total = f"NetCashProvidedByUsedIn{activity}Activities"
    discontinued = f"CashProvidedByUsedIn{activity}ActivitiesDiscontinuedOperations"
    return first(total, all_of(f"{total}ContinuingOperations", plus=discontinued))


RULES: dict[str, Rule] = {
    **us_income.RULES,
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
    "property_plant_equipment": unless_below(
        first(
            "PropertyPlantAndEquipmentNet",
            "PropertyPlantAndEquipmentAndFinanceLeaseRightOfUseAssetAfterAccumulatedDepreciationAndAmortization",
        ),
        "PublicUtilitiesPropertyPlantAndEquipmentNet",
        "OilAndGasPropertySuccessfulEffortMethodNet",
        "OilAndGasPropertyFullCostMethodNet",
        "RealEstateInvestmentPropertyNet",
        share=_WHOLE_SHARE,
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
    "long_term_debt": long_term_debt,
    "total_debt": TOTAL_DEBT,
    "total_liabilities": _liabilities,
    "retained_earnings": "RetainedEarningsAccumulatedDeficit",
    "shareholders_equity": first("StockholdersEquity", "PartnersCapital", less(_EQUITY, "MinorityInterest"), _EQUITY),
    "total_equity": _EQUITY,
    "shares_outstanding": first(_outstanding, "EntityCommonStockSharesOutstanding"),
    "stock_compensation": first("ShareBasedCompensation", "AllocatedShareBasedCompensationExpense"),
    "operating_cash_flow": _cash_flow("Operating"),
    "investing_cash_flow": _cash_flow("Investing"),
    "financing_cash_flow": _cash_flow("Financing"),
    # Some trades put the general tag on their offices, and one of their own on what they mainly build.
    "capital_expenditure": unless_below(
        first(
            with_larger(_PLANT_BOUGHT, _WELLS), all_of(_WELLS, plus="PaymentsToAcquireOtherPropertyPlantAndEquipment")
        ),
        "PaymentsForConstructionInProcess",
        "PaymentsForFlightEquipment",
        any_of("PaymentsForCapitalImprovements", "PaymentsToDevelopRealEstateAssets"),
    ),
    "acquisitions": "PaymentsToAcquireBusinessesNetOfCashAcquired",
    "buybacks": "PaymentsForRepurchaseOfCommonStock",
    "dividends_paid": largest("PaymentsOfDividends", "PaymentsOfDividendsCommonStock", "PaymentsOfOrdinaryDividends"),
    "net_change_in_cash": first(
        "CashCashEquivalentsRestrictedCashAndRestrictedCashEquivalentsPeriodIncreaseDecreaseIncludingExchangeRateEffect",
        "CashAndCashEquivalentsPeriodIncreaseDecrease",
    ),
}
