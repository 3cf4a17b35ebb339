"""Replacing a file all at once, so that a failure never leaves half of one."""

import errno
import os
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_DRAFT_MARK = ".whytree-"
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def check_writable(path: Path) -> None:
    """Fail now, and not after the long work whose result is to go there."""
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "This is a folder, not a file", str(path))
    if not path.resolve().parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(path.parent))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    path = Path(path)
    check_writable(path)
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with _blaming(path), path.open("wb") as stream:
            yield stream
        return
    with _blaming(path), _draft_beside(path) as draft:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path.resolve())  # so that a link keeps pointing at the file


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A draft to fill, which takes the name once it is complete. Nothing is ever overwritten."""
    if path.exists():
        raise FileExistsError(errno.EEXIST, "This exists already; name a new folder", str(path))
    check_writable(path)
    with _blaming(path), _draft_beside(path) as draft:
        draft.mkdir()
        yield draft
        draft.rename(path)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """Make a failure to write name the user's file. A full disk names none, or else the draft."""
    try:
        yield
    except OSError as error:
        if error.errno and (error.filename is None or _DRAFT_MARK in str(error.filename)):
            error.filename, error.filename2 = str(path), None
            if sys.platform == "win32" and isinstance(error, PermissionError):
                error.strerror = f"{error.strerror}. If another program has it open, close it there"
        raise


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    """A name at which nothing is left afterwards, even if the program is told to terminate."""
    draft = path.resolve().with_name(f"{_DRAFT_MARK}{secrets.token_hex(6)}.tmp")

    def remove() -> None:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.unlink(missing_ok=True)

    def remove_and_end(number: int, _: object) -> None:
        remove()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    # Only the main thread may handle signals, and a program's own handlers stay.
    is_main = threading.current_thread() is threading.main_thread()
    fatal = [n for n in _ENDINGS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    try:
        for number in fatal:
            signal.signal(number, remove_and_end)
        yield draft
    finally:
        remove()
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
