"""Measures of one instrument that no tool gives, worked out from the figures on its cards."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.guide.calculators import calculation, plain
from finagent.agent.guide.lines import Line, lines_in
from finagent.agent.guide.sums import Sum
from finagent.language.mentions import Mention
from finagent.language.reader import read

# A measure with a name of its own is the same as these words.
_NAMED = {
    r"(?:fcf|free cash ?flow) yield": "free cash flow as a percentage of market cap",
    r"earnings yield": "EPS as a percentage of price",
    r"price.to.sales|p/s": "market cap over revenue",
    r"(?:price.to.|p/)(?:fcf|free.cash.flow)": "market cap over free cash flow",
    r"payout ratio|(?:percent\w*|share|much) of .*\b(?:eps|earnings|profits?)\b.*\b(?:(?:pa(?:ys?|id)|hand\w*) out|"
    r"dividends?)": "dividends as a percentage of EPS",
    r"dividend cover\w*": "EPS over dividends",
    r"net debt\b(?!.*ebitda)": "debt less cash",
    r"net cash(?! flow| from)": "cash less debt",
    r"working capital": "current assets less current liabilities",
    r"ebitda margin": "EBITDA as a percentage of revenue",
}
_PART = r"(?:percent\w*|%|share|proportion|fraction|portion)"
_WAY = r"\b(?:above|below|under|over|from|off|short of|higher|lower|more|less|bigger|larger|exceeds?)\b"
_PERCENT = ("{0} / {1} * 100", "{0} as a percentage of {1}")
_RATIO = ("{0} / {1}", "{0} over {1}")
_GAP = ("{0} - {1}", "{0} less {1}")
_AGAINST = ("({0} / {1} - 1) * 100", "{0} against {1}, in percent")
_APART = (_GAP, _AGAINST)
_CHANGE = r"^(?=.*\b(?:gr[eo]w\w*|chang\w+|increas\w+|r[io]se|f[ae]ll|diff\w*|higher|lower|more)\b)"


def _swapped(sum_: tuple[str, str]) -> tuple[str, str]:
    return sum_[0].format("{1}", "{0}"), sum_[1].format("{1}", "{0}")


# The wording, with X for a figure of the instrument and N for one of the question; then each sum and what it gives.
_OPERATIONS = (
    (rf"X.*\bas an? {_PART} of\b.*X|X.*\b(?:is|was|are) what {_PART} of\b.*X", _PERCENT),
    (rf"\b(?:what {_PART}|how much|{_PART}) of\b.*X.*X", _swapped(_PERCENT)),
    (r"X.{0,40}\b(?:minus|less(?! than)|net of|subtract\w*)\b.*X", _GAP),
    (r"X ?/ ?X|X.*\bas a multiple of\b.*X|X.{0,40}\bdivided? by\b.*X|X[ -](?:to|over)[ -]X|(?:ratio of|divide)\b.*X.*X", _RATIO),
    (r"how many times\b.*X.*\bcovers?\b.*X|X.*\bhow many times\b.*X|how many times (?:\w+ )?(?:is|was).*X.*X", _RATIO),
    (r"how many (?:times|years of)\b.*X.*X", _swapped(_RATIO)),
    (r"\b(?:diff\w*|gap|spread|apart|distance)\b.*X.*X|X.*X.*\b(?:diff\w*|gap|apart|by how much)\b", *_APART),
    (r"X.*\b(?:rise|climb|gain|go up|fall|drop)\b.*\bto (?:reach|hit|touch|get|match)\b.*X", _swapped(_AGAINST)),
    (r"\b(?:above|below|under|over|from|off|short of) [^X]{0,25}X.* (?:is|are|was) [^X]*X", *map(_swapped, _APART)),
    (rf"(?:how (?:far|much|many)|{_PART}).*(?:X.*{_WAY}|{_WAY}.*X).*X", *_APART),
    (r"N ?(?:times|x|×)\b[^X]*X|\b(?:multiple|p/?e) of N\b.*X", ("{0} * {1}", "{1} times {0}")),
    (r"^(?=.*\b(?:fees?|expense ratio)\b).*N", ("{1} * {0} / 100", "the fund's fee for a year on that amount")),
    (
        r"^(?=.*N a year)(?=.*(?:dividend|yield|X)).*\bhow (?:much|many)\b.*\b(?:invest|need|put|own|take)\b",
        ("{2} / {0} * {1}", "the capital that pays that much a year, at the last year's dividends"),
        ("{2} / {0}", "the number of shares that it takes"),
    ),
)
_FEE, _CAPITAL = _OPERATIONS[-2:]
_FUND_FEE, _DIVIDEND = (line for _, line in lines_in("expense ratio, dividend"))
_FOUR = re.compile(r"^(?=.*\b(?:add|sum|total\w*|combined|together)\b).*\b(?:four|4)\b.*\bquarters|\b(?:ttm|ltm)\b", re.I)
_BEFORE = re.compile(
    rf"{_CHANGE}.*\b(?:(?:previous|prior|preceding) (?:\w+ )?(?:year|quarter)|(?:year|quarter|one) before|"
    r"(?:two|2) (?:\w+ ){0,3}(?:years|quarters)|year.o\w+.year|quarter.o\w+.quarter|yoy|qoq)\b",
    re.I,
)


class Ratio(NamedTuple):
    figures: Sequence[tuple[Line, int] | Mention]
    """Each a line with its column, counted from the latest, or a number of the question."""
    sums: Sequence[tuple[str, str]]
    question: str
    year: int | None = None

    def calls(self, ticker: str) -> list[DirectCall]:
        calls = [each[0].call(ticker, self.question) for each in self.figures if not isinstance(each, Mention)]
        return [call for at, call in enumerate(calls) if call not in calls[:at]]

    def worked(self, results: Sequence[Call]) -> list[Sum]:
        """None when a figure is missing, or two are in different currencies."""
        values, names, currencies = [], [], set()
        for each in self.figures:
            if isinstance(each, Mention):
                found, name = (each.value, each.currency), plain(each.value)
            elif money := each[0].on(results, self._column(each[0], results) + each[1]):
                found, name = money, _named(*each)
            else:
                return []
            values, names, currencies = [*values, found[0]], [*names, name], currencies | {found[1]}
        if len(currencies - {None}) > 1:
            return []
        # A ratio to a loss, or to nothing, has no meaning.
        usable = [(sum_, note) for sum_, note in self.sums if not any(_divides(sum_, values))]
        return [
            Sum(calculation(sum_.format(*map(plain, values)), 4 if "/" in sum_ else None), f"The calculation is {note.format(*names)}.")
            for sum_, note in usable
        ]

    def _column(self, line: Line, results: Sequence[Call]) -> int:
        own = [call for call in results if call.ok and (call.tool, call.arguments.get("statement")) == line[1::2]]
        if not (self.year and own):
            return 1
        headings = own[0].cards[0]["table"]["columns"]
        return next((at for at, heading in enumerate(headings) if str(self.year) in heading), len(headings))


def _divides(expression: str, values: Sequence[float]) -> list[bool]:
    return [values[int(at)] <= 0 for at in re.findall(r"/ \{(\d)\}", expression)]


def _named(line: Line, back: int) -> str:
    name = line.name if line.name[:2].isupper() else line.name.lower()
    return f"{name} of the period before" if back else name


def asked_for(question: str) -> Ratio | None:
    """The question must have no figure or period that the measure would pass over."""
    text = read(question).masked
    if named := next((meaning for words, meaning in _NAMED.items() if re.search(rf"(?i)\b(?:{words})\b", text)), None):
        # The rest of the question may explain the measure, or ask for more.
        found, wording = lines_in(named), named
    else:
        found, wording = lines_in(text), text
    # In "how far is it below its high?" the other figure is the price.
    if len(found) == 1 and re.search("52-|SMA|target", found[0][1].name) and not named:
        wording = re.sub(r"(?i)\b(?:it|they|company|fund|index|coin|commodity)\b(?!['’]s)", "price", wording, count=1)
        found = lines_in(wording)
    for match, _ in reversed(found):
        wording = f"{wording[: match.start()]}§{wording[match.end() :]}"
    wording = re.sub(r"(?<=\d)x\b", " x", wording)
    mentions = [each for each in read(wording if not named else text).sure if each.kind != "currency"]
    numbers = [each for each in mentions if each.kind in ("amount", "number", "rate")]
    years = [each.value.start.year for each in mentions if each.kind == "date" and re.search(r"20\d\d$", each.text)]
    lines = list(dict.fromkeys(line for _, line in found))
    if len(lines) == 1 and lines[0].has_periods and (ratio := _over_time(lines[0], question, years)):
        return ratio
    is_dated = len(years) == 1 and all(line.has_periods for line in lines) and not re.search(r"(?i)quarter|\bQ\d", text)
    if (years and not is_dated) or len(numbers) > (not named) or any(each.kind == "duration" for each in mentions):
        return None
    for each in numbers:
        wording = f"{wording[: each.start]}¤{wording[each.end :]}"
    wording = wording.lower().replace("§", "X").replace("¤", "N")
    for operation in _OPERATIONS:
        if re.search(operation[0], wording) and (figures := _operands(operation, lines, numbers, question)):
            return Ratio(figures, operation[1:], question, next(iter(years), None))
    return None


def without_names(question: str) -> str:
    return re.sub(rf"(?i)\b(?:{'|'.join(_NAMED)})\b", "", question)


def _operands(
    operation: tuple[object, ...], lines: Sequence[Line], numbers: Sequence[Mention], question: str
) -> list[tuple[Line, int] | Mention]:
    if ("N" in str(operation[0])) != bool(numbers):
        return []
    if operation in (_FEE, _CAPITAL):
        is_fitting = numbers[0].kind == "amount" and (operation is _CAPITAL or "fund" in read(question).kinds)
        lines = [_FUND_FEE] if operation is _FEE else [_DIVIDEND, _DIVIDEND._replace(label="Price")]
        return [*((line, 0) for line in lines), *numbers] if is_fitting else []
    # In "the price at 20 times EPS" the price is the result.
    lines = [line for line in lines if not (numbers and line.name == "Price")]
    return [*((line, 0) for line in lines), *numbers] if len(lines) + len(numbers) == 2 else []


def _over_time(line: Line, question: str, years: Sequence[int]) -> Ratio | None:
    if _FOUR.search(question) and not years and line.statement != "balance_sheet":
        total = ("{0} + {1} + {2} + {3}", "the total of the last four quarters")
        return Ratio([(line, back) for back in range(4)], [total], f"{question} quarterly")
    if len(years) == 2 and re.search(_CHANGE, question, re.I):
        return Ratio([(line, 0), (line, abs(years[0] - years[1]))], _APART, "annual", max(years))
    if _BEFORE.search(question) and len(years) < 2:
        is_same_quarter = re.search(r"(?i)\bquarter\b.*\byear|\byear.*\bquarter\b", question)
        back = 4 if is_same_quarter else 1
        return Ratio([(line, 0), (line, back)], _APART, question, next(iter(years), None))
    return None
