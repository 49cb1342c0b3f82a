import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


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
