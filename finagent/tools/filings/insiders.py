"""What a company's insiders bought and sold."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from finagent.errors import InputError, MarketError, NoData
from finagent.fetching.records import noted
from finagent.filings import contact
from finagent.filings.edgar import Edgar
from finagent.filings.filers import NotAFiler
from finagent.filings.reports import Reports
from finagent.language.parameters import Company, End, Start
from finagent.market import spans
from finagent.market.ownership_records import Trade, Trades
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.company.reporting import MOST_LINKS
from finagent.tools.spec import Result, tool_spec

DEFAULT_PERIOD = timedelta(days=90)
ROWS_SHOWN = 12


@dataclass(frozen=True)
class Total:
    shares: float
    value: float | None
    """None unless every trade has a price."""
    insiders: int


@tool_spec(
    group="filings",
    keywords="""insider, insider selling, insider buying, insider trading, insider trade, insider transaction,
        insider activity, insider sale, insider purchase, director dealings""",
    words="buying, selling, bought, sold, buy, sell, buying or selling, been, any, recent, recently, lately, shares",
    examples=[
        "Nvidia insider selling",
        "Are insiders buying Intel?",
        "Has the CEO of Apple sold any shares this year?",
        "Form 4 transactions at Tesla last quarter",
        "Which executives or directors have been dumping Palantir stock?",
        "How much stock did Meta's management buy or sell?",
        "Were the sales at Amazon under a 10b5-1 plan?",
        "director dealings at Tesco",
        "Are the people who run Salesforce cashing out?",
        "Has anyone on Disney's board put their own money into the stock lately?",
        "open-market purchases by officers of Pfizer",
        "Did the CFO or the founder of Snowflake offload shares before earnings?",
        "Are the bosses at Ford net buyers or net sellers?",
        "insider trading activity and option exercises at Oracle",
    ],
)
def get_insider_trades(edgar: Edgar, market: Market, ticker: Company, start: Start = None, end: End = None) -> Result:
    """Shares that a company's officers, directors and large owners bought and sold. By default in the last 90 days."""
    end = end or spans.today()
    start = start or max(end, date.min + DEFAULT_PERIOD) - DEFAULT_PERIOD
    if start > end:
        raise InputError(f"The start {start} is after the end {end}. Give a period in the past.")
    found = _fetch(edgar, market, ticker, start, end)
    trading = [each for each in found.trades if each.is_trading]
    bought, sold = (_total([each for each in trading if each.kind == kind]) for kind in ("purchase", "sale"))
    others = Counter[str]()
    for each in found.trades:
        if not each.is_trading and not each.derivative:
            others[each.kind] += round(each.shares)
    days = _by_day(trading)
    doubt = "" if found.complete else "in part of the period, "
    card = Card(
        title=f"{found.company} insiders, {start} to {end}",
        headline=f"{doubt}{_told('bought', bought)}; {_told('sold', sold)}",
        facts={f"Not trading, {kind}": counted(shares, "share") for kind, shares in others.items()},
        table=_table(days[:ROWS_SHOWN]) if days else None,
        notes=_notes(days),
    )
    totals = {"start": start, "end": end, "currency": "USD", "bought": bought, "sold": sold}
    return Result(dict(found) | totals, [card], [found])


def _fetch(edgar: Edgar, market: Market, ticker: str, start: date, end: date) -> Trades:
    """From the insiders' own forms, or from the market where the SEC has none or may not be asked."""
    from finagent.filings.insiders import NoInsiderForms, insider_trades

    if edgar.sample:
        return _within(market.insiders(ticker), start, end)
    if not edgar.is_ready():
        try:
            return noted(_within(market.insiders(ticker), start, end), f"No forms were read. {contact.MISSING}")
        except MarketError as error:
            raise NoData(f"{error} {contact.MISSING}") from None
    try:
        return insider_trades(Reports(edgar, ticker), start, end)
    except (NotAFiler, NoInsiderForms):
        with suppress(MarketError):
            return _within(market.insiders(ticker), start, end)
        raise


def _within(found: Trades, start: date, end: date) -> Trades:
    kept = found.model_copy(update={"trades": tuple(each for each in found.trades if start <= each.day <= end)})
    first = min((each.day for each in found.trades), default=start)
    if first <= start:
        return kept
    return noted(kept.model_copy(update={"complete": False}), f"The source's list goes back only to {first}.")


def _total(trades: Sequence[Trade]) -> Total:
    values = [each.value for each in trades if each.value is not None]
    value = round(sum(values), 2) if len(values) == len(trades) else None
    return Total(sum(each.shares for each in trades), value, len({each.insider for each in trades}))


def _told(verb: str, total: Total) -> str:
    if not total.shares:
        return f"none {verb}"
    value = f" for {formats.compact(total.value, 'USD')}" if total.value else ""
    return f"{counted(total.insiders, 'insider')} {verb} {counted(total.shares, 'share')}{value}"


def _by_day(trades: Sequence[Trade]) -> list[list[Trade]]:
    """One order is reported as a row for each range of prices."""
    groups: dict[tuple[object, ...], list[Trade]] = {}
    for each in trades:
        groups.setdefault((each.day, each.insider, each.kind, each.security), []).append(each)
    return list(groups.values())


def _notes(days: Sequence[Sequence[Trade]]) -> list[str]:
    """A row's own link is lost where the card is shown as plain text."""
    notes = [f"The table has the latest {ROWS_SHOWN} of {len(days)} rows."] if len(days) > ROWS_SHOWN else []
    forms = {each.link: f"Form {each.form} filed {each.filed}: {each.link}" for each, *_ in days if each.form}
    more = [f"The data has the links of {counted(len(forms) - MOST_LINKS, 'earlier form')}."]
    return [*notes, *list(forms.values())[:MOST_LINKS], *(more if len(forms) > MOST_LINKS else [])]


def _table(days: Sequence[Sequence[Trade]]) -> Table:
    rows = []
    for trades in days:
        first, total = trades[0], _total(trades)
        rows.append(
            [
                str(first.day),
                f"{first.insider} ({first.role})" if first.role else first.insider,
                f"{first.kind}, under a plan" if first.planned else first.kind,
                formats.exact(total.shares),
                formats.price(total.value and total.value / total.shares, "USD"),
                formats.compact(total.value, "USD"),
            ]
        )
    links = [trades[0].link for trades in days if trades[0].link]
    return Table(columns=["Day", "Insider", "Trade", "Shares", "Average price", "Value"], rows=rows, links=links)
