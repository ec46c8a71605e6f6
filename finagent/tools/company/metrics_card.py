"""The one card of `get_metrics`: a figure with its working, or a table that fits a screen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from finagent.errors import FinagentError
from finagent.fetching.records import Record
from finagent.filings.company_books import CompanyBooks
from finagent.finance.measures import MEASURES, Formula, in_words
from finagent.finance.measures.books import FiscalPeriod
from finagent.finance.measures.table import term_in_words
from finagent.finance.measures.working import Working
from finagent.tools import formats
from finagent.tools.cards import Card, Table
from finagent.tools.company import reporting
from finagent.tools.company.metrics_chart import metrics_chart
from finagent.tools.series import grouped

MOST_COLUMNS = 6
"""Of figures, beside their names, in 80 characters."""
MOST_EXPLAINED = 3
MOST_CITED = 2


@dataclass(frozen=True)
class Measured:
    company: CompanyBooks
    lines: Sequence[tuple[FiscalPeriod, Sequence[Working]]]
    """Newest first."""
    first: FiscalPeriod
    """Where the range starts."""
    missing: str
    market_records: Sequence[Record]

    @property
    def ticker(self) -> str:
        return self.company.listing.ticker

    @property
    def workings(self) -> list[Working]:
        return [working for _, workings in self.lines for working in workings]

    @property
    def records(self) -> list[Record]:
        # What a provider says of its own ratios does not bear on ours.
        prices = [each if each.stale else each.model_copy(update={"notes": ()}) for each in self.market_records]
        return [*self.company.records, *prices]


def is_compound(key: str) -> bool:
    return any(term.at == "first" for term in Formula(MEASURES[key].formula).terms)


def metrics_card(
    found: Sequence[Measured],
    keys: Sequence[str],
    medians: Mapping[str, float],
    median_label: str,
    failed: Mapping[str, FinagentError],
) -> Card:
    notes = [*(f"{name} is left out. {error}" for name, error in failed.items()), *_notes(found)]
    chart = metrics_chart({each.ticker: each.workings for each in found})
    if len(found) > 1:
        table = _table(found, keys, medians, median_label)
        return Card(title=f"Metrics of {len(found)} companies", table=table, chart=chart, notes=notes)
    [only] = found
    title, latest = only.company.listing.label, only.workings[0]
    if len(keys) > 1:
        return Card(title=f"{title} metrics", table=_table(found, keys, {}, ""), chart=chart, notes=notes)
    title = f"{title} {MEASURES[latest.key].label}, {_when(only, latest)}"
    if len(only.lines) > 1:
        table = _table(found, keys, {}, "")
        return Card(title=title, headline=_headline(latest), table=table, chart=chart, notes=notes)
    return Card(title=title, headline=_headline(latest), facts=_facts(latest), notes=notes)


def _when(measured: Measured, working: Working) -> str:
    period = working.period
    if is_compound(working.key):
        return f"{measured.first.name} to {period.name}"
    if period.is_current and MEASURES[working.key].kind == "market":
        return "now"
    if period.length == "ttm":
        return f"at {period.end}" if MEASURES[working.key].kind == "balance" else f"twelve months to {period.end}"
    name = period.name if period.name != period.label else "quarter"
    return f"{name} (ended {period.end})" if period.end else name


def _headline(working: Working) -> str:
    if working.value is None:
        return "not meaningful" if working.is_meaningless else formats.UNKNOWN
    unit = working.currency or {"days": "days", "count": "shares"}.get(MEASURES[working.key].unit, "")
    return f"{reporting.cell(working)} {unit}"


def _amount(working: Working) -> float:
    """Its size if it is money or a count, and else 0."""
    return abs(working.value or 0) if MEASURES[working.key].unit in ("money", "count") else 0


def _decimals(workings: Iterable[Working]) -> int:
    """Of millions, for amounts that stand together: as few as leave each of them exact, or with three digits."""
    millions = [amount / 1e6 for working in workings if (amount := _amount(working)) >= 1e6]
    if max(millions, default=0) < 1000:
        return 2
    smallest = min((each for each in millions if not each.is_integer()), default=100)
    return 0 if smallest >= 100 else 1 if smallest >= 10 else 2


def _in_full(working: Working, decimals: int) -> str:
    """In millions, as filings print them."""
    if working.value is not None and _amount(working) >= 1e6:
        return f"{formats.number(working.value / 1e6, decimals)}M"
    return reporting.cell(working)


def _facts(working: Working) -> dict[str, str]:
    """What the figure was worked out from, or how the filing gives it."""
    facts: dict[str, str] = {}
    decimals = _decimals(step for step in working.steps() if step.key in MEASURES)
    for step in working.steps():
        for term, each in step.inputs.items():
            name = term_in_words(term)
            is_measure = term.key in MEASURES
            text = f"{_in_full(each, decimals)} {each.currency or ''}" if is_measure else f"{each.value:g}"
            facts.setdefault(name[0].upper() + name[1:], text)
    if working.reported and working.reported.tag:
        facts |= {"In full": f"{_in_full(working, decimals)} {working.currency or ''}", "Tag": working.reported.tag}
    return facts


def _table(found: Sequence[Measured], keys: Sequence[str], medians: Mapping[str, float], median_label: str) -> Table:
    """A row for each company and period. If only the other way round fits the screen, a column for each."""
    alone, decimals = len(found) == 1, _decimals(found[0].workings)
    currencies = {
        key: {each.currency for one in found for each in one.workings if each.key == key and each.currency}
        for key in keys
    }

    def cell(working: Working | None) -> str:
        if working is None:
            return ""
        text = _in_full(working, decimals) if alone else reporting.cell(working)
        return f"{text} {working.currency or ''}" if len(currencies[working.key]) > 1 else text

    labels = [
        f"{MEASURES[key].label} ({min(currencies[key])})" if len(currencies[key]) == 1 else MEASURES[key].label
        for key in keys
    ]
    columns = [*(["Period", "Ended"] if alone else ["Company", "Period"]), *labels]
    rows, links = [], []
    for one in found:
        for period, workings in one.lines:
            by_key = {working.key: working for working in workings}
            names = [period.name, str(period.end or "")] if alone else [one.ticker, _period(period)]
            rows.append([*names, *(cell(by_key.get(key)) for key in keys)])
            links.append(next((each.link for each in reporting.cited(workings)), ""))
    if medians:
        cells = [reporting.shown(medians[key], MEASURES[key]) if key in medians else "" for key in keys]
        rows.append([median_label, "", *cells])
    if len(rows) <= MOST_COLUMNS + 1 and len(keys) > min(len(rows), MOST_COLUMNS - 2):
        turned = list(zip(columns, *rows, strict=True))
        return Table(columns=turned[0], rows=turned[1:])
    return Table(columns=columns, rows=rows, links=links if any(links) else ())


def _period(period: FiscalPeriod) -> str:
    if period.length == "ttm":
        return f"TTM {period.label}"
    return period.name if period.name == period.label or not period.end else f"{period.name} {period.label}"


def _notes(found: Sequence[Measured]) -> list[str]:
    notes = _gap_notes(found)
    for one in found:
        who = _who(one, found)
        notes += [who + note for note in one.company.notes]
        notes += reporting.source_notes(one.workings, who)
        if one.missing:
            notes.append(f"{who}Missing from the source: {one.missing}. {one.company.advice}")
    return [*notes, *_formula_notes(found), *_filing_notes(found)]


def _who(one: Measured, found: Sequence[Measured]) -> str:
    return f"{one.ticker}: " if len(found) > 1 else ""


def _formula_notes(found: Sequence[Measured]) -> list[str]:
    workings = [working for one in found for working in one.workings]
    steps = [step for working in workings for step in working.steps()]
    # The formulas behind a wide table's would fill a screen. The data has them.
    explained = steps if len({working.key for working in workings}) <= MOST_EXPLAINED else workings
    formulas = [f"{MEASURES[each.key].label} = {in_words(each.formula)}" for each in explained if each.formula]
    notes = ["; ".join(dict.fromkeys(formulas)) + "."] if formulas else []
    ranges = {
        one.ticker: f"{one.first.name} to {each.period.name}"
        for one in found
        for each in one.workings
        if is_compound(each.key) and each.value is not None
    }
    notes += [f"The CAGR of {tickers} runs from {span}." for span, tickers in grouped(ranges).items()]
    priced = [each for each in steps if each.key in MEASURES and MEASURES[each.key].kind == "market" and each.value]
    if any(not each.period.is_current for each in priced):
        notes.append("Past periods are at the share price on their last day.")
    return notes


def _filing_notes(found: Sequence[Measured]) -> list[str]:
    """Those of many companies would bury the table, so they are left to the data."""
    if len(found) <= MOST_CITED:
        notes = [note for one in found for note in reporting.basis_notes(one.workings, _who(one, found))]
        return notes + reporting.citation_notes(reporting.cited(each for one in found for each in one.workings))
    if adjusted := ", ".join(one.ticker for one in found if reporting.basis_notes(one.workings)):
        return [f"Some figures of {adjusted} are derived, restated or adjusted for a split. The data says which."]
    return []


def _gap_notes(found: Sequence[Measured]) -> list[str]:
    """Why a cell has no figure, or one of another period. Each reason is given once, with all that it applies to."""
    cells: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for one in found:
        for period, workings in one.lines:
            for working in workings:
                if remark := _remark(working, period):
                    cells[remark][one.ticker].append(MEASURES[working.key].label)
    notes = []
    for remark, labels in cells.items():
        tickers: dict[str, list[str]] = defaultdict(list)
        for ticker, names in labels.items():
            tickers[", ".join(dict.fromkeys(names))].append(ticker)
        which = "; ".join(
            names if len(found) == 1 else f"{names} of {', '.join(who)}" for names, who in tickers.items()
        )
        notes.append(f"{which}: {remark}.")
    return notes


def _remark(working: Working, period: FiscalPeriod) -> str:
    if working.value is None:
        return f"{'not meaningful' if working.is_meaningless else 'unknown'}, as {working.reason}"
    if working.period.length != period.length and not is_compound(working.key):
        return "for the last fiscal year, as the source has too few quarters"
    is_providers = not (working.formula or working.reported) and MEASURES[working.key].kind != "market"
    return "the provider's own figure" if is_providers else ""
