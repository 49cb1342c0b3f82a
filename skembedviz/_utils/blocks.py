"""Running a function over blocks of rows, through joblib and with a progress bar."""

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import DTypeLike
from threadpoolctl import ThreadpoolController

from .validation import Array

T = TypeVar("T")
CACHE_LINE = 64  # bytes

_blas_lock = threading.Lock()


def slices(stop: int, size: int, start: int = 0) -> list[slice]:
    """Cut ``range(start, stop)`` into slices of ``size``, the last one shorter."""
    size = max(size, 1)
    return [slice(i, min(i + size, stop)) for i in range(start, stop, size)]


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> Array:
    """Return an empty array that starts on a cache line, as NumPy's seldom do.

    Wide loads then touch one line each, not two, and passes over it are faster.
    """
    size = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.empty(size + CACHE_LINE, dtype=np.uint8)
    start = -buffer.ctypes.data % CACHE_LINE
    return buffer[start : start + size].view(dtype).reshape(shape)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Hold BLAS at one thread, so that its rounding does not depend on ``n_jobs``.

    The limit is process-wide, and threads that overlap would each restore the
    limit of the other. So only the first sets one.
    """
    with ExitStack() as stack:
        if _blas_lock.acquire(blocking=False):
            stack.callback(_blas_lock.release)
            stack.enter_context(_blas().limit(limits=1))
        yield


@contextmanager
def progress(label: str, total: int | None, verbose: bool) -> Iterator[Callable]:
    """Yield a function that advances a progress bar, shown if ``verbose``."""
    if not verbose:
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total) as bar:
        yield bar.update


def run_blocks(
    function: Callable[..., T],
    blocks: Sequence[Any],
    *shared: Any,
    n_jobs: int | None,
    verbose: bool,
    label: str,
) -> Iterator[T]:
    """Yield ``function(block, *shared)`` for each block, in order.

    Each of ``shared`` is a direct argument of every task, which is what makes
    joblib's Dask backend send it to the cluster once.
    """
    parallel = Parallel(n_jobs=n_jobs, prefer="threads", return_as="generator")
    with single_threaded_blas(), progress(label, len(blocks), verbose) as advance:
        for result in parallel(delayed(function)(block, *shared) for block in blocks):
            advance()
            yield result
