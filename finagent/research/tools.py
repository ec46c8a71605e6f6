"""The five tools with which a model works through a playbook."""

from langchain_core.tools import BaseTool, ToolException, tool
from pydantic import BaseModel, ConfigDict

from finagent.research.playbook import Deliverable, Task
from finagent.research.progress import Progress, Refused


class _Delivery(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str
    value: str


def describe(wanted: Deliverable) -> str:
    forms = {"choice": f"exactly one of: {', '.join(wanted.choices)}", "number": "one number with its unit"}
    return f"{wanted.description} ({forms.get(wanted.type, f'at most {wanted.max_words} words')})"


def playbook_tools(progress: Progress, task: Task) -> list[BaseTool]:
    """They act on `task`, the one that the model has been given."""

    @tool
    def get_current_state() -> str:
        """Where the research stands, and the data for your task."""
        state = progress.state.name if progress.state else "finished"
        head = f"Research on {progress.subject}. State: {state}. Your task: {task.name} ({task.title})."
        return "\n\n".join([head, *(call.text for call in progress.evidence(task))])

    @tool
    def get_pending_tasks() -> str:
        """The tasks left in the current state."""
        return "\n".join(f"{each.name}: {each.title}" for each in progress.pending_tasks) or "None."

    @tool
    def get_pending_deliverables() -> str:
        """What your task still needs."""
        return "\n".join(f"{each.name}: {describe(each)}" for each in progress.pending(task)) or "None."

    @tool(args_schema=_Delivery)
    def set_deliverable(name: str, value: str) -> str:
        """Hand in one deliverable. Every figure in it must be in the data."""
        try:
            progress.deliver(task, name, value)
        except Refused as error:
            raise ToolException(str(error)) from None
        return f"{name} is accepted."

    @tool
    def complete_task() -> str:
        """Finish your task, once all its deliverables are set."""
        try:
            progress.complete(task)
        except Refused as error:
            raise ToolException(str(error)) from None
        return f"{task.name} is complete. Reply with the word Done."

    made = [get_current_state, get_pending_tasks, get_pending_deliverables, set_deliverable, complete_task]
    return [each.model_copy(update={"handle_tool_error": True, "metadata": {"stateful": True}}) for each in made]
