"""How likely each label is to be right, from a model that has not seen it.

The model weighs the votes of a row's neighbors and two linear discriminants, whose
leave-one-out predictions have a closed form. One is on the principal axes of the rows.
The other is on those of the square roots of their distances, so its borders can bend.
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax, logsumexp, softmax

from .._neighbors import NeighborGraph, squared_norms
from .._utils import (
    Array,
    make_rng,
    run_blocks,
    sample_groups,
    single_threaded_blas,
    slices,
)
from .row_scores import AGREEMENT_NEIGHBORS, RowScores

MODEL_ROWS = 12_000  # that the discriminants are fitted on, or about so many
MIN_CLASS_ROWS = 20  # among those, of each class that has so many
N_LANDMARKS = 512
N_AXES = 256
BLOCK_VALUES = 2**20
WEIGHT_VALUES = 2**18  # rows times classes, which is plenty for five parameters
MIN_NOISE = 0.001  # no set of labels is taken to be cleaner


class LabelQuality(NamedTuple):
    """What the model says of each row; NaN or -1 where a row has no label."""

    scores: RowScores
    suggested: Array  # the code of the likeliest class
    margins: Array  # the log-odds of that class
    likelihoods: Array  # the probability of the row's own label
    n_sampled: int | None  # the rows that the model was fitted on, if not all


def _principal_axes(squares: Array) -> Array:
    """Return what takes squared distances to the landmarks to coordinates (MDS)."""
    centered = squares - squares.mean(axis=0)
    centered -= centered.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(-centered)
    kept = np.flatnonzero(values > 1e-10 * max(values[-1], 1e-10))[-N_AXES:]
    return (vectors[:, kept] - vectors[:, kept].mean(axis=0)) / np.sqrt(values[kept])


class Discriminant:
    """Linear discriminant analysis with shrinkage, on the axes of some landmarks.

    ``squares`` are the squared distances from each row to the landmarks, which are the
    first rows. Each class of ``y`` has two rows or more.
    """

    def __init__(self, squares: Array, y: Array, is_curved: bool) -> None:
        self.y, self.counts = y, np.bincount(y)
        axes = _principal_axes(squares[: squares.shape[1]])
        residuals = squares @ axes
        self.center = residuals.mean(axis=0)
        residuals -= self.center
        total = np.vdot(residuals, residuals)
        means = csr_array((1 / self.counts[y], (y, np.arange(len(y))))) @ residuals
        residuals -= means[y]
        scatter, rotation = np.linalg.eigh(residuals.T @ residuals)
        if len(scatter):
            # The median keeps a narrow direction that parts the classes beside a wide
            # one. Most curved axes are narrow and only fit noise, so they get the mean.
            shrinkage = np.mean(scatter) if is_curved else np.median(scatter)
            scatter += max(shrinkage, 1e-9 * total)
        whitening = rotation / np.sqrt(scatter)
        self.axes, self.center = axes @ whitening, self.center @ whitening
        self.means, self.residuals = means @ whitening, residuals @ whitening

    def _logits(self, distances: Array) -> Array:
        """Return the log-likelihood of each class, less that of the likeliest."""
        return len(self.y) / 2 * (distances.min(axis=1, keepdims=True) - distances)

    def of_others(self, squares: Array) -> Array:
        """Return the logits of rows that were not fitted."""
        products = np.linalg.multi_dot([squares, self.axes, self.means.T])
        products -= self.means @ self.center
        # The square of the row itself is the same for all classes.
        return self._logits(squared_norms(self.means) - 2 * products)

    def of_fitted(self, rows: Array) -> Array:
        """Return the logits of fitted rows, each left out of the fit."""
        residuals, y, means = self.residuals[rows], self.y[rows], self.means
        own = np.arange(len(y)), y
        squares = squared_norms(residuals)[:, None]
        # With x = mean + r, and d the step from another mean: |x - other|² = |d + r|².
        products = residuals @ means.T
        along = products[own][:, None] - products
        classes, inverse = np.unique(y, return_inverse=True)
        steps = squared_norms(means) - 2 * (means[classes] @ means.T)[inverse]
        distances = steps - steps[own][:, None] + 2 * along + squares
        # Leaving a row out moves its class's mean away, and takes a matrix of rank one
        # from the scatter (the formula of Sherman and Morrison).
        growth = (self.counts[y] / (self.counts[y] - 1))[:, None]
        gain = growth / (1 - growth * squares)
        distances += gain * np.square(along + squares)
        distances[own] = (growth * gain * squares).ravel()
        return self._logits(distances)


class _Evidence:
    """All that speaks for each class, for rows by their places in a graph.

    ``y`` is -1 for a row that is alone in its class, of which nothing can be learned.
    ``given`` are the user's probabilities, which replace the discriminants.
    """

    def __init__(self, graph: NeighborGraph, y: Array, given: Array | None) -> None:
        self.space, self.nearest = graph.index.space, graph.found.indices
        self.y, self.given, self.counts = y, given, np.bincount(y[y >= 0])
        self.sample = np.flatnonzero(y >= 0)
        if given is not None:
            return
        sizes = np.ceil(self.counts * MODEL_ROWS / len(self.sample))
        rng = make_rng(graph.search.seed)
        self.sample = sample_groups(y, np.maximum(sizes, MIN_CLASS_ROWS), rng)
        self.landmarks = self.sample[:N_LANDMARKS]  # random, for places are shuffled
        distances = self._distances(self.sample)
        self.low, self.unit = min(distances.min(), 0), np.ptp(distances) or 1
        squares, own = self._squares(distances), y[self.sample]

        def fit(is_curved: bool) -> Discriminant:
            return Discriminant(squares[is_curved], own, is_curved)

        self.models = list(run_blocks(fit, [False, True], n_jobs=graph.search.n_jobs))

    def _distances(self, places: Array) -> Array:
        n = len(self.landmarks)
        space = self.space.among(np.r_[self.landmarks, places])
        return space.block(np.arange(n), slice(n, len(space))).T

    def _squares(self, distances: Array) -> tuple[Array, Array]:
        """Return the squares of the distances, and those of their square roots."""
        distances -= self.low  # a function of the user's may be negative
        distances /= self.unit
        if self.space.is_squared:
            return distances, np.sqrt(distances)
        return np.square(distances), distances

    def _votes(self, places: Array) -> Array:
        voters = self.y[self.nearest[places, :AGREEMENT_NEIGHBORS]]
        weights = 1 / np.arange(1, voters.shape[1] + 1)
        votes = np.zeros((len(places), len(self.counts) + 1))  # the last is for -1
        np.add.at(votes, (np.arange(len(places))[:, None], voters), weights)
        # A class of five can fill only five places, so that is a full vote.
        attainable = np.cumsum(weights)[np.minimum(self.counts, len(weights)) - 1]
        return votes[:, :-1] / attainable

    def of(self, places: Array) -> Array:
        """Return it by source, row and class. All rows are in the sample, or none."""
        at = np.searchsorted(self.sample, places)
        if self.given is not None:
            logits = [np.log(self.given[places] + 1e-6)]  # forests and trees say 0
        else:
            if places[0] in self.sample[at[0] : at[0] + 1]:
                logits = [model.of_fitted(at) for model in self.models]
            else:
                squares = self._squares(self._distances(places))
                logits = list(map(Discriminant.of_others, self.models, squares))
            # Damped, so that a class that is very far away does not set the weights.
            logits = [-1000 * np.log1p(-each / 1000) for each in logits]
        # The root steadies the variance of a share; 5 brings it to the scale of logits.
        votes = 5 * np.sqrt(self._votes(places))
        priors = np.broadcast_to(np.log(self.counts), votes.shape)
        return np.stack([*logits, votes, priors])


def _fit_weights(evidence: Array, y: Array) -> tuple[Array, float]:
    """Return the weight of each source, and the share of labels that are random."""
    rows, n_classes = np.arange(len(y)), evidence.shape[2]
    of_own = evidence[:, rows, y]

    def loss(parameters: Array) -> tuple[float, Array]:
        weights, noise = parameters[:-1], parameters[-1]
        p = softmax(np.tensordot(weights, evidence, 1), axis=1)
        own = p[rows, y]
        likelihood = (1 - noise) * own + noise / n_classes
        surplus = of_own - np.einsum("src,rc->sr", evidence, p)
        # The penalty keeps the weights finite where the classes lie apart.
        slopes = surplus @ ((1 - noise) * own / likelihood) - weights
        slope_of_noise = ((1 / n_classes - own) / likelihood).sum()
        value = np.log(likelihood).sum() - weights @ weights / 2
        return -value / len(y), -np.r_[slopes, slope_of_noise] / len(y)

    start = np.r_[np.full(len(evidence), 0.2), 0.02]
    bounds = [(0, None)] * len(evidence) + [(MIN_NOISE, 0.5)]
    best = minimize(loss, start, jac=True, bounds=bounds, options={"ftol": 1e-7}).x
    return best[:-1], best[-1]


def _predict(places: Array, evidence: _Evidence, weights: Array) -> tuple[Array, ...]:
    """Return the likeliest other class, its probability, the own one's, and margins."""
    log_p = log_softmax(np.tensordot(weights, evidence.of(places), 1), axis=1)
    rows, y = np.arange(len(places)), evidence.y[places]
    is_top = np.arange(log_p.shape[1]) == log_p.argmax(axis=1)[:, None]
    log_rest = logsumexp(np.where(is_top, -np.inf, log_p), axis=1)
    margins = log_p[is_top] - log_rest
    # A class of one row gets what the likeliest class leaves.
    own = np.exp(np.where(y >= 0, log_p[rows, y], log_rest))
    log_p[rows[y >= 0], y[y >= 0]] = -np.inf
    return log_p.argmax(axis=1), np.exp(log_p.max(axis=1)), own, margins


def _score(y: Array, other: Array, p_other: Array, p_own: Array, noise: float) -> Array:
    """Weigh the probability of each label against two ways of getting it wrongly.

    It may be random, or the rows of the other class may often get this label.
    """
    counts = np.bincount(y[y >= 0])
    swapped = p_other * 0.03 / len(counts)  # at first, as if 3% were swapped at random
    swapped /= swapped + p_own + 1e-300
    pairs = np.unique(other * (len(counts) + 1) + y, return_inverse=True)[1]
    swap_rate = (np.bincount(pairs, swapped)[pairs] - swapped) / counts[other]
    # Bayes' rule would divide the noise among the classes. Left whole, it keeps rows
    # that fit two similar classes from outranking those that do not fit their own.
    return p_own / (p_own + noise + p_other * swap_rate)


def label_quality(
    graph: NeighborGraph, codes: Array, probabilities: Array | None = None
) -> LabelQuality:
    """Judge the label of each row; -1 is a missing one.

    ``probabilities`` are held-out ones, with a column for each code.
    """
    labeled = np.flatnonzero(codes[graph.order] >= 0)
    if len(labeled) < 2:
        raise ValueError("Label quality needs at least two rows with a label in y.")
    graph = graph.among(labeled, AGREEMENT_NEIGHBORS)
    rows, search = graph.order, graph.search
    classes = np.flatnonzero(np.bincount(codes[rows]) > 1)
    scores, margins, likelihoods = np.full((3, len(codes)), np.nan)
    suggested = np.full(len(codes), -1)
    suggested[rows] = codes[rows]
    y = np.where(np.isin(codes, classes), np.searchsorted(classes, codes), -1)[rows]
    if len(classes) < 2:  # there is nothing to mistake a class for
        scores[rows] = likelihoods[rows] = (y >= 0) | (len(classes) == 0)
        if len(classes):
            suggested[rows] = classes[0]
        return LabelQuality(RowScores(scores, 1), suggested, margins, likelihoods, None)

    given = None if probabilities is None else probabilities[np.ix_(rows, classes)]
    with single_threaded_blas():
        evidence = _Evidence(graph, y, given)
        first = evidence.sample[: max(WEIGHT_VALUES // len(classes), 100)]
        weights, noise = _fit_weights(evidence.of(first), y[first])
    rest = np.setdiff1d(np.arange(len(y)), evidence.sample, assume_unique=True)
    size = BLOCK_VALUES // max(len(classes), N_LANDMARKS)
    blocks = [p[part] for p in (evidence.sample, rest) for part in slices(len(p), size)]
    parts = run_blocks(
        _predict,
        blocks,
        evidence,
        weights,
        n_jobs=search.n_jobs,
        verbose=search.verbose,
        label="Labels",
    )
    other, p_other, p_own, margin = map(np.concatenate, zip(*parts, strict=True))
    rows, y = rows[np.concatenate(blocks)], y[np.concatenate(blocks)]
    scores[rows] = _score(y, other, p_other, p_own, noise)
    suggested[rows] = np.where(p_other > p_own, classes[other], codes[rows])
    margins[rows], likelihoods[rows] = margin, p_own
    n_sampled = len(evidence.sample) if (evidence.y[rest] >= 0).any() else None
    return LabelQuality(
        RowScores(scores, graph.found.recall),
        suggested,
        margins,
        likelihoods,
        n_sampled,
    )
