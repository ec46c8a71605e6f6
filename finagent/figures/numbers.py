"""Finds the numbers in a line, each with its precision, scale, unit and sign."""

import re
from dataclasses import dataclass
from itertools import pairwise
from math import prod

from finagent.finance.scales import POWERS
from finagent.market.currencies import MINOR_UNITS, codes

Keys = frozenset[str]
When = frozenset[tuple[str, int]]  # Each a unit of time and its value.

PERCENT, TIMES = Keys("%"), Keys("x")
MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTH = rf"\b(?:{'|'.join(MONTHS)})(?:[a-z]{{0,3}}(?:ary|ber)|ch|il|e|y|ust|t)?\b\.?"
# These codes are far more often a ticker or a word.
CURRENCIES = (codes() | MINOR_UNITS.keys()) - {"ALL", "AMD", "BAM", "COP", "CUP", "IRR", "TOP"}
_SCALES = {word: 10.0**power for word, power in POWERS.items()}
# A bare $ is never the peso or the Hong Kong dollar: a reader would take it for many times the amount.
_SPELLINGS = {
    "USD CAD AUD NZD SGD": r"\$|dollars?", "USD": r"US ?\$|U\.?S\.? dollars?|usd", "SGD": r"S\$", "NZD": r"NZ\$",
    "CAD": r"CA?\$|Canadian dollars?", "AUD": r"AU?\$|Australian dollars?", "HKD": r"HK\$|Hong Kong dollars?",
    "MXN": r"MX\$|Mexican pesos?", "BRL": r"R\$|reais", "TWD": r"NT\$", "KRW": "₩", "EUR": "€|[Ee]uros|euro?",
    "GBP": "£|(?:British )?[Pp]ounds?|gbp", "GBX": "pence|GB[px]|p", "INR": r"₹|Rs\.?|(?:Indian )?[Rr]upees?|inr",
    "JPY CNY": "¥", "JPY": "JP¥|(?:Japanese )?[Yy]en", "CNY": "CN¥|RMB|(?:Chinese )?yuan", "CHF": "Swiss francs?",
    "ZAC": "South African cents|ZAc", "ZAR": "rand", "ILA": "agorot", "ILS": "₪|shekels?", "cent": "cents?|¢",
    "%": "%|[Pp]er ?cent(?:age(?: points?)?)?|[Pp]ct|pp", "bp": "[Bb]ps?|basis points?", "x": "[x×]|times",
    "points": "(?:index )?points?|pts",
}  # fmt: skip
_UNIT = "|".join([*_SPELLINGS.values(), *sorted(CURRENCIES)])
_SCALE = rf"(?ai:(?:{'|'.join(_SCALES)})(?:(?<=\w{{4}})s)?)\b"
_NUMBER = re.compile(
    r"(?<![\w.])(?P<sign>(?<![%)])[-+])?"
    rf"(?:(?P<before>(?![PB][a-z])(?=[A-Z$£€¥₹₩₪])(?:{_UNIT})) {{0,3}}\$?(?P<inner>[-+])?)?"
    r"(?P<digits>\d{1,3}(?:,\d{2,3}){0,8},\d{3}(?!\d)(?:\.\d{1,30})?|\d{0,30}\.\d{1,30}|\d{1,30})"
    rf"(?P<power>e[-+]?\d\d?)?(?P<scale>(?:[ -]{{0,3}}{_SCALE}(?![&-][A-Za-z])){{0,2}})"
    rf"(?: {{0,3}}(?P<after>{_UNIT})(?!\w|(?<=[x×]) [$£€¥₹]?\d))?(?!\w|\.\w)"
)
_NAMED_UNIT = re.compile(rf"(?<![A-Za-z])(?:{_UNIT})(?![A-Za-z])")
_NAMED_SCALE = re.compile(
    rf"(?:\bin |[($£€¥₹] ?|\b[A-Z]{{3}} )({_SCALE})|\b([mb]n|[MmBb]illions?|[Tt]housands|[Cc]rores?)\b"
)
_NO_MONEY = re.compile(
    r"(?i)\b(?:P/?E|beta|sharpe|RSI|ratio|volume|shares|count|quantity|employees|holdings|duration|debt/equity|"
    r"to book)\b"
)


@dataclass(frozen=True)
class Cell:
    """A place in a table. The empty one, which is false, is outside any."""

    table: int = -1
    row: int = -1
    column: int = -1
    text: str = ""
    """What the cell has before the number."""
    head: str = ""
    """The cell that names its row."""

    def __bool__(self) -> bool:
        return self.table >= 0


@dataclass(eq=False)
class Number:
    start: int
    end: int
    text: str
    value: float  # As written, without its sign.
    step: float  # What the last written digit is worth.
    scale: float
    units: Keys  # What the written unit can mean: currencies, %, x or points.
    sign: int
    whole: bool  # Digits alone, as in a count, a year or a name.
    # The rest is read from the words around it.
    is_figure: bool = True
    before: str = ""
    after: str = ""
    label: str = ""
    lead: str = ""  # Its sentence up to it.
    sentence: str = ""
    heading: str = ""  # Of the list that it stands in.
    cell: Cell = Cell()
    owners: Keys = frozenset()
    is_implied: bool = False  # Its owner is only that of the sentences before.
    implied_units: Keys = frozenset()
    implied_scale: float = 1
    direction: int = 0
    may_fall: bool = False
    name: Keys = frozenset()
    has_own_name: bool = False
    context: Keys = frozenset()  # The tags of a wider stretch, which can excuse a name but not give one.
    title: Keys = frozenset()  # The tags that it has only from the title of its result.
    caption: Keys = frozenset()  # The tags of the line above its table.
    when: When = frozenset()
    when_else: When = frozenset()  # What it is taken to be for, when its own sentence does not say.
    times_near: When = frozenset()
    call: int | None = None
    in_series: bool = False
    landmarks: tuple[tuple[When, str], ...] = ()  # In a series: each span that it opens, ends, tops or bottoms.
    may_be_rate: bool = True  # False in a text that writes % where it means it.
    worked_scales: frozenset[float] = frozenset()  # For a line of `calculate`: the scales that it may be in.

    @property
    def digits(self) -> int:
        """How many are significant. The zeros that end a whole number are not."""
        written = str(round(self.value / self.step)) if self.step else ""
        return len(written.rstrip("0") if self.step >= 1 else written)

    @property
    def may_be_money(self) -> bool:
        return not _NO_MONEY.search(self.label)

    @property
    def is_year(self) -> bool:
        return self.whole and 1900 <= self.value <= 2100


def numbers(line: str) -> list[Number]:
    found = [_number(match) for match in _NUMBER.finditer(line)]
    # In "3 to 4%" and "$5-6 billion", the two ends share what only one of them states.
    for low, high in pairwise(found):
        if line[low.end : high.start].strip() in ("-", "to", "and") and not low.is_year and not high.is_year:
            if low.scale == 1 < high.scale and "%" not in low.units and low.value / 5 < high.value < low.value * 5:
                low.scale, low.whole = high.scale, False
            if not low.units and high.units and line[high.start].isdigit():
                low.units, low.whole = high.units, False
            elif line[low.end] == "-" and low.units and not high.units:
                high.units, high.whole = low.units, False
    return found


def units_in(text: str) -> Keys:
    return frozenset(unit for word in set(_NAMED_UNIT.findall(text)) - {"p"} for unit in _units(word))


def scale_in(text: str) -> float:
    """The scale of a heading such as "Revenue ($B)" or "in millions"."""
    match = _NAMED_SCALE.search(text)
    return _SCALES[(match[1] or match[2]).lower().removesuffix("s")] if match else 1


def _units(word: str) -> Keys:
    spelt = (units.split() for units, pattern in _SPELLINGS.items() if re.fullmatch(pattern, word))
    return frozenset(next(spelt, [word]) if word else ())


def _number(match: re.Match[str]) -> Number:
    digits, power = match["digits"].replace(",", ""), float(f"1{match['power'] or ''}")
    units = _units(match["after"] or match["before"] or "")
    scale = prod(_SCALES[word.removesuffix("s")] for word in re.findall(r"[a-z]+", match["scale"].lower()))
    if units & {"bp", "cent"}:
        units, scale = _units("%") if "bp" in units else _units("$") | {"EUR"}, scale / 100
    sign = {"-": -1, "+": 1}.get(match["sign"] or match["inner"], 0)
    step = 10.0 ** -len(digits.partition(".")[2]) * power
    return Number(
        match.start(), match.end(), match[0], float(digits) * power, step, scale, units, sign, match[0].isdigit()
    )
