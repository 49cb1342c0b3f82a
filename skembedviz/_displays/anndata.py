"""The parts of an AnnData, which is read by its attributes and never imported."""

from collections.abc import Mapping
from typing import Any

from .._analysis import Features
from .._utils import check_matrix

USUAL_INPUT = "X_pca"
MAX_PLAIN_GENES = 50  # up to so many, scanpy searches ``X`` itself and not its PCA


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


def _recorded_parameters(adata: Any, basis: str | None) -> Mapping[str, Any]:
    """Return what scanpy recorded of the input of a map; nothing if it is unknown."""
    method = None if basis is None else basis.removeprefix("X_")
    if method in (None, "pca"):
        return {}
    # Its t-SNE searches for itself; UMAP and the others start from its neighbors.
    entry = getattr(adata, "uns", {}).get("tsne" if method == "tsne" else "neighbors")
    return (entry or {}).get("params") or {}


def input_rows(
    adata: Any, use_rep: str | None, basis: str | None
) -> tuple[Any, str, Any]:
    """Return what a map of the cells is made from, its name, and its metric."""
    params = _recorded_parameters(adata, basis)
    key, n_pcs = params.get("use_rep"), params.get("n_pcs")
    if key is None:
        is_plain = params and (n_pcs == 0 or adata.shape[1] <= MAX_PLAIN_GENES)
        key = USUAL_INPUT if USUAL_INPUT in adata.obsm and not is_plain else "X"
    if use_rep is not None and key not in (use_rep, f"X_{use_rep}"):
        key, n_pcs, params = use_rep, None, {}  # of which the record says nothing
    metric = params.get("metric") or "euclidean"
    if key == "X":
        return _loaded(adata.X, "adata.X"), "adata.X", metric
    argument = "use_rep" if use_rep else "The use_rep that uns records"
    rows = representation(adata, key, argument)
    if n_pcs and n_pcs < rows.shape[1]:
        first = rows.iloc[:, :n_pcs] if hasattr(rows, "iloc") else rows[:, :n_pcs]
        return first, f"the first {n_pcs} columns of {key}", metric
    return rows, key, metric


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
