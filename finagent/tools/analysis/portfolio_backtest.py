"""What a mix of investments would have become. It reads nothing of the user's own portfolio."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from finagent.errors import FinagentError, InputError, NoData
from finagent.finance.backtest import MAX_DAYS_TO_FIRST_CLOSE, check_amounts
from finagent.finance.performance import measure
from finagent.language.parameters import End, Fill, FirstDay
from finagent.market import spans
from finagent.market.currencies import major
from finagent.market.rates import currency_code
from finagent.market.records import History
from finagent.market.service import Market, in_parallel
from finagent.market.spans import Span
from finagent.tools import formats, series
from finagent.tools.amounts import MONTHLY, PAYING_IN, Lenient
from finagent.tools.analysis.backtest import ASSUMED_AMOUNT
from finagent.tools.cards import Card, Table
from finagent.tools.charts import Chart
from finagent.tools.personal.return_cards import drawdown, signed
from finagent.tools.personal.shared import money
from finagent.tools.spec import Result, tool_spec
from finagent.tools.weights import ASSET_CLASSES, MAX_WEIGHTS, Weighted, read_weights

if TYPE_CHECKING:
    from finagent.finance.returns import Array
    from finagent.portfolio.analysis.daily import Daily
    from finagent.portfolio.prices import Prices

_MONTHS = {"never": None, "monthly": 1, "quarterly": 3, "annual": 12}
_OTHER_NAMES = {"none": "never", "no": "never", "yearly": "annual", "annually": "annual"}
_OFTEN = {"monthly": "monthly, every month", "quarterly": "quarterly, every quarter", "annual": "annually, yearly"}
_REBALANCING = {
    value: ", ".join(f"rebalanced {when}, rebalancing {when}" for when in words.split(", ")) + f", {value} rebalancing"
    for value, words in _OFTEN.items()
} | {"never": "never rebalanced, no rebalancing, without rebalancing, buy and hold"}

_LUMP_SUM = Fill("amount", beside=f"{PAYING_IN}, backtest, lump sum, starting with")
_MONTHLY = replace(MONTHLY, beside=f"{MONTHLY.beside}, backtest")
_Weights = Annotated[
    list[str],
    Field(description="Percent by symbol, summing to 100: ['VTI 60', 'BND 40']", min_length=1, max_length=MAX_WEIGHTS),
    Weighted,
    Fill("weight"),
]
_Rebalance = Annotated[
    Literal["never", "monthly", "quarterly", "annual"],
    BeforeValidator(lambda value: _OTHER_NAMES.get(text := str(value).strip().lower(), text)),
    Fill("choice", choices=_REBALANCING),
]


def _is_clear(arguments: Mapping[str, Any]) -> bool:
    """A sum invested "in 2015" may have been held for that year, or ever since."""
    start, end = (str(arguments.get(name, ""))[:4] for name in ("start", "end"))
    return not ("amount" in arguments and end and start == end)


@tool_spec(
    group="analysis",
    keywords="backtest, back test, simulate, if i had, had i, what if, would have, would be worth",
    words="portfolio, mix, allocation, invested, put, into, held, worth, be worth, done, performed, returned, and",
    accepts=_is_clear,
    examples=[
        "Backtest 60% VTI and 40% BND since 2015",
        "How would a 60/40 portfolio of stocks and bonds have done over the last ten years?",
        "What if I had put 500 a month into 80% VOO and 20% QQQ from 2018?",
        "Simulate an equal-weight basket of Apple, Microsoft and Nvidia, rebalanced quarterly",
        "How did the three-fund portfolio hold up in 2022?",
        "Historical return and worst drawdown of a mix of SPY, TLT and GLD",
        "Would adding 5% bitcoin to an index fund have helped?",
        "Does rebalancing every year beat buy and hold for this allocation?",
        "growth of 10,000 in the all weather or permanent portfolio",
        "Had I split 50,000 evenly between gold and the Nasdaq in 2010, where would I be?",
        "How would half US shares, a quarter international and a quarter Treasuries have fared through 2008?",
        "Test this asset allocation on past data: VTI 50, VNQ 20, BND 30",
        "past performance of a lazy model portfolio of ETFs",
        "Which did better historically, an 80/20 or a 50/50 blend?",
        "What was the worst year for a combination of two thirds equities and one third bonds?",
    ],
)
def backtest_portfolio(
    market: Market,
    weights: _Weights,
    start: Annotated[FirstDay, Fill("start")] = None,
    end: End = None,
    amount: Annotated[float, Field(description="Lump sum at the start"), Lenient, _LUMP_SUM] = 0,
    monthly_amount: Annotated[float, Field(description="Invested each month, default 0"), Lenient, _MONTHLY] = 0,
    rebalance: _Rebalance = "annual",
    currency: Annotated[str, Field(description="Default: that of the first holding"), Fill("currency")] = "",
) -> Result:
    """What a mix of several investments at given weights would have become, with dividends, monthly contributions
    and rebalancing. Ten years by default."""
    import numpy as np

    from finagent.finance import mixes, returns
    from finagent.portfolio.prices import Prices

    shares = read_weights(weights)
    assumed = not amount and not monthly_amount
    amount = ASSUMED_AMOUNT if assumed else amount
    check_amounts(amount, monthly_amount)
    span = Span.of("10Y", start, end or spans.today())
    first, last = span.start or spans.today(), span.end or spans.today()
    histories = _histories(market, [name for name in shares if shares[name]], first, last)
    units = [_currency(history) for history in histories]
    prices = Prices(market, major(currency_code(currency)) if currency else units[0])
    prices.fetch_rates(dict.fromkeys(units, first - spans.LONGEST_CLOSURE))
    # A start alone is the day of a purchase. Only a whole period that is named runs from the close before it.
    from_close_before = bool(amount and end) and span.is_named_period()
    daily, levels, notes = _levels(histories, units, prices, first, last, from_close_before)

    days, fractions = daily.days, np.array([share for share in shares.values() if share])
    is_late = (days[0] - first).days > MAX_DAYS_TO_FIRST_CLOSE
    paid_in = mixes.monthly(days, days[0] if is_late else first, monthly_amount)
    paid_in[0] += amount
    result = mixes.simulate(days, levels, fractions, paid_in, _MONTHS[rebalance])
    measured, final = measure(daily.series(result.growth)), float(result.values[-1])
    notes += series.withheld_notes({name: why for name, why in measured.withheld.items() if name != "Sharpe ratio"})
    notes += [f"{x.listing.label}: {series.dividend_basis(x)}." for x in histories if _lacks_dividends(x)]
    if set(units) != {prices.base}:
        notes.append(f"Prices are converted to {prices.base} at each day's rate.")
    notes.append("With dividends reinvested, before fees and tax. Past returns do not predict future ones.")
    rows = [
        {
            "symbol": history.listing.symbol,
            "weight_pct": float(fraction) * 100,
            "end_weight_pct": float(value) / final * 100,
            "end_value": float(value),
            "gain": float(value - paid),
            "own_return_pct": float(level[-1] / level[0] - 1) * 100,
        }
        for history, fraction, value, paid, level in zip(
            histories, fractions, result.final_by_holding, result.paid_by_holding, levels, strict=True
        )
    ]
    data = {
        "currency": prices.base,
        "start": days[0],
        "end": days[-1],
        "amount": amount,
        "monthly_amount": monthly_amount,
        "rebalance": rebalance,
        "rebalancings": result.rebalancings,
        "invested": float(paid_in.sum()),
        "final_value": final,
        "gain": final - float(paid_in.sum()),
        "time_weighted_pct": measured.total_return_pct,
        "annual_return_pct": measured.annual_return_pct,
        "money_weighted_annual_pct": returns.money_weighted(days, paid_in, final).annual_pct,
        "volatility_pct": measured.volatility_pct,
        "drawdown": measured.drawdown,
        "by_year_pct": returns.by_year(days, result.growth),
        "rows": rows,
        "notes": notes,
    }
    lines = {"Value": result.values, "Paid in": paid_in.cumsum()}
    chart = Chart.lines(
        "Value", prices.base, {name: list(zip(days, x.tolist(), strict=True)) for name, x in lines.items()}
    )
    return Result(data, [_card(data, chart, assumed)], [*histories, *prices.past_rates.values()])


def _histories(market: Market, names: Sequence[str], first: date, last: date) -> list[History]:
    if classes := [name for name in names if name in ASSET_CLASSES]:
        raise InputError(f"'{classes[0]}' has no prices. Name a fund for it, such as VTI, BND or, for cash, BIL.")
    span = Span(start=first - spans.LONGEST_CLOSURE, end=last)
    found = in_parallel(lambda name: market.history(series.require_price(market.resolve(name)), span, full=True), names)
    histories = []
    for each in found:
        # Without one of its parts it would be another mix.
        if isinstance(each, FinagentError):
            raise each
        histories.append(each)
    return histories


def _currency(history: History) -> str:
    if not (currency := series.currency_of(history)):
        raise NoData(f"The currency of {history.listing.label} is not known. Name a fund that tracks it.")
    return currency


def _lacks_dividends(history: History) -> bool:
    may_pay = history.listing.has_shares or history.listing.kind == "index"
    return may_pay and (not series.includes_dividends(history) or bool(history.dividends_left_out))


def _levels(
    histories: Sequence[History], units: Sequence[str], prices: "Prices", first: date, last: date, from_before: bool
) -> tuple["Daily", "Array", list[str]]:
    """Total-return prices over the days that all the histories cover, and notes where those are fewer than asked."""
    import numpy as np

    from finagent.portfolio.analysis.daily import Daily, between, trading_days

    youngest = max(histories, key=lambda history: history.points[0].day)
    oldest = min(histories, key=lambda history: history.points[-1].day)
    born, ended = youngest.points[0].day, oldest.points[-1].day
    # A coin's weekend goes into its Monday, as nothing else could be traded then.
    shared = trading_days([each for each in histories if each.listing.kind != "crypto"] or histories)
    days = between(
        (day for day in shared if day >= (born if from_before else max(born, first))), first - spans.DAY, ended
    )
    if len(days) < 2:
        raise NoData(f"The holdings share no two closes from {first} to {last}. Try another period.")
    daily = Daily(days, prices)
    levels = np.array([daily.total_returns(*each) for each in zip(histories, units, strict=True)])
    for history, level in zip(histories, levels, strict=True):
        if np.isnan(level).any():
            day = days[int(np.flatnonzero(np.isnan(level))[-1])]
            raise NoData(f"{history.listing.label} has no price or exchange rate for {day}. Start after that day.")
    notes = []
    if born - first > series.SAME_DATES:
        notes.append(f"The history of {youngest.listing.ticker} starts on {born}, later than the {first} asked for.")
    if last - ended > series.SAME_DATES:
        notes.append(f"The history of {oldest.listing.ticker} ends on {ended}, earlier than the {last} asked for.")
    return daily, levels, notes


def _card(data: Mapping[str, Any], chart: Chart | None, assumed: bool) -> Card:
    currency, years = data["currency"], data["by_year_pct"]
    paid = [f"{money(data['amount'], currency)}{' (assumed)' if assumed else ''} at first"] if data["amount"] else []
    paid += [f"{money(data['monthly_amount'], currency)} a month"] if data["monthly_amount"] else []
    facts = {
        "Invested": " and ".join(paid),
        "Rebalancing": data["rebalance"],
        "Time-weighted return": signed(data["time_weighted_pct"]),
        "Annual return": signed(data["annual_return_pct"]),
        "Money-weighted, a year": signed(data["money_weighted_annual_pct"] if data["monthly_amount"] else None),
        "Volatility (annualised)": formats.percent(data["volatility_pct"]),
        "Max drawdown": drawdown(data["drawdown"]),
    }
    if len(years) > 1:
        facts["By year"] = ", ".join(f"{year} {signed(pct)}" for year, pct in years.items())
    rows = [
        [
            row["symbol"],
            *map(formats.percent, (row["weight_pct"], row["end_weight_pct"])),
            signed(row["own_return_pct"]),
            money(row["gain"], signed=True),
        ]
        for row in data["rows"]
    ]
    invested, final = money(data["invested"], currency), money(data["final_value"], currency)
    return Card(
        title="Portfolio backtest",
        headline=f"{invested} would be {final}, {data['start']} to {data['end']}",
        facts=facts,
        chart=chart,
        table=Table(columns=["Holding", "Weight", "At the end", "Own return", f"Gain ({currency})"], rows=rows),
        notes=data["notes"],
    )
