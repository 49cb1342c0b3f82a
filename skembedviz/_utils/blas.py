"""Holding BLAS at one thread, so that its rounding does not depend on ``n_jobs``."""

import threading
from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _SharedLimit:
    """The limit is process-wide: the first caller sets it, and the last lifts it."""

    def __init__(self) -> None:
        self.lock, self.n_callers = threading.Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if self.n_callers == 0:
                self.limiter = _libraries().limit(limits=1)
                # From 3.8, threadpoolctl would let this thread alone lift the limit.
                for library in _libraries().lib_controllers:
                    if hasattr(library, "clear_controlling_thread"):
                        library.clear_controlling_thread()
            self.n_callers += 1

    def __exit__(self, *error: object) -> None:
        with self.lock:
            self.n_callers -= 1
            if self.n_callers == 0:
                self.limiter.restore_original_limits()


_LIMIT = _SharedLimit()


def single_threaded_blas() -> AbstractContextManager[None]:
    """Return a context in which BLAS has one thread; callers may overlap."""
    return _LIMIT
