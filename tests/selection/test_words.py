from math import log

import pytest

from finagent.language.bm25 import BM25
from finagent.language.words import Speller, terms


def test_terms_take_identifiers_apart_and_drop_what_says_nothing():
    assert terms("What are the getHTTPPrices for 2024's top_ETFs?") == ["get", "http", "price", "top", "etf"]


def test_bm25_agrees_with_the_formula():
    scores = BM25([["a", "a", "b"], ["b"], []], k1=1.5, b=0.75).scores(["a", "a", "unknown"])
    idf = log(1 + (3 - 1 + 0.5) / (1 + 0.5))
    assert scores.tolist() == pytest.approx([idf * 2 * 2.5 / (2 + 1.5 * (0.25 + 0.75 * 3 / (4 / 3))), 0, 0])


@pytest.mark.parametrize(
    ("typed", "repaired"),
    [("the prcie", "the price"), ("opne", "open"), ("a prize", "a prize"), ("zzzz", "zzzz")],
)
def test_the_speller(typed, repaired):
    assert Speller("price open one one", lambda word: word == "prize").repair(typed) == repaired


def test_the_speller_leaves_the_stretches_it_is_told_to():
    assert Speller("price", lambda word: False).repair("pryce prcie", keep=[(0, 5)]) == "pryce price"
