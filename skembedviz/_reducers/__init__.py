"""Running any estimator or Pipeline, and choosing what to score it against."""

from .adapters import adapt
from .chain import Chain, Vectorizer
from .column_kinds import CATEGORIES, KINDS, ColumnKinds, is_id, labels_identify
from .embedding import REFERENCES, Embedded, embed
from .running import check_reducer, fresh_clone
from .steps import (
    flatten,
    is_nested,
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
    "check_reducer",
    "embed",
    "flatten",
    "fresh_clone",
    "is_id",
    "is_nested",
    "labels_identify",
    "make_table_encoder",
    "parameters",
    "protected",
    "reads_column",
    "requires_target",
    "resizable_step",
    "truncated",
    "with_dimension",
]
