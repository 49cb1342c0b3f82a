"""Placing new rows on a finished map, each on its own."""

import math

import numpy as np

from .._utils import Array, run_blocks, slices
from .affinities import conditional_probabilities

PERPLEXITY = 8.0
N_NEIGHBORS = 24
N_STARTS = 8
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
    blocks = [(neighbors[rows], squared[rows]) for rows in slices(len(neighbors), 2048)]
    unit = math.sqrt(max(embedding.shape[1] - 1, 1))  # the width of Student's t
    axes = embedding.T.astype(float, order="C") / unit
    placed = run_blocks(_place_block, blocks, axes, n_jobs=n_jobs)
    return np.concatenate(list(placed)) * unit
