"""The fitted estimator behind a map, and whether the map is still its work."""

from typing import Any, NamedTuple

from .._reducers import Chain
from .._utils import Array, MatrixLike, are_equal, check_matrix, dense

N_LANDMARKS = 1000


def landmarks_of(embedding: MatrixLike) -> Array:
    """Return a copy of enough rows to tell if a map has been moved or replaced."""
    matrix = dense(check_matrix(embedding, "embedding", finite=False))
    return matrix[:: len(matrix) // N_LANDMARKS + 1].copy()


class Origin(NamedTuple):
    """The fitted steps, what they were given, and what they made of it."""

    chain: Chain
    given: Any  # X as the user passed it
    reference: MatrixLike
    reference_name: str | None  # None when the reference is ``given`` itself
    landmarks: Array

    def made_input(self, X: MatrixLike | None) -> bool:
        """Tell whether ``X`` is the reference, or at least no other one."""
        if X is None or X is self.reference:
            return True
        try:
            own = check_matrix(self.reference, "X", finite=False)
            return are_equal(own, check_matrix(X, "X", finite=False))
        except (ValueError, TypeError):
            return False

    def made_map(self, embedding: MatrixLike) -> bool:
        """Tell whether ``embedding`` is where the steps put the rows."""
        return are_equal(self.landmarks, landmarks_of(embedding))
