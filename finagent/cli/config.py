"""`finagent config`."""

import json

from finagent.cli import output
from finagent.cli.options import AsJson, Options


def config(options: Options, as_json: AsJson = False) -> None:
    """Show each setting and where it came from. Keys and passwords are hidden."""
    settings = options.settings
    dumped = settings.model_dump(mode="json", exclude_defaults=False)
    rows = []
    for name, origin in settings.origins.items():
        section, _, field = name.partition(".")
        text = settings.redact(json.dumps(dumped[section][field] if field else dumped[section], ensure_ascii=False))
        rows.append({"setting": name, "value": json.loads(text), "from": origin})
    for fault in settings.faults:
        output.complain(fault, "Warning")
    if as_json:
        output.write_json(rows)
    else:
        cells = [[row["setting"], _short(row["value"]), row["from"]] for row in rows]
        output.write_table(["Setting", "Value", "From"], cells)


def _short(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(str(each.get("name", each) if isinstance(each, dict) else each) for each in value)
    return "" if value in (None, {}) else value if isinstance(value, str) else json.dumps(value)
