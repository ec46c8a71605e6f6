"""Screens and sectors: Yahoo's names for what is asked, and the reading of its replies."""

from finagent.errors import InputError, NoData, Unsupported
from finagent.fetching.fetcher import Fetcher, Reply
from finagent.market.discovery.records import Query, Return, Screen, SectorReturn
from finagent.market.discovery.screening import stock_of
from finagent.market.discovery.sector_names import SECTORS, is_in_industry
from finagent.market.providers.yahoo import companies
from finagent.market.providers.yahoo.client import Client
from finagent.market.providers.yahoo.fields import Json, dig, mapping, number, positive, rows, text
from finagent.market.providers.yahoo.quotes import has_price, parse_quote
from finagent.market.providers.yahoo.summaries import parse_stats
from finagent.market.spans import Span, Window

FIELDS = {
    "market_cap": "intradaymarketcap",
    "price": "intradayprice",
    "change_pct": "percentchange",
    "year_change_pct": "fiftytwowkpercentchange",
    "volume": "dayvolume",
    "average_volume": "avgdailyvol3m",
    "beta": "beta",
    "short_float_pct": "short_percentage_of_float.value",
    "dividend_yield_pct": "forward_dividend_yield",
    "peg_ratio": "pegratio_5y",
    "price_to_book": "pricebookratio.quarterly",
    "pe_ratio": "peratio.lasttwelvemonths",
    "price_to_sales": "lastclosemarketcaptotalrevenue.lasttwelvemonths",
    "ev_to_ebitda": "lastclosetevebitda.lasttwelvemonths",
    "ev_to_ebit": "lastclosetevebit.lasttwelvemonths",
    "ev_to_sales": "lastclosetevtotalrevenue.lasttwelvemonths",
    "debt_to_equity": "totaldebtequity.lasttwelvemonths",
    "debt_to_ebitda": "totaldebtebitda.lasttwelvemonths",
    "revenue": "totalrevenues.lasttwelvemonths",
    "net_income": "netincomeis.lasttwelvemonths",
    "ebitda": "ebitda.lasttwelvemonths",
    "eps": "netepsdiluted.lasttwelvemonths",
    "operating_cash_flow": "cashfromoperations.lasttwelvemonths",
    "total_debt": "totaldebt.lasttwelvemonths",
    "gross_margin_pct": "grossprofitmargin.lasttwelvemonths",
    "ebitda_margin_pct": "ebitdamargin.lasttwelvemonths",
    "net_margin_pct": "netincomemargin.lasttwelvemonths",
    "return_on_equity_pct": "returnonequity.lasttwelvemonths",
    "return_on_assets_pct": "returnonassets.lasttwelvemonths",
    "current_ratio": "currentratio.lasttwelvemonths",
    "quick_ratio": "quickratio.lasttwelvemonths",
    "revenue_growth_pct": "totalrevenues1yrgrowth.lasttwelvemonths",
    "eps_growth_pct": "epsgrowth.lasttwelvemonths",
    "net_income_growth_pct": "netincome1yrgrowth.lasttwelvemonths",
    "ebitda_growth_pct": "ebitda1yrgrowth.lasttwelvemonths",
}
# Yahoo has this ratio in percent.
SCALES = {"debt_to_equity": 100}
OPERATORS = {"<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
# For each window, its field in a sector's performance, and in the rows of its industries and companies.
RETURNS: dict[Window, tuple[str, str | None]] = {
    "1D": ("regMarketChangePercent", "regMarketChangePercent"),
    "YTD": ("ytdChangePercent", "ytdReturn"),
    "1Y": ("oneYearChangePercent", None),
    "3Y": ("threeYearChangePercent", None),
    "5Y": ("fiveYearChangePercent", None),
}


def fetch_screen(fetcher: Fetcher, client: Client, query: Query) -> Screen:
    def load() -> Json:
        wanted, industries = _conditions(query), []
        if query.industry:
            industries = [name for name in client.industries() if is_in_industry(query.industry, name)]
            if not industries:
                raise InputError(
                    f"No sector or industry is called {query.industry!r}. Name an industry such as banks or "
                    f"semiconductors, or one of: {', '.join(SECTORS)}."
                )
            wanted.append(("industry", "is-in", industries))
        return client.screen(query.country, wanted, FIELDS[query.sort], query.ascending) | {"industries": industries}

    reply = fetcher.get(f"screen/{query.model_dump_json()}", "history", load, lambda data: bool(data["quotes"]))
    return parse_screen(reply, query)


def fetch_sector(fetcher: Fetcher, client: Client, name: str, span: Span) -> SectorReturn:
    if span.start or span.window not in RETURNS:
        raise Unsupported(f"Yahoo Finance has no sector returns for {span}.")
    key = name.lower().replace(" ", "-")
    reply = fetcher.get(
        f"sector/{key}", "quote" if span.window == "1D" else "history", lambda: client.sector(key), bool
    )
    if found := parse_sector(reply, name, span.window):
        return found
    raise NoData(f"Yahoo Finance has no return of {name} for {span}. Try another window.")


def _conditions(query: Query) -> list[tuple[str, str, object]]:
    found: list[tuple[str, str, object]] = [
        (FIELDS[each.key], OPERATORS[each.comparison], each.value * SCALES.get(each.key, 1)) for each in query.filters
    ]
    return [*found, ("sector", "eq", query.sector)] if query.sector else found


def parse_screen(reply: Reply, query: Query) -> Screen:
    sent = rows(reply.data.get("quotes"))
    # Preferred shares come as equities too, without a market cap.
    common = [row for row in sent if positive(row.get("marketCap")) and has_price(row)]
    stocks, times = [], []
    for row in companies.own_companies(common, query.country):
        quote = parse_quote(row, None, reply.provenance)
        stats = parse_stats(row, {}, quote.listing, reply.provenance, [])
        stocks.append(stock_of(quote, stats, year_change_pct=number(row.get("fiftyTwoWeekChangePercent"))))
        times.append(quote.as_of)
    total = int(number(reply.data.get("total")) or 0)
    industries = reply.data.get("industries")
    return Screen(
        **reply.provenance,
        as_of=max(times, default=reply.fetched_at),
        notes=(f"Industries: {', '.join(industries)}.",) if industries else (),
        stocks=tuple(stocks),
        total=total if total > len(sent) else None,
    )


def parse_sector(reply: Reply, name: str, window: Window) -> SectorReturn | None:
    data, (whole, part) = reply.data, RETURNS[window]

    def parts(listed: object) -> tuple[Return, ...]:
        return tuple(
            Return(
                name=label,
                change_pct=_percent(row.get(part)),
                weight_pct=_percent(row.get("marketWeight")),
                symbol=None if "key" in row else text(row.get("symbol")),
            )
            for row in rows(listed)
            # The row for all industries together has no symbol.
            if part and row.get("symbol") and (label := text(row.get("name")))
        )

    if (change := _percent(dig(data, "performance", whole))) is None:
        return None
    index = mapping(data.get("performanceOverviewBenchmark"))
    return SectorReturn(
        **reply.provenance,
        as_of=reply.fetched_at,
        notes=("Yahoo Finance's own sector indexes of US-listed companies. Changes are over the whole period.",),
        sector=Return(name=name, change_pct=change, weight_pct=_percent(dig(data, "overview", "marketWeight"))),
        benchmark=Return(name=label, change_pct=_percent(index.get(whole)))
        if (label := text(index.get("name")))
        else None,
        industries=parts(data.get("industries")),
        companies=parts(data.get("topCompanies")),
    )


def _percent(fraction: Json | float | None) -> float | None:
    found = number(fraction)
    return None if found is None else round(found * 100, 6)
