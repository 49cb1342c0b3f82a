"""Gradient descent on the Kullback-Leibler divergence of t-SNE.

Van der Maaten and Hinton, "Visualizing data using t-SNE" (2008).
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from .._utils import Array, Matrix, slices
from .attraction import split_attraction
from .repulsion import MAX_EXACT_ROWS, Repulsion

EARLY_STEPS = 250
MOMENTUM = 0.8
MAX_STEP = 5.0


class Objective:
    """The divergence of a map from P, given as its upper triangle."""

    def __init__(self, P: Matrix, pool: ThreadPoolExecutor | None = None) -> None:
        n = P.shape[0]
        is_small = n <= MAX_EXACT_ROWS  # then threads cost more than they save
        self.P, self.map = P, pool.map if pool and not is_small else map
        self.repulsion = Repulsion(n)
        self.strong, self.weak = split_attraction(P)
        self.weak_pulls: list[Array] = []
        self.turn = 0

    def gradient(self, y: Array, exaggeration: float) -> Array:
        """Return the gradient at ``y``, with the attraction exaggerated.

        The weak edges are many, and their pull is slight and slow to change. So
        after the first call their parts take turns to be computed again. That
        changes the path a little, but not where it comes to rest.
        """
        due = self.weak[self.turn : self.turn + 1] if self.weak_pulls else self.weak
        parts: list[Callable] = [self.repulsion, *self.strong, *due]
        (push, normalizer), *pulls = self.map(lambda part: part(y), parts)
        self.weak_pulls[self.turn : self.turn + 1] = pulls[len(self.strong) :]
        self.turn = (self.turn + 1) % max(len(self.weak), 1)
        pull = sum(pulls[: len(self.strong)] + self.weak_pulls)
        return np.float32(4 * exaggeration) * pull - np.float32(4 / normalizer) * push

    def divergence(self, y: Array) -> float:
        """Return the divergence at ``y``."""
        edges, total = self.P.tocoo(), np.log(self.repulsion(y)[1])
        for part in slices(edges.nnz, 2**18):
            p = edges.data[part].astype(float)
            squared = np.abs(y[edges.row[part]] - y[edges.col[part]]) ** 2
            total += 2 * p @ np.log(p * (1 + squared))
        return float(total)


def descend(
    objective: Objective,
    y: Array,
    n_steps: int,
    exaggeration: float,
    learning_rate: float | None,
    advance: Callable,
) -> None:
    """Move ``y`` in place, with momentum and a gain for each coordinate."""
    rate = np.float32(learning_rate or len(y) / (4 * exaggeration))
    update = np.zeros_like(y)
    velocity, gains = update.view(np.float32), np.ones(2 * len(y), dtype=np.float32)
    is_line = not y.imag.any()
    for _ in range(n_steps):
        gradient = objective.gradient(y, exaggeration).view(np.float32)
        if is_line:
            gradient[1::2] = 0
        downhill = velocity * gradient < 0
        gains = np.where(downhill, gains + 0.2, np.maximum(gains * 0.8, 0.01))
        velocity *= MOMENTUM
        velocity -= rate * gains * gradient
        update *= MAX_STEP / np.maximum(np.abs(update), MAX_STEP)
        y += update
        y -= y.mean()
        advance()
