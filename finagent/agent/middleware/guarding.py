"""Keeps holdings and passages from a hosted model until the user has agreed."""

from collections.abc import Sequence

from finagent.agent.answer import Call
from finagent.agent.middleware.base import Behaviour, Flow, Step, down
from finagent.agent.models import Link
from finagent.agent.turns import Turn
from finagent.settings import Settings
from finagent.tools import sharing
from finagent.tools.builtin import builtin_specs


class GuardPersonalData(Behaviour):
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._refused: set[str] = set()

    def around(self, step: Step) -> Flow:
        turn = step.turn
        now, before = are_personal(turn.calls), any(are_personal(earlier.calls) for earlier in turn.earlier)
        if not (now or before) or (yield lambda: self._may_share(step.link)):
            return (yield from down(step))
        if now:
            return step.in_hand(notice=sharing.REFUSAL)
        # Any later answer may quote the data, so the model is shown no earlier turn at all.
        return (yield from down(step.but(turn=Turn(turn.messages))))

    def _may_share(self, link: Link) -> bool:
        if link.name not in self._refused and may_share(link, self._settings):
            return True
        self._refused.add(link.name)
        return False


def are_personal(calls: Sequence[Call]) -> bool:
    return any(_is_personal(call) or are_personal(call.inner or ()) for call in calls)


def _is_personal(call: Call) -> bool:
    if call.personal is not None:
        return call.personal
    # The results in a thread that an earlier version stored do not say.
    spec = builtin_specs().get(call.tool)
    return spec is not None and spec.personal


def may_share(link: Link, settings: Settings) -> bool:
    # A local Ollama passes the requests for a cloud model on.
    is_relayed = link.kind == "ollama" and link.name.endswith("cloud")
    return sharing.may_share(settings, "ollama.com" if is_relayed else link.address)
