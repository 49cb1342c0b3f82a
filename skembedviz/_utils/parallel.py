"""Running work block by block: on threads or a cluster, with a progress bar."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

import threadpoolctl
from joblib import Parallel, cpu_count, delayed
from joblib.parallel import (
    LokyBackend,
    MultiprocessingBackend,
    SequentialBackend,
    ThreadingBackend,
    get_active_backend,
)
from threadpoolctl import LibController, ThreadpoolController

_is_bar_open = ContextVar("is_bar_open", default=False)

T = TypeVar("T")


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
    """Give BLAS one thread within this context; callers may overlap.

    Its rounding then does not depend on ``n_jobs``. Most builds have one limit for the
    whole process. From 3.7, threadpoolctl limits MKL, and OpenBLAS on OpenMP, for each
    thread by itself.
    """
    libraries = _libraries(per_thread=True).lib_controllers
    before = [library.num_threads for library in libraries]
    with _PROCESS_LIMIT:
        limit_this_thread()
        try:
            yield
        finally:
            for library, n_threads in zip(libraries, before, strict=True):
                library.set_num_threads(n_threads)


def count_threads(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as joblib does, but for threads, which any process may start.

    ``joblib.effective_n_jobs`` answers for processes, and so with 1 inside a pool.
    """
    backend, configured = get_active_backend()
    n_jobs = configured if n_jobs is None else n_jobs
    if n_jobs is None or isinstance(backend, SequentialBackend):
        return 1
    if isinstance(n_jobs, str) or n_jobs == 0 or n_jobs != int(n_jobs):
        raise ValueError(f"n_jobs must be None or an integer but 0; got {n_jobs!r}.")
    return int(n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1))


def thread_pool(n_threads: int) -> ThreadPoolExecutor:
    """Return a pool to use within ``single_threaded_blas``, which it extends."""
    return ThreadPoolExecutor(n_threads, initializer=limit_this_thread)


@contextmanager
def progress(label: str, total: int | None, verbose: bool) -> Iterator[Callable]:
    """Yield a function that advances a progress bar, shown if ``verbose``.

    Work inside another bar shows none: nested bars need the cursor codes of a
    terminal, which notebooks and logs print as they are.
    """
    if not verbose or _is_bar_open.get():
        yield lambda n=1: None
        return
    from tqdm import tqdm

    _is_bar_open.set(True)
    try:
        with tqdm(desc=label, total=total) as bar:
            yield bar.update
    finally:
        _is_bar_open.set(False)


def slices(stop: int, size: int, start: int = 0) -> list[slice]:
    """Cut ``range(start, stop)`` into slices of ``size``, the last one shorter."""
    size = max(size, 1)
    return [slice(i, min(i + size, stop)) for i in range(start, stop, size)]


def _on_threads(
    work: Callable[[Any], T], blocks: Sequence[Any], n_threads: int
) -> Iterator[T]:
    """Yield the results in order. Few run ahead, so an error stops the rest."""
    if n_threads == 1 or len(blocks) == 1:
        yield from map(work, blocks)
        return
    pool, waiting = thread_pool(n_threads), deque[Future]()
    try:
        for block in blocks:
            waiting.append(pool.submit(work, block))
            if len(waiting) > 2 * n_threads:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _is_on_a_cluster() -> bool:
    """Tell whether the user has chosen a joblib backend that leaves this machine."""
    backend = get_active_backend()[0]
    local = (LokyBackend, MultiprocessingBackend, SequentialBackend, ThreadingBackend)
    return backend.supports_return_generator and not isinstance(backend, local)


def run_blocks(
    function: Callable[..., T],
    blocks: Sequence[Any],
    *shared: Any,
    n_jobs: int | None,
    verbose: bool = False,
    label: str = "",
) -> Iterator[T]:
    """Yield ``function(block, *shared)`` for each block, in order.

    Each of ``shared`` is a direct argument of every task, which is what makes
    joblib's Dask backend send it to the cluster once.
    """
    if _is_on_a_cluster():
        parallel = Parallel(n_jobs=n_jobs, return_as="generator")
        results = parallel(delayed(function)(block, *shared) for block in blocks)
    else:
        n_threads = count_threads(n_jobs)
        results = _on_threads(lambda block: function(block, *shared), blocks, n_threads)
    with (
        single_threaded_blas(),
        progress(label, len(blocks), verbose) as advance,
        closing(results),
    ):
        for result in results:
            advance()
            yield result
