"""The `whytree` program: its commands, and how it ends."""

import atexit
import errno
import gc
import io
import os
import sys
from itertools import pairwise
from typing import NoReturn, cast

import typer

from whytree._cli.bins import bins
from whytree._cli.compare import compare
from whytree._cli.edit import edit
from whytree._cli.evaluate import evaluate
from whytree._cli.export import export
from whytree._cli.fit import fit
from whytree._cli.monitor import monitor
from whytree._cli.parser import program, usage_error
from whytree._cli.playground import playground
from whytree._cli.predict import predict
from whytree._cli.rules import rules
from whytree._cli.show import show
from whytree._wording.findings import WhytreeError, file_error
from whytree._wording.phrases import Language, Translator, locale_language

COMMANDS = fit, edit, predict, evaluate, monitor, show, rules, export, compare, bins, playground
_MISTAKE, _FAULT = 2, 1  # exit codes


def main() -> None:
    # Importing scikit-learn and pandas makes a great many lasting objects. Collecting less often,
    # and not at all on the way out, saves a fifth of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # files and pipes get UTF-8 in every locale
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    say = Translator(_language(sys.argv[1:]))
    try:
        sys.exit(_run(say))
    except WhytreeError as error:
        _fail(error.text(say.lang), _MISTAKE, say)
    except Exception as error:
        if os.environ.get("WHYTREE_TRACEBACK"):
            raise
        text = say(
            "This is a fault of whytree, and not of your input: {fault}. To get the traceback for "
            "a bug report, set WHYTREE_TRACEBACK=1 and run it again.",
            fault=repr(error),
        )
        _fail(text, _FAULT, say)


def _language(words: list[str]) -> Language:
    """It is needed before the flags are parsed, for their help and their errors."""
    joined = [f"{first}={second}" for first, second in pairwise(words)] + words
    named = [word[-2:] for word in map(str.lower, joined) if word in ("--lang=en", "--lang=zh")]
    return cast(Language, named[-1]) if named else locale_language()


def _run(say: Translator) -> int:
    """Returns the exit code. What is the user's to mend is raised as a `WhytreeError`."""
    try:
        try:
            # On Windows, Typer would turn a value such as ? or * into the names of files.
            options = {"windows_expand_args": False, "standalone_mode": False}
            return program(COMMANDS, say)(prog_name="whytree", **options) or 0
        finally:
            sys.stdout.flush()  # now, while a failure can still be reported
    except typer.TyperException as error:
        raise usage_error(error) from None
    except MemoryError:
        raise WhytreeError(
            "out_of_memory",
            "There is not enough memory. Use fewer rows or columns, or limit --max-depth.",
        ) from None
    except OSError as error:
        # The reader, such as `head`, has had enough. Windows reports that as an invalid argument.
        is_closed = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if is_closed or isinstance(error, BrokenPipeError):
            _drop_output()
            return 0
        if error.errno in (errno.ENOSPC, errno.EFBIG) and not error.filename:
            error.filename = say("Standard output")  # as every file that is written gives its name
            _drop_output()
        raise file_error(error) from None


def _drop_output() -> None:
    """Python would try to write what is left once more on its way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str, code: int, say: Translator) -> NoReturn:
    print(say("Error: {text}", text=message), file=sys.stderr)
    sys.exit(code)
