"""From distances to neighbors, to t-SNE's probabilities."""

import numpy as np
import scipy.sparse as sp

from .._neighbors import TIE
from .._utils import Array, Matrix, slices

BISECTIONS = 22  # of 64 octaves, which leaves the precision to five digits


def conditional_probabilities(squared: Array, perplexity: float) -> Array:
    """Return Gaussian weights of this perplexity over each row's sorted distances."""
    n, k = squared.shape
    probabilities = np.empty((n, k), dtype=np.float32)
    for rows in slices(n, 2**16 // k):
        gaps = squared[rows] - squared[rows, :1]
        gaps[gaps <= 4 * TIE * squared[rows]] = 0  # or rounding would set the width
        # In units of a typical gap, so that any scale suits float32 and the bracket.
        typical = gaps[:, min(int(perplexity), k - 1), None]
        next_best = np.min(gaps, axis=1, where=gaps > 0, initial=np.inf, keepdims=True)
        unit = np.where(typical > 0, typical, next_best)
        with np.errstate(over="ignore"):
            gaps = np.minimum(gaps / unit, 1e20).astype(np.float32)
        octave = np.zeros((len(gaps), 1), dtype=np.float32)
        for step in range(BISECTIONS):
            exponent = np.maximum(gaps * -np.exp2(octave), np.float32(-50))
            weights = np.exp(exponent)
            total = weights.sum(axis=1)
            entropy = np.log(total) - np.einsum("ij,ij->i", weights, exponent) / total
            octave[:, 0] += np.copysign(16 / 2**step, entropy - np.log(perplexity))
        probabilities[rows] = weights / total[:, None]
    return probabilities


def joint_probabilities(neighbors: Array, squared: Array, perplexity: float) -> Matrix:
    """Return the upper triangle of the symmetric P, which as a whole sums to 1."""
    n, k = neighbors.shape
    values = conditional_probabilities(squared, perplexity).ravel() / np.float32(2 * n)
    rows = np.arange(n, dtype=np.int32).repeat(k)
    columns = neighbors.ravel().astype(np.int32)
    pairs = np.minimum(rows, columns), np.maximum(rows, columns)
    return sp.csr_array((values, pairs), shape=(n, n))
