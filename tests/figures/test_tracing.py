import json
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import finagent
from finagent.figures.tracing import check

APPLE = """Apple Inc. (AAPL:NASDAQ): 250.10 USD, down 1.08% on the day
Change: -2.73 USD
Previous close: 252.83 USD
Market cap: 102.35B USD
P/E: 31.25
Analysts: 17
52-week low: 169.21 USD
52-week high: 288.62 USD
Source: Yahoo Finance, 2025-11-26 16:00 UTC-05:00"""
MICROSOFT = "Microsoft (MSFT:NASDAQ): 485.50 USD, up 1.78% on the day"
RELIANCE = "Reliance Industries (RELIANCE:NSE) key stats\nMarket cap: 19.09T INR"
LONDON = "Vodafone (VOD:LON): 243.08 pence"


def statuses(answer, *shown, question=""):
    return {figure.text: figure.status for figure in check(answer, shown, question)}


def last(answer, *shown, question=""):
    return check(answer, shown, question)[-1].status


def test_a_figure_has_its_place_and_its_call():
    answer = "📊 **Microsoft** is at **$485.50**; Apple is −1.08%."
    figures = check(answer, [APPLE, MICROSOFT], "")
    assert [(answer[f.start : f.end], f.text, f.status, f.call) for f in figures] == [
        ("$485.50", "$485.50", "sourced", 1),
        ("−1.08%", "−1.08%", "sourced", 0),
    ]


def test_the_question_is_a_source_without_a_call():
    [figure] = check("You put in $5,000.", [], "What if I invest 5k?")
    assert (figure.status, figure.call) == ("sourced", None)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("$102.3B", "$102.2B"),
        ("$102.35 billion", "$102.35 million"),
        ("USD 102bn", "EUR 102bn"),
        ("$102,350 million", "102.35"),
        ("$250", "$251"),
        ("about $290", "$290"),
        ("over $288", "over $289"),
        ("250.10 dollars", "£250.10"),
        ("US$250.10", "C$250.10"),
        ("₹19.09 lakh crore", "₹19.09 crore"),
        ("Rs 19,09,000 crore", "$19.09 trillion"),
        ("243.08p", "£243.08"),
        ("£2.43", "2.43 pence"),
        ("down 1.08%", "up 1.08%"),
        ("a 1.1% decline", "a 1.1% gain"),
        ("-1.08%", "+1.08%"),
        ("It fell 108 basis points", "It returned 1.08%"),
        ("It lost $2.73", "It lost 2.73%"),
        ("31x earnings", "31.25%"),
        ("a P/E of 31", "a P/E of 35"),
        ("a P/E of 31.25", "$31.25"),
        ("a high of $288.62", "a high of $169.21"),
        ("a market cap of $102.35B", "revenue of $102.35B"),
        ("17 analysts see $250.10", "17% of analysts"),
        ("Microsoft is at $485.50", "Apple is at $485.50"),
        ("$250.10 for AAPL", "$250.10 for MSFT"),
        ("Apple's $250.10", "Nvidia's $250.10"),
        ("## Microsoft\n\nPrice: $485.50", "## Microsoft\n\nPrice: $250.10"),
        ("| | Apple | MSFT |\n| Price | n/a | 485.50 |", "| | Apple | MSFT |\n| Price | 485.50 | n/a |"),
        ("| Name | Cap ($B) |\n| Apple | 102.3 |", "| Name | Cap ($M) |\n| Apple | 102.3 |"),
        ("| Name | Price (USD) |\n| Apple | 250.10 |", "| Name | Price (EUR) |\n| Apple | 250.10 |"),
    ],
)
def test_what_counts(right, wrong):
    shown = (APPLE, MICROSOFT, RELIANCE, LONDON)
    assert (last(right, *shown), last(wrong, *shown)) == ("sourced", "unverified")


def test_formula_constants_are_no_figures():
    answer = "It closed at $250.10, and close/SMA50 > 1 over 20 days in 2025"
    assert statuses(answer, APPLE) == {"$250.10": "sourced"}


@pytest.mark.parametrize(
    "text",
    [
        "The S&P 500, the FTSE 100 and the Nikkei 225 are near 52-week highs, says the 10-K for Q3 FY2025.",
        "1. On Nov 26, 2025 at 4:00 PM\n2) on 26.11.2025, 11/26/2025 or 2025-11-26T16:00:00-05:00",
        "3M, 7203.T and 0700.HK had a 10-for-1 split in the 6M window, over 2.5 years; check your 401(k).",
        "See https://example.com/2.5/a?b=3.5 for the top 5 of 2020-2024.",
        "It has 241 stores, is one of 500, and was added in 2020. The number of payments is 300. RSI 14 is neutral.",
    ],
)
def test_dates_names_and_counts_are_no_figures(text):
    assert check(text, [], "") == []


def test_an_invented_support_level():
    assert last("COF bounced off $181.30", "Capital One (COF:NYSE), 1Y\nLow: 200.00 USD") == "unverified"


def test_pesos_are_not_dollars():
    shown = "America Movil (AMX:NYSE): 17.20 USD\nEnterprise value: 1,621.00B MXN"
    assert statuses("MX$1.6 trillion, or $1.6 trillion", shown) == {
        "MX$1.6 trillion": "sourced",
        "$1.6 trillion": "unverified",
    }


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("At $250.10 each, your 40 shares are worth $10,004", "derived"),
        ("At $250.10 each, your 40 shares are worth $10,040", "unverified"),
        ("Your 40 shares are worth $10,004", "unverified"),
        ("From $288.62 it went to $250.10, down 13.3%", "derived"),
        ("From $288.62 it went to $250.10, up 15.4%", "unverified"),
        ("From $252.83 it went to $250.10, up $2.73", "unverified"),
        ("Microsoft ($485.50) and Apple ($250.10) differ by $235.40", "derived"),
        ("Microsoft ($485.50) and Apple ($250.10) differ by €235.40", "unverified"),
    ],
)
def test_one_step_from_cited_figures(answer, status):
    assert last(answer, APPLE, MICROSOFT, question="I have 40 shares") == status


def test_a_calculator_answers_in_the_currency_of_the_question():
    found = statuses("£1,185.67 or $1,185.67", "Loan payment: 1,185.67 a month", question="Borrow £220,000")
    assert found == {"£1,185.67": "sourced", "$1,185.67": "unverified"}


@pytest.mark.parametrize(
    "shown",
    [
        json.dumps([{"name": "Acme", "price": 12.5, "change_pct": -3.2}, {"name": "Globex", "price": 71.25}]),
        str(
            [{"company": "Acme", "quote": {"last": 12.5, "changePercent": -3.2}}, {"company": "Globex", "last": 71.25}]
        ),
        "name,price,change %\nAcme,12.5,-3.2\nGlobex,71.25,0",
        "name\tprice\tchange_pct\nAcme\t12.5\t-3.2\nGlobex\t71.25\t0",
        "| Company | Price | Change |\n|---|---|---|\n| Acme | 12.5 | -3.2% |\n| Globex | 71.25 | 0% |",
    ],
)
def test_other_peoples_tools(shown):
    assert set(statuses("Acme fell 3.2% to $12.50. Globex is at $71.25.", shown).values()) == {"sourced"}
    assert set(statuses("Acme rose 3.2% to $71.25.", shown).values()) == {"unverified"}


INCOME = """Acme (ACME:NYSE) annual income statement, in USD
Fiscal year | Dec 2025 | Dec 2024 | Dec 2023
Revenue | 28.99B | 29.10B | 25.76B
Operating expense | 7.02B | 7.04B | 6.23B
Operating income | 3.51B | 3.49B | 3.18B"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("In 2024 revenue was $29.10B", "In 2024 revenue was $28.99B"),
        ("Revenue was $25.76B in FY23", "Revenue was $25.76B in FY24"),
        ("Revenue is $28.99B", "Revenue is $25.76B"),
        ("| Year | Revenue |\n| 2023 | $25.76B |", "| Year | Revenue |\n| 2025 | $25.76B |"),
        ("Operating income reached $3.51B", "Operating income reached $7.02B"),
    ],
)
def test_the_period_and_the_line_of_a_statement(right, wrong):
    assert (last(right, INCOME), last(wrong, INCOME)) == ("sourced", "unverified")


@pytest.mark.parametrize(
    "answer",
    [
        "In 2025 revenue slipped to $28.99B from $29.10B.",
        "2025 revenue was $28.99B while 2024 revenue was $29.10B.",
        "In 2023 revenue was $25.76B, rising to $29.10B the following year. It is now $28.99B.",
        "Revenue: $25.76B → $29.10B → $28.99B",
        "- FY2025: $28.99B (2024: $29.10B)",
        "Revenue was $29.10B and $25.76B in 2024 and 2023 respectively.",
    ],
)
def test_periods_may_be_compared(answer):
    assert set(statuses(answer, INCOME).values()) == {"sourced"}


STATS = f"{APPLE}\nForward P/E: 27.40\nDividend yield: 0.41%\nVolume: 10.49M\nAverage volume: 15.30M\nSMA 50: 244.65"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Apple trades at $250.10", "Apple trades at $169.21"),
        ("Apple: $250.10", "Apple: $252.83"),
        ("Yesterday it closed at $252.83", "It closed at $252.83"),
        ("Its 52-week high is $288.62", "Its 52-week high is $169.21"),
        ("It is far from $169.21, its 52-week low", "The price is $244.65"),
        ("It trades at 27.4 times forward earnings", "Its P/E is 27.4"),
        ("About 10.5 million shares changed hands", "About 15.3 million shares changed hands"),
        ("It yields 0.41%", "It is up 0.41%"),
    ],
)
def test_a_real_figure_needs_its_own_name(right, wrong):
    assert (last(right, STATS), last(wrong, STATS)) == ("sourced", "unverified")


SPENDING = "Household costs\nmonth,rent_eur,groceries_eur\n2026-10,1350.00,461.25\n2026-11,1350.00,397.10"
SEGMENTS = '[{"quarter": "Q2 2026", "churn_pct": 4.1, "uptime_pct": 99.2}, {"quarter": "Q3 2026", "churn_pct": 3.6}]'
CLOSES = "Date | Close\n2026-12-22 | 3,060.65 pence\n2026-12-23 | 3,062.20 pence"


@pytest.mark.parametrize(
    ("shown", "right", "wrong"),
    [
        (SPENDING, "In October groceries took €461.25", "In November groceries took €461.25"),
        (SPENDING, "Rent was €1,350", "Groceries were €1,350"),
        (SEGMENTS, "Churn was 3.6% in Q3", "Churn was 4.1% in Q3"),
        (SEGMENTS, "Uptime was 99.2% in Q2", "Churn was 99.2% in Q2"),
        (CLOSES, "It closed at 3,062.20p on 23 December", "It closed at 3,060.65p on 23 December"),
        ("Amounts in USD thousands\nyear,revenue\n2026,528190", "Revenue was $528.2M", "Revenue was $528,190"),
    ],
)
def test_names_and_times_in_other_peoples_tables(shown, right, wrong):
    assert (last(right, shown), last(wrong, shown)) == ("sourced", "unverified")


@pytest.mark.parametrize(("count", "status"), [("19", "derived"), ("23", "unverified")])
def test_a_number_of_shares_that_was_worked_out(count, status):
    answer = f"At $250.10, your $5,000 buys {count} shares."
    assert statuses(answer, APPLE, question="How many can I get for $5,000?")[count] == status


def test_a_change_runs_from_the_earlier_period():
    answer = "Revenue was $28.99B in 2025 and $29.10B in 2024, so it {} 0.4%"
    assert [last(answer.format(verb), INCOME) for verb in ("fell", "rose")] == ["derived", "unverified"]


def test_years_in_json():
    shown = json.dumps([{"fiscalYear": 2025, "eps": 2.45}, {"fiscalYear": 2024, "eps": 3.15}])
    assert [last(f"EPS was $3.15 in {year}", shown) for year in (2024, 2025)] == ["sourced", "unverified"]


def test_the_corner_cell_gives_the_unit():
    shown = "| € million | 2024 | 2023 |\n|---|---|---|\n| Operating profit | 447 | 351 |\nA bond of $5 billion is due."
    found = [last(f"Operating profit was {amount} in 2023", shown) for amount in ("€351m", "€351bn", "$351m")]
    assert found == ["sourced", "unverified", "unverified"]


@pytest.mark.parametrize("answer", ["It comes to {}.", "You get {} back", "It is at {}", "Answer: {}", "{}"])
def test_a_bare_amount(answer):
    assert [last(answer.format(n), "1840 * 0.15 = 276") for n in (276, 241)] == ["sourced", "unverified"]


def test_an_amount_that_looks_like_a_year():
    assert statuses("You invest $2,000 and pay 1950.", question="I invest 2000 in 2026") == {
        "$2,000": "sourced",
        "1950": "unverified",
    }


def test_the_total_of_a_column():
    shown = "item | cost | value\nDesk | 231.00 | 285.64\nLamp | 29.40 | 40.11\nSofa | 341.25 | 271.50"
    answer = "Desk: $285.64 (cost $231). Lamp: $40.11 (cost $29.40). Sofa: $271.50. Together: ${}"
    assert [last(answer.format(total), shown) for total in (597.25, 579.25)] == ["derived", "unverified"]


def test_units_in_json_keys():
    shown = json.dumps({"currency": "GBp", "price": 243.08, "margin": 0.213, "yield_pct": 0.35, "stores": 38})
    assert set(statuses("£2.43, 21.3%, 0.35%", shown).values()) == {"sourced"}
    assert set(statuses("£243.08, 35%, 38%", shown).values()) == {"unverified"}


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("On January 11 it closed at $102.50", "sourced"),
        ("On January 11 it closed at $105.00", "unverified"),
        ("Its high was $191.00", "sourced"),
        ("Its high was $150.25", "unverified"),
        ("It was $102.50 in January", "sourced"),
        ("It most recently closed at $150.25", "unverified"),
        ("It once traded around $137", "unverified"),
    ],
)
def test_beside_a_year_of_prices(answer, status):
    rows = (f"{date(2025, 1, 1) + timedelta(days)},{100 + days / 4:.2f}" for days in range(365))
    assert last(answer, "\n".join(["date,close", *rows])) == status


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_stock_price", {"ticker": "VOD.L"}),
        ("get_company_financials", {"ticker": "TCS.NS", "statement": "all"}),
        ("get_market_indexes", {}),
        ("analyze_performance", {"tickers": ["AAPL", "7203.T"]}),
        ("get_technical_indicators", {"ticker": "AMD"}),
        ("calculate_dcf", {"free_cash_flow": 5e9, "shares": 1e9}),
    ],
)
def test_a_tools_own_text_is_sourced(tool, arguments, monkeypatch):
    monkeypatch.setenv("FINAGENT_MARKET__PROVIDERS", '["sample"]')
    text = next(each for each in finagent.ALL_TOOLS if each.name == tool).invoke(arguments)
    found = statuses(text, text)
    assert len(found) > 5
    assert set(found.values()) == {"sourced"}


PIECES = [*'0159.,-+%$£|\n :{}["]e(', "9" * 40, "e99", " lakh", " bn", "Apple", " Dec ", " up ", " to ", "ſ", "K", "٣"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(TEXTS, TEXTS, TEXTS)
def test_any_text_gives_figures_in_order(answer, shown, question):
    end = 0
    for figure in check(answer, [shown], question):
        assert end <= figure.start < figure.end
        assert answer[figure.start : figure.end] == figure.text
        end = figure.end
