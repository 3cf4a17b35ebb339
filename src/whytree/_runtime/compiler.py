"""Handing kernels to Numba, which is imported only once one has to be compiled or loaded."""

import gc
from collections.abc import Callable
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.types import unliteral

from whytree._runtime import intrinsics
from whytree._runtime.disk_cache import cache_on_disk
from whytree._runtime.progress import report_compiling

# Without Numba's runtime (`_nrt`), calls between kernels count no references, and compiling is
# quicker. The price is that kernels cannot allocate: callers pass in all scratch space.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def compile_kernel(function: Callable[..., Any]) -> Any:
    options = {"nogil": True, "pipeline_class": _KernelCompiler, **_OPTIONS}
    compiled = numba.njit(**options)(_with_compiled_callees(function))
    cache_on_disk(compiled)
    return compiled


@cache
def _compile_helper(function: Callable[..., Any]) -> Any:
    role = vars(function)["role"]
    if role == "intrinsic":
        return getattr(intrinsics, function.__name__)
    options = {"no_cpython_wrapper": True, "forceinline": role == "inlined", **_OPTIONS}
    source = _with_compiled_callees(getattr(function, "__wrapped__", function))
    compiled = numba.njit(pipeline_class=_HelperCompiler, **options)(source)
    # Numba would compile it again for each constant that it is called with.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda given, named: resolve([*map(unliteral, given)], named)
    return compiled


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        report_compiling()
        was_collecting = gc.isenabled()
        gc.disable()  # which would spend a tenth of the time on objects that are all in use
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class _HelperLibrary(JITCodeLibrary):
    """Numba would optimise a helper and emit its machine code, and do both again in each caller.

    Leaving that to the kernel alone takes a third off the wait.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_specific(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which keeps a copy for the callers
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_specific()


class _HelperCompiler(Compiler):
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _HelperLibrary(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


def _with_compiled_callees(function: Callable[..., Any]) -> FunctionType:
    """A copy of the function, in whose module each helper that it names is a compiled one."""
    names = function.__code__.co_names

    def substitute(scope: dict[str, Any]) -> dict[str, Any]:
        own = {name: scope[name] for name in ("__name__", *names) if name in scope}
        for name, value in own.items():
            if isinstance(value, FunctionType) and "role" in vars(value):
                own[name] = _compile_helper(value)
            elif isinstance(value, ModuleType) and value.__name__.startswith("whytree."):
                own[name] = ModuleType(value.__name__)
                vars(own[name]).update(substitute(vars(value)))
        return own

    return FunctionType(function.__code__, intrinsics.BUILTINS | substitute(function.__globals__))
