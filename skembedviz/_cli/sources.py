"""From a file and the options to the rows that are mapped, and what goes with them."""

from argparse import Namespace
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._utils import as_vectors
from .images import pixels_of, read_folder
from .script import Script
from .tables import read_table

if TYPE_CHECKING:
    from pandas import DataFrame

ROLES = {"label": "y", "text": "texts", "image": "images", "id": "index"}
OPTIONS = ("vector", *ROLES, "x", "y")


@dataclass
class Source:
    """The rows of one file. ``X`` holds "vectors", "texts", "pixels" or a "table"."""

    kind: str
    X: Any
    code: str  # of ``X``
    table: "DataFrame | None" = None
    columns: dict[str, str] = field(default_factory=dict)  # by parameter of a Display


def refuse_options(arguments: Namespace, names: tuple[str, ...], why: str) -> None:
    """Raise if one of these options is given."""
    for name in names:
        if getattr(arguments, name) is not None:
            raise ValueError(f"--{name} cannot be used {why}.")


def _read_array(path: Path, arguments: Namespace, script: Script) -> Source:
    refuse_options(arguments, (*OPTIONS, "model"), "with .npy, which has no columns")
    try:
        X = np.load(path)
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path.name} is no array of numbers: {error}") from None
    if X.ndim != 2:
        raise ValueError(
            f"{path.name} must have one row for each sample; its shape is {X.shape}."
        )
    script.imports.add("import numpy as np")
    X.flags.writeable = False
    return Source("vectors", X, f"np.load({str(path)!r})")


def _check_columns(table: "DataFrame", path: Path, arguments: Namespace) -> None:
    for option in OPTIONS:
        name = getattr(arguments, option)
        if name is not None and name not in table:
            listed = ", ".join(map(repr, table.columns[:60]))
            raise ValueError(
                f"--{option} {name!r} is no column of {path.name}, which has {listed}."
            )


def _column_of_vectors(table: "DataFrame", arguments: Namespace) -> str | None:
    """Return the one that is named; else the only one, if no other is to be mapped."""
    if arguments.vector is not None or arguments.model or arguments.x:
        return arguments.vector
    firsts = table.head(1)
    found = [name for name in table if np.shape(as_vectors(firsts[name]))[1:] > (1,)]
    if len(found) > 1:
        raise ValueError(f"There are vectors in {found}. Choose one with --vector.")
    return found[0] if found else None


def _vectors(table: "DataFrame", name: str, variable: str, script: Script) -> Source:
    import json

    column, code = table.pop(name), f"{variable}.pop({name!r})"
    if all(isinstance(cell, str) and cell.startswith("[") for cell in column):
        column, code = column.map(json.loads), f"{code}.map(json.loads)"
        script.imports.add("import json")
    X = as_vectors(column)
    if X is column:
        raise ValueError(
            f"The column {name!r} holds no vectors, but {column.iloc[0]!r:.40}."
        )
    X.flags.writeable = False  # so that the estimator need not keep a copy
    script.say(f"Mapping the vectors in {name!r}, of {X.shape[1]:,} numbers.")
    return Source("vectors", X, code)


def _texts(
    table: "DataFrame", arguments: Namespace, variable: str, script: Script
) -> Source:
    texts = table[arguments.text].fillna("").astype(str).tolist()
    code = f'{variable}[{arguments.text!r}].fillna("").astype(str).tolist()'
    if arguments.model is None:
        script.say(
            f"Mapping the texts in {arguments.text!r} by TF-IDF; --model reads better."
        )
        return Source("texts", texts, code)
    from sentence_transformers import SentenceTransformer

    script.say(f"Mapping the texts in {arguments.text!r} by {arguments.model}.")
    model = SentenceTransformer(arguments.model)
    script.imports.add("from sentence_transformers import SentenceTransformer")
    X = model.encode(texts, show_progress_bar=not arguments.quiet)
    return Source(
        "vectors", X, f"SentenceTransformer({arguments.model!r}).encode({code})"
    )


def _locate_images(
    table: "DataFrame", name: str, folder: Path, variable: str, script: Script
) -> None:
    """Make the paths in a column start from the folder of the table."""
    if folder != Path() and all(isinstance(cell, str) for cell in table[name].dropna()):
        table[name] = table[name].map(lambda p: str(folder / p), na_action="ignore")
        column, path = f"{variable}[{name!r}]", f"str(Path({str(folder)!r}, p))"
        line = f'{column} = {column}.map(lambda p: {path}, na_action="ignore")'
        script.add(line, "from pathlib import Path")


def read_source(
    path: Path, arguments: Namespace, variable: str, script: Script
) -> Source:
    """Read a file or a folder, into the script's ``variable`` if it is a table."""
    if path.suffix.lower() == ".npy":
        return _read_array(path, arguments, script)
    columns = {role: getattr(arguments, option) for option, role in ROLES.items()}
    if path.is_dir():
        refuse_options(arguments, (*OPTIONS, "model"), "with a folder of images")
        table = read_folder(path, variable, script)
        columns |= {"images": "image", "index": "image"}
        columns |= {"y": "label"} if table["label"].nunique() > 1 else {}
    else:
        texts = {arguments.id, arguments.text, arguments.image}
        table = read_table(path, arguments.encoding, texts, variable, script)
        _check_columns(table, path, arguments)
        if arguments.image is not None:
            _locate_images(table, arguments.image, path.parent, variable, script)
    script.say(f"Read {len(table):,} rows from {path}.")
    if (vector := _column_of_vectors(table, arguments)) is not None:
        source = _vectors(table, vector, variable, script)
    elif arguments.x is not None and arguments.model is None:
        source = Source("none", None, "None")
    elif columns["texts"] is not None:
        source = _texts(table, arguments, variable, script)
    elif (name := columns["images"]) is not None:
        script.say(
            "Mapping the images by their pixels; vectors from a model do better."
        )
        source = Source(
            "pixels", *pixels_of(table[name], f"{variable}[{name!r}]", script)
        )
    else:
        source = Source("table", table, variable)
    source.table = table
    source.columns = {role: name for role, name in columns.items() if name is not None}
    return source
