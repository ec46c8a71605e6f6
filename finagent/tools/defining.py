"""Turns a function that returns a `Result` into a LangChain tool with two outputs, which never raises."""

import inspect
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.tools import BaseTool, tool
from pydantic import BaseModel, ConfigDict, ValidationError, create_model, model_validator
from pydantic_core import to_jsonable_python

from finagent.errors import FinagentError
from finagent.language.parameters import Fill
from finagent.language.text import one_line, phrases
from finagent.market.fetching import counting_requests
from finagent.market.records import Record
from finagent.tools import formats
from finagent.tools.cards import OUT_OF_DATE, Card, as_text
from finagent.tools.context import current_market
from finagent.tools.sources.results import failure

log = logging.getLogger(__name__)

SOURCE_TITLES = {
    "serpapi": "Google Finance via SerpApi",
    "yahoo": "Yahoo Finance",
    "sample": "SAMPLE DATA (made up)",
    "directory": "finagent's directory of listings",
    "exchange-calendars": "The exchange's calendar",
    "definition": "By definition",
    "convention": "Market convention",
}
# The kind of mention, as the selector's rules know it, that each kind of parameter takes.
_MENTIONS = {
    **dict.fromkeys(("company", "security", "name"), "instrument"),
    **dict.fromkeys(("country", "region", "exchange"), "place"),
    **dict.fromkeys(("start", "end", "day"), "date"),
    **dict.fromkeys(("days", "age"), "duration"),
    "count": "number",
}


@dataclass(frozen=True)
class Result:
    data: Any
    """The full figures: records, dataclasses, or dicts and lists of them."""
    cards: Sequence[Card]
    records: Sequence[Record] = ()
    """Where the figures came from, the main one first. Their sources, times and notes are added to the cards."""


class Arguments(BaseModel):
    # A misspelt name must not pass as if the argument had been left out.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {name: value for name, value in values.items() if value not in (None, "", "null", "None")}


def finance_tool(
    *, group: str, examples: Sequence[str], keywords: str = "", words: str = "", bare: bool = False
) -> Callable[[Callable[..., Result]], BaseTool]:
    """Define a tool. The docstring is its description, and a parameter named `market` is supplied, not asked for.

    `keywords` (phrases separated by commas) ask for this tool. `words` may stand in a question that it answers in
    full, but do not ask for it. A `bare` tool answers a question that has its arguments and no keyword.
    """

    def define(function: Callable[..., Result]) -> BaseTool:
        parameters = inspect.signature(function, eval_str=True).parameters
        fields: dict[str, Any] = {
            name: (parameter.annotation, ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in parameters.items()
            if name != "market"
        }
        schema = create_model(function.__name__, __base__=Arguments, **fields)

        def run(**arguments: Any) -> tuple[str, dict[str, Any]]:
            with counting_requests() as sent:
                try:
                    supplied = {"market": current_market()} if "market" in parameters else {}
                    text, artifact = _success(function(**supplied, **arguments))
                except FinagentError as error:
                    text, artifact = failure(one_line(str(error)))
                except Exception as error:
                    # The exception's own text stays out of the message: it may hold a URL with a key.
                    log.debug("%s failed", function.__name__, exc_info=True)
                    cause = f"{function.__name__} met data it could not handle ({type(error).__name__})."
                    text, artifact = failure(f"{cause} Try again with --fresh, and report it if it stays.")
            return text, artifact | {"requests": len(sent)}

        description = " ".join((function.__doc__ or "").split())
        made = tool(
            function.__name__, description=description, args_schema=schema, response_format="content_and_artifact"
        )(run)
        made.handle_validation_error = lambda error: f"Error: {explain_invalid(made, error)}"
        kinds = [fill.kind for fill in fills(made).values() if fill.kind != "choice"]
        made.metadata = {
            "group": group,
            "examples": list(examples),
            "keywords": phrases(keywords),
            "mentions": list(dict.fromkeys(_MENTIONS.get(kind, kind) for kind in kinds)),
            "words": phrases(words),
            "bare": bare,
        }
        return made

    return define


def fills(of: BaseTool) -> dict[str, Fill]:
    """The `Fill` of each parameter that has one."""
    fields = getattr(of.args_schema, "model_fields", {})
    return {name: item for name, field in fields.items() for item in field.metadata if isinstance(item, Fill)}


def explain_invalid(of: BaseTool, error: Exception) -> str:
    problems: dict[str, str] = {}
    for problem in error.errors() if isinstance(error, ValidationError) else ():
        name = str(problem["loc"][0]) if problem["loc"] else "the arguments"
        reason = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
        known = {"missing": "is missing", "extra_forbidden": "is not an argument"}
        problems.setdefault(name, f"{name[:40]} {known.get(problem['type'], f'is not valid ({reason})')}")
    return one_line(f"{'; '.join(problems.values()) or 'Wrong arguments'}. {of.name} takes {', '.join(of.args)}.")


def _success(result: Result) -> tuple[str, dict[str, Any]]:
    records, cards = result.records, list(result.cards)
    if records:
        notes = [*cards[-1].notes, *(one_line(note) for record in records for note in record.notes)]
        cards[-1] = cards[-1].model_copy(update={"notes": list(dict.fromkeys(notes))})
        cards = [card.model_copy(update={"source": _source_line(records)}) for card in cards]
    return as_text(cards), {
        "ok": True,
        "error": None,
        "data": to_jsonable_python(result.data, inf_nan_mode="null"),
        "source": "+".join(_sources(records)) or "calculation",
        "as_of": records[0].as_of.isoformat() if records else None,
        "cached": bool(records) and all(record.cached for record in records),
        "cards": [card.model_dump(mode="json") for card in cards],
    }


def _sources(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record.source.split("+")))


def _source_line(records: Sequence[Record]) -> str:
    titles = " and ".join(SOURCE_TITLES.get(name, name) for name in _sources(records))
    # Quotes from exchanges around the world can be many hours apart.
    times = sorted(record.as_of for record in records if type(record) is type(records[0]))
    spread = (times[-1] - times[0]).total_seconds() > 3600
    when = formats.moment(times[0]) + (f" to {formats.moment(times[-1])}" if spread else "")
    if any(record.stale for record in records):
        return f"{titles}, {when}, {OUT_OF_DATE}"
    return f"{titles}, {when}" + (", cached" if all(record.cached for record in records) else "")
