"""A company's competitors."""

from finagent.language.parameters import Company
from finagent.market.service import Market
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec


@tool_spec(
    group="company",
    keywords="""peer, competitor, rival, competition, compete, similar, similar to, companies like, stocks like, comps,
        comparable, comparables, alternatives, same industry, same sector, up against, line of business, same business,
        same space, go up against""",
    words="""who, which, main, top, closest, companies, other, group, some, as, against, industry, name, a few, else,
        firms, key, direct, major, listed, stocks""",
    lists_others=True,
    examples=[
        "Who are Nvidia's competitors?",
        "companies similar to Costco",
        "Tesla peers",
        "Who does Airbus compete with?",
        "other stocks in the same industry as Pfizer",
        "main rivals of Infosys",
        "What are some alternatives to Visa?",
        "I like Nike, what else is in that space?",
        "comps for Salesforce",
        "Who is Netflix up against?",
        "Who else makes or sells the same things as Deere?",
    ],
)
def get_peers(market: Market, ticker: Company) -> Result:
    """Competitors: other companies in the same industry."""
    listing = market.resolve(ticker)
    peers = market.peers(listing)
    rows = [[each.name, each.symbol, each.currency or ""] for each in peers.listings[:8]]
    card = Card(title=f"Peers of {listing.label}", table=Table(columns=["Name", "Symbol", "Currency"], rows=rows))
    return Result({"listing": listing} | dict(peers), [card], [peers])
