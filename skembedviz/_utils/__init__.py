"""Helpers that know nothing of projections, scores or figures."""

from .blas import single_threaded_blas
from .blocks import run_blocks, slices
from .columns import Constants, log_spread, magnitude, row_blocks, times_power_of_two
from .compiled import kernel
from .fitting import listed_attributes, unchanged_on_error
from .label_arrays import (
    as_column,
    as_supervision,
    declared_classes,
    exact_array,
    factorize,
    is_missing,
    plain_value,
)
from .lemma import jl_min_dim
from .progress import progress
from .rows import (
    dense,
    is_constant,
    is_lazy,
    largest_first,
    n_rows,
    output_dtype,
    read_only,
    sample_groups,
    sample_rows,
    take_rows,
)
from .tables import as_frame, check_same_columns, column_names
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
    check_share,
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
    "as_column",
    "as_frame",
    "as_supervision",
    "check_choice",
    "check_count",
    "check_fraction",
    "check_matrix",
    "check_positive",
    "check_same_columns",
    "check_same_length",
    "check_share",
    "column_names",
    "declared_classes",
    "dense",
    "draw_seed",
    "exact_array",
    "factorize",
    "fixed_seed",
    "format_count",
    "format_number",
    "format_share",
    "is_constant",
    "is_lazy",
    "is_missing",
    "jl_min_dim",
    "kernel",
    "largest_first",
    "listed_attributes",
    "log_spread",
    "magnitude",
    "make_rng",
    "n_rows",
    "output_dtype",
    "plain_value",
    "progress",
    "read_only",
    "row_blocks",
    "run_blocks",
    "sample_groups",
    "sample_rows",
    "single_threaded_blas",
    "slices",
    "take_rows",
    "times_power_of_two",
    "unchanged_on_error",
]
