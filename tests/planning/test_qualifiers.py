"""A qualifier put into an answerable question must change the call rightly, or leave the question unanswered."""

import random
from itertools import pairwise

import pytest

from finagent.language.reader import read
from finagent.planning.planner import Planner
from finagent.tools.builtin import builtin_specs

PLANNER = Planner(builtin_specs().values())
QUESTIONS = [
    "${amount} at {rate}% for {years} years",
    "What will ${amount} grow to at {rate}% over {years} years?",
    "${small} a month at {rate}% for {years} years",
    "Monthly payment on a ${amount} mortgage at {rate}% for {years} years",
    "loan ${amount} {rate}% {years} years",
    "How much do I need to save each month to reach ${amount} in {years} years at {rate}%?",
    "How long to reach ${amount} saving ${small} a month at {rate}%?",
    "${amount} at {rate}% compounded quarterly for {years} years",
    "bought at ${small}, sold at ${amount}, return",
    "If I had invested ${amount} in Apple in 2015, what would it be worth now?",
    "Apple return over {years} years",
    "Apple price",
    "Nike dividend yield",
]
# The arguments that would show each qualifier to have been understood. With none, there must be no call.
QUALIFIERS = {
    "per week": [{"payments_per_year": 52}],
    "weekly": [{"payments_per_year": 52}],
    "fixed for": [],
    "half": [],
    "half of": [],
    "after": [],
    "after tax": [],
    "in real terms": [],
    "interest-only": [],
    "not": [],
    "in euros": [{"currency": "EUR"}],
    "plus €50": [],
}


def places(text):
    """Between any two words that are not of one mention, and at the end."""
    question = read(text)
    inside = {at for mention in question.sure for at in range(mention.start + 1, mention.end)}
    gaps = [first.end for first, _ in pairwise(question.words) if text[first.end] in " ,"]
    return [at for at in gaps if at not in inside] + [len(text.rstrip("?"))]


@pytest.mark.parametrize("template", QUESTIONS)
def test_a_qualifier_changes_the_call_or_stops_it(template):
    pick = random.Random(template)
    text = template.format(
        amount=f"{pick.randrange(20, 900) * 1000:,}",
        small=pick.randrange(1, 9) * 100,
        rate=pick.randrange(20, 90) / 10,
        years=pick.choice([2, 3, 5, 10]),
    )
    assert PLANNER.plan(text), text
    gaps = places(text)
    for qualifier, signs in QUALIFIERS.items():
        for at in pick.sample(gaps, min(len(gaps), 4)):
            changed = f"{text[:at]} {qualifier}{text[at:]}"
            # What a sum has grown to "after" some years is what it grows to over them.
            if qualifier == "after" and text[:at].endswith((" for", " over")) and "mortgage" not in text:
                continue
            for call in PLANNER.plan(changed):
                assert any(sign.items() <= call.arguments.items() for sign in signs), f"{changed}: {call}"
