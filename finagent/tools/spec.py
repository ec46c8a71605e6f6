"""A tool as it declares itself. A spec can be read and run without LangChain, which takes a second to load."""

import inspect
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ValidationError, create_model

from finagent.access import without_personal_data
from finagent.errors import FinagentError
from finagent.fetching.fetcher import counting_requests
from finagent.language.parameters import Fill
from finagent.language.text import one_line, phrases
from finagent.market.service import Market
from finagent.settings import Settings
from finagent.tools.arguments import Arguments, explain_invalid
from finagent.tools.call import Call
from finagent.tools.charting import Charted
from finagent.tools.context import Sources, current_sources, is_source
from finagent.tools.fetched import Fetched
from finagent.tools.result import Result, outputs_of
from finagent.tools.sheets import Sheet
from finagent.tools.sources.results import Outputs, failure

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

__all__ = ["Result", "ToolSpec", "spec_of", "tool_spec"]

log = logging.getLogger(__name__)

# The kind of mention, as the selector's rules know it, that each kind of parameter takes.
_MENTIONS = {
    **dict.fromkeys(("company", "security", "name"), "instrument"),
    **dict.fromkeys(("country", "region", "exchange"), "place"),
    **dict.fromkeys(("start", "end", "day"), "date"),
    **dict.fromkeys(("days", "age"), "duration"),
    "count": "number",
}

AlwaysOffered = Literal["to every model", "to a capable model"]


@dataclass(frozen=True, eq=False)
class ToolSpec:
    function: Callable[..., Result]
    group: str
    examples: Sequence[str]
    """Questions that it serves, for the selector."""
    keywords: Sequence[str] = ()
    """Phrases that ask for this tool."""
    words: Sequence[str] = ()
    """Phrases that may stand in a question that it answers in full, but do not ask for it."""
    bare: bool = False
    """Whether it answers a question that has its arguments and no keyword."""
    priority: int = 0
    """Of two tools that would serve a question equally, the one with the higher priority is used."""
    unavailable_when: Callable[[Settings], str | None] | None = None
    """Returns advice while the tool cannot serve, for a reason that is not its sources'."""
    accepts: Callable[[Mapping[str, Any]], bool] | None = None
    """Whether arguments read from a question make a whole call, where the schema cannot say."""
    always_offered: AlwaysOffered | None = None
    """Offered beside the tools that the selector chooses."""
    stays_public: Callable[[Mapping[str, Any], Settings], bool] | None = None
    """Whether a call with these arguments needs none of its personal sources. They are then closed to it."""
    also_takes: Sequence[str] = ()
    """Kinds of mention that speak for it in selection although no parameter is filled from them."""
    lists_others: bool = False
    """Whether its result names other instruments, so that "its price" after it may be about one of those."""
    sheets: Callable[[Call], list[Sheet]] | None = None
    """Its own layout in a workbook, as for live formulas. If it gives no sheets, the general layout is used."""
    charted: Charted | None = None
    """The call that draws what this tool gave, for "chart it"."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @cached_property
    def sources(self) -> dict[str, type]:
        """The parameters that are supplied and not asked for, each with its class."""
        found = {name: each.annotation for name, each in self._parameters.items() if is_source(each.annotation)}
        # A parameter named `market` needs no annotation.
        if "market" in self._parameters:
            found["market"] = Market
        return found

    @cached_property
    def arguments(self) -> type[BaseModel]:
        """The model of the other parameters."""
        fields: dict[str, Any] = {
            name: (each.annotation, ... if each.default is each.empty else each.default)
            for name, each in self._parameters.items()
            if name not in self.sources
        }
        return create_model(self.name, __base__=Arguments, **fields)

    @cached_property
    def fills(self) -> dict[str, Fill]:
        """The `Fill` of each parameter that has one."""
        fields = self.arguments.model_fields
        return {name: item for name, field in fields.items() for item in field.metadata if isinstance(item, Fill)}

    @property
    def mentions(self) -> list[str]:
        kinds = [fill.kind for fill in self.fills.values() if fill.kind != "choice"]
        return list(dict.fromkeys(_MENTIONS.get(kind, kind) for kind in [*kinds, *self.also_takes]))

    @property
    def personal(self) -> bool:
        return any(getattr(kind, "personal", False) for kind in self.sources.values())

    def unavailable(self, sources: Sources) -> str | None:
        """Advice for the user if the tool cannot serve now, or else None."""
        if self.unavailable_when and (advice := self.unavailable_when(sources.settings)):
            return advice
        for kind in self.sources.values():
            # A damaged or newer file must not stop other questions. The tool says what is wrong when it is called.
            with suppress(FinagentError):
                if hasattr(kind, "unavailable") and (advice := kind.unavailable(sources.get(kind))):
                    return str(advice)
        return None

    def run(self, arguments: Mapping[str, Any], sources: Sources | None = None) -> Outputs:
        """The text for a model, and the artifact. It never raises: a failure is an artifact whose `ok` is false."""
        try:
            checked = self.arguments.model_validate(dict(arguments))
        except ValidationError as error:
            text, artifact = failure(self.explain_invalid(error))
            return text, artifact | {"requests": 0, "personal": False}
        return self._run_checked(dict(checked), sources)

    def _run_checked(self, arguments: Mapping[str, Any], sources: Sources | None = None) -> Outputs:
        """`run` for arguments that have been validated."""
        # Even a failure may tell of the user's data, as when a wrong query is answered with the tables' names.
        read_personal_data, supplied = False, {}
        with counting_requests() as sent:
            try:
                is_personal = self._is_personal(arguments, sources)
                supplied = self._supplied(sources, check=is_personal or not self.personal)
                read_personal_data = is_personal
                with nullcontext() if is_personal else without_personal_data(self.name):
                    result = self.function(**supplied, **arguments)
                titles = {key: title for each in _fetched(supplied) for key, title in each.titles_read.items()}
                text, artifact = outputs_of(result, titles | self.titles)
            except FinagentError as error:
                text, artifact = failure(one_line(str(error)))
            except Exception as error:
                # The exception's own text stays out of the message: it may hold a URL with a key.
                log.debug("%s failed", self.name, exc_info=True)
                cause = f"{self.name} met data it could not handle ({type(error).__name__})."
                text, artifact = failure(f"{cause} Try again with --fresh, and report it if it stays.")
        read_personal_data |= any(each.has_read_personal_data for each in _fetched(supplied))
        return text, artifact | {"requests": len(sent), "personal": read_personal_data}

    def explain_invalid(self, error: Exception) -> str:
        return explain_invalid(self.name, self.arguments.model_fields, error)

    @cached_property
    def tool(self) -> "BaseTool":
        """The LangChain tool."""
        from finagent.tools.spec_tool import SpecTool

        return SpecTool(
            spec=self,
            name=self.name,
            description=self.description,
            args_schema=self.arguments,
            func=lambda **arguments: self._run_checked(arguments),
            response_format="content_and_artifact",
            handle_validation_error=lambda error: f"Error: {self.explain_invalid(error)}",
            # The keys that the selectors read from any LangChain tool.
            metadata={
                "group": self.group,
                "examples": list(self.examples),
                "keywords": list(self.keywords),
                "mentions": self.mentions,
            },
        )

    def _is_personal(self, arguments: Mapping[str, Any], sources: Sources | None) -> bool:
        if self.stays_public and self.stays_public(arguments, (sources or current_sources()).settings):
            return False
        return self.personal

    def _supplied(self, sources: Sources | None, *, check: bool) -> dict[str, Any]:
        if not (self.sources or self.unavailable_when):
            return {}
        sources = sources or current_sources()
        if check and (advice := self.unavailable(sources)):
            raise FinagentError(advice)
        return {name: sources.get(kind) for name, kind in self.sources.items()}

    @property
    def titles(self) -> dict[str, str]:
        """The names that cards show for the sources of its records."""
        return {name: title for kind in self.sources.values() for name, title in getattr(kind, "titles", {}).items()}

    @cached_property
    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function, eval_str=True).parameters


def _fetched(supplied: Mapping[str, Any]) -> list[Fetched]:
    """Rows that other tools fetched keep their sources, and stay personal if they were."""
    return [source for source in supplied.values() if isinstance(source, Fetched)]


def tool_spec(
    *,
    group: str,
    examples: Sequence[str],
    keywords: str = "",
    words: str = "",
    bare: bool = False,
    priority: int = 0,
    unavailable_when: Callable[[Settings], str | None] | None = None,
    accepts: Callable[[Mapping[str, Any]], bool] | None = None,
    always_offered: AlwaysOffered | None = None,
    stays_public: Callable[[Mapping[str, Any], Settings], bool] | None = None,
    also_takes: Sequence[str] = (),
    lists_others: bool = False,
    sheets: Callable[[Call], list[Sheet]] | None = None,
    charted: Charted | None = None,
) -> Callable[[Callable[..., Result]], ToolSpec]:
    """Define a built-in tool. Its docstring is its description. `keywords` and `words` are separated by commas."""

    def define(function: Callable[..., Result]) -> ToolSpec:
        return ToolSpec(
            function,
            group,
            examples,
            phrases(keywords),
            phrases(words),
            bare,
            priority,
            unavailable_when,
            accepts,
            always_offered,
            stays_public,
            also_takes,
            lists_others,
            sheets,
            charted,
        )

    return define


def spec_of(tool: "BaseTool | None") -> ToolSpec | None:
    """None for a tool that was not made from a spec."""
    spec = getattr(tool, "spec", None)
    return spec if isinstance(spec, ToolSpec) else None
