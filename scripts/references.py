"""Writes the reference pages of docs/ from the code. With --check, fails if they are out of date."""

import json
import sys
from pathlib import Path
from typing import get_args

import typer
from pydantic import BaseModel

from finagent import ALL_TOOLS, Settings
from finagent.cli.commands import app
from finagent.finance.measures import MEASURES, Formula, in_words
from finagent.settings.sources import Layer
from finagent.tools.registry import schema_of

DOCS = Path(__file__).parent.parent / "docs"
NOTICE = "<!-- `make docs` writes what follows from the code. -->"


def table(columns, rows):
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def code(value):
    return "" if value in (None, "", (), [], {}) else f"`{value if isinstance(value, str) else json.dumps(value)}`"


def tools():
    for tool in ALL_TOOLS:
        schema = schema_of(tool)["parameters"]
        yield f"## {tool.name}\n\n{tool.description} For example: “{tool.metadata['examples'][0]}”"
        rows = [
            [
                code(name),
                ", ".join(map(code, each["enum"])) if "enum" in each else each.get("format", each.get("type", "")),
                "required" if name in schema.get("required", ()) else code(each.get("default")),
                each.get("description", ""),
            ]
            for name, each in schema["properties"].items()
        ]
        if rows:
            yield table(["Argument", "Type", "Default", "Meaning"], rows)


def settings():
    spell = Layer("", {}, variables=True).spell
    rows, tables = [], {}
    for name, field in fields(Settings):
        if kind := nested(field.annotation):
            tables[name] = kind
        rows.append([code(name), code(spell(name)), default(field), field.description])
    yield "## All settings"
    yield table(["In config.toml", "Variable", "Default", "Meaning"], rows)
    while tables:
        name = next(iter(tables))
        inner = list(fields(tables.pop(name)))
        tables |= {f"{name}.{key}": kind for key, field in inner if (kind := nested(field.annotation))}
        yield f"### Each of `{name}`"
        yield table(["Key", "Default", "Meaning"], [[code(key), default(f), f.description] for key, f in inner])


def fields(model, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.default, BaseModel):
            yield from fields(type(field.default), f"{name}.")
        else:
            yield prefix + name, field


def nested(annotation):
    return next((each for each in get_args(annotation) if isinstance(each, type) and issubclass(each, BaseModel)), None)


def default(field):
    return "required" if field.is_required() else "" if field.default_factory else code(field.default)


def commands():
    root = typer.main.get_command(app)
    shared = {each.name for each in root.commands["config"].params} & {each.name for each in root.params}
    yield "## Options of every command"
    yield options(parameter for parameter in root.params if parameter.name in shared)
    for name, command in leaves(root, "finagent"):
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        usage = [each.name.upper() if each.required else f"[{each.name.upper()}]" for each in arguments]
        yield f"## {' '.join([name, *usage])}\n\n{' '.join(command.help.split())}"
        if own := [each for each in command.params if each.name not in shared and each.help]:
            yield options(own)


def options(parameters):
    rows = [[each.opts if each.opts[0][0] == "-" else [each.name.upper()], each.help] for each in parameters]
    return table(["Option", "Meaning"], [[", ".join(map(code, names)), meaning] for names, meaning in rows])


def leaves(group, path):
    for name, command in group.commands.items():
        yield from leaves(command, f"{path} {name}") if hasattr(command, "commands") else [(f"{path} {name}", command)]


def measures():
    reported = [each for each in MEASURES.values() if each.statement or not each.formula]
    derived = [each for each in MEASURES.values() if each not in reported and not each.of]
    for title, last, group in (("Reported", "Where it is not reported", reported), ("Derived", "Formula", derived)):
        yield f"### {title}"
        rows = [[code(each.key), each.label, each.unit, in_words(Formula(each.formula))] for each in group]
        yield table(["Key", "Name", "Unit", last], rows)


def main():
    stale = []
    for write in (tools, settings, commands, measures):
        path = DOCS / f"{write.__name__}.md"
        old = path.read_text(encoding="utf-8")
        new = "\n\n".join([old.partition(NOTICE)[0] + NOTICE, *write()]) + "\n"
        if "--check" not in sys.argv:
            path.write_text(new, encoding="utf-8")
        elif new != old:
            stale.append(path.name)
    if stale:
        sys.exit(f"Out of date in docs/: {', '.join(stale)}. Run `make docs`.")


if __name__ == "__main__":
    main()
