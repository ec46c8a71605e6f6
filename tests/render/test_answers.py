"""What is shown of a model's answer."""

import io
import re

from rich.console import Console

from finagent import Answer, ask
from finagent.agent.showing import view_of
from finagent.figures.figure import Figure
from finagent.render import terminal
from finagent.render.trails import outline
from tests.support.models import ScriptedOpenAI, call

FIVE = ["AAPL", "MSFT", "GOOGL", "AMZN", "NVDA"]


def on_screen(answer):
    console = Console(file=io.StringIO(), width=100)
    console.print(terminal.answer(view_of(answer)))
    return console.file.getvalue()


def taxed():
    profit = Figure(text="$200", status="sourced", origin="get_metrics(ACME): SEC EDGAR")
    rate = Figure(text="21%", status="unverified", assumed=True, start=9, end=12)
    tax = Figure(
        text="$42", status="unverified", assumed=True, working="$200 × 21%", inputs=[profit, rate], start=28, end=31
    )
    return Answer(status="answered", answer="Assuming 21%, its tax is: **$42**.", figures=[rate, tax])


def test_the_answer_comes_first_with_the_chart_that_it_cites_and_one_line_of_sources(serve):
    def reply(body):
        return "Microsoft's high was ${}.".format(re.findall(r"High: ([\d.]+)", body["messages"][4]["content"])[0])

    calls = [call("get_stock_price_history", ticker=each, window="1Y") for each in FIVE]
    answer = ask("Which peaked?", settings=ScriptedOpenAI(serve, calls, reply).settings())
    screen = on_screen(answer)
    assert screen.startswith("Microsoft's high was $")
    assert re.findall(r"╭─ (\w+)", screen) == ["Microsoft"]
    assert re.findall(r"Source: (.*?),", screen) == ["get_stock_price_history (5 calls): SAMPLE DATA (made up)"]
    assert answer._repr_html_().partition("All the data")[2].count("<figure") == 4


def test_an_answer_with_a_table_of_its_own_is_shown_no_other(serve):
    for text, count in [("They differ.", 1), ("| Name |\n|---|\n| Apple |", 0)]:
        model = ScriptedOpenAI(serve, call("get_dividends", ticker="KO"), text)
        assert on_screen(ask("Compare", settings=model.settings())).count("╭") == count


def test_an_assumption_is_shown_calmly():
    screen = on_screen(taxed())
    assert ("Assuming 21%†, its tax is: $42†." in screen, "unverified" in screen) == (True, False)
    assert "† is assumed, or rests on an assumption." in screen
    assert str(taxed()).endswith("Assumed, or resting on an assumption: 21%, $42.")


def test_a_figure_leads_through_its_formula_to_each_source():
    trail = "$42 = $200 × 21% (rests on an assumption)\n  $200: get_metrics(ACME): SEC EDGAR\n  21%: assumed"
    assert outline(taxed().figures) == ["21%: assumed", trail]
    page = taxed()._repr_html_()
    (anchor,) = re.findall(r'<strong><a href="#([\w-]+)"[^>]*>\$42</a>†</strong>', page)
    assert f'<li id="{anchor}">$42 = $200 × 21% (rests on an assumption) <a class="back" href="#{anchor}-cited"' in page
    assert "</a><ul><li>$200: get_metrics(ACME)" in page
