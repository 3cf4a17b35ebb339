"""The decorators through which all code is compiled."""

import hashlib
import inspect
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Without Numba's runtime (`_nrt`), calls between kernels count no references, and compiling is
# quicker. The price is that kernels cannot allocate: callers pass in all scratch space.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

_PACKAGE = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^(?:from|import) whytree\.([\w.]+)", re.MULTILINE)


@cache
def _imported_by(source: Path) -> list[Path]:
    """The package's files that `source` imports. Importing from a folder stands for all of it."""
    names = _OWN_IMPORT.findall(source.read_bytes())
    paths = (_PACKAGE.joinpath(*name.decode().split(".")) for name in names)
    return [f for p in paths for f in (p.glob("*.py") if p.is_dir() else [p.with_suffix(".py")])]


@cache
def _digest(source: Path) -> str:
    """A hash of the file, and of all from which it could get a callee, a constant or a type."""
    reached, pending = set(), [source]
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


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, release the GIL in it, and cache it on disk."""
    # Numba watches only the function's own file. The qualified name becomes the cache's file
    # name, so a digest in it retires the cache when a helper or constant changes elsewhere.
    function.__qualname__ += f"_{_digest(Path(inspect.getfile(function)))}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _OptionalCache(function)  # as `cache=True` sets Numba's own
    return cast(_Function, compiled)


def helper(function: _Function) -> _Function:
    """Compile a function that only kernels call."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """A helper in a hot loop. A call would copy each field of each array that it is given."""
    options = {"no_cpython_wrapper": True, "forceinline": True, **_OPTIONS}
    return cast(_Function, numba.njit(**options)(function))


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts to bring that element into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # read, keep at every level, data
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *hints])
        return context.get_dummy_value()

    return numba.types.void(array, index), generate


@intrinsic
def add_four(_: Any, array: Any, index: Any, amounts: Any) -> Any:
    """In a kernel, add four floats to those from flat `index` on, in one vector instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        kind = ir.VectorType(ir.DoubleType(), 4)
        vector = ir.Constant(kind, ir.Undefined)
        for lane, amount in enumerate(cgutils.unpack_tuple(builder, arguments[2])):
            vector = builder.insert_element(vector, amount, cgutils.int32_t(lane))
        address = builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())
        builder.store(builder.fadd(builder.load(address, align=8), vector), address, align=8)
        return context.get_dummy_value()

    return numba.types.void(array, index, amounts), generate


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """In a kernel, the position of the lowest bit that is set in a word other than 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return word(word), generate


def _atomic(operation: str) -> Any:
    """In a kernel, `f(array, index, value)` changes an int64 at once, and gives what it was."""

    @intrinsic
    def change(_: Any, array: Any, index: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
            address = builder.gep(data, [arguments[1]])
            return builder.atomic_rmw(operation, address, arguments[2], "seq_cst")

        return numba.int64(array, numba.int64, numba.int64), generate

    return change


atomic_add, atomic_swap = _atomic("add"), _atomic("xchg")
