"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, free of the GIL, and cached on disk where a folder can be written.

    Importing numba is slow, so keep kernels in a module that the hook imports when it runs.
    Kernels that call each other must share a file, or numba's cache goes stale.
    """
    import numba

    options: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # both the package and the home folder are read-only
        return cast(Function, numba.njit(function, **options))
