"""Tools as a model sees them, in as few tokens as will do: on a small machine, prompt tokens are the wait."""

import re
from typing import Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

DESCRIPTION_LENGTH = 600

Schema = dict[str, Any]


def parameters(tool: BaseTool) -> Schema:
    """The JSON schema of the arguments, with `properties` and `required` always present."""
    schema = convert_to_openai_tool(tool)["function"].get("parameters") or {}
    properties = {name: _flat(each) for name, each in (schema.get("properties") or {}).items()}
    return {"type": "object", "properties": properties, "required": list(schema.get("required") or ())}


def native(tool: BaseTool) -> Schema:
    """For a server's own tool calling. Ollama's client drops defaults, so they move into the descriptions."""
    schema = parameters(tool)
    for each in schema["properties"].values():
        default, description = each.pop("default", None), each.get("description", "")
        if default not in (None, "") and "default" not in description.lower():
            each["description"] = f"{description.rstrip('.')}, default {default}".removeprefix(", ")
    description = " ".join(tool.description.split())[:DESCRIPTION_LENGTH]
    return {"type": "function", "function": {"name": tool.name, "description": description, "parameters": schema}}


def one_call(name: str, arguments: Schema) -> Schema:
    """For constrained calling. The shape is the one that most models are trained on."""
    return _closed(
        {"name": {"type": "string", "enum": [name]}, "arguments": arguments | {"additionalProperties": False}}
    )


def calls(listing: Schema) -> Schema:
    return _closed({"calls": listing})


def exactly(items: list[Schema]) -> Schema:
    return {"type": "array", "prefixItems": items, "minItems": len(items), "maxItems": len(items)}


def signature(tool: BaseTool) -> str:
    """One line: the name, the arguments with their choices, and the first sentence of the description."""
    arguments = [
        f"{name}={'|'.join(map(str, each['enum']))}" if "enum" in each else name
        for name, each in parameters(tool)["properties"].items()
    ]
    return f"{tool.name}({', '.join(arguments)}): {summary(tool)}"


def summary(tool: BaseTool) -> str:
    return re.split(r"(?<=[a-z)]\.) (?=[A-Z])", " ".join(tool.description.split()))[0][: DESCRIPTION_LENGTH // 3]


def _closed(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _flat(schema: Any) -> Schema:
    """An optional argument as its one real type, which Ollama's client would otherwise drop."""
    if not isinstance(schema, dict):
        return {}
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        schema = {**options[0], **{key: value for key, value in schema.items() if key != "anyOf"}}
    return {key: value for key, value in schema.items() if key != "title"}
