"""Keeping compiled kernels on disk, for as long as all that went into them stays the same."""

import hashlib
import inspect
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache

_PACKAGE = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^(?:from|import) whytree\.([\w.]+)", re.MULTILINE)


@cache
def _imported_by(source: Path) -> list[Path]:
    """The package's files that `source` imports. Importing from a folder stands for all of it."""
    names = _OWN_IMPORT.findall(source.read_bytes())
    paths = (_PACKAGE.joinpath(*name.decode().split(".")) for name in names)
    files = (f for p in paths for f in (p.glob("*.py") if p.is_dir() else [p.with_suffix(".py")]))
    return [file for file in files if file.exists()]


@cache
def _digest(source: Path) -> str:
    """A hash of the file, and of all from which it could get a callee, a constant or a type."""
    reached, pending = set(), [source, *Path(__file__).parent.glob("*.py")]
    while pending:
        if (path := pending.pop()) not in reached:
            reached.add(path)
            pending += _imported_by(path)
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(reached)))).hexdigest()[:12]


class _OptionalCache(FunctionCache):
    """A cache that is damaged, or on a full disk, costs only the time to compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise nearly anything
            with suppress(OSError):
                self.flush()  # so that it is written afresh
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(signature, compiled)


def cache_on_disk(compiled: Any) -> None:
    # Numba watches only the function's own file. The qualified name becomes the cache's file
    # name, so a digest in it retires the cache when a helper or constant changes elsewhere.
    function: Callable[..., Any] = compiled.py_func
    function.__qualname__ += f"_{_digest(Path(inspect.getfile(function)))}"
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _OptionalCache(function)  # as `cache=True` sets Numba's own
