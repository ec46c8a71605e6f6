"""Questions whose every word a tool knows, though its plain answer would be the wrong one."""

import pytest

from tests.planning.test_planner import last_call


@pytest.mark.parametrize(
    "questions",
    [
        # A gain that may be for the whole time.
        ["$4,000 at a 60% return over 6 years"],
        ["$2,500 earns 3% in 9 months"],
        # Days, which a monthly calculator would round.
        ["$7,000 at 3% for 100 days"],
        ["$900 loan at 12% for 45 days"],
        # A part of a country.
        ["NYSE top gainers"],
        ["BSE losers"],
        ["largest companies in Toronto"],
        ["Nasdaq IPOs"],
        # What the tool cannot give for this instrument.
        ["FTSE 100 total return in 2021"],
        ["Nike beta against the Nasdaq"],
        ["copper price per ounce"],
        ["What was Nike worth in 2012?"],
        # Known words that make another thing.
        ["Nike sales growth quarter on quarter"],
        ["Nike operating cash"],
        ["How much can I borrow on $6,000 a month at 5% for 25 years?"],
        ["rebalance from 70% stocks 30% bonds"],
        ["shares under $2 billion"],
        ["stocks with market cap between 1 and 5 billion"],
        ["Nike revenue Q3 2024", "and 2022?"],
    ],
)
def test_it_steps_aside(questions):
    assert last_call(*questions) is None


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (
            ["$4,000 at a 6% return over 6 years"],
            "calculate_time_value present_value=4000 annual_rate_pct=6 years=6 compounding=annual",
        ),
        (
            ["$4,000 with 20% annual growth over 6 years"],
            "calculate_time_value present_value=4000 annual_rate_pct=20 years=6 compounding=annual",
        ),
        (
            ["$150 a month with a 6% return over 9 years"],
            "calculate_compound_growth annual_rate_pct=6 years=9 monthly_contribution=150",
        ),
        (
            ["How long to pay off $3,000 at 18% paying $120 a month?"],
            "calculate_time_value present_value=3000 future_value=0 payment=120 annual_rate_pct=18"
            " payments_per_year=12 payments_go=out solve_for=years",
        ),
        (["NSE losers"], "get_market_movers category=losers country=IN"),
        (["NYSE holidays"], "get_calendar kind=holidays country=NYSE"),
        (["Nike total return"], "analyze_performance tickers=['Nike']"),
        (["Nike revenue 2018"], "get_metrics tickers=['Nike'] metrics=['revenue'] fiscal_year=2018"),
        (["silver price per ounce"], "get_stock_quote ticker=silver"),
        (["Japan inflation", "unemployment?"], "get_economic_indicator indicator=unemployment country=JP"),
        (["shares under $2"], "screen_stocks filters=['price < 2']"),
        (["stocks with P/E between 8 and 12"], "screen_stocks filters=['pe_ratio >= 8', 'pe_ratio <= 12']"),
        (["Nike risk factors"], "search_filings ticker=Nike query=risk factors section=risk_factors"),
        (["Nike 10-K 2022"], "list_filings ticker=Nike form=10-K fiscal_year=2022"),
    ],
)
def test_its_neighbour_is_answered(questions, expected):
    assert last_call(*questions) == expected
