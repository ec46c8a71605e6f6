"""The income statement under US GAAP, where a tag for revenue or its cost is often on only a part of it."""

from finagent.filings.facts.rules import (
    Found,
    Rule,
    Tags,
    agree,
    all_of,
    any_of,
    each_of,
    first,
    largest,
    less,
    read,
    with_larger,
)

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
# Each is all of revenue, worked back from a profit.
_PROFIT_PLUS_COSTS = (
    *(all_of(cost, "GrossProfit") for cost in _COSTS),
    all_of("CostsAndExpenses", "OperatingIncomeLoss"),
)
# This is only near it, as income from outside the business may be in it.
_PRETAX_PLUS_COSTS = all_of(first("BenefitsLossesAndExpenses", "CostsAndExpenses"), _PRETAX)
# The rules on contracts with customers leave these out.
_OTHER_STREAMS = largest("OperatingLeaseLeaseIncome", "PremiumsEarnedNet")
_LENDING = largest("InterestAndDividendIncomeOperating", "NoninterestIncome")
# A health insurer's claims and a utility's running costs stand beside the cost of goods, and not in it.
_OTHER_DIRECT_COSTS = largest(
    "PolicyholderBenefitsAndClaimsIncurredNet",
    "PolicyholderBenefitsAndClaimsIncurredHealthCare",
    "UtilitiesOperatingExpenseMaintenanceAndOperations",
)
# A smaller stream of revenue or cost than this hardly moves the total.
_MINOR_SHARE = 0.05
# Below this share of the largest candidate, a tag for revenue is taken to be on a part of it.
_WHOLE_SHARE = 0.75
# With no gross profit to check it by, a cost of revenue that leaves this share of revenue unexplained is only a part.
_UNEXPLAINED_SHARE = 1 / 3


def _revenue(tags: Tags) -> Found | None:
    """Any of the tags may be on one stream of revenue, in a note, so the candidates are weighed against each other."""
    if bank := _net_revenue(tags):
        return bank
    candidates = each_of(_REVENUES, tags)
    if not candidates:
        return None
    top = max(each.value for each in candidates)
    if (other := read(_OTHER_STREAMS, tags)) and top < other.value:
        return None
    if tags.get("Revenues") == top:
        return candidates[0]
    # Some companies count every cost as an operating expense.
    sums = (*_PROFIT_PLUS_COSTS, _PRETAX_PLUS_COSTS, all_of("OperatingExpenses", "OperatingIncomeLoss"))
    if confirmed := [each for each in candidates for total in each_of(sums, tags) if agree(each, total)]:
        return confirmed[0]
    likeliest = next((each for each in candidates if each.value >= top * _WHOLE_SHARE), candidates[0])
    return None if _is_one_stream(likeliest, tags) else likeliest


def _is_one_stream(revenue: Found, tags: Tags) -> bool:
    """For a figure that no profit confirms, as when the total has the company's own tag."""
    other = read(_OTHER_STREAMS, tags)
    if other and revenue.tag.startswith("RevenueFromContract") and other.value > revenue.value * _MINOR_SHARE:
        return True
    totals = each_of(_PROFIT_PLUS_COSTS, tags) or each_of((_PRETAX_PLUS_COSTS,), tags)
    is_short = bool(totals) and all(revenue.value < each.value * _WHOLE_SHARE for each in totals)
    return is_short or any(revenue.value < each.value for each in each_of((_LENDING, "GrossProfit"), tags))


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
    # A writer of annuities earns few premiums, but lays out its costs as insurers do.
    is_insurer = "BenefitsLossesAndExpenses" in tags
    return found if found and (is_insurer or found.value > tags.get("Revenues", 0) / 10) else None


def _cost_of_revenue(tags: Tags) -> Found | None:
    revenue, candidates = _revenue(tags), each_of((*_COSTS, *_COSTS_BEFORE_DEPRECIATION), tags)
    if not (revenue and candidates):
        return None
    if "GrossProfit" in tags:
        left = Found(revenue.value - tags["GrossProfit"], "")
        return next((each for each in candidates if agree(each, left, 0.05)), None)
    cost = max(candidates, key=lambda each: each.value)
    other = read(_OTHER_DIRECT_COSTS, tags)
    if other and cost.tag != "CostOfRevenue" and other.value > revenue.value * _MINOR_SHARE:
        return None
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
    "depreciation": first(
        with_larger(_DEPRECIATION, "AmortizationOfIntangibleAssets"),
        all_of("Depreciation", plus="AmortizationOfIntangibleAssets"),
    ),
}
