"""What the scores of every single row share, and their recall."""

from typing import NamedTuple

import numpy as np

from .._neighbors import NeighborGraph, are_among
from .._utils import Array


class RowScores(NamedTuple):
    """A score for each row, NaN where there is none."""

    values: Array
    neighbor_recall: float  # the share of true neighbors that they rest on


def recall_of_every_row(
    in_input: NeighborGraph, on_map: NeighborGraph, k: int
) -> RowScores:
    """Return the share of each row's ``k`` input neighbors that the map keeps."""
    true, input_recall = in_input.nearest_rows(k)
    shown, map_recall = on_map.nearest_rows(k)
    rows = in_input.order
    values = np.full(len(true), np.nan)
    if true.shape[1]:
        values[rows] = are_among(true[rows], shown[rows]).mean(axis=1)
    return RowScores(values, min(input_recall, map_recall))
