"""The t-SNE estimator."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from .._neighbors import Metric, check_metric, check_metric_input
from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    check_choice,
    check_count,
    check_matrix,
    check_positive,
    dense,
    make_rng,
    progress,
    sample_rows,
    single_threaded_blas,
    unchanged_on_error,
)
from .affinities import joint_probabilities
from .initialization import principal_components, starting_map
from .neighbors import fingerprints, is_graph, nearest_rows
from .optimizer import EARLY_STEPS, Objective, descend
from .placement import N_NEIGHBORS, place


class FastTSNE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A fast t-SNE that can also place new rows.

    It minimizes the same divergence as :class:`sklearn.manifold.TSNE`, and its
    parameters are in the same units. Its schedule differs: momentum is 0.8
    throughout, steps are clipped at 5, and ``learning_rate="auto"`` changes with
    the phase. Identical rows are laid out once, and share that place.

    Parameters
    ----------
    n_components : {1, 2}, default=2
        The dimension of the map.
    perplexity : float, default=30.0
        The effective number of neighbors; ``3 * perplexity`` are looked at. It is
        lowered, with a warning, where there are not so many.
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
        :class:`~sklearn.neighbors.KNeighborsTransformer` makes.
    init : {"pca", "random"} or array-like, default="pca"
        The starting map; an array has shape (n_samples, n_components). With a
        precomputed matrix "pca" uses the distances as features, and with a sparse
        graph it is "random".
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
    n_features_in_ : int
        Number of features seen in :meth:`fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if ``X`` had names that are all strings.

    See Also
    --------
    sklearn.manifold.TSNE : Also makes maps of three dimensions.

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
        metric: Metric = "euclidean",
        init: Any = "pca",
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
        self.init = init
        self.max_samples = max_samples
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _check_params(self) -> None:
        check_count(self.n_components, "n_components")
        if self.n_components > 2:
            raise ValueError(
                f"FastTSNE makes maps of 1 or 2 components; got n_components="
                f"{self.n_components}. For three, use sklearn.manifold.TSNE."
            )
        check_positive(self.perplexity, "perplexity")
        check_positive(self.early_exaggeration, "early_exaggeration")
        check_positive(self.learning_rate, "learning_rate", also=("auto",))
        check_count(self.max_iter, "max_iter")
        check_count(self.max_samples, "max_samples", least=2, also=(None,))
        check_metric(self.metric)
        if isinstance(self.init, str):
            check_choice(self.init, "init", ("pca", "random"))

    def _validate(self, X: MatrixLike, reset: bool) -> Matrix:
        finite = "allow-nan" if self.metric == "nan_euclidean" else True
        with np.errstate(over="ignore", invalid="ignore"):
            X = validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                dtype=[np.float64, np.float32],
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

    def _affinities(self, X: Matrix, kept: Array) -> tuple[Matrix, Array]:
        """Return P, and for each row the first that is at distance zero from it."""
        wanted = max(int(3 * self.perplexity), 1)
        k = min(wanted, len(kept) - 1)
        found, squared = nearest_rows(
            X, kept, None, self.metric, k, self.n_jobs, self.verbose
        )
        self.perplexity_ = float(self.perplexity)
        if found.shape[1] < wanted:
            self.perplexity_ = min(max(found.shape[1] / 3, 1.0), self.perplexity_)
            warnings.warn(
                f"perplexity={self.perplexity:g} needs {wanted} neighbors for each "
                f"row, but there are only {found.shape[1]}. It is lowered to "
                f"{self.perplexity_:.3g}.",
                stacklevel=3,
            )
        rows = np.arange(len(kept))
        twins = np.where(squared[:, 0] == 0, np.minimum(found[:, 0], rows), rows)
        return joint_probabilities(found, squared, self.perplexity_), twins

    def _optimize(self, P: Matrix, y: Array) -> None:
        rate = None if self.learning_rate == "auto" else float(self.learning_rate)
        early = min(EARLY_STEPS, self.max_iter // 3)
        n_threads = effective_n_jobs(self.n_jobs)
        with (
            ThreadPoolExecutor(n_threads) as pool,
            progress("t-SNE", self.max_iter, self.verbose) as advance,
        ):
            objective = Objective(P, pool if n_threads > 1 else None)
            descend(objective, y, early, self.early_exaggeration, rate, advance)
            descend(objective, y, self.max_iter - early, 1.0, rate, advance)
        self.kl_divergence_, self.n_iter_ = objective.divergence(y), self.max_iter

    def _fit(self, X: MatrixLike) -> None:
        self._check_params()
        X, rng = self._validate(X, reset=True), make_rng(self.random_state)
        prints = fingerprints(X)
        distinct = np.sort(np.unique(prints, return_index=True)[1])
        if len(distinct) == 1:
            raise ValueError(
                "X is constant: all its rows are equal, so there is nothing to lay out."
            )
        kept = distinct[sample_rows(len(distinct), self.max_samples, rng)]
        with single_threaded_blas():
            layout = self._start(X, kept, rng)
            P, twins = self._affinities(X, kept)
            self._optimize(P, layout)
        plane = layout[twins].view(np.float32).reshape(-1, 2)
        self._map = plane[:, : self.n_components]
        self._fingerprints = prints[kept]
        if self.metric == "precomputed":  # new rows come with their own distances
            self._train, self._kept = None, kept
        else:
            self._train, self._kept = X[kept], np.arange(len(kept))
        self.embedding_ = self._place(X, prints)

    def fit(self, X: MatrixLike, y: ColumnLike = None) -> Self:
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

    def _place(self, X: Matrix, prints: Array) -> Array:
        order = np.argsort(self._fingerprints)
        at = np.searchsorted(self._fingerprints, prints, sorter=order)
        at = order[at % len(order)]
        placed = self._map[at].astype(X.dtype)
        new = np.flatnonzero(self._fingerprints[at] != prints)
        if len(new):
            _, first, copies = np.unique(
                prints[new], return_index=True, return_inverse=True
            )
            k = min(N_NEIGHBORS, len(order))
            found, squared = nearest_rows(
                self._train,
                self._kept,
                X[new[first]],
                self.metric,
                k,
                self.n_jobs,
                self.verbose,
            )
            places = place(self._map, found, squared, self.n_jobs)
            # Earlier steps round a training row differently in another batch.
            is_known = squared[:, :1] <= (1000 * np.finfo(X.dtype).eps) ** 2
            places = np.where(is_known, self._map[found[:, 0]], places)
            placed[new] = places[copies]
        return placed

    def fit_transform(self, X: MatrixLike, y: ColumnLike = None) -> Array:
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
