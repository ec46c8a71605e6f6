"""The cards of a portfolio's exposure, lots and income."""

from calendar import month_abbr
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING

from finagent.tools import formats
from finagent.tools.amounts import counted
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.personal.shared import leaving_out, money

if TYPE_CHECKING:
    from finagent.portfolio.analysis.exposure import Exposure
    from finagent.portfolio.analysis.gains import Gains, LotGain, Totals
    from finagent.portfolio.analysis.income import Income

MAX_ROWS = 15
MAX_NAMED = 6


def exposure(result: "Exposure") -> list[Card]:
    def weights(by: str) -> dict[str, float]:
        return {row.name: row.weight_pct for row in result.rows if row.by == by}

    spread = result.concentration
    headline = (
        f"the largest of {counted(spread.holdings, 'holding')} is {formats.percent(spread.largest_pct)} of what is "
        f"invested, and they are as concentrated as {formats.number(spread.effective_holdings, 1)} equal ones"
    )
    facts = {
        "Value": money(result.value, result.currency),
        "Holdings": _shares(weights("holding").items()),
        "Largest 5": formats.percent(spread.top_5_pct if spread.holdings > 5 else None),
        "Largest 10": formats.percent(spread.top_10_pct if spread.holdings > 10 else None),
        **{f"By {by}": _shares(weights(by).items()) for by in ("class", "sector", "country", "currency")},
        "Fund overlap": _shares(result.overlap_pct.items(), most=3),
    }
    companies = weights("company")
    rows = [
        [company, formats.percent(sum(through.values())), _shares(through.items(), most=3)]
        for company, through in list(result.held_through.items())[:5]
    ]
    if companies.keys() - weights("holding").keys() or rows:
        facts["Companies, with funds"] = _shares(companies.items(), most=5, with_rest=False)
    card = Card(
        title="Portfolio exposure",
        headline=headline + leaving_out(result.left_out),
        facts=facts,
        chart=Chart.bars("By sector", "%", weights("sector"), signed=False),
        table=Table(columns=["Held more than once", "Weight", "Through"], rows=rows) if rows else None,
    )
    return [card]


def _shares(weights: Iterable[tuple[str, float]], most: int = MAX_NAMED, *, with_rest: bool = True) -> str:
    """The largest, and always the part that is unknown."""
    weights = list(weights)
    named = [each for at, each in enumerate(weights) if at < most or each[0] == formats.UNKNOWN]
    text = ", ".join(f"{name} {formats.percent(pct)}" for name, pct in named)
    more = len(weights) - len(named)
    return (f"{text}, and {more} more" if more and with_rest else text) or formats.UNKNOWN


def gains(result: "Gains") -> list[Card]:
    held, sold = ([row for row in result.rows if row.status == status] for status in ("held", "sold"))
    currency, period = result.currency, _period(result.start, result.end)
    years = [
        [str(year), *(money(each, signed=True) for each in (sums.short_term, sums.long_term, sums.gain))]
        for year, sums in result.realised_by_year.items()
    ]
    by_year = Table(columns=["Year", "Short term", "Long term", f"All ({currency})"], rows=years) if years else None
    several_accounts = len({row.account for row in result.rows}) > 1
    realised = _gains_card("Realised gains", result.realised, sold, currency, period)
    if period and len(years) <= 1:
        cards = [_with_lots(realised, sold, currency, several_accounts)]
    else:
        cards = [realised.model_copy(update={"table": by_year})]
    if held:
        unrealised = _gains_card("Unrealised gains", result.unrealised, held, currency)
        cards.insert(0, _with_lots(unrealised, held, currency, several_accounts))
    cards[-1] = cards[-1].model_copy(update={"facts": cards[-1].facts | {"Method": result.method}})
    return cards


def _gains_card(title: str, sums: "Totals | None", lots: Sequence["LotGain"], currency: str, period: str = "") -> Card:
    if sums is None:
        return Card(title=title, headline=f"not known from your files{period}")
    if not lots:
        return Card(title=title, headline=f"none, as no sale is on record{period}")
    unknown = dict.fromkeys(f"lots of {row.symbol}" for row in lots if row.gain is None)
    facts = {
        "Short term": money(sums.short_term, currency, signed=True),
        "Long term": money(sums.long_term, currency, signed=True),
        "Term not known": money(sums.unknown_term or None, currency, signed=True),
    }
    if losses := [row.gain for row in lots if row.gain and row.gain < 0]:
        facts["Of which losses"] = f"{money(sum(losses), currency)} in {counted(len(losses), 'lot')}"
    return Card(
        title=title, headline=money(sums.gain, currency, signed=True) + period + leaving_out(unknown), facts=facts
    )


def _with_lots(card: Card, lots: Sequence["LotGain"], currency: str, with_account: bool) -> Card:
    if not lots:
        return card
    largest = sorted(lots, key=lambda row: -abs(row.gain or 0))[:MAX_ROWS]
    rows = [
        [
            f"{row.symbol} ({row.account})" if with_account else row.symbol,
            formats.exact(round(row.quantity, 4)),
            str(row.acquired or formats.UNKNOWN),
            f"{row.sold}, {row.term}" if row.sold else _term(row),
            money(row.value),
            money(row.gain, signed=True),
        ]
        for row in sorted(largest, key=lambda row: (row.symbol, row.account, row.acquired or date.min))
    ]
    outcome = ("Sold", "Proceeds") if lots[0].sold else ("Term", "Value")
    columns = ["Holding", "Quantity", "Acquired", *outcome, f"Gain ({currency})"]
    facts = {"Listed": f"the {MAX_ROWS} largest gains and losses of {len(lots):,} lots"} if lots[MAX_ROWS:] else {}
    return card.model_copy(update={"table": Table(columns=columns, rows=rows), "facts": card.facts | facts})


def _term(lot: "LotGain") -> str:
    return f"long from {lot.long_term_from}" if lot.long_term_from else lot.term


def income(result: "Income") -> list[Card]:
    currency, period = result.currency, _period(result.start, result.end)
    years = [
        [str(year), *map(money, (sums.dividends, sums.interest, sums.tax, sums.net))]
        for year, sums in result.received_by_year.items()
    ]
    columns = ["Year", "Dividends", "Interest", "Tax withheld", f"Net ({currency})"]
    payers = sorted((row for row in result.rows if row.received), key=lambda row: -(row.received or 0))[:MAX_NAMED]
    total = f"{money(result.received.net, currency)} net" if result.received else "not known from your files"
    received = Card(
        title="Income received",
        headline=total + period,
        facts={"Most from": ", ".join(f"{row.symbol} {money(row.received)}" for row in payers) or formats.UNKNOWN},
        table=Table(columns=columns, rows=years) if years else None,
    )
    if period:
        return [received]
    paying = [row for row in result.rows if row.expected]
    rows = [
        [row.symbol, money(row.expected), formats.percent(row.yield_pct), str(row.payments_a_year)]
        for row in paying[:MAX_ROWS]
    ]
    headline = f"about {money(result.expected, currency)} over the next twelve months{leaving_out(result.left_out)}"
    months = {month_abbr[month]: result.expected_by_month.get(month, 0) for month in range(1, 13)}
    expected = Card(
        title="Income expected",
        headline="not known" if result.expected is None else headline,
        facts={
            "Yield": formats.percent(result.expected_yield_pct),
            "Listed": f"the largest {MAX_ROWS} of {len(paying)}" if paying[MAX_ROWS:] else formats.UNKNOWN,
        },
        chart=Chart.columns("By month of the ex-date", currency, {"Expected": months}) if rows else None,
        table=Table(columns=["Holding", f"Expected ({currency})", "Yield", "Payments"], rows=rows) if rows else None,
    )
    return [expected, received]


def _period(start: date | None, end: date | None) -> str:
    return (f" from {start}" if start else "") + (f" to {end}" if end else "")
