"""The texts in `prompts/`."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# The wheel carries the folder inside the package; a checkout has it beside the package.
FOLDER = _PACKAGE / "prompts" if (_PACKAGE / "prompts").is_dir() else _PACKAGE.parent / "prompts"


def prompt(name: str, /, **values: object) -> str:
    return _template(name).format(**values)


@cache
def _template(name: str) -> str:
    return (FOLDER / f"{name}.md").read_text(encoding="utf-8").strip()
