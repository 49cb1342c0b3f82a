"""A uniform sample of a stream of rows."""

from typing import Any

import numpy as np
import scipy.sparse as sp

from .._utils import Array, Matrix, is_sparse
from .hashing import hash_integers
from .search import Trial


class StreamSample:
    """The ``size`` rows whose positions have the smallest hashes; None keeps all.

    The sample depends on the seed and the number of rows alone, not on how they are
    cut into chunks. Rows that may belong to it are set aside, and sifted only once
    they are twice too many, so a chunk costs in proportion to its own size.
    """

    def __init__(self, size: int | None, seed: int) -> None:
        self.size, self.seed = size, seed
        self.n_seen = self.n_held = 0
        self.cutoff = np.uint64(2**64 - 1)
        self.pieces: list[tuple[Array, Matrix]] = []
        self.report: Trial | None = None  # of the rows so far, once read

    def __getstate__(self) -> dict[str, Any]:
        # What is stored does not depend on whether the report has been read.
        return vars(self) | {"report": None}

    def add(self, X: Matrix) -> None:
        """Take in the next rows of the stream."""
        positions = self.n_seen + np.arange(X.shape[0])
        keep = self._smallest(positions)
        if len(keep):
            self.pieces.append((positions[keep], X[keep]))
        self.n_seen += len(positions)
        self.n_held += len(keep)
        self.report = None
        if self.size is not None and self.n_held > 2 * self.size:
            self.pieces = [self.read()]
            self.n_held = self.size
            self.cutoff = hash_integers(self.pieces[0][0], self.seed).max()

    def _smallest(self, positions: Array) -> Array:
        keys = hash_integers(positions, self.seed)
        cutoff = self.cutoff
        if self.size is not None and len(keys) > self.size:
            cutoff = min(cutoff, np.partition(keys, self.size - 1)[self.size - 1])
        return np.flatnonzero(keys <= cutoff)

    def read(self) -> tuple[Array, Matrix]:
        """Return the positions of the sampled rows in the stream, and those rows."""
        positions = np.concatenate([piece[0] for piece in self.pieces])
        parts = [piece[1] for piece in self.pieces]
        if any(map(is_sparse, parts)):
            rows = sp.vstack([sp.csr_array(part) for part in parts], format="csr")
        else:
            rows = np.concatenate([np.asarray(part) for part in parts])
        keep = self._smallest(positions)
        return positions[keep], rows[keep]
