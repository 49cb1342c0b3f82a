"""Loops that numba compiles when they are first called."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any


class Kernel:
    """A function of plain arrays, compiled once and cached on disk, free of the GIL.

    numba is imported at the first call, for that alone takes a third of a second. A
    kernel therefore cannot call another. It should allocate nothing either, which
    would double the time to compile it: its results go into arrays that it is given.
    """

    def __init__(self, function: Callable, fastmath: bool | set[str]) -> None:
        self.function, self.fastmath = function, fastmath
        self.__doc__ = function.__doc__

    @cached_property
    def compiled(self) -> Callable:
        """The function as numba dispatches it."""
        from numba import njit

        options: dict[str, Any] = {
            "nogil": True,
            "error_model": "numpy",
            "fastmath": self.fastmath,
            "no_cfunc_wrapper": True,
        }
        try:
            return njit(cache=True, **options)(self.function)
        except RuntimeError:  # no folder is writable, so each process compiles anew
            return njit(**options)(self.function)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)


def kernel(*, fastmath: bool | set[str] = False) -> Callable[[Callable], Kernel]:
    """Return a decorator that makes a ``Kernel``; ``fastmath`` is numba's."""
    return partial(Kernel, fastmath=fastmath)
