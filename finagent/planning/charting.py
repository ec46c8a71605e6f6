"""The calls for "chart it", which each tool of the turn before declares."""

from collections.abc import Sequence

from finagent.language.reader import read
from finagent.language.requests import beside_chart
from finagent.planning.calls import PlannedCall
from finagent.planning.planner import MAX_CALLS, MAX_WORDS, Planner


def chart_calls(
    planner: Planner, text: str, previous: Sequence[PlannedCall], asked_before: str
) -> list[PlannedCall] | None:
    """None if the text asks for something else, or no tool of `previous` says how it is drawn."""
    specs = [(planner.tools[call.tool].spec, call) for call in previous if call.tool in planner.tools]
    declared = [(spec.charted, call) for spec, call in specs if spec.charted]
    if not declared or len(text.split()) > MAX_WORDS or (period := beside_chart(read(text))) is None:
        return None
    measures = [mention.readings["measure"] for mention in read(asked_before).measures]
    drawings = (charted(call.tool, call.arguments, measures) for charted, call in declared)
    calls = [PlannedCall(*drawing) for drawing in drawings if drawing and drawing[0] in planner.tools]
    if period:
        # The period amends each call, as it would in a follow-up of its own.
        amended = [planner.plan(f"and {period}?", [call]) for call in calls]
        if any([each.tool for each in new] != [old.tool] for new, old in zip(amended, calls, strict=True)):
            return []
        calls = [new[0] for new in amended]
    return list({str(call): call for call in calls}.values()) if len(calls) <= MAX_CALLS else []
