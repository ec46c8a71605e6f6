"""What a section of an annual report says that it did not say a year before, sentence by sentence."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq

from finagent.errors import NoData
from finagent.fetching.records import Record, Value
from finagent.filings import documents
from finagent.filings.items import SectionName
from finagent.filings.records import Filer, Filing
from finagent.filings.reports import Reports
from finagent.filings.text import Text

# The share of their words, in order, that two sentences must have in common for one to be the other reworded.
SAME_SENTENCE = 0.5
# A sentence was split off a longer one, or merged into it, if that has this share of its words, and this many.
PART_OF_SENTENCE, SHORTEST_PART = 0.7, 8
SHORTEST_WRAPPED = 60

_ORDER = ("added", "removed", "reworded", "figures")
# A full stop after an initial or "Inc" ends no sentence.
_SENTENCE_END = re.compile(r"(?<=[.?!])(?<!\b[A-Z]\.)(?<!\bInc\.)(?<!\bNo\.)(?<!\bMr\.)(?<!\bMs\.) (?=[A-Z“\"(])")
_WORD = re.compile(r"\d[\d,.]*\d|\w+")


class Change(Value):
    kind: Literal["added", "removed", "reworded", "figures"]
    """The last is a sentence in which only numbers differ, such as the year."""
    before: str | None = None
    after: str | None = None
    words_changed: int


class Comparison(Record):
    filer: Filer
    section: str
    fiscal_year: int
    filing: Filing
    earlier: Filing
    changes: tuple[Change, ...]
    """By kind, the largest first. Sentences that were added or removed together are one change."""
    unchanged: int
    """How many sentences."""


class _Sentence(NamedTuple):
    paragraph: int
    place: int
    text: str
    words: tuple[str, ...]


def compare(reports: Reports, name: SectionName, fiscal_year: int | None) -> Comparison:
    filing = reports.annual(fiscal_year)
    fiscal_year = reports.fiscal_year(filing)
    earlier = reports.annual(fiscal_year - 1)
    read = [documents.locate(reports, documents.read(reports.edgar, each), name) for each in (filing, earlier)]
    for document, section in read:
        if section.points_to:
            raise NoData(f"{section.label} of the {document.name} only refers to other places. Search it instead.")
    new, old = (_sentences(document.text, section.spans) for document, section in read)
    fresh, gone = _without(new, old), _without(old, new)
    # Against all of the other year, since a sentence may have been split off one that is still there.
    pairs = [(each, _nearest(each, gone) or _nearest(each, old)) for each in fresh]
    reworded = [_rewording(before, after) for after, before in pairs if before]
    kept = {each.before for each in reworded}
    added = _runs([after for after, before in pairs if not before])
    removed = _runs([each for each in gone if each.text not in kept and not _nearest(each, fresh)])
    changes = [
        *(Change(kind="added", after=text, words_changed=len(text.split())) for text in added),
        *(Change(kind="removed", before=text, words_changed=len(text.split())) for text in removed),
        *reworded,
    ]
    return Comparison(
        filer=reports.filer,
        section=read[0][1].label,
        fiscal_year=fiscal_year,
        filing=filing,
        earlier=earlier,
        changes=tuple(sorted(changes, key=lambda each: (_ORDER.index(each.kind), -each.words_changed))),
        unchanged=len(new) - len(fresh),
        **reports.stamp([document.provenance for document, _ in read]),
    )


def _sentences(text: Text, spans: Sequence[range]) -> list[_Sentence]:
    return [
        _Sentence(number, place, sentence, words)
        for number, paragraph in enumerate(_paragraphs([text.lines[at] for span in spans for at in span]))
        for place, sentence in enumerate(_SENTENCE_END.split(paragraph))
        if (words := tuple(_WORD.findall(sentence.lower())))
    ]


def _paragraphs(lines: Sequence[str]) -> Iterator[str]:
    """Without tables. A sentence that the end of a page cut in two is whole again, as pages end elsewhere each year."""
    paragraph = ""
    for line in (line for line in lines if line and not line.startswith("|")):
        is_cut = len(paragraph) > SHORTEST_WRAPPED and not paragraph.rstrip('”")').endswith((".", ":", ";", "?"))
        if is_cut and (line[0].islower() or len(paragraph) > 5 * SHORTEST_WRAPPED):
            paragraph = f"{paragraph} {line}"
        else:
            yield paragraph
            paragraph = line
    yield paragraph


def _without(sentences: Sequence[_Sentence], others: Sequence[_Sentence]) -> list[_Sentence]:
    known = {each.words for each in others}
    return [each for each in sentences if each.words not in known]


def _nearest(sentence: _Sentence, among: Sequence[_Sentence]) -> _Sentence | None:
    """The sentence that it is a rewording of, or a part of."""
    words, choices = sentence.words, [each.words for each in among]
    found = process.extractOne(words, choices, scorer=Indel.normalized_similarity, score_cutoff=SAME_SENTENCE)
    enough = max(math.ceil(len(words) * PART_OF_SENTENCE), SHORTEST_PART)
    found = found or process.extractOne(words, choices, scorer=LCSseq.similarity, score_cutoff=enough)
    return among[found[2]] if found else None


def _rewording(before: _Sentence, after: _Sentence) -> Change:
    old, new = ([word for word in each.words if not word[0].isdigit()] for each in (before, after))
    changed = Indel.distance(before.words, after.words)
    return Change(
        kind="figures" if old == new else "reworded", before=before.text, after=after.text, words_changed=changed
    )


def _runs(sentences: Sequence[_Sentence]) -> list[str]:
    """Those that follow each other in one paragraph, together."""
    runs = groupby(enumerate(sentences), key=lambda pair: (pair[1].paragraph, pair[1].place - pair[0]))
    return [" ".join(each.text for _, each in run) for _, run in runs]
