"""The user's own layouts: one TOML file each in `layouts/` in the state folder, written by hand or from answers."""

import json
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from finagent.errors import InputError
from finagent.files import write_whole
from finagent.portfolio.reading.files import Sheet
from finagent.portfolio.reading.layouts import OWN, key, name_key
from finagent.portfolio.reading.report import Hints, checked_currency, with_mappings

FORMAT = 1
MARKS = {"point": ".", "comma": ",", "": ""}


class Saved(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int
    name: str = Field(min_length=1, max_length=80)
    header: list[str] = Field(min_length=2)
    """A file has this layout if one of its first rows has all these names."""
    map: list[str] = []
    currency: str = ""
    dates: Literal["", "dmy", "mdy", "ymd"] = ""
    decimal: Literal["", "point", "comma"] = ""


def with_saved_layout(hints: Hints, sheets: Sequence[Sheet]) -> Hints:
    """The hints, over those of the user's layout that fits the file best."""
    paths = sorted(hints.folder.glob("*.toml")) if hints.folder else []
    layouts = [(_load(path), path) for path in paths]
    rows = [set(map(name_key, row.cells)) for sheet in sheets for row in sheet.rows[:50]] if layouts else []
    fitting = [each for each in layouts if any(row.issuperset(map(name_key, each[0].header)) for row in rows)]
    if not fitting:
        return hints
    saved, path = max(fitting, key=lambda each: len(each[0].header))
    try:
        under = with_mappings(Hints(), saved.map)
        currency = checked_currency(saved.currency)
    except InputError as error:
        raise InputError(f"The layout {path} cannot be used. {error}") from None
    taken = {*hints.ignored, *map(name_key, hints.columns.values())}
    return replace(
        hints,
        columns={name: x for name, x in under.columns.items() if name_key(x) not in taken} | dict(hints.columns),
        actions={**under.actions, **hints.actions},
        ignored=under.ignored | hints.ignored,
        layout=replace(OWN, name=saved.name, currency=currency, dates=saved.dates, decimal=MARKS[saved.decimal]),
        saved_in=path,
    )


def remember(folder: Path, answers: Saved, earlier: Path | None) -> Path:
    """Write the layout. `earlier` is the one that the answers add to."""
    if earlier:
        before = _load(earlier)
        given = {name: value for name in ("currency", "dates", "decimal") if (value := getattr(answers, name))}
        answers = before.model_copy(update={"map": [*before.map, *answers.map], **given})
    stem = key(answers.name).replace(" ", "-") or "layout"
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.toml" for number in range(1, 10_000))
    path = earlier or next(name for name in names if not name.exists())
    # JSON's strings and lists are TOML's too.
    lines = (f"{name} = {json.dumps(x, ensure_ascii=False)}\n" for name, x in answers.model_dump().items() if x)
    try:
        write_whole(path, "".join(lines).encode(), private=True)
    except OSError as error:
        raise InputError(f"The layout could not be saved in {path} ({error.strerror}). The import stands.") from None
    return path


def _load(path: Path) -> Saved:
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if isinstance(version := data.get("format"), int) and version > FORMAT:
            raise InputError(
                f"The layout {path} was written by a newer finagent (format {version}; this one reads up to "
                f"{FORMAT}). Upgrade finagent, or move the file away."
            )
        return Saved.model_validate(data)
    except ValidationError as error:
        cause = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
    except (OSError, ValueError) as error:
        cause = str(error)
    raise InputError(f"The layout {path} cannot be used ({cause}). Correct it, or move it away.")
