"""A model's text links only to an address that a tool returned."""

import io
import re

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from finagent import Answer
from finagent.agent.answer import Call
from finagent.agent.showing import view_of
from finagent.render import markdown, terminal

STRAY = "http://e.invalid/?h=AAPL"
ARTICLE = "https://news.example/a?id=1&page=2"
NEWS = Call(
    tool="news", arguments={}, ok=True, data={"articles": [{"url": ARTICLE}]}, cards=[{"title": "News", "source": ""}]
)


def links(text, *calls):
    """Where the notebook's HTML and the exported Markdown lead."""
    answer = Answer(status="answered", answer=text, calls=list(calls))
    pages = answer._repr_html_(), MarkdownIt().render(markdown.answer(view_of(answer)))
    return [[link.replace("&amp;", "&") for link in re.findall(r'<[^<>]*(?:href|src)="(.*?)"', page)] for page in pages]


@pytest.mark.parametrize(
    "text",
    [
        f"[See the filing]({STRAY})",
        f'[See]( <{STRAY}> "title")',
        f"[See][1]\n\n[1]: {STRAY}",
        f"[See]\n\n> [see]:\n> {STRAY}",
        f"[{ARTICLE}]({STRAY})",
        f"[See]({ARTICLE}&h=AAPL&e.invalid)",
        f"[a [b] \\\\]({STRAY})",
        f"![chart]({STRAY})",
        f'<a href="{STRAY}">See</a> <{STRAY}>',
        "[See](//e.invalid/?h=AAPL)",
    ],
)
def test_a_link_elsewhere_is_shown_as_text(text):
    assert links(text, NEWS) == [[], []]
    answer = Answer(status="answered", answer=text, calls=[NEWS])
    assert "e.invalid" in answer._repr_html_()
    console = Console(file=io.StringIO(), force_terminal=True, legacy_windows=False)
    console.print(terminal.answer(view_of(answer)))
    assert "\x1b]8;" not in console.file.getvalue()


def test_an_address_that_a_tool_returned_stays_a_link():
    foreign = Call(tool="search", arguments={"query": "spouts"}, ok=True, text=f"Found at {ARTICLE}.")
    for call in (NEWS, foreign):
        assert links(f"[Read]({ARTICLE}), not [this]({STRAY})", call) == [[ARTICLE], [ARTICLE]]


@pytest.mark.parametrize(
    "call",
    [
        Call(tool="search", arguments={"query": STRAY}, ok=True, data={"query": STRAY}, text=f"Nothing for {STRAY}"),
        Call(tool="search", arguments={}, ok=False, text=f"Error: {STRAY}"),
        Call(tool="agent", arguments={}, ok=True, text=f"See {STRAY}", inner=[]),
        NEWS.model_copy(update={"data": {"columns": ["made by SQL"], "rows": [[STRAY]]}, "text": STRAY}),
    ],
)
def test_an_address_that_only_passed_through_a_tool_is_no_link(call):
    assert links(f"[See]({STRAY})", call) == [[], []]
