"""Searching the user's own documents."""

from datetime import UTC, datetime
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from finagent.errors import InputError, ModelError
from finagent.fetching.records import Record
from finagent.knowledge import store
from finagent.knowledge.source import Documents
from finagent.language.text import one_line
from finagent.settings import Settings
from finagent.tools import sharing
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, quoted
from finagent.tools.spec import Result, tool_spec

if TYPE_CHECKING:
    from finagent.knowledge.search import Passage
    from finagent.knowledge.vectors import Embedder


def permitted_embedder(settings: Settings) -> "Embedder | None":
    """None if embeddings are switched off. ModelError if the embedder cannot be built, or may not see documents."""
    from finagent.knowledge.vectors import Embedder

    if settings.selection.embeddings == "none":
        return None
    embedder = Embedder(settings)
    if not sharing.may_share(settings, sharing.embedder_address(settings)):
        raise ModelError(sharing.REFUSAL)
    return embedder


@tool_spec(
    group="personal",
    keywords="""my notes, my note, my documents, my docs, my files, my research, my thesis, my journal, knowledge base,
        i wrote, i write, i saved, i uploaded, i added, my pdf, my memo, transcript""",
    examples=[
        "What do my notes say about Costco?",
        "search my documents for the rebalancing rule",
        "Why did I decide to sell, according to my journal?",
        "What did management say about pricing in the call transcript?",
        "Which risks does the annual report I saved list?",
        "What was my investment thesis?",
        "Did I write anything down about an emergency fund?",
        "find the part of the PDF on share buybacks",
        "What does our investment policy allow?",
        "look in the knowledge base for tax-loss harvesting",
        "Remind me what my adviser recommended at our last meeting",
        "Summarise the earnings call that I added",
        "What's in the memo, filing or 10-K I uploaded?",
        "According to the research I have on file, what is the outlook for copper?",
        "Where in my papers did I set a price to sell at?",
    ],
)
def search_knowledge_base(
    documents: Documents,
    query: Annotated[str, Field(description="A question or key words", max_length=2000)],
    top_k: Annotated[int, Field(description="How many passages, 1 to 20. Default 2", ge=1, le=20)] = 2,
) -> Result:
    """Search the user's own documents: notes, reports and transcripts."""
    from finagent.knowledge.search import search

    settings, query = documents.settings, one_line(query)
    if not query:
        raise InputError("The query is empty. Give a question or key words.")
    try:
        embedder, notes = permitted_embedder(settings), []
    except ModelError as error:
        embedder, notes = None, [f"Searched by words only. {error}"]
    with store.opened(settings) as db:
        found = search(db, query, top_k, embedder)
    found.notes[:0] = notes
    # About a fifth of the model's window, at four characters to a token.
    room = settings.agent.num_ctx * 3 // 4
    cards: list[Card] = []
    for passage in found.passages:
        card = _card(passage, found.passages)
        if (room := room - sum(map(len, card.lines()))) < 0 and cards:
            left = counted(len(found.passages) - len(cards), "weaker passage")
            found.notes.append(f"Left out for lack of room: {left}.")
            break
        cards.append(card)
    if not cards:
        # The query is not repeated: a figure in it would then count as having a source.
        headline = f"Nothing relevant was found in {counted(found.documents, 'document')}."
        advice = [] if found.by_meaning else ["Only the query's own words were looked for. Try other words."]
        cards = [Card(title="Your documents", headline=headline, notes=advice)]
    now = datetime.now(UTC)
    as_of = found.passages[0].modified if found.passages else now
    return Result(found, cards, [Record(source="documents", as_of=as_of, fetched_at=now, notes=tuple(found.notes))])


def _card(passage: "Passage", among: "list[Passage]") -> Card:
    path = PurePath(passage.file)
    shared = any(other.file != passage.file and PurePath(other.file).name == path.name for other in among)
    place = f"page {passage.page}" if passage.page else passage.heading
    title = ", ".join(filter(None, ["/".join(path.parts[-2:]) if shared else path.name, place]))
    label = "Whole document" if passage.whole else "Passage"
    return Card(title=title, table=quoted(label, passage.text, passage.score, passage.weak))
