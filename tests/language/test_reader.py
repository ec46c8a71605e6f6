from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent.language.reader import read
from finagent.market import spans
from finagent.planning.planner import Planner
from finagent.tools.builtin import builtin_specs

PLANNER = Planner(builtin_specs().values())


@pytest.fixture(autouse=True)
def april(monkeypatch):
    monkeypatch.setattr(spans, "today", lambda: date(2026, 4, 10))


@pytest.mark.parametrize(
    ("text", "value", "currency"),
    [
        ("$1,250.50", 1250.5, "USD"),
        ("₹12,50,000", 1_250_000, "INR"),
        ("1.5 crore rupees", 15_000_000, "INR"),
        ("half a million euros", 500_000, "EUR"),
        ("$100 CAD", 100, "CAD"),
        ("GBP 40k", 40_000, "GBP"),
        ("-2.5bn", -2.5e9, None),
    ],
)
def test_amounts(text, value, currency):
    (mention,) = read(f"put {text} aside").sure
    assert (mention.readings["amount"], mention.currency) == (value, currency)


@pytest.mark.parametrize("text", ["10.000", "6,5", "3/4/2024", "31 February 2024"])
def test_what_could_be_read_two_ways_is_not_read(text):
    assert [mention.kind for mention in read(f"on {text}").sure] == ["unclear"]


@pytest.mark.parametrize(
    ("text", "period"),
    [
        ("the past 12 months", "window 1Y"),
        ("the last 18 months", "start 2024-10-10"),
        ("year to date", "window YTD"),
        ("in Q1 2024", "start 2024-01-01, end 2024-03-31"),
        ("since March 2020", "start 2020-03-01"),
        ("from 25/3/2024 to 2024-04-02", "start 2024-03-25, end 2024-04-02"),
        ("in December", "start 2025-12-01, end 2025-12-31"),
    ],
)
def test_periods_are_exact(text, period):
    assert [str(mention.value) for mention in read(f"prices {text}").sure] == [period]


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("Airbnb (NASDAQ: ABNB)", "instrument", "ABNB"),
        ("Veldane's (NYSE: VLDN)", "instrument", "VLDN"),
        ("Apple (NASDAQ: MSFT)", "unclear", "Apple (NASDAQ: MSFT)"),
        ("10-K", "form", "10-K"),
        ("FY24", "fiscal_year", 2024),
        ("fiscal year 2023", "fiscal_year", 2023),
        ("the last four quarters", "quarters", 4),
    ],
)
def test_one_thing_is_one_mention(text, kind, value):
    assert [(mention.kind, mention.value) for mention in read(f"look into {text} please").sure] == [(kind, value)]


def test_a_quarter_keeps_its_year_and_a_measure_its_whole_name():
    question = read("Nike's free cash flow yield in Q3 FY2025")
    assert [(mention.value, mention.quarter) for mention in question.sure[1:]] == [(2025, 3)]
    assert [mention.text for mention in question.measures] == ["free cash flow yield"]


def test_clauses_do_not_split_a_name():
    question = read("Johnson & Johnson news and Nike price. Is it up?")
    clauses = [(question.text[start:end], sentence) for start, end, sentence in question.clauses]
    assert clauses == [("Johnson & Johnson news", 0), ("Nike price.", 0), ("Is it up?", 1)]


def test_everyday_words_and_jargon_are_not_companies():
    assert read("Is it a good target for all my ETF cash now, or is an IRA key?").instruments == ()
    assert read("I found a shell").instruments == ()


def test_names_are_masked_for_the_selector_and_spelt_out_for_a_model():
    reading = read("Did Bank of America beat bitcoin with 2 lakh rupees since 2020?")
    assert reading.masked == "Did company beat coin with 2 lakh rupees since 2020?"
    assert reading.hints == "bitcoin = BTC; 2 lakh rupees = 200000 INR; since 2020 = start 2020-01-01"


PIECES = "Apple AAPL 3M $ € 5% 1e9 -3 9999999 years ago and in to since 0000-00-00 2024-13-45 ( ) * / ? a month price"


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4), max_size=8).map(" ".join))
def test_any_text_can_be_read_and_planned(text):
    mentions = read(text).mentions
    assert all(left.end <= right.start for left, right in pairwise(mentions))
    assert all(PLANNER.tools[call.tool].spec.arguments.model_validate(call.arguments) for call in PLANNER.plan(text))
