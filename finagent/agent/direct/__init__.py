"""Direct answers: a call made without a model, when every word of the question is accounted for."""

from finagent.agent.direct.planner import DirectCall, Planner

__all__ = ["DirectCall", "Planner"]
