"""The steps of t-SNE's descent: their exaggeration, their length and their momentum."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from .._utils import Array

FULL_STEPS = 750  # the default of ``max_iter``, which the counts below are for
EARLY_STEPS = 250
MAX_PLAIN_ROWS = 5000  # among so few, steps are cheap and long ones overshoot

WATCHED_STEPS = 5  # between two looks at the size of a map
OPEN = 0.1  # the spread from which a map has left its start, in widths of the kernel
SLOW_GROWTH = 1.2  # of the spread from one look to the next
RELIEF = 0.7  # a factor on an exaggeration under which the map does not open


class Phase(NamedTuple):
    """Some steps, which start at rest."""

    exaggerations: Iterable[float]  # of each step
    stride: float = 1.0  # a factor on the automatic learning rate
    momentum: float = 0.8
    fetches_strays: bool = False  # at its start, after steps that throw some rows off


def _held(exaggeration: float, n_steps: int) -> list[float]:
    return [exaggeration] * n_steps


def _fading(early: float, late: float, n_steps: int) -> list[float]:
    """Return exaggerations that fall evenly. After a sudden drop, groups would tear."""
    return np.geomspace(early, late, n_steps).tolist()


def plain_phases(max_iter: int, early: float | None, late: float) -> list[Phase]:
    """Return scikit-learn's two phases; without ``early``, only the late one."""
    n_early = min(EARLY_STEPS, max_iter // 3)
    first = [] if early is None else [Phase(_held(early, n_early))]
    return [*first, Phase(_held(late, max_iter - n_early))]


def small_phases(max_iter: int, early: float, late: float) -> list[Phase]:
    """Return as many steps as ``plain_phases``, which end at a lower divergence."""
    n_early = min(EARLY_STEPS, max_iter // 3)
    n_fading, n_rest = n_early // 5, (max_iter - n_early) // 10
    return [
        Phase(_held(early, n_early - n_fading)),
        Phase(_fading(early, late, n_fading)),
        Phase(_held(late, max_iter - n_early - n_rest), momentum=0.9),
        Phase(_held(late, n_rest)),
    ]


def _count(n_steps: float, max_iter: int) -> int:
    return round(n_steps) * max_iter // FULL_STEPS


def _rest(max_iter: int, late: float, stride: float) -> Phase:
    """Return the short steps that end the jitter of long ones."""
    steps = _held(late, max(_count(20, max_iter), 1))
    return Phase(steps, stride, momentum=0.7, fetches_strays=True)


def warm_phases(max_iter: int, late: float, change: float) -> list[Phase]:
    """Return the few steps that a large map needs once it has grown.

    ``change`` is the share of its rows that are new or gone, up to 1.
    """
    n_long = _count(min(400 * max(change - 0.1, 0), 160), max_iter)
    long = Phase(_held(late, n_long), stride=2, momentum=0.9)
    return [long, _rest(max_iter, late, stride=1)]


class Unfolding:
    """The early exaggerations of a large map ``y``, which go by how it moves.

    They end once the map has opened and hardly grows, for its groups have then formed.
    Rows without clear groups shrink to a point under a strong pull, so that is lowered
    until they open. A random start has no order yet, and takes all the steps.
    """

    def __init__(
        self, y: Array, max_iter: int, early: float, late: float, is_random: bool
    ) -> None:
        self.y, self.late, self.is_random = y, late, is_random
        self.n_steps = min(EARLY_STEPS, _count(EARLY_STEPS, max_iter))
        self.exaggeration = early

    def _spread(self) -> float:
        return float(self.y[:: len(self.y) // 2000 + 1].std(axis=0, dtype=float).max())

    def __iter__(self) -> Iterator[float]:
        before = self._spread()
        for step in range(1, self.n_steps + 1):
            yield self.exaggeration
            if step % WATCHED_STEPS or self.is_random:
                continue
            now = self._spread()
            if now < SLOW_GROWTH * before:
                if now > OPEN:
                    return
                if step > WATCHED_STEPS:  # in the first steps, only its noise shrinks
                    least = min(self.late, self.exaggeration)
                    self.exaggeration = max(RELIEF * self.exaggeration, least)
            before = now


def quick_phases(n_rows: int, max_iter: int, early: float, late: float) -> list[Phase]:
    """Return the few long steps that follow the ``Unfolding`` of a large map.

    Such a map spends most plain steps on growing, which a high momentum does sooner.
    Fewer rows get more steps: they cost little, and thin curves need them. So do more
    rows, whose map has farther to grow.
    """
    n_long = 70 * max((70_000 / n_rows) ** 0.25, (n_rows / 70_000) ** 0.12)
    return [
        Phase(_fading(early, late, _count(36, max_iter)), momentum=0.9),
        Phase(_held(late, _count(n_long, max_iter)), stride=4, momentum=0.95),
        _rest(max_iter, late, stride=2),
    ]
