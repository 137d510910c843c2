"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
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
        compiled = numba.njit(function, cache=True, **options)
    except RuntimeError:  # both the package and the home folder are read-only
        return cast(Function, numba.njit(function, **options))
    with suppress(AttributeError, ImportError):  # another numba may differ inside, and is slower
        _load_without_compiler(compiled._cache)
    return cast(Function, compiled)


def _load_without_compiler(cache: Any) -> None:
    """Numba sets up its whole compiler, with SciPy, even to load machine code from the cache.

    That code needs only the symbols of numba's runtime and of its hashing.
    """
    import numba.cpython.hashing  # noqa: F401
    from numba.core.runtime.nrt import rtsys

    initialize, load = rtsys.initialize, cache._load_overload
    ignoring_io_errors = cache._guard_against_spurious_io_errors

    def load_overload(signature: object, context: object) -> Any:
        initialize(context)
        with ignoring_io_errors():
            return load(signature, context)

    cache.load_overload = load_overload
