import math
import random
from dataclasses import astuple

import pytest
import QuantLib as ql
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent.errors import InputError
from finagent.finance.options import Option, at_price, at_volatility
from finagent.finance.payoffs import Leg, payoff


def test_a_thousand_options_agree_with_quantlib():
    draw, solved = random.Random(16), 0
    for _ in range(1000):
        kind, spot, days = draw.choice(["call", "put"]), draw.uniform(5, 900), draw.randint(1, 1100)
        strike, rate, paid = spot * draw.uniform(0.6, 1.5), draw.uniform(-0.01, 0.1), draw.uniform(0, 0.06)
        volatility, years = draw.uniform(0.05, 1.5), days / 365
        theirs = ql.BlackCalculator(
            ql.PlainVanillaPayoff(ql.Option.Call if kind == "call" else ql.Option.Put, strike),
            spot * math.exp((rate - paid) * years),
            volatility * math.sqrt(years),
            math.exp(-rate * years),
        )
        option = Option(kind, spot, strike, days, rate * 100, paid * 100)

        ours = at_volatility(option, volatility * 100)

        assert (ours.price, ours.delta, ours.gamma) == pytest.approx(
            (theirs.value(), theirs.delta(spot), theirs.gamma(spot)), abs=1e-9
        )
        assert (ours.vega * 100, ours.theta, ours.rho * 100) == pytest.approx(
            (theirs.vega(years), theirs.thetaPerDay(spot, years), theirs.rho(years)), abs=1e-8
        )
        # A price that does not move with volatility cannot give it back.
        if ours.vega > 1e-6:
            solved += 1
            assert at_price(option, theirs.value()).volatility_pct == pytest.approx(volatility * 100, abs=1e-5)
    assert solved > 950


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.floats(1, 1000), st.floats(1, 1000), st.floats(0.1, 3650), st.floats(-2, 20), st.floats(0, 9), st.floats(1, 300)
)
def test_put_call_parity(spot, strike, days, rate, paid, volatility):
    call, put = (at_volatility(Option(kind, spot, strike, days, rate, paid), volatility) for kind in ("call", "put"))
    kept = math.exp(-paid * days / 36500)
    assert call.price - put.price == pytest.approx(spot * kept - strike * math.exp(-rate * days / 36500), abs=1e-9)
    assert call.delta - put.delta == pytest.approx(kept)


def test_greeks_are_per_point_and_per_day():
    assert astuple(at_volatility(Option("call", 100, 100, 365, 5), 20)) == pytest.approx(
        (10.450584, 20, 0.636831, 0.018762, 0.37524035, -6.414028 / 365, 0.53232482), abs=1e-6
    )


@pytest.mark.parametrize(
    ("legs", "expected"),
    [
        ([Leg("call", 100, 5, 100)], (500, (105,), None, 500)),
        ([Leg("call", -100, 5, 100)], (-500, (105,), 500, None)),
        ([Leg("put", -100, 2, 50)], (-200, (48,), 200, 4800)),
        ([Leg("call", 100, 3, 100), Leg("put", 100, 2, 100)], (500, (95, 105), None, 500)),
        ([Leg("stock", 100, 98), Leg("call", -100, 2, 105)], (9600, (96,), 900, 9600)),
        (
            [Leg("put", 1, 0.4, 85), Leg("put", -1, 1.1, 90), Leg("call", -1, 1.2, 110), Leg("call", 1, 0.3, 115)],
            (-1.6, (88.4, 111.6), 1.6, 3.4),
        ),
        ([Leg("call", 1, 2, 110), Leg("put", -1, 2, 90)], (0, (90, 110), None, 90)),
        ([Leg("call", 1, 12, 100), Leg("call", -1, 1, 110)], (11, (), -1, 11)),
    ],
)
def test_cost_break_evens_and_limits_of_a_position(legs, expected):
    assert astuple(payoff(legs)) == expected


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Option("call", 0, 100, 30, 5), "underlying must be above zero"),
        (lambda: Option("call", 100, 100, 0, 5), "days to expiry must be above zero"),
        (lambda: Option("call", 100, 100, 30, 500), "interest rate"),
        (lambda: at_volatility(Option("put", 100, 100, 30, 5), -20), "volatility must be"),
        (lambda: at_price(Option("call", 120, 100, 30, 0), 15), "above 20.0000 and below 120.0000"),
        (lambda: at_price(Option("put", 100, 100, 30, 0), 250), "for one share"),
        (lambda: at_price(Option("call", 100, 100, 1, 0), 90), "outside"),
        (lambda: payoff([]), "from 1 to 12 legs"),
        (lambda: payoff([Leg("call", 1, 2, 0)]), "strike must be above zero"),
    ],
)
def test_impossible_options_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
