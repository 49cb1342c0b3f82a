"""Loops that numba compiles at their first call, and a clock that leaves that out."""

import hashlib
import os
import sys
import threading
import time
import types
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

_LOCK = threading.Lock()


class _Compiling:
    """A context for compiling, which adds up the time that any thread spends in it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.depth = 0
        self.start = 0.0
        self.seconds = 0.0

    def __enter__(self) -> None:
        with self.lock:
            if self.depth == 0:
                self.start = time.perf_counter()
            self.depth += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            if self.depth == 1:
                self.seconds += time.perf_counter() - self.start
            self.depth = max(self.depth - 1, 0)


COMPILING = _Compiling()


def time_without_compiling() -> float:
    """Return the seconds on a clock that stands still during ``COMPILING``."""
    with COMPILING.lock:
        now = COMPILING.start if COMPILING.depth else time.perf_counter()
        return now - COMPILING.seconds


@contextmanager
def track_compilation() -> Iterator[None]:
    """Count as ``COMPILING`` what numba compiles for other libraries, such as UMAP."""
    if "numba" not in sys.modules:
        yield
        return
    from numba.core.event import Event, Listener, install_listener

    class Stopper(Listener):
        def on_start(self, event: Event) -> None:
            COMPILING.__enter__()

        def on_end(self, event: Event) -> None:
            COMPILING.__exit__()

    with install_listener("numba:compiler_lock", Stopper()):
        yield


def _kind(argument: Any) -> Any:
    """Return what settles numba's type of an argument, far sooner than numba does."""
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.num
    return (
        tuple(map(_kind, argument)) if isinstance(argument, tuple) else type(argument)
    )


def _named_for(function: Callable, signature: tuple) -> Callable:
    """Return a copy of ``function`` whose name says all that its machine code rests on.

    numba numbers the cache files of a name without a lock, and writes their index
    first. So two processes, or one failed write, can leave an index that leads to the
    code of another signature or of an older source. Under this name there is no other.
    """
    import numba
    from llvmlite import binding

    machine = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    settings = numba.__version__, [v for v in os.environ.items() if "NUMBA_CPU" in v[0]]
    code = function.__code__
    constants = [function.__globals__.get(name) for name in code.co_names]
    numbers = [value for value in constants if isinstance(value, Number)]
    source = code.co_code, code.co_consts, code.co_names, numbers
    digest = hashlib.sha256(repr((source, signature, machine, settings)).encode())
    copy = types.FunctionType(code, function.__globals__)
    copy.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    return copy


def _compile(
    function: Callable, signature: tuple, fastmath: bool | set[str]
) -> Callable:
    """Return the machine code from the cache, or anew if that is in any way broken."""
    from numba import njit

    decorate = partial(
        njit, nogil=True, error_model="numpy", fastmath=fastmath, no_cfunc_wrapper=True
    )
    function = _named_for(function, signature)
    # A broken file can raise anything. A fault of the kernel's is raised again below.
    with suppress(Exception):
        cached = decorate(cache=True)(function)
        with suppress(Exception):
            cached.compile(signature)
        if not cached.signatures:  # else it is there, even if it could not be saved
            cached.recompile()  # which empties the index
            cached.compile(signature)
        return cached
    uncached = decorate()(function)
    uncached.compile(signature)
    return uncached


class Kernel:
    """A function of plain arrays, compiled once and cached on disk, free of the GIL.

    numba is imported at the first call, for that alone takes a third of a second. A
    kernel therefore cannot call another. It should allocate nothing either, which
    would double the time to compile it: its results go into arrays that it is given.
    """

    def __init__(self, function: Callable, fastmath: bool | set[str]) -> None:
        self.function = function
        self.fastmath = fastmath
        self.__doc__ = function.__doc__
        self.by_signature: dict[tuple, Callable] = {}
        self.by_kind: dict[Hashable, Callable] = {}

    def _compiled_for(self, arguments: tuple) -> Callable:
        with COMPILING, _LOCK:
            from numba import typeof

            signature = tuple(map(typeof, arguments))
            if signature not in self.by_signature:
                compiled = _compile(self.function, signature, self.fastmath)
                self.by_signature[signature] = compiled
            return self.by_signature[signature]

    def __call__(self, *arguments: Any) -> Any:
        kind = _kind(arguments)
        if kind not in self.by_kind:
            self.by_kind[kind] = self._compiled_for(arguments)
        return self.by_kind[kind](*arguments)


def kernel(*, fastmath: bool | set[str] = False) -> Callable[[Callable], Kernel]:
    """Return a decorator that makes a ``Kernel``; ``fastmath`` is numba's."""
    return partial(Kernel, fastmath=fastmath)
