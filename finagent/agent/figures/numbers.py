"""Finds the numbers in a line, each with its precision, scale, unit and sign."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from finagent.market.currencies import MINOR_UNITS, codes

_SCALES = {
    word: size
    for size, words in {
        **{1e3: "k thousand", 1e5: "lakh lac", 1e6: "m mn mm mln mil million", 1e7: "cr crore"},
        **{1e9: "b bn bln billion", 1e12: "t tn trn trillion"},
    }.items()
    for word in words.split()
}
# A bare $ is never the peso or the Hong Kong dollar: a reader would take it for many times the amount.
_SPELLINGS = {
    **{"USD CAD AUD NZD SGD": r"\$|dollars?", "USD": r"US\$|U\.?S\.? dollars?", "CAD": r"CA?\$|Canadian dollars?"},
    **{"AUD": r"AU?\$|Australian dollars?", "HKD": r"HK\$|Hong Kong dollars?", "SGD": r"S\$", "NZD": r"NZ\$"},
    **{"MXN": r"MX\$|(?:Mexican )?pesos?", "BRL": r"R\$|reais", "TWD": r"NT\$", "KRW": "₩|won", "EUR": "€|euros?"},
    **{"GBP": "£|(?:British )?pounds?", "GBX": "pence|GBp|GBx|p", "INR": r"₹|Rs\.?|(?:Indian )?rupees?"},
    **{"JPY CNY": "¥", "JPY": "JP¥|(?:Japanese )?yen", "CNY": "CN¥|RMB|(?:Chinese )?yuan", "CHF": "(?:Swiss )?francs?"},
    **{"ZAC": "South African cents|ZAc", "ZAR": "rand", "ILA": "agorot", "ILS": "₪|shekels?", "cent": "cents?|¢"},
    **{"%": "%|per ?cent(?:age points?)?|pct|pp", "bp": "bps?|basis points?", "x": "[x×]|times"},
    "points": "(?:index )?points?|pts",
}
CURRENCIES = codes() | MINOR_UNITS.keys()
_UNIT = "|".join([*_SPELLINGS.values(), *sorted(CURRENCIES)])
_SCALE = rf"(?i:(?:{'|'.join(_SCALES)})(?:(?<=\w{{4}})s)?)\b"
_NUMBER = re.compile(
    rf"(?<![\w.])(?P<sign>(?<![%)])[-+])?(?:(?P<before>(?=[A-Z$£€¥₹₩₪])(?:{_UNIT})\$?) {{0,3}}(?P<inner>[-+])?)?"
    r"(?P<digits>\d{1,3}(?:,\d{2,3}){0,8},\d{3}(?!\d)(?:\.\d{1,30})?|\d{0,30}\.\d{1,30}|\d{1,30})"
    rf"(?P<power>e[-+]?\d\d?)?(?P<scale>(?:[ -]{{0,3}}{_SCALE}(?![&-][A-Z])){{0,2}})"
    rf"(?: {{0,3}}(?P<after>{_UNIT})(?!\w|(?<=[$£€¥₹]) ?\d|(?<=[x×]) [$£€¥₹]?\d))?(?!\w|\.\w)"
)
_NAMED_UNIT = re.compile(rf"(?<![A-Za-z])(?:{_UNIT})(?![a-z]{{3}}|[A-Z]{{2}}|(?<=[a-z])[a-z])")
_NAMED_SCALE = re.compile(rf"(?:\bin |[($£€¥₹] ?|\b[A-Z]{{3}} )({_SCALE})|\b((?:[mb]n|[mb]illions?|crores?))\b")
_RANGE = re.compile(r" ?(?:-|to|and|or|vs\.?) ?")


@dataclass(eq=False)
class Number:
    start: int
    end: int
    value: float
    """As written, without its sign."""
    step: float
    """What the last written digit is worth."""
    scale: float
    units: frozenset[str]
    """What the written unit can mean: currencies, `%`, `x` or `points`."""
    sign: int
    whole: bool
    """Digits alone, as in a count, a year or a name."""
    # The rest is read from the words around it.
    is_figure: bool = True
    before: str = ""
    after: str = ""
    label: str = ""
    owners: frozenset[str] = frozenset()
    implied_units: frozenset[str] = frozenset()
    implied_scale: float = 1
    direction: int = 0
    may_fall: bool = False
    days: set[tuple[int, int]] = field(default_factory=set)
    call: int | None = None
    in_crowd: bool = False


def numbers(line: str) -> Iterator[Number]:
    found = [_number(match) for match in _NUMBER.finditer(line)]
    for number, following in zip(found, [*found[1:], None], strict=False):
        # In "3 to 4%" and "$5-6 billion", the two ends share what only one of them states.
        if following and _RANGE.fullmatch(line, number.end, following.start) and not is_year(number):
            if number.scale == 1 and following.scale > 1 and 0.2 * number.value < following.value < 5 * number.value:
                number.scale, number.whole = following.scale, False
            if not number.units and following.units and line[following.start].isdigit():
                number.units, number.whole = following.units, False
            elif line[number.end] == "-" and not following.units:
                following.units, following.whole = number.units, number.whole and following.whole
        yield number


def is_year(number: Number) -> bool:
    return number.whole and 1900 <= number.value <= 2100


def units_in(text: str) -> frozenset[str]:
    return frozenset(unit for word in set(_NAMED_UNIT.findall(text)) - {"p", "won"} for unit in _units(word))


def scale_in(text: str) -> float:
    """The scale of a heading such as "Revenue ($B)" or "in millions"."""
    match = _NAMED_SCALE.search(text)
    return _SCALES[(match[1] or match[2]).lower().removesuffix("s")] if match else 1


def _units(word: str) -> frozenset[str]:
    spelt = (units.split() for units, pattern in _SPELLINGS.items() if re.fullmatch(pattern, word))
    return frozenset(next(spelt, [word.rstrip("$")] if word else []))


def _number(match: re.Match[str]) -> Number:
    digits, power = match["digits"].replace(",", ""), float(f"1{match['power'] or ''}")
    before, after = _units(match["before"] or ""), _units(match["after"] or "")
    units, scale = after or before, 1.0
    for word in re.findall(r"[a-z]+", match["scale"].lower()):
        scale *= _SCALES[word.removesuffix("s")]
    if units & {"bp", "cent"}:
        units, scale = _units("%") if "bp" in units else _units("$") | {"EUR"}, scale / 100
    sign = {"-": -1, "+": 1}.get(match["sign"] or match["inner"], 0)
    step = 10.0 ** -len(digits.partition(".")[2]) * power
    whole = match[0].isdigit()
    return Number(match.start(), match.end(), float(digits) * power, step, scale, before & after or units, sign, whole)
