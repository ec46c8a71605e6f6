"""Which results and which turns hold the user's own data, or may have been written from it."""

from collections.abc import Sequence
from contextvars import ContextVar

from finagent.agent.answer import Call
from finagent.agent.turns import Turn, facts
from finagent.tools.builtin import builtin_specs

caller_saw_personal_data: ContextVar[bool] = ContextVar("caller_saw_personal_data", default=False)
"""Set while a tool runs. If that tool is an agent, its question may then have been written from the user's data."""


def are_personal(calls: Sequence[Call]) -> bool:
    return any(_is_personal(call) or are_personal(call.inner or ()) for call in calls)


def personal_turns(turns: Sequence[Turn]) -> list[Turn]:
    """A finished turn says whether it is personal, which still holds when the turn that fetched the data is long gone.

    One that does not say, as it was cancelled or stored by an earlier version, is personal if any before it is.
    """
    found: list[Turn] = []
    for turn in turns:
        noted = facts(turn.messages[-1]).get("personal")
        if noted or (noted is None and (found or are_personal(turn.calls))):
            found.append(turn)
    return found


def _is_personal(call: Call) -> bool:
    if call.personal is not None:
        return call.personal
    # The results in a thread that an earlier version stored do not say.
    spec = builtin_specs().get(call.tool)
    return spec is not None and spec.personal
