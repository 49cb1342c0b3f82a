"""Embedding plots and random projections that measure how far they hold."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import exceptions, metrics
    from ._displays import (
        DistortionCurveDisplay,
        DistortionDisplay,
        DriftDisplay,
        EmbeddingComparisonDisplay,
        EmbeddingDisplay,
        NeighborRecallDisplay,
    )
    from ._inputs import embed_images, read_table, split_words
    from ._jl import JLCheckTransformer, JLProjection
    from ._reducers import make_table_encoder
    from ._tsne import FastTSNE

__version__ = "0.5.0"
__all__ = [
    "DistortionCurveDisplay",
    "DistortionDisplay",
    "DriftDisplay",
    "EmbeddingComparisonDisplay",
    "EmbeddingDisplay",
    "FastTSNE",
    "JLCheckTransformer",
    "JLProjection",
    "NeighborRecallDisplay",
    "embed_images",
    "exceptions",
    "make_table_encoder",
    "metrics",
    "read_table",
    "split_words",
]
_PACKAGES = {
    "FastTSNE": "._tsne",
    "JLCheckTransformer": "._jl",
    "JLProjection": "._jl",
    "embed_images": "._inputs",
    "make_table_encoder": "._reducers",
    "read_table": "._inputs",
    "split_words": "._inputs",
}


def __getattr__(name: str) -> Any:
    # All loads on first use, so that a Pipeline does not pay for matplotlib, nor the
    # command's --help for scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name in ("exceptions", "metrics"):
        return import_module(f".{name}", __name__)
    return getattr(import_module(_PACKAGES.get(name, "._displays"), __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
