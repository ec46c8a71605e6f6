"""Who owns a company."""

from collections.abc import Sequence

from finagent.language.parameters import Company
from finagent.market.ownership_records import Holder
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

# The title and the number of rows of each table.
LISTS = {"institution": ("Institutions", 10), "fund": ("Funds", 5), "insider": ("Insiders, held directly", 5)}


@tool_spec(
    group="company",
    keywords="""holder, shareholder, stockholder, ownership, who owns, owner, institutional ownership,
        institutional holder, institutional investor, insider ownership, ownership structure""",
    words="who, top, largest, biggest, major, main, institutional, the most, of the stock, shares",
    lists_others=True,
    examples=[
        "Who owns Apple?",
        "Nvidia's largest shareholders",
        "How much of Tesla do institutions hold?",
        "What percentage of Meta is owned by insiders?",
        "How big is Vanguard's stake in Microsoft?",
        "Which mutual funds hold the most Palantir?",
        "ownership structure of Nike",
        "Did BlackRock add to or trim its position in Intel?",
        "Who are the biggest investors in Uber?",
        "Which hedge funds and asset managers are in Snowflake?",
        "Who controls Oracle, and how much does the founder still have?",
        "institutional ownership and 13F holders of Pfizer",
        "Does Berkshire have a stake in Chevron?",
        "Who is on the share register of Disney?",
        "Is Ford mostly in the hands of big money or of retail investors?",
    ],
)
def get_holders(market: Market, ticker: Company) -> Result:
    """A company's largest shareholders: institutions, funds and insiders."""
    found = market.holders(ticker)
    summary = Card(
        title=f"{found.listing.label} holders",
        facts={
            "Held by institutions": formats.percent(found.institutions_pct),
            "Institutions": formats.number(found.institutions, 0),
            "Held by insiders": formats.percent(found.insiders_pct),
        },
    )
    by_kind = {kind: [each for each in found.holders if each.kind == kind] for kind in LISTS}
    return Result(found, [summary, *(_card(kind, holders) for kind, holders in by_kind.items() if holders)], [found])


def _card(kind: str, holders: Sequence[Holder]) -> Card:
    title, most = LISTS[kind]
    columns = ["Holder", "As of", "Shares"] if kind == "insider" else ["Holder", "As of", "Shares", "Held", "Change"]
    rows = [
        [
            each.name,
            str(each.reported or formats.UNKNOWN),
            formats.compact(each.shares),
            formats.percent(each.held_pct),
            formats.percent(each.change_pct, signed=True),
        ][: len(columns)]
        for each in holders[:most]
    ]
    notes = ["A fund's shares are also counted under the institution that runs it."] if kind == "fund" else []
    return Card(title=title, table=Table(columns=columns, rows=rows), notes=notes)
