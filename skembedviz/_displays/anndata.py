"""The parts of an AnnData, which is read by its attributes and never imported."""

from typing import Any

from .._analysis import Features
from .._utils import check_matrix

USUAL_INPUT = "X_pca"


def check_anndata(adata: Any) -> None:
    """Raise unless ``adata`` looks like an AnnData."""
    if not all(hasattr(adata, name) for name in ("obs", "obsm", "var_names")):
        raise TypeError(f"adata must be an AnnData; got {type(adata).__name__}.")


def _loaded(matrix: Any, name: str) -> Any:
    """Return a matrix in memory, also that of a file opened with ``backed="r"``."""
    if matrix is None:
        raise ValueError(f"{name} is None. Pass use_rep, a key of adata.obsm.")
    return matrix.to_memory() if hasattr(matrix, "to_memory") else matrix


def representation(adata: Any, key: str, argument: str) -> Any:
    """Return the entry of ``obsm`` that ``key`` names, as scanpy reads it."""
    for name in (key, f"X_{key}"):
        if name in adata.obsm:
            return adata.obsm[name]
    raise ValueError(
        f"{argument}={key!r} is not in adata.obsm, which has {list(adata.obsm)}."
    )


def input_rows(adata: Any, use_rep: str | None) -> Any:
    """Return what a map of the cells is made from, and is scored against."""
    if use_rep is None and USUAL_INPUT in adata.obsm:
        use_rep = USUAL_INPUT
    if use_rep is None or use_rep == "X":
        return _loaded(adata.X, "adata.X")
    return representation(adata, use_rep, "use_rep")


def genes_of(adata: Any, layer: str | None, use_raw: bool | None) -> Features | None:
    """Return the expression of each gene, uncopied if it is dense or CSR."""
    if layer is not None and layer not in adata.layers:
        raise ValueError(
            f"layer={layer!r} is not in adata.layers, which has {list(adata.layers)}."
        )
    if use_raw and (layer is not None or adata.raw is None):
        raise ValueError("use_raw=True needs adata.raw, and no layer.")
    is_raw = use_raw is not False and layer is None and adata.raw is not None
    source = adata.raw if is_raw else adata
    values = source.X if layer is None else adata.layers[layer]
    if values is None or values.shape[1] == 0:
        return None
    matrix = check_matrix(_loaded(values, "adata.X"), "adata.X")
    # Of scaled values, those above zero are not those that are expressed.
    return Features(
        matrix, list(map(str, source.var_names)), has_shares=matrix.min() >= 0
    )
