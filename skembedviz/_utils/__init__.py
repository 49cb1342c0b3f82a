"""Helpers that know nothing of projections, scores or figures."""

from .blas import single_threaded_blas
from .blocks import run_blocks, slices
from .columns import Constants, log_spread, magnitude, row_blocks, times_power_of_two
from .compiled import kernel
from .fitting import listed_attributes, unchanged_on_error
from .lemma import jl_min_dim
from .progress import progress
from .rows import (
    dense,
    is_constant,
    is_lazy,
    n_rows,
    output_dtype,
    read_only,
    sample_rows,
    take_rows,
)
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
    "Array",
    "ColumnLike",
    "Constants",
    "Matrix",
    "MatrixLike",
    "Seed",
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
    "jl_min_dim",
    "kernel",
    "listed_attributes",
    "log_spread",
    "magnitude",
    "make_rng",
    "n_rows",
    "output_dtype",
    "progress",
    "read_only",
    "row_blocks",
    "run_blocks",
    "sample_rows",
    "single_threaded_blas",
    "slices",
    "take_rows",
    "times_power_of_two",
    "unchanged_on_error",
]
