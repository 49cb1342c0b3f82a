"""Helpers that know nothing of projections, scores or figures."""

from .blocks import (
    CACHE_LINE,
    aligned_empty,
    progress,
    run_blocks,
    single_threaded_blas,
    slices,
)
from .fitting import unchanged_on_error
from .rows import dense, is_constant, is_lazy, n_rows, sample_rows, take_rows
from .text import format_count, format_number, format_share
from .validation import (
    Array,
    ColumnLike,
    Matrix,
    MatrixLike,
    Seed,
    check_choice,
    check_count,
    check_fraction,
    check_matrix,
    check_positive,
    check_same_length,
    draw_seed,
    fixed_seed,
    make_rng,
)

__all__ = [
    "CACHE_LINE",
    "Array",
    "ColumnLike",
    "Matrix",
    "MatrixLike",
    "Seed",
    "aligned_empty",
    "check_choice",
    "check_count",
    "check_fraction",
    "check_matrix",
    "check_positive",
    "check_same_length",
    "dense",
    "draw_seed",
    "fixed_seed",
    "format_count",
    "format_number",
    "format_share",
    "is_constant",
    "is_lazy",
    "make_rng",
    "n_rows",
    "progress",
    "run_blocks",
    "sample_rows",
    "single_threaded_blas",
    "slices",
    "take_rows",
    "unchanged_on_error",
]
