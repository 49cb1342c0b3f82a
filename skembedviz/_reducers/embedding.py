"""Getting an embedding out of any estimator, with its reference and its metric.

The *reference* is the data that the embedding is scored against.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._neighbors import (
    EUCLIDEAN_METRICS,
    FittedNeighbors,
    Metric,
    rank_alike,
    squared_norms,
)
from .._utils import ColumnLike, Matrix, are_empty, check_choice, is_sparse, row_blocks
from .adapters import adapt
from .chain import Chain
from .running import (
    StepRun,
    as_numbers,
    check_reducer,
    fresh_clone,
    needs_fit,
    run_steps,
)
from .steps import parameters

REFERENCES = ("auto", "input", "last_step")
UNIT_TOLERANCE = 1e-4  # by which the length of a stored unit vector may miss 1

NEAR_CHANCE = 0.6  # of trustworthiness, which is 0.5 for a random map


def _received_a_graph(run: StepRun) -> bool:
    """Tell whether a step got, in place of rows, only some distances between them."""
    if adapt(run.step).metric() != "precomputed":
        return False
    n_rows, n_columns = np.shape(run.received)
    return is_sparse(run.received) or n_rows != n_columns


class ReferenceChoice:
    """Follows the runs of the steps, and keeps the one whose input is the reference.

    It keeps no other, for each run holds a copy of the data. The step at the position
    ``reducer`` counts as reducing even where it keeps every column.
    """

    run: StepRun
    position: int  # of that run among the steps

    def __init__(self, rule: str, reducer: int | None = None) -> None:
        check_choice(rule, "reference", REFERENCES)
        self.rule, self.reducer = rule, reducer
        self.n_runs, self.is_settled = 0, False

    def consider(self, run: StepRun) -> None:
        """Take in the run of the next step."""
        position, self.n_runs = self.n_runs, self.n_runs + 1
        if self.is_settled:
            return
        reduces = run.reduces or position == self.reducer
        if position == 0 or self._takes_over(run, reduces):
            self.run, self.position = run, position
        self.is_settled = self.rule == "input" or (self.rule == "auto" and reduces)

    def _takes_over(self, run: StepRun, reduces: bool) -> bool:
        if _received_a_graph(run):  # which stands for the rows that it was made from
            return False
        if self.rule == "last_step" or reduces:
            return True
        # If no step reduces, one that could have is measured, not a later formality.
        could_reduce = ["n_components" in parameters(r.step) for r in (self.run, run)]
        return could_reduce[1] or not could_reduce[0]


def has_unit_rows(X: Matrix) -> bool:
    """Tell whether every row has length one, but for those that are empty."""
    has_any = False
    for block in row_blocks(X):
        with np.errstate(over="ignore"):
            lengths = np.sqrt(squared_norms(block.astype(float)))[~are_empty(block)]
        if (np.abs(lengths - 1) > UNIT_TOLERANCE).any():
            return False
        has_any |= len(lengths) > 0
    return has_any


def automatic_metric(steps: Sequence[BaseEstimator], reference: Any) -> Metric:
    """Return the metric of a reference that the first of these ``steps`` received.

    Between rows of length one, the Euclidean distance and the cosine agree on the
    order. But by the first, an empty row is nearer to a text than most other texts are.
    """
    first, *later = (adapt(step).metric() for step in steps)
    if first not in EUCLIDEAN_METRICS:
        return first
    if "cosine" in later:
        return "cosine"
    numbers = as_numbers(reference)
    return "cosine" if numbers is not None and has_unit_rows(numbers) else first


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
