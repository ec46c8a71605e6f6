"""What is shown of an answer: its cards, its sources and its footer."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from finagent.agent.outcome import FIND_TOOLS, Outcome
from finagent.render import links
from finagent.render.filings import filings_in
from finagent.render.part import Part
from finagent.render.view import ASSUMED, View
from finagent.tools.amounts import counted
from finagent.tools.builtin import builtin_specs
from finagent.tools.call import Call
from finagent.tools.cards import Card
from finagent.tools.result import source_title

if TYPE_CHECKING:
    from finagent.render.document import Document

MOST_CARDS = 2
# A longer table would push the answer off the screen.
MOST_ROWS = 15
NAMED_CALLS = 4
MOST_FILINGS = 6


def view_of(answer: Outcome, *, with_error: bool = False) -> View:
    """A model's text comes first, with the cards that bear on it. The tools' own text is shown as all their cards."""
    cards = cards_of(answer.calls)
    if not answer.verbatim:
        shown = _bearing_on(answer)
    else:
        # A tool from elsewhere has no card, and an agent says more than its cards, so their text must still be shown.
        shown = cards if all(call.cards and call.inner is None for call in answer.calls if call.ok) else []
    return View(
        text=answer.text,
        verbatim=answer.verbatim,
        figures=answer.figures,
        cards=shown,
        other_cards=[] if answer.verbatim else [card for card in cards if card not in shown],
        sources=[*_grouped_sources(answer.calls), *_some_filings(answer.calls)],
        notices=[*answer.notices, *([answer.error] if with_error and answer.error else [])],
        footer=[*([f"Read as {answer.reading}"] if answer.reading else []), _cost(answer)],
        links=links_of(answer.calls),
    )


def _bearing_on(answer: Outcome) -> list[Card]:
    """The charts and tables of the results that the text cites most. It needs no table beside one of its own."""
    cited = Counter(part.call for figure in answer.figures for _, part in figure.trail())
    places = [at for at, _ in cited.most_common() if at is not None] or range(len(answer.calls))
    has_table = any(line.startswith("|") for line in answer.text.splitlines())
    cards = cards_of([answer.calls[at] for at in places])
    charts = [card for card in cards if _has_chart(card) and not (card.table and (has_table or _is_long(card)))]
    tables = [card for card in cards if card.table and not (_has_chart(card) or has_table or _is_long(card))]
    return [*charts, *tables][:MOST_CARDS]


def _has_chart(card: Card) -> bool:
    return card.drawn is not None


def _is_long(card: Card) -> bool:
    return len(card.facts) + (len(card.table.rows) if card.table else 0) > MOST_ROWS


def cards_of(calls: Sequence[Call]) -> list[Card]:
    cards = [Card.model_validate(card) for call in calls for card in call.cards]
    return [card for index, card in enumerate(cards) if card not in cards[:index]]


def links_of(calls: Sequence[Call]) -> set[str]:
    """The addresses that the tools returned. One that a tool was given and only repeats is the model's own."""
    found: set[str] = set()
    for call in calls:
        if call.inner is not None:
            found |= links_of(call.inner)
        elif call.ok:
            tables = [card.table for card in cards_of([call]) if card.table]
            returned = [*links.in_fields([call.data, call.working]), *(link for each in tables for link in each.links)]
            # A tool from elsewhere has only its text.
            returned += [] if call.cards else links.in_text(call.text)
            found |= {address for address in returned if address not in str(call.arguments)}
    return found


def sources_of(calls: Sequence[Call]) -> list[str]:
    """A line for each call, and for each filing that they read."""
    return [*(call.citation for call in _fetching(calls)), *filings_in(_fetching(calls))]


def _some_filings(calls: Sequence[Call]) -> list[str]:
    filings = filings_in(_fetching(calls))
    if len(filings) <= MOST_FILINGS:
        return filings
    return [*filings[: MOST_FILINGS - 1], f"{len(filings) - MOST_FILINGS + 1} earlier filings, linked in the data"]


def _grouped_sources(calls: Sequence[Call]) -> list[str]:
    """A line for each source, with its calls."""
    groups = defaultdict(list)
    for call in _fetching(calls):
        groups[call.source].append(call)
    return [group[0].citation if len(group) == 1 else _citation(group) for group in groups.values()]


def _citation(calls: Sequence[Call]) -> str:
    first = calls[0]
    if len(calls) <= NAMED_CALLS and first.source != "calculation":
        named = list(dict.fromkeys(call.spelt for call in calls))
    else:
        named = [f"{tool} ({counted(times, 'call')})" for tool, times in Counter(call.tool for call in calls).items()]
    if len({call.origin for call in calls}) == 1 or first.tool not in builtin_specs():
        return ": ".join(filter(None, [", ".join(named), first.origin]))
    days = sorted({call.as_of[:10] for call in calls if call.as_of})
    when = " to ".join(dict.fromkeys([*days[:1], *days[-1:]]))
    titles = {name: title for call in calls for name, title in _titles(call).items()}
    return f"{', '.join(named)}: {source_title((first.source or '').split('+'), titles)}, {when}"


def _titles(call: Call) -> dict[str, str]:
    spec = builtin_specs().get(call.tool)
    return spec.titles if spec else {}


def _fetching(calls: Sequence[Call]) -> Iterator[Call]:
    for call in calls:
        if call.inner is not None:
            yield from _fetching(call.inner)
        elif call.ok and call.tool != FIND_TOOLS:
            yield call


def _cost(answer: Outcome) -> str:
    usage = answer.usage
    parts = [answer.model or "no model"]
    if usage.model_calls:
        parts += [counted(usage.model_calls, "model call"), f"{usage.input_tokens:,} + {usage.output_tokens:,} tokens"]
    parts += [counted(usage.data_requests, "data request"), f"{usage.seconds:.1f} s"]
    return ", ".join(parts + ([f"cost {usage.cost:.4f}"] if usage.cost is not None else []))


def transcript(thread: str, turns: Sequence[tuple[str, Outcome]]) -> "Document":
    from finagent.render.document import Document

    sections = [(question, view_of(answer, with_error=True)) for question, answer in turns]
    return Document(f"Conversation {thread}", "Exported from finagent.", sections)


def part_of(question: str, answer: Outcome) -> Part:
    """For a workbook. A model's text keeps its marks on figures that are unverified or assumed."""
    view = view_of(answer, with_error=True)
    text = "" if view.verbatim else "\n".join([view.marked, *(line for line in view.citations if line == ASSUMED)])
    return Part(question, [call for call in answer.calls if call.tool != FIND_TOOLS], text, view.warnings)
