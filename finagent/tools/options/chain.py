"""An option chain around the money, or one contract, with our own volatilities and greeks."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any

from pydantic import Field

from finagent.errors import NoData
from finagent.finance.options import OptionKind
from finagent.language.parameters import AnyCase, Fill, Unset
from finagent.market.options import contracts, pricing
from finagent.market.options.records import Chain, Contract
from finagent.market.service import Market
from finagent.tools import formats
from finagent.tools.amounts import Lenient
from finagent.tools.cards import Card
from finagent.tools.options.greeks import greek_facts
from finagent.tools.sparse import Columns, sparse_table
from finagent.tools.spec import Result, tool_spec

USUAL_STRIKES = 7
MAX_SHOWN_STRIKES = 15
MAX_SHOWN_EXPIRIES = 24
_GREEKS = ("delta", "gamma", "theta", "vega", "rho")
_COLUMNS: Columns = {
    "kind": ("Kind", str),
    "strike": ("Strike", formats.exact),
    "bid": ("Bid", formats.number),
    "ask": ("Ask", formats.number),
    "last": ("Last", formats.number),
    "volume": ("Volume", formats.exact),
    "open_interest": ("Open interest", formats.exact),
    "implied_volatility_pct": ("IV", lambda pct: f"{formats.number(pct, 1)}%"),
    "delta": ("Delta", formats.number),
}


@tool_spec(
    group="options",
    keywords="""options, option chain, options chain, option contracts, option prices, option expiries, calls, puts,
        option expirations, option expiration dates, implied volatility, implied move, expected move, put/call ratio,
        put call ratio""",
    words="""available, listed, near the money, at the money, contract, expiring, expiry, expiration, expiration date,
        quote, snapshot, greeks, strike prices, market price""",
    examples=[
        "AAPL options",
        "Show Nvidia calls near the money for the January expiry",
        "How big a move is the options market pricing in for Meta?",
        "implied volatility of Tesla",
        "bid, ask and delta of MSFT270115P00400000",
        "Which expiration dates are listed for QQQ?",
        "put/call ratio and open interest on Amazon",
        "What do puts on Netflix cost about a month out?",
        "premium on the AMD 150 strike call",
        "How active is trading in Palantir's option contracts?",
        "Which strikes are trading on SPY for this Friday?",
        "How much does the market expect Nike to swing by next month's expiry?",
        "What would it cost to insure my Apple shares with puts?",
        "Is IV high on Coinbase, and is there a skew?",
        "LEAPS and weeklies on Alphabet",
        "What are traders paying for out-of-the-money calls on Uber?",
    ],
)
def get_option_chain(
    market: Market,
    ticker: Annotated[
        str,
        Field(description="Name, symbol, or a contract's symbol"),
        Fill("security"),
        Fill("contract"),
    ],
    expiry: Annotated[
        date | Unset, Field(description="YYYY-MM-DD. Default the nearest"), Fill("day", ahead=True)
    ] = None,
    kind: Annotated[
        OptionKind | Unset,
        AnyCase,
        Fill("choice", choices={"call": "calls, call options", "put": "puts, put options"}),
    ] = None,
    within_pct: Annotated[
        float | Unset,
        Field(description="Strikes this near the price", gt=0),
        Lenient,
        Fill("rate", before="within", plain=False),
    ] = None,
    days: Annotated[
        int | Unset,
        Field(description="The expiry nearest this many days ahead", ge=0, le=3650),
        Fill("days", before="expiring in, expiration in, expiry in", ahead=True, plain=False),
    ] = None,
    strike: Annotated[
        float | Unset, Field(gt=0), Lenient, Fill("amount", before="strike", after="strike", plain=False)
    ] = None,
) -> Result:
    """Listed options of a share, fund or index: expiries, quotes, implied volatility, greeks and the implied move."""
    named = contracts.parse_symbol(ticker)
    chain = market.options(named.underlying, named.expiry) if named else market.options(ticker, expiry)
    if days is not None and not (named or expiry):
        chain = market.options(chain.listing, contracts.expiry_after(chain, days))
    basis = pricing.basis_of(chain, market)
    if named:
        return _one(chain, basis, contracts.find(chain, named.symbol))
    listed = [each for each in chain.contracts if kind in (None, each.kind)]
    if within_pct:
        chosen = [each for each in listed if abs(each.strike / chain.spot - 1) * 100 <= within_pct + 1e-9]
    else:
        chosen = _nearest(listed, chain.spot, USUAL_STRIKES)
    if strike:
        chosen = [each for each in listed if each.strike == strike]
    if not chosen:
        near = sorted({each.strike for each in _nearest(listed, strike or chain.spot, 4)})
        advice = f"The nearest are {', '.join(map(formats.exact, near))}." if near else "Try another expiry."
        raise NoData(f"{chain.listing.label} has no {kind or 'option'} with such a strike for {chain.expiry}. {advice}")
    return _one(chain, basis, chosen[0]) if strike and len(chosen) == 1 else _several(chain, basis, chosen)


def _several(chain: Chain, basis: pricing.Basis, chosen: Sequence[Contract]) -> Result:
    rows = {each.symbol: _row(each, basis) for each in chosen}
    shown = [rows[each.symbol] for each in _nearest(chosen, chain.spot, MAX_SHOWN_STRIKES)]
    summary = pricing.summarise(chain, basis)
    expiries = ", ".join(map(str, chain.expiries[:MAX_SHOWN_EXPIRIES]))
    if len(chain.expiries) > MAX_SHOWN_EXPIRIES:
        expiries += f" and more, to {chain.expiries[-1]}"
    facts = {
        "Implied volatility at the money": formats.percent(summary.implied_volatility_pct),
        "Put/call ratio of volume": formats.number(summary.put_call_volume),
        "Put/call ratio of open interest": formats.number(summary.put_call_open_interest),
        "Expiries": expiries,
    }
    headline, notes = f"the underlying is at {formats.price(chain.spot, chain.currency)}", list(basis.notes)
    if summary.implied_move is not None:
        move = f"{formats.price(summary.implied_move, chain.currency)} ({formats.percent(summary.implied_move_pct)})"
        headline += f", and the market implies a move of {move} either way by expiry"
        notes.append("The implied move is the cost of a call and a put at the strike nearest the price.")
    if len(shown) < len(rows):
        notes.append(f"The {len(shown)} contracts nearest the price are shown, of {len(rows)}.")
    columns = dict(_COLUMNS)
    if any(row["ask"] is None for row in shown):
        columns["last_traded"] = ("Last traded", formats.moment)
    if basis.spot and any(row["delta"] is None for row in shown):
        notes.append("Volatility and greeks are left blank where the bid and ask are missing or too far apart.")
    card = Card(
        title=f"{chain.listing.label} options expiring {chain.expiry}",
        headline=headline,
        facts=facts,
        table=sparse_table(shown, columns),
        notes=notes,
    )
    return Result(_data(chain, basis, list(rows.values())) | summary._asdict(), [card], [chain])


def _one(chain: Chain, basis: pricing.Basis, contract: Contract) -> Result:
    value, currency = basis.value(contract), chain.currency
    headline = "no bid or ask just now"
    if contract.ask is not None:
        headline = f"bid {formats.number(contract.bid)}, ask {formats.price(contract.ask, currency)} a share"
    facts = {"Contract": contract.symbol, "Underlying": formats.price(chain.spot, currency)}
    if contract.last is not None and contract.last_traded:
        facts["Last trade"] = f"{formats.price(contract.last, currency)} at {formats.moment(contract.last_traded)}"
    facts |= {"Volume": formats.number(contract.volume, 0), "Open interest": formats.number(contract.open_interest, 0)}
    notes = list(basis.notes)
    if value:
        facts |= {"Implied volatility": formats.percent(value.volatility_pct), **greek_facts(value)}
    elif basis.spot:
        notes = ["No volatility or greeks: this contract's bid and ask cannot bear them."]
    if not contract.standard:
        notes.append("This contract has been adjusted, and may not be for 100 shares.")
    title = f"{chain.listing.label} {formats.exact(contract.strike)} {contract.kind} expiring {chain.expiry}"
    card = Card(title=title, headline=headline, facts=facts, notes=notes)
    return Result(_data(chain, basis, [_row(contract, basis)]), [card], [chain])


def _data(chain: Chain, basis: pricing.Basis, rows: list[dict[str, Any]]) -> dict[str, Any]:
    figures = {"symbol": chain.listing.symbol, "days": basis.days, "rate_pct": basis.rate_pct, "rows": rows}
    return chain.model_dump(exclude={"contracts"}) | figures


def _row(contract: Contract, basis: pricing.Basis) -> dict[str, Any]:
    value = basis.value(contract)
    greeks = {name: getattr(value, name, None) for name in _GREEKS}
    return (
        contract.model_dump()
        | {"expiry": basis.chain.expiry, "implied_volatility_pct": value and value.volatility_pct}
        | greeks
    )


def _nearest(listed: Sequence[Contract], price: float, count: int) -> list[Contract]:
    strikes = sorted({each.strike for each in listed}, key=lambda strike: abs(strike - price))[:count]
    return [each for each in listed if each.strike in strikes]
