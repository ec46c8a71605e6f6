from datetime import date

import pytest

NOMINAL = """Date,"1 Mo","1.5 Month","3 Mo","2 Yr","5 Yr","10 Yr","30 Yr"
11/19/2026,4.50,4.48,4.40,4.00,4.10,4.30,4.75
11/18/2026,4.50,,4.41,4.05,4.10,4.22,4.70
11/13/2026,4.52,4.50,4.45,4.10,4.15,4.20,N/A
"""
REAL = 'Date,"5 YR","10 YR","30 YR"\n11/19/2026,1.70,1.95,2.50\n11/13/2026,1.75,1.90,2.45\n'
NOTE = "91282CZZ7"


def auction(**fields):
    row = {"cusip": NOTE, "security_type": "Note", "int_rate": "4.250000", "price_per100": "99.5", "high_yield": "4.31"}
    days = {"auction_date": "2025-08-06", "issue_date": "2025-08-15", "maturity_date": "2035-08-15"}
    return row | days | {"mat_date": "2025-08-15", "original_issue_date": "null"} | fields


@pytest.fixture
def curves(world):
    world.replies = {"real_yield": REAL, "2026/all": NOMINAL}
    return world


def test_the_curve_has_spreads_in_basis_points_and_breakevens(curves):
    text, data = curves.run("get_yield_curve")
    assert (data["date"], data["spreads_bp"]) == ("2026-11-19", {"10y_2y": 30, "10y_3m": -10, "30y_5y": 65})
    assert "10 years less 3 months: -10 basis points, inverted" in text
    assert "10 years | 4.30% | +8 bp | 1.95% | 2.35%" in text
    assert "1.5 months | 4.48% |  |  | " in text


def test_a_weekend_takes_the_trading_day_before(curves):
    text, data = curves.run("get_yield_curve", date="2026-11-15")
    assert (data["date"], data["spreads_bp"]) == ("2026-11-13", {"10y_2y": 10, "10y_3m": -25})
    assert "No yields were published for 2026-11-15" in text


def test_breakevens_are_never_made_of_two_days(curves):
    text, data = curves.run("get_yield_curve", date="2026-11-18")
    assert {row["breakeven_pct"] for row in data["rows"]} == {None}
    assert "Real yields are of 2026-11-13" in text


@pytest.mark.parametrize("empty", ["", 'Date,"1 Mo"\n', (404, "Not found")])
def test_early_january_takes_last_years_file(world, set_today, empty):
    set_today(date(2027, 1, 2))
    world.replies = {"real_yield": (404, "Not found"), "2027/all": empty, "2026/all": 'Date,"10 Yr"\n12/31/2026,4.44\n'}
    _, data = world.run("get_yield_curve")
    assert (data["date"], data["rows"][0]["yield_pct"], data["old"]) == ("2026-12-31", 4.44, False)


def test_a_reopened_note_is_valued_on_the_curve(curves):
    reopened = auction(auction_date="2025-09-10", issue_date="2025-09-15", price_per100="101.7")
    announced = auction(auction_date="2026-12-01", issue_date="2026-12-15", price_per100="null")
    curves.replies["auctions_query"] = {"data": [announced, reopened, auction()]}
    text, data = curves.run("get_bond", cusip=f"us{NOTE.lower()}4")
    assert (data["first_issued"], data["maturity"], data["auction_price"]) == ("2025-08-15", "2035-08-15", 101.7)
    # 8.74 years lie three quarters of the way from 4.10% to 4.30%, where the yield meets the coupon.
    assert data["estimate"]["yield_pct"] == pytest.approx(4.2495, abs=1e-3)
    assert data["estimate"]["clean_price"] == pytest.approx(100, abs=0.01)
    assert data["estimate"]["accrued_interest"] == pytest.approx(2.125 * 96 / 184)
    assert "an estimate" in text


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"inflation_index_security": "Yes"}, "Estimated yield: 1.89%"),
        ({"inflation_index_security": "Yes", "maturity_date": "2028-01-15"}, "does not reach a maturity this short"),
        ({"floating_rate": "Yes", "int_rate": "null"}, "Its coupon floats"),
        ({"maturity_date": "2026-08-15"}, "It matured on 2026-08-15"),
        ({"int_rate": "null", "price_per100": "null"}, "not set until it is auctioned"),
    ],
)
def test_only_what_the_curve_can_value_is_valued(curves, fields, said):
    curves.replies["auctions_query"] = {"data": [auction(**fields)]}
    assert said in curves.run("get_bond", cusip=NOTE)[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("get_bond", {"cusip": "037833100"}, "Corporate, municipal and foreign bonds have no free prices"),
        ("get_bond", {"cusip": "Ford 2032"}, "no free prices"),
        ("get_bond", {"cusip": "912797SL3"}, "not a valid CUSIP"),
        ("get_yield_curve", {"date": "2027-01-04"}, "in the future"),
        ("get_yield_curve", {"date": "1980-01-04"}, "begin in 1990"),
    ],
)
def test_impossible_questions_send_no_request(world, tool, arguments, message):
    assert message in world.run(tool, **arguments)[0]
    assert not world.server.requests


def test_recorded_yields_and_auction(world, recorded):
    world.replies["real_yield"] = recorded("treasury_real-yields_2026.csv")
    world.replies["2026/all"] = recorded("treasury_par-yields_2026.csv")
    world.replies["cusip:eq:912797SL2"] = recorded("fiscaldata_auction_912797SL2.json")
    text, data = world.run("get_yield_curve", date="2026-08-05")
    assert "2 years 4.18%, 10 years 4.63%" in text
    assert data["spreads_bp"]["10y_2y"] == 45
    text, data = world.run("get_yield_curve", date="2026-10-23")
    assert [row["real_yield_pct"] for row in data["rows"] if row["years"] == 10] == [2.66]
    assert "These yields are old" in text
    assert world.run("get_yield_curve", date="2026-10-12")[1]["real_date"] == "2026-10-09"
    text, data = world.run("get_bond", cusip="912797SL2")
    assert (data["kind"], data["coupon_pct"], data["maturity"]) == ("bill", None, "2026-04-09")
    assert "price 99.105167, discount rate 3.54%, yield 3.622%" in text
