"""Checking where a report is to go, before the work and without loading the charts."""

from pathlib import Path

from whytree._files.atomic import check_writable
from whytree._wording.findings import WhytreeError


def check_report_path(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() not in (".html", ".htm", ""):
        raise WhytreeError(
            "bad_output_format",
            "A report is a web page, so the name {path} must end in .html. For a PDF, open the "
            "page in a browser, choose Print, and save it as PDF.",
            path=path,
        )
