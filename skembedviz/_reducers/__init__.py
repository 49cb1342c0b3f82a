"""Running any estimator or Pipeline, and choosing what to score it against."""

from .adapters import adapt
from .chain import Chain, Vectorizer
from .column_kinds import (
    CATEGORIES,
    KINDS,
    ColumnKinds,
    is_id,
    labels_identify,
    plain_column,
)
from .embedding import REFERENCES, Embedded, embed
from .running import as_numbers, check_reducer, fresh_clone, needs_fit
from .steps import (
    flatten,
    is_nested,
    needs_column,
    parameters,
    protected,
    reads_column,
    requires_target,
    resizable_step,
    truncated,
    with_dimension,
)
from .table_encoder import make_table_encoder

__all__ = [
    "CATEGORIES",
    "KINDS",
    "REFERENCES",
    "Chain",
    "ColumnKinds",
    "Embedded",
    "Vectorizer",
    "adapt",
    "as_numbers",
    "check_reducer",
    "embed",
    "flatten",
    "fresh_clone",
    "is_id",
    "is_nested",
    "labels_identify",
    "make_table_encoder",
    "needs_column",
    "needs_fit",
    "parameters",
    "plain_column",
    "protected",
    "reads_column",
    "requires_target",
    "resizable_step",
    "truncated",
    "with_dimension",
]
