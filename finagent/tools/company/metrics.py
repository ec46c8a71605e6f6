"""Any measures of the table, for one company or many."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from finagent.errors import FinagentError, InputError, NoData
from finagent.fetching.parallel import in_parallel
from finagent.filings.company_books import CompanyBooks, company_books, with_gaps_filled
from finagent.filings.edgar import Edgar
from finagent.finance.measures import MEASURES, aliases, find
from finagent.finance.measures.books import FiscalPeriod
from finagent.finance.measures.choosing import Basis, Wanted
from finagent.finance.measures.working import Evaluator, Working
from finagent.language.parameters import AnyCase, Fill, Unset
from finagent.language.text import phrases
from finagent.market import spans
from finagent.market.company_figures import CompanyFigures
from finagent.market.records import Listing
from finagent.market.service import Market
from finagent.tools import charting
from finagent.tools.company import reporting
from finagent.tools.company.measure_sheets import measure_sheets
from finagent.tools.company.metrics_card import Measured, is_compound, metrics_card
from finagent.tools.company.steps import steps_of
from finagent.tools.spec import Result, tool_spec

MAX_COMPANIES = 25
MAX_METRICS = 20
MAX_FIGURES = 2000
MAX_YEARS = 40
MOST_PEERS = 5
PERIODS_SHOWN = 5
FEWEST_FOR_MEDIAN = 3
COMPARABLES = (
    "market_cap",
    "pe_ratio",
    "ev_to_ebitda",
    "ev_to_sales",
    "free_cash_flow_yield_pct",
    "revenue_growth_pct",
    "gross_margin_pct",
    "operating_margin_pct",
    "return_on_invested_capital_pct",
)
# One company's, as of now, are on its card of key statistics.
_KEY_STATS = {
    "market_cap",
    "enterprise_value",
    "pe_ratio",
    "forward_pe",
    "price_to_book",
    "eps",
    "dividend_yield_pct",
    "beta",
    "shares_outstanding",
}
_DUPONT = ("net_margin_pct", "closing_asset_turnover", "equity_multiplier", "dupont_roe_pct")
_UNITS = {"percent": "%", "multiple": "x", "count": "shares", "days": "days"}


def _items(value: Any) -> Any:
    return phrases(value.replace(";", ",")) if isinstance(value, str) else value


def _keys(names: list[str]) -> list[str]:
    for name in names:
        if find(name[:100]) is None:
            near = difflib.get_close_matches(name[:100].lower().replace("_", " "), aliases(), 6)
            keys = list(dict.fromkeys(aliases()[each].key for each in near))[:3] or COMPARABLES[:3]
            raise ValueError(f"{name[:40]!r} is not a measure; try {', '.join(keys)}, or search the filings for it")
    return list(dict.fromkeys(measure.key for name in names if (measure := find(name))))


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    metrics, has_period = set(arguments.get("metrics", ())), bool(arguments.keys() - {"tickers", "metrics"})
    if "price" in metrics or ("quarter" in arguments and "fiscal_year" not in arguments):
        return False
    # A "5-year CAGR" may be over five years' figures or six.
    if any(map(is_compound, metrics)) and "periods" in arguments and "fiscal_year" not in arguments:
        return False
    # "Growth from 2020 to 2023" may be each year's, or in all.
    if "from_year" in arguments and any(MEASURES[key].of and not is_compound(key) for key in metrics):
        return False
    return has_period or len(arguments.get("tickers", ())) > 1 or not metrics or not metrics <= _KEY_STATS


@tool_spec(
    group="company",
    keywords="comps, comps table, comparables, trading multiples, valuation multiples, multiples",
    words="""compare, comparison, versus, vs, against, and, figure, report, reported, make, made, spend,
        spent, spend on, spent on, generate, generated, carry, have, had, earned, posted, calculate, table,
        side by side, trade at, trade on, its""",
    priority=1,
    accepts=_is_whole,
    sheets=measure_sheets,
    charted=charting.accounts,
    examples=[
        "Apple revenue 2019",
        "Microsoft R&D by year",
        "Nike net debt",
        "EV/EBITDA of Pepsi, Coca-Cola and Keurig",
        "Build a comps table for Nvidia, AMD, Intel, Broadcom and Qualcomm",
        "What is Meta's free cash flow yield?",
        "Which has the better ROIC and operating margin, Visa or Mastercard?",
        "inventory turnover and days payable at Target in fiscal 2023",
        "How much did Alphabet spend on buybacks and stock compensation last year?",
        "Amazon's revenue CAGR over the past decade",
        "How does Adobe's valuation compare with the median of its peers?",
        "How has Costco's P/E changed over the last ten years?",
        "PEG ratio of Eli Lilly",
        "Is Boeing's interest cover or quick ratio a worry?",
        "Tesla's gross margin in Q3 2024",
        "trailing twelve months net income and capex for Oracle",
        "Tabulate sales, EBIT and headcount costs for Ford, GM and Toyota over five years",
        "How many days does Nike take to collect its receivables? And its cash conversion cycle?",
        "What effective tax rate did Pfizer pay in FY2022?",
        "SG&A and depreciation as a percentage of revenue at Walmart",
        "Rank these banks by return on assets and price to book",
        "How much goodwill and working capital did Salesforce have at the end of 2021?",
        "Is Apple's share count shrinking?",
        "Is 3M a capital-intensive business?",
    ],
)
def get_metrics(
    market: Market,
    edgar: Edgar,
    tickers: Annotated[
        list[str],
        Field(description="Names or symbols", min_length=1, max_length=MAX_COMPANIES),
        BeforeValidator(_items),
        Fill("company"),
    ],
    metrics: Annotated[
        Annotated[list[str], Field(max_length=MAX_METRICS), AfterValidator(_keys)] | Unset,
        Field(description="By usual name: revenue, R&D, net debt, ROIC, EV/EBITDA, EPS growth, revenue CAGR..."),
        BeforeValidator(_items),
        Fill("measure"),
    ] = None,
    period: Annotated[
        Basis | Unset,
        Field(description="Default ttm, or annual with fiscal_year or periods"),
        AnyCase,
        Fill(
            "choice",
            choices={
                "ttm": "ttm, ltm, trailing, trailing twelve months, trailing 12 months, last twelve months",
                "annual": f"{reporting.PERIOD_CUES['annual']}, over time, history, trend",
                "quarterly": reporting.PERIOD_CUES["quarterly"],
            },
        ),
    ] = None,
    fiscal_year: reporting.Year = None,
    periods: reporting.Periods = None,
    quarter: reporting.Quarter = None,
    from_year: Annotated[
        reporting.YearNumber | Unset, Field(description="First of a range, and the base of a CAGR"), Fill("first_year")
    ] = None,
    peers: Annotated[
        bool,
        Field(description="Add the first company's peers, and their median"),
        Fill("choice", choices={True: "against peers, against its peers, vs peers, versus peers, peer median"}),
    ] = False,
) -> Result:
    """Any statement line, ratio, growth rate or valuation multiple of up to 25 companies in one table, for any year."""
    keys = _with_dupont(metrics) if metrics else list(COMPARABLES)
    companies: list[str | Listing] = list(dict.fromkeys(tickers))
    if peers and len(companies) == 1:
        companies += market.peers(companies[0]).listings[:MOST_PEERS]
    wanted = _wanted(keys, len(companies), period, fiscal_year, quarter, periods)
    if from_year:
        wanted = _from(from_year, wanted)
    if len(companies) * len(keys) * (wanted.count or 1) > MAX_FIGURES:
        raise InputError(f"That is over {MAX_FIGURES:,} figures. Ask for fewer companies, metrics or periods.")
    replies = in_parallel(lambda each: _measure(edgar, market, each, keys, wanted), companies)
    found = list({each.company.listing.symbol: each for each in replies if isinstance(each, Measured)}.values())
    failed = {
        each if isinstance(each, str) else each.ticker: reply
        for each, reply in zip(companies, replies, strict=True)
        if isinstance(reply, FinagentError)
    }
    if not found:
        raise next(iter(failed.values()))
    workings = [working for each in found for working in each.workings]
    if not any(each.value is not None or each.is_meaningless for each in workings):
        raise NoData(_nothing(found[0]))
    has_subject = peers and found[0] is replies[0]
    medians = _medians(found[1:] if has_subject else found, keys)
    data = {
        "rows": [_row(each, working) for each in found for working in each.workings],
        "medians": medians,
        "formulas": {step.key: step.formula.text for each in workings for step in each.steps() if step.formula},
        "left_out": {name: str(error) for name, error in failed.items()},
    }
    card = metrics_card(found, keys, medians, "Peer median" if has_subject else "Median", failed)
    steps = [
        steps_of(
            each.company.listing,
            [(period.name, working) for period, workings in each.lines for working in workings],
            in_median=not (has_subject and each is found[0]),
        )
        for each in found
    ]
    return Result(data, [card], [record for each in found for record in each.records], steps)


def _with_dupont(keys: list[str]) -> list[str]:
    """Asset turnover is on average assets, so with the multiplier it would not give ROE. The factors that do follow."""
    is_asked = "dupont_roe_pct" in keys or {"asset_turnover", "equity_multiplier"} <= set(keys)
    return [*(key for key in keys if key not in _DUPONT), *_DUPONT] if is_asked else keys


def _wanted(
    keys: Sequence[str], companies: int, basis: Basis | None, year: int | None, quarter: int | None, count: int | None
) -> Wanted:
    if quarter and not year:
        raise InputError("A quarter needs its fiscal_year. For the latest one, give period quarterly alone.")
    if quarter:
        basis = "quarterly"
    elif basis != "quarterly" and (year or (count and any(map(is_compound, keys)))):
        basis = "annual"
    return Wanted(basis or ("annual" if count else "ttm"), year, quarter, count, PERIODS_SHOWN if companies == 1 else 1)


def _from(first_year: int, wanted: Wanted) -> Wanted:
    last = wanted.fiscal_year or spans.today().year
    if not 0 <= last - first_year < MAX_YEARS:
        raise InputError(f"from_year must be {last} or one of the {MAX_YEARS - 1} years before it, not {first_year}.")
    return replace(wanted, basis="annual" if wanted.basis == "ttm" else wanted.basis, first_year=first_year)


def _measure(edgar: Edgar, market: Market, ticker: str | Listing, keys: Sequence[str], wanted: Wanted) -> Measured:
    measured = _work_out(market, company_books(edgar, market, ticker, wanted), keys, wanted)
    gaps = sum(working.is_unreported for working in measured.workings)
    if gaps and measured.company.is_filed:
        filled = _work_out(market, with_gaps_filled(market, measured.company, wanted), keys, wanted)
        return filled if sum(working.is_unreported for working in filled.workings) < gaps else measured
    return measured


def _work_out(market: Market, company: CompanyBooks, keys: Sequence[str], wanted: Wanted) -> Measured:
    books, (periods, missing) = company.books, company.chosen(wanted)
    figures = CompanyFigures(market, company.listing, books, since=periods[-1].end)
    span, gaps = company.chosen(_range(wanted)) if any(map(is_compound, keys)) else (periods, missing)
    # A CAGR over the years that happen to be there is not the one that was asked for.
    evaluator = Evaluator(books, figures, first=None if gaps else span[-1])

    def work_out(key: str, period: FiscalPeriod) -> Working:
        if is_compound(key):
            return evaluator.work_out(key, span[0])
        return evaluator.latest(key, period) if period.is_current else evaluator.work_out(key, period)

    # A compound rate is over the whole range, so it stands once, at the end of it.
    lines = [
        (period, [work_out(key, period) for key in keys if period is periods[0] or not is_compound(key)])
        for period in periods
    ]
    return Measured(company, [each for each in lines if each[1]], span[-1], gaps or missing, figures.records)


def _range(wanted: Wanted) -> Wanted:
    """Of a CAGR. Unless one is given, it is six years' figures, which make five years of growth."""
    if wanted.count or wanted.first_year or wanted.basis == "quarterly":
        return wanted
    count = PERIODS_SHOWN + 1
    return Wanted("annual", wanted.fiscal_year, count=count if wanted.fiscal_year else None, default_count=count)


def _nothing(measured: Measured) -> str:
    first = measured.workings[0]
    reason = f"the source lacks {measured.missing}" if measured.missing and is_compound(first.key) else first.reason
    return (
        f"{MEASURES[first.key].label} of {measured.company.listing.label} for {first.period.name} is unknown: "
        f"{reason}. Try another period or measure, or search its filings."
    )


def _medians(group: Sequence[Measured], keys: Sequence[str]) -> dict[str, float]:
    """Of ratios, when each company has one period. Amounts differ by size and currency, and have none."""
    if any(len(each.lines) > 1 for each in group):
        return {}
    medians = {}
    for key in (key for key in keys if MEASURES[key].unit in ("percent", "multiple", "days")):
        values = [one.value for each in group for one in each.workings if one.key == key and one.value is not None]
        if len(values) >= FEWEST_FOR_MEDIAN:
            medians[key] = median(values)
    return medians


def _row(measured: Measured, working: Working) -> dict[str, Any]:
    measure, period = MEASURES[working.key], working.period
    currency = working.currency or measured.company.books.currency
    row = {
        "symbol": measured.company.listing.symbol,
        "metric": working.key,
        "period": f"{measured.first.name} to {period.name}" if is_compound(working.key) else period.name,
        "end": period.end,
        "value": working.value,
        "unit": _UNITS.get(measure.unit)
        or (f"{currency}/share" if currency and measure.unit == "per share" else currency),
        "fiscal_year": None if period.length == "ttm" else period.fiscal_year,
    }
    if working.value is None:
        return row | {"note": f"{'not meaningful' if working.is_meaningless else 'unknown'}: {working.reason}"}
    inputs = {f"{term.at}({term.key})" if term.at else term.key: each.value for term, each in working.inputs.items()}
    return row | reporting.origin(working) | ({"inputs": inputs} if inputs else {})
