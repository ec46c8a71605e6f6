import pytest

from finagent.market.service import Market
from finagent.settings import Settings
from tests.support.serpapi import KEY, fake_serpapi
from tests.support.yahoo import fake_yahoo


class Sources:
    """Both made-up services. Each has `requests`, and a `handler` that can be swapped."""

    def __init__(self, serve, yahoo):
        self.yahoo = yahoo
        self.serpapi = serve(lambda request: self.serpapi.handler(request))
        self.serpapi.handler = fake_serpapi

    def market(self, *providers, **more):
        market = {"providers": providers or ("serpapi", "yahoo"), "serpapi_url": self.serpapi.url, "retries": 0}
        return Market(Settings(serpapi_api_key=KEY, market=market | more))


@pytest.fixture
def sources(serve):
    with fake_yahoo() as yahoo:
        yield Sources(serve, yahoo)
