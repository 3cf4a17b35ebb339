"""The decorators for code that is compiled.

Compiling takes seconds, and even loading Numba takes longer than a textbook's table does. So a
process runs its kernels as the plain Python that they are, until their input is no longer tiny or
has used up its time. From then on, it runs them compiled.
"""

import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from whytree._runtime.arrays import Array

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Interpreter:
    most_elements = 1024  # in any one array
    seconds_left = 1.0

    def __init__(self) -> None:
        self.thread = threading.local()

    def expect_one_job(self) -> None:
        """A command has no later fits that would repay the wait, so it puts the compiler off."""
        if self.seconds_left > 0:
            self.most_elements, self.seconds_left = 4096, 3.0

    def compile_meanwhile(self, work: Callable[[], Any]) -> None:
        """For a server, which goes on with tiny input as plain Python until `work` has run
        compiled on another thread."""

        def run() -> None:
            self.thread.is_compiling = True
            try:
                work()
            finally:
                self.seconds_left = 0.0

        if self.seconds_left > 0:
            self.seconds_left = np.inf
        threading.Thread(target=run, daemon=True).start()

    def takes(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> bool:
        if hasattr(self.thread, "is_compiling"):
            return False
        size = vars(function).get("size", lambda *given: _largest(given))
        if self.seconds_left > 0 and size(*arguments) > self.most_elements:
            self.seconds_left = 0.0
        return self.seconds_left > 0

    def run(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        start, self.thread.is_in_kernel = time.thread_time(), True
        try:
            with np.errstate(all="ignore"):  # as compiled arithmetic does
                return function(*arguments)
        finally:
            self.thread.is_in_kernel = False
            self.seconds_left -= time.thread_time() - start


interpreter = _Interpreter()


def _largest(argument: Any) -> int:
    if isinstance(argument, tuple):
        return max(map(_largest, argument), default=0)
    return argument.size if isinstance(argument, np.ndarray) else 0


def kernel(function: _Function) -> _Function:
    """For a function that Python calls. Compiled, it releases the GIL and is cached on disk."""
    compiled: Any = None

    @wraps(function)
    def run(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None or interpreter.seconds_left > 0:
            if getattr(interpreter.thread, "is_in_kernel", False):
                return function(*arguments)
            if interpreter.takes(function, arguments):
                return interpreter.run(function, arguments)
        if compiled is None:
            from whytree._runtime.compiler import compile_kernel

            compiled = vars(run).setdefault("compiled", compile_kernel(function))  # one per race
        return compiled(*arguments)

    vars(run).setdefault("role", "helper")  # where another kernel calls it
    return cast(_Function, run)


def sized(size: Callable[..., float]) -> Callable[[_Function], _Function]:
    """For a kernel that does far less than its largest array suggests. `size` takes its arguments,
    and gives the elements that any other kernel would take as long for."""

    def mark(function: _Function) -> _Function:
        vars(function)["size"] = size
        return function

    return mark


def helper(function: _Function) -> _Function:
    """For a function that kernels call."""
    vars(function)["role"] = "helper"
    return function


def inlined(function: _Function) -> _Function:
    """A helper in a hot loop. A call would copy each field of each array that it is given."""
    vars(function)["role"] = "inlined"
    return function


def _intrinsic(function: _Function) -> _Function:
    vars(function)["role"] = "intrinsic"
    return function


@_intrinsic
def prefetch(array: Array, index: Any) -> None:
    """Start to bring the element at a flat index into the processor's cache."""


@_intrinsic
def add_four(array: Array, index: Any, amounts: tuple[Any, Any, Any, Any]) -> None:
    """Add four floats to those from flat `index` on, in one vector instruction."""
    array.reshape(-1)[index : index + 4] += amounts


@_intrinsic
def lowest_bit(word: Any) -> int:
    """The position of the lowest bit that is set in a word other than 0."""
    return (int(word) & -int(word)).bit_length() - 1
