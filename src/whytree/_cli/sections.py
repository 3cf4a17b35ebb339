"""Printing or saving the result of `evaluate`, `monitor` or `bins`: as text, JSON or a workbook."""

import io
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from whytree._cli.terminal import Terminal, as_json
from whytree._files.atomic import replacing
from whytree._files.xlsx import Sheet, write_xlsx
from whytree._wording.findings import WhytreeError, findings_as_data, notify
from whytree._wording.sections import SectionedResult


def check_format(output: Path | None, is_json: bool) -> None:
    if output is not None and output.suffix.lower() not in (".xlsx", ".json", ".txt"):
        raise WhytreeError(
            "bad_output_format",
            "Cannot write {path}. It holds several tables, so its name must end in .xlsx, .json or "
            ".txt.",
            path=output,
        )
    if output is not None and is_json and output.suffix.lower() == ".txt":
        raise WhytreeError(
            "format_conflict",
            "--json does not suit {path}, whose ending sets the format.",
            path=output,
        )


def give(result: SectionedResult, output: Path | None, is_json: bool, terminal: Terminal) -> None:
    data = as_json(_as_data(result) | findings_as_data(terminal.findings, terminal.say.lang))
    if output is not None:
        suffix = output.suffix.lower()
        text = data if suffix == ".json" else str(result)
        content = _workbook(result, terminal) if suffix == ".xlsx" else f"{text}\n".encode()
        with replacing(output) as stream:
            stream.write(content)
        notify("file_written", "Wrote {path}.", path=output)
    print(data if is_json else result)


def _as_data(result: SectionedResult) -> dict[str, Any]:
    """One target's scores are keyed by their names, and any other table is a list of rows."""
    data = {each.name.lstrip("_"): getattr(result, each.name) for each in fields(result)[2:]}
    for name, part in data.items():
        if isinstance(part, pd.DataFrame):
            is_keyed = name == "scores" and part.index.nlevels == 1
            data[name] = (
                part.to_dict("index") if is_keyed else part.reset_index().to_dict("records")
            )
    return data


def _workbook(result: SectionedResult, terminal: Terminal) -> bytes:
    say, sections, stream = terminal.say, result._sections, io.BytesIO()
    notes = [(each.title, note) for each in sections for note in each.notes]
    notes += [(say("Notes about the data"), notice) for notice in terminal.notices]
    sheets = [Sheet("summary", pd.DataFrame(notes, columns=["section", "note"]), {})]
    sheets += [
        Sheet(each.name, each.table.reset_index(), each.excel_formats)
        for each in sections
        if not each.table.empty
    ]
    write_xlsx(sheets, stream)
    return stream.getvalue()
