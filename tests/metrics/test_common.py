"""What both reports promise."""

import pickle
import tracemalloc

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from skembedviz._neighbors.euclidean import EuclideanSpace
from skembedviz.metrics import distortion_report, quality_report

pytestmark = pytest.mark.parametrize("measure", [distortion_report, quality_report])


def assert_same(actual, expected, rel=1e-10):
    for name, value in expected.to_dict().items():
        close = None if value is None else pytest.approx(value, rel=rel)
        assert actual.to_dict()[name] == close, name


def read_only(X):
    X = X.copy()
    X.flags.writeable = False
    return X


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X.astype(np.uint8),
        lambda X: X.astype(np.int64),
        lambda X: X.astype(np.float32),
        lambda X: X.astype(object),
        lambda X: X.tolist(),
        read_only,
        np.asfortranarray,
        pd.DataFrame,
        lambda X: pd.DataFrame(X).astype("Int64"),
        pl.DataFrame,
    ],
)
def test_containers(measure, digits, B, convert):
    X, Z = digits.data[:100] * 15, B[:, :3] * 200
    assert measure(convert(X), Z) == measure(X, Z)


def test_booleans_and_memmaps(measure, B, tmp_path):
    np.save(tmp_path / "X.npy", B > 0)
    X = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert measure(X, B[:, :3]) == measure(X.astype(float), B[:, :3])


@pytest.mark.parametrize(
    ("scale", "dtype"), [(1e160, float), (1e-170, float), (1e306, float), (1e20, "f4")]
)
def test_scale_is_irrelevant(measure, B, scale, dtype):
    X = (B * scale).astype(dtype)
    assert_same(measure(X, X[:, :99]), measure(B, B[:, :99]), rel=1e-5)


@pytest.mark.parametrize("kind", ["csr", "csc", "coo", "lil", "dok", "bsr"])
@pytest.mark.parametrize("cls", [sp.csr_matrix, sp.csr_array])
def test_sparse_equals_dense(measure, B, kind, cls):
    X = B * (abs(B) > np.linspace(0, 4, 300))  # from full columns to empty ones
    X[:3], X[7] = 0, X[8]
    assert_same(measure(cls(X).asformat(kind), cls(B[:, :9])), measure(X, B[:, :9]))


def test_repeated_sparse_entries_add_up_and_stay(measure, B):
    half = sp.csr_matrix(B / 2)
    X = sp.csr_matrix((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr))
    assert_same(measure(X, B[:, :9]), measure(B, B[:, :9]))
    assert X.nnz == 2 * B.size


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*of all nearest neighbors")
def test_memory_grows_with_neither_pairs_nor_empty_columns(measure):
    rng = np.random.default_rng(0)
    n = 9000
    entries = (
        rng.random(5 * n),
        (np.arange(n).repeat(5), rng.integers(2**20, size=5 * n)),
    )
    X = sp.csr_array(entries, shape=(n, 2**20))
    tracemalloc.start()
    measure(X, rng.random((n, 2)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < n * n * 8 / 5


@pytest.mark.parametrize(
    ("X", "Z", "message"),
    [
        (np.full((30, 2), np.nan), np.ones((30, 2)), "X is not .* NaN"),
        (np.ones((30, 2)), np.full((30, 2), np.inf), "X_embedded is not .* infinity"),
        (np.ones((30, 2)), np.ones((29, 2)), "X_embedded has 29 rows, but X has 30"),
        (np.ones((30, 2)), np.ones(30), "X_embedded is not .* 2D"),
    ],
)
def test_bad_input(measure, X, Z, message):
    with pytest.raises(ValueError, match=message):
        measure(X, Z)


@pytest.fixture
def large():
    X = np.random.default_rng(0).normal(size=(4500, 10))
    return X, X[:, :4]


def test_n_jobs_changes_nothing(measure, large, capsys):
    report = measure(*large)
    assert capsys.readouterr().err == ""
    assert measure(*large, n_jobs=3, verbose=True) == report
    assert "100%" in capsys.readouterr().err
    assert pickle.loads(pickle.dumps(report)) == report
    assert measure(*large, max_samples=50) != report


@pytest.mark.integration
def test_dask_cluster_gets_the_data_once(measure, large, client, monkeypatch):
    expected, sent = measure(*large), []

    def getstate(self):
        sent.append(id(self))
        return self.__dict__

    monkeypatch.setattr(EuclideanSpace, "__getstate__", getstate, raising=False)
    with joblib.parallel_config(backend="dask"):
        assert measure(*large) == expected
    assert len(sent) == len(set(sent)) == 2


@given(
    value=st.sampled_from([1.0, -3e4, 1.7e9, 1.7e18, 1e30, 1e300, 1e-300]),
    container=st.sampled_from(
        [np.asarray, sp.csr_array, pd.DataFrame, np.ndarray.tolist]
    ),
    where=st.integers(0, 4),
)
@settings(max_examples=25)
def test_a_constant_column_changes_no_score(measure, value, container, where):
    X = np.random.default_rng(0).normal(size=(60, 4))
    Z = X[:, :2]
    assert_same(
        measure(container(np.insert(X, where, value, axis=1)), Z), measure(X, Z)
    )


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_any_local_backend_works(measure, B, backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        report = measure(B, B[:, :3])
    assert report == measure(B, B[:, :3])
