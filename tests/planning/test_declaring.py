"""A new tool gets direct answers by its declaration alone."""

from typing import Annotated

import pytest

from finagent.language.parameters import Fill, Ticker
from finagent.planning.planner import Planner
from finagent.tools.spec import tool_spec


@tool_spec(group="prices", keywords="previous close", examples=[])
def get_previous_close(ticker: Ticker):
    """The close of the previous session."""


@tool_spec(group="analysis", keywords="mix", examples=[])
def mix(
    weights: Annotated[list[str], Fill("weight")],
    saving: Annotated[float, Fill("amount", every="times", beside="adding")] = 0,
    times: int = 12,
):
    """A mix of funds."""


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What was Nike's previous close?", [("get_previous_close", {"ticker": "Nike"})]),
        ("mix 60% VTI and 40% BND", [("mix", {"weights": ["VTI 60", "BND 40"]})]),
        (
            "mix VTI 60%, BND 40%, adding $50 a week",
            [("mix", {"weights": ["VTI 60", "BND 40"], "saving": 50, "times": 52})],
        ),
        ("mix 60% VTI and BND", []),
        ("mix 60% VTI 40% BND, adding $50", []),
    ],
)
def test_a_declared_tool_is_filled_or_left_alone(question, expected):
    assert Planner([get_previous_close, mix]).plan(question) == expected
