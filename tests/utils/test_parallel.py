import _thread
import multiprocessing
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import joblib
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from skembedviz._utils import parallel
from skembedviz._utils.parallel import run_blocks, single_threaded_blas


def threads():
    libraries = threadpool_info()
    return {each["num_threads"] for each in libraries if each["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def three_blas_threads():
    """Start from more than one thread, or a limit that stuck would not show."""
    with threadpool_limits(3, user_api="blas"):
        assert threads() == {3}
        yield


@pytest.fixture
def interruptible():
    # A process that a shell starts in the background ignores SIGINT.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_leaves_the_other_blocks_undone(n_jobs):
    before, done = threads(), []

    def work(block):
        if block == 5:
            _thread.interrupt_main()
        threading.Event().wait(0.01)
        done.append(block)

    with pytest.raises(KeyboardInterrupt):
        list(run_blocks(work, range(2000), n_jobs=n_jobs, verbose=False, label=""))
    assert len(done) < 1000
    assert threads() == before


def test_the_blas_limit_holds_until_the_last_caller_ends():
    first, second = single_threaded_blas(), single_threaded_blas()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert threads() == {1}
        other.submit(second.__exit__, None, None, None).result()
    assert threads() == {3}


def test_a_parallel_config_sets_the_threads():
    both = threading.Barrier(2, timeout=60)  # which one thread alone cannot pass
    with joblib.parallel_config(n_jobs=2):
        assert sorted(run_blocks(lambda _: both.wait(), range(2), n_jobs=None)) == [
            0,
            1,
        ]


def test_a_daemon_process_gets_the_threads_that_it_asks_for(monkeypatch):
    monkeypatch.setitem(multiprocessing.current_process()._config, "daemon", True)
    both = threading.Barrier(2, timeout=60)
    assert sorted(run_blocks(lambda _: both.wait(), range(2), n_jobs=2)) == [0, 1]


class PerThreadLibrary(threading.local):
    """A BLAS like MKL, whose limit holds for the calling thread alone."""

    num_threads = 8

    def set_num_threads(self, n_threads):
        self.num_threads = n_threads


def test_a_limit_per_thread_holds_in_every_thread_and_is_lifted_in_each(monkeypatch):
    library, shared = PerThreadLibrary(), parallel._libraries(per_thread=False)
    own = SimpleNamespace(lib_controllers=[library])
    monkeypatch.setattr(
        parallel, "_libraries", lambda per_thread: own if per_thread else shared
    )
    seen = run_blocks(lambda _: library.num_threads, range(6), n_jobs=2)
    assert set(seen) == {1} and library.num_threads == 8
    first, second = single_threaded_blas(), single_threaded_blas()
    with ThreadPoolExecutor(1) as other:
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        assert library.num_threads == 8
        assert other.submit(lambda: library.num_threads).result() == 1
        other.submit(second.__exit__, None, None, None).result()
