"""A bond's price from its yield, or its yield from its price, and what a move in rates does to it."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date, timedelta
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from finagent.errors import InputError
from finagent.finance import bonds, checks
from finagent.language.parameters import Fill, Unset
from finagent.market.spans import today
from finagent.tools import formats
from finagent.tools.amounts import Lenient, counted, fraction_warning
from finagent.tools.cards import Card, Table
from finagent.tools.spec import Result, tool_spec

USUAL_MOVES_BP = (-100, 100)
# No bond trades at four times its face value, so such a price is for a face value that was left out.
IMPLAUSIBLE_PRICE = 400
_OFTEN = {1: "once a year", 2: "twice a year", 4: "quarterly", 12: "monthly"}
_FREQUENCY_NAMES = {"annual": 1, "annually": 1, "semiannual": 2, "semiannually": 2, "quarterly": 4, "monthly": 12}
_ASKED = "bond, price, yield to maturity, ytm, duration, modified duration, convexity"
_FREQUENCY_CUES = {
    1: "paid annually, annual payments, paid once a year, annual compounding, compounded annually",
    2: "semiannual, semi-annual, paid semiannually, paid semi-annually, paid twice a year",
    4: "paid quarterly",
}


def _frequency(value: Any) -> Any:
    return _FREQUENCY_NAMES.get(value.lower().replace("-", ""), value) if isinstance(value, str) else value


def _day_count(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return "/".join("actual" if part.strip() == "act" else part.strip() for part in value.lower().split("/"))


def _is_whole(arguments: Mapping[str, Any]) -> bool:
    given = {name for name, value in arguments.items() if value is not None}
    return {"coupon_pct", "years"} <= given and len({"price", "yield_pct"} & given) == 1


@tool_spec(
    group="bonds",
    keywords="bond, bond price, yield to maturity, ytm, duration, modified duration, macaulay duration, convexity",
    words="price, yield, value, worth, calculate",
    accepts=_is_whole,
    examples=[
        "Price a 10-year bond with a 5% coupon at a 4% yield",
        "yield to maturity of a 6% coupon bond priced at 95 with 8 years left",
        "modified duration and convexity of a 30-year bond",
        "How much would my bond lose if rates rose by 50 basis points?",
        "accrued interest and dirty price for settlement on 2026-03-02, 30/360",
        "What is a zero-coupon bond with a face value of 1,000 due in 7 years worth at 5%?",
        "price of a 26-week bill at a 4.1% discount rate",
        "current yield of a note paying 3.5% that trades at 92",
        "A debenture pays semiannual coupons and sells below par. What is its YTM?",
        "DV01 of a fixed-rate note",
        "What should I pay for a gilt with a 4.25% coupon and six years to run, to earn 5%?",
        "I can buy a 7% corporate at 103.5, due in 2031. What do I earn if I hold it until it is redeemed?",
        "How sensitive is a 20-year 3% bond to interest rates?",
        "Macaulay duration of a five-year annual-pay issue",
        "How much interest do I owe the seller when I buy between coupon dates?",
        "Does a fixed income security trade at a premium or a discount when market yields exceed its coupon?",
    ],
)
def calculate_bond(
    coupon_pct: Annotated[
        float | Unset,
        Field(description="A year; 0 for a zero coupon"),
        Lenient,
        Fill("rate", before="coupon, coupon rate", after="coupon, coupon rate", beside=_ASKED, plain=False),
        Fill("rate", after="annual coupon", beside=_ASKED, plain=False, sets={"frequency": 1}),
        Fill("choice", choices={0: "zero coupon, zero-coupon"}),
    ] = None,
    years: Annotated[
        float | Unset,
        Field(description="To maturity"),
        Lenient,
        Fill(
            "duration",
            before="maturing in, matures in, due in, maturity",
            after="to maturity, left, maturity",
            beside=f"{_ASKED}, zero coupon",
        ),
    ] = None,
    maturity: Annotated[date | Unset, Field(description="YYYY-MM-DD, instead of years")] = None,
    settlement: Annotated[date | Unset, Field(description="Default today")] = None,
    price: Annotated[
        float | Unset,
        Field(description="Clean, for the face value"),
        Lenient,
        Fill("amount", before="priced at, trading at, price, selling at, selling for", plain=False),
    ] = None,
    yield_pct: Annotated[
        float | Unset,
        Field(description="To maturity, instead of price"),
        Lenient,
        Fill(
            "rate",
            before="yield, yielding, ytm, yield to maturity",
            after="yield, ytm, yield to maturity",
            plain=False,
        ),
    ] = None,
    frequency: Annotated[
        int, Field(description="Coupons a year"), BeforeValidator(_frequency), Fill("choice", choices=_FREQUENCY_CUES)
    ] = 2,
    day_count: Annotated[bonds.DayCount, BeforeValidator(_day_count)] = "actual/actual",
    face_value: Annotated[
        float | Unset,
        Field(description="Default 100"),
        Lenient,
        Fill("amount", before="face value, par value", after="face value, par value, face, par", plain=False),
    ] = None,
    rate_change_bp: Annotated[float | Unset, Field(description="A move in yield to price"), Lenient] = None,
    discount_rate_pct: Annotated[float | Unset, Field(description="Only for a T-bill quoted so"), Lenient] = None,
) -> Result:
    """A bond's price from its yield or its yield from its price, with accrued interest, duration, convexity and the
    effect of a move in rates."""
    if sum(each is not None for each in (price, yield_pct, discount_rate_pct)) != 1:
        raise InputError("Give one of price and yield_pct, or for a Treasury bill its discount_rate_pct.")
    if face_value is None and price is not None and price >= IMPLAUSIBLE_PRICE:
        raise InputError(f"A price of {price:g} is not per 100 of face value. Give face_value too, such as 1000.")
    face = bonds.PAR if face_value is None else face_value
    checks.positive("face value", face)
    settlement = settlement or today()
    if years is not None and maturity is None:
        checks.duration(years)
        term: float | date = years
    elif maturity is not None and years is None:
        term = maturity
    else:
        raise InputError("Give one of years and maturity, to say when the bond is repaid.")
    if discount_rate_pct is not None:
        if coupon_pct:
            raise InputError("Only a bill, which has no coupon, is quoted at a discount rate. Give yield_pct instead.")
        return _bill(settlement, term, discount_rate_pct, face)
    if coupon_pct is None:
        raise InputError("Give coupon_pct, in percent a year, or 0 for a zero-coupon bond.")

    if isinstance(term, date):
        bond = bonds.bond_of_dates(coupon_pct, settlement, term, frequency, day_count)
        timing = f"due on {term} and settled on {settlement} ({day_count})"
    else:
        bond, timing = bonds.bond_of_years(coupon_pct, term, frequency), f"with {counted(term, 'year')} left"
    value = bonds.at_price(bond, price or 0, face) if yield_pct is None else bonds.at_yield(bond, yield_pct, face)
    sizes = [rate_change_bp] if rate_change_bp else USUAL_MOVES_BP
    moves = [bonds.rate_move(bond, value, size) for size in sizes]

    priced, yielding = f"a price of {_money(value.clean_price, face)}", f"a yield of {_pct(value.yield_pct)}"
    paying = f"{formats.exact(coupon_pct)}% a year, with coupons" if coupon_pct else "no coupon, its yield compounded"
    reading = f"a bond of {formats.exact(face)} face value {timing}, paying {paying} {_OFTEN[frequency]}"
    rows = [
        [
            f"{move.change_bp:+g} bp",
            _pct(move.yield_pct),
            _money(move.clean_price, face),
            formats.percent(move.change_pct, signed=True),
        ]
        for move in moves
    ]
    card = Card(
        title="Bond",
        headline=f"{yielding} at {priced}" if yield_pct is None else f"{priced} at {yielding}",
        facts={"Read as": reading} | _facts(bond, value),
        table=Table(columns=["If the yield moves", "Yield", "Price", "Change in value"], rows=rows),
        notes=[*fraction_warning(coupon_pct, yield_pct), "Supposes that it is not called and does not default."],
    )
    terms: dict[str, Any] = {
        "coupon_pct": coupon_pct,
        "years": bond.years,
        "frequency": frequency,
        "price": value.clean_price,
    }
    if maturity:
        terms |= {"settlement": settlement, "maturity": maturity, "day_count": day_count}
    return Result(terms | asdict(value) | {"rate_moves": {f"{move.change_bp:+g}": move for move in moves}}, [card])


def _facts(bond: bonds.Bond, value: bonds.BondValue) -> dict[str, str]:
    face, facts = value.face_value, {}
    if bond.coupon_pct:
        facts["Interest a year"] = formats.number(bond.coupon_pct * face / bonds.PAR, 3 if face == bonds.PAR else 2)
        facts["Current yield"] = _pct(value.current_yield_pct)
    if bond.next_coupon:
        facts["Next coupon"] = str(bond.next_coupon)
    if value.accrued_interest:
        facts["Accrued interest"] = _money(value.accrued_interest, face)
        facts["Price with accrued interest"] = _money(value.dirty_price, face)
    return facts | {
        "Macaulay duration": f"{formats.number(value.macaulay_duration, 3)} years",
        "Modified duration": formats.number(value.modified_duration, 3),
        "Convexity": formats.number(value.convexity),
        "Value of a basis point": formats.number(value.dv01, 4),
    }


def _bill(settlement: date, term: float | date, discount_rate_pct: float, face: float) -> Result:
    maturity = term if isinstance(term, date) else settlement + timedelta(days=round(term * 365))
    bill = bonds.bill_at_discount(settlement, maturity, discount_rate_pct)
    price = bill.price * face / bonds.PAR
    reading = (
        f"a bill of {formats.exact(face)} face value with {counted(bill.days, 'day')} left, "
        f"at a discount rate of {formats.exact(discount_rate_pct)}% on a year of 360 days"
    )
    card = Card(
        title="Treasury bill",
        headline=f"a price of {_money(price, face)}, which yields {_pct(bill.investment_rate_pct)} a year",
        facts={"Read as": reading, "Interest earned": _money(face - price, face)},
        notes=[*fraction_warning(discount_rate_pct), "The yield is the investment rate, which compares with a bond's."],
    )
    return Result(asdict(bill) | {"price": price, "face_value": face, "yield_pct": bill.investment_rate_pct}, [card])


def _money(value: float, face: float) -> str:
    return formats.number(value, 4 if face <= bonds.PAR else 2)


def _pct(value: float) -> str:
    return f"{formats.number(value, 3)}%"
