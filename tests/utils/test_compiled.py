"""A kernel gives the right result, whatever state its cache is in."""

import runpy
import time

import numba
import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin

from skembedviz import EmbeddingDisplay
from skembedviz._utils.compiled import COMPILING, kernel

INTEGERS, FLOATS = np.arange(4), np.arange(4) / 2


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Return a function that loads a kernel anew, as another process would."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    path = tmp_path / "loops.py"

    def load(factor=2):
        source = f"def total(x): return {factor} * x[3]\n"
        if not path.exists() or path.read_text() != source:
            path.write_text(source)
        return kernel()(runpy.run_path(str(path), run_name="builtins")["total"])

    return load


def test_a_kernel_runs_where_no_cache_can_be_written():
    namespace = {}  # a function without a file has no folder for a cache
    exec("def double(x): return 2 * x", namespace)
    assert kernel()(namespace["double"])(21) == 42


def test_two_signatures_share_no_file_to_race_for(load, tmp_path):
    assert (load()(INTEGERS), load()(FLOATS)) == (6, 3.0)
    assert (
        len(list(tmp_path.rglob("*.nbi"))) == len(list(tmp_path.rglob("*.1.nbc"))) == 2
    )


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("content", [b"", b"\x80\x04 cut short"])
def test_a_broken_file_is_replaced(load, tmp_path, suffix, content):
    load()(INTEGERS)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(content)
    assert load()(INTEGERS) == 6 and file.stat().st_size > 100


def test_a_failed_write_does_not_leave_the_code_of_an_older_source(load, monkeypatch):
    def no_room(*arguments):
        raise OSError("No space left on device")

    load(factor=2)(INTEGERS)
    with monkeypatch.context() as patch:
        patch.setattr("numba.core.caching.IndexDataCacheFile._save_data", no_room)
        assert load(factor=5)(INTEGERS) == 15
    assert load(factor=5)(INTEGERS) == 15


def test_the_time_of_a_fit_leaves_out_compiling(G, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    class Slow(TransformerMixin, BaseEstimator):
        def fit_transform(self, X, y=None):
            clock[0] += 2
            with COMPILING, COMPILING:  # as two threads would
                clock[0] += 60
            with numba.core.compiler_lock.global_compiler_lock:  # another library
                clock[0] += 30
            return X[:, :2]

        fit = fit_transform

    assert EmbeddingDisplay.from_estimator(Slow(), G).fit_time == pytest.approx(2)
