"""numba kernels that load numba only when it is needed, since that takes longer than a short command's work."""

import functools
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

PYTHON_S = 0.2  # about half the time to load numba

_uncompiled: list[Any] = []
_compiling = threading.Lock()
_python_left_s = 0.0


def kernel(function: Function) -> Function:
    """For a function at the top level of its module, where the compiled one takes its place at the first call."""
    _uncompiled.append(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        _compile_all()
        return function.__globals__[function.__name__](*arguments)

    return cast(Function, call)


def portable_kernel(function: Function) -> Function:
    """A kernel that gives the same bits as plain Python, so with no `**` and no sums but its own loops."""
    compiled = kernel(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        global _python_left_s
        left_s, started = _python_left_s, time.perf_counter()
        if left_s <= 0 or "numba" in sys.modules:
            return compiled(*arguments)
        result = function(*arguments)
        _python_left_s = left_s - (time.perf_counter() - started)  # so a kernel inside another counts once
        return result

    return cast(Function, call)


def start_in_python() -> None:
    """Run portable kernels as Python until they have taken `PYTHON_S`, or numba is loaded anyway."""
    global _python_left_s
    _python_left_s = PYTHON_S


def _compile_all() -> None:
    """All at once, so that a kernel finds those that it calls."""
    with _compiling:
        while _uncompiled:
            from numba import njit

            function = _uncompiled.pop()
            function.__globals__[function.__name__] = njit(cache=True, error_model="numpy")(function)
