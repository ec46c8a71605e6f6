import pytest

from finagent.render.tables import rows_of
from finagent.tools.builtin import builtin_specs

CALL = {"kind": "Call", "spot": "$100", "strike": 100, "days": 365, "rate_pct": "5%"}


def run(tool, **arguments):
    text, artifact = builtin_specs()[tool].run(arguments)
    return text, artifact["data"]


def test_a_bond_between_coupons_with_a_move_in_rates():
    terms = {"coupon_pct": 4.25, "maturity": "2035-08-15", "settlement": "2026-11-20"}
    text, data = run("calculate_bond", **terms, yield_pct=5, day_count="30/360", rate_change_bp=-75)
    assert (data["price"], data["accrued_interest"]) == pytest.approx((94.737106, 1.121528), abs=1e-6)
    assert "due on 2035-08-15 and settled on 2026-11-20 (30/360)" in text
    assert "-75 bp | 4.250% | 99.99" in text
    assert run("calculate_bond", **terms, price=94.73696, day_count="ACT/ACT")[1]["yield_pct"] == pytest.approx(5)


def test_a_bond_priced_in_money():
    text, data = run("calculate_bond", coupon_pct=6, years=2, price=981.92, face_value=1000, frequency="annual")
    assert data["yield_pct"] == pytest.approx(7, abs=1e-3)
    assert "Interest a year: 60.00" in text
    (row,) = rows_of(data)
    assert (row["price"], row["rate_moves.-100.clean_price"]) == pytest.approx((981.92, 1000), abs=0.01)


def test_a_bill_from_its_discount_rate():
    text, _ = run("calculate_bond", settlement="2026-01-08", maturity="2026-04-09", discount_rate_pct=3.54)
    assert "a price of 99.1052, which yields 3.622% a year" in text


def test_an_option_both_ways():
    text, data = run("calculate_option", **CALL, volatility_pct=20)
    assert (data["price"], data["break_even"]) == pytest.approx((10.450584, 110.450584))
    assert "Theta: -0.0176 a calendar day" in text
    assert "20.00% implied volatility" in run("calculate_option", **CALL, price=10.450584)[0]
    assert "0.2 was not taken as 20%" in run("calculate_option", **CALL, volatility_pct=0.2)[0]


def test_a_position_is_restated_and_valued():
    legs = ["Buy 200 shares at $1,050", "sell 2 calls 1,100 @ 20", "long put 1000 for 12.5"]
    text, data = run("calculate_option_payoff", legs=legs, price_at_expiry=1200)
    assert (data["net_cost"], data["break_evens"], data["max_loss"]) == (207_250, [1036.25], 107_250)
    assert data["max_profit"] == data["profit_at_expiry"] == 12_750
    assert "sell 2 calls with a strike of 1,100 for 20.00 a share" in text
    assert "at worst an unlimited loss" in run("calculate_option_payoff", legs="sell call 50 at 2")[0]


def test_a_leg_may_have_its_strike_first():
    _, data = run("calculate_option_payoff", legs="buy the 100 call at 5, sell 2 $110-strike calls for 2")
    assert (data["net_cost"], data["break_evens"], data["max_profit"]) == (100, [101, 119], 900)


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("calculate_bond", {"coupon_pct": 5, "years": 30, "price": 950}, "Give face_value"),
        ("calculate_bond", {"coupon_pct": 5, "years": 3, "price": 95, "yield_pct": 4}, "one of price and yield_pct"),
        ("calculate_bond", {"coupon_pct": 5, "price": 95}, "one of years and maturity"),
        ("calculate_bond", {"years": 5, "price": 95}, "Give coupon_pct"),
        ("calculate_bond", {"coupon_pct": 5, "years": 1, "discount_rate_pct": 4}, "Give yield_pct instead"),
        ("calculate_option", CALL, "one of volatility_pct"),
        ("calculate_option", CALL | {"price": 1}, "No volatility gives this call a price of 1"),
        ("calculate_option_payoff", {"legs": ["iron condor"]}, "cannot be read"),
        ("calculate_option_payoff", {"legs": ["buy 10 calls at 5"]}, "cannot be read"),
        ("calculate_option_payoff", {"legs": ["buy 1 call at 5"]}, "cannot be read"),
        ("calculate_option_payoff", {"legs": ["buy call 100 at 5,20"]}, "Write decimals with a point"),
    ],
)
def test_impossible_input_is_explained(tool, arguments, message):
    text, data = run(tool, **arguments)
    assert data is None
    assert message in text
