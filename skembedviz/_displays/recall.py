"""The Display of the neighbors that several candidates keep."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from .._analysis import Scoring, Statement, check_lengths
from .._mpl import RecallOptions, check_axes, draw_recall
from .._neighbors import Metric, check_metric_input, rank_alike
from .._reducers import Embedded, check_reducer, embed
from .._scene import KEEP, RecallScene
from .._stats import (
    InputNeighbors,
    Queries,
    check_embedded,
    mean_interval,
    neighborhood_sizes,
)
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    are_equal,
    as_supervision,
    check_same_length,
    n_rows,
    progress,
)
from .base import Display
from .dimensions import check_dimension_list, check_resizable, embed_at_each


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

    def notes(self) -> list[Statement]:
        """Return what the caption must say of how the curves were measured."""
        notes = []
        if (n_scored := len(self.queries.rows)) < self.n_samples:
            text = f"{n_scored:,} of them scored; bands are 95% intervals"
            notes.append(Statement("scored_rows", text))
        metric = self.references[0].index.metric
        if len(self.references) > 1:
            notes.append(
                Statement("curve_metric", "not all against one input and metric")
            )
        elif isinstance(metric, str) and not rank_alike(metric, "euclidean"):
            notes.append(Statement("curve_metric", f"{metric} neighbors"))
        return notes


def _check_call(candidates: Any, name: str, ax: Axes | None, plot_params: dict) -> None:
    if not isinstance(candidates, Mapping) or not candidates:
        raise TypeError(f"{name} must be a dict by name, and not empty.")
    RecallOptions().updated(**plot_params)
    check_axes(ax)


class NeighborRecallDisplay(Display):
    """The share of neighbors kept, with one line for each method or setting.

    Against the size k of a neighborhood, it shows where each map is best: small k is
    detail, and large k the layout. Against the dimension, it shows how few are enough.
    Make one with :meth:`from_estimators` or :meth:`from_embeddings`.

    Parameters
    ----------
    curves : dict of str to (array-like, array-like)
        By name, the values of k (or the dimensions) and the recall at each.
    n_samples : int
        The rows that were embedded.
    n_neighbors : int, default=None
        The one k of curves against the dimension; None for curves against k.
    intervals : dict of str to array-like of shape (2, n_points), default=None
        By name, the lower and upper edge of a band.
    name : str, default=None
        The title.

    Attributes
    ----------
    curves_ : dict of str to (ndarray, ndarray)
        The x and y of each line.
    areas_ : dict of str to float, or None
        For curves against k, the area above chance: the mean over k, with weights
        ``1 / k``, of ``(recall - chance) / (1 - chance)``.
    ax_ : matplotlib Axes
        The axes of the drawing.
    figure_ : matplotlib Figure
        Their figure.
    lines_ : dict of str to matplotlib Line2D
        The curves.
    bands_ : dict of str to matplotlib Artist
        Their 95% intervals; empty if every row was scored.
    chance_line_ : matplotlib Line2D or None
        The recall of a random map, for curves against k.
    legend_ : matplotlib Legend
        The key to the lines.
    caption_ : matplotlib Text
        The lines under the title.

    References
    ----------
    J. A. Lee, D. H. Peluffo-Ordóñez and M. Verleysen, "Multi-scale similarities in
    stochastic neighbour embedding", Neurocomputing 169, 2015, which defines the area.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.decomposition import PCA
    >>> from skembedviz import FastTSNE, NeighborRecallDisplay
    >>> methods = {"PCA": PCA(2), "t-SNE": FastTSNE(random_state=0)}
    >>> X = load_digits().data[:500]
    >>> display = NeighborRecallDisplay.from_estimators(methods, X)
    >>> display.areas_["t-SNE"] > display.areas_["PCA"]
    True
    """

    _options = RecallOptions()
    _notes: Sequence[Statement] = ()

    def __init__(
        self,
        curves: Mapping[str, tuple[ArrayLike, ArrayLike]],
        *,
        n_samples: int,
        n_neighbors: int | None = None,
        intervals: Mapping[str, ArrayLike] | None = None,
        name: str | None = None,
    ) -> None:
        self.curves = curves
        self.n_samples = n_samples
        self.n_neighbors = n_neighbors
        self.intervals = intervals
        self.name = name

    def _summary(self) -> list[str]:
        return self._scene().legend_names()

    @classmethod
    def _of(cls, found: RecallCurves, k: int | None, name: str | None) -> Self:
        display = cls(
            found.curves,
            n_samples=found.n_samples,
            n_neighbors=k,
            intervals=found.intervals or None,
            name=name,
        )
        display._notes = found.notes()
        return display

    @classmethod
    def from_estimators(
        cls,
        estimators: Mapping[str, BaseEstimator],
        X: MatrixLike,
        y: ColumnLike | None = None,
        *,
        n_components: Sequence[int] | None = None,
        n_neighbors: str | ArrayLike = "auto",
        reference: str = "auto",
        metric: Metric = "auto",
        embedding_metric: Metric = "auto",
        max_samples: int | str | None = "auto",
        name: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Embed ``X`` with each estimator, and draw the neighbors that each keeps.

        Parameters
        ----------
        estimators : dict of str to estimator
            By name, the reducers or Pipelines, fitted or not. All the columns of each
            output are scored.
        X : array-like, sparse matrix or sequence
            Whatever the estimators take.
        y : array-like of shape (n_samples,), default=None
            For the steps that require a target.
        n_components : sequence of int, default=None
            If given, each estimator is fitted at these dimensions, and the curves are
            against those. A PCA or a truncated SVD is fitted only once.
        n_neighbors : "auto", int or array-like of int, default="auto"
            The values of k; "auto" runs from 1 to half the rows. With ``n_components``
            it is one value, and "auto" is 10.
        reference : {"auto", "input", "last_step"}, default="auto"
            What each is scored against, as in :meth:`EmbeddingDisplay.from_estimator`.
        metric : str or callable, default="auto"
            The metric of the reference; "auto" is that of the step that received it.
        embedding_metric : str or callable, default="auto"
            The metric of the embeddings. "auto" is Euclidean, but on a curve over
            dimensions it is "cosine" where ``metric`` is.
        max_samples : int, "auto" or None, default="auto"
            The rows to score; None is all. "auto" is all up to 10,000, and beyond
            that ``max(10**8 // n_samples, 100)`` random ones, which adds a band.
        name : str, default=None
            The title.
        n_jobs : int, default=None
            Number of threads for scoring; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Seeds the scoring.
        verbose : bool, default=False
            Whether scoring shows a progress bar.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`.

        Returns
        -------
        NeighborRecallDisplay
            The drawn Display.
        """
        _check_call(estimators, "estimators", ax, plot_params)
        scoring = Scoring(None, metric, max_samples, n_jobs, random_state, verbose)
        n = n_rows(X)
        check_lengths(n, "X", y)
        y = None if y is None else as_supervision(y)
        found, k = RecallCurves(scoring, n, embedding_metric), None
        sizes = neighborhood_sizes(n_neighbors, n)
        for estimator in estimators.values():
            check_reducer(estimator, 1)
        if n_components is None:
            maps = {}
            for key, estimator in estimators.items():
                result = embed(estimator, X, y, reference=reference, metric=metric)
                known = found.reference(result.reference, result.metric)
                maps[key] = known, result.embedding
            found.add_over_sizes(maps, sizes)
        else:
            if not isinstance(n_neighbors, str) and len(sizes) > 1:
                raise ValueError("With n_components, n_neighbors must be one count.")
            k = int(min(sizes[-1], 10) if isinstance(n_neighbors, str) else sizes[0])
            dimensions = check_dimension_list(n_components)
            for estimator in estimators.values():
                check_resizable(estimator, reference)
            with progress("Estimators", len(estimators), verbose) as advance:
                for key, estimator in estimators.items():
                    results = embed_at_each(
                        estimator, X, y, dimensions, reference, metric
                    )
                    found.add_over_dimensions(key, results, k)
                    advance()
        return cls._of(found, k, name).plot(ax, **plot_params)

    @classmethod
    def from_embeddings(
        cls,
        embeddings: Mapping[str, MatrixLike],
        *,
        X: MatrixLike,
        n_neighbors: str | ArrayLike = "auto",
        metric: Metric = "euclidean",
        embedding_metric: Metric = "auto",
        max_samples: int | str | None = "auto",
        name: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = 0,
        verbose: bool = False,
        ax: Axes | None = None,
        **plot_params: Any,
    ) -> Self:
        """Draw the neighbors kept by embeddings that are already computed.

        Parameters
        ----------
        embeddings : dict of str to array-like of shape (n_samples, n_components)
            The coordinates, by name.
        X : {array-like, sparse matrix}
            The rows that were embedded, or their distances if ``metric`` is
            "precomputed".
        n_neighbors : "auto" or array-like of int, default="auto"
            The values of k; "auto" runs from 1 to half the rows.
        metric : str or callable, default="euclidean"
            The metric of ``X``.
        embedding_metric : str or callable, default="auto"
            The metric of the embeddings. "auto" is Euclidean.
        max_samples : int, "auto" or None, default="auto"
            The rows to score; None is all. "auto" is all up to 10,000, and beyond
            that ``max(10**8 // n_samples, 100)`` random ones, which adds a band.
        name : str, default=None
            The title.
        n_jobs : int, default=None
            Number of threads for scoring; -1 is all cores.
        random_state : int, RandomState instance or None, default=0
            Seeds the scoring.
        verbose : bool, default=False
            Whether scoring shows a progress bar.
        ax : matplotlib Axes, default=None
            Where to draw; by default in a new figure.
        **plot_params : dict
            Options of :meth:`plot`.

        Returns
        -------
        NeighborRecallDisplay
            The drawn Display.
        """
        _check_call(embeddings, "embeddings", ax, plot_params)
        scoring = Scoring(None, metric, max_samples, n_jobs, random_state, verbose)
        found = RecallCurves(scoring, n_rows(X), embedding_metric)
        sizes, known = (
            neighborhood_sizes(n_neighbors, n_rows(X)),
            found.reference(X, metric),
        )
        found.add_over_sizes({key: (known, Z) for key, Z in embeddings.items()}, sizes)
        return cls._of(found, None, name).plot(ax, **plot_params)

    def _scene(self) -> RecallScene:
        return RecallScene(
            {
                name: (np.asarray(x), np.asarray(y))
                for name, (x, y) in self.curves.items()
            },
            {name: np.asarray(band) for name, band in (self.intervals or {}).items()},
            self.n_samples,
            self.n_neighbors,
            self.name,
            self._notes,
        )

    def plot(self, ax: Axes | None = None, *, line_kwargs: dict | None = KEEP) -> Self:
        """Draw the curves, in place of this Display's last drawing.

        Parameters
        ----------
        ax : matplotlib Axes, default=None
            By default the Display's own axes while their figure is open, else a
            new figure.
        line_kwargs : dict, default=None
            Properties of every curve, a :class:`matplotlib.lines.Line2D`. Left out,
            they keep their last value.

        Returns
        -------
        self
            The Display, with its artists as attributes.
        """
        options, scene = self._options.updated(line_kwargs=line_kwargs), self._scene()
        if not scene.curves:
            raise ValueError("curves is empty: there is nothing to draw.")
        artists = draw_recall(
            scene, self._own_axes(ax), options, replacing=self._drawing
        )
        self._options = options
        self._keep(artists.drawing)
        self.curves_, self.areas_ = dict(scene.curves), scene.areas()
        self.lines_, self.bands_ = artists.lines, artists.bands
        self.chance_line_ = artists.chance_line
        self.legend_, self.caption_ = artists.legend, artists.caption
        return self
