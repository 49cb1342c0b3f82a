"""Holding BLAS at one thread, so that its rounding does not depend on ``n_jobs``.

Most builds have one limit for the whole process. From 3.7, threadpoolctl limits MKL,
and OpenBLAS on OpenMP, for each thread by itself.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import threadpoolctl
from threadpoolctl import LibController, ThreadpoolController


def _is_limited_per_thread(library: LibController) -> bool:
    is_recent = tuple(map(int, threadpoolctl.__version__.split(".")[:2])) >= (3, 7)
    on_openmp = (
        library.internal_api == "openblas" and library.threading_layer == "openmp"
    )
    return is_recent and (on_openmp or library.internal_api == "mkl")


@cache
def _libraries(per_thread: bool) -> ThreadpoolController:
    blas = ThreadpoolController().select(user_api="blas")
    paths = [
        library.filepath
        for library in blas.lib_controllers
        if _is_limited_per_thread(library) == per_thread
    ]
    return blas.select(filepath=paths)


class _ProcessLimit:
    """The limit of the whole process: the first caller sets it, the last lifts it."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.n_callers = 0

    def __enter__(self) -> None:
        with self.lock:
            if self.n_callers == 0:
                libraries = _libraries(per_thread=False)
                self.limiter = libraries.limit(limits=1)
                # From 3.8, threadpoolctl would let this thread alone lift the limit.
                for library in libraries.lib_controllers:
                    if hasattr(library, "clear_controlling_thread"):
                        library.clear_controlling_thread()
            self.n_callers += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.n_callers -= 1
            if self.n_callers == 0:
                self.limiter.restore_original_limits()


_PROCESS_LIMIT = _ProcessLimit()


def limit_this_thread() -> None:
    """Give BLAS one thread in a pool's thread, for as long as that lives."""
    for library in _libraries(per_thread=True).lib_controllers:
        library.set_num_threads(1)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Give BLAS one thread within this context; callers may overlap."""
    libraries = _libraries(per_thread=True).lib_controllers
    before = [library.num_threads for library in libraries]
    with _PROCESS_LIMIT:
        limit_this_thread()
        try:
            yield
        finally:
            for library, n_threads in zip(libraries, before, strict=True):
                library.set_num_threads(n_threads)
