from datetime import date

import pytest

from finagent.finance.ratios import ratios
from finagent.market.records import Period


def period(label, end=None, **values):
    return Period(label=label, end=end, values=values)


def test_ratios_join_statements_and_years_of_53_weeks():
    now, before = date(2024, 2, 3), date(2023, 1, 28)
    income = [
        period("Feb 2024", now, revenue=200, gross_profit=90, operating_income=40, net_income=30, eps=3),
        period("Jan 2023", before, revenue=160, net_income=40, eps=2),
    ]
    balances = {"total_equity": 120, "total_assets": 300, "total_debt": 60, "total_liabilities": 180}
    sheet = [period("Feb 2024", now, current_assets=75, current_liabilities=50, **balances)]
    latest, earlier = ratios(income, sheet, [period("Feb 2024", now, free_cash_flow=-10)])
    assert list(latest.values.values()) == pytest.approx([45, 20, 15, -5, 25, -25, 50, 25, 10, 0.5, 0.6, 1.5])
    assert {key: value for key, value in earlier.values.items() if value is not None} == {"net_margin_pct": 25}


def test_growth_is_on_the_same_quarter_a_year_earlier():
    quarters = [period("Sep 2025", revenue=110), period("Jun 2025", revenue=50), period("Sep 2024", revenue=100)]
    assert [each.values["revenue_growth_pct"] for each in ratios(quarters)] == [10, None, None]


def test_a_negative_base_is_not_meaningful():
    latest, _ = ratios([period("2024", net_income=-5, total_equity=-10), period("2023", net_income=-20)])
    assert latest.not_meaningful == ("net_income_growth_pct", "return_on_equity_pct")
    assert set(latest.values.values()) == {None}
