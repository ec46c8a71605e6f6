"""Measures of one instrument that no tool gives, worked out from the figures on its cards."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finagent.agent.answer import Call
from finagent.agent.direct import DirectCall
from finagent.agent.guide.calculators import calculation, plain
from finagent.agent.guide.card_figures import Money
from finagent.agent.guide.lines import FUND_TOOL, Line, lines_in
from finagent.agent.guide.sums import Sum
from finagent.language.mentions import Mention, replaced
from finagent.language.reader import read

Figure = tuple[Line, int] | Mention  # A line, so many periods back, or a number of the question.
Formula = tuple[str, str]  # An expression, and what it gives.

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
_ANY_NAME = rf"(?i)\b(?:{'|'.join(_NAMED)})"
_PART = r"(?:percent\w*|%|share|proportion|fraction|portion)"
_WAY = r"\b(?:above|below|under|over|from|off|short of|higher|lower|more|less|bigger|larger|exceeds?)\b"
_PERCENT = ("{0} / {1} * 100", "{0} as a percentage of {1}")
_RATIO = ("{0} / {1}", "{0} over {1}")
_GAP = ("{0} - {1}", "{0} less {1}")
_AGAINST = ("({0} / {1} - 1) * 100", "{0} against {1}, in percent")
_APART = (_GAP, _AGAINST)
_CHANGE = r"^(?=.*\b(?:gr[eo]w\w*|chang\w+|increas\w+|r[io]se|f[ae]ll|diff\w*|higher|lower|more)\b)"


def _swapped(sum_: Formula) -> Formula:
    return sum_[0].format("{1}", "{0}"), sum_[1].format("{1}", "{0}")


# The wording, with X for a figure of the instrument and N for one of the question; then each sum and what it gives.
_FEE, _CAPITAL = (
    r"^(?=.*\b(?:fees?|expense ratio)\b).*N",
    r"^(?=.*N a year).*\bhow (?:much|many)\b.*\b(?:invest|need|put|own|take)\b",
)
_OPERATIONS: dict[str, Sequence[Formula]] = {
    rf"X.*\bas an? {_PART} of\b.*X|X.*\b(?:is|was|are) what {_PART} of\b.*X": [_PERCENT],
    rf"\b(?:what {_PART}|how much|{_PART}) of\b.*X.*X": [_swapped(_PERCENT)],
    r"X.{0,40}\b(?:minus|less(?! than)|net of|subtract\w*)\b.*X": [_GAP],
    r"X ?/ ?X|X.*\b(?:as a multiple of|divided? by)\b.*X|X[ -](?:to|over)[ -]X|(?:ratio of|divide)\b.*X.*X": [_RATIO],
    r"how many times\b.*X.*\bcovers?\b.*X|X.*\bhow many times\b.*X|how many times (?:\w+ )?(?:is|was).*X.*X": [_RATIO],
    r"how many (?:times|years of)\b.*X.*X": [_swapped(_RATIO)],
    r"\b(?:diff\w*|gap|spread|apart|distance)\b.*X.*X|X.*X.*\b(?:diff\w*|gap|apart|by how much)\b": _APART,
    r"X.*\b(?:rise|climb|gain|go up|fall|drop)\b.*\bto (?:reach|hit|touch|get|match)\b.*X": [_swapped(_AGAINST)],
    r"\b(?:above|below|under|over|from|off|short of) [^X]{0,25}X.* (?:is|are|was) [^X]*X": [*map(_swapped, _APART)],
    rf"(?:how (?:far|much|many)|{_PART}).*(?:X.*{_WAY}|{_WAY}.*X).*X": _APART,
    r"N ?(?:times|x|×)\b[^X]*X|^(?=.*X).*\b(?:multiple|p/?e) of N\b": [("{0} * {1}", "{1} times {0}")],
    _FEE: [("{1} * {0} / 100", "the fund's fee for a year on that amount")],
    _CAPITAL: [
        ("{2} / {0} * {1}", "the capital that pays that much a year, at the last year's dividends"),
        ("{2} / {0}", "the number of shares that it takes"),
    ],
}
_FUND_FEE, _DIVIDEND = Line("Fee", FUND_TOOL, "Expense ratio"), Line("Dividend", "get_dividends")
_FOUR = re.compile(
    r"^(?=.*\b(?:add|sum|total\w*|combined|together)\b).*\b(?:four|4)\b.*\bquarters|\b(?:ttm|ltm)\b", re.I
)
_NET_LEVERAGE = re.compile(r"\bnet debt\b.*\bebitda", re.I)
_YEAR = re.compile(r"(?:(?:in|during) )?20\d\d")
# A figure per share, or one from further back, is not the line as its card first gives it.
_DOUBTFUL = re.compile(
    r"(?:cash|flow|fcf|revenue|sales|debt|assets|equity|ebitda) (?:per|a) share|quarters ago|before last", re.I
)
_GROWN = re.compile(r"\b(?:by what percent\w*|by how much)\b.*\b(?:grow|change|rise|increase|fall)\b", re.I)
_BEFORE = re.compile(
    rf"{_CHANGE}.*\b(?:(?:previous|prior|preceding) (?:\w+ )?(?:year|quarter)|(?:year|quarter|one) before|"
    r"(?:two|2) (?:\w+ ){0,3}(?:years|quarters)|year.o\w+.year|quarter.o\w+.quarter|yoy|qoq)\b",
    re.I,
)


class Ratio(NamedTuple):
    figures: Sequence[Figure]
    sums: Sequence[Formula]
    question: str
    year: int | None = None

    def calls(self, ticker: str) -> list[DirectCall]:
        calls = [each[0].call(ticker, self.question) for each in self.figures if not isinstance(each, Mention)]
        return [call for at, call in enumerate(calls) if call not in calls[:at]]

    def worked(self, results: Sequence[Call]) -> list[Sum]:
        """Empty when a figure is missing, or two are in different currencies."""
        found = [money for each in self.figures if (money := self._figure(each, results))]
        if len(found) < len(self.figures) or len({each.currency for each in found} - {None}) > 1:
            return []
        values, names = [plain(each.value) for each in found], [_named(each) for each in self.figures]
        return [
            Sum(
                calculation(sum_.format(*values), 4 if "/" in sum_ else None),
                f"The calculation is {note.format(*names)}.",
            )
            for sum_, note in self.sums
            # A ratio to a loss, or to nothing, has no meaning.
            if all(found[int(at)].value > 0 for at in re.findall(r"/ \{(\d)\}", sum_))
        ]

    def _figure(self, figure: Figure, results: Sequence[Call]) -> Money | None:
        if isinstance(figure, Mention):
            return Money(figure.value, figure.currency)
        line, back = figure
        return line.on(results, self._column(line, results) + back)

    def _column(self, line: Line, results: Sequence[Call]) -> int:
        own = line.among(results)
        if not (self.year and own):
            return 1
        headings = own[0].cards[0]["table"]["columns"]
        return next((at for at, heading in enumerate(headings) if str(self.year) in heading), len(headings))


def _named(figure: Figure) -> str:
    if isinstance(figure, Mention):
        return plain(figure.value)
    line, back = figure
    name = line.name if line.name[:2].isupper() else line.name.lower()
    return f"{name} of the earlier period" if back else name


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
    years = [each.value.start.year for each in mentions if each.kind == "date"]
    lines = list(dict.fromkeys(line for _, line in found))
    # A fiscal quarter cannot be told from its column's month.
    if re.search(r"\bQ[1-4]\b", text, re.I) or any(
        each.kind == "date" and not _YEAR.fullmatch(each.text) for each in mentions
    ):
        return None
    if any("age" in each.readings and each.readings["age"] != 1 for each in mentions) or _DOUBTFUL.search(text):
        return None
    if _NET_LEVERAGE.search(text) and not mentions:
        parts = [(line, 0) for _, line in lines_in("debt, cash, EBITDA")]
        return Ratio(parts, [("({0} - {1}) / {2}", "debt less cash, over the last fiscal year's EBITDA")], "")
    if len(lines) == 1 and lines[0].has_periods and (ratio := _over_time(lines[0], question, years)):
        return ratio
    # One quarter's flow against a price or a market value would be four times out.
    is_mixed = "quarter" in text.lower() and len({line.has_periods for line in lines}) > 1
    if is_mixed or re.search(rf"{_ANY_NAME} ?(?:to\b|as an?\b|over (?!the)|/|per share)", text):
        return None
    is_dated = len(years) == 1 and all(line.has_periods for line in lines) and not re.search(r"(?i)quarter|\bQ\d", text)
    if (years and not is_dated) or len(numbers) > (not named) or any(each.kind == "duration" for each in mentions):
        return None
    wording = replaced(wording, dict.fromkeys(numbers, "¤")).lower().replace("§", "X").replace("¤", "N")
    for pattern, formulas in _OPERATIONS.items():
        if re.search(pattern, wording) and (figures := _operands(pattern, lines, numbers, question)):
            return Ratio(figures, formulas, question, next(iter(years), None))
    return None


def without_names(question: str) -> str:
    return re.sub(rf"{_ANY_NAME}\b", "", question)


def _operands(pattern: str, lines: Sequence[Line], numbers: Sequence[Mention], question: str) -> list[Figure]:
    if ("N" in pattern) != bool(numbers):
        return []
    if pattern in (_FEE, _CAPITAL):
        is_about = (
            "fund" in read(question).kinds if pattern == _FEE else re.search(r"(?i)dividend|yield|income", question)
        )
        is_fitting = numbers[0].kind == "amount" and is_about
        lines = [_FUND_FEE] if pattern == _FEE else [_DIVIDEND, _DIVIDEND._replace(label="Price")]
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
    if (_BEFORE.search(question) or _GROWN.search(question)) and len(years) < 2:
        is_same_quarter = re.search(r"(?i)\bquarter\b.*\byear|\byear.*\bquarter\b", question)
        back = 4 if is_same_quarter else 1
        return Ratio([(line, 0), (line, back)], _APART, question, next(iter(years), None))
    return None
