"""Tools written in Python: in a module that the settings name, or behind an installed package's entry point."""

import hashlib
import importlib
import importlib.util
import inspect
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType

from langchain_core.tools import BaseTool

from finagent.errors import SettingsError
from finagent.settings import Settings


def tools_in(reference: str, settings: Settings) -> list[BaseTool]:
    """The tools at the top of `module` or `file.py`, or those of `module:name`.

    That name is a tool, a list of tools, a tool's class, or a function that returns tools and may take the settings.
    """
    named = re.fullmatch(r"(.+):\s*(\w+)", reference)
    place = named[1].strip() if named else reference
    # What a module prints must not end up in an answer that is piped.
    with redirect_stdout(sys.stderr):
        module = _from_file(Path(place).expanduser().resolve()) if place.endswith(".py") else _installed(place)
        found = getattr(module, named[2]) if named else _listed(module)
        if isinstance(found, type):
            found = found()
        elif callable(found) and not isinstance(found, BaseTool):
            found = found(settings) if inspect.signature(found).parameters else found()
    tools = list(found) if isinstance(found, list | tuple) else [found]
    if not tools or not all(isinstance(tool, BaseTool) for tool in tools):
        raise SettingsError("It must give tools and nothing else. Put @tool on a function, or instantiate a BaseTool.")
    return tools


def _listed(module: ModuleType) -> list[BaseTool]:
    values = [value for name, value in vars(module).items() if not name.startswith("_")]
    items = (item for value in values for item in (value if isinstance(value, list | tuple) else [value]))
    return [item for item in items if isinstance(item, BaseTool)]


def _installed(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        raise SettingsError("It is not installed. Install it, or give the path of its .py file.") from None


def _from_file(path: Path) -> ModuleType:
    # The file's own name might be that of a module in use, such as tools.py or calendar.py.
    name = f"_finagent_tools_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if not (path.is_file() and spec and spec.loader):
        raise SettingsError("There is no such file. Correct tools.modules.")
    # Last, so that the file can import its neighbours but they hide nothing that is installed.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
