"""The t-SNE estimator."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from .._neighbors import (
    METHODS,
    N_RECORDED,
    Metric,
    NeighborIndex,
    Neighbors,
    RecordedSearch,
    TunedMetric,
    check_metric,
    check_metric_input,
    has_approximate_search,
    is_recording,
    record,
)
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    check_choice,
    check_container,
    check_count,
    check_matrix,
    check_positive,
    count_threads,
    dense,
    is_sparse,
    make_rng,
    output_dtype,
    progress,
    sample_rows,
    single_threaded_blas,
    thread_pool,
    unchanged_on_error,
)
from .affinities import Edges, usable_perplexity
from .fingerprints import fingerprints
from .initialization import principal_components, starting_map
from .neighbors import (
    Affinities,
    find_affinities,
    graph_neighbors,
    is_graph,
    squared_distances,
)
from .optimizer import EARLY_STEPS, Objective, descend, part_collapsed
from .placement import N_NEIGHBORS, place

MAX_FACTOR = 1e15  # on a force; beyond it a step would overflow float32


class FastTSNE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A fast t-SNE that can also place new rows.

    It minimizes the same divergence as :class:`sklearn.manifold.TSNE`, and its
    parameters are in the same units. Its schedule differs: momentum is 0.8
    throughout, steps are clipped at 5, and ``learning_rate="auto"`` changes with
    the phase. Identical rows are laid out once, and share that place.

    Parameters
    ----------
    n_components : {1, 2, 3}, default=2
        The dimension of the map. As in scikit-learn, Student's t has two degrees of
        freedom in three dimensions, and otherwise one.
    perplexity : float, default=30.0
        The effective number of neighbors; ``3 * perplexity`` are looked at. It is
        lowered, with a warning, where there are not so many; rows that then come
        to rest on one point are moved apart. At 1 or less a row sees only its nearest,
        and two that see each other can end on one point.
    early_exaggeration : float, default=12.0
        The factor on the attraction in the first 250 steps, or in the first third
        of fewer than 750.
    learning_rate : float or "auto", default="auto"
        "auto" is ``n_samples / (4 * exaggeration)`` in each phase.
    max_iter : int, default=750
        The steps of both phases together.
    metric : str or callable, default="euclidean"
        Any of :func:`sklearn.metrics.pairwise_distances`, or "precomputed": a
        distance matrix, or a sparse graph such as
        :class:`~sklearn.neighbors.KNeighborsTransformer` makes, in which each row may
        have its own number of neighbors.
    metric_params : dict, default=None
        Keywords of the metric, such as ``{"p": 3}`` for "minkowski".
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How :meth:`fit` searches. An approximate search is for Euclidean and cosine
        distances between dense rows; it checks itself on a sample, and looks further
        until it finds at least 95% of the true neighbors. "auto" is exact up to 15,000
        rows. Sparse rows, and :meth:`transform`, are always searched exactly.
    init : {"pca", "random"} or array-like, default="pca"
        The starting map; an array has shape (n_samples, n_components). With a
        precomputed matrix "pca" uses the distances as features, and with a sparse
        graph it is "random". An array that is wider than a finished map is scaled down.
    max_samples : int, default=None
        Lay out this many random rows, and place the rest with :meth:`transform`.
    n_jobs : int, default=None
        Number of threads; None is 1 outside a :func:`joblib.parallel_config`
        context, and -1 is all cores. It does not change the map.
    random_state : int, RandomState instance or None, default=None
        Seeds the start and the sample.
    verbose : bool, default=False
        Whether to show progress bars.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map of the training rows.
    kl_divergence_ : float
        The Kullback-Leibler divergence of the rows that were laid out.
    n_iter_ : int
        The steps taken.
    perplexity_ : float
        The perplexity used.
    neighbor_recall_ : float
        The share of the true neighbors that the search found, on a sample of rows; 1
        if it was exact.
    n_features_in_ : int
        Number of features seen in :meth:`fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if ``X`` had names that are all strings.

    See Also
    --------
    sklearn.manifold.TSNE : The same divergence, with no ``transform``.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn.pipeline import make_pipeline
    >>> from skembedviz import FastTSNE
    >>> X, y = load_digits(return_X_y=True)
    >>> model = make_pipeline(FastTSNE(random_state=0), KNeighborsClassifier())
    >>> model.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.95
    True
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        early_exaggeration: float = 12.0,
        learning_rate: float | str = "auto",
        max_iter: int = 750,
        metric: str | Callable = "euclidean",
        metric_params: dict[str, Any] | None = None,
        neighbors: str = "auto",
        init: str | MatrixLike = "pca",
        max_samples: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.metric = metric
        self.metric_params = metric_params
        self.neighbors = neighbors
        self.init = init
        self.max_samples = max_samples
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @property
    def _metric(self) -> Metric:
        if self.metric_params and self.metric != "precomputed":
            return TunedMetric(self.metric, dict(self.metric_params))
        return self.metric

    def _check_params(self) -> None:
        check_count(self.n_components, "n_components")
        if self.n_components > 3:
            raise ValueError(
                "FastTSNE makes maps of 1, 2 or 3 components; got n_components="
                f"{self.n_components}. For more, use sklearn.manifold.TSNE."
            )
        check_positive(self.perplexity, "perplexity")
        check_positive(self.early_exaggeration, "early_exaggeration")
        check_positive(self.learning_rate, "learning_rate", also=("auto",))
        check_count(self.max_iter, "max_iter")
        check_count(self.max_samples, "max_samples", least=2, also=(None,))
        for name in ("learning_rate", "early_exaggeration"):
            if not isinstance(value := getattr(self, name), str) and value > MAX_FACTOR:
                raise ValueError(
                    f"{name} must be at most {MAX_FACTOR:g}; got {value!r}."
                )
        check_metric(self.metric)
        if not isinstance(self.metric_params, Mapping | None):
            raise TypeError(
                f"metric_params must be a dict or None; got {self.metric_params!r}."
            )
        check_choice(self.neighbors, "neighbors", METHODS)
        if self.neighbors == "approximate" and not has_approximate_search(self._metric):
            raise ValueError(
                'neighbors="approximate" needs metric="euclidean" or "cosine", with no '
                f"metric_params; got metric={self.metric!r}."
            )
        if isinstance(self.init, str):
            check_choice(self.init, "init", ("pca", "random"))

    def _validate(self, X: MatrixLike, reset: bool) -> Matrix:
        check_container(X, "X")
        finite = "allow-nan" if self.metric == "nan_euclidean" else True
        with np.errstate(over="ignore", invalid="ignore"):
            X = validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                dtype="numeric" if callable(self.metric) else [np.float64, np.float32],
                ensure_all_finite=finite,
                ensure_min_samples=2 if reset else 1,
            )
        if self.metric == "precomputed":
            check_non_negative(X, 'FastTSNE with metric="precomputed"')
        if reset:
            return check_metric_input(X, self.metric, allow_graph=True)
        return check_matrix(X, "X", finite=finite)

    def _start(self, X: Matrix, kept: Array, rng: np.random.Generator) -> Array:
        given, is_named = None, isinstance(self.init, str)
        if not is_named:
            given = dense(check_matrix(self.init, "init")).astype(float)
            if given.shape != (X.shape[0], self.n_components):
                raise ValueError(
                    f"init must have shape {(X.shape[0], self.n_components)}; got "
                    f"{given.shape}."
                )
            given = given[kept]
        elif self.init == "pca" and not is_graph(X, self.metric):
            if self.metric == "precomputed":
                X = X[:, kept[sample_rows(len(kept), 256, rng)]]
            given = principal_components(
                X[kept],
                self.n_components,
                self.metric == "cosine",
                int(rng.integers(2**31)),
            )
        return starting_map(given, len(kept), self.n_components, rng, rescale=is_named)

    def _rows_to_lay_out(
        self, X: Matrix, prints: Array, rng: np.random.Generator
    ) -> Array:
        """Return the positions of the distinct rows, or of a sample of them."""
        distinct = np.sort(np.unique(prints, return_index=True)[1])
        if len(distinct) == 1:
            raise ValueError(
                "X is constant: all its rows are equal, so there is nothing to lay out."
            )
        if is_graph(
            X, self.metric
        ):  # in which copies may be all that a row is linked to
            distinct = np.arange(X.shape[0])
        return distinct[sample_rows(len(distinct), self.max_samples, rng)]

    def _affinities(self, X: Matrix, rng: np.random.Generator) -> Affinities:
        wanted = max(int(3 * self.perplexity), 1)
        rows: NeighborIndex | Neighbors = self._index
        if is_graph(X, self.metric):
            rows = graph_neighbors(X, self._kept, wanted, own=True)
        elif self.metric == "precomputed":
            rows = NeighborIndex(X, self._kept, self.metric)
        found = find_affinities(
            rows,
            self._metric,
            self.perplexity,
            method=self.neighbors,
            rng=rng,
            n_jobs=self.n_jobs,
            verbose=self.verbose,
            n_nearest=N_RECORDED if is_recording() else 0,
        )
        self.neighbor_recall_ = found.recall
        self.perplexity_ = float(usable_perplexity(self.perplexity, found.n_neighbors))
        if found.n_neighbors < wanted:
            warnings.warn(
                f"perplexity={self.perplexity:g} needs {wanted} neighbors for each "
                f"row, but there are only {found.n_neighbors}. It is lowered to "
                f"{self.perplexity_:.3g}.",
                stacklevel=4,
            )
        return found

    def _optimize(self, P: Edges, y: Array, rng: np.random.Generator) -> None:
        rate = None if self.learning_rate == "auto" else float(self.learning_rate)
        early = min(EARLY_STEPS, self.max_iter // 3)
        n_threads = count_threads(self.n_jobs)
        with (
            thread_pool(n_threads) as pool,
            progress("t-SNE", self.max_iter, self.verbose) as advance,
        ):
            objective = Objective(P, y.shape[1], pool, n_threads)
            descend(objective, y, early, float(self.early_exaggeration), rate, advance)
            descend(objective, y, self.max_iter - early, 1.0, rate, advance)
            if self.perplexity_ < self.perplexity and early == EARLY_STEPS:
                part_collapsed(objective, y, rng)
            self.kl_divergence_, self.n_iter_ = objective.divergence(y), self.max_iter

    def _fit(self, X: MatrixLike) -> None:
        self._check_params()
        X, rng = self._validate(X, reset=True), make_rng(self.random_state)
        prints = fingerprints(X)
        kept = self._rows_to_lay_out(X, prints, rng)
        with single_threaded_blas():
            start = self._start(X, kept, rng)
            if self.metric == "precomputed":  # new rows come with their own distances
                self._train, self._kept = None, kept
            else:
                rows = X[kept] if is_sparse(X) else X.take(kept, axis=0)
                self._train, self._kept = rows, np.arange(len(kept))
            self._index = NeighborIndex(self._train, self._kept, self._metric)
            affinities = self._affinities(X, rng)
            layout = start[affinities.order]
            self._optimize(affinities.P, layout, rng)
        layout = layout[np.argsort(affinities.order)][affinities.twins]
        self._map = layout[:, : self.n_components]
        self._fingerprints = prints[kept]
        self.embedding_ = self._place(X, prints)
        if is_recording() and self.metric != "precomputed":
            self._record(X, prints, affinities)

    def _record(self, X: Matrix, prints: Array, found: Affinities) -> None:
        """Hand on the search for neighbors, unless it was among a sample of ``X``."""
        laid_out = self._find(prints)
        if laid_out.min() >= 0:
            distinct = np.argsort(found.order)[laid_out]
            is_exact = not self._index.approximates(self.neighbors, len(self._kept))
            record(RecordedSearch(X, self._metric, distinct, found.nearest, is_exact))

    def fit(self, X: MatrixLike, y: ColumnLike | None = None) -> Self:
        """Lay out the rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, or their distances to each other if ``metric="precomputed"``.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted estimator. It keeps a copy of the rows that were laid out.
        """
        with unchanged_on_error(self):
            self._fit(X)
        return self

    def _place_by_neighbors(self, X: Matrix, rounding: float) -> Array:
        k = min(N_NEIGHBORS, len(self._map))
        if is_graph(X, self.metric):
            found = graph_neighbors(X, self._kept, k, own=False)
        else:
            found = self._index.query(X, k, n_jobs=self.n_jobs, verbose=self.verbose)
        squared = squared_distances(found.distances, self._index.metric)
        places = place(self._map, found.indices, squared, self.n_jobs)
        is_laid_out = squared[:, :1] <= rounding**2
        return np.where(is_laid_out, self._map[found.indices[:, 0]], places)

    def _place_new(self, X: Matrix) -> Array:
        """Return the places of rows that are not the very rows that were laid out."""
        # Earlier steps round a training row differently in another batch. Most such
        # rows are recognized without a search, and the search finds the rest.
        rounding = float(1000 * np.finfo(output_dtype(X)).eps)
        originals = self._index.copies.originals(X, rounding)
        places = self._map[originals].astype(float)
        others = np.flatnonzero(originals < 0)
        if len(others):
            rest = X if len(others) == len(places) else X[others]
            places[others] = self._place_by_neighbors(rest, rounding)
        return places

    def _find(self, prints: Array) -> Array:
        """Return which of the rows that were laid out has each fingerprint, or -1."""
        order = np.argsort(self._fingerprints)
        at = order[np.searchsorted(self._fingerprints[order], prints) % len(order)]
        return np.where(self._fingerprints[at] == prints, at, -1)

    def _place(self, X: Matrix, prints: Array) -> Array:
        laid_out = self._find(prints)
        placed: Array = self._map[laid_out].astype(output_dtype(X))
        is_new = laid_out < 0
        if is_graph(X, self.metric):
            # Rows whose neighbors are all at distance zero have one fingerprint.
            is_new |= dense(X.max(axis=1)).ravel() == 0
            prints = np.arange(len(prints))
        new = np.flatnonzero(is_new)
        if len(new):
            _, first, copies = np.unique(
                prints[new], return_index=True, return_inverse=True
            )
            placed[new] = self._place_new(X[new[first]])[copies]
        return placed

    def fit_transform(self, X: MatrixLike, y: ColumnLike | None = None) -> Array:
        """Lay out the rows, and return the map.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, or their distances to each other if ``metric="precomputed"``.
        y : None
            Ignored.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            A copy of ``embedding_``.
        """
        return self.fit(X).embedding_.copy()

    def transform(self, X: MatrixLike) -> Array:
        """Place rows on the fitted map, each independently of the others.

        A training row returns to its own place. Any other joins the training rows
        that are nearest to it, however far those are: a row unlike any training
        row still lands somewhere.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The rows, or their distances to the training rows if
            ``metric="precomputed"``.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            Their places.
        """
        check_is_fitted(self)
        X = self._validate(X, reset=False)
        return self._place(X, fingerprints(X))

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def __getstate__(self) -> dict[str, Any]:
        # The index is a working copy of ``_train``, made again when it is needed.
        return {k: v for k, v in super().__getstate__().items() if k != "_index"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        added_since_0_1: dict[str, Any] = {"metric_params": None, "neighbors": "auto"}
        if "embedding_" in state:
            added_since_0_1["neighbor_recall_"] = 1.0
        super().__setstate__(
            state | {k: v for k, v in added_since_0_1.items() if k not in state}
        )
        if "embedding_" in state:
            self._index = NeighborIndex(self._train, self._kept, self._metric)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "embedding_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "nan_euclidean"
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
