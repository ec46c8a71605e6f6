"""The measures that follow from others. A new ratio is one row here."""

from functools import partial

from finagent.finance.measures.measure import Measure

_flow = partial(Measure, kind="flow")
_balance = partial(Measure, kind="balance")
_percent = partial(Measure, unit="percent")
_multiple = partial(Measure, unit="multiple")
_days = partial(Measure, unit="days", for_banks=False)

# fmt: off
DERIVED = (
    # Amounts
    _flow("ebit", "EBIT", "", "operating_income or pretax_income + interest_expense", for_banks=False),
    _flow("nopat", "NOPAT", "net operating profit after tax", "ebit * (1 - tax_rate_pct / 100)"),
    _flow("shareholder_payouts", "Dividends and buybacks", "capital returned, cash returned to shareholders",
          "dividends_paid + buybacks"),
    _balance("net_debt", "Net debt", "", "total_debt - cash", for_banks=False),
    _balance("net_cash", "Net cash", "net cash position", "cash - total_debt", for_banks=False),
    _balance("working_capital", "Working capital", "net working capital", "current_assets - current_liabilities"),
    _balance("invested_capital", "Invested capital", "", "total_equity + total_debt - cash", for_banks=False),
    _balance("minority_interest", "Minority interest", "noncontrolling interest, non-controlling interests",
             "total_equity - shareholders_equity"),
    _balance("book_value_per_share", "Book value per share", "bvps", "shareholders_equity / shares_outstanding",
             unit="per share"),
    _flow("revenue_per_share", "Revenue per share", "sales per share", "revenue / diluted_shares", unit="per share"),
    _flow("free_cash_flow_per_share", "FCF per share", "free cash flow per share", "free_cash_flow / diluted_shares",
          unit="per share"),
    Measure("enterprise_value", "Enterprise value", "", "market_cap + net_debt + (minority_interest or 0)",
            kind="market"),

    # Margins, and shares of revenue or profit
    _percent("gross_margin_pct", "Gross margin", "gross margins, gross profit margin", "gross_profit / revenue * 100"),
    _percent("operating_margin_pct", "Operating margin",
             "operating margins, operating profit margin, operating income margin", "operating_income / revenue * 100"),
    _percent("ebit_margin_pct", "EBIT margin", "ebit margins", "ebit / revenue * 100"),
    _percent("ebitda_margin_pct", "EBITDA margin", "ebitda margins", "ebitda / revenue * 100"),
    _percent("pretax_margin_pct", "Pre-tax margin", "pretax margin", "pretax_income / revenue * 100"),
    _percent("free_cash_flow_margin_pct", "FCF margin", "free cash flow margin, fcf margins",
             "free_cash_flow / revenue * 100"),
    _percent("research_to_revenue_pct", "R&D/revenue",
             "r&d intensity, r&d to revenue, r&d to sales, r&d as a percentage of revenue",
             "research_and_development / revenue * 100"),
    _percent("overheads_to_revenue_pct", "SG&A/revenue", "sg&a to revenue, sg&a as a percentage of revenue",
             "selling_general_administrative / revenue * 100"),
    _percent("capex_to_revenue_pct", "Capex/revenue",
             "capex intensity, capex to revenue, capex to sales, capex as a percentage of revenue",
             "capital_expenditure / revenue * 100"),
    _percent("stock_compensation_to_revenue_pct", "SBC/revenue", "sbc to revenue, sbc as a percentage of revenue",
             "stock_compensation / revenue * 100"),
    _percent("tax_rate_pct", "Effective tax rate", "", "income_tax / pretax_income * 100"),
    _percent("cash_conversion_pct", "FCF conversion", "free cash flow conversion", "free_cash_flow / net_income * 100"),
    _percent("payout_ratio_pct", "Payout ratio", "dividend payout ratio", "dividends_paid / net_income * 100"),
    _multiple("dividend_cover", "Dividend cover", "dividend coverage", "net_income / dividends_paid", positive=True),

    # Returns
    _percent("return_on_equity_pct", "ROE", "return on equity",
             "net_income / (shareholders_equity or total_equity) * 100"),
    _percent("dupont_roe_pct", "DuPont ROE", "dupont, dupont analysis, dupont breakdown, dupont decomposition",
             "net_margin_pct * closing_asset_turnover * equity_multiplier"),
    _percent("return_on_assets_pct", "ROA", "return on assets", "net_income / total_assets * 100"),
    _percent("return_on_average_equity_pct", "ROAE", "return on average equity",
             "net_income / average(shareholders_equity) * 100"),
    _percent("return_on_average_assets_pct", "ROAA", "return on average assets",
             "net_income / average(total_assets) * 100"),
    _percent("return_on_invested_capital_pct", "ROIC", "return on invested capital", "nopat / invested_capital * 100"),
    _percent("return_on_capital_employed_pct", "ROCE", "return on capital employed",
             "ebit / (total_assets - current_liabilities) * 100"),

    # Debt and liquidity
    _multiple("debt_to_equity", "Debt/equity", "debt to equity ratio, d/e, d/e ratio", "total_debt / total_equity"),
    _multiple("debt_to_assets", "Debt/assets", "debt to assets ratio", "total_debt / total_assets"),
    _multiple("liabilities_to_assets", "Liabilities/assets", "", "total_liabilities / total_assets"),
    _multiple("equity_multiplier", "Assets/equity", "assets to equity",
              "total_assets / (shareholders_equity or total_equity)"),
    _multiple("debt_to_ebitda", "Debt/EBITDA", "debt to ebitda ratio", "total_debt / ttm(ebitda)"),
    _multiple("net_debt_to_ebitda", "Net debt/EBITDA", "net leverage, net debt to ebitda ratio",
              "net_debt / ttm(ebitda)"),
    _multiple("interest_cover", "Interest cover", "interest coverage, interest coverage ratio, times interest earned",
              "ebit / interest_expense"),
    _multiple("current_ratio", "Current ratio", "working capital ratio", "current_assets / current_liabilities"),
    _multiple("quick_ratio", "Quick ratio", "acid test, acid test ratio", "(cash + receivables) / current_liabilities"),
    _multiple("cash_ratio", "Cash ratio", "", "cash / current_liabilities"),
    _multiple("operating_cash_flow_ratio", "Operating cash flow ratio", "",
              "operating_cash_flow / current_liabilities"),

    # Efficiency
    _multiple("asset_turnover", "Asset turnover", "asset turnover ratio, total asset turnover",
              "revenue / average(total_assets)"),
    _multiple("closing_asset_turnover", "Turnover of closing assets", "", "revenue / total_assets"),
    _multiple("capital_intensity", "Capital intensity", "capital intensity ratio", "total_assets / ttm(revenue)"),
    _multiple("fixed_asset_turnover", "Fixed asset turnover", "fixed asset turnover ratio",
              "revenue / average(property_plant_equipment)"),
    _multiple("inventory_turnover", "Inventory turnover", "inventory turnover ratio, inventory turns",
              "cost_of_revenue / average(inventory)"),
    _multiple("receivables_turnover", "Receivables turnover", "accounts receivable turnover",
              "revenue / average(receivables)", for_banks=False),
    _days("days_sales_outstanding", "DSO", "receivable days, debtor days", "average(receivables) / revenue * days"),
    _days("days_inventory_outstanding", "DIO", "inventory days, days of inventory, days inventory",
          "average(inventory) / cost_of_revenue * days"),
    _days("days_payables_outstanding", "DPO", "days payable outstanding, payable days, creditor days",
          "average(payables) / cost_of_revenue * days"),
    _days("cash_conversion_cycle", "Cash conversion cycle", "",
          "days_sales_outstanding + days_inventory_outstanding - days_payables_outstanding"),

    # Valuation
    _multiple("pe_ratio", "P/E", "pe, p/e ratio, price to earnings, price to earnings ratio, trailing pe, trailing p/e",
              "price / ttm(eps)"),
    _multiple("peg_ratio", "PEG", "price/earnings to growth", "pe_ratio / ttm(eps_growth_pct)"),
    _multiple("price_to_sales", "P/S", "p/s ratio, ps ratio, price to sales ratio, price/sales",
              "market_cap / ttm(revenue)"),
    _multiple("price_to_book", "P/B", "pb, p/b ratio, pb ratio, price to book ratio, price/book",
              "market_cap / (shareholders_equity or total_equity)"),
    _multiple("price_to_free_cash_flow", "P/FCF", "price to fcf, price/fcf", "market_cap / ttm(free_cash_flow)"),
    _multiple("ev_to_ebitda", "EV/EBITDA", "enterprise value to ebitda, ebitda multiple",
              "enterprise_value / ttm(ebitda)", positive=True),
    _multiple("ev_to_ebit", "EV/EBIT", "enterprise value to ebit", "enterprise_value / ttm(ebit)", positive=True),
    _multiple("ev_to_sales", "EV/sales", "ev/revenue, ev to revenue, enterprise value to revenue",
              "enterprise_value / ttm(revenue)", positive=True),
    _multiple("ev_to_free_cash_flow", "EV/FCF", "ev to fcf", "enterprise_value / ttm(free_cash_flow)", positive=True),
    _percent("earnings_yield_pct", "Earnings yield", "", "ttm(eps) / price * 100"),
    _percent("free_cash_flow_yield_pct", "FCF yield", "", "ttm(free_cash_flow) / market_cap * 100"),
    _percent("buyback_yield_pct", "Buyback yield", "", "ttm(buybacks) / market_cap * 100"),
)
# fmt: on
