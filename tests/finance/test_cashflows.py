"""IRR, NPV and DCF, against numpy-financial."""

from datetime import date, timedelta

import numpy_financial as npf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent.finance.cashflows import appraise, discounted_cash_flow

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
START = date(2021, 3, 1)


@seeded
@given(st.integers(100, 10**5), st.lists(st.integers(1, 10**5), min_size=1, max_size=20), st.integers(-6, 9))
def test_irr_and_npv_at_any_size(outlay, receipts, power):
    flows = [-outlay, *receipts]
    found = appraise([flow * 10.0**power for flow in flows], discount_rate_pct=9)
    assert found.rates_pct == pytest.approx([npf.irr(flows) * 100], rel=1e-5, abs=1e-5)
    assert found.npv / 10.0**power == pytest.approx(npf.npv(0.09, flows), abs=1e-6)


@seeded
@given(st.integers(1, 60), st.integers(61, 150), st.integers(1400, 1600))
def test_dated_flows_are_daily_flows_in_any_order(second, third, received):
    daily = [0] * (third + 1)
    daily[0], daily[second], daily[third] = -1000, -500, received
    found = appraise([received, -1000, -500], [START + timedelta(days) for days in (third, 0, second)], 7)
    assert found.npv == pytest.approx(npf.npv(1.07 ** (1 / 365) - 1, daily), abs=1e-6)
    [rate] = found.rates_pct
    assert npf.npv((1 + rate / 100) ** (1 / 365) - 1, daily) == pytest.approx(0, abs=1e-3)


def test_every_rate_is_found_or_none():
    assert appraise([-100, 230, -132]).rates_pct == pytest.approx([10, 20])
    assert appraise([-100, 230, -140]).rates_pct == ()


@seeded
@given(st.integers(-20, 40), st.integers(7, 20), st.integers(-2, 4), st.integers(1, 50))
def test_dcf_is_the_present_value_of_every_future_flow(growth, discount, terminal, years):
    flows = [0, *(500 * (1 + growth / 100) ** year for year in range(1, years + 1))]
    flows += [flows[-1] * (1 + terminal / 100) ** year for year in range(1, 900)]
    value = discounted_cash_flow(500, growth, discount, terminal, years, net_debt=-200, shares=8)
    assert value.value_per_share == pytest.approx((npf.npv(discount / 100, flows) + 200) / 8)
