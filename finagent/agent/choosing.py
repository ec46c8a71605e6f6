"""A small model's one task: to choose or fill a call, under a schema that allows only the question's own values."""

from collections.abc import Sequence
from typing import Any

from finagent.agent import schemas
from finagent.agent.catalogue import Catalogue
from finagent.agent.middleware.step import Task
from finagent.agent.prompts import prompt
from finagent.agent.schemas import Schema
from finagent.agent.subject import Subject
from finagent.planning.doubts import Option


def task_of(options: Sequence[Option], catalogue: Catalogue, subject: Subject) -> Task:
    menu = "\n".join(f"{option.tool}: {schemas.summary(catalogue.tools[option.tool])}" for option in options)
    hints = f" ({subject.hints})" if subject.hints and not all(option.calls for option in options) else ""
    schema = schemas.calls({"anyOf": [schemas.exactly(_calls(option, catalogue)) for option in options]})
    instruction = prompt("choose_small", tools=menu, question=subject.turn.question + hints)
    return Task(instruction, schema=schema, remembers=subject.follows_up)


def _calls(option: Option, catalogue: Catalogue) -> list[Schema]:
    if option.calls:
        fixed = ({name: {"const": value} for name, value in call.arguments.items()} for call in option.calls)
        return [
            schemas.one_call(call.tool, _object(each, each)) for call, each in zip(option.calls, fixed, strict=True)
        ]
    whole = schemas.parameters(catalogue.tools[option.tool])
    properties = {
        name: _narrowed(each, option.values[name])
        for name, each in whole["properties"].items()
        if name in option.values
    }
    return [schemas.one_call(option.tool, _object(properties, whole["required"]))]


def _narrowed(schema: Schema, values: Sequence[Any]) -> Schema:
    if not values:
        return {key: value for key, value in schema.items() if key in ("type", "items", "enum")}
    if schema.get("type") == "array":
        return {"type": "array", "items": {"enum": list(values)}, "minItems": 1, "maxItems": len(values)}
    return {"enum": list(values)}


def _object(properties: Schema, required: Any) -> Schema:
    return {"type": "object", "properties": properties, "required": list(required)}
