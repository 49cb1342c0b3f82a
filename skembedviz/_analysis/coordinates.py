"""The columns of an embedding that are drawn, and its rows that cannot be."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._utils import Array, MatrixLike, check_container, check_matrix, dense


def check_embedding(
    embedding: Any, components: Sequence[int] = (0, 1)
) -> tuple[Array, Array | None]:
    """Return a map as floats, and the positions of its finite rows if not all are."""
    check_container(embedding, "embedding")
    if np.ndim(embedding) == 1:
        embedding = np.asarray(embedding)[:, None]
    embedding = dense(check_matrix(embedding, "embedding", finite=False))
    if embedding.shape[1] <= max(components):
        raise ValueError(
            f"The embedding has {embedding.shape[1]} column(s), too few for "
            f"components={tuple(components)}. Pass a reducer with "
            f"n_components={max(components) + 1} or more (LDA gives at most one "
            "fewer than there are classes)."
        )
    if embedding.dtype not in (np.float32, np.float64):
        embedding = embedding.astype(float)
    finite = np.isfinite(embedding)
    if finite.all():
        return embedding, None
    rows = np.flatnonzero(finite.all(axis=1))
    if len(rows) == 0:
        raise ValueError("Every row of the embedding has NaN or infinity.")
    return embedding, rows


def drawn_points(embedding: MatrixLike, components: Sequence[int]) -> Array:
    """Return these columns, with NaN throughout each row that is left out."""
    embedding, finite = check_embedding(embedding, components)
    columns = list(components)
    if finite is None:
        is_whole = columns == list(range(embedding.shape[1]))
        return embedding if is_whole else embedding[:, columns]
    points = np.full((len(embedding), len(columns)), np.nan)
    points[finite] = embedding[finite][:, columns]
    return points
