"""Where the money is, looking through funds as far as their data goes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from finagent.errors import NoData
from finagent.finance.allocation import Concentration, concentration, overlap_pct
from finagent.market.records import Record
from finagent.portfolio.analysis.makeup import Makeup, makeups
from finagent.portfolio.analysis.positions import Position, net_value, positions
from finagent.portfolio.book import Book, left_out_notes

UNKNOWN = "unknown"
# Less than this is the rounding of a fund's weights.
_LEAST_PCT = 0.005


@dataclass
class Share:
    by: str
    """`class`, `sector`, `country`, `currency`, `holding` or `company`."""
    name: str
    value: float
    weight_pct: float


@dataclass
class Exposure:
    currency: str
    value: float
    concentration: Concentration
    """Of the holdings other than cash, a fund counting as one."""
    unknown_pct: dict[str, float]
    overlap_pct: dict[str, float]
    """Of each two funds that list the same companies, as `A and B`."""
    held_through: dict[str, dict[str, float]]
    """For each company that several holdings contain, the percent of the portfolio that comes through each."""
    rows: list[Share]
    left_out: dict[str, str]
    notes: list[str]


def exposure(book: Book) -> tuple[Exposure, list[Record]]:
    held, left_out = positions(book)
    total = net_value(held, left_out)
    if not (invested := [each for each in held if each.listing]):
        raise NoData(" ".join(["Nothing but cash has a price, so there is no exposure.", *left_out_notes(left_out)]))
    made = makeups(held, book.prices)
    parts: dict[str, Callable[[Position], Mapping[str, float]]] = {
        "class": lambda each: made[each.symbol].classes,
        "sector": lambda each: made[each.symbol].sectors,
        "country": lambda each: made[each.symbol].countries,
        "currency": lambda each: {each.currency: 1},
        "holding": lambda each: {each.symbol: 1},
        "company": lambda each: made[each.symbol].companies,
    }
    rows, unknown = [], {}
    for by, parts_of in parts.items():
        values: defaultdict[str, float] = defaultdict(float)
        for position in held:
            for name, part in parts_of(position).items():
                values[name] += position.value * part
        ranked = sorted(values.items(), key=lambda item: -item[1])
        if by in ("class", "sector", "country"):
            ranked.append((UNKNOWN, rest := total - sum(values.values())))
            unknown[by] = round(rest / total * 100, 8) + 0
        shares = (Share(by, name, value, value / total * 100) for name, value in ranked)
        rows += [share for share in shares if by == "holding" or abs(share.weight_pct) >= _LEAST_PCT]

    funds = [each.symbol for each in invested if each.listing and each.listing.kind in ("etf", "fund")]
    overlaps = {f"{a} and {b}": overlap_pct(made[a].companies, made[b].companies) for a, b in combinations(funds, 2)}
    notes = left_out_notes(left_out)
    if funds:
        notes.append(
            "Funds list only their largest holdings, so a company's weight and an overlap are at least those shown. "
            "A fund's currency is that of its price, and not of what it holds."
        )
    if any(each.value < 0 for each in held):
        notes.append("Short positions and debt count as negative, so other weights can sum to over 100%.")
    result = Exposure(
        currency=book.prices.base,
        value=total,
        concentration=concentration(each.value for each in invested),
        unknown_pct=unknown,
        overlap_pct={pair: part * 100 for pair, part in sorted(overlaps.items(), key=lambda x: -x[1]) if part},
        held_through=_held_through(held, made, total),
        rows=rows,
        left_out=left_out,
        notes=notes,
    )
    return result, [each.record for each in made.values() if each.record]


def _held_through(held: Sequence[Position], made: Mapping[str, Makeup], total: float) -> dict[str, dict[str, float]]:
    routes: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for position in held:
        for company, part in made[position.symbol].companies.items():
            routes[company][position.symbol] = position.value * part / total * 100
    ranked = sorted(routes.items(), key=lambda item: -sum(item[1].values()))
    return {company: through for company, through in ranked if len(through) > 1}
