"""Has the model write a task's deliverables."""

from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage

from finagent.agent import context, replies
from finagent.agent.graph import Agent
from finagent.agent.personal import are_personal
from finagent.agent.prompts import prompt, rules
from finagent.agent.turns import Turn
from finagent.errors import ModelError
from finagent.models.failures import NoModel, explain
from finagent.models.finding import Models
from finagent.models.info import ModelInfo
from finagent.research.playbook import Deliverable, Task
from finagent.research.progress import Progress, Refused
from finagent.research.tools import describe, playbook_tools
from finagent.selection import build_selector
from finagent.settings import Settings
from finagent.settings.tools import ToolUseSettings
from finagent.tools import sharing
from finagent.tools.registry import Registry

TRIES = 3
STEPS = 12


class NoWriter(ModelError):
    """No model is set up."""


class Writer:
    def __init__(self, progress: Progress, tools: Registry, settings: Settings, label: str) -> None:
        self._progress, self._tools, self._label = progress, tools, label
        limits = settings.agent.model_copy(update={"max_steps": max(STEPS, settings.agent.max_steps)})
        self._settings = settings.model_copy(update={"direct": False, "agent": limits, "tool_use": ToolUseSettings()})
        self._models = Models(self._settings)

    def write(self, task: Task) -> str:
        """Returns the reason for whatever is still pending afterwards."""
        progress = self._progress
        try:
            model = self._models.connect()
        except NoModel as missing:
            raise NoWriter(f"Only a language model can write this, and none is set up. {missing.advice}") from None
        progress.saved.model = model.name
        # A small model loses its way among five tools, so for it code takes those steps.
        if model.calling != "guided" and self._may_see(task, model):
            self._with_tools(task)
        if not self._may_see(task, model):
            return sharing.REFUSAL
        for wanted in progress.pending(task):
            self._outright(task, wanted, model)
        return f"{model.name} wrote nothing that passed the checks."

    def _may_see(self, task: Task, model: ModelInfo) -> bool:
        return not are_personal(self._progress.evidence(task)) or sharing.may_share(self._settings, model.destination)

    def _with_tools(self, task: Task) -> None:
        progress = self._progress
        tools = [*playbook_tools(progress, task), *map(self._tools.get, task.tools)]
        selector = build_selector("standard", tools, settings=self._settings)
        graph = Agent(self._settings, tools=tools, selector=selector).graph
        start: Any = {"messages": [HumanMessage(prompt("research", task=task.name, subject=self._label))]}
        # One at a time, as a reply may set its deliverables and then complete the task.
        for state in graph.stream(start, {"max_concurrency": 1}, stream_mode="values"):
            for call in Turn.last(state["messages"]).calls:
                if call.ok and call.tool in task.tools:
                    progress.looked_up(task, call)
            if task.name in progress.saved.done:
                return

    def _outright(self, task: Task, wanted: Deliverable, model: ModelInfo) -> None:
        """Ask for one deliverable in plain words, with its data."""
        system = SystemMessage(f"{prompt('system_task')} {rules()}")
        request = prompt("deliverable", subject=self._label, wanted=describe(wanted))
        room = context.room_in(model.window, context.size([system, HumanMessage(request)]) + 4 * wanted.max_words)
        data = context.fitted([call.text for call in self._progress.evidence(task)], room)
        asked: list[AnyMessage] = [system, HumanMessage("\n".join([*map(context.as_data, data), request]))]
        retry: list[AnyMessage] = []
        for _ in range(TRIES):
            try:
                text = replies.without_thinking(model.chat.invoke([*asked, *retry]).text)
            except Exception as error:
                raise explain(error, model, self._settings) from None
            try:
                return self._progress.deliver(task, wanted.name, _fitting(text, wanted))
            except Refused as refusal:
                retry = [AIMessage(text), HumanMessage(str(refusal))]
        return None


def _fitting(text: str, wanted: Deliverable) -> str:
    """A small model cannot count words, so a text that is too long keeps the whole sentences that fit."""
    if replies.is_machine_text(text):
        return ""
    while wanted.type == "text" and len(text.split()) > wanted.max_words and (end := text.rstrip(".").rfind(". ")) > 0:
        text = text[: end + 1]
    return text
