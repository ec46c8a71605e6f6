"""Guided calling: what a model under 3B is asked, and what code does in its place."""

import json

import pytest
from langchain_core.tools import tool

from finagent import ask
from finagent.agent.session import Session
from finagent.market import spans, symbols
from finagent.market.symbols.text import rows
from tests.support.models import ScriptedOllama, call
from tests.support.server import Server

NAMED = "Mondelez"


def obedient(body):
    """Writes the first thing that the schema allows, as a server that enforces it could."""
    schema = body.get("format") or body.get("response_format", {}).get("json_schema", {}).get("schema")
    if not schema:
        return "In general words."
    calls = [each["properties"] for each in schema["properties"]["calls"]["anyOf"][0]["prefixItems"]]
    return [
        call(each["name"]["enum"][0], **{k: v.get("const", NAMED) for k, v in each["arguments"]["properties"].items()})
        for each in calls
    ]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """One server and one session for the module, since indexing the tools is most of a test's time."""
    model = ScriptedOllama(Server, obedient, name="tiny", size="1.7B")
    yield model, Session(model.settings(home=tmp_path_factory.mktemp("home")))
    model.server.stop()


@pytest.fixture
def chat(small):
    def last_answer(*questions):
        model, session = small
        session.reset()
        model.chats.clear()
        return [session.ask(question) for question in questions][-1]

    return last_answer


def made(answer):
    assert all(each.ok for each in answer.calls)
    return [(each.tool, each.arguments) for each in answer.calls]


def quote(ticker):
    return "get_stock_quote", {"ticker": ticker}


def loan(principal, rate, years):
    return "calculate_loan_payment", {"principal": principal, "annual_rate_pct": rate, "years": years}


def growth(**arguments):
    return "calculate_compound_growth", arguments


def lines(data, back=0):
    return data["statements"][0]["periods"][back]["values"]


def fx(source, target, amount):
    return "get_currency_exchange_rate", {"from_currency": source, "to_currency": target, "amount": amount}


def test_a_small_model_gets_one_short_constrained_call_and_the_card_is_the_answer(ollama, openai, price):
    for model in (ollama(obedient, name="tiny", size="1.7B"), openai(obedient, name="Llama-3.2-1B")):
        answer = ask("What is Nike trading at?", settings=model.settings())
        assert (made(answer), answer.verbatim, answer.usage.model_calls) == ([quote("Nike")], True, 1)
        assert price("NKE") in answer.text
        assert (model.tools(), len(model.prompt()) < 400) == ([], True)


def test_a_settled_call_skips_the_model_unless_direct_answers_are_off(ollama):
    model = ollama(obedient, name="tiny", size="1.7B")
    answer = ask("Price of Visa and news on Mastercard", settings=model.settings(direct=True))
    assert (made(answer), model.chats) == ([quote("Visa"), ("get_stock_news", {"ticker": "Mastercard"})], [])


@pytest.mark.parametrize(
    ("questions", "calls"),
    [
        (["My uncle keeps asking about the market cap of Ford"], [("get_company_key_stats", {"ticker": "Ford"})]),
        (["100 dollars in euros and yen"], [fx("USD", "EUR", 100), fx("USD", "JPY", 100)]),
        (["Loan payment on 250k over 25 years at 5% and at 6%"], [loan(250000, 5, 25), loan(250000, 6, 25)]),
        (["Mortgage on a $500k house with 20% down, 30 years at 6.5"], [loan(400000, 6.5, 30)]),
        (["I'm flying to Thailand with 600 quid. What's that in local money?"], [fx("GBP", "THB", 600)]),
        (
            ["IRR if I put in 900 and get back 400 a year for 3 years"],
            [("calculate_irr", {"cash_flows": [-900, 400, 400, 400]})],
        ),
        (["What's the P/E of the firm that makes Oreos?"], [("get_company_key_stats", {"ticker": NAMED})]),
        (["Payment on a 200k loan at 5% for 30 years", "make it 250k"], [loan(250000, 5, 30)]),
        (["Payment on a 200k loan at 5% for 30 years", "bump the rate to 8"], [loan(200000, 8, 30)]),
        (["Payment on a 200k loan at 5% for 30 years", "and ten years shorter?"], [loan(200000, 5, 20)]),
        (["Car is 30,000, trade-in knocks off 5,000, loan at 6% for 5 years. Payment?"], [loan(25000, 6, 5)]),
        (["I'm 50 and want the mortgage gone by 65. I owe $90,000 at 5%. Monthly payment?"], [loan(90000, 5, 15)]),
        (
            ["I am 50 years old with $200,000 saved. What will it grow to by age 67 at 6%?"],
            [growth(principal=200000, annual_rate_pct=6, years=17)],
        ),
        (
            ["I have 60k in my 401k. What does it grow to at 7% over a decade and a half?"],
            [growth(principal=60000, annual_rate_pct=7, years=15)],
        ),
        (
            ["$500 a month at 6% from March 2019 to September 2021"],
            [growth(monthly_contribution=500, annual_rate_pct=6, years=2.5)],
        ),
        (
            ["I'm 40, bought at 50 on 2024-01-01 and sold at 60 on 2024-03-14. Annualised return?"],
            [("calculate_investment_return", {"buy_price": 50, "current_price": 60, "years_held": 0.2})],
        ),
        (["200 euros in dollars", "and pounds?"], [fx("EUR", "GBP", 200)]),
        (
            ["Put 10k in a savings account at 5% for 10 years"],
            [("calculate_compound_growth", {"principal": 10000, "annual_rate_pct": 5, "years": 10})],
        ),
        (["200 euros in dollars", "and the other way round?"], [fx("USD", "EUR", 200)]),
        (["Compare Ford and GM", "add Toyota"], [("compare_stocks", {"tickers": ["Ford", "GM", "Toyota"]})]),
        (["JPM price", "Intel price", "news on the first one"], [("get_stock_news", {"ticker": "JPM"})]),
    ],
)
def test_the_arguments_come_from_the_question(chat, questions, calls):
    assert made(chat(*questions)) == calls


@pytest.mark.parametrize(
    ("question", "key", "expected"),
    [
        ("What are 40 Nike shares worth?", "result", lambda nike: 40 * nike["price"]),
        ("What are 900 Tesco shares worth?", "result", lambda pence: 9 * pence["price"]),
        ("I hold 0.5 BTC and 4 ETH. Total?", "result", lambda btc, eth: btc["price"] / 2 + 4 * eth["price"]),
        ("How many Tesla shares could I buy with $10,000?", "result", lambda tesla: 10000 / tesla["price"]),
        ("What would 3 ounces of gold cost in rupees?", "amount", lambda gold: 3 * gold["price"]),
        ("I bought 20 Meta shares at $300. What's my profit?", "gain", lambda meta: 20 * (meta["price"] - 300)),
        ("Brent minus WTI, what's the spread?", "result", lambda brent, wti: brent["price"] - wti["price"]),
        ("If Nvidia rises 12%, what's the price?", "result", lambda nvidia: 1.12 * nvidia["price"]),
        ("How much did my 100 Shell shares make today?", "result", lambda pence: pence["change"]),
        ("My 60 Intel shares at the mean target are worth what?", "result", lambda intel: 60 * intel["target_mean"]),
        ("What's the fee on $50,000 in QQQ?", "result", lambda fund: 500 * fund["expense_ratio_pct"]),
        (
            "What is the difference in market value between Ford and Nike?",
            "result",
            lambda ford, nike: ford["market_cap"] - nike["market_cap"],
        ),
        (
            "What is Exxon's free cash flow yield?",
            "result",
            lambda flows, stats: (
                100 * flows["statements"][0]["periods"][0]["values"]["free_cash_flow"] / stats["market_cap"]
            ),
        ),
        (
            "900 euros and 45,000 yen: how many dollars in total?",
            "result",
            lambda *sums: sum(round(each["converted"], 2) for each in sums),
        ),
        ("I bought 50 shares at 30, now 41. What's my gain?", "gain", lambda: 550),
        ("What's 7.5% of 2.4 million?", "result", lambda: 180_000),
        ("Interest: what does 10k grow to at 4% simple interest for 3 years?", "result", lambda: 11_200),
        ("$9,000 at 4.6% compounded annually for 5 years", "result", lambda: 9000 * 1.046**5),
        ("What would Nike cost at 28 times its trailing EPS?", "result", lambda nike: 28 * nike["eps"]),
        ("How many ounces of gold does one bitcoin buy?", "result", lambda gold, btc: btc["price"] / gold["price"]),
        ("Brent-WTI spread?", "result", lambda brent, wti: brent["price"] - wti["price"]),
        (
            "How much more are 10 Nike shares worth than 5 Ford shares?",
            "result",
            lambda nike, ford, *_: 10 * nike["price"] - 5 * ford["price"],
        ),
        ("If Tesla falls 20% what will my 30 shares be worth?", "result", lambda tesla: 24 * tesla["price"]),
        (
            "My friend at Nike says $900 at 4% compounded annually for 2 years grows a lot. How much?",
            "result",
            lambda: 900 * 1.04**2,
        ),
        ("Gold per gram?", "result", lambda gold: gold["price"] / 31.1035),
        ("What is point three five bitcoin worth?", "result", lambda btc: 0.35 * btc["price"]),
        (
            "Combined weight of the top three holdings in XLK?",
            "result",
            lambda fund: sum(each["weight_pct"] for each in fund["holdings"][:3]),
        ),
        (
            "What's the average P/E of Nike, Ford and Intel?",
            "result",
            lambda *all_: sum(each["pe_ratio"] for each in all_) / 3,
        ),
        (
            "What percentage of Cisco's total assets was cash at its last fiscal year end?",
            "result",
            lambda sheet: 100 * lines(sheet)["cash"] / lines(sheet)["total_assets"],
        ),
        (
            "Add up Oracle's sales for the last four quarters",
            "result",
            lambda income: sum(lines(income, back)["revenue"] for back in range(4)),
        ),
        (
            "By how much did Nike's EBITDA change from the year before?",
            "result",
            lambda income, _: 100 * (lines(income)["ebitda"] / lines(income, 1)["ebitda"] - 1),
        ),
        *(
            (question, "result", lambda one, two, _: 100 * ((one | two)["price"] / (one | two)["year_high"] - 1))
            for question in ("How far is Intel below its 52-week high?", "How far below its 52-week high is Intel?")
        ),
        (
            "How much more a month is a 15-year at 5.6% than a 30-year at 6.3% on $350,000?",
            "result",
            lambda short, long: round(short["monthly_payment"], 2) - round(long["monthly_payment"], 2),
        ),
        (
            "On a 300k loan at 6%, how much interest do I save with 15 years instead of 30?",
            "result",
            lambda short, long: long["total_interest"] - short["total_interest"],
        ),
        (
            "Payment on a €220,000 mortgage at 3.4% over 20 years, and what's that in dollars?",
            "amount",
            lambda loan: round(loan["monthly_payment"], 2),
        ),
        (
            "I sell 50 Nike shares and invest the money at 4.5% for 8 years. What do I end up with?",
            "final_value",
            lambda nike: 50 * nike["price"] * (1 + 0.045 / 12) ** 96,
        ),
        (
            "Mortgage payment on $400,000 over 30 years at the 10-year Treasury yield plus 2 points?",
            "annual_rate_pct",
            lambda bond: bond["price"] + 2,
        ),
        (
            "Run a DCF on Adobe's last annual free cash flow with 7% growth and a 10% discount rate",
            "free_cash_flow",
            lambda flows: lines(flows)["free_cash_flow"],
        ),
    ],
)
def test_code_does_the_sum_that_follows_a_look_up(chat, question, key, expected):
    *looked_up, last = [each.data for each in chat(question).calls]
    assert last[key] == pytest.approx(expected(*looked_up), rel=1e-6, abs=1e-4)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("It fell 20%. What gets me back to even?", 25),
        ("How long to double my money at 100%?", 1),
        ("I need 30,000 a year and withdraw 4%. How big a pot?", 750_000),
        ("What do I keep of 9,000 after 20% tax?", 7200),
        ("A 5% raise on 60,000: what's my new salary?", 63_000),
        ("What's a 0.5% fee on 80,000?", 400),
        ("Simple interest on 8000 at 5% for 3 years", 1200),
        ("With 10% inflation, what will a 100 dollar basket cost in 2 years?", 121),
        ("If prices rise 10% a year, what is 121 worth in 2 years?", 100),
        ("Up 10%, then down 10%. Where am I?", -1),
        ("What is 121 due in 2 years worth today at 10%?", 100),
        ("12% APR compounded monthly: what's the effective rate?", 100 * (1.01**12 - 1)),
        ("We spend 4,000 a month. What pot does that take on a 4% withdrawal rate?", 1_200_000),
        ("It costs 80 and pays 2 a year. Yield?", 2.5),
        ("It earns 5 a share and trades at 90. What multiple is that?", 18),
        ("How many shares at 3,000 can I get with 1,500?", 0.5),
        ("How many shares do I get for 1,500 at 30?", 50),
        ("Salary went from 50,000 to 56,000, what percent raise is that?", 12),
        ("Picked up 150 shares at $31 and dumped them at $26. How much did I lose?", -750),
        ("Got 10 at 100, 20 at 70 and 10 at 120. Average cost?", 90),
        ("One of my stocks fell 50%. What must it rise for me to break even?", 100),
        ("My deposit paid 21% and inflation was 10%. Real return?", 10),
        ("A muni pays 3% tax free and my bracket is 25%. What taxable yield matches it?", 4),
        ("Bought 40 at 120 and 60 at 95, what's my average?", 105),
    ],
)
def test_an_everyday_sum_is_written_by_code_and_named(chat, question, expected):
    answer = chat(question)
    assert [each.data["result"] for each in answer.calls] == [pytest.approx(expected)]
    assert "The calculation is" in answer.answer


def test_a_budget_in_other_money_is_converted_and_then_divided(chat):
    toyota, money, quantity = (each.data for each in chat("How many Toyota shares can I get for 5000 euros?").calls)
    assert (money["amount"], money["from_currency"], money["to_currency"]) == (5000, "EUR", "JPY")
    assert quantity["result"] == pytest.approx(money["converted"] / toyota["price"])


def test_a_tool_near_in_meaning_is_called_too_when_a_keyword_may_mislead(chat):
    tools = [each.tool for each in chat("How fast are Alphabet's sales growing?").calls]
    assert sorted(tools) == ["get_company_financials", "get_financial_ratios"]


@pytest.mark.parametrize("follow_up", ["I've got 14 of them, total?", "so what are my 14 shares worth"])
def test_a_count_from_a_follow_up_multiplies_the_last_price(chat, follow_up):
    nike, total = chat("Nike price", follow_up).calls
    assert total.data["result"] == pytest.approx(14 * nike.data["price"])


SAVING = "What does 300 a month grow to in 25 years at 7%?"


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        ([SAVING, "What if I doubled the monthly amount and stopped five years earlier?"], (600, 7, 20)),
        ([SAVING, "what if returns drop 1%?"], (300, 6, 25)),
        ([SAVING, "what if I save 10% more?"], (330, 7, 25)),
        ([SAVING, "what if returns are only half as good?"], (300, 3.5, 25)),
        ([SAVING, "what if I start 5 years later?"], (300, 7, 20)),
        (["300 a month at six and a half percent for 25 years grows to what?"], (300, 6.5, 25)),
        ([SAVING, "Knock two points off the return"], (300, 5, 25)),
        ([SAVING, "Cut the monthly amount by 50 and shorten it by five years"], (250, 7, 20)),
        ([SAVING, "Raise the rate by 150bps"], (300, 8.5, 25)),
        (["Investing 300 at the end of every month at 7% for 25 years gives what?"], (300, 7, 25)),
    ],
)
def test_a_saving_plan_is_read_and_amended(chat, questions, expected):
    names = ("monthly_contribution", "annual_rate_pct", "years")
    assert made(chat(*questions)) == [growth(**dict(zip(names, expected, strict=True)))]


def test_a_change_that_no_argument_can_take_is_declined(chat):
    answer = chat("Payment on a $300,000 mortgage at 6% for 30 years", "what if I double the payment?")
    assert (answer.calls, "cannot match this" in answer.answer) == ([], True)


def test_a_down_payment_can_follow(chat):
    answer = chat("Payment on a $300,000 mortgage at 6% for 30 years", "what if I put down 20%")
    assert made(answer) == [loan(240_000, 6, 30)]


def test_each_of_two_down_payments_gets_its_own_loan(chat):
    answer = chat("Payment on a $400,000 house at 6% for 30 years with 20% down instead of 10%?")
    assert made(answer) == [loan(320_000, 6, 30), loan(360_000, 6, 30)]


@pytest.mark.parametrize(
    "question",
    [
        "Compare total assets of JPMorgan and Bank of America",
        "Combined P/E of Apple and Microsoft",
        "Difference between Apple's revenue and Microsoft's net income",
        "What's the average price of Apple and Microsoft over the last year?",
        "How much did Apple's revenue grow in Q3 compared to the previous year?",
        "Apple's cash per share as a percent of price",
        "Apple's price to sales last quarter",
    ],
)
def test_no_sum_is_made_of_figures_that_would_answer_another_question(chat, question):
    tools = [each.tool for each in chat(question).calls]
    assert (bool(tools), "calculate" in tools) == (True, False)


def test_a_london_average_is_in_pence_like_the_price(chat):
    _, technicals, _, percent = (each.data for each in chat("How far is Tesco below its 200-day average?").calls)
    assert percent["result"] == pytest.approx(100 * (technicals["price"] / technicals["sma"]["200"] - 1), abs=1e-3)


def test_a_follow_up_on_the_last_two_keeps_their_measure(chat):
    answer = chat("Market cap of Uber?", "And Lyft?", "How far apart are they?")
    uber, lyft, gap = (each.data for each in answer.calls)
    assert gap["result"] == pytest.approx(uber["market_cap"] - lyft["market_cap"])


def test_a_count_after_a_dividend_gives_the_income(chat):
    paid, total = chat("Nike dividend", "I've got 275 shares, what does that come to?").calls
    assert total.data["result"] == pytest.approx(275 * paid.data["trailing_dividend"])


def test_a_follow_up_can_point_to_a_row(chat):
    second = chat("What does VTI hold?").calls[0].data["holdings"][1]["symbol"]
    answer = chat("What does VTI hold?", "What's the P/E of the second company on that list?")
    assert made(answer) == [("get_company_key_stats", {"ticker": second})]


def test_a_fiscal_year_gets_the_annual_statement(chat):
    answer = chat(f"What was Oracle's revenue in fiscal {spans.today().year - 2}?")
    assert (answer.calls[0].arguments["period"], "leaves out" in answer.answer) == ("annual", False)


@pytest.mark.parametrize(
    ("question", "tickers"),
    [
        ("P/E of the company that owns Instagram", ["Meta Platforms"]),
        ("What is the iPhone maker's market cap?", ["Apple"]),
        ("P/E of the company that supplies iPhone chips", [NAMED]),
    ],
)
def test_only_the_owner_of_a_brand_is_taken_from_the_list(chat, question, tickers):
    assert [each.arguments["ticker"] for each in chat(question).calls][:1] == tickers


def test_every_brand_belongs_to_one_listing():
    companies = [fields[0] for _, fields in rows("brands")]
    assert [name for name in companies if len(symbols.find(name)) != 1] == []


def test_a_term_is_explained_from_the_glossary_with_no_model_call(chat, small):
    answer = chat("How does short selling work?")
    assert answer.text.startswith("Short selling is selling borrowed shares")
    assert (small[0].chats, "glossary" in answer.notices[0]) == ([], True)


def test_the_head_of_a_list_feeds_the_next_call(chat):
    fund, stats = chat("What is the largest holding in VOO, and what is its P/E?").calls
    assert (stats.tool, stats.arguments) == ("get_company_key_stats", {"ticker": fund.data["holdings"][0]["symbol"]})


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Payment on a 300k mortgage at 6% for 30 years if I overpay 200 a month", 'leaves out "200"'),
        ("It's at 80 after a 20% drop, where did it start?", "cannot match this"),
        ("What's the yield to maturity on a 1000 bond at 950?", "cannot match this"),
        ("EPS of 5 and a P/E of 20, what's the price?", "cannot match this"),
        ("Revenue up 10% and then costs down 5%, what's the change in profit?", "cannot match this"),
        ("What is 5000 received annually for 5 years worth today at 6%?", "cannot match this"),
        ("What percent of GameStop's float is sold short?", 'do not have data that matches "sold short"'),
        ("What is the unemployment rate now?", "do not have data"),
        ("Predict Monday's opening price for Nike", "cannot predict"),
        ("What's the P/E of the Triscuit company?", f'took your description to mean "{NAMED}"'),
        ("Tesla will crash next month. What is the price then?", "cannot predict"),
        ("What's Ford's credit rating?", 'do not have data that matches "credit rating"'),
        ("What will $100 a week grow to at 7% over 20 years?", "cannot match this"),
        ("What price will Tesla hit in 2099?", "cannot predict"),
        ("Will the Fed cut rates?", "cannot predict"),
        ("Buy 10 shares of Google", "cannot place orders"),
    ],
)
def test_what_is_not_answered_is_said(chat, question, said):
    assert said in chat(question).answer


def test_a_judgement_gets_both_sides_with_traced_figures(chat):
    answer = chat("Should I buy Pfizer?")
    upside = answer.calls[-1].data["upside_pct"]
    in_favour, against, _ = answer.text.split("\n\n")
    assert (in_favour.splitlines()[0], "drawdown" in against) == ("Evidence for Pfizer (PFE:NYSE):", True)
    assert f"{upside:+.2f}%" in (in_favour if upside > 0 else against)
    assert {figure.status for figure in answer.figures} == {"sourced"}


def test_the_model_writes_prose_for_a_concept_and_for_a_why(chat, small, price):
    concept = chat("What is a poison pill?")
    assert (concept.text, concept.calls, "from memory" in concept.answer) == ("In general words.", [], True)
    why = chat("Why is Tesla down today?")
    assert (why.text, [each.tool for each in why.calls]) == ("In general words.", ["get_stock_quote", "get_stock_news"])
    assert price("TSLA") in small[0].prompt()


def test_a_users_own_tool_is_filled_by_the_model(ollama):
    @tool
    def get_rating(issuer: str) -> str:
        """Get the credit rating of a bond issuer."""
        return f"{issuer} is rated BBB"

    model = ollama(call("get_rating", issuer="Ford"), "Ford is rated BBB.", name="tiny", size="1.7B")
    answer = Session(model.settings(), tools=[get_rating]).ask("What is Ford's debt rated?")
    assert (made(answer), answer.text) == ([("get_rating", {"issuer": "Ford"})], "Ford is rated BBB.")
    assert '"issuer"' in json.dumps(model.chats[0]["format"])


@pytest.mark.parametrize(("how", "value"), [("semi-annual", 18_061.11), ("yearly", 17_908.48), ("weekly", 18_214.89)])
def test_the_frequency_of_compounding_is_kept(chat, how, value):
    answer = chat(f"10,000 at 6% for 10 years with {how} compounding")
    assert answer.calls[0].data["result"] == pytest.approx(value, abs=0.01)


def test_the_direction_of_a_move_is_the_one_beside_its_rate(chat):
    answer = chat("Apple is down today. What would my 10 shares be worth if it rises 10%?")
    assert answer.calls[-1].data["result"] == pytest.approx(answer.calls[0].data["price"] * 11)
