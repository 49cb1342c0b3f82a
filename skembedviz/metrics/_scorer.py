"""A quality score as ``scoring=`` for scikit-learn's searches."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._neighbors import Metric
from .._reducers import REFERENCES, Embedded, embed
from .._stats import score_new_rows
from .._utils import ColumnLike, MatrixLike, check_choice, is_sparse
from ._quality import quality_report
from ._reports import QualityReport

SCORES = ("trustworthiness", "continuity", "recall", "distance_spearman")


def _is_distances_to_training_rows(result: Embedded) -> bool:
    """Tell whether the reference is what a search holds out of a precomputed matrix."""
    if result.metric != "precomputed" or is_sparse(result.reference):
        return False
    D = np.asarray(result.reference)
    if len(D) == D.shape[1] and D.diagonal().max() <= 1e-3 * D.max():
        return False
    if len(getattr(result.chain.steps[-1], "embedding_", ())) != D.shape[1]:
        raise ValueError(
            "X holds the distances to the training rows, but the last step has no "
            "embedding_ of those. Score on the training rows: pass cv=[(rows, rows)] "
            "with rows = np.arange(len(X))."
        )
    return True


@dataclass(frozen=True)
class QualityScorer:
    """Callable that scores the map which a fitted reducer makes of ``X``."""

    name: str
    reference: str
    metric: Metric
    params: dict[str, Any]

    def __call__(
        self, estimator: BaseEstimator, X: MatrixLike, y: ColumnLike | None = None
    ) -> float:
        result = embed(estimator, X, y, reference=self.reference, metric=self.metric)
        if not _is_distances_to_training_rows(result):
            params: dict[str, Any] = {"embedding_metric": result.chain.output_metric()}
            params |= self.params
            report = quality_report(
                result.reference, result.embedding, metric=result.metric, **params
            )
        else:
            fitted = result.chain.steps[-1].embedding_
            fields = score_new_rows(
                None,
                fitted,
                result.reference,
                result.embedding,
                metric="precomputed",
                **self.params,
            )
            report = QualityReport(**fields)
        result.warn_if_other_rows(report.trustworthiness)
        return getattr(report, self.name)


def make_quality_scorer(name: str = "trustworthiness", **params: Any) -> QualityScorer:
    """Make a scorer that tunes a reducer by the quality of its map.

    The reducer is scored on the held-out rows, through ``transform``. Their neighbors
    are sought *among the held-out rows alone*. Among fewer rows more neighbors are
    kept, so a fold's score ranks candidates, but is higher than that of all rows.

    A reducer without ``transform`` can be scored only on the rows it was fitted on:
    pass ``cv=[(rows, rows)]`` with ``rows = np.arange(len(X))``. Held-out rows of
    a "precomputed" matrix are scored by their neighbors among the training rows.

    Parameters
    ----------
    name : {"trustworthiness", "continuity", "recall", "distance_spearman"}
        The field of the :class:`QualityReport` to return.
    **params : dict
        Keywords of :func:`quality_report`, and ``reference``. The ``reference`` and
        the ``metric`` default to "auto", as in
        :meth:`skembedviz.EmbeddingDisplay.from_estimator`. To compare candidates
        that differ in their metric or preprocessing, fix both. The
        ``embedding_metric`` is Euclidean, but after a
        :class:`~skembedviz.JLCheckTransformer` with ``min_recall`` it is the
        ``metric`` of that.

    Returns
    -------
    callable
        ``scorer(estimator, X, y=None)``; greater is better.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.decomposition import PCA
    >>> from sklearn.model_selection import GridSearchCV
    >>> from skembedviz.metrics import make_quality_scorer
    >>> grid = {"n_components": [2, 10]}
    >>> search = GridSearchCV(PCA(), grid, scoring=make_quality_scorer("recall"))
    >>> search.fit(load_digits().data).best_params_
    {'n_components': 10}
    """
    check_choice(name, "name", SCORES)
    reference, metric = params.pop("reference", "auto"), params.pop("metric", "auto")
    check_choice(reference, "reference", REFERENCES)
    # A search turns an error at scoring time into NaN, so refuse a misspelling now.
    inspect.signature(quality_report).bind(None, None, **params)
    return QualityScorer(name, reference, metric, params)
