"""What is shown of an answer: its cards, its sources and its footer."""

from collections.abc import Iterator, Sequence

from finagent.agent.answer import FIND_TOOLS, Answer, Call
from finagent.language.text import one_line
from finagent.render import links
from finagent.render.document import Document
from finagent.render.view import View
from finagent.tools.amounts import counted
from finagent.tools.cards import Card


def view_of(answer: Answer, *, with_error: bool = False) -> View:
    # A tool from elsewhere has no card, and an agent says more than its cards, so their text must still be shown.
    has_cards = all(call.cards and call.inner is None for call in answer.calls if call.ok)
    return View(
        text=answer.text,
        verbatim=answer.verbatim,
        unverified=[figure.end for figure in answer.figures if figure.status == "unverified"],
        cards=cards_of(answer.calls) if has_cards or not answer.verbatim else (),
        sources=list(dict.fromkeys(sources_of(answer.calls))),
        notices=[*answer.notices, *([answer.error] if with_error and answer.error else [])],
        footer=[*([f"Read as {answer.reading}"] if answer.reading else []), _cost(answer)],
        links=links_of(answer.calls),
    )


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
            returned = [*links.in_fields(call.data), *(link for table in tables for link in table.links)]
            # A tool from elsewhere has only its text.
            returned += [] if call.cards else links.in_text(call.text)
            found |= {address for address in returned if address not in str(call.arguments)}
    return found


def sources_of(calls: Sequence[Call]) -> Iterator[str]:
    for call in calls:
        if call.inner is not None:
            yield from sources_of(call.inner)
        elif call.ok and call.tool != FIND_TOOLS:
            fetched = ", ".join(filter(None, [call.source, call.as_of]))
            origin = next((card["source"] for card in call.cards if card["source"]), fetched)
            yield ": ".join(filter(None, [spelt(call.tool, call.arguments), origin]))


def spelt(tool: str, arguments: dict[str, object]) -> str:
    shown = ", ".join(
        f"[{', '.join(map(str, value))}]" if isinstance(value, list) else str(value) for value in arguments.values()
    )
    return one_line(f"{tool}({shown[:80]})")


def _cost(answer: Answer) -> str:
    usage = answer.usage
    parts = [answer.model or "no model"]
    if usage.model_calls:
        parts += [counted(usage.model_calls, "model call"), f"{usage.input_tokens:,} + {usage.output_tokens:,} tokens"]
    parts += [counted(usage.data_requests, "data request"), f"{usage.seconds:.1f} s"]
    return ", ".join(parts + ([f"cost {usage.cost:.4f}"] if usage.cost is not None else []))


def transcript(thread: str, turns: Sequence[tuple[str, Answer]]) -> Document:
    sections = [(question, view_of(answer, with_error=True)) for question, answer in turns]
    return Document(f"Conversation {thread}", "Exported from finagent.", sections)
