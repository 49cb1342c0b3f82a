"""Placing new rows on a finished map, each on its own."""

import math

import numpy as np

from .._neighbors import NeighborIndex
from .._utils import Array, Matrix, dense, output_dtype, run_blocks, slices
from .affinities import (
    conditional_probabilities,
    graph_neighbors,
    is_graph,
    squared_distances,
)
from .fingerprints import blake2_fingerprints, fingerprint_rows

PERPLEXITY = 8.0
N_NEIGHBORS = 24  # three times the perplexity, as in a fit
N_STARTS = 8  # of the nearest, whose places are tried as the start
N_STEPS = 20


def _spread(y: Array, around: Array) -> Array:
    """Return ``1 + |y - y_j|²`` for each neighbor and row."""
    gaps = around - y[:, None]
    total = np.square(gaps, out=gaps)[0]
    for axis in gaps[1:]:
        total += axis
    total += 1
    return total


def _place_block(block: tuple[Array, Array], axes: Array) -> Array:
    neighbors, squared = block
    perplexity = np.clip((neighbors >= 0).sum(axis=1) / 3, 1, PERPLEXITY)
    neighbors = np.where(neighbors >= 0, neighbors, neighbors[:, :1])
    p = conditional_probabilities(squared, perplexity).T.copy()
    around = axes.take(neighbors.T, axis=1)  # axis, neighbor, row
    starts = around.swapaxes(0, 1)[:N_STARTS]
    cost = [np.einsum("ji,ji->i", np.log(_spread(y, around)), p) for y in starts]
    y = around[:, np.argmin(cost, axis=0), np.arange(len(neighbors))]
    for _ in range(N_STEPS):
        pull = p / _spread(y, around)
        y = np.einsum("aji,ji->ai", around, pull) / pull.sum(axis=0)
    return y.T


def place(
    embedding: Array, neighbors: Array, squared: Array, n_jobs: int | None
) -> Array:
    """Return, for each row, the best balance of its neighbors' attraction.

    A row's share of t-SNE's attraction, the sum of ``p log(1 + |y - y_j|²)``, has a
    minimum at each cluster of its neighbors and none in the gaps between them. The
    row starts on the neighbor where that sum is least, and reweighted means lead
    it down from there.
    """
    blocks = [(neighbors[rows], squared[rows]) for rows in slices(len(neighbors), 4096)]
    unit = math.sqrt(max(embedding.shape[1] - 1, 1))  # the width of Student's t
    axes = embedding.T.astype(float, order="C") / unit
    placed = run_blocks(_place_block, blocks, axes, n_jobs=n_jobs)
    return np.concatenate(list(placed)) * unit


class LaidOut:
    """The rows of an ``index``, their ``places`` on a map, and their fingerprints."""

    def __init__(
        self, index: NeighborIndex, places: Array, fingerprints: Array, method: str
    ) -> None:
        self.index = index
        self.places = places
        self.method = method  # of the search for the neighbors of other rows
        self.by_fingerprint = np.argsort(fingerprints)
        self.sorted_fingerprints = fingerprints[self.by_fingerprint]

    def fingerprints_of(self, X: Matrix, n_jobs: int | None) -> Array:
        """Return fingerprints of the kind that these rows have."""
        is_digest = self.sorted_fingerprints.dtype.kind == "S"
        return blake2_fingerprints(X) if is_digest else fingerprint_rows(X, n_jobs)

    def find(self, fingerprints: Array) -> Array:
        """Return which of these rows has each fingerprint, or -1."""
        # One that is past the last wraps around, and then fails the comparison.
        at = np.searchsorted(self.sorted_fingerprints, fingerprints) % len(
            self.by_fingerprint
        )
        return np.where(
            self.sorted_fingerprints[at] == fingerprints, self.by_fingerprint[at], -1
        )

    def _by_neighbors(self, X: Matrix, rounding: float, n_jobs: int | None) -> Array:
        index = self.index
        k = min(N_NEIGHBORS, len(self.places))
        if is_graph(X, index.metric):
            found = graph_neighbors(X, index.order, k, own=False)
        else:
            found = index.query_each(X, k, method=self.method, n_jobs=n_jobs)
        squared = squared_distances(found.distances, index.metric)
        places = place(self.places, found.indices, squared, n_jobs)
        is_laid_out = squared[:, :1] <= rounding**2
        return np.where(is_laid_out, self.places[found.indices[:, 0]], places)

    def _of_new_rows(self, X: Matrix, n_jobs: int | None) -> Array:
        """Return the places of rows that are not the very rows that were laid out."""
        # Earlier steps round a training row differently in another batch. Most such
        # rows are recognized without a search, and the search finds the rest.
        rounding = float(1000 * np.finfo(output_dtype(X)).eps)
        originals = self.index.copies.originals(X, rounding)
        places = self.places[originals].astype(float)
        others = np.flatnonzero(originals < 0)
        if len(others):
            rest = X if len(others) == len(places) else X[others]
            places[others] = self._by_neighbors(rest, rounding, n_jobs)
        return places

    def place(
        self, X: Matrix, n_jobs: int | None, fingerprints: Array | None = None
    ) -> Array:
        """Return the place of each row of ``X``; their fingerprints may be known."""
        fingerprints = (
            self.fingerprints_of(X, n_jobs) if fingerprints is None else fingerprints
        )
        laid_out = self.find(fingerprints)
        placed: Array = self.places[laid_out].astype(output_dtype(X))
        is_new = laid_out < 0
        if is_graph(X, self.index.metric):
            # Rows whose neighbors are all at distance zero have one fingerprint.
            is_new |= dense(X.max(axis=1)).ravel() == 0
            fingerprints = np.arange(len(fingerprints))
        new = np.flatnonzero(is_new)
        if len(new):
            _, first, copies = np.unique(
                fingerprints[new], return_index=True, return_inverse=True
            )
            if len(first) == len(placed):  # all are new and distinct: spare the copy
                placed[:] = self._of_new_rows(X, n_jobs)
            else:
                placed[new] = self._of_new_rows(X[new[first]], n_jobs)[copies]
        return placed
