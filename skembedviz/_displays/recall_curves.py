"""Measuring the recall of several candidates, each against its reference."""

from collections.abc import Iterable, Mapping

import numpy as np

from .._analysis import Scoring
from .._neighbors import Metric, check_metric_input, rank_alike
from .._reducers import Embedded
from .._stats import InputNeighbors, Queries, check_embedded, mean_interval
from .._utils import Array, Matrix, MatrixLike, are_equal, check_same_length


class RecallCurves:
    """Collects the curves. Candidates with equal references share their neighbors."""

    def __init__(
        self, scoring: Scoring, n_samples: int, embedding_metric: Metric
    ) -> None:
        self.scoring, self.n_samples = scoring, n_samples
        self.embedding_metric = embedding_metric
        size = scoring.n_scored(n_samples)
        self.queries = Queries.draw(n_samples, size, scoring.random_state)
        self.references: list[InputNeighbors] = []
        self.curves: dict[str, tuple[Array, Array]] = {}
        self.intervals: dict[str, Array] = {}

    def reference(self, X: MatrixLike, metric: Metric) -> InputNeighbors:
        """Return the neighbors of ``X``, which an earlier candidate may have had."""
        X = check_metric_input(X, metric)
        check_same_length(self.n_samples, "the embedding", X=X.shape[0])
        for known in self.references:
            if rank_alike(known.index.metric, metric) and are_equal(known.index.X, X):
                return known
        self.references.append(
            InputNeighbors(X, metric, self.queries, self.scoring.n_jobs)
        )
        return self.references[-1]

    def _checked(self, name: str, embedding: MatrixLike, metric: Metric) -> Matrix:
        try:
            return check_embedded(embedding, metric, self.n_samples)
        except ValueError as error:
            raise ValueError(f"{name!r} cannot be scored. {error}") from None

    def _add(self, name: str, x: Array, recalls: Array) -> None:
        self.curves[name] = x, recalls.mean(axis=1)
        if recalls.shape[1] < self.n_samples:
            bounds = [mean_interval(column, self.n_samples) for column in recalls]
            self.intervals[name] = np.transpose(bounds)

    def add_over_sizes(
        self, maps: Mapping[str, tuple[InputNeighbors, MatrixLike]], sizes: Array
    ) -> None:
        """Add the curve of each embedding over these sizes of a neighborhood."""
        metric = (
            "euclidean" if self.embedding_metric == "auto" else self.embedding_metric
        )
        checked = {
            name: self._checked(name, Z, metric) for name, (_, Z) in maps.items()
        }
        found: dict[str, Array] = {}
        for known in self.references:
            names = [name for name, (own, _) in maps.items() if own is known]
            group = [checked[name] for name in names]
            recalls = known.recall_curves(group, metric, sizes, self.scoring.verbose)
            found |= dict(zip(names, recalls, strict=True))
        for name in maps:
            self._add(name, sizes, found[name])

    def add_over_dimensions(
        self, name: str, results: Iterable[Embedded], k: int
    ) -> None:
        """Add the curve of one estimator's ``results``, which come widest first."""
        dimensions, recalls = [], []
        for result in results:
            known, metric = (
                self.reference(result.reference, result.metric),
                self.embedding_metric,
            )
            if metric == "auto":  # reduced vectors are searched as the whole ones were
                metric = "cosine" if result.declared_metric == "cosine" else "euclidean"
            embedding = self._checked(name, result.embedding, metric)
            dimensions.append(embedding.shape[1])
            recalls.append(known.recall(embedding, metric, k))
        self._add(name, np.array(dimensions[::-1]), np.array(recalls[::-1]))

    def notes(self) -> list[str]:
        """Return what the caption must say of how the curves were measured."""
        notes = []
        if (n_scored := len(self.queries.rows)) < self.n_samples:
            notes.append(f"{n_scored:,} of them scored; bands are 95% intervals")
        metric = self.references[0].index.metric
        if len(self.references) > 1:
            notes.append("not all against one input and metric")
        elif isinstance(metric, str) and not rank_alike(metric, "euclidean"):
            notes.append(f"{metric} neighbors")
        return notes
