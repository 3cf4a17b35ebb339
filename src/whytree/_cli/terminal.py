"""Printing: results to standard output; notices and progress to standard error."""

import json
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from whytree._runtime.progress import progress_to, stages_shown_by
from whytree._wording.findings import Finding, as_note
from whytree._wording.formats import as_plain_data
from whytree._wording.phrases import Translator
from whytree._wording.shell import shell_line
from whytree._wording.tables import lined_up

_QUIET_SECONDS = 5.0  # between the progress lines that go to a file or a pipe


class Terminal:
    """As a context manager, it prints the library's findings and progress."""

    def __init__(self, lang: str) -> None:
        self.say = Translator(lang)
        self.findings: list[Finding] = []
        self._stack = ExitStack()

    def __enter__(self) -> "Terminal":
        self._stack.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore")  # other libraries' warnings speak to programmers
        warnings.simplefilter("always", Finding)
        warnings.showwarning = self._show_warning
        self._stack.enter_context(stages_shown_by(self.working))
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def notices(self) -> list[str]:
        return [each.text(self.say.lang) for each in self.findings]

    def _show_warning(self, message: Any, *where: Any, **more: Any) -> None:
        if all(message.args != each.args for each in self.findings):
            self.findings.append(message)
            print(as_note(message, self.say), file=sys.stderr)

    @contextmanager
    def working(self, task: str) -> Iterator[None]:
        if not sys.stderr.isatty():
            with progress_to(_ProgressLines(task)):
                yield
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            handle = bar.add_task(task, total=None)
            with progress_to(lambda share: bar.update(handle, total=1, completed=share)):
                yield


class _ProgressLines:
    def __init__(self, task: str) -> None:
        self.task, self.last = task, time.monotonic()

    def __call__(self, share: float) -> None:
        if time.monotonic() - self.last > _QUIET_SECONDS:
            self.last = time.monotonic()
            print(f"{self.task}: {share:.0%}", file=sys.stderr)


def print_table(rows: Sequence[Sequence[str]], align: str) -> None:
    print(lined_up(rows, align))


def print_json(results: Any) -> None:
    print(as_json(results))


def as_json(results: Any) -> str:
    return json.dumps(as_plain_data(results), ensure_ascii=False, indent=2)


def print_bytes(text: str) -> None:
    """For CSV and code, whose line ends must not be translated."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def command_line(*more: str) -> str:
    """The command that is running, as it would be typed again."""
    return shell_line("whytree", *sys.argv[1:], *more)
