"""Comparing each row's neighborhood in two spaces, block by block."""

import math
from typing import Any

import numpy as np

from .._utils.blocks import run_blocks, single_threaded_blas, slices
from .._utils.validation import Array
from ._ranks import MAX_ROWS, TIE, ExactBlock
from ._screening import Crowded, Screen, ScreenedBlock
from ._spaces import Space

PAIRS_PER_TASK = 2**23
PAIRS_AT_ONCE = 2**21  # ranked at a time, which bounds the temporaries
SPEARMAN_PAIRS = 50_000


def _rows_per_block(n_columns: int) -> int:
    """Return enough rows for BLAS to run at speed, within about 40 MB."""
    return int(np.clip(5_000_000 // n_columns, 16, 512))


class _Ranker:
    """Neighbors and ranks in one space, for the rows of a task, a few at a time.

    It uses the screen until that proves crowded. The results are the same.
    """

    def __init__(
        self, space: Space, screen: Screen | None, rows: Array, size: int
    ) -> None:
        self.space, self.screen, self.rows, self.size = space, screen, rows, size
        self.buffer = np.empty(size * len(space))
        self.held = slice(0, 0)

    def move_to(self, part: slice) -> None:
        """Turn to these rows, computing ``size`` more rows of distances if needed."""
        if part.stop > self.held.stop:
            rows, n = self.rows[part.start : part.start + self.size], len(self.space)
            out = self.buffer.view("f4" if self.screen else "f8")[
                : len(rows) * n
            ].reshape(-1, n)
            if self.screen:
                self.D = self.screen.block(rows, out)
            else:
                self.D = self.space.block(rows, slice(0, n), out)
            self.D[np.arange(len(rows)), rows] = np.inf
            self.held = slice(part.start, part.start + len(rows))
        D = self.D[part.start - self.held.start : part.stop - self.held.start]
        self.part = part
        self.block = (
            ScreenedBlock(D, self.rows[part], self.screen, self.space)
            if self.screen
            else ExactBlock(D)
        )

    def ask(self, question: str, *arguments: Any) -> Array:
        """Call a method of the current block."""
        try:
            return getattr(self.block, question)(*arguments)
        except Crowded:
            self.screen, self.held = None, slice(0, 0)
            self.move_to(self.part)
            return self.ask(question, *arguments)


def _among(columns: Array, others: Array, n: int) -> Array:
    """Tell which of each row's ``columns`` are among its ``others``."""
    offsets = np.arange(len(columns))[:, None] * n
    known, asked = np.sort(others + offsets, axis=None), columns + offsets
    return known.take(np.searchsorted(known, asked), mode="clip") == asked


def _compare(x: _Ranker, y: _Ranker, k: int) -> tuple[Array, ...]:
    on_map = y.ask("nearest", k + 1)
    map_distances = y.ask("distances", on_map)
    n_tied = (map_distances[:, :k] >= map_distances[:, k:] * (1 - TIE)).sum(axis=1)
    on_map, n = on_map[:, :k], len(x.space)
    every = np.ones(on_map.shape, dtype=bool)
    intrusion = np.maximum(x.ask("ranks", on_map, every) - k, 0).sum(axis=1)
    in_input = x.ask("nearest", k)
    missed = ~_among(in_input, on_map, n)
    extrusion = np.maximum(y.ask("ranks", in_input, missed) - k, 0).sum(axis=1)
    return intrusion, extrusion, k - missed.sum(axis=1), n_tied, in_input


def _compare_task(
    rows: Array,
    x: Space,
    y: Space,
    x_screen: Screen | None,
    y_screen: Screen | None,
    k: int,
) -> list[tuple[Array, ...]]:
    size = min(_rows_per_block(len(x)), len(rows))
    few = int(np.clip(PAIRS_AT_ONCE // len(x), 1, min(size, MAX_ROWS)))
    few = size // math.ceil(size / few)  # so that the parts of a block are even
    # A map has so few columns that BLAS needs no more rows than are ranked at once.
    rankers = (
        _Ranker(x, x_screen, rows, size - size % few),
        _Ranker(y, y_screen, rows, few),
    )
    results = []
    for part in slices(len(rows), few):
        for ranker in rankers:
            ranker.move_to(part)
        results.append(_compare(*rankers, k))
    return results


def compare_neighborhoods(
    x: Space, y: Space, rows: Array, k: int, n_jobs: int | None, verbose: bool
) -> list[Array]:
    """Compare the ``k`` neighbors of ``rows`` in the input ``x`` and the map ``y``.

    Returns, for each row: by how much the input ranks of its map neighbors exceed
    ``k`` in all; the same the other way round; how many neighbors are shared; how
    many map neighbors are tied with a row that is not one; its input neighbors.
    """
    size = _rows_per_block(len(x))
    size *= max(PAIRS_PER_TASK // (size * len(x)), 1)
    tasks = [rows[task] for task in slices(len(rows), size)]
    results = run_blocks(
        _compare_task,
        tasks,
        x,
        y,
        Screen.of(x),
        Screen.of(y),
        k,
        n_jobs=n_jobs,
        verbose=verbose,
        label="Scores",
    )
    parts = [part for task in results for part in task]
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


def distance_spearman(x: Space, y: Space) -> float:
    """Return the rank correlation of distances, within groups of shuffled rows.

    Many small groups bring in more rows than one large one with as many pairs.
    """
    n = len(x)
    n_groups = int(np.clip(n * n // (2 * SPEARMAN_PAIRS), 1, 25))
    size = min(n // n_groups, int((2 * SPEARMAN_PAIRS / n_groups) ** 0.5) + 1)
    upper = np.triu_indices(size, 1)
    sides = []
    for space in (x, y):
        with single_threaded_blas():
            pairs = [space.block(g, g)[upper] for g in slices(n_groups * size, size)]
        values, inverse = np.unique(np.concatenate(pairs), return_inverse=True)
        levels = np.append(0, np.cumsum(values[1:] > values[:-1] * (1 + TIE)))
        if levels[-1] == 0:
            return float("nan")
        counts = np.bincount(levels[inverse])
        sides.append((np.cumsum(counts) - counts / 2)[levels[inverse]])  # mean ranks
    return float(np.corrcoef(sides)[0, 1])
