"""Time value, loans, withdrawals, rates, the value of a position and the glossary, as tools."""

import pytest

from finagent import Settings
from finagent.market.service import Market
from finagent.planning.planner import Planner
from finagent.tools.analysis.evidence import Rule
from finagent.tools.builtin import builtin_specs
from finagent.tools.context import Sources
from finagent.tools.lookup.glossary import GLOSSARY

LOAN = {"principal": 200_000, "annual_rate_pct": 6, "years": 30}


@pytest.fixture
def market():
    return Market(Settings(market={"providers": ["sample"]}))


@pytest.fixture
def run(market):
    return lambda name, **arguments: builtin_specs()[name].run(arguments, Sources(market.settings, market))


def time_value(present=None, future=None, payment=None, rate=None, years=None, **more):
    amounts = {"present_value": present, "future_value": future, "payment": payment}
    return amounts | {"annual_rate_pct": rate, "years": years} | more


@pytest.mark.parametrize(
    ("arguments", "unknown", "expected"),
    [
        (time_value(10_000, rate=5, years=10), "future_value", 16_288.95),
        (time_value(10_000, rate=5, years=10, compounding="Continuously"), "future_value", 16_487.21),
        (time_value(6000, rate=9, years=0.25, compounding="simple"), "future_value", 6135),
        (time_value(payment=10_000, rate=5, years=10), "future_value", 125_778.93),
        (time_value(payment=10_000, rate=5, years=10, payments_at_start=True), "future_value", 132_067.87),
        (time_value(future=100_000, rate=5, years=10, compounding="monthly"), "present_value", 60_716.10),
        (time_value(future=0, payment=1000, rate=5, years=10), "present_value", 7721.73),
        (time_value(payment=1000, rate=5, years=10, solve_for="present_value"), "present_value", 7721.73),
        (time_value(future=1000, payment=50, rate=6, years=10), "present_value", 926.40),
        (time_value(200_000, rate=6, years=30, payments_per_year=12), "payment", 1199.10),
        # A Canadian mortgage compounds twice a year and is paid monthly.
        (time_value(100_000, 0, None, 6, 25, compounding="semiannual", payments_per_year=12), "payment", 639.81),
        (time_value(0, 125_778.93, rate=5, years=10), "payment", 10_000),
        (time_value(100, 200, years=10), "annual_rate_pct", 7.18),
        (time_value(200, 100, years=10), "annual_rate_pct", -6.70),
        (time_value(926.40, 1000, 50, years=10), "annual_rate_pct", 6),
        (time_value(200_000, payment=1199.10, years=30, compounding="monthly"), "annual_rate_pct", 6),
        (time_value(rate=7, multiple=2), "years", 10.24),
        (time_value(1200, payment=100, rate=0, payments_per_year=12), "years", 1),
        (time_value(future=125_778.93, payment=10_000, rate=5), "years", 10),
    ],
)
def test_time_value(run, arguments, unknown, expected):
    data = run("calculate_time_value", **arguments)[1]["data"]
    assert (data["solved_for"], data[unknown]) == (unknown, pytest.approx(expected, abs=0.006))


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        (
            "time_value",
            time_value(10_000, rate=5, years=10, compounding="monthly"),
            ["Taken as: 10,000 once, at 5% a year compounded monthly, for 10 years\n"],
        ),
        ("time_value", time_value(1000, None, 100, 10, 2), ["1,420.00 after 2 years", "paid out instead: 1,000.00"]),
        (
            "loan_payment",
            LOAN | {"principal": None, "price": 250_000, "down_payment_pct": 20},
            ["1,199.10 a month for 30 years", "250,000 less 50,000 down, 200,000 borrowed at 6% a year"],
        ),
        ("loan_payment", LOAN | {"extra_monthly": 200}, ["1,399.10 a month for 21 years", "and 9 years"]),
        ("loan_payment", LOAN | {"balance_after_years": 5}, ["186,108.71 still owed after 60 payments"]),
        (
            "loan_payment",
            LOAN | {"first_payment": "2020-01-31", "balance_on": "2025-01-30"},
            ["186,108.71 still owed after 60 payments"],
        ),
        ("loan_payment", LOAN | {"schedule": "monthly"}, ["1 | 1,199.10 | 1,000.00 | 199.10 | 199,800.90", "of 360"]),
        ("withdrawals", {"pot": 100_000, "withdrawal": 3000}, ["lasts 2 years 9 months", "another: 1,000.00"]),
        ("withdrawals", {"pot": 1e6, "withdrawal": 1000, "annual_rate_pct": 4}, ["does not run out in 200 years"]),
        ("withdrawals", {"pot": 200_000, "years": 30, "annual_rate_pct": 6}, ["1,199.10 a month"]),
        (
            "withdrawals",
            {"withdrawal": 100, "years": 3, "withdrawals_per_year": 1, "inflation_pct": 10},
            ["a pot of 331.00 is needed", "The last of them: 121.00"],
        ),
        ("rate", {"rate_pct": 12, "kind": "effective", "compounding": "monthly"}, ["12.68% a year"]),
        ("rate", {"rate_pct": 10.25, "kind": "nominal", "compounding": "semi-annual"}, ["10.00% a year"]),
        ("rate", {"rate_pct": 7, "kind": "real", "inflation_pct": 3}, ["3.88% a year"]),
        ("rate", {"rate_pct": 5, "kind": "real", "inflation_pct": 3, "tax_rate_pct": 40}, [": 0.00% a year"]),
        ("rate", {"rate_pct": 3, "kind": "tax_equivalent", "tax_rate_pct": 25}, ["4.00% a year"]),
        (
            "average_cost",
            {"quantities": [100, 200], "prices": [50, 35], "current_price": 32},
            ["40.00 each", "bought 100 at 50; 200 at 35", "Loss at 32: 2,400.00", "break even: +25.00%"],
        ),
        ("break_even", {"loss_pct": -40}, ["a rise of 66.67%", "a loss of 40%"]),
        ("break_even", {"buy_price": 80, "current_price": 100}, ["can fall 20.00%"]),
    ],
)
def test_cards(run, name, arguments, expected):
    text, _ = run(f"calculate_{name}", **arguments)
    assert [part for part in expected if part not in text] == [], text


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("time_value", time_value(100, 200), "Give years too"),
        ("time_value", time_value(100, 200, 5, 5, 5), "Nothing is left to solve for"),
        ("time_value", time_value(-100, rate=5, years=5), "cannot be negative"),
        ("time_value", time_value(10_000, payment=50, rate=12, payments_per_year=12), "may not cover the interest"),
        ("time_value", time_value(payment=50, rate=5, years=2, compounding="daily"), "set payments_per_year"),
        ("time_value", time_value(payment=50, rate=5, years=2.5), "is 2.5 payments"),
        ("time_value", time_value(900, 0, None, 5, 2, compounding="simple", payments_per_year=12), "no one meaning"),
        ("loan_payment", LOAN | {"down_payment": 5000}, "or else price and a down payment"),
        ("loan_payment", LOAN | {"balance_on": "2030-01-01"}, "give a first_payment"),
        ("loan_payment", LOAN | {"lump_sum": 10, "lump_sum_after_years": 31}, "before the lump sum"),
        ("withdrawals", {"pot": 5}, "at least two of"),
        ("rate", {"rate_pct": 5, "kind": "real"}, "give inflation_pct"),
        ("rate", {"rate_pct": 5, "kind": "after_tax", "tax_rate_pct": 20, "inflation_pct": 2}, "Set kind to real"),
        ("average_cost", {"quantities": [1, 2], "prices": [5]}, "2 quantities but 1 prices"),
        ("break_even", {"loss_pct": 100}, "no rise makes it good"),
    ],
)
def test_what_cannot_be_worked_out(run, name, arguments, cause):
    assert cause in run(f"calculate_{name}", **arguments)[1]["error"]


def test_shares_quoted_in_pence_are_valued_in_another_currency(run, market):
    quote = market.quote("Tesco")
    data = run("get_position_value", ticker="Tesco", quantity=40, currency="eur")[1]["data"]
    assert quote.currency == "GBX"
    assert data["value"] == pytest.approx(40 * quote.price / 100 * market.rate("GBP", "EUR").price)
    assert data["currency"] == "EUR"


def test_a_weight_of_gold_and_what_a_sum_buys(run, market):
    kilo = run("get_position_value", ticker="gold", weight="kilogram")[1]["data"]
    assert kilo["value"] == pytest.approx(32.1507466 * market.quote("gold").price)
    coins = run("get_position_value", ticker="BTC", amount=200, currency="GBP")[1]["data"]
    assert coins["quantity"] == pytest.approx(200 / market.coin("BTC", "GBP").price)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"ticker": "S&P 500"}, "a level, not a price"), ({"ticker": "copper", "weight": "gram"}, "not priced by")],
)
def test_what_has_no_value_by_quantity(run, arguments, cause):
    assert cause in run("get_position_value", quantity=3, **arguments)[1]["error"]


def test_each_name_in_the_glossary_finds_its_own_entry(run):
    for entry in GLOSSARY:
        assert {run("define_term", term=name)[1]["data"]["term"] for name in entry.names} == {entry.names[0]}


def test_the_glossary_takes_exact_terms_only(run):
    assert run("define_term", term="the stop loss orders")[1]["data"]["term"] == "Stop-loss order"
    assert run("define_term", term="bond ladder")[0].startswith("Error: The glossary has no 'bond ladder'.")


def test_the_evidence_is_sorted_by_rules_that_it_states(run, market):
    text, artifact = run("weigh_stock", ticker="Nike")
    points = {point["figure"]: point for point in artifact["data"]["points"]}
    view = market.analysts("Nike")
    assert points["Analysts' mean target against price"]["value"] == pytest.approx(
        100 * view.target_mean / view.price - 100
    )
    assert {"Total return", "Revenue growth", "P/E", "Debt/equity"} <= set(points)
    assert "evidence, not advice" in text
    assert [point["figure"] for point in run("weigh_stock", ticker="SPY")[1]["data"]["points"]] == [
        "Total return",
        "Max drawdown",
    ]


@pytest.mark.parametrize(
    ("rule", "value", "expected"),
    [
        (Rule(15, 25, is_higher_better=False), 12, ("for", "below 15")),
        (Rule(15, 25, is_higher_better=False), 25, ("neither", "")),
        (Rule(15, 25, is_higher_better=False), 40, ("against", "above 25")),
        (Rule(0, 5), -1, ("against", "below 0")),
        (Rule(high=2), 0, ("neither", "")),
    ],
)
def test_a_rule_of_thumb(rule, value, expected):
    assert rule.judge(value, "") == expected


PLANNER = Planner(builtin_specs().values())


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("$10,000 at 5% annual compounding for 10 years", "16,288.95 after 10 years"),
        ("present value of $1000 a year for 10 years at 5%", "7,721.73 today"),
        ("How long does it take to double my money at 7%?", "10.24 years"),
        ("simple interest on 2,000 at 3% for 3 years", "180.00 is interest"),
        ("Mortgage on a $250,000 house with 20% down at 6% for 30 years", "1,199.10 a month"),
        ("$200,000 mortgage at 6% for 30 years, balance after 5 years", "186,108.71 still owed"),
        ("How long will 100,000 last if I withdraw 3,000 a month?", "2 years 9 months"),
        ("Real return on 7% with 3% inflation", "3.88% a year"),
        ("Average cost of 100 shares at 50 and 200 shares at 35", "40.00 each"),
        ("What gain do I need to break even after a 40% loss?", "66.67%"),
        ("What are my 40 Nike shares worth in euros?", "40 shares = "),
        ("price of 10 Tesla shares", "10 shares = "),
        ("Toyota share price in euros", "1 share = "),
        ("10 grams of gold in rupees", "10 grams = "),
        ("What is a covered call?", "selling a call option"),
        ("pros and cons of Nike stock", "for and against"),
    ],
)
def test_plain_questions_need_no_model(run, question, expected):
    [(tool, arguments)] = PLANNER.plan(question)
    assert expected in run(tool, **arguments)[0].splitlines()[0]


@pytest.mark.parametrize(
    "question",
    [
        "$400,000 home loan with $50,000 deposit at 6% for 30 years",
        "I need $100,000 in 10 years at 5% compounded monthly",
        "How long will 500,000 last at 4% withdrawal, 3000 a month",
        "What is Apple worth in euros?",
        "my Apple shares in euros",
    ],
)
def test_a_question_with_two_readings_is_left_to_a_model(question):
    assert PLANNER.plan(question) == []
