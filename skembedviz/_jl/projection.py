"""Projection onto random axes."""

import copy
from typing import Any, Self

import numpy as np
import scipy.linalg
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.random_projection import GaussianRandomProjection, SparseRandomProjection
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .._utils import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    check_choice,
    check_container,
    check_count,
    check_fraction,
    check_lazy_shape,
    check_matrix,
    dense,
    is_lazy,
    is_sparse,
    jl_min_dim,
    listed_attributes,
    make_rng,
    map_lazily,
    output_dtype,
    slices,
    unchanged_on_error,
)
from .hashing import feature_rows, project

KINDS = ("auto", "gaussian", "uniform", "orthogonal", "sparse")
CHEAP_ENTRIES = 2**23  # 64 MB of axes, which a QR makes in about a second
MAX_ENTRIES = 2**30


def validate_rows(
    estimator: BaseEstimator, X: MatrixLike, *, reset: bool, read: bool = True
) -> Any:
    """Validate ``X`` for ``estimator``, without converting its dtype.

    A Dask array stays lazy, and a memmap is not read unless ``read`` is true. Their
    values are checked where they are used.
    """
    check_container(X, "X")
    if is_lazy(X):
        check_lazy_shape(X)
        return validate_data(estimator, X, reset=reset, skip_check_array=True)
    with np.errstate(over="ignore", invalid="ignore"):
        return validate_data(
            estimator,
            X,
            reset=reset,
            accept_sparse="csr",
            ensure_all_finite=read or not isinstance(X, np.memmap),
        )


def jl_bound(n_samples: int, n_features: int, eps: float) -> int:
    """Return the Johnson-Lindenstrauss bound, from 1 to ``n_features``."""
    return min(max(jl_min_dim(n_samples, eps), 1), n_features)


def resolve_kind(kind: str, n_components: int, n_features: int) -> str:
    """Return the kind that "auto" stands for at this shape."""
    if kind != "auto":
        return kind
    cheap = n_components <= n_features and n_components * n_features <= CHEAP_ENTRIES
    return "orthogonal" if cheap else "sparse"


def _axes(kind: str, k: int, d: int, rng: np.random.Generator) -> Array:
    """Return ``k`` random unit axes as columns, times ``sqrt(d / k)``."""
    if kind == "orthogonal" and k > d:
        raise ValueError(
            f'kind="orthogonal" has at most n_features={d} axes; got n_components={k}.'
        )
    if k * d > MAX_ENTRIES:
        raise ValueError(
            f"kind={kind!r} needs {8 * k * d / 1e9:.0f} GB for {k:,} components of "
            f'{d:,} features, past the limit of 2**30 entries. Use kind="sparse".'
        )
    axes = rng.uniform(-1, 1, (d, k)) if kind == "uniform" else rng.normal(size=(d, k))
    if kind == "orthogonal":
        axes = np.ascontiguousarray(scipy.linalg.qr(axes, mode="economic")[0])
    axes *= np.sqrt(d / k / np.einsum("ij,ij->j", axes, axes))
    return axes


class JLProjection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Project onto random unit axes, scaled so that distances are kept on average.

    Fitting reads only the shape of ``X``. The output is dense, and lazy for a Dask
    array.

    Parameters
    ----------
    n_components : int or "auto", default="auto"
        The dimension of the output. "auto" is the Johnson-Lindenstrauss bound for
        the rows of ``X`` and ``eps``, capped at ``n_features``.
    kind : {"auto", "gaussian", "uniform", "orthogonal", "sparse"}, default="auto"
        How the axes are drawn.

        - "gaussian", "uniform": independent entries, each axis normalized.
        - "orthogonal": at right angles. It needs fewer components, and is lossless
          at ``n_features``.
        - "sparse": every feature lands in ``ceil(sqrt(n_components))`` components
          (in one, losslessly, at ``n_features``), so sparse rows keep their
          distances. The entries are hashed on demand, and none is stored.
        - "auto": "orthogonal" up to ``2**23`` entries, else "sparse".

        The first three refuse a matrix of over ``2**30`` entries.
    eps : float, default=0.1
        The distortion of squared distances that ``n_components="auto"`` allows.
    random_state : int, RandomState instance or None, default=None
        Chooses the axes.

    Attributes
    ----------
    n_components_ : int
        The dimension of the output.
    kind_ : str
        The kind used.
    components_ : {ndarray, sparse array} of shape (n_components, n_features)
        The matrix: ``transform(X)`` is ``X @ components_.T``. For the sparse kind
        it is built each time it is read.
    n_features_in_ : int
        Number of features seen in :meth:`fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if ``X`` had names that are all strings.

    See Also
    --------
    JLCheckTransformer : Measures a projection, and finds the fewest dimensions.

    Examples
    --------
    >>> import numpy as np
    >>> from skembedviz import JLProjection
    >>> X = np.random.default_rng(0).normal(size=(100, 2000))
    >>> JLProjection(eps=0.5, random_state=0).fit_transform(X).shape
    (100, 221)
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        kind: str = "auto",
        eps: float = 0.1,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.kind = kind
        self.eps = eps
        self.random_state = random_state

    def fit(self, X: MatrixLike, y: ColumnLike | None = None) -> Self:
        """Draw the axes.

        Parameters
        ----------
        X : {array-like, sparse matrix, Dask array} of shape (n_samples, n_features)
            Data of the shape to project.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted projection.
        """
        check_count(self.n_components, "n_components", also=("auto",))
        check_choice(self.kind, "kind", KINDS)
        check_fraction(self.eps, "eps")
        with unchanged_on_error(self):
            n, d = validate_rows(self, X, reset=True, read=False).shape
            auto = self.n_components == "auto"
            k = jl_bound(n, d, self.eps) if auto else int(self.n_components)
            kind, rng = resolve_kind(self.kind, k, d), make_rng(self.random_state)
            self._axes = None if kind == "sparse" else _axes(kind, k, d, rng)
            self._seed = int(rng.integers(2**63))
            self.n_components_, self.kind_ = k, kind
        return self

    @property
    def components_(self) -> Matrix:
        """The projection matrix."""
        check_is_fitted(self)
        if self._axes is not None:
            return self._axes.T
        shape = (self.n_components_, self.n_features_in_)
        return feature_rows(np.arange(shape[1]), shape, self._seed).T

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def transform(self, X: MatrixLike) -> Any:
        """Project the rows.

        Parameters
        ----------
        X : {array-like, sparse matrix, Dask array} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        {ndarray, Dask array} of shape (n_samples, n_components)
            In float32 for float32 input, else in float64.
        """
        check_is_fitted(self)
        X = validate_rows(self, X, reset=False)
        if not is_lazy(X):
            return self._project(X)
        now = copy.copy(self)  # a later fit must not change a result not yet computed
        return map_lazily(
            lambda chunk: now._project(check_matrix(chunk, "X")), X, self.n_components_
        )

    def inverse_transform(self, X: MatrixLike) -> Array:
        """Return the shortest rows that project to these, by the pseudo-inverse.

        They are the original rows only if no dimension was dropped.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_components)
            Projected rows.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            In float32 for float32 input, else in float64.
        """
        check_is_fitted(self)
        X = dense(check_matrix(X, "X"))
        if X.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {X.shape[1]:,} columns, but this projection has "
                f"{self.n_components_:,} components."
            )
        matrix = self.components_
        if is_sparse(matrix):  # whose own pseudo-inverse would be dense
            rows = X @ scipy.linalg.pinvh(dense(matrix @ matrix.T)) @ matrix
        else:
            rows = X @ scipy.linalg.pinv(matrix).T
        return rows.astype(output_dtype(X), copy=False)

    def _project(self, X: Matrix) -> Array:
        dtype, (n, d) = output_dtype(X), X.shape
        if self._axes is None:
            return project(X, (self.n_components_, d), self._seed, dtype)
        axes: Array = self._axes.astype(dtype, copy=False)
        if is_sparse(X):
            return (X @ axes).astype(dtype, copy=False)
        out: Array = np.empty((n, self.n_components_), dtype=dtype)
        for rows in slices(n, 2**22 // d):  # so that integers are not converted at once
            np.matmul(X[rows].astype(dtype, copy=False), axes, out=out[rows])
        return out

    def __dir__(self) -> list[str]:
        is_built_when_read = getattr(self, "kind_", None) == "sparse"
        return listed_attributes(self, ["components_"] if is_built_when_read else [])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_components_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def is_oblivious(estimator: BaseEstimator) -> bool:
    """Tell whether ``estimator`` is fitted from the shape of the data alone."""
    kinds = (JLProjection, GaussianRandomProjection, SparseRandomProjection)
    return type(estimator) in kinds
