"""How many threads ``n_jobs`` stands for, and a pool of them."""

from concurrent.futures import ThreadPoolExecutor

from joblib import cpu_count
from joblib.parallel import SequentialBackend, get_active_backend

from .blas import limit_this_thread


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
