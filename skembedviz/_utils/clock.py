"""The time that a fit takes, less what a first use spends on compiling."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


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


def working_time() -> float:
    """Return the seconds on a clock that stands still during ``COMPILING``."""
    with COMPILING.lock:
        now = COMPILING.start if COMPILING.depth else time.perf_counter()
        return now - COMPILING.seconds


@contextmanager
def noting_compilation() -> Iterator[None]:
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
