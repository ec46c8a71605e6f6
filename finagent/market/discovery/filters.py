"""What stocks can be screened on, and the reading of a filter such as "pe < 15". None is ever dropped."""

import operator
import re
from typing import NamedTuple, cast

from finagent.errors import InputError
from finagent.finance import measures
from finagent.finance.scales import POWERS
from finagent.market import currencies
from finagent.market.discovery.records import Comparison, Filter


class Criterion(NamedTuple):
    label: str
    unit: str
    """As in the table of measures: money, per share, percent, multiple or count."""
    names: tuple[str, ...]
    lower_is_better: bool = False
    """A price or a debt over a base. It means nothing once that base is negative."""


def _measure(key: str, *more_names: str, lower_is_better: bool = False) -> tuple[str, Criterion]:
    measure = measures.MEASURES[key]
    return key, Criterion(measure.label, measure.unit, (*measures.names(measure), *more_names), lower_is_better)


_MULTIPLES = """pe_ratio peg_ratio price_to_book price_to_sales ev_to_ebitda ev_to_ebit ev_to_sales debt_to_equity
    debt_to_ebitda"""
_OTHER_MEASURES = """price beta revenue net_income ebitda eps operating_cash_flow total_debt gross_margin_pct
    ebitda_margin_pct net_margin_pct return_on_equity_pct return_on_assets_pct current_ratio quick_ratio
    revenue_growth_pct eps_growth_pct net_income_growth_pct ebitda_growth_pct"""
CRITERIA: dict[str, Criterion] = dict(
    [
        _measure("market_cap", "size"),
        _measure("dividend_yield_pct", "yield", "yielding"),
        *(_measure(key, lower_is_better=True) for key in _MULTIPLES.split()),
        *map(_measure, _OTHER_MEASURES.split()),
        ("change_pct", Criterion("Day change", "percent", ("day change", "daily change", "change"))),
        ("year_change_pct", Criterion("52-week change", "percent", ("52-week change", "52 week change"))),
        ("volume", Criterion("Volume", "count", ("volume",))),
        ("average_volume", Criterion("Average volume", "count", ("average volume", "avg volume"))),
        ("short_float_pct", Criterion("Short interest of float", "percent", ("short interest", "short float"))),
    ]
)
_BY_NAME = {name: key for key, criterion in CRITERIA.items() for name in (key.replace("_", " "), *criterion.names)}

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_SPELLINGS = {
    "≤": "<=", "≥": ">=", "under": "<", "below": "<", "less than": "<", "at most": "<=",
    "over": ">", "above": ">", "more than": ">", "greater than": ">", "at least": ">=",
}  # fmt: skip
_SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "$": "USD"}
_FILTER = re.compile(rf"(.+?) ?(<=|>=|<|>|≤|≥|\b(?:{'|'.join(_SPELLINGS)})\b) ?(.+)")
_BETWEEN = re.compile(r"(.+?) between (.+) and (.+)")
_NUMBER = re.compile(
    rf"(?P<sign>[$€£₹])?(?P<digits>[-+]?(?:\d{{1,3}}(?:,\d{{3}})+|\d*)\.?\d*(?:e\+?\d\d?)?) ?"
    rf"(?P<scale>{'|'.join(POWERS)})?"
    r"(?:(?P<percent>%)|x| (?P<code>[a-z]{3}))?"
)
_SORT = re.compile(
    r"(?:(?P<lead>highest|lowest|largest|smallest) )?(?P<minus>-)?(?P<name>.+?)"
    r"(?:[ :](?P<trail>asc|desc|ascending|descending))?"
)


def read_filters(text: str, quoted_in: str) -> list[Filter]:
    """One filter, or the two of a range. `quoted_in` is the currency of the market's prices."""
    words = " ".join(text.lower().split())
    if ends := _BETWEEN.fullmatch(words):
        name, bounds = ends[1], [(">=", ends[2]), ("<=", ends[3])]
    elif parts := _FILTER.fullmatch(words):
        name, bounds = parts[1], [(_SPELLINGS.get(parts[2], parts[2]), parts[3])]
    else:
        raise InputError(f'{text!r} is not a filter. Give a measure, <, <=, > or >=, and a number, such as "pe < 15".')
    key = _criterion(name)
    return [
        Filter(key=key, comparison=cast(Comparison, comparison), value=_number(number, key, quoted_in))
        for comparison, number in bounds
    ]


def read_sort(text: str) -> tuple[str, bool]:
    """The criterion, and whether its lowest value comes first."""
    parts = _SORT.fullmatch(" ".join(text.lower().split()))
    key = _criterion(parts["name"] if parts else text)
    direction = parts and (parts["lead"] or parts["trail"] or parts["minus"])
    return key, direction in ("lowest", "smallest", "asc", "ascending") if direction else CRITERIA[key].lower_is_better


def currency_of(key: str, quoted_in: str) -> str | None:
    if key == "price":
        return quoted_in
    return currencies.major(quoted_in) if CRITERIA[key].unit in ("money", "per share") else None


def _criterion(name: str) -> str:
    measure = measures.find(name)
    key = _BY_NAME.get(name.replace("_", " ")) or (measure.key if measure else None)
    if key is None or key not in CRITERIA:
        raise InputError(f"Stocks cannot be screened or sorted on {name[:40]!r}. Use one of: {', '.join(CRITERIA)}.")
    return key


def _number(text: str, key: str, quoted_in: str) -> float:
    label, currency = CRITERIA[key].label, currency_of(key, quoted_in)
    parts = _NUMBER.fullmatch(text)
    if not parts or not re.match(r"[-+.]*\d", parts["digits"]):
        raise InputError(f"{text[:40]!r} is not a number. Give one filter for each limit, such as 15, 3% or 10B.")
    if parts["percent"] and CRITERIA[key].unit != "percent":
        raise InputError(f"{label} is not a percentage. Give a plain number.")
    given = (parts["code"] or "").upper() or _SIGNS.get(parts["sign"])
    if given and given != currency:
        right = f"is in {currency} in this market, not {given}" if currency else "is not money"
        raise InputError(f"{label} {right}. Give the limit in that unit.")
    return float(parts["digits"].replace(",", "")) * 10.0 ** POWERS.get(parts["scale"], 0)
