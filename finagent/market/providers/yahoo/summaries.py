"""Key statistics, analysts' views and fund holdings, from the modules of the summary endpoint."""

import re
from datetime import date, tzinfo

from finagent.errors import NoData
from finagent.fetching.fetcher import Provenance
from finagent.market import currencies
from finagent.market.providers.yahoo.estimates import parse_estimates
from finagent.market.providers.yahoo.fields import (
    Json,
    currency_code,
    dig,
    items,
    listing_of,
    mapping,
    moment,
    number,
    percent,
    positive,
    rows,
    text,
    unit_of,
    zone_of,
)
from finagent.market.records import Analysts, Dates, Earnings, Fund, Holding, KeyStats, Listing

STATS_MODULES = ("summaryDetail", "defaultKeyStatistics", "financialData", "assetProfile")
ANALYST_MODULES = (
    "price",
    "quoteType",
    "financialData",
    "recommendationTrend",
    "earningsHistory",
    "earningsTrend",
    "calendarEvents",
)
DATE_MODULES = ("quoteType", "summaryDetail", "calendarEvents")
FUND_MODULES = ("quoteType", "topHoldings", "fundProfile")
_ASSET_CLASSES = {
    "stockPosition": "stocks",
    "bondPosition": "bonds",
    "cashPosition": "cash",
    "preferredPosition": "other",
    "convertiblePosition": "other",
    "otherPosition": "other",
}
RATINGS = {"strongBuy": "strong buy", "buy": "buy", "hold": "hold", "sell": "sell", "strongSell": "strong sell"}


def parse_stats(row: Json, summary: Json, asked: Listing, provenance: Provenance, notes: list[str]) -> KeyStats:
    """The quote's row is the newer, so it wins wherever both have a figure."""
    listing = listing_of(row, asked)
    unit = unit_of(row, listing)
    detail = {key: value for name in STATS_MODULES[:3] for key, value in mapping(summary.get(name)).items() if value}

    def figure(key: str, summary_key: str | None = None) -> float | None:
        return number(row.get(key)) or number(detail.get(summary_key or key))

    def day(key: str) -> date | None:
        """These are stamped at midnight UTC, which the exchange's clock would put on the day before."""
        return when.date() if (when := moment(detail.get(key))) else None

    major = currencies.major(unit.currency)
    reports_in = currency_code(row.get("financialCurrency") or detail.get("financialCurrency"))
    company = listing.kind == "stock"
    # A fund's "market cap" rests on a share count that is years old.
    market_cap = positive(figure("marketCap")) if company or listing.kind == "crypto" else None
    eps = figure("epsTrailingTwelveMonths", "trailingEps") if company else None
    enterprise_value = forward_pe = price_to_book = None
    if company and reports_in == major:
        enterprise_value = figure("enterpriseValue")
        forward_pe, price_to_book = figure("forwardPE"), figure("priceToBook")
        if major != unit.currency:
            # Yahoo divides a price in pence by earnings and book value in pounds.
            price = currencies.to_major(number(row.get("regularMarketPrice")) or 0, unit.currency)
            forward_eps, book_value = figure("epsForward", "forwardEps"), figure("bookValue")
            forward_pe, price_to_book = forward_eps and price / forward_eps, book_value and price / book_value
    elif company and reports_in:
        notes = [
            *notes,
            f"Enterprise value, forward P/E and price to book are withheld: the company reports in {reports_in}, "
            f"and Yahoo Finance mixes that with {major}.",
        ]
    return KeyStats(
        **provenance,
        as_of=moment(row.get("regularMarketTime"), zone_of(row)) or provenance["fetched_at"],
        notes=tuple(notes),
        listing=listing,
        currency=unit.currency,
        day_low=unit.price(figure("regularMarketDayLow", "dayLow")),
        day_high=unit.price(figure("regularMarketDayHigh", "dayHigh")),
        year_low=unit.price(figure("fiftyTwoWeekLow")),
        year_high=unit.price(figure("fiftyTwoWeekHigh")),
        market_cap=market_cap,
        market_cap_currency=major if market_cap or enterprise_value else None,
        enterprise_value=enterprise_value,
        eps=eps,
        eps_currency=major if eps else None,
        pe_ratio=positive(figure("trailingPE")),
        forward_pe=positive(forward_pe),
        price_to_book=positive(price_to_book),
        # The same key is a percentage in the quote and a fraction in the summary.
        dividend_yield_pct=positive(row.get("dividendYield"))
        or percent(detail.get("dividendYield") or detail.get("yield")),
        beta=figure("beta") or figure("beta3Year"),
        volume=figure("regularMarketVolume", "volume"),
        average_volume=figure("averageDailyVolume3Month", "averageVolume"),
        shares_outstanding=figure("sharesOutstanding") if company else None,
        float_shares=figure("floatShares") if company else None,
        shares_short=figure("sharesShort"),
        shares_short_before=figure("sharesShortPriorMonth"),
        short_date=day("dateShortInterest"),
        short_float_pct=percent(detail.get("shortPercentOfFloat")),
        days_to_cover=figure("shortRatio"),
        ex_dividend_date=day("exDividendDate"),
        profile=_profile(mapping(summary.get("assetProfile"))),
    )


def _profile(profile: Json) -> dict[str, str]:
    employees = positive(profile.get("fullTimeEmployees"))
    labelled = {
        "CEO": next((text(row.get("name")) for row in rows(profile.get("companyOfficers")) if _is_chief(row)), None),
        "Employees": f"{employees:,.0f}" if employees else None,
        "Sector": text(profile.get("sector")),
        "Industry": text(profile.get("industry")),
        "Headquarters": ", ".join(filter(None, (text(profile.get(key)) for key in ("city", "state", "country")))),
        "Website": text(profile.get("website")),
    }
    return {label: value for label, value in labelled.items() if value}


def _is_chief(officer: Json) -> bool:
    """The company's own chief, and not a division's ("CEO of Retail") or a deputy."""
    parts = re.split(r",|&|\band\b", text(officer.get("title")) or "")
    return any(re.fullmatch(r"(Group |Co-|Interim )?(CEO|Chief Executive( Officer)?)", part.strip()) for part in parts)


def parse_analysts(row: Json, summary: Json, asked: Listing, provenance: Provenance) -> Analysts:
    listing = listing_of(row, asked)
    data = mapping(summary.get("financialData"))
    trend = next((t for t in rows(dig(summary, "recommendationTrend", "trend")) if t.get("period") == "0m"), {})
    ratings = {label: int(count) for key, label in RATINGS.items() if (count := number(trend.get(key))) is not None}
    history = rows(dig(summary, "earningsHistory", "history"))
    earnings = [
        Earnings(quarter_end=end.date(), actual=number(past.get("epsActual")), estimate=number(past.get("epsEstimate")))
        for past in history
        if (end := moment(past.get("quarter")))
    ]
    zone = zone_of(mapping(summary.get("quoteType")) | row)
    as_of = moment(row.get("regularMarketTime"), zone) or provenance["fetched_at"]
    next_earnings, estimated = _next_earnings(summary, as_of.date(), zone)
    estimates = parse_estimates(summary)
    if not (any(ratings.values()) or earnings or next_earnings or estimates or positive(data.get("targetMeanPrice"))):
        raise NoData(f"Yahoo Finance has no analyst coverage of {listing.label}. Try the company's main listing.")
    unit = unit_of(row, listing)
    code = currency_code((history[-1].get("currency") if history else None) or data.get("financialCurrency"))
    return Analysts(
        **provenance,
        as_of=as_of,
        notes=("The next earnings date is an estimate.",) if estimated else (),
        listing=listing,
        currency=unit.currency,
        price=unit.price(positive(data.get("currentPrice")) or positive(row.get("regularMarketPrice"))),
        ratings=ratings if any(ratings.values()) else {},
        target_low=unit.price(positive(data.get("targetLowPrice"))),
        target_mean=unit.price(positive(data.get("targetMeanPrice"))),
        target_high=unit.price(positive(data.get("targetHighPrice"))),
        earnings=tuple(sorted(earnings, key=lambda past: past.quarter_end, reverse=True)),
        earnings_currency=code if earnings else None,
        estimates=estimates,
        next_earnings=next_earnings,
    )


def parse_dates(summary: Json, listing: Listing, provenance: Provenance) -> Dates:
    zone = zone_of(mapping(summary.get("quoteType")))
    as_of = provenance["fetched_at"].astimezone(zone)
    next_earnings, estimated = _next_earnings(summary, as_of.date(), zone)
    # These are stamped at midnight UTC, and one module may be behind the other.
    stamps = [moment(dig(summary, module, "exDividendDate")) for module in ("calendarEvents", "summaryDetail")]
    return Dates(
        **provenance,
        as_of=as_of,
        listing=listing,
        next_earnings=next_earnings,
        earnings_is_estimate=estimated,
        ex_dividend_date=max((when.date() for when in stamps if when), default=None),
    )


def _next_earnings(summary: Json, today: date, zone: tzinfo) -> tuple[date | None, bool]:
    """The day at the exchange, and whether it is an estimate."""
    calendar = mapping(dig(summary, "calendarEvents", "earnings"))
    dates = {when.date() for stamp in items(calendar.get("earningsDate")) if (when := moment(stamp, zone))}
    # Until the next date is set, Yahoo keeps showing the last one.
    dates = {day for day in dates if day >= today}
    return min(dates, default=None), bool(dates and (calendar.get("isEarningsDateEstimate") or len(dates) > 1))


def parse_fund(summary: Json, asked: Listing, provenance: Provenance) -> Fund:
    listing = listing_of(mapping(summary.get("quoteType")), asked)
    holdings = [
        Holding(name=name, symbol=text(row.get("symbol")), weight_pct=weight)
        for row in rows(dig(summary, "topHoldings", "holdings"))
        if (name := text(row.get("holdingName")) or text(row.get("symbol")))
        and (weight := percent(row.get("holdingPercent")))
    ]
    sectors = {
        key.replace("realestate", "real_estate").replace("_", " ").capitalize(): weight
        for row in rows(dig(summary, "topHoldings", "sectorWeightings"))
        for key, fraction in row.items()
        if (weight := percent(fraction))
    }
    expenses = percent(dig(summary, "fundProfile", "feesExpensesInvestment", "annualReportExpenseRatio"))
    assets: dict[str, float] = {}
    for key, name in _ASSET_CLASSES.items():
        if weight := percent(dig(summary, "topHoldings", key)):
            assets[name] = assets.get(name, 0) + weight
    if not (holdings or sectors or expenses or assets):
        raise NoData(f"Yahoo Finance lists no holdings for {listing.label}. Name an ETF or a mutual fund, such as SPY.")
    return Fund(
        **provenance,
        as_of=provenance["fetched_at"],
        listing=listing,
        holdings=tuple(sorted(holdings, key=lambda holding: -holding.weight_pct)),
        sectors_pct=dict(sorted(sectors.items(), key=lambda pair: -pair[1])),
        assets_pct=assets,
        expense_ratio_pct=expenses,
        category=text(dig(summary, "fundProfile", "categoryName")),
    )
