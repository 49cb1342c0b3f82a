"""The work of ``skembedviz map``: choose the steps, and call a Display."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from .._analysis import KINDS, Findings
from .._displays import DriftDisplay, EmbeddingDisplay
from .._inputs import Format, Sheet, Tables, split_words
from .._reducers import make_table_encoder
from .._scene import MapOptions, caption_lines
from .._tsne import FastTSNE
from .columns import find_columns
from .outputs import OwnColumns, check_outputs, check_size, wants_page, write
from .predictions import Errors, add_errors, tell_errors
from .sources import Source, read_source, refuse_options
from .terminal import Script, listed, selection, show

READY_MAPS = ("X_umap", "X_tsne")  # of an AnnData
PARAMETERS = {
    "label": "y",
    "text": "texts",
    "image": "images",
    "id": "index",
    "group": "groups",
}
NOT_WITH_CELLS = ("text", "image", "id", "x", "y", "model", "against", "metadata")
OF_TWO_SETS = {"drift", "flood", "topic", "leaks"}  # kinds of finding
N_PIXEL_COMPONENTS = 50
N_WORD_COMPONENTS = 100
FEW_TEXTS = 500  # among which a word that occurs once is kept
N_PROBED = 5000  # texts, whose words are counted to choose the steps

Step = tuple[Any, dict[str, Any]]  # a class and its parameters
# A Display, the columns that its tables repeat, and those of a model's errors.
Result = tuple[Any, OwnColumns | None, Errors | None]


def _metric(source: Source, arguments: Namespace) -> str:
    are_words = source.plan.roles.get("id") == "word"
    by_angle = "text" in source.plan.roles or arguments.model or are_words
    is_table = source.plan.kind == "table"
    return arguments.metric or ("cosine" if by_angle and not is_table else "euclidean")


def _word_steps(texts: list[str], seed: int) -> list[Step]:
    params: dict[str, Any] = {"analyzer": split_words}
    if len(texts) > FEW_TEXTS:
        params["min_df"] = 2
    try:
        probe = texts[:: len(texts) // N_PROBED + 1]
        n_words = len(TfidfVectorizer(**params).fit(probe).vocabulary_)
    except ValueError:
        raise ValueError(
            "The texts have no words to compare, except numbers and stop words. "
            "Choose another --text, or pass --model."
        ) from None
    steps: list[Step] = [(TfidfVectorizer, params)]
    if len(texts) > FEW_TEXTS and n_words > 2 * N_WORD_COMPONENTS:
        svd = {"n_components": N_WORD_COMPONENTS, "random_state": seed}
        steps.append((TruncatedSVD, svd))
    return steps


def _estimator(source: Source, arguments: Namespace, script: Script) -> BaseEstimator:
    steps: list[Step] = []
    kind, seed = source.plan.kind, arguments.seed
    if kind == "table":
        keep = source.plan.forced
        steps = [(make_table_encoder, {"keep": keep} if keep else {})]
    elif kind == "texts" and not arguments.model:
        steps = _word_steps([text for each in source.X for text in each], seed)
    elif kind == "images" and not arguments.model:
        n_components = min(N_PIXEL_COMPONENTS, sum(map(len, source.X)))
        steps = [(PCA, {"n_components": n_components, "random_state": seed})]
    tsne = {"metric": _metric(source, arguments), "n_jobs": -1, "random_state": seed}
    calls = [script.call(make, **params) for make, params in [*steps, (FastTSNE, tsne)]]
    last = FastTSNE(**tsne, verbose=not arguments.quiet)
    if not steps:
        script.add(f"model = {calls[0]}")
        return last
    lines = "".join(f"    {call},\n" for call in calls)
    script.add(f"model = {script.name(make_pipeline)}(\n{lines})")
    return make_pipeline(*(make(**params) for make, params in steps), last)


def _of_cells(arguments: Namespace, script: Script, params: dict[str, Any]) -> Result:
    refuse_options(arguments, (*NOT_WITH_CELLS, "columns", "keep"), "with .h5ad")
    import anndata

    path = arguments.input
    adata = anndata.read_h5ad(path)
    script.add(f"adata = anndata.read_h5ad({str(path)!r})", "import anndata")
    check_size(adata.n_obs, False, arguments.output)
    if dropped := find_columns(arguments.drop, list(adata.obs), "drop", path.name):
        adata.obs = adata.obs.drop(columns=dropped)
        script.add(f"adata.obs = adata.obs.drop(columns={dropped!r})")
    names = list(adata.obs)
    sheet = Sheet(
        path, {n: v.reset_index(drop=True) for n, v in adata.obs.items()}, adata.n_obs
    )
    own = OwnColumns(Tables.of([sheet], Format()), names, [range(adata.n_obs)])
    errors = None
    if arguments.prediction is not None:
        for option in ("label", "prediction"):
            if (name := getattr(arguments, option)) is not None and name not in names:
                raise ValueError(f"--{option} {name!r} is none of {listed(names)}.")
        if arguments.label is not None:
            pair = arguments.label, arguments.prediction
            errors = add_errors([adata.obs], ["adata.obs"], *pair, script)
    ready = [key for key in READY_MAPS if key in adata.obsm]
    basis = arguments.basis or next(iter(ready), None)
    what = f"scoring {basis}" if basis else "mapping them"
    hint = "; --basis names another map" * (basis is not None and not arguments.basis)
    script.say(f"Read {adata.n_obs:,} cells; {what}{hint}.")
    if wants_page(arguments.output) and names:
        script.say(f"The page holds the names of the cells, and {listed(names)}.")
    given = {"basis": basis, "use_rep": arguments.vector, "metric": arguments.metric}
    params |= {name: value for name, value in given.items() if value is not None}
    params |= {"y": arguments.label, "random_state": arguments.seed}
    method = f"{script.name(EmbeddingDisplay)}.from_anndata"
    script.add(f"display = {script.call(method, 'adata', **params)}")
    display = EmbeddingDisplay.from_anndata(
        adata, verbose=not arguments.quiet, **params
    )
    return display, own, errors


def _of_ready_map(
    source: Source,
    data: Any,
    arguments: Namespace,
    script: Script,
    params: dict[str, Any],
) -> EmbeddingDisplay:
    axes = [source.plan.roles["x"], source.plan.roles["y"]]
    for name in axes:
        if (column := source.frames[0][name]).dtype.kind not in "iuf":
            example = next(iter(column.dropna()), None)
            raise ValueError(
                f"The coordinate {name!r} holds no numbers, but {example!r:.40}."
            )
    X, code = (source.X[0], source.codes[0]) if source.X else (None, "None")
    if source.plan.kind == "table":
        keep = source.plan.forced
        X = make_table_encoder(keep=keep).fit_transform(X)
        encoder = script.call(make_table_encoder, keep=keep or None)
        code = f"{encoder}.fit_transform({code})"
    elif X is None:
        script.say("The map has no scores. --vector or --columns names its input.")
    params |= {"metric": _metric(source, arguments)}
    method = f"{script.name(EmbeddingDisplay)}.from_embedding"
    given = f"table[{axes}].astype(float)", f"X={code}", "data=data"
    script.add(f"display = {script.call(method, *given, **params)}")
    return EmbeddingDisplay.from_embedding(
        source.frames[0][axes].astype(float), X=X, data=data, **params
    )


def _data(source: Source, script: Script) -> Any:
    """Return the columns that describe the rows: a frame, a pair of them, or None."""
    if not source.frames:
        return None
    data, codes = [], []
    for frame, variable in zip(source.frames, source.variables, strict=True):
        shown = set(source.shown)
        names = [name for name in frame if name in shown]
        data.append(frame[names])
        codes.append(selection(variable, names, list(frame)))
    script.add(f"data = {', '.join(codes)}")
    return tuple(data) if len(data) > 1 else data[0]


def _own_columns(source: Source) -> OwnColumns | None:
    """Return all the columns that are not dropped, but for vectors and image files."""
    if source.tables is None:
        return None
    roles = source.plan.roles
    bulky = {roles.get("vector")}
    if "image" in roles and not all(
        isinstance(cell, str) for cell in source.frames[-1][roles["image"]].dropna()
    ):
        bulky.add(roles["image"])
    names = [name for name in source.plan.names if name not in bulky]
    rows = [np.asarray(frame.index) for frame in source.frames]
    return OwnColumns(source.tables, names, rows, roles.get("id"), source.plan.mapped)


def _of_rows(arguments: Namespace, script: Script, params: dict[str, Any]) -> Result:
    refuse_options(arguments, ("basis",), "without an .h5ad")
    source = read_source(arguments, script)
    roles, errors = source.plan.roles, None
    inputs = ["X_old", "X"][-len(source.X) :] if source.X else []
    for variable, code in zip(inputs, source.codes, strict=True):
        script.add(f"{variable} = {code}")
    source.codes = inputs
    if "prediction" in roles and "label" in roles:
        pair = roles["label"], roles["prediction"]
        errors = add_errors(source.frames, source.variables, *pair, script)
        source.shown.append(errors.name)
    data = _data(source, script)
    params |= {
        key: roles[option] for option, key in PARAMETERS.items() if option in roles
    }
    if "x" in roles:
        display = _of_ready_map(source, data, arguments, script, params)
        return display, _own_columns(source), errors
    model = _estimator(source, arguments, script)
    if isinstance(model, FastTSNE):
        params["metric"] = model.metric
    cls: Any = DriftDisplay if len(inputs) > 1 else EmbeddingDisplay
    given = ["model", *inputs, *["data=data"] * (data is not None)]
    method = f"{script.name(cls)}.from_estimator"
    script.add(f"display = {script.call(method, *given, **params)}")
    display = cls.from_estimator(
        model, *source.X, data=data, verbose=not arguments.quiet, **params
    )
    return display, _own_columns(source), errors


def _check_arguments(arguments: Namespace) -> None:
    if (arguments.x is None) != (arguments.y is None):
        raise ValueError("A ready map needs both --x and --y. For labels, use --label.")
    if arguments.x is not None:
        refuse_options(arguments, ("against",), "with a ready map")
    if arguments.against is not None:
        refuse_options(arguments, ("metadata",), "with --against")
    else:
        refuse_options(arguments, ("group",), "without --against")
    for kind in arguments.fail_on or ():
        if kind not in KINDS:
            raise ValueError(f"--fail-on {kind!r} is none of {listed(KINDS)}.")
        if kind in OF_TWO_SETS and arguments.against is None:
            raise ValueError(f"--fail-on {kind} needs an older file: pass --against.")
    given = [
        name for name in ("vector", "columns", "model") if getattr(arguments, name)
    ]
    if len(given) > 1:
        raise ValueError(
            f"--{given[0]} and --{given[1]} each say what to map: pass one."
        )
    if arguments.prediction is not None and arguments.prediction == arguments.label:
        raise ValueError("--prediction must be another column than --label.")
    if arguments.regions is not None:
        MapOptions().updated(n_regions=arguments.regions)
    inputs = [arguments.input, arguments.against, arguments.metadata]
    inputs = [path for path in inputs if path is not None]
    for path in inputs:
        path.stat()
    stem = Path(arguments.input.resolve().name.removesuffix(".gz")).stem
    arguments.output = arguments.output or [Path(f"{stem}.html")]
    check_outputs(arguments.output, inputs)


def _findings(display: Any, y_pred: str | None, script: Script) -> Findings:
    script.add(f"findings = {script.call('display.findings', y_pred=y_pred)}")
    script.add("print(findings)")
    findings = display.findings(y_pred)
    script.say(f"{findings}\n")
    return findings


def _is_failed(findings: Findings, kinds: list[str]) -> bool:
    """Tell whether one of these kinds was found. Raise if one was not sought."""
    if found := [kind for kind in kinds if any(f.kind == kind for f in findings)]:
        show(f"skembedviz: --fail-on found {listed(found)}", sys.stderr)
        return True
    if unchecked := [kind for kind in kinds if kind not in findings.checked]:
        raise ValueError(
            f"--fail-on {listed(unchecked)} could not be checked: the rows or groups "
            "are too few, or a flag such as --label is missing."
        )
    return False


def run(arguments: Namespace) -> bool:
    """Read, map, write, and tell. Return whether --fail-on found anything."""
    _check_arguments(arguments)
    matplotlib.use("agg")
    script = Script(arguments.quiet)
    params = {"name": arguments.input.resolve().name, "n_jobs": -1}
    if arguments.regions is not None:
        params["n_regions"] = arguments.regions
    make = _of_cells if arguments.input.suffix.lower() == ".h5ad" else _of_rows
    display, own, errors = make(arguments, script, params)
    script.say("\n".join(["", *caption_lines(display.statements_), ""]))
    if errors is not None:
        tell_errors(
            display.map if isinstance(display, DriftDisplay) else display,
            errors.name,
            script,
        )
    findings = Findings([], [])
    are_written = any(p.suffix.lower() in (".json", ".html") for p in arguments.output)
    if are_written or arguments.fail_on or not arguments.quiet:
        findings = _findings(display, errors and errors.predictions, script)
    # A page computes more than a table asks for, which must not change the table.
    for path in sorted(arguments.output, key=lambda path: wants_page([path])):
        write(display, own, findings, path, script)
        script.say(f"Wrote {path}.")
    script.say(f"\nThe same in Python:\n\n{script}")
    return _is_failed(findings, arguments.fail_on or [])
