"""Comparing each row's neighborhood in two spaces, block by block."""

from typing import Any, Generic, TypeVar

import numpy as np

from .._utils import Array, run_blocks, slices
from .euclidean import EuclideanSpace
from .ranks import MAX_ROWS, TIE, ExactBlock, among
from .screening import Crowded, Screen, ScreenedBlock
from .spaces import Space
from .tree import Tree

PAIRS_PER_TASK = 10**7

SpaceT = TypeVar("SpaceT", bound=Space)


def _rows_per_block(n_columns: int) -> int:
    """Return enough rows for BLAS to run at speed, within about 40 MB."""
    return int(np.clip(5_000_000 // n_columns, 16, MAX_ROWS))


class _Ranker(Generic[SpaceT]):
    """Neighbors and ranks in one space, for a block of rows at a time.

    It uses the screen until that proves crowded. The results are the same.
    """

    def __init__(self, space: SpaceT, screen: Screen | None) -> None:
        self.space, self.screen = space, screen
        self.buffer = np.empty((0, 0))

    def move_to(self, rows: Array) -> None:
        """Compute the distances from these rows."""
        self.rows, n = rows, len(self.space)
        dtype = np.float32 if self.screen else np.float64
        if len(self.buffer) < len(rows) or self.buffer.dtype != dtype:
            self.buffer = np.empty((len(rows), n), dtype)
        D = self.buffer[: len(rows)]
        self.block: ScreenedBlock | ExactBlock
        if self.screen:
            D = self.screen.block(rows, D)
            self.block = ScreenedBlock(D, rows, self.screen, self.space)
        else:
            D = self.space.block(rows, slice(0, n), D)
            self.block = ExactBlock(D, rows)

    def ask(self, question: str, *arguments: Any) -> Any:
        """Call a method of the current block."""
        try:
            return getattr(self.block, question)(*arguments)
        except Crowded:
            self.screen = None
            self.move_to(self.rows)
            return self.ask(question, *arguments)


def _compare(
    x: _Ranker, y: _Ranker[EuclideanSpace], tree: Tree | None, k: int
) -> tuple[Array, ...]:
    if tree and (found := tree.nearest(y.space, y.rows, k + 1)):
        on_map, map_distances = found
    else:
        on_map = y.ask("nearest", k + 1)
        map_distances = y.space.entries(y.rows, on_map)
    n_tied = (map_distances[:, :k] >= map_distances[:, k:] * (1 - TIE)).sum(axis=1)
    on_map = on_map[:, :k]
    in_input, ranks = x.ask("nearest_and_ranks", k, on_map)
    missed = ~among(in_input, on_map, len(x.space))
    intrusion = np.maximum(ranks - k, 0).sum(axis=1)
    extrusion = np.maximum(y.ask("ranks", in_input, missed) - k, 0).sum(axis=1)
    return intrusion, extrusion, k - missed.sum(axis=1), n_tied, in_input


def _compare_task(
    rows: Array,
    x: Space,
    y: EuclideanSpace,
    x_screen: Screen | None,
    y_screen: Screen | None,
    tree: Tree | None,
    k: int,
) -> list[tuple[Array, ...]]:
    rankers = _Ranker(x, x_screen), _Ranker(y, y_screen)
    results = []
    for part in slices(len(rows), _rows_per_block(len(x))):
        for ranker in rankers:
            ranker.move_to(rows[part])
        results.append(_compare(*rankers, tree, k))
    return results


def compare_neighborhoods(
    x: Space, y: EuclideanSpace, rows: Array, k: int, n_jobs: int | None, verbose: bool
) -> list[Array]:
    """Compare the ``k`` neighbors of ``rows`` in the input ``x`` and the map ``y``.

    Returns, for each row: by how much the input ranks of its map neighbors exceed
    ``k`` in all; the same the other way round; how many neighbors are shared; how
    many map neighbors are tied with a row that is not one; its input neighbors.
    """
    size = _rows_per_block(len(x))
    size *= max(PAIRS_PER_TASK // (size * len(x)), 1)
    tree = Tree.of(y, len(rows))
    layout = tree.layout() if tree else np.arange(len(x))
    in_turn = np.argsort(np.argsort(layout)[rows])  # rows follow the layout too
    tasks = [rows[in_turn[task]] for task in slices(len(rows), size)]
    results = run_blocks(
        _compare_task,
        tasks,
        x,
        y,
        Screen.of(x, layout),
        Screen.of(y, layout),
        tree,
        k,
        n_jobs=n_jobs,
        verbose=verbose,
        label="Scores",
    )
    parts = [part for task in results for part in task]
    back = np.argsort(in_turn)
    return [np.concatenate(column)[back] for column in zip(*parts, strict=True)]
