"""Questions that are near one that was not understood, and that the planner does answer."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from finagent.language.mentions import replaced
from finagent.language.question import Question
from finagent.language.reader import read
from finagent.language.words import terms
from finagent.planning.doubts import Doubt
from finagent.planning.planner import Planner

MOST = 3
MOST_WORDS_DROPPED = 3


def near_questions(
    planner: Planner, question: Question, doubt: Doubt, ranking: Sequence[str], can_serve: Callable[[str], bool]
) -> list[str]:
    """`ranking` has the nearest tools first. A tool that lacks the user's data cannot serve."""
    nearest = dict.fromkeys([doubt.tool, *ranking])
    names = [name for name in nearest if name in planner.tools and can_serve(name)]
    found = [text for text in _reworded(question, doubt) if _works(planner, text, can_serve)][:MOST]
    served = {planner.plan(text)[0].tool for text in found}
    for name in names:
        if name not in served and len(found) < MOST:
            found += islice(working_examples(planner, name, question), 1)
    return found


def working_examples(planner: Planner, tool: str, question: Question) -> Iterator[str]:
    """A tool's own examples, about the question's subject, those that share most words with it first."""
    asked = set(terms(question.masked))
    for example in sorted(planner.tools[tool].spec.examples, key=lambda text: -len(asked.intersection(terms(text)))):
        text = read(example).about(question.instruments[0]) if question.instruments else example
        if {call.tool for call in planner.plan(text)} == {tool} and text != question.text:
            yield text


def _reworded(question: Question, doubt: Doubt) -> Iterator[str]:
    """The question with each meaning of a vague period, and then without what was not understood."""
    for mention in question.sure:
        for meaning in mention.readings.get("vague", ()):
            yield replaced(question.text, {mention: meaning})
    # A sum without its qualifier would only be a wrong sum.
    is_sum = question.kinds & {"amount", "rate"}
    if not is_sum and 0 < sum(map(len, doubt.unexplained)) <= MOST_WORDS_DROPPED:
        yield question.without_words(doubt.unexplained)


def _works(planner: Planner, text: str, can_serve: Callable[[str], bool]) -> bool:
    calls = planner.plan(text)
    return bool(calls) and all(can_serve(call.tool) for call in calls)
