import gc
import os

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import settings
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import TSNE
from threadpoolctl import threadpool_limits

matplotlib.use("agg")
settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None
)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def one_thread_for_each_worker():
    """Keep the workers of ``pytest -n`` from fighting over the cores."""
    with threadpool_limits(1 if "PYTEST_XDIST_WORKER" in os.environ else None):
        yield


def pytest_collection_finish():
    """Spare each garbage collection the modules and the tests, which stay anyway."""
    gc.freeze()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def digits():
    data = load_digits(n_class=7)
    for array in (data.data, data.images, data.target):
        array.flags.writeable = False
    return data


@pytest.fixture
def B():
    return np.random.default_rng(0).normal(size=(100, 300))


@pytest.fixture(scope="session")
def cluster():
    """Two Dask worker processes on loopback."""
    import distributed

    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
    ) as local:
        yield local


@pytest.fixture
def client(cluster):
    with cluster.get_client() as connected:
        yield connected


@pytest.fixture(scope="session")
def digit_map(digits):
    """The digits in seven clusters that lie apart."""
    Z = LinearDiscriminantAnalysis(n_components=3).fit_transform(
        digits.data, digits.target
    )
    angle = 2 * np.pi * digits.target / 7
    Z = Z[:, :2] / 3 + 6 * np.column_stack([np.cos(angle), np.sin(angle)])
    Z.flags.writeable = False
    return Z


@pytest.fixture
def Z():
    return np.random.default_rng(0).normal(size=(60, 2))


@pytest.fixture(scope="session")
def their_tsne(digits):
    """scikit-learn's t-SNE of the digits, which takes seconds to fit."""
    return TSNE(random_state=0).fit(digits.data)


@pytest.fixture
def G():
    return np.random.default_rng(0).normal(size=(300, 5))
