"""Growth, loans and savings goals, against numpy-financial."""

import numpy_financial as npf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent.finance.holding import investment_return
from finagent.finance.interest import compound_growth, monthly_needed, time_needed
from finagent.finance.loans import loan_payment

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
amounts = st.integers(1, 10**9).map(lambda cents: cents / 100)
rates = st.integers(1, 2500).map(lambda points: points / 100)
months = st.integers(1, 600)


@seeded
@given(amounts, rates, st.sampled_from([1, -1]), months, amounts)
def test_growth(principal, rate, sign, months, monthly):
    growth = compound_growth(principal, sign * rate, months / 12, monthly, inflation_pct=3)
    assert growth.final_value == pytest.approx(npf.fv(sign * rate / 1200, months, -monthly, -principal))
    assert growth.real_value == pytest.approx(npf.pv(0.03, months / 12, 0, -growth.final_value))
    assert growth.effective_annual_rate_pct == pytest.approx(npf.fv(sign * rate / 1200, 12, 0, -100) - 100)
    assert growth.total_contributed == pytest.approx(principal + monthly * months)
    assert growth.balances[-1] == (months, growth.final_value)


@seeded
@given(amounts, rates, months)
def test_loan(principal, rate, months):
    loan = loan_payment(principal, rate, months / 12)
    assert loan.monthly_payment == pytest.approx(-npf.pmt(rate / 1200, months, principal))
    interest = -npf.ipmt(rate / 1200, range(1, months + 1), months, principal).sum()
    assert loan.total_interest == pytest.approx(interest, abs=1e-6, rel=1e-6)


@seeded
@given(amounts, rates, months, st.floats(0, 0.9))
def test_the_monthly_amount_needed_takes_the_time_given(target, rate, months, share):
    saved = share * npf.pv(rate / 1200, months, 0, -target)
    plan = monthly_needed(target, rate, months / 12, saved)
    assert plan.monthly_contribution == pytest.approx(-npf.pmt(rate / 1200, months, -saved, target))
    assert plan.final_value == pytest.approx(target)
    assert time_needed(target, rate, plan.monthly_contribution, saved).months == months


def test_time_needed_is_rounded_up_to_a_month():
    assert 0 < time_needed(1e6, 8, 1500, 20_000).months - npf.nper(8 / 1200, -1500, -20_000, 1e6) < 1


@pytest.mark.parametrize("rate", [0, 1e-300, 1e-12])
def test_rates_at_and_near_zero(rate):
    assert compound_growth(100, rate, 10, 5).final_value == pytest.approx(700)
    assert loan_payment(2400, rate, 2).monthly_payment == pytest.approx(100)
    assert time_needed(1200, rate, 100).months == 12


@seeded
@given(amounts, st.floats(0.2, 5), st.floats(0, 0.5), st.integers(1, 40))
def test_investment_return(price, multiple, payout, years):
    held = investment_return(price, price * multiple, 1000, years, price * payout)
    assert held.gain == pytest.approx(1000 * (multiple + payout - 1), abs=1e-6)
    assert held.price_return_pct == pytest.approx(100 * (multiple - 1), abs=1e-6)
    assert npf.fv(held.annual_return_pct / 100, years, 0, -1000) == pytest.approx(1000 + held.gain)
