"""Reading what a model wrote: its thinking is removed, and tool calls written as text are recovered."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any
from uuid import uuid4

from langchain_core.messages import ToolCall
from langchain_core.utils.json import parse_partial_json

LONGEST_CALL = 20_000

_THINKING = re.compile(r"<(think|thinking|reasoning)>.*?(</\1>|\Z)|\A.*</think(ing)?>", re.S)
_CALL_MARK = re.compile(r"<tool_call|<function|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool|```(json|tool)")
_CALL_KEY = re.compile(r"""\{\s*["']?(name|tool|tool_name|function|calls|tool_calls|action)["']?\s*:""")
_JSON_START = re.compile(r"""\A\s*(```\w*\s*)?(\{|\[\s*([{\["'\]]|\Z))""")
_NAME_KEYS = ("name", "tool", "tool_name", "function", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input", "tool_input")


def new_call(name: str, arguments: dict[str, Any]) -> ToolCall:
    # Mistral's templates insist on nine letters or digits.
    return ToolCall(name=name, args=arguments, id=uuid4().hex[:9], type="tool_call")


def without_thinking(text: str) -> str:
    return _THINKING.sub("", text).strip()


def is_machine_text(text: str) -> bool:
    """Whether this is JSON or a tool call, whole or broken, and so no answer for a person."""
    return bool(_JSON_START.match(text) or _CALL_MARK.search(text) or _CALL_KEY.search(text))


def is_json_answer(text: str, is_tool: Callable[[str], bool]) -> bool:
    """Whether this has whole JSON, bare or in a fence, which is not an attempt at a call."""
    values = list(json_values(text[:LONGEST_CALL]))
    if "<tool_call" in text or None in values or any("calls" in value for value in values if isinstance(value, dict)):
        return False
    return not written_calls(text, is_tool) and bool(values or isinstance(loose_json(text), list))


def draft_of(text: str) -> str:
    """The part of a half-written reply that can be shown."""
    return re.split(r"[{<]|```|\A\[|\[TOOL|\A\w+_\w*", without_thinking(text), maxsplit=1)[0].rstrip()


def written_calls(text: str, is_tool: Callable[[str], bool]) -> list[ToolCall]:
    """Calls in any of the notations that models are trained on: JSON, XML-like tags, or Python."""
    text = text[:LONGEST_CALL]
    found = [*_tagged(text)] or [*_pythonic(text, is_tool)]
    found = found or [call for value in json_values(text) for call in _calls_in(value, is_tool)]
    return [new_call(name, arguments) for name, arguments in found]


def loose_json(text: str) -> Any:
    """JSON with a model's usual slips mended, or None. A value that is cut short is never completed."""
    text = re.sub(r",\s*(?=[}\]])", "", text.strip())
    quoted = re.sub(r"([{,]\s*)([A-Za-z_]\w*)\s*:", r'\1"\2":', text)
    for candidate in (text, quoted, quoted.replace("'", '"')):
        with suppress(ValueError, RecursionError):
            return json.loads(candidate, parse_constant=str)
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.loads(json.dumps(ast.literal_eval(candidate)))
    # Only closing brackets may be missing: "AA" could have been AAPL, and 10 could have been 1000.
    if text.endswith(("}", "]", '"')) and quoted.count('"') % 2 == 0 and re.search(r':[^:]*["}\]]$', quoted):
        with suppress(ValueError, RecursionError):
            value = parse_partial_json(quoted)
            return value if json.dumps(value).count('":') == quoted.count('":') else None
    return None


def json_values(text: str) -> Iterator[Any]:
    """Each outermost object in a text."""
    depth = start = 0
    for token in re.finditer(r'"(?:[^"\\\n]|\\.)*"|[{}]', text):
        if token[0] == "{":
            start = start if depth else token.start()
            depth += 1
        elif token[0] == "}" and depth:
            depth -= 1
            if not depth:
                yield loose_json(text[start : token.end()])
    if depth:
        yield loose_json(re.sub(r"\]?\s*(</\w+>|```)\s*$", "", text[start:]))


def _calls_in(value: Any, is_tool: Callable[[str], bool]) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(value, list):
        for item in value:
            yield from _calls_in(item, is_tool)
    elif isinstance(value, dict):
        name_key = next((key for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        argument_key = next((key for key in _ARGUMENT_KEYS if key in value), None)
        if name_key and argument_key:
            arguments = value[argument_key] or {}
            arguments = loose_json(arguments) if isinstance(arguments, str) else arguments
            if isinstance(arguments, dict):
                yield value[name_key], arguments
        elif name_key and is_tool(value[name_key]):
            yield value[name_key], {key: item for key, item in value.items() if key != name_key}
        else:
            for key, item in value.items():
                yield from [(key, item)] if is_tool(key) and isinstance(item, dict) else _calls_in(item, is_tool)


def _tagged(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    pattern = r"<function=([\w.-]+)>(.*?)(?:</function>|\Z)|\[TOOL_CALLS\](\w+)(?:\[ARGS\])?(\{[^{}]*\})"
    for found in re.finditer(pattern, text, re.S):
        body = found[2] or found[4] or "{}"
        arguments = dict(re.findall(r"<parameter=(\w+)>\s*(.*?)\s*</parameter>", body, re.S)) or loose_json(body)
        if isinstance(arguments, dict):
            yield found[1] or found[3], arguments


def _pythonic(text: str, is_tool: Callable[[str], bool]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Only where a line starts with the call, since an answer may well mention one in passing."""
    for line in re.findall(r"^(?:<[^>\n]+>|[\s`\[])*(\w+\(.*\))[\]`\s]*(?:<[^>\n]+>)?$", text, re.M):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            for node in ast.walk(ast.parse(line)):
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and is_tool(node.func.id):
                    # Repair gives a positional argument the name of the parameter in its place.
                    pairs = [*enumerate(node.args), *((keyword.arg, keyword.value) for keyword in node.keywords)]
                    yield node.func.id, json.loads(json.dumps({str(k): ast.literal_eval(v) for k, v in pairs}))
