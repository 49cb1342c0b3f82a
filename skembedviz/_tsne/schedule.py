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
