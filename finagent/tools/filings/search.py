"""Searching the text of a company's filings."""

from typing import Annotated

from pydantic import Field

from finagent.errors import InputError
from finagent.filings.edgar import Edgar
from finagent.filings.items import SectionName
from finagent.filings.records import Filer, Passage
from finagent.filings.reports import Reports
from finagent.language.parameters import Company, Fill, NotWith, Unset
from finagent.language.text import one_line
from finagent.tools.cards import Card, quoted
from finagent.tools.filings.parameters import SECTION_CUES, AnySpelling, Form, ReportYear
from finagent.tools.spec import Result, tool_spec

# With no topic, the section is its own query.
_WHOLE_SECTION = "risk factors"
_RISKS = Fill("choice", choices={_WHOLE_SECTION: _WHOLE_SECTION})
_NO_TOPIC = NotWith("about, regarding", when=lambda query: query == _WHOLE_SECTION)


@tool_spec(
    group="filings",
    keywords="say, said, disclose, disclosed, mention, search, search filings",
    words="filing, sec filing, its, their, section",
    # Filings hold the lines that the table of measures lacks, and the reasons for those that it has.
    also_takes=["measure"],
    accepts=lambda arguments: "form" in arguments or "section" in arguments,
    examples=[
        "What does Apple's 10-K say about tariffs?",
        "What are Nvidia's main risk factors?",
        "What guidance did Oracle give for next quarter?",
        "Why did Nike's gross margin fall, according to management?",
        "How many employees does Costco have, per its annual report?",
        "Is Tesla facing any lawsuits or investigations?",
        "Who are Broadcom's largest customers, and how concentrated is it?",
        "How much was the CEO of Disney paid? Check the proxy",
        "What compensation do Ford's board members and executives get?",
        "When do Boeing's notes and bonds mature, and on what terms?",
        "What do the footnotes give for Target's lease obligations, pensions and commitments?",
        "Which classes of stock does Snap have, and with what votes?",
        "Where are Intel's plants and facilities, and which is it building?",
        "Which acquisitions did Pfizer make?",
        "What drove Amazon's results? Summarise the MD&A",
        "adjusted non-GAAP EBITDA in Uber's earnings release",
        "What is Lockheed's backlog or remaining performance obligations?",
        "How does Visa make money and describe its business and strategy?",
        "Netflix subscribers, same-store sales or other KPIs that it reports",
        "Does Apple depend on a single supplier, by its own account?",
        "How does Salesforce recognise revenue? Find the accounting policy",
        "What restructuring charges, impairments or layoffs did Intel disclose?",
        "How does Delta hedge fuel, currencies and interest rates?",
        "What did Target announce in its 8-K, and how did shareholders vote?",
    ],
)
def search_filings(
    edgar: Edgar,
    ticker: Company,
    query: Annotated[
        str,
        Field(description="A question or key words", max_length=2000),
        Fill("text", before="about, regarding"),
        _RISKS,
        _NO_TOPIC,
    ],
    form: Form = None,
    fiscal_year: ReportYear = None,
    section: Annotated[SectionName | Unset, AnySpelling, Fill("choice", choices=SECTION_CUES)] = None,
    top_k: Annotated[int, Field(description="How many passages, 1 to 20. Default 5", ge=1, le=20)] = 5,
) -> Result:
    """Search the text and tables of a company's SEC filings: risks, strategy, causes, footnotes, guidance, pay.
    By default its latest annual report, quarterly report and earnings release."""
    from finagent.filings.searching import search

    if not any(map(str.isalnum, query)):
        raise InputError("The query is empty. Give a question or key words.")
    found = search(Reports(edgar, ticker), one_line(query), form, fiscal_year, section, top_k)
    cards = [_card(found.filer, passage) for passage in found.passages]
    if not cards:
        # The query is not repeated: a figure in it would then count as having a source.
        cards = [Card(title=f"{found.filer.label} filings", headline="Nothing relevant was found. Try other words.")]
    elif len({passage.accession for passage in found.passages}) > 1:
        # The first card names the whole result in a sheet or a report, so it must not be one filing's.
        cards.insert(0, Card(title=f"{found.filer.label} filings", headline="Passages from more than one filing"))
    cards[-1] = cards[-1].model_copy(update={"notes": [f"Searched: {', '.join(found.searched)}."]})
    return Result(found, cards, [found])


def _card(filer: Filer, passage: Passage) -> Card:
    document = " ".join(filter(None, [passage.form, passage.exhibit, f"to {passage.period}" if passage.period else ""]))
    place = ", ".join(filter(None, [passage.section, passage.page and f"page {passage.page}"]))
    # A heading is the filing's own text, and so is quoted with the rest.
    heading = (passage.heading or "").split(" > ")[-1]
    # Cut from its start, a sentence may seem to say what it does not.
    body = f"… {passage.text}" if passage.text.partition(" ")[0].islower() else passage.text
    text = body if heading in body else f"{heading}\n{body}"
    return Card(
        title=f"{filer.label} {document}, filed {passage.filed}",
        headline=place,
        facts={"Link": passage.link},
        table=quoted("Passage", text, passage.score, passage.weak),
    )
