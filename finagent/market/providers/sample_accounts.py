"""Made-up company accounts and dividends that follow the trend of the made-up price, and add up."""

from datetime import date, timedelta
from functools import cache, lru_cache

from finagent.finance.measures import STATEMENTS
from finagent.market import currencies
from finagent.market.providers.sample_prices import BONDS, FIRST_DAY, NO_DIVIDEND, draw, shape, trend
from finagent.market.records import Event, Frequency, Listing, Period, StatementName
from finagent.market.rough_rates import per_dollar

REPORTING_LAG = timedelta(days=30)
YEARS = 15


class Accounts:
    """Quarters are numbered from year 0, four to a calendar year. Money is in whole units, never pence."""

    def __init__(self, listing: Listing, today: date) -> None:
        self._listing = listing
        self._today = today
        self._shape = shape(listing)
        self._unit = listing.currency or "USD"
        self.currency = currencies.major(self._unit)
        dollars = self._shape.level / (per_dollar(self._unit) or 1)
        self.shares = round(self._draw("size", 2.5, 9) ** 3 * 1e9 / dollars, -6)
        # Each line of each quarter rests on this.
        self.eps = cache(self._eps)
        known = today - REPORTING_LAG
        self.latest = known.year * 4 + (known.month - 1) // 3 - 1

    @property
    def trailing_eps(self) -> float:
        return round(sum(self.eps(self.latest - back) for back in range(4)), 2)

    def _eps(self, quarter: int) -> float:
        price = currencies.to_major(trend(self._shape, quarter_end(quarter)), self._unit)
        return max(0.01, round(price / self._draw("pe", 12, 34) / 4 * self._draw(f"eps {quarter}", 0.9, 1.1), 2))

    def periods(self, statement: StatementName, frequency: Frequency) -> tuple[Period, ...]:
        return tuple(
            Period(label=f"{end:%b %Y}", end=end, values={key: values.get(key) for key in STATEMENTS[statement]})
            for end, values in _all_lines(self._listing, self._today, frequency).items()
        )

    def lines(self, frequency: Frequency) -> dict[date, dict[str, float]]:
        """Of all three statements, by the end of each period, newest first."""
        length, count = (1, YEARS * 4) if frequency == "quarterly" else (4, YEARS)
        newest = self.latest - (self.latest + 1) % length
        return {
            quarter_end(last): self.period(last, length) for last in range(newest, newest - length * count, -length)
        }

    def period(self, last: int, quarters: int) -> dict[str, float]:
        flows = [self._flows(last - back) for back in range(quarters)]
        values = {line: round(sum(flow[line] for flow in flows), 2) for line in flows[0]} | self.balance(last)
        values["net_margin_pct"] = round(values["net_income"] / values["revenue"] * 100, 2)
        values["diluted_shares"] = self.shares
        return values

    def balance(self, quarter: int) -> dict[str, float]:
        revenue = self._revenue(quarter)
        assets = round(revenue * self._draw("assets", 4, 7), -3)
        liabilities = round(assets * self._draw("leverage", 0.35, 0.7), -3)
        cash = round(revenue * self._draw("cash", 0.3, 0.8), -3)
        debt = round(liabilities * self._draw("debt", 0.25, 0.55), -3)
        return {
            "cash_and_equivalents": round(cash * 0.6, -3),
            "cash": cash,
            "receivables": round(revenue * self._draw("receivables", 0.2, 0.35), -3),
            "inventory": round(revenue * self._draw("inventory", 0.1, 0.25), -3),
            "property_plant_equipment": round(assets * 0.3, -3),
            "goodwill": round(assets * 0.12, -3),
            "intangible_assets": round(assets * 0.05, -3),
            "payables": round(liabilities * 0.15, -3),
            "deferred_revenue": round(liabilities * 0.04, -3),
            "long_term_debt": round(debt * 0.85, -3),
            "retained_earnings": round((assets - liabilities) * 0.7, -3),
            "shareholders_equity": assets - liabilities,
            "current_assets": round(assets * 0.35, -3),
            "total_assets": assets,
            "current_liabilities": round(liabilities * 0.4, -3),
            "total_debt": debt,
            "total_liabilities": liabilities,
            "total_equity": assets - liabilities,
            "shares_outstanding": self.shares,
        }

    def dividends(self, since: date = FIRST_DAY) -> tuple[Event, ...]:
        """Four a year, in the unit of the price. The amount is set once a year."""
        listing = self._listing
        if listing.kind == "stock":
            rate = self._draw("yield", 0.005, 0.035)
        elif listing.kind in ("etf", "fund") and not NO_DIVIDEND.search(listing.name):
            rate = 0.035 if BONDS.search(listing.name) else self._draw("yield", 0.01, 0.02)
        else:
            return ()
        events = []
        for year in range(since.year, self._today.year + 1):
            amount = self._dividend(year, rate)
            days = (weekday_from(date(year, month, 12)) for month in (2, 5, 8, 11))
            events += [Event(day=day, value=amount) for day in days if since <= day <= self._today]
        return tuple(events)

    def _dividend(self, year: int, rate: float) -> float:
        return float(f"{trend(self._shape, date(year, 1, 1)) * rate / 4:.3g}")

    def _revenue(self, quarter: int) -> float:
        margin = self._draw("margin", 0.07, 0.26) * self._draw(f"margin {quarter}", 0.95, 1.05)
        return round(self.eps(quarter) * self.shares / margin, -3)

    def _flows(self, quarter: int) -> dict[str, float]:
        revenue, net = self._revenue(quarter), round(self.eps(quarter) * self.shares)
        operating = round(net / 0.79, -3)
        expense = round(revenue * self._draw("expense", 0.15, 0.32), -3)
        depreciation = round(revenue * 0.05, -3)
        capital = -round(revenue * self._draw("capital", 0.03, 0.08), -3)
        from_operations, from_investing = net + depreciation, round(capital * 1.2, -3)
        balance = self.balance(quarter)
        change = balance["cash"] - self.balance(quarter - 1)["cash"]
        research = round(expense * self._draw("research", 0.2, 0.55), -3)
        interest = round(min(balance["total_debt"] * 0.01, operating * 0.1), -3)
        dividend = currencies.to_major(self._dividend(quarter // 4, self._draw("yield", 0.005, 0.035)), self._unit)
        return {
            "revenue": revenue,
            "cost_of_revenue": revenue - operating - expense,
            "gross_profit": operating + expense,
            "research_and_development": research,
            "selling_general_administrative": expense - research,
            "operating_expense": expense,
            "operating_income": operating,
            "ebitda": operating + depreciation,
            "interest_expense": interest,
            "pretax_income": operating - interest,
            "income_tax": operating - interest - net,
            "net_income": net,
            "eps": self.eps(quarter),
            "basic_eps": self.eps(quarter),
            "dividends_per_share": dividend,
            "depreciation": depreciation,
            "stock_compensation": round(expense * 0.08, -3),
            "operating_cash_flow": from_operations,
            "investing_cash_flow": from_investing,
            "financing_cash_flow": change - from_operations - from_investing,
            "capital_expenditure": capital,
            "free_cash_flow": from_operations + capital,
            "acquisitions": from_investing - capital,
            "buybacks": -round(expense * 0.08, -3),
            "dividends_paid": -round(dividend * self.shares),
            "net_change_in_cash": change,
        }

    def _draw(self, trait: str, low: float, high: float) -> float:
        return draw(self._listing.symbol, trait, low, high)


@lru_cache(maxsize=64)
def _all_lines(listing: Listing, today: date, frequency: Frequency) -> dict[date, dict[str, float]]:
    return Accounts(listing, today).lines(frequency)


def quarter_end(quarter: int) -> date:
    year, index = divmod(quarter + 1, 4)
    return date(year, index * 3 + 1, 1) - timedelta(days=1)


def weekday_from(day: date) -> date:
    return day + timedelta(days=7 - day.weekday() if day.weekday() > 4 else 0)
