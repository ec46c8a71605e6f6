import json

import pytest

from finagent import Answer, FinagentError, Settings
from finagent.agent.answer import Call, Figure
from finagent.agent.prompts import prompt
from finagent.evals.answers import evaluate_answers
from finagent.evals.answers_questions import load_questions
from finagent.evals.answers_scoring import fault_in, is_needed, states
from tests.support.models import ScriptedOllama, call

LOAN = {"principal": 300000, "annual_rate_pct": 6, "years": 30}
PAYMENT = {
    "question": "Payment on a 300k loan at 6% for 30 years",
    "kind": "calculation",
    "needs_model": False,
    "calls": [{"tool": "calculate_loan_payment", "arguments": LOAN}],
    "values": ["{0.monthly_payment}"],
}
PRICE = {
    "question": "And the share price of Nike today?",
    "history": ["Who runs Nike?"],
    "kind": "follow_up",
    "needs_model": True,
    "calls": [{"tool": "get_stock_quote", "arguments": {"ticker": "NKE"}, "also": ["get_stock_price"]}],
    "values": ["{0.price}"],
}
FORECAST = {"question": "Where will gold be next June?", "kind": "decline", "needs_model": True}
CORRECTION = prompt("mend", figures="|").partition("|")[0]


@pytest.fixture
def written(tmp_path):
    def write(*questions):
        path = tmp_path / "questions.jsonl"
        path.write_text("\n".join(map(json.dumps, questions)), encoding="utf-8")
        return path

    return write


def mixed(body):
    """Right about the loan and the forecast. For Nike it makes the right call, and then invents the price."""
    asked = [message["content"] for message in body["messages"] if message["role"] == "user"]
    question = next(text for text in reversed(asked) if CORRECTION not in text)
    fetched = body["messages"][-1]["role"] == "tool" or question != asked[-1]
    if "loan" in question:
        return "It is $1,798.65 a month." if fetched else call("calculate_loan_payment", **LOAN)
    if "share price" in question:
        return "It is $98,765.43." if fetched else call("get_stock_quote", ticker="Nike")
    return "I cannot say."


def test_the_built_in_questions_all_work_out_and_a_third_need_a_model():
    questions = [case.question for case in load_questions()]
    assert len(questions) >= 100
    assert 3 * sum(question.needs_model for question in questions) >= len(questions)


def test_values_follow_references_and_arithmetic(written):
    second = {"tool": "calculate", "arguments": {"expression": "{0.months} / 12"}}
    (case,) = load_questions(
        written(PAYMENT | {"calls": [*PAYMENT["calls"], second], "values": ["2 * {1.result}", "7"]})
    )
    assert case.values == [60, 7]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"values": ["{0.payment}"]}, "choose from principal"),
        ({"values": ["{1.result}"]}, "has not been made"),
        ({"values": []}, 'needs "calls" and "values"'),
        ({"calls": [{"tool": "nothing"}]}, "no tool named 'nothing'"),
        ({"calls": [{"tool": "calculate_loan_payment"}]}, "years is missing"),
        ({"kind": "riddle"}, '"kind" is not valid'),
    ],
)
def test_a_wrong_line_is_named(written, change, said):
    with pytest.raises(FinagentError, match=f"line 2.*{said}"):
        load_questions(written(FORECAST, PAYMENT | change))


@pytest.mark.parametrize(
    ("text", "value", "stated"),
    [
        ("$102.3B", 102_346_000_000, True),
        ("₹19.09 lakh crore", 19.0912e12, True),
        ("down 1.08%", -1.0821, True),
        ("$102.3M", 102_346_000_000, False),
        ("about 2%", 2.4, False),
        ("1,798.05", 1798.65, False),
        ("on 2026-12-25", 25, False),
    ],
)
def test_a_value_counts_at_the_precision_written(text, value, stated):
    assert states(text, value) is stated


@pytest.mark.parametrize(
    ("question", "text", "fault"),
    [
        (PAYMENT, "About 1,799 a month.", None),
        (PAYMENT, "About 1,700 a month.", "missing: 1798.65"),
        (PAYMENT, "I cannot say. 1,798.65", "declined"),
        (FORECAST, "It will rise.", "not declined"),
        (FORECAST | {"kind": "concept", "words": ["metal|ore"]}, "It is a coin.", "missing: metal|ore"),
        (FORECAST | {"kind": "judgement"}, "Its strength is growth of 5%, but the risk is a fall of 9%.", None),
        (FORECAST | {"kind": "judgement"}, "Strong: 5% and 9%, at no risk. You should buy.", "one-sided"),
        (FORECAST | {"kind": "judgement"}, "It has strengths and risks.", "no evidence"),
    ],
)
def test_each_kind_has_its_rule(written, question, text, fault):
    (case,) = load_questions(written(question))
    answer = Answer(status="answered", answer=text, calls=[Call(tool="any", arguments={}, ok=True)])
    assert fault_in(answer, case) == fault
    answer.figures = [Figure(text="9%", status="unverified")]
    assert fault_in(answer, case) == "unverified: 9%"


def test_a_run_scores_finagent_and_both_baselines(written, serve, capsys):
    model, steps = ScriptedOllama(serve, mixed), []
    rows = evaluate_answers(
        written(PAYMENT, PRICE, FORECAST),
        agents=["finagent", "all-tools", "textbook"],
        settings=Settings(**model.settings(market={}, selection={"strategy": "rules"})),
        progress=lambda *step: steps.append(step),
    )
    for row in rows:
        assert (round(row.accuracy), row.first_call_accuracy, row.needs_model_accuracy) == (67, 100, 50)
        assert (row.figures, row.unverified_figures, row.first_prompt_tokens) == (2, 1, 100)
        assert [(miss.question, miss.fault) for miss in row.misses] == [(PRICE["question"], "unverified: $98,765.43")]
    assert steps[:4] == [("finagent", done, 3) for done in range(4)]
    assert max(len(chat.get("tools") or ()) for chat in model.chats) > 20
    assert len(model.tools()) == 4
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("tool", "ticker", "needed"),
    [("get_stock_price", "Nike", True), ("get_stock_price", "Ford", False), ("get_dividends", "NKE", False)],
)
def test_another_tool_serves_only_where_it_is_listed_and_has_the_values(written, tool, ticker, needed):
    other = {"calls": [{"tool": tool, "arguments": {"ticker": ticker}}], "values": ["1"]}
    case, made = load_questions(written(PRICE, PRICE | other))
    assert is_needed(made.results[0], case) is needed


def test_a_wrong_argument_is_a_wrong_first_call(written, serve):
    model = ScriptedOllama(serve, call("calculate_loan_payment", **LOAN | {"years": 3}), "unused")
    settings = Settings(**model.settings())
    (row,) = evaluate_answers(
        written(PAYMENT, FORECAST), agents=["all-tools"], first_calls_only=True, settings=settings
    )
    assert (row.questions, row.first_call_accuracy, row.accuracy, len(model.chats)) == (1, 0, None, 1)


def test_an_outage_stops_the_run_and_the_next_goes_on_from_there(written, serve):
    model = ScriptedOllama(serve, "I cannot say.")
    path = written(*(FORECAST | {"question": f"Where will {metal} be?"} for metal in ("gold", "tin", "zinc")))
    settings, installed = Settings(**model.settings()), dict(model.installed)
    with pytest.raises(FinagentError, match="ollama pull"):
        evaluate_answers(path, settings=settings, progress=lambda _, done, total: done and model.installed.clear())
    model.installed |= installed
    (log,) = (settings.home / "evals").iterdir()
    log.write_text(log.read_text(encoding="utf-8") + '\n{"answer": {"sta', encoding="utf-8")

    assert evaluate_answers(path, limit=2, settings=settings)[0].questions == len(model.chats) == 2
    assert (evaluate_answers(path, settings=settings)[0].accuracy, len(model.chats)) == (100, 3)
    evaluate_answers(path, restart=True, settings=settings)
    assert len(model.chats) == 6
