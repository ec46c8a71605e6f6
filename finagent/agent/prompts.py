"""The texts in `prompts/`."""

from datetime import datetime
from functools import cache
from pathlib import Path

from finagent.models.info import Size

_PACKAGE = Path(__file__).parent.parent
# The wheel carries the folder inside the package; a checkout has it beside the package.
FOLDER = _PACKAGE / "prompts" if (_PACKAGE / "prompts").is_dir() else _PACKAGE.parent / "prompts"


def prompt(name: str, /, **values: object) -> str:
    return _template(name).format(**values)


def role(size: Size) -> str:
    """The system prompt, unless the user gives one."""
    return prompt("system_capable" if size == "capable" else "system")


def rules() -> str:
    """What follows every system prompt, the user's too."""
    return prompt("rules", today=f"{datetime.now().astimezone():%A %Y-%m-%d}")


@cache
def _template(name: str) -> str:
    return (FOLDER / f"{name}.md").read_text(encoding="utf-8").strip()
