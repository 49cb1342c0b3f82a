import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from hypothesis import settings
from sklearn.datasets import load_digits

matplotlib.use("agg")
settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None
)
settings.load_profile("quick")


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
    distributed = pytest.importorskip("distributed")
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
