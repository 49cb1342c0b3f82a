import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chisquare
from sklearn.decomposition import NMF
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.random_projection import SparseRandomProjection

from skembedviz import JLCheckTransformer, JLProjection
from skembedviz._jl.stream import StreamSample
from skembedviz.exceptions import DistortionError, DistortionWarning
from tests.reference import ratios


def make(**params):
    defaults = {"eps": 0.5, "max_samples": 50, "random_state": 0}
    return JLCheckTransformer(**defaults | params)


def sample_of(chunks, size, seed):
    stream = StreamSample(size, seed)
    for chunk in chunks:
        stream.add(chunk)
        assert stream.n_held <= 2 * size
    return stream.read()


@given(cuts=st.lists(st.integers(0, 300), max_size=30), size=st.integers(1, 400))
def test_sample_does_not_depend_on_the_chunks(cuts, size):
    X = np.arange(300.0)[:, None]
    positions, rows = sample_of(np.split(X, sorted(cuts)), size, 7)
    assert_array_equal(positions, sample_of([X], size, 7)[0])
    assert_array_equal(rows[:, 0], positions)
    assert len(positions) == min(size, 300)


def test_sample_is_uniform():
    chunks = np.split(np.zeros((100, 1)), [1, 5, 50])
    picks = np.concatenate([sample_of(chunks, 10, seed)[0] for seed in range(1000)])
    assert chisquare(np.bincount(picks, minlength=100)).pvalue > 0.01


def test_streamed_csv(texts, hashed, tmp_path):
    pd.DataFrame({"text": texts}).to_csv(tmp_path / "messages.csv")
    check = make(max_samples=200)
    with pd.read_csv(tmp_path / "messages.csv", chunksize=70) as chunks:
        for chunk in chunks:
            check.partial_fit(HashingVectorizer().transform(chunk["text"]))
    report = check.report_
    assert check.n_components_ == int(4 * np.log(200) / (0.5**2 / 2 - 0.5**3 / 3))
    assert (report.n_samples, report.n_samples_checked, check.passed_) == (
        600,
        200,
        True,
    )
    pair = hashed[list(report.worst_pair)]
    worst = ratios(pair.toarray(), check.transform(pair))
    assert_allclose(abs(worst - 1), report.max_distortion)


def test_bad_chunks_and_a_pickle_midway_change_nothing(wide):
    whole, broken = make(), make()
    for chunk in np.split(wide, 8):
        whole.partial_fit(chunk)
        bad_chunks = [chunk * np.nan, chunk[:0], [["a"] * 600]]
        if hasattr(broken, "n_features_in_"):
            bad_chunks.append(chunk[:, 1:])
            assert broken.passed_
        for bad in bad_chunks:
            before = pickle.dumps(broken)
            with pytest.raises(ValueError):
                broken.partial_fit(bad)
            assert pickle.dumps(broken) == before
        broken = pickle.loads(pickle.dumps(broken)).partial_fit(chunk)
    assert broken.report_ == whole.report_


def test_chunks_are_copied_and_may_mix_formats(wide):
    buffer = wide[:20].copy()
    check = make().partial_fit(buffer)
    buffer[:] = 0
    check.partial_fit(sp.coo_matrix(wide[20:40]))
    assert check.report_.exact
    expected = ratios(wide[:40], check.transform(wide[:40])).max()
    assert check.report_.max_ratio == pytest.approx(expected)


def test_a_stream_objects_when_it_is_read(wide):
    check = make(n_components=2).partial_fit(wide)
    with pytest.warns(DistortionWarning):
        assert not check.passed_
    check.set_params(on_violation="raise").partial_fit(wide)
    with pytest.raises(DistortionError):
        _ = check.report_


def test_fit_fixes_the_projection_and_drops_the_rows(wide):
    check = make(n_components="search")
    with pytest.raises(ValueError, match="Call fit on a sample"):
        check.partial_fit(wide)
    Z = check.fit(wide).transform(wide)
    size = len(pickle.dumps(check))
    assert_array_equal(check.partial_fit(wide[:30]).transform(wide), Z)
    assert len(pickle.dumps(check)) > size + wide[:30].nbytes
    assert len(pickle.dumps(check.fit(wide))) == size


def test_fit_holds_only_the_sampled_rows_of_a_memmap(tmp_path):
    X = np.memmap(tmp_path / "X", dtype=np.uint8, mode="w+", shape=(200_000, 200))
    X[:] = np.random.default_rng(0).integers(256, size=X.shape, dtype=np.uint8)
    expected = make().fit(np.array(X)).report_  # first, for it loads the kernels
    tracemalloc.start()
    report = make().fit(X).report_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4
    assert report == expected


@pytest.mark.parametrize(
    "estimator", [make(), JLProjection(9, random_state=0)], ids=repr
)
@pytest.mark.integration
def test_dask_array_on_a_cluster(client, wide, estimator):
    import dask.array as da

    X = da.from_array(wide.astype("f4"), chunks=(90, 250))
    expected = estimator.fit_transform(wide.astype("f4"))
    lazy = estimator.fit_transform(X)
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_allclose(lazy.compute(), expected, atol=1e-4)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        estimator.fit(X[X[:, 0] > 0])


@pytest.mark.integration
def test_dask_chunks_without_a_sampled_row_are_not_computed():
    import dask.array as da

    computed = []

    def load(block_id=None):
        computed.append(block_id)
        return np.random.default_rng(block_id).normal(size=(10, 300))

    X = da.map_blocks(load, chunks=((10,) * 500, (300,)), meta=np.empty((0, 0)))
    check = make(n_components=200).fit(X)
    assert check.report_.n_samples == 5000
    check.transform(X)
    assert 0 < len(computed) <= 50


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_chunk_that_the_estimator_rejects_changes_nothing(wide):
    rows = abs(wide[:, :8])
    check = make(estimator=NMF(3), on_violation="ignore").partial_fit(rows[:100])
    before = pickle.dumps(check)
    with pytest.raises(ValueError, match="Negative"):
        check.partial_fit(-rows[100:101])
    assert pickle.dumps(check) == before and check.report_.n_samples == 100


def test_looking_at_a_wide_projection_builds_no_matrix(hashed):
    projection = JLProjection(400).fit(hashed)
    tracemalloc.start()
    assert "n_components_" in dir(projection) and projection._repr_html_()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20 * 20  # the matrix has as many entries


@pytest.mark.integration
def test_sparse_dask_chunks(wide):
    import dask.array as da

    X = sp.csr_matrix(wide * (wide > 1))
    lazy = da.from_array(X.toarray(), chunks=(90, 600)).map_blocks(sp.csr_matrix)
    check = make(estimator=SparseRandomProjection(50), on_violation="ignore")
    report = check.fit(X).report_
    assert_allclose(
        check.fit(lazy).transform(lazy).compute(), check.transform(X).toarray()
    )
    assert check.report_ == report
