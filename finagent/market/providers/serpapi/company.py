"""Key statistics, statements and news, from a page without a window."""

import calendar
import math
import re
from datetime import date
from typing import Any

from finagent.errors import NoData
from finagent.finance.measures import STATEMENTS
from finagent.market import currencies
from finagent.market.providers.serpapi import values
from finagent.market.providers.serpapi.quotes import PREVIOUS_CLOSE, Page
from finagent.market.providers.serpapi.values import Json, items, label, number, positive, section, text
from finagent.market.records import Article, Frequency, KeyStats, News, Period, Statement, StatementName

# The labels since Google's 2026 redesign are not documented, so each figure has its likely spellings.
STAT_LABELS = {
    "day_range": "dayrange|daysrange",
    "year_range": "yearrange|52(wk|week|w)range",
    "day_low": "(days?)?low",
    "day_high": "(days?)?high",
    "year_low": "(52(wk|week|w)|year)low",
    "year_high": "(52(wk|week|w)|year)high",
    "market_cap": "(market|mkt)cap(itali[sz]ation)?",
    "eps": "(eps|earningspershare)(ttm)?",
    "pe_ratio": "pe(ratio)?(ttm)?",
    "dividend_yield_pct": "(dividend|div)?yield",
    "beta": "beta",
    "volume": "vol(ume)?",
    "average_volume": "(avg|average)vol(ume)?",
    "shares_outstanding": "shares(outstanding)?|(noof|outstanding)shares",
    "previous_close": "|".join(PREVIOUS_CLOSE),
}
ROW_ALIASES = {
    "revenue": ("totalrevenue",),
    "operating_expense": ("operatingexpenses", "totaloperatingexpenses"),
    "research_and_development": ("researchanddevelopmentexpenses",),
    "selling_general_administrative": ("sellinggeneralandadminexpenses",),
    "income_tax": ("incometaxexpense",),
    "net_margin_pct": ("netprofitmargin",),
    "eps": ("earningspershare",),
    "current_assets": ("totalcurrentassets",),
    "current_liabilities": ("totalcurrentliabilities",),
}
PERIOD = re.compile(rf"(?:({'|'.join(values.MONTHS)})[a-z]* |FY ?)?((?:19|20)\d\d)")


def stats(page: Page) -> KeyStats:
    shown: Json = {}
    profile: dict[str, str] = {}
    for stat in page.stats:
        name = next((name for name, known in STAT_LABELS.items() if re.fullmatch(known, label(stat.get("label")))), "")
        if name:
            shown.setdefault(name, stat.get("value"))
        else:
            profile |= _display(stat)
    for about in items(section(page.data, "knowledge_graph").get("about")):
        for fact in items(about.get("info")):
            profile |= _display(fact)
    if "Headquarters" in profile:
        # The line break before the country is lost: `CaliforniaUnited States`. Spare names such as McLean.
        profile["Headquarters"] = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", ", ", profile["Headquarters"])
    for span in ("day", "year"):
        ends = re.split(r"(?<=\S) ?[-–] ?", text(shown.get(f"{span}_range")))
        if len(ends) == 2:
            shown[f"{span}_low"], shown[f"{span}_high"] = ends

    figures: Json = {
        name: page.in_quote_units(shown.get(name)) for name in ("day_low", "day_high", "year_low", "year_high")
    }
    figures |= {name: positive(shown.get(name)) for name in ("pe_ratio", "volume", "average_volume")}
    figures |= {name: number(shown.get(name)) for name in ("dividend_yield_pct", "beta")}
    shares = figures["shares_outstanding"] = positive(shown.get("shares_outstanding"))
    ratio = figures["pe_ratio"]
    for name, expected in (("market_cap", shares and shares * page.price), ("eps", ratio and page.price / ratio)):
        figures[name], figures[f"{name}_currency"] = _in_major_units(shown.get(name), page.currency, expected)
    if all(figure is None for figure in figures.values()):
        raise _nothing(page, "key statistics")
    return KeyStats(currency=page.currency, profile=profile, **figures, **page.fields())


def statement(page: Page, name: StatementName, frequency: Frequency) -> Statement:
    tables = (table for table in items(page.data.get("financials")) if label(name) in label(table.get("title")))
    dated: dict[tuple[int, int], Period] = {}
    for result in items(next(tables, {}).get("results")):
        found = PERIOD.fullmatch(text(result.get("date")))
        # Quarters and years come in one list, and old replies tell them apart only by the form of the date.
        if found and (label(result.get("period_type")) or ("quarterly" if found[1] else "annual")) == frequency:
            year, month = int(found[2]), values.MONTHS.index(found[1]) + 1 if found[1] else 0
            end = date(year, month, calendar.monthrange(year, month)[1]) if month else None
            period = Period(label=f"{found[1] or ''} {year}".strip(), end=end, values=_lines(result, name))
            dated.setdefault((year, month), period)
    order = sorted(dated, reverse=True)
    filled = [when for when in order if any(value is not None for value in dated[when].values.values())]
    if dated and not filled and frequency == "quarterly":
        # Indian companies, for one, report cash flows only by half-year and year.
        raise NoData(f"SerpApi's quarterly {name.replace('_', ' ')} of {page.listing.label} is blank. Ask for annual.")
    if not filled:
        raise _nothing(page, f"{frequency} {name.replace('_', ' ')}")

    notes = ["The source does not state the currency of these figures; it may differ from the share price's."]
    if blank := [dated[when].label for when in order if when > filled[0]]:
        notes.append(f"The source has no figures for {', '.join(blank)}.")
    now = values.searched_at(page.reply)
    if future := [dated[when].label for when in filled if when >= (now.year, now.month)]:
        notes.append(
            f"The source dates {', '.join(future)} in the future, so its period labels may all be wrong. "
            "Check them against the company's reports."
        )
    if any(dated[when].values.get("free_cash_flow") is not None for when in filled):
        notes.append("Free cash flow is the source's own measure, not cash from operations less capital expenditure.")
    periods = tuple(dated[when] for when in filled)
    return Statement(statement=name, frequency=frequency, currency=None, periods=periods, **page.fields(*notes))


def news(page: Page) -> News:
    articles: dict[str, Article] = {}
    for entry in items(page.data.get("news_results")):
        for item in items(entry.get("items")) + items(entry.get("stories")) or [entry]:
            title, link = text(item.get("title")) or text(item.get("snippet")), text(item.get("link"))
            if title and link.startswith(("https://", "http://")) and link not in articles:
                publisher = text(item.get("source")) or text(section(item, "source").get("name"))
                published = text(item.get("date"))
                articles[link] = Article(
                    title=title, link=link, publisher=publisher or None, published=published or None
                )
    if not articles:
        raise _nothing(page, "news")
    # Dates such as `2 hours ago` count from the search, not from the last trade.
    return News(articles=tuple(articles.values()), **page.fields() | {"as_of": values.searched_at(page.reply)})


def _lines(result: Json, name: StatementName) -> dict[str, float | None]:
    rows = {label(row.get("title")): row.get("value") for row in items(result.get("table"))}
    return {
        key: next(
            (number(rows[title]) for title in (label(line.label), *ROW_ALIASES.get(key, ())) if title in rows), None
        )
        for key, line in STATEMENTS[name].items()
    }


def _in_major_units(value: Any, quoted_in: str, expected: float | None) -> tuple[float | None, str | None]:
    """An amount in pounds rather than pence. `expected` is about what it would be in the units of the quote."""
    amount = number(value)
    if not amount or quoted_in == "points":
        return None, None
    currency = values.currency_of(values.unit(value), quoted_in)
    if currency is None:
        # Without a unit Google means pounds, unless the other figures show that it is pence.
        as_quoted = expected and abs(math.log10(abs(amount) / expected)) < 1
        currency = quoted_in if as_quoted else currencies.major(quoted_in)
    return currencies.to_major(amount, currency), currencies.major(currency)


def _display(fact: Json) -> dict[str, str]:
    name, value = text(fact.get("label")), text(fact.get("value"))
    return {name: value} if name and value.strip("-–—") else {}


def _nothing(page: Page, what: str) -> NoData:
    return NoData(f"SerpApi sent no {what} for {page.listing.label}. If there should be some, try again in a minute.")
