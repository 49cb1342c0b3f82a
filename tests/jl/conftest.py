import numpy as np
import pytest
from sklearn.feature_extraction.text import HashingVectorizer


@pytest.fixture(scope="session")
def texts():
    """Short messages whose words follow Zipf's law."""
    rng = np.random.default_rng(0)
    return [
        " ".join(f"w{word}" for word in rng.zipf(1.2, rng.integers(2, 15)))
        for _ in range(600)
    ]


@pytest.fixture(scope="session")
def hashed(texts):
    return HashingVectorizer().transform(texts)


@pytest.fixture(scope="session")
def wide():
    X = np.random.default_rng(0).normal(size=(400, 600))
    X.flags.writeable = False
    return X
