"""Makes a long result short, and says what was left out."""

import json
import re
from typing import Any

# How many items each list may keep, tried in turn.
_LENGTHS = (200, 120, 80, 60, 40, 25, 15, 10, 5, 3, 2, 1)
_SHORTEST_TEXT = 200
_FEWEST_FIELDS = 50


def shortened_text(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    note = f"\n[Cut: this is only the start of {len(text):,} characters. Do not total or count it; ask for less.]"
    room = limit - len(note)
    # The start of a number, or a number without its unit, would read as another figure. The safest break comes first.
    for gap in (r"\n", r"[,;] ", r"(?<!\d)\s", r",(?!\d{1,3}\b)", r"\s", r"[^\w.]"):
        if ends := [found.start() for found in re.finditer(gap, text[: room + 5]) if room / 2 < found.start() <= room]:
            return text[: ends[-1]] + note
    return text[:room] + note


def shortened_data(data: dict[str, Any], limit: int) -> dict[str, Any]:
    """`data` in at most `limit` characters of JSON. If it had to be cut, its field `shortened` says where."""
    if json_size(data) <= limit:
        return data
    for length in _LENGTHS:
        cuts: dict[str, str] = {}
        short = {name: _cut(value, length, name, cuts) for name, value in data.items()} | {"shortened": cuts}
        if json_size(short) <= limit:
            return short
    small = {name: value if json_size(value) <= _SHORTEST_TEXT else None for name, value in data.items()}
    return small | {"shortened": {name: "left out" for name in data if small[name] != data[name]}}


def json_size(value: Any) -> int:
    """With spaces and escapes, so that no client counts more."""
    return len(json.dumps(value))


def _cut(value: Any, length: int, path: str, cuts: dict[str, str]) -> Any:
    if isinstance(value, str):
        text = shortened_text(value, max(length * 50, _SHORTEST_TEXT))
        if text != value:
            cuts[path] = "only the start"
        return text
    if isinstance(value, dict):
        fields = list(value.items())[: max(length, _FEWEST_FIELDS)]
        if len(fields) < len(value):
            cuts[path] = f"the first {len(fields)} of {len(value):,} fields"
        return {name: _cut(item, length, f"{path}.{name}", cuts) for name, item in fields}
    if not isinstance(value, list):
        return value
    kept = value[:length]
    if len(kept) < len(value):
        cuts[path] = f"the first {length} of {len(value):,}"
        # The start of a series over time would hide where it ends.
        if length > 1 and isinstance(value[0], dict) and {"day", "date"} & value[0].keys():
            kept = [value[round(step * (len(value) - 1) / (length - 1))] for step in range(length)]
            cuts[path] = f"{length} of {len(value):,}, evenly spaced from the first to the last"
    return [_cut(item, length, f"{path}.{place}", cuts) for place, item in enumerate(kept)]
