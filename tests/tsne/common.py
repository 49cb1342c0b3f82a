"""The one P, and the one KL routine, by which tests and benchmarks judge maps."""

import numpy as np

from skembedviz._tsne.affinities import joint_probabilities
from skembedviz._tsne.neighbors import nearest_rows
from skembedviz._tsne.optimizer import Objective


def affinities(X, perplexity=10):
    rows, k = np.arange(len(X)), 3 * perplexity
    neighbors = nearest_rows(X, rows, None, "euclidean", k, -1, False)
    return joint_probabilities(*neighbors, perplexity)


def divergences(X, maps):
    """Return the KL divergence of each map of ``X``, at the default perplexity."""
    objective = Objective(affinities(X, 30))
    return [objective.divergence((Z @ [1, 1j]).astype(np.complex64)) for Z in maps]
