"""From files and flags to the rows that are mapped, and what goes with them."""

from argparse import Namespace
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._inputs import (
    SIDE,
    Format,
    Sheet,
    Tables,
    embed_images,
    embed_texts,
    read_array,
    read_sheet,
    read_table,
    warn,
)
from .._scene import MAX_PAGE_CELLS
from .._utils import Array, as_vectors, format_count, is_list
from .columns import ROLES, Plan, make_plan, tell
from .outputs import check_inputs_stay, check_size, wants_page
from .terminal import Script, selection

if TYPE_CHECKING:
    from pandas import DataFrame, Series


@dataclass
class Source:
    """The rows of one file, or of an old and a new one."""

    plan: Plan
    X: list[Any]  # of each file
    codes: list[str]  # that make them
    frames: "list[DataFrame]" = field(default_factory=list)  # whose index is the row
    variables: list[str] = field(default_factory=list)  # their names in the script
    shown: list[str] = field(default_factory=list)  # the columns that a Display gets
    tables: Tables | None = None


def refuse_options(arguments: Namespace, names: tuple[str, ...], why: str) -> None:
    """Raise if one of these options is given."""
    for name in names:
        if getattr(arguments, name) is not None:
            raise ValueError(f"--{name.replace('_', '-')} cannot be used {why}.")


def _arrays(paths: list[Path], arguments: Namespace, script: Script) -> Source:
    """Read .npy files, which need no table."""
    options = (*ROLES, "model", "columns", "drop", "keep")
    refuse_options(
        arguments, options, "with .npy, which has no columns; see --metadata"
    )
    source = Source(Plan([], {}, "vectors"), [], [])
    script.imports.add("import numpy as np")
    for path in paths:
        X = read_array(path)
        if not (is_finite := np.isfinite(X).all(axis=1)).all():
            raise ValueError(
                f"Row {is_finite.argmin():,} of {path.name} has NaN or infinity. "
                "Delete such rows."
            )
        X.flags.writeable = False  # so that the estimator need not keep a copy
        script.say(f"Read {len(X):,} vectors of {X.shape[1]:,} numbers from {path}.")
        source.X.append(X)
        source.codes.append(f"np.load({str(path)!r})")
    check_size(sum(map(len, source.X)), False, arguments.output)
    return source


def _has_whole_vector(cells: "Series", sheet: Sheet) -> Array:
    """Tell which rows have a vector of finite numbers, and warn of the others."""
    name = cells.name
    if not (lengths := Counter(len(c) for c in cells if is_list(c) and len(c))):
        found = next(iter(cells.dropna().tolist()), None)
        raise ValueError(f"The column {name!r} holds no vectors, but {found!r:.40}.")
    width = lengths.most_common(1)[0][0]
    is_whole = np.zeros(len(cells), bool)
    for row, cell in enumerate(cells):
        try:
            vector = np.asarray(() if cell is None else cell, float)
            is_whole[row] = vector.size and np.isfinite(vector.reshape(width)).all()
        except (ValueError, TypeError):
            raise ValueError(
                f"The vectors in {name!r} have {width:,} numbers, but "
                f"{sheet.place(row)} has {len(cell) if is_list(cell) else 1:,}: "
                f"{cell!r:.40}. Fix it, or name what to map with --vector or "
                "--columns."
            ) from None
    if not is_whole.any():
        raise ValueError(f"No vector in {name!r} has only finite numbers.")
    if len(rows := np.flatnonzero(~is_whole)):
        others = "".join(f", row {row:,}" for row in rows[1:10])
        warn(
            f"{format_count(len(rows), 'row')} left out. The vector in {name!r} "
            f"is missing or has a null, NaN or infinity: {sheet.place(rows[0])}{others}"
            + (", …" if len(rows) > 10 else ".")
        )
    return is_whole


def _vectors(source: Source, tables: Tables, script: Script) -> None:
    """Stack a column of vectors. A row without a whole one is left out."""
    name, sheets = source.plan.roles["vector"], tables.sheets
    for i, (sheet, variable) in enumerate(zip(sheets, source.variables, strict=True)):
        if not (is_whole := _has_whole_vector(source.frames[i][name], sheet)).all():
            source.frames[i] = source.frames[i][is_whole]
            test = "np.size(v) > 1 and np.isfinite(np.array(v, float)).all()"
            line = f"{variable} = {variable}[[{test} for v in {variable}[{name!r}]]]"
            script.add(line, "import numpy as np")
        X = as_vectors(source.frames[i].pop(name))
        X.flags.writeable = False  # so that the estimator need not keep a copy
        source.X.append(X)
        source.codes.append(f"{variable}.pop({name!r})")
    tables.drop(name)  # which would hold the vectors a second time
    script.say(
        f"Mapping the vectors in {name!r}, of {X.shape[1]:,} numbers; --vector or "
        "--columns maps others."
    )


def _texts(source: Source, arguments: Namespace, script: Script) -> None:
    name, model = source.plan.roles["text"], arguments.model
    source.X = [f[name].astype("string").fillna("").tolist() for f in source.frames]
    source.codes = [
        f'{v}[{name!r}].astype("string").fillna("").tolist()' for v in source.variables
    ]
    if model is None:
        script.say(f"Mapping the texts in {name!r} by TF-IDF; --model reads better.")
        return
    script.say(f"Mapping the texts in {name!r} by {model}.")
    source.X = embed_texts(source.X, model, not arguments.quiet)
    script.add(
        f"encoder = SentenceTransformer({model!r})",
        "from sentence_transformers import SentenceTransformer",
    )
    source.codes = [f"encoder.encode({code})" for code in source.codes]


def _images(source: Source, arguments: Namespace, script: Script) -> None:
    name, model = source.plan.roles["image"], arguments.model
    script.say(
        f"Mapping the images by {model}."
        if model
        else f"Mapping the images by their pixels, at {SIDE} × {SIDE}. For "
        "photographs, pass a --model such as facebook/dinov2-small."
    )
    # All at once, so that the images of both files have one scale.
    images = [image for frame in source.frames for image in frame[name]]
    X = embed_images(images, model, verbose=not arguments.quiet)
    items = [f"{variable}[{name!r}]" for variable in source.variables]
    if len(items) == 1:
        source.X, source.codes = [X], [script.call(embed_images, *items, model=model)]
        return
    both = f"[*{items[0]}, *{items[1]}]"
    script.add(f"vectors = {script.call(embed_images, both, model=model)}")
    source.X = np.split(X, [len(source.frames[0])])
    source.codes = ["vectors[: len(old)]", "vectors[len(old) :]"]


def _locate_images(
    source: Source, sheets: list[Sheet], arguments: Namespace, script: Script
) -> None:
    """Make the paths of images start from the folder of their table."""
    name = source.plan.roles["image"]
    for sheet, frame, variable in zip(
        sheets, source.frames, source.variables, strict=True
    ):
        if not all(isinstance(cell, str) for cell in frame[name].dropna()):
            continue
        folder = sheet.path.parent
        if folder != Path() and not sheet.path.is_dir():
            frame[name] = frame[name].map(lambda p, f=folder: str(f / p), "ignore")
            column, path = f"{variable}[{name!r}]", f"str(Path({str(folder)!r}, p))"
            line = f'{column} = {column}.map(lambda p: {path}, na_action="ignore")'
            script.add(line, "from pathlib import Path")
        check_inputs_stay(arguments.output, map(Path, frame[name].dropna()))


def _shown(plan: Plan, n_rows: int, arguments: Namespace) -> list[str]:
    """Return the columns that describe the rows, as far as a page can hold them."""
    shown = set(plan.carried)
    if wants_page(arguments.output) and n_rows * len(shown) > MAX_PAGE_CELLS:
        raise ValueError(
            f"A page takes at most {MAX_PAGE_CELLS:,} cells, but {n_rows:,} rows of "
            f"{len(shown):,} columns would be in it. Leave some out with --drop."
        )
    # The mapped ones name the regions even if they are not among these.
    if (
        plan.kind == "table"
        and n_rows * (len(shown) + len(plan.mapped)) <= MAX_PAGE_CELLS
    ):
        shown.update(plan.mapped)
    return [name for name in plan.names if name in shown]


def _read_tables(
    paths: list[Path], arguments: Namespace, script: Script
) -> tuple[Tables, Plan]:
    given = Format(*(getattr(arguments, name) for name in Format._fields))
    sheets = [read_sheet(path, given, arguments.metadata) for path in paths]
    for sheet in sheets:
        script.say(f"Read {format_count(sheet.n_rows, 'row')} from {sheet.path}.")
        for guess in sheet.guesses:
            script.say(guess)
    tables = Tables.of(sheets, given)
    plan = make_plan(tables, arguments, script)
    params = {
        k: v for k, v in given._asdict().items() if v != Format._field_defaults[k]
    }
    call = script.call(
        read_table,
        repr([*map(str, paths)] if len(paths) > 1 else str(paths[0])),
        as_text=tables.as_text or None,
        metadata=arguments.metadata and str(arguments.metadata),
        **params,
    )
    script.add(f"{'old, ' * (len(paths) > 1)}table = {call}")
    return tables, plan


def read_source(arguments: Namespace, script: Script) -> Source:
    """Read the input, and before it the file that it is compared with."""
    paths = [path for path in (arguments.against, arguments.input) if path is not None]
    if all(p.suffix.lower() == ".npy" for p in paths) and arguments.metadata is None:
        return _arrays(paths, arguments, script)
    tables, plan = _read_tables(paths, arguments, script)
    if arguments.model and plan.kind not in ("texts", "images"):
        raise ValueError("--model embeds the column that --text or --image names.")
    n_rows = sum(sheet.n_rows for sheet in tables.sheets)
    check_size(n_rows, "image" in plan.roles, arguments.output)
    variables = ["old", "table"][-len(paths) :]
    shown = _shown(plan, n_rows, arguments)
    source = Source(plan, [], [], tables.frames(), variables, shown, tables)
    if "image" in plan.roles:
        _locate_images(source, tables.sheets, arguments, script)
    tell(plan, shown if wants_page(arguments.output) else None, script)
    if plan.kind == "vectors":
        _vectors(source, tables, script)
    elif plan.kind == "texts":
        _texts(source, arguments, script)
    elif plan.kind == "images":
        _images(source, arguments, script)
    elif plan.mapped:
        names = list(plan.mapped)
        for frame, variable in zip(source.frames, variables, strict=True):
            source.X.append(frame[names])
            is_in_order = names == [name for name in frame if name in plan.mapped]
            code = selection(variable, names, list(frame))
            source.codes.append(code if is_in_order else f"{variable}[{names!r}]")
    if plan.kind == "matrix":
        source.X = [X.to_numpy(float) for X in source.X]
        source.codes = [f"{code}.to_numpy(float)" for code in source.codes]
        script.say(
            f"Mapping each row as a vector of {len(plan.mapped):,} numbers; "
            "--columns '*' scales the columns first."
        )
    return source
