"""A DCF of a listed company, from its own figures."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Annotated

from pydantic import Field

from finagent.errors import FinagentError, InputError, NoData
from finagent.fetching.records import Record
from finagent.filings.company_books import CompanyBooks, company_books, with_gaps_filled
from finagent.filings.edgar import Edgar
from finagent.finance import valuation
from finagent.finance.measures.choosing import Wanted
from finagent.finance.measures.working import Evaluator, Working
from finagent.finance.valuation import Assumptions
from finagent.language.parameters import Company, Fill, Unset
from finagent.market.company_figures import CompanyFigures
from finagent.market.service import Market
from finagent.tools.amounts import Lenient, fraction_warning
from finagent.tools.analysis.valuation_cards import Base, Price, valuation_cards
from finagent.tools.analysis.valuation_sheets import valuation_sheets
from finagent.tools.calculators.dcf import ASSUMED, DISCOUNT_RATE, GROWTH_RATE, TERMINAL_GROWTH
from finagent.tools.company import reporting
from finagent.tools.spec import Result, tool_spec

TREASURY_10_YEARS = "^TNX"
RISK_FREE_PCT = 4.0
TAX_RATE_PCT = 21.0
"""Used where the company's own rate is unknown, or is outside `USUAL_TAX_PCT` and so will not last."""
USUAL_TAX_PCT = (10, 35)
GROWTH_YEARS = 5
GROWTH_LIMITS_PCT = (0, 15)
LATEST = Wanted("ttm")
_INSTEAD = "Use calculate_dcf with figures of your own."

Measure = Callable[[str], Working]


@tool_spec(
    group="analysis",
    keywords="dcf, discounted cash flow, intrinsic value, fair value, reverse dcf, implied growth",
    words="valuation, model, run, build, per share, with, using, and, calculate, estimate, basis",
    sheets=valuation_sheets,
    examples=[
        "DCF of Microsoft",
        "What is Apple's intrinsic value?",
        "Value Nvidia with 20% growth and a 10% discount rate",
        "Is Costco overvalued on a discounted cash flow basis?",
        "What growth is priced into Tesla at today's share price?",
        "reverse DCF for Adobe",
        "Estimate what Alphabet is really worth from its cash flows",
        "fair value per share of Coca-Cola",
        "What is Nike's WACC, or cost of capital?",
        "Build a valuation model for Visa with a sensitivity table",
        "How much upside is there in Pfizer if cash flow grows 3% a year?",
        "What margin of safety does Meta offer?",
        "Is the market paying too much for Netflix, given the cash it will generate?",
        "What would have to be true for Palantir to justify its price?",
        "Is Deere trading below what the business is fundamentally worth?",
    ],
)
def value_company(
    market: Market,
    edgar: Edgar,
    ticker: Company,
    growth_rate_pct: Annotated[
        float | Unset, Field(description="Percent a year; default from past revenue"), Lenient, GROWTH_RATE
    ] = None,
    discount_rate_pct: Annotated[
        float | Unset,
        Field(description="Percent; default an estimated WACC"),
        Lenient,
        replace(DISCOUNT_RATE, plain=False),
    ] = None,
    terminal_growth_pct: Annotated[
        float | Unset, Field(description="Percent, default 2.5"), Lenient, TERMINAL_GROWTH
    ] = None,
    years: Annotated[int | Unset, Field(description="1 to 50, default 5"), Fill("duration")] = None,
) -> Result:
    """Value a listed company by DCF from its own statements, with sensitivity and the growth that its price implies."""
    company = _books(edgar, market, ticker)
    figures = CompanyFigures(market, company.listing, company.books)
    evaluator, [latest] = Evaluator(company.books, figures), company.chosen(LATEST).periods

    def measure(key: str) -> Working:
        return evaluator.latest(key, latest)

    base = _base(company, measure)
    price, notes = _price(company, measure)
    records = [*company.records, *figures.records]
    why: dict[str, str] = {}
    capital = None
    if discount_rate_pct is None:
        capital, rate_notes, rate_records = _cost_of_capital(market, company, measure, base.tax_rate_pct, price)
        notes, records = [*notes, *rate_notes], [*records, *rate_records]
        why["discount_rate_pct"] = "estimated WACC"
    past_growth, why_growth = _past_growth(company)
    given = {"growth_rate_pct": growth_rate_pct, "terminal_growth_pct": terminal_growth_pct, "years": years}
    why |= {name: "assumed" for name, value in given.items() if value is None}
    if growth_rate_pct is None:
        why["growth_rate_pct"] = why_growth
    assumptions = Assumptions(
        free_cash_flow=base.cash_flow,
        growth_rate_pct=past_growth if growth_rate_pct is None else growth_rate_pct,
        discount_rate_pct=capital.wacc_pct if capital else discount_rate_pct or 0,
        terminal_growth_pct=ASSUMED["terminal_growth_pct"] if terminal_growth_pct is None else terminal_growth_pct,
        years=int(ASSUMED["years"]) if years is None else years,
        net_debt=base.net_debt + base.minority_interest,
        # The market's count covers every class of shares, and is in ADRs where those are what is priced.
        shares=price.market_cap / price.value if price else measure("diluted_shares").value,
    )
    value, grid = assumptions.value(), valuation.sensitivity(assumptions)
    implied = valuation.implied_growth_pct(assumptions, price.market_cap) if price else None
    notes += [*company.notes, *fraction_warning(growth_rate_pct, discount_rate_pct, terminal_growth_pct)]
    notes += reporting.source_notes(base.workings)
    citations = reporting.cited(base.workings)
    cards = valuation_cards(
        company, base, assumptions, why, capital, price, implied, [*notes, *reporting.citation_notes(citations)]
    )
    data = {
        "listing": company.listing,
        "currency": company.books.currency,
        **asdict(assumptions),
        "assumed": list(why),
        "base": {name: each for name, each in vars(base).items() if name != "workings"},
        "cost_of_capital": capital,
        **asdict(value),
        "projection": valuation.projection(assumptions),
        "sensitivity": grid,
        "price": price.value if price else None,
        "upside_pct": (value.equity_value / price.market_cap - 1) * 100 if price and value.equity_value > 0 else None,
        "implied_growth_pct": implied,
        "filings": [each._asdict() for each in citations],
    }
    return Result(data, cards, records)


def _books(edgar: Edgar, market: Market, ticker: str) -> CompanyBooks:
    company = company_books(edgar, market, ticker, LATEST)
    evaluator, [latest] = Evaluator(company.books), company.chosen(LATEST).periods
    has_gaps = any(evaluator.latest(key, latest).is_unreported for key in ("free_cash_flow", "net_debt"))
    return with_gaps_filled(market, company, LATEST) if has_gaps else company


def _base(company: CompanyBooks, measure: Measure) -> Base:
    """Raises where a DCF has no meaning, or would rest on a guess."""
    label = company.listing.label
    if company.books.is_financial:
        raise InputError(
            f"A DCF has no meaning for {label}: a bank or an insurer borrows and lends as its business, so it has no "
            "free cash flow. Ask for its P/B, P/E and ROE instead."
        )
    flow, net_debt = measure("free_cash_flow"), measure("net_debt")
    if flow.value is None or net_debt.value is None:
        reason = flow.reason if flow.value is None else net_debt.reason
        raise NoData(f"{label} cannot be valued, as {reason}. {_INSTEAD}")
    if flow.value <= 0:
        raise InputError(
            f"A DCF has no meaning for {label}: its free cash flow to {flow.period.label} was "
            f"{reporting.cell(flow)}, and growing a loss gives no value. Ask for its EV/sales, or use calculate_dcf "
            "with the cash flow that you expect."
        )
    own_rate, interest, minority = (
        measure("tax_rate_pct").value,
        measure("interest_expense"),
        measure("minority_interest"),
    )
    tax_rate = own_rate if own_rate and USUAL_TAX_PCT[0] <= own_rate <= USUAL_TAX_PCT[1] else TAX_RATE_PCT
    # Debt is subtracted in full, so its interest must not be charged too. IFRS may already leave it out of operations.
    standard = company.books.standard or ("US GAAP" if company.listing.country == "US" else None)
    added_back = (interest.value or 0) * (1 - tax_rate / 100) if standard == "US GAAP" else 0
    return Base(
        period=flow.period.name,
        end=flow.period.end,
        reported_free_cash_flow=flow.value,
        interest_after_tax=added_back,
        tax_rate_pct=tax_rate,
        stock_compensation=measure("stock_compensation").value,
        net_debt=net_debt.value,
        minority_interest=max(minority.value or 0, 0),
        workings=[flow, net_debt],
    )


def _price(company: CompanyBooks, measure: Measure) -> tuple[Price | None, list[str]]:
    price, size = measure("price"), measure("market_cap")
    if not (price.value and size.value):
        reason = price.reason or size.reason
    elif {price.currency, size.currency} != {company.books.currency}:
        reason = f"it is in {price.currency}, and the statements in {company.books.currency or 'an unstated currency'}"
    else:
        return Price(price.value, size.value), []
    return None, [f"The value is for an ordinary share, and is not set against the price: {reason}."]


def _past_growth(company: CompanyBooks) -> tuple[float, str]:
    """Of revenue, which is steadier than cash flow."""
    years = [year for year in company.books.years[: GROWTH_YEARS + 1] if "revenue" in year.lines]
    past = Evaluator(company.books, first=years[-1]).work_out("revenue_cagr_pct", years[0]).value if years else None
    if past is None:
        return ASSUMED["growth_rate_pct"], "assumed"
    low, high = GROWTH_LIMITS_PCT
    held = "" if low <= past <= high else f", {past:.1f}%, held within {low}% and {high}%"
    return round(min(max(past, low), high), 1), f"assumed: revenue CAGR since {years[-1].name}{held}"


def _cost_of_capital(
    market: Market, company: CompanyBooks, measure: Measure, tax_rate_pct: float, price: Price | None
) -> tuple[valuation.CostOfCapital, list[str], list[Record]]:
    risk_free, notes, records = RISK_FREE_PCT, [], list[Record]()
    with suppress(FinagentError):
        treasury = market.quote(TREASURY_10_YEARS)
        risk_free, records = treasury.price, [treasury.model_copy(update={"notes": ()})]
    beta, debt = measure("beta").value, measure("total_debt").value or 0
    unknown = {"the risk-free rate": not records, "beta": beta is None, "the share of debt": price is None}
    if guessed := [name for name, is_unknown in unknown.items() if is_unknown]:
        notes.append(f"Assumed for want of market data: {', '.join(guessed)}.")
    if company.books.currency != "USD":
        notes.append("The risk-free rate is the dollar's. Give a discount rate that suits the company's currency.")
    debt_share = debt / (debt + price.market_cap) * 100 if price else 0
    return valuation.cost_of_capital(risk_free, 1 if beta is None else beta, tax_rate_pct, debt_share), notes, records
