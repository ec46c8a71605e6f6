import io
import json
import logging
import warnings
from dataclasses import dataclass

import pytest

from finagent.cli.main import main


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def finagent(capsys, monkeypatch):
    """Runs a command in this process, with `typed` as its piped input."""
    monkeypatch.setenv("FINAGENT_SELECTION__EMBEDDINGS", "none")
    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)
    monkeypatch.setattr(logging.getLogger("finagent"), "handlers", [])

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode()), encoding="utf-8"))
        status = main([str(each) for each in arguments])
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def using(monkeypatch):
    """Makes a scripted server the model."""

    def use(model):
        for name, value in model.environment.items():
            monkeypatch.setenv(name, value)
        return model

    return use
