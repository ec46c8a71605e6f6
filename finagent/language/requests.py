"""Requests for a form of answer, a chart or a report, and not for a figure. As in a plan, every word must count."""

from typing import NamedTuple

from finagent.language.phrases import Phrases
from finagent.language.question import Question
from finagent.language.vocabulary import FILLER, JOINERS

_CHART = Phrases("chart, plot, graph, draw, visualise, visualize")
_BESIDE_CHART = Phrases(
    "it, that, this, them, those, these, both, as, make, now, then, out, put, over time, can you, could you, show"
)
_WRITE = Phrases("write, write up, draft, make, create, generate, prepare, produce, build, put together")
_REPORT = Phrases("report, review, write up, write-up, writeup")
_RESEARCH = Phrases("research, research report, research note, deep dive")
_BESIDE_REPORT = Phrases("full, detailed, equity, stock, into, do, can you, could you, that, latest")
_KINDS = Phrases(
    values={
        **dict.fromkeys(("peers", "peer comparison", "against its peers", "competitors", "comps"), "peers"),
        **dict.fromkeys(("earnings", "results", "quarter", "quarterly results"), "earnings"),
        **dict.fromkeys(("portfolio", "my portfolio", "my holdings", "my investments"), "portfolio"),
    }
)


class ReportRequest(NamedTuple):
    playbook: str
    subject: str | None
    """None if the question names none, as in "write a report on it"."""


def beside_chart(question: Question) -> str | None:
    """For "chart it" or "plot that since 2020", its figures and periods. None for any other question."""
    if question.subjects or not _CHART.spans(question.words) or _has_other_words(question, _CHART, _BESIDE_CHART):
        return None
    positions = [at for mention in question.sure for at in question.positions(mention)]
    if not positions:
        return ""
    steering = [span.stop for each in (_CHART, _BESIDE_CHART) for span in each.spans(question.words)]
    start = max((stop for stop in steering if stop <= positions[0]), default=0)
    return question.quote(range(start, positions[-1] + 1))


def report_request(question: Question) -> ReportRequest | None:
    """ "Write a report on Nvidia" is one. "Nvidia's earnings report" asks for the company's own."""
    words = question.words
    is_asked = _RESEARCH.spans(words) or (_WRITE.spans(words) and _REPORT.spans(words))
    if not is_asked or len(question.instruments) > 1 or len(question.sure) > len(question.subjects):
        return None
    if _has_other_words(question, _WRITE, _REPORT, _RESEARCH, _BESIDE_REPORT, _KINDS):
        return None
    kinds = {kind for _, kind in _KINDS.longest(words)}
    if len(kinds) > 1 or ("portfolio" in kinds and question.subjects):
        return None
    return ReportRequest(next(iter(kinds), "company"), next(iter(question.instruments), None))


def _has_other_words(question: Question, *known: Phrases) -> bool:
    spans = [span for each in (*known, FILLER) for span in each.spans(question.words)]
    covered = {at for span in (*spans, *map(question.positions, question.sure)) for at in span}
    return any(at not in covered and word.form not in JOINERS for at, word in enumerate(question.words))
