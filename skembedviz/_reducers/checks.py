"""Refusing, before any fit, an estimator that cannot make a map."""

from sklearn.base import BaseEstimator, is_classifier, is_regressor

from .adapters import adapt
from .steps import flatten, is_search


def check_reducer(estimator: BaseEstimator, min_components: int) -> None:
    """Raise if it is plain, without a fit, that ``estimator`` yields no such map."""
    steps = flatten(estimator)
    step = steps[-1].estimator if steps else estimator
    if not (steps and adapt(step).is_usable()):
        raise TypeError(
            f"estimator must be an instance such as PCA(2); got {estimator!r:.60}. "
            "For coordinates that are already computed, use from_embedding."
        )
    if is_search(step):
        check_reducer(step.estimator, 1)
        return
    name = type(step).__name__
    transforms = hasattr(step, "transform") or hasattr(step, "fit_transform")
    predicts = hasattr(step, "predict") or hasattr(step, "fit_predict")
    if not transforms and (predicts or not hasattr(step, "n_components")):
        supervised = hasattr(step, "__sklearn_tags__") and (
            is_classifier(step) or is_regressor(step)
        )
        raise ValueError(
            f"{name} yields no embedding. Pass a reducer such as PCA or TSNE, or a "
            "Pipeline that ends in one"
            + (": pipeline[:-1] leaves out the predictor." if supervised else ".")
        )
    k = getattr(step, "n_components", None)
    if isinstance(k, int) and 0 < k < min_components:
        raise ValueError(
            f"{name} has n_components={k}, too few for this map. Pass "
            f"n_components={min_components}."
        )
