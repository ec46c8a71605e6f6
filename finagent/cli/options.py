"""The options that every command takes, before or after its name."""

import inspect
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from finagent.errors import InputError

if TYPE_CHECKING:
    from finagent.settings import Settings

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Thread = Annotated[
    str | None, typer.Option("--thread", metavar="ID", help="Go on with this conversation, or start it.")
]
Resume = Annotated[bool, typer.Option("--continue", "-c", help="Go on with the last conversation.")]


def _shared(
    context: typer.Context,
    demo: Annotated[bool, typer.Option("--demo", help="Use the made-up sample market.")] = False,
    model: Annotated[
        str | None, typer.Option("--model", metavar="NAME", help="ollama:NAME, openai:NAME, none or auto.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option("--config", metavar="FILE", help="Read settings from this TOML file.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Skip the cache of market data.")] = False,
    no_direct: Annotated[bool, typer.Option("--no-direct", help="Send every question to the model.")] = False,
    tool_choice: Annotated[
        str | None, typer.Option("--tool-choice", metavar="CHOICE", help="auto, required, none or a tool's name.")
    ] = None,
    after_tool: Annotated[
        str | None,
        typer.Option(
            "--after-tool", metavar="MODE", help="run_llm_again, stop_on_first_tool, or tools to stop at, with commas."
        ),
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show each step on standard error.")] = False,
) -> None: ...


class Options:
    def __init__(self) -> None:
        self.flags: dict[str, Any] = {}

    @cached_property
    def settings(self) -> "Settings":
        from finagent.settings import Settings

        flag = self.flags.get
        after = flag("after_tool")
        if after not in (None, "run_llm_again", "stop_on_first_tool"):
            after = after.replace(",", " ").split()
        # None leaves a setting to the environment and the files.
        return Settings(
            model=flag("model"),
            config=flag("config"),
            verbose=flag("verbose"),
            direct=False if flag("no_direct") else None,
            market={"providers": flag("demo") and ["sample"], "fresh": flag("fresh")},
            tool_use={"choice": flag("tool_choice"), "after": after},
        )

    @property
    def names_thread(self) -> bool:
        return bool({"thread", "resume"} & set(self.flags))

    def thread(self) -> str:
        """The conversation that `--thread` or `--continue` names, or else a new one."""
        from finagent.agent.threads import Threads, new_name

        threads, named = Threads(self.settings), self.flags.get("thread")
        if named is not None and self.flags.get("resume"):
            raise InputError("--thread and --continue each choose a conversation. Give only one.")
        if named is None:
            return threads.latest() if self.flags.get("resume") else new_name()
        # A follow-up must not be answered without the turns before it, so a store that fails stops the command.
        threads.count(named)
        return str(named)


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options to a command. Its first parameter gets them as `Options`."""
    shared = dict(inspect.signature(_shared).parameters)
    _, *own = inspect.signature(function).parameters.values()

    @wraps(function)
    def run(**values: Any) -> None:
        options = values["context"].ensure_object(Options)
        options.flags |= {name: value for name, value in values.items() if value is not None and value is not False}
        function(options, **{parameter.name: values[parameter.name] for parameter in own})

    every = {parameter.name: parameter for parameter in own} | shared
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in every.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
