"""Finds amounts, rates, currencies and arithmetic."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from math import prod
from typing import Any

from finagent.finance.scales import POWERS
from finagent.language.mentions import Mention
from finagent.market import currencies

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_ONES} {_TEENS}".split(), 1)}
_WORDS |= {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
NUMBER_WORD = rf"(?:(?:{_TENS.replace(' ', '|')})[ -](?:{_ONES.replace(' ', '|')})|{'|'.join(_WORDS)})\b"

_DIGIT_WORD = rf"(?:zero|oh|{_ONES.replace(' ', '|')})\b"
_SPOKEN = rf"(?:(?:{NUMBER_WORD}|zero|nought) )?point(?: {_DIGIT_WORD})+"
_FRACTIONS = {"a half": 0.5, "a quarter": 0.25, "three quarters": 0.75}
_FRACTION = rf"(?: and (?P<fraction>{'|'.join(_FRACTIONS)})\b)?"
# In "the first one" it counts nothing.
_PRONOUN = re.compile(
    r"\b(?:the|that|this|which|each|every|no|first|last|next|top|other|\w+est|\w+al) $", re.IGNORECASE
)

SCALES = {"dozen": 12.0, "hundred": 100.0} | {word: 10.0**power for word, power in POWERS.items()}
_SCALE = "|".join(sorted(SCALES, key=len, reverse=True))
_SIGNS = {"us$": "USD", "c$": "CAD", "ca$": "CAD", "a$": "AUD", "au$": "AUD", "nz$": "NZD", "hk$": "HKD", "s$": "SGD"}
_SIGNS |= {
    "r$": "BRL",
    "$": "USD",
    "£": "GBP",
    "€": "EUR",
    "¥": "JPY",
    "₹": "INR",
    "₩": "KRW",
    "rs.": "INR",
    "rs": "INR",
}
_SIGN = "|".join(map(re.escape, _SIGNS))
# Units that name one currency to nearly everyone. A bare peso or krone does not.
_NICKNAMES = {
    "USD": "dollar, buck, american dollar, us dollar, greenback",
    "GBP": "pound, sterling, quid, pound sterling, pounds sterling, uk pound",
    "GBX": "pence",
    "JPY": "yen",
    "INR": "rupee",
    "CHF": "franc",
    "CNY": "yuan, renminbi, rmb",
    "AUD": "aussie dollar",
    "CAD": "loonie",
    "NZD": "kiwi dollar, nz dollar",
    "HKD": "hk dollar",
    "AED": "dirham, uae dirham",
    "KRW": "korean won",
    "ZAR": "rand",
    "THB": "baht",
    "PLN": "zloty",
    "TRY": "lira",
    "RUB": "rouble, ruble",
    "ILS": "shekel",
    "MYR": "ringgit",
    "IDR": "rupiah",
    "NGN": "naira",
    "HUF": "forint",
    "BRL": "reais",
    "SAR": "riyal",
    "VND": "dong",
    "BDT": "taka",
}
# Codes that are also words or well-known tickers count only beside an amount or another currency.
_WORD_CODES = frozenset(
    re.findall(r"\w+", "ALL AMD BAM BND BOB COP CUP GEL IRR MAD MOP PEN PHP RON RUB SOS TOP TRY TTD WST")
)

_DIGITS = r"\d+(?:[.,]\d+)*|\.\d+"
_GROUPED = re.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?")
_HUNDREDS = rf"(?:a|{_ONES.replace(' ', '|')}) hundred (?:and )?{NUMBER_WORD}"
_ARTICLE = r"(?:half )?a(?= (?:dozen|hundred|thousand|grand|lakh|crore|[mb]illion)\b)"
_AMOUNT = re.compile(
    rf"(?<![\w.^:])(?P<minus>[-−](?=\S)|minus )?(?P<sign>{_SIGN})? ?(?P<inner>[-−])?"
    rf"(?:(?P<digits>{_DIGITS})|(?P<words>{_SPOKEN}|{_HUNDREDS}|{NUMBER_WORD}|{_ARTICLE})){_FRACTION}"
    rf"(?P<scales>(?: ?(?:{_SCALE})\b){{0,2}})(?: ?(?P<after>[$£€¥₹]|(?<=\d)p\b)(?! ?\d))?",
    re.IGNORECASE,
)
# American retirement plans.
_PLAN = re.compile(r"401 ?\(?k|403 ?\(?b|457 ?\(?b", re.IGNORECASE)
_RATE = re.compile(
    rf"(?<![\w.,])(?P<minus>[-−]|minus )?(?P<number>\d+(?:\.\d+)?|\.\d+|{_SPOKEN}|{NUMBER_WORD}){_FRACTION}"
    r" ?(?:%|per ?cent\b|pct\b|pc\b|(?P<points>bps?\b|basis points?))"
    r"(?: ?(?:a year|per year|per annum|p\.?a\b\.?|annually|annual|yearly|/ ?y(?:ea)?r|apr)(?!\w| compound| coupon))?",
    re.IGNORECASE,
)
LONGEST_SUM = 400
_OPERATORS = {
    r"multiplied by|times|(?<=[\d )])[x×](?=[\d (])": "*",
    r"divided by|÷": "/",
    r"plus": "+",
    r"minus|−": "-",
    r"to the power of|to the power|\*\*": "^",
    r"squared": "^2",
    r"cubed": "^3",
    r"(?:square root|sqrt) (?:of )?([\d.]+)": r"sqrt(\1)",
    r"([\d.]+) ?(?:%|per ?cent) of": r"\1 / 100 *",
}
_ARITHMETIC = re.compile(
    rf"(?:[-(.\d$£€₹]|\b(?:sqrt|square root|log|ln|exp|abs)\b).*(?:\d ?(?:{_SCALE})\b|[\d)]|squared|cubed)", re.I
)


def number_of(text: str) -> float:
    """The value of digits, of words below a thousand, or of "a"."""
    if len(parts := re.split(r"\bpoint ", text.lower())) == 2:
        decimals = "".join(str(_WORDS.get(word, 0)) for word in parts[1].split())
        return float(f"{sum(_WORDS.get(word, 0) for word in re.split('[ -]', parts[0]))}.{decimals}")
    if len(parts := re.split(r" hundred (?:and )?", text, flags=re.IGNORECASE)) == 2:
        return number_of(parts[0]) * 100 + number_of(parts[1])
    if text[-1].isdigit():
        return float(text.replace(",", ""))
    return 0.5 if text.lower().startswith("half") else sum(_WORDS.get(w, 1) for w in re.split("[ -]", text.lower()))


def _fraction(match: re.Match[str]) -> float:
    return _FRACTIONS.get((match["fraction"] or "").lower(), 0)


def rates(text: str) -> Iterator[Mention]:
    for match in _RATE.finditer(text):
        value = (number_of(match["number"]) + _fraction(match)) / (100 if match["points"] else 1)
        yield Mention(match[0], *match.span(), {"rate": -value if match["minus"] else value})


def money(text: str) -> Iterator[Mention]:
    """Amounts, each with the currency written beside it, and currencies on their own."""
    units = list(_currencies(text))
    yield from (unit for unit in units if unit.sure)
    starting = {unit.start: unit for unit in units}
    # A code belongs to the number after it in "USD 100", but not in "GBP to USD 100".
    targets = {second for first, second in pairwise(units) if second.start - first.end <= len(" into ")}
    ending = {unit.end: unit for unit in units if unit.sure and unit not in targets}
    for match in _AMOUNT.finditer(text):
        start, end = match.end() - len(match[0].lstrip()), match.end()
        currency = (_SIGNS | {"p": "GBX"}).get((match["sign"] or match["after"] or "").lower())
        following = starting.get(end + text.startswith(" ", end))
        leading = ending.get(start - text.endswith(" ", 0, start))
        # "$100 CAD" is in Canadian dollars, but "£100 USD" asks for a conversion.
        if following and (currency is None or (match["sign"] == "$" and following.value.endswith("D"))):
            currency, end = following.value, following.end
        elif leading and currency is None and leading.text.upper() == leading.value:
            currency, start = leading.value, leading.start
        elif (
            text[end : end + 1].isalnum()
            or _PLAN.match(text, start)
            or (
                text[start:end].lower() == "one"
                and (_PRONOUN.search(text, max(start - 20, 0), start) or text.startswith(" of my", end))
            )
        ):
            continue
        scale = prod(SCALES[word] for word in re.findall(_SCALE, match["scales"].lower()))
        yield Mention(text[start:end], start, end, _amount(match, currency, scale), currency=currency, scale=scale)


def may_share_a_scale(amounts: Sequence[Mention]) -> bool:
    """Whether a later scale word may be meant for an earlier number too, as in "from 1.2 to 1.5 million"."""
    bare: list[float] = []
    for amount in amounts:
        size = abs(amount.readings.get("amount", 0)) / amount.scale
        if amount.scale > 1 and any(size / 50 <= earlier <= size * 50 for earlier in bare):
            return True
        if amount.scale == 1 and size < 1000:
            bare.append(size)
    return False


def _amount(match: re.Match[str], currency: str | None, scale: float) -> dict[str, Any]:
    digits = match["digits"]
    # 6,5 and 10.000 mean different things in different countries.
    if digits and (not _GROUPED.fullmatch(digits) or re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", digits)):
        return {"unclear": digits}
    value = (number_of(digits or match["words"]) + _fraction(match)) * scale
    value = float(f"{-value if match['minus'] or match['inner'] else value:.15g}")
    if currency or match["scales"]:
        return {"amount": value}
    return {"number": value, "amount": value} | ({"count": int(value)} if value.is_integer() else {})


def _currencies(text: str) -> Iterator[Mention]:
    words = list(re.finditer(r"[^\W\d_]+|[$£€¥₹](?! ?[-−.]?\w)", text))
    found: list[Mention] = []
    for index, first in enumerate(words):
        for last in reversed(words[index : index + 4]):
            phrase = text[first.start() : last.end()]
            code = _names().get(phrase.lower()) or _SIGNS.get(phrase)
            if code and not (found and first.start() < found[-1].end):
                if code not in _WORD_CODES or len(phrase) > 3 or phrase.isupper():
                    found.append(Mention(phrase, first.start(), last.end(), {"currency": code}))
                break
    for unit in found:
        doubtful = unit.text in _WORD_CODES and len(found) == 1
        yield Mention(unit.text, unit.start, unit.end, unit.readings, sure=False) if doubtful else unit


@cache
def _names() -> dict[str, str]:
    from babel.numbers import get_currency_name

    names: dict[str, str] = {}
    for code in sorted(currencies.codes()):
        spellings = (get_currency_name(code, count, locale="en").lower() for count in (1, 2))
        names |= dict.fromkeys([code.lower(), *spellings], code)
    for code, nicknames in _NICKNAMES.items():
        names |= {name + ending: code for name in nicknames.split(", ") for ending in ("", "s")}
    return names | {"gbx": "GBX"}


def arithmetic(text: str) -> Iterator[Mention]:
    """The question's numbers and all between them, if that is one sum."""
    match = _ARITHMETIC.search(text) if len(text) <= LONGEST_SUM else None
    if not match or re.search(r"\d{4}-\d\d-\d\d|\d+/\d+/\d{4}|^(?:19|20)\d\d ?- ?(?:19|20)\d\d$", match[0]):
        return
    if text[match.start() - 1 : match.start()].isalpha() or text[match.end() : match.end() + 1].isalpha():
        return
    amounts = list(money(match[0]))
    is_product = re.search(r"[*/x×÷%]|times|multiplied|divided|per ?cent", match[0]) and len(amounts) == 2
    if len({amount.currency for amount in amounts} - {None}) > 1 or (may_share_a_scale(amounts) and not is_product):
        return
    expression = re.sub(r"[$£€₹]", "", match[0].lower())
    expression = re.sub(_DIGITS, lambda n: n[0].replace(",", "") if _GROUPED.fullmatch(n[0]) else n[0], expression)
    expression = re.sub(rf"(\d+(?:\.\d+)?) ?({_SCALE})\b", lambda n: f"{float(n[1]) * SCALES[n[2]]:.15g}", expression)
    for words, operator in _OPERATORS.items():
        expression = re.sub(words, operator, expression)
    plain = re.sub(r"\b(?:sqrt|log|ln|exp|abs)\(", "+(", expression)
    has_operator = re.search(r"[\d)] *[-+*/^]|\+\(", plain)
    # "-100 -50 200" is a list of flows.
    if has_operator and re.fullmatch(r"[-+*/^(). \d]+", plain) and not re.search(r"[\d)] +[\d(]", plain):
        yield Mention(match[0], *match.span(), {"expression": " ".join(expression.split())})
