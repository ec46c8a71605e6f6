"""What a model is offered, and what it and the user are told of tools that cannot serve."""

from finagent import ask
from tests.support.models import call

IMPORT = "finagent portfolio import"


def test_a_tool_that_is_always_offered_leaves_its_place_to_another(ollama):
    model = ollama("Twelve.")
    ask("Calculate 15% of 80", settings=model.settings())
    assert len(set(model.tools()) - {"calculate", "find_tools"}) == 4


def test_a_capable_model_gets_twelve_tools_at_most(openai):
    model = openai("No.")
    ask("Calculate Nike's ROIC, then get its news, peers, dividends and insider trades", settings=model.settings())
    assert len(model.tools()) == 12
    assert {"get_metrics", "get_stock_news", "get_peers", "get_dividends", "get_insider_trades"} <= set(model.tools())


def test_both_learn_that_there_is_no_portfolio_although_the_rest_is_answered(openai):
    model = openai(call("get_stock_news", ticker="AAPL"), "Here is the news.")
    answer = ask("Latest news headlines on Apple, and do they matter for my holdings?", settings=model.settings())
    assert IMPORT in model.prompt(0)
    assert sum(IMPORT in notice for notice in answer.notices) == 1


def test_a_sum_about_my_return_is_not_taken_for_a_question_on_the_portfolio(ollama):
    model = ollama("Work it out.")
    answer = ask("I bought at $120 and sold at $165, what's my return and profit?", settings=model.settings())
    assert IMPORT not in answer.answer + model.prompt(0)


def test_a_search_for_a_tool_that_has_no_data_says_so(ollama):
    model = ollama(call("find_tools", need="search the user's documents and notes"), "None.")
    ask("Apple?", settings=model.settings())
    assert "search_knowledge_base is not available. There are no documents yet" in model.prompt(1)


def test_without_a_contact_the_filing_tool_says_how_to_set_one(openai):
    model = openai(call("list_filings", ticker="AAPL"), "None.")
    settings = model.settings(market={"providers": ["yahoo"]}, sources={"gateway": model.server.url})
    answer = ask("List Apple's SEC filings", settings=settings)
    assert "FINAGENT_FILINGS__CONTACT" in answer.error


def test_a_small_model_that_calls_natively_gets_only_the_definitions_that_fit(ollama):
    model = ollama("No.", size="1.7B")
    question, native = "Monthly payment on a mortgage loan", {"calling": "native"}
    answer = ask(question, settings=model.settings(agent=native))
    assert model.tools() == ["calculate_loan_payment", "calculate", "find_tools"]
    assert [offer.tool for offer in answer.offered] == ["calculate_loan_payment"]
    ask(question, settings=model.settings(agent=native, selection={"top_k": 4, "embeddings": "none"}))
    assert len(model.tools()) == 6
