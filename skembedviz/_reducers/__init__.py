"""Running any estimator or Pipeline, and choosing what to score it against."""

from .chain import Chain, Vectorizer
from .checks import check_reducer
from .embedding import Embedded, embed
from .nested import is_nested, truncated
from .reference import REFERENCES
from .steps import (
    flatten,
    parameters,
    protected,
    requires_target,
    resizable_step,
    with_dimension,
)

__all__ = [
    "REFERENCES",
    "Chain",
    "Embedded",
    "Vectorizer",
    "check_reducer",
    "embed",
    "flatten",
    "is_nested",
    "parameters",
    "protected",
    "requires_target",
    "resizable_step",
    "truncated",
    "with_dimension",
]
