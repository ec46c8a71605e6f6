import random
from datetime import date, timedelta

import pytest
import QuantLib as ql
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent.errors import InputError
from finagent.finance import bonds

SETTLED, DUE = date(2026, 11, 20), date(2035, 8, 15)
COUNTS = {
    "actual/actual": ql.ActualActual(ql.ActualActual.ISMA),
    "30/360": ql.Thirty360(ql.Thirty360.USA),
    "30e/360": ql.Thirty360(ql.Thirty360.European),
    "actual/360": ql.Actual360(),
    "actual/365": ql.Actual365Fixed(),
}


def quantlib_bond(coupon_pct, settlement, maturity, frequency, day_count):
    end = ql.Date.from_date(maturity)
    start = end - ql.Period(maturity.year - settlement.year + 2, ql.Years)
    rule, month_end = ql.DateGeneration.Backward, ql.Date.isEndOfMonth(end)
    schedule = ql.Schedule(
        start, end, ql.Period(frequency), ql.NullCalendar(), ql.Unadjusted, ql.Unadjusted, rule, month_end
    )
    return ql.FixedRateBond(0, 100, schedule, [coupon_pct / 100], COUNTS[day_count], ql.Unadjusted)


def test_a_thousand_bonds_agree_with_quantlib():
    draw = random.Random(16)
    for _ in range(1000):
        day_count, frequency = draw.choice(list(COUNTS)), draw.choice(bonds.FREQUENCIES)
        settlement = date(2020, 1, 1) + timedelta(draw.randrange(3650))
        maturity = settlement + timedelta(draw.randrange(10, 11000 if frequency < 12 else 2000))
        if day_count.startswith("30") and maturity.day > 27:
            # QuantLib shortens a 30/360 coupon that ends in February; issuers pay equal ones.
            maturity = maturity.replace(day=27)
        coupon_pct, yield_pct = draw.choice([0, draw.uniform(0, 12), draw.uniform(0, 12)]), draw.uniform(-1, 18)
        terms = (coupon_pct, settlement, maturity, frequency, day_count)
        theirs, day = quantlib_bond(*terms), ql.Date.from_date(settlement)
        rate = ql.InterestRate(yield_pct / 100, COUNTS[day_count], ql.Compounded, frequency)
        price = ql.BondFunctions.cleanPrice(theirs, rate, day)

        bond = bonds.bond_of_dates(*terms)
        ours = bonds.at_yield(bond, yield_pct)

        assert (ours.clean_price, ours.accrued_interest, ours.modified_duration, ours.convexity) == pytest.approx(
            (
                price,
                theirs.accruedAmount(day),
                ql.BondFunctions.duration(theirs, rate, ql.Duration.Modified, day),
                ql.BondFunctions.convexity(theirs, rate, day),
            ),
            abs=1e-8,
        ), terms
        assert bonds.at_price(bond, price).yield_pct == pytest.approx(yield_pct, abs=1e-8), terms


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.floats(0, 20), st.floats(0.05, 100), st.sampled_from([1, 2, 4]), st.floats(-5, 30))
def test_price_and_yield_make_a_round_trip(coupon_pct, years, frequency, yield_pct):
    bond = bonds.bond_of_years(coupon_pct, years, frequency)
    value = bonds.at_yield(bond, yield_pct)
    assert bonds.at_price(bond, value.clean_price).yield_pct == pytest.approx(yield_pct, abs=1e-7)
    assert bonds.rate_move(bond, value, 25).change_pct < 0 < bonds.rate_move(bond, value, -25).change_pct


def test_known_bonds():
    value = bonds.at_yield(bonds.bond_of_dates(4.25, SETTLED, DUE), 5)
    assert (value.clean_price, value.accrued_interest) == pytest.approx((94.736960, 1.120245), abs=1e-6)
    assert (value.modified_duration, value.convexity) == pytest.approx((7.082544, 60.025441), abs=1e-6)
    assert value.current_yield_pct == pytest.approx(4.25 / 0.94736960)
    assert value.dv01 == pytest.approx(7.082544 * 95.857205 / 10_000)
    zero = bonds.at_yield(bonds.bond_of_years(0, 8, 1), 6)
    assert (zero.clean_price, zero.macaulay_duration) == pytest.approx((100 / 1.06**8, 8))
    assert bonds.bond_of_years(6, 2.25).accrued_interest == pytest.approx(1.5)


def test_month_end_coupons_are_equal_under_30_360():
    bond = bonds.bond_of_dates(6, date(2026, 3, 31), date(2027, 8, 31), day_count="30/360")
    assert [amount for _, amount in bond.payments] == [3, 3, 103]
    assert (bond.accrued_interest, bond.next_coupon) == (pytest.approx(0.5), date(2026, 8, 31))
    assert bonds.bond_of_dates(6, date(2026, 2, 28), date(2027, 8, 31), day_count="30/360").accrued_interest == 0


def test_bills():
    bill = bonds.bill_at_discount(date(2026, 1, 8), date(2026, 4, 9), 3.54)
    assert (bill.days, round(bill.price, 6), round(bill.investment_rate_pct, 3)) == (91, 99.105167, 3.622)
    days = date(2026, 1, 22), date(2027, 1, 21)
    long = bonds.bill_at_yield(*days, 4)
    assert long.price == pytest.approx(100 / (1.02 * (1 + 0.04 * (364 / 365 - 0.5))))
    assert bonds.bill_at_discount(*days, long.discount_rate_pct).investment_rate_pct == pytest.approx(4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: bonds.bond_of_dates(5, DUE, SETTLED), "must come after settlement"),
        (lambda: bonds.bond_of_dates(5, date.min, date(9, 1, 1)), "from 1800"),
        (lambda: bonds.bond_of_dates(5, date(2026, 8, 30), date(2026, 8, 31), 2, "30/360"), "no time is left"),
        (lambda: bonds.bond_of_years(-1, 5), "cannot be negative"),
        (lambda: bonds.bond_of_years(165, 5), "not in money"),
        (lambda: bonds.bond_of_years(5, 0), "above zero"),
        (lambda: bonds.bond_of_years(5, 5, 3), "1, 2, 4 or 12"),
        (lambda: bonds.at_price(bonds.bond_of_years(5, 1), 0), "above zero"),
        (lambda: bonds.at_price(bonds.bond_of_years(5, 1), 950), "No yield"),
        (lambda: bonds.at_yield(bonds.bond_of_years(5, 1), -80), "at least -50%"),
        (lambda: bonds.at_yield(bonds.bond_of_years(0, 200), 900), "worth nothing"),
        (lambda: bonds.bill_at_discount(SETTLED, DUE, 4), "a year at most"),
    ],
)
def test_impossible_bonds_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
