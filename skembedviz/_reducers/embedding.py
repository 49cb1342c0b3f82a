"""Getting an embedding, and what to score it against, out of any estimator."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._neighbors import FittedNeighbors, Metric, rank_alike
from .._utils import ColumnLike, are_empty
from .adapters import adapt
from .chain import Chain
from .checks import check_reducer
from .reference import ReferenceChoice, automatic_metric, has_unit_rows
from .running import fresh_clone, needs_fit, run_steps

NEAR_CHANCE = 0.6


@dataclass
class Embedded:
    """The output of an estimator, with what is known of how it came about."""

    embedding: Any
    estimator: BaseEstimator  # fitted: the one given, or its clone
    chain: Chain
    name: str  # of the last step that reduced, else of the last
    reference: Any
    reference_name: str | None  # None when the reference is X itself
    metric: Metric
    declared_metric: Metric  # as given, or else that of the step that got the reference
    fit_time: float | None
    is_stored: bool  # read from ``embedding_``, so X was taken on trust
    neighbors: FittedNeighbors | None  # that the fit found, perhaps in the reference

    def warn_if_other_rows(self, trustworthiness: float) -> None:
        """Warn if a stored embedding scores as one of other rows would."""
        if self.is_stored and trustworthiness < NEAR_CHANCE:
            warnings.warn(
                f"Trustworthiness is {trustworthiness:.2f}, close to chance. "
                f"{type(self.chain.steps[-1]).__name__} cannot place new rows, so its "
                "embedding_ was used: is X the rows it was fitted on, in that order?",
                stacklevel=5,
            )


def _may_serve(neighbors: FittedNeighbors, reference: Any, metric: Metric) -> bool:
    """Tell whether a fit's neighbors may be those of the reference under ``metric``.

    Whoever uses them must still compare the rows, which takes a pass over both.
    """
    if getattr(reference, "shape", None) not in (None, neighbors.X.shape):
        return False
    if (neighbors.metric, metric) == ("euclidean", "cosine"):
        return has_unit_rows(neighbors.X) and not are_empty(neighbors.X).any()
    return rank_alike(neighbors.metric, metric)


def embed(
    estimator: BaseEstimator,
    X: Any,
    y: ColumnLike | None = None,
    *,
    reference: str = "auto",
    metric: Metric = "auto",
    min_components: int = 1,
    reducer_position: int | None = None,
) -> Embedded:
    """Run ``X`` through ``estimator``, or through a clone of it if it is unfitted.

    ``reducer_position`` names a step that counts as reducing at any dimension.
    """
    choice = ReferenceChoice(reference, reducer_position)
    check_reducer(estimator, min_components)
    fit = needs_fit(estimator)
    if fit:
        estimator = fresh_clone(estimator)

    seconds = 0.0
    is_stored = False
    reducer = neighbors = None
    for run in run_steps(estimator, X, y, fit):
        choice.consider(run)
        seconds += run.seconds
        is_stored |= run.is_stored
        if run.reduces:
            reducer = run.step
        if run.neighbors is not None:
            neighbors = run.neighbors

    receiver = choice.run.step
    received = choice.run.received
    chain = Chain(estimator, choice.position)
    declared = adapt(receiver).metric() if metric == "auto" else metric
    if metric == "auto":
        metric = automatic_metric(chain.steps[choice.position :], received)
    if neighbors is not None and not _may_serve(neighbors, received, metric):
        neighbors = None
    is_array = isinstance(run.output, np.ndarray)  # which may be of a subclass
    return Embedded(
        embedding=np.asarray(run.output) if is_array else run.output,
        estimator=estimator,
        chain=chain,
        name=type(run.step if reducer is None else reducer).__name__,
        reference=received,
        reference_name=None if received is X else f"{type(receiver).__name__}'s input",
        metric=metric,
        declared_metric=declared,
        fit_time=seconds if fit else None,
        is_stored=is_stored,
        neighbors=neighbors,
    )
