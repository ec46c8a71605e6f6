import json
import logging
import warnings
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest
import typer

from finagent.cli.main import main

# Typer builds every command anew for each run, which would be most of these tests' time.
built_once = cache(typer.main.get_command)


class Run(NamedTuple):
    status: int
    out: str
    err: str


class Portfolio:
    """`finagent portfolio`, as a user runs it."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, *arguments):
        status = main(["portfolio", *map(str, arguments)])
        return Run(status, *self._capsys.readouterr())

    def load(self, content, *options, name="file.csv"):
        Path(name).write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return self("import", name, *options)

    def rows(self):
        return json.loads(self("holdings", "--json").out)

    def held(self):
        """Quantity, cost and currency by symbol."""
        rows = self.rows()
        held = {x["symbol"]: (x["quantity"], x["cost"] and round(x["cost"], 2), x["currency"]) for x in rows}
        assert len(held) == len(rows), rows
        return held

    def amounts(self, action):
        rows = (line.split("\t") for line in self("transactions").out.splitlines())
        return [(float(row[6]), row[7]) for row in rows if row[3] == action]

    def show(self, *arguments):
        run = self("show", "--json", *arguments)
        assert run.status == 0, run.err
        return json.loads(run.out)


@pytest.fixture
def portfolio(capsys, monkeypatch):
    monkeypatch.setattr(typer.main, "get_command", built_once)
    # The command takes both over for the rest of its process.
    monkeypatch.setattr(logging.getLogger("finagent"), "handlers", [])
    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)
    return Portfolio(capsys)
