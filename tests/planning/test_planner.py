from datetime import date

import pytest

from finagent.market import spans
from finagent.planning.planner import Planner
from finagent.tools.builtin import builtin_specs

PLANNER = Planner(builtin_specs().values())


@pytest.fixture
def april(monkeypatch):
    monkeypatch.setattr(spans, "today", lambda: date(2026, 4, 10))


def last_call(*questions):
    calls = []
    for question in questions:
        calls = PLANNER.plan(question, calls)
    spelt = (" ".join([call.tool, *(f"{name}={value}" for name, value in call.arguments.items())]) for call in calls)
    return "; ".join(spelt) or None


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("tsla", "get_stock_quote ticker=TSLA"),
        ("hey, qoute for VOD.L please", "get_stock_quote ticker=VOD.L"),
        ("Shell share price in London", "get_stock_quote ticker=SHEL:LON"),
        ("Tell me about TOTDY", "get_stock_price ticker=TOTDY"),
        ("AMZN price target", "get_analyst_ratings ticker=AMZN"),
        ("price of Target stock", "get_stock_quote ticker=Target"),
        ("Price of BRK.B and BF.B", "compare_stocks tickers=['BRK.B', 'BF.B']"),
        ("AMD 5 day chart", "get_stock_price_history ticker=AMD window=5D"),
        ("Apple 3M chart", "get_stock_price_history ticker=Apple window=3M"),
        ("what is the 10 yr treasury yield", "get_stock_quote ticker=10 yr treasury"),
        ("What does Verizon yield?", "get_dividends ticker=Verizon"),
        ("CBA versus Westpac on the ASX", "compare_stocks tickers=['CBA:ASX', 'WBC:ASX']"),
        ("two hundred and five EUR -> CHF", "get_currency_exchange_rate from_currency=EUR to_currency=CHF amount=205"),
        ("Lowe's dividend", "get_dividends ticker=Lowe's"),
        ("3M price", "get_stock_quote ticker=3M"),
        ("How did AAPL do in the last 7 days?", "get_stock_price_history ticker=AAPL start=2026-04-03"),
        ("Disney over the last 18 months", "get_stock_price_history ticker=Disney start=2024-10-10"),
        (
            "AAPL closes from 2024-06-03 to 2024-06-07",
            "get_stock_price_history ticker=AAPL start=2024-06-03 end=2024-06-07",
        ),
        ("KO yearly cash flow", "get_company_financials ticker=KO statement=cash_flow period=annual"),
        ("three headlines on Nike", "get_stock_news ticker=Nike limit=3"),
        ("How is the Indian market?", "get_market_data country_or_region=India"),
        ("Asian indices", "get_market_indexes region=asia-pacific"),
        ("biggest losers in Canada", "get_market_movers category=losers country=CA"),
        ("is the NYSE open", "get_market_status exchange=NYSE"),
        ("bitcoin in euros", "get_crypto_price symbol=BTC currency=EUR"),
        ("100 pounds in yen", "get_currency_exchange_rate from_currency=GBP to_currency=JPY amount=100"),
        ("how many euros in a pound", "get_currency_exchange_rate from_currency=GBP to_currency=EUR"),
        ("yen per dollar", "get_currency_exchange_rate from_currency=USD to_currency=JPY"),
        (
            "$500 a month at 8% for 20 years",
            "calculate_compound_growth annual_rate_pct=8 years=20 monthly_contribution=500",
        ),
        ("loan 50 lakh 8.5% 240 months", "calculate_loan_payment principal=5000000 annual_rate_pct=8.5 years=20"),
        ("now 150, bought at 120, my return?", "calculate_investment_return buy_price=120 current_price=150"),
        (
            "how much to save for 1m in 30 years at 7%",
            "calculate_savings_goal target=1000000 annual_rate_pct=7 years=30",
        ),
        (
            "dcf fcf 2bn growth 6% wacc 9%",
            "calculate_dcf free_cash_flow=2000000000 growth_rate_pct=6 discount_rate_pct=9",
        ),
        ("IRR of -1000, 300, 900", "calculate_irr cash_flows=[-1000, 300, 900]"),
        ("10k in Apple in 2015", "backtest_investment ticker=Apple start=2015-01-01 amount=10000"),
        ("Airbnb (NASDAQ: ABNB) news", "get_stock_news ticker=ABNB"),
        (
            "280k loan, 30-year fixed, 5%",
            "calculate_loan_payment principal=280000 annual_rate_pct=5 years=30",
        ),
        ("what is 15% of 2,400?", "calculate expression=15 / 100 * 2400"),
    ],
)
def test_a_plain_question_becomes_one_call(april, question, expected):
    assert last_call(question) == expected


@pytest.mark.parametrize(
    "question",
    [
        "Should I remortgage to buy Apple?",
        "Why is Apple down today?",
        "Will Apple go up",
        "Is Apple's PE high?",
        "Is SPY a hold?",
        "What is Bitcoin",
        "What is an index?",
        "how to trade gold",
        "Apple price on 3/4/2024",
        "Apple last month",
        "Apple TV price",
        "How much of QQQ is Apple",
        "$2000 a month mortgage at 6% for 30 years",
        "monthly payment of 2000 on a loan at 6% for 30 years",
        "10k at 1% a month for 2 years",
        "10.000 at 5% for 3 years",
        "I made 500 profit on 2000, what's my return",
        "£10k in Apple in 2015",
        "IRR of 1000, 300, 900",
        "And Microsoft?",
        "save $1 million in 20 years at 7%",
        "invested $1000 now worth $1500 bought at $50",
        "price of oranges",
        "I have 100 Apple shares, held for a year, what are they worth?",
        "if I bought 2 bitcoin in 2017",
        "AAPL " * 100,
        "gold stocks",
        "10 shares of gold",
        "Shell oil price",
        "$2,000 mortgage payment at 6% for 30 years",
        "$20,000 loan over 5 years with 6% interest in total",
        "what will $1000 in Apple be worth over 5 years",
        "what would $1000 of Apple be worth in 2015",
        "Apple $200 in 2025",
        "Apple sector P/E",
        "Apple cash to goodwill",
        "15 year mortgage rate",
        "5% of 10k for 10 years",
        "how much at 5% for 10 years will be 10k",
        "backtest strategy for 2024",
        "Verizon yield chart",
        "Apple price to 2020",
        "$10,000 at a monthly rate of 1% for 2 years",
        "$10,000 monthly return of 1% for 2 years",
        "monthly interest rate of 1.5% on a $5,000 loan for 2 years",
        "$10,000 at 7% for 30 years in today's money",
        "£200,000 mortgage 2 year fixed at 4.2%",
        "$300,000 mortgage at 6% for 30 years, $2,000 a month",
        "Interest paid on a $300,000 loan at 6% after 5 years",
        "interest on a $300,000 mortgage at 6% in 1 year",
        "future value $100,000 at 5% in 10 years, how much to start with",
        "I want to save 10% of $60,000 in 5 years",
        "I have $10,000, how much to save in 10 years at 5%",
        "I invested $5,000 at $50 and now it's $7,000, what's my return",
        "bought at 100 now 150, annual dividend 2, held 5 years, return",
        "bought at 120p now 1.50 return",
        "bought at 1.2 sold at 1.5 million return",
        "IRR of -10, 3, 4, 5 million",
        "2.5 - 1.8 billion",
        "$100 + €100",
    ],
)
def test_anything_left_unexplained_goes_to_the_model(question):
    assert last_call(question) is None


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (["Apple dividends", "And Microsoft?"], "get_dividends ticker=Microsoft"),
        (["Apple dividends", "Microsoft?"], "get_dividends ticker=Microsoft"),
        (["Apple dividends", "msft"], "get_stock_quote ticker=MSFT"),
        (["Quote RY.TO", "and its 52-week high?"], "get_company_key_stats ticker=RY.TO"),
        (["Apple price", "what about five years?"], "get_stock_price_history ticker=Apple window=5Y"),
        (["AAPL since 2020", "and over 6 months?"], "get_stock_price_history ticker=AAPL window=6M"),
        (["AAPL 5y", "and the volatility?"], "analyze_performance tickers=['AAPL'] window=5Y"),
        (["bitcoin", "in euros?"], "get_crypto_price symbol=BTC currency=EUR"),
        (["5 usd to eur", "and in yen?"], "get_currency_exchange_rate from_currency=USD to_currency=JPY amount=5"),
        (["Apple price", "is the market open"], "get_market_status"),
        (["5 usd to eur", "and pounds?"], None),
        (["Apple price in 2020", "and the current dividend?"], "get_dividends ticker=Apple"),
        (["Apple price", "what is a dividend?"], "define_term term=Dividend"),
        (["Apple balance sheet", "what about five years?"], None),
        (["$300k mortgage at 6% for 30 years", "and 15?"], None),
        (["100 usd in eur", "and 2020?"], None),
        (["100 usd in eur", "and €50?"], None),
        (["$1000 in Apple since 2020", "and £500?"], None),
        (["$1000 in Apple since 2020", "and Toyota?"], None),
        (["$1000 in Apple since 2020", "and Nike?"], "backtest_investment ticker=Nike start=2020-01-01 amount=1000"),
        (["bitcoin in euros", "and over 5 years?"], None),
        (["$500 a month at 8% for 20 years", "add $100 a month?"], None),
        (["$500 a month at 8% for 20 years", "plus 1%?"], None),
        (["$350,000 mortgage at 6.5% for 30 years", "after 5 years?"], None),
        (["Apple price on 1 March 2024", "and on 5 March?"], None),
        (["KO vs PEP", "and Nestle?"], None),
        (["10k plus 200 a month at 7% for 20 years", "what about 600?"], None),
    ],
)
def test_a_fragment_reuses_the_previous_call_or_steps_aside(questions, expected):
    assert last_call(*questions[:-1])
    assert last_call(*questions) == expected


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Apple price and Tesla news", "get_stock_quote ticker=Apple; get_stock_news ticker=Tesla"),
        ("Nike's dividend and its peers", "get_dividends ticker=Nike; get_peers ticker=Nike"),
        ("news on Shell and BP", "get_stock_news ticker=Shell; get_stock_news ticker=BP"),
        ("gainers and losers", "get_market_movers category=gainers; get_market_movers category=losers"),
        (
            "AT&T news? Is the NYSE open?",
            "get_stock_news ticker=AT&T; get_market_status exchange=NYSE",
        ),
        ("a rival of Nike and its share price", None),
        ("Apple news and why did it fall?", None),
        ("Apple dividends and chart in 2023", None),
        ("$1000 in Apple and Nike since 2020", None),
    ],
)
def test_parts_run_together_only_if_each_is_explained(question, expected):
    assert last_call(question) == expected
