"""Reducers whose first k components are their fit at k, so that one fit serves all."""

import copy

from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA, TruncatedSVD

from .steps import flatten

PER_COMPONENT = (
    "components_",
    "explained_variance_",
    "explained_variance_ratio_",
    "singular_values_",
)


def is_nested(estimator: BaseEstimator) -> bool:
    """Tell whether the last step is a PCA or a truncated SVD that may be resized."""
    step, is_frozen = flatten(estimator)[-1]
    return type(step) in (PCA, TruncatedSVD) and not is_frozen


def truncated(estimator: BaseEstimator, n_components: int) -> BaseEstimator:
    """Return a copy of a fitted, nested estimator with only its first components."""
    estimator = copy.deepcopy(estimator)
    step = flatten(estimator)[-1].estimator
    if isinstance(step, PCA):
        # Its noise is the mean variance of the axes that it leaves out.
        n_axes = min(step.n_features_in_, step.n_samples_)
        left_out = step.explained_variance_[n_components:].sum()
        left_out += step.noise_variance_ * (n_axes - step.n_components_)
        step.noise_variance_ = left_out / max(n_axes - n_components, 1)
        step.n_components_ = n_components
    for name in PER_COMPONENT:
        setattr(step, name, getattr(step, name)[:n_components].copy())
    step.set_params(n_components=n_components)
    return estimator
