"""The files that the workbench was started on, and those that it may write."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Origin:
    model_file: Path
    data: str
    reading: Mapping[str, Any]  # the arguments with which `read_table` reads it alike
    matched: Mapping[str, str]  # the file's name for each of the model's columns
    labels: Mapping[str, Any]
    save: Path
    command: list[str]  # that would make no edit, and save nothing

    def path_to_save(self, known_version: str) -> Path:
        """A file is replaced only by a tab that knows what it holds."""
        paths = numbered(self.save)
        return next(path for path in paths if version_of(path) in ("", known_version))

    def new_path(self) -> Path:
        return next(path for path in numbered(self.save) if not path.exists())


def numbered(path: Path) -> Iterator[Path]:
    yield path
    yield from (path.with_stem(f"{path.stem}-{n}") for n in count(2))


def version_of(path: Path) -> str:
    """Empty if there is no such file."""
    if not path.is_file():
        return ""
    return hashlib.sha256(bytes(path.resolve()) + path.read_bytes()).hexdigest()[:12]
