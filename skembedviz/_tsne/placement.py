"""Placing new rows on a finished map, each on its own."""

import numpy as np

from .._utils.blocks import slices
from .._utils.validation import Array
from .affinities import conditional_probabilities

PERPLEXITY = 8.0
N_NEIGHBORS = 24
N_STARTS = 8
N_STEPS = 20


def place(embedding: Array, neighbors: Array, squared: Array) -> Array:
    """Return, for each row, the best balance of its neighbors' attraction.

    A row's share of t-SNE's attraction, the sum of ``p log(1 + |y - y_j|²)``, has a
    minimum at each cluster of its neighbors and none in the gaps between them. The
    row starts on the neighbor where that sum is least, and reweighted means lead
    it down from there.
    """
    k = neighbors.shape[1]
    p = conditional_probabilities(squared, min(PERPLEXITY, max(k / 3, 1)))
    placed = np.empty((len(p), embedding.shape[1]))
    for rows in slices(len(p), 1024):
        around = embedding.T.astype(float)[:, neighbors[rows]]  # axis, row, neighbor
        gaps = around[:, :, :N_STARTS, None] - around[:, :, None, :]
        cost = np.einsum("isj,ij->is", np.log1p(np.square(gaps).sum(axis=0)), p[rows])
        y = np.take_along_axis(around, cost.argmin(axis=1)[None, :, None], axis=2)
        for _ in range(N_STEPS):
            pull = p[rows] / (1 + np.square(y - around).sum(axis=0))
            y = (np.einsum("aij,ij->ai", around, pull) / pull.sum(axis=1))[..., None]
        placed[rows] = y[..., 0].T
    return placed
