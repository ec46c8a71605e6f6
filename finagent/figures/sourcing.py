"""Which fact a figure restates: one of its size, unless another fits the figure's words or its time better."""

from collections.abc import Sequence

from finagent.figures import matching
from finagent.figures.dating import agree, same_time, settle_quarters, times_asked
from finagent.figures.evidence import CROWD, Evidence
from finagent.figures.matching import could_be, same_direction, same_owner
from finagent.figures.naming import MEASURES, same_measure, same_name, tags
from finagent.figures.numbers import PERCENT, Number


class Sourcing:
    def __init__(self, claims: Sequence[Number], evidence: Evidence) -> None:
        self._evidence, self._asked = evidence, times_asked(evidence.questions)
        self.alike = {claim: [fact for fact in evidence.facts if _is_alike(claim, fact)] for claim in claims}
        """For each claim, the facts of its size, unit and owner."""
        settle_quarters(self.alike)

    def of(self, claim: Number) -> Number | None:
        # The newest result is the likeliest source, and the question the last resort.
        alike = sorted(self.alike[claim], key=lambda fact: 1 if fact.call is None else -fact.call)[:CROWD]
        fits = [fact for fact in alike if same_direction(claim, fact) and self._is_best(claim, fact)]
        return min(fits, key=self._evidence.rests_on_inputs, default=None)

    def _is_best(self, claim: Number, fact: Number) -> bool:
        if fact.call is None or not claim.is_figure:
            return True
        if any(_is_named_elsewhere(claim, fact, other) for other in self._evidence.facts):
            return False
        beside = (other for other in self._evidence.facts if other.call == fact.call and other.is_figure)
        alike = (other for other in beside if other.units == fact.units or other.units & claim.units)
        rivals = [other for other in alike if same_owner(fact, other) and could_be(claim, other)]
        line = [other for other in rivals if _is_of_line(fact, other) or "day" in dict(claim.when)] or [fact]
        line += self._evidence.on_other_days(fact)
        rivals = [other for other in rivals if not _is_ruled_out(claim, fact, other)]
        return same_name(claim, fact, rivals) and same_time(claim, fact, line, self._asked)


def _is_alike(claim: Number, fact: Number) -> bool:
    if not same_owner(claim, fact) or matching.size_as(claim, fact) is None:
        return False
    return same_measure(claim, fact) and matching.is_placed(claim, fact)


def _is_of_line(fact: Number, other: Number) -> bool:
    """A column that is headed only by its time continues the line beside it."""
    is_beside = fact.cell and (fact.cell.table, fact.cell.row) == (other.cell.table, other.cell.row)
    one, another = fact.name - {"from"}, other.name - {"from"}
    return fact.name == other.name or bool(is_beside and (one <= another or another <= one))


def _is_ruled_out(claim: Number, fact: Number, rival: Number) -> bool:
    """A rival is none if the claim gives the fact's time, owner, unit or table and not the rival's."""
    if "estimate" in (claim.context | tags(claim.lead)) & fact.caption - rival.caption:
        return True
    # A whole and its rows: "it is worth" is the portfolio, and "BND is worth" the holding.
    is_of_a_row = bool(claim.owners & fact.owners) and "median" not in rival.name
    is_of_the_whole = not claim.owners | fact.owners
    if (is_of_a_row and fact.cell and not rival.owners) or (is_of_the_whole and rival.cell and rival.owners):
        return True
    is_in_basis_points = max(claim.scale, fact.scale) < 1 <= rival.scale
    return is_in_basis_points or (agree(claim.when, fact.when) and not agree(claim.when, rival.when))


def _is_named_elsewhere(claim: Number, fact: Number, other: Number) -> bool:
    """Whether another result has the rate that the claim names, and the fact's own name is not said at all."""
    # An amount goes by too many names: a price paid is also a cost.
    if claim.units != PERCENT and not other.name & MEASURES:
        return False
    is_unsaid = fact.name - {"change", "total"} and not fact.name & claim.context - {"each"}
    is_elsewhere = other.call not in (None, fact.call) and other.is_figure
    return bool(is_unsaid and is_elsewhere and other.name and other.name <= claim.name) and could_be(claim, other)
