"""Describes the public surface of whichever finagent is imported: a past release, or today's code.

A surface maps each public thing to what it `has`, which may only grow, and what it `needs`, which may only shrink.
"""

import ast
import inspect
import io
import json
import os
import sqlite3
import tempfile
from contextlib import closing, redirect_stderr, redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import get_args

import typer
from pydantic import BaseModel

import finagent
from finagent.cli.main import main

try:
    from finagent.cli.commands import app
except ImportError:
    # Where 1a30106 has it.
    from finagent.cli.main import app

ANY_KEYWORD = "**keywords"
STORED_NOTES = Path("/home/reader/notes")
"""Where a recorded index says that its documents are."""


def describe(imports, commands):
    """`imports` are statements of one name each, and `commands` the arguments of commands that give JSON."""
    surface = {}
    for statement in imports:
        surface |= _imported(statement)
    surface |= _commands(typer.main.get_command(app), "finagent")
    surface |= _settings(finagent.Settings, "settings")
    surface |= _tools()
    for arguments in commands:
        surface[f"JSON of {' '.join(arguments)}"] = _entry(_fields(json.loads(output_of(arguments))))
    return surface


def breaks(before, now):
    """Each way in which a program written against `before` could fail."""
    found = [f"{name} is gone" for name in before if name not in now]
    for name in (name for name in before if name in now):
        lost = [each for each in before[name]["has"] if each not in now[name]["has"]]
        if ANY_KEYWORD in now[name]["has"]:
            lost = [each for each in lost if not each.isidentifier()]
        found += [f"{name} has lost {each}" for each in lost]
        found += [f"{name} now needs {each}" for each in now[name]["needs"] if each not in before[name]["needs"]]
    return found


def output_of(arguments):
    """What a command prints, or what it saves as `FILE.json`."""
    out, err = io.StringIO(), io.StringIO()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(out), redirect_stderr(err):
        saved = Path(folder, "saved.json")
        status = main([str(saved) if each == "FILE.json" else each for each in arguments])
        assert status == 0, f"finagent {' '.join(arguments)}: {err.getvalue() or out.getvalue()}"
        return saved.read_text(encoding="utf-8") if saved.exists() else out.getvalue()


def move_notes(home, old, new):
    """The index holds full paths, so it has to follow its documents."""
    with closing(sqlite3.connect(home / "documents.db", isolation_level=None)) as index:
        for table in ("sources", "files"):
            moved = "CAST(? || substr(CAST(path AS TEXT), ?) AS BLOB)"
            index.execute(f"UPDATE {table} SET path = {moved}", [os.fspath(new), len(os.fspath(old)) + 1])
        index.execute("VACUUM")


def _entry(has=(), needs=()):
    return {"has": sorted(set(has)), "needs": sorted(set(needs))}


def _imported(statement):
    (node,) = ast.parse(statement).body
    names = {}
    try:
        import_module(node.module)
        exec(statement, names)
    except ImportError:
        return {}
    name = f"{node.module}.{node.names[0].name}"
    thing = names[node.names[0].name]
    if not (inspect.isclass(thing) or inspect.ismodule(thing)):
        return {name: _signature(thing)}
    found = {name: _signature(thing)}
    found |= {f"{name}.{field}": _entry() for field in getattr(thing, "model_fields", ())}
    for member, value in inspect.getmembers_static(thing):
        function = getattr(value, "fget", None) or getattr(value, "__func__", None) or getattr(value, "func", value)
        is_ours = inspect.isfunction(function) and function.__module__.startswith("finagent")
        if is_ours and not member.startswith("_"):
            found[f"{name}.{member}"] = _signature(function)
    return found


def _signature(thing):
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    if is_error or not (inspect.isclass(thing) or inspect.isfunction(thing)):
        return _entry()
    has, needs = [], []
    for position, each in enumerate(inspect.signature(thing).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            has.append(ANY_KEYWORD if each.kind == each.VAR_KEYWORD else "*arguments")
            continue
        has.append(each.name)
        if each.kind != each.KEYWORD_ONLY:
            has.append(f"{each.name} in position {position}")
        if each.default is each.empty:
            needs.append(each.name)
    return _entry(has, needs)


def _commands(command, path):
    has, needs = [], []
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    for each in command.params:
        names = [f"argument {arguments.index(each) + 1}"] if each in arguments else each.opts
        has += names
        has += [f"{names[0]} {choice}" for choice in _parts(each.type_descriptor.annotation) if isinstance(choice, str)]
        needs += names if each.required else []
    found = {path: _entry(has, needs)}
    for name, inner in getattr(command, "commands", {}).items():
        found |= _commands(inner, f"{path} {name}")
    return found


def _settings(model, path):
    fields = model.model_fields
    found = {path: _entry(fields, [name for name, field in fields.items() if field.is_required()])}
    for name, field in fields.items():
        for part in _parts(field.annotation):
            if isinstance(part, str):
                found[path]["has"].append(f"{name} = {part}")
            elif inspect.isclass(part) and issubclass(part, BaseModel):
                found |= _settings(part, f"{path}.{name}")
    return found


def _parts(annotation):
    return [annotation, *(part for inner in get_args(annotation) for part in _parts(inner))]


def _tools():
    found = {}
    for tool in json.loads(output_of(["tools", "list", "--format", "anthropic"])):
        schema = tool["input_schema"]
        has = list(schema["properties"])
        for name, argument in schema["properties"].items():
            for form in argument.get("anyOf", [argument]):
                has += [f"{name} as {form.get('type')}", *(f"{name} = {each}" for each in form.get("enum", ()))]
        found[f"tool {tool['name']}"] = _entry(has, schema.get("required", ()))
    return found


def _fields(value, path=""):
    if isinstance(value, list):
        return [field for each in value for field in _fields(each, f"{path}[]")]
    # A tool's schema is described with the tool, and the parts of a score go by the embedder.
    if isinstance(value, dict) and not path.endswith((".parameters", ".parts")):
        return [field for name, each in value.items() for field in (f"{path}.{name}", *_fields(each, f"{path}.{name}"))]
    return []
