"""What a past investment would be worth."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from finagent.finance.backtest import backtest, check_amounts
from finagent.finance.prices import why_not_daily, years_to_annualise
from finagent.language.parameters import End, Fill, StartDay, Ticker
from finagent.market.currencies import MINOR_UNITS, to_major
from finagent.market.service import Market
from finagent.market.spans import Span
from finagent.tools import charting, formats, series
from finagent.tools.amounts import MONTHLY, PAYING_IN, SIP, Lenient, counted
from finagent.tools.cards import Card
from finagent.tools.charts import Chart
from finagent.tools.spec import Result, tool_spec

ASSUMED_AMOUNT = 10_000

_LUMP_SUM = Fill("amount", beside=f"{PAYING_IN}, backtest, bought, worth, lump sum, upfront, up front, starting with")


@tool_spec(
    group="analysis",
    keywords="""backtest, back test, if i had, had i, if i'd, if i invested, if i bought, if i put, what if, would be
        worth, would have, would i have, be worth, dca, dollar cost averaging, dollar-cost averaging""",
    words="""invested, invest, investing, investment, bought, put, into, worth, today, now, made, grown, become, held,
        lump sum, with dividends, dividends reinvested, value, starting, putting, grown to, current value, buying,
        end up, turned""",
    bare=True,
    accepts=lambda arguments: "amount" in arguments or "monthly_amount" in arguments,
    charted=charting.again,
    examples=[
        "If I had invested $10,000 in Apple in 2015, what would it be worth today?",
        "What if I'd put 200 a month into VOO since 2018?",
        "backtest 5000 in NVDA from 2020-03-23",
        "How rich would I be had I bought Bitcoin ten years ago?",
        "DCA 100 monthly into Ethereum starting January 2021",
        "£1,000 in Rolls-Royce five years ago is how much now?",
        "What would a SIP of 5,000 in Reliance since 2016 have grown to?",
        "growth of 10k in QQQ with dividends reinvested",
        "I nearly bought Tesla in 2019 with 3,000. How much did I miss out on?",
        "My grandmother put 2,500 in Coca-Cola in 1995 and never touched it",
        "Simulate buying Amazon every month between 2017 and 2022",
        "lump sum in the S&P 500 at the 2007 peak",
        "value today of 20,000 placed in gold at the start of 2010",
        "Suppose I had started with 1,000 in Microsoft in 2012 and added 50 each month",
    ],
)
def backtest_investment(
    market: Market,
    ticker: Ticker,
    start: StartDay,
    amount: Annotated[float, Field(description="Lump sum at the start"), Lenient, _LUMP_SUM] = 0,
    monthly_amount: Annotated[float, Field(description="Invested each month, default 0"), Lenient, MONTHLY, SIP] = 0,
    end: End = None,
) -> Result:
    """What a lump sum or a monthly amount invested since a past date would be worth, with splits and dividends."""
    assumed = not amount and not monthly_amount
    amount = ASSUMED_AMOUNT if assumed else amount
    check_amounts(amount, monthly_amount)
    span = Span.of("MAX", start, end)
    history = market.history(series.require_price(market.resolve(ticker)), span, full=True)
    # A start alone is the day of a purchase. Only a whole period that is named runs from the close before it.
    if not (amount and end and span.is_named_period(history.previous_day)):
        history = history.model_copy(update={"previous_close": None, "previous_day": None})
    quoted, currency = series.prices_of(history), series.currency_of(history)
    prices = replace(
        quoted,
        closes=tuple(to_major(close, history.currency) for close in quoted.closes),
        dividends=tuple(to_major(dividend, history.currency) for dividend in quoted.dividends),
    )
    result = backtest(prices, start, amount, monthly_amount)

    def money(value: float) -> str:
        return formats.price(round(value, 2), currency)

    plan = [f"{money(amount)}{' (assumed)' if assumed else ''} on {result.start}"] if amount else []
    if monthly_amount:
        purchases = counted(result.monthly_purchases, "purchase")
        plan.append(f"{money(monthly_amount)} a month from {history.points[0].day} ({purchases})")
    digits = formats.digits_for(history.listing.kind)
    first, last = (formats.price(quoted.closes[index], history.currency, digits) for index in (0, -1))
    facts = {
        "Invested": " and ".join(plan) + (f", {money(result.invested)} in all" if monthly_amount else ""),
        "Gain" if result.gain >= 0 else "Loss": money(abs(result.gain)),
        "Annual return" + (" (money-weighted)" if monthly_amount else ""): formats.percent(
            result.annual_return_pct, signed=True
        ),
        "Basis": series.dividend_basis(history),
        "Dividends received": money(result.dividends_reinvested) if result.dividends_reinvested else formats.UNKNOWN,
        "Price": f"{first} to {last}",
    }
    if history.listing.has_shares:
        facts["Price"] += ", adjusted for splits"
        facts["Split-adjusted shares held"] = formats.exact(round(result.shares, 4))
    splits = [
        f"{formats.split_ratio(event.value)} on {event.day}"
        for event in history.splits or ()
        if event.day > result.start
    ]
    if splits:
        facts["Splits"] = ", ".join(splits) if len(splits) <= 2 else f"{len(splits)}, the last {splits[-1]}"

    notes = [f"The history starts on {result.start}, later than the {start} asked for."] if result.started_late else []
    if sparse := why_not_daily(prices.days, prices.days_a_year):
        notes.append(f"Each purchase is at the next close available: {sparse}.")
    if years_to_annualise(result.start, result.end) is None:
        notes.append("No annual return: the period is under a year.")
    unit = f"{currency}, not {formats.unit(history.currency)}" if history.currency in MINOR_UNITS else currency
    notes.append(f"Amounts are in {unit or 'the currency of the index'}, before fees and tax.")
    change = formats.percent(result.total_return_pct, signed=True)
    card = Card(
        title=history.listing.label,
        headline=f"{money(result.invested)} would be {money(result.final_value)} on {result.end}, {change}",
        facts=facts,
        chart=Chart.lines("Value", currency, {"Value": zip(prices.days, result.values, strict=True)}),
        notes=notes,
    )
    data = {
        "listing": history.listing,
        "currency": currency,
        "amount": amount,
        "monthly_amount": monthly_amount,
        "dividends_included": series.includes_dividends(history),
        **{name: value for name, value in vars(result).items() if name != "values"},
    }
    return Result(data, [card], [history])
