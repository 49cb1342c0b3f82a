"""The one P, and the one KL routine, by which tests and benchmarks judge maps."""

from functools import partial

import numpy as np

from skembedviz._neighbors import NeighborIndex
from skembedviz._tsne.affinities import find_affinities, weights
from skembedviz._tsne.optimizer import Objective


def affinities(X, perplexity=10):
    """Return P, from the exact neighbors."""
    index = NeighborIndex(X, np.arange(len(X)), "euclidean")
    weigh = partial(weights, metric="euclidean", perplexity=perplexity)
    settings = {"method": "exact", "rng": None, "reduce": weigh, "n_jobs": -1}
    k = min(3 * perplexity, len(X) - 1)
    return find_affinities(index.graph(k, **settings), -1).P


def divergences(X, maps):
    """Return the KL divergence of each map of ``X``, at the default perplexity."""
    P = affinities(X, 30)
    maps = [np.ascontiguousarray(Z, dtype=np.float32) for Z in maps]
    return [Objective(P, Z.shape[1]).divergence(Z) for Z in maps]
