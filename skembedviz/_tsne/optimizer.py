"""Gradient descent on the Kullback-Leibler divergence of t-SNE, and its schedule.

Van der Maaten and Hinton, "Visualizing data using t-SNE" (2008).
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from .._utils import Array, slices
from .affinities import Edges
from .initialization import Anchor
from .kernels import attract, move
from .repulsion import MeshRepulsion, TreeRepulsion

FULL_STEPS = 750  # the default of ``max_iter``, which the counts below are for
EARLY_STEPS = 250
MAX_PLAIN_ROWS = 5000  # among so few, steps are cheap and long ones overshoot

WEAK_TURNS = 8  # steps in which the pull of all weak edges is brought up to date
ANGLE = 0.5  # under which a group of rows acts as one
FINE_ANGLE = 0.1  # the same, for the divergence that is reported
MAX_ALL_PAIRS = 300  # rows, up to which each acts alone
MIN_THREADED_ROWS = 3000
MIN_PART = 1500  # rows whose pull is worth a call of its own
MIN_GATHERED = 16_000  # rows whose push is worth a thread of its own
COLLAPSED = 0.01  # a distance on the map, whose kernel has the width 1
WEAK_PULL = 0.7  # in place of an exaggeration
AREA_PER_ROW = 1.0  # a flat map with more than this is faster by tree than by mesh


class Phase(NamedTuple):
    """Some steps, which start at rest."""

    exaggerations: Array  # of each step
    stride: float = 1.0  # a factor on the automatic learning rate
    momentum: float = 0.8


def plain_phases(max_iter: int, early: float | None, late: float) -> list[Phase]:
    """Return all ``max_iter`` steps; with no ``early`` exaggeration, the late ones."""
    n_early = min(EARLY_STEPS, max_iter // 3)
    first = [] if early is None else [Phase(np.full(n_early, early))]
    return [*first, Phase(np.full(max_iter - n_early, late))]


def _rest(max_iter: int, late: float) -> Phase:
    return Phase(np.full(max(20 * max_iter // FULL_STEPS, 1), late), momentum=0.7)


def warm_phases(max_iter: int, late: float, change: float) -> list[Phase]:
    """Return the few steps that a large map needs once it has grown.

    ``change`` is the share of its rows that are new or gone, up to 1.
    """
    n_long = round(min(400 * max(change - 0.1, 0), 160)) * max_iter // FULL_STEPS
    return [Phase(np.full(n_long, late), stride=2, momentum=0.9), _rest(max_iter, late)]


def quick_phases(
    max_iter: int, early: float, late: float, is_random: bool
) -> list[Phase]:
    """Return a third as many steps, in which a large map reaches the same divergence.

    Such a map spends most plain steps on growing, which long ones do sooner. The
    exaggeration fades, or groups would burst and tear. Short steps end the jitter.
    """

    def count(steps: int) -> int:
        return steps * max_iter // FULL_STEPS

    n_early = min(EARLY_STEPS, count(EARLY_STEPS if is_random else 60))
    return [
        Phase(np.full(n_early, early)),
        Phase(np.geomspace(early, late, count(50)), momentum=0.9),
        Phase(np.full(count(110), late), stride=4, momentum=0.93),
        _rest(max_iter, late),
    ]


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

    def _repel(self, y: Array, angle: float, other_jobs: list[Callable]) -> float:
        """Compute the push, beside other jobs, and return the sum of w."""
        n, extent = len(y), _extent(y)
        # The grid costs by the area of the map, and the tree by the rows.
        area = float(np.prod(extent[1] - extent[0] + 8))
        if y.shape[1] == 2 and n > 2000 and area < AREA_PER_ROW * n:
            total = self._run([partial(self.mesh.solve, y, extent), *other_jobs])[0]
            shares = slices(n, max(math.ceil(n / self.n_threads), MIN_GATHERED))
            self._run([partial(self.mesh.read, rows, self.push) for rows in shares])
            return total
        angle = angle if n > MAX_ALL_PAIRS else 0.0
        self._run(self.tree.jobs(y, angle, self.push, self.n_threads) + other_jobs)
        return self.tree.total()

    def update_forces(self, y: Array, exaggeration: float) -> tuple[float, float]:
        """Compute the forces at ``y``; return the factors of the pull and the push.

        The gradient is the first times ``strong + weak``, less the second times
        ``push``.
        """
        total = self._repel(y, ANGLE, self._attraction_jobs(y))
        factor = 2 * (self.dof + 1) / self.dof
        return factor * exaggeration, factor / total

    def divergence(self, y: Array) -> float:
        """Return the divergence at ``y``."""
        n, (starts, columns, weights) = len(y), self.P

        def of_lists(lists: slice) -> float:
            edges = slice(starts[lists.start], starts[lists.stop])
            counts = np.diff(starts[lists.start : lists.stop + 1])
            gaps = y[np.arange(lists.start, lists.stop) % n].repeat(counts, axis=0)
            gaps -= y.take(columns[edges], axis=0)
            p, squared = weights[edges], np.square(gaps) @ np.ones(y.shape[1], "f4")
            log_w = -(self.dof + 1) / 2 * np.log1p(squared / self.dof)
            return float(np.sum(p * (np.log(p) - log_w), dtype=np.float64))

        terms = self._run([partial(of_lists, part) for part in slices(2 * n, 2048)])
        # With q = w / Z and P summing to 1, that is the sum of p log(p / w), and log Z.
        return sum(terms) + math.log(self._repel(y, FINE_ANGLE, []))


def descend(
    objective: Objective,
    y: Array,
    phase: Phase,
    learning_rate: float | None = None,
    anchor: Anchor | None = None,
    advance: Callable = lambda: None,
) -> None:
    """Move ``y`` in place. An axis along which all rows are at 0 stays so."""
    velocity, gains = np.zeros(y.size, np.float32), np.ones(y.size, np.float32)
    is_line = not y[:, 1].any()
    forces = objective.strong.ravel(), objective.weak.ravel(), objective.push.ravel()
    last = len(phase.exaggerations) - 1
    for step, exaggeration in enumerate(phase.exaggerations.tolist()):
        # scikit-learn's automatic rate, but at the exaggeration of this step.
        rate = learning_rate or phase.stride * len(y) / (4 * exaggeration)
        pull, push = objective.update_forces(y, exaggeration)
        if anchor is not None:
            objective.push += (anchor.sized_like(y) - y) * (anchor.stiffness / push)
            rate /= 1 + 2 * rate * anchor.stiffness  # or a stiff one would swing
        if is_line:  # which a mesh would leave by its rounding
            objective.push[:, 1] = 0
        rates = rate * pull, rate * push, phase.momentum
        move(y.ravel(), y.shape[1], forces, *rates, velocity, gains)
        # Near the origin float32 can part the rows of a map that has shrunk.
        if step % 10 == 0 or step == last or len(y) <= MAX_ALL_PAIRS:
            for column in y.T:
                column -= column.mean(dtype=np.float64)
        advance()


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
    descend(objective, y, Phase(np.full(EARLY_STEPS, WEAK_PULL)), anchor=anchor)
