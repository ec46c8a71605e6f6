import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from finagent import ALL_TOOLS

TOOLS = {tool.name: tool for tool in ALL_TOOLS}
VALID = {
    "investment_return": {
        "buy_price": 40,
        "current_price": 58,
        "amount_invested": 5000,
        "years_held": 2,
        "dividends_per_share": 2,
    },
    "compound_growth": {
        "principal": 0,
        "annual_rate_pct": 8,
        "years": 20,
        "monthly_contribution": 500,
        "inflation_pct": 3,
    },
    "loan_payment": {
        "principal": 350_000,
        "annual_rate_pct": 6.5,
        "years": 30,
        "extra_monthly": 0,
        "lump_sum": 0,
        "balance_after_years": 0,
    },
    "savings_goal": {
        "target": 500_000,
        "annual_rate_pct": 6,
        "years": 20,
        "current_savings": 0,
        "monthly_contribution": 700,
    },
    "time_value": {"present_value": 6000, "payment": 250, "annual_rate_pct": 22, "payments_per_year": 12},
    "withdrawals": {"pot": 500_000, "withdrawal": 3000, "annual_rate_pct": 5, "inflation_pct": 3, "years": 0},
    "rate": {"rate_pct": 7, "kind": "real", "inflation_pct": 3, "tax_rate_pct": 20},
    "average_cost": {"quantities": [100, 200], "prices": [50, 35], "fees": 0, "current_price": 30},
    "break_even": {"loss_pct": 40, "buy_price": 0, "current_price": 0},
    "irr": {"cash_flows": [-1000, 300, 400, 500], "discount_rate_pct": 10},
    "dcf": {
        "free_cash_flow": 5e9,
        "growth_rate_pct": 2,
        "discount_rate_pct": 12,
        "terminal_growth_pct": 2,
        "net_debt": 1e9,
        "shares": 1e9,
    },
}


def text(name, **changes):
    return TOOLS[f"calculate_{name}"].invoke(VALID[name] | changes)


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("investment_return", {}, ["+50.00%, a gain of 2,500.00", "125 shares", "Annual return: +22.47%", "+45.00%"]),
        ("investment_return", {"amount_invested": 0, "current_price": 30}, ["-20.00%, a loss of 8.00 a share"]),
        ("investment_return", {"years_held": 0.01}, ["under a month is not annualised"]),
        (
            "compound_growth",
            {},
            ["294,510.21 after 20 years", "today's money: 163,063.16", "compounded monthly"],
        ),
        ("compound_growth", {"annual_rate_pct": 0.08}, ["0.08 was taken as 0.08%, not 8%"]),
        ("loan_payment", {}, ["2,212.24 a month for 30 years", "Total interest: 446,405.71"]),
        ("savings_goal", {}, ["1,082.16 a month for 20 years", "176,571.37 short of the target"]),
        ("savings_goal", {"years": None, "annual_rate_pct": 0}, ["59 years 7 months at 700.00 a month"]),
        (
            "savings_goal",
            {"years": None, "monthly_contribution": 0, "current_savings": 250_000},
            ["11 years 7 months with nothing added"],
        ),
        ("savings_goal", {"current_savings": 400_000}, ["nothing more is needed"]),
        ("irr", {}, ["IRR 8.90% a period, NPV -21.04 at 10%"]),
        ("irr", {"cash_flows": "-1,000, 300, 400, 500"}, ["IRR 8.90%"]),
        ("irr", {"cash_flows": "[-1000,300,400,500]"}, ["IRR 8.90%"]),
        ("irr", {"cash_flows": [-100, 230, -132]}, ["IRR 10.00% or 20.00%", "Go by NPV"]),
        ("irr", {"cash_flows": [100, -110]}, ["IRR 10.00%", "a cost and not a return"]),
        ("irr", {"cash_flows": [110, 121]}, ["no IRR, NPV 220.00", "a period away: 200.00"]),
        ("irr", {"cash_flows": [-100, 110], "dates": "2023-01-01, 2023-03-15"}, ["61.05% a year", "less than a year"]),
        ("dcf", {}, ["50.00 a share, equity value 50.00B", "for 5 years (assumed)"]),
        ("dcf", {"net_debt": 6e10}, ["flow: equity value -9.00B", "nothing for the shares"]),
    ],
)
def test_texts(name, changes, expected):
    found = text(name, **changes)
    assert [part for part in expected if part not in found] == [], found
    assert len(found) < 600


def test_calculate_shows_how_it_read_the_expression():
    assert TOOLS["calculate"].invoke({"expression": "2,499 + 18%"}) == "Calculation: 2499 * (1 + 18 / 100) = 2,948.82"


@pytest.mark.parametrize("principal", ["$350,000", "350k", "3.5 lakh", "3,50,000", "0.35 Million"])
def test_amounts_as_a_model_writes_them(principal):
    assert text("loan_payment", principal=principal, annual_rate_pct="6.5%") == text("loan_payment")


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("investment_return", {"buy_price": 0}, "buy price must be above zero"),
        ("investment_return", {"current_price": float("nan")}, "finite number"),
        ("compound_growth", {"principal": float("inf")}, "finite number"),
        ("compound_growth", {"years": 1e6}, "at most 200"),
        ("compound_growth", {"annual_rate_pct": 900, "years": 200}, "too large"),
        ("compound_growth", {"annual_rate_pct": -100}, "above -100%"),
        ("compound_growth", {"monthly_contribution": 0}, "nothing to grow"),
        ("loan_payment", {"years": 0.01}, "less than a month"),
        ("loan_payment", {"annual_rate_pct": -5}, "cannot be negative"),
        ("loan_payment", {"annual_rate_pct": "6,5"}, "annual_rate_pct is not valid"),
        ("loan_payment", {"principal": True}, "should be a number"),
        ("savings_goal", {"years": None, "monthly_contribution": 0}, "Give years"),
        ("savings_goal", {"years": None, "annual_rate_pct": -5}, "not reached within 200 years"),
        ("irr", {"cash_flows": [1, 2], "discount_rate_pct": None}, "both paid in"),
        ("irr", {"cash_flows": [1] * 1001}, "from 2 to 1,000"),
        ("irr", {"cash_flows": "-1,500,300,400"}, "may group thousands"),
        ("irr", {"dates": ["2024-01-01"]}, "4 cash flows but 1 dates"),
        ("dcf", {"discount_rate_pct": 2}, "above the terminal growth rate"),
        ("dcf", {"free_cash_flow": -1}, "above zero"),
        ("dcf", {"years": 10**6}, "from 1 to 50"),
    ],
)
def test_impossible_input(name, changes, cause):
    found = text(name, **changes)
    assert found.startswith("Error: ")
    assert cause in found


EXTREMES = st.sampled_from([0, -1, 1e-300, 1e-12, 0.08, 1, 200, 1000, -99.999999, 1e18, 1e308])


@pytest.mark.parametrize("name", VALID)
@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(data=st.data())
def test_extremes_give_a_figure_or_a_reason(name, data):
    changes = data.draw(st.dictionaries(st.sampled_from(list(VALID[name])), EXTREMES))
    if "cash_flows" in changes:
        changes["cash_flows"] = data.draw(st.lists(EXTREMES, max_size=5))
    found = text(name, **changes)
    assert "could not handle" not in found
    assert not {"nan", "inf", "-inf", "+inf", "unknown"} & set(found.replace("%", " ").replace(",", " ").split())
