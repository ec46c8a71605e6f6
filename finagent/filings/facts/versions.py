"""What each report said of each line and period, and what that shows of splits and restatements."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from statistics import median

from finagent.filings.facts.reports import Report, Span
from finagent.filings.facts.rules import Found
from finagent.finance.measures import MEASURES
from finagent.finance.measures.books import Citation

# A smaller change is a reclassification, which does not spoil a difference between two reports.
MATERIAL = 0.02
# A stock dividend of 5% is the smallest that is commonly treated as a split.
SMALLEST_SPLIT = 1.04
# Reports may disagree by a few days on when a period ended.
SAME_END_DAYS = 7


@dataclass
class Version:
    value: float
    """On today's shares."""
    tag: str
    citation: Citation
    basis: int
    """How many times the line had been materially restated when this was filed."""
    split: float = 1


Versions = Mapping[tuple[str, Span], list[Version]]
"""Oldest first."""
_Lines = Mapping[tuple[str, Span], Found]


def read_versions(reports: Sequence[Report]) -> Versions:
    versions: dict[tuple[str, Span], list[Version]] = defaultdict(list)
    bases: dict[str, int] = defaultdict(int)
    ends = _Ends(report.own_end for report in reports)
    announced: set[float] = set()
    for report in reports:
        lines = {(key, Span(ends.usual(span.end), span.quarters)): line for span, key, line in report.lines()}
        if not report.is_annual:
            # A 10-Q's copy of the year's balance sheet is condensed, so its lines are not the same ones.
            own = ends.usual(report.own_end or date.min)
            lines = {(key, span): line for (key, span), line in lines.items() if span.quarters or span.end == own}
        lines = _without_stand_ins(lines, versions)
        earlier = {name: versions[name][-1] for name in lines if name in versions}
        announced |= report.split_ratios
        if ratio := _split(lines, earlier, announced):
            _apply(ratio, versions)
        for name, before in earlier.items():
            # A figure last given before the line's latest restatement is only catching up with that one.
            if before.basis == bases[name[0]] and _is_material(name[0], before, lines[name].value):
                bases[name[0]] += 1
        for name, line in lines.items():
            versions[name].append(Version(line.value, line.tag, report.citation, bases[name[0]]))
    return dict(versions)


def is_same(key: str, earlier: Version, later: float) -> bool:
    """Whether `later` repeats the figure, perhaps rounded as in a sentence or after a split."""
    if MEASURES[key].unit == "per share":
        return abs(earlier.value - later) <= (0.0051 * max(1, 1 / earlier.split) if earlier.split != 1 else 1e-9)
    step = 10 ** (len(digits := f"{abs(later):.0f}") - len(digits.rstrip("0")))
    gap = abs(earlier.value - later)
    return gap <= min(step / 2, abs(later) / 20) or (earlier.split != 1 and gap <= abs(later) / 500)


class _Ends:
    def __init__(self, known: Iterable[date | None]) -> None:
        self._usual: dict[date, date] = {}
        for end in filter(None, known):
            self.usual(end)

    def usual(self, end: date) -> date:
        """The first date seen for the period that ends about then."""
        if end not in self._usual:
            near = (each for each in self._usual.values() if abs((each - end).days) <= SAME_END_DAYS)
            self._usual[end] = next(near, end)
        return self._usual[end]


def _without_stand_ins(lines: _Lines, versions: Versions) -> dict[tuple[str, Span], Found]:
    """A report mentions earlier periods in passing, as when its statement of equity has only profit before minorities.

    There a line may be repeated or restated under its own tag, but another tag is not the same line.
    """
    now, before = (Counter(span for _, span in names) for names in (lines, versions))
    return {
        (key, span): line
        for (key, span), line in lines.items()
        if now[span] >= before[span] / 2 or (key, span) not in versions or versions[key, span][-1].tag == line.tag
    }


def _is_material(key: str, earlier: Version, later: float) -> bool:
    return not is_same(key, earlier, later) and not math.isclose(earlier.value, later, rel_tol=MATERIAL, abs_tol=0.011)


def _split(lines: _Lines, earlier: Mapping[tuple[str, Span], Version], announced: set[float]) -> float | None:
    """New shares for each old one, if this is the first report after a split.

    The tagged ratio cannot date a split: it is given from the announcement on, repeated for years, and often left
    out. The figures that the report repeats can, as they are restated on the new shares.
    """
    pairs = [(name[0], before.value, lines[name].value) for name, before in earlier.items()]
    counts = [now / then for key, then, now in pairs if MEASURES[key].unit == "count" and then > 0 and now > 0]
    earnings = [(then, now) for key, then, now in pairs if key in ("eps", "basic_eps") and then]
    tagged = [each for ratio in announced for each in (ratio, 1 / ratio)]

    def explains_earnings(ratio: float) -> bool:
        fits = [abs(then / ratio - now) <= 0.0051 * (1 + 1 / ratio) and then != now for then, now in earnings]
        return sum(fits) > len(fits) / 2

    if not counts:
        return next((ratio for ratio in (*tagged, *_implied(earnings, pairs)) if explains_earnings(ratio)), None)
    seen = median(counts)
    if 1 / SMALLEST_SPLIT < seen < SMALLEST_SPLIT:
        return None
    if stated := [ratio for ratio in tagged if math.isclose(ratio, seen, rel_tol=0.01)]:
        return stated[0]
    # A count that was merely tagged on the wrong scale leaves earnings per share as they were.
    return _simplest(seen) if explains_earnings(_simplest(seen)) else None


def _implied(earnings: Sequence[tuple[float, float]], pairs: Sequence[tuple[str, float, float]]) -> list[float]:
    """With several classes of shares no count is tagged. Then profit stays, and its share falls by a whole number."""
    profits = [then == now for key, then, now in pairs if key == "net_income"]
    ratios = [then / now for then, now in earnings if now and then / now > 0]
    if not (profits and all(profits) and ratios):
        return []
    seen = median(ratios)
    whole = round(seen) if seen > 1 else 1 / round(1 / seen)
    return [whole] if whole != 1 else []


def _simplest(ratio: float) -> float:
    fraction = Fraction(max(ratio, 1 / ratio)).limit_denominator(4)
    simple = float(fraction if ratio > 1 else 1 / fraction)
    return simple if math.isclose(simple, ratio, rel_tol=0.002) else round(ratio, 6)


def _apply(ratio: float, versions: Versions) -> None:
    for (key, _), filed in versions.items():
        if (unit := MEASURES[key].unit) in ("per share", "count"):
            for version in filed:
                version.value *= ratio if unit == "count" else 1 / ratio
                version.split *= ratio
