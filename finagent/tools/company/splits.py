"""The splits that a share or a fund has had."""

from finagent.errors import NoData
from finagent.language.parameters import End, Security, Start
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

MAX_ROWS = 15


@tool_spec(
    group="company",
    keywords="split, stock split, share split, reverse split, split history",
    words="when, last, ever, history, how many times, had, has, its stock, its shares, ratio, past, recent, any",
    examples=[
        "Nvidia stock split history",
        "When did Apple last split?",
        "Has Berkshire ever split its shares?",
        "What was the ratio of Tesla's split in 2022?",
        "Did Citigroup do a reverse split?",
        "How many shares would one Microsoft share from the IPO be today?",
        "past corporate actions of Amazon",
        "Was there a 10-for-1 at Broadcom, and on what date?",
        "Why did my number of Chipotle shares jump fifty-fold overnight?",
        "share consolidations and bonus issues of Reliance",
        "split factor for adjusting old Alphabet prices",
    ],
)
def get_splits(market: Market, ticker: Security, start: Start = None, end: End = None) -> Result:
    """Past stock splits of a share or fund, with dates and ratios."""
    history = market.history(ticker, Span.of("MAX", start, end), full=True)
    if history.splits is None:
        raise NoData(
            f"The source that answered lists no splits for {history.listing.label}; Yahoo does. "
            "Add yahoo to the providers, or try again later."
        )
    splits, days = history.splits, f"from {history.points[0].day} to {history.points[-1].day}"
    rows = [[str(split.day), formats.split_ratio(split.value)] for split in reversed(splits[-MAX_ROWS:])]
    card = Card(
        title=f"{history.listing.label} splits",
        headline=f"{len(splits)} {days}, the last {rows[0][1]} on {rows[0][0]}" if splits else f"none {days}",
        table=Table(columns=["Date", "New shares for old"], rows=rows) if len(rows) > 1 else None,
        notes=["The source also lists a spin-off as a split, with an odd ratio."] if splits else [],
    )
    return Result({"listing": history.listing, "splits": splits}, [card], [history])
