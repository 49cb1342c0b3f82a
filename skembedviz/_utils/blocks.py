"""Running a function over blocks of rows, on threads or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import (
    LokyBackend,
    MultiprocessingBackend,
    SequentialBackend,
    ThreadingBackend,
    get_active_backend,
)

from .blas import single_threaded_blas
from .progress import progress
from .threads import count_threads, thread_pool

T = TypeVar("T")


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
