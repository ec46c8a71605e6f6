"""A made-up market for demos and tests. It needs no network, is never cached and never stands in for real data."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import TypedDict

import numpy as np

from finagent.errors import NoData
from finagent.market import currencies, spans, symbols
from finagent.market.discovery.records import Calendar, CalendarKind, Query, Screen
from finagent.market.options.records import Chain
from finagent.market.ownership_records import Holders, Trades
from finagent.market.providers import sample_bars, sample_company, sample_discovery, sample_funds, sample_ownership
from finagent.market.providers import sample_prices as prices
from finagent.market.providers.base import Provider
from finagent.market.providers.sample_accounts import REPORTING_LAG, Accounts, quarter_end, weekday_from
from finagent.market.providers.sample_listings import companies, company, known
from finagent.market.providers.sample_options import sample_chain
from finagent.market.providers.sample_prices import draw
from finagent.market.records import (
    Analysts,
    Board,
    Dates,
    Earnings,
    Frequency,
    Fund,
    Headlines,
    History,
    KeyStats,
    Listing,
    Matches,
    MoverCategory,
    News,
    Point,
    Quote,
    Statement,
    StatementName,
)
from finagent.market.spans import Span

OVERVIEW = "^GSPC ^DJI ^IXIC ^FTSE ^GDAXI ^N225 ^HSI ^BSESN ^NSEI EURUSD=X BTC-USD GC=F CL=F"


class Stamp(TypedDict):
    source: str
    as_of: datetime
    fetched_at: datetime


class Sample(Provider):
    name = "sample"
    title = "Sample market"

    def check(self) -> str:
        return "made-up data; needs no network"

    def quote(self, listing: Listing) -> Quote:
        listing = known(listing)
        days, closes = prices.series(listing, spans.today())
        previous, price = closes[-2:].tolist()
        [bar] = sample_bars.bars(listing, [Point(day=days[-1].item(), price=price)], previous, "daily")
        half_spread = float(f"{price / 10_000:.1g}") if listing.kind in ("stock", "etf") else None
        return Quote(
            listing=listing,
            price=price,
            currency=_unit(listing),
            change=float(Decimal(str(price)) - Decimal(str(previous))),
            change_pct=round((price / previous - 1) * 100, 4),
            previous_close=previous,
            open=bar.open,
            day_low=bar.low,
            day_high=bar.high,
            volume=bar.volume,
            bid=half_spread and round(price - half_spread, 8),
            ask=half_spread and round(price + half_spread, 8),
            **_stamp(days[-1].item()),
        )

    def stats(self, listing: Listing) -> KeyStats:
        listing, today = known(listing), spans.today()
        days, closes = prices.series(listing, today)
        year_ago = spans.window_start("1Y", today)
        year = closes[days >= np.datetime64(year_ago)]
        day = [point.price for point in self.history(listing, Span("1D")).points]
        price = day[-1]
        figures: dict[str, object] = {}
        if listing.kind in ("stock", "etf", "fund"):
            accounts = Accounts(listing, today)
            paid = sum(event.value for event in accounts.dividends(year_ago - timedelta(days=30))[-4:])
            figures["dividend_yield_pct"] = round(paid / price * 100, 2) if paid else None
            declared = Accounts(listing, today + timedelta(days=100)).dividends(today)
            figures["ex_dividend_date"] = declared[0].day if declared else None
        if listing.kind == "stock":
            figures |= sample_company.valuation(
                listing, accounts, currencies.to_major(price, _unit(listing)), days[-1].item()
            )
        return KeyStats(
            listing=listing,
            currency=_unit(listing),
            day_low=min(day),
            day_high=max(day),
            year_low=float(year.min()),
            year_high=float(year.max()),
            **_stamp(days[-1].item()),
        ).model_copy(update=figures)

    def history(self, listing: Listing, span: Span) -> History:
        listing, today = known(listing), spans.today()
        days, closes = prices.series(listing, today)
        first = int(np.searchsorted(days, np.datetime64(span.start or _start(span, today, days[-5:].tolist()))))
        end = int(np.searchsorted(days, np.datetime64(span.end or today), side="right"))
        if first >= end:
            raise NoData(
                f"The sample market has no prices for {listing.label} in {span}. "
                f"Choose a period with a trading day from {days[0]} on."
            )
        previous = float(closes[first - 1]) if first else None
        dates: list[date] = days[first:end].tolist()
        if previous and span == Span("1D"):
            ticks = prices.intraday(listing, dates[0], previous, float(closes[-1]))
            points = [Point(day=dates[0], time=at, price=price) for at, price in ticks]
        else:
            points = [Point(day=day, price=price) for day, price in zip(dates, closes[first:end].tolist(), strict=True)]
        if span.interval:
            points = sample_bars.bars(listing, points, previous, span.interval)
        return History(
            listing=listing,
            currency=_unit(listing),
            points=tuple(points),
            previous_close=previous,
            previous_day=days[first - 1].item() if first else None,
            dividends=Accounts(listing, dates[-1]).dividends(dates[0]),
            splits=(),
            **_stamp(dates[-1]),
        )

    def statement(self, listing: Listing, statement: StatementName, frequency: Frequency) -> Statement:
        listing = company(listing, "financial statements")
        accounts = Accounts(listing, spans.today())
        return Statement(
            listing=listing,
            statement=statement,
            frequency=frequency,
            currency=accounts.currency,
            periods=accounts.periods(statement, frequency),
            **_stamp(),
        )

    def news(self, listing: Listing) -> News:
        listing = known(listing)
        return News(listing=listing, articles=sample_company.articles(listing.name), **_stamp())

    def search(self, text: str) -> Matches:
        return Matches(listings=tuple(symbols.search(text)), **_stamp())

    def overview(self) -> Board:
        quotes = tuple(self.quote(symbols.from_yahoo(symbol)) for symbol in OVERVIEW.split())
        return Board(title="World markets", quotes=quotes, **_stamp())

    def movers(self, category: MoverCategory, country: str) -> Board:
        quotes = [self.quote(listing) for listing in companies(country)]
        if category in ("gainers", "losers"):
            sign = 1 if category == "gainers" else -1
            quotes = [quote for quote in quotes if (quote.change or 0) * sign > 0]
            quotes.sort(key=lambda quote: -sign * (quote.change_pct or 0))
        elif category == "most-active":
            quotes.sort(key=lambda quote: -sample_bars.volume(quote.listing, quote.as_of.date()))
        if not quotes:
            raise NoData(f"The sample market has no {category} in {country} today. Try another market, such as US.")
        title = f"{category.replace('-', ' ').capitalize()} ({country})"
        return Board(title=title, quotes=tuple(quotes[:10]), **_stamp(quotes[0].as_of.date()))

    def headlines(self, topic: str) -> Headlines:
        return Headlines(topic=topic, articles=sample_company.articles(topic or "the market"), **_stamp())

    def screen(self, query: Query) -> Screen:
        stocks = tuple(
            sample_discovery.stock(self.quote(each), self.stats(each), Accounts(each, spans.today()), query)
            for each in sample_discovery.candidates(query)
        )
        return Screen(stocks=stocks, **_stamp())

    def calendar(self, kind: CalendarKind, start: date, end: date, country: str | None) -> Calendar:
        events = tuple(sample_discovery.events(kind, start, end, country, spans.today()))
        market = country or ("world" if kind == "economic" else "US")
        return Calendar(kind=kind, market=market, start=start, end=end, events=events, **_stamp())

    def analysts(self, listing: Listing) -> Analysts:
        listing = company(listing, "analyst ratings")
        accounts, quote, symbol = Accounts(listing, spans.today()), self.quote(listing), listing.symbol
        mean = quote.price * draw(symbol, "target", 0.98, 1.22)
        most = {"strong buy": 10, "buy": 22, "hold": 15, "sell": 4, "strong sell": 2}
        earnings = tuple(
            Earnings(
                quarter_end=quarter_end(quarter),
                actual=accounts.eps(quarter),
                estimate=round(accounts.eps(quarter) * draw(symbol, f"estimate {quarter}", 0.92, 1.04), 2),
            )
            for quarter in range(accounts.latest, accounts.latest - 4, -1)
        )
        return Analysts(
            listing=listing,
            currency=quote.currency,
            price=quote.price,
            ratings={rating: round(draw(symbol, rating, top / 5, top)) for rating, top in most.items()},
            target_low=round(mean * 0.75, 2),
            target_mean=round(mean, 2),
            target_high=round(mean * 1.2, 2),
            earnings=earnings,
            earnings_currency=accounts.currency,
            estimates=sample_ownership.estimates(listing, accounts),
            next_earnings=weekday_from(quarter_end(accounts.latest + 1) + REPORTING_LAG),
            **_stamp(),
        )

    def dates(self, listing: Listing) -> Dates:
        stats = self.stats(listing)
        earnings = self.analysts(listing).next_earnings if stats.listing.kind == "stock" else None
        return Dates(listing=stats.listing, next_earnings=earnings, ex_dividend_date=stats.ex_dividend_date, **_stamp())

    def holders(self, listing: Listing) -> Holders:
        listing = company(listing, "shareholders")
        return Holders(
            listing=listing,
            insiders_pct=round(draw(listing.symbol, "insiders", 0.4, 3), 2),
            institutions_pct=round(draw(listing.symbol, "institutions", 55, 85), 2),
            holders=sample_ownership.holders(listing, Accounts(listing, spans.today())),
            **_stamp(),
        )

    def insiders(self, listing: Listing) -> Trades:
        listing = company(listing, "insiders")
        trades = sample_ownership.trades(listing, self.history(listing, Span("5Y")).points)
        return Trades(company=listing.label, trades=trades, **_stamp())

    def options(self, listing: Listing, expiry: date | None) -> Chain:
        return sample_chain(self.quote(listing), expiry)

    def fund(self, listing: Listing) -> Fund:
        listing = known(listing)
        if listing.kind not in ("etf", "fund"):
            raise NoData(f"{listing.label} is not a fund, so it has no holdings. Name an ETF or a mutual fund.")
        assets = sample_funds.assets_pct(listing)
        return Fund(
            listing=listing,
            holdings=sample_funds.holdings(listing, assets.get("stocks", 0) / 100),
            sectors_pct=sample_funds.sectors_pct(listing) if "stocks" in assets else {},
            assets_pct=assets,
            expense_ratio_pct=round(draw(listing.symbol, "expense", 0.03, 0.4), 2),
            category="Sample fund",
            **_stamp(),
        )

    def peers(self, listing: Listing) -> Matches:
        return Matches(listings=tuple(symbols.same_industry(company(listing, "peers"))), **_stamp())


def _start(span: Span, today: date, last_five: list[date]) -> date:
    fixed = {"1D": last_five[-1], "5D": last_five[0], "MAX": prices.FIRST_DAY, "YTD": date(last_five[-1].year, 1, 1)}
    return fixed.get(span.window) or spans.window_start(span.window, today)


def _unit(listing: Listing) -> str:
    return {"index": "points", "yield": "%"}.get(listing.kind) or listing.currency or "USD"


def _stamp(day: date | None = None) -> Stamp:
    now = datetime.now().astimezone().replace(second=0, microsecond=0)
    as_of = min(now, datetime.combine(day, time(16)).astimezone()) if day else now
    return Stamp(source=Sample.name, as_of=as_of, fetched_at=now)
