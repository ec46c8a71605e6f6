from finagent import ask
from tests.support.models import call


def agent(name, *tools, **more):
    return {"name": name, "description": f"The {name} desk.", "prompt": f"You are {name}.", "tools": tools, **more}


def test_an_agent_sees_only_its_input_and_its_results_are_the_sources(scripted, price):
    said = f"Coca-Cola is at ${price('KO')}, and was $181.37."
    model = scripted(call("desk", input="Price of KO?"), call("get_stock_quote", ticker="KO"), said)
    answer = ask("My secret walrus wants the desk", settings=model.settings(agents=[agent("desk", "get_stock_quote")]))
    assert "You are desk." in model.prompt(1)
    assert "walrus" not in model.prompt(1)
    assert model.tools(1) == ["get_stock_quote"]
    assert "$181.37 [unverified]" in model.prompt(4)
    assert [(figure.status, figure.call) for figure in answer.figures] == [("sourced", 0), ("unverified", None)]
    assert (answer.usage.model_calls, answer.usage.input_tokens) == (len(model.chats), 100 * len(model.chats))
    assert (answer.calls[0].source, "Sample data" in answer.answer) == ("sample", True)


def test_an_agent_can_have_a_model_of_its_own(ollama, openai):
    inner, outer = openai("From the other model."), ollama(call("desk", input="Hello"))
    settings = inner.settings() | outer.settings(agents=[agent("desk", model="openai:test-model")])
    assert ask("Ask the desk", settings=settings, after_tool="desk").answer == "From the other model."


def test_nesting_is_bounded(ollama):
    def pass_it_on(body):
        if body["messages"][-1]["role"] == "tool":
            return "Enough."
        return call(body["tools"][0]["function"]["name"], input="Go on")

    model = ollama(call("a", input="Go"), pass_it_on)
    agents = [agent("a", "b"), agent("b", "c"), agent("c", "d"), agent("d", "a")]
    answer = ask("Start", settings=model.settings(agents=agents))
    prompts = " ".join(model.prompt(index) for index in range(len(model.chats)))
    assert ("You are c." in prompts, "You are d." in prompts) == (True, False)
    assert "agents nest at most 3 deep" in answer.error


def test_an_unknown_tool_of_an_agent_is_named(ollama):
    answer = ask("Go", settings=ollama(call("a", input="Go"), "No.").settings(agents=[agent("a", "calculte")]))
    assert "lists calculte, which is not a tool. Did you mean calculate?" in answer.error
