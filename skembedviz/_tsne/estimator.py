"""The t-SNE estimator."""

import copy
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from numbers import Real
from operator import length_hint
from typing import Any, Self, cast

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
    N_FITTED_NEIGHBORS,
    FittedNeighbors,
    Metric,
    NeighborIndex,
    Neighbors,
    TunedMetric,
    check_metric,
    check_metric_input,
    has_approximate_search,
    wants_approximation,
)
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    as_vectors,
    check_choice,
    check_container,
    check_count,
    check_lazy_shape,
    check_matrix,
    check_positive,
    count_threads,
    dense,
    is_lazy,
    is_sparse,
    make_rng,
    map_lazily,
    progress,
    sample_rows,
    single_threaded_blas,
    slices,
    suggest_table_encoder,
    take_rows,
    thread_pool,
    unchanged_on_error,
)
from .affinities import (
    Affinities,
    Edges,
    find_affinities,
    graph_neighbors,
    is_graph,
    usable_perplexity,
    weights,
)
from .fingerprints import Sample, draw_distinct, fingerprint_rows, first_of_each
from .initialization import (
    LINEAR_SPREAD,
    SPARE_AXES,
    Anchor,
    linear_map,
    principal_components,
    starting_map,
)
from .optimizer import Objective, descend, separate_collapsed
from .placement import LaidOut
from .schedule import (
    FULL_STEPS,
    MAX_PLAIN_ROWS,
    Phase,
    Unfolding,
    plain_phases,
    quick_phases,
    small_phases,
    warm_phases,
)
from .warm import KeptGraph, WarmStart

BLOCK_VALUES = 2**23  # of the rows that are placed at a time
MAX_FACTOR = 1e15  # on a force; beyond it a step would overflow float32


def _is_on_disk(X: Any) -> bool:
    is_table = isinstance(X, np.memmap) and X.ndim == 2 and len(X) > 0
    return is_table or is_lazy(X)


def _is_frozen(X: Matrix) -> bool:
    """Tell whether ``X`` is read-only, and no view of what may not be."""
    return isinstance(X, np.ndarray) and X.base is None and not X.flags.writeable


class _EmbeddingOutput(TransformerMixin):
    """Puts an estimator's ``embedding_`` in the container that ``set_output`` asks for.

    scikit-learn does that only in methods named ``transform`` and ``fit_transform``,
    and those of ``FastTSNE`` would place or lay out the rows again.
    """

    def transform(self: Any, X: MatrixLike) -> Any:
        return self.embedding_.copy()


class FastTSNE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A fast t-SNE that can also place new rows.

    It minimizes the same divergence as :class:`sklearn.manifold.TSNE`, and its
    parameters are in the same units. Its schedule differs: the exaggeration fades,
    momentum is higher, steps are clipped at 5, and ``learning_rate="auto"`` changes
    with the phase. Identical rows are laid out once, and share that place.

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
        The factor on the attraction in the first third of the steps, and at most 250.
        On over 5,000 rows it lasts until the groups have formed.
    exaggeration : float, default=1.0
        The factor on the attraction after that. About 4 draws groups as tight as UMAP.
    global_weight : float, default=0.0
        From 0, plain t-SNE, to 1, a linear map: how hard each step pulls the rows
        toward their places by landmark MDS, a flat linear map. At 0.5, nearly as many
        neighbors are kept, and large distances hold as far as that map can show them:
        ten groups that are all equally far apart cannot be drawn so.
    learning_rate : float or "auto", default="auto"
        "auto" is ``n_samples / (4 * exaggeration)`` in each phase. On over 5,000 rows
        it takes longer steps, and needs about a quarter of ``max_iter``.
    max_iter : int, default=750
        The most steps, of all phases together. More bring a map nearer to rest.
    metric : str or callable, default="euclidean"
        Any of :func:`sklearn.metrics.pairwise_distances`, or "precomputed": a
        distance matrix, or a sparse graph such as
        :class:`~sklearn.neighbors.KNeighborsTransformer` makes, in which each row may
        have its own number of neighbors.
    metric_params : dict, default=None
        Keywords of the metric, such as ``{"p": 3}`` for "minkowski".
    neighbors : {"auto", "exact", "approximate"}, default="auto"
        How :meth:`fit` and :meth:`transform` search. An approximate search is for
        Euclidean and cosine distances; it checks itself on a sample of the training
        rows, and looks further until it finds at least 95% of the true neighbors.
        "auto" is exact among up to 15,000 rows.
    init : {"pca", "random"} or array-like, default="pca"
        The starting map; an array has shape (n_samples, n_components). With a
        precomputed matrix "pca" uses the distances as features, and with a sparse
        graph it is "random". An array that is wider than a finished map is scaled down.
    max_samples : int, default=None
        Lay out this many random rows, and place the rest with :meth:`transform`. Of a
        Dask array or a memmap, only those rows and a few blocks are then in memory.
    warm_start : bool, default=False
        Whether a further fit starts from the last map, in place of ``init`` and the
        early phase. Each row starts where :meth:`transform` puts it. The estimator
        then keeps its neighbors too, so that only added rows need a search.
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

    _laid_out: LaidOut

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        early_exaggeration: float = 12.0,
        exaggeration: float = 1.0,
        global_weight: float = 0.0,
        learning_rate: float | str = "auto",
        max_iter: int = 750,
        metric: str | Callable = "euclidean",
        metric_params: dict[str, Any] | None = None,
        neighbors: str = "auto",
        init: str | MatrixLike = "pca",
        max_samples: int | None = None,
        warm_start: bool = False,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.early_exaggeration = early_exaggeration
        self.exaggeration = exaggeration
        self.global_weight = global_weight
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.metric = metric
        self.metric_params = metric_params
        self.neighbors = neighbors
        self.init = init
        self.max_samples = max_samples
        self.warm_start = warm_start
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
        check_positive(self.exaggeration, "exaggeration")
        weight = self.global_weight
        if isinstance(weight, bool) or not (
            isinstance(weight, Real) and 0 <= weight <= 1
        ):
            raise ValueError(f"global_weight must be from 0 to 1; got {weight!r}.")
        check_choice(self.warm_start, "warm_start", (True, False))
        check_count(self.max_iter, "max_iter")
        check_count(self.max_samples, "max_samples", least=2, also=(None,))
        for name in ("learning_rate", "early_exaggeration", "exaggeration"):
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

    def _validate(self, X: MatrixLike, is_fitting: bool) -> Matrix:
        check_container(X, "X")
        metric = self.metric if is_fitting else self._fitted_metric
        metric = metric.name if isinstance(metric, TunedMetric) else metric
        finite = "allow-nan" if metric == "nan_euclidean" else True
        with np.errstate(over="ignore", invalid="ignore"), suggest_table_encoder(X):
            X = validate_data(
                self,
                as_vectors(X),
                reset=is_fitting,
                accept_sparse="csr",
                dtype="numeric" if callable(metric) else [np.float64, np.float32],
                ensure_all_finite=finite,
                ensure_min_samples=2 if is_fitting else 1,
            )
        if metric == "precomputed":
            check_non_negative(X, 'FastTSNE with metric="precomputed"')
        if is_fitting:
            return check_metric_input(X, self.metric, allow_graph=True)
        return check_matrix(X, "X", finite=finite)

    def _sample(
        self, X: Any, fingerprints: Array | None, rng: np.random.Generator
    ) -> Sample:
        """Return the distinct rows, or some. With no fingerprints, read no more."""

        def read(rows: Array) -> Matrix:
            return self._in_memory(take_rows(X, rows), X)

        if fingerprints is None:
            sample = draw_distinct(read, X.shape[0], cast(int, self.max_samples), rng)
        else:
            kept = first_of_each(fingerprints)
            if len(kept) > 1 and is_graph(X, self.metric):
                # Copies may be all that a row is linked to.
                kept = np.arange(len(fingerprints))
            kept = kept[sample_rows(len(kept), self.max_samples, rng)]
            sample = Sample(
                kept,
                X if len(kept) == len(fingerprints) else X[kept],
                fingerprints[kept],
            )
        if len(sample.positions) == 1:
            raise ValueError(
                "X is constant: all its rows are equal, so there is nothing to lay out."
            )
        return sample

    def _start(
        self,
        sample: Sample,
        n_rows: int,
        linear: Array | None,
        rng: np.random.Generator,
    ) -> Array:
        kept, rows, _ = sample
        given, is_named = None, isinstance(self.init, str)
        if not is_named:
            given = dense(check_matrix(self.init, "init")).astype(float)
            if given.shape != (n_rows, self.n_components):
                raise ValueError(
                    f"init must have shape {(n_rows, self.n_components)}; got "
                    f"{given.shape}."
                )
            given = given[kept]
        elif self.init == "pca" and linear is not None:
            given = linear[:, : self.n_components]
        elif self.init == "pca" and not is_graph(rows, self.metric):
            if self.metric == "precomputed":
                rows = rows[:, kept[sample_rows(len(kept), 256, rng)]]
            given = principal_components(
                rows,
                self.n_components,
                self.metric == "cosine",
                int(rng.integers(2**31)),
            )
        return starting_map(given, len(kept), self.n_components, rng, rescale=is_named)

    def _search(
        self,
        X: Matrix,
        index: NeighborIndex,
        warm: WarmStart | None,
        rng: np.random.Generator,
    ) -> Neighbors:
        """Return each row's neighbors, with their weights in place of distances."""
        k = min(max(int(3 * self.perplexity), 1), len(index.order) - 1)
        weigh = partial(weights, metric=self._metric, perplexity=self.perplexity)
        if is_graph(X, self.metric):
            indices, distances = graph_neighbors(X, index.order, k, own=True)[:2]
            has_copy = distances[:, 0] == 0
            return Neighbors(indices, weigh(indices, distances), has_copy=has_copy)
        settings: dict[str, Any] = {"reduce": weigh, "rng": rng}
        settings |= {"n_jobs": self.n_jobs, "verbose": self.verbose}
        if warm is None:
            found = index.graph(k, method=self.neighbors, **settings)
        else:
            found = warm.graph(index, k, self.neighbors, settings)
        index.forget()  # or its copies of the rows would raise the peak of memory
        return found

    def _affinities(self, graph: Neighbors) -> Affinities:
        wanted = max(int(3 * self.perplexity), 1)
        found = find_affinities(graph, self.n_jobs)
        self.neighbor_recall_ = graph.recall
        self.perplexity_ = float(usable_perplexity(self.perplexity, found.n_neighbors))
        if found.n_neighbors < wanted:
            warnings.warn(
                f"perplexity={self.perplexity:g} needs {wanted} neighbors for each "
                f"row, but there are only {found.n_neighbors}. It is lowered to "
                f"{self.perplexity_:.3g}.",
                stacklevel=4,
            )
        return found

    def _schedule(
        self, X: Matrix, y: Array, change: float | None
    ) -> Iterator[list[Phase]]:
        """Yield the stages that move ``y``. A warm start has a ``change``.

        Each is planned once the one before it has run.
        """
        early, late = float(self.early_exaggeration), float(self.exaggeration)
        is_small, is_warm = len(y) <= MAX_PLAIN_ROWS, change is not None
        # Among a handful of rows, more momentum only shrinks the close pairs.
        is_tiny = self.perplexity_ < self.perplexity
        if self.learning_rate != "auto" or (is_small and (is_warm or is_tiny)):
            yield plain_phases(self.max_iter, None if is_warm else early, late)
        elif change is not None:
            yield warm_phases(self.max_iter, late, change)
        elif is_small:
            yield small_phases(self.max_iter, early, late)
        else:
            is_random = isinstance(self.init, str) and (
                self.init == "random" or is_graph(X, self.metric)
            )
            unfolding = Unfolding(y, self.max_iter, early, late, is_random)
            yield [Phase(unfolding)]
            yield quick_phases(len(y), self.max_iter, unfolding.exaggeration, late)

    def _optimize(
        self,
        P: Edges,
        y: Array,
        stages: Iterable[list[Phase]],
        linear: Array | None,
        rng: np.random.Generator,
    ) -> None:
        """Move ``y`` in place; at a ``global_weight`` of 1, to the ``linear`` map."""
        rate = None if self.learning_rate == "auto" else float(self.learning_rate)
        anchor = None if linear is None else Anchor.of(linear, self.global_weight, y)
        if anchor is not None and self.global_weight == 1:
            stages = []
            y[:] = anchor.places * np.sqrt(len(y)) * LINEAR_SPREAD
        self.n_iter_ = 0
        n_threads = count_threads(self.n_jobs)
        with thread_pool(n_threads) as pool:
            objective = Objective(P, y.shape[1], pool, n_threads)
            for phases in stages:
                total = sum(length_hint(phase.exaggerations) for phase in phases)
                label = "t-SNE" if total else "Early exaggeration"
                with progress(label, total or None, self.verbose) as advance:
                    for phase in phases:
                        self.n_iter_ += descend(
                            objective, y, phase, rate, anchor, advance
                        )
            if self.perplexity_ < self.perplexity and self.n_iter_ >= FULL_STEPS:
                separate_collapsed(objective, y, anchor, rng)
            self.kl_divergence_ = objective.divergence(y)

    def _lay_out(
        self,
        X: Any,
        sample: Sample,
        last: Self | None,
        n_kept: int,
        rng: np.random.Generator,
    ) -> KeptGraph:
        """Make ``_map``, the places of the sample, and return their neighbors.

        Those are ``n_kept`` for each row, or all of them for a later warm start.
        """
        if self.metric == "precomputed":
            index = NeighborIndex(X, sample.positions, self.metric)
        else:
            every = np.arange(len(sample.positions))
            index = NeighborIndex(sample.rows, every, self._metric, may_prune=True)
        linear = None
        if self.global_weight > 0:
            if is_graph(X, self.metric):
                raise ValueError(
                    "global_weight needs the large distances, which a sparse graph "
                    "lacks. Pass the rows, or all their distances."
                )
            n_axes = self.n_components + (0 if last is None else SPARE_AXES)
            linear = linear_map(index, n_axes, rng)
        # What the map is optimized for. A warm start under another aim takes longer.
        self._aim = self.perplexity, self.exaggeration, self.global_weight
        change = None
        if last is None:
            start = self._start(sample, X.shape[0], linear, rng)
            graph = self._search(X, index, None, rng)
        else:
            warm = WarmStart(
                last._laid_out, last._graph, sample, self._metric, self.n_jobs
            )
            graph = self._search(X, index, warm, rng)
            start = warm.places(graph)
            change = warm.change if self._aim == last._aim else 1.0
        found = self._affinities(graph)
        nearest = graph.indices
        del graph  # of which no more is kept than is needed, for the peak of memory
        if not self.warm_start:
            nearest = nearest[:, :n_kept].copy()
        layout = start[found.order]
        linear = None if linear is None else linear[found.order]
        self._optimize(found.P, layout, self._schedule(X, layout, change), linear, rng)
        # Back in the order of the sample. Rows at distance zero share one place.
        self._map = layout[np.argsort(found.order)][
            found.originals, : self.n_components
        ]
        is_exact = not wants_approximation(self.neighbors, len(start), len(start))
        is_exact |= not has_approximate_search(self._metric)
        return KeptGraph(nearest, found.order, self._metric, is_exact)

    def _fit(self, X: Any, n_kept: int = 0) -> FittedNeighbors | None:
        """Fit, and return ``n_kept`` neighbors of each row if all were searched."""
        self._check_params()
        last = (
            copy.copy(self) if self.warm_start and hasattr(self, "embedding_") else None
        )
        self._fitted_metric = self._metric  # which outlasts ``set_params``
        rng = make_rng(self.random_state)
        check_container(X, "X")
        if is_lazy(X):
            check_lazy_shape(X)
        if last is not None:
            last._check_warm_start(X, self.n_components)
        if _is_on_disk(X) and self._is_sampled(X):
            self._validate(X[:2], is_fitting=True)
        else:
            X = self._validate(X, is_fitting=True)
        fingerprints = None if self._is_sampled(X) else fingerprint_rows(X, self.n_jobs)
        sample = self._sample(X, fingerprints, rng)
        with single_threaded_blas():
            graph = self._lay_out(X, sample, last, n_kept, rng)
        self._graph = graph if self.warm_start else None
        if self.metric == "precomputed":  # new rows come with their own distances
            self._train, self._kept = None, sample.positions
        else:
            may_change = sample.rows is X and not _is_frozen(X)
            self._train = X.copy() if may_change else sample.rows
            self._kept = np.arange(len(self._map))
        self._fingerprints = sample.fingerprints
        self._neighbors = self.neighbors
        self._restore()
        if fingerprints is None:
            self.embedding_ = np.asarray(self._place(X))
            return None
        self.embedding_ = self._laid_out.place(X, self.n_jobs, fingerprints)
        if n_kept == 0 or self.metric == "precomputed":
            return None
        distinct = np.argsort(graph.order)[self._laid_out.find(fingerprints)]
        nearest = np.ascontiguousarray(graph.neighbors[:, :n_kept])
        return FittedNeighbors(X, self._metric, distinct, nearest, graph.is_exact)

    def _fit_with_neighbors(self, X: MatrixLike) -> tuple[Any, FittedNeighbors | None]:
        """Return ``fit_transform(X)``, and the neighbors that it found.

        They are no attribute, which would make every fitted estimator larger.
        """
        with unchanged_on_error(self):
            neighbors = self._fit(X, N_FITTED_NEIGHBORS)
        return _EmbeddingOutput.transform(self, X), neighbors

    def _is_sampled(self, X: Matrix) -> bool:
        """Tell whether some rows can be laid out without a look at the others."""
        has_more = self.max_samples is not None and X.shape[0] > self.max_samples
        return has_more and self.metric != "precomputed"

    def _check_warm_start(self, X: MatrixLike, n_components: int) -> None:
        """Raise unless a fit to ``X`` can start from this one."""
        if self.embedding_.shape[1] != n_components:
            raise ValueError(
                f"warm_start needs the n_components of the last fit, which was "
                f"{self.embedding_.shape[1]}; got {n_components}."
            )
        try:
            validate_data(self, as_vectors(X), reset=False, skip_check_array=True)
        except ValueError as error:
            raise ValueError(
                f"warm_start needs the columns of the last fit. {error}"
            ) from None

    def _restore(self) -> None:
        """Make what places rows, which is a working copy and is not pickled."""
        index = NeighborIndex(
            self._train, self._kept, self._fitted_metric, may_prune=True
        )
        self._laid_out = LaidOut(index, self._map, self._fingerprints, self._neighbors)

    def _in_memory(self, rows: Any, X: Any) -> Matrix:
        """Return some rows of ``X``, checked now if they come from the disk."""
        return self._validate(rows, is_fitting=False) if _is_on_disk(X) else rows

    def _place(self, X: Any) -> Any:
        """Return the places of rows that are valid or on disk; lazily for Dask's."""
        if is_lazy(X):
            now = copy.copy(self)  # a later fit must not change a result to come
            now.n_jobs, now.verbose = 1, False  # Dask runs the chunks side by side
            now.embedding_ = self._map  # which is smaller, and is not read
            now._graph = None
            return map_lazily(now.transform, X, self._map.shape[1])
        row_size = X.nnz // X.shape[0] if is_sparse(X) else X.shape[1]
        parts = slices(X.shape[0], min(BLOCK_VALUES // (row_size + 1), 2**17))
        places = []
        with progress("Placing", len(parts), self.verbose) as advance:
            for part in parts:
                rows = self._in_memory(X[part], X)
                places.append(self._laid_out.place(rows, self.n_jobs))
                advance()
        return np.concatenate(places)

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
            The fitted estimator. It keeps a copy of the rows that were laid out, or
            ``X`` itself if that is a read-only array of its own.
        """
        with unchanged_on_error(self):
            self._fit(X)
        return self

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
        {ndarray, Dask array} of shape (n_samples, n_components)
            Their places; for a Dask array, not yet computed.
        """
        check_is_fitted(self)
        if is_lazy(X):
            check_lazy_shape(X)
        if _is_on_disk(X):
            validate_data(self, X, reset=False, skip_check_array=True)
            return self._place(X)
        return self._place(self._validate(X, is_fitting=False))

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in super().__getstate__().items() if k != "_laid_out"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        added: dict[str, Any] = {"metric_params": None, "neighbors": "auto"}
        added |= {"exaggeration": 1.0, "global_weight": 0.0, "warm_start": False}
        if "embedding_" in state:  # an earlier release placed rows by an exact search
            added |= {
                "neighbor_recall_": 1.0,
                "_neighbors": "exact",
                "_graph": None,
                "_aim": None,
            }
        super().__setstate__(state | {k: v for k, v in added.items() if k not in state})
        if "_map" in state:
            # Before 0.5 only the parameters told which metric the fit had used.
            self._fitted_metric = state.get("_fitted_metric", self._metric)
            self._restore()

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
