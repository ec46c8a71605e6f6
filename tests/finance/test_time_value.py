"""The time value equation, loans, withdrawals and rates, against numpy-financial."""

import math
from dataclasses import replace

import numpy_financial as npf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent.finance import rates
from finagent.finance.loans import by_year, loan_payment
from finagent.finance.time_value import TimeValue, solve
from finagent.finance.withdrawals import Terms, draw, pot_per_unit

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)
amounts = st.integers(100, 10**8).map(lambda cents: cents / 100)
percents = st.integers(10, 2000).map(lambda points: points / 100)
years = st.integers(2, 40)
frequencies = st.sampled_from([1, 2, 4, 12, 52])
COMPOUNDINGS = {"annual": 1, "semiannual": 2, "quarterly": 4, "monthly": 12, "daily": 365, "continuous": None}


@seeded
@given(amounts, st.floats(0.05, 0.9), st.sampled_from([1, -1]), percents, years, st.data())
def test_each_unknown_is_found_from_the_others(start, share, sign, pct, years, data):
    compounding, times = data.draw(st.sampled_from(list(COMPOUNDINGS.items())))
    per_year, at_start = data.draw(frequencies), data.draw(st.booleans())
    rate = ((1 + pct / 100 / times) ** times if times else math.exp(pct / 100)) ** (1 / per_year) - 1
    count, when = years * per_year, int(at_start)
    payment = sign * share * -float(npf.pmt(rate, count, start, 0, when))
    end = float(npf.fv(rate, count, -payment, -start, when))
    whole = TimeValue(start, end, payment, pct, years, compounding, per_year, at_start)
    for unknown in ("present_value", "future_value", "payment", "annual_rate_pct", "years"):
        found = solve(replace(whole, **{unknown: 0}), unknown)
        assert getattr(found, unknown) == pytest.approx(getattr(whole, unknown), rel=1e-6), unknown


@pytest.mark.parametrize(("at_start", "expected"), [(False, 1300 + 330), (True, 1300 + 360)])
def test_with_simple_interest_each_payment_earns_from_its_own_day(at_start, expected):
    problem = TimeValue(1000, 0, 100, 10, 3, "simple", 1, at_start)
    assert solve(problem, "future_value").future_value == pytest.approx(expected)


@seeded
@given(amounts, percents, years, st.floats(0, 2), st.floats(0, 0.3))
def test_extra_payments_shorten_a_loan(principal, pct, years, extra_share, lump_share):
    rate, payment = pct / 1200, -npf.pmt(pct / 1200, years * 12, principal)
    extra, lump = payment * extra_share, principal * lump_share
    loan = loan_payment(principal, pct, years, extra, lump, lump_sum_month=3)
    owed = npf.fv(rate, 3, payment + extra, -principal) - lump
    assert loan.schedule[2].balance == pytest.approx(owed)
    assert loan.months == 3 + math.ceil(npf.nper(rate, -payment - extra, owed) - 1e-6)
    assert loan.schedule[3].paid == pytest.approx(payment + extra)
    assert loan.total_paid - loan.total_interest == pytest.approx(principal)


def test_a_year_of_the_schedule():
    second = by_year(loan_payment(350_000, 6.5, 30).schedule)[1]
    assert second.interest == pytest.approx(-npf.ipmt(6.5 / 1200, range(13, 25), 360, 350_000).sum())
    assert second.principal == pytest.approx(-npf.ppmt(6.5 / 1200, range(13, 25), 360, 350_000).sum())


@seeded
@given(amounts, percents, st.floats(0, 8), years, frequencies)
def test_the_pot_needed_is_the_present_value_and_lasts_exactly(first, pct, inflation, years, per_year):
    terms = Terms(pct, inflation, per_year)
    flows = [first * (1 + inflation / 100) ** year for year in range(years) for _ in range(per_year)]
    pot = first * pot_per_unit(terms, years)
    assert pot == pytest.approx(npf.npv(pct / 100 / per_year, [0, *flows]))
    drawn = draw(pot, first, terms)
    assert (drawn.withdrawals, drawn.total_withdrawn) == (len(flows), pytest.approx(sum(flows)))


@seeded
@given(percents, percents, st.sampled_from(list(COMPOUNDINGS)))
def test_rates(pct, other, compounding):
    times = COMPOUNDINGS[compounding] or 10**7
    effective = rates.effective_pct(pct, compounding)
    assert effective == pytest.approx(npf.fv(pct / 100 / times, times, 0, -100) - 100, rel=1e-5)
    assert rates.nominal_pct(effective, compounding) == pytest.approx(pct)
    assert rates.real_pct(pct, other) == pytest.approx(npf.pv(other / 100, 1, 0, -100 - pct) - 100, abs=1e-9)
