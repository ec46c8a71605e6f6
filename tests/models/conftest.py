from functools import partial

import pytest

from tests.agent.conftest import no_certificates, ollama, openai, price  # noqa: F401
from tests.support.providers import HOSTED, PROVIDERS


@pytest.fixture(params=PROVIDERS, ids=lambda kind: kind.__name__)
def provider(request, serve):
    """Starts a strict server, once for each real client."""
    return partial(request.param, serve)


@pytest.fixture(params=HOSTED, ids=lambda kind: kind.__name__)
def hosted(request, serve):
    return partial(request.param, serve)
