"""Telling which rows are the very same. Pickles hold these, so they must not change."""

import hashlib
from itertools import pairwise

import numpy as np

from .._utils import Array, Matrix, is_sparse, row_blocks


def fingerprints(X: Matrix) -> Array:
    """Return 16 bytes for each row that equal rows share, whatever their format."""
    digests = []
    for block in row_blocks(X):
        if is_sparse(block):
            is_kept = block.data != 0
            columns, values = block.indices[is_kept], block.data[is_kept]
            ends = np.append(0, np.cumsum(is_kept))[block.indptr]
        else:
            is_kept = block != 0
            columns = np.broadcast_to(np.arange(X.shape[1]), block.shape)[is_kept]
            values, ends = block[is_kept], np.append(0, np.cumsum(is_kept.sum(axis=1)))
        where, what = columns.astype("<i8").tobytes(), values.astype("<f8").tobytes()
        digests += [
            hashlib.blake2b(where[a:b] + what[a:b], digest_size=16).digest()
            for a, b in pairwise((8 * ends).tolist())
        ]
    return np.array(digests, dtype="S16")
