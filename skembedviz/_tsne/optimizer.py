"""Gradient descent on the Kullback-Leibler divergence of t-SNE.

Van der Maaten and Hinton, "Visualizing data using t-SNE" (2008).
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.spatial.distance import pdist

from .._utils import Array, slices
from .affinities import Edges
from .initialization import Anchor
from .kernels import attract, move
from .repulsion import MeshRepulsion, TreeRepulsion
from .schedule import EARLY_STEPS, Phase

WEAK_TURNS = 8  # steps in which the pull of all weak edges is brought up to date
ANGLE = 0.5  # under which a group of rows acts as one
FINE_ANGLE = 0.1  # the same, for the divergence that is reported
MAX_ALL_PAIRS = 300  # rows, up to which each acts alone
MIN_THREADED_ROWS = 3000
MIN_PART = 1500  # rows whose pull is worth a call of its own
MIN_MOVED = 2**14  # rows whose move is worth a thread of its own
COLLAPSED = 0.01  # a distance on the map, whose kernel has the width 1
WEAK_PULL = 0.7  # in place of an exaggeration
STRAY = 3  # a row's distance from its neighbors, in their spreads plus a kernel's width
MIN_MESH_ROWS = 2000
AREA_PER_ROW = 1.5  # a flat map with more than this is faster by tree than by mesh


def _extent(y: Array) -> Array:
    """Return the lowest and highest coordinates; wide rows reduce many times faster."""
    whole = len(y) - len(y) % 256
    wide = y[:whole].reshape(-1, 256 * y.shape[1])
    ends = [wide.min(axis=0), wide.max(axis=0)] if whole else []
    rest = np.vstack([*(end.reshape(256, -1) for end in ends), y[whole:]]).T.copy()
    return np.array([rest.min(axis=1), rest.max(axis=1)])


def _shrinking_parts(n: int, n_threads: int) -> list[slice]:
    """Cut the rows into ever shorter parts, so that the threads finish together."""
    if n_threads == 1:
        return [slice(0, n)]
    parts, start = [], 0
    while start < n:
        size = max((n - start) // (2 * n_threads), MIN_PART)
        parts.append(slice(start, min(start + size, n)))
        start += size
    return parts


class Objective:
    """The divergence of a map from P, and its gradient."""

    def __init__(
        self,
        P: Edges,
        n_dimensions: int,
        pool: ThreadPoolExecutor | None = None,
        n_threads: int = 1,
    ) -> None:
        n = P.n_rows
        self.P, self.pool = P, pool
        self.n_threads = n_threads if n >= MIN_THREADED_ROWS else 1
        self.parts = _shrinking_parts(n, self.n_threads)
        # Whole vectors, for the rest of a compiled loop may round otherwise.
        share = 256 * math.ceil(n / self.n_threads / 256)
        self.shares = slices(n, max(share, MIN_MOVED))
        self.extent: Array | None = None  # of the map at the last step
        self.tree, self.mesh = TreeRepulsion(n), MeshRepulsion(n)
        self.strong, self.weak, self.push = np.zeros((3, n, n_dimensions), np.float32)
        self.n_calls = 0
        self.dof = n_dimensions - 1  # the degrees of freedom of Student's t

    def _run(self, jobs: list[Callable]) -> list[Any]:
        """Run the jobs in turn, on this thread and those of the pool."""
        results, waiting = [None] * len(jobs), iter(list(enumerate(jobs)))

        def work() -> None:
            for position, job in waiting:  # shared, so that each is taken once
                results[position] = job()

        helpers = (
            [self.pool.submit(work) for _ in range(min(self.n_threads, len(jobs)) - 1)]
            if self.pool
            else []
        )
        work()
        for helper in helpers:
            helper.result()
        return results

    def _attraction_jobs(self, y: Array) -> list[Callable]:
        """Return the calls that bring the pulls up to date.

        The weak edges are many, and their pull is slight and slow to change. So after
        the first call their rows take turns. That changes the path a little, but not
        where it comes to rest.
        """
        n, (starts, columns, weights) = len(y), self.P
        turn, size = self.n_calls % WEAK_TURNS, math.ceil(n / WEAK_TURNS)
        due = slice(min(turn * size, n), min((turn + 1) * size, n))
        weak_parts = slices(due.stop, self.parts[0].stop, due.start)
        weak_parts = weak_parts if self.n_calls else self.parts
        self.n_calls += 1
        # Two float32 as one uint64, which ``attract`` fetches in one load.
        planar = np.ascontiguousarray(y[:, :2]).view(np.uint64).ravel()
        depths = y[:, 2].copy() if y.shape[1] == 3 else None

        def job(lists: Array, rows: slice, pull: Array) -> Callable:
            edges = lists, columns, weights
            return partial(attract, planar, depths, *edges, rows.start, rows.stop, pull)

        weak = [job(starts[n:], rows, self.weak) for rows in weak_parts]
        return weak + [job(starts, rows, self.strong) for rows in self.parts]

    def _solve_mesh(self, y: Array) -> float:
        self.extent = _extent(y)
        return self.mesh.solve(y, self.extent)

    def _repel(
        self, y: Array, angle: float, others: list[Callable]
    ) -> tuple[float, bool]:
        """Compute the push, beside other jobs.

        Return the sum of w, and whether the push is yet to be read off the mesh.
        """
        n = len(y)
        if y.shape[1] == 2 and n > MIN_MESH_ROWS:
            # The last extent will do for the choice, which then holds up no thread.
            low, high = _extent(y) if self.extent is None else self.extent
            # The grid costs by the area of the map, and the tree by the rows.
            if np.prod(high - low + 8) < AREA_PER_ROW * n:
                return self._run([partial(self._solve_mesh, y), *others])[0], True
        self.extent = None
        angle = angle if n > MAX_ALL_PAIRS else 0.0
        self._run(self.tree.jobs(y, angle, self.push, self.n_threads) + others)
        return self.tree.total(), False

    def update_forces(
        self, y: Array, exaggeration: float, then: Callable = lambda *_: None
    ) -> tuple[float, float]:
        """Compute the forces at ``y``; return the factors of the pull and the push.

        The gradient is the first times ``strong + weak``, less the second times
        ``push``. ``then`` gets each share of the rows and both factors, on the thread
        that has just finished their forces.
        """
        total, is_on_mesh = self._repel(y, ANGLE, self._attraction_jobs(y))
        factor = 2 * (self.dof + 1) / self.dof
        factors = factor * exaggeration, factor / total

        def finish(rows: slice) -> None:
            if is_on_mesh:
                self.mesh.read(rows, self.push)
            then(rows, *factors)

        self._run([partial(finish, rows) for rows in self.shares])
        return factors

    def fetch_strays(self, y: Array) -> None:
        """Move to the mean of its neighbors each row that lies far from all of them.

        Long steps throw off a few rows with many edges. They cannot return, for the
        pull fades with the distance and other groups stand in the way.
        """
        n, (starts, columns, weights) = len(y), self.P
        # One product with these sums y, its square and the weights over the neighbors.
        powers = np.column_stack([y, np.square(y).sum(axis=1), np.ones(n, y.dtype)])

        def fetch(rows: slice) -> None:
            ends = starts[rows.start : rows.stop + 1]
            edges = slice(ends[0], ends[-1])
            lists = weights[edges], columns[edges].view(np.int32), ends - ends[0]
            sums = sp.csr_matrix(lists, shape=(len(ends) - 1, n)) @ powers
            has_edges = sums[:, -1] > 0
            means = sums[:, :-1] / np.where(has_edges, sums[:, -1], 1)[:, None]
            centers = means[:, :-1]
            variances = (means[:, -1] - np.square(centers).sum(axis=1)).clip(0)
            distances = np.linalg.norm(y[rows] - centers, axis=1)
            is_stray = has_edges & (distances > STRAY * (np.sqrt(variances) + 1))
            y[rows][is_stray] = centers[is_stray]

        self._run([partial(fetch, rows) for rows in slices(n, 2**14)])

    def divergence(self, y: Array) -> float:
        """Return the divergence at ``y``."""
        n, (starts, columns, weights) = len(y), self.P

        axes = np.ascontiguousarray(y.T)

        def of_lists(lists: slice) -> float:
            edges = slice(starts[lists.start], starts[lists.stop])
            counts = np.diff(starts[lists.start : lists.stop + 1])
            rows, others = (
                np.arange(lists.start, lists.stop) % n,
                columns[edges].astype(np.intp),
            )
            squared = sum(
                np.square(x[rows].repeat(counts) - x.take(others)) for x in axes
            )
            # p / w, where w is (1 + squared / dof) ** -((dof + 1) / 2).
            p, inverse = weights[edges], 1 + squared / self.dof
            ratios = p * inverse if self.dof == 1 else p * inverse * np.sqrt(inverse)
            return float(np.sum(p * np.log(ratios), dtype=np.float64))

        terms = self._run([partial(of_lists, part) for part in slices(2 * n, 2048)])
        # With q = w / Z and P summing to 1, that is the sum of p log(p / w), and log Z.
        self.extent = None
        return sum(terms) + math.log(self._repel(y, FINE_ANGLE, [])[0])


def _center(y: Array) -> None:
    """Move the map to the origin, where float32 can part its rows if it has shrunk."""
    for column in y.T:
        column -= column.mean(dtype=np.float64)


def descend(
    objective: Objective,
    y: Array,
    phase: Phase,
    learning_rate: float | None = None,
    anchor: Anchor | None = None,
    advance: Callable = lambda: None,
) -> int:
    """Move ``y`` in place, and return the steps. An axis that is all 0 stays so."""
    velocity, gains = np.zeros_like(y), np.ones_like(y)
    is_line = not y[:, 1].any()
    if phase.fetches_strays and anchor is None:  # which itself holds rows near
        objective.fetch_strays(y)

    def take_step(
        rate: float, size: float, rows: slice, pull: float, push: float
    ) -> None:
        if anchor is not None:
            gaps = anchor.places[rows] * size - y[rows]
            objective.push[rows] += gaps * (anchor.stiffness / push)
        if is_line:  # which a mesh would leave by its rounding
            objective.push[rows, 1] = 0
        forces = objective.strong, objective.weak, objective.push
        move(
            y[rows].ravel(),
            y.shape[1],
            tuple(force[rows].ravel() for force in forces),
            rate * pull,
            rate * push,
            phase.momentum,
            velocity[rows].ravel(),
            gains[rows].ravel(),
        )

    n_steps = 0
    for n_steps, exaggeration in enumerate(phase.exaggerations, start=1):
        # scikit-learn's automatic rate, but at the exaggeration of this step.
        rate = learning_rate or phase.stride * len(y) / (4 * exaggeration)
        size = 0.0
        if anchor is not None:  # whose places have the length one
            size = float(np.linalg.norm(y))
            rate /= 1 + 2 * rate * anchor.stiffness  # or a stiff one would swing
        objective.update_forces(y, exaggeration, partial(take_step, rate, size))
        if n_steps % 10 == 1 or len(y) <= MAX_ALL_PAIRS:
            _center(y)
        advance()
    _center(y)
    return n_steps


def separate_collapsed(
    objective: Objective, y: Array, anchor: Anchor | None, rng: np.random.Generator
) -> None:
    """Move apart the rows of a small map, if some have come to rest on one point.

    Among few rows, or with few neighbors, the divergence hardly changes as a close pair
    shrinks to nothing, and the early phase has shrunk it. With a weaker pull the map
    grows until its kernel is a power law, under which no distance is free to vanish.
    """
    if len(y) < 3 or pdist(y).min() > COLLAPSED:
        return
    y += (COLLAPSED * rng.normal(size=y.shape) * y.any(axis=0)).astype(y.dtype)
    descend(objective, y, Phase([WEAK_PULL] * EARLY_STEPS), anchor=anchor)
