"""The Pipeline step that measures its own distortion."""

import dataclasses
import warnings
from functools import partial
from typing import Any, Self

from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from .._reducers import requires_target, with_dimension
from .._stats import Queries, extend_to_stream
from .._utils import (
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    as_frame,
    check_choice,
    check_count,
    check_fraction,
    check_matrix,
    check_share,
    draw_seed,
    is_lazy,
    listed_attributes,
    make_rng,
    map_lazily,
    progress,
    unchanged_on_error,
)
from ..exceptions import DistortionError, DistortionWarning
from ..metrics import DistortionReport, QualityReport
from .diagnosis import failure_message, no_reduction_message, recall_message
from .projection import JLProjection, is_oblivious, jl_bound, validate_rows
from .search import Trial
from .stream import StreamSample
from .trials import (
    RecallTrials,
    Trials,
    apply,
    input_for,
    measure,
    measure_recall,
    output_of,
    seeded_clone,
)

READ_LATE = ("report_", "quality_report_", "passed_")  # of a stream


class JLCheckTransformer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator
):
    """Reduce dimensions, and measure on your own rows that distances were kept.

    It fits a clone of ``estimator``, compares all pairwise distances before and
    after, and then transforms exactly as that clone does. A pass is a statement
    about the rows that were checked; :meth:`check` measures others.

    Parameters
    ----------
    estimator : transformer, default=None
        The projection to check; None is :class:`JLProjection`. It receives ``y``
        but not ``eps``.
    n_components : int, "search" or "auto", default="auto"
        An integer sets the estimator's. "search" takes the smallest found that
        passes; when rows are sampled, it goes on until a fresh sample passes too.
        "auto" keeps the setting of a given estimator, and searches without one.
    eps : float, default=0.1
        A pair is a violation when its *squared* distance changes by a factor
        outside ``[1 - eps, 1 + eps]``.
    max_violation_rate : float, default=0.0
        The share of pairs that may be violations in a pass.
    min_recall : float, default=None
        If given, in (0, 1], a pass means that this share of nearest neighbors is kept,
        and ``eps`` only shapes ``report_``. The checked rows are queries among *all*
        rows of ``X``, which are then held in memory.
    n_neighbors : int, default=10
        The neighbors that ``min_recall`` is of; lowered to below half of the rows.
    metric : {"euclidean", "cosine"}, default="euclidean"
        By which those are found, both before and after the reduction.
    max_samples : int or None, default=5000
        All pairs among this many random rows are checked; None checks every row.
    on_violation : {"warn", "raise", "ignore"}, default="warn"
        Whether a failure gives a :class:`~skembedviz.exceptions.DistortionWarning`,
        a :class:`~skembedviz.exceptions.DistortionError`, or neither. A search that
        passes only by keeping every dimension warns, unless this is "ignore".
    n_jobs : int, default=None
        Number of threads for the check; None is 1 outside a
        :func:`joblib.parallel_config` context, and -1 is all cores.
    random_state : int, RandomState instance or None, default=None
        Chooses the sampled rows, and fills the estimator's seeds that are None.
    verbose : bool, default=False
        Whether to show progress bars.

    Attributes
    ----------
    estimator_ : transformer
        The very projection that was checked.
    n_components_ : int
        The dimension of its output.
    report_ : DistortionReport
        The check. After a search on sampled rows, that of the fresh sample.
    quality_report_ : QualityReport or None
        With ``min_recall``, the neighbors that the same rows kept.
    passed_ : bool
        Whether ``report_.violation_rate <= max_violation_rate``; with ``min_recall``,
        whether ``quality_report_.recall`` reaches it.
    search_results_ : dict of ndarray
        One entry for each check of :meth:`fit`, in order: "n_components",
        "violation_rate", "max_distortion", "passed" and "fresh_sample". With
        ``min_recall`` there is "recall" too, and the steps of a search have NaN for
        their distortion.
    n_features_in_ : int
        Number of features seen in :meth:`fit`.
    feature_names_in_ : ndarray of shape (`n_features_in_`,)
        Their names, if ``X`` had names that are all strings.

    See Also
    --------
    DistortionDisplay : Draws the check.
    skembedviz.metrics.distortion_report : The same check on any embedding.

    Examples
    --------
    >>> import numpy as np
    >>> from skembedviz import JLCheckTransformer
    >>> X = np.random.default_rng(0).normal(size=(200, 1000))
    >>> check = JLCheckTransformer(eps=0.3, random_state=0).fit(X)
    >>> check.passed_, check.n_components_ < check.report_.jl_min_dim
    (True, True)
    """

    _stream: StreamSample | None
    _quality_report: QualityReport | None = None

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        n_components: int | str = "auto",
        eps: float = 0.1,
        max_violation_rate: float = 0.0,
        min_recall: float | None = None,
        n_neighbors: int = 10,
        metric: str = "euclidean",
        max_samples: int | None = 5000,
        on_violation: str = "warn",
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.n_components = n_components
        self.eps = eps
        self.max_violation_rate = max_violation_rate
        self.min_recall = min_recall
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.max_samples = max_samples
        self.on_violation = on_violation
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Version 0.1 stored none of these.
        added = {"min_recall": None, "n_neighbors": 10, "metric": "euclidean"}
        super().__setstate__(added | state)

    def _start(self, X: MatrixLike, read: bool) -> tuple[BaseEstimator, Trials]:
        """Validate a first fit; return the clone to fit, and the rows to try it on."""
        check_count(self.n_components, "n_components", also=("auto", "search"))
        check_fraction(self.eps, "eps")
        check_fraction(self.max_violation_rate, "max_violation_rate", closed=True)
        if self.min_recall is not None:
            check_share(self.min_recall, "min_recall")
        check_count(self.n_neighbors, "n_neighbors")
        check_choice(self.metric, "metric", ("euclidean", "cosine"))
        check_count(self.max_samples, "max_samples", least=2, also=(None,))
        check_choice(self.on_violation, "on_violation", ("warn", "raise", "ignore"))
        estimator = seeded_clone(self.estimator, self.random_state)
        if not isinstance(self.n_components, str):
            estimator = with_dimension(estimator, self.n_components)
        self._seed = draw_seed(self.random_state)
        validated = validate_rows(self, X, reset=True, read=read)
        return estimator, Trials(X, validated, self, make_rng(self._seed))

    def _warn_or_raise(self, trial: Trial, X: Matrix, searched: bool) -> None:
        """Warn or raise, as ``on_violation`` says, if ``trial`` is no pass."""
        if self.on_violation == "ignore":
            return
        estimator, report, passed, quality = trial
        if passed:
            if searched and report.n_components >= X.shape[1]:
                message = no_reduction_message(report, self.min_recall)
                warnings.warn(message, DistortionWarning, stacklevel=3)
            return
        if quality is None:
            allowed = self.max_violation_rate
            message = failure_message(estimator, report, X, allowed, searched)
        else:
            message = recall_message(estimator, quality, self, searched)
        if self.on_violation == "raise":
            raise DistortionError(message)
        warnings.warn(message, DistortionWarning, stacklevel=3)

    def fit(self, X: MatrixLike, y: ColumnLike | None = None) -> Self:
        """Fit the projection and check it.

        Parameters
        ----------
        X : {array-like, sparse matrix, Dask array} of shape (n_samples, n_features)
            The rows. For a random projection, only the sampled rows of a memmap or
            a Dask array are held in memory.
        y : array-like of shape (n_samples,), default=None
            Passed to the estimator.

        Returns
        -------
        self
            The fitted transformer. It holds no training rows.
        """
        with unchanged_on_error(self):
            estimator, trials = self._start(X, read=False)
            searches = self._searches()
            with progress("Search", None, self.verbose and searches) as trials.advance:
                checker = trials if self.min_recall is None else RecallTrials(trials)
                if searches:
                    trial = checker.search(estimator, y)
                else:
                    trial = checker.check(trials.fit(estimator, y))
            self._warn_or_raise(trial, trials.sample, searches)
            self._quality_report = trial.quality
            self.estimator_, self._report = trial.estimator, trial.report
            self.n_components_ = trial.report.n_components
            self.search_results_, self._stream = trials.results(), None
        return self

    def partial_fit(self, X: MatrixLike, y: ColumnLike | None = None) -> Self:
        """Take in one chunk of a stream.

        The first chunk, or an earlier :meth:`fit`, fixes the projection. One chunk
        is too little to search on: without an estimator, "auto" is the
        Johnson-Lindenstrauss bound for ``max_samples`` rows, and "search" raises.
        With ``min_recall`` there is no bound, so both search on the first chunk; make
        it a large one, for recall falls as the rows grow.

        The object keeps a uniform sample of the chunks' rows. ``report_`` and
        ``passed_`` cover that sample and are computed when read, which is when a
        failure warns or raises. So does ``quality_report_``, whose neighbors are sought
        among the sample alone. A bad chunk raises and changes nothing.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The next rows.
        y : array-like of shape (n_samples,), default=None
            Passed to the estimator, with the first chunk.

        Returns
        -------
        self
            The updated transformer.
        """
        X = X.compute() if is_lazy(X) else X
        if self.__sklearn_is_fitted__():
            chunk = validate_rows(self, X, reset=False)
            self._try_chunk(X, chunk)
        else:
            with unchanged_on_error(self):
                chunk = self._fit_first_chunk(X, y)
        if self._stream is None:
            self._stream = StreamSample(self.max_samples, self._seed)
        self._stream.add(chunk)
        return self

    def _try_chunk(self, X: MatrixLike, chunk: Matrix) -> None:
        """Raise now if the estimator rejects these rows, not once they are sampled."""
        if not is_oblivious(self.estimator_):
            output = apply(self.estimator_, input_for(self.estimator_, X, chunk))
            check_matrix(output, f"The output of {type(self.estimator_).__name__}")

    def _searches(self) -> bool:
        is_free = self.n_components == "auto" and self.estimator is None
        return self.n_components == "search" or is_free

    def _sized_for_a_stream(
        self, estimator: BaseEstimator, n_features: int
    ) -> BaseEstimator:
        """Return ``estimator`` at the lemma's bound, where ``fit`` would search."""
        if self.n_components == "search":
            raise ValueError(
                'n_components="search" needs more than one chunk. Call fit on a sample '
                "of the stream first, or pass an integer."
            )
        if self.max_samples is None:
            raise ValueError(
                'In partial_fit, n_components="auto" is the bound for max_samples '
                "rows, so one of the two must be an integer."
            )
        return with_dimension(
            estimator, jl_bound(self.max_samples, n_features, self.eps)
        )

    def _fit_first_chunk(self, X: MatrixLike, y: ColumnLike | None) -> Matrix:
        estimator, trials = self._start(X, read=True)
        if self._searches() and self.min_recall is not None:  # which has no bound
            self.estimator_ = RecallTrials(trials).search(estimator, y).estimator
        else:
            if self._searches():
                estimator = self._sized_for_a_stream(estimator, trials.n_features)
            self.estimator_ = trials.fit(estimator, y)
        output = apply(self.estimator_, input_for(estimator, X, trials.sample[:1]))
        self._try_chunk(X, trials.validated)
        self.n_components_ = output.shape[1]
        self.search_results_, self._stream = trials.results(), None
        return trials.validated

    def _passes(self, report: DistortionReport, quality: QualityReport | None) -> bool:
        if quality is None or self.min_recall is None:
            return bool(report.violation_rate <= self.max_violation_rate)
        return bool(quality.recall >= self.min_recall)

    def _check_stream(self, stream: StreamSample) -> Trial:
        """Measure the sample of the stream, and warn or raise if it fails."""
        (positions, rows), estimator, quality = stream.read(), self.estimator_, None
        given = rows = check_matrix(rows, "X")
        if hasattr(estimator, "feature_names_in_"):
            given = as_frame(rows, estimator.feature_names_in_)
        report = measure(self, estimator, given, rows, positions, stream.n_seen)
        if self.min_recall is not None:
            queries = Queries.draw(len(positions), None, self._seed)
            output = output_of(estimator, given, rows)
            quality = measure_recall(self, rows, output, queries)
            fields = extend_to_stream(vars(quality), positions, stream.n_seen)
            quality = QualityReport(**fields)
        trial = Trial(estimator, report, self._passes(report, quality), quality)
        self._warn_or_raise(trial, rows, searched=False)
        return trial

    def _reports(self) -> tuple[DistortionReport, QualityReport | None]:
        check_is_fitted(self)
        if self._stream is None:
            return self._report, self._quality_report
        if self._stream.report is None:
            self._stream.report = self._check_stream(self._stream)
        return self._stream.report.report, self._stream.report.quality

    @property
    def report_(self) -> DistortionReport:
        """The distortion of the fitted rows, or of the stream so far."""
        return self._reports()[0]

    @property
    def quality_report_(self) -> QualityReport | None:
        """The neighbors that the same rows kept; None without ``min_recall``."""
        return self._reports()[1]

    @property
    def passed_(self) -> bool:
        """Whether the check passed."""
        return self._passes(*self._reports())

    @property
    def _n_features_out(self) -> int:
        return self.n_components_

    def transform(self, X: MatrixLike) -> Any:
        """Transform the rows as ``estimator_`` does.

        Parameters
        ----------
        X : {array-like, sparse matrix, Dask array} of shape (n_samples, n_features)
            The rows.

        Returns
        -------
        {ndarray, sparse matrix, Dask array} of shape (n_samples, n_components)
            The projected rows; lazy for a Dask array.
        """
        check_is_fitted(self)
        validated = validate_rows(self, X, reset=False)
        if is_lazy(X):
            return map_lazily(partial(apply, self.estimator_), X, self.n_components_)
        return apply(self.estimator_, input_for(self.estimator_, X, validated))

    def check(self, X: MatrixLike) -> DistortionReport:
        """Measure the fitted projection on other rows, such as held-out ones.

        Parameters
        ----------
        X : {array-like, sparse matrix, Dask array} of shape (n_samples, n_features)
            The rows, of which at most ``max_samples`` are checked.

        Returns
        -------
        DistortionReport
            The report. With ``min_recall``, it has the ``recall`` among ``X``, which
            decides ``holds``. A failure here neither warns nor raises.
        """
        check_is_fitted(self)
        validated = validate_rows(self, X, reset=False, read=False)
        trials = Trials(X, validated, self, make_rng(self._seed))
        report = trials.check(self.estimator_).report
        if self.min_recall is None:
            return report
        recall, least = self.score(X), float(self.min_recall)
        return dataclasses.replace(
            report, recall=recall, min_recall=least, holds=recall >= least
        )

    def score(self, X: MatrixLike, y: ColumnLike | None = None) -> float:
        """Return the share of pairs within ``eps``, or of neighbors that are kept.

        Parameters
        ----------
        X : {array-like, sparse matrix, Dask array} of shape (n_samples, n_features)
            The rows, of which at most ``max_samples`` are checked.
        y : None
            Ignored.

        Returns
        -------
        float
            One minus the violation rate; with ``min_recall``, the recall among ``X``.
        """
        if self.min_recall is None:
            return 1 - self.check(X).violation_rate
        check_is_fitted(self)
        trials = Trials(
            X, validate_rows(self, X, reset=False), self, make_rng(self._seed)
        )
        return RecallTrials(trials).recall(self.estimator_)

    def __dir__(self) -> list[str]:
        stream = getattr(self, "_stream", None)
        return listed_attributes(self, () if stream is None else READ_LATE)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        estimator = JLProjection() if self.estimator is None else self.estimator
        if hasattr(estimator, "__sklearn_tags__"):
            inner = get_tags(estimator)
            tags.input_tags.sparse = inner.input_tags.sparse
            tags.input_tags.positive_only = inner.input_tags.positive_only
            tags.transformer_tags = inner.transformer_tags or tags.transformer_tags
            tags.target_tags.required = requires_target(estimator)
        return tags
