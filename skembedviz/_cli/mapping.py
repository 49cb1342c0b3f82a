"""The work of ``skembedviz map``: choose the steps, and call a Display."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import matplotlib
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from .._displays import DriftDisplay, EmbeddingDisplay
from .._reducers import make_table_encoder
from .._scene import caption_lines
from .._tsne import FastTSNE
from .._utils import n_rows
from .outputs import check_outputs, check_size, write
from .script import Script, keywords
from .sources import Source, read_source, refuse_options

READY_MAPS = ("X_umap", "X_tsne")  # of an AnnData
FEW_TEXTS = 500  # among which a word that occurs once is kept
UNSPACED = 0.05  # share of spaces, below which texts are read by their characters


def _tsne(arguments: Namespace, has_texts: bool) -> FastTSNE:
    metric = arguments.metric or ("cosine" if has_texts else "euclidean")
    verbose = not arguments.quiet
    return FastTSNE(
        metric=metric, n_jobs=-1, random_state=arguments.seed, verbose=verbose
    )


def _text_steps(texts: list[str], seed: int) -> list[BaseEstimator]:
    some = "".join(texts[:: len(texts) // 1000 + 1])
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    if some.count(" ") < UNSPACED * len(some):
        vectorizer.set_params(analyzer="char", ngram_range=(1, 3), stop_words=None)
    if len(texts) <= FEW_TEXTS:
        return [vectorizer]
    vectorizer.set_params(min_df=2, max_df=0.5)
    n_words = len(
        TfidfVectorizer(**vectorizer.get_params()).fit(texts[:5000]).vocabulary_
    )
    return [vectorizer, TruncatedSVD(100, random_state=seed)][: 1 + (n_words > 200)]


def _estimator(source: Source, arguments: Namespace) -> BaseEstimator:
    steps = []
    if source.kind == "texts":
        steps = _text_steps(source.X, arguments.seed)
    elif source.kind == "pixels":
        steps = [PCA(min(50, len(source.X)), random_state=arguments.seed)]
    elif source.kind == "table":
        steps = [make_table_encoder()]
    tsne = _tsne(arguments, "texts" in source.columns)
    return make_pipeline(*steps, tsne) if steps else tsne


def _tell_columns(display: Any, source: Source, script: Script) -> None:
    """Say which columns of a table shaped the map."""
    if source.table is None:
        return
    used = set(source.columns.values())
    if source.kind == "table":
        for kind, _, names in display.estimator_[0]["encoder"].transformers_:
            if kind != "remainder" and len(names):
                script.say(f"Mapped as {kind}: {', '.join(names)}.")
                used |= set(names)
    if others := [name for name in source.table if name not in used]:
        why = " (ids, free text, lists or constant)" * (source.kind == "table")
        script.say(f"Left out of the map{why}: {', '.join(others)}.")


def _of_cells(arguments: Namespace, script: Script, params: dict[str, Any]) -> Any:
    refuse_options(
        arguments, ("text", "image", "id", "x", "y", "model", "against"), "with .h5ad"
    )
    import anndata

    adata = anndata.read_h5ad(arguments.input)
    script.add(f"adata = anndata.read_h5ad({str(arguments.input)!r})", "import anndata")
    check_size(adata.n_obs, False, arguments.output)
    basis = next((key for key in READY_MAPS if key in adata.obsm), None)
    script.say(
        f"Read {adata.n_obs:,} cells; "
        + (f"scoring {basis}." if basis else "mapping them.")
    )
    params |= {"basis": basis, "use_rep": arguments.vector, "y": arguments.label}
    params |= {
        "metric": arguments.metric or "euclidean",
        "random_state": arguments.seed,
    }
    script.add(f"display = EmbeddingDisplay.from_anndata(adata{keywords(params)})")
    return EmbeddingDisplay.from_anndata(adata, verbose=not arguments.quiet, **params)


def _of_ready_map(
    source: Source, arguments: Namespace, script: Script, params: dict[str, Any]
) -> Any:
    assert source.table is not None
    axes = [arguments.x, arguments.y]
    params |= {"metric": _tsne(arguments, "texts" in source.columns).metric}
    if source.X is None:
        script.say("The map has no scores. --vector names what it was made from.")
    script.add(f"X = {source.code}")
    rest = f"X=X, data=table{keywords(params)}"
    script.add(f"display = EmbeddingDisplay.from_embedding(table[{axes}], {rest})")
    return EmbeddingDisplay.from_embedding(
        source.table[axes], X=source.X, data=source.table, **params
    )


def _of_rows(arguments: Namespace, script: Script, params: dict[str, Any]) -> Any:
    source = read_source(arguments.input, arguments, "table", script)
    sources = [source]
    if arguments.against is not None:
        sources.insert(0, read_source(arguments.against, arguments, "old", script))
        if sources[0].kind != source.kind or sources[0].columns != source.columns:
            raise ValueError(
                f"{arguments.against} does not hold the same kind of rows."
            )
    n = sum(n_rows(each.X if each.table is None else each.table) for each in sources)
    check_size(n, "images" in source.columns, arguments.output)
    params |= source.columns
    if arguments.x is not None:
        return _of_ready_map(source, arguments, script, params)
    model = _estimator(source, arguments)
    if isinstance(model, FastTSNE):
        params["metric"] = model.metric
    script.add(f"model = {script.source_of(model)}")
    names = ["X_old", "X"][-len(sources) :]
    for name, each in zip(names, sources, strict=True):
        script.add(f"{name} = {each.code}")
    cls: Any = EmbeddingDisplay
    data, data_code = source.table, "table"
    if arguments.against is not None:
        cls, data, data_code = (
            DriftDisplay,
            (sources[0].table, source.table),
            "(old, table)",
        )
    if source.table is None:
        data, data_code = None, "None"
    call = f"{cls.__name__}.from_estimator(model, {', '.join(names)}, data={data_code}"
    script.add(f"display = {call}{keywords(params)})")
    inputs = [each.X for each in sources]
    display = cls.from_estimator(
        model, *inputs, data=data, verbose=not arguments.quiet, **params
    )
    _tell_columns(display, source, script)
    return display


def _check_arguments(arguments: Namespace) -> None:
    if (arguments.x is None) != (arguments.y is None):
        raise ValueError("A ready map needs both --x and --y. For labels, use --label.")
    if arguments.x is not None:
        refuse_options(arguments, ("against",), "with a ready map")
    if arguments.model is not None and (arguments.text is None or arguments.vector):
        raise ValueError(
            "--model embeds the column that --text names, in place of --vector."
        )
    inputs = [path for path in (arguments.input, arguments.against) if path is not None]
    for path in inputs:
        path.stat()
    arguments.output = arguments.output or [
        Path(f"{arguments.input.resolve().stem}.html")
    ]
    check_outputs(arguments.output, inputs)


def run(arguments: Namespace) -> None:
    """Read, map, write, and tell."""
    _check_arguments(arguments)
    matplotlib.use("agg")
    script = Script(arguments.quiet)
    params = {"name": arguments.input.resolve().name, "n_jobs": -1}
    is_cells = arguments.input.suffix.lower() == ".h5ad"
    display = (_of_cells if is_cells else _of_rows)(arguments, script, params)
    script.imports.add(f"from skembedviz import {type(display).__name__}")
    script.say("\n".join(["", *caption_lines(display.statements_), ""]))
    # A page computes more than a table asks for, which must not change the table.
    for path in sorted(
        arguments.output, key=lambda path: path.suffix.lower() == ".html"
    ):
        write(display, path, script)
        script.say(f"Wrote {path}.")
    script.say(f"\nThe same in Python:\n\n{script}")
