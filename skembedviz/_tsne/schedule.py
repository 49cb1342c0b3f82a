"""How many steps the descent takes, and how long each is."""

from typing import NamedTuple

import numpy as np

from .._utils import Array

FULL_STEPS = 750  # the default of ``max_iter``, which the counts below are for
EARLY_STEPS = 250
MAX_PLAIN_ROWS = 5000  # among so few, steps are cheap and long ones overshoot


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


def quick_phases(
    max_iter: int, early: float | None, late: float, is_random: bool
) -> list[Phase]:
    """Return a third as many steps, in which a large map reaches the same divergence.

    Such a map spends most plain steps on growing, which long ones do sooner. The
    exaggeration fades, or groups would burst and tear. Short steps end the jitter.
    """

    def count(steps: int) -> int:
        return steps * max_iter // FULL_STEPS

    rest = Phase(np.full(max(count(20), 1), late), momentum=0.7)
    if early is None:  # the map has grown already
        return [Phase(np.full(count(40), late)), rest]
    n_early = min(EARLY_STEPS, count(EARLY_STEPS if is_random else 60))
    return [
        Phase(np.full(n_early, early)),
        Phase(np.geomspace(early, late, count(50)), momentum=0.9),
        Phase(np.full(count(110), late), stride=4, momentum=0.93),
        rest,
    ]
