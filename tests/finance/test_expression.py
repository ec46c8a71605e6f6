from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent.errors import InputError
from finagent.finance.expression import evaluate

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("0.1 + 0.2", "0.3"),
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("15% of 80", "12"),
        ("80 + 15%", "92"),
        ("100 - 10% - 10%", "81"),
        ("5% + 3%", "0.08"),
        ("1000 * (1 + 5%)^2", "1,102.5"),
        ("50 / 10% of 200", "2.5"),
        ("$1,250 x 2 =", "2,500"),
        ("12,50,000 / 5 lakh", "2.5"),
        ("1.5 lakh crore / 3bn", "500"),
        ("2(3 + 4)", "14"),
        ("max(100,200)", "200"),
        ("max(1,000, 200)", "1,000"),
        ("pow(1,365)", "1"),
        ("square root of 1,600 + √(4 + 5)", "43"),
        ("round(2.675, 2)", "2.68"),
        ("log(8, 2)", "3"),
        ("sqrt(2)^2 - 2", "0"),
        ("1e-50 + 0", "1e-50"),
        ("123456789012345.67 + 0.01", "123,456,789,012,345.68"),
    ],
)
def test_values(expression, text):
    assert evaluate(expression).text == text


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9", "too large"),
        ("pow(9, 9^9)", "too large"),
        ("exp(1e9)", "too large"),
        ("1/0", "divides by zero"),
        ("sqrt(-1)", "no real value"),
        ("ln(0)", "no real value"),
        ("nan", "not arithmetic"),
        ("price * 2", "not arithmetic"),
        ("open('x')", "not arithmetic"),
        ("1,5 + 2", "not a complete"),
        ("10 % 3", "not a complete"),
        ("1 000 + 2", "unclear"),
        ("200 * 5% + 10%", "unclear"),
        ("(" * 40 + "1" + ")" * 40, "nest"),
        ("1+" * 300 + "1", "longer than"),
    ],
)
def test_refusals(expression, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(expression)


@seeded
@given(*[st.integers(1, 10**7)] * 4)
def test_agrees_with_exact_fractions(a, b, c, d):
    done = evaluate(f"({a:,} - {b}) / {c:,} * {d}% + 1")
    assert done.value == pytest.approx(float(Fraction(a - b, c) * d / 100 + 1), rel=1e-14)


@seeded
@given(st.lists(st.sampled_from([*"0129+-*/^%(),.e ", "of", "sqrt(", "round(", "ln(", "k", "²"]), max_size=9))
def test_anything_is_refused_or_means_what_it_is_read_as(pieces):
    try:
        done = evaluate("".join(pieces))
    except InputError:
        return
    assert evaluate(done.read_as).value == done.value
