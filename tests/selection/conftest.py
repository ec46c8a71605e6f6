from functools import cache

import pytest

from finagent import ALL_TOOLS, build_selector
from tests.selection.support import household

_built_in = cache(lambda strategy: build_selector(strategy, ALL_TOOLS))


@pytest.fixture
def tools():
    return household()


@pytest.fixture
def built_in():
    """`built_in(strategy)` is a selector over finagent's tools, built once for all tests."""
    return _built_in
