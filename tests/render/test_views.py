import io

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from finagent import ask
from finagent.agent.showing import view_of
from finagent.figures.figure import Figure
from finagent.render import html, markdown, terminal
from finagent.render.tables import as_csv
from finagent.render.view import View
from finagent.tools.cards import Card, Table
from tests.support.models import OFFLINE

HEADLINE = "<script>x</script> [red]up[/x] **big** | :100: ![i](//h/i.png) \x1b[2J\u202e"
NEWS = Card(title=HEADLINE, table=Table(columns=["Headline"], rows=[[HEADLINE]], links=["javascript:alert(1)"]))
CLEAN = "<script>x</script> [red]up[/x] **big** | :100: ![i](//h/i.png) [2J"


def shown(view, width=80):
    console = Console(file=io.StringIO(), width=width)
    console.print(terminal.answer(view))
    return console.file.getvalue()


def test_a_headline_stays_text_everywhere():
    view = View("", cards=[NEWS])
    assert shown(view).count(CLEAN) == 2
    for page in (html.answer(view), MarkdownIt("commonmark").enable("table").render(markdown.answer(view))):
        assert page.count(CLEAN.replace("<", "&lt;").replace(">", "&gt;")) == 2
        assert "javascript" not in page


def test_a_models_text_is_shown_as_written_with_its_marks():
    text = "**Sum** 2*3*4 of <AAPL> &#x202e; is $9. ![i](http://h/i.png)"
    view = View(text, figures=[Figure(text="$9", status="unverified", start=text.index("$9"), end=text.index(". "))])
    assert "Sum 2*3*4 of <AAPL> &#x202e; is $9 [unverified]." in shown(view)
    page = html.answer(view)
    assert "<strong>Sum</strong> 2*3*4 of &lt;AAPL&gt;" in page
    assert "$9</a> <mark>[unverified]</mark>." in page
    for each in (page, MarkdownIt("commonmark").render(markdown.answer(view))):
        assert "<img" not in each


@pytest.mark.parametrize(
    "question",
    [
        "compare Berkshire Hathaway, Reliance, Toyota and Shell",
        "volatility of Reliance, Toyota and Procter & Gamble",
        "Toyota quarterly financials",
        "Toyota quarterly ratios",
        "Toyota peers",
    ],
)
def test_a_table_fits_80_columns_with_every_figure_whole(question):
    view = view_of(ask(question, settings=OFFLINE))
    words = set(shown(view).split())
    assert max(map(len, shown(view).splitlines())) <= 80
    assert {word for card in view.cards for row in card.table.rows for cell in row for word in cell.split()} <= words


def test_an_answer_renders_in_a_notebook_and_gives_dataframes():
    answer = ask("KO from 2024-06-03 to 2024-06-07", settings=OFFLINE)
    (frame,) = answer.dataframes()
    assert list(frame["price"]) == [point["price"] for point in answer.calls[0].data["points"]]
    assert all(part in answer._repr_html_() for part in ("<svg", "<td", "2024-06-07", "SAMPLE DATA"))


def test_csv_defuses_formulas_and_keeps_negative_numbers():
    assert as_csv([{"title": "=SUM(A1)", "change": -1.5}]).splitlines() == ["title,change", "'=SUM(A1),-1.5"]


def test_a_change_that_is_cut_short_stays_marked():
    table = Table(columns=["Text"], rows=[["> Sales [+rose+] [-fell-] in [-all of [...]"]])
    assert "Sales <ins>rose</ins> <del>fell</del> in <del>all of</del> [...]" in html.card(
        Card(title="Reworded", table=table)
    )
