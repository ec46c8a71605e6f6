"""Saves one answer in the format that a file's ending names."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from finagent.cli import files, output

if TYPE_CHECKING:
    from finagent.agent.answer import Answer

ENDINGS = (".xlsx", ".csv", ".html", ".md", ".json")


def save_answer(path: Path, question: str, answer: "Answer") -> None:
    from finagent.agent.showing import view_of
    from finagent.render.document import Document

    ending = path.suffix.lower()
    if ending == ".json":
        files.save(path, json.dumps(answer.model_dump(mode="json"), indent=2, ensure_ascii=False) + "\n")
    elif ending in (".xlsx", ".csv"):
        save_data(path, question, answer, plain=True)
    elif answer.answer:
        sections = [("Answer", view_of(answer, with_error=True))]
        files.save_document(path, Document(question, "Answered by finagent.", sections))
    else:
        output.complain(f"There is no answer, so {path} is not written.", "Warning")


def save_data(path: Path, question: str, answer: "Answer", *, plain: bool) -> None:
    """A workbook for an .xlsx ending, and else CSV. Without `plain`, its columns are named as in JSON."""
    from finagent.agent.showing import part_of
    from finagent.render.tables import as_csv, plain_rows, rows_of

    part, read = part_of(question, answer), plain_rows if plain else rows_of
    calls = [call for call in part.calls if call.ok]
    rows = [{**row, "source": row.get("source") or call.source} for call in calls for row in read(call.data)]
    if not rows:
        output.complain(f"The answer has no data, so {path} is not written.", "Warning")
    elif path.suffix.lower() == ".xlsx":
        files.save_workbook(path, question, [part])
    else:
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        files.save(path, as_csv(rows), "utf-8-sig")
