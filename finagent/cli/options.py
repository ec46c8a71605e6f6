"""The options that every command takes, before or after its name."""

import inspect
from collections.abc import Callable
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from finagent.settings import Settings

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _shared(
    context: typer.Context,
    demo: Annotated[bool, typer.Option("--demo", help="Use the made-up sample market.")] = False,
    model: Annotated[str | None, typer.Option("--model", help="ollama:NAME, openai:NAME, none or auto.")] = None,
    config: Annotated[Path | None, typer.Option("--config", help="Read settings from this TOML file.")] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Skip the cache of market data.")] = False,
    no_direct: Annotated[bool, typer.Option("--no-direct", help="Send every question to the model.")] = False,
) -> None: ...


class Options:
    def __init__(self) -> None:
        self.flags: dict[str, Any] = {}

    @cached_property
    def settings(self) -> "Settings":
        from finagent.settings import Settings

        given = {name: self.flags[name] for name in ("model", "config") if name in self.flags}
        given |= {"direct": False} if "no_direct" in self.flags else {}
        market: dict[str, Any] = {"providers": ["sample"]} if "demo" in self.flags else {}
        market |= {"fresh": True} if "fresh" in self.flags else {}
        return Settings(**given, **({"market": market} if market else {}))


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options to a command. Its first parameter gets them as `Options`."""
    shared = dict(inspect.signature(_shared).parameters)
    _, *own = inspect.signature(function).parameters.values()

    @wraps(function)
    def run(**values: Any) -> None:
        options = values["context"].ensure_object(Options)
        options.flags |= {name: values[name] for name in shared if values[name] not in (None, False)}
        function(options, **{parameter.name: values[parameter.name] for parameter in own})

    every = {parameter.name: parameter for parameter in own} | shared
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in every.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
