"""Inputs, assumptions, and the working that leads from a figure to its sources."""

import runpy
from pathlib import Path

import pytest

from finagent.figures.tracing import check
from finagent.render.trails import outline
from finagent.settings import Settings
from finagent.tools.builtin import builtin_specs
from finagent.tools.call import Call
from finagent.tools.context import Sources

STATS = """Acme Corp (ACME:NYSE): 41.37 USD
Enterprise value: 22.22B USD
EBITDA: 2,503M USD
Pre-tax income: 1.84B USD
Dividend yield: 3.15%"""


def run(tool, **arguments):
    sources = Sources(Settings(market={"providers": ["sample"]}))
    return Call.of(tool, arguments, *builtin_specs()[tool].run(arguments, sources))


def verdicts(answer, *calls, question="", **more):
    return ["assumed" if each.assumed else each.status for each in check(answer, calls, question, **more)]


def test_a_result_leads_through_its_lines_to_each_source():
    stats = Call(tool="stats", arguments={}, ok=True, text=STATS, source="test")
    lines = run("calculate", expression="ev = 22.22\nmultiple = ev / 2.50")
    assert outline(check("It trades at 8.9x.", [stats, lines], "")) == [
        "8.9x = ev / 2.50\n  ev = 22.22\n    22.22B USD: stats(): test\n  2,503M USD: stats(): test"
    ]


@pytest.mark.parametrize(
    ("expression", "result", "verdict"),
    [
        ("22.22B - 2503M", "$19.7B", "sourced"),
        ("22.22 - 2.503", "$19.7B", "sourced"),
        ("22.22 - 2.503", "$19.7M", "unverified"),
        ("22.22 - 2.503", "€19.7B", "unverified"),
        ("41.37 * 0.0315 / 12", "$0.109", "sourced"),
        ("41.37 * 1.0315^15", "$65.88", "sourced"),
        ("41.37 * 250000", "$10.34M", "sourced"),
        ("41.37 * 1.09", "$45.09", "unverified"),
        ("41.37 * 9%", "$3.72", "unverified"),
        ("price = 412", "$412", "unverified"),
    ],
)
def test_a_result_is_as_good_as_its_inputs(expression, result, verdict):
    question = "I hold two hundred and fifty thousand shares"
    calls = [STATS, run("calculate", expression=expression)]
    assert verdicts(f"That makes {result}.", *calls, question=question) == [verdict]


def test_an_invented_input_taints_only_the_lines_that_use_it():
    lines = run("calculate", expression="a = 41.37 * 12\nb = 77.7 * 3\nc = a + b")
    assert verdicts("$496.44, $233.10 and $729.54", STATS, lines) == ["sourced", "unverified", "unverified"]


def test_lines_that_each_use_the_two_before_have_a_short_trail():
    lines = ["x0 = 41.37 * 2", "x1 = 41.37 * 3", *(f"x{n} = (x{n - 1} + x{n - 2}) / 2" for n in range(2, 150))]
    [figure] = check("It settles at $110.32.", [STATS, run("calculate", expression="\n".join(lines))], "")
    assert figure.status == "sourced"
    assert len(list(figure.trail())) < 400


def test_what_a_calculator_repeats_is_no_source():
    loan = run("calculate_loan_payment", principal=300000, annual_rate_pct=6.37, years=30)
    answer = "The rate is 6.37%, so you pay $1,871 a month."
    assert verdicts(answer, loan, question="Borrow $300,000") == ["unverified", "unverified"]
    assert verdicts(answer, loan, question="Borrow $300,000 at 6.37%") == ["sourced", "sourced"]
    assert verdicts(answer, loan, planned=[loan]) == ["sourced", "sourced"]
    assert verdicts(answer.replace("The rate is", "I assume"), loan, question="Borrow 300k") == ["assumed", "assumed"]


@pytest.mark.parametrize(("price", "verdict"), [("41.37", "sourced"), ("58.2", "unverified")])
def test_a_literal_in_a_query_is_an_input_unless_it_only_chooses_rows(price, verdict):
    query = f"SELECT round(quantity * {price}, 2) AS value FROM holdings WHERE cost > 1234.5 LIMIT 77"
    rows = Call(tool="query_database", arguments={"query": query}, ok=True, text="symbol | value\nx | 7446.6")
    assert verdicts("They are worth $7,446.60.", STATS, rows) == [verdict]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Assuming a 21% tax rate, pre-tax income of $1.84B leaves $1.45B.", ["assumed", "sourced", "assumed"]),
        ("Assuming a 21% tax rate, pre-tax income of $1.84B leaves $1.65B.", ["assumed", "sourced", "unverified"]),
        ("Assuming 6% growth and a 9% discount rate, the return is 44%.", ["assumed", "assumed", "unverified"]),
        ("| Input | Value | Basis |\n| Risk premium | 5.5% | Assumed |", ["assumed"]),
        ("If Acme falls to $30, sell.", ["assumed"]),
        ("Assuming Acme trades at $412.", ["unverified"]),
        ("Assuming revenue of $9B.", ["unverified"]),
        ("I assume Acme's gross margin is 46%.", ["unverified"]),
        ("The tax rate is 21%.", ["unverified"]),
    ],
)
def test_what_may_be_assumed(answer, expected):
    assert verdicts(answer, STATS) == expected


def test_the_cells_of_a_table_are_worked_from_one_another():
    shown = "Portfolio: 90,412.00 USD\nHolding | Value (USD)\nBonds | 18,115.00\nGold | 7,310.00"
    answer = """Of your $90,412:
| Class | Now | Target value | Trade |
| Bonds | $18,115 | $22,603 | +$4,488 |
| Gold | $7,310 | $9,041 | +$1,931 |
| Total | $25,425 | | |"""
    working = {each.text: each.working for each in check(answer, [shown], "Go to 25% bonds and 10% gold")}
    assert working["$22,603"] == "$90,412 × 25%"
    assert working["+$4,488"] == "$22,603 - $18,115"
    assert working["$25,425"] == "$18,115 + $7,310"
    assert working["+$1,931"] is None


def test_a_price_is_not_taken_for_an_end_of_the_days_range():
    quote = "Acme (ACME:NYSE): 41.37 USD\nDay range: 40.12 USD to 41.90 USD"
    assert verdicts("$41.37 today, after a low of $40.12.", quote, question="Acme?") == ["sourced", "sourced"]


def test_a_conversion_at_a_fetched_rate():
    calls = ["SAP:ETR: 62.43 EUR", "EUR to USD: 1 EUR = 1.1620 USD"]
    assert [verdicts(f"SAP is at €62.43, or {said}.", *calls)[1] for said in ("$72.54", "$53.73")] == [
        "derived",
        "unverified",
    ]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("get_metrics", {"tickers": ["KO", "PEP"], "metrics": ["revenue", "pe", "fcf yield"]}),
        ("get_metrics", {"tickers": ["MSFT"], "metrics": ["revenue", "eps", "roic"], "period": "annual"}),
        ("get_segments", {"ticker": "AAPL"}),
        ("search_filings", {"ticker": "AAPL", "query": "revenue", "top_k": 1}),
        ("get_economic_indicator", {"indicator": "inflation"}),
        ("get_yield_curve", {}),
        ("get_option_chain", {"ticker": "AAPL", "kind": "call", "within_pct": 3}),
        ("calculate_bond", {"coupon_pct": 4.5, "years": 10, "price": 96.2}),
    ],
)
def test_a_card_restated_is_sourced(tool, arguments):
    call = run(tool, **arguments)
    figures = check(call.text, [call], "A 4.5% bond at 96.2")
    assert len(figures) > 5
    assert [each.text for each in figures if each.status != "sourced"] == []


def test_the_analysts_answers_that_the_rules_were_tuned_on():
    folder = Path(__file__).parents[2] / "benchmarks"
    total, marked, _, _ = runpy.run_path(str(folder / "figures.py"))["measure"](folder / "figures" / "analyst.txt", 2)
    assert marked.pop("right") <= 0.04 * total.pop("right")
    assert marked.total() >= 0.9 * total.total() > 30


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Pre-tax income is assumed to be $210M.", "unverified"),
        ("Growth is assumed to be 6%.", "assumed"),
        ("Take net income, assumed to be $210M.", "unverified"),
        ("Take the growth, which I am assuming to be 6%.", "assumed"),
        ("Acme: $26B (assumed market cap).", "unverified"),
        ("Growth: 6% (assumed).", "assumed"),
        ("I assume Acme ended 2025 at around $120.", "unverified"),
        ("If we assume growth of 9% a year, revenue reaches about $88.3B.", "unverified"),
        ("If growth is 9%, and the margin expands to 30%, buy.", "assumed"),
    ],
)
def test_neither_a_reported_figure_nor_a_conclusion_passes_as_assumed(answer, verdict):
    assert verdicts(answer, STATS)[-1] == verdict


def test_a_yield_is_no_multiple_and_a_duration_no_percentage():
    calls = STATS, run("calculate", expression="1.84 / 22.22 * 100"), "Modified duration: 6.60"
    assert verdicts("The earnings yield is 8.3%. Modified duration is 6.60.", *calls) == ["sourced"] * 2
    assert verdicts("The dividend yield is 8.3x. Modified duration is 6.60%.", *calls) == ["unverified"] * 2


def test_a_verb_before_its_object_gives_the_direction():
    assert verdicts("That would cut the value by 3.24%.", "Change in value: -3.24%") == ["sourced"]
    assert verdicts("That would lift the value by 3.24%.", "Change in value: -3.24%") == ["unverified"]


def test_half_of_a_figure_is_derived():
    assert verdicts("Acme is at $41.37, so half a share is worth $20.69.", STATS) == ["sourced", "derived"]


def test_an_input_may_be_worked_out_in_a_later_call():
    bond = run("calculate_bond", coupon_pct=4.5, years=7, price=48125, face_value=50000)
    shown = run("calculate", expression="50000 * (100 - 3.75) / 100")
    question = "I hold $50,000 of a 4.5% 7-year bond quoted 3.75 under par."
    assert verdicts("It yields 5.15%.", bond, question=question) == ["unverified"]
    assert verdicts("It yields 5.15%.", bond, shown, question=question) == ["sourced"]


@pytest.mark.parametrize(
    ("expression", "result", "verdict"),
    [
        ("19717 / 2503", "7.88x", "sourced"),
        ("19817 / 2503", "7.92x", "unverified"),
        ("20.38 / 22.22 * 100", "91.7%", "sourced"),
        ("20.83 / 22.22 * 100", "93.7%", "unverified"),
    ],
)
def test_an_input_may_be_one_step_from_fetched_figures(expression, result, verdict):
    assert verdicts(f"That is {result}.", STATS, run("calculate", expression=expression)) == [verdict]


def test_the_step_to_an_input_is_shown():
    saved = run("calculate_compound_growth", principal=0, annual_rate_pct=6, years=10, monthly_contribution=2500)
    (trail,) = outline(check("You reach $409,698.", [saved], "I save $30,000 a year at 6%."))
    assert "  2500 = $30,000 / 12\n    $30,000: your question" in trail


def test_an_input_of_few_digits_needs_the_answer_to_show_it():
    grown = run("calculate", expression="380000 * (1 + 3.9 / 100)^20")
    question = "I have $380,000 at 6.5%, with 2.5% inflation."
    assert verdicts("You reach $816,760.", grown, question=question) == ["unverified"]
    assert verdicts("The real return is 3.9%. You reach $816,760.", grown, question=question) == ["derived", "sourced"]


def test_what_a_valuation_fetched_does_not_rest_on_its_rates():
    valued = run("value_company", ticker="NKE", growth_rate_pct=6.37, discount_rate_pct=8.53)
    lines = [line for line in valued.text.splitlines() if line.startswith(("Free cash", "Shares", "Equity value"))]
    assert verdicts("\n".join(lines), valued) == ["sourced", "unverified", "sourced"]


def test_the_users_own_figure_is_no_assumption():
    assert verdicts("I assume a 10% return.", "Weight: 10.04%", question="What if I make 10%?") == ["sourced"]


@pytest.mark.parametrize(
    "header",
    [
        "| | Years ended (in millions) | |\n| | 2025 | 2024 |",
        "| | 2025 | 2024 |\n| | (In millions, except per share) | |",
        "(In millions)\nYears ended December 31\n| | 2025 | 2024 |",
    ],
)
def test_a_filings_scale_and_years_may_stand_anywhere_in_its_header(header):
    table = f"{header}\n| Net sales | 416,161 | 391,035 |\n| Impairment | — | 212 |".replace("\n", "\n> ")
    answer = "Sales were $416.2B in 2025, not $416,161. Sales were $391.0B in 2025. Impairment was $0."
    assert verdicts(answer, f"> {table}") == ["sourced", "unverified", "unverified", "sourced"]


@pytest.mark.parametrize(
    ("quarters", "last"),
    [
        (("Q3 2026", "Q2 2026", "Q1 2026"), "sourced"),
        (("Q1 2027", "Q4 2026", "Q3 2026"), "sourced"),
        (("Q3 2026", "Q2 2026", "Q2 2026"), "unverified"),
    ],
)
def test_quarters_must_fit_one_calendar(quarters, last):
    table = "Period | Sep 2026 | Jun 2026 | Mar 2026\nRevenue (USD) | 8,881M | 8,743M | 8,055M"
    answer = "Revenue was $8,881M in {}, $8,743M in {} and $8,055M in {}.".format(*quarters)
    assert verdicts(answer, table) == ["sourced", "sourced", last]


def test_two_calls_for_different_days_are_one_line():
    now, then = (
        Call(tool="curve", arguments={}, ok=True, text=f"Curve on {day}:\nMaturity | Yield\n10 years | {rate}")
        for day, rate in (("2026-12-28", "4.90%"), ("2025-12-29", "4.78%"))
    )
    answer = "The 10-year yields {} now, against {} a year ago."
    assert verdicts(answer.format("4.90%", "4.78%"), now, then) == ["sourced", "sourced"]
    assert verdicts(answer.format("4.78%", "4.90%"), now, then) == ["unverified", "unverified"]


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("Coca-Cola and Microsoft together are 23.97%.", "derived"),
        ("The top two holdings are 43.8%.", "derived"),
        ("Coca-Cola and Microsoft together are 43.8%.", "unverified"),
    ],
)
def test_a_total_may_come_from_the_rows_that_the_sentence_names(answer, verdict):
    table = "Holding | Weight\nVOO:NYSEARCA | 28.91%\nKO:NYSE | 14.89%\nMSFT:NASDAQ | 9.08%"
    assert verdicts(answer, table) == [verdict]


def test_a_line_of_one_result_cannot_take_its_figure_from_another():
    calls = "Inflation: 1.81%", "Unemployment: 4.02%"
    assert verdicts("Unemployment is 4.0%.", *calls) == ["sourced"]
    assert verdicts("Unemployment is 1.8%.", *calls) == ["unverified"]


@pytest.mark.parametrize(("verb", "verdict"), [("slid", "derived"), ("rose", "unverified")])
def test_a_loss_over_its_base_is_no_rise(verb, verdict):
    answer = f"It {verb} 5.6% from $91.57 to $86.40, a loss of $5.17."
    assert verdicts(answer, "Previous close: 91.57 USD\nPrice: 86.40 USD")[0] == verdict


def test_a_comparison_carries_on_into_the_next_sentence():
    calls = "Apple Inc (AAPL:NASDAQ)\nYield: 3.61%", "Microsoft Corp (MSFT:NASDAQ)\nYield: 0.91%"
    answer = "Microsoft is dearer than Apple. Apple yields more: 3.61% against 0.91%."
    assert verdicts(answer, *calls) == ["sourced"] * 2


def test_the_year_before_is_dated_from_the_title():
    card = "Segments, fiscal 2025\nBusiness | Revenue | Year before\nConsumer | 89,495M USD | 78,583M USD"
    table = "| Segment | FY{} |\n|---|---|\n| Consumer | $78.6B |"
    assert verdicts(table.format(2024), card) == ["sourced"]
    assert verdicts(table.format(2025), card) == ["unverified"]


def test_a_grid_of_rates_is_named_by_its_caption():
    card = "Equity value: 53.41B USD\nValue a share in USD, by rates\nDiscount rate | 2% | 3%\n7.7% | 111.62 | 133.11"
    assert verdicts("The value is $133.11.", card) == ["sourced"]
