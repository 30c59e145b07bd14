"""How kernels are compiled.

Kernels take arrays laid out as alternatives x episodes and loop over episodes innermost, so that
LLVM vectorises across them. They are serial and release the GIL: numba's own threads would kill
forked children. A kernel may use functions and constants of its own file and of `_SHARED_FILES`,
and no others, because numba's cache does not notice a change in another file.
"""

import zlib
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, cast

import numba

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz"}}
_SHARED_FILES = ("_support/vectormath.py", "beliefs/layout.py")
_STAMP = zlib.crc32(b"".join((Path(__file__).parents[1] / f).read_bytes() for f in _SHARED_FILES))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, and keep the result on disk where a folder is writable."""
    # numba names cache files by __qualname__, so an edit to a shared file leaves old ones unused.
    function.__qualname__ += f"_{_STAMP:x}"
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))


def batch_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel whose last parameter is `n_episodes: int = 1`, filled in from its first array.

    A batch of one leaves it out. numba then compiles the default in as a constant, the inner loops
    vanish, and LLVM vectorises across the alternatives: up to five times faster.
    """
    compiled = kernel(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        n_episodes = arguments[0].shape[1]
        return compiled(*arguments) if n_episodes == 1 else compiled(*arguments, n_episodes)

    return cast(Function, call)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper that becomes part of the kernels that call it, so their loops still vectorise."""
    return cast(Function, numba.njit(function, forceinline=True, **_OPTIONS))
